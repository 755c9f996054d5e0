"""What is known of where each index runs, and rewriting that carries this knowledge under sums."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ..core import terms as t
from ..core.shapes import dimensions, is_row, shape_of
from ..core.sizes import tidy_size
from ..core.terms import ONE, Over, Term, number
from ..core.tree import children, free_symbols, map_children, substitute, walk
from .algebra import broadcast, is_closed, rebuilt, split, summands

Ranges = tuple[Over, ...]


def implied_ranges(term: Term, givens: Iterable[Term]) -> Ranges:
    """The ranges of free indices: those that are given, and those in which the variables of derivatives exist."""
    found = [over for given in givens for over in _stated(given)]
    free = free_symbols(term)
    for part in walk(term):
        if isinstance(part, t.Derivative):
            uses = (use for inner in _unconditional(part) for use in _uses(inner))
            found += [over for over in uses if over.symbol in free and over.symbol in free_symbols(part)]
    return tuple(dict.fromkeys(found))


def _stated(given: Term) -> Iterator[Over]:
    match given:
        case t.And(conditions):
            for condition in conditions:
                yield from _stated(condition)
        case t.Rel("<=" | ">=" as operator, left, right):
            low, high = (left, right) if operator == "<=" else (right, left)
            if isinstance(high, t.Var):
                yield Over(high.symbol, low, None)
            if isinstance(low, t.Var):
                yield Over(low.symbol, None, high)


def _unconditional(term: Term) -> dict[Term, None]:
    """The parts that must be defined if the term is: not those in a branch, or in a sum that may be empty."""
    found: dict[Term, None] = {}
    pending = [term]
    while pending:
        if (part := pending.pop()) not in found:
            found[part] = None
            pending += () if isinstance(part, t.Cases | t.Big | t.Stack | t.Recur) else children(part)
    return found


def _uses(term: Term) -> Iterator[Over]:
    """The ranges that the indices of an entry or a member must lie in."""
    if isinstance(term, t.Entry):
        sizes = dimensions(term.array)[is_row(term.array) and len(term.indices) == 1 :]
        for index, origin, size in zip(term.indices, term.origins, sizes, strict=False):
            if isinstance(index, t.Var):
                yield Over(index.symbol, number(origin), tidy_size(t.Add((size, number(origin - 1)))))
    elif isinstance(term, t.Var):
        for index, over in zip(term.indices, term.symbol.family, strict=False):
            if isinstance(index, t.Var):
                yield Over(index.symbol, over.low, over.high)


def at_most(small: Term | None, large: Term | None, ranges: Ranges) -> bool:
    """Whether small ≤ large is certain. A missing limit is no constraint."""
    return small is None or large is None or _nonnegative(t.Add((large, t.Neg(small))), ranges, 4)


def _nonnegative(term: Term, ranges: Ranges, budget: int) -> bool:
    products = [split(part) for part in summands(tidy_size(term))]
    varying = [product for product in products if product.powers]
    if not varying:
        return sum(product.coefficient for product in products) >= 0
    for product in varying if budget else ():
        base, exponent = product.powers[0]
        if len(product.powers) == 1 and exponent == 1 and isinstance(base, t.Var) and not base.indices:
            rising = product.coefficient > 0
            limits = [over.low if rising else over.high for over in ranges if over.symbol == base.symbol]
            limits += [ONE] if rising and base.symbol.domain == "size" else []
            worst = (substitute(term, {base.symbol: limit}) for limit in limits if limit is not None)
            if any(_nonnegative(case, ranges, budget - 1) for case in worst):
                return True
    return False


def entering(over: Over, ranges: Ranges) -> Ranges:
    return (*(other for other in ranges if other.symbol != over.symbol), over)


def upward(term: Term, rule: Callable[[Term, Ranges], Term], ranges: Ranges = ()) -> Term:
    """Apply `rule` to each visible part of a tidy term, innermost first, and keep the term tidy."""
    new = term
    if isinstance(term, t.Big | t.Stack):
        new = replace(term, body=upward(term.body, rule, entering(term.over, ranges)))
    elif isinstance(term, t.Entry):
        new = replace(term, array=upward(term.array, rule, ranges))
    elif not is_closed(term):
        new = map_children(term, lambda part: upward(part, rule, ranges))
    return broadcast(rule(term if new == term else rebuilt(new), ranges), shape_of(term))
