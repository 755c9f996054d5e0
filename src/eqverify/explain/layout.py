"""Where each factor of a product goes on the page: 2/m in front of a sum, and (p − q)/τ as one fraction."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from ..core import terms as t
from ..core.shapes import is_column
from ..core.terms import ONE, ZERO, Term, number
from .ink import shows
from .keys import exponent_of, with_exponent

Power = tuple[Term, Fraction]


def _places(value: Fraction) -> int | None:
    """The decimal places of a number such as 0.044715, which nobody would write as a fraction."""
    if value.denominator < 100 or value.denominator % 5:
        return None
    return next((places for places in range(1, 13) if 10**places % value.denominator == 0), None)


def constant(value: Fraction) -> Term:
    return arrange(value, (), ())


def raised(base: Term, exponent: Fraction) -> Term:
    if exponent == 1:
        return base
    if inner := exponent_of(base):
        return with_exponent(base, _scaled(exponent, inner))
    return t.Apply("sqrt", (base,)) if exponent == Fraction(1, 2) else t.Pow(base, constant(exponent))


def _scaled(factor: Fraction, term: Term) -> Term:
    def times(value: int, part: Term) -> Term:
        rest = part.factors if isinstance(part, t.Mul) else () if part == ONE else (part,)
        return _joined([number(value), *rest] if value != 1 else rest)

    top, bottom = (term.numerator, term.denominator) if isinstance(term, t.Div) else (term, ONE)
    top, bottom = times(abs(factor.numerator), top), times(factor.denominator, bottom)
    size = top if bottom == ONE else t.Div(top, bottom)
    return t.Neg(size) if factor < 0 else size


def _joined(factors: Sequence[Term]) -> Term:
    return t.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else ONE


def _rank(factor: Term) -> int:
    """Constants and plain letters lead; operators that reach to the right come last."""
    base = factor.base if isinstance(factor, t.Pow) and isinstance(factor.exponent, t.Num) else factor
    if isinstance(base, t.Num | t.Const) or (isinstance(base, t.Var) and not base.indices):
        return 0
    if isinstance(factor, t.Apply) and factor.function == "log":
        return 2
    return 4 if isinstance(factor, t.Derivative) else 3 if isinstance(factor, t.Big | t.Integral) else 1


def _is_tall(term: Term) -> bool:
    return shows(term, lambda part: isinstance(part, t.Div | t.Big | t.Derivative | t.Cases | t.Integral))


@lru_cache(maxsize=1 << 11)
def arrange(coefficient: Fraction, powers: tuple[Power, ...], chain: tuple[Term, ...]) -> Term:
    if not coefficient:
        return ZERO
    if coefficient < 0:
        return t.Neg(arrange(-coefficient, powers, chain))
    above = sorted((raised(base, e) for base, e in powers if e > 0 or exponent_of(base)), key=_rank)
    for factor in list(above):  # p(1 − p), never (1 − p)p
        if (complement := t.Add((ONE, t.Neg(factor)))) in above:
            above.remove(factor)
            above.insert(above.index(complement), factor)
    below = sorted((raised(base, -e) for base, e in powers if e < 0 and not exponent_of(base)), key=_rank)
    arrays = [t.MatMul(chain)] if len(chain) > 1 else list(chain)
    lead: list[Term] = []
    if places := _places(coefficient):
        lead = [t.Num(coefficient, places)]
    elif coefficient.numerator != 1:
        lead = [number(coefficient.numerator)]
    if coefficient.denominator == 1 or places:
        if not below:
            return _joined([*lead, *above, *arrays])
    elif not below and (arrays or len(above) > 1 or any(_is_tall(f) or isinstance(f, t.MatMul) for f in above)):
        sizes = [factor for factor in above if isinstance(factor, t.Var) and factor.symbol.domain == "size"]
        rest = [factor for factor in above if factor not in sizes]
        return _joined([t.Div(_joined([*lead, *sizes]), number(coefficient.denominator)), *rest, *arrays])
    else:
        below.insert(0, number(coefficient.denominator))
    summed = [
        any(shows(part, lambda one: isinstance(one, t.Big)) for part in side) for side in (below, [*above, *chain])
    ]
    if all(summed) and len(chain) < 2 and not any(isinstance(factor, t.Derivative) for factor in (*above, *chain)):
        return t.Div(_joined([*lead, *above, *arrays]), _joined(below))  # a weighted mean is one fraction
    if chain and not lead and not above and not any(map(_is_tall, chain)):
        long = any(isinstance(factor, t.Add) for factor in below) and not any(isinstance(c, t.Add) for c in chain)
        if long or (len(chain) == 1 and is_column(chain[0])):
            return t.Div(arrays[0], _joined(below))
    brackets = bool(lead or arrays) and not any(map(_is_tall, below)) and not any(isinstance(b, t.Add) for b in below)
    outside = [
        factor
        for factor in above
        if _rank(factor) > 2 or (isinstance(factor, t.Add) and (brackets or _is_tall(factor)))
    ]
    top = [*lead, *(factor for factor in above if factor not in outside)]
    return _joined([t.Div(_joined(top), _joined(below)), *outside, *arrays])
