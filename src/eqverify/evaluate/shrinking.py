"""Making a counterexample small enough to check by hand.

Simpler means smaller sizes first, and then simpler numbers in the order 0, 1, −1, 2, ½, and so on by height.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice, product
from random import Random

from flint import fmpq

from .arrays import cells, like
from .construction import Aim, Plan, construct
from .draws import Style
from .equations import nearby
from .judging import Outcome, examine, meets
from .ledger import PRECISION, Failure, working
from .points import Cell, Key, Point
from .scalars import ZERO, Scalar
from .setting import Setting

_SIMPLE = tuple(fmpq(*pair) for pair in ((0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-2, 1), (3, 1)))
_STYLES: tuple[Style, ...] = ("tiny", "small", "tiny", "small")


def _cost(x: Scalar) -> int:
    return 2 * (abs(int(x.p)) + int(x.q) - 1) + (x < 0) if type(x) is fmpq else 10**6


def _total(point: Point) -> int:
    return sum(_cost(x).bit_length() for value in point.values.values() for x in cells(value))


@dataclass
class _Shrinker:
    setting: Setting
    point: Point
    outcome: Outcome
    budget: int
    """For one evaluation."""
    allowance: int
    """For all of them."""

    def tries(self, point: Point) -> bool:
        """Keep a point if it is a counterexample too, with no more doubt than the last."""
        self.allowance -= 20 + 4 * len(point.values)
        if not meets(self.setting, point, self.budget):
            return False
        found = examine(self.setting, point, self.budget, self.outcome.precision)
        self.allowance -= found.steps * found.precision // PRECISION
        if found.truth != "false" or (found.tied and not self.outcome.tied):
            return False
        self.point, self.outcome = point, found
        return True

    def redraw(self, aim: Aim | None, random: Random) -> None:
        """Hypotheses tie numbers together, so smaller points are constructed afresh rather than cut down."""
        setting, floor = self.setting, self.allowance // 2
        now = [int(self.point.values[Key(symbol)]) for symbol in setting.sizes]
        smaller = islice(product(*(range(1, min(size, 12) + 1) for size in now)), 2000)
        for sizes in nsmallest(24, smaller, key=lambda sizes: (sum(sizes), max(sizes, default=0))):
            wishes, found = dict(zip(setting.sizes, sizes, strict=True)), False
            for turn, style in enumerate(_STYLES * (1 if sum(sizes) < sum(now) - 1 else 2)):
                if self.allowance < floor:
                    return
                plan = Plan(max((2, *sizes)), style, aim if turn > 1 else None, wishes, self.point.window)
                with suppress(Failure), working(self.budget) as ledger:
                    point = construct(setting, plan, random)
                    self.allowance -= ledger.steps + 20
                    if point and self._is_simpler(point):
                        found |= self.tries(point)
                if found and (not setting.givens or turn > 2):
                    return

    def _is_simpler(self, point: Point) -> bool:
        new, old = (sum(int(p.values[Key(symbol)]) for symbol in self.setting.sizes) for p in (point, self.point))
        return new < old or (new == old and _total(point) < _total(self.point))

    def _edits(self, key: Key) -> Iterator[Point]:
        """Each is made from the best point so far."""
        count = len(cells(self.point.values[key]))
        if count > 1 and any(map(_cost, cells(self.point.values[key]))):
            whole = self.point.copy()
            whole.certified.clear()
            whole.values[key] = like(whole.values[key], [ZERO] * count)
            yield whole
        for place in reversed(range(count)):
            cell: Cell = key, place
            x = self.point.get(cell)
            centre = nearby(x, 1)
            rounded = [centre, centre - 1, centre + 1, *(nearby(x, bound) for bound in (2, 10, 100))]
            if key.symbol.domain != "real":
                rounded[:0] = map(fmpq, range(4, min(int(centre), 40)))
            for simpler in dict.fromkeys((*_SIMPLE, *rounded)):
                allowed = key.symbol.domain == "real" or simpler.q == 1
                if allowed and _cost(simpler) < _cost(self.point.get(cell)):
                    edited = self.point.copy()
                    edited.put(cell, simpler)
                    yield edited

    def simplify(self) -> None:
        for _ in range(2):
            before = self.point
            for key in [key for key in self.point.values if key.symbol.domain != "size"]:
                for edited in self._edits(key):
                    if self.allowance < 0:
                        return
                    self.tries(edited)
            if self.point is before:
                return


def shrink(setting: Setting, point: Point, outcome: Outcome, aim: Aim | None, budget: int) -> tuple[Point, Outcome]:
    if not point.values:
        return point, outcome
    shrinker = _Shrinker(setting, point, outcome, budget, max(24_000, min(25 * outcome.steps, 150_000)))
    shrinker.redraw(aim, Random(1))
    shrinker.simplify()
    return shrinker.point, shrinker.outcome
