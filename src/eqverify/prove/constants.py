"""Rigorous rational bounds on closed numbers such as log 2 or e^π, from ball arithmetic."""

from __future__ import annotations

from flint import arb, fmpq

from .algebra import Atom, Poly, rational

_FUNCTIONS = {"arctan": arb.atan, "arcsin": arb.asin, "erf": arb.erf, "gamma": arb.gamma}
_UNKNOWN = arb("nan")
_GRID = 10**12


def is_closed(poly: Poly) -> bool:
    return all(atom.kind in ("pi", "exp", "log", "base", "inverse", "sin", "cos", "function") for atom in poly.inside)


def ball(poly: Poly) -> arb:
    total = arb(0)
    for monomial, coefficient in poly:
        value = arb(coefficient)
        for atom, power in monomial:
            value *= _atom(atom) ** (power if isinstance(power, int) else arb(rational(power)))
        total += value
    return total


def _atom(atom: Atom) -> arb:
    if atom.kind == "pi":
        return arb.pi()
    x = ball(atom.args[0])
    match atom.kind:
        case "exp":
            return x.exp()
        case "log":
            return abs(x).log()
        case "base":
            return abs(x)
        case "inverse":
            return 1 / x
        case "sin":
            return x.sin()
        case "cos":
            return x.cos()
    return _FUNCTIONS[atom.head](x) if atom.head in _FUNCTIONS else _UNKNOWN


def bounds(poly: Poly) -> tuple[fmpq, fmpq] | None:
    """Strict ones, on a fixed grid."""
    value = ball(poly) * _GRID
    if not abs(value) < _GRID**2:
        return None
    low, high = (end.unique_fmpz() for end in (value.lower().floor(), value.upper().ceil()))
    return None if low is None or high is None else (fmpq(low - 1, _GRID), fmpq(high + 1, _GRID))
