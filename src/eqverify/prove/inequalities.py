"""Inequalities that linear reasoning does not settle: by squares, by bounds on one atom, and by tangent lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from . import elementary, sums
from .algebra import ONE, ZERO, Atom, Exponent, Poly, add, over, product, term
from .factoring import factor
from .facts import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE
from .signs import rows_about

if TYPE_CHECKING:
    from .context import Context
    from .deciding import Search

_MOST_TERMS = 40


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
    if any(deeper.holds(bound, signs) for bound in _by_logarithms(context, poly)):
        return True
    core = _core(context, poly, signs)
    if core != poly and deeper.holds(core, signs):
        return True
    simpler = (elementary.monotone_core(context, poly) or _squared(context, poly)) if core == poly else None
    if simpler is not None and deeper.holds(simpler, signs):
        return True
    return _by_square(search, poly, signs) or _by_bounds(deeper, poly, signs)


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
    logs = [atom for atom in poly.atoms if atom.kind == "log" and atom.args[0].has("sum")]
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
    if atom.kind == "exp":
        yield 1, atom.args[0] + 1, False
    if atom.kind == "log" and context.positive(atom.args[0]):
        yield -1, atom.args[0] - 1, False
        yield 1, 1 - elementary.invert(context, atom.args[0]), False


def _by_bounds(search: Search, poly: Poly, signs: int) -> bool:
    """What is linear or concave in an atom is least at one of that atom's bounds."""
    context = search.context
    for atom in reversed(poly.atoms):
        powers = poly.by_power(atom)
        if atom.kind == "exp" and len(powers) == 2 and 0 in powers:
            (power,) = set(powers) - {0}
            tangent = elementary.log(context, term(((atom, power),))) + 1
            if context.nonnegative(powers[power]) and search.holds(
                context.reduce(powers[0] + powers[power] * tangent), signs
            ):
                return True
        if not set(powers) <= {0, 1, 2} or (2 in powers and not context.nonnegative(-powers[2])):
            continue
        slope = context.signs(powers.get(1, ZERO)) if 2 not in powers else NONZERO
        sides = [side for side, bit in ((1, POSITIVE), (-1, NEGATIVE)) if slope & bit]
        limits = list(_limits(context, atom))

        def enough(
            side: int,
            powers: dict[Exponent, Poly] = powers,
            limits: list[tuple[int, Poly, bool]] = limits,
            slope: int = slope,
        ) -> bool:
            return any(
                search.holds(
                    context.reduce(add(part * bound ** int(power) for power, part in powers.items())),
                    NONNEGATIVE if strict and slope in (POSITIVE, NEGATIVE) else signs,
                )
                for end, bound, strict in limits
                if end == side
            )

        if sides and all(any(end == side for end, _, _ in limits) for side in sides) and all(map(enough, sides)):
            return True
    return False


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
        if not context.nonnegative(weight * side) or not context.positive(atom.args[0]):
            return None
        factor = elementary.invert(context, atom.args[0]) if side == 1 else atom.args[0]
        groups[weight * side] = groups.get(weight * side, ONE) * factor
    return context.reduce(rest + add(weight * (1 - ratio) for weight, ratio in groups.items())) if groups else None


def _by_logarithms(context: Context, poly: Poly) -> Iterator[Poly]:
    """Lower bounds by the tangent of the logarithm, under the sum as well: this is Gibbs' inequality."""
    if (bound := _tangents(context, poly)) is not None:
        yield bound
    scales = [ONE, *[atom.poly for atom in poly.atoms if atom.kind == "log" and atom.args[0].number is not None]]
    found = [atom for atom in poly.atoms if atom.kind == "sum" and len(atom.bound) == 1 and atom.args[0].has("log")]
    if not found or any(atom.bound != found[0].bound for atom in found):
        return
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
    # Logarithms outside the sum move inside, if the weights there add up to 1.
    for weight in body.by_part(lambda atom: atom.kind == "log").values():
        if rest.has("log") and sums.total(context, indices, weight) == ONE:
            body, rest = body + weight * rest, ZERO
    if (bound := _tangents(context, context.reduce(body))) is not None:
        yield rest + sums.total(context, indices, bound)
