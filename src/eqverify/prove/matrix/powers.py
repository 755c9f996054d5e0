"""Powers of matrices, and the pseudoinverse: letters whose relations say what they are."""

from __future__ import annotations

from ...core import terms as t
from ...record import record
from ..algebra import GiveUp
from ..scalars import ONE, Scalar, constant
from .algebra import Algebra, Poly, identity
from .definite import Definiteness
from .determinants import PowerOf
from .inverses import Inverses

_HIGHEST_POWER = 12


@record
class Pseudoinverse:
    matrix: Poly


def _repeated(inverses: Inverses, base: Poly, times: int) -> Poly:
    if abs(times) > _HIGHEST_POWER:
        raise GiveUp
    factor = base if times >= 0 else inverses.invert(base)
    return inverses.algebra.product(identity(base.rows), *[factor] * abs(times))


def is_whole(algebra: Algebra, value: Scalar) -> bool:
    terms = [algebra.field.atoms[place].term for place in value.atoms]
    whole_atoms = all(isinstance(term, t.Var) and term.symbol.domain in ("integer", "size") for term in terms)
    return whole_atoms and value.bottom.is_one() and all(number.denominator == 1 for number, _ in value.monomials())


def matrix_power(definiteness: Definiteness, base: Poly, exponent: Scalar) -> Poly:
    algebra, inverses, number = definiteness.algebra, definiteness.inverses, exponent.number
    if number is not None and number.denominator == 1:
        return _repeated(inverses, base, int(number))
    if number is not None and number.numerator != 1:
        root = matrix_power(definiteness, base, ONE / constant(number.denominator))
        return _repeated(inverses, root, number.numerator)
    counted = is_whole(algebra, exponent)
    if counted and list(base.terms.values()) == [ONE] and len(factors := inverses.squares(base.lead, base.rows)) > 2:
        first, *middle, last = factors
        if algebra.product(last, first) == identity(base.rows):
            return algebra.product(first, matrix_power(definiteness, algebra.product(*middle), exponent), last)
    meaning = PowerOf(base, exponent)
    if (letter := algebra.known(meaning)) is not None:
        return algebra.word(letter)
    earlier = [known.meaning for known in algebra.letters[::2] if isinstance(known.meaning, PowerOf)]
    letter = algebra.letter(meaning, base.rows, base.rows, base, identity(base.rows).times(exponent))
    if number is not None or algebra.transpose(base) == base:
        algebra.flipped[letter] = letter
    power = algebra.word(letter)
    if number is not None:
        # A root is defined only of a positive definite matrix, and is positive definite itself.
        definiteness.assume(base, True)
        definiteness.assume(power, True)
        algebra.relate(_repeated(inverses, power, number.denominator) - base)
    algebra.relate(algebra.product(power, base) - algebra.product(base, power))
    for lead in list(algebra.rules) if counted else ():
        if len(lead) > 1 and algebra.letters[lead[-1]].columns == t.ONE and algebra.letters[lead[-1]].rows == base.rows:
            vector = algebra.word(lead[-1])
            image = algebra.product(base, vector)
            if list(vector.terms) == list(image.terms) == [lead[-1:]]:
                value = image.terms[lead[-1:]] / vector.terms[lead[-1:]]
                algebra.relate(algebra.product(power, vector) - vector.times(algebra.field.power(value, exponent)))
    powers = {old.exponent: matrix_power(definiteness, base, old.exponent) for old in earlier if old.base == base}
    powers |= {exponent: power, ONE: base, constant(2): algebra.product(base, base), constant(0): identity(base.rows)}
    for a, left in powers.items():
        for b, right in powers.items():
            if a + b in powers and exponent in (a, b, a + b):
                algebra.relate(algebra.product(left, right) - powers[a + b])
    return power


def pseudoinverse(inverses: Inverses, matrix: Poly) -> Poly:
    algebra = inverses.algebra
    product, transposed = algebra.product, algebra.transpose(matrix)
    if matrix.rows == matrix.columns and (inverse := inverses.known(matrix)) is not None:
        return inverse
    if (inverse := inverses.known(product(transposed, matrix))) is not None:
        return product(inverse, transposed)
    if (inverse := inverses.known(product(matrix, transposed))) is not None:
        return product(transposed, inverse)
    if (letter := algebra.known(Pseudoinverse(transposed))) is not None:
        return algebra.transpose(algebra.word(letter))
    new = algebra.known(Pseudoinverse(matrix)) is None
    result = algebra.word(algebra.letter(Pseudoinverse(matrix), matrix.columns, matrix.rows, matrix))
    # Penrose's four conditions.
    for a, b in ((matrix, result), (result, matrix)) if new else ():
        algebra.relate(product(a, b, a) - a)
        algebra.relate(product(a, b) - algebra.transpose(product(a, b)))
    return result
