"""One special case in which a formula can be computed, and the generic values that it gives to unknown things."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from ...latex import syntax as s

Spot = tuple[str, tuple[float, ...]]
"""A name, with the values of its indices."""

INFINITY = 0.9
"""As a limit of integration."""
_MOST_STEPS = 4_000


class TooLong(ArithmeticError):
    """The formula is too large, or its operators are nested too deeply, for a quick look."""


@dataclass(slots=True)
class World:
    seed: int = 0
    size: int = 2
    """Of every sum. At 1, a vector is its one entry, so xᵢ, **x** and X are the same number."""
    independent: bool = False
    """Whether random variables are, and the members of a sample have one law."""
    differentials: bool = False
    """Whether a lone d is one. Otherwise it is a number."""
    transposing: bool = False
    """Whether a prime transposes. Otherwise it makes another name."""
    expanded: frozenset[s.Node] = frozenset()
    """The left sides of the earlier equations that are used."""
    fixed: frozenset[str] = frozenset()
    """The names that are not random."""
    flipped: int | None = None
    """The offset of the one sign that is read as its opposite."""
    parts: dict[Hashable, int] | None = None
    """If given, it collects the value and the length of each part, and operators are left uninterpreted."""
    bound: Mapping[Spot, float] = field(default_factory=dict)
    shifts: Mapping[Spot | str, float] = field(default_factory=dict)
    """Inside a derivative: how far the variable has moved, and each name that depends on it."""
    outcome: int | None = None
    """Inside a mean."""
    coins: dict[Spot, int] = field(default_factory=dict)
    steps: int = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MOST_STEPS:
            raise TooLong

    def note(self, part: Hashable, length: int) -> None:
        assert self.parts is not None
        self.parts[part] = max(self.parts.get(part, 0), length)

    def spot(self, label: str, indices: tuple[float, ...]) -> Spot:
        if self.size > 1:
            return label, indices
        return label.lower(), () if all(index == 1 for index in indices) else indices

    def generic(self, label: str, arguments: Iterable[float] = ()) -> float:
        """A smooth function with no symmetry, and values in (0, 1), so that it may be a probability or a variance."""
        phase = zlib.crc32(label.encode(), self.seed + 1) / 2**20
        angle = phase
        for place, value in enumerate(arguments):
            angle += (1.3 + 0.71 * place) * value + 0.4 * math.sin(phase + (place + 1.1) * value)
        return 0.55 + 0.35 * math.sin(angle)

    def rate(self, spot: Spot) -> float:
        """How fast a name moves with some parameter. ∂y/∂x is the ratio of two rates, so the chain rule holds."""
        return self.generic(f"d {spot[0]}", spot[1])

    def drawn(self, spot: Spot, outcome: int) -> float:
        """The value of a random variable."""
        if not self.independent:
            return self.generic(f"{outcome} {spot[0]}", spot[1])
        # The parities of different sets of three fair coins are pairwise independent.
        coins = self.coins.setdefault(spot, (1, 2, 4, 7, 3, 5, 6)[len(self.coins) % 7])
        side = -1 if (coins & outcome).bit_count() % 2 else 1
        return self.generic(spot[0]) + 0.2 * side * self.generic(f"spread {spot[0]}")

    def given(self, values: Mapping[Spot, float], body: Value) -> float:
        """The body's value with these names bound."""
        bound, shifts = self.bound, self.shifts
        self.spend(1)
        self.bound = {**bound, **values}
        self.shifts = shifts and {key: shift for key, shift in shifts.items() if key not in values}
        result = body(self)
        self.bound, self.shifts = bound, shifts
        return result


Value = Callable[[World], float]
"""An expression, ready to be computed."""


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))
