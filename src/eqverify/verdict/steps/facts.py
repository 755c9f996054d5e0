"""A premise as syntax: what it declares, defines or states, ready to enter a scope."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from ...core.functions import SPELLINGS
from ...errors import InputError
from ...latex import syntax as s
from ...latex.macros import Macros
from ...memory import remembered
from ...notation.letters import INDEX_LETTERS
from ...notation.names import Name, is_dots, items_of, literal_of, mention_of, mentions, simple_name, unbracketed
from ...notation.outline import Part
from ...notation.phrases import declarations
from ...notation.records import head_of, mentions_itself
from ...notation.roles import Basis, Judged
from ...notation.scope import DEFINING, Scope
from ...record import record
from ...results import Role
from ...steps import Bearing, Kind, Premise
from .likeness import EQUALITIES, EQUALS

MEANINGS: tuple[Kind, ...] = ("declaration", "function", "abbreviation")
"""The kinds of premise that say what a name is."""
_UNCLAIMED = "it does not hold by itself, and nothing says that it is derived"
_REASONS: dict[Basis, str] = {
    "marked": "its sign or its words say so",
    "new-name": "a new name stands on its left",
    "both-sides": "the same name stands on both sides",
    "declaration": "it says what values a name takes",
    "expression": "it states no relation",
    "arithmetic": "it is arithmetic",
    "derivative": "it works out a derivative",
    "chain": "it is a chain of steps",
    "redefinition": "it restates a name that has a definition",
}
_THROWAWAY = frozenset("abcfghijuvxyz")
"""Letters that each section uses in its own way, often saying so only in words."""


@record(eq=False)
class Fact:
    kind: Kind
    node: s.Node
    subjects: frozenset[Name]
    """The names that it declares or defines."""
    content: Part | Scope
    words: frozenset[str] = frozenset()
    bearing: Bearing = "near"
    place: int | None = None
    """Among the premises of its step. None if it comes from the step's own formula."""

    @property
    def letters(self) -> frozenset[str]:
        return letters_in(self.node)

    @cached_property
    def topics(self) -> frozenset[str]:
        """The letters that it is about."""
        return frozenset(map(_topic, self.subjects)) or self.letters

    @property
    def is_descriptive(self) -> bool:
        """Whether it says what kind of thing a name is, or in words which well-known function."""
        return self.kind == "declaration" or (self.kind == "function" and isinstance(self.content, Scope))

    @property
    def is_stale(self) -> bool:
        throwaway = any(name.bare and name.letter in _THROWAWAY for name in self.subjects)
        return throwaway and self.kind != "declaration" and self.bearing == "far"

    @property
    def is_drawn(self) -> bool:
        return isinstance(self.node, s.Chain) and self.node.relations[0].name == "sim"

    @property
    def is_law(self) -> bool:
        """Whether it gives a variable a law with more than two values."""
        return self.is_drawn and not any(word.lower().startswith(("ber", "rad")) for word in self.letters)

    def within(self, letters: frozenset[str]) -> bool:
        return is_within(self.letters, letters)

    def added_to(self, scope: Scope) -> Scope:
        if isinstance(self.content, Scope):
            return scope.merge(self.content)
        scope = replace(scope, words=scope.words | self.words) if self.words - scope.words else scope
        found = scope.definitions_of(self.content) if self.subjects and self.kind != "declaration" else []
        return scope.with_definitions(found) if found else scope.assuming(self.content)

    def as_hypothesis(self, left: s.Node, right: s.Node, sign: s.Operator = EQUALS) -> Fact:
        """One of its links, as something assumed that defines nothing."""
        chain = s.Chain((left, right), (sign,), start=left.start, end=right.end)
        part = replace(self.content, node=chain) if isinstance(self.content, Part) else Part(chain, "")
        return replace(self, kind="condition", node=chain, subjects=frozenset(), content=part)

    @cached_property
    def equalities(self) -> list[tuple[s.Node, ...]]:
        """Each group of sides that it says are equal. Equal block matrices have equal blocks."""
        groups = [group for node in items_of(self.node) for group in equal_sides(node)]
        for group in groups[:]:
            grids = [side.rows for side in group if isinstance(side, s.Matrix)]
            if len(grids) > 1 and list(map(len, grids[0])) == list(map(len, grids[-1])):
                groups += [pair for rows in zip(grids[0], grids[-1], strict=True) for pair in zip(*rows, strict=True)]
        return groups


