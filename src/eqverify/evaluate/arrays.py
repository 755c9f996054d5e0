"""Arrays of scalars of any kind. An array with one cell is always replaced by that scalar."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import mul
from typing import Any, TypeAlias

from flint import acb, arb, fmpq, fmpq_mat

from .ledger import Undefined, Unsupported, current
from .scalars import ONE, ZERO, Dual, Scalar, inverse, is_zero, sign

Value: TypeAlias = Any
"""A scalar or an `Array`."""


class Array:
    """Cells row by row."""

    __slots__ = ("cells", "columns", "rows")

    def __init__(self, rows: int, columns: int, cells: list[Scalar]) -> None:
        self.rows = rows
        self.columns = columns
        self.cells = cells


def array(rows: int, columns: int, cells: list[Scalar]) -> Value:
    return cells[0] if rows == 1 == columns else Array(rows, columns, cells)


def build(rows: int, columns: int, cell: Callable[[int, int], Scalar]) -> Value:
    if rows < 0 or columns < 0:
        raise Undefined("a size is negative")
    current().spend(rows * columns)
    return array(rows, columns, [cell(i, j) for i in range(rows) for j in range(columns)])


def identity(size: int) -> Value:
    return build(size, size, lambda i, j: ONE if i == j else ZERO)


def cells(x: Value) -> list[Scalar]:
    return x.cells if type(x) is Array else [x]


def size(x: Value) -> tuple[int, int]:
    return (x.rows, x.columns) if type(x) is Array else (1, 1)


def like(x: Value, new: list[Scalar]) -> Value:
    return Array(x.rows, x.columns, new) if type(x) is Array else new[0]


def rows_of(x: Value) -> list[list[Scalar]]:
    (rows, columns), flat = size(x), cells(x)
    return [flat[i * columns : (i + 1) * columns] for i in range(rows)]


def each(function: Callable[[Scalar], Scalar], x: Value) -> Value:
    if type(x) is not Array:
        return function(x)
    current().spend(len(x.cells))
    return Array(x.rows, x.columns, [function(cell) for cell in x.cells])


def pairwise(function: Callable[[Scalar, Scalar], Scalar], x: Value, y: Value) -> Value:
    if type(x) is not Array:
        return each(lambda cell: function(x, cell), y) if type(y) is Array else function(x, y)
    if type(y) is not Array:
        return each(lambda cell: function(cell, y), x)
    if x.rows != y.rows or x.columns != y.columns:
        raise Undefined("the sizes do not agree")
    current().spend(len(x.cells))
    return Array(x.rows, x.columns, list(map(function, x.cells, y.cells)))


def leaves(x: Value) -> list[Scalar]:
    """Every value and slope in it."""
    if type(x) is Array:
        return [leaf for cell in x.cells for leaf in leaves(cell)]
    return [leaf for part in (x.value, *x.slopes.values()) for leaf in leaves(part)] if type(x) is Dual else [x]


def leafwise(function: Callable[[Scalar], Scalar], x: Value) -> Value:
    """Apply a linear map, such as an integral, to every value and slope."""
    if type(x) is Array:
        return each(lambda cell: leafwise(function, cell), x)
    if type(x) is Dual:
        return Dual(x.level, leafwise(function, x.value), {k: leafwise(function, s) for k, s in x.slopes.items()})
    return function(x)


def magnitude(x: Value) -> arb:
    """An upper bound on every value and slope."""
    found = leaves(x)
    if any(type(leaf) not in (fmpq, arb, acb) for leaf in found):
        raise Unsupported("a limit is taken of an integral or a series")
    return max(
        (arb(abs(leaf)).upper() if abs(leaf) < arb.pos_inf() else arb.pos_inf() for leaf in found), default=arb(0)
    )


def widen(x: Value, radius: arb) -> Value:
    error = arb(0, radius.upper())
    return leafwise(lambda leaf: leaf + (acb(error, error) if type(leaf) is acb else error), x)


def transpose(x: Value) -> Value:
    if type(x) is not Array:
        return x
    return Array(x.columns, x.rows, [cell for j in range(x.columns) for cell in x.cells[j :: x.columns]])


def total(scalars: Iterable[Scalar]) -> Scalar:
    iterator = iter(scalars)
    return sum(iterator, next(iterator, ZERO))


def matmul(x: Value, y: Value) -> Value:
    (rows, inner), (other, columns) = size(x), size(y)
    if inner != other:
        raise Undefined("the sizes do not agree")
    current().spend(rows * inner * columns // 2)
    right = rows_of(transpose(y))
    return array(rows, columns, [total(map(mul, row, column)) for row in rows_of(x) for column in right])


def join(blocks: Sequence[Value], *, down: bool) -> Value:
    if not down:
        return transpose(join([transpose(block) for block in blocks], down=True))
    blocks = [block for block in blocks if cells(block)] or blocks
    if len({size(block)[1] for block in blocks}) != 1:
        raise Undefined("the blocks do not fit together")
    flat = [cell for block in blocks for cell in cells(block)]
    return array(sum(size(block)[0] for block in blocks), size(blocks[0])[1], flat)


def side(x: Value) -> int:
    rows, columns = size(x)
    if rows != columns:
        raise Undefined("a matrix is not square")
    return rows


def exact(x: Value) -> fmpq_mat | None:
    return fmpq_mat(*size(x), cells(x)) if all(type(cell) is fmpq for cell in cells(x)) else None


def _vanishes(x: Scalar) -> bool:
    """Whether it cannot be divided by."""
    while type(x) is Dual:
        x = x.value
    return is_zero(x)


def _clear(x: Scalar) -> bool:
    """Whether it is plainly not zero."""
    while type(x) is Dual:
        x = x.value
    return not x.contains(0) if type(x) in (arb, acb) else type(x) is not fmpq or bool(x)


def reduce_rows(rows: list[list[Scalar]], width: int) -> list[int]:
    """Gauss–Jordan elimination on the first `width` columns, in place. Returns the pivots' columns."""
    pivots: list[int] = []
    for column in range(width):
        top = len(pivots)
        below = sorted(range(top, len(rows)), key=lambda i: not _clear(rows[i][column]))
        found = next((i for i in below if not _vanishes(rows[i][column])), None)
        if found is None:
            continue
        current().spend(len(rows) * len(rows[0]))
        rows[top], rows[found] = rows[found], rows[top]
        scale = inverse(rows[top][column])
        pivot = rows[top] = [cell * scale for cell in rows[top]]
        for i, row in enumerate(rows):
            if i != top:
                rows[i] = [cell - row[column] * other for cell, other in zip(row, pivot, strict=True)]
        pivots.append(column)
    return pivots


