"""Claims about an extremum over the reals, restated as inequalities between values of the objective."""

from __future__ import annotations

from collections.abc import Callable

from ..core import terms as t
from ..core.densities import is_made_of_densities
from ..core.functions import FUNCTIONS
from ..core.shapes import shape_of
from ..core.sizes import whole
from ..core.tree import free_symbols, substitute, unfold, walk


def is_partial(optimum: t.Optimum) -> bool:
    """May the objective be undefined somewhere? A proof would not see those points, so it could not stand alone."""
    for part in walk(optimum.body, optimum.where or t.TRUE):
        match part:
            case t.Pow(_, index) if (whole(index) or -1) > 0:
                continue
            case t.Pow(t.Const("e"), _):
                continue
            case t.Apply("log", (inner,)) | t.Div(_, inner) if is_made_of_densities(inner):
                continue
            case t.Div(_, risk) | t.Pow(risk, _) | t.Inverse(risk):
                risks: tuple[t.Term, ...] = (risk,)
            case t.Apply(name, arguments) if FUNCTIONS[name].domain or name in ("root", "gamma", "factorial", "mod"):
                risks = arguments
            case t.Cases(_, None) | t.Derivative() | t.Integral() | t.Limit() | t.Optimum():
                risks = (part,)
            case _:
                continue
        if any(optimum.symbol in free_symbols(risk) for risk in risks):
            return True
    return False


def _without_logarithm(optimum: t.Optimum) -> t.Optimum:
    """Where log f is greatest, f is positive, and so greater than wherever log f is undefined."""
    match optimum.operator, optimum.body:
        case ("argmax", t.Apply("log", (inner,))) | ("argmin", t.Neg(t.Apply("log", (inner,)))):
            return t.Optimum("argmax", optimum.symbol, inner, optimum.where)
    return optimum


def _at(optimum: t.Optimum, point: t.Term) -> tuple[t.Term, t.Term]:
    """The cost at a point, which is least at the optimum, and the condition that the point is allowed."""
    cost = optimum.body if optimum.operator.endswith("min") else t.Neg(optimum.body)
    return substitute(cost, {optimum.symbol: point}), substitute(optimum.where or t.TRUE, {optimum.symbol: point})


def restated(claim: t.Term, new: Callable[[t.Symbol], t.Symbol]) -> tuple[t.Term, bool] | None:
    """A claim that implies this one, and whether it does so only if the objectives are defined throughout."""
    if not isinstance(claim, t.Rel) or claim.operator != "=" or not any(isinstance(p, t.Optimum) for p in walk(claim)):
        return None
    left, right = unfold(claim.left), unfold(claim.right)
    left, right = (left, right) if isinstance(left, t.Optimum) else (right, left)
    if not isinstance(left, t.Optimum):
        return None
    left = _without_logarithm(left)
    x, y = t.Var(new(left.symbol)), t.Var(new(left.symbol))
    if left.symbol.family or left.symbol.arguments is not None or shape_of(left.body):
        return None
    cost, allowed = _at(left, x)
    if isinstance(right, t.Optimum):
        right = _without_logarithm(right)
        alike = (left.symbol.shape, left.symbol.domain, ()) == (
            right.symbol.shape,
            right.symbol.domain,
            right.symbol.family,
        )
        other, also = _at(right, x) if alike else (cost, allowed)
        if alike and left.operator.startswith("arg") and right.operator.startswith("arg"):
            same: t.Term = t.Iff(t.Rel("<=", cost, _at(left, y)[0]), t.Rel("<=", other, _at(right, y)[0]))
        elif alike and left.operator == right.operator:
            same = t.Rel("=", cost, other)
        else:
            return None
        both = t.And((t.Iff(allowed, also), t.Implies(t.And((allowed, _at(left, y)[1])), same)))
        return both, is_partial(left) or is_partial(right)
    if left.symbol.domain != "real":
        return None
    if left.operator.startswith("arg"):
        best, feasible = _at(left, right)
        unbeaten = t.Implies(t.And((allowed, t.Rel("!=", x, right))), t.Rel(">", cost, best))
        return t.And((feasible, unbeaten)), is_partial(left)
    if left.symbol.shape:
        return None
    # A least value must be attained. One step of Newton's method finds the place, if the cost is quadratic.
    slope = t.Derivative(cost, x)
    first, second = (t.At(derivative, x.symbol, t.ZERO) for derivative in (slope, t.Derivative(slope, x)))
    best, feasible = _at(left, t.Neg(t.Div(first, second)))
    value = right if left.operator == "min" else t.Neg(right)
    bounded = t.Implies(allowed, t.Rel(">=", cost, value))
    return t.And((t.Rel(">", second, t.ZERO), feasible, t.Rel("=", best, value), bounded)), is_partial(left)