def is_within(own: frozenset[str], letters: frozenset[str]) -> bool:
    """Whether a fact with its `own` letters says something of just these. One with another is met by choosing that."""
    telling = own - INDEX_LETTERS
    return telling <= letters and not letters.isdisjoint(telling or own)


def equal_sides(node: s.Node) -> Iterator[tuple[s.Node, ...]]:
    if isinstance(node, s.Chain):
        group = [node.sides[0]]
        for sign, side in (*zip(node.relations, node.sides[1:], strict=True), (s.Operator(""), s.Blank())):
            if sign.name not in EQUALITIES:
                kept = tuple(one for one in group if not isinstance(one, s.Blank | s.Listing))
                yield from [kept] * (len(kept) > 1)
                group = []
            group.append(side)


@remembered
def letters_in(node: s.Node) -> frozenset[str]:
    """Without case or bold, since xᵢⱼ is an entry of X. What is said of x bears on x̂ too, but not conversely.

    A word counts as its letters too, since it may be joined; but not the name of an operator."""
    names = [one.name for one in mentions(node)]
    spelt = (name.letter.lower() for name in names if name.word and not _is_operator(name))
    return frozenset({*map(_topic, names), *(name.letter.lower() for name in names)}.union(*spelt))


def _topic(name: Name) -> str:
    marks = (*name.accents, *[name.font] * (name.font in ("cal", "scr", "frak", "bb")))
    return " ".join((name.letter.lower(), *marks))


def _is_operator(name: Name) -> bool:
    return getattr(name.base, "operator", False) or name.letter.lower() in SPELLINGS


def concluded(part: Part) -> Part:
    """The statement that a run of implications ends on."""
    node = part.node
    arrows = isinstance(node, s.Logic) and node.connectives[0].name in ("implies", "iff")
    return replace(part, node=node.operands[-1]) if arrows and isinstance(node, s.Logic) else part


def kind_of(one: Judged) -> Kind | None:
    """What a statement leaves known, if anything."""
    node = concluded(one.part).node
    stepping = one.role == "update" and one.basis == "marked" and _is_step(node)
    defining = one.role == "definition" or one.basis == "redefinition" or stepping
    if defining and isinstance(node, s.Chain) and (head := head_of(node.sides[-(node.relations[0].name == "=:")])):
        numeric = not any(mentions(node.sides[-1]))
        general = head.arguments and not (numeric and any(map(mentions, head.arguments)))  # V(t₁) = 0 is a value
        return "function" if general else "value" if numeric else "abbreviation"
    if one.role == "update":
        return None
    if _lists_values(node):
        return "value"
    bounds = isinstance(node, s.Chain) and node.relations[0].name not in ("in", ":", "sim")
    if isinstance(node, s.Chain) and node.relations[0].name == "in":  # a set that has only a name declares nothing
        bounds = not declarations(node, one.part.source) and any(mentions(node.sides[1]))
    if isinstance(node, s.Chain) and node.relations[0].name == "sim":  # nor does the law of an expression
        bounds = not all(map(mention_of, items_of(unbracketed(node.sides[0]))))
    if one.basis == "declaration" and not bounds:
        return "declaration"
    derived = one.role == "notation" or one.basis in ("chain", "derivative", "arithmetic")
    return "equation" if derived or (isinstance(node, s.Chain) and len(node.sides) > 3) else "condition"


def _lists_values(node: s.Node) -> bool:
    """k ∈ {8, 16} gives the values of one experiment, where y ∈ {0, 1} says what y is."""
    match node:
        case s.Chain((name, s.Brackets("{", s.Listing(items)) | s.Listing(items)), (sign,)) if simple_name(name):
            numbers = sign.name in ("in", "=") and not any(mentions(item) or is_dots(item) for item in items)
            return numbers and any(literal_of(item) not in (-1, 0, 1) for item in items)
    return False


