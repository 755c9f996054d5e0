"""Standard functions and powers, in the forms that keep their digits: `softmax`, `logaddexp`, `slogdet`, `solve`."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from ...core import terms as t
from ...core.functions import FUNCTIONS
from ...core.printing import to_latex
from ...core.shapes import shape_of
from ...core.terms import ONE, Term
from ...core.tree import bare, free_symbols
from ...evaluate import enclose
from ..layout import Quantity
from .arrays import Array, ordered, reduced, unwritable

if TYPE_CHECKING:
    from .emitter import Emitter, Side

_IN_MATH = ("exp", "log", "sqrt", "sin", "cos", "tanh", "lgamma", "gamma")
_OF_MATRIX = {"det": "det", "rank": "matrix_rank"}


def _call(emitter: Emitter, name: str, *operands: Array) -> Array:
    if emitter.dialect.is_torch and name in _IN_MATH and operands[0].plain:
        return emitter.each(f"math.{name}({{}})", *operands)
    if emitter.dialect.is_torch and name == "sqrt" and not operands[0].axes:
        return emitter.each("{} ** 0.5", *operands)  # so that a plain number will do
    template = emitter.dialect.template(name)
    assert template is not None
    return Array((found := emitter.each(template, emitter.tensor(operands[0]), *operands[1:])).code, found.axes)


def _exponent(term: Term) -> Term | None:
    match term:
        case t.Apply("exp", (power,)) | t.Pow(t.Const("e"), power):
            return power
    return None


def exponents(term: Term) -> tuple[t.Over, Term] | None:
    """The range and the uⱼ of Σⱼ exp(uⱼ)."""
    if isinstance(term, t.Big) and term.operator == "sum" and not shape_of(term) and (power := _exponent(term.body)):
        return term.over, power
    return None


def normalised(emitter: Emitter, term: t.Div, rows: Side, columns: Side) -> Array | None:
    """exp(uₖ) / Σⱼ exp(uⱼ), as a softmax."""
    top, found = _exponent(term.numerator), exponents(term.denominator)
    if top is None or found is None:
        return None
    inner, axis, conditions = emitter.along(found[0])
    scores, one = inner.emit(found[1]), emitter.emit(top, rows, columns)
    if conditions or axis not in scores.axes:
        return None
    place = scores.axes.index(axis)
    others = [[other for k, other in enumerate(array.axes) if k != place] for array in (scores, one)]
    if one.code == scores.code and others[0] == others[1]:
        return Array(emitter.dialect.spell("softmax", one.code, place), one.axes)
    total = Array(emitter.dialect.spell("logsumexp", scores.code, place), tuple(others[0]))
    return _call(emitter, "exp", emitter.each("{} - {}", one, total))


def _constant(term: Term) -> Fraction | None:
    found = None if free_symbols(term) else enclose(term)
    return found[0][0] if found and len(found) == 1 and found[0][0] == found[0][1] else None


def power(emitter: Emitter, term: t.Pow, rows: Side, columns: Side) -> Array:
    constant = _constant(term.exponent)
    match term.base:
        case t.Const("e"):
            return _call(emitter, "exp", emitter.emit(term.exponent, rows, columns))
        case t.Apply("norm", (inner,)) if constant == 2:
            array, own = emitter.whole(inner)
            squares = emitter.each("{} ** 2", array)
            return reduced("sum", squares, own, emitter.dialect) if own else squares
    base, exponent = emitter.emit(term.base, rows, columns), emitter.emit(term.exponent, rows, columns)
    if constant == Fraction(1, 2):
        return _call(emitter, "sqrt", base)
    if constant and constant.denominator > 1 and constant.denominator % 2:  # an odd root of a negative number is real
        size = emitter.each("{} ** {}", _call(emitter, "abs", base), exponent)
        return emitter.each("{} * {}", _call(emitter, "sign", base), size) if constant.numerator % 2 else size
    return emitter.each("{} ** {}", base, exponent)


def matrix_power(emitter: Emitter, term: t.Inverse | t.MatPow, rows: Side, columns: Side) -> Array:
    base = term.operand if isinstance(term, t.Inverse) else term.base
    exponent = t.Neg(ONE) if isinstance(term, t.Inverse) else term.exponent
    if not (rows and columns):
        return emitter.emit(t.Pow(base, exponent))
    array, own = emitter.whole(base)
    axes = (*array.axes[: -len(own)], rows, columns)
    if _constant(exponent) == -1:
        inverse = emitter.dialect.spell("inv", array.code)
        return Array(inverse, axes, role="inverse", other=array.code) if len(axes) == 2 else Array(inverse, axes)
    times = emitter.emit(exponent)
    if times.axes or not Quantity(exponent).is_whole:
        raise unwritable(f"${to_latex(term)}$")
    return Array(f"{emitter.dialect.spell('matrix_power')}({array.code}, {times.code})", axes)


def _logarithm(emitter: Emitter, inner: Term, rows: Side, columns: Side) -> Array:
    match inner:
        case t.Add((t.ONE, other)) | t.Add((other, t.ONE)):
            power = _exponent(other)
            return _call(emitter, "softplus" if power else "log1p", emitter.emit(power or other, rows, columns))
        case t.Apply("det", (matrix,)) if shape_of(matrix):
            array = emitter.whole(matrix)[0]
            return Array(emitter.dialect.spell("slogdet", array.code) + "[1]", array.axes[:-2])
        case t.Apply("gamma", (argument,)):
            return _call(emitter, "lgamma", emitter.emit(argument, rows, columns))
    if (found := exponents(inner)) and not (scope := emitter.along(found[0]))[2]:
        scores = emitter.full(scope[0].emit(found[1]), [scope[1]])
        return Array(emitter.dialect.spell("logsumexp", scores.code, -1), scores.axes[:-1])
    return _call(emitter, "log", emitter.emit(inner, rows, columns))


def _extremum(emitter: Emitter, name: str, left: Array, right: Array) -> Array:
    if left.plain and right.plain:
        return emitter.each(f"{name}({{}}, {{}})", left, right)
    if left.plain or right.plain:
        return _call(emitter, f"clip_{name}imum", *((right, left) if left.plain else (left, right)))
    return _call(emitter, f"{name}imum", left, right)


def applied(emitter: Emitter, term: t.Apply, rows: Side, columns: Side) -> Array:
    name, arguments, row = term.function, term.arguments, FUNCTIONS[term.function]
    if name == "log":
        return _logarithm(emitter, arguments[0], rows, columns)
    if name == "root":
        return emitter.emit(t.Pow(arguments[0], t.Div(ONE, arguments[1])), rows, columns)
    if name == "logb" and _constant(arguments[1]) in (2, 10):
        return _call(emitter, f"log{_constant(arguments[1])}", emitter.emit(arguments[0], rows, columns))
    if name == "binom":
        top, k = (t.Apply("factorial", (argument,)) for argument in arguments)
        rest = t.Apply("factorial", (t.Add((arguments[0], t.Neg(arguments[1]))),))
        return emitter.emit(t.Div(top, t.Mul((k, rest))), rows, columns)
    if name in ("max", "min"):
        operands = [emitter.emit(argument, rows, columns) for argument in arguments]
        return reduce(lambda left, right: _extremum(emitter, name, left, right), operands)
    if row.result == "entrywise" and emitter.dialect.template(name):
        return _call(emitter, name, *(emitter.emit(argument, rows, columns) for argument in arguments))
    if row.result != "entrywise" and (found := _of_array(emitter, term, rows, columns)):
        return found
    if row.meaning is None:
        raise unwritable(f"${to_latex(term)}$")
    return emitter.emit(row.meaning(*arguments), rows, columns)


def _of_array(emitter: Emitter, term: t.Apply, rows: Side, columns: Side) -> Array | None:
    name, dialect, sides = term.function, emitter.dialect, tuple(axis for axis in (rows, columns) if axis)
    if name == "diag" or (name == "trace" and isinstance(term.arguments[0], t.MatMul)):
        product, axis = emitter.product(), emitter.fresh(term.arguments[0])[0]
        if name == "diag" and len(set(sides)) == 2:
            emitter.gather(term, rows, columns, product)
        else:
            product.summed += [axis] if name == "trace" and axis else []
            emitter.gather(term.arguments[0], rows or axis, rows or axis, product)
        return product.value()
    array, own = emitter.whole(term.arguments[0])
    batch = array.axes[: len(array.axes) - len(own)]
    match name:
        case "norm" | "pnorm" | "spectral" if not own:
            return _call(emitter, "abs", array)
        case "trace" | "det" | "diagonal" | "vec" if not own:
            return array
        case "norm" | "pnorm" | "spectral" if name != "pnorm" or len(own) == 1:
            order = emitter.emit(bare(term.arguments[1])).code if name == "pnorm" else "2" * (name == "spectral")
            along = f", {dialect.axis}={(-2, -1) if len(own) == 2 else -1}" if batch else ""
            return Array(f"{dialect.spell('norm')}({array.code}{f', {order}' * bool(order)}{along})", batch)
        case "softmax" if own:
            return Array(dialect.spell("softmax", array.code, -1), batch + sides)
        case "logsumexp" if len(own) == 1:
            return Array(dialect.spell("logsumexp", array.code, -1), batch)
        case "det" | "rank" if len(own) == 2:
            return Array(dialect.spell(_OF_MATRIX[name], array.code), batch)
        case "pinv" if len(own) == 2:
            return Array(dialect.spell("pinv", array.code), batch + sides)
        case "trace" | "diagonal":
            plain = dialect.spell("trace" if name == "trace" else "diag", array.code)
            spelt = f"{dialect.spell('einsum')}('...ii->...{'i' * (name == 'diagonal')}', {array.code})"
            return Array(spelt if batch else plain, batch + sides)
        case "vec" if not batch:
            return Array(f"({ordered(array, own[::-1], dialect).code}).reshape(-1)", sides)
        case "kron" if not batch and len((other := emitter.whole(term.arguments[1]))[0].axes) == len(own) == len(sides):
            return Array(dialect.spell("kron", array.code, other[0].code), sides)
    return None
