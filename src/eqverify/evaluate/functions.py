"""The evaluator's rule for each standard function. One without a rule is computed from its `meaning`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from operator import mul

from flint import arb, fmpq

from . import arrays
from .arrays import Value, build, cells, each, matmul, pairwise, rows_of, size, total, transpose
from .ledger import Undefined, Unsupported, current
from .matrix_functions import exponential, logarithm, spectral_norm
from .scalars import (
    HALF,
    ONE,
    ZERO,
    Extension,
    Infinite,
    Scalar,
    absolute,
    divide,
    elementary,
    floor,
    integer,
    inverse,
    is_nought,
    is_whole,
    larger,
    power,
    real_power,
    sign,
    smaller,
)


def _tanh(x: Scalar) -> Scalar:
    return 1 - 2 * inverse(elementary("exp", 2 * x) + 1)


def _logarithm(x: Scalar, base: Scalar) -> Scalar:
    value = divide(elementary("log", x), elementary("log", base))
    whole = type(x) is fmpq and type(base) is fmpq and type(value) is arb and value.unique_fmpz()
    return fmpq(whole) if whole and is_nought(power(base, fmpq(whole)) - x) else value


def _binomial(n: Scalar, k: Scalar) -> Scalar:
    if not is_whole(k):
        if isinstance(k, Extension) and is_whole(n):
            raise Unsupported("the lower number of a binomial coefficient varies continuously")
        gamma = partial(elementary, "gamma")
        return divide(gamma(n + 1), gamma(k + 1) * gamma(n - k + 1))
    current().spend(max(int(k), 0))
    return reduce(mul, ((n - j) * fmpq(1, j + 1) for j in range(int(k))), ONE if k >= 0 else ZERO)


def _polygamma(order: Scalar, x: Scalar) -> Scalar:
    if integer(order) < 0:
        raise Undefined("a polygamma function has a negative order")
    return elementary("polygamma", x, integer(order))


def squared_norm(x: Value) -> Scalar:
    return total(power(absolute(cell) if hasattr(cell, "imag") else cell, fmpq(2)) for cell in cells(x))


def _pnorm(x: Value, p: Scalar) -> Scalar:
    if type(p) is Infinite:
        return reduce(larger, map(absolute, cells(x)))
    if is_whole(p) and p == 0:
        return fmpq(sum(sign(cell) != 0 for cell in cells(x)))
    return power(total(power(absolute(cell), p) for cell in cells(x)), inverse(p))


def _diag(x: Value) -> Value:
    flat = cells(x)
    return build(len(flat), len(flat), lambda i, j: flat[i] if i == j else ZERO)


def _diagonal(x: Value) -> list[Scalar]:
    return cells(x)[:: arrays.side(x) + 1]


def _kron(x: Value, y: Value) -> Value:
    (a, b), (c, d), left, right = size(x), size(y), rows_of(x), rows_of(y)
    return build(a * c, b * d, lambda i, j: left[i // c][j // d] * right[i % c][j % d])


def _pivots(x: Value) -> tuple[list[int], list[list[Scalar]]]:
    rows = rows_of(x)
    pivots = arrays.reduce_rows(rows, size(x)[1])
    if len(pivots) < min(size(x)) and any(isinstance(cell, Extension) for cell in cells(x)):
        raise Undefined("the rank may change at this point")
    return pivots, rows


def _pinv(x: Value) -> Value:
    """From x = CF, where C has independent columns and F independent rows."""
    (pivots, reduced), rows = _pivots(x), rows_of(x)
    if not pivots:
        return each(lambda _: ZERO, transpose(x))
    left = build(len(pivots), len(rows), lambda i, j: rows[j][pivots[i]])
    right = build(size(x)[1], len(pivots), lambda i, j: reduced[j][i])
    return matmul(matmul(right, arrays.invert(matmul(matmul(left, x), right))), left)


def _entrywise(function: Callable[..., Scalar]) -> Callable[..., Value]:
    return lambda x, *others: reduce(partial(pairwise, function), others, x) if others else each(function, x)


_ELEMENTARY = ("exp", "log", "sin", "cos", "arcsin", "arctan", "erf", "gamma")
_SCALAR: dict[str, Callable[..., Scalar]] = {
    **{name: partial(elementary, name) for name in _ELEMENTARY},
    "sqrt": lambda x: power(x, HALF),
    "root": lambda x, n: real_power(x, inverse(n)),
    "abs": absolute,
    "sign": lambda x: fmpq(sign(x)),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "max": larger,
    "min": smaller,
    "arccos": lambda x: ZERO if x == 1 else arb.pi() / 2 - elementary("arcsin", x),
    "logb": _logarithm,
    "tanh": _tanh,
    "polygamma": _polygamma,
    "binom": _binomial,
}
RULES: dict[str, Callable[..., Value]] = {
    **{name: _entrywise(function) for name, function in _SCALAR.items()},
    "trace": lambda x: total(_diagonal(x)),
    "det": arrays.determinant,
    "rank": lambda x: fmpq(len(_pivots(x)[0])),
    "diag": _diag,
    "diagonal": lambda x: arrays.array(size(x)[0], 1, _diagonal(x)),
    "vec": lambda x: arrays.array(len(cells(x)), 1, cells(transpose(x))),
    "kron": _kron,
    "pinv": _pinv,
    "norm": lambda x: power(squared_norm(x), HALF),
    "pnorm": _pnorm,
    "spectral": spectral_norm,
    "expm": exponential,
    "logm": logarithm,
}
