"""Claims about laws and densities, restated as relations between numbers that the machine can compute."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..core import chance as c
from ..core import terms as t
from ..core.densities import logarithm, spelt_out
from ..core.functions import apply
from ..core.laws import CIRCLE, law_of
from ..core.problem import Problem
from ..core.shapes import dimensions, shape_of
from ..core.terms import ONE, TWO, Symbol, Term, minus
from ..core.tree import bare, flat_factors, for_all, free_symbols, fresh, opened, rewrite, substitute, walk
from ..core.two_points import by_chords, inner, without_freedom
from .structure import degree

MOMENTS = ("mean", "variance", "third moment", "fourth moment")
_EVERYWHERE = t.Neg(t.Const("infinity")), t.Const("infinity")


def restated(problem: Problem) -> Problem:
    if not any(
        isinstance(p, c.Pdf | c.UpTo | c.Regular | c.SameLaw | t.Distributed)
        for p in walk(problem.claim, *problem.givens)
    ):
        return problem
    problem = by_chords(without_freedom(problem))
    givens = _with_shared_laws(problem.givens)
    claim = rewrite(_by_moments(problem.claim, givens), _completed)
    return Problem(spelt_out(claim, givens), tuple(spelt_out(given, givens) for given in givens))


def _with_shared_laws(givens: tuple[Term, ...]) -> tuple[Term, ...]:
    """What is distributed as a variable with a named law has that law."""
    laws = {given.variable: given for given in givens if isinstance(given, t.Distributed)}

    def shared(given: Term) -> Term:
        for one, other in (
            ((given.left, given.right), (given.right, given.left)) if isinstance(given, c.SameLaw) else ()
        ):
            if one in laws and other not in laws:
                return replace(laws[one], variable=other)
        return given

    return tuple(map(shared, givens))


def compares_laws(problem: Problem) -> bool:
    return isinstance(opened(problem.claim)[1], t.Distributed | c.SameLaw)


def _by_moments(claim: Term, givens: tuple[Term, ...]) -> Term:
    """Laws that are the same have the same `MOMENTS`. Of a normal law the first two are all there is."""
    overs, stated = opened(claim)
    if isinstance(stated, c.SameLaw):
        subject, theirs = stated.left, _moments(stated.right, t.Expect)
    elif isinstance(stated, t.Distributed):
        subject = stated.variable
        x = t.Var(fresh(Symbol("x", shape_of(subject)), free_symbols(stated)))
        weight = c.Pdf(stated.law, x, stated.parameters)
        theirs = _moments(x, lambda body: c.Mean((c.Bound(x.symbol, ""),), weight, body))
    else:
        return claim
    laws = [part for part in walk(stated, *givens) if isinstance(part, t.Distributed)]
    random = [symbol for symbol in free_symbols(stated) if symbol.random]
    scaled = [symbol for symbol in random for other in random if _multiplies(stated, symbol, other)]
    lawful = {symbol for law in laws if law is not stated for symbol in free_symbols(law.variable)}
    normal = all(law.law == "normal" and not any(s.random for s in free_symbols(law.parameters[1])) for law in laws)
    count = 2 if normal and not scaled and lawful.issuperset(random) else len(MOMENTS)
    pairs = list(zip(_moments(subject, t.Expect), theirs, strict=True))[:count]
    return for_all(overs, t.And(tuple(t.Rel("=", *pair) for pair in pairs)))


def _multiplies(stated: c.SameLaw | t.Distributed, symbol: Symbol, other: Symbol) -> bool:
    """Whether a side is not affine in two random symbols together."""
    sides = (stated.left, stated.right) if isinstance(stated, c.SameLaw) else (stated.variable,)
    products = [part for part in walk(*sides) if isinstance(part, t.Mul | t.MatMul)]
    together = any(sum(not {symbol, other}.isdisjoint(free_symbols(f)) for f in one.factors) > 1 for one in products)
    return together or any(degree(side, symbol) > 1 for side in sides)


def _moments(x: Term, mean: Callable[[Term], Term]) -> list[Term]:
    centre = mean(x)
    square = (lambda y: t.MatMul((y, t.Transpose(y)))) if shape_of(x) else (lambda y: t.Pow(y, TWO))
    return [centre, minus(mean(square(x)), square(centre)), *(mean(t.Pow(x, t.number(k))) for k in (3, 4))]


def _completed(term: Term) -> Term:
    """An integral of normal densities, by completing the square in their logarithm q.

    With A = −∇²q and m = A⁻¹∇q(0), ∫ e^q g is e^q(m) √((2π)ᵈ / det A) times the mean of g under 𝒩(m, A⁻¹)."""
    match term:
        case t.Integral(symbol, low, high, body) if (low, high) == _EVERYWHERE:
            factors = flat_factors(body)
        case c.Mean((c.Bound(symbol),), weight, body) if law_of(term):
            factors = [bare(weight), *flat_factors(body)]
        case _:
            return term
    bells = [
        one for one in factors if isinstance(one, c.Pdf) and one.law == "normal" and degree(logarithm(one), symbol) == 2
    ]
    if len(bells) <= isinstance(term, c.Mean) or (isinstance(term, c.Mean) and factors[0] not in bells):
        return term
    x, shape = t.Var(symbol), symbol.shape
    exponent, origin = logarithm(t.Mul(tuple(bells))), t.Filled("zeros", shape) if shape else t.ZERO
    slope = t.Derivative(exponent, x, "nabla")
    precision = t.At(t.Neg(t.Derivative(slope, x, "nabla")), symbol, origin)
    spread = t.Inverse(precision) if shape else t.Div(ONE, precision)
    pull = t.At(slope, symbol, origin)
    centre = t.MatMul((spread, pull)) if shape else t.Mul((spread, pull))
    height = t.Add((substitute(exponent, {symbol: origin}), t.Div(inner(pull, centre), TWO)))
    volume = t.Mul((t.Pow(CIRCLE, dimensions(x)[0]), apply("det", spread) if shape else spread))
    rest = t.Mul(tuple(one for one in factors if one not in bells))
    mean = c.Mean((c.Bound(symbol, ""),), c.Pdf("normal", x, (centre, spread)), rest)
    return t.Mul((apply("exp", height), apply("sqrt", volume), mean))
