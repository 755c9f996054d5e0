"""Normal forms of quotients, signs, exponentials, logarithms and powers.

All piecewise functions come down to two atoms, sign(P) and [P = 0], for irreducible P.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import fmpq

from . import equations, sums, trigonometry
from .algebra import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Exponent,
    GiveUp,
    Kind,
    Monomial,
    Poly,
    add,
    constant,
    exponent,
    is_whole,
    over,
    partition,
    product,
    rational,
    term,
)
from .factoring import apart, factor, prime_powers, primitive
from .facts import NEGATIVE, NONZERO, NULL, POSITIVE

if TYPE_CHECKING:
    from .context import Context


def real(poly: Poly) -> Poly:
    if poly.has("imaginary"):
        raise GiveUp("a real function of a complex number")
    return poly


def atom_power(context: Context, value: Poly, power: Exponent, safe: bool = True) -> Poly:
    """`value` to a power that an atom was raised to. A fractional one means that `value` is not negative."""
    atom = value.atom
    if atom is not None and (safe or power > 0) and (power.denominator == 1 or atom.kind in ("exp", "base")):
        return term(((atom, power),))
    if power < 0:
        value, power = invert(context, value, safe), -power
    return value ** int(power) if power.denominator == 1 else magnitude(context, value, power)


def invert(context: Context, poly: Poly, safe: bool = False) -> Poly:
    """1/poly, and 0 where poly is 0. `safe` promises that it never is."""
    content, factors = factor(context, poly)
    if not content:
        if safe:
            raise GiveUp("division by zero")
        return ZERO
    result = constant(1 / content)
    for part, power in factors:
        if part.atom is not None and (power < 0 or safe or context.nonzero(part)):
            result *= term(((part.atom, -power),))
        elif power < 0:
            result *= part ** int(-power)
        elif part.atom is not None and part.atom.kind == "base":
            inner = part.atom.args[0]
            result *= term(((part.atom, 1 - power),)) * sign(context, inner) * invert(context, inner)
        elif part.atom is not None and part.atom.kind in ("sign", "zero"):
            result *= part
        elif part.atom is not None and part.atom.kind == "reciprocal":
            result *= part.atom.args[0] ** int(power)
        else:
            kind: Kind = "inverse" if safe or context.nonzero(part) else "reciprocal"
            result *= context.table.atom(kind, None, (part,)).poly ** int(power)
    return context.reduce(result)


def monotone_core(context: Context, poly: Poly) -> Poly | None:
    """A simpler polynomial of the same sign, by undoing an increasing function on both sides of a difference."""
    atoms = poly.atoms
    if len(poly) == 2:
        (left, a), (right, b) = poly.key
        if a * b < 0 and all(atom.kind == "exp" for atom in atoms):
            gap = log(context, term(left, abs(a))) - log(context, term(right, abs(b)))
            return gap if a > 0 else -gap
        first, second = term(left).atom, term(right).atom
        if a == -b and first and second and first.kind == second.kind == "function" and first.head == second.head:
            return (first.args[0] - second.args[0]) * a if first.head in ("arctan", "erf") else None
    if atoms and all(len(monomial) == 1 and monomial[0][1] == 1 for monomial in poly.terms):
        weights = [poly.terms[((atom, 1),)] for atom in atoms]
        logs = all(atom.kind == "log" and context.positive(atom.args[0]) for atom in atoms)
        if logs and all(weight.q == 1 and abs(weight) < 9 for weight in weights):
            sides = [
                [a.args[0] ** abs(int(w.p)) for a, w in zip(atoms, weights, strict=True) if w * s > 0] for s in (1, -1)
            ]
            return context.reduce(product(sides[0]) - product(sides[1]))
    for atom in reversed(atoms):
        if atom.kind == "base" and set(parts := poly.by_power(atom)) == {0, Fraction(1, 2)}:
            # u·√p + v, with u ≥ 0 ≥ v, has the sign of u²p − v².
            u, v = parts[Fraction(1, 2)], parts[0]
            for side in (1, -1):
                if context.nonnegative(u * side) and context.nonnegative(v * -side):
                    return context.reduce(u * u * absolute(context, atom.args[0]) - v * v) * side
    return None


def _interpolated(context: Context, poly: Poly, at_zero: bool) -> Poly | None:
    """The sign, or the indicator of zero, of a polynomial in one atom that takes only a few values."""
    atoms = poly.atoms
    values = equations.finite_values(context, atoms[0]) if len(atoms) == 1 else None
    if values is None:
        return None
    parts = []
    for value in values:
        height = add(part * value ** int(power) for power, part in poly.by_power(atoms[0]).items())
        basis = product((atoms[0].poly - other) * (value - other) ** -1 for other in values if other != value)
        parts.append(basis * (zero if at_zero else sign)(context, height))
    return add(parts)


def sign(context: Context, poly: Poly) -> Poly:
    known = context.signs(real(poly))
    if known in (NEGATIVE, NULL, POSITIVE):
        return constant({NEGATIVE: -1, NULL: 0, POSITIVE: 1}[known])
    if known & NONZERO != NONZERO:
        return (1 - zero(context, poly)) * (1 if known & POSITIVE else -1)
    content, factors = factor(context, poly)
    parts = [_sign_of_factor(context, part) ** (1 if power % 2 else 2) for part, power in factors]
    return context.reduce(product(parts) * (1 if content > 0 else -1 if content < 0 else 0))


def _sign_of_factor(context: Context, poly: Poly) -> Poly:
    if context.signs(poly) & NONZERO != NONZERO:
        return sign(context, poly)
    if (atom := poly.atom) is not None:
        if atom.kind in ("sign", "parity"):
            return poly
        if atom.kind == "reciprocal" or (atom.kind == "function" and atom.head in ("arctan", "erf")):
            return sign(context, atom.args[0])
    if (core := monotone_core(context, poly)) is not None:
        return sign(context, core)
    if (table := _interpolated(context, poly, at_zero=False)) is not None:
        return table
    if poly.whole:
        for side in (1, -1):
            if context.nonnegative(poly * side + 1):
                return (1 - zero(context, poly) - zero(context, poly * side + 1) * 2) * side
        if (resolved := _resolved(context, poly, sign)) is not None:
            return resolved
    if poly.whole and sum(atom.kind == "index" for atom in poly.atoms) > 1 and 0 < abs(poly.offset) <= 4:
        # On the integers, sign(x + 1) = sign(x) + [x = 0] + [x + 1 = 0].
        step = 1 if poly.offset > 0 else -1
        return sign(context, poly - step) + (zero(context, poly - step) + zero(context, poly)) * step
    return context.make("sign", None, (poly,), whole=True)


def _resolved(context: Context, poly: Poly, function: Callable[[Context, Poly], Poly]) -> Poly | None:
    """A function of a polynomial in sign(P), such as |i − j| − h, taken on each side of P = 0 in turn."""
    for atom in poly.atoms:
        if atom.kind == "sign":
            null = zero(context, atom.args[0])
            weights = {1: (1 - null + atom.poly) * HALF, -1: (1 - null - atom.poly) * HALF, 0: null}
            pieces = {side: context.substitute(poly, {atom: constant(side)}, safe=False) for side in weights}
            return context.reduce(add(weights[side] * function(context, piece) for side, piece in pieces.items()))
    return None


def zero(context: Context, poly: Poly) -> Poly:
    """1 where `poly` is 0, and 0 elsewhere."""
    known = context.signs(poly)
    if known == NULL or not known & NULL:
        return ONE if known == NULL else ZERO
    content, factors = factor(context, real(poly))
    parts = [1 - _zero_of_factor(context, part) for part, power in factors if power > 0]
    return context.reduce(1 - product(parts)) if content else ONE


def _zero_of_factor(context: Context, poly: Poly) -> Poly:
    if context.nonzero(poly) or (poly.whole and _no_root(poly)):
        return ZERO
    if (atom := poly.atom) is not None:
        if atom.kind == "zero":
            return 1 - poly
        if atom.kind in ("sign", "base", "reciprocal"):
            return zero(context, atom.args[0])
    if (core := monotone_core(context, poly)) is not None:
        return zero(context, core)
    if (table := _interpolated(context, poly, at_zero=True)) is not None:
        return table
    if poly.whole and (resolved := _resolved(context, poly, zero)) is not None:
        return resolved
    return context.make("zero", None, (poly,), whole=True)


def _no_root(poly: Poly) -> bool:
    """A whole polynomial is never 0 if its other coefficients have a common divisor that its constant lacks."""
    return (poly.offset / primitive(poly - poly.offset)[0]).q != 1


def indicator(context: Context, poly: Poly, signs: int) -> Poly:
    """1 where `poly` has one of these signs, and 0 elsewhere."""
    known = context.signs(poly)
    if not known & ~signs or not known & signs:
        return ONE if known & signs else ZERO
    above, at, below = (int(bool(signs & bit)) for bit in (POSITIVE, NULL, NEGATIVE))
    null = zero(context, poly)
    result = null * at + (1 - null) * fmpq(above + below, 2)
    return result if above == below else result + sign(context, poly) * fmpq(above - below, 2)


def absolute(context: Context, poly: Poly) -> Poly:
    if context.signs(real(poly)) & NONZERO != NONZERO:
        return poly if context.nonnegative(poly) else -poly
    return context.reduce(poly * sign(context, poly))


def maximum(context: Context, left: Poly, right: Poly) -> Poly:
    return (left + right + absolute(context, left - right)) * HALF


def exp(context: Context, poly: Poly) -> Poly:
    for atom in poly.atoms:
        if atom.kind == "imaginary" and (line := poly.linear_in(atom)):
            sine, cosine = trigonometry.sin_cos(context, line[0])
            return exp(context, line[1]) * (cosine + sine * atom.poly)
    parts = [_exp_of_term(context, monomial, exponent(factor)) for monomial, factor in apart(context, real(poly))]
    return context.reduce(product(parts))


def _exp_of_term(context: Context, monomial: Monomial, power: Exponent) -> Poly:
    atom = term(monomial).atom
    if atom is not None and atom.kind == "log" and context.nonzero(atom.args[0]):
        return magnitude(context, atom.args[0], power)
    return atom_power(context, context.make("exp", None, (term(monomial),)), power)


def log(context: Context, poly: Poly) -> Poly:
    """log |poly|, wherever poly is not 0."""
    content, factors = factor(context, real(poly))
    if not content:
        return ZERO
    parts = [context.make("log", None, (prime,)) * power for prime, power in prime_powers(content)]
    return add([*parts, *[_log_of_factor(context, part) * rational(power) for part, power in factors]])


def _log_of_factor(context: Context, poly: Poly) -> Poly:
    match poly.atom:
        case Atom(kind="exp", args=(inner,)):
            return inner
        case Atom(kind="base", args=(inner,)):
            return log(context, inner)
        case Atom(kind="reciprocal", args=(inner,)):
            return -log(context, inner)
        case Atom(kind="sign" | "zero" | "parity"):
            return ZERO
        case Atom(kind="power", args=(base, power)):
            return context.reduce(power * log(context, base))
        case Atom(kind="product", args=(body,), bound=indices):
            return sums.total(context, indices, log(context, body))
    return context.make("log", None, (poly,))


def magnitude(context: Context, poly: Poly, power: Exponent, safe: bool = False) -> Poly:
    """|poly| to a rational power."""
    if power < 0:
        return invert(context, magnitude(context, poly, -power), safe)
    if power.denominator == 1:
        return context.reduce(absolute(context, poly) ** int(power))
    content, factors = factor(context, real(poly))
    if not content:
        return ZERO
    if power.numerator > 10_000:
        raise GiveUp("a power is too large")
    result, unsigned = ONE, ONE
    for part, times in [*prime_powers(content), *factors]:
        total = times * power
        if part.atom is not None and part.atom.kind in ("exp", "base"):
            result *= term(((part.atom, total),))
        elif part.atom is not None and part.atom.kind == "reciprocal":
            result *= magnitude(context, part.atom.args[0], -total)
        elif times % 2 == 0 or context.signs(part) & NONZERO != NONZERO:
            result *= _base_power(context, part, total)
        else:
            # Factors of unknown sign stay together, since the sign of their product may be known.
            unsigned *= part
            result *= _base_power(context, part, (times - 1) * power)
    if unsigned is not ONE:
        result *= _base_power(context, context.reduce(unsigned), power)
    return context.reduce(result)


def _base_power(context: Context, poly: Poly, power: Exponent) -> Poly:
    if not power or not poly:
        return ZERO if power else ONE
    return term(((context.table.atom("base", None, (poly,)), exponent(power)),))


def power(context: Context, base: Poly, index: Poly, safe: bool = False) -> Poly:
    """base^index. `safe` promises that the base is not 0 where the index is negative."""
    if (value := index.number) is not None:
        if value.q == 1 and value > 0 and not base.can_raise(int(value.p)):
            return context.make("power", None, (real(base), index), whole=base.whole)
        if value.q == 1:
            base = base if value >= 0 else invert(context, base, safe)
            return context.reduce(base ** abs(int(value.p)))
        size = magnitude(context, base, exponent(value), safe)
        return context.reduce(size * sign(context, base)) if value.p % 2 and value.q % 2 else size
    known = context.signs(real(base))
    if known == POSITIVE:
        return exp(context, context.reduce(index * log(context, base)))
    if known == NULL:
        return zero(context, real(index))
    if known == NEGATIVE and index.whole:
        return context.reduce(power(context, -base, index) * parity(context, index))
    if known == NEGATIVE and base.number != -1:
        return context.reduce(power(context, -base, index) * power(context, -ONE, index))
    content, factors = factor(context, base)
    if (
        index.whole
        and context.nonnegative(index)
        and (len(factors) > 1 or content != 1)
        and all(p > 0 for _, p in factors)
    ):
        parts = [atom_power(context, power(context, part, index), times) for part, times in factors]
        return context.reduce(product(parts) * power(context, constant(content), index))
    # bᵉ⁺¹ = b·bᵉ, unless b = 0 and e < 0.
    shift = int(real(index).offset.floor())
    if known & NULL:
        shift = next((k for k in range(shift + 2, 0, -1) if context.nonnegative(index - k)), 0) if shift < 32 else 0
    rest = context.make("power", None, (base, apart(context, index - shift)))
    return context.reduce(rest * power(context, base, constant(shift), safe=True))


def parity(context: Context, poly: Poly) -> Poly:
    """(−1) to a whole polynomial. A power of a whole number is odd exactly if the number is."""
    odd = [tuple((atom, 1) for atom, _ in monomial) for monomial, coefficient in poly if coefficient.p % 2]
    return product(
        context.make("parity", None, (term(monomial),), whole=True) if monomial else -ONE for monomial in odd
    )


def floor(context: Context, poly: Poly) -> Poly:
    whole = Poly({m: fmpq(c.floor()) for m, c in real(poly) if is_whole(m) and c.floor()})
    rest = apart(context, poly - whole)
    for value in (0, -1, 1):
        if context.nonnegative(rest - value) and context.positive(value + 1 - rest):
            return whole + value
    return whole + context.make("function", "floor", (rest,), whole=True)


def split_indicators(context: Context, monomial: Monomial) -> Poly | None:
    """exp([c]·x) = 1 + [c]·(exp(x) − 1), applied to one factor."""
    for atom, times in monomial:
        if atom.kind == "exp":
            flags, rest = partition(atom.args[0].leading, lambda part: part.kind in ("zero", "sign"))
            if flags:
                flag, others = flags[0][0], term(flags[1:]) * term(rest, rational(times))
                up = exp(context, others)
                if flag.kind == "zero":
                    value = flag.poly * (up - 1) + 1
                else:
                    down = exp(context, -others)
                    value = flag.poly * (up - down) * HALF + flag.poly**2 * ((up + down) * HALF - 1) + 1
                return context.reduce(value * term(over(monomial, ((atom, times),))))
    return None
