"""Letters with a structure of their own: ones, blocks, diagonals, Kronecker products and `vec`.

A block matrix is Σ Eᵢ Aᵢⱼ Eⱼᵀ, where the Eᵢ are runs of the identity's columns. A unit vector is a run of one, so an
entry is EᵢᵀAEⱼ. Nothing else is needed for block algebra but EᵢᵀEⱼ = δᵢⱼI and ΣEᵢEᵢᵀ = I.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...core import terms as t
from ...core.sizes import tidy_size, whole
from ...core.terms import Term
from ...record import record
from ..scalars import ONE, Scalar
from .algebra import Algebra, Poly, identity, scalar

Grid = list[list[Poly]]


@record
class Ones:
    size: Term


@record
class Run:
    """`width` columns of the identity of size `total`, after the first `offset`."""

    total: Term
    offset: Term
    width: Term


@record
class Diagonal:
    vector: Poly


@record
class Kronecker:
    left: Poly
    right: Poly


@record
class Stacked:
    matrix: Poly


def _times(left: Term, right: Term) -> Term:
    return tidy_size(t.Mul((left, right)))


def ones(algebra: Algebra, rows: Term, columns: Term = t.ONE) -> Poly:
    if columns != t.ONE:
        return algebra.product(ones(algebra, rows), algebra.transpose(ones(algebra, columns)))
    return scalar(ONE) if rows == t.ONE else algebra.word(algebra.letter(Ones(rows), rows, t.ONE))


def run(algebra: Algebra, total: Term, offset: Term, width: Term = t.ONE) -> Poly:
    if width == total:
        return identity(total)
    return algebra.word(algebra.letter(Run(total, tidy_size(offset), width), total, width, offset))


def runs(algebra: Algebra, widths: Sequence[Term]) -> list[Poly]:
    total = tidy_size(t.Add(tuple(widths)))
    return [run(algebra, total, t.Add(tuple(widths[:place])), width) for place, width in enumerate(widths)]


def assemble(algebra: Algebra, grid: Grid) -> Poly:
    down, across = runs(algebra, [row[0].rows for row in grid]), runs(algebra, [cell.columns for cell in grid[0]])
    total = Poly(down[0].rows, across[0].rows, {})
    for left, row in zip(down, grid, strict=True):
        for right, cell in zip(across, row, strict=True):
            total += algebra.product(left, cell, algebra.transpose(right))
    return total


def cells(algebra: Algebra, poly: Poly, heights: Sequence[Term], widths: Sequence[Term]) -> Grid:
    down, across = map(algebra.transpose, runs(algebra, heights)), runs(algebra, widths)
    return [[algebra.product(left, poly, right) for right in across] for left in down]


def _linear(poly: Poly, rows: Term, columns: Term, image: Callable[[Poly], Poly]) -> Poly:
    return sum((image(word).times(c) for c, word in poly.pieces()), Poly(rows, columns, {}))


def lone(algebra: Algebra, word: Poly) -> object:
    """The meaning of a word that is one letter, untransposed."""
    letters = word.lead
    return algebra.letters[letters[0]].meaning if len(letters) == 1 and letters[0] % 2 == 0 else None


def _pair_with_transpose(algebra: Algebra, letter: int, transposed: Poly) -> None:
    """Record that a letter's transpose is itself, or another letter."""
    if list(transposed.terms.values()) == [ONE] and len(transposed.lead) == 1:
        algebra.flipped[letter] = transposed.lead[0]


def diagonal(algebra: Algebra, vector: Poly) -> Poly:
    def image(word: Poly) -> Poly:
        if word.is_scalar or isinstance(lone(algebra, word), Ones):
            return identity(word.rows)
        if (letter := algebra.known(Diagonal(word))) is None:
            letter = algebra.letter(Diagonal(word), word.rows, word.rows, word)
            algebra.flipped[letter] = letter
            for other in range(0, letter, 2):
                if isinstance(old := algebra.letters[other].meaning, Diagonal) and old.vector.rows == word.rows:
                    # Both are the entrywise product.
                    one_way = algebra.product(algebra.word(letter), old.vector)
                    algebra.relate(one_way - algebra.product(algebra.word(other), word))
        return algebra.word(letter)

    return _linear(vector, vector.rows, vector.rows, image)


