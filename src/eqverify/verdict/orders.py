"""Orders of growth. Each O(h) is a function of its own, but both back ends take all that look alike for one.

That is sound while only one of them is given. Those on the right of a claim may be chosen, and so may equal it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import TypeVar

from ..core.problem import Problem
from ..core.terms import Call, Named, Rel, Term, Var
from ..core.tree import bare, children, opened, unknowns, walk

_H = TypeVar("_H", bound=Hashable)


def repeated(orders: Iterable[_H]) -> _H | None:
    seen: set[_H] = set()
    for order in orders:
        if order in seen:
            return order
        seen.add(order)
    return None


def objection(order: str) -> str:
    return f"this holds if each ${order}$ is the same function, which it need not be"


def given_twice(problem: Problem) -> Term | None:
    """An order that is written more than once in the left side, the givens and the definitions."""
    if not any(symbol.order for symbol in unknowns(problem.claim, *problem.givens)):
        return None
    claim = bare(opened(problem.claim)[1])
    defined = (part.value for part in walk(claim, *problem.givens) if isinstance(part, Named))
    places = (claim.left if isinstance(claim, Rel) else claim, *problem.givens, *defined)
    return repeated(order for place in places for order in _written_in(place))


def _written_in(term: Term) -> Iterator[Term]:
    if isinstance(term, Var | Call) and term.symbol.order:
        yield term
    elif not isinstance(term, Named):
        for child in children(term):
            yield from _written_in(child)
