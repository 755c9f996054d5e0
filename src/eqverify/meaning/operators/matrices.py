"""Arrays that are written out: literal matrices, blocks, tuples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import dimensions, is_column, is_matrix, shape, shape_of
from ...core.terms import ZERO, Term
from ...latex import syntax as s
from ...notation.letters import INDEX_LETTERS
from ...notation.names import is_dots, is_index, mentions
from ..state import conventions, shapes
from ..state.context import Context
from ..state.sizes import Firmness
from .ellipses import dotted_items

_RULES = (s.Mark("|"), s.Mark("-"), s.Blank())


def stacked(cx: Context, blocks: Sequence[Term], direction: Literal["down", "across"], node: s.Node) -> Term:
    if len(blocks) == 1:
        return blocks[0]
    return _blocks(cx, [[block] for block in blocks] if direction == "down" else [list(blocks)], node)


def _blocks(cx: Context, rows: list[list[Term]], node: s.Node) -> Term:
    """A 0 among blocks is as large as its row and its column make it."""
    if any(len(row) != len(rows[0]) for row in rows):
        raise cx.error("the rows of this matrix differ in length", node)
    if any(shape_of(cell) for row in rows for cell in row):
        shapes.notice_identity(cx, [cell for row in rows for cell in row])
        columns = [[row[place] for row in rows] for place in range(len(rows[0]))]
        heights = [_common(cx, row, 0) for row in rows]
        widths = [_common(cx, column, 1) for column in columns]
        sized = [[shape(height, width) for width in widths] for height in heights]
        rows = [
            [t.Filled("zeros", size) if cell == ZERO and size else cell for cell, size in zip(row, sizes, strict=True)]
            for row, sizes in zip(rows, sized, strict=True)
        ]
    return t.Matrix(tuple(map(tuple, rows)))


def _common(cx: Context, cells: Sequence[Term], axis: int) -> Term:
    solid = [cell for cell in cells if cell != ZERO] or cells
    zeros = ZERO in cells and all(isinstance(cell, t.Filled) and cell.kind == "zeros" for cell in solid)
    if zeros and not cx.departs(conventions.WIDE_ZERO):
        shapes.agree(cx, dimensions(solid[0])[axis], t.ONE)
    for cell in solid[1:]:
        if not shapes.agree(cx, dimensions(solid[0])[axis], dimensions(cell)[axis]):
            raise shapes.clash(cx, "these blocks do not fit together", solid[0], cell)
    return dimensions(solid[0])[axis]


def read_matrix(cx: Context, node: s.Matrix) -> Term:
    rows = [row for row in node.rows if not all(cell in _RULES for cell in row)]
    if not rows:
        raise cx.error("this matrix is empty", node)
    if _is_binomial(cx, node):
        return cx.read(s.Binom(rows[0][0], rows[1][0], start=node.start, end=node.end))
    if all(len(row) > 2 and row[0] == row[-1] == s.Mark("-") for row in rows if not _is_gap(row)):
        rows = [row if _is_gap(row) else row[1:-1] for row in rows]
    term = _padded(cx, rows, node) or _grid(cx, rows, node)
    if node.bracket == "|":
        return apply("det", shapes.square(cx, term, "a determinant")) if shape_of(term) else term
    return apply("norm", term) if node.bracket == "‖" and shape_of(term) else term


def _is_binomial(cx: Context, node: s.Matrix) -> bool:
    """A column of two counts in round brackets looks just like a binomial coefficient."""
    if node.bracket != "(" or list(map(len, node.rows)) != [1, 1]:
        return False
    cells = [row[0] for row in node.rows]
    letters = [one.name.letter for cell in cells for one in mentions(cell)]
    if not all(map(is_index, cells)) or not set(letters) <= {*INDEX_LETTERS, "N", "r", "x"}:
        return False
    if not {"n", "m", "N"} & set(letters) or any(one.indices for cell in cells for one in mentions(cell)):
        return False
    return not cx.departs(conventions.COLUMN_BINOMIAL) if cx.prose else cx.departs(conventions.BINOMIAL_COLUMN)


def _is_gap(row: Sequence[s.Node]) -> bool:
    return any(map(is_dots, row)) and all(is_dots(cell) or cell in _RULES for cell in row)


def _grid(cx: Context, rows: Sequence[Sequence[s.Node]], node: s.Matrix) -> Term:
    if any(map(_is_gap, rows)):
        lines = [
            next(filter(is_dots, row))
            if _is_gap(row)
            else row[0]
            if len(row) == 1
            else s.Matrix((tuple(row),), start=row[0].start, end=row[-1].end)
            for row in rows
        ]
        return stacked(cx, dotted_items(cx, lines, "down"), "down", node)
    if any(is_dots(cell) for row in rows for cell in row):
        return stacked(cx, [stacked(cx, dotted_items(cx, row, "across"), "across", node) for row in rows], "down", node)
    cells = [[ZERO if isinstance(cell, s.Blank) else cx.read(cell) for cell in row] for row in rows]
    return cells[0][0] if len(cells) == len(cells[0]) == 1 else _blocks(cx, cells, node)


def _padded(cx: Context, rows: Sequence[Sequence[s.Node]], node: s.Matrix) -> Term | None:
    """A block in the corner, with zeros and dots to its right and below it."""
    rest = [cell for row in rows for cell in row][1:]
    zeros = [cell for cell in rest if isinstance(cell, s.Number) and cell.digits == "0"]
    if not zeros or not is_dots(rows[0][-1]) or not all(is_dots(c) or c in zeros or c == s.Blank() for c in rest):
        return None
    corner = cx.read(rows[0][0])
    below, beside = (cx.run.sizes.unknown((cx.place(node), axis), Firmness.FREE) for axis in ("rows", "columns"))
    cx.run.needed += (below, beside)
    height, width = dimensions(corner)
    right, lower, last = (
        shapes.filled(ZERO, shape(*sizes)) if shape(*sizes) else ZERO
        for sizes in ((height, beside), (below, width), (below, beside))
    )
    return t.Matrix(((corner, right), (lower, last)))


def read_tuple(cx: Context, node: s.Brackets, *, transposed: bool = False) -> Term:
    """(a, b, c) is a column, and so is (a, b, c)ᵀ. Columns in square brackets stand side by side."""
    assert isinstance(node.body, s.Listing)
    items, across = node.body.items, transposed
    pair = len(items) == 2 and node.body.separators[0].name == "," and not transposed and not any(map(is_dots, items))
    if pair and (found := _of_pair(cx, node.left, items)):
        return found
    if node.left == "[" and node.body.separators[0].name == "," and not is_dots(items[0]):
        first = cx.read(items[0])
        across |= is_matrix(first) or (is_column(first) and not cx.departs(conventions.CONCATENATION))
    across = across or (not any(map(is_dots, items)) and cx.departs(conventions.ROW_TUPLE))
    direction: Literal["down", "across"] = "across" if across and node.body.separators[0].name == "," else "down"
    return stacked(cx, dotted_items(cx, items, direction), direction, node)


def _of_pair(cx: Context, bracket: str, items: Sequence[s.Node]) -> Term | None:
    """By one convention, (u, v) is an inner product and [A, B] a commutator."""
    if bracket == "(":
        left, right = map(cx.read, items)
        return (
            shapes.dot(cx, left, right)
            if is_column(left) and is_column(right) and cx.departs(conventions.PAIR)
            else None
        )
    capitals = [[one for one in mentions(item) if one.name.capital] for item in items]
    if not all(capitals) or not cx.departs(conventions.PAIR):
        cx.run.unsure_shapes += all(capitals)
        return None
    for one in (*capitals[0], *capitals[1]):
        cx.facts.array.add(one.key)
    left, right = map(cx.read, items)
    return shapes.add(cx, (shapes.multiply(cx, (left, right)), t.Neg(shapes.multiply(cx, (right, left)))))
