"""The scope: everything that a formula may take for granted. It holds syntax; each claim reads what it needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import field

from ..errors import InputError
from ..latex import syntax as s
from ..latex.macros import Macros
from ..latex.parser import parse
from ..memory import kept
from ..record import record, replace
from ..results import Role
from .chance import is_probability
from .letters import VARIABLE_LETTERS
from .names import Name, mention_of, simple_name
from .outline import INCREMENT, Part, has_layer, joined_names, layered, letters_of, outline
from .phrases import declarations, only_declares, phrase
from .records import Declaration, Definition, Given, Head, definable, head_of, is_standard, mentions_itself
from .superscripts import script_meanings_in, with_script_meanings
from .survey import survey

_USUAL_WORDS = frozenset({"TP", "FP", "TN", "FN", "TPR", "FPR", "MSE", "RMSE", "MAE", "RSS", "SSE", "KL", "Var", "Cov"})
_LAYER = "^l"
"""Among the words once a name is introduced with a bare superscript l, which then numbers layers and is no power."""
DEFINING = ("=", ":=", "equiv", "gets")


@record(eq=False)
class Entry:
    """A catalogue entry that claims may quote."""

    latex: tuple[str, ...]
    scope: Scope
    role: Role | None = None


@record(eq=False)
class Scope:
    macros: Macros = field(default_factory=Macros)
    prose: bool = False
    """The formulas stand in a text that may declare more than we know. Doubtful defaults then refute nothing."""
    definitions: Mapping[Name, tuple[Definition, ...]] = field(default_factory=dict)
    declarations: Mapping[Name, tuple[Declaration, ...]] = field(default_factory=dict)
    givens: Mapping[tuple[s.Node, tuple[s.Node, ...]], Given] = field(default_factory=dict)
    entries: Mapping[str, Entry] = field(default_factory=dict)
    words: frozenset[str] = _USUAL_WORDS
    """Runs of plain letters that are one name."""

    @kept
    def equations(self) -> dict[Name, list[Definition]]:
        """The givens that could be read as definitions without arguments or conditions, by name."""
        found: dict[Name, list[Definition]] = {}
        for given in self.givens.values():
            if (one := given.equation) and one.head.arguments is None and not given.guards:
                found.setdefault(one.head.mention.name, []).append(one)
        return found

    @kept
    def has_batches(self) -> bool:
        """Whether some array is declared with more than two axes."""
        return any(len(one.sizes) > 2 for group in self.declarations.values() for one in group)

    def given(self, latex: str) -> Scope:
        scope, parts = self.parse(latex)
        for part in parts:
            if isinstance(part.node, s.Clause) and not phrase(part.node.parts, latex):
                raise _error("these words are not a hypothesis that can be used; write it as a formula", part)
            if not isinstance(part.node, s.Clause | s.Chain | s.Logic | s.Not | s.Reference | s.Brackets):
                raise _error("a given must state a condition, such as $x > 0$", part)
            defines = part.keyword == "where" and scope.definitions_of(part)
            scope = scope.with_definitions(defines) if defines else scope.assuming(part)
        return scope

    def define(self, latex: str) -> Scope:
        scope, parts = self.parse(latex)
        for part in parts:
            if found := scope.definitions_of(part):
                scope = scope.with_definitions(found)
            elif part.keyword or only_declares(part.node):
                scope = scope.assuming(part)
            else:
                raise _error("a definition needs a name on the left of $=$, such as $f(x)$ or $p_k$", part)
        return scope

    def with_macros(self, macros: Macros) -> Scope:
        return replace(self, macros=macros)

    def with_entry(self, id: str, latex: str | tuple[str, ...], scope: Scope, role: Role | None = None) -> Scope:
        """Let claims quote an entry. `scope` is the entry's own, without its formula."""
        entry = Entry((latex,) if isinstance(latex, str) else tuple(latex), scope, role)
        return replace(self, entries={**self.entries, id: entry})

    def merge(self, other: Scope) -> Scope:
        """Both scopes' contents; where they define or declare the same name, the other's hold."""
        merged = self.with_definitions(one for group in other.definitions.values() for one in group)
        return replace(
            merged,
            macros=self.macros if self.macros == other.macros else self.macros.merge(other.macros),
            prose=self.prose or other.prose,
            declarations=_extended(self.declarations, (one for group in other.declarations.values() for one in group)),
            givens={**self.givens, **other.givens},
            entries={**self.entries, **other.entries},
            words=self.words | other.words,
        )

    def defines(self, latex: str) -> bool:
        head = self._head(latex)
        return any(one.head.mention.key == head.mention.key for one in self.definitions.get(head.mention.name, ()))

    def without_conditions(self) -> Scope:
        return replace(self, givens={})

    def _head(self, latex: str) -> Head:
        parts = self.parse(latex)[1]
        head = head_of(parts[0].node) if len(parts) == 1 else None
        if head is None:
            raise InputError("this is not a name", source=latex, start=0, end=len(latex))
        return head

    def parse(self, latex: str, *, introducing: bool = True) -> tuple[Scope, list[Part]]:
        """The statements of a formula, and the scope with any names of several letters that it introduces."""
        formula = parse(latex, self.macros)
        words = self.words.union(*(_introduced(clause) for clause in formula.clauses))
        words = words.union(script_meanings_in(formula, latex, self._owns, prose=self.prose))
        words -= set() if introducing or _LAYER in self.words else {_LAYER}
        delta = Name(INCREMENT)
        own = (
            delta in self.declarations
            or delta in self.definitions
            or any(delta in survey(one.node).names for one in self.givens.values())
        )
        increments = [INCREMENT] * (not own and (INCREMENT in latex or "Δ" in latex))
        joined = joined_names(formula, frozenset([*(word for word in words if word in latex), *increments]))
        joined = layered(joined) if _LAYER in words else joined
        joined = with_script_meanings(joined, latex, words, self._owns)
        assert isinstance(joined, s.Formula)
        parts = outline(joined, latex)
        if not parts and not self.prose:
            raise InputError("there is no formula here", source=latex, start=0, end=len(latex))
        return self if words == self.words else replace(self, words=words), parts

    def _owns(self, name: Name) -> bool:
        return name in self.definitions or name in self.declarations

    def assuming(self, part: Part) -> Scope:
        node, source = part.node, part.source
        if isinstance(node, s.Clause):
            declared, conditions = phrase(node.parts, source) or ([], [])
        else:
            declared, conditions = declarations(node, source), [] if only_declares(node) else [node]
        equation = next(iter(self.definitions_of(part)), None)
        if equation and (equation.head.mention.power or mentions_itself(equation.head, equation.body)):
            equation = None
        if equation and equation.head.arguments and not equation.literal() and _is_explicit(equation):
            return self.with_definitions([equation])
        givens = {(one, part.guards): Given(one, part.guards, source, equation) for one in conditions}
        return replace(self, declarations=_extended(self.declarations, declared), givens={**self.givens, **givens})

    def with_definitions(self, found: Iterable[Definition]) -> Scope:
        table = dict(self.definitions)
        for definition in found:
            name = definition.head.mention.name
            table[name] = (*(old for old in table.get(name, ()) if not _replaces(definition, old)), definition)
        return replace(self, definitions=table)

    def is_new(self, head: Head) -> bool:
        """Whether a head names something that has no meaning yet."""
        name = head.mention.name
        if is_standard(name) or any(old.head.pattern() == head.pattern() for old in self.definitions.get(name, ())):
            return False
        general = [old.head for old in self.definitions.get(name, ()) if not old.literal()]
        if any(old.arity == head.arity and old.mention.key == head.mention.key for old in general):
            # f(0) is a value of a defined f, but v₀ may start a recurrence, and W_y is a new name beside W_x.
            return head.arguments is None
        return True

    def definitions_of(self, part: Part) -> list[Definition]:
        """What a statement would define. In `ŷ = h(x) = θᵀx`, both names get the value."""
        node = part.node
        if not isinstance(node, s.Chain):
            return []
        sides, relations = list(node.sides), [sign.name for sign in node.relations]
        if relations == ["=:"]:
            sides, relations = sides[::-1], [":="]
        equal = next((place for place, name in enumerate(relations) if name not in DEFINING), len(relations))
        first = definable(sides[0])
        if first is None or not equal or isinstance(sides[1], s.Listing) or only_declares(node):
            return []
        heads = [first]
        while len(heads) < equal and (head := definable(sides[len(heads)])) and self.is_new(head):
            if not _is_general(head) or head.mention.name == first.mention.name:
                break
            heads.append(head)
        body = self._explicit(heads[-1], sides[len(heads) : equal + 1])
        return [
            Definition(head, body, part.guards, part.source, side) for head, side in zip(heads, sides, strict=False)
        ]

    def _explicit(self, head: Head, sides: list[s.Node]) -> s.Node:
        """Of several equal sides, the first that shows how the value depends on the arguments."""
        wanted = {found.name for argument in head.arguments or () if (found := mention_of(argument))}
        plain = [side for side in sides if not self.is_alias(side, head)] or sides[-1:]
        plain = [side for side in plain if not is_probability(side)] or plain
        return next((side for side in plain if wanted <= survey(side).names.keys()), plain[0])

    def is_alias(self, side: s.Node, head: Head) -> bool:
        """Whether a side only spells the defined thing another way: by its own name, or by an unknown function's."""
        if not isinstance(side, s.Product) or len(side.factors) != 2 or not (name := mention_of(side.factors[0])):
            return False
        brackets = side.factors[1].base if isinstance(side.factors[1], s.Scripts) else side.factors[1]
        if not isinstance(brackets, s.Brackets) or brackets.left != "(" or isinstance(brackets.body, s.Sum):
            return False
        known = name.name in self.definitions or is_standard(name.name)
        return (name.name == head.mention.name and name.below == head.mention.below) or (
            not known and isinstance(side.factors[1], s.Scripts) and side.factors[1].sub is not None
        )


