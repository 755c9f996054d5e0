"""The named laws at given parameters, as numbers that are independent of each other, and means over those."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from operator import add, mul

from flint import fmpq

from ..core import terms as t
from ..core.laws import LAWS
from ..core.shapes import shape
from ..core.terms import Symbol, Term
from ..record import record
from .arrays import Array, Value, array, cells, decompose, each, identity, matmul, pairwise, size, total
from .frames import Frame
from .integrals import integrate, interpolation, nodes, weighted
from .ledger import Undefined
from .scalars import ONE, ZERO, Infinite, Scalar, integer, is_nought
from .series import add_up

_FAR = 12
"""An outcome in the tail of a law that has one."""
_HIGHEST_MOMENT = 12
_POINT = Symbol("point", tag=-1)


@record
class Distribution:
    low: Scalar
    high: Scalar
    density: Callable[[Scalar], Scalar]
    moment: Callable[[int], Scalar] | None
    """None for a law with finitely many outcomes."""
    counted: bool = False
    """The law is on the integers."""

    def outcomes(self) -> list[Scalar]:
        """Those that can occur, of a law that has finitely many."""
        every = map(fmpq, range(integer(self.low), integer(self.high) + 1))
        return [k for k in every if not is_nought(self.density(k))]

    def typical(self) -> list[Scalar]:
        """Some outcomes that can occur; all of them, if there are at most five."""
        if self.counted:
            first, last = integer(self.low), _FAR if type(self.high) is Infinite else integer(self.high)
            counts = map(fmpq, dict.fromkeys((*range(first, min(last, first + 4)), last)))
            return [k for k in counts if not is_nought(self.density(k))]
        if type(self.high) is not Infinite:
            return [self.low + (self.high - self.low) * fmpq(k, 7) for k in (1, 6)]
        if type(self.low) is Infinite:
            return [fmpq(-4, 3), fmpq(5, 7), fmpq(_FAR), fmpq(-_FAR)]
        return [fmpq(2, 7), fmpq(8, 3), fmpq(_FAR)]


Parts = tuple[list[Distribution], Callable[[Sequence[Scalar]], Value]]
"""Independent numbers, and how a value is made of them."""


@lru_cache(maxsize=64)
def _parameters(sizes: tuple[tuple[int, int], ...]) -> tuple[t.Var, ...]:
    shapes = (shape(t.number(rows), t.number(columns)) for rows, columns in sizes)
    return tuple(t.Var(Symbol("parameter", one, tag=-1 - place)) for place, one in enumerate(shapes))


@lru_cache(maxsize=256)
def _row(name: str, order: int | None, parameters: tuple[t.Var, ...]) -> Term:
    """A law's moment of this order, or its density."""
    law = LAWS[name]
    return (
        law.moment(order, *parameters) if law.moment and order is not None else law.density(t.Var(_POINT), *parameters)
    )


def distribution(frame: Frame, name: str, *values: Value) -> Distribution:
    law, parameters = LAWS[name], _parameters(tuple(map(size, values)))
    inner = Frame(frame.run, frame, {one.symbol: value for one, value in zip(parameters, values, strict=True)})
    low, high = (
        Infinite(side) if end is None else inner.value(end)
        for end, side in zip(law.ends(*parameters), (-1, 1), strict=True)
    )
    density = _row(name, None, parameters)
    return Distribution(
        low,
        high,
        lambda x: inner.bind(_POINT, x).value(density),
        None if law.counted and type(high) is not Infinite else lambda k: inner.value(_row(name, k, parameters)),
        law.counted,
    )


def parts(frame: Frame, name: str, values: Sequence[Value], rows: int, columns: int) -> Parts:
    """A number or an array with a law. One that the law only shifts is centred."""
    count, first, last = rows * columns, values[0], values[-1]
    if name == "dirichlet":
        return _broken_stick(frame, cells(first))
    if name == "categorical":
        if size(first) == (1, 1):
            return [distribution(frame, "integers", ONE, ONE)], lambda xs: xs[0]
        picked = distribution(frame, name, first)
        if count == 1:
            return [picked], lambda xs: xs[0]
        return [picked], lambda xs: array(rows, columns, [ONE if xs[0] == k + 1 else ZERO for k in range(count)])

    def spread(parameter: Value) -> list[Scalar]:
        return parameter.cells if type(parameter) is Array else [parameter] * count

    if not LAWS[name].located:
        laws = [distribution(frame, name, *own) for own in zip(*map(spread, values), strict=True)]
        return laws, lambda xs: array(rows, columns, list(xs))
    factors = decompose(last) if size(last) == (count, count) else (identity(count), spread(last))
    if factors is None:
        raise Undefined("a covariance matrix is not positive definite")

    def assemble(xs: Sequence[Scalar]) -> Value:
        return pairwise(add, first, array(rows, columns, cells(matmul(factors[0], array(count, 1, list(xs))))))

    return [distribution(frame, name, ZERO, scale) for scale in factors[1]], assemble


def _broken_stick(frame: Frame, weights: list[Scalar]) -> Parts:
    """Each entry of a Dirichlet vector takes a beta share of what the earlier ones have left."""

    def assemble(shares: Sequence[Scalar]) -> Value:
        entries, left = [], ONE
        for share in shares:
            entries.append(left * share)
            left = left * (1 - share)
        return array(len(weights), 1, [*entries, left])

    return [distribution(frame, "beta", a, total(weights[k + 1 :])) for k, a in enumerate(weights[:-1])], assemble


def average(
    laws: Sequence[Distribution],
    value: Callable[[tuple[Scalar, ...]], Value],
    degree: float,
    kinks: Callable[[], Sequence[Scalar] | None],
    chosen: tuple[Scalar, ...] = (),
) -> Value:
    """The mean of a function of independent numbers: exact if it is a polynomial of this degree in each."""
    if len(chosen) == len(laws):
        return value(chosen)
    law = laws[len(chosen)]

    def given(x: Scalar) -> Value:
        return average(laws, value, degree, kinks, (*chosen, x))

    def part(x: Scalar) -> Value:
        return each(partial(mul, law.density(x)), given(x))

    if law.moment is not None and degree < _HIGHEST_MOMENT:
        moments = [law.moment(k) for k in range(int(degree) + 1)]
        weights = [total(map(mul, row, moments)) for row in interpolation(len(moments))]
        return weighted(weights, map(given, nodes(len(moments))))
    if law.counted and type(law.high) is Infinite:
        return add_up(part, 0)
    if law.counted:
        return reduce(partial(pairwise, add), map(part, law.outcomes()))
    cuts = kinks() if len(laws) == 1 else []
    centre = [ZERO] * (cuts is not None and type(law.low) is Infinite and not any(map(is_nought, cuts)))
    return integrate(part, law.low, law.high, cuts and [*cuts, *centre])
