"""Definite integrals: exact for piecewise polynomials, and otherwise estimated or enclosed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cmp_to_key, lru_cache, partial, reduce
from itertools import pairwise as neighbours
from math import inf, prod
from operator import add, mul, sub

from flint import arb, ctx, fmpq, fmpq_mat

from ..core import terms as t
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols, unknowns, walk
from .arrays import Value, array, cells, each, pairwise, total
from .frames import Branch, Frame, Run
from .ledger import Failure, Ledger, TooCostly, Unsupported, current, working
from .points import Key
from .quadrature import Integrand, enclose, estimate
from .scalars import HALF, ONE, ZERO, Dual, Infinite, Scalar, divide, floor, is_nought, order, standard
from .setting import Setting
from .structure import degree, switches

_HIGHEST = 40
"""The highest degree that is integrated exactly."""
_MOST_KEPT = 64
_KEPT: dict[Hashable, tuple[Value | Failure, Ledger]] = {}


def nodes(count: int) -> list[fmpq]:
    """Points strictly inside (0, 1), so that none falls on a jump."""
    return [fmpq(k + 1, count + 1) for k in range(count)]


@lru_cache(maxsize=_HIGHEST + 1)
def interpolation(count: int) -> list[list[fmpq]]:
    """The coefficients of the Lagrange polynomial of each of the `nodes`. Against moments, they give weights."""
    rows: list[list[fmpq]] = fmpq_mat([[x**k for x in nodes(count)] for k in range(count)]).inv().tolist()
    return rows


def weighted(weights: Iterable[Scalar], values: Iterable[Value]) -> Value:
    return reduce(partial(pairwise, add), map(partial(pairwise, mul), weights, values))


def integral(term: t.Integral, frame: Frame) -> Value:
    """A search for a repair meets one integral at one point hundreds of times, so those of plain numbers are kept.

    The steps are charged each time, so that no verdict depends on what was computed before.
    """
    run, ledger, symbols = frame.run, current(), unknowns(term)
    plain = not any(s.shape or s.family or s.arguments is not None or s in run.setting.random for s in symbols)
    values = tuple((symbol, frame.value(t.Var(symbol))) for symbol in symbols) if plain else ()
    if not plain or frame.parent or any(type(value) is not fmpq for _, value in values):
        return _integral(term, frame)
    key = term, values, ledger.budget, ctx.prec, ledger.tolerance
    if key not in _KEPT:
        if len(_KEPT) == _MOST_KEPT:
            del _KEPT[next(iter(_KEPT))]
        with working(*key[2:]) as own:
            point = replace(run.point, values={Key(symbol): value for symbol, value in values}, certified=set())
            try:
                _KEPT[key] = _integral(term, Frame(Run(run.rules, Setting(term), point, own))), own
            except Failure as failure:
                _KEPT[key] = failure, own
    found, own = _KEPT[key]
    ledger.absorb(own)
    if isinstance(found, Failure):
        raise found.with_traceback(None)
    return found


def _integral(term: t.Integral, frame: Frame) -> Value:
    low, high, symbol = frame.value(term.low), frame.value(term.high), term.symbol
    shape = frame.size(symbol.shape)
    single = prod(shape) == 1
    highest = frame.run.setting.degree(term.body, symbol, single)
    kinks = cuts(term.body, symbol, partial(frame.bind, symbol)) if single else []
    if kinks is not None and single and Infinite in (type(low), type(high)):
        kinks += _summits(term.body, symbol, frame)
    if current().tolerance is not None and highest > _HIGHEST and (not single or _is_nested(term, frame)):
        raise Unsupported("nested integrals cannot be enclosed")
    if prod(shape) > (1 if Infinite in (type(low), type(high)) else 2) and highest > _HIGHEST:
        raise TooCostly

    def over(chosen: list[Scalar]) -> Value:
        if len(chosen) == prod(shape):
            return frame.bind(symbol, array(*shape, chosen)).value(term.body)
        return integrate(lambda x: over([*chosen, x]), low, high, kinks, highest)

    return over([])


def cuts(body: Term, symbol: Symbol, at: Callable[[Scalar], Frame]) -> list[Scalar] | None:
    """Where the body's formula changes as the symbol runs. None if some affine switch could not be located."""
    found: list[Scalar] = []
    for left, right, overs in switches(body):
        if symbol not in free_symbols(left) and symbol not in free_symbols(right):
            continue

        def gaps(x: Scalar, left: Term = left, right: Term = right, overs: Sequence[t.Over] = overs) -> list[Scalar]:
            frames = at(x).through_all(overs)
            return [cell for frame in frames for cell in cells(pairwise(sub, frame.value(left), frame.value(right)))]

        if max(degree(left, symbol), degree(right, symbol)) > 1:
            found += _crossings(gaps)
            continue
        try:
            pairs = zip(gaps(ZERO), gaps(ONE), strict=True)
            found += [divide(start, start - end) for start, end in pairs if not is_nought(start - end)]
        except (Failure, Branch):
            return None
    return found