def invert(x: Value) -> Value:
    n = side(x)
    if (matrix := exact(x)) is not None:
        current().spend(n**3 // 4)
        if matrix.det():
            return array(n, n, matrix.inv().entries())
    else:
        rows = [row + unit for row, unit in zip(rows_of(x), rows_of(identity(n)), strict=True)]
        if len(reduce_rows(rows, n)) == n:
            return array(n, n, [cell for row in rows for cell in row[n:]])
    raise Undefined("a matrix has no inverse")


def determinant(x: Value) -> Scalar:
    n = side(x)
    if (matrix := exact(x)) is not None:
        current().spend(n**3 // 4)
        return matrix.det()
    return _determinant(rows_of(x))


def _determinant(rows: list[list[Scalar]]) -> Scalar:
    if len(rows) == 1:
        return rows[0][0]
    current().spend(len(rows) ** 2)
    found = next((i for i, row in enumerate(rows) if _clear(row[0])), None)
    if found is None:
        # A singular matrix's determinant still has slopes, so expand it rather than give up.
        minors = ([other[1:] for k, other in enumerate(rows) if k != i] for i in range(len(rows)))
        return total((-1) ** i * rows[i][0] * _determinant(minor) for i, minor in enumerate(minors))
    pivot, scale = rows[found], inverse(rows[found][0])
    factors = [(row, row[0] * scale) for i, row in enumerate(rows) if i != found]
    minor = [[a - factor * b for a, b in zip(row[1:], pivot[1:], strict=True)] for row, factor in factors]
    return (-1) ** found * pivot[0] * _determinant(minor)


def decompose(x: Value) -> tuple[Value, list[Scalar]] | None:
    """L and D with x = L diag(D) Lᵀ, for a symmetric x; None unless it is positive semidefinite."""
    n, rows = side(x), rows_of(x)
    lower, diagonal = rows_of(identity(n)), []
    current().spend(n**3 // 2)
    for k in range(n):
        found = sign(rows[k][k])
        if found < 0 or (found == 0 and any(sign(rows[i][k]) for i in range(k + 1, n))):
            return None
        diagonal.append(rows[k][k] if found else ZERO)
        for i in range(k + 1, n if found else 0):
            factor = lower[i][k] = rows[i][k] * inverse(rows[k][k])
            rows[i] = [a - factor * b for a, b in zip(rows[i], rows[k], strict=True)]
    return array(n, n, [cell for row in lower for cell in row]), diagonal
