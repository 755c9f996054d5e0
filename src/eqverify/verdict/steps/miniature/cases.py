"""The special cases in which a link is tried, and what it is for its sides to agree in one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from flint import arb_mat

from ....latex import syntax as s
from ....notation.survey import survey
from ..likeness import labels, look, looks_in
from ..operands import bracketed, has_names
from .operators import operand_value
from .reader import Reader
from .world import World

Values = tuple[float, ...]

_FAILURES = (ArithmeticError, ValueError, TypeError, RecursionError)
_MOST_LACKING = 4
_SIZES = ((3, 4, 3), (4, 3, 5), (5, 3, 4))


class Miniature:
    """One special case for the two sides of a link, and for their edits. Each seed gives the names other values."""

    def __init__(self, sides: Sequence[s.Node], *, collapsed: bool = False, independent: bool = False) -> None:
        self.sides, self.collapsed = sides, collapsed
        self._reader = Reader(sides, operand_value, collapsed=collapsed, independent=independent)
        for side in sides:
            with suppress(*_FAILURES):
                self._reader.read(bracketed(side))
        self._reader.learning = False
        self.cast = self._reader.cast
        self._wholes = [self._whole(seed) for seed in range(len(_SIZES))]
        self._known: dict[tuple[int, int], tuple[s.Node, Values | None]] = {}
        self.steps = 0
        """The work that has been done."""

    def _whole(self, seed: int) -> dict[str, int]:
        whole = {name: (at + seed + 1) % 3 + 1 for at, name in enumerate(self.cast.indices)}
        whole |= {name: _SIZES[seed][at % 3] for at, name in enumerate(self.cast.sizes)}
        return dict.fromkeys(whole, 1) if self.collapsed else whole

    def is_counter(self, name: str) -> bool:
        return name in self._wholes[0]

    @property
    def has_chain_rule(self) -> bool:
        """Whether some name is differentiated by another, on which it is only understood to depend."""
        return any(self.cast.dependents.values())

    def values(self, side: s.Node, seed: int = 0) -> Values | None:
        """The side's entries; None where it has none."""
        if (key := (id(side), seed)) not in self._known:
            self._known[key] = side, self._computed(side, World(seed, self._wholes[seed]))
        return self._known[key][1]

    def _computed(self, side: s.Node, world: World) -> Values | None:
        found = None
        with suppress(*_FAILURES):
            value = self._reader.read(bracketed(side))(world)
            found = tuple(map(float, value.entries() if isinstance(value, arb_mat) else (value,)))
        self.steps += 1 + world.steps
        return found if found and all(map(math.isfinite, found)) else None

    def lacking(self, side: s.Node, other: s.Node) -> frozenset[str]:
        """The names that the value of the `other` side depends on, and that this side does not have."""
        spelt: Callable[[str], str] = str.lower if self.collapsed else str
        own, usual = set(map(spelt, labels(side))), self.values(other)
        found: set[str] = set()
        for name in sorted(name for name in labels(other) if spelt(name) not in own) if usual else ():
            world = World(0, self._wholes[0], altered=spelt(name))
            if len(found) < _MOST_LACKING and not agree(usual, self._computed(other, world)):
                found.add(name)
        return frozenset(found)

    def agrees(self, left: s.Node, right: s.Node, seeds: int = 2) -> bool:
        return all(agree(self.values(left, seed), self.values(right, seed)) for seed in range(seeds))

    def is_mended(self, left: s.Node, right: s.Node) -> bool:
        """Whether these edited sides agree, and far more closely than the sides did. A tiny gap closes by chance."""
        if not self.agrees(left, right, seeds=len(_SIZES)):
            return False
        before, after = (self._distance(*sides) for sides in (self.sides, (left, right)))
        return before is None or (before > 1e-7 and (after or 0.0) <= 1e-4 * before)

    def _distance(self, left: s.Node, right: s.Node) -> float | None:
        pairs = [(self.values(left, seed), self.values(right, seed)) for seed in range(len(_SIZES))]
        gaps = [math.dist(ours, theirs) for ours, theirs in pairs if ours and theirs and len(ours) == len(theirs)]
        return max(gaps, default=None)

    @property
    def holds(self) -> bool | None:
        """None if a side has no value."""
        return self.agrees(self.sides[0], self.sides[1]) if any(map(self._has_values, (0, 1))) else None

    def _has_values(self, seed: int) -> bool:
        return all(self.values(side, seed) for side in self.sides)


def agree(ours: Values | None, theirs: Values | None) -> bool:
    if ours is None or theirs is None:
        return False
    if len(ours) != len(theirs):  # a lone 0 stands for an array of any shape
        return (0.0,) in (ours, theirs) and all(abs(value) < 1e-9 for value in (*ours, *theirs))
    return all(
        abs(a - b) <= 2e-6 * abs(a) + (1e-7 if a == 0 or b == 0 else 1e-11) for a, b in zip(ours, theirs, strict=True)
    )


def miniatures(sides: Sequence[s.Node]) -> Iterator[Miniature]:
    """The most general first. Where sums of entries meet whole arrays, they can only be compared at size 1."""
    general = Miniature(sides)
    yield general
    if general.cast.has_means and not any(name.lower() == "cov" for side in sides for name in labels(side)):
        yield Miniature(sides, independent=True)
    if any(survey(side).linear for side in sides) and any(look(s.Mark("sum")) in looks_in(side) for side in sides):
        yield Miniature(sides, collapsed=True)


def holds_in_miniature(sides: Sequence[s.Node]) -> bool | None:
    """Whether it does in some case. None if a side has no value."""
    found: bool | None = None
    for case in miniatures(sides):
        holds = case.holds
        # A narrower case may make both sides vanish, which shows nothing unless one is written as 0.
        vanishes = all(abs(one) <= 1e-7 for one in case.values(sides[0]) or ()) and all(map(has_names, sides))
        if holds and (found is None or not case.collapsed or not vanishes):
            return True
        found = holds if found is None else found
    return found
