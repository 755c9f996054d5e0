"""Closed forms of one monomial's integral: the Gaussian, Gamma and Beta families, and antiderivatives."""

from __future__ import annotations

from collections.abc import Callable
from math import comb, prod

from ...core import terms as t
from ...core.terms import Symbol
from ...record import record
from ..scalars import ONE, ZERO, Scalar, constant
from .expressions import HALF, Expressions, Function

End = Scalar | int
"""A limit of integration: a value, or the sign of an infinity."""
Require = Callable[[Scalar], bool]
"""Whether a value that must be positive for convergence may be taken to be."""

_TWO = constant(2)


def sign_between(outer: Expressions, symbol: Symbol, low: End, high: End, value: Scalar) -> int | None:
    """The sign that a value keeps strictly between two ends."""
    number, factors = value.factors()
    result = 1 if number > 0 else -1
    for factor, power in factors:
        function = outer.function_of(factor)
        if function and function.name == "exp":
            continue
        if not outer.moves(factor, symbol):
            sign = outer.sign(factor)
        elif function and function.name == "pow":
            sign = 1 if sign_between(outer, symbol, low, high, function.arguments[0]) == 1 else None
        elif line := outer.linear(factor, symbol):
            ends = (
                line[0] * end + line[1] if isinstance(end, Scalar) else line[0] * constant(end) for end in (low, high)
            )
            signs = {outer.sign(end) for end in ends} - {0}
            sign = signs.pop() if len(signs) == 1 and outer.sign(line[0]) else None
        else:
            sign = outer.sign_anywhere(factor)
        if not sign:
            return None
        result *= sign ** abs(power)
    return result


@record
class Integrand:
    """weight · x^degree · Π base^exponent · exp(Σ growth[k] xᵏ) · Π log(base) · Π waves. Each base is positive."""

    weight: Scalar
    degree: int
    powers: dict[Scalar, Scalar]
    growth: dict[int, Scalar]
    logs: list[Scalar]
    waves: list[Function]


def integrand(inner: Expressions, symbol: Symbol, monomial: Scalar) -> Integrand | None:
    x = inner(t.Var(symbol))
    number, factors = monomial.factors()
    weight, degree, exponent = constant(number), 0, ZERO
    powers: dict[Scalar, Scalar] = {}
    logs: list[Scalar] = []
    waves: list[Function] = []
    for factor, times in factors:
        function, power = inner.function_of(factor), constant(times)
        match function:
            case None if factor == x and times > 0:
                degree = times
            case None if sign := inner.sign(factor):
                base = factor * constant(sign)
                weight, powers[base] = weight * constant(sign) ** times, powers.get(base, ZERO) + power
            case Function("exp", (argument,)):
                exponent += argument * power
            case Function("pow", (base, argument)) if not inner.moves(base, symbol) and inner.sign(base) == 1:
                exponent += argument * power * inner.apply("log", base)
            case Function("pow", (base, argument)) if not inner.moves(argument, symbol):
                rest, parts = inner.positive_factors(base)
                if inner.moves(rest, symbol) or inner.sign(rest) != 1:
                    return None
                weight = weight * inner.power(rest, argument * power)
                for part, k in parts:
                    powers[part] = powers.get(part, ZERO) + argument * power * constant(k)
            case Function("log", (base,)) if times > 0 and inner.sign(base) == 1:
                logs += [base] * times
            case Function("sin" | "cos") if times > 0:
                waves += [function] * times
            case _:
                return None
    growth = inner.coefficients(exponent, symbol)
    if growth is None:
        return None
    weight = weight * inner.apply("exp", growth.pop(0, ZERO))
    return Integrand(weight, degree, {base: s for base, s in powers.items() if s}, growth, logs, waves)


