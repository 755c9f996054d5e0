"""Determinants: products split, and sums are matched by a search through forms with the same determinant."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from math import prod

from ...core.terms import Term
from ...record import record
from ..scalars import ONE, ZERO, Scalar, constant
from .algebra import Algebra, Poly, identity
from .inverses import InverseOf, Inverses, small_determinant
from .structured import Kronecker, lone

_MOST_FORMS = 24


@record
class DeterminantOf:
    matrix: Poly


@record
class PowerOf:
    base: Poly
    exponent: Scalar


def to_the_size(algebra: Algebra, base: Scalar, size: Term) -> Scalar:
    """A size is a whole number, so the power splits over any factors."""
    exponent = algebra.size(size)
    if exponent.number is not None and 0 <= exponent.number <= 32:
        return base ** int(exponent.number)
    if not base or base == ONE:
        return base
    number, factors = base.factors()
    field, result = algebra.field, ONE
    for factor, power in [(constant(number.numerator), 1), (constant(number.denominator), -1), *factors]:
        if factor != ONE:
            value = field.power(factor, exponent)
            if field.positive(factor):
                field.assume_positive(value)
            result = result * value**power
    return result


class Determinants:
    def __init__(self, inverses: Inverses) -> None:
        self.inverses, self.algebra = inverses, inverses.algebra
        self.values: dict[Poly, Scalar] = {}
        self._open: set[Poly] = set()

    def of(self, matrix: Poly) -> Scalar:
        if matrix.is_scalar or not matrix:
            return matrix.terms.get((), ZERO)
        if matrix in self._open:
            return self._atom(matrix)
        if matrix not in self.values:
            self._open.add(matrix)
            value = self._split(matrix)
            self.values[matrix] = self._search(matrix) if value is None else value
            self._open.remove(matrix)
        return self.values[matrix]

    def _atom(self, matrix: Poly) -> Scalar:
        return self.algebra.field.atom(DeterminantOf(matrix), self.algebra.indices_in(matrix))

    def _split(self, matrix: Poly) -> Scalar | None:
        """The determinant in terms of simpler ones, if a lemma gives it."""
        if len(matrix.terms) == 1:
            return self._of_word(matrix)
        if (value := self._of_blocks(matrix)) is not None:
            return value
        algebra = self.algebra
        if (common := Scalar(reduce(lambda a, b: a.gcd(b), (c.top for c in matrix.terms.values())))).atoms:
            return to_the_size(algebra, common, matrix.rows) * self.of(matrix.times(ONE / common))
        for form in (matrix, algebra.transpose(matrix)):
            for head, rest in self._heads(form):
                if head.columns == head.rows:
                    return self.of(head) * self.of(rest)
        update = self.inverses.update(matrix)
        if update is not None and (base := self.inverses.known(update.base)) is not None:
            return self.of(update.base) * small_determinant(update.capacitance(algebra, base))
        return None

    def _of_word(self, matrix: Poly) -> Scalar | None:
        algebra = self.algebra
        ((c, word),) = matrix.pieces()
        factors = self.inverses.squares(word.lead, word.rows)
        if c != ONE or len(factors) != 1:
            return prod(map(self.of, factors), start=to_the_size(algebra, c, word.rows))
        match algebra.letters[word.lead[0]].meaning if len(word.lead) == 1 else None:
            case InverseOf(inverted):
                value = self.of(algebra.reduce(inverted))
                algebra.field.assume_nonzero(value)
                return ONE / value
            case PowerOf(base, exponent):
                return algebra.field.power(self.of(algebra.reduce(base)), exponent)
        match lone(algebra, word):
            case Kronecker(a, b) if a.rows == a.columns:
                return to_the_size(algebra, self.of(a), b.rows) * to_the_size(algebra, self.of(b), a.rows)
        return None

    def _of_blocks(self, matrix: Poly) -> Scalar | None:
        grid = self.inverses.blocks(matrix)
        if grid is None:
            return None
        if all(cell.is_scalar for row in grid for cell in row):
            return small_determinant([[cell.value for cell in row] for row in grid])
        for step in (1, -1):
            (a, b), (c, d) = (row[::step] for row in grid[::step])
            if not b or not c:
                return self.of(a) * self.of(d)
            if (inverse := self.inverses.known(a)) is not None:
                return self.of(a) * self.of(d - self.algebra.product(c, inverse, b))
        return None

    def _heads(self, poly: Poly) -> Iterator[tuple[Poly, Poly]]:
        """Each word that all the terms begin with, and what is left of them."""
        shortest = min(poly.terms, key=len, default=())
        for length in range(1, len(shortest) + 1):
            if all(word[:length] == shortest[:length] for word in poly.terms):
                head = self.algebra.word(*shortest[:length])
                rest = Poly(head.columns, poly.columns, {word[length:]: c for word, c in poly.terms.items()})
                yield head, self.algebra.reduce(rest)

    def _search(self, matrix: Poly) -> Scalar:
        """det(matrix) = factor · det(form) for each form reached. If none of them is known, a new atom serves all."""
        factors, queue = {matrix: ONE}, [matrix]
        for form in queue:
            if form is not matrix and form not in self._open:
                simple = form.is_scalar or len(form.terms) < 2 or form in self.values
                if simple and (len(matrix.terms) > 1 or form in self.values):
                    return factors[form] * self.of(form)
            for factor, new in self._moves(form) if len(factors) < _MOST_FORMS and not form.is_scalar else ():
                if new not in factors:
                    factors[new] = factors[form] * factor
                    queue.append(new)
        keys = [atom.key.matrix for atom in self.algebra.field.atoms if isinstance(atom.key, DeterminantOf)]
        named = (factors[form] * self._atom(key) for key in keys if (form := self.algebra.reduce(key)) in factors)
        value = next(named, None) or self._atom(matrix)
        self.values.update({form: value / factor for form, factor in factors.items()})
        return value

    def _moves(self, form: Poly) -> Iterator[tuple[Scalar, Poly]]:
        """Forms whose determinant differs from this one's by a factor that is never zero."""
        algebra = self.algebra
        yield ONE, algebra.transpose(form)
        if len(form.terms) < 2:
            return
        if (lead := form.terms[form.lead]) != ONE and algebra.field.nonzero(lead, ask=False):
            factor = to_the_size(algebra, lead, form.rows)
            algebra.field.assume_nonzero(factor)
            yield factor, form.times(ONE / lead)
        if form.terms.get(()) == ONE:
            # Sylvester: det(I + PQ) = det(I + QP).
            for head, rest in self._heads(form - identity(form.rows)):
                yield ONE, identity(rest.rows) + algebra.product(rest, head)
        for c, word in form.pieces():
            pivot = word.times(c)
            if pivot != identity(form.rows) and (inverse := self.inverses.known(pivot)) is not None:
                factor = self.of(pivot)
                algebra.field.assume_nonzero(factor)
                yield factor, algebra.product(inverse, form - pivot) + identity(form.rows)
