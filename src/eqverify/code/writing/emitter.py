"""One rule for each kind of term. A running index is an axis, so that a sum over a data set needs no loop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from ...core import terms as t
from ...core.printing import to_latex
from ...core.shapes import dimensions, shape_of
from ...core.sizes import count, same_size, tidy_size
from ...core.terms import ONE, Over, Symbol, Term
from ...core.tree import free_symbols, substitute
from ...evaluate.setting import is_endless
from ...record import record
from ..layout import Layout, axis_order, extreme, identifier, member_names, spellings
from . import functions, indexing, recurrences
from .arrays import Array, Axis, entrywise, ordered, reduced, unwritable
from .dialects import Dialect
from .products import Product

Side = Axis | None
"""The axis for a term's rows, or for its columns; None where it has just one."""
_OPERATORS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_NEUTRAL = {"sum": "0", "prod": "1", "max": "-{}", "argmax": "-{}", "min": "{}", "argmin": "{}"}


class Running(NamedTuple):
    axis: Axis
    over: Over
    """Its ends depend on no other running index."""


@dataclass
class Body:
    """What all the scopes of one function share."""

    layout: Layout
    dialect: Dialect
    taken: set[str]
    lines: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """The local name of each piece of code that has one."""
    named: dict[object, tuple[Array, Side, Side]] = field(default_factory=dict)
    sequences: dict[Symbol, recurrences.Sequence] = field(default_factory=dict)

    def name(self, wishes: Sequence[str]) -> str:
        self.taken.add(name := identifier(wishes, self.taken))
        return name


