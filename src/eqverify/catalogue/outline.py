"""A quick test that two terms say the same thing in the same words.

It forgives the order and grouping of sums and products, where a constant factor stands, and the names of bound
indices. Defined names stay folded, so it costs next to nothing; what it cannot settle goes to the prover.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.sizes import tidy_size, whole
from ..core.terms import Symbol, Term
from ..core.tree import canonical, map_children, substitute
from .names import is_shown

_Factors = list[tuple[Term, int]]


def same_outline(left: Term, right: Term) -> bool:
    """If so, they have equal values wherever both are defined."""
    return left == right or _tidy(canonical(_folded(left))) == _tidy(canonical(_folded(right)))


def _folded(term: Term) -> Term:
    match term:
        case t.Named(label, value):
            return _folded(label if is_shown(term) else value)
        case t.Recur(member):
            return _folded(member)
        case t.Stack(t.Over(index, low, high, None), body, direction) if low and high and low != t.ZERO:
            over = t.Over(index, t.ZERO, tidy_size(t.Add((high, t.Neg(low)))))
            shift: Mapping[Symbol, Term] = {index: t.Add((t.Var(index), low))}
            return t.Stack(over, substitute(_folded(body), shift), direction)
    return map_children(term, _folded)


def _tidy(term: Term) -> Term:
    """Equal terms are one object, so sorting by address gives equal collections the same order."""
    summands = _summands(term, Fraction(1))
    parts = [t.Mul((t.Num(scale), *_collected(factors))) for scale, factors in summands]
    return t.Add(tuple(sorted(parts, key=id)))


def _collected(factors: Iterable[tuple[Term, int]]) -> list[Term]:
    powers: dict[Term, int] = {}
    for base, exponent in factors:
        powers[base] = powers.get(base, 0) + exponent
    return sorted((t.Pow(base, t.number(exponent)) for base, exponent in powers.items()), key=id)


def _summands(term: Term, sign: Fraction) -> list[tuple[Fraction, _Factors]]:
    match term:
        case t.Add(parts):
            return [summand for part in parts for summand in _summands(part, sign)]
        case t.Neg(operand):
            return _summands(operand, -sign)
    scale, factors = _factors(term)
    return [(sign * scale, factors)]


def _factors(term: Term) -> tuple[Fraction, _Factors]:
    match term:
        case t.Num(value):
            return value, []
        case t.Neg(operand):
            scale, factors = _factors(operand)
            return -scale, factors
        case t.Mul(parts):
            scale, factors = Fraction(1), []
            for more, others in map(_factors, parts):
                scale, factors = scale * more, factors + others
            return scale, factors
        case t.Div(top, bottom):
            (scale, above), (divisor, below) = _factors(top), _factors(bottom)
            if divisor:
                return scale / divisor, above + [(base, -exponent) for base, exponent in below]
        case t.Pow(base, t.Num() as exponent) if (times := whole(exponent)) and _factors(base)[0] == 1:
            return Fraction(1), [(inner, power * times) for inner, power in _factors(base)[1]]
        case t.MatMul():
            scalars, chain = _chain(term)
            scale, factors = _factors(t.Mul(tuple(scalars)))
            return scale, [*factors, (t.MatMul(tuple(map(_tidy, chain))), 1)]
        case t.Add():
            return Fraction(1), [(_tidy(term), 1)]
        case t.Derivative(body, variable):
            term = t.Derivative(body, variable)
    return Fraction(1), [(map_children(term, _tidy), 1)]


def _chain(term: Term) -> tuple[list[Term], list[Term]]:
    """A matrix product's scalar factors, and its arrays in order."""
    if isinstance(term, t.Mul) and len(arrays := [part for part in term.factors if shape_of(part)]) == 1:
        scalars, chain = _chain(arrays[0])
        return [part for part in term.factors if not shape_of(part)] + scalars, chain
    if not isinstance(term, t.MatMul):
        return [], [term]
    parts = [_chain(factor) for factor in term.factors]
    return [scalar for scalars, _ in parts for scalar in scalars], [array for _, chain in parts for array in chain]
