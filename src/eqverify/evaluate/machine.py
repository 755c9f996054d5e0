"""The interpreter: one rule for each kind of term."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from operator import add, mul, neg
from typing import Any

from flint import acb, arb, fmpq

from ..core import chance as c
from ..core import terms as t
from ..core.densities import spelt_out
from ..core.functions import FUNCTIONS
from ..core.printing import to_latex
from ..core.shapes import shape_of
from ..core.terms import Term
from ..core.tree import bare, free_symbols
from ..memory import remembered
from . import arrays, chance, conditions, functions, integrals, limits, members, optima, series, tables
from .arrays import Array, Value, build, cells, each, pairwise
from .frames import Frame, Run
from .ledger import Undefined, Unsupported, current
from .matrix_functions import matrix_power
from .points import Key, Point
from .scalars import ONE, ZERO, Infinite, divide, elementary, larger, order, power, rational, real_power, smaller, tame
from .setting import Setting, is_endless

_CONSTANTS: dict[str, Callable[[], Value]] = {
    "e": arb.const_e,
    "pi": arb.pi,
    "i": lambda: acb(0, 1),
    "infinity": lambda: Infinite(1),
}


@remembered
def _number(term: t.Num) -> Value:
    return rational(term.value)


def _fold(operation: Callable[[Value, Value], Value], parts: tuple[Term, ...], frame: Frame, empty: Value) -> Value:
    result = None
    for part in parts:
        value = frame.value(part)
        if result is None:
            result = value
        elif type(result) is Array or type(value) is Array:
            result = pairwise(operation, result, value)
        else:
            result = operation(result, value)
    return empty if result is None else result


def _power(term: t.Pow, frame: Frame) -> Value:
    base, exponent = bare(term.base), frame.value(term.exponent)
    if isinstance(base, t.Const) and base.name == "e":
        return each(partial(elementary, "exp"), exponent)
    if isinstance(base, t.Apply) and base.function in ("norm", "abs") and type(exponent) is fmpq and exponent == 2:
        # Going round the root keeps the value exact, and smooth at zero.
        inner = frame.value(base.arguments[0])
        return functions.squared_norm(inner) if base.function == "norm" else each(functions.squared_norm, inner)
    return pairwise(power if free_symbols(term.exponent) else real_power, frame.value(base), exponent)


@lru_cache(maxsize=1024)
def _meaning(term: t.Apply) -> Term:
    meaning = FUNCTIONS[term.function].meaning
    if meaning is None:
        raise Unsupported(f"there is no rule for computing {term.function}")
    return meaning(*term.arguments)


def _apply(term: t.Apply, frame: Frame) -> Value:
    rule = functions.RULES.get(term.function)
    return rule(*map(frame.value, term.arguments)) if rule else frame.value(_meaning(term))


def _cases(term: t.Cases, frame: Frame) -> Value:
    value = next((value for value, condition in term.branches if frame.value(condition)), term.otherwise)
    if value is None:
        raise Undefined("none of the cases applies")
    return _broadcast(frame.value(value), term, frame)


def _broadcast(value: Value, term: Term, frame: Frame) -> Value:
    shape = () if type(value) is Array else shape_of(term)
    return build(*frame.size(shape), lambda i, j: value) if shape else value


def _entry(term: t.Entry, frame: Frame) -> Value:
    whole = frame.value(term.array)
    return cells(whole)[limits.position(term, frame, whole)]


def _filled(term: t.Filled, frame: Frame) -> Value:
    rows, columns = frame.size(term.shape)
    if term.kind == "identity":
        return build(rows, columns, lambda i, j: ONE if i == j else ZERO)
    return build(rows, columns, lambda i, j: ONE if term.kind == "ones" else ZERO)


def _stack(term: t.Stack, frame: Frame) -> Value:
    blocks = [inner.value(term.body) for _, inner in frame.through(term.over)]
    return arrays.join(blocks, down=term.direction == "down") if blocks else _broadcast(ZERO, term, frame)


def _big(term: t.Big, frame: Frame) -> Value:
    if term.operator in ("sum", "prod") and is_endless(term.over):
        return _infinite(term, frame)
    found = [(index, inner.value(term.body)) for index, inner in frame.through(term.over)]
    if not found:
        if term.operator not in ("sum", "prod"):
            raise Undefined("an extremum is taken over nothing")
        return _broadcast(ZERO if term.operator == "sum" else ONE, term, frame)
    if term.operator in ("argmax", "argmin"):
        best, side = found[0], 1 if term.operator == "argmax" else -1
        if type(best[1]) is Array:
            raise Unsupported("arrays have no largest")
        for candidate in found[1:]:
            best = candidate if order(candidate[1], best[1]) == side else best
        return fmpq(best[0])
    operation = {"sum": add, "prod": _times, "max": larger, "min": smaller}[term.operator]
    return reduce(partial(pairwise, operation), (value for _, value in found))


def _times(left: Value, right: Value) -> Value:
    return tame(left * right)


def _infinite(term: t.Big, frame: Frame) -> Value:
    over, (low, high) = term.over, frame.ends(term.over)

    def part(side: int, index: Value) -> Value:
        inner = frame.bind(over.symbol, index * side)
        if over.where is not None and not inner.value(over.where):
            return ZERO
        value = inner.value(term.body)
        return value if term.operator == "sum" else each(partial(elementary, "log"), value)

    halves = [(1, low)] if low is not None else [(-1, -high)] if high is not None else [(1, 0), (-1, 1)]
    found = reduce(partial(pairwise, add), (series.add_up(partial(part, side), first) for side, first in halves))
    return _broadcast(found if term.operator == "sum" else each(partial(elementary, "exp"), found), term, frame)


def _refuse(term: Term, frame: Frame) -> Value:
    raise Unsupported(f"${to_latex(term)}$ cannot be tested at a point")


_RULES: dict[type, Callable[[Any, Frame], Value]] = {
    t.Num: lambda term, frame: _number(term),
    t.Const: lambda term, frame: _CONSTANTS[term.name](),
    t.Var: members.variable,
    t.Call: members.call,
    t.Named: lambda term, frame: frame.value(term.value),
    t.Add: lambda term, frame: _fold(add, term.terms, frame, ZERO),
    t.Neg: lambda term, frame: each(neg, frame.value(term.operand)),
    t.Mul: lambda term, frame: tame(_fold(mul, term.factors, frame, ONE)),
    t.Div: lambda term, frame: pairwise(divide, frame.value(term.numerator), frame.value(term.denominator)),
    t.Pow: _power,
    t.Apply: _apply,
    t.Delta: lambda term, frame: ONE if conditions.equal(frame.value(term.left), frame.value(term.right)) else ZERO,
    t.Indicator: lambda term, frame: ONE if frame.value(term.condition) else ZERO,
    t.Cases: _cases,
    t.Entry: _entry,
    t.MatMul: lambda term, frame: reduce(arrays.matmul, map(frame.value, term.factors)),
    t.Transpose: lambda term, frame: arrays.transpose(frame.value(term.operand)),
    t.Inverse: lambda term, frame: arrays.invert(frame.value(term.operand)),
    t.MatPow: lambda term, frame: matrix_power(frame.value(term.base), frame.value(term.exponent)),
    t.Filled: _filled,
    t.Matrix: lambda term, frame: arrays.join(
        [arrays.join(list(map(frame.value, row)), down=False) for row in term.rows], down=True
    ),
    t.Stack: _stack,
    t.Big: _big,
    t.Optimum: optima.optimum,
    t.Integral: integrals.integral,
    t.Limit: limits.limit,
    t.Derivative: limits.derivative,
    t.Lambda: members.closure,
    t.At: lambda term, frame: frame.bind(term.symbol, frame.value(term.value)).value(term.body),
    t.Recur: members.recurrence,
    t.Expect: chance.expectation,
    t.Rel: conditions.relation,
    t.OneOf: conditions.one_of,
    t.Definite: conditions.definite,
    c.Mean: chance.mean,
    c.Pdf: lambda term, frame: frame.value(spelt_out(term)),
    **tables.RULES,
    **dict.fromkeys((t.Distributed, t.Independent, c.Density, c.Across, c.Always, c.Values, c.Separate), _refuse),
    **dict.fromkeys((c.Copies, c.SameLaw, c.UpTo, c.Regular), _refuse),
    t.And: lambda term, frame: conditions.settle((partial(frame.value, part) for part in term.conditions), False),
    t.Or: lambda term, frame: conditions.settle((partial(frame.value, part) for part in term.conditions), True),
    t.Not: lambda term, frame: not frame.value(term.condition),
    t.Implies: lambda term, frame: conditions.settle(
        (lambda: not frame.value(term.premise), lambda: frame.value(term.conclusion)), True
    ),
    t.Iff: lambda term, frame: frame.value(term.left) == frame.value(term.right),
    t.ForAll: conditions.for_all,
}


def start(
    setting: Setting,
    point: Point,
    *,
    lift: Callable[[Key, Value], Value] | None = None,
    hypothesis: bool = False,
    guarded: bool = False,
) -> Frame:
    """The outermost frame at a point. It must be used inside `working`, and only while the point stays the same."""
    return Frame(Run(_RULES, setting, point, current(), lift, hypothesis, guarded))
