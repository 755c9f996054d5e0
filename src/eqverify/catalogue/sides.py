"""A formula's sides as terms, and the names that another statement of it may use."""

from __future__ import annotations

from dataclasses import field

from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.terms import Derivative, ForAll, Rel, Term, Var
from ..core.tree import free_symbols, substitute
from ..meaning import Side, read_sides
from ..record import record
from .algebra import Incomparable, Mismatch
from .names import Vocabulary, head
from .outline import same_outline
from .scopes import Version


@record
class Sides:
    """In reading order, and read together, so that they agree on every symbol and size."""

    version: Version
    sides: list[Side] = field(init=False)
    _vocabularies: dict[int, Vocabulary] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sides", self.version.formula.sides())

    def _read(self, more: str) -> list[Side]:
        return read_sides(self.version.text.text + more, self.version.before, self.version.role)

    @property
    def terms(self) -> list[Term | None]:
        return _terms(self.sides)

    def is_defined(self, number: int) -> bool:
        """Whether a side is the name that its statement defines."""
        side = self.sides[number]
        return side.relation is None and self.version.formula.statements[side.statement - 1].role == "definition"

    def text(self, number: int) -> str:
        return self.version.text.text[self.sides[number].start : self.sides[number].end]

    def vocabulary(self, number: int) -> Vocabulary:
        if number not in self._vocabularies:
            terms = [term for term in (self.terms[number], *self.terms) if term]
            self._vocabularies[number] = Vocabulary(terms, self._meaning)
        return self._vocabularies[number]

    def _meaning(self, uses: list[Term], label: Term) -> Term:
        """A defined name at these indices and arguments: as the formula uses it, or else read afresh beside it."""
        for use in uses:
            renamed = _like(use, label)
            if same_outline(renamed, label) or (isinstance(label, Derivative) and to_latex(renamed) == to_latex(label)):
                return renamed
        *others, _, last = self._read(rf" \\ {to_latex(label)} \approx {to_latex(label)}")
        if last.error is not None and last.error.code == "shape":
            raise Mismatch(f"with the LaTeX's shapes, the SymPy form's ${to_latex(label)}$ does not fit: {last.error}")
        if last.expression is None or _terms(others) != self.terms:
            raise Incomparable(f"${to_latex(label)}$ does not fit the LaTeX's use of that name")
        return _like(last.expression.term, label)

    def equality(self, number: int, left: Term, right: Term) -> Problem:
        """That two terms are equal, under a side's hypotheses and for all values of its free indices."""
        own = self.sides[number].expression
        assert own is not None
        claim: Term = Rel("=", left, right)
        overs = [*(over for side in self.sides if side.expression for over in side.expression.indices), *own.indices]
        for over in reversed({over.symbol: over for over in overs}.values()):
            claim = ForAll(over, claim) if over.symbol in free_symbols(claim) else claim
        return Problem(claim, own.givens)


def _terms(sides: list[Side]) -> list[Term | None]:
    return [side.expression.term if side.expression else None for side in sides]


def _like(use: Term, label: Term) -> Term:
    """The use with its bound symbols replaced by those of the same spelling in `label`."""
    wanted = {(one.name, one.sub, one.shape, len(one.family)): one for one in free_symbols(label)}
    shown = free_symbols(head(use) or use)
    pairs = ((one, wanted.get((one.name, one.sub, one.shape, 0))) for one in shown if not one.family)
    return substitute(use, {old: Var(new) for old, new in pairs if new and new != old and old.arguments is None})
