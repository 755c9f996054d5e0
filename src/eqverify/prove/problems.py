"""Taking a problem apart: its quantifiers and conjunctions, its infinite parts, and the symbols that it uses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..core import terms as t
from ..core.chance import Bound
from ..core.sizes import count
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols, substitute, walk


def is_real(term: Term) -> bool:
    return term != t.Const("i") and not (isinstance(term, t.Var) and term.symbol.domain == "dual")


def infinite(term: Term | None) -> int:
    """1 for ∞, −1 for −∞, and 0 for anything else."""
    match term:
        case t.Neg(inner):
            return -infinite(inner)
        case t.Add((inner,)):
            return infinite(inner)
    return int(term == t.Const("infinity"))


def is_analytic(term: Term) -> bool:
    """Whether this is an integral, a limit or a series."""
    if isinstance(term, t.Big):
        return term.operator == "sum" and (term.over.high is None or bool(infinite(term.over.high)))
    return isinstance(term, t.Integral | t.Limit)


def conjuncts(condition: Term) -> Iterator[Term]:
    if isinstance(condition, t.And):
        for part in condition.conditions:
            yield from conjuncts(part)
    else:
        yield condition


def highest_tag(*terms: Term) -> int:
    """A symbol with a higher tag than this is new to the terms."""
    tags = [0]
    for part in walk(*terms):
        for field in (*part.parts(), *getattr(part, "bounds", ())):
            symbol = field.symbol if isinstance(field, t.Over | Bound) else field
            if isinstance(symbol, Symbol):
                tags += [symbol.tag, *(s.tag for size in symbol.shape for s in free_symbols(size))]
    return max(tags)


def instantiated(claim: Term, givens: tuple[Term, ...]) -> tuple[Term, tuple[Term, ...], list[t.Over]]:
    """The claim with its quantified symbols set free, the givens with their ranges, and those ranges."""
    ranges: list[t.Over] = []
    while isinstance(claim, t.ForAll):
        over, index = claim.over, claim.over.symbol
        if index in free_symbols(t.And((claim, *givens))) or any(old.symbol == index for old in ranges):
            index = replace(index, tag=highest_tag(claim, *givens) + 1)
        values = {over.symbol: t.Var(index)}
        claim = substitute(claim.body, values)
        ranges.append(t.Over(index, over.low, over.high))
        givens += tuple(t.Rel("<=", a, b) for a, b in ((over.low, t.Var(index)), (t.Var(index), over.high)) if a and b)
        givens += (substitute(over.where, values),) if over.where else ()
    return claim, givens, ranges


def never_empty(low: Term, high: Term) -> bool:
    match count(low, high):
        case t.Var(symbol) | t.Add((t.Var(symbol), t.Num())):
            return symbol.domain == "size"
        case t.Num(value):
            return value > 0
    return False