def _is_nested(term: t.Integral, frame: Frame) -> bool:
    """Whether it has inside it an integral that depends on its variable, and is not exact."""
    inner = (part for part in walk(term.body) if isinstance(part, t.Integral) and term.symbol in free_symbols(part))
    return any(frame.run.setting.degree(part.body, part.symbol, True) == inf for part in inner)


def _summits(body: Term, symbol: Symbol, frame: Frame) -> list[Scalar]:
    """The centres of Gaussian factors that lie far out, where the quadrature's points are sparse."""
    found = []
    for part in walk(body):
        match part:
            case t.Apply("exp", (exponent,)) | t.Pow(t.Const("e"), exponent) if degree(exponent, symbol) == 2:
                if all(
                    other in frame.bound or other == symbol or other in frame.run.setting.unknowns
                    for other in free_symbols(exponent)
                ):
                    with suppress(Failure):
                        a, b, c = (standard(frame.bind(symbol, x).value(exponent)) for x in (-ONE, ZERO, ONE))
                        if type(b) in (fmpq, arb) and type(centre := divide(a - c, 2 * (a - 2 * b + c))) in (fmpq, arb):
                            found += [floor(8 * centre + HALF) / 8] if abs(centre) > 4 else []
    return found


def _crossings(gaps: Callable[[Scalar], list[Scalar]]) -> list[Scalar]:
    """Roughly where curved switches change sign. Splitting there helps the quadrature; no enclosure relies on it."""
    found = []
    for low, high in neighbours(fmpq(k, 2) for k in range(-40, 41)):
        with suppress(Failure, Branch):
            for place, (start, end) in enumerate(zip(gaps(low), gaps(high), strict=True)):
                side, a, b = standard(start) > 0, low, high
                if side != (standard(end) > 0):
                    for _ in range(70):
                        middle = (a + b) / 2
                        a, b = (middle, b) if (standard(gaps(middle)[place]) > 0) == side else (a, middle)
                    below, above = gaps(a)[place], gaps(b)[place]
                    if isinstance(below, Dual):  # a jump that moves with a parameter adds to the derivative
                        found.append(a - divide(below * (b - a), standard(above - below)))
                    else:
                        found.append(low if a == low else b)
    return found


def integrate(f: Integrand, low: Scalar, high: Scalar, kinks: Sequence[Scalar] | None, highest: float = inf) -> Value:
    """The integral of a function that is smooth between the `kinks`, and there of degree at most `highest`."""
    unbounded = type(low) is Infinite or type(high) is Infinite
    if (kinks or unbounded or highest > _HIGHEST) and order(low, high) > 0:
        return each(lambda x: -x, integrate(f, high, low, kinks, highest))
    inside = sorted((x for x in kinks or () if order(low, x) < 0 < order(high, x)), key=cmp_to_key(order))
    if not inside and type(low) is Infinite and type(high) is Infinite:
        inside = [ZERO]
    ends = [low, *inside, high]
    parts = [_segment(f, a, b, inf if kinks is None else highest) for a, b in neighbours(ends)]
    return reduce(partial(pairwise, add), parts)


def _segment(f: Integrand, low: Scalar, high: Scalar, highest: float) -> Value:
    endless = type(low) is Infinite or type(high) is Infinite
    if endless:
        start, side = (high, -1) if type(low) is Infinite else (low, 1)
        if highest <= _HIGHEST:
            far = [f(start + side * x) for x in nodes(int(highest) + 1)]
            if all(is_nought(cell) for value in far for cell in cells(value)):
                return far[0]

        def g(u: Scalar) -> Value:
            return f(start + side * u)

    else:
        width = high - low
        if is_nought(width):
            return each(lambda _: ZERO, f(low))

        def g(u: Scalar) -> Value:
            return each(partial(mul, width), f(low + width * u))

        if highest <= _HIGHEST:
            count = int(highest) + 1
            weights = (total(c / (k + 1) for k, c in enumerate(row)) for row in interpolation(count))
            return weighted(weights, map(g, nodes(count)))
    tolerance = current().tolerance
    return estimate(g, endless) if tolerance is None else enclose(g, endless, tolerance)
