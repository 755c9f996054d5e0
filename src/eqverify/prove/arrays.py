"""Whole arrays as arguments: of unknown functions, inverses and determinants."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.terms import Symbol
from ..record import record
from . import binders, elementary, naming, ranges
from .algebra import ONE, Atom, GiveUp, Poly, add, product
from .factoring import apart

if TYPE_CHECKING:
    from .context import Context

_LARGEST_EXPANDED = 4
_Cells = list[list[Poly]]


@record
class Signature:
    """The head of a call. The atom's arguments are the `indices` that pick a member and an entry of the value, then
    the function's own arguments, then a row and a column for each derivative."""

    symbol: Symbol
    indices: int
    averaged: bool
    """The function is itself random, and stands inside an expectation."""
    derivatives: tuple[int, ...] = ()
    """The places of the arguments by which the function is differentiated."""
    layout: tuple[Any, ...] = ()
    """If the function is a marginal density: what its arguments are. See `marginals`."""

    def __repr__(self) -> str:
        return f"{self.symbol!r}{list(self.derivatives) or ''}"


def call(context: Context, head: Signature, args: tuple[Poly, ...]) -> Poly:
    """The derivatives are put in order, since those of a smooth function commute."""
    start = len(args) - 2 * len(head.derivatives)
    slots = [(place, args[start + 2 * k], args[start + 2 * k + 1]) for k, place in enumerate(head.derivatives)]
    slots.sort(key=lambda slot: (slot[0], slot[1].key, slot[2].key))
    args = (*[apart(context, arg) for arg in args[:start]], *[index for slot in slots for index in slot[1:]])
    head = replace(head, derivatives=tuple(slot[0] for slot in slots))
    return context.make("call", head, args, whole=head.symbol.domain in ("integer", "size") and not slots)


def tabulate(context: Context, row: Atom, column: Atom, body: Poly) -> Poly:
    for index in (row, column):
        if (listed := ranges.members(*ranges.limits(index), most=2 * _LARGEST_EXPANDED)) is not None:
            # A short axis is written out by interpolation, so that the way it was described leaves no trace.
            bases = [product((index.poly - b) * (a - b) ** -1 for b in listed if b != a) for a in listed]
            body = add(basis * context.substitute(body, {index: a}) for a, basis in zip(listed, bases, strict=True))
    names, body = naming.rename(context, [row, column], body)
    return context.table.atom("table", None, (apart(context, body),), names).poly


def table_of(poly: Poly) -> Atom:
    if poly.atom is None or poly.atom.kind != "table":
        raise GiveUp("not an array")
    return poly.atom


def cell(context: Context, table: Atom, row: Poly, column: Poly) -> Poly:
    return context.substitute(table.args[0], dict(zip(table.bound, (row, column), strict=True)))


def _transposed(context: Context, table: Atom) -> Atom:
    return table_of(tabulate(context, table.bound[1], table.bound[0], table.args[0]))


def _cells(context: Context, table: Atom) -> _Cells | None:
    listed = ranges.members(*ranges.limits(table.bound[0]), most=_LARGEST_EXPANDED)
    return None if listed is None else [[cell(context, table, row, column) for column in listed] for row in listed]


def _cofactor(cells: _Cells, row: int, column: int) -> Poly:
    minor = [line[:column] + line[column + 1 :] for line in cells[:row] + cells[row + 1 :]]
    return _expanded(minor) * (-1 if (row + column) % 2 else 1)


def _expanded(cells: _Cells) -> Poly:
    return add(entry * _cofactor(cells, 0, place) for place, entry in enumerate(cells[0]) if entry) if cells else ONE


def _diagonal(context: Context, table: Atom) -> Poly | None:
    """The diagonal as a function of the row index, if all else is 0."""
    row, column = table.bound
    delta = elementary.zero(context, row.poly - column.poly).atom
    if delta is None or set(table.args[0].by_power(delta)) != {1}:
        return None
    return cell(context, table, row.poly, row.poly)


def determinant(context: Context, matrix: Poly) -> Poly:
    table = table_of(matrix)
    if (cells := _cells(context, table)) is not None:
        return context.reduce(_expanded(cells))
    if (diagonal := _diagonal(context, table)) is not None:
        return binders.product_over(context, table.bound[0], diagonal)
    return context.make("det", None, (min(table, _transposed(context, table)).poly,))


def inverse_entry(context: Context, matrix: Poly, row: Poly, column: Poly) -> Poly:
    """An entry of the inverse, wherever there is one."""
    table = table_of(matrix)
    if (cells := _cells(context, table)) is not None:
        picks = [
            [elementary.zero(context, index - place - 1) for place in range(len(cells))] for index in (row, column)
        ]
        adjugate = add(
            a * b * _cofactor(cells, j, i) for i, a in enumerate(picks[0]) for j, b in enumerate(picks[1]) if a and b
        )
        return context.reduce(adjugate * elementary.invert(context, context.reduce(_expanded(cells))))
    if (diagonal := _diagonal(context, table)) is not None:
        inverse = context.substitute(elementary.invert(context, diagonal), {table.bound[0]: row})
        return context.reduce(inverse * elementary.zero(context, row - column))
    other = _transposed(context, table)
    if other < table or (other is table and column.key < row.key):
        table, row, column = other, column, row
    return context.make("matrix", None, (table.poly, row, column))
