"""Summing over one index: deltas, conditions, closed forms, and moving the range to start at 1."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import fmpq

from . import closed_forms, elementary, sums
from .algebra import ONE, ZERO, Atom, GiveUp, Monomial, Poly, add, over, term
from .facts import NONNEGATIVE

if TYPE_CHECKING:
    from .context import Context

_LONGEST_NUMERIC = 1000
_LONGEST_PEEL = 8


def limits(index: Atom) -> tuple[Poly, Poly]:
    if index.low is None or index.high is None:
        raise GiveUp("an unbounded range")
    return index.low, index.high


def members(low: Poly, high: Poly, most: int) -> list[Poly] | None:
    """The integers in a range, if there is a small fixed number of them."""
    gap = (high - low).integer
    return [low + step for step in range(gap + 1)] if gap is not None and gap < most else None


def count(context: Context, index: Atom) -> Poly:
    low, high = limits(index)
    return elementary.maximum(context, high - low + 1, ZERO)


def extreme(poly: Poly, indices: tuple[Atom, ...], side: int) -> Poly | None:
    """The greatest (side 1) or least (side −1) value of a linear polynomial as the indices vary."""
    for index in indices:
        if index in poly.indices:
            line = poly.linear_in(index)
            if line is None or (slope := line[0].number) is None:
                return None
            poly = line[1] + limits(index)[slope * side > 0] * slope
    return poly


def root(poly: Poly, index: Atom) -> tuple[int, Poly] | None:
    """(s, v) such that poly = s·(index − v), for s = ±1 and a whole v."""
    line = poly.linear_in(index)
    if line is None or (slope := line[0].integer) not in (1, -1) or not line[1].whole:
        return None
    assert slope is not None
    return slope, line[1] * -slope


def _over(context: Context, index: Atom, body: Poly, low: Poly, high: Poly, safe: bool = True) -> Poly:
    """The sum of the same body over another range; `safe` if that lies within the old one."""
    if (listed := members(low, high, context.table.longest)) is not None:
        return add(context.substitute(body, {index: value}, safe) for value in listed)
    new = context.table.new_index(low, high, body.indices - {index})
    return sums.total(context, (new,), context.substitute(body, {index: new.poly}, safe))


def simplify(context: Context, index: Atom, monomial: Monomial, others: tuple[Atom, ...]) -> Poly | None:
    """The sum over `index`, if a rule here applies. The `others` are summed over afterwards."""
    low, high = limits(index)
    if not monomial:
        return count(context, index)
    body = term(monomial)
    if members(low, high, context.table.longest) is not None:
        return _over(context, index, body, low, high)
    for atom, _ in monomial:
        if atom.kind == "zero" and (found := root(atom.args[0], index)):
            value = found[1]
            within = elementary.indicator(context, value - low, NONNEGATIVE)
            within = within and context.reduce(within * elementary.indicator(context, high - value, NONNEGATIVE))
            rest = term(over(monomial, ((atom, 1),)))
            return within and within * context.substitute(rest, {index: value}, safe=within == ONE)
    if (result := _split(context, index, monomial, others)) is not None:
        return result
    if (result := closed_forms.closed_form(context, index, monomial, low, high)) is not None:
        return result
    numeric = all(atom.kind in ("index", "inverse") for atom in body.inside) and body.indices == {index}
    if numeric and (listed := members(low, high, _LONGEST_NUMERIC)) is not None:
        return add(context.substitute(body, {index: value}) for value in listed)
    if (moved := shifted(context, index, body)) is not None:
        return sums.total(context, (moved[0],), moved[1])
    return _from_one(context, index, body)


def _split(context: Context, index: Atom, monomial: Monomial, others: tuple[Atom, ...]) -> Poly | None:
    """Cut the range where a factor sign(index − v) changes."""
    low, high = limits(index)
    for atom, _ in monomial:
        if atom.kind == "sign" and (found := root(atom.args[0], index)):
            (slope, value), rest = found, over(monomial, ((atom, 1),))
            # A cut that depends on another index would only be undone, unless the pieces have closed forms.
            if not value.indices.isdisjoint(others) and not closed_forms.is_summable(rest, index):
                continue
            if context.nonnegative(value - low) and context.nonnegative(high - value):
                below, above = (
                    _over(context, index, term(rest), low, value - 1),
                    _over(context, index, term(rest), value + 1, high),
                )
                return (above - below) * slope
            for cut, side in ((value, -1), (value - 1, 1)):
                # With v just outside the range on one side, cut beside it and make up for the member at v.
                if context.nonnegative(cut - low + 1) and context.nonnegative(high - cut):
                    halves = _over(context, index, term(rest), cut + 1, high) - _over(
                        context, index, term(rest), low, cut
                    )
                    at = sums.total(context, (index,), elementary.zero(context, index.poly - value) * term(rest))
                    return (halves - at * side) * slope
    return None


def _holding(index: Atom, poly: Poly) -> Iterator[Atom]:
    """The atoms, at any depth, in which this index is free."""
    for atom in poly.atoms:
        if index in atom.indices:
            yield atom
            for arg in atom.args:
                yield from _holding(index, arg)


def shifted(context: Context, index: Atom, body: Poly) -> tuple[Atom, Poly] | None:
    """Shift or reflect the index so that the first unknown that it picks from is read at the index itself."""
    anchors: list[tuple[tuple[int, int], bool, bool, fmpq, int, Poly]] = []
    if min(body.by_power(index)) < 0:
        anchors.append(((1, 0), False, False, fmpq(0), 1, ZERO))
    for atom in _holding(index, body):
        if atom.kind in ("entry", "call", "inverse", "reciprocal", "log", "base", "function"):
            rank = (0, context.table.rank((atom.kind, atom.head))) if atom.kind in ("entry", "call") else (1, 0)
            for arg in atom.args:
                if (found := root(arg, index)) and not found[1].indices:
                    slope, value = found
                    anchors.append((rank, value.number is None, slope < 0, -value.offset * slope, slope, value))
    if not anchors:
        return None
    *_, slope, value = min(anchors, key=lambda anchor: anchor[:4])
    if slope == 1 and not value:
        return None
    low, high = limits(index)
    low, high = (low - value, high - value) if slope == 1 else (value - high, value - low)
    new = context.table.new_index(low, high, body.indices - {index})
    return new, context.substitute(body, {index: new.poly * slope + value})


def _from_one(context: Context, index: Atom, body: Poly) -> Poly | None:
    """Bring the range towards 1..N, for an N whose constant term is the agreed one."""
    low, high = limits(index)
    top = high.offset - context.table.tops.get(high - high.offset, 0) if high.number is None else 0
    if (low == ONE and not top) or not context.nonnegative(high - low + 1):
        return None

    def at(value: Poly, safe: bool) -> Poly:
        return context.substitute(body, {index: value}, safe)

    if -_LONGEST_PEEL <= top < 0:
        return _over(context, index, body, low, high + 1, safe=False) - at(high + 1, safe=False)
    if low != ONE and context.nonnegative(low - 1):
        return _over(context, index, body, ONE, high, safe=False) - _over(
            context, index, body, ONE, low - 1, safe=False
        )
    if low.number is None and context.nonnegative(1 - low) and context.nonnegative(high) and high:
        return _over(context, index, body, low, ZERO) + _over(context, index, body, ONE, high)
    if context.nonnegative(high - low):
        if low.integer is not None and -_LONGEST_PEEL <= low.offset < 1:
            return at(low, safe=True) + _over(context, index, body, low + 1, high)
        if 0 < top <= _LONGEST_PEEL:
            return _over(context, index, body, low, high - 1) + at(high, safe=True)
    return None
