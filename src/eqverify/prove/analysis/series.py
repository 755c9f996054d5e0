"""Closed forms of Σ p(k) rᵏ over k ≥ 0, alone or divided by a factorial or by a power of k + m."""

from __future__ import annotations

from fractions import Fraction
from math import factorial

from ...core import terms as t
from ...core.terms import Symbol
from ..scalars import ONE, ZERO, Scalar, constant
from .expressions import HALF, Expressions, Function
from .integrals import Require

_ZETA = {2: Fraction(1, 6), 4: Fraction(1, 90), 6: Fraction(1, 945)}
"""ζ(n)/πⁿ."""
_LONGEST_HEAD = 12


def _whole(value: Scalar) -> int | None:
    number = value.number
    return int(number) if number is not None and number.denominator == 1 and abs(number) <= _LONGEST_HEAD else None


def series(outer: Expressions, index: Symbol, weight: Scalar, monomial: Scalar, require: Require) -> Scalar | None:
    """Σ weight · monomial. A tail is divided by a power of the ratio, which the weight may have to cancel."""
    k = outer(t.Var(index))
    number, factors = monomial.factors()
    weight, ratio, degree = weight * constant(number), ONE, 0
    divisors: list[tuple[bool, int, int, int]] = []
    for factor, times in factors:
        function = outer.function_of(factor)
        line = outer.linear(function.arguments[-1] if function else factor, index)
        if line is None:
            return None
        step, start = map(_whole, line)
        match function:
            case None if factor == k and times > 0:
                degree = times
            case None | Function("gamma") if times < 0 and step and start and step > 0 and start > 0:
                divisors.append((function is not None, step, start, -times))
            case Function("exp"):
                ratio, weight = (
                    ratio * outer.apply("exp", line[0]) ** times,
                    weight * outer.apply("exp", line[1]) ** times,
                )
            case Function("pow", (base, _)) if not outer.moves(base, index):
                # With whole exponents the base may have either sign. It is a divisor only where it was one already.
                if outer.sign(base) != 1 and (step is None or start is None):
                    return None
                ratio, weight = (
                    ratio * outer.power(base, line[0]) ** times,
                    weight * outer.power(base, line[1]) ** times,
                )
            case _:
                return None
    match divisors:
        case []:
            value = _geometric(outer, ratio, degree, require)
        case [(True, step, start, 1)]:
            value = _exponential(outer, ratio, degree, step, start - 1)
        case [(False, 1, start, power)] if not degree:
            value = _harmonic(outer, ratio, start, power, require)
        case _:
            value = None
    if value is None:
        return None
    # Both the series and its closed form are continuous in the ratio, so a quotient that cancels is right at 0 too.
    value = value * weight
    return value if outer.field.nonzero(value.denominator) else None


def _weighted(outer: Expressions, total: Scalar, symbol: Symbol, degree: int, step: int = 1) -> Scalar:
    """From Σ aₖ z^(step·k), the sum Σ k^degree aₖ z^(step·k)."""
    for _ in range(degree):
        total = outer.derivative(total, symbol) * outer(t.Var(symbol)) / constant(step)
    return total


def _geometric(outer: Expressions, ratio: Scalar, degree: int, require: Require) -> Scalar | None:
    if not (require(ONE - ratio) and require(ONE + ratio)):
        return None
    z = outer.field.stand_in()
    return outer.at(_weighted(outer, ONE / (ONE - outer(t.Var(z))), z, degree), z, ratio)


def _exponential(outer: Expressions, ratio: Scalar, degree: int, step: int, shift: int) -> Scalar | None:
    """Σ k^degree ratioᵏ/(step·k + shift)!: the tail of the series of exp, or of its even or odd part."""
    symbol = outer.field.stand_in()
    z, sign, root = outer(t.Var(symbol)), 1, ratio
    if step == 1:
        whole = outer.apply("exp", z)
    elif step == 2:
        number, factors = ratio.factors()
        if abs(number) != 1 or any(power % 2 for _, power in factors):
            return None
        sign, root = int(number), ONE
        for factor, power in factors:
            root = root * factor ** (power // 2)
        hyperbolic = HALF * (outer.apply("exp", z) + constant((-1) ** shift) * outer.apply("exp", -z))
        whole = hyperbolic if sign > 0 else outer.apply("sin" if shift % 2 else "cos", z)
    else:
        return None
    for n in range(shift % step, shift, step):
        whole -= constant(Fraction(sign ** (n // step), factorial(n))) * z**n
    tail = _weighted(outer, whole * constant(sign ** (shift // step)) / z**shift, symbol, degree, step)
    return outer.at(tail * z**shift, symbol, root) / root**shift


def _harmonic(outer: Expressions, ratio: Scalar, start: int, power: int, require: Require) -> Scalar | None:
    """Σ ratioᵏ/(k + start)^power: a tail of −log(1 − ratio), or of ζ(power)."""
    if ratio == ONE and power in _ZETA:
        whole = outer(t.Const("pi")) ** power * constant(_ZETA[power])
    elif power == 1 and require(ONE - ratio) and (ratio == -ONE or require(ONE + ratio)):
        whole = -outer.apply("log", ONE - ratio)
    else:
        return None
    return (whole - sum((ratio**n / constant(n**power) for n in range(1, start)), ZERO)) / ratio**start
