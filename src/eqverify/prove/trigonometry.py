"""Sines and cosines, expanded by the addition theorem into those of single monomials."""

from __future__ import annotations

from fractions import Fraction
from math import lcm
from typing import TYPE_CHECKING

from flint import fmpq

from . import elementary
from .algebra import HALF, ONE, ZERO, Atom, Monomial, Poly, constant, is_whole, partition, term
from .factoring import apart

if TYPE_CHECKING:
    from .context import Context

_Pair = tuple[Poly, Poly]
_ROOT = Fraction(1, 2)
_LARGEST_MULTIPLE = 12


def partner(context: Context, atom: Atom) -> Poly:
    """The cosine that goes with a sine atom, or the sine with a cosine."""
    return context.make("sin" if atom.kind == "cos" else "cos", None, atom.args)


def _added(context: Context, first: _Pair, second: _Pair) -> _Pair:
    (s, c), (t, d) = first, second
    return context.reduce(s * d + c * t), context.reduce(c * d - s * t)


def _multiple(context: Context, pair: _Pair, times: int) -> _Pair:
    result = ZERO, ONE
    for _ in range(abs(times)):
        result = _added(context, result, pair)
    return result if times > 0 else (-result[0], result[1])


def sin_cos(context: Context, angle: Poly) -> _Pair:
    result = ZERO, ONE
    for monomial, factor in apart(context, elementary.real(angle)):
        result = _added(context, result, _of_term(context, monomial, factor))
    return result


def _of_term(context: Context, monomial: Monomial, factor: fmpq) -> _Pair:
    turn, rest = partition(monomial, lambda atom: atom.kind == "pi")
    if turn and turn[0][1] == 1:
        if factor.q == 1 and is_whole(rest):
            return ZERO, elementary.parity(context, term(rest, factor))
        if not rest and (factor * 12).q == 1:
            two, six = (elementary.magnitude(context, constant(n), _ROOT) * fmpq(1, 4) for n in (2, 6))
            return _multiple(context, (six - two, six + two), int((factor * 12).p) % 24)
    atom = term(monomial).atom
    if atom is not None and atom.kind == "function" and factor.q == 1 and abs(factor) <= _LARGEST_MULTIPLE:
        x = atom.args[0]
        if atom.head == "arctan":
            cosine = elementary.magnitude(context, x * x + 1, -_ROOT, safe=True)
            return _multiple(context, (x * cosine, cosine), int(factor.p))
        if atom.head == "arcsin" and context.nonnegative(1 - x * x):
            return _multiple(context, (x, elementary.magnitude(context, 1 - x * x, _ROOT)), int(factor.p))
    # All multiples of one monomial are written in terms of the finest part of it that has been seen.
    parts = context.table.angles[monomial] = lcm(context.table.angles.get(monomial, 1), int(factor.q))
    times = int((factor * parts).p)
    unit = term(monomial, fmpq(1, parts))
    if abs(times) > _LARGEST_MULTIPLE:
        unit, times = term(monomial, abs(factor)), 1 if times > 0 else -1
    return _multiple(context, (context.make("sin", None, (unit,)), context.make("cos", None, (unit,))), times)


def inverse_function(context: Context, name: str, x: Poly) -> Poly:
    """arcsin, arccos or arctan."""
    pi = context.table.atom("pi").poly
    if name == "arccos":
        return pi * HALF - inverse_function(context, "arcsin", x)
    x = apart(context, elementary.real(x))
    if not x:
        return ZERO
    if x.terms[x.leading] < 0:
        return -inverse_function(context, name, -x)
    if all(atom.kind == "base" and atom.args[0].number is not None for atom in x.atoms):
        for part in (2, 3, 4, 6):
            sine, cosine = sin_cos(context, pi * fmpq(1, part))
            if sine == (x if name == "arcsin" else context.reduce(x * cosine)):
                return pi * fmpq(1, part)
    if name == "arctan" and len(x) == 1 and all(power < 0 for _, power in x.leading) and x.leading:
        return pi * elementary.sign(context, x) * HALF - inverse_function(context, name, context.reduce(x**-1))
    return context.make("function", name, (x,))
