"""Each use of a name, with the operators that it stands under."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

from ....latex import syntax as s
from ....latex.spelling import spell
from ....memory import remembered
from ....notation.names import Mention, is_dots, is_index, is_transpose, mention_of, mentions
from ....notation.outline import letters_of
from ....notation.rows import Row, base_of, differential_at, is_differential
from ....steps import Doubt, Mend
from ..likeness import label, labels
from ..neighbours import unpowered
from ..operands import Operand, bound_by, bracketed, operands, word_of

_NOUNS = {"sum": "sum", "prod": "product", "integral": "integral", "mean": "mean"}
_FOLDS = {"bigcup": "union", "bigcap": "intersection"}
_KIN = (*map(frozenset, ("xyz", "uvw", "st", "ijkl", "pq", "xt", "mn")), frozenset({"w", r"\theta", r"\beta"}))
"""Letters that are used for the same kind of thing."""


@dataclass(eq=False)
class Binder:
    """A sum, a product, an integral, a mean or an extremum; or, of the kind `other`, whatever else may bind a name."""

    kind: str
    head: s.Node
    variables: tuple[s.Node, ...]
    body: s.Node
    outer: tuple[Binder, ...]
    rest: tuple[s.Node, ...] = ()
    """The terms after it, over which its author may mean it to reach."""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(label(one) for variable in self.variables if (one := mention_of(variable)))

    @property
    def counts(self) -> bool:
        return self.kind in ("sum", "prod")

    @property
    def noun(self) -> str:
        return _FOLDS.get(word_of(self.head)) or _NOUNS.get(self.kind, word_of(self.head))

    @property
    def top(self) -> s.Node | None:
        return self.head.sup if isinstance(self.head, s.Scripts) else None


@dataclass(frozen=True, eq=False)
class Use:
    node: s.Node
    """Without its power."""
    mention: Mention
    under: tuple[Binder, ...]
    owner: s.Node | None = None
    """The name of which it is an index, or the operator of which it is a limit."""
    called: bool = False

    @cached_property
    def name(self) -> str:
        return label(self.mention)

    @cached_property
    def free(self) -> bool:
        return not any(self.name in binder.names for binder in self.under)

    @property
    def is_variable(self) -> bool:
        """Whether it is a plain letter that is not called."""
        return self.mention.name.unbolded.bare and not self.mention.indices and not self.called

    @property
    def is_index(self) -> bool:
        return self.owner is not None and mention_of(self.owner) is not None and is_index(self.node)


@dataclass
class Usage:
    uses: list[Use] = field(default_factory=list)
    binders: list[Binder] = field(default_factory=list)

    @cached_property
    def free(self) -> dict[str, Use]:
        """The first free use of each name."""
        return {one.name: one for one in reversed(self.uses) if one.free}

    def inside(self, binder: Binder) -> list[Use]:
        return [one for one in self.uses if binder in one.under and one.owner is not binder.head]

    def visit(
        self, node: s.Node, under: tuple[Binder, ...], owner: s.Node | None = None, *, called: bool = False
    ) -> None:
        if mention := mention_of(node):
            if not mention.name.word:
                self.uses.append(Use(unpowered(node), mention, under, owner, called))
            for index in mention.indices:
                self.visit(index, under, node)
            if mention.power and not is_transpose(mention.power):
                self.visit(mention.power, under, owner)
        elif isinstance(node, s.Sum | s.Product):
            terms = node.terms if isinstance(node, s.Sum) else (node,)
            for place, term in enumerate(terms):
                if isinstance(term, s.Product):
                    under += self._visit_row(Row.of(term), under, owner, terms[place + 1 :])
                else:
                    self.visit(term, under, owner)
        elif isinstance(node, s.Scripts) and isinstance(node.base, s.Brackets) and isinstance(node.sub, s.Chain):
            family = self._bind("other", node, bound_by(node.sub), node.base, under)
            for child in s.children(node):
                self.visit(child, (*under, family), owner)
        elif isinstance(node, s.Scripts):
            self.visit(node.base, under, owner)
            for script in filter(None, (node.sub, None if is_transpose(node.sup) else node.sup)):
                self.visit(script, under, node if script is node.sub else owner)
        elif isinstance(node, s.Brackets) and node.left == "{" and isinstance(node.body, s.Listing | s.Chain):
            self.visit(node.body, (*under, self._bind("other", node, _names(node), node.body, under)), owner)
        else:
            for child in s.children(node):
                self.visit(child, under, owner)

    def _visit_row(
        self, row: Row, under: tuple[Binder, ...], owner: s.Node | None, rest: tuple[s.Node, ...]
    ) -> tuple[Binder, ...]:
        """Returns the operators that may reach over the terms after this one."""
        spelt, place, outside = _in_words(row), 0, len(under)
        while place < len(row):
            factor = row.factors[place]
            if row.beside(place + 1) and (found := _binding(row, place)):
                binder = self._bind(found.kind, factor, found.variables, found.body, under, rest)
                for limit in s.children(factor)[1:] if isinstance(factor, s.Scripts) else ():
                    own = limit is not binder.top and binder.kind != "integral"
                    self.visit(limit, (*under, binder) if own else under, factor)
                if found.kind == "integral" and found.variables:
                    self.visit(found.body, (*under, binder), owner)
                    place = found.end
                    continue
                under = (*under, binder)
            elif place in spelt:
                for script in s.children(factor)[1:]:
                    self.visit(script, under, factor)
            elif not (row.beside(place + 1) and is_differential(factor) and differential_at(row, place)):
                self.visit(factor, under, owner, called=row.brackets(place + 1) is not None)
            place += 1
        return tuple(one for one in under[outside:] if one.kind in ("extremum", "prod", "mean", "other") and rest)

    def _bind(
        self,
        kind: str,
        head: s.Node,
        variables: tuple[s.Node, ...],
        body: s.Node,
        outer: tuple[Binder, ...],
        rest: tuple[s.Node, ...] = (),
    ) -> Binder:
        kind = kind if kind in (*_NOUNS, "extremum") else "other"
        self.binders.append(Binder(kind, head, variables, body, outer, rest))
        return self.binders[-1]


@remembered
def usage(node: s.Node) -> Usage:
    found = Usage()
    found.visit(bracketed(node), ())
    return found


def _names(node: s.Node) -> tuple[s.Node, ...]:
    return tuple(one for one in s.walk(node) if mention_of(one))


def _binding(row: Row, place: int) -> Operand | None:
    """The operator at this place, if it binds."""
    head = row.factors[place]
    base = base_of(head)
    if not isinstance(head, s.Scripts | s.Mark) or word_of(head) in ("partial", "nabla") or is_dots(head):
        return None
    one = next(operands(Row.of(row.part(place)), frozenset()))
    one = replace(one, end=one.end + place)
    sub = head.sub if isinstance(head, s.Scripts) else None
    if word_of(head) in _FOLDS and sub:
        one = replace(one, kind="prod", variables=bound_by(sub), body=row.part(place + 1))
    picked = isinstance(sub, s.Chain) and sub.relations[0].name == "!=" and isinstance(sub.sides[0], s.Scripts)
    if one.kind in ("sum", "prod") and (picked or not one.variables):
        indices = tuple(index for name in mentions(one.body) for part in name.indices for index in _names(part))
        return replace(one, kind="plain", variables=(*indices, *(_names(sub) if sub else ())))
    if one.kind in ("sum", "prod", "integral", "extremum"):
        return one
    drawn = any(isinstance(part, s.Chain) for part in s.walk(sub or base))
    if one.kind == "mean" and isinstance(sub, s.Chain):
        return replace(one, variables=bound_by(sub), body=row.part(place + 1))
    if sub and (drawn or one.kind in ("mean", "variance") or isinstance(base, s.Mark)):
        return replace(one, kind="plain", variables=bound_by(sub), body=row.part(place + 1))
    return None


def _in_words(row: Row) -> set[int]:
    """The places of the letters that spell a word, as in `MSE` or `softmax`."""
    starts = (at for at in range(len(row) - 2) if letters_of(row.factors[at : at + 3]))
    return {at + step for at in starts for step in range(3)}


@remembered
def letters(node: s.Node) -> frozenset[str]:
    """Every letter in it, those of a subscript that was taken for a word included."""
    found = {part.name for part in s.walk(node) if isinstance(part, s.Letter)}
    short = (part.text for part in s.walk(node) if isinstance(part, s.Word) and not part.operator)
    return frozenset(found.union(*(text for text in short if len(text) < 4), labels(node)))


def has_dots(node: s.Node) -> bool:
    return any(map(is_dots, s.walk(node)))


def doubt(code: str, message: str, wrong: s.Node, right: s.Node | None = None) -> Doubt:
    """A warning of this piece, with what may belong in its place."""
    if right is None:
        return Doubt(code, message, wrong.start, wrong.end)
    text = spell(right) if isinstance(right, s.Letter | s.Number) else f"{{{spell(right)}}}"
    mend = Mend(wrong.start, wrong.end, text, f"with ${spell(right)}$ for ${spell(wrong)}$")
    return Doubt(code, message, wrong.start, wrong.end, mend=mend)


def akin(ours: str, theirs: str) -> bool:
    """Whether one of these letters is easily written for the other."""
    return ours.lower() == theirs.lower() or any({ours, theirs} <= kin for kin in _KIN)
