"""Functions of t as t → ∞, as expansions with a remainder. Any limit or end of a range is put in this form.

With a `start`, the remainder carries a bound that holds for every t ≥ start, which encloses integrals and the tails
of series. Without one only its order of growth is kept, which is all that a limit needs.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from math import factorial
from typing import TypeAlias

from flint import arb, fmpq

from .ledger import Undefined, Unsupported, Unsure, current
from .scalars import (
    HALF,
    ONE,
    ZERO,
    Dual,
    Extension,
    Infinite,
    Scalar,
    ball,
    elementary,
    finite,
    inverse,
    is_nought,
    is_whole,
    is_zero,
    power,
    sign,
    split,
    standard,
)
from .scales import UNIT, Scale

Part: TypeAlias = tuple[Scale, Scalar]

INNERMOST = -1000
"""The level of a bounded germ: below every derivative's, so that each slope gets a remainder of its own."""
_ENTIRE = ("exp", "sin", "cos", "arctan", "erf")


def _rank(first: Part, second: Part) -> int:
    return second[0].compare(first[0])


_LARGEST_FIRST = cmp_to_key(_rank)


@dataclass
class Approach:
    """How t runs to infinity, and how far expansions are carried."""

    level: int
    order: int
    start: fmpq | None = None
    whole: bool = False
    """t runs through the integers."""
    sided: bool = False
    """Some step relied on t being positive. If none did, the expansion is a Laurent series, and holds for −t too."""

    def variable(self, exponent: int) -> Germ:
        return Germ(self, [(Scale(fmpq(exponent)), ONE)], None)

    def size(self, coefficient: Scalar, scale: Scale = UNIT) -> Scalar:
        """A bound on coefficient · scale, for a scale that does not grow."""
        return ONE if self.start is None else finite(ball(coefficient).abs_upper() * scale.peak(self.start))

    def germ(self, parts: Iterable[Part], errors: Sequence[Part] = ()) -> Scalar:
        """The sum of the parts, give or take the errors."""
        terms: list[Part] = []
        for scale, coefficient in sorted(parts, key=_LARGEST_FIRST):
            merges = terms and terms[-1][0].compare(scale) == 0
            terms.append((scale, terms.pop()[1] + coefficient if merges else coefficient))
        current().spend(len(terms) + 1)
        terms = [term for term in terms if not is_nought(term[1])]
        terms, errors = terms[: 2 * self.order + 2], [*errors, *terms[2 * self.order + 2 :]]
        if not errors:
            if not terms or (len(terms) == 1 and terms[0][0] == UNIT):
                return terms[0][1] if terms else ZERO
            return Germ(self, terms, None)
        worst = min(errors, key=_LARGEST_FIRST)[0]
        while terms and terms[-1][0].compare(worst) < 0:
            errors.append(terms.pop())
        return Germ(self, terms, (worst, sum(self.size(bound, scale.over(worst)) for scale, bound in errors)))


