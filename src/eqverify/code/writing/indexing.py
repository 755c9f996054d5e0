"""Symbols, entries and members as slices of the function's arrays; and matrices that are written out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import terms as t
from ...core.printing import to_latex
from ...core.shapes import dimensions, shape_of
from ...core.sizes import same_size, tidy_size, whole
from ...core.terms import ONE, ZERO, Term
from ...core.tree import free_symbols
from ..layout import Quantity, axis_order
from .arrays import Array, Axis, aligned, ordered, union, unwritable

if TYPE_CHECKING:
    from .emitter import Emitter, Side


def variable(emitter: Emitter, term: t.Var, rows: Side, columns: Side) -> Array:
    symbol, inputs = term.symbol, {quantity: name for name, quantity in emitter.body.layout.inputs.items()}
    own = tuple(axis for axis in (rows, columns) if axis)
    if running := emitter.running.get(symbol):
        low, high = running.over.low or ONE, running.over.high or ONE
        ends = [emitter.size(end) for end in (low, t.Add((high, ONE)))]
        spelt = ", ".join(ends[ends[0] == "0" :])
        return Array(emitter.dialect.spell("positions" if emitter.positional else "numbers", spelt), (running.axis,))
    if emitter.loop and (found := emitter.loop.lookup(emitter, term, own)):
        return found
    if name := inputs.get(Quantity(term)):
        return Array(name, own, plain=not own and Quantity(term).is_whole)
    family = emitter.body.layout.array(symbol) if symbol.family else None
    if family not in inputs or family is None:
        raise unwritable(f"${to_latex(term)}$")
    axes = tuple(map(Axis, family.lengths[: len(family.axes)]))
    places = zip(axes, family.axes, axis_order(symbol), strict=True)
    picks = {axis: position(term.indices[place], over.low or ONE) for axis, over, place in places}
    return picked(emitter, Array(inputs[family], axes + own), picks)


def position(index: Term, first: Term) -> Term:
    return tidy_size(t.Add((index, t.Neg(first))))


def entry(emitter: Emitter, term: t.Entry) -> Array:
    sides = emitter.fresh(term.array)
    array = emitter.emit(term.array, *sides)
    axes = sides if len(term.indices) == 2 else [sides[0] or sides[1]]
    places = zip(axes, term.indices, term.origins, strict=True)
    return picked(emitter, array, {axis: position(index, t.number(first)) for axis, index, first in places if axis})


def _slice(emitter: Emitter, axis: Axis, place: Term) -> tuple[str, Axis | None] | None:
    """The subscript for a place that is fixed, or that moves in step with one index, and then that index's axis."""
    moving = [emitter.running[symbol] for symbol in free_symbols(place) if symbol in emitter.running]
    if not moving:
        return emitter.emit(place).code, None
    over = moving[0].over
    start = tidy_size(t.Add((place, t.Neg(t.Var(over.symbol)), over.low or ONE)))
    if not emitter.running.keys().isdisjoint(free_symbols(start)):
        return None
    stop = tidy_size(t.Add((start, moving[0].axis.length)))
    rest = whole(t.Add((stop, t.Neg(axis.length))))
    ending = "" if same_size(stop, axis.length) else str(rest) if rest and rest < 0 else emitter.size(stop)
    return f"{'' if start == ZERO else emitter.size(start)}:{ending}", moving[0].axis


def picked(emitter: Emitter, array: Array, places: Mapping[Axis, Term]) -> Array:
    """The entries at these places, which count from 0."""
    emitter = replace(emitter, positional=True)
    slices = [_slice(emitter, axis, places[axis]) if axis in places else (":", axis) for axis in array.axes]
    axes = tuple(one[1] for one in slices if one and one[1])
    subscripts = [one[0] for one in slices if one]
    if all(slices) and len(set(axes)) == len(axes):
        while subscripts and subscripts[-1] == ":":
            subscripts.pop()
        return Array(f"({array.code})[{', '.join(subscripts)}]", axes) if subscripts else replace(array, axes=axes)
    if subscripts == [":", ":"] and len(slices) == 2:
        return Array(emitter.dialect.spell("diag", array.code), axes[:1])
    indices = {axis: emitter.emit(place) for axis, place in places.items() if axis in array.axes}
    common = union(indices.values())
    for axis in (axis for axis in array.axes if axis in common):
        indices[axis] = Array(emitter.dialect.spell("positions", emitter.size(axis.length)), (axis,))
    first, rest = ([axis for axis in array.axes if (axis in indices) == wanted] for wanted in (True, False))
    spelt = ", ".join(aligned(indices[axis], common, emitter.dialect) for axis in first)
    return Array(f"({ordered(array, first + rest, emitter.dialect).code})[{spelt}]", (*common, *rest))


def matrix(emitter: Emitter, term: t.Matrix, rows: Side, columns: Side) -> Array:
    dialect, own = emitter.dialect, tuple(axis for axis in (rows, columns) if axis)
    flat = [cell for row in term.rows for cell in row]
    batch = tuple(one.axis for symbol, one in emitter.running.items() if symbol in free_symbols(term))
    if len(flat) == 1:
        return emitter.emit(flat[0], rows, columns)
    if not batch and not any(map(shape_of, flat)):
        cells = [[emitter.tensor(emitter.emit(cell)).code for cell in row] for row in term.rows]
        lines = [f"[{', '.join(row)}]" for row in cells] if len(own) == 2 else [x for row in cells for x in row]
        lines = [dialect.spell("stack", line) for line in lines] if len(own) == 2 and dialect.is_torch else lines
        return Array(dialect.spell("stack", f"[{', '.join(lines)}]"), own)

    def block(cell: Term) -> str:
        sides = [side and Axis(size) for side, size in zip((rows, columns), dimensions(cell), strict=True)]
        return emitter.full(emitter.emit(cell, *sides), [*batch, *filter(None, sides)]).code

    def joined(blocks: list[str], axis: int) -> str:
        return dialect.spell("concatenate", ", ".join(blocks), axis) if len(blocks) > 1 else blocks[0]

    return Array(joined([joined(list(map(block, row)), -1) for row in term.rows], len(batch)), batch + own)
