"""Common denominators, irreducible factors and partial fractions."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import gcd, lcm
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from .algebra import Atom, Exponent, Monomial, Poly, Table, add, constant, over, partition, raised, term

if TYPE_CHECKING:
    from .context import Context

Factors = list[tuple[Poly, Exponent]]

_HIGHEST_DEGREE = 40
_MOST_TERMS = 400


def primitive(poly: Poly) -> tuple[fmpq, Poly]:
    """(c, P) with poly = c·P, where P has coprime whole coefficients and a positive leading one."""
    if poly.atom is not None:
        return fmpq(1), poly
    if len(poly.terms) == 1:
        ((monomial, content),) = poly.terms.items()
        return content, term(monomial)
    factors = poly.terms.values()
    content = fmpq(gcd(*[int(factor.p) for factor in factors]), lcm(*[int(factor.q) for factor in factors]))
    if poly.terms[poly.leading] < 0:
        content = -content
    return content, poly if content == 1 else poly * (1 / content)


def common_monomial(poly: Poly) -> Monomial:
    """Each atom to the lowest power at which it occurs, counting absence as the power 0."""
    if len(poly.terms) == 1:
        return next(iter(poly.terms))
    rows = [dict(monomial) for monomial in poly.terms]
    lowest = [(atom, min([row.get(atom, 0) for row in rows])) for atom in poly.atoms]
    return tuple([(atom, power) for atom, power in lowest if power])


def together(context: Context, poly: Poly) -> tuple[Poly, Factors]:
    """A numerator with no `inverse` atom at the top level, and the denominators with their negative powers."""
    below: Factors = []
    while inverses := [atom for atom in poly.atoms if atom.kind == "inverse"]:
        powers = poly.by_power(inverses[-1])
        divisor, highest = inverses[-1].args[0], max(powers)
        poly = add(part * divisor ** int(highest - power) for power, part in powers.items())
        context.table.spend(len(poly))
        below.append((divisor, -highest))
    return context.reduce(poly) if below else poly, below


def numerator(context: Context, poly: Poly) -> Poly:
    """A polynomial with no division at the top level that vanishes exactly where `poly` does."""
    for _ in range(4):
        poly = together(context, poly)[0]
        below = tuple([factor for factor in common_monomial(poly) if factor[1] < 0])
        if not below:
            break
        poly = context.reduce(poly * term(raised(below, -1)))
    return poly


def factor(context: Context, poly: Poly) -> tuple[fmpq, Factors]:
    """A constant, and powers of atoms and of irreducible polynomials. The constant is 0 for the zero polynomial."""
    poly, below = together(context, poly)
    if not poly:
        return fmpq(0), []
    common = common_monomial(poly)
    content, irreducibles = _irreducibles(context.table, poly * term(raised(common, -1)) if common else poly)
    powers: dict[Poly, Exponent] = {}
    for part, power in [*[(atom.poly, power) for atom, power in common], *irreducibles, *below]:
        powers[part] = powers.get(part, 0) + power
    return content, [(part, power) for part, power in powers.items() if power]


def _irreducibles(table: Table, poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    if len(poly) == 1:
        return poly.offset, []
    if poly not in table.factored:
        table.spend(len(poly))
        content, core = primitive(poly)
        parts = [primitive(part)[1] for part in _split(core)]
        table.factored[poly] = content, [(part, parts.count(part)) for part in dict.fromkeys(parts)]
    return table.factored[poly]


def _split(poly: Poly) -> list[Poly]:
    """The irreducible factors, up to constants, of a polynomial that no atom divides."""
    powers: dict[Atom, list[Exponent]] = {}
    for monomial in poly.terms:
        for atom, power in monomial:
            powers.setdefault(atom, []).append(power)
    # a·m + b, for a monomial m that shares no atom with b, is irreducible.
    if any(found == [1] for found in powers.values()) or len(poly) > _MOST_TERMS:
        return [poly]
    atoms = sorted(powers)
    scales = [lcm(*[power.denominator for power in powers[atom]]) for atom in atoms]
    if any(max(powers[atom]) * scale > _HIGHEST_DEGREE for atom, scale in zip(atoms, scales, strict=True)):
        return [poly]
    rows = {}
    for monomial, coefficient in poly:
        row = dict(monomial)
        rows[tuple([int(row.get(atom, 0) * scale) for atom, scale in zip(atoms, scales, strict=True)])] = coefficient
    _, found = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex").from_dict(rows).factor()

    def monomial_of(degrees: tuple[int, ...]) -> Monomial:
        listed = zip(atoms, degrees, scales, strict=True)
        return raised(tuple([(atom, Fraction(int(degree), scale)) for atom, degree, scale in listed if degree]), 1)

    parts = [(Poly({monomial_of(row): value for row, value in part.terms()}), int(power)) for part, power in found]
    return sorted([part for part, power in parts for _ in range(power)], key=lambda part: part.key)


def prime_powers(value: fmpq) -> list[tuple[Poly, int]]:
    """|value| as a product of powers. A number that is too large to factor at once is left whole."""

    def primes(whole: fmpz) -> list[tuple[fmpz, int]]:
        return list(whole.factor() if whole.bit_length() <= 64 else whole.factor_smooth(12))

    above = [(constant(int(prime)), int(power)) for prime, power in primes(abs(value.p))]
    return above + [(constant(int(prime)), -int(power)) for prime, power in primes(value.q)]


def _is_unit(atom: Atom) -> bool:
    """Never zero, whatever is assumed."""
    return atom.kind in ("exp", "pi") or (atom.kind == "entry" and getattr(atom.head, "domain", "") == "size")


def divide_once(monomial: Monomial, divisor: Poly, movable: Callable[[Atom], object]) -> tuple[Poly, Poly] | None:
    """(q, r) with monomial = q·divisor + r, where r is simpler in the divisor's largest movable atom, if possible."""
    pivots = [atom for atom in divisor.atoms if movable(atom)]
    if not pivots:
        return None
    have = dict(monomial)
    power = have.get(pivots[-1], 0)
    if not power:
        return None
    chosen = [m for m in divisor.terms if dict(m).get(pivots[-1], 0) == 0] if power < 0 else list(divisor.terms)
    if power < 0 and len(chosen) != 1:
        return None
    end = max(chosen, key=lambda m: (partition(m, movable)[0][::-1], m[::-1]))
    for atom, needed in end:
        if have.get(atom, 0) < needed and (atom is pivots[-1] or not _is_unit(atom)):
            return None
    quotient = term(over(monomial, end), 1 / divisor.terms[end])
    return quotient, term(monomial) - quotient * divisor


def apart(context: Context, poly: Poly, movable: Callable[[Atom], object] = bool) -> Poly:
    """Divide each numerator by its denominators as far as it goes, so that equal fractions tend to look alike."""
    done: list[Poly] = []
    while any(atom.kind == "inverse" for monomial in poly.terms for atom, _ in monomial):
        context.table.spend(len(poly))
        pending: list[Poly] = []
        for monomial, coefficient in poly:
            for atom, _ in monomial:
                if atom.kind == "inverse" and (step := divide_once(monomial, atom.args[0], movable)):
                    pending.append((step[0] * atom.poly**-1 + step[1]) * coefficient)
                    break
            else:
                done.append(term(monomial, coefficient))
        poly = context.reduce(add(pending))
    return add([poly, *done]) if done else poly
