"""Orders of growth as t → ∞: baseᵗ · exp(Σ c tᵏ logʲ t) · tᵃ · logᵇ t."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from .ledger import Unsupported, Unsure
from .scalars import ONE, ZERO, Scalar, elementary, is_nought, is_whole, order, power, sign

Growth: TypeAlias = tuple[tuple[tuple[fmpq, int], Scalar], ...]
"""((k, j), c) for each term of the exponent, largest first; k > 0, and j is 0 or 1."""


def _collect(*parts: Growth) -> Growth:
    merged: list[tuple[tuple[fmpq, int], Scalar]] = []
    for key, rate in sorted((item for part in parts for item in part), key=lambda item: item[0], reverse=True):
        merged.append((key, merged.pop()[1] + rate if merged and merged[-1][0] == key else rate))
    return tuple(item for item in merged if not is_nought(item[1]))


class Scale(NamedTuple):
    degree: Scalar = ZERO
    logs: Scalar = ZERO
    base: fmpq = ONE
    """Kept out of `growth`, where its logarithm would be a ball and γᵗ/γᵗ would not cancel exactly."""
    growth: Growth = ()

    @property
    def is_algebraic(self) -> bool:
        return not self.growth and self.base == 1

    def times(self, other: Scale) -> Scale:
        growth = _collect(self.growth, other.growth) if self.growth and other.growth else self.growth or other.growth
        return Scale(self.degree + other.degree, self.logs + other.logs, self.base * other.base, growth)

    def over(self, other: Scale) -> Scale:
        if self.growth is other.growth:
            degree = ZERO if self.degree is other.degree else self.degree - other.degree
            return Scale(degree, self.logs - other.logs, self.base / other.base)
        return self.times(other.to(-ONE))

    def to(self, exponent: Scalar) -> Scale:
        if type(exponent) is not fmpq and (self.logs or type(exponent) is not arb):
            raise Unsupported("an order of growth depends on a varying quantity")
        whole = is_whole(exponent) and -100 < exponent < 100
        growth = tuple((key, rate * exponent) for key, rate in (self.growth if whole else self.exponent()))
        base = power(self.base, exponent) if whole else ONE
        return Scale(self.degree and self.degree * exponent, self.logs and self.logs * exponent, base, growth)

    def exponent(self) -> Growth:
        """`growth`, with the base taken into it."""
        return self.growth if self.base == 1 else _collect(self.growth, (((ONE, 0), elementary("log", self.base)),))

    def trend(self) -> int:
        """1 if it grows, −1 if it decays, and 0 if it is the constant 1."""
        if not self.is_algebraic:
            for _, rate in self.exponent():
                if side := sign(rate):
                    return side
        return sign(self.degree) or sign(self.logs)

    def compare(self, other: Scale) -> int:
        if self.growth is other.growth and self.base == other.base:
            return order(self.degree, other.degree) or order(self.logs, other.logs)
        return self.over(other).trend()

    def at(self, t: fmpq) -> arb:
        where = arb(t)
        value: arb = where**self.degree
        if self.logs:
            value *= where.log() ** self.logs
        for (k, j), rate in self.exponent():
            value *= (rate * where**k * where.log() ** j).exp()
        return value

    def peak(self, start: fmpq) -> Scalar:
        """An upper bound for all t ≥ `start` > 1."""
        if self.is_algebraic and self.degree <= 0 and self.logs <= 0:
            return self.at(start)
        # t · (log of the scale)′ is a sum of terms c tᵏ logʲ t. If the first is negative and outweighs the positive
        # ones at `start`, and their ratios to it fall from there on, then the scale itself falls.
        slope = _collect(
            tuple(((k, j), rate * k) for (k, j), rate in self.exponent()),
            tuple(((k, 0), rate) for (k, j), rate in self.exponent() if j),
            (((ZERO, 0), self.degree), ((ZERO, -1), self.logs)),
        )
        ((lead, lead_logs), total), *others = slope
        where, log = arb(start), arb(start).log()
        falling = True
        for (k, j), rate in others:
            if not rate <= 0:
                falling &= j <= lead_logs or log * (lead - k) >= j - lead_logs
                total += abs(rate) * where ** (k - lead) * log ** (j - lead_logs)
        if falling and total < 0:
            return self.at(start)
        if self.is_algebraic and self.degree < 0:
            return (self.logs / (-self.degree * arb.const_e())) ** arb(self.logs)  # the global maximum
        raise Unsure("a tail could not be bounded")

    def integral(self, start: fmpq) -> Scalar | None:
        """From `start` to infinity, if it converges and has a closed form."""
        rise = self.degree + 1
        if not (self.is_algebraic and rise < 0 and is_whole(self.logs) and self.logs >= 0):
            return None
        total, edge = ZERO, power(start, rise)
        for logs in range(int(self.logs) + 1):  # by parts
            total = -(edge * power(elementary("log", start), fmpq(logs)) + logs * total) / rise
        return total

    def area(self, start: fmpq) -> Scalar:
        """A bound on the integral from `start`, and on the sum over the integers beyond it."""
        # Both are at most start⁻ᵟ/δ for t⁻¹⁻ᵟ.
        margin = ONE
        if self.is_algebraic:
            if not self.degree < -1:
                raise Unsure("a tail does not fall off fast enough")
            margin = (-1 - self.degree) / (1 if type(self.degree) is fmpq and self.logs <= 0 else 2)
        return self.times(Scale(1 + margin)).peak(start) * arb(start) ** -margin / margin


UNIT = Scale()
