"""The brackets that authors leave out after an integral sign or an argmax."""

from __future__ import annotations

from dataclasses import replace

from ...latex import syntax as s
from ...meaning.calculus import closes_integral, is_open_integral
from ...meaning.names import transform
from ...meaning.reach import Row, base_of, extremum


def bracketed(side: s.Node) -> s.Node:
    """∫ a + b dx as ∫ (a + b) dx, and argmax a + b as argmax (a + b)."""

    def change(node: s.Node) -> s.Node | None:
        for first, term in enumerate(node.terms[:-1]) if isinstance(node, s.Sum) else ():
            assert isinstance(node, s.Sum)
            row = Row.of(term)
            if len(row) > 1 and (extremum(row.factors[0]) or "").startswith("arg"):
                return transform(_enclosed(node, first, 0, len(node.terms) - 1, 0), change)
            last = next((end for end in range(first + 1, len(node.terms)) if closes_integral(node.terms[end])), None)
            signs = [place for place, factor in enumerate(row.factors[:-1]) if base_of(factor) == s.Mark("int")]
            if last and signs and is_open_integral(term):
                return transform(_enclosed(node, first, signs[0], last, 2), change)
        return None

    return transform(side, change)


def _enclosed(node: s.Sum, first: int, operator: int, last: int, tail: int) -> s.Node:
    """With brackets from just after one factor of the first term to `tail` factors before the end of the last."""
    opening, closing = Row.of(node.terms[first]), Row.of(node.terms[last])
    cut, blank = len(closing) - tail, s.Operator("")
    inside = (opening.part(operator + 1), *node.terms[first + 1 : last], closing.part(0, cut))
    body = s.Brackets("(", s.Sum((blank, *node.signs[first + 1 : last + 1]), inside), ")")
    factors = (*opening.factors[: operator + 1], body, *closing.factors[cut:])
    whole = Row(factors, (*opening.signs[: operator + 1], *[blank] * (1 + tail))).part(0)
    signs = (*node.signs[: first + 1], *node.signs[last + 1 :])
    return replace(node, signs=signs, terms=(*node.terms[:first], whole, *node.terms[last + 1 :]))
