"""What the form of an expression shows of its sign."""

from __future__ import annotations

from collections.abc import Set as AbstractSet

from ...latex import syntax as s
from ...notation.names import items_of, literal_of, mention_of, unbracketed
from ...notation.rows import Row, base_of, extremum, is_derivative
from ...notation.survey import transposing
from .likeness import look
from .operands import Operand, operands, word_of

_NEVER_NEGATIVE = frozenset({"exp", "Pr", "cosh"})


def is_nonnegative(node: s.Node, known: AbstractSet[str] = frozenset()) -> bool:
    """`known` has the looks of what the text says is not negative."""
    node = unbracketed(node)
    if look(node) in known:
        return True
    match node:
        case s.Number(_, "") | s.Root(_, None):
            return True
        case s.Brackets("‖") | s.Scripts(s.Brackets("‖")):
            return True
        case s.Brackets("|", body):
            name = mention_of(body)
            return not isinstance(body, s.Matrix) and not (name and name.name.capital and not name.indices)
        case s.Scripts(base, sub, s.Node() as power) if not transposing(power):
            inner = s.Scripts(base, sub) if sub else base
            return _is_even(inner, power) or base == s.Letter("e") or is_nonnegative(inner, known)
        case s.Sum(signs, terms):
            return all(sign.name in ("", "+") for sign in signs) and all(is_nonnegative(one, known) for one in terms)
        case s.Frac(top, bottom) if not is_derivative(node):
            return is_nonnegative(top, known) and is_nonnegative(bottom, known)
        case s.Product():
            row = Row.of(node)
            return _is_gram(row) or all(_is_nonnegative(one, known) for one in operands(row, frozenset()))
    return False


def _is_even(base: s.Node, power: s.Node) -> bool:
    """A square of a number, or a power such as 1.5, which only a number that is not negative has."""
    name = mention_of(base)
    if name is None or name.name.bold or (name.name.capital and not name.indices):
        return False
    return literal_of(power) in (2, 4) or (
        isinstance(power, s.Number) and power.digits.endswith("5") and "." in power.digits
    )


def _is_gram(row: Row) -> bool:
    first = row.factors[0]
    turned = (
        len(row) == 2 and isinstance(first, s.Scripts) and first.sup is not None and transposing(first.sup) is first.sup
    )
    return turned and isinstance(first, s.Scripts) and not first.sub and look(first.base) == look(row.factors[1])


def _is_nonnegative(operand: Operand, known: AbstractSet[str]) -> bool:
    if operand.kind == "plain":
        return not isinstance(base_of(operand.head), s.Mark) and is_nonnegative(operand.head, known)
    if operand.kind in ("sum", "prod", "mean") or extremum(operand.head) in ("max", "min"):
        return all(is_nonnegative(one, known) for one in items_of(unbracketed(operand.body)))
    if operand.kind == "variance":
        return word_of(operand.head).lower() != "cov"
    return operand.kind == "call" and (word_of(operand.head) in _NEVER_NEGATIVE or "KL" in look(operand.head))
