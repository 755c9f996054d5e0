"""Limits and derivatives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import sub

from flint import fmpq

from ..core import terms as t
from ..core.tree import bare, free_symbols, root_variable
from .arrays import Array, Value, array, cells, each, like, magnitude, pairwise, size, widen
from .frames import Frame
from .germs import Approach, limit_of
from .ledger import Kink, TooCostly, Undefined, Unsupported, Unsure, current
from .members import read
from .scalars import ONE, ZERO, Dual, Infinite, Scalar, is_zero, order, split
from .setting import is_counter


def _at_infinity(f: Callable[[Approach], Value], whole: bool = False) -> Value:
    """The limit of a germ, expanded further if its first terms cancel."""

    def to(terms: int) -> Value:
        approach = Approach(current().new_level(), terms, whole=whole)
        return each(lambda cell: limit_of(cell, approach), f(approach))

    try:
        return to(3)
    except Unsure:
        return to(8)


def _common(sides: list[Value], complaint: str) -> Value:
    for a, b in zip(cells(sides[0]), cells(sides[-1]), strict=True):
        if order(a, b) if Infinite in (type(a), type(b)) else a is not b and not is_zero(a - b):
            raise Undefined(complaint)
    return sides[0]


def limit(term: t.Limit, frame: Frame) -> Value:
    target, symbol = frame.value(term.target), term.symbol
    if symbol.shape:
        raise Unsupported("a limit is taken over a vector or a matrix")
    if type(target) is not Infinite:
        approaches: list[Approach] = []

        def near(side: int, approach: Approach) -> Value:
            approaches.append(approach)
            return frame.bind(symbol, target + approach.variable(-1) * side).value(term.body)

        sides = {"above": (1,), "below": (-1,), "both": (1, -1)}[term.side]
        found, failure = [], None
        for side in sides:
            try:
                found.append(_at_infinity(partial(near, side)))
                if not approaches[-1].sided and Infinite not in map(type, cells(found[0])):
                    break
            except Kink:
                raise
            except Undefined as error:  # a limit is taken within the domain, as of x log x at 0
                failure = error
        if not found:
            raise failure or Undefined
        return _common(found, "a limit differs from the two sides")
    body = bare(term.body)
    if isinstance(body, t.Big) and body.over.high == t.Var(symbol) and target.sign > 0:
        series = replace(body, over=replace(body.over, high=None))
        if symbol not in free_symbols(series):
            return frame.value(series)
    try:
        return _at_infinity(
            lambda approach: frame.bind(symbol, approach.variable(1) * target.sign).value(body), is_counter(symbol)
        )
    except TooCostly:
        raise
    except Unsupported:
        if current().tolerance is not None:
            raise
    # A sequence with no expansion, such as a recurrence's, may still be seen to settle.
    current().estimated = True
    for index in (128, 512):
        between = ZERO if is_counter(symbol) else fmpq(2, 7)  # x − ⌊x⌋ settles on the integers alone
        places = (index // 2 + between, fmpq(index - 1), fmpq(index))
        *early, late = (frame.bind(symbol, target.sign * k).value(body) for k in places)
        change = max(magnitude(pairwise(sub, late, value)) for value in early)
        if change <= (magnitude(late) + 1) * 1e-13:
            return widen(late, 4 * change)
    raise Unsupported("a limit could not be computed")


def position(term: t.Entry, frame: Frame, whole: Value) -> int:
    """Where an entry lies among the cells of its array."""
    rows, columns = size(whole)
    if len(term.indices) == 1:
        place = frame.integer(term.indices[0]) - term.origins[0]
        if 0 <= place < rows * columns:
            return place
    else:
        i, j = frame.integer(term.indices[0]) - term.origins[0], frame.integer(term.indices[1]) - term.origins[1]
        if 0 <= i < rows and 0 <= j < columns:
            return i * columns + j
    raise Undefined("an index is out of range")


def derivative(term: t.Derivative, frame: Frame) -> Value:
    variable, member = bare(term.variable), root_variable(term.variable)
    whole = frame.value(member)
    places = [position(variable, frame, whole)] if isinstance(variable, t.Entry) else list(range(len(cells(whole))))
    indices = tuple(map(frame.value, member.indices))

    def moved(move: Callable[[int, Scalar], Scalar]) -> Value:
        flat = list(cells(whole))
        for place in places:
            flat[place] = move(place, flat[place])
        value = like(whole, flat)

        def family(actual: tuple[Value, ...]) -> Value:
            return value if actual == indices else read(frame, member.symbol, actual)

        return frame.bind(member.symbol, family if indices else value).value(term.body)

    level = current().new_level()
    try:
        body = moved(lambda place, x: Dual(level, x, {place: ONE}))
    except Kink as kink:
        # At a kink, partial derivatives that exist need not make a gradient, so only one variable is pursued.
        if kink.level != level or len(places) > 1:
            raise
        return _from_quotients(moved)
    slopes = [split(cell, level)[1] for cell in cells(body)]
    flat = [found.get(place, ZERO) for found in slopes for place in places]
    if len(places) == 1:
        return like(body, flat)
    return array(len(slopes), len(places), flat) if type(body) is Array else like(whole, flat)


def _from_quotients(moved: Callable[[Callable[[int, Scalar], Scalar]], Value]) -> Value:
    """A derivative from its definition, which settles removable cases and real kinks alike."""
    here = moved(lambda _, x: x)

    def quotient(side: fmpq, approach: Approach) -> Value:
        there = moved(lambda _, x: x + approach.variable(-1) * side)
        return pairwise(lambda a, b: (a - b) * approach.variable(1) * side, there, here)

    found = _common([_at_infinity(partial(quotient, side)) for side in (ONE, -ONE)], "there is no derivative")
    if any(type(cell) is Infinite for cell in cells(found)):
        raise Undefined("there is no derivative")
    return found
