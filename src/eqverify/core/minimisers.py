"""Givens that name the least value of a function with a known quality, or the point where it is taken."""

from __future__ import annotations

from dataclasses import replace

from . import chance as c
from . import terms as t
from .problem import Problem
from .shapes import shape_of
from .terms import ZERO, Symbol, Term
from .tree import bare, free_symbols, fresh, rewrite, unfold, unknowns
from .two_points import gradient_at, value_at


def with_minimisers(problem: Problem) -> tuple[Problem, dict[Symbol, Term]]:
    """The problem with a point x* for argmin f and f(x*) for min f, where f has a given quality; and each such point.

    The new givens say that the gradient vanishes there. Only if f is convex is that all there is to say."""
    functions = {
        bare(given.function.body).symbol: given.function  # type: ignore[attr-defined]
        for given in problem.givens
        if isinstance(given, c.Regular) and isinstance(given.function, t.Lambda)
        if isinstance(bare(given.function.body), t.Call)
    }
    taken = unknowns(problem.claim, *problem.givens)
    points: dict[Symbol, Term] = {}

    def minimised(term: Term) -> Symbol | None:
        match term:
            case t.Optimum("min" | "argmin", symbol, t.Call(name, (t.Var(argument),), ()), None) if argument == symbol:
                return name if name in functions else None
        return None

    givens = []
    for given in map(unfold, problem.givens):
        name, point = None, given
        match given:
            case t.Rel("=", t.Var() as point, t.Optimum("argmin") as best):
                name = minimised(best)
            case t.ForAll(t.Over(u, None, None, None), t.Rel("<=" | ">=" as sign, t.Call() as left, t.Call() as right)):
                least, other = (left, right) if sign == "<=" else (right, left)
                if least.symbol == other.symbol and u not in free_symbols(least):
                    name, point = minimised(t.Optimum("min", u, other)), least.arguments[0]
        if name and name not in points:
            points[name] = point
        else:
            givens.append(given)

    def rule(term: Term) -> Term:
        if not isinstance(term, t.Optimum) or not (name := minimised(term)):
            return term
        point = points.setdefault(name, t.Var(fresh(replace(term.symbol, sup="*"), taken)))
        return point if term.operator == "argmin" else value_at(functions[name], point)

    claim, givens = rewrite(unfold(problem.claim), rule), [rewrite(given, rule) for given in givens]
    for name, point in points.items():
        slope = gradient_at(functions[name], point)
        givens.append(t.Rel("=", slope, t.Filled("zeros", shape_of(slope)) if shape_of(slope) else ZERO))
    return Problem(claim, tuple(givens)) if points else problem, points
