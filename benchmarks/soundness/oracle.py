"""The judge of truth: plain evaluation in 110-digit decimals, with derivatives by finite differences."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import ROUND_FLOOR, Decimal, localcontext
from math import prod
from random import Random
from typing import Any

from .trees import SYMBOLS, Tree, names, shape

Array = list[list[Decimal]]
Point = dict[str, Any]

_DIGITS = 110
_STEP = Decimal("1e-25")
_TIE = Decimal("1e-40")
_VISIBLE = Decimal("1e-12")
_ZERO, _ONE = Decimal(0), Decimal(1)


class Undefined(Exception):
    """No value here, or none that this precision can vouch for."""


def _sign(x: Decimal) -> int:
    return 0 if abs(x) < _TIE else 1 if x > 0 else -1


def _require(condition: object) -> None:
    if not condition:
        raise Undefined


def _whole(x: Decimal) -> int:
    _require(not _sign(x - round(x)))
    return round(x)


def _exp(x: Decimal) -> Decimal:
    _require(abs(x) <= 20)
    return x.exp()


def _wave(x: Decimal, first: int) -> Decimal:
    _require(abs(x) <= 20)
    term = value = x if first else _ONE
    while abs(term) > Decimal(10) ** -_DIGITS:
        first += 2
        term *= -x * x / (first * (first - 1))
        value += term
    return value


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    if _sign(exponent - round(exponent)):
        _require(_sign(base) > 0)
        return _exp(exponent * base.ln())
    _require(abs(exponent) <= 20 and (_sign(base) or exponent > 0))
    return base ** round(exponent)


def _scalar(op: str, x: Decimal, y: Decimal = _ZERO) -> Decimal:
    match op:
        case "/":
            _require(_sign(y))
            return x / y
        case "^":
            return _power(x, y)
        case "log":
            _require(_sign(x) > 0)
            return x.ln()
        case "sqrt":
            _require(_sign(x) >= 0)
            return x.sqrt() if _sign(x) else _ZERO
        case "exp":
            return _exp(x)
        case "tanh":
            return 1 - 2 / (_exp(2 * x) + 1)
        case "sin" | "cos":
            return _wave(x, int(op == "sin"))
        case "floor":
            return (x + _TIE).to_integral_value(ROUND_FLOOR)
    return Decimal({"abs": abs(x), "sign": _sign(x), "max": max(x, y), "min": min(x, y), "delta": int(x == y)}[op])


def _transposed(a: Array) -> Array:
    return [list(column) for column in zip(*a, strict=True)]


def _product(a: Array, b: Array) -> Array:
    columns = _transposed(b)
    return [[sum((x * y for x, y in zip(row, column, strict=True)), _ZERO) for column in columns] for row in a]


def _eye(size: int) -> Array:
    return [[Decimal(int(i == j)) for j in range(size)] for i in range(size)]


def _mixed(a: Array, b: Array, weight: Decimal | int) -> Array:
    return [[x + weight * y for x, y in zip(u, v, strict=True)] for u, v in zip(a, b, strict=True)]


def _eliminated(a: Array) -> tuple[Decimal, Array | None]:
    """The determinant, and the inverse if there is one."""
    size, determinant = len(a), _ONE
    rows = [row + unit for row, unit in zip(a, _eye(size), strict=True)]
    for k in range(size):
        best = max(range(k, size), key=lambda i: abs(rows[i][k]))
        rows[k], rows[best] = rows[best], rows[k]
        if not _sign(pivot := rows[k][k]):
            return _ZERO, None
        determinant *= pivot if best == k else -pivot
        rows[k] = [x / pivot for x in rows[k]]
        rows = [row if i == k else _mixed([row], [rows[k]], -row[k])[0] for i, row in enumerate(rows)]
    return determinant, [row[size:] for row in rows]


def _number(tree: Tree, point: Point) -> Decimal:
    return value(tree, point)[0][0]


def _position(array: Array, at: tuple[Tree, ...], point: Point) -> tuple[int, int]:
    row, column = [*(_whole(_number(i, point)) - 1 for i in at), 0][:2]
    if not (0 <= row < len(array) and 0 <= column < len(array[0])):
        raise IndexError
    return row, column


def _slope(body: Tree, name: str, row: int, column: int, point: Point) -> Decimal:
    values = []
    for step in (-_STEP, 0, _STEP):
        moved = [list(entries) for entries in point[name]]
        moved[row][column] += step
        values.append(_number(body, {**point, name: moved}))
    below, above = (values[1] - values[0]) / _STEP, (values[2] - values[1]) / _STEP
    _require(abs(above - below) < Decimal("1e-15") and abs(above) < Decimal("1e9"))
    return (above + below) / 2


def _derivative(body: Tree, by: Tree, point: Point) -> Array:
    if by.op == "entry":
        name = by.args[0].data
        return [[_slope(body, name, *_position(point[name], by.args[1:], point), point)]]
    return [[_slope(body, by.data, i, j, point) for j in range(len(row))] for i, row in enumerate(point[by.data])]


def value(tree: Tree, point: Point) -> Array:
    """Every value is an array; a scalar is one by one. An index out of range raises IndexError."""
    op, args = tree.op, tree.args
    match op:
        case "num" | "index":
            return [[Decimal(tree.data if op == "num" else point[tree.data])]]
        case "var":
            return point[tree.data]
        case "eye":
            return _eye(point[tree.data])
        case "d":
            return _derivative(args[0], args[1], point)
        case "entry":
            array = value(args[0], point)
            row, column = _position(array, args[1:], point)
            return [[array[row][column]]]
        case "cases" | "indicator":
            sign = _sign(_number(args[0], point) - _number(args[1], point))
            holds = sign != 0 if tree.data == "!=" else "=><"[sign] in tree.data
            return value(args[2 if holds else 3], point) if op == "cases" else [[Decimal(int(holds))]]
        case "sum" | "prod":
            low, high = (_whole(_number(end, point)) for end in args[:2])
            terms = [value(args[2], {**point, tree.data: k}) for k in range(low, high + 1)]
            if op == "prod":
                return [[prod((term[0][0] for term in terms), start=_ONE)]]
            rows, columns = (point[size] for size in shape(tree))
            return [[sum((term[i][j] for term in terms), _ZERO) for j in range(columns)] for i in range(rows)]
    return _applied(op, *(value(arg, point) for arg in args))


def _applied(op: str, a: Array, b: Array | None = None) -> Array:
    match op:
        case "+" | "-" if b:
            return _mixed(a, b, 1 if op == "+" else -1)
        case "*" if b:
            return [[a[0][0] * x for x in row] for row in b]
        case "@" if b:
            return _product(a, b)
        case "hadamard" if b:
            return [[x * y for x, y in zip(u, v, strict=True)] for u, v in zip(a, b, strict=True)]
        case "neg":
            return _mixed(a, a, -2)
        case "T":
            return _transposed(a)
        case "diag":
            return [[x * entry for x in unit] for unit, (entry,) in zip(_eye(len(a)), a, strict=True)]
        case "tr":
            return [[sum((row[k] for k, row in enumerate(a)), _ZERO)]]
        case "norm":
            return [[sum((x * x for row in a for x in row), _ZERO).sqrt()]]
        case "det":
            return [[_eliminated(a)[0]]]
        case "inv":
            if (inverse := _eliminated(a)[1]) is None:
                raise Undefined
            return inverse
    result = _scalar(op, a[0][0], *(b[0] if b else ()))
    _require(abs(result) < Decimal("1e15") and not _TIE < abs(result) < Decimal("1e-30"))
    return [[result]]


def _drawn(name: str, constrained: bool, point: Point, rng: Random, coarse: bool) -> Array:
    """Coarse values are small integers, which meet ties and zeros."""

    def array(rows: int, columns: int) -> Array:
        draws = (rng.randint(-2, 2) * 100 if coarse else rng.randint(-250, 250) for _ in range(rows * columns))
        entries = [Decimal(draw) / 100 for draw in draws]
        return [entries[k * columns : (k + 1) * columns] for k in range(rows)]

    rows, columns = (point[size] for size in SYMBOLS[name])
    a = array(rows, columns)
    match name if constrained else "":
        case "p":
            return [[abs(a[0][0]) or _ONE]]
        case "r" | "t":
            return [[Decimal(rng.choice((0, 1) if name == "r" else (-1, 1)))]]
        case "q":
            return [*a[1:], [1 - sum((row[0] for row in a[1:]), _ZERO)]]
        case "S":
            return _mixed(a, _transposed(a), 1)
        case "P":
            return _mixed(_product(a, _transposed(a)), _eye(rows), Decimal("0.5"))
        case "Q" | "h":
            skew = _mixed(b := array(rows, rows), _transposed(b), -1)
            turn = _product(_mixed(_eye(rows), skew, -1), _applied("inv", _mixed(_eye(rows), skew, 1)))
            return [[x * sign for x in row[:columns]] for row in turn for sign in [rng.choice((-1, 1))]]
    return a


def comparisons(left: Tree, right: Tree, hypotheses: frozenset[str], rng: Random, tries: int) -> Iterator[bool]:
    """Whether the sides agree, at each of the random points where both are defined."""
    for attempt in range(tries):
        with localcontext(prec=_DIGITS):
            point: Point = {"1": 1, "n": 1 + attempt % 4, "m": rng.randint(1, 3)}
            for name in names(left, right):
                point[name] = _drawn(name, name in hypotheses, point, rng, coarse=attempt % 3 == 2)
            try:
                a, b = value(left, point), value(right, point)
            except Undefined:
                continue
            pairs = [pair for u, v in zip(a, b, strict=True) for pair in zip(u, v, strict=True)]
            agree = all(abs(x - y) <= _VISIBLE * (1 + abs(x) + abs(y)) for x, y in pairs)
        yield agree
