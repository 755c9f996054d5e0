"""Reading unknowns: members of families, stand-ins for unknown functions, and sequences that rules define."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from math import prod
from operator import mul

from flint import fmpq

from ..core import terms as t
from ..core.terms import Shape, Symbol
from ..core.tree import children, free_symbols
from ..memory import remembered
from . import chance
from .arrays import Array, Value, array, build, cells, each, leafwise, pairwise, rows_of, size, total
from .frames import Frame, Member
from .ledger import Undefined, Unsupported
from .points import FLOOR, Key, monomials
from .scalars import ONE, SMALL_VALUES, ZERO, Dual, divide, elementary, integer, is_whole, order, tame

_DEEP = 24
"""A recurrence that reaches further back than this is filled in from the start, to keep the stack short."""


class OutsideWindow(Unsupported):
    def __init__(self, index: int) -> None:
        super().__init__("it needs too many members of a sequence that has hypotheses")
        self.index = index


def variable(term: t.Var, frame: Frame) -> Value:
    symbol = term.symbol
    if term.indices:
        return read(frame, symbol, tuple([frame.value(index) for index in term.indices]))
    found = frame.bound.get(symbol)
    if found is None:
        found = frame.run.recent.get((symbol,))
    return read(frame, symbol, ()) if found is None else found


def call(term: t.Call, frame: Frame) -> Value:
    indices = tuple(map(frame.value, term.indices))
    arguments = [frame.value(argument) for argument in term.arguments]
    shapes = term.symbol.arguments or ()
    if shapes == ((),):  # a function of a number acts entrywise
        return each(lambda x: read(frame, term.symbol, (*indices, x)), arguments[0])
    if not any(shapes) and any(type(argument) is Array for argument in arguments):
        wide = reduce(partial(pairwise, lambda a, _: a), arguments)
        columns = zip(*(cells(pairwise(lambda _, x: x, wide, argument)) for argument in arguments), strict=True)
        return array(*size(wide), [read(frame, term.symbol, indices + column) for column in columns])
    return read(frame, term.symbol, (*indices, *arguments))


def read(frame: Frame, symbol: Symbol, actual: tuple[Value, ...]) -> Value:
    """A symbol at these indices and arguments."""
    found = frame.bound.get(symbol)
    if found is not None:
        return found(actual) if callable(found) else found
    name = (symbol, *map(SMALL_VALUES.get, map(id, actual)))
    if symbol.arguments is not None or None in name:
        if symbol.arguments is not None or not all(map(is_whole, actual)):
            return _unknown(frame, symbol, actual)
        name = (symbol, *map(integer, actual))
    found = frame.run.recent.get(name)
    if found is None:
        found = _unknown(frame, symbol, actual)
        if symbol not in frame.run.setting.random:
            frame.run.recent[name] = found
    return found


def _unknown(frame: Frame, symbol: Symbol, actual: tuple[Value, ...]) -> Value:
    setting = frame.run.setting
    if symbol.domain == "dual":
        return Dual(-1 - setting.unknowns.index(symbol), ZERO, {symbol: ONE})
    count = len(actual) if symbol.arguments is None or symbol in setting.tables else len(symbol.family)
    if symbol in setting.fading and any(
        order(x, fmpq(setting.horizon)) > 0 or order(x, fmpq(-setting.horizon)) < 0 for x in actual[:count]
    ):
        return build(*dimensions(frame, symbol.shape), lambda i, j: ZERO)
    indices = tuple(map(integer, actual[:count]))
    if symbol in setting.random and (drawn := chance.lawful(frame, symbol, indices)) is not None:
        return drawn
    key = chance.place(frame, symbol, indices) if symbol in setting.random else Key(symbol, indices)
    value = stored(frame, key)
    return (
        value if symbol.arguments is None or symbol in setting.tables else _stand_in(frame, key, value, actual[count:])
    )


def dimensions(frame: Frame, shape: Shape) -> tuple[int, int]:
    if not shape:
        return 1, 1
    rows, columns = frame.size(shape)
    if rows < 1 or columns < 1:
        raise Undefined("an array is empty")
    return rows, columns


def stored(frame: Frame, key: Key) -> Value:
    run = frame.run
    value = run.read.get(key)
    if value is None:
        symbol, point = key.symbol, run.point
        run.ledger.spend(3)
        inner = _member_frame(frame, key) if symbol.family else frame
        if run.guarded and symbol in run.setting.windowed:
            for index in key.indices:
                if index < 0:
                    raise Undefined("an index is out of range")
                if index > point.window:
                    raise OutsideWindow(index)
        rows, columns = dimensions(inner, symbol.shape)
        if symbol.arguments is not None and symbol not in run.setting.tables:
            inputs = sum(prod(dimensions(inner, shape)) for shape in symbol.arguments)
            rows, columns = rows * columns, len(monomials(inputs))
        value = point.values.get(key)
        if value is None:
            run.ledger.spend(rows * columns)
            value = point.values[key] = point.draw(key, rows, columns)
        elif size(value) != (rows, columns):
            raise Undefined("the sizes do not agree")
        value = run.read[key] = run.lift(key, value) if run.lift else value
    return value


@remembered
def _has_all_members(symbol: Symbol) -> bool:
    return not any(map(children, symbol.family))


def _member_frame(frame: Frame, key: Key) -> Frame:
    """The frame in which a member's shape is read. Raises if the family has no such member."""
    if not key.symbol.shape and key.symbol.arguments is None and _has_all_members(key.symbol):
        return frame
    for over, index in zip(key.symbol.family, key.indices, strict=False):
        inside = covers(frame, over, index)
        if inside is None:
            raise Undefined("an index is out of range")
        frame = inside
    return frame


