"""The densities of named laws, written out by their formulas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from . import chance as c
from . import terms as t
from .functions import apply
from .laws import CIRCLE, LAWS, formula, law_of, supported
from .shapes import shape_of
from .terms import TWO, ZERO, Term
from .tree import bare, children, map_children, walk

_INFINITY = t.Const("infinity")


def spelt_out(term: Term, givens: Iterable[Term] = ()) -> Term:
    """The term with a formula for each `Pdf` but the weight of a mean, and with their logarithms taken apart.

    A density is 0 outside its support, so it has two cases unless the givens or a binder keep its point inside."""
    return _written(term, frozenset(part for given in givens for part in _stated(given)))


def with_formulas(term: Term, givens: Iterable[Term] = ()) -> Term:
    """The term with each `Pdf` outside a mean or an integral as a name for its formula, to be worked with by hand."""
    if isinstance(term, c.Pdf):
        return t.Named(term, spelt_out(term, givens))
    if isinstance(term, c.Mean | t.Integral) or not any(isinstance(part, c.Pdf) for part in walk(term)):
        return term
    return map_children(term, lambda part: with_formulas(part, givens))


def _stated(condition: Term) -> Iterator[Term]:
    yield condition
    if isinstance(condition, t.And | t.ForAll):
        for part in condition.conditions if isinstance(condition, t.And) else (condition.body,):
            yield from _stated(part)


def _written(term: Term, known: frozenset[Term]) -> Term:
    if not any(isinstance(part, c.Pdf) for part in walk(term)):
        return term
    match term:
        case c.Pdf():
            inner = map_children(term, lambda part: _written(part, known))
            unknown = tuple(condition for condition in supported(term) if condition not in known)
            return t.Cases(((formula(inner), t.And(unknown)),), ZERO) if unknown else formula(inner)
        case t.Apply("log", (inner,)) if _is_positive_product(inner, known):
            return _written(logarithm(inner), known)
        case c.Mean() if pdf := law_of(term):
            weight = replace(pdf, parameters=tuple(_written(one, known) for one in pdf.parameters))
            return c.Mean(term.bounds, weight, _written(term.body, known | set(supported(pdf))))
        case t.Integral(symbol, low, high) | t.Big(_, t.Over(symbol, low, high)):
            ends = tuple(None if end in (None, _INFINITY, t.Neg(_INFINITY)) else end for end in (low, high))
            inside = [
                condition
                for pdf in walk(term)
                if isinstance(pdf, c.Pdf) and pdf.point == t.Var(symbol) and not shape_of(pdf.point)
                if LAWS[pdf.law].ends(*pdf.parameters) == ends
                for condition in supported(pdf)
            ]
            known |= set(inside)
    return map_children(term, lambda part: _written(part, known))


def _is_positive_product(term: Term, known: frozenset[Term]) -> bool:
    match bare(term):
        case t.Mul(parts):
            return all(_is_positive_product(part, known) for part in parts)
        case t.Div(top, bottom):
            return _is_positive_product(top, known) and _is_positive_product(bottom, known)
        case t.Big("prod", _, body):
            return _is_positive_product(body, known)
        case c.Pdf() as pdf:
            return known.issuperset(supported(pdf))
    return False


def is_made_of_densities(term: Term) -> bool:
    """Whether it is a product or a ratio of unknown densities, and so positive."""
    if isinstance(term, t.Big) and term.operator == "prod":
        return is_made_of_densities(term.body)
    parts = children(term) if isinstance(term, t.Mul | t.Div | t.Named) else ()
    return isinstance(term, c.Density) or (bool(parts) and all(map(is_made_of_densities, parts)))


def logarithm(term: Term) -> Term:
    """The logarithm of a product of positive factors, as a sum."""
    match bare(term):
        case c.Pdf() as pdf:
            return logarithm(formula(pdf))
        case t.Mul(factors):
            return t.Add(tuple(map(logarithm, factors)))
        case t.Div(top, bottom):
            return t.Add((logarithm(top), t.Neg(logarithm(bottom))))
        case t.Apply("exp", (exponent,)):
            return exponent
        case t.Apply("sqrt", (t.Mul((t.Pow(base, times), volume)),)) if base == CIRCLE:
            return t.Div(t.Add((t.Mul((times, apply("log", CIRCLE))), apply("log", volume))), TWO)
        case t.Apply("sqrt", (square,)):
            return t.Div(apply("log", square), TWO)
        case t.Big("prod", over, body):
            return t.Big("sum", over, logarithm(body))
    return apply("log", term)
