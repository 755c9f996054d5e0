"""The state in which an expression is computed, and the values that it gives to what is unknown."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

Spot = tuple[str, tuple[float, ...]]
"""A name, with the values of its indices."""

POINTS = (0.37, 1.21)
"""The values of a variable that is summed, integrated or averaged over."""
FAR = 1.9
"""Stands for infinity as a limit of integration."""
_MOST_STEPS = 1500


class Unfit(ArithmeticError):
    """The notation has no counterpart in the miniature, or is too large for a quick look."""


@lru_cache(maxsize=4096)
def _phase(name: str, seed: int) -> float:
    return zlib.crc32(f"{seed}{name}{seed}".encode()) / 2**20


@dataclass(slots=True)
class World:
    seed: int
    whole: Mapping[str, int]
    """The sizes and the free indices."""
    bound: Mapping[Spot, float] = field(default_factory=dict)
    moves: tuple[tuple[Spot, float], ...] = ()
    """Inside derivatives: each variable, and how far it has moved."""
    outcome: int | None = None
    """Inside a mean."""
    altered: str = ""
    """The one name that has another value than usual."""
    coins: dict[Spot, int] = field(default_factory=dict)
    steps: int = 0

    def generic(self, name: str, arguments: Iterable[float] = ()) -> float:
        """A smooth function with no symmetry, and values in (0, 1), so that it may be a probability or a variance."""
        angle = phase = _phase(name, self.seed)
        slope = 0.9
        for value in arguments:
            angle += slope * value + 0.4 * math.sin(phase + slope * value)
            slope += 0.37
        return 0.42 + 0.27 * math.sin(angle)

    def tossed(self, spot: Spot) -> float:
        """A random variable, where all are independent and the members of a sample have one law."""
        # The parities of different sets of three fair coins are pairwise independent.
        coins = self.coins.setdefault(spot, (1, 2, 4, 7, 3, 5, 6)[len(self.coins) % 7])
        side = -1 if (coins & (self.outcome or 0)).bit_count() % 2 else 1
        return self.generic(spot[0]) + 0.2 * side * self.generic(f"spread {spot[0]}")

    def spend(self) -> None:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Unfit

    def given(self, spot: Spot, value: float, body: Value) -> Any:
        """The body's value with this name bound."""
        self.spend()
        bound, moves = self.bound, self.moves
        self.bound = {**bound, spot: value}
        self.moves = moves and tuple(move for move in moves if move[0] != spot)
        result = body(self)
        self.bound, self.moves = bound, moves
        return result


Value = Callable[[World], Any]
"""An expression, ready to be computed. It gives a float, or an `arb_mat` if a matrix is written out."""
Locator = Callable[[World], Spot]


def constant(number: float) -> Value:
    return lambda _: number


def unknown(name: str, arguments: list[Value]) -> Value:
    return lambda world: world.generic(name, [argument(world) for argument in arguments])


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def power(base: Any, exponent: float) -> Any:
    if isinstance(base, float | int):
        return math.pow(base if exponent == round(exponent) else abs(base), exponent)
    if exponent != round(exponent) or abs(exponent) > 8:
        raise Unfit
    return (base.inv() if exponent < 0 else base) ** abs(round(exponent))
