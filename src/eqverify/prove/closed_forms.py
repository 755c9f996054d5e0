"""Sums that have a formula: polynomials times powers, with or without a binomial coefficient, and Σ log i."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from . import elementary, special
from .algebra import ONE, ZERO, Atom, Monomial, Poly, add, constant, partition, product, term
from .facts import NONNEGATIVE

if TYPE_CHECKING:
    from .context import Context

_HIGHEST_DEGREE = 12
_NEXT = fmpq_poly([1, 1])


def _is_growth(atom: Atom, index: Atom) -> bool:
    """A constant to the power of the index."""
    return atom.kind in ("exp", "parity") and atom.args[0].linear_in(index) is not None


def is_summable(monomial: Monomial, index: Atom) -> bool:
    return all(_is_growth(atom, index) or (atom is index and power > 0) for atom, power in monomial)


def closed_form(context: Context, index: Atom, monomial: Monomial, low: Poly, high: Poly) -> Poly | None:
    growth, rest = partition(monomial, lambda atom: _is_growth(atom, index))
    own, rest = partition(rest, lambda atom: atom is index)
    degree = int(own[0][1]) if own else 0
    if degree > _HIGHEST_DEGREE:
        return None
    if not rest and degree >= 0:
        result = _geometric(context, index, degree, term(growth), low, high)
        return context.reduce(result * elementary.indicator(context, high - low + 1, NONNEGATIVE))
    if not context.nonnegative(high - low + 1):
        return None
    match term(monomial).atom:
        case Atom(kind="log", args=(inner,)) if inner.atom is index and context.positive(low):
            top, bottom = (elementary.log(context, special.gamma(context, end)) for end in (high + 1, low))
            return top - bottom
    gammas, rest = partition(rest, lambda atom: atom.kind == "function" and atom.head == "gamma")
    if [power for _, power in gammas] != [-1, -1] or any(atom.kind != "inverse" or power != 1 for atom, power in rest):
        return None
    # Each other divisor must go into a gamma function, by x·Γ(x) = Γ(x + 1).
    divisors, scale, args = [atom.args[0] for atom, _ in rest] + [index.poly] * -degree, 1, []
    for atom, _ in gammas:
        arg = atom.args[0]
        while found := [side for side in (1, -1) if arg * side in divisors]:
            divisors.remove(arg * found[0])
            arg, scale = arg + 1, scale * found[0]
        args.append(arg)
    total = None if divisors else _binomial(context, index, max(degree, 0), term(growth), args, low, high)
    return None if total is None else total * scale


def _evaluated(polynomial: fmpq_poly, at: Poly) -> Poly:
    result = ZERO
    for coefficient in reversed(polynomial.coeffs()):
        result = result * at + constant(coefficient)
    return result


def _geometric(context: Context, index: Atom, degree: int, growth: Poly, low: Poly, high: Poly) -> Poly:
    """Σ iᵏ rⁱ, by a function whose differences are the summands."""
    ratio = context.substitute(growth, {index: ONE})
    ends = (high + 1, 1), (low, -1)
    # For r = 1 that is the Bernoulli polynomial Bₖ₊₁/(k + 1).
    bernoulli = fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)
    result = add(_evaluated(bernoulli, end) * side for end, side in ends) * elementary.zero(context, ratio - 1)
    # Otherwise it is rⁱ Σⱼ (−r/(r − 1))ʲ Δʲiᵏ/(r − 1).
    weight = inverse = elementary.invert(context, ratio - 1)
    difference = fmpq_poly([0, 1]) ** degree
    while difference and inverse:
        values = [_evaluated(difference, end) * context.substitute(growth, {index: end}) * side for end, side in ends]
        result += add(values) * weight
        weight, difference = -weight * ratio * inverse, difference(_NEXT) - difference
    return result


def _binomial(
    context: Context, index: Atom, degree: int, growth: Poly, gammas: list[Poly], low: Poly, high: Poly
) -> Poly | None:
    """Σ iᵏ rⁱ/((i − a)! (b − i)!), by the binomial theorem. The range may stop a step or two short of a..b."""
    i = index.poly
    rising, falling = gammas if index not in (gammas[0] - i).indices else gammas[::-1]
    a, b = i + 1 - rising, falling + i - 1
    gaps = (low - a).integer, (b - high).integer
    if gaps[0] not in (0, 1, 2) or gaps[1] not in (0, 1, 2) or not context.nonnegative(b - a):
        return None

    def member(at: Poly) -> Poly:
        factorials = special.gamma(context, at - a + 1) * special.gamma(context, b - at + 1)
        return at**degree * context.substitute(growth, {index: at}) * elementary.invert(context, factorials, safe=True)

    ratio, length = context.substitute(growth, {index: ONE}), b - a
    # Newton's series writes iᵏ in the basis C(i − a, s), and Σⱼ C(N, j) C(j, s) rʲ = C(N, s) rˢ (1 + r)ᴺ⁻ˢ.
    parts, difference = [], fmpq_poly([0, 1]) ** degree
    for s in range(degree + 1):
        choices = product((length - j) * fmpq(1, j + 1) for j in range(s))
        parts.append(_evaluated(difference, a) * choices * ratio**s * elementary.power(context, ratio + 1, length - s))
        difference = difference(_NEXT) - difference
    scale = context.substitute(growth, {index: a}) * elementary.invert(context, special.gamma(context, length + 1))
    missing = [*[a + step for step in range(gaps[0] or 0)], *[b - step for step in range(gaps[1] or 0)]]
    return context.reduce(add(parts) * scale - add(map(member, missing)))
