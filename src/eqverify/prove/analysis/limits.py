"""Limits, by Laurent series in a step h that falls to 0 from above. The coefficients are polynomials in log h."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import factorial, prod

from ...core import terms as t
from ...core.sizes import whole
from ...core.terms import Symbol, Term
from ...core.tree import children, free_symbols, substitute
from ...record import record
from ..algebra import GiveUp
from ..scalars import ONE, ZERO, Scalar, constant, generator
from .expressions import HALF, Expressions, Function

_EXACT = 1000
"""The order of a series that has no error, or one smaller than every power."""


@record
class Series:
    """Σ terms[k] hᵏ, with an error of hᵒʳᵈᵉʳ times at most a power of log h."""

    terms: dict[int, Scalar]
    order: int = _EXACT

    @property
    def start(self) -> int:
        return min(self.terms, default=self.order)

    def cut(self, order: int) -> Series:
        order = min(order, self.order)
        return Series({k: c for k, c in self.terms.items() if k < order and c}, order)

    def __add__(self, other: Series) -> Series:
        powers = sorted(self.terms.keys() | other.terms.keys())
        return Series({k: self.terms.get(k, ZERO) + other.terms.get(k, ZERO) for k in powers}, self.order).cut(
            other.order
        )

    def __mul__(self, other: Series) -> Series:
        order = min(self.order + other.start, other.order + self.start)
        terms: dict[int, Scalar] = {}
        for i, a in self.terms.items():
            for j, b in other.terms.items():
                if i + j < order:
                    terms[i + j] = terms.get(i + j, ZERO) + a * b
        return Series(terms, order).cut(_EXACT)


def _fixed(value: Scalar) -> Series:
    return Series({0: value} if value else {})


def is_smooth(term: Term, symbol: Symbol) -> bool:
    """Whether the term is a smooth function of the symbol on the whole line."""
    if symbol not in free_symbols(term):
        return True
    match term:
        case t.Div(top, fixed) if symbol not in free_symbols(fixed):
            return is_smooth(top, symbol)
        case t.Pow(base, exponent) if base == t.Const("e") or (whole(exponent) or 0) > 0:
            pass
        case t.Call(function) | t.Var(function) if not function.opaque and symbol.domain == "real":
            pass
        case t.Add() | t.Neg() | t.Mul() | t.MatMul() | t.Transpose() | t.Matrix() | t.Entry():
            pass
        case t.Apply("exp" | "sin" | "cos" | "erf" | "arctan" | "tanh" | "sigmoid" | "trace" | "det"):
            pass
        case t.Derivative(body, t.Var(variable)) | t.At(body, variable) if is_smooth(body, variable):
            pass
        case _:
            return False
    return all(is_smooth(part, symbol) for part in children(term))


class Expansion:
    """Each function is expanded to `depth` terms."""

    def __init__(self, outer: Expressions, step: Symbol, depth: int) -> None:
        self.outer, self.step, self.depth = outer, step, depth
        self.log = outer.opaque(t.Apply("log", (t.Var(step),)))
        self._atoms: dict[int, Series] = {}

    def _plain(self, value: Scalar) -> Scalar:
        if self.outer.moves(value, self.step):
            raise GiveUp
        return value

    def _is_zero(self, value: Scalar) -> bool:
        field = self.outer.field
        return not field.nonzero(value, ask=False) and field.shown(t.Rel("=", field.term(value), t.ZERO))

    def _trimmed(self, series: Series, below: int = _EXACT) -> Series:
        """Without the leading terms that are zero in disguise."""
        while series.terms and series.start < below and self._is_zero(series.terms[series.start]):
            series = Series({k: c for k, c in series.terms.items() if k != series.start}, series.order)
        return series

    def _lead(self, series: Series) -> tuple[Scalar, int, Series]:
        """(c, k, v) such that the series is c·hᵏ·(1 + v), where c is not zero and v falls to 0."""
        series = self._trimmed(series)
        if not series.terms or not self.outer.field.nonzero(lead := self._plain(series.terms[series.start])):
            raise GiveUp
        return lead, series.start, series * Series({-series.start: ONE / lead}) + _fixed(-ONE)

    def sign(self, value: Scalar) -> int | None:
        """For all small enough steps."""
        try:
            function = self.outer.function_of(value)
            return 1 if function and function.name == "exp" else self.outer.sign(self._lead(self.of(value))[0])
        except GiveUp:
            return None

    def limit(self, value: Scalar) -> Scalar | int:
        """The limit, or the sign of an infinite one."""
        if value.atoms and self._growth(value) == 1:
            return 1
        series = self._trimmed(self.of(value), 0)
        if series.start > 0 or (
            series.start == 0 and series.terms and not self.outer.moves(series.terms[0], self.step)
        ):
            return series.terms.get(0, ZERO)
        if not series.terms:
            raise GiveUp
        lead, place = series.terms[series.start], self.log.atoms[0]
        while place in lead.atoms:
            lead = -Scalar(lead.top.derivative(place), lead.bottom)
        if not (sign := self.outer.sign(lead)):
            raise GiveUp
        return sign

    def _growth(self, atom: Scalar) -> int:
        """1 for an atom that outgrows every power of the step, −1 for one that dies faster, and otherwise 0."""
        outer = self.outer
        match outer.function_of(atom):
            case Function("exp", (exponent,)):
                base = None
            case Function("pow", (base, exponent)) if not outer.moves(base, self.step):
                pass
            case _:
                return 0
        if (series := self._trimmed(self.of(exponent), 0)).start >= 0:
            return 0
        direction = outer.sign(self._lead(series)[0])
        if direction and (base is None or outer.sign(base - ONE) == 1):
            return direction
        shrinks = base is not None and outer.sign(base - ONE) == -1 and outer.sign(base + ONE) == 1
        if direction and base is not None and shrinks and (direction > 0 or outer.sign(base) == 1):
            return -direction
        raise GiveUp

    def of(self, value: Scalar) -> Series:
        if not self.outer.moves(value, self.step):
            return _fixed(value)
        for rebased in self._rebased(value):
            with suppress(GiveUp):
                return self._quotient(rebased)
        return self._quotient(value)

    def _rebased(self, value: Scalar) -> Iterator[Scalar]:
        """The quotient with its exponentials measured against each of those below the bar, one of which dominates."""
        outer, exponents = self.outer, {}
        for place in value.atoms:
            function = outer.function_of(generator(place))
            if function and function.name == "exp" and self.of(function.arguments[0]).start < 0:
                exponents[place] = function.arguments[0]

        def exponent(powers: dict[int, int]) -> Scalar:
            return sum((exponents[p] * constant(k) for p, k in powers.items() if p in exponents), ZERO)

        def rebased(polynomial: Scalar, origin: Scalar) -> Scalar:
            total = ZERO
            for number, powers in polynomial.monomials():
                rest = (generator(p) ** k for p, k in powers.items() if p not in exponents)
                total += prod(rest, start=constant(number)) * outer.apply("exp", exponent(powers) - origin)
            return total

        for _, powers in value.denominator.monomials() if len(exponents) > 1 else ():
            yield rebased(value.numerator, exponent(powers)) / rebased(value.denominator, exponent(powers))

    def _quotient(self, value: Scalar) -> Series:
        # Dividing above and below by the huge atoms leaves only their reciprocals, which are tiny.
        huge = {p: int(value.bottom.degrees()[p]) for p in value.atoms if self._growth(generator(p)) == 1}
        top, bottom = self._polynomial(value.numerator, huge), self._polynomial(value.denominator, huge)
        return top * self._power(bottom, -ONE)

    def _polynomial(self, value: Scalar, huge: dict[int, int]) -> Series:
        total = Series({})
        for number, powers in value.monomials():
            if any(powers.get(place, 0) > most for place, most in huge.items()):
                raise GiveUp
            part = _fixed(ZERO if any(powers.get(p, 0) < most for p, most in huge.items()) else constant(number))
            for place, power in powers.items():
                if place not in huge:
                    if place not in self._atoms:
                        self._atoms[place] = self._atom(generator(place))
                    for _ in range(power):
                        part = part * self._atoms[place]
            total += part
        return total

    def _compose(self, coefficient: Callable[[int], Scalar], small: Series) -> Series:
        """Σ coefficient(k) · smallᵏ."""
        if small.start < 1:
            raise GiveUp
        order = min(small.order, small.start * self.depth, _EXACT)
        total, power = Series({}, order), _fixed(ONE)
        for k in range(self.depth if small.terms else 1):
            total, power = total + power * _fixed(coefficient(k)), (power * small).cut(order)
        return total

    def _power(self, base: Series, exponent: Scalar) -> Series:
        lead, start, rest = self._lead(base)
        shift = (exponent * constant(start)).number
        if shift is None or shift.denominator != 1 or (exponent != -ONE and self.outer.sign(lead) != 1):
            raise GiveUp
        binomials = [ONE]
        for k in range(self.depth):
            binomials.append(binomials[-1] * (exponent - constant(k)) / constant(k + 1))
        return self._compose(binomials.__getitem__, rest) * Series({int(shift): self.outer.power(lead, exponent)})

    def _logarithm(self, series: Series) -> Series:
        lead, start, rest = self._lead(series)
        if self.outer.sign(lead) != 1:
            raise GiveUp
        first = self.outer.apply("log", lead) + self.log * constant(start)
        return self._compose(lambda k: constant((-1) ** (k + 1)) / constant(k) if k else first, rest)

    def _taylor(self, name: str, series: Series) -> Series:
        outer, series = self.outer, self._trimmed(series, 0)
        centre, symbol = self._plain(series.terms.get(0, ZERO)), outer.field.stand_in()
        slopes = [outer.apply(name, outer(t.Var(symbol)))]
        for _ in range(self.depth):
            slopes.append(outer.derivative(slopes[-1], symbol))
        return self._compose(
            lambda k: outer.at(slopes[k], symbol, centre) / constant(factorial(k)), series + _fixed(-centre)
        )

    def _atom(self, atom: Scalar) -> Series:
        outer, step = self.outer, self.step
        if not outer.moves(atom, step):
            return _fixed(atom)
        if self._growth(atom) == -1:
            return Series({})
        match outer.function_of(atom):
            case Function("log", (x,)):
                return self._logarithm(self.of(x))
            case Function("pow", (x, exponent)) if not outer.moves(exponent, step):
                return self._power(self.of(x), exponent)
            case Function("pow", (x, exponent)):
                return self._taylor("exp", self.of(exponent) * self._logarithm(self.of(x)))
            case Function("erf" | "arctan" as name, (x,)) if self._trimmed(self.of(x), 0).start < 0:
                if not (sign := self.sign(x)):
                    raise GiveUp
                if name == "erf":
                    return _fixed(constant(sign))
                return _fixed(outer(t.Const("pi")) * HALF * constant(sign)) + self._taylor(name, self.of(-ONE / x))
            case Function("exp" | "sin" | "cos" | "arctan" | "erf" as name, (x,)):
                return self._taylor(name, self.of(x))
        term = outer.field.term(atom)
        if term == t.Var(step):
            return Series({1: ONE})
        if not is_smooth(term, step):
            raise GiveUp
        # Taylor's theorem, with the derivatives left for the scalar prover to work out.
        terms = {}
        for k in range(self.depth):
            terms[k] = outer(substitute(term, {step: t.ZERO})) / constant(factorial(k))
            term = t.Derivative(term, t.Var(step))
        return Series(terms, self.depth)
