"""Positive definiteness, by writing a polynomial as a sum of squares BᵀPB around matrices P known to be definite."""

from __future__ import annotations

from ...core import terms as t
from ..scalars import ONE, ZERO, Scalar, constant, generator
from .algebra import Algebra, Poly, Trace, Word
from .inverses import InverseOf, Inverses
from .structured import Kronecker
from .sums import Summed

_Gram = dict[tuple[Word, Word], Scalar]
_LONGEST_PROJECTION = 3
_HALF = ONE / constant(2)


class Definiteness:
    def __init__(self, inverses: Inverses) -> None:
        self.inverses, self.algebra = inverses, inverses.algebra
        self.assumed: dict[Poly, bool] = {}
        """Semidefinite matrices, and whether each is definite."""
        self.nonzero: list[Poly] = []
        """Column vectors that are not zero."""

    def assume(self, matrix: Poly, strict: bool) -> None:
        if matrix.is_scalar:
            self.algebra.field.assume_positive(matrix.value, strict)
            return
        self.algebra.relate(matrix - self.algebra.transpose(matrix))
        self.assumed[matrix] = strict or self.assumed.get(matrix, False)

    def holds(self, matrix: Poly, strict: bool) -> bool:
        algebra = self.algebra
        if matrix.is_scalar:
            return self.positive(matrix.value, strict)
        if algebra.transpose(matrix) != matrix:
            return False
        if any(algebra.reduce(old) == matrix and sure >= strict for old, sure in self.assumed.items()):
            return True
        if self._sum_of_squares(matrix, strict):
            return True
        if strict:
            # A semidefinite matrix is definite if it is invertible.
            return self.inverses.known(matrix) is not None and self.holds(matrix, False)
        # A projection is its own square.
        return len(matrix.terms) <= _LONGEST_PROJECTION and algebra.product(matrix, matrix) == matrix

    def positive(self, value: Scalar, strict: bool) -> bool:
        return self.is_square(value, strict) or self.algebra.field.positive(value, strict)

    def is_square(self, value: Scalar, strict: bool) -> bool:
        """Read the inner products and traces in a scalar as the words of a quadratic form."""
        algebra, field = self.algebra, self.algebra.field
        terms: dict[Word, Scalar] = {}
        rest = value
        for place in value.atoms:
            if isinstance(key := field.atoms[place].key, Trace) and place not in value.denominator.atoms:
                slope = Scalar(rest.top.derivative(place), rest.bottom)
                word = self._balanced(key.word)
                if place not in slope.atoms and word is not None:
                    rest -= slope * generator(place)
                    for side in (word, algebra.flip(word)):
                        terms[side] = terms.get(side, ZERO) + slope * _HALF
        if not terms or not field.positive(rest, False):
            return False
        return self._sum_of_squares(Poly(t.ONE, t.ONE, terms), strict and not field.positive(rest, True))

    def _balanced(self, word: Word) -> Word | None:
        """A rotation that can be cut in the middle; for a trace, one that is a square if there is such."""
        turns = [word] if self.algebra.cuts(word, t.ONE) else [word[k:] + word[:k] for k in range(len(word))]
        halved = [(turn, halves) for turn in turns if (halves := self._halves(turn))]
        return next((turn for turn, (a, _, b) in halved if a == b), halved[0][0] if halved else None)

    def _halves(self, word: Word) -> tuple[Word, Word, Word] | None:
        """(B, P, C) such that the word is BᵀPC, and P is the identity or a semidefinite letter."""
        half = len(word) // 2
        middle = word[half : len(word) - half]
        if middle and not self._letter(middle[0], False):
            return None
        left = self.algebra.flip(word[:half])
        return self._plain(left), self._plain(middle), self._plain(word[len(word) - half :])

    def _plain(self, word: Word) -> Word:
        """Without the transposes of symmetric letters."""
        algebra = self.algebra
        return tuple(k - 1 if k % 2 and algebra.word(k) == algebra.word(k - 1) else k for k in word)

    def _letter(self, letter: int, strict: bool) -> bool:
        algebra = self.algebra
        alone = algebra.word(letter)
        if any(algebra.reduce(old) == alone and sure >= strict for old, sure in self.assumed.items()):
            return True
        match algebra.letters[letter].meaning:
            case InverseOf(matrix):
                matrix = algebra.reduce(matrix)
                return not _mentions(algebra, matrix, letter) and self.holds(matrix, False)
            case Kronecker(a, b):
                return a.rows == a.columns and self.holds(a, strict) and self.holds(b, strict)
            case Summed(_, body):
                return body.rows == body.columns and self.holds(body, strict)
        return False

    def _sum_of_squares(self, poly: Poly, strict: bool) -> bool:
        grams: dict[Word, _Gram] = {}
        for word, c in poly.terms.items():
            if (halves := self._halves(word)) is None:
                return False
            left, middle, right = halves
            gram = grams.setdefault(middle, {})
            for pair in ((left, right), (right, left)):
                gram[pair] = gram.get(pair, ZERO) + c * _HALF
        definite = False
        for middle, gram in grams.items():
            if (squares := self._eliminate(gram)) is None:
                return False
            if strict and not definite and (not middle or self._letter(middle[0], True)):
                definite = any(self.algebra.field.positive(weight) and self._injective(b) for weight, b in squares)
        return definite or not strict

    def _eliminate(self, gram: _Gram) -> list[tuple[Scalar, dict[Word, Scalar]]] | None:
        """Complete the squares: weights that are not negative, each with a combination of words."""
        field, squares = self.algebra.field, []
        while gram := {pair: c for pair, c in gram.items() if c}:
            words = list(dict.fromkeys(a for a, _ in gram))
            for word in words:
                weight = gram.get((word, word), ZERO)
                row = {other: gram[word, other] / weight for other in words if weight and (word, other) in gram}
                if row and field.positive(weight, False) and all(field.nonzero(c.denominator) for c in row.values()):
                    break
            else:
                return None
            squares.append((weight, row))
            for a, c in row.items():
                for b, d in row.items():
                    gram[a, b] = gram.get((a, b), ZERO) - weight * c * d
        return squares

    def _injective(self, combination: dict[Word, Scalar]) -> bool:
        algebra = self.algebra
        if list(combination) == [()]:
            return True
        some = algebra.word(*max(combination, key=len))
        factor = algebra.reduce(Poly(some.rows, some.columns, combination))
        if factor.rows == factor.columns:
            return self.inverses.known(factor) is not None
        return any(algebra.reduce(vector) in (factor, factor.times(-ONE)) for vector in self.nonzero)


def _mentions(algebra: Algebra, poly: Poly, letter: int) -> bool:
    return any(other in (letter, algebra.flipped[letter]) for word in poly.terms for other in word)
