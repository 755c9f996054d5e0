"""Multiplying out, and the rules for sums: splitting and joining them, and letting a delta pick one term."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product as choices
from math import prod

from ..core import terms as t
from ..core.shapes import is_column, shape_of
from ..core.sizes import same_size, tidy_size
from ..core.terms import ONE, Over, Symbol, Term, number
from ..core.tree import free_symbols, substitute
from .algebra import (
    add,
    broadcast,
    hadamard_factors,
    matmul,
    mul,
    power,
    rebuilt,
    split,
    summands,
    tidy,
    total,
    transpose,
)
from .arrays import apart, unit_parts
from .gathering import gathered
from .ink import shows
from .keys import key
from .ranges import Ranges, at_most

_MOST_TERMS = 64
"""Nobody would read a longer expansion."""


def _anything(term: Term) -> bool:
    return True


def spread(term: Term, wanted: Callable[[Term], bool] = _anything) -> Term:
    """Multiply out the brackets, and split the sums, that show something `wanted`."""
    return broadcast(add(*_terms(term, wanted)), shape_of(term))


def _terms(term: Term, wanted: Callable[[Term], bool]) -> Sequence[Term]:
    if not shows(term, wanted):
        return [term]
    match term:
        case t.Add(terms):
            return [piece for part in terms for piece in _terms(broadcast(part, shape_of(term)), wanted)]
        case t.Big("sum", over, body) if over.low and over.high:
            return [total(over, piece) for piece in _terms(body, wanted)]
        case t.Transpose(operand):
            return [transpose(piece) for piece in _terms(operand, wanted)]
        case t.Apply("trace" | "diag" as function, (operand,)):
            return [rebuilt(t.Apply(function, (piece,))) for piece in _terms(operand, wanted)]
        case t.Expect(body):
            return [_mean(piece) for piece in _terms(body, wanted)]
        case t.MatPow(base, t.Num(value)) if value in (2, 3):
            return _terms(t.MatMul((base,) * int(value)), wanted)
        case t.Neg() | t.Mul() | t.Div() | t.Pow() | t.MatMul():
            return _multiplied_out(term, wanted)
    return [term]


def _multiplied_out(term: Term, wanted: Callable[[Term], bool]) -> Sequence[Term]:
    product = split(term)
    combine, powers, chain = matmul, product.powers, product.chain
    if isinstance(term, t.MatMul) and not shape_of(term):
        powers, chain = (), term.factors
    elif chain == (term,):
        combine, powers, chain = mul, tuple(hadamard_factors(term)), ()
    if powers == ((term, Fraction(1)),):
        return [term]
    options: list[Sequence[Term]] = [[number(product.coefficient)]]
    for base, exponent in powers:
        if isinstance(base, t.Apply) and base.function == "norm" and exponent == 2 and is_column(base.arguments[0]):
            square = _terms(matmul(transpose(base.arguments[0]), base.arguments[0]), wanted)
            options.append(square)
        elif exponent == 1 or (exponent in (2, 3, 4) and isinstance(base, t.Add)):
            options += [_terms(base, wanted)] * int(exponent)
        else:
            options.append([power(base, exponent)])
    options += [_terms(link, wanted) for link in chain]
    if prod(map(len, options)) > _MOST_TERMS:
        return [term]
    return [combine(*choice) for choice in choices(*options)]


def _mean(term: Term) -> Term:
    """The expectation of a product, with its constant factors outside."""

    def is_random(part: Term) -> bool:
        return not isinstance(part, t.Expect) and any(symbol.random for symbol in free_symbols(part))

    product = split(term)
    inside = tuple(item for item in product.powers if is_random(item[0]))
    outside = replace(product, powers=tuple(item for item in product.powers if item not in inside), chain=())
    rest = replace(product, coefficient=Fraction(1), powers=inside).term()
    return mul(outside.term(), t.Expect(rest) if is_random(rest) else rest)


def _picked(term: Term, index: Symbol) -> Term | None:
    """The only value of `index` at which this delta is not zero."""
    if not isinstance(term, t.Delta) or index not in free_symbols(term):
        return None
    for mine, other in ((term.left, term.right), (term.right, term.left)):
        if mine == t.Var(index) and index not in free_symbols(other):
            return other
        if index not in free_symbols(value := tidy_size(t.Add((t.Var(index), other, t.Neg(mine))))):
            return value
    return None


def isolate_deltas(term: Term, ranges: Ranges) -> Term:
    """Split a sum so that each delta on its index is a factor of a sum of its own."""
    if not isinstance(term, t.Big) or term.operator != "sum":
        return term
    index = term.over.symbol

    def picks(part: Term) -> bool:
        found = unit_parts(part)
        return _picked(part, index) is not None or bool(found and found[0] == t.Var(index))

    return spread(term, picks)


def contract(term: Term, ranges: Ranges) -> Term:
    """Σₖ δₖⱼ f(k) is f(j) if j is in the range, and Σₖ f(k) eₖ is the vector of the f(k)."""
    if not isinstance(term, t.Big) or term.operator != "sum":
        return term
    over, product = term.over, split(term.body)
    for place, (base, exponent) in enumerate(product.powers):
        if exponent > 0 and (value := _picked(base, over.symbol)):
            rest = product.without(place)
            limits = [(over.low, value), (value, over.high)]
            tests: list[Term] = [t.Rel("<=", a, b) for a, b in limits if a and b and not at_most(a, b, ranges)]
            tests += [substitute(over.where, {over.symbol: value})] if over.where else []
            guard = t.Indicator(tests[0] if len(tests) == 1 else t.And(tuple(tests))) if tests else ONE
            return mul(tidy(substitute(rest, {over.symbol: value})), guard)
    units = [unit_parts(link.operand if isinstance(link, t.Transpose) else link) for link in product.chain]
    if not units or not all(
        found and found[0] == t.Var(over.symbol) and _same_range(over, found[1]) for found in units
    ):
        return term
    vector = gathered(over, product.scalar())
    if len(units) == 2:
        return rebuilt(t.Apply("diag", (vector,)))
    return vector if is_column(term) else transpose(vector)


def _same_range(first: Over, second: Over) -> bool:
    limits = ((first.low, second.low), (first.high, second.high))
    return not (first.where or second.where) and all(a and b and same_size(a, b) for a, b in limits)


def sums_first(term: Term) -> Term:
    """A product with its summation signs moved to the front."""
    product = split(term)
    for place, (base, exponent) in enumerate(product.powers):
        if isinstance(base, t.Big) and base.operator == "sum" and exponent == 1:
            rest = product.without(place)
            big = apart(base, rest)
            return replace(big, body=sums_first(mul(rest, big.body)))
    return term


def _has_index(term: Term) -> bool:
    return any(symbol.domain == "integer" for symbol in free_symbols(term))


def join_sums(term: Term, ranges: Ranges) -> Term:
    """Write sums over one range as one sum."""
    groups: dict[str, list[tuple[Over, Term, Term]]] = {}
    for part in summands(term):
        product = split(part)
        factors = [*(base for base, exponent in product.powers if exponent == 1), *product.chain[:1]]
        sums = [factor for factor in factors if isinstance(factor, t.Big) and factor.operator == "sum"]
        name = key(t.Big("sum", sums[0].over, ONE)) if len(sums) == 1 else key(part)
        # An index outside belongs to that sum alone, as in x̂ⱼ Σᵢ gᵢx̂ᵢ: the sums then read better apart.
        name += str([key(base) for base, _ in product.powers if base not in sums and _has_index(base)])
        name += str(any(shows(big.body, lambda one: isinstance(one, t.Big)) for big in sums))
        members = groups.setdefault(name, [])
        if len(sums) != 1:
            members.append((Over(Symbol(""), None, None), part, part))
            continue
        over = members[0][0] if members else sums[0].over
        if over.symbol in free_symbols(part):
            return term
        body = substitute(sums[0].body, {sums[0].over.symbol: t.Var(over.symbol)})
        rest = replace(product, powers=tuple(item for item in product.powers if item[0] != sums[0]))
        inside = matmul(rest.scalar(), *(body if link == sums[0] else link for link in rest.chain))
        members.append((over, inside if shape_of(body) else mul(body, inside), part))
    if all(len(members) == 1 for members in groups.values()):
        return term
    return add(
        *(
            members[0][2] if len(members) == 1 else total(members[0][0], add(*(body for _, body, _ in members)))
            for members in groups.values()
        )
    )
