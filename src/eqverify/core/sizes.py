"""Arithmetic on sizes and indices, in a normal form, so that equal sizes are equal terms."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from .terms import ONE, Add, Mul, Named, Neg, Num, Term, Var, number

_Polynomial = dict[tuple[Term, ...], Fraction]


def _polynomial(term: Term) -> _Polynomial:
    match term:
        case Num(value):
            return {(): value}
        case Named(_, value):
            return _polynomial(value)
        case Var(symbol, indices) if indices:
            return {(Var(symbol, tuple(map(tidy_size, indices))),): Fraction(1)}
        case Neg(operand):
            return {monomial: -factor for monomial, factor in _polynomial(operand).items()}
        case Add(terms):
            total: _Polynomial = {}
            for part in terms:
                for monomial, factor in _polynomial(part).items():
                    total[monomial] = total.get(monomial, 0) + factor
            return total
        case Mul(factors):
            product: _Polynomial = {(): Fraction(1)}
            for part in factors:
                before, product, after = product, {}, _polynomial(part)
                for left, a in before.items():
                    for right, b in after.items():
                        monomial = tuple(sorted(left + right, key=repr))
                        product[monomial] = product.get(monomial, 0) + a * b
            return product
    return {(term,): Fraction(1)}


@lru_cache(maxsize=4096)
def tidy_size(term: Term) -> Term:
    """Multiply out and collect: (n + 1) − 1 is n."""
    monomials = sorted(_polynomial(term).items(), key=lambda item: (not item[0], item[1] < 0, repr(item[0])))
    terms: list[Term] = []
    for monomial, factor in monomials:
        if factor:
            factors = monomial if abs(factor) == 1 and monomial else (number(abs(factor)), *monomial)
            product = factors[0] if len(factors) == 1 else Mul(factors)
            terms.append(product if factor > 0 else Neg(product))
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else number(0)


def same_size(left: Term, right: Term) -> bool:
    return left == right or tidy_size(left) == tidy_size(right)


def count(low: Term, high: Term) -> Term:
    """How many integers lie from `low` to `high`, if `high ≥ low − 1`."""
    return tidy_size(Add((high, Neg(low), ONE)))


@lru_cache(maxsize=1024)
def whole(term: Term) -> int | None:
    """The value of a size that is a literal integer."""
    match tidy_size(term):
        case Num(value) if value.denominator == 1:
            return int(value)
        case Neg(Num(value)) if value.denominator == 1:
            return -int(value)
    return None
