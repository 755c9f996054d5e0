"""What a term puts on the page, and how much of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from ..core import terms as t
from ..core.terms import Term
from ..core.tree import children
from .keys import exponent_of


def shown(term: Term) -> Iterator[Term]:
    """Each distinct subterm that is on the page, parents first: a defined name hides what it means."""
    seen: set[Term] = set()
    pending = [term]
    while pending:
        part = pending.pop()
        if part not in seen:
            seen.add(part)
            yield part
            if not isinstance(part, t.Named | t.Recur):
                pending.extend(reversed(children(part)))


def shows(term: Term, wanted: Callable[[Term], bool]) -> bool:
    return any(map(wanted, shown(term)))


def mentions(term: Term) -> int:
    """How many symbols are written, repeats included."""
    if isinstance(term, t.Named | t.Var | t.Entry | t.Recur | t.Delta):
        return 1
    return mentions(term.body) if isinstance(term, t.Big) else sum(map(mentions, children(term)))


@lru_cache(maxsize=1 << 11)
def cost(term: Term) -> int:
    """Roughly the ink that the term takes."""
    if exponent := exponent_of(term):
        return 3 + cost(exponent)
    match term:
        case t.Named(label, _):
            return cost(label)
        case t.Num(value):
            return 1 if value.denominator == 1 else 3
        case t.Var() | t.Recur():
            return 2
        case t.Entry(array):
            return cost(array)
        case t.Delta():
            return 3
        case t.Big(_, _, body):
            return 5 + cost(body)
        case t.Add(parts):
            signs = sum(not isinstance(part, t.Neg) for part in parts[1:])
            return signs + sum(map(cost, parts))
        case t.Mul(parts) | t.MatMul(parts):
            return sum(cost(part) + isinstance(part, t.Add) for part in parts)
    return 1 + sum(map(cost, children(term)))
