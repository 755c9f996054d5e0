"""The brackets that authors leave out after an integral sign or an argmax."""

from __future__ import annotations

from ...latex import syntax as s
from ...notation.rows import Row, base_of, closes_integral, enclosed, extremum, is_open_integral


def bracketed(side: s.Node) -> s.Node:
    """∫ a + b dx as ∫ (a + b) dx, and argmax a + b as argmax (a + b)."""

    def change(node: s.Node) -> s.Node | None:
        if not isinstance(node, s.Sum):
            return None
        for first, term in enumerate(node.terms[:-1]):
            row = Row.of(term)
            if len(row) > 1 and (extremum(row.factors[0]) or "").startswith("arg"):
                return s.transform(enclosed(node, first, 0, len(node.terms)), change)
            last = next((end for end in range(first + 1, len(node.terms)) if closes_integral(node.terms[end])), None)
            signs = [place for place, factor in enumerate(row.factors[:-1]) if base_of(factor) == s.Mark("int")]
            if last and signs and is_open_integral(term):
                return s.transform(enclosed(node, first, signs[0], last + 1, tail=2), change)
        return None

    return s.transform(side, change)
