"""The prover's rule for each standard function. One without a rule here is read through its `meaning`."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from ..core import terms as t
from ..core.functions import FUNCTIONS
from ..core.shapes import is_row, shape_of
from ..core.tree import walk
from . import arrays, binders, elementary, special, trigonometry
from .algebra import ONE, GiveUp, Poly
from .facts import NONNEGATIVE, NONZERO, POSITIVE

if TYPE_CHECKING:
    from .lowering import Lowering


def apply(lowering: Lowering, term: t.Apply, i: Poly, j: Poly) -> Poly:
    row = FUNCTIONS[term.function]
    if term.function == "norm" and t.Const("i") in walk(term):
        raise GiveUp("xᵀx is no squared norm of a complex vector")
    if row.meaning is not None:
        return lowering.entry(row.meaning(*term.arguments), i, j)
    if row.result != "entrywise":
        return _of_array(lowering, term, i, j)
    return _of_scalars(lowering, term.function, [lowering.entry(argument, i, j) for argument in term.arguments])


def _of_scalars(lowering: Lowering, name: str, args: list[Poly]) -> Poly:
    context, x = lowering.context, args[0]
    match name:
        case "exp":
            return elementary.exp(context, x)
        case "log":
            lowering.note(x, POSITIVE)
            return elementary.log(context, x)
        case "sqrt":
            lowering.note(x, NONNEGATIVE)
            return elementary.magnitude(context, x, Fraction(1, 2))
        case "root" if args[1].number or context.nonnegative(x):
            return lowering.power(x, lowering.invert(args[1]))
        case "abs" if x.has("imaginary") and (line := x.linear_in(context.table.atom("imaginary"))):
            return elementary.magnitude(context, context.reduce(line[0] ** 2 + line[1] ** 2), Fraction(1, 2))
        case "abs":
            return elementary.absolute(context, x)
        case "sign":
            return elementary.sign(context, x)
        case "ceil":
            return -elementary.floor(context, -x)
        case "max" | "min":
            side = 1 if name == "max" else -1
            return reduce(lambda a, b: elementary.maximum(context, a, b), [arg * side for arg in args]) * side
        case "sin" | "cos":
            return trigonometry.sin_cos(context, x)[name == "cos"]
        case "arcsin" | "arccos":
            lowering.note(1 - x, NONNEGATIVE)
            lowering.note(x + 1, NONNEGATIVE)
        case "gamma":
            lowering.note(x, POSITIVE if x.whole else NONZERO)
            for pole in () if x.has("imaginary") or context.positive(x) else (1, 2):
                lowering.note(x + pole, NONZERO)
    return special.function(context, name, tuple(args))


def divided(lowering: Lowering, index: Poly, size: Poly) -> tuple[Poly, Poly]:
    """Which block of this size an index falls in, and where in it; all counted from 1."""
    if size == ONE:
        return index, ONE
    before = elementary.floor(lowering.context, (index - 1) * elementary.invert(lowering.context, size))
    return before + 1, index - before * size


def _of_array(lowering: Lowering, term: t.Apply, i: Poly, j: Poly) -> Poly:
    context, array = lowering.context, term.arguments[0]
    rows, columns = lowering.sizes(array)
    match term.function:
        case "trace":
            return lowering.total(ONE, rows, lambda inner, k: inner.entry(array, k, k))
        case "det":
            return arrays.determinant(context, lowering.table(array)) if shape_of(array) else lowering.entry(array)
        case "diag":
            return elementary.zero(context, i - j) * lowering.entry(array, i, i)
        case "diagonal":
            return lowering.entry(array, i, i)
        case "vec":
            column, row = divided(lowering, i, rows) if columns != ONE else (ONE, i)
            return lowering.entry(array, row, column)
        case "kron":
            high, wide = lowering.sizes(term.arguments[1])
            (a, b), (c, d) = divided(lowering, i, high), divided(lowering, j, wide)
            return lowering.entry(array, a, c) * lowering.entry(term.arguments[1], b, d)
        case "pnorm" if ONE in (rows, columns):
            return _norm(lowering, array, term.arguments[1], columns if is_row(array) else rows)
    return lowering.opaque(term, i, j)


def _norm(lowering: Lowering, vector: t.Term, order: t.Term, length: Poly) -> Poly:
    context = lowering.context
    if order == t.Const("infinity"):
        inner, k = lowering.enter(ONE, length)
        return binders.maximum_over(context, k, elementary.absolute(context, inner.entry(vector, k.poly, k.poly)))
    p = lowering.entry(order)
    if not context.positive(p):
        raise GiveUp("a norm of unknown order")
    powers = lowering.total(
        ONE,
        length,
        lambda inner, k: elementary.power(context, elementary.absolute(context, inner.entry(vector, k, k)), p),
    )
    lowering.note(powers, NONNEGATIVE)
    return elementary.power(context, powers, lowering.invert(p))
