"""Last touches for the reader: fewer minus signs and transposes. The results are no longer tidy."""

from __future__ import annotations

from dataclasses import replace

from ..core import terms as t
from ..core.sizes import tidy_size
from ..core.terms import Term
from ..core.tree import map_children
from .algebra import is_closed, neg, negated, summands, transpose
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
    term = map_children(term, lambda part: polished(part, setting))
    return positive_first(term) if isinstance(term, t.Add) and outline(term) not in setting.brackets else term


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