def _is_step(node: s.Node) -> bool:
    """xₜ₊₁ ← xₜ − g defines a sequence, where x ← x − g only changes a value."""
    head = head_of(node.sides[0]) if isinstance(node, s.Chain) else None
    return (
        head is not None
        and isinstance(node, s.Chain)
        and not mentions_itself(head, node.sides[1])
        and node.relations[0].name in DEFINING
    )


def role_of(role: Role, basis: Basis, *, checked: bool) -> tuple[Role, str]:
    """A statement's role in its text, and the reason. It is `checked` if some link of it is counted."""
    if basis == "forced":
        return role, "a directive says so"
    if checked and (role in ("claim", "notation") or basis == "both-sides"):
        return "claim", _REASONS.get(basis, "it is drawn from what goes before, or holds by itself")
    if role == "claim":
        redefining = basis == "redefinition"
        return ("definition", "it gives a name its value again") if redefining else ("condition", _UNCLAIMED)
    return role, _REASONS[basis]


def fact_of(part: Part, kind: Kind, words: frozenset[str]) -> Fact:
    part = concluded(part)
    node = part.node
    first = node.sides[0] if isinstance(node, s.Chain) else node.parts[0] if isinstance(node, s.Clause) else node
    subjects: Iterable[Name] = ()
    if kind == "declaration":
        subjects = (found.name for item in items_of(first) if (found := mention_of(item)))
    elif kind in ("function", "abbreviation", "value") and isinstance(node, s.Chain):
        head = head_of(node.sides[-(node.relations[0].name == "=:")])
        subjects = [head.mention.name] if head else []
    return Fact(kind, node, frozenset(subjects), part, words)


@lru_cache(maxsize=1024)
def stated_fact(latex: str, macros: Macros, kind: Kind) -> Fact:
    """A fact from a directive, the settings or a sentence's words. Raises `InputError` if it cannot be used."""
    alone = Scope(macros)
    alone = alone.define(latex) if kind in ("function", "abbreviation") else alone.given(latex)
    node = s.Listing(tuple(part.node for part in Scope(macros).parse(latex)[1]), ())
    return Fact(kind, node, frozenset((*alone.declarations, *alone.definitions)), replace(alone, macros=Macros()))


@lru_cache(maxsize=1024)
def _statements(latex: str, macros: Macros, words: tuple[str, ...]) -> tuple[Scope, list[Part]]:
    blank = Scope(macros, prose=True)
    return replace(blank, words=blank.words.union(words)).parse(latex)


def facts_of(premises: Iterable[Premise]) -> Iterator[Fact]:
    for place, premise in enumerate(premises):
        with suppress(InputError):  # it was reported where it stands
            if premise.part is None:
                fact = stated_fact(premise.latex, premise.macros, premise.kind)
            else:
                scope, parts = _statements(premise.latex, premise.macros, premise.words)
                if premise.part >= len(parts):  # the meanings of its names made it fall into other statements
                    continue
                fact = fact_of(parts[premise.part], premise.kind, scope.words)
            yield replace(fact, bearing=premise.bearing, place=place)


def scope_of(facts: Iterable[Fact], macros: Macros) -> Scope:
    """What the author's directives say comes last, and wins over what the text says of the same names."""
    facts = list(facts)
    ordered = [fact for fact in facts if fact.bearing == "directive"]
    settled = {(name, fact.kind == "declaration") for fact in ordered for name in fact.subjects}
    scope = Scope(prose=True)
    for fact in facts:
        overruled = any((name, fact.kind == "declaration") in settled for name in fact.subjects)
        if fact.bearing != "directive" and not overruled:
            with suppress(InputError):
                scope = fact.added_to(scope)
    for fact in ordered:
        scope = fact.added_to(scope)
    return scope.with_macros(macros)
