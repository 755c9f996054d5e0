"""Cancelling and factoring. Whatever is not a sum, product, quotient or power counts as a letter."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd, lcm
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.terms import Term, number
from .algebra import Product, add, broadcast, hadamard_factors, matmul, mul, power, split, summands
from .ink import cost, mentions
from .keys import key
from .layout import Power
from .ranges import upward

_MOST_TERMS = 120
_HIGHEST_DEGREE = 12


class _TooLarge(Exception):
    pass


def _factors(term: Term) -> tuple[Fraction, list[Power]]:
    """Arrays of one shape commute under the entrywise product, so they obey the same algebra as scalars."""
    product = split(term)
    return product.coefficient, [*product.powers, *(hadamard_factors(product.array()) if product.chain else ())]


def _is_bracket(base: Term, exponent: Fraction) -> bool:
    return isinstance(base, t.Add) and exponent.denominator == 1


class _Field:
    """Quotients of polynomials in the letters of one term."""

    def __init__(self, term: Term) -> None:
        self.letters: dict[str, tuple[Term, int]] = {}
        """Each letter stands for a root of its base: the square root, if √x occurs."""
        self.brackets: list[Term] = []
        self.survey(term)
        if len(self.letters) > 24:
            raise _TooLarge
        self.ring = fmpq_mpoly_ctx.get(("x", max(len(self.letters), 1)), "lex")
        self.generators = dict(zip(self.letters, self.ring.gens(), strict=False))

    def survey(self, term: Term) -> None:
        for part in summands(term):
            for base, exponent in _factors(part)[1]:
                if _is_bracket(base, exponent):
                    self.brackets.append(base)
                    self.survey(base)
                elif not (isinstance(base, t.Filled) and base.kind == "ones"):
                    first, root = self.letters.get(key(base), (base, 1))
                    self.letters[key(base)] = first, lcm(root, exponent.denominator)

    def value(self, term: Term) -> tuple[Any, Any]:
        top, bottom = self.ring.constant(0), self.ring.constant(1)
        for part in summands(term):
            coefficient, powers = _factors(part)
            above = self.ring.constant(fmpq(coefficient.numerator, coefficient.denominator))
            below = self.ring.constant(1)
            for base, exponent in powers:
                if key(base) in self.letters:
                    high, low = self.generators[key(base)], self.ring.constant(1)
                    exponent *= self.letters[key(base)][1]
                elif isinstance(base, t.Add):
                    high, low = self.value(base)
                else:
                    continue
                high, low, degree = (high, low, int(exponent)) if exponent > 0 else (low, high, -int(exponent))
                if degree > _HIGHEST_DEGREE or max(len(high), len(low)) ** degree > 50_000 or low.is_zero():
                    raise _TooLarge
                above, below = _small(above * high**degree), _small(below * low**degree)
            top, bottom = top * below + above * bottom, bottom * below
            common = top.gcd(bottom)
            top, bottom = _small(top / common), _small(bottom / common)
        return top, bottom

    def written(self, polynomial: Any) -> Term:
        roots = list(self.letters.values())
        terms = [
            mul(
                number(Fraction(int(coefficient.p), int(coefficient.q))),
                *(power(base, Fraction(int(n), root)) for (base, root), n in zip(roots, degrees, strict=False) if n),
            )
            for degrees, coefficient in polynomial.terms()
        ]
        return positive_first(add(*terms))

    def factored(self, polynomial: Any) -> Term:
        """A product of irreducible factors, each written as the author wrote it, if they did."""
        known = [(self.value(bracket), bracket) for bracket in self.brackets]
        _, irreducible = polynomial.factor()
        factors = []
        for factor, times in irreducible:
            signs = [(sign * factor, term) for sign in (1, -1) for value, term in known if value == (sign * factor, 1)]
            factor, term = signs[0] if signs else (factor, self.written(factor))
            # Of a − b and b − a, take the one that leaves no minus sign in front.
            minus = not signs and times % 2 and (polynomial / factor**times).leading_coefficient() < 0
            if not signs and cost(flipped := self.written(-factor)) < cost(term) + bool(minus):
                factor, term = -factor, flipped
            polynomial = polynomial / factor**times
            factors.append(power(term, int(times)))
        factors.sort(
            key=lambda part: (
                0 if isinstance(part, t.Named) and not shape_of(part) else 1 if isinstance(part, t.Add) else 2
            )
        )
        return mul(self.written(polynomial), *factors)


def _small(polynomial: Any) -> Any:
    if len(polynomial) > _MOST_TERMS:
        raise _TooLarge
    return polynomial


def positive_first(term: Term) -> Term:
    """b − a, rather than −a + b."""
    terms = summands(term)
    lead = next((place for place, part in enumerate(terms) if not isinstance(part, t.Neg)), 0)
    return t.Add((terms[lead], *terms[:lead], *terms[lead + 1 :])) if lead else term


@lru_cache(maxsize=1 << 9)
def lowest_terms(term: Term) -> tuple[Term, ...]:
    """The term over one denominator with common factors cancelled: factored, then with the numerator expanded."""
    try:
        field = _Field(term)
        top, bottom = field.value(term)
        below = power(field.factored(bottom), -1)
        forms = [mul(above, below) for above in (field.factored(top), field.written(top))]
    except _TooLarge:
        return ()
    return tuple(broadcast(form, shape_of(term)) for form in forms)


def cancel(term: Term) -> Term:
    """The term in lowest terms, if something really cancels."""
    if not isinstance(term, t.Add) and not any(_is_bracket(*item) for item in _factors(term)[1]):
        return term
    best = min(lowest_terms(term), key=cost, default=term)
    return best if cost(best) < cost(term) and mentions(best) < mentions(factored(term)) else term


def distribute(term: Term) -> Term:
    """Take a factor into a bracket, if it merges with what is there."""
    product = split(term)
    options = [term]
    for place, (base, exponent) in enumerate(product.powers):
        if isinstance(base, t.Add) and exponent == 1:
            rest = product.without(place)
            options.append(add(*(mul(rest, part) for part in base.terms)))
    return min(options, key=cost)


def factored(term: Term) -> Term:
    return upward(term, lambda part, _: factor(part))


def collect(term: Term) -> Term:
    """Gather the terms that multiply one array, or one derivative."""
    groups: dict[object, list[Term]] = {}
    for part in summands(term):
        product = split(part)
        carried = [*product.chain, *(base for base, _ in product.powers if isinstance(base, t.Derivative | t.At))]
        groups.setdefault(tuple(map(key, carried)), []).append(part)
    if len(groups) in (1, len(summands(term))):
        return term
    result = add(*(cancel(factor(add(*group))) if name else add(*group) for name, group in groups.items()))
    return result if cost(result) < cost(term) else term


def factor(term: Term) -> Term:
    """Take what all the terms of a sum share out of it, if that is no longer."""
    if not isinstance(term, t.Add):
        return term
    products = [split(broadcast(part, shape_of(term))) for part in term.terms]
    shared: list[Power] = []
    for base, exponent in products[0].powers:
        exponents = [next((e for b, e in product.powers if key(b) == key(base)), Fraction(0)) for product in products]
        if all(other * exponent > 0 for other in exponents):
            shared.append((base, min(exponents, key=abs)))
    sizes = [product.coefficient for product in products]
    scale = Fraction(gcd(*(size.numerator for size in sizes)), gcd(*(size.denominator for size in sizes)))
    scale *= -1 if all(size < 0 for size in sizes) else 1
    left = _common([product.chain for product in products])
    right = _common([product.chain[len(left) :][::-1] for product in products])[::-1]
    middles = [product.chain[len(left) : len(product.chain) - len(right)] for product in products]
    if any(middles) and not all(middles):  # keep one link in the bracket, rather than introduce an identity
        left, right = (left, right[1:]) if right else (left[:-1], right)
        middles = [product.chain[len(left) : len(product.chain) - len(right)] for product in products]
    if not (shared or left or right or scale < 0):
        return term
    common = Product(scale, tuple(shared))
    divisor = power(common.term(), -1)
    rest = add(*(mul(replace(p, chain=middle).term(), divisor) for p, middle in zip(products, middles, strict=True)))
    data = [item for item in shared if item[1] > 0 and all(key(p.powers[-1][0]) == key(item[0]) for p in products)]
    trailing = [power(*item) for item in data if not isinstance(item[0], t.Named)]
    before = reduce(lambda product, item: mul(product, power(item, -1)), trailing, common.term())
    result = matmul(before, *left, positive_first(rest), *right, *trailing)
    return result if cost(result) <= cost(term) else term


def _common(chains: list[tuple[Term, ...]]) -> tuple[Term, ...]:
    length = 0
    while all(len(chain) > length and key(chain[length]) == key(chains[0][length]) for chain in chains):
        length += 1
    return chains[0][:length]
