"""A counterexample in LaTeX."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import prod

from flint import acb, arb, fmpq

from ..core import terms as t
from ..core.printing import to_latex
from ..core.problem import Refutation
from ..core.terms import Symbol
from .arrays import Array, Value, cells, rows_of, size
from .chance import Source
from .domains import is_own
from .judging import HIGH_PRECISION, Outcome
from .ledger import working
from .machine import start
from .members import dimensions
from .points import FLOOR, Key, Point, monomials
from .scalars import Dual, Infinite, Scalar, ball, integer
from .setting import Setting

_DIGITS = 6
_MOST_SHOWN, _CORNER = 400, 3
"""Of a matrix with more entries, only so many rows and columns are shown."""
_LONGEST = 40
"""Bits in a fraction that is still worth reading."""


def _decimal(x: arb, digits: int) -> str:
    if x.contains(0):
        return "0" if x.is_zero() else r"0.0\ldots"
    digits = max(1, min(digits, int(x.rel_accuracy_bits() * 0.3)))
    mantissa, _, exponent = x.mid().str(digits + 6, radius=False).partition("e")
    negative, figures, places = Decimal(mantissa).as_tuple()
    power = int(exponent or 0) + len(figures) + int(places) - 1
    text = "".join(map(str, figures)).ljust(digits, "0")[:digits]
    if -5 < power < 0:
        text = "0." + "0" * (-power - 1) + text + r"\ldots"
    elif 0 <= power < digits - 1:
        text = f"{text[: power + 1]}.{text[power + 1 :]}" + r"\ldots"
    else:
        text = rf"{text[0]}.{text[1:]}\ldots \times 10^{{{power}}}"
    return "-" * negative + text


def _sum(parts: Sequence[tuple[Scalar, str]], digits: int) -> str:
    """Coefficients, each before its unit."""
    text = ""
    for coefficient, unit in parts:
        shown = _scalar(coefficient, digits)
        if shown != "0":
            shown = f"({shown})" if unit and " + " in shown else shown
            shown = (shown[:-1] if shown in ("1", "-1") else shown + " ") + unit if unit else shown
            text += shown if not text else f" - {shown[1:]}" if shown[0] == "-" else f" + {shown}"
    return text or "0"


def _scalar(x: Scalar, digits: int, exactly: bool = False) -> str:
    if type(x) is Infinite:
        return r"\infty" if x.sign > 0 else r"-\infty"
    if type(x) is Dual:
        return _sum([(x.value, ""), *((slope, to_latex(t.Var(unit))) for unit, slope in x.slopes.items())], digits)
    if type(x) is acb:
        return _sum([(part, unit) for part, unit in ((x.real, ""), (x.imag, "i")) if not part.contains(0)], digits)
    if type(x) is arb and x.is_exact() and x.is_integer() and abs(x) < 1e15:
        x = fmpq(integer(x))
    if type(x) is fmpq:
        if x.q == 1 and x.height_bits() < 300:
            return str(x.p)
        if x.height_bits() <= (300 if exactly else _LONGEST):
            return "-" * (x < 0) + rf"\frac{{{abs(x.p)}}}{{{x.q}}}"
    return _decimal(ball(x), digits)


def _matrix(rows: Sequence[Sequence[str]]) -> str:
    return r"\begin{pmatrix} " + r" \\ ".join(" & ".join(row) for row in rows) + r" \end{pmatrix}"


def show(value: Value, digits: int = _DIGITS, exactly: bool = False) -> str:
    if value is None or type(value) is bool:
        return r"\text{false}" if value is False else r"\text{true}" if value else r"\text{not as claimed}"
    if type(value) is Array and min(size(value)) > _CORNER and prod(size(value)) > _MOST_SHOWN:
        corner = [
            [*(_scalar(x, digits, exactly) for x in row[:_CORNER]), r"\cdots"] for row in rows_of(value)[:_CORNER]
        ]
        return _matrix([*corner, [r"\vdots"] * _CORNER + [r"\ddots"]])
    if type(value) is Array:
        return _matrix([[_scalar(x, digits, exactly) for x in row] for row in rows_of(value)])
    return _scalar(value, digits, exactly)


def _sides(left: Value, right: Value) -> tuple[str, str]:
    """With enough digits to see that they differ."""
    digits = _DIGITS
    for a, b in zip(cells(left), cells(right), strict=False):
        if {type(a), type(b)} <= {fmpq, arb} and abs(gap := ball(a - b)) > 0:
            needed = (max(abs(ball(a)).upper(), abs(ball(b)).upper()) / abs(gap)).log() / arb(10).log()
            digits = max(_DIGITS, int(float(needed)) + 3)
            if digits == _DIGITS:
                break
    return show(left, digits), show(right, digits)


def _name(symbol: Symbol, indices: Sequence[int]) -> str:
    numbers = tuple(t.number(k) if k >= 0 else t.Neg(t.number(-k)) for k in indices)
    count = len(symbol.family)
    return to_latex(
        t.Var(symbol, numbers) if symbol.arguments is None else t.Call(symbol, numbers[count:], numbers[:count])
    )


def _wrapped(setting: Setting, symbol: Symbol, polynomial: str, inputs: Sequence[str]) -> str:
    """What makes a stand-in integrable, or keeps it within its range."""
    ends = {side: to_latex(end) for side, end in setting.ranges.get(symbol, {}).items()}
    if symbol in setting.damped:
        factor = rf"\left({polynomial}\right)^2 + {show(FLOOR)}" if ends else polynomial
        bell = "e^{-" + " - ".join(f"{x}^2" for x in inputs) + "}"
        return {"0": "0", "1": bell}.get(factor, rf"\left({factor}\right) {bell}")
    if len(ends) == 2:
        height = ends[1] if ends[-1] == "0" else f"{ends[1]} - ({ends[-1]})"
        return f"{ends[-1]} + ".removeprefix("0 + ") + rf"\frac{{{height}}}{{1 + e^{{{polynomial}}}}}"
    for side, end in ends.items():
        return f"{end} {'+' if side < 0 else '-'} e^{{{polynomial}}}".removeprefix("0 + ")
    return polynomial


def _function(setting: Setting, key: Key, coefficients: Value, point: Point) -> tuple[str, str]:
    """A stand-in's name, with arguments, and its polynomial."""
    symbol, outputs = key.symbol, size(coefficients)[0]
    shapes, taken = symbol.arguments or (), {other.name for other in setting.unknowns}
    letters = [letter for letter in "uvwstpqrabcdxyz" if letter not in taken and rf"\mathbf{{{letter}}}" not in taken]
    letters += [f"u_{{{k}}}" for k in range(len(shapes))]
    with working(10**5):
        frame = start(setting, point)
        for over, index in zip(symbol.family, key.indices, strict=False):
            frame = frame.at_index(over.symbol, index)
        sizes = [dimensions(frame, shape) for shape in shapes]
        columns = dimensions(frame, symbol.shape)[1]
    inputs = [
        letter + (f"_{{{i + 1}{j + 1}}}" if min(high, wide) > 1 else f"_{{{i + j + 1}}}" if shape else "")
        for letter, shape, (high, wide) in zip(letters, shapes, sizes, strict=False)
        for i in range(high)
        for j in range(wide)
    ]
    units = [
        " ".join(inputs[i] + (f"^{m.count(i)}" if m.count(i) > 1 else "") for i in dict.fromkeys(m))
        for m in monomials(len(inputs))
    ]
    sums = [_sum(list(zip(row, units, strict=True)), _DIGITS) for row in rows_of(coefficients)]
    sums = [_wrapped(setting, symbol, polynomial, inputs) for polynomial in sums]
    text = sums[0] if outputs == 1 else _matrix([sums[k : k + columns] for k in range(0, outputs, columns)])
    arguments = tuple(
        t.Var(Symbol(rf"\mathbf{{{letter}}}" if shape else letter, shape))
        for letter, shape in zip(letters, shapes, strict=False)
    )
    return to_latex(t.Call(symbol, arguments, tuple(map(t.number, key.indices)))), text


