"""One step from an equation to the next, with what it takes to check it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import gcd, lcm

from ...core import terms as t
from ...core.printing import to_latex
from ...core.shapes import shape_of
from ...core.terms import ONE, Shape, Term
from ...core.tree import free_symbols
from ...record import record
from ..algebra import Product, broadcast, div, split, sub, summands, tidy
from ..ink import cost
from ..keys import key
from ..layout import Power
from ..polish import polished, unsigned
from ..rational import cancel, factor, lowest_terms
from ..setting import Setting
from ..sums import spread


@record
class Move:
    """`statement` follows from `source`. Each is an equation, or a disjunction of them.

    With the gap of an equation being its left side less its right, and that of a disjunction the product of its
    equations' gaps: the statement's gap is `before` times the source's gap times `after`, once the equations in
    `putting` are substituted. With a `function`, each side is that function of the source's side instead.
    A disjunction that is the source loses the alternatives that the givens rule out.
    """

    rule: str
    source: Term
    statement: Term
    putting: tuple[t.Rel, ...] = ()
    before: tuple[Power, ...] = ()
    after: tuple[Power, ...] = ()
    function: t.Lambda | None = None
    degrees: tuple[int, ...] = ()
    """How often each alternative counts in the statement's gap, if not once."""
    condition: Term | None = None
    """What the way back needs, as squaring does a sign."""


@dataclass
class Equation:
    """An equation that is being solved for one symbol."""

    statement: Term
    unknown: t.Var
    setting: Setting
    brief: bool
    """Whether to leave out the steps that a reader of a whole system can do unaided."""
    moves: list[Move] = field(default_factory=list)
    eigenvalue: Term | None = None
    """Set if the equation ends as Aw = λBw."""

    @property
    def sides(self) -> tuple[Term, Term]:
        assert isinstance(self.statement, t.Rel)
        return tidy(self.statement.left), tidy(self.statement.right)

    @property
    def gap(self) -> Term:
        return sub(*self.sides)

    @property
    def name(self) -> str:
        return f"${to_latex(self.unknown)}$"

    @property
    def is_solved(self) -> bool:
        options = self.statement.conditions if isinstance(self.statement, t.Or) else (self.statement,)
        return all(isinstance(one, t.Rel) and one.left == self.unknown and not self.holds(one.right) for one in options)

    def holds(self, term: Term) -> bool:
        return self.unknown.symbol in free_symbols(term)

    def terms(self) -> tuple[Term, ...]:
        """The gap, with everything round the unknown multiplied out."""
        return summands(spread(self.gap, self.holds))

    def equal(self, left: Term, right: Term) -> t.Rel:
        return equated(left, right, shape_of(left) or shape_of(right), self.setting)

    def quoted(self, term: Term) -> str:
        return f"${to_latex(polished(term, self.setting))}$"

    def dividing(self, size: Term) -> str:
        """The rule that takes this factor away."""
        return (
            f"multiply by {self.quoted(div(ONE, size))}"
            if isinstance(size, t.Div)
            else f"divide by {self.quoted(size)}"
        )

    def write(self, move: Move) -> None:
        if key(move.statement) != key(self.statement):
            self.moves.append(move)
            self.statement = move.statement

    def scaled(self, rule: str, statement: Term, before: Iterable[Power], after: Iterable[Power] = ()) -> None:
        self.write(Move(rule, self.statement, statement, before=tuple(before), after=tuple(after)))

    def divide(
        self, gathered: t.Rel, scale: Product, solved: t.Rel, rule: str, before: Sequence[Power], after: Sequence[Power]
    ) -> None:
        """Gather the unknown's terms, which is the gap times `scale`; then multiply by `before` and `after`."""
        scaling = powers_of(scale)
        if self.brief and before and not shape_of(self.unknown):
            self.scaled(f"solve for {self.name}", solved, [*scaling, *before], after)
            return
        self.scaled(
            f"gather the terms in {self.name}" if before or after else f"solve for {self.name}", gathered, scaling
        )
        self.scaled(rule, solved, before, after)


def equated(left: Term, right: Term, shape: Shape, setting: Setting) -> t.Rel:
    return t.Rel("=", *(polished(unsigned(broadcast(side, shape), setting), setting) for side in (left, right)))


def powers_of(product: Product) -> list[Power]:
    return [(t.Num(product.coefficient), Fraction(1)), *product.powers]


def reciprocal(product: Product) -> Product:
    return Product(1 / product.coefficient, tuple((base, -exponent) for base, exponent in product.powers))


def common_factor(terms: Sequence[Term], moving: t.Symbol) -> Product:
    """The number and the scalars, free of `moving`, that all the terms share."""
    products = [split(term) for term in terms]
    sizes = [product.coefficient for product in products]
    shared = []
    for base, exponent in products[0].powers:
        exponents = [next((e for b, e in product.powers if key(b) == key(base)), Fraction(0)) for product in products]
        if moving not in free_symbols(base) and all(other * exponent > 0 for other in exponents):
            shared.append((base, min(exponents, key=abs)))
    size = Fraction(gcd(*(one.numerator for one in sizes)), lcm(*(one.denominator for one in sizes)))
    return Product(size, tuple(shared))


def upright(scale: Product, terms: Sequence[Term]) -> Product:
    """The scale, with the sign that leaves most of these terms positive."""
    signs = [split(term).coefficient > 0 for term in terms]
    return scale if 2 * sum(signs) > len(signs) - signs[0] else replace(scale, coefficient=-scale.coefficient)


def neatest(term: Term) -> Term:
    """The shortest of the term's usual forms."""
    term = tidy(term)
    forms = [term, cancel(term), factor(term), spread(term)]
    return min([*forms, *(() if shape_of(term) else lowest_terms(term))], key=cost)