def _is_general(head: Head) -> bool:
    return all(mention_of(argument) for argument in head.arguments or ())


def _is_explicit(equation: Definition) -> bool:
    """`f(x) = x²` as a given says what f is, but `f(a) = b` and `f(a) = f(b)` speak of one point."""
    names = survey(equation.body).names
    arguments = [mention_of(argument) for argument in equation.head.arguments or ()]
    own = equation.head.mention.name
    usual = not is_standard(own) and own.letter not in ("E", "P", "Var", "Cov", "Pr") and own not in names
    return usual and all(one and one.name in names and one.name.letter in VARIABLE_LETTERS for one in arguments)


def _replaces(new: Definition, old: Definition) -> bool:
    same = new.head.pattern() == old.head.pattern() and new.head.mention.power == old.head.mention.power
    return same and (new.guards == old.guards or not new.guards or not old.guards)


def _extended(
    table: Mapping[Name, tuple[Declaration, ...]], records: Iterable[Declaration]
) -> dict[Name, tuple[Declaration, ...]]:
    result = dict(table)
    for new in records:
        name = new.mention.name
        result[name] = (*(old for old in result.get(name, ()) if old is not new), new)
    return result


def _introduced(clause: s.Clause) -> list[str]:
    """The runs of letters that a clause makes names: `TP is a name`, `Sigmoid(x) = ...`."""
    first = clause.parts[0] if clause.parts else None
    if len(clause.parts) == 2 and isinstance(clause.parts[1], s.Text) and "name" in clause.parts[1].text and first:
        items = first.items if isinstance(first, s.Listing) else (first,)
        return [letters_of(item.factors) for item in items if isinstance(item, s.Product)]
    if isinstance(first, s.Chain) and has_layer(first.sides[0]) and first.relations[0].name in ("in", *DEFINING):
        named = first.relations[0].name == "in" or sum(map(has_layer, s.walk(first))) > 1
        return [_LAYER] if named and mention_of(first.sides[0]) not in map(mention_of, s.walk(first.sides[1])) else []
    if isinstance(first, s.Chain) and isinstance(left := first.sides[0], s.Product):
        called = isinstance(left.factors[-1], s.Brackets) and simple_name(left.factors[0])
        word = letters_of(left.factors[:-1] if called else left.factors)
        spoken = any(vowel in word[1:] for vowel in "aeiou") and word[1:].islower() and word != "".join(sorted(word))
        if len(word) >= 3 and (called or (spoken and len(word) > 3)):
            return [word]
    return []


def _error(message: str, part: Part) -> InputError:
    return InputError(message, source=part.source, start=part.node.start, end=part.node.end)
