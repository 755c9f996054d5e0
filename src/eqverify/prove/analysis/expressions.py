"""Scalar terms as rational functions of atoms, with pieces and logarithms resolved by the signs that are known."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import factorial, prod

from ...core import terms as t
from ...core.functions import FUNCTIONS
from ...core.shapes import shape_of
from ...core.sizes import tidy_size
from ...core.terms import Symbol, Term
from ...core.tree import canonical, free_symbols, substitute
from ...record import record
from ..algebra import GiveUp
from ..scalars import ONE, ZERO, Field, Scalar, constant, generator

HALF = constant(Fraction(1, 2))
_HIGHEST_POWER = 24
_AT_ZERO = {"exp": ONE, "cos": ONE, "sin": ZERO, "arctan": ZERO, "erf": ZERO}


@record
class Function:
    """The key of an atom that is a function's value; a power is the function `pow`."""

    name: str
    arguments: tuple[Scalar, ...]


@record
class Region:
    """Where a bound variable runs, and the sign that a function of it keeps there, if that is known."""

    symbol: Symbol
    sign: Callable[[Scalar], int | None]


@record
class Expressions:
    """`closed_form` works out the terms that have a binder of their own, or returns None."""

    field: Field
    closed_form: Callable[[Expressions, Term], Scalar | None]
    regions: tuple[Region, ...] = ()
    learns: bool = True
    """Whether the terms are sure to be defined, so that their domains become facts."""

    def within(self, region: Region) -> Expressions:
        return replace(self, regions=(*self.regions, region))

    def moves(self, value: Scalar, symbol: Symbol) -> bool:
        return any(symbol in free_symbols(self.field.atoms[place].term) for place in value.atoms)

    def _fixed(self, value: Scalar) -> bool:
        return self.learns and not any(self.moves(value, region.symbol) for region in self.regions)

    def function_of(self, atom: Scalar) -> Function | None:
        if len(atom.atoms) != 1 or atom != generator(atom.atoms[0]):
            return None
        key = self.field.atoms[atom.atoms[0]].key
        return key if isinstance(key, Function) else None

    def sign(self, value: Scalar) -> int | None:
        """1 or −1 if the value has that sign throughout, and 0 if it is zero."""
        if (number := value.number) is not None:
            return (number > 0) - (number < 0)
        for region in reversed(self.regions):
            if self.moves(value, region.symbol):
                return region.sign(value)
        return self.sign_anywhere(value)

    def sign_anywhere(self, value: Scalar) -> int | None:
        if self.field.evident(-value, True):
            return -1
        return 1 if self.field.positive(value) else -1 if self.field.positive(-value) else None

    def at(self, value: Scalar, symbol: Symbol, point: Scalar) -> Scalar:
        return self(substitute(self.field.term(value), {symbol: self.field.term(point)}))

    def coefficients(self, value: Scalar, symbol: Symbol) -> dict[int, Scalar] | None:
        """The value as a polynomial in the symbol and its reciprocal, if it is one."""
        place = self(t.Var(symbol)).atoms[0]
        if any(other != place and self.moves(generator(other), symbol) for other in value.atoms):
            return None
        shift = int(value.bottom.degrees()[place])
        below = value.denominator / generator(place) ** shift
        if place in below.atoms:
            return None
        found: dict[int, Scalar] = {}
        for number, powers in value.monomials():
            degree = powers.pop(place, 0) - shift
            found[degree] = found.get(degree, ZERO) + _monomial(number, powers) / below
        return found

    def linear(self, value: Scalar, symbol: Symbol) -> tuple[Scalar, Scalar] | None:
        """Slope and intercept."""
        found = self.coefficients(value, symbol)
        return None if found is None or found.keys() - {0, 1} else (found.get(1, ZERO), found.get(0, ZERO))

    def split(self, value: Scalar, symbol: Symbol) -> Iterator[tuple[Scalar, Scalar]]:
        """The value as a sum of products of something fixed and something that moves with the symbol."""
        number, factors = value.denominator.factors()
        below = prod((f**k for f, k in factors if not self.moves(f, symbol)), start=constant(number))
        moving_below, groups = value.denominator / below, dict[Scalar, Scalar]()
        for number, powers in value.monomials():
            moving = _monomial(Fraction(1), {p: k for p, k in powers.items() if self.moves(generator(p), symbol)})
            groups[moving] = groups.get(moving, ZERO) + _monomial(number, powers) / moving
        for moving, fixed in groups.items():
            yield fixed / below, moving / moving_below

    def __call__(self, term: Term) -> Scalar:
        if shape_of(term) or term in (t.Const("infinity"), t.Const("i")):
            raise GiveUp
        match term:
            case t.Num(number):
                return constant(number)
            case t.Const("e"):
                return self.apply("exp", ONE)
            case t.Var(symbol, indices) if indices:
                term = t.Var(symbol, tuple(map(tidy_size, indices)))
            case t.Add(terms):
                return sum(map(self, terms), ZERO)
            case t.Neg(operand):
                return -self(operand)
            case t.Mul(factors):
                return prod(map(self, factors), start=ONE)
            case t.Div(top, bottom):
                return self(top) * self.power(self(bottom), -ONE)
            case t.Pow(t.Const("e"), exponent):
                return self.apply("exp", self(exponent))
            case t.Pow(base, exponent):
                return self.power(self(base), self(exponent))
            case t.Apply(name, arguments) if not any(map(shape_of, arguments)):
                if (meaning := FUNCTIONS[name].meaning) is not None:
                    return self(meaning(*arguments))
                return self.apply(name, *map(self, arguments))
            case t.Indicator(condition) if (truth := self.holds(condition)) is not None:
                return constant(int(truth))
            case t.Cases() if (branch := self._branch(term)) is not None:
                return self(branch)
        if (value := self.closed_form(self, term)) is not None:
            return value
        value = self.opaque(term)
        if isinstance(term, t.Const) or (isinstance(term, t.Var) and term.symbol.domain == "size"):
            self.field.assume_positive(value)
        return value

    def opaque(self, term: Term) -> Scalar:
        return self.field.atom(canonical(term), frozenset(), term)

    def _branch(self, cases: t.Cases) -> Term | None:
        for value, condition in cases.branches:
            if (truth := self.holds(condition)) is not False:
                return value if truth else None
        return cases.otherwise

    def holds(self, condition: Term) -> bool | None:
        match condition:
            case t.Rel(operator, left, right) if operator != "approx" and not shape_of(left) and not shape_of(right):
                if (sign := self.sign(self(left) - self(right))) is not None:
                    return sign != 0 if operator == "!=" else "=><"[sign] in operator
            case t.Not(inner) if (truth := self.holds(inner)) is not None:
                return not truth
            case t.And(parts) | t.Or(parts):
                decisive = isinstance(condition, t.Or)
                for part in parts:
                    if (truth := self.holds(part)) is None or truth == decisive:
                        return truth
                return not decisive
        return None

    def _atom(self, name: str, *arguments: Scalar) -> Scalar:
        shown = tuple(map(self.field.term, arguments))
        term = t.Pow(*shown) if name == "pow" else t.Apply(name, shown)
        radicand = arguments[0] if name in ("pow", "abs") else None
        return self.field.atom(Function(name, arguments), frozenset(), term, radicand)

    def power(self, base: Scalar, exponent: Scalar) -> Scalar:
        number, field = exponent.number, self.field
        if number is not None and number < 0 and self._fixed(base):
            field.assume_nonzero(base)
        if number is not None and number.denominator == 1 and abs(number) <= _HIGHEST_POWER:
            return base ** int(number)
        if base == ONE or (not base and number is not None):
            return base
        if (function := self.function_of(base)) and function.name == "exp":
            return self.apply("exp", function.arguments[0] * exponent)
        if number is not None and number.denominator % 2 == 0 and self._fixed(base):
            field.assume_positive(base, field.nonzero(base, ask=False))
        value = self._atom("pow", base, exponent)
        if self._fixed(value) and field.evident(base, True):
            field.assume_positive(value)
        elif self._fixed(value) and number is not None and number > 0 and field.known_nonzero(value):
            field.assume_nonzero(base)
        return value

    def apply(self, name: str, *arguments: Scalar) -> Scalar:
        x = arguments[0]
        if not x and name in _AT_ZERO:
            return _AT_ZERO[name]
        if name in ("sqrt", "root"):
            return self.power(x, HALF if name == "sqrt" else ONE / arguments[1])
        if name == "log":
            return self._log(x)
        if name in ("abs", "sign") and (sign := self.sign(x)) is not None:
            return constant(sign) * (x if name == "abs" else ONE)
        if name in ("max", "min") and len(arguments) == 2 and (sign := self.sign(x - arguments[1])) is not None:
            return x if (sign > 0) == (name == "max") else arguments[1]
        if name == "gamma" and x.number is not None and 0 < x.number <= _HIGHEST_POWER:
            if x.number.denominator == 1:
                return constant(factorial(int(x.number) - 1))
            if x.number.denominator == 2:
                return self.power(self(t.Const("pi")), HALF) if x == HALF else (x - ONE) * self.apply(name, x - ONE)
        value = self._atom(name, *arguments)
        if name == "exp" and self._fixed(value):
            self.field.assume_positive(value)
        return value

    def positive_factors(self, value: Scalar) -> tuple[Scalar, list[tuple[Scalar, int]]]:
        """Factors that are positive throughout, with their powers, and what is left."""
        rest, found = value, []
        for factor, power in value.factors()[1]:
            function = self.function_of(factor)
            sign = 1 if function and function.name == "exp" else None if self._fixed(factor) else self.sign(factor)
            if sign:
                found.append((factor * constant(sign), power))
                rest = rest / found[-1][0] ** power
        return rest, found

    def _log(self, value: Scalar) -> Scalar:
        if self._fixed(value):
            self.field.assume_positive(value)
        rest, factors = self.positive_factors(value)
        if rest != value and self._fixed(rest):
            self.field.assume_positive(rest)
        total = ZERO if rest == ONE else self._atom("log", rest)
        for factor, power in factors:
            match self.function_of(factor):
                case Function("exp", (argument,)):
                    part = argument
                case Function("pow", (base, exponent)) if self.sign(base) == 1:
                    part = exponent * self._log(base)
                case _:
                    part = self._atom("log", factor)
            total += part * constant(power)
        return total

    def derivative(self, value: Scalar, symbol: Symbol) -> Scalar:
        """Of a rational function of the symbol and of smooth standard functions."""
        total = ZERO
        for place in value.atoms:
            if self.moves(generator(place), symbol):
                top = value.top.derivative(place) * value.bottom - value.top * value.bottom.derivative(place)
                total += Scalar(top, value.bottom * value.bottom) * self._slope(generator(place), symbol)
        return total

    def _slope(self, atom: Scalar, symbol: Symbol) -> Scalar:
        match self.function_of(atom):
            case None if atom == self(t.Var(symbol)):
                return ONE
            case Function("exp", (x,)):
                outer = atom
            case Function("sin", (x,)):
                outer = self.apply("cos", x)
            case Function("cos", (x,)):
                outer = -self.apply("sin", x)
            case Function("arctan", (x,)):
                outer = ONE / (ONE + x * x)
            case Function("erf", (x,)):
                outer = self.apply("exp", -x * x) / (HALF * self.apply("gamma", HALF))
            case _:
                raise GiveUp
        return outer * self.derivative(x, symbol)


def _monomial(number: Fraction, powers: dict[int, int]) -> Scalar:
    return prod((generator(place) ** power for place, power in powers.items()), start=constant(number))
