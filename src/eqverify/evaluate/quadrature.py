"""Integrals over (0, 1) or (0, ∞), in two ways.

`estimate` is fast and gives many digits, but its error is only estimated, so it can support agreement and never a
refutation. `enclose` gives a few digits with certainty.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from operator import add, mul, sub
from typing import TypeAlias

from flint import arb, fmpq

from ..record import record
from .arrays import Value, each, leafwise, leaves, magnitude, pairwise, widen
from .germs import INNERMOST, Approach, parts_of
from .ledger import TooCostly, Undefined, Unsupported, Unsure, current, working
from .scalars import ONE, ZERO, Scalar, ball

Integrand: TypeAlias = Callable[[Scalar], Value]

_FINEST = 256
"""Steps to a unit in the finest grid."""
_PIECES = 300
_START = fmpq(4)
_sum = partial(reduce, partial(pairwise, add))


@lru_cache(maxsize=8192)
def _node(step: int, endless: bool) -> tuple[arb, arb]:
    """A point and its weight under the double exponential substitution, which flattens singular ends."""
    with working(0):
        s = arb(step) / _FINEST
        rate = arb.pi() / (2 if endless else 1)
        grown = (rate * s.sinh()).exp()
        if endless:
            return grown.mid(), (grown * rate * s.cosh()).mid()
        return (grown / (1 + grown)).mid(), (grown / (1 + grown) ** 2 * rate * s.cosh()).mid()


def estimate(f: Integrand, endless: bool) -> Value:
    current().estimated = True

    def term(step: int) -> Value:
        point, weight = _node(step, endless)
        return each(partial(mul, weight), f(point))

    stride = _FINEST // 4
    terms = [term(0)]
    peak, reach = magnitude(terms[0]), []
    for side in (-1, 1):
        step, last = 0, peak
        while abs(step) < 2 * _FINEST or last > peak * 1e-20 or (peak == 0 and abs(step) < 3 * _FINEST):
            if abs(step) > 7 * _FINEST:
                late = [leaves(value)[0] for value in terms[-10:]]
                if all(type(x) is arb for x in late) and not (all(x >= 0 for x in late) or all(x <= 0 for x in late)):
                    raise Unsupported("an integrand oscillates without dying away")
                raise Undefined("an integral does not converge")
            try:
                terms.append(term(step + side * stride))
            except (Undefined, Unsure):
                if last > magnitude(terms[0]) * 1e100 > 0:
                    raise Undefined("an integral does not converge") from None
                # The point can no longer be told from the end of the range.
                if abs(step) < 3 * _FINEST or last > peak * 1e-13:
                    raise
                break
            step, last = step + side * stride, magnitude(terms[-1])
            peak = max(peak, last)
        reach.append(step)
    total = _sum(terms)
    while stride > 1:
        before = each(partial(mul, fmpq(stride, _FINEST)), total)
        terms = [term(step) for step in range(reach[0] + stride // 2, reach[1], stride)]
        total, stride = _sum([total, *terms]), stride // 2
        peak = max(peak, *map(magnitude, terms))
        after = each(partial(mul, fmpq(stride, _FINEST)), total)
        change = magnitude(leafwise(lambda leaf: ball(leaf).mid(), pairwise(sub, after, before)))
        if change <= peak * 1e-14 and peak.is_finite():
            return widen(after, change + peak * 1e-16)
    raise Unsupported("an integral could not be computed accurately")


@record
class _Piece:
    low: fmpq
    high: fmpq | None
    value: Value | None
    width: arb
    expanded: bool


def _piece(low: fmpq, high: fmpq | None, compute: Callable[[], Value], expanded: bool) -> _Piece:
    try:
        value = compute()
        magnitude(value)  # refuses a germ of an enclosing integral
        width = magnitude(leafwise(lambda leaf: ball(leaf) - ball(leaf).mid(), value))
    except TooCostly:
        raise
    except (Unsure, Unsupported):
        return _Piece(low, high, None, arb.pos_inf(), expanded)
    return _Piece(low, high, value, width, expanded)


def tail(value: Value, approach: Approach) -> Value:
    """The integral of a germ from its approach's start to infinity."""
    start = approach.start
    assert start is not None

    def integrate(leaf: Scalar) -> Scalar:
        (terms, errors), known = parts_of(leaf, approach), ZERO
        for scale, coefficient in terms:
            if (area := scale.integral(start)) is None:
                errors = [*errors, (scale, coefficient)]
            else:
                known += coefficient * area
        return widen(known, sum((abs(bound) * scale.area(start) for scale, bound in errors), arb(0)))

    return leafwise(integrate, value)


def enclose(f: Integrand, endless: bool, tolerance: float) -> Value:
    """Split the worst piece until the sum is narrow. A piece is first bounded crudely, and then by an expansion."""

    def crude(low: fmpq, high: fmpq) -> _Piece:
        return _piece(low, high, lambda: each(partial(mul, high - low), f(arb(low).union(arb(high)))), False)

    def expanded(low: fmpq, high: fmpq | None) -> _Piece:
        def compute() -> Value:
            approach = Approach(INNERMOST, 3 if tolerance > 1e-3 else 6, low if high is None else _START)
            if high is None:
                return tail(f(approach.variable(1)), approach)
            # u = end ± c/t covers the piece as t runs from the start, and follows a singularity at that end.
            end, side = (high, -1) if high == 1 and low > 0 and not endless else (low, 1)
            step = approach.variable(-1) * ((high - low) * _START)
            return tail(each(partial(mul, step * approach.variable(-1)), f(end + side * step)), approach)

        return _piece(low, high, compute, True)

    pieces = [crude(ZERO, _START), expanded(_START, None)] if endless else [crude(ZERO, ONE)]
    for _ in range(_PIECES):
        known = [ball(x).abs_lower() for piece in pieces if piece.value is not None for x in leaves(piece.value)]
        if sum(piece.width for piece in pieces) <= tolerance * sum(known, arb(0)):
            break
        worst = pieces.pop(max(range(len(pieces)), key=lambda place: pieces[place].width))
        if worst.high is None:
            pieces += [crude(worst.low, 2 * worst.low), expanded(2 * worst.low, None)]
        elif not worst.expanded and (better := expanded(worst.low, worst.high)).width < worst.width:
            pieces.append(better)
        else:
            middle = (worst.low + worst.high) / 2
            pieces += [crude(worst.low, middle), crude(middle, worst.high)]
            if worst.value is None and worst.high - worst.low < fmpq(1, 2**24):
                break
        if worst.value is None and worst.low > 2**16:
            break
    if any(piece.value is None for piece in pieces):
        raise Unsupported("an integral could not be enclosed")
    return _sum(piece.value for piece in pieces)
