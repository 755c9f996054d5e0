"""The laws of exponents, for bases whose sign is unknown, as in a likelihood written without hypotheses.

Each is used only in the direction in which it cannot leave the domain: wherever xᵃ and xᵇ are defined, so is xᵃ⁺ᵇ,
since a negative base makes both exponents whole. That fails for (xᵃ)ᵇ = xᵃᵇ, which is therefore not here.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.sizes import count, whole
from ..core.terms import Term
from ..core.tree import bare, canonical, free_symbols, rewrite, unfold, walk
from .problems import infinite, is_real, never_empty

_Power = tuple[Term, Term]


def merged(claim: Term) -> Term:
    """The claim with the powers in each product gathered: first those of one base, then those of one exponent."""
    parts = list(walk(claim))
    # An extremum is taken over its objective's domain, which must not grow.
    if not any(map(_is_general, parts)) or any(isinstance(part, t.Optimum) or not is_real(part) for part in parts):
        return claim
    return rewrite(unfold(claim), _merge)


def _is_general(term: Term) -> bool:
    return isinstance(term, t.Pow) and bare(term.base) != t.Const("e") and bool(free_symbols(term.exponent))


def _merge(term: Term) -> Term:
    is_product = isinstance(term, t.Mul | t.Div) or (isinstance(term, t.Big) and term.operator == "prod")
    if not is_product or shape_of(term) or not any(map(_is_general, walk(term))):
        return term
    by_base: dict[Term, list[_Power]] = {}
    for base, exponent in _powers(term):
        by_base.setdefault(canonical(base), []).append((base, exponent))
    by_exponent: dict[Term, list[Term]] = {}
    plain: list[Term] = []
    for group in by_base.values():
        exponents = tuple(exponent for _, exponent in group)
        if any(map(free_symbols, exponents)):
            by_exponent.setdefault(t.Add(exponents) if len(group) > 1 else exponents[0], []).append(group[0][0])
        else:
            plain += [t.Pow(*power) for power in group]
    general = [
        t.Pow(t.Mul(tuple(bases)) if len(bases) > 1 else bases[0], power) for power, bases in by_exponent.items()
    ]
    return t.Mul((*plain, *general))


def _powers(term: Term) -> Iterator[_Power]:
    """Bases and exponents. A constant fraction stays inside its base: (−8)^{1/3} is defined, but not (−8)^{a + 1/3}."""
    match term:
        case t.Mul(factors):
            for factor in factors:
                yield from _powers(factor)
        case t.Div(top, bottom):
            yield from _powers(top)
            yield from ((base, t.Neg(exponent)) for base, exponent in _powers(bottom))
        case t.Pow(base, exponent) if free_symbols(exponent) or whole(exponent) is not None:
            yield base, exponent
        case t.Big("prod", over, body) if over.low and over.high and not (infinite(over.low) or infinite(over.high)):
            yield from (_multiplied(over, *power) for power in _powers(body))
        case _:
            yield term, t.ONE


def _multiplied(over: t.Over, base: Term, exponent: Term) -> _Power:
    """Over an empty range nothing need be defined, so a factor leaves the product only if the range has a member."""
    assert over.low and over.high
    if over.where is None and never_empty(over.low, over.high):
        if over.symbol not in free_symbols(base):
            moves = over.symbol in free_symbols(exponent)
            return base, t.Big("sum", over, exponent) if moves else t.Mul((count(over.low, over.high), exponent))
        if over.symbol not in free_symbols(exponent):
            return t.Big("prod", over, base), exponent
    return t.Big("prod", over, t.Pow(base, exponent)), t.ONE
