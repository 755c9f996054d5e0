"""Curves for the reports that can draw them."""

from __future__ import annotations

from fractions import Fraction

from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.shapes import shape_of
from ..core.terms import Derivative, Rel, Symbol, Term, Var
from ..core.tree import unknowns
from ..evaluate import curve
from ..results import Curve, Plot

_POINTS = 120


def _plot(symbol: Symbol, terms: dict[str, Term]) -> Plot | None:
    """Over [−5, 5], or over the part of it where the first term is defined."""
    first = next(iter(terms.values()))
    if symbol.shape or symbol.family or symbol.domain != "real" or symbol.arguments is not None or shape_of(first):
        return None
    coarse = [Fraction(step, 4) for step in range(-20, 21)]
    defined = [x for x, y in zip(coarse, curve(first, symbol, coarse), strict=True) if y is not None]
    if len(defined) < 2:
        return None
    low, high = max(defined[0] - Fraction(1, 4), coarse[0]), min(defined[-1] + Fraction(1, 4), coarse[-1])
    points = [low + (high - low) * step / _POINTS for step in range(_POINTS + 1)]
    curves = tuple(Curve(label, tuple(curve(term, symbol, points))) for label, term in terms.items())
    return Plot(to_latex(Var(symbol)), tuple(map(float, points)), curves)


def function_plot(term: Term, symbol: Symbol, label: str) -> Plot | None:
    """A function of one variable, with its derivative."""
    if list(unknowns(term)) != [symbol]:
        return None
    slope = rf"\frac{{d}}{{d{{{to_latex(Var(symbol))}}}}}\, {label}"
    return _plot(symbol, {label: term, slope: Derivative(term, Var(symbol), "d")})


def sides_plot(problem: Problem) -> Plot | None:
    """Both sides of a claim about one variable."""
    claim, symbols = problem.claim, list(unknowns(problem.claim))
    if not isinstance(claim, Rel) or len(symbols) != 1:
        return None
    return _plot(symbols[0], {to_latex(claim.left): claim.left, to_latex(claim.right): claim.right})
