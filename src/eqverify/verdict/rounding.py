"""Closed arithmetic whose result was printed to a few digits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.sizes import whole
from ..core.tree import free_symbols, rewrite, unknowns, walk
from ..evaluate import enclose
from ..record import record


@record
class Rounded:
    agrees: bool
    value: str
    sides: tuple[str, str]


@record
class _Printed:
    """A number as printed, and the unit of its last digit."""

    value: Fraction
    unit: Fraction
    decimal: bool

    def admits(self, low: Fraction, high: Fraction) -> bool:
        """Could a value in this range have been rounded, or cut, to these digits?"""
        if self.value == 0:
            return low < self.unit and high > -self.unit
        if self.value < 0:
            low, high = -high, -low
        return high >= abs(self.value) - self.unit / 2 and low < abs(self.value) + self.unit


def _printed(term: t.Term) -> _Printed | None:
    match term:
        case t.Num(value, places) if places is not None:
            return _Printed(value, Fraction(10) ** -places, True)
        case t.Num(value) if value.denominator == 1:
            # The zeros that end a round whole number, as in ≈ 3000, are not digits that were claimed.
            zeros = len(str(value)) - len(str(value).rstrip("0")) if value else 0
            return _Printed(value, Fraction(10) ** zeros, False)
        case t.Neg(operand) if inner := _printed(operand):
            return replace(inner, value=-inner.value)
        case t.Mul((mantissa, t.Pow(t.Num(base), exponent))) if base == 10 and (inner := _printed(mantissa)):
            power = whole(exponent)
            if power is not None and abs(power) < 10_000:
                return replace(inner, value=inner.value * base**power, unit=inner.unit * base**power)
    return None


def _numbers(side: t.Term) -> list[_Printed] | None:
    """The side's entries, if it is one printed number or a literal matrix of them."""
    cells = [cell for row in side.rows for cell in row] if isinstance(side, t.Matrix) else [side]
    numbers = [number for number in map(_printed, cells) if number is not None]
    return numbers if len(numbers) == len(cells) else None


def _candidates(claim: t.Term) -> Iterator[tuple[list[_Printed], t.Term]]:
    """Each side that may stand for a rounded value of the other, with that other."""
    if not isinstance(claim, t.Rel) or claim.operator not in ("=", "approx"):
        return
    for side, other in ((claim.right, claim.left), (claim.left, claim.right)):
        numbers = _numbers(side)
        if numbers and claim.operator == "approx":
            yield numbers, other
        elif numbers:
            loose = [n.decimal and abs(n.value) >= 10 * n.unit for n in numbers]
            if any(loose):
                yield [n if ok else replace(n, unit=Fraction(0)) for n, ok in zip(numbers, loose, strict=True)], other


def applies(problem: Problem) -> bool:
    approximate = any(isinstance(part, t.Rel) and part.operator == "approx" for part in walk(problem.claim))
    return approximate or any(_candidates(problem.claim))


def exact(claim: t.Term) -> t.Term:
    """The claim with each ≈ made an equality."""
    return rewrite(claim, lambda p: replace(p, operator="=") if isinstance(p, t.Rel) and p.operator == "approx" else p)


def compare(claim: t.Term) -> Rounded | None:
    """Judge closed arithmetic by its printed digits. None if it is not of that kind, or is exactly true."""
    if unknowns(claim):
        return None
    outcome = None
    for numbers, other in _candidates(claim):
        assert isinstance(claim, t.Rel)
        bounds = enclose(other)
        if bounds is None or len(bounds) != len(numbers):
            return None
        pairs = list(zip(numbers, bounds, strict=True))
        if all(low <= n.value <= high and (claim.operator == "=" or low == high) for n, (low, high) in pairs):
            return None
        if any(n.unit and (high - low) * 100 > n.unit for n, (low, high) in pairs):
            return None
        agrees = all(n.admits(low, high) if n.unit else low <= n.value <= high for n, (low, high) in pairs)
        value = ", ".join(_decimal(low, high, n) for n, (low, high) in pairs)
        sides = (value, to_latex(claim.right)) if other is claim.left else (to_latex(claim.left), value)
        if agrees:
            return Rounded(True, value, sides)
        outcome = outcome or Rounded(False, value, sides)
    return outcome


def within_digits(claim: t.Term) -> t.Term | None:
    """Of a probability or a mean that has no free number: the claim that it agrees with the digits printed for it."""
    for numbers, other in _candidates(claim):
        densities = {part.symbol for part in walk(other) if isinstance(part, c.Density)}
        free = [symbol for symbol in free_symbols(other) if not symbol.random and symbol not in densities]
        if unknowns(other) and not free and len(numbers) == 1 and numbers[0].value > 0:
            low, high = numbers[0].value - numbers[0].unit / 2, numbers[0].value + numbers[0].unit
            return t.And((t.Rel(">=", other, t.Num(low)), t.Rel("<", other, t.Num(high))))
    return None


def _decimal(low: Fraction, high: Fraction, printed: _Printed) -> str:
    digits = 3 + (len(str(abs(printed.value) // printed.unit)) if printed.unit else 3)
    middle = (low + high) / 2
    value = Context(prec=digits).divide(Decimal(middle.numerator), Decimal(middle.denominator))
    mantissa, _, exponent = f"{value:g}".partition("e")
    dots = "" if low == high == value else r"\ldots"
    return mantissa + dots + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")


def corrected(claim: t.Term) -> str | None:
    """The digits that the right side should have shown, if it is a single decimal with room for them."""
    if not (isinstance(claim, t.Rel) and isinstance(claim.right, t.Num) and claim.right.places) or unknowns(claim):
        return None
    bounds = enclose(claim.left)
    if bounds is None or len(bounds) != 1:
        return None
    low, high = bounds[0]
    digits = round(low * 10**claim.right.places)
    return f"{Decimal(digits).scaleb(-claim.right.places):f}" if digits or low <= 0 <= high else None