@record
class Emitter:
    body: Body
    running: Mapping[Symbol, Running] = field(default_factory=dict)
    loop: recurrences.Loop | None = None
    positional: bool = False
    """An index is being computed, so integers stay integers."""

    @property
    def dialect(self) -> Dialect:
        return self.body.dialect

    def each(self, template: str, *operands: Array) -> Array:
        return entrywise(template, operands, self.dialect)

    def tensor(self, array: Array) -> Array:
        return Array(self.dialect.spell("tensor", array.code)) if array.plain else array

    def size(self, term: Term) -> str:
        return self.emit(tidy_size(term)).code

    def fresh(self, term: Term) -> tuple[Side, Side]:
        rows, columns = (None if size == ONE else Axis(size) for size in dimensions(term))
        return rows, columns

    def full(self, array: Array, axes: Sequence[Axis]) -> Array:
        """With each of these axes, last and in this order."""
        if missing := tuple(axis for axis in axes if axis not in array.axes):
            lengths = ", ".join(self.size(axis.length) for axis in missing)
            filler = self.dialect.spell("zeros" if array.code == "0" else "ones", f"({lengths})")
            ones = Array(filler, missing)
            array = ones if array.code in ("0", "1") else self.each("{} * {}", array, ones)
        return ordered(array, [*(axis for axis in array.axes if axis not in axes), *axes], self.dialect)

    def whole(self, term: Term) -> tuple[Array, tuple[Axis, ...]]:
        """A term with axes of its own, which come last, and those axes."""
        rows, columns = self.fresh(term)
        own = tuple(axis for axis in (rows, columns) if axis)
        return self.full(self.emit(term, rows, columns), own), own

    def along(self, over: Over, axis: Side = None) -> tuple[Emitter, Axis, list[Term]]:
        """The scope in which an index runs, its axis, and the conditions that the axis alone does not ensure."""
        if is_endless(over) or over.low is None or over.high is None:
            raise unwritable("a sum or a product that has no end")
        overs, ends, conditions = [one.over for one in self.running.values()], [], [over.where]
        for end, highest in ((over.low, False), (over.high, True)):
            moves = not self.running.keys().isdisjoint(free_symbols(end))
            ends.append(extreme(end, overs, highest=highest) if moves else end)
            conditions += [t.Rel("<=" if highest else ">=", t.Var(over.symbol), end)] * moves
        if ends[0] is None or ends[1] is None:
            raise unwritable(f"the range of ${to_latex(t.Var(over.symbol))}$")
        axis = axis or Axis(count(ends[0], ends[1]), over.symbol.name)
        running = {s: one for s, one in self.running.items() if s != over.symbol}
        inner = replace(self, running={**running, over.symbol: Running(axis, Over(over.symbol, *ends))})
        return inner, axis, [condition for condition in conditions if condition]

    def emit(self, term: Term, rows: Side = None, columns: Side = None) -> Array:
        high, wide = dimensions(term)
        rows, columns = None if high == ONE else rows, None if wide == ONE else columns
        match term:
            case t.Num(value):
                return Array(_number(value, term.places), plain=True)
            case t.Const(name):
                return Array(self.dialect.spell(name), plain=True)
            case t.Var():
                return indexing.variable(self, term, rows, columns)
            case t.Entry():
                return indexing.entry(self, term)
            case t.Recur():
                return recurrences.member(self, term, rows, columns)
            case t.Named():
                return self._named(term, rows, columns)
            case t.Add(parts):
                return self._sum(parts, rows, columns)
            case t.Div(top, bottom) if not self._is_number(bottom):
                found = functions.normalised(self, term, rows, columns)
                return found or self.each("{} / {}", self.emit(top, rows, columns), self.emit(bottom, rows, columns))
            case t.Neg() | t.Mul() | t.Div() | t.MatMul() | t.Big("sum"):
                product = self.product()
                self.gather(term, rows, columns, product)
                return product.value()
            case t.Pow():
                return functions.power(self, term, rows, columns)
            case t.Apply():
                return functions.applied(self, term, rows, columns)
            case t.Transpose(operand):
                return self.emit(operand, columns, rows)
            case t.Inverse() | t.MatPow():
                return functions.matrix_power(self, term, rows, columns)
            case t.Filled("identity") if rows and columns:
                return Array(self.dialect.spell("eye", self.size(rows.length)), (rows, columns), role="identity")
            case t.Filled(kind):
                return Array("0" if kind == "zeros" else "1", plain=True)
            case t.Matrix():
                return indexing.matrix(self, term, rows, columns)
            case t.Stack(over, body, direction) if dimensions(body)[direction == "across"] == ONE:
                inner = self.along(over, columns if direction == "across" else rows)[0]
                return inner.emit(body, rows, columns)
            case t.Big():
                return self._reduction(term, rows, columns)
            case t.Delta(left, right):
                return self._delta(left, right)
            case t.Indicator(condition):
                return self.each(self.dialect.spell("indicator", "{}"), self.truth(condition))
            case t.Cases(branches, otherwise):
                chosen = self.emit(otherwise or branches[-1][0], rows, columns)
                for branch, condition in reversed(branches if otherwise else branches[:-1]):
                    chosen = self.where(condition, self.emit(branch, rows, columns), chosen)
                return chosen
            case t.At(body, symbol, value) if (inner_term := substitute(body, {symbol: value})) != term:
                return self.emit(inner_term, rows, columns)
        raise unwritable(f"${to_latex(term)}$")

    def product(self) -> Product:
        return Product(self.dialect, lambda axis: self.emit(tidy_size(axis.length)))

    def _is_number(self, term: Term) -> bool:
        """Whether it is one number for the whole call, and no softmax's denominator."""
        return (
            not shape_of(term) and self.running.keys().isdisjoint(free_symbols(term)) and not functions.exponents(term)
        )

    def gather(self, term: Term, rows: Side, columns: Side, product: Product) -> None:
        """Add a term's factors to a product, and the axes that it sums over."""
        high, wide = dimensions(term)
        rows, columns = None if high == ONE else rows, None if wide == ONE else columns
        match term:
            case t.Neg(operand):
                product.negative ^= True
                self.gather(operand, rows, columns, product)
            case t.Mul(factors):
                for factor in factors:
                    self.gather(factor, rows, columns, product)
            case t.Div(top, bottom) if self._is_number(bottom):
                self.gather(top, rows, columns, product)
                product.divisors.append(self.emit(bottom))
            case t.Transpose(operand):
                self.gather(operand, columns, rows, product)
            case t.MatMul(factors):
                joints = [self.fresh(factor)[1] for factor in factors[:-1]]
                product.summed += filter(None, joints)
                for factor, left, right in zip(factors, [rows, *joints], [*joints, columns], strict=True):
                    self.gather(factor, left, right, product)
            case t.Apply("diag", (vector,)) if rows and columns and rows is not columns:
                product.factors.append(self.emit(t.Filled("identity", shape_of(term)), rows, columns))
                self.gather(vector, rows, rows, product)
            case t.Big("sum", over, body):
                inner, axis, conditions = self.along(over)
                product.summed.append(axis)
                if conditions:
                    product.factors.append(inner.masked(conditions, inner.emit(body, rows, columns), "sum"))
                else:
                    inner.gather(body, rows, columns, product)
            case _:
                product.factors.append(self.emit(term, rows, columns))

    def _sum(self, parts: Sequence[Term], rows: Side, columns: Side) -> Array:
        signs = [
            " - " if place and isinstance(part, t.Neg) else " + " * bool(place) for place, part in enumerate(parts)
        ]
        operands = [part.operand if isinstance(part, t.Neg) and place else part for place, part in enumerate(parts)]
        return self.each(
            "".join(f"{sign}{{}}" for sign in signs) or "0", *(self.emit(x, rows, columns) for x in operands)
        )

    def _reduction(self, term: t.Big, rows: Side, columns: Side) -> Array:
        inner, axis, conditions = self.along(term.over)
        values = inner.masked(conditions, inner.emit(term.body, rows, columns), term.operator)
        values = values if axis in values.axes else self.full(values, [axis])
        value = reduced({"max": "amax", "min": "amin"}.get(term.operator, term.operator), values, [axis], self.dialect)
        first = self.emit(inner.running[term.over.symbol].over.low or t.ZERO)
        return self.each("{} + {}", value, first) if term.operator.startswith("arg") and first.code != "0" else value

    def _delta(self, left: Term, right: Term) -> Array:
        a, b = (self.running.get(side.symbol) if isinstance(side, t.Var) else None for side in (left, right))
        if a and b and a.axis is not b.axis and a.over.low == b.over.low and same_size(a.axis.length, b.axis.length):
            return Array(self.dialect.spell("eye", self.size(a.axis.length)), (a.axis, b.axis), role="identity")
        return self.emit(t.Indicator(t.Rel("=", left, right)))

    def masked(self, conditions: Sequence[Term], values: Array, operator: str) -> Array:
        neutral = Array(_NEUTRAL[operator].format(self.dialect.spell("infinity")), plain=True)
        return self.where(t.And(tuple(conditions)), values, neutral) if conditions else values

    def where(self, condition: Term, chosen: Array, other: Array) -> Array:
        chosen = self.tensor(chosen) if other.plain else chosen
        return self.each(self.dialect.spell("where", "{}", "{}", "{}"), self.truth(condition), chosen, other)

    def truth(self, condition: Term) -> Array:
        match condition:
            case t.Rel(operator, left, right) if operator in _OPERATORS and not shape_of(t.Add((left, right))):
                test = self.each(f"{{}} {_OPERATORS[operator]} {{}}", self.emit(left), self.emit(right))
                return Array(self.dialect.spell("truth", test.code)) if test.plain else test
            case t.And(parts) | t.Or(parts) if parts:
                joint = " & " if isinstance(condition, t.And) else " | "
                return self.each(joint.join(["{}"] * len(parts)), *map(self.truth, parts))
            case t.OneOf(element, values):
                return self.truth(t.Or(tuple(t.Rel("=", element, value) for value in values)))
            case t.Not(inner):
                return self.each(self.dialect.spell("not", "{}"), self.truth(inner))
        raise unwritable(f"the condition ${to_latex(condition)}$")

    def _named(self, term: t.Named, rows: Side, columns: Side) -> Array:
        """A defined name is a local variable, with an axis for each of its running indices."""
        key = term, self.positional, tuple(self.running.get(symbol) for symbol in free_symbols(term))
        if key not in self.body.named:
            own = self.fresh(term)
            inner = term.value  # p = σ(z) is known as p
            array = self.emit(
                inner.value if isinstance(inner, t.Named) and isinstance(inner.label, t.Call) else inner, *own
            )
            wishes, leading = self._label(term.label)
            order = [*leading, *(axis for axis in array.axes if axis not in own), *filter(None, own)]
            array = self._local(term, wishes, ordered(array, list(dict.fromkeys(order)), self.dialect))
            self.body.named[key] = array, *own
        array, own_rows, own_columns = self.body.named[key]
        return array.renamed({old: new for old, new in ((own_rows, rows), (own_columns, columns)) if old and new})

    def _label(self, label: Term) -> tuple[list[str], list[Axis]]:
        """The names that a label suggests, and its running indices with the member's first."""
        match label:
            case t.Var(symbol, indices) | t.Call(symbol, _, indices) if len(indices) == len(symbol.family):
                written = [one for place in axis_order(symbol) for one in free_symbols(indices[place])]
                data = [one for one in free_symbols(label) if one not in written]
                axes = [self.running[one].axis for one in (*data, *written) if one in self.running]
                single = indices and not axes and isinstance(label, t.Var)
                return member_names(label) if single and isinstance(label, t.Var) else spellings(symbol), axes
            case t.Pow(base, t.TWO):
                return [f"{name}_squared" for name in self._label(base)[0]], self._label(base)[1]
            case t.Derivative(body, variable):
                tops, bottoms = (
                    self._label(part.label if isinstance(part, t.Named) else part)[0] for part in (body, variable)
                )
                return [f"d{top}_d{bottom}" for top in tops[:1] for bottom in bottoms[:1]], []
        return [], []

    def _local(self, term: t.Named, wishes: Sequence[str], array: Array) -> Array:
        if not wishes or array.code.strip("()").removesuffix(").T").strip("()").isidentifier():
            return array
        if array.code not in self.body.variables:
            looping = self.loop is not None and self.loop.reaches(term)
            self.body.variables[array.code] = name = self.body.name(wishes)
            (self.loop.lines if self.loop and looping else self.body.lines).append(f"{name} = {array.code}")
        return Array(self.body.variables[array.code], array.axes, array.plain)


def _number(value: Fraction, places: int | None) -> str:
    if value.denominator == 1:
        return str(value.numerator)
    return repr(float(value)) if places else f"{value.numerator} / {value.denominator}"
