"""Infinite sums: a partial sum and a bound on the tail, or failing that an estimate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate
from itertools import pairwise as neighbours
from math import comb
from operator import add

from flint import acb, arb, fmpq

from .arrays import Value, each, leaves, magnitude, pairwise, widen
from .germs import INNERMOST, Approach, Part, parts_of
from .ledger import Failure, TooCostly, Undefined, Unsupported, Unsure, current
from .scalars import ZERO, Infinite, Scalar, ball, sign, tame
from .scales import Scale

_COUNTS = (48, 192, 768, 3072)
_AHEAD = (75, 150, 301, 700, 1501, 10_001)
_HARMONIC = Scale(fmpq(-1))


def add_up(term: Callable[[Scalar], Value], first: int) -> Value:
    """Σ term(k) for k from `first` on."""
    try:
        return _add_up(term, first)
    except _Diverges as diverges:
        if not diverges.side:
            raise
        return Infinite(diverges.side)


def _add_up(term: Callable[[Scalar], Value], first: int) -> Value:
    ledger = current()
    terms: list[Value] = []
    total: Value = ZERO
    for count in _COUNTS:
        new = [term(fmpq(first + k)) for k in range(len(terms), count - min(first, 0))]
        terms += new
        # Long exact sums are slow, and a tail that is not zero makes a ball of the result anyway.
        total = reduce(partial(pairwise, add), new if count == _COUNTS[0] else map(partial(each, _rounded), new), total)
        bound = _tail(term, first + len(terms) - 1)
        scale = max(map(magnitude, terms[:count]))
        if bound is not None and bound == 0:
            return total
        if ledger.tolerance is not None:
            if bound is not None and (bound <= scale * ledger.tolerance or count == _COUNTS[-1]):
                return widen(total, bound)
            continue
        ledger.estimated = True
        late, earlier = max(map(magnitude, terms[-8:])), max(map(magnitude, terms[count // 2 : count // 2 + 8]))
        if bound is None and late == 0 and any(magnitude(term(fmpq(first + k))) > 0 for k in _AHEAD if k > count):
            continue  # a run of zeros, before terms that begin late
        if (late if bound is None else bound) <= scale * (1e-24 if bound is None else 1e-16):
            return widen(total, late * count if bound is None else bound)
        shrinking = late < earlier * 0.95
        # Halving the index multiplies the terms of the harmonic series by two, so they must fall faster than that.
        converges = bound is not None or late < earlier * 0.4 or (shrinking and _alternates(terms[-24:]))
        if converges and (limit := _accelerated(terms)):
            return limit[0]
        if bound is None and not shrinking and count > _COUNTS[bool(late < earlier)]:
            raise Undefined("a series does not converge")
    raise Unsupported("a series converges too slowly to be summed")


def _rounded(x: Scalar) -> Scalar:
    return arb(x) if type(x) is fmpq and x else tame(x)


class _Diverges(Undefined):
    def __init__(self, side: int) -> None:
        super().__init__("a series does not converge")
        self.side = side


def _tail(term: Callable[[Scalar], Value], last: int) -> arb | None:
    """A bound on the sum of all the terms after the `last`, if one can be found."""
    found = _expand(term, last)
    if found is None:
        return None
    for terms, errors in found:
        for lead, factor in terms[:1]:
            dominates = abs(ball(factor)) > 0 and all(scale.compare(lead) < 0 for scale, _ in errors)
            if dominates and lead.compare(_HARMONIC) >= 0:
                raise _Diverges(sign(factor) if len(found) == 1 and type(factor) is not acb else 0)
    if (bound := _area(found, last)) is not None:
        return bound
    # Terms that tend to zero may be taken in pairs, which makes an alternating series converge absolutely.
    half = last // 2
    shift = last - 1 - 2 * half
    if all(scale.trend() < 0 for terms, errors in found for scale, _ in terms + errors):
        pairs = _expand(lambda k: pairwise(add, term(2 * k + shift), term(2 * k + shift + 1)), half)
        return None if pairs is None else _area(pairs, half)
    return None


def _expand(term: Callable[[Scalar], Value], last: int) -> list[tuple[list[Part], list[Part]]] | None:
    approach = Approach(INNERMOST, 2, fmpq(last), whole=True)
    try:
        return [parts_of(leaf, approach) for leaf in leaves(term(approach.variable(1)))]
    except TooCostly:
        raise
    except Failure:
        return None


def _area(expansions: Sequence[tuple[list[Part], list[Part]]], last: int) -> arb | None:
    try:
        areas = [abs(c) * scale.area(fmpq(last)) for terms, errors in expansions for scale, c in terms + errors]
    except Unsure:
        return None
    bound: arb = sum(areas, arb(0))
    return bound.upper() if bound.is_finite() else None


def _alternates(terms: Sequence[Value]) -> bool:
    return all(type(x) in (fmpq, arb) for x in terms) and all(a * b < 0 for a, b in neighbours(terms))


def _accelerated(terms: Sequence[Value]) -> list[Scalar]:
    """The sum by Levin's u-transform, if two orders of it agree."""
    if not all(type(x) in (fmpq, arb) for x in terms[:48]) or not all(abs(x) > 0 for x in terms[8:48]):
        return []
    sums = list(accumulate(map(ball, terms[:48])))

    def levin(order: int) -> Scalar:
        weights = [(-1) ** j * comb(order, j) * (9 + j) ** (order - 2) / ball(terms[8 + j]) for j in range(order + 1)]
        return sum(weight * sums[8 + j] for j, weight in enumerate(weights)) / sum(weights)

    rough, fine = levin(26), levin(36)
    change = abs(fine - rough)
    return [widen(fine, 4 * change + abs(fine) * 1e-30)] if change < abs(fine) * 1e-14 else []
