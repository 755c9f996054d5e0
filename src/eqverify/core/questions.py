"""What `derive` is asked, and how a value is put in an unknown's place."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from ..record import record
from . import terms as t
from .shapes import dimensions, is_row
from .sizes import tidy_size
from .terms import Over, Symbol, Term
from .tree import free_symbols, fresh, root_variable, substitute

Goal = Literal["value", "solution", "min", "max", "argmin", "argmax"]


@record
class Question:
    """An expression to work out, equations to solve, or an objective to make least or greatest."""

    goal: Goal
    term: Term
    """The expression or the objective; for a solution, the conjunction of the equations."""
    givens: tuple[Term, ...] = ()
    overs: tuple[Over, ...] = ()
    """The ranges of the free indices."""
    unknowns: tuple[Term, ...] = ()
    """Each is a `Var` or an `Entry` of one. A free index stands for all its values."""
    constraints: tuple[Term, ...] = ()
    """The equations that an optimum is subject to. Other constraints are among the givens."""
    names: tuple[t.Named, ...] = ()
    """Defined names, each for any index, that the answer may be written with."""


def symbol_of(unknown: Term) -> Symbol:
    return root_variable(unknown).symbol


def mentions_any(term: Term, unknowns: Iterable[Term]) -> bool:
    return any(symbol_of(unknown) in free_symbols(term) for unknown in unknowns)


def put(term: Term, values: Sequence[tuple[Term, Term]], overs: Sequence[Over] = ()) -> Term:
    """The term with each unknown replaced by its value, one after another."""
    for unknown, value in values:
        term = substitute(term, {symbol_of(unknown): whole_value(unknown, value, overs)})
    return term


def whole_value(unknown: Term, value: Term, overs: Sequence[Over]) -> Term:
    """What the unknown's whole array or family is, if this entry or member has this value.

    An index that is in `overs` runs over all of them; any other picks one, and the rest stay as they are.
    """
    assert isinstance(unknown, t.Var | t.Entry)
    running: list[Symbol] = []
    tests: list[Term] = []
    for index in unknown.indices:
        if isinstance(index, t.Var) and any(over.symbol == index.symbol for over in overs):
            running.append(index.symbol)
        else:
            running.append(fresh(Symbol("j", domain="integer"), [*free_symbols(value), *free_symbols(index), *running]))
            tests.append(t.Rel("=", t.Var(running[-1]), index))
    if tests:
        value = t.Cases(((value, t.And(tuple(tests))),), replace(unknown, indices=tuple(map(t.Var, running))))
    if isinstance(unknown, t.Var):
        return t.Lambda(tuple(running), value) if running else value
    for over, axis in reversed(list(zip(axes(unknown, running), (is_row(unknown.array), True), strict=False))):
        value = t.Stack(over, value, "across" if axis else "down")
    return whole_value(unknown.array, value, overs)


def axes(entry: t.Entry, indices: Sequence[Symbol]) -> list[Over]:
    """The ranges of these indices, if they run over the whole of the entry's array."""
    sizes = dimensions(entry.array)[is_row(entry.array) and len(indices) == 1 :]
    return [
        Over(index, t.number(origin), tidy_size(t.Add((size, t.number(origin - 1)))))
        for index, origin, size in zip(indices, entry.origins, sizes, strict=False)
    ]