@record
class Integration:
    outer: Expressions
    symbol: Symbol
    low: End
    high: End
    require: Require

    def of(self, f: Integrand) -> Scalar | None:
        bases = list(dict.fromkeys([*f.powers, *f.logs]))
        if not bases and f.growth.keys() <= {1}:
            value = self._exponential(f)
        elif f.waves:
            value = None
        elif not bases and f.growth.keys() <= {1, 2} and (value := self._gaussian(f)) is not None:
            pass
        elif f.growth:
            value = self._gamma(f, bases)
        elif len(bases) == 1:
            value = self._power(f, bases[0]) if self.outer.linear(bases[0], self.symbol) else self._arctan(f, bases[0])
            value = self._beta(f, bases) if value is None else value
        else:
            value = self._beta(f, bases)
        return None if value is None else value * f.weight

    def _between(self, antiderivative: Callable[[End], Scalar | None]) -> Scalar | None:
        above, below = antiderivative(self.high), antiderivative(self.low)
        return None if above is None or below is None else above - below

    def _exponential(self, f: Integrand) -> Scalar | None:
        """xⁿ e^{ax} times sines and cosines, which multiply out to a sum of c·cos θ + s·sin θ."""
        sums = [(ZERO, ONE, ZERO)]
        for wave in f.waves:
            turned = []
            for angle, c, s in sums:
                for side in (ONE, -ONE):
                    pair = (c, s) if wave.name == "cos" else (-s * side, c * side)
                    turned.append((angle + wave.arguments[0] * side, pair[0] * HALF, pair[1] * HALF))
            sums = turned
        parts = [self._wave(f.degree, f.growth.get(1, ZERO), *part) for part in sums] if len(sums) <= 16 else [None]
        return None if any(part is None for part in parts) else sum(filter(None, parts), ZERO)

    def _wave(self, degree: int, rate: Scalar, angle: Scalar, c: Scalar, s: Scalar) -> Scalar | None:
        outer, line = self.outer, self.outer.linear(angle, self.symbol)
        if line is None:
            return None
        frequency, phase = line
        modulus = rate * rate + frequency * frequency

        def antiderivative(end: End) -> Scalar | None:
            if not isinstance(end, Scalar):
                return ZERO if self.require(-rate * constant(end)) else None
            cosine, sine = (outer.apply(name, frequency * end + phase) for name in ("cos", "sin"))
            if not modulus:
                return (c * cosine + s * sine) * end ** (degree + 1) / constant(degree + 1)
            if not outer.field.nonzero(modulus):
                return None
            # By parts, once for each power of x.
            total, a, b, weight = ZERO, c, s, ONE
            for power in range(degree, -1, -1):
                a, b = (rate * a - frequency * b) / modulus, (rate * b + frequency * a) / modulus
                total += weight * end**power * (a * cosine + b * sine)
                weight = weight * constant(-power)
            return total * outer.apply("exp", rate * end)

        if not isinstance(self.high, Scalar) and antiderivative(self.high) is None:
            return None
        return self._between(antiderivative)

    def _gaussian(self, f: Integrand) -> Scalar | None:
        """xⁿ exp(−ax² + bx), by the recurrence 2a·Iₙ = b·Iₙ₋₁ + (n − 1)·Iₙ₋₂ − [xⁿ⁻¹ exp(−ax² + bx)]."""
        outer, a, b = self.outer, -f.growth[2], f.growth.get(1, ZERO)
        bounded = isinstance(self.low, Scalar) and isinstance(self.high, Scalar)
        if not (outer.sign(a) == 1 if bounded else self.require(a)):
            return None
        root, mean = outer.power(a, HALF), b * HALF / a

        def share(end: End) -> Scalar:
            return outer.apply("erf", root * (end - mean)) if isinstance(end, Scalar) else constant(end)

        def edge(end: End, power: int) -> Scalar:
            return end**power * outer.apply("exp", (b - a * end) * end) if isinstance(end, Scalar) else ZERO

        mass = outer.apply("gamma", HALF) / root * outer.apply("exp", a * mean * mean)
        before, moment = ZERO, mass * HALF * (share(self.high) - share(self.low))
        for n in range(f.degree):
            step = b * moment + constant(n) * before - edge(self.high, n) + edge(self.low, n)
            before, moment = moment, step * HALF / a
        return moment

    def _from_end(self, bases: list[Scalar]) -> tuple[Scalar, Scalar] | None:
        """On a half line: its end, and the direction ±1 in which it runs. The only base must be the distance."""
        if isinstance(self.low, Scalar) and self.high == 1:
            end, direction = self.low, ONE
        elif isinstance(self.high, Scalar) and self.low == -1:
            end, direction = self.high, -ONE
        else:
            return None
        distance = (self.outer(t.Var(self.symbol)) - end) * direction
        return (end, direction) if all(base == distance for base in bases) else None

    def _gamma(self, f: Integrand, bases: list[Scalar]) -> Scalar | None:
        """∫₀^∞ u^s exp(−b·uᵐ) du = Γ(a) / (|m| bᵃ) with a = (s + 1)/m. Each log u is a derivative by s."""
        outer, start = self.outer, self._from_end(bases)
        if start is None or len(f.growth) != 1 or len(f.logs) > 2:
            return None
        (end, direction), ((m, rate),) = start, f.growth.items()
        b, total = -rate * direction**m, ZERO
        if (end and m != 1) or not self.require(b):
            return None
        for k in range(f.degree + 1) if end else (f.degree,):
            a = (sum(f.powers.values(), ZERO) + constant(k + 1)) / constant(m)
            if not self.require(a):
                return None
            value = outer.apply("gamma", a) / outer.power(b, a) / constant(abs(m))
            if f.logs:
                mean = outer.apply("polygamma", ZERO, a) - outer.apply("log", b)
                moment = mean if len(f.logs) == 1 else mean * mean + outer.apply("polygamma", ONE, a)
                value = value * moment / constant(m) ** len(f.logs)
            total += value * constant(comb(f.degree, k)) * end ** (f.degree - k) * direction**k
        return total * outer.apply("exp", rate * end)

    def _beta(self, f: Integrand, bases: list[Scalar]) -> Scalar | None:
        """∫₀¹ xᵃ⁻¹(1 − x)ᵇ⁻¹ dx = Γ(a)Γ(b)/Γ(a + b)."""
        outer = self.outer
        x = outer(t.Var(self.symbol))
        if (self.low, self.high) != (ZERO, ONE) or set(bases) - {x, ONE - x} or len(f.logs) > 1:
            return None
        a, b = f.powers.get(x, ZERO) + constant(f.degree + 1), f.powers.get(ONE - x, ZERO) + ONE
        if not (self.require(a) and self.require(b)):
            return None
        value = outer.apply("gamma", a) * outer.apply("gamma", b) / outer.apply("gamma", a + b)
        means = [outer.apply("polygamma", ZERO, a if base == x else b) for base in f.logs]
        return prod((mean - outer.apply("polygamma", ZERO, a + b) for mean in means), start=value)

    def _power(self, f: Integrand, base: Scalar) -> Scalar | None:
        """With u the linear base, xⁿ is a polynomial in u, and ∫uˢ logᵏu du has a closed form."""
        line = self.outer.linear(base, self.symbol)
        assert line is not None
        (slope, intercept), total = line, ZERO
        for k in range(f.degree + 1) if intercept else (f.degree,):
            raised = f.powers.get(base, ZERO) + constant(k + 1)
            if (part := self._between(self._of_power(slope, intercept, raised, len(f.logs)))) is None:
                return None
            total += part * constant(comb(f.degree, k)) * (-intercept) ** (f.degree - k)
        return total / slope ** (f.degree + 1)

    def _of_power(self, slope: Scalar, intercept: Scalar, raised: Scalar, logs: int) -> Callable[[End], Scalar | None]:
        outer = self.outer
        ends = [slope * end + intercept if isinstance(end, Scalar) else None for end in (self.low, self.high)]
        converges = all(u or self.require(-raised if u is None else raised) for u in ends)

        def antiderivative(end: End) -> Scalar | None:
            if not converges or (raised and not outer.field.nonzero(raised)):
                return None
            if not isinstance(end, Scalar) or not (u := slope * end + intercept):
                return ZERO
            log = outer.apply("log", u) if logs or not raised else ZERO
            if not raised:
                return log ** (logs + 1) / constant(logs + 1)
            total, weight = ZERO, outer.power(u, raised) / raised
            for k in range(logs, -1, -1):
                total, weight = total + weight * log**k, weight * constant(-k) / raised
            return total

        return antiderivative

    def _arctan(self, f: Integrand, base: Scalar) -> Scalar | None:
        """1 or x, over a quadratic with no real root."""
        outer, found = self.outer, self.outer.coefficients(base, self.symbol)
        if f.logs or f.degree > 1 or f.powers[base] != -ONE or not found or found.keys() - {1} != {0, 2}:
            return None
        a, b, c = found[2], found.get(1, ZERO), found[0]
        gap = _TWO * _TWO * a * c - b * b
        if outer.sign(gap) != 1 or outer.sign(a) != 1:
            return None
        root = outer.power(gap, HALF)

        def antiderivative(end: End) -> Scalar | None:
            if not isinstance(end, Scalar):
                return None if f.degree else outer(t.Const("pi")) * constant(end) / root
            angle = _TWO * outer.apply("arctan", (_TWO * a * end + b) / root) / root
            return (outer.apply("log", (a * end + b) * end + c) - b * angle) * HALF / a if f.degree else angle

        return self._between(antiderivative)
