"""From a formula for each entry back to the array: the column of Σⱼ Aᵢⱼxⱼ − bᵢ is Ax − b."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ..core import terms as t
from ..core.shapes import dimensions, is_row, shape, shape_of
from ..core.sizes import count, same_size, whole
from ..core.terms import Over, Term
from ..core.tree import free_symbols, map_children
from .algebra import broadcast, div, matmul, rebuilt, split, transpose
from .arrays import Unsupported, is_entrywise, unit
from .keys import exponent_of, key


def gathered(over: Over, body: Term) -> Term:
    """The column whose entries are `body`, without indices if it can be written so."""
    with suppress(Unsupported):
        if score := _softmax_of(over, body):
            return t.Apply("softmax", (_column(over, score),))
    with suppress(Unsupported):
        return broadcast(_column(over, body), shape(_size(over)))
    with suppress(Unsupported):
        return _line(over, body)
    return t.Stack(over, body)


def _matrix(down: Over, across: Over, body: Term) -> Term:
    """The matrix whose entries are `body`, without indices. Raises `Unsupported` if it cannot be written so."""

    def leaf(term: Term) -> Term:
        matrix, index, origin = _across(down, term)
        if index != t.Var(across.symbol) or not _spans(across, origin, dimensions(matrix)[1]):
            raise Unsupported
        return matrix

    score = _softmax_of(across, body)
    matrix = _lifted(down, score or body, leaf)
    if not shape_of(matrix) or across.symbol in free_symbols(matrix):
        raise Unsupported
    return t.Apply("softmax", (matrix,)) if score else matrix


def whole_definition(name: Term) -> Term | None:
    """softmax(S), for the name of an array whose entries Aᵢⱼ are defined so one by one."""
    match name:
        case t.Named(_, t.Stack(down, t.Stack(across, t.Named(_, body), "across"), "down")):
            with suppress(Unsupported):
                return _matrix(down, across, body)
        case t.Named(_, t.Stack(over, t.Named(_, body), "down")) if not shape_of(body):
            column = gathered(over, body)
            return None if isinstance(column, t.Stack) else column
    return None


def _softmax_of(over: Over, body: Term) -> Term | None:
    """u, if the body is exp(u) over its sum along this index."""
    if isinstance(body, t.Div) and key(body.denominator) == key(t.Big("sum", over, body.numerator)):
        return exponent_of(body.numerator)
    return None


def _size(over: Over) -> Term:
    if over.low is None or over.high is None or over.where is not None:
        raise Unsupported
    return count(over.low, over.high)


def _spans(over: Over, origin: int, size: Term) -> bool:
    return same_size(_size(over), size) and over.low is not None and whole(over.low) == origin


def _lifted(over: Over, term: Term, leaf: Callable[[Term], Term]) -> Term:
    """The same entrywise formula, with `leaf` giving the array for each part that holds the index."""
    if over.symbol not in free_symbols(term):
        return term
    if is_entrywise(term):
        return rebuilt(map_children(term, lambda part: _lifted(over, part, leaf)))
    match term:
        case t.Named(t.Call(symbol, (argument,), ()), value) if is_entrywise(value):
            return t.Named(t.Call(symbol, (_lifted(over, argument, leaf),)), _lifted(over, value, leaf))
    return leaf(term)


def _bold(symbol: t.Symbol) -> str | None:
    """The name of the vector of the yₖ, where the author has written only those."""
    plain = not (symbol.shape or symbol.sub or symbol.sup or symbol.template) and symbol.slots in ((), ("_",))
    if not plain or not re.fullmatch(r"[a-z]|\\[a-z]+", symbol.name):
        return None
    return rf"\mathbf{{{symbol.name}}}" if len(symbol.name) == 1 else rf"\boldsymbol{{{symbol.name}}}"


def _stack(over: Over, member: t.Var) -> Term:
    """The same term whatever the index is called."""
    index = t.Symbol("k", domain="integer", tag=1 << 20)
    return t.Stack(replace(over, symbol=index), replace(member, indices=(t.Var(index),)))


def _column(over: Over, body: Term) -> Term:
    def leaf(term: Term) -> Term:
        match term:
            case t.Entry(array, (t.Var(over.symbol),), (origin,)) if over.symbol not in free_symbols(array):
                vector = transpose(array) if is_row(array) else array
                if _spans(over, origin, dimensions(vector)[0]):
                    return vector
            case t.Var(symbol, (t.Var(over.symbol),)) if over.low == t.ONE and (name := _bold(symbol)):
                return t.Named(t.Var(t.Symbol(name, shape(_size(over)), entry=symbol.name)), _stack(over, term))
            case t.Delta(t.Var(over.symbol), other) | t.Delta(other, t.Var(over.symbol)):
                if over.symbol not in free_symbols(other) and over.low and (first := whole(over.low)) is not None:
                    return unit(other, first, _size(over))
            case t.Big("sum", inner, summand):
                for base, exponent in split(summand).powers:
                    if exponent == 1 and over.symbol not in free_symbols(rest := div(summand, base)):
                        matrix, index, origin = _across(over, base)
                        if index == t.Var(inner.symbol) and _spans(inner, origin, dimensions(matrix)[1]):
                            return matmul(matrix, broadcast(_column(inner, rest), shape(_size(inner))))
        raise Unsupported

    return _lifted(over, body, leaf)


def _across(over: Over, term: Term) -> tuple[Term, Term, int]:
    """For a matrix's entry: the matrix, turned so that `over` runs down it, and the other index with its origin."""
    if isinstance(term, t.Entry) and len(term.indices) == 2:
        if term.indices[1] == t.Var(over.symbol):
            term = t.Entry(transpose(term.array), term.indices[::-1], term.origins[::-1])
        rest = replace(term, indices=term.indices[1:])
        down = term.indices[0] == t.Var(over.symbol) and over.symbol not in free_symbols(rest)
        if down and _spans(over, term.origins[0], dimensions(term.array)[0]):
            return term.array, term.indices[1], term.origins[1]
    raise Unsupported


def _line(over: Over, body: Term) -> Term:
    """An entrywise formula along one row or column of some matrices is that line of the formula for the matrices."""
    units: list[Term] = []

    def leaf(term: Term) -> Term:
        matrix, index, origin = _across(over, term)
        units.append(unit(index, origin, dimensions(matrix)[1]))
        return transpose(matrix)

    rows = _lifted(over, body, leaf)
    if len(set(units)) != 1:
        raise Unsupported
    return matmul(transpose(rows), units[0])