def _values(setting: Setting, point: Point, outcome: Outcome) -> Iterator[tuple[str, str]]:
    largest = max((int(point.values[Key(symbol)]) for symbol in setting.sizes), default=0)
    for symbol in (*setting.counters, *(s for s in setting.unknowns if s not in setting.counters)):
        keys = sorted(
            (key for key in point.values if key.symbol == symbol and not is_own(symbol)), key=lambda key: key[1:]
        )
        if symbol in setting.windowed:  # leave out members that only pad the sequence
            keys = [key for key in keys if key in outcome.read or all(0 < k <= largest for k in key.indices)]
        for key in keys:
            value = point.values[key]
            if symbol.arguments is not None and symbol not in setting.tables:
                name, text = _function(setting, key, value, point)
            else:
                name, text = _name(symbol, key.indices), show(value, exactly=True)
            if key.outcome:
                name += "(" + ", ".join(rf"\omega_{{{k + 1}}}" for k in key.outcome) + ")"
            yield name, text
        if keys and symbol in setting.fading:
            yield rf"{to_latex(t.Var(Symbol(symbol.name)))} \text{{ beyond index {setting.horizon}}}", "0"
    for twin, model in setting.twins.items():
        shared = (
            "at outcomes of its own" if any(twin in group for group in setting.independent) else "at later outcomes"
        )
        yield to_latex(t.Var(twin)), rf"\text{{the values of }} {to_latex(t.Var(model))} \text{{, {shared}}}"
    if any(key.outcome for key in point.values):
        independent = r" \text{, for each independent variable}" * bool(setting.independent)
        for place, odds in enumerate(point.odds):
            yield rf"P(\omega_{{{place + 1}}})", show(odds) + independent * (place == len(point.odds) - 1)


def refutation(setting: Setting, point: Point, outcome: Outcome) -> Refutation:
    witness = outcome.witness
    assert witness is not None
    with working(0, HIGH_PRECISION):
        values = list(_values(setting, point, outcome))
        for step, value in witness.path:
            if isinstance(step, Symbol):
                values.append((to_latex(t.Var(step)), str(value) if type(value) is int else show(value)))
            elif isinstance(step, Source) and step.entry is not None:
                values.append((_name(step.symbol, step.indices) + "".join(f"[{k}]" for k in step.entry), show(value)))
            else:
                owner = rf" \text{{ of }} {_name(step.symbol, step.indices)}" if isinstance(step, Source) else ""
                values.append((rf"\omega{owner}", rf"\omega_{{{value + 1}}}"))
        return Refutation(tuple(values), *_sides(witness.left, witness.right))
