"""Inequalities that linear reasoning does not settle: by squares, by bounds on one atom, and by tangent lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from . import elementary, sums
from .algebra import ONE, ZERO, Atom, Exponent, Poly, add, over, partition, product, term
from .factoring import common_monomial, factor
from .facts import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE
from .signs import rows_about

if TYPE_CHECKING:
    from .context import Context
    from .deciding import Search

_MOST_TERMS = 40


def by_tangents(search: Search, poly: Poly, signs: int) -> bool:
    if not search.estimates or signs in (NULL, NONZERO) or not poly.has("log") or poly.has("imaginary"):
        return False
    deeper = replace(search, estimates=search.estimates - 1, inductions=0)
    bounds = (way(search.context, poly if signs & POSITIVE else -poly) for way in (_tangents_under_sum, _tangents))
    return any(bound is not None and deeper.holds(bound, POSITIVE | (signs & NULL)) for bound in bounds)


def holds(search: Search, poly: Poly, signs: int) -> bool:
    if not search.estimates or len(poly) > _MOST_TERMS or poly.has("imaginary"):
        return False
    if signs == NONZERO:
        return holds(search, poly, POSITIVE) or holds(search, -poly, POSITIVE)
    if signs in (NEGATIVE, NONPOSITIVE):
        poly, signs = -poly, POSITIVE | (signs & NULL)
    context = search.context
    if not context.signs(poly) & signs:
        return False
    deeper = replace(search, estimates=search.estimates - 1, inductions=0)
    if (exponentiated := _exponentiated(context, poly)) is not None and deeper.holds(exponentiated, signs):
        return True
    core = _core(context, poly, signs)
    if core != poly and deeper.holds(core, signs):
        return True
    simpler = (elementary.monotone_core(context, poly) or _squared(context, poly)) if core == poly else None
    if simpler is not None and deeper.holds(simpler, signs):
        return True
    if _by_square(search, poly, signs) or _by_exponential(deeper, poly, signs):
        return True
    return any(_by_bounds(deeper, poly, signs, atom) for atom in reversed(poly.atoms))


def cleared(context: Context, poly: Poly) -> Poly:
    """Multiplied by the positive sums that it is divided by."""
    below = [
        (a, -power) for a, power in common_monomial(poly) if power < 0 and a.kind == "sum" and context.positive(a.poly)
    ]
    return poly * term(tuple(below)) if below else poly


def _core(context: Context, poly: Poly, signs: int) -> Poly:
    """Without the factors that cannot spoil the sign."""
    content, factors = factor(context, poly)
    parts = [ONE if content > 0 else -ONE]
    for part, power in factors:
        known = context.signs(part)
        if (known & NONZERO == NONZERO and power % 2) or (known & NULL and not signs & NULL):
            parts.append(part if power % 2 else part * part)
        elif known & NEGATIVE and power % 2:
            parts.append(-ONE)
    result = context.reduce(product(parts))
    return poly if len(factors) == 1 and factors[0][1] == 1 and len(result) == len(poly) else result


def _exponentiated(context: Context, poly: Poly) -> Poly | None:
    """eᵃ − eᵇ for a − b, if that removes the logarithm of a sum."""
    logs = [atom for atom in poly.atoms if atom.kind == "log" and (len(atom.args[0]) > 1 or atom.args[0].has("sum"))]
    if not logs or any(abs(poly.terms.get(((atom, 1),), 0)) != 1 for atom in logs):
        return None
    above = Poly({monomial: value for monomial, value in poly if value > 0})
    return elementary.exp(context, above) - elementary.exp(context, above - poly)


def _squared(context: Context, poly: Poly) -> Poly | None:
    """a² − b² for a − b, where a ≥ 0, and squaring removes a root: if that is not negative, neither is a − b."""
    if not any(atom.kind == "base" for atom in poly.atoms):
        return None
    above = Poly({monomial: value for monomial, value in poly if context.nonnegative(term(monomial, value))})
    result = context.reduce(above * above - (above - poly) ** 2)
    roots = [sum(any(atom.kind == "base" for atom, _ in monomial) for monomial in p.terms) for p in (result, poly)]
    return result if roots[0] < roots[1] else None


def _by_square(search: Search, poly: Poly, signs: int) -> bool:
    """Complete the square in one atom: a·x² + b·x + c has the sign of 4ac − b² at least, if a > 0."""
    context = search.context
    for atom in poly.atoms:
        powers = poly.by_power(atom)
        top: Exponent = max(powers)
        half = Fraction(top, 2)
        if min(powers) < 0 or not top or not set(powers) <= {0, half, top} or atom.kind == "sum":
            continue
        a, b, c = powers[top], powers.get(half, ZERO), powers.get(0, ZERO)
        if top % 2 and not context.nonnegative(atom.poly):
            continue
        rest = context.reduce(a * c * 4 - b * b)
        if context.positive(a) and len(rest.atoms) < len(poly.atoms):
            deeper = replace(search, estimates=search.estimates - (len(poly.atoms) > 6), inductions=0, openings=0)
            return deeper.holds(rest, signs)
    return False


def _limits(context: Context, atom: Atom) -> Iterator[tuple[int, Poly, bool]]:
    """(side, bound, strict) for the bounds of an atom: side 1 from below, −1 from above."""
    for row, strict in rows_about(context, atom):
        if (line := row.linear_in(atom)) and (slope := line[0].number):
            yield 1 if slope > 0 else -1, -line[1] * (1 / slope), strict
    if atom.kind == "sin" and context.nonnegative(atom.args[0]):
        yield -1, atom.args[0], False
    if atom.kind == "log" and context.positive(atom.args[0]):
        yield -1, atom.args[0] - 1, False
        yield 1, 1 - elementary.invert(context, atom.args[0]), False


def _by_exponential(search: Search, poly: Poly, signs: int) -> bool:
    """eˣ ≥ 1 + x."""
    context = search.context
    for monomial, coefficient in poly:
        growth, rest = partition(monomial, lambda atom: atom.kind == "exp")
        if growth and context.nonnegative(weight := term(rest, coefficient)):
            excess = term(growth) - elementary.log(context, term(growth)) - 1
            if search.holds(context.reduce(poly - weight * excess), signs):
                return True
    return False


def _by_bounds(search: Search, poly: Poly, signs: int, atom: Atom) -> bool:
    """What is linear or concave in an atom is least at one of that atom's bounds."""
    context, powers = search.context, poly.by_power(atom)
    if not set(powers) <= {0, 1, 2} or (2 in powers and not context.nonnegative(-powers[2])):
        return False
    slope = ANY if 2 in powers else context.signs(powers.get(1, ZERO))
    limits = list(_limits(context, atom))
    ends = [
        [limit for limit in limits if limit[0] == side] for side, bit in ((1, POSITIVE), (-1, NEGATIVE)) if slope & bit
    ]

    def holds_at(bound: Poly, strict: bool) -> bool:
        value = context.reduce(add(part * bound ** int(power) for power, part in powers.items()))
        return search.holds(value, NONNEGATIVE if strict and slope in (POSITIVE, NEGATIVE) else signs)

    return bool(ends) and all(ends) and all(any(holds_at(*limit[1:]) for limit in end) for end in ends)


