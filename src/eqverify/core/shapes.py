"""The shape of a term. Terms are well-shaped once the reader has built them, so nothing is checked here."""

from __future__ import annotations

from . import chance as c
from . import terms as t
from .sizes import count, tidy_size
from .terms import ONE, Shape, Term
from .tree import substitute


def shape(rows: Term, columns: Term = ONE) -> Shape:
    """The shape of an array with these sizes; one by one is a scalar."""
    rows, columns = tidy_size(rows), tidy_size(columns)
    return () if rows == ONE and columns == ONE else (rows, columns)


def dimensions(term: Term) -> tuple[Term, Term]:
    """Rows and columns, counting a scalar as one by one."""
    return shape_of(term) or (ONE, ONE)


def is_column(term: Term) -> bool:
    return shape_of(term)[1:] == (ONE,)


def is_row(term: Term) -> bool:
    return shape_of(term)[:1] == (ONE,)


def is_matrix(term: Term) -> bool:
    return bool(sizes := shape_of(term)) and ONE not in sizes


def shape_of(term: Term) -> Shape:
    known: Shape | None = term.__dict__.get("_shape")
    if known is None:
        known = term.__dict__["_shape"] = _shape(term)
    return known


def _broadcast(*operands: Term) -> Shape:
    return next(filter(None, map(shape_of, operands)), ())


def _shape(term: Term) -> Shape:
    match term:
        case t.Var(symbol, indices) | t.Call(symbol, _, indices):
            if not symbol.shape:
                return ()
            at = {over.symbol: index for over, index in zip(symbol.family, indices, strict=False)}
            return shape(*(substitute(size, at) for size in symbol.shape))
        case t.Add(operands) | t.Mul(operands):
            return _broadcast(*operands)
        case t.Div(left, right) | t.Pow(left, right):
            return _broadcast(left, right)
        case t.Apply(function, arguments):
            return _applied(function, arguments)
        case t.Cases(branches, otherwise):
            return _broadcast(*(value for value, _ in branches), otherwise or ONE)
        case t.MatMul(factors):
            return shape(dimensions(factors[0])[0], dimensions(factors[-1])[1])
        case t.Transpose(operand):
            return shape(*reversed(dimensions(operand)))
        case t.Filled(_, sizes):
            return shape(*sizes) if sizes else ()
        case t.Matrix(rows):
            height = t.Add(tuple(dimensions(row[0])[0] for row in rows))
            return shape(height, t.Add(tuple(dimensions(cell)[1] for cell in rows[0])))
        case t.Stack(over, body, direction):
            assert over.low is not None and over.high is not None
            (high, wide), times = dimensions(body), count(over.low, over.high)
            return shape(t.Mul((times, high)), wide) if direction == "down" else shape(high, t.Mul((times, wide)))
        case t.Big("argmax" | "argmin"):
            return ()
        case t.Optimum("argmax" | "argmin", symbol):
            return shape_of(t.Var(symbol))
        case c.Across("argmax" | "argmin", (bound,)):
            return shape_of(t.Var(bound.symbol))
        case t.Derivative(body, variable):
            if shape_of(body) and shape_of(variable):
                return shape(t.Mul(dimensions(body)), t.Mul(dimensions(variable)))
            return _broadcast(body, variable)
        case t.Named(_, inner) | t.Neg(inner) | t.Inverse(inner) | t.MatPow(inner) | t.Recur(inner):
            return shape_of(inner)
        case (
            t.Big() | t.Optimum() | t.Integral() | t.Limit() | t.At() | t.Lambda() | t.Expect() | c.Across() | c.Mean()
        ):
            return shape_of(term.body)
    return ()


def _applied(function: str, arguments: tuple[Term, ...]) -> Shape:
    from .functions import FUNCTIONS  # the table builds terms whose form depends on shapes

    rows, columns = dimensions(arguments[0])
    match FUNCTIONS[function].result:
        case "entrywise":
            return _broadcast(*arguments)
        case "scalar":
            return ()
        case "same":
            return shape(rows, columns)
        case "transposed":
            return shape(columns, rows)
        case "square":
            return shape(t.Mul((rows, columns)), t.Mul((rows, columns)))
        case "diagonal":
            return shape(rows)
        case "flat":
            return shape(t.Mul((rows, columns)))
        case "kronecker":
            high, wide = dimensions(arguments[1])
            return shape(t.Mul((rows, high)), t.Mul((columns, wide)))
