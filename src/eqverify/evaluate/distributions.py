"""The usual laws of one random number: range, density and moments."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from math import comb
from operator import mul

from flint import arb, fmpq

from .arrays import total
from .functions import RULES
from .scalars import HALF, ONE, ZERO, Infinite, Scalar, divide, elementary, integer, inverse, is_nought, power

_FAR = 12
"""An outcome in the tail of a law that has one."""
_exp, _gamma = partial(elementary, "exp"), partial(elementary, "gamma")


@dataclass(frozen=True)
class Distribution:
    low: Scalar
    high: Scalar
    density: Callable[[Scalar], Scalar]
    moment: Callable[[int], Scalar] | None
    """None for a law with finitely many outcomes."""
    counted: bool = False
    """The law is on the integers."""

    def typical(self) -> list[Scalar]:
        """Some outcomes that can occur; all of them, if there are at most five."""
        if self.counted:
            last = _FAR if type(self.high) is Infinite else integer(self.high)
            counts = map(fmpq, dict.fromkeys((*range(min(last, 4)), last)))
            return [k for k in counts if not is_nought(self.density(k))]
        if type(self.high) is not Infinite:
            return [self.low + (self.high - self.low) * fmpq(k, 7) for k in (1, 6)]
        if type(self.low) is Infinite:
            return [fmpq(-4, 3), fmpq(5, 7), fmpq(_FAR), fmpq(-_FAR)]
        return [fmpq(2, 7), fmpq(8, 3), fmpq(_FAR)]


def _rising(x: Scalar, k: int) -> Scalar:
    return reduce(mul, (x + j for j in range(k)), ONE)


def _poisson(rate: Scalar, order: int) -> Scalar:
    """A moment, from E[Xⁿ⁺¹] = λ·E[(X + 1)ⁿ]."""
    moments = [ONE]
    for n in range(order):
        moments.append(rate * total(comb(n, k) * moment for k, moment in enumerate(moments)))
    return moments[-1]


def distribution(name: str, a: Scalar, b: Scalar) -> Distribution:
    """`a` and `b` are the first and the last parameter. A normal law is centred on zero."""
    match name:
        case "normal":
            scale = inverse(power(2 * arb.pi() * b, HALF))
            return Distribution(
                Infinite(-1),
                Infinite(1),
                lambda x: scale * _exp(-divide(x * x, 2 * b)),
                lambda k: ZERO if k % 2 else _rising(HALF, k // 2) * power(2 * b, fmpq(k // 2)),
            )
        case "uniform":
            height = inverse(b - a)
            return Distribution(
                a, b, lambda x: height, lambda k: (power(b, ONE + k) - power(a, ONE + k)) * height * (ONE / (k + 1))
            )
        case "bernoulli":
            return distribution("binomial", ONE, b)
        case "binomial":
            return Distribution(ZERO, a, lambda k: RULES["binom"](a, k) * power(b, k) * power(1 - b, a - k), None, True)
        case "poisson":
            return Distribution(
                ZERO, Infinite(1), lambda k: divide(power(a, k) * _exp(-a), _gamma(k + 1)), partial(_poisson, a), True
            )
        case "exponential":
            return distribution("gamma", ONE, b)
        case "gamma":
            return Distribution(
                ZERO,
                Infinite(1),
                lambda x: divide(power(b, a) * power(x, a - 1) * _exp(-b * x), _gamma(a)),
                lambda k: _rising(a, k) * power(b, fmpq(-k)),
            )
    return Distribution(
        ZERO,
        ONE,
        lambda x: divide(power(x, a - 1) * power(1 - x, b - 1) * _gamma(a + b), _gamma(a) * _gamma(b)),
        lambda k: divide(_rising(a, k), _rising(a + b, k)),
    )
