"""Sums over the rows of a data matrix, written with that matrix: Σᵢ yᵢ xᵢ is Xᵀy."""

from __future__ import annotations

from ..core import terms as t
from ..core.shapes import dimensions, shape
from ..core.sizes import count, same_size
from ..core.terms import ONE, Over, Term
from ..core.tree import free_symbols
from .algebra import broadcast, matmul, rebuilt, split, tidy, transpose
from .gathering import gathered
from .ranges import upward


def _matrix_of(vector: Term, over: Over) -> Term | None:
    """X, if this is the column made of its row i, and the sum runs over all the rows."""
    match vector:
        case t.Named(_, t.Transpose(t.Stack(across, t.Entry(matrix, (t.Var(over.symbol), column)), "across"))):
            whole = over.low == ONE and over.high and not over.where and same_size(over.high, dimensions(matrix)[0])
            return matrix if whole and column == t.Var(across.symbol) else None
    return None


def _as_entry(term: Term, over: Over) -> Term:
    """θᵀxᵢ is entry i of Xθ."""
    if isinstance(term, t.MatMul) and len(term.factors) == 2:
        for row, column in (term.factors, term.factors[::-1]):
            row, column = (one.operand if isinstance(one, t.Transpose) else one for one in (row, column))
            if (matrix := _matrix_of(row, over)) and over.symbol not in free_symbols(column):
                return t.Entry(matmul(matrix, column), (t.Var(over.symbol),), (1,))
    return term


def with_data_matrix(term: Term) -> tuple[Term, list[tuple[Term, Term]]]:
    """The term with each such sum as a product, and the matrices and rows that this took."""
    used: list[tuple[Term, Term]] = []

    def product(part: Term) -> Term:
        if not isinstance(part, t.Big) or part.operator != "sum" or not (chain := split(part.body).chain):
            return part
        over, matrix = part.over, _matrix_of(chain[0], part.over)
        if matrix is None or over.high is None or chain[1:] not in ((), (t.Transpose(chain[0]),)):
            return part
        weights = gathered(over, upward(split(part.body).scalar(), lambda one, _: _as_entry(one, over)))
        if isinstance(weights, t.Stack):
            return part
        weights = broadcast(weights, shape(count(ONE, over.high)))
        used.append((matrix, chain[0]))
        rest = (rebuilt(t.Apply("diag", (weights,))), matrix) if chain[1:] else (weights,)
        return matmul(transpose(matrix), *rest)

    return upward(tidy(term), lambda part, _: product(part)), used