def covers(frame: Frame, over: t.Over, index: int) -> Frame | None:
    low, high = frame.ends(over)
    if (low is not None and index < low) or (high is not None and index > high):
        return None
    inner = frame.at_index(over.symbol, index)
    return inner if over.where is None or inner.value(over.where) else None


def _stand_in(frame: Frame, key: Key, coefficients: Value, arguments: Sequence[Value]) -> Value:
    inputs = [cell for argument in arguments for cell in cells(argument)]
    terms = [reduce(mul, (inputs[i] for i in monomial), ONE) for monomial in monomials(len(inputs))]
    if len(terms) != size(coefficients)[1]:
        raise Undefined("the sizes do not agree")
    frame.run.ledger.spend(len(cells(coefficients)))
    values = [total(map(mul, row, terms)) for row in rows_of(coefficients)]
    ends = {side: frame.value(end) for side, end in frame.run.setting.ranges.get(key.symbol, {}).items()}
    if key.symbol in frame.run.setting.damped:
        bell = elementary("exp", -total(x * x for x in inputs))
        values = [(value * value + FLOOR if ends else value) * bell for value in values]
    elif len(ends) == 2:
        if order(ends[-1], ends[1]) >= 0:
            raise Undefined("a function has no values to take")
        values = [ends[-1] + divide(ends[1] - ends[-1], 1 + elementary("exp", value)) for value in values]
    elif ends:
        ((side, end),) = ends.items()
        values = [end - side * elementary("exp", value) for value in values]
    return array(*dimensions(_member_frame(frame, key), key.symbol.shape), values)


def closure(term: t.Lambda, frame: Frame) -> Member:
    return lambda actual: Frame(frame.run, frame, dict(zip(term.parameters, actual, strict=True))).value(term.body)


def recurrence(term: t.Recur, frame: Frame) -> Value:
    indices = tuple(map(frame.value, term.member.indices))
    free = frame.run.setting.free(term)
    home = frame.home(free - {s for i in term.member.indices for s in frame.run.setting.free(i)} | _free_in(term.rules))
    inner: Frame | None = home.memo.get(term.rules)
    if inner is None:
        symbols = dict.fromkeys(rule.symbol for rule in term.rules)
        inner = home.memo[term.rules] = Frame(frame.run, home, symbols)
        inner.bound.update({symbol: _sequence(symbol, term.rules, home, inner) for symbol in symbols})
    if indices and (last := integer(indices[0])) > _DEEP:
        for step in range(_DEEP, last, _DEEP // 4):
            frame.run.ledger.spend(1)
            read(inner, term.member.symbol, (fmpq(step), *indices[1:]))
    return read(inner, term.member.symbol, indices)


def _free_in(rules: Sequence[t.Rule]) -> set[Symbol]:
    return {symbol for rule in rules for symbol in free_symbols(rule)}


def _sequence(symbol: Symbol, rules: Sequence[t.Rule], outer: Frame, inner: Frame) -> Member:
    known: dict[tuple[int, ...], Value] = {}

    def compute(actual: tuple[Value, ...], indices: tuple[int, ...]) -> Value:
        for rule in rules:
            if rule.symbol == symbol:
                frame: Frame | None = inner
                for over, index in zip(rule.over, indices, strict=True):
                    frame = frame and covers(frame, over, index)
                if frame:
                    return frame.value(rule.body)
        return read(outer, symbol, actual)

    def member(actual: tuple[Value, ...]) -> Value:
        indices = tuple(map(integer, actual))
        if indices not in known:
            # An exact value may double in length at each step, and no count of steps would bound the time.
            known[indices] = leafwise(tame, compute(actual, indices))
        return known[indices]

    return member
