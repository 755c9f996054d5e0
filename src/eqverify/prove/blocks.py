"""Block matrices. An axis is cut at the blocks' edges, so that each index is known to lie within one block."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from ..core import terms as t
from ..core.shapes import dimensions, shape_of
from . import elementary
from .algebra import ONE, ZERO, Poly, add
from .facts import POSITIVE

if TYPE_CHECKING:
    from .lowering import Lowering


def _lengths(term: t.Term, axis: int) -> list[t.Term]:
    """The lengths of the stretches into which the blocks of a term cut its rows (axis 0) or columns (axis 1)."""
    options: list[list[t.Term]] = []
    match term:
        case t.Named(_, inner) | t.Neg(inner):
            options = [_lengths(inner, axis)]
        case t.Transpose(inner):
            options = [_lengths(inner, 1 - axis)]
        case t.MatMul(factors):
            options = [_lengths(factors[-axis], axis)]
        case t.Add(parts) | t.Mul(parts):
            options = [_lengths(part, axis) for part in parts if shape_of(part)]
        case t.Matrix(rows) if axis == 0:
            options = [[length for row in rows for length in max((_lengths(cell, 0) for cell in row), key=len)]]
        case t.Matrix(rows):
            options = [[length for cell in row for length in _lengths(cell, 1)] for row in rows]
        case t.Stack(_, body, direction) if (direction == "down") == bool(axis):
            options = [_lengths(body, axis)]
    finest = max(options, key=len, default=[])
    return finest if len(finest) > 1 else [dimensions(term)[axis]]


def stretches(lowering: Lowering, *axes: tuple[t.Term, int]) -> list[tuple[Poly, Poly]]:
    """Ranges that together cover an axis which these terms share."""
    lengths = [lowering.entry(length) for length in max((_lengths(*axis) for axis in axes), key=len)]
    whole = lowering.sizes(axes[0][0])[axes[0][1]]
    if add(lengths) != whole or whole.number is not None or not all(map(lowering.context.nonnegative, lengths)):
        lengths = [whole]
    return [(start + 1, end) for start, end in pairwise(accumulate(lengths, initial=ZERO))]


def entry(lowering: Lowering, rows: tuple[tuple[t.Term, ...], ...], i: Poly, j: Poly) -> Poly:
    context = lowering.context

    def within(index: Poly, before: Poly, size: Poly, place: int, count: int) -> Poly:
        if size == ONE and count > 1:
            return elementary.zero(context, index - before - 1)
        begun = elementary.indicator(context, index - before, POSITIVE) if place else ONE
        return begun - elementary.indicator(context, index - before - size, POSITIVE) if place < count - 1 else begun

    parts, top = [], ZERO
    for place, row in enumerate(rows):
        height, left = lowering.sizes(row[0])[0], ZERO
        in_row = within(i, top, height, place, len(rows))
        for column, cell in enumerate(row if in_row else ()):
            width = lowering.sizes(cell)[1]
            if chosen := in_row * within(j, left, width, column, len(row)):
                parts.append(
                    chosen * (lowering.under(chosen) if shape_of(cell) else lowering).entry(cell, i - top, j - left)
                )
            left += width
        top += height
    return add(parts)
