"""Means under named laws: by closed forms, by a finite sum that has the law's moments, or by the defining integral."""

from __future__ import annotations

from dataclasses import replace

from ...core import chance as c
from ...core import terms as t
from ...core.affine import LINEAR, is_affine
from ...core.densities import logarithm
from ...core.functions import apply
from ...core.laws import LAWS, formula, law_of
from ...core.problem import Problem
from ...core.shapes import dimensions, shape_of
from ...core.sizes import whole
from ...core.terms import ONE, TWO, ZERO, Symbol, Term
from ...core.tree import bound_symbols, children, free_symbols, opened, rewrite, root_variable, substitute, walk
from ..laws import HIGHEST_MOMENT
from ..problems import highest_tag

_INFINITY = t.Const("infinity")


class Names:
    """Symbols that are new to a problem."""

    def __init__(self, problem: Problem) -> None:
        self.tag = highest_tag(problem.claim, *problem.givens) + 100

    def new(self, name: str, shape: t.Shape = (), domain: t.Domain = "real", axes: int = 0) -> Symbol:
        self.tag += 1
        family = tuple(t.Over(Symbol(letter, domain="integer", tag=-1), None, None) for letter in "ij"[:axes])
        return Symbol(name, shape, domain, family, tag=self.tag)

    def index(self) -> Symbol:
        return self.new("i", domain="integer")


def without_named_means(problem: Problem) -> Problem:
    means = _Means(problem)
    claim, *givens = (rewrite(one, means.rule) for one in (problem.claim, *problem.givens))
    return Problem(claim, (*givens, *means.known))


class _Means:
    def __init__(self, problem: Problem) -> None:
        self.names = Names(problem)
        self.known: list[Term] = []
        self.samples: dict[object, tuple[Term, Symbol, Symbol]] = {}
        parts = list(walk(problem.claim, *problem.givens))
        self.varying = {root_variable(part.variable).symbol for part in parts if isinstance(part, t.Derivative)}
        self.varying |= bound_symbols(opened(problem.claim)[1], *problem.givens).keys()

    def rule(self, term: Term) -> Term:
        if isinstance(term, t.Integral) and (term.low, term.high) == (t.Neg(_INFINITY), _INFINITY):
            factors = _factors(term.body)
            for place, one in enumerate(factors):
                rest = (*factors[:place], *factors[place + 1 :])
                mean = c.Mean((c.Bound(term.symbol, ""),), one, rest[0] if len(rest) == 1 else t.Mul(rest))
                if (pdf := law_of(mean)) and pdf.law == "normal":
                    return self._mean(pdf, mean.body)
        return self._mean(pdf, term.body) if isinstance(term, c.Mean) and (pdf := law_of(term)) else term

    def _mean(self, pdf: c.Pdf, body: Term) -> Term:
        assert isinstance(pdf.point, t.Var)
        symbol = pdf.point.symbol
        moving = [part for part in children(body) if symbol in free_symbols(part)]
        match body:
            case _ if symbol not in free_symbols(body):
                return body
            case t.Add(terms):
                return t.Add(tuple(self._mean(pdf, one) for one in terms))
            case t.Neg(inner):
                return t.Neg(self._mean(pdf, inner))
            case t.Mul(factors) if len(moving) == 1:
                return t.Mul(tuple(self._mean(pdf, one) for one in factors))
            case t.Apply("log", (t.Div(c.Pdf() as top, c.Pdf() as bottom),)):
                return self._mean(pdf, t.Add((apply("log", top), t.Neg(apply("log", bottom)))))
            case t.Apply("log", (c.Pdf("normal", x, (centre, spread)) as other,)) if _is_other_normal(pdf, other):
                # The mean of a quadratic form is its value at the mean, and a trace.
                form = apply("trace", t.MatMul((t.Inverse(spread), pdf.parameters[1])))
                spare = form if shape_of(x) else t.Div(pdf.parameters[1], spread)
                at_mean = logarithm(c.Pdf("normal", pdf.parameters[0], (centre, spread)))
                return t.Add((at_mean, t.Neg(t.Div(spare, TWO))))
            case c.Pdf("normal", x, (centre, spread)) if pdf.law == "normal" and _is_linear_model(body, symbol):
                slope = substitute(_slope(t.Add((x, t.Neg(centre))), symbol), {symbol: pdf.parameters[0]})
                wider = t.Add(
                    (spread, _times(slope, pdf.parameters[1], t.Transpose(slope) if shape_of(slope) else slope))
                )
                return substitute(replace(body, parameters=(centre, wider)), {symbol: pdf.parameters[0]})
        return self._sampled(pdf, symbol, body) or _defined(pdf, symbol, body, self.names)

    def _sampled(self, pdf: c.Pdf, symbol: Symbol, body: Term) -> Term | None:
        """A sum over points of which only the first moments are known. A normal law is a standard one, moved."""
        law, shape = LAWS[pdf.law], symbol.shape
        if not shape and (pdf.law != "normal" or _needs_density(body, symbol)):
            return None
        scale = _root(pdf.parameters[1]) if pdf.law == "normal" else None
        origin = t.Filled("zeros", shape) if shape else ZERO
        unit = t.Filled("identity", (shape[0], shape[0])) if shape else ONE
        parameters = (origin, unit if scale else pdf.parameters[1]) if pdf.law == "normal" else pdf.parameters
        if not self.varying.isdisjoint(free_symbols(t.Add(parameters))):
            return None
        key, index = (pdf.law, parameters), self.names.index()
        new = key not in self.samples
        if new:
            names = self.names
            self.samples[key] = (
                t.Var(names.new("n", domain="size")),
                names.new("w", axes=1),
                names.new("e", shape, axes=1),
            )
        size, weights, points = self.samples[key]
        over, weight, point = t.Over(index, ONE, size), t.Var(weights, (t.Var(index),)), t.Var(points, (t.Var(index),))

        def total(inside: Term) -> Term:
            return t.Big("sum", over, t.Mul((weight, inside)))

        if new:
            self.known += [t.ForAll(over, t.Rel(">", weight, ZERO)), t.Rel("=", total(ONE), ONE)]
            if shape and law.vector_moments:
                powers: list[Term] = [point, t.MatMul((point, t.Transpose(point)))]
                moments = list(law.vector_moments(*parameters))
            else:
                powers = [t.Pow(point, t.number(k)) for k in range(1, 2 * HIGHEST_MOMENT + 1)]
                moments = [law.moment(k + 1, *parameters) for k in range(len(powers)) if law.moment]
            self.known += [t.Rel("=", total(power), moment) for power, moment in zip(powers, moments, strict=False)]
        value = t.Add((pdf.parameters[0], t.Mul((scale or ONE, point)))) if pdf.law == "normal" else point
        return total(substitute(body, {symbol: value}))


