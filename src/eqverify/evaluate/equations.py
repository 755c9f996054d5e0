"""Moving a point until some equations hold.

Newton's method solves for a few pivots and keeps the rest. Where the equations are linear in those, it lands on an
exact rational solution. Otherwise Krawczyk's test proves that a solution lies in a small ball.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import arb, arb_mat, ctx, fmpq

from ..core import terms as t
from .arrays import Value, cells, like
from .conditions import Path, equation, follow, gaps
from .ledger import Undefined, Unsure, current
from .machine import start
from .points import Cell, Key, Point
from .scalars import ONE, ZERO, Dual, Scalar, ball, fraction, is_nought, rational, sign, split
from .setting import Setting


class Goal(NamedTuple):
    """At these entries, a relation's left side is to exceed its right by so much."""

    term: t.Rel
    path: Path
    targets: dict[int, Scalar]


class Row(NamedTuple):
    residual: Scalar
    slopes: dict[Cell, Scalar]


def _is_clear(x: Scalar) -> bool:
    return bool(x) if type(x) is fmpq else not x.contains(0)


def nearby(x: Scalar, denominator: int) -> fmpq:
    return rational(fraction(x).limit_denominator(denominator))


@dataclass
class System:
    setting: Setting
    goals: Sequence[Goal]
    fixed: Collection[Cell]
    rank: Callable[[Cell], Any]
    """Of the cells in an equation, the least is solved for."""

    def rows(self, point: Point) -> list[Row]:
        level = current().new_level()
        known: list[Cell] = []

        def lift(key: Key, value: Value) -> Value:
            if key.symbol.domain != "real":
                return value
            flat = list(cells(value))
            for place, x in enumerate(flat):
                if (key, place) not in self.fixed:
                    flat[place] = Dual(level, x, {len(known): ONE})
                    known.append((key, place))
            return like(value, flat)

        root, found = start(self.setting, point, lift=lift, hypothesis=True), []
        for term, path, targets in self.goals:
            differences = gaps(term, follow(root, path))
            for place, target in targets.items():
                value, slopes = split(differences[place], level)
                if type(value) not in (fmpq, arb):
                    raise Undefined("an equation is not between real numbers")
                found.append(Row(value - target, {known[k]: x for k, x in slopes.items() if not is_nought(x)}))
        return found

    def step(
        self, rows: Sequence[Row], allowed: Collection[Cell] | None = None
    ) -> tuple[dict[Cell, Scalar], list[int]]:
        """The Newton step, by sparse elimination, and the rows that got a pivot."""
        reduced: list[tuple[Cell, Scalar, dict[Cell, Scalar]]] = []
        used = []
        for place, (residual, original) in enumerate(rows):
            slopes = {cell: x for cell, x in original.items() if allowed is None or cell in allowed}
            for pivot, rest, others in reduced:
                if (factor := slopes.pop(pivot, None)) is not None:
                    current().spend(len(others) // 2 + 1)
                    residual -= factor * rest
                    for cell, x in others.items():
                        slopes[cell] = slopes.get(cell, ZERO) - factor * x
            slopes = {cell: x for cell, x in slopes.items() if _is_clear(x)}
            if slopes:
                pivot = min(slopes, key=self.rank)
                lead = slopes.pop(pivot)
                reduced.append((pivot, residual / lead, {cell: x / lead for cell, x in slopes.items()}))
                used.append(place)
        change: dict[Cell, Scalar] = {}
        for pivot, residual, others in reversed(reduced):
            change[pivot] = -residual - sum(x * change[cell] for cell, x in others.items() if cell in change)
        return change, used

    def is_met(self, point: Point) -> bool:
        root = start(self.setting, point, hypothesis=True)
        for term, path, targets in self.goals:
            differences = gaps(term, follow(root, path))
            if not all(is_nought(differences[place] - target) for place, target in targets.items()):
                return False
        return True

    def solve_exactly(self, point: Point) -> Point | None:
        point, pivots = point.copy(), None
        with suppress(Undefined, Unsure):
            for _ in range(3):  # one for each stage of a triangular system
                change, _ = self.step(self.rows(point), pivots)
                if not any(change.values()) or any(
                    type(x) is not fmpq or x.height_bits() > 400 for x in change.values()
                ):
                    return None
                _move(point, change, lambda x: x)
                if self.is_met(point):
                    return point
                pivots = change.keys()
        return None

    def solve(self, point: Point, iterations: int) -> Point | None:
        point, pivots = point.copy(), None
        loose = all(goal.term.operator != "=" and all(goal.targets.values()) for goal in self.goals)
        with suppress(Undefined, Unsure):
            rows = self.rows(point)
            for _ in range(iterations):
                change, used = self.step(rows, pivots)
                pivots = change.keys()
                if not change or any(abs(x) > 10**9 for x in change.values()):
                    return None
                if current().estimated and all(abs(x) < fmpq(1, 10**12) for x in change.values()):
                    for cell in pivots:  # good enough to test at, though never to refute
                        point.put(cell, ball(point.get(cell)) + arb(0, 1e-12))
                    return point
                if all(abs(x) < arb(2) ** (60 - ctx.prec) for x in change.values()):
                    return self._settle(point, list(pivots), used)
                point, rows = self._damped(point, change, (lambda x: nearby(x, 10**6)) if loose else _centre)
                targets = (target for goal in self.goals for target in goal.targets.values())
                if loose and all(sign(row.residual + x) == sign(x) for row, x in zip(rows, targets, strict=True)):
                    return point  # inequalities need only the right side
        return None

    def _damped(
        self, point: Point, change: dict[Cell, Scalar], tidy: Callable[[Scalar], Scalar]
    ) -> tuple[Point, list[Row]]:
        """Take as much of a step as stays where the equations are defined."""
        for halvings in range(6):
            moved = point.copy()
            _move(moved, {cell: x / 3**halvings for cell, x in change.items()}, tidy)
            with suppress(Undefined):
                return moved, self.rows(moved)
        raise Undefined("the equations have no solution nearby")

    def _settle(self, point: Point, pivots: list[Cell], used: list[int]) -> Point | None:
        """From a very good approximation, to an exact solution or a certified one."""
        rounded = point.copy()
        for cell in pivots:
            rounded.put(cell, nearby(point.get(cell), 10**9))
        with suppress(Undefined):
            if self.is_met(rounded):
                return rounded
        radius, box = arb(2) ** (80 - ctx.prec), point.copy()
        for cell in pivots:
            box.put(cell, ball(point.get(cell)) + arb(0, radius))
        ledger = current()
        doubts, ledger.tied, ledger.estimated = (ledger.tied, ledger.estimated), False, False
        centre, around = self.rows(point), self.rows(box)
        certain = not (ledger.tied or ledger.estimated)
        ledger.tied, ledger.estimated = doubts
        slopes = arb_mat([[ball(around[i].slopes.get(cell, ZERO)) for cell in pivots] for i in used])
        try:
            approximate = slopes.mid().inv().mid()
        except ZeroDivisionError:
            return None
        offsets = arb_mat([[arb(0, radius)] for _ in pivots])
        residuals = arb_mat([[ball(centre[i].residual)] for i in used])
        unit = arb_mat([[int(i == j) for j in pivots] for i in pivots])
        image = (unit - approximate * slopes) * offsets - approximate * residuals
        if not all(abs(x) < radius for x in image.entries()):
            return None
        root, place = start(self.setting, box, hypothesis=True), 0
        for term, path, targets in self.goals if certain else ():
            frame, own = follow(root, path), range(place, place := place + len(targets))
            solved = all(i in used or is_nought(around[i].residual) for i in own)
            whole = len(targets) == len(gaps(term, frame)) and all(map(is_nought, targets.values()))
            if solved and whole and (name := equation(term, frame)):
                box.certified.add(name)
        return box


def _centre(x: Scalar) -> Scalar:
    return ball(x).mid()


def _move(point: Point, change: dict[Cell, Scalar], tidy: Callable[[Scalar], Scalar]) -> None:
    for cell, x in change.items():
        point.put(cell, tidy(point.get(cell) + x))
