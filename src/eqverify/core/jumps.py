"""Derivatives that cannot be taken outcome by outcome."""

from __future__ import annotations

from . import chance as c
from . import terms as t
from .terms import Term
from .tree import free_symbols, root_variable, walk


def moves_an_event(*terms: Term) -> bool:
    """Whether some derivative's variable moves a random jump inside a mean.

    P(X ≤ t) grows with t, though at each outcome its slope is 0. So the derivative does not pass under the mean, and a
    model with a few outcomes does not show it."""
    for derivative in (part for part in walk(*terms) if isinstance(part, t.Derivative)):
        variable = root_variable(derivative.variable).symbol
        again = any(isinstance(part, t.Derivative) for part in walk(derivative.body))
        for mean in (part for part in walk(derivative.body) if isinstance(part, t.Expect | c.Mean | c.Across)):
            drawn = () if isinstance(mean, t.Expect) else [bound.symbol for bound in mean.bounds]
            edges = (free_symbols(edge) for part in walk(mean) for edge in _edges(part, of_slope=again))
            if any(variable in edge and any(one.random or one in drawn for one in edge) for edge in edges):
                return True
    return False


def _edges(term: Term, *, of_slope: bool) -> tuple[Term, ...]:
    """What decides where its value may jump, or its slope."""
    match term:
        case t.Indicator(condition):
            return (condition,)
        case t.Cases(branches):
            return tuple(condition for _, condition in branches)
        case t.Apply("sign" | "floor" | "ceil", arguments):
            return arguments
        case t.Apply("abs" | "max" | "min" | "relu") if of_slope:
            return (term,)
    return ()
