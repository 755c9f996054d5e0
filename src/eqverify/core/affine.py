"""Whether a term is affine in some symbols, as far as its form shows."""

from __future__ import annotations

from collections.abc import Set

from . import terms as t
from .terms import Symbol, Term
from .tree import children, free_symbols

LINEAR = (t.Add, t.Neg, t.Transpose, t.Entry, t.Named)


def is_affine(term: Term, symbols: Set[Symbol]) -> bool:
    """In these symbols together."""

    def moves(part: Term) -> bool:
        return not symbols.isdisjoint(free_symbols(part))

    match term:
        case _ if not moves(term):
            return True
        case t.Var(_, indices):
            return not any(map(moves, indices))
        case t.Mul(factors) | t.MatMul(factors):
            return sum(map(moves, factors)) == 1 and all(is_affine(factor, symbols) for factor in factors)
        case t.Div(top, bottom):
            return not moves(bottom) and is_affine(top, symbols)
        case t.Big("sum", over, body):
            return not any(map(moves, children(over))) and is_affine(body, symbols)
    return isinstance(term, LINEAR) and all(is_affine(part, symbols) for part in children(term))
