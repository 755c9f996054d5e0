"""The algebraic relations that hold among atoms by their nature."""

from __future__ import annotations

from math import floor
from typing import TYPE_CHECKING

from . import elementary, trigonometry
from .algebra import ZERO, Atom, Exponent, Monomial, Poly, exponent, over, term
from .factoring import divide_once

if TYPE_CHECKING:
    from .context import Context

_RELATED = frozenset(("inverse", "reciprocal", "sign", "zero", "base", "parity", "imaginary", "cos"))
_VANISHING = frozenset(("reciprocal", "sign", "base", "log"))


def step(context: Context, monomial: Monomial) -> Poly | None:
    """The monomial after one relation is applied; None if none applies."""
    for place, (atom, power) in enumerate(monomial):
        if atom.kind in _RELATED:
            rest = monomial[:place] + monomial[place + 1 :]
            if (alone := _power(context, atom, power)) is not None:
                return alone * term(rest)
            if atom.kind == "zero" and (result := _where_zero(atom, rest)) is not None:
                return result
            if atom.kind == "reciprocal" and (division := divide_once(rest, atom.args[0], bool)):
                cancelled = 1 - elementary.zero(context, atom.args[0]) if power == 1 else atom.poly ** int(power - 1)
                return division[0] * cancelled + division[1] * atom.poly ** int(power)
    return None


def _power(context: Context, atom: Atom, power: Exponent) -> Poly | None:
    """A simpler form of one atom's power. Under a negative power, the atom is known not to be zero."""
    if atom.kind == "base":
        if 0 < power < 1:
            return None
        whole, size = floor(power), elementary.absolute(context, atom.args[0])
        size = size if whole > 0 else elementary.invert(context, size, safe=True)
        return size ** abs(whole) * term(((atom, exponent(power - whole)),) if power != whole else ())
    if power == 1:
        return None
    count = int(power)
    match atom.kind:
        case "inverse" | "reciprocal" if count < 0:
            return atom.args[0] ** -count
        case "zero":
            return atom.poly
        case "sign":
            return atom.poly if count % 2 else 1 - elementary.zero(context, atom.args[0])
        case "parity":
            return atom.poly ** (count % 2)
        case "imaginary":
            return atom.poly ** (count % 2) * (-1 if count // 2 % 2 else 1)
        case "cos" if count > 1:
            return (1 - trigonometry.partner(context, atom) ** 2) * atom.poly ** (count - 2)
    return None


def _where_zero(atom: Atom, rest: Monomial) -> Poly | None:
    """[P = 0] times a monomial: P may be taken for 0 in the monomial."""
    divisor = atom.args[0]
    for other, power in rest:
        if (other.kind in _VANISHING and other.args[0] == divisor) or (power < 0 and other is divisor.atom):
            return ZERO
    leading, have = divisor.leading, dict(rest)
    if any(have.get(other, 0) < power for other, power in leading):
        return None
    return (term(rest) - term(over(rest, leading), 1 / divisor.terms[leading]) * divisor) * atom.poly
