"""Scalars: exact rationals until a function forces a ball, and numbers extended by infinitesimals.

A scalar is an `fmpq`, an `arb`, an `acb` or an `Extension`. All add, subtract and multiply with Python's operators;
whatever can be undefined or undecidable goes through the functions here.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from flint import acb, arb, ctx, fmpq

from ..record import record
from .ledger import Kink, Undefined, Unsupported, Unsure, current

Scalar: TypeAlias = Any

_SMALL = {number: fmpq(number) for number in range(-8, 256)}
SMALL_VALUES = {id(x): number for number, x in _SMALL.items()}
"""By identity. Indices and sizes are these very objects, since asking flint for a value takes ten times as long."""
ZERO, ONE, HALF = _SMALL[0], _SMALL[1], fmpq(1, 2)
_DIGITS_PER_BIT = 0.30103


@record
class Infinite:
    """An end of the real line. It can be compared, but takes no part in arithmetic."""

    sign: int

    def __neg__(self) -> Infinite:
        return Infinite(-self.sign)

    def _refuse(self, _: object) -> Scalar:
        raise Undefined("it is infinite")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _refuse


class Extension:
    """A number with an infinitesimal adjoined. Its coefficients hold only lower levels, so levels never mix."""

    __slots__ = ("level",)
    level: int

    @abstractmethod
    def __add__(self, other: Scalar) -> Scalar: ...
    @abstractmethod
    def __mul__(self, other: Scalar) -> Scalar: ...
    @abstractmethod
    def __neg__(self) -> Scalar: ...
    @abstractmethod
    def sign(self) -> int: ...
    @abstractmethod
    def standard(self) -> Scalar:
        """The value with the infinitesimal left out."""

    @abstractmethod
    def apply(self, name: str, order: int) -> Scalar:
        """One of the `elementary` functions."""

    @abstractmethod
    def power(self, exponent: Scalar) -> Scalar:
        """To an exponent of a lower level."""

    def exponential(self, base: Scalar) -> Scalar:
        return elementary("exp", self * elementary("log", base)) if sign(base) else _zero_to(self)

    def __radd__(self, other: Scalar) -> Scalar:
        return self + other

    def __rmul__(self, other: Scalar) -> Scalar:
        return self * other

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


class Dual(Extension):
    """A value and its partial derivatives, sparsely: forward mode gives a whole gradient in one pass.

    A negative level marks a formal dual unit, whose part is compared and printed like the value.
    """

    __slots__ = ("slopes", "value")

    def __init__(self, level: int, value: Scalar, slopes: dict[Any, Scalar]) -> None:
        self.level = level
        self.value = value
        self.slopes = slopes

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Extension):
            if other.level > self.level:
                return other + self
            if other.level == self.level and isinstance(other, Dual):
                slopes = self.slopes.copy()
                for key, slope in other.slopes.items():
                    slopes[key] = slopes[key] + slope if key in slopes else slope
                return Dual(self.level, self.value + other.value, slopes)
        return Dual(self.level, self.value + other, self.slopes)

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Extension):
            if other.level > self.level:
                return other * self
            if other.level == self.level and isinstance(other, Dual):
                mine, theirs = self.value, other.value
                slopes = {key: slope * theirs for key, slope in self.slopes.items()}
                for key, slope in other.slopes.items():
                    slopes[key] = slopes[key] + slope * mine if key in slopes else slope * mine
                return Dual(self.level, mine * theirs, slopes)
        elif type(other) is fmpq and not other:
            return other
        return self.chain(self.value * other, other)

    def __neg__(self) -> Scalar:
        return Dual(self.level, -self.value, {key: -slope for key, slope in self.slopes.items()})

    def chain(self, value: Scalar, derivative: Scalar) -> Dual:
        return Dual(self.level, value, {key: slope * derivative for key, slope in self.slopes.items()})

    def sign(self) -> int:
        if found := sign(self.value):
            return found
        raise Kink(self.level)

    def standard(self) -> Scalar:
        return self.value

    def apply(self, name: str, order: int) -> Scalar:
        value = elementary(name, self.value, order)
        if name == "arcsin":
            (1 - self * self).sign()  # the slope is infinite at either end
        return self.chain(value, _SLOPES[name](self.value, value, order))

    def power(self, exponent: Scalar) -> Scalar:
        if not is_whole(exponent):
            self.sign()
        return self.chain(power(self.value, exponent), exponent * power(self.value, exponent - 1))


def split(x: Scalar, level: int) -> tuple[Scalar, dict[Any, Scalar]]:
    """The value and the slopes at this level."""
    return (x.value, x.slopes) if isinstance(x, Dual) and x.level == level else (x, {})


def standard(x: Scalar) -> Scalar:
    while isinstance(x, Extension):
        x = x.standard()
    return x


def whole_number(value: int) -> fmpq:
    return _SMALL[value] if value in _SMALL else fmpq(value)


def rational(value: Fraction | int) -> fmpq:
    return whole_number(value.numerator) if value.denominator == 1 else fmpq(value.numerator, value.denominator)


def fraction(x: Scalar) -> Fraction:
    """A rational, or the midpoint of a ball of moderate size."""
    if type(x) is not fmpq:
        mantissa, exponent = finite(x).mid().man_exp()
        if abs(exponent) > 1 << 20:
            raise Unsupported("a number is too large or too small to write out")
        x = mantissa * fmpq(2) ** int(exponent)
    return Fraction(int(x.p), int(x.q))


def is_whole(x: Scalar) -> bool:
    return id(x) in SMALL_VALUES or (type(x) is fmpq and x.q == 1)


def is_nought(x: Scalar) -> bool:
    """Zero beyond doubt, with no infinitesimal part."""
    return not isinstance(x, Extension | Infinite) and bool(x == ZERO)


def integer(x: Scalar) -> int:
    if id(x) in SMALL_VALUES:
        return SMALL_VALUES[id(x)]
    if type(x) is fmpq:
        if x.q == 1:
            return int(x.p)
    elif isinstance(x, Extension):
        raise Unsupported("an index or a size varies continuously")
    elif type(x) is arb and sign(x - (nearest := round(fraction(x)))) == 0:
        return nearest
    raise Undefined("an index or a size is not a whole number")


def finite(x: Scalar) -> Scalar:
    """nan overlaps everything, so no comparison may see one."""
    if not x.is_finite():
        raise Unsure("a number is too large to enclose")
    return x


def ball(x: Scalar) -> Scalar:
    if isinstance(x, Infinite):
        raise Undefined("it is infinite")
    return arb(x) if type(x) is fmpq else x


def tame(x: Scalar) -> Scalar:
    """A ball in place of a rational that has grown too long to compute with."""
    return arb(x) if type(x) is fmpq and x.height_bits() > 64 * ctx.prec else x


def closeness(difference: Scalar, *operands: Scalar) -> int:
    """For a ball around zero, the digits to which the operands agree. Overlap alone is not equality."""
    width = finite(difference).abs_upper()
    scale = max((ball(x).abs_lower() for x in operands), default=0)
    mantissa, exponent = (width / scale if scale > 0 else width).upper().man_exp()
    bits = min(-int(exponent) - int(mantissa.bit_length()), ctx.prec)
    if bits < (32 if current().estimated else ctx.prec // 2):
        raise Unsure("the numbers could not be computed precisely enough")
    return int(bits * _DIGITS_PER_BIT)


def sign(x: Scalar) -> int:
    """−1, 0 or 1. A very narrow ball around zero counts as zero, and the ledger records the doubt."""
    if isinstance(x, Extension):
        return x.sign()
    if type(x) is acb:
        if sign(x.imag):
            raise Undefined("complex numbers have no order")
        x = x.real
    elif type(x) is Infinite:
        return x.sign
    if x > ZERO:
        return 1
    if x < ZERO:
        return -1
    if not is_nought(x):
        current().agreed(closeness(x))
        current().tied = True
    return 0


def order(left: Scalar, right: Scalar) -> int:
    if type(left) is Infinite or type(right) is Infinite:
        ends = [x.sign if type(x) is Infinite else 0 for x in (left, right)]
        return (ends[0] > ends[1]) - (ends[0] < ends[1])
    return 0 if left is right else sign(left - right)


def is_zero(x: Scalar) -> bool:
    return not (sign(x.real) or sign(x.imag)) if type(x) is acb else not sign(x)


def inverse(x: Scalar) -> Scalar:
    if isinstance(x, Dual):
        value = inverse(x.value)
        return x.chain(value, -value * value)
    if isinstance(x, Extension):
        return x.power(-ONE)
    if not x if type(x) is fmpq else is_zero(ball(x)):
        raise Undefined("it divides by zero")
    return 1 / x


def divide(top: Scalar, bottom: Scalar) -> Scalar:
    return top * inverse(bottom)


def absolute(x: Scalar) -> Scalar:
    if isinstance(x, Extension):
        if type(standard(x) if isinstance(x, Dual) else None) is acb:
            raise Unsupported("the modulus of a complex number is not differentiated")
        return -x if x.sign() < 0 else x
    return Infinite(1) if type(x) is Infinite else abs(x)


def larger(left: Scalar, right: Scalar) -> Scalar:
    if {type(left), type(right)} <= {arb, fmpq} and type(gap := left - right) is arb and gap.contains(0):
        return arb(left).max(arb(right))
    return left if order(left, right) >= 0 else right


def smaller(left: Scalar, right: Scalar) -> Scalar:
    return -larger(-left, -right)


def floor(x: Scalar) -> Scalar:
    if type(x) is fmpq:
        return fmpq(x.floor())
    centre = standard(x)
    if type(centre) not in (fmpq, arb):
        raise Unsupported("a floor is taken of something infinite or complex")
    nearest = fmpq(round(fraction(centre)))
    below = nearest if order(x, nearest) >= 0 else nearest - 1
    if order(x, below) < 0 or order(x, below + 1) >= 0:
        raise Unsure("a floor could not be settled")
    return below


def _zero_to(exponent: Scalar) -> Scalar:
    if (side := sign(exponent)) < 0:
        raise Undefined("it divides by zero")
    return ZERO if side else ONE


def power(base: Scalar, exponent: Scalar) -> Scalar:
    """As `Pow` defines it, except that odd roots of negative numbers are left to `real_power`."""
    if type(exponent) is fmpq and exponent.q == 1:
        if exponent == 0 or exponent == 1:
            return base if exponent else ONE
        if not isinstance(base, Extension):
            return _whole_power(base, int(exponent.p))
    if isinstance(exponent, Extension):
        if not isinstance(base, Extension) or base.level <= exponent.level:
            return exponent.exponential(base)
        return base.power(exponent)
    if isinstance(base, Extension):
        return base.power(exponent)
    if type(base) is acb or type(exponent) is acb:
        current().tied |= type(base) is acb  # it has several values, and the principal one may not be meant
        return _zero_to(ball(exponent).real) if is_zero(base) else finite(acb(base) ** acb(exponent))
    side = sign(base)
    if side <= 0:
        if side and (type(exponent) is fmpq or not ball(exponent).contains_integer()):
            raise Undefined("it takes a root of a negative number")
        return _whole_power(base, integer(exponent)) if side else _zero_to(exponent)
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q < 1000:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _whole_power(root, int(exponent.p))
    if base == 1 and type(exponent) is not Infinite:
        return ONE
    return finite(ball(base).sqrt() if exponent == HALF else ball(base) ** ball(exponent))


def real_power(base: Scalar, exponent: Scalar) -> Scalar:
    """A power in which an odd root of a negative number is real."""
    odd_root = type(exponent) is fmpq and exponent.q > 1 and exponent.q % 2
    if odd_root and type(base) is not acb and sign(base) < 0:
        return power(-base, exponent) * (-1 if exponent.p % 2 else 1)
    return power(base, exponent)


def _whole_power(base: Scalar, exponent: int) -> Scalar:
    if exponent < 0:
        base, exponent = inverse(base), -exponent
    if type(base) is fmpq and (base in (0, 1, -1) or base.height_bits() * exponent <= 64 * ctx.prec):
        return base ** (exponent if exponent < 1 << 30 else 2 + exponent % 2)
    base = ball(base)
    if not base.contains(0):
        return finite(base**exponent)
    # flint makes nan of a ball around zero to a power.
    bound = base.abs_upper() ** exponent
    if type(base) is acb:
        return acb(arb(0, bound), arb(0, bound))
    return arb(0, bound) if exponent % 2 else arb(0).union(bound).nonnegative_part()


_EXACT = {"exp": (0, ONE), "log": (1, ZERO), "cos": (0, ONE)}
_METHODS = {"arcsin": "asin", "arctan": "atan"}
_SLOPES: dict[str, Callable[[Scalar, Scalar, int], Scalar]] = {
    "exp": lambda x, value, _: value,
    "log": lambda x, value, _: inverse(x),
    "sin": lambda x, value, _: elementary("cos", x),
    "cos": lambda x, value, _: -elementary("sin", x),
    "arcsin": lambda x, value, _: power(1 - x * x, -HALF),
    "arctan": lambda x, value, _: inverse(1 + x * x),
    "erf": lambda x, value, _: elementary("exp", -x * x) * (2 / arb.pi().sqrt()),
    "gamma": lambda x, value, _: value * elementary("polygamma", x),
    "polygamma": lambda x, value, order: elementary("polygamma", x, order + 1),
}


def elementary(name: str, x: Scalar, order: int = 0) -> Scalar:
    """The functions from which all the other transcendental ones are built. `order` is the polygamma function's."""
    if isinstance(x, Extension):
        return x.apply(name, order)
    if name in ("gamma", "polygamma"):
        return _gamma(name, x, order)
    at, value = _EXACT.get(name, (0, ZERO))
    if x == at:
        return value
    if type(x) is acb:
        if name == "log" and is_zero(x):
            raise Undefined("it takes the logarithm of zero")
    elif name == "log" and sign(x) <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    elif name == "arcsin" and sign(1 - x * x) < 0:
        raise Undefined("no angle has such a sine or cosine")
    return finite(getattr(ball(x), _METHODS.get(name, name))())


def _gamma(name: str, x: Scalar, order: int) -> Scalar:
    if is_whole(x):
        if x <= 0:
            raise Undefined("the gamma function has a pole")
        if name == "gamma" and x < 8 * ctx.prec:
            return fmpq(type(x.p).fac_ui(int(x.p) - 1))
    if name == "gamma":
        return finite(ball(x).gamma())
    value = finite(acb(ball(x)).polygamma(order))
    return value if type(x) is acb else value.real
