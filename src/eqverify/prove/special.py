"""The gamma function and its relatives, and the error function."""

from __future__ import annotations

from fractions import Fraction
from math import factorial
from typing import TYPE_CHECKING

from flint import fmpq

from . import elementary, trigonometry
from .algebra import HALF, ONE, ZERO, GiveUp, Poly, constant, product
from .factoring import apart

if TYPE_CHECKING:
    from .context import Context

_LONGEST_SHIFT = 24
_LARGEST_FACTORIAL = 1000


def function(context: Context, name: str, args: tuple[Poly, ...]) -> Poly:
    """The normal form of a standard function that has no kind of atom to itself."""
    args = tuple(apart(context, elementary.real(arg)) for arg in args)
    match name, args:
        case "floor", (x,):
            return elementary.floor(context, x)
        case (("arcsin" | "arccos" | "arctan"), (x,)):
            return trigonometry.inverse_function(context, name, x)
        case "erf", (x,) if not x or x.terms[x.leading] < 0:
            return -function(context, name, (-x,)) if x else ZERO
        case "gamma", (x,):
            return gamma(context, x)
        case "polygamma", (order, x) if (n := order.integer) is not None and 0 <= n < _LONGEST_SHIFT:
            if _steps_down(context, x):
                step: Poly = elementary.invert(context, x - 1) ** (n + 1) * ((-1) ** n * factorial(n))
                return function(context, name, (order, x - 1)) + step
        case "binom", (n, k):
            return _binomial(context, n, k)
    return context.make("function", name, args)


def _steps_down(context: Context, x: Poly) -> bool:
    """The canonical argument is the lowest that is known to be positive, where there is no pole."""
    return abs(x.offset) < _LONGEST_SHIFT and context.positive(x - 1) and not context.positive(x - _LONGEST_SHIFT)


def gamma(context: Context, x: Poly) -> Poly:
    if (whole := x.integer) is not None and 0 < whole <= _LARGEST_FACTORIAL:
        return constant(factorial(whole - 1))
    if x.number == HALF:
        return elementary.magnitude(context, context.table.atom("pi").poly, Fraction(1, 2))
    if _steps_down(context, x) or (2 <= x.offset < 4 and not context.positive(x) and context.nonzero(x - 1)):
        return context.reduce((x - 1) * gamma(context, x - 1))
    if not context.positive(x) and -_LONGEST_SHIFT < x.offset < 1 and context.nonzero(x):
        return context.reduce(gamma(context, x + 1) * elementary.invert(context, x))
    return context.make("function", "gamma", (x,))


def _binomial(context: Context, n: Poly, k: Poly) -> Poly:
    natural = n.whole and k.whole and context.nonnegative(n)
    count = k.integer if k.integer is not None or not natural else (n - k).integer
    if count is not None:
        if count > (_LARGEST_FACTORIAL if n.number is not None else _LONGEST_SHIFT):
            raise GiveUp("a binomial coefficient is too large")
        return product(n - j for j in range(count)) * fmpq(1, factorial(count)) if count >= 0 else ZERO
    if natural and (context.positive(-k) or context.positive(k - n)):
        return ZERO
    if context.nonnegative(k) and context.nonnegative(n - k):
        below = gamma(context, k + 1) * gamma(context, n - k + 1)
        return context.reduce(gamma(context, n + 1) * elementary.invert(context, below, safe=True))
    if k.whole and 0 < n.offset < 4 and n.number is None:
        return _binomial(context, n - ONE, k) + _binomial(context, n - ONE, k - ONE)  # Pascal's rule
    return context.make("function", "binom", (n, k))
