"""A step in a deeply nested formula changes one layer. The layers that it leaves alone need not be proved again."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from ..core import terms as t
from ..core.problem import Problem
from ..core.shapes import shape_of
from ..core.terms import Symbol, Term
from ..core.tree import bare, children, free_symbols, map_children, unfold, walk

_DEEP = 3
"""Up to this many functions within one another are quickly proved as they stand."""
_TAG = 1 << 19


@lru_cache(maxsize=1 << 10)
def _depth(term: Term) -> int:
    nonlinear = isinstance(term, t.Apply) or (isinstance(term, t.Pow) and not isinstance(term.exponent, t.Num))
    return nonlinear + max(map(_depth, children(term)), default=0)


def is_deep(term: Term) -> bool:
    return _depth(term) > _DEEP and not any(map(shape_of, walk(term)))


def generalised(problem: Problem) -> Problem | None:
    """A claim of which this one is an instance, if it is an equality of deeply nested functions of scalars.

    What the right side still has to differentiate becomes an unknown function, and any function that is never
    differentiated becomes an unknown number.
    """
    claim = problem.claim
    if not isinstance(claim, t.Rel) or claim.operator != "=" or not is_deep(claim):
        return None
    binders = (t.Big, t.Stack, t.At, t.Integral, t.Limit, t.Optimum, t.Recur, t.Expect)
    claim = t.Rel("=", unfold(claim.left), unfold(claim.right))
    derivatives = [part for part in walk(claim) if isinstance(part, t.Derivative)]
    variables = tuple(dict.fromkeys(part.variable for part in derivatives))
    if any(isinstance(part, binders) for part in walk(claim)) or any(map(children, variables)):
        return None
    pending = [bare(part.body) for part in walk(claim.right) if isinstance(part, t.Derivative)]
    functions: dict[Term, Term] = {
        body: t.Call(Symbol("g", arguments=((),) * len(variables), tag=_TAG + place), variables)
        for place, body in enumerate(dict.fromkeys(pending))
        if _depth(body)
    }
    general = _replaced(claim, functions)
    moving = set(walk(*(part.body for part in walk(general) if isinstance(part, t.Derivative))))
    idle = [part for part in walk(general) if isinstance(part, t.Apply) and part not in moving and free_symbols(part)]
    return Problem(_replaced(general, {part: t.Var(Symbol("c", tag=_TAG + n)) for n, part in enumerate(idle)}))


def _replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    done: dict[Term, Term] = dict(values)

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = map_children(part, visit)
        return done[part]

    return visit(term)
