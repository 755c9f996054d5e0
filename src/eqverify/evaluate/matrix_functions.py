"""Functions of a matrix as a whole: powers, the exponential, the logarithm and the largest singular value."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from operator import add, mul, sub

from flint import acb, acb_mat, arb, arb_mat, fmpq

from . import arrays
from .arrays import Value, array, cells, each, join, matmul, pairwise, rows_of, size, transpose
from .ledger import Undefined, Unsupported, Unsure, current
from .scalars import (
    HALF,
    ZERO,
    Dual,
    Extension,
    Scalar,
    absolute,
    ball,
    elementary,
    finite,
    inverse,
    is_whole,
    larger,
    power,
    sign,
    split,
    tame,
)


def _eigenvalues(x: Value) -> list[Scalar]:
    """The distinct eigenvalues of a symmetric matrix."""
    if (matrix := arrays.exact(x)) is not None:
        factors: list[Scalar] = [factor for factor, _ in matrix.charpoly().factor()[1]]
        exact = [-factor[0] / factor[1] for factor in factors if factor.degree() == 1]
        return exact + [root.real for f in factors if f.degree() > 1 for root, _ in f.complex_roots()]
    if any(isinstance(cell, Extension) for cell in cells(x)):
        raise Unsupported("eigenvalues are not differentiated")
    return [finite(value).real for value in acb_mat(rows_of(x)).eig(nonstop=True)]


def spectral_norm(x: Value) -> Scalar:
    if 1 in size(x):
        return power(arrays.total(power(absolute(cell), fmpq(2)) for cell in cells(x)), HALF)
    return power(reduce(larger, _eigenvalues(matmul(transpose(x), x))), HALF)


def matrix_power(x: Value, exponent: Scalar) -> Value:
    n = arrays.side(x)
    if n == 1:
        return power(x, exponent)
    if is_whole(exponent):
        square, result = arrays.invert(x) if exponent < 0 else x, arrays.identity(n)
        for bit in bin(abs(int(exponent)))[2:]:
            result = each(tame, matmul(result, result))
            result = matmul(result, square) if bit == "1" else result
        return result
    factors = arrays.decompose(x)
    if not _is_symmetric(x) or factors is None or not all(map(sign, factors[1])):
        raise Undefined("a matrix that is not positive definite is raised to a fractional power")
    return _interpolated(x, _eigenvalues(x), lambda value: power(value, exponent))


def _is_symmetric(x: Value) -> bool:
    return not any(map(sign, cells(pairwise(lambda a, b: ZERO if a is b else a - b, x, transpose(x)))))


def _interpolated(x: Value, values: list[Scalar], function: Callable[[Scalar], Scalar]) -> Value:
    """Sylvester's formula, for a diagonalisable matrix with these distinct eigenvalues."""
    n, result = arrays.side(x), ZERO
    for value in values:
        part = each(partial(mul, function(value)), arrays.identity(n))
        for other in values:
            if other is not value:
                if type(gap := value - other) in (arb, acb) and gap.contains(0):
                    raise Unsure("two eigenvalues could not be told apart")
                shifted = pairwise(sub, x, each(partial(mul, other), arrays.identity(n)))
                part = matmul(part, each(partial(mul, inverse(gap)), shifted))
        result = pairwise(add, result, part)
    return result


def exponential(x: Value) -> Value:
    """Its slope in the direction E is the corner block of the exponential of [x E; 0 x]."""
    n = arrays.side(x)
    current().spend(8 * n**3)
    extended = [cell for cell in cells(x) if isinstance(cell, Extension)]
    if not all(isinstance(cell, Dual) for cell in extended):
        raise Unsupported("a limit is taken of a matrix exponential")
    if not extended:
        kind = acb_mat if any(type(cell) is acb for cell in cells(x)) else arb_mat
        return array(n, n, list(map(finite, kind(rows_of(each(ball, x))).exp().entries())))
    level = max(cell.level for cell in extended)
    values, slopes = zip(*(split(cell, level) for cell in cells(x)), strict=True)
    centre, changes = array(n, n, list(values)), {}
    for key in dict.fromkeys(key for own in slopes for key in own):
        direction = array(n, n, [own.get(key, ZERO) for own in slopes])
        rows = join([centre, direction], down=False), join([each(lambda _: ZERO, centre), centre], down=False)
        changes[key] = [cell for row in rows_of(exponential(join(rows, down=True)))[:n] for cell in row[n:]]
    whole = enumerate(cells(exponential(centre)))
    return array(n, n, [Dual(level, cell, {key: one[at] for key, one in changes.items()}) for at, cell in whole])


def logarithm(x: Value) -> Value:
    if arrays.side(x) == 1:
        return elementary("log", x)
    if any(type(cell) not in (fmpq, arb) for cell in cells(x)):
        raise Unsupported("the logarithm of a matrix is taken only of a fixed real one")
    if arrays.exact(x) is not None and _is_symmetric(x):
        return _interpolated(x, _eigenvalues(x), partial(elementary, "log"))
    current().spend(8 * arrays.side(x) ** 3)
    values = list(map(finite, acb_mat(rows_of(x)).eig(nonstop=True)))
    if any(value.imag.contains(0) and not value.real > 0 for value in values):
        raise Undefined("a matrix with an eigenvalue that is not positive has no real logarithm")
    return each(lambda cell: cell.real, _interpolated(x, values, acb.log))
