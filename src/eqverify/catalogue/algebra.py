"""Building terms with SymPy's meaning for each operator, and checking shapes on the way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ..core import terms as t
from ..core.functions import FUNCTIONS
from ..core.printing import to_latex
from ..core.shapes import dimensions, is_column, is_row, shape, shape_of
from ..core.sizes import whole
from ..core.terms import ONE, Term


class Mismatch(Exception):
    """The SymPy form is well formed, but cannot be said of the LaTeX's symbols."""


class Incomparable(Exception):
    """The two forms can be shown neither to agree nor to differ."""


def size_of(term: Term) -> str:
    sizes = (f"({to_latex(size)})" if isinstance(size, t.Add) else to_latex(size) for size in dimensions(term))
    return "${} \\times {}$".format(*sizes) if shape_of(term) else "a scalar"


def _clash(action: str, *operands: Term) -> Mismatch:
    return Mismatch(f"with the LaTeX's shapes, the SymPy form {action} {' and '.join(map(size_of, operands))}")


def alike(*operands: Term) -> tuple[Term, ...]:
    """The operands of an entrywise operation: arrays of one shape, and scalars."""
    if len({shape_of(operand) for operand in operands} - {()}) > 1:
        raise _clash("combines", *operands)
    return operands


def numbers(*operands: Term) -> tuple[Term, ...]:
    """Indices, limits and sizes."""
    if arrays := [operand for operand in operands if shape_of(operand)]:
        raise _clash("needs a number where it has", arrays[0])
    return operands


def multiply(left: Term, right: Term) -> Term:
    if not (shape_of(left) and shape_of(right)):
        return t.Mul((left, right))
    if dimensions(left)[1] != dimensions(right)[0]:
        raise _clash("multiplies", left, right)
    return t.MatMul((left, right))


def transpose(operand: Term) -> Term:
    return t.Transpose(operand) if shape_of(operand) else operand


def dot(left: Term, right: Term) -> Term:
    return multiply(left if is_row(left) else transpose(left), transpose(right) if is_row(right) else right)


def power(base: Term, exponent: Term) -> Term:
    if not shape_of(base) or is_column(base) or is_row(base):
        return t.Pow(*alike(base, exponent))
    if len(set(dimensions(base))) > 1:
        raise _clash("takes a power of", base)
    return t.Inverse(base) if whole(exponent) == -1 else t.MatPow(base, *numbers(exponent))


def inverse(operand: Term) -> Term:
    return power(operand, t.Neg(ONE))


def apply(function: str, *arguments: Term) -> Term:
    if FUNCTIONS[function].result == "entrywise":
        alike(*arguments)
    elif function in ("trace", "det") and len(set(dimensions(arguments[0]))) > 1:
        raise _clash(f"takes the {function} of", arguments[0])
    return t.Apply(function, arguments)


def norm(operand: Term, order: Term = t.TWO) -> Term:
    return apply("norm", operand) if order == t.TWO else apply("pnorm", operand, *numbers(order))


def filled(kind: Literal["identity", "zeros", "ones"], rows: Term, columns: Term) -> Term:
    return t.Filled(kind, shape(*numbers(rows, columns)))


def blocks(rows: Sequence[Sequence[Term]]) -> Term:
    made = [t.Matrix((tuple(row),)) for row in rows]
    if len({dimensions(row)[1] for row in made}) > 1:
        raise _clash("stacks", *made)
    for row in rows:
        if len({dimensions(cell)[0] for cell in row}) > 1:
            raise _clash("sets side by side", *row)
    return t.Matrix(tuple(map(tuple, rows)))
