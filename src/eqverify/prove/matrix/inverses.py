"""Inverses. One that cannot be written in simpler ones becomes a letter S, with the relations SM = MS = I.

`invert` is only ever called on a matrix that is invertible at every point in question, and each lemma below infers
from that whatever else it inverts.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ...core import terms as t
from ...core.terms import Term
from ...record import record
from ..scalars import ONE, ZERO, Scalar
from .algebra import Algebra, Poly, Word, identity, scalar
from .structured import Grid, Kronecker, Run, assemble, cells, kronecker, lone

_HIGHEST_RANK = 4


@record
class InverseOf:
    matrix: Poly


def small_determinant(rows: list[list[Scalar]]) -> Scalar:
    if not rows:
        return ONE
    return sum((c * _cofactor(rows, 0, place) for place, c in enumerate(rows[0]) if c), ZERO)


def _cofactor(rows: list[list[Scalar]], i: int, j: int) -> Scalar:
    minor = small_determinant([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]])
    return -minor if (i + j) % 2 else minor


@record
class Update:
    """A matrix as `base` + Σ columns[k] rows[k]."""

    base: Poly
    columns: list[Poly]
    rows: list[Poly]

    def capacitance(self, algebra: Algebra, inverse: Poly) -> list[list[Scalar]]:
        """I + VB⁻¹U, whose determinant is that of the whole over that of the base."""
        return [
            [algebra.product(row, inverse, u).value + (ONE if i == j else ZERO) for j, u in enumerate(self.columns)]
            for i, row in enumerate(self.rows)
        ]


class Inverses:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.found: dict[Poly, Poly] = {}
        """Each matrix known to be invertible, and its inverse."""
        self.partitions: dict[Term, tuple[Term, ...]] = {}
        """For a size that a block matrix splits, the sizes of the blocks."""

    def squares(self, word: Word, size: Term) -> list[Poly]:
        """The shortest square factors of a square word."""
        return [self.algebra.word(*word[a:b]) for a, b in pairwise(self.algebra.cuts(word, size))]

    def known(self, matrix: Poly) -> Poly | None:
        """The inverse, if it is known to exist."""
        if not matrix:
            return None
        if (found := self._recall(matrix)) is not None:
            return found
        if len(matrix.terms) == 1 and self.algebra.field.nonzero(matrix.terms[matrix.lead], ask=False):
            factors = self.squares(matrix.lead, matrix.rows)
            if all(self._recall(factor) is not None for factor in factors):
                return self.invert(matrix)
        return None

    def _recall(self, matrix: Poly) -> Poly | None:
        """Look for a multiple of the matrix, or of its transpose, among the inverses and the inverted."""
        algebra = self.algebra
        if not matrix:
            return None
        for flip, wanted in enumerate((matrix, algebra.transpose(matrix))):
            for old, answer in self._pairs(matrix.rows):
                if old and old.terms.keys() == wanted.terms.keys():
                    ratio = wanted.terms[old.lead] / old.terms[old.lead]
                    if old.times(ratio) == wanted and algebra.field.nonzero(ratio.numerator * ratio.denominator):
                        result = algebra.reduce(answer).times(ONE / ratio)
                        return algebra.transpose(result) if flip else result
        return None

    def _pairs(self, size: Term) -> Iterator[tuple[Poly, Poly]]:
        for matrix, inverse in list(self.found.items()):
            if matrix.rows == size:
                yield self.algebra.reduce(matrix), inverse
                yield self.algebra.reduce(inverse), matrix

    def invert(self, matrix: Poly) -> Poly:
        algebra = self.algebra
        if matrix.is_scalar or not matrix:
            algebra.field.assume_nonzero(matrix.terms.get((), ZERO))
            return scalar(ONE / matrix.value)
        found = self._recall(matrix)
        if len(matrix.terms) == 1:
            result = found or self._of_word(matrix)
        else:
            # A formula may have come within reach since the inverse was given a letter.
            result = self._of_blocks(matrix) or self._of_update(matrix) or found
        if found and result:
            algebra.relate(found - result)
        if result is None:
            letter = algebra.letter(InverseOf(matrix), matrix.rows, matrix.rows, matrix)
            if algebra.transpose(matrix) == matrix:
                algebra.flipped[letter] = letter
            result = algebra.word(letter)
            algebra.relate(algebra.product(result, matrix) - identity(matrix.rows))
            algebra.relate(algebra.product(matrix, result) - identity(matrix.rows))
        if found is None or matrix in self.found:
            self.found[matrix] = result
        return result

    def _of_word(self, matrix: Poly) -> Poly | None:
        """An invertible product of square matrices has invertible factors."""
        ((c, word),) = matrix.pieces()
        factors = self.squares(word.lead, word.rows)
        if c != ONE or len(factors) != 1:
            inverses = [self.invert(factor) for factor in (*reversed(factors), scalar(c))]
            return self.algebra.product(identity(word.rows), *inverses)
        match lone(self.algebra, word):
            case Kronecker(a, b) if a.rows == a.columns:
                return kronecker(self.algebra, self.invert(a), self.invert(b))
        return None

    def blocks(self, matrix: Poly) -> Grid | None:
        """The blocks of a square matrix that was written with some: all scalars, or two by two."""
        algebra, sizes = self.algebra, self.partitions.get(matrix.rows)
        if not sizes or not any(word and isinstance(algebra.letters[word[0]].meaning, Run) for word in matrix.terms):
            return None
        if len(sizes) == 2 or (set(sizes) == {t.ONE} and len(sizes) <= 5):
            return cells(algebra, matrix, sizes, sizes)
        return None

    def _small(self, rows: list[list[Scalar]]) -> list[list[Scalar]]:
        determinant, places = small_determinant(rows), range(len(rows))
        self.algebra.field.assume_nonzero(determinant)
        return [[_cofactor(rows, j, i) / determinant for j in places] for i in places]

    def _of_blocks(self, matrix: Poly) -> Poly | None:
        algebra, grid = self.algebra, self.blocks(matrix)
        if grid is None:
            return None
        if all(cell.is_scalar for row in grid for cell in row):
            inverse = self._small([[cell.value for cell in row] for row in grid])
            return assemble(algebra, [[scalar(c) for c in row] for row in inverse])
        for step in (1, -1):
            (a, b), (c, d) = (row[::step] for row in grid[::step])
            if (first := self.known(a) if b and c else self.invert(a)) is not None:
                last = self.invert(d - algebra.product(c, first, b))
                right, below = algebra.product(first, b).times(-ONE), algebra.product(c, first).times(-ONE)
                result = [
                    [first + algebra.product(right, last, below), algebra.product(right, last)],
                    [algebra.product(last, below), last],
                ]
                return assemble(algebra, [row[::step] for row in result[::step]])
        return None

    def update(self, matrix: Poly) -> Update | None:
        """Split off the outer products of vectors."""
        algebra = self.algebra
        base, rows = {}, dict[Word, Poly]()
        for word, c in matrix.terms.items():
            if cuts := algebra.cuts(word, t.ONE):
                column, row = word[: cuts[0]], algebra.word(*word[cuts[0] :]).times(c)
                rows[column] = rows[column] + row if column in rows else row
            else:
                base[word] = c
        if not 0 < len(rows) <= _HIGHEST_RANK:
            return None
        columns = [algebra.word(*column) for column in rows]
        return Update(Poly(matrix.rows, matrix.columns, base), columns, list(rows.values()))

    def _of_update(self, matrix: Poly) -> Poly | None:
        """Woodbury's formula, where the small matrix is one of scalars."""
        algebra, update = self.algebra, self.update(matrix)
        if update is None or (base := self.known(update.base)) is None:
            return None
        result = base
        for column, weights in zip(update.columns, self._small(update.capacitance(algebra, base)), strict=True):
            for row, weight in zip(update.rows, weights, strict=True):
                result -= algebra.product(base, column, row, base).times(weight)
        return result