class Germ(Extension):
    """Σ coefficient · scale over `terms`, largest first, plus at most `rest` in magnitude."""

    __slots__ = ("approach", "rest", "terms")

    def __init__(self, approach: Approach, terms: list[Part], rest: Part | None) -> None:
        self.level = approach.level
        self.approach = approach
        self.terms = terms
        self.rest = rest

    @property
    def errors(self) -> list[Part]:
        return [self.rest] if self.rest else []

    def _peer(self, other: Scalar) -> Germ | None:
        """The other operand as a germ of this level; None if its own level is higher."""
        if not isinstance(other, Extension) or other.level < self.level:
            return Germ(self.approach, [] if is_nought(other := fmpq(1) * other) else [(UNIT, other)], None)
        if other.level > self.level:
            return None
        if not isinstance(other, Germ) or other.approach is not self.approach:
            raise Unsupported("nested integrals and series cannot be enclosed")
        return other

    def __add__(self, other: Scalar) -> Scalar:
        if (peer := self._peer(other)) is None:
            return other + self
        return self.approach.germ(self.terms + peer.terms, self.errors + peer.errors)

    def __mul__(self, other: Scalar) -> Scalar:
        if (peer := self._peer(other)) is None:
            return other * self
        if other is self and self.rest and not self.terms and self.approach.start is not None:
            half = (self.rest[0].times(self.rest[0]), self.rest[1] * self.rest[1] * HALF)
            return Germ(self.approach, [half], half)  # a square is not negative
        errors = _products(self.errors, peer.terms + peer.errors) + _products(self.terms, peer.errors)
        return self.approach.germ(_products(self.terms, peer.terms), errors)

    def __neg__(self) -> Scalar:
        return Germ(self.approach, [(scale, -coefficient) for scale, coefficient in self.terms], self.rest)

    def _factor(self) -> tuple[Scale, Scalar, Scalar]:
        """As coefficient · scale · (1 + small)."""
        for place, (scale, coefficient) in enumerate(self.terms):
            if self.rest and self.rest[0].compare(scale) > (-1 if self.approach.start is None else 0):
                break
            if self.approach.start is not None and ball(coefficient).contains(0):
                break
            if not is_zero(coefficient):
                unit = [(UNIT, inverse(coefficient))]
                parts, errors = (
                    [(s.over(scale), c) for s, c in _products(some, unit)]
                    for some in (self.terms[place + 1 :], self.errors)
                )
                return scale, coefficient, self.approach.germ(parts, errors)
        raise Unsure("an expansion cancels to the order that was computed")

    def _reach(self, small: Scalar) -> Scalar:
        """A bound on a bounded germ."""
        parts = small.terms + small.errors if isinstance(small, Germ) else [(UNIT, small)]
        return sum((self.approach.size(coefficient, scale) for scale, coefficient in parts), arb(0))

    def sign(self) -> int:
        scale, coefficient, small = self._factor()
        self.approach.sided |= scale != UNIT
        if self.approach.start is not None and not self._reach(small) < 1:
            raise Unsure("a sign changes within the range")
        return sign(coefficient)

    def _thirds(self) -> tuple[list[Part], Scalar, Scalar]:
        """The terms that grow, the constant, and all that is left, which is bounded."""
        if self.rest and self.rest[0].trend() > 0:
            raise Unsure("an expansion cancels to the order that was computed")
        trends = [term[0].trend() for term in self.terms]
        large, constant, small = (
            [term for term, trend in zip(self.terms, trends, strict=True) if trend == side] for side in (1, 0, -1)
        )
        large = [term for term in large if not is_zero(term[1])]
        return large, constant[0][1] if constant else ZERO, self.approach.germ(small, self.errors)

    def _is_large(self) -> bool:
        return any(scale.trend() > 0 and not is_zero(coefficient) for scale, coefficient in self.terms)

    def standard(self) -> Scalar:
        """The limit."""
        if self._is_large():
            return Infinite(sign(self._factor()[1]))
        if self.rest and self.rest[0].trend() >= 0:
            raise Unsure("a limit could not be settled")
        return self._thirds()[1]

    def _taylor(self, name: str, parameter: Scalar, centre: Scalar, small: Scalar) -> Scalar:
        """f(centre + small), with Lagrange's remainder."""
        approach = self.approach
        if not (isinstance(small, Germ) and small.level == self.level):
            return _coefficients(name, parameter, centre + small, 0)[0]
        scale = (small.terms + small.errors)[0][0]
        if scale.trend() == 0 and approach.start is None and name not in _ENTIRE:
            raise Unsure("a limit could not be settled")
        *coefficients, _ = _coefficients(name, parameter, centre, approach.order)
        bound = ONE
        if approach.start is not None:
            reach = sum((approach.size(c, s.over(scale)) for s, c in small.terms + small.errors), arb(0))
            around = centre + arb(0, approach.size(reach, scale).upper())
            bound = _coefficients(name, parameter, around, approach.order)[-1] * reach**approach.order
        # Horner's rule, begun with the remainder so that each product is cut at once.
        total = approach.germ([(UNIT, coefficients.pop())])
        cut = Germ(approach, [], (scale.to(fmpq(approach.order)), approach.size(bound)))
        for coefficient in reversed(coefficients):
            total = total * small + coefficient
        return total + cut

    def power(self, exponent: Scalar) -> Scalar:
        if is_whole(exponent) and 0 < exponent <= 16:
            root = power(self, fmpq(int(exponent) // 2))
            return root * root * self if int(exponent) % 2 else root * root
        scale, coefficient, small = self._factor()
        self.approach.sided |= scale != UNIT and not is_whole(exponent)
        lead = self.approach.germ([(scale.to(exponent), power(coefficient, exponent))])
        return lead * self._taylor("power", exponent, ONE, small)

    def exponential(self, base: Scalar) -> Scalar:
        self.approach.sided |= self._is_large()
        if sign(base) < 0:
            counts = all(is_whole(c) and is_whole(s.degree) and s == Scale(abs(s.degree)) for s, c in self.terms)
            if not (self.approach.whole and counts and self.rest is None):
                raise Undefined("it takes a root of a negative number")
            constant = sum(c for scale, c in self.terms if scale == UNIT)
            settled = all(c.p % 2 == 0 for scale, c in self.terms if scale != UNIT)
            return (power(-ONE, ZERO + constant) if settled else self._bounded()) * power(-base, self)
        if type(base) is fmpq and base:
            for scale, rate in self.terms:
                if scale == Scale(ONE) and is_whole(rate) and abs(rate) < 100:
                    lead = self.approach.germ([(Scale(base=base ** int(rate)), ONE)])
                    return lead * power(base, self - self.approach.variable(1) * rate)
        return super().exponential(base)

    def _bounded(self) -> Germ:
        """Something between −1 and 1."""
        return Germ(self.approach, [], (UNIT, ONE))

    def apply(self, name: str, order: int) -> Scalar:
        if name == "log":
            return self._log()
        self.approach.sided |= self._is_large()
        if name != "exp" and self._is_large():
            return self._far(name)
        large, centre, small = self._thirds()
        if name == "gamma" and is_whole(centre) and -20 < centre <= 0:
            return elementary("gamma", self + 1) * inverse(self)
        return self.approach.germ([(_exponentiate(large), ONE)]) * self._taylor(name, order, centre, small)

    def _log(self) -> Scalar:
        scale, coefficient, small = self._factor()
        self.approach.sided |= scale != UNIT
        parts = [(Scale(k, fmpq(j)), rate) for (k, j), rate in scale.exponent()]
        parts += [(Scale(logs=ONE), scale.degree), (UNIT, elementary("log", coefficient))]
        errors = [(Scale(logs=ONE), scale.logs)] if scale.logs else []  # 0 < log log t < log t
        return self.approach.germ(parts, errors) + self._taylor("log", 0, ONE, small)

    def _far(self, name: str) -> Scalar:
        """A function at a large argument."""
        if name in ("sin", "cos"):
            self.sign()  # bounded only on the real line
            return self._bounded()
        side, small = self.sign(), inverse(self)
        if name == "arctan":
            return side * arb.pi() / 2 - elementary("arctan", small)
        if name == "erf":  # erfc x = exp(−x²)/(x√π) · (1 − θ/(2x²)) with 0 < θ < 1
            correction = 1 + self._bounded() * small * small * HALF
            return side - elementary("exp", -self * self) * small * (1 / arb.pi().sqrt()) * correction
        if name == "gamma" and side > 0:  # Stirling's series, whose error is less than its next term
            series = small * fmpq(1, 12) + self._bounded() * power(small, fmpq(3)) * fmpq(1, 360)
            return elementary("exp", (self - HALF) * self._log() - self + series) * (2 * arb.pi()).sqrt()
        raise Unsupported(f"there is no expansion of {name} at infinity")


def _products(left: Sequence[Part], right: Sequence[Part]) -> list[Part]:
    return [(s.times(t), a * b) for s, a in left for t, b in right]


def _exponentiate(large: Sequence[Part]) -> Scale:
    result = UNIT
    for scale, rate in large:
        plain = type(rate) in (fmpq, arb) and scale.is_algebraic and type(scale.degree) is fmpq
        if not plain or scale.logs not in (0, 1):
            raise Unsupported("something grows too fast, or oscillates")
        result = result.times(Scale(growth=(((scale.degree, int(scale.logs)), rate),)) if scale.degree else Scale(rate))
    return result


def _coefficients(name: str, parameter: Scalar, x: Scalar, last: int) -> list[Scalar]:
    """Taylor coefficients at x, up to the `last`."""
    places = range(last + 1)
    if name == "power":
        derivatives, falling = [], ONE
        for k in places:
            derivatives.append(falling * power(x, parameter - k))
            falling *= parameter - k
    elif name == "exp":
        derivatives = [elementary("exp", x)] * (last + 1)
    elif name == "log":
        derivatives = [elementary("log", x), *(-factorial(k - 1) * power(-x, fmpq(-k)) for k in places[1:])]
    elif name in ("sin", "cos"):
        sine, cosine = elementary("sin", x), elementary("cos", x)
        derivatives = [(sine, cosine, -sine, -cosine)[(k + (name == "cos")) % 4] for k in places]
    else:
        levels = [current().new_level() for _ in range(last)]
        for level in levels:
            x = Dual(level, x, {0: ONE})
        value = elementary(name, x, parameter)
        derivatives = []
        for k in places:
            part = value
            for place, level in enumerate(reversed(levels)):
                constant, slopes = split(part, level)
                part = slopes.get(0, ZERO) if place < k else constant
            derivatives.append(part)
    return [derivative * fmpq(1, factorial(k)) for k, derivative in enumerate(derivatives)]


def limit_of(x: Scalar, approach: Approach) -> Scalar:
    return x.standard() if isinstance(x, Germ) and x.approach is approach else x


def parts_of(x: Scalar, approach: Approach) -> tuple[list[Part], list[Part]]:
    """The terms and the errors of a scalar that has no higher level."""
    if isinstance(x, Germ) and x.approach is approach:
        return x.terms, x.errors
    if x is not standard(x):
        raise Unsupported("nested integrals and series cannot be enclosed")
    return [] if is_nought(x) else [(UNIT, x)], []