def _factors(term: Term) -> list[Term]:
    return [one for part in term.factors for one in _factors(part)] if isinstance(term, t.Mul) else [term]


def _times(*factors: Term) -> Term:
    arrays = tuple(one for one in factors if shape_of(one))
    return t.Mul((*(one for one in factors if not shape_of(one)), *([t.MatMul(arrays)] if arrays[1:] else arrays)))


def _is_other_normal(pdf: c.Pdf, other: c.Pdf) -> bool:
    return pdf.law == "normal" and other.point == pdf.point and bool(law_of(c.Mean(_bounds(pdf), other, ONE)))


def _bounds(pdf: c.Pdf) -> tuple[c.Bound, ...]:
    assert isinstance(pdf.point, t.Var)
    return (c.Bound(pdf.point.symbol, ""),)


def _is_linear_model(pdf: c.Pdf, symbol: Symbol) -> bool:
    gap = t.Add((pdf.point, pdf.parameters[0]))
    return is_affine(gap, {symbol}) and symbol not in free_symbols(pdf.parameters[1])


def _slope(term: Term, symbol: Symbol) -> Term:
    """The Jacobian of an affine term, as a row where the term is a number."""
    slope = t.Derivative(term, t.Var(symbol))
    return t.Transpose(slope) if symbol.shape and not shape_of(term) else slope


def _root(spread: Term) -> Term | None:
    """What scales a standard normal variable to this spread, entry by entry."""
    if not shape_of(spread):
        return apply("sqrt", spread)
    scalars = tuple(one for one in _factors(spread) if not shape_of(one))
    match [one for one in _factors(spread) if shape_of(one)]:
        case [t.Filled("identity")]:
            return apply("sqrt", t.Mul(scalars))
        case [t.Apply("diag", (variances,))]:
            return apply("sqrt", t.Mul((*scalars, variances)))
    return None


def _needs_density(body: Term, symbol: Symbol) -> bool:
    """Whether it is an explicit function that is no polynomial, so that moments do not give its mean."""
    parts = [part for part in walk(body) if symbol in free_symbols(part)]
    if any(isinstance(part, t.Call | c.Density) for part in parts):
        return False
    for part in parts:
        match part:
            case t.Pow(t.Apply("abs"), power) | t.Pow(_, power) if (whole(power) or 0) > 0:
                continue
            case t.Div(_, bottom) if symbol not in free_symbols(bottom):
                continue
            case t.Apply("log", (c.Pdf("normal"),)) | c.Pdf("normal") if apply("log", part) in parts or isinstance(
                part, t.Apply
            ):
                continue
        if not isinstance(part, (*LINEAR, t.Var, t.Mul, t.MatMul, t.Big, t.Derivative, t.At)):
            return True
    return False


def _defined(pdf: c.Pdf, symbol: Symbol, body: Term, names: Names) -> Term:
    """The sum or the integral that a mean is."""
    law = LAWS[pdf.law]
    if symbol.shape:
        if not law.counted:
            return c.Mean(_bounds(pdf), pdf, body)
        k, j, length = names.index(), names.index(), dimensions(pdf.point)[0]
        corner = t.Stack(t.Over(j, ONE, length), t.Delta(t.Var(j), t.Var(k)))
        weight = t.Entry(pdf.parameters[0], (t.Var(k),), (1,))
        return t.Big("sum", t.Over(k, ONE, length), t.Mul((weight, substitute(body, {symbol: corner}))))
    low, high = law.ends(*pdf.parameters)
    inside = t.Mul((formula(pdf), body))
    if not law.counted:
        return t.Integral(symbol, low or t.Neg(_INFINITY), high or _INFINITY, inside)
    index = names.index()
    return t.Big("sum", t.Over(index, low, high), substitute(inside, {symbol: t.Var(index)}))
