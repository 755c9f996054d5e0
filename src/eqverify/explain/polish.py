"""Last touches for the reader: fewer minus signs and transposes. The results are no longer tidy."""

from __future__ import annotations

from dataclasses import replace

from ..core import terms as t
from ..core.shapes import is_column, shape_of
from ..core.sizes import tidy_size
from ..core.terms import Term
from ..core.tree import map_children
from .algebra import broadcast, is_closed, neg, negated, summands, transpose, value_of
from .ink import cost
from .keys import outline
from .rational import positive_first
from .setting import Setting


def polished(term: Term, setting: Setting) -> Term:
    if isinstance(term, t.Named | t.Recur | t.Var | t.Entry):
        return _with_reduced_indices(term)
    if is_closed(term):
        return term
    if isinstance(term, t.Neg) and isinstance(term.operand, t.Add) and outline(term.operand) not in setting.brackets:
        term = negated(term.operand)
    if isinstance(term, t.MatMul) and len(term.factors) > 2 and all(isinstance(f, t.Transpose) for f in term.factors):
        return t.Transpose(polished(transpose(term), setting))
    signed = isinstance(term, t.Mul) and any(isinstance(part, t.Neg) for part in term.factors)
    term = map_children(term, lambda part: polished(part, setting))
    match term:
        case t.Mul((t.Neg(first), *others)) if not signed:
            return t.Neg(t.Mul((first, *others)))
        case t.Div(t.ONE, t.Apply("sqrt", (t.Div(top, bottom),))):
            return t.Apply("sqrt", (t.Div(bottom, top),))
        case t.Add():
            return _in_order(term, setting)
        case t.Div(t.Add(terms) as top, bottom) if all(isinstance(part, t.Neg) for part in terms):
            return t.Neg(t.Div(negated(top), bottom))
    return term


def _in_order(term: t.Add, setting: Setting) -> Term:
    """a + b − 2 for −2 + a + b. An author who writes 𝟏 gets it back wherever a scalar is added to a vector."""
    terms = term.terms
    if setting.writes_ones and is_column(term):
        terms = tuple(broadcast(part, shape_of(term)) if value_of(part) is None else part for part in terms)
    if len(terms) > 2 and outline(term) not in setting.brackets:
        terms = (terms[0], *sorted(terms[1:], key=lambda part: value_of(part) is not None))
    own = outline(term) in setting.brackets and value_of(terms[0]) is None
    return t.Add(terms) if own else positive_first(t.Add(terms))


def _with_reduced_indices(term: Term) -> Term:
    """x₂ for x₃₋₁."""
    match term:
        case t.Named(label, value):
            return t.Named(_with_reduced_indices(label), value)
        case t.Recur(member, rules):
            return t.Recur(replace(member, indices=_reduced(member.indices)), rules)
        case t.Var() | t.Entry():
            return replace(term, indices=_reduced(term.indices))
    return term


def _reduced(indices: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(min(index, tidy_size(index), key=cost) for index in indices)


def unsigned(term: Term, setting: Setting) -> Term:
    """An answer without its leading minus sign, if a difference in it can be turned round instead."""
    first, *rest = summands(term) or (term,)
    if isinstance(first, t.Neg) and (flipped := _flipped(first.operand, setting)):
        return t.Add((flipped, *rest)) if rest else flipped
    return term


def _flipped(term: Term, setting: Setting) -> Term | None:
    """The negative of a product. The differences that the author wrote keep their sign."""
    match term:
        case t.Add(terms) if 2 * sum(isinstance(part, t.Neg) for part in terms) >= len(terms):
            if outline(term) not in setting.brackets or outline(negated(term)) in setting.brackets:
                return positive_first(t.Add(tuple(map(neg, terms))))
        case t.Mul(factors) | t.MatMul(factors):
            for place, part in enumerate(factors):
                if new := _flipped(part, setting):
                    return replace(term, factors=(*factors[:place], new, *factors[place + 1 :]))
        case t.Div(top, bottom) if new := _flipped(top, setting):
            return t.Div(new, bottom)
        case t.Big("sum", _, body) if new := _flipped(body, setting):
            return replace(term, body=new)
    return None