def _tangents(context: Context, poly: Poly) -> Poly | None:
    """A lower bound without logarithms, from w·log r ≥ w(1 − 1/r) for w ≥ 0 and −w·log r ≥ w(1 − r)."""
    groups: dict[Poly, Poly] = {}
    rest = ZERO
    for part, weight in poly.by_part(lambda atom: atom.kind == "log").items():
        atom = term(part).atom
        if atom is None:
            rest += term(part) * weight
            continue
        side = 1 if context.nonnegative(weight) else -1
        if not context.nonnegative(weight * side) or not context.nonzero(atom.args[0]):
            return None
        size = elementary.absolute(context, atom.args[0])
        factor = elementary.invert(context, size) if side == 1 else size
        groups[weight * side] = groups.get(weight * side, ONE) * factor
    return context.reduce(rest + add(weight * (1 - ratio) for weight, ratio in groups.items())) if groups else None


def _tangents_under_sum(context: Context, poly: Poly) -> Poly | None:
    """The same bound, summand by summand. This gives Gibbs' inequality, and Jensen's for the logarithm."""
    scales = [ONE, *[atom.poly for atom in poly.atoms if atom.kind == "log" and atom.args[0].number is not None]]
    found = [atom for atom in poly.atoms if atom.kind == "sum" and len(atom.bound) == 1 and atom.args[0].has("log")]
    if not found or any(atom.bound != found[0].bound for atom in found):
        return None
    if len(scales) == 2 and min(poly.by_power(scales[1].atoms[0])) == -1:
        poly = poly * scales[1]  # logarithms to another base
    body, rest = ZERO, ZERO
    for monomial, coefficient in poly:
        opened = next((atom for atom, power in monomial if atom in found and power == 1), None)
        if opened is None:
            rest += term(monomial, coefficient)
        else:
            body += opened.args[0] * term(over(monomial, ((opened, 1),)), coefficient)
    indices = found[0].bound
    # Logarithms outside the sum move inside, if the weights there add up to a number.
    for weight in body.by_part(lambda atom: atom.kind == "log").values():
        if rest.has("log") and (mass := sums.total(context, indices, weight).number):
            body, rest = body + weight * rest * (1 / mass), ZERO
    bound = _tangents(context, context.reduce(body))
    return None if bound is None else rest + sums.total(context, indices, bound)
