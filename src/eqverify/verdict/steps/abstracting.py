"""A step that only rearranges its operands holds whatever they are. So each may stand as a number that nobody knows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.functions import SPELLINGS, apply
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import Known, is_transpose, mention_of, unbracketed
from ...notation.rows import Row, base_of, extremum, is_derivative
from ...notation.survey import survey, transposing
from .likeness import BESIDE, called, look, mapped, row_of, without_power
from .operands import Operand, bracketed, has_names, operands, standing_alone, word_of
from .signs import is_nonnegative

_NUMBERS = frozenset({"p", "P", "q", "Pr", "tr", "Tr", "det", "KL", "H"})
"""Whatever their arguments are, their values are numbers."""
_PRODUCTS = ("", " ", "cdot", "times", "*", "/")
_SYMMETRIC_NORMS = (None, s.Number("2"), s.Letter("F"), s.Letter("F", "rm"))
"""An array and its transpose have the same one of these."""
_DIFFERENTIAL = s.Letter("d", "rm")


class Abstraction:
    """Puts a symbol for each norm, mean, sum, derivative, call of an unknown function and product of arrays.

    Operands that look alike get the same one. A product of arrays is never opened, so its factors keep their order.
    The sides of an `ordered` link are numbers. With `names`, a name that has scripts or accents gets a symbol too, so
    that nothing is guessed about it. If `linear`, any name may be an array."""

    def __init__(
        self, nodes: Iterable[s.Node], *, ordered: bool = False, names: bool = False, linear: bool = False
    ) -> None:
        nodes = list(nodes)
        self._alone, self._ordered, self._names = standing_alone(nodes), ordered, names
        self._linear = linear
        self._symbols: dict[str, Known] = {}
        self._sides: dict[int, tuple[s.Node, s.Node]] = {}
        self.hides_arrays = False
        self.nonnegative: list[s.Node] = []
        """In an ordered link, the symbols that must be given as such. An equation has their moduli instead."""

    def __call__(self, side: s.Node) -> s.Node:
        if id(side) not in self._sides:
            self._sides[id(side)] = side, self._visit(bracketed(side))
        return self._sides[id(side)][1]

    @property
    def is_idle(self) -> bool:
        return not self._symbols

    def symbol(self, node: s.Node) -> s.Node:
        node = unbracketed(node)
        if (key := look(node)) not in self._symbols:
            closed = isinstance(base_of(node), s.Brackets) or mention_of(node)
            variable = t.Var(t.Symbol(f"{{{spell(node)}}}" if closed else rf"\left[{spell(node)}\right]"))
            signed = is_nonnegative(node)
            self._symbols[key] = Known(apply("abs", variable) if signed and not self._ordered else variable)
            self.nonnegative += [self._symbols[key]] * (signed and self._ordered)
        return self._symbols[key]

    def _array(self, node: s.Node) -> s.Node:
        self.hides_arrays = True
        return self.symbol(node)

    def _visit(self, node: s.Node) -> s.Node:
        base = base_of(node)
        if isinstance(node, s.Product) or is_derivative(node):
            return self._row(Row.of(node))
        if isinstance(base, s.Brackets) and base.left in ("‖", "⟨"):
            sub, sup = (node.sub, node.sup) if isinstance(node, s.Scripts) else (None, None)
            return self._raised(self.symbol(_measure(base, sub)), sup)
        if mention_of(node):
            return self._name(node)
        match node:
            case s.Scripts(inner, sub, sup, primes) if sub or primes or transposing(sup) or self._is_whole(inner):
                return self._array(node)
            case s.Brackets("|", body) if self._is_whole(body) or (self._is_array(body) and mention_of(body)):
                return self._array(node)  # it may be a determinant or a length
            case s.Matrix() | s.Cases() | s.Accent():
                return self._array(node)
        return mapped(node, self._visit)

    def _raised(self, base: s.Node, power: s.Node | None) -> s.Node:
        return s.Scripts(s.Brackets("(", base, ")"), None, self._visit(power)) if power else base

    def _name(self, node: s.Node) -> s.Node:
        name = mention_of(node)
        assert name is not None
        if self._is_array(node):
            return self._array(node)
        if isinstance(node, s.Scripts) and name.power is not None and name.power is node.sup:
            base = without_power(node)
            inner = self._name(base)
            return replace(node, sup=self._visit(name.power)) if inner is base else self._raised(inner, name.power)
        return self.symbol(node) if self._names and not (name.simple and name.name.bare) else node

    def _row(self, row: Row) -> s.Node:
        parts = list(operands(row, self._alone))
        foreign = any(row.signs[one.start].name not in _PRODUCTS for one in parts)
        if foreign or any(one.kind == "plain" and _is_operator(one.head) for one in parts):
            return self._array(row.part(0))
        run = self._arrays_among(row, parts)
        if len(run) < 2:
            return row_of([self._operand(row, one) for one in parts], [row.signs[one.start] for one in parts])
        before, after = parts[: run[0]], parts[run[-1] + 1 :]
        whole = self._array(row.part(parts[run[0]].start, parts[run[-1]].end))
        factors = [*(self._operand(row, one) for one in before), whole, *(self._operand(row, one) for one in after)]
        return row_of(factors, [row.signs[one.start] for one in (*before, parts[run[0]], *after)])

    def _arrays_among(self, row: Row, parts: Sequence[Operand]) -> list[int]:
        """The places of the operands whose order may matter."""
        sure = [place for place, one in enumerate(parts) if self._may_be_array(row, one)]
        if self._ordered:
            turned = sure and sure[-1] + 1 < len(parts) and len(sure) == 1 and _is_transposed(parts[sure[0]])
            return [sure[0], sure[0] + 1] if turned else sure
        names = [(place, mention_of(one.head)) for place, one in enumerate(parts) if one.kind == "plain"]
        if sure or self._linear:
            return sorted({*sure, *(place for place, name in names if name)})
        return [place for place, name in names if name and name.name.capital and self._names]

    def _operand(self, row: Row, one: Operand) -> s.Node:
        whole = row.part(one.start, one.end)
        if one.kind == "plain":
            return self._visit(one.head)
        if one.kind == "call" and _is_elementary(one.head) and not self._is_whole(one.body):
            inner = s.Brackets("(", self._visit(one.body), ")")
            closing = one.closing and mapped(
                one.closing, lambda part: inner if part is base_of(one.closing or part) else part
            )
            return row_of([one.head, closing or inner], [BESIDE] * 2)
        if (
            one.kind == "call"
            and isinstance(one.head, s.Word)
            and extremum(one.head)
            and isinstance(one.body, s.Listing)
        ):
            return called(one.head, self._visit(one.body))
        if volumes := _volumes(one):
            return s.Frac(*map(self.symbol, volumes))
        if not has_names(whole):
            return whole
        return self._array(whole) if self._may_be_array(row, one) else self.symbol(whole)

    def _is_whole(self, node: s.Node) -> bool:
        """Whether it may be a matrix, whose powers and functions are not those of its entries."""
        return not self._ordered and self._is_array(node)

    def _may_be_array(self, row: Row, one: Operand) -> bool:
        if one.kind == "plain":
            return self._is_array(one.head)
        if one.kind != "call":
            return not self._ordered and (word_of(one.head) == "nabla" or _shows_arrays(row.part(one.start, one.end)))
        name = mention_of(one.head)
        of_arrays = not self._ordered and bool(name and name.name.capital) and _shows_arrays(one.body)
        return word_of(one.head) not in _NUMBERS and (of_arrays or _is_transposed(one) or self._is_array(one.head))

    def _is_array(self, node: s.Node) -> bool:
        if name := mention_of(node):
            return name.name.bold or transposing(name.power) is not None
        if isinstance(base := base_of(node), s.Brackets) and base.left in ("‖", "⟨", "|"):
            return False
        if isinstance(node, s.Product) or is_derivative(node):
            row = Row.of(node)
            return any(
                self._may_be_array(row, one)
                for one in operands(row, self._alone)
                if one.head is not node or one.kind != "plain"
            )
        if isinstance(node, s.Scripts):
            return transposing(node.sup) is not None or self._is_array(node.base)
        return isinstance(node, s.Matrix) or any(map(self._is_array, s.children(node)))


def abstracted(left: s.Node, right: s.Node) -> tuple[s.Node, s.Node] | None:
    """None unless the sides have operands that are numbers, and no others. Only then is little lost."""
    abstraction = Abstraction((left, right))
    sides = abstraction(left), abstraction(right)
    return None if abstraction.is_idle or abstraction.hides_arrays else sides


def _shows_arrays(node: s.Node) -> bool:
    return survey(node).linear or bool(survey(node).bold)


def _measure(brackets: s.Brackets, sub: s.Node | None) -> s.Node:
    body = unbracketed(brackets.body)
    if brackets.left == "‖" and sub in _SYMMETRIC_NORMS and isinstance(body, s.Scripts) and is_transpose(body.sup):
        body = replace(body, sup=None) if body.sub or body.primes else unbracketed(body.base)
    return s.Scripts(replace(brackets, body=body), sub) if sub else replace(brackets, body=body)


def _volumes(operand: Operand) -> tuple[s.Node, s.Node] | None:
    """The determinant of the Jacobian ∂y/∂x is the ratio of the volumes dy and dx. That is its chain rule."""
    body = unbracketed(operand.body)
    if word_of(operand.head) != "det" or operand.closing or not isinstance(body, s.Frac) or not is_derivative(body):
        return None
    top, bottom = Row.of(body.numerator), Row.of(body.denominator)
    if len(top) < 2 or len(bottom) != 2:
        return None
    over, under = (row_of([_DIFFERENTIAL, row.part(1)], [BESIDE] * 2) for row in (top, bottom))
    return over, under


def _is_transposed(operand: Operand) -> bool:
    last = operand.closing or operand.head
    return isinstance(last, s.Scripts) and transposing(last.sup) is not None


def _is_operator(factor: s.Node) -> bool:
    """A sign that acts on something, though no operand has been found for it."""
    return is_derivative(factor) or (isinstance(base_of(factor), s.Mark) and factor != s.Mark("infty"))


def _is_elementary(head: s.Node) -> bool:
    function = SPELLINGS.get(word_of(head).lower())
    plain = not isinstance(head, s.Scripts) or head.sub is None or isinstance(head.sub, s.Number)
    return function is not None and function.result == "entrywise" and function.arity == 1 and plain
