"""A step that only rearranges its operands holds whatever they are. So each may stand as a number that nobody knows."""

from __future__ import annotations

from ...core import terms as t
from ...core.functions import SPELLINGS, apply
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import Known, mention_of
from ...notation.rows import Row, base_of, is_derivative
from ...notation.survey import survey
from .likeness import look, mapped, row_of
from .operands import Operand, bracketed, has_names, operands, standing_alone, word_of

_MEASURES = ("‖", "⟨")
_NUMBERS = frozenset({"p", "P", "q", "Pr", "tr", "Tr", "det", "KL", "H"})
"""Whatever their arguments are, their values are numbers."""


def abstracted(left: s.Node, right: s.Node) -> tuple[s.Node, s.Node] | None:
    """The sides with a symbol for each norm, mean, sum, derivative and call of an unknown function. None if there is
    no such operand, or if one might be a matrix that is multiplied by another."""
    alone = standing_alone((left, right))
    symbols: dict[str, Known] = {}
    arrays: list[s.Node] = []

    def symbol(node: s.Node, *, measured: bool = False) -> s.Node:
        if look(node) not in symbols:
            shown = spell(node) if isinstance(base_of(node), s.Brackets) else rf"\left[{spell(node)}\right]"
            variable = t.Var(t.Symbol(shown))
            symbols[look(node)] = Known(apply("abs", variable) if measured else variable)
        return symbols[look(node)]

    def operand(row: Row, one: Operand) -> s.Node:
        if one.kind == "plain":
            return visit(one.head)
        whole = row.part(one.start, one.end)
        if one.kind == "call" and _is_elementary(one.head):
            inner = s.Brackets("(", visit(one.body), ")")
            closing = (
                mapped(one.closing, lambda part: inner if part is base_of(one.closing or part) else part)
                if one.closing
                else inner
            )
            return row_of([one.head, closing], [s.Operator("")] * 2)
        if not has_names(whole):
            return whole
        if word_of(one.head) not in _NUMBERS and (survey(whole).linear or survey(whole).bold):
            arrays.append(whole)
        return symbol(whole)

    def visit(node: s.Node) -> s.Node:
        base = base_of(node)
        if isinstance(base, s.Brackets) and base.left in _MEASURES:
            inner = s.Scripts(base, node.sub) if isinstance(node, s.Scripts) and node.sub else base
            found = symbol(inner, measured=base.left == "‖")
            return (
                s.Scripts(s.Brackets("(", found, ")"), None, node.sup)
                if isinstance(node, s.Scripts) and node.sup
                else found
            )
        if not isinstance(node, s.Product) and not is_derivative(node):
            return node if mention_of(node) and not isinstance(node, s.Scripts) else mapped(node, visit)
        row, before = Row.of(node), len(arrays)
        parts = list(operands(row, alone))
        if is_derivative(node) and parts[0].kind == "plain":
            raise _Unsafe
        factors = [operand(row, one) for one in parts]
        if len(arrays) > before + 1 and len(parts) > 1 and sum(one.kind != "plain" for one in parts) > 1:
            raise _Unsafe
        return row_of(factors, [row.signs[one.start] for one in parts])

    try:
        sides = visit(bracketed(left)), visit(bracketed(right))
    except _Unsafe:
        return None
    mixed = arrays and any(survey(side).linear or survey(side).bold for side in sides)
    return sides if symbols and not mixed else None


class _Unsafe(Exception):
    """Numbers would commute where the operands may not."""


def _is_elementary(head: s.Node) -> bool:
    function = SPELLINGS.get(word_of(head).lower())
    return function is not None and function.result == "entrywise" and function.arity == 1
