"""Givens that name the least value of a function with a known quality, or the point where it is taken."""

from __future__ import annotations

from dataclasses import replace

from . import chance as c
from . import terms as t
from .problem import Problem
from .shapes import shape_of
from .terms import ZERO, Term
from .tree import bare, fresh, rewrite, unfold, unknowns
from .two_points import gradient_at, value_at


def with_minimisers(problem: Problem) -> Problem:
    """The problem with a point x* for argmin f, and f(x*) for min f, where f is given to be convex or smooth.

    The gradient vanishes there. That is all there is to say if f is convex; if not, the givens keep the rest."""
    functions = {
        bare(given.function.body).symbol: given.function  # type: ignore[attr-defined]
        for given in problem.givens
        if isinstance(given, c.Regular) and isinstance(given.function, t.Lambda)
        if isinstance(bare(given.function.body), t.Call)
    }
    convex = {one.function for one in problem.givens if isinstance(one, c.Regular) and one.quality == "convex"}
    taken = unknowns(problem.claim, *problem.givens)
    points: dict[t.Lambda, Term] = {}

    def minimised(term: Term) -> t.Lambda | None:
        match term:
            case t.Optimum("min" | "argmin", symbol, t.Call(name, (t.Var(argument),), ()), None) if argument == symbol:
                return functions.get(name)
        return None

    givens = []
    for given in map(unfold, problem.givens):
        sides = (given.left, given.right) if isinstance(given, t.Rel) and given.operator == "=" else (ZERO, ZERO)
        named = isinstance(sides[0], t.Var) and getattr(sides[1], "operator", "") == "argmin"
        if named and (function := minimised(sides[1])) and function not in points:
            points[function] = sides[0]
        else:
            givens.append(given)

    def rule(term: Term) -> Term:
        if not isinstance(term, t.Optimum) or not (function := minimised(term)):
            return term
        point = points.setdefault(function, t.Var(fresh(replace(term.symbol, sup="*"), taken)))
        return point if term.operator == "argmin" else value_at(function, point)

    claim, givens = rewrite(unfold(problem.claim), rule), [rewrite(given, rule) for given in givens]
    if not points:
        return problem
    for function, point in points.items():
        slope = gradient_at(function, point)
        givens.append(t.Rel("=", slope, t.Filled("zeros", shape_of(slope)) if shape_of(slope) else ZERO))
        if function not in convex:
            (symbol,) = function.parameters
            givens.append(t.ForAll(t.Over(symbol, None, None), t.Rel(">=", function.body, value_at(function, point))))
    return Problem(claim, tuple(givens))
