"""An undeclared capital that was read as a number, beside an array, may be a matrix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from ..core import chance as c
from ..core import terms as t
from ..core.functions import FUNCTIONS
from ..core.shapes import shape_of
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols, walk
from ..notation.names import Key
from .names.symbols import is_declared
from .state import conventions
from .state.context import Context

_NEVER_MATRICES = ("I", "N", "T")
"""The identity has its own rule, and the other two are counts."""


def undeclared_capitals(cx: Context, term: Term, givens: Sequence[Term]) -> list[Symbol]:
    """The capitals in a term that were read as numbers, though nothing in their use says that they are."""
    capitals = [
        symbol
        for symbol in free_symbols(term)
        if (written := cx.run.written.get(symbol)) and written.name.capital and not written.name.font
        if symbol.domain == "real" and not (symbol.shape or symbol.random) and symbol.arguments is None
        if len(written.below) < 2 and written.name.letter not in _NEVER_MATRICES and not is_declared(cx, written)
    ]
    numbers = set(_used_as_numbers(term, givens)) if capitals else set()
    return [symbol for symbol in capitals if symbol not in numbers]


def _used_as_numbers(term: Term, givens: Sequence[Term]) -> Iterator[Symbol]:
    """Matrices are not divided by, put in exponents, compared, or given to functions of numbers."""
    for part in walk(term, *givens):
        operands: Sequence[Term] = ()
        match part:
            case t.Div(_, operand) | t.Pow(_, operand) | t.MatPow(_, operand):
                operands = (operand,)
            case c.Regular(_, _, t.Term() as constant):
                operands = (constant,)
            case t.Rel("<" | "<=" | ">" | ">=", left, right):
                operands = (left, right)
            case t.Apply(function, arguments) if FUNCTIONS[function].result == "entrywise":
                operands = arguments
        for operand in operands:
            if not any(map(shape_of, walk(operand))):
                yield from free_symbols(operand)


def offer_capitals(cx: Context, pieces: Sequence[tuple[Term, Sequence[Term]]], *, clashing: bool) -> None:
    """Each piece is a term with its givens. One that clashes has no term, so any capital that was met may be in it."""
    if not any(symbol.shape for symbol in cx.run.written):
        return
    if clashing:
        pieces = [*pieces, (t.Add(tuple(map(t.Var, cx.run.written))), ())]
    for symbol in (symbol for piece in pieces for symbol in undeclared_capitals(cx, *piece)):
        written = cx.run.written[symbol]
        cx.departs(conventions.CAPITAL, written.plain.shown(), at=written.key)


def take_capitals(cx: Context) -> None:
    """Make matrices of the capitals that an earlier reading offered, where this one departs from it."""
    for choice in cx.run.departures:
        if choice.convention is conventions.CAPITAL:
            cx.facts.array.add(cast(Key, choice.key))
