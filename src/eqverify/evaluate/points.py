"""A point: values for the unknowns, drawn when first needed, since a sequence has no last member."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from ..core.terms import Symbol, Var
from ..record import replace
from .arrays import Value, cells, like, size
from .scalars import Scalar
from .structure import FUNCTION_DEGREE

FLOOR = fmpq(1, 10)
"""What keeps the stand-in for a density positive."""


class Key(NamedTuple):
    """One member of a symbol. For a function it holds the coefficients, a row for each entry of the value."""

    symbol: Symbol
    indices: tuple[int, ...] = ()
    outcome: tuple[int, ...] = ()
    """For a random symbol: where in the sample space."""


Cell: TypeAlias = tuple[Key, int]


@dataclass
class Point:
    draw: Callable[[Key, int, int], Value]
    """Makes up a member with so many rows and columns."""
    odds: tuple[fmpq, ...]
    """The probabilities of the outcomes of each independent source of chance."""
    span: int = 0
    """How far past its first value an endless index of the claim is tried."""
    window: int = 0
    """Hypotheses about every member of a sequence are enforced up to this index."""
    values: dict[Key, Value] = field(default_factory=dict)
    certified: set[Any] = field(default_factory=set)
    """Equations that are known to have an exact solution inside this point's balls."""

    def copy(self) -> Point:
        return replace(self, values=dict(self.values), certified=set(self.certified))

    def carried_to(self, unknowns: Sequence[Symbol]) -> Point:
        """The same values, for another reading's symbols: they are spelt alike, but may name their sizes otherwise."""
        theirs = {replace(symbol, shape=(), arguments=None): symbol for symbol in unknowns}
        values = {
            key._replace(symbol=symbol): value
            for key, value in self.values.items()
            if (symbol := theirs.get(replace(key.symbol, shape=(), arguments=None)))
        }
        for key, value in list(values.items()):
            for length, actual in zip(key.symbol.shape, size(value), strict=False):
                if isinstance(length, Var) and not length.indices and key.symbol.arguments is None:
                    values[Key(length.symbol)] = fmpq(actual)
        return replace(self, values=values, certified=set(self.certified))

    def get(self, cell: Cell) -> Scalar:
        return cells(self.values[cell[0]])[cell[1]]

    def put(self, cell: Cell, value: Scalar) -> None:
        self.certified.clear()
        key, place = cell
        flat = list(cells(self.values[key]))
        flat[place] = value
        self.values[key] = like(self.values[key], flat)


@lru_cache(maxsize=64)
def monomials(inputs: int) -> tuple[tuple[int, ...], ...]:
    """The terms of a stand-in for an unknown function, each as the inputs that it multiplies."""
    if inputs == 1:
        return tuple((0,) * k for k in range(FUNCTION_DEGREE + 1))
    every = range(inputs)
    pairs = list(combinations(every, 2)) if inputs <= 4 else [(i - 1, i) for i in every[1:]] + [(0, inputs - 1)]
    cubic = [(i, i, (i + 1) % inputs) for i in every] + [(0, 0, 0), (0, 0, inputs - 1, inputs - 1)] * bool(inputs)
    return ((), *((i,) for i in every), *((i, i) for i in every), *pairs, *cubic)