def kronecker(algebra: Algebra, left: Poly, right: Poly) -> Poly:
    rows, columns = _times(left.rows, right.rows), _times(left.columns, right.columns)

    def image(a: Poly, b: Poly) -> Poly:
        if a.is_scalar or b.is_scalar or a.columns == b.rows == t.ONE:
            return algebra.product(a, b)
        if a.rows == b.columns == t.ONE:
            return algebra.product(b, a)
        if not a.lead and not b.lead:
            return identity(rows)
        if isinstance(inner := lone(algebra, a), Kronecker):
            return kronecker(algebra, inner.left, kronecker(algebra, inner.right, b))
        new = algebra.known(Kronecker(a, b)) is None
        letter = algebra.letter(Kronecker(a, b), rows, columns, a, b)
        if new:
            _pair_with_transpose(algebra, letter, kronecker(algebra, algebra.transpose(a), algebra.transpose(b)))
        return algebra.word(letter)

    return _linear(left, rows, columns, lambda a: _linear(right, rows, columns, lambda b: image(a, b)))


def stacked(algebra: Algebra, matrix: Poly) -> Poly:
    length = _times(matrix.rows, matrix.columns)

    def image(word: Poly) -> Poly:
        if t.ONE in (word.rows, word.columns):
            return word if word.columns == t.ONE else algebra.transpose(word)
        if cuts := algebra.cuts(word.lead, t.ONE):
            column, row = algebra.word(*word.lead[: cuts[0]]), algebra.word(*word.lead[cuts[0] :])
            return kronecker(algebra, algebra.transpose(row), column)
        return algebra.word(algebra.letter(Stacked(word), length, t.ONE, word))

    return _linear(matrix, length, t.ONE, image)


def _never_negative(size: Term) -> bool:
    match size:
        case t.Add(parts) | t.Mul(parts):
            return all(map(_never_negative, parts))
        case t.Var(symbol):
            return symbol.domain == "size"
    return isinstance(size, t.Num) and size.value >= 0


def _overlap(algebra: Algebra, a: Run, b: Run) -> Poly | None:
    if a == b:
        return identity(a.width)
    for first, second in ((a, b), (b, a)):
        if _never_negative(tidy_size(t.Add((second.offset, t.Neg(first.offset), t.Neg(first.width))))):
            return Poly(a.width, b.width, {})
    if a.width == b.width == t.ONE and (whole(a.offset) is None or whole(b.offset) is None):
        delta = t.Delta(*(tidy_size(t.Add((offset, t.ONE))) for offset in sorted((a.offset, b.offset), key=repr)))
        return scalar(algebra.field.atom(delta, algebra.indices_in(delta), delta))
    return None


def fuse(algebra: Algebra, left: int, right: int) -> Poly | None:
    """The product of two letters, where their structure gives it."""
    product, transpose = algebra.product, algebra.transpose
    match algebra.letters[left].meaning, left % 2, algebra.letters[right].meaning, right % 2:
        case (Ones(size), 1, Ones(), 0):
            return scalar(algebra.size(size))
        case (Ones(), 1, Run(width=width), 0):
            return ones(algebra, t.ONE, width)
        case (Run(width=width), 1, Ones(), 0):
            return ones(algebra, width)
        case (Run() as a, 1, Run() as b, 0):
            return _overlap(algebra, a, b)
        case (Diagonal(vector), _, Ones(), 0):
            return vector
        case (Ones(), 1, Diagonal(vector), _):
            return transpose(vector)
        case (Diagonal(), _, Diagonal(), _) if left > right:
            return algebra.word(right, left)
        case (Kronecker(a, b), 0, Kronecker(c, d), 0) if a.columns == c.rows and b.columns == d.rows:
            return kronecker(algebra, product(a, c), product(b, d))
        case (Kronecker(a, b), 0, Stacked(x), 0) if a.columns == x.columns and b.columns == x.rows:
            return stacked(algebra, product(b, x, transpose(a)))
        case (Stacked(x), 1, Kronecker(a, b), 0) if a.rows == x.columns and b.rows == x.rows:
            return transpose(stacked(algebra, product(transpose(b), x, a)))
        case (Stacked(x), 1, Stacked(y), 0) if x.rows == y.rows and x.columns == y.columns:
            return scalar(algebra.trace(product(transpose(x), y)))
    return None


def own_trace(algebra: Algebra, letter: int) -> Scalar | None:
    match algebra.letters[letter].meaning:
        case Kronecker(a, b) if a.rows == a.columns and b.rows == b.columns:
            return algebra.trace(a) * algebra.trace(b)
        case Diagonal(vector):
            return algebra.product(ones(algebra, t.ONE, vector.rows), vector).value
    return None
