"""Extrema over the reals: exact for convex quadratic programmes, and otherwise estimated by Newton's method."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from math import prod
from operator import mul
from typing import NamedTuple

from flint import arb, fmpq

from ..core import terms as t
from ..core.tree import free_symbols
from . import arrays
from .arrays import Value, array, decompose, magnitude, rows_of, total, widen
from .conditions import SIGNS, gaps, instances
from .frames import Frame
from .ledger import Undefined, Unsupported, Unsure, current
from .scalars import ONE, ZERO, Dual, Scalar, ball, rational, sign, split
from .structure import degree

Vector = list[Scalar]
_STARTS = (fmpq(1, 3), fmpq(-5, 4), fmpq(11, 4), fmpq(-7), fmpq(9))


class _Wall(NamedTuple):
    """The constraint normal · x + offset ≥ 0, or = 0."""

    normal: Vector
    offset: Scalar
    tight: bool

    def at(self, x: Vector) -> Scalar:
        return total(map(mul, self.normal, x)) + self.offset


class Programme:
    """An `Optimum` at one point, as a minimisation over a flat vector."""

    def __init__(self, term: t.Optimum, frame: Frame) -> None:
        if term.symbol.family or term.symbol.arguments is not None or term.symbol.domain != "real":
            raise Unsupported("an extremum is taken over something other than real numbers")
        self.term, self.frame = term, frame
        self.shape = frame.size(term.symbol.shape)
        self.count = prod(self.shape)
        self.side = 1 if term.operator.endswith("min") else -1

    def shaped(self, x: Vector) -> Value:
        return array(*self.shape, x)

    def at(self, x: Vector) -> Frame:
        return self.frame.bind(self.term.symbol, self.shaped(x))

    def cost(self, x: Vector) -> Scalar:
        return self.side * self.at(x).value(self.term.body)

    def allows(self, x: Vector) -> bool:
        return self.term.where is None or bool(self.at(x).value(self.term.where))

    def result(self, x: Vector) -> Value:
        return self.shaped(x) if self.term.operator.startswith("arg") else self.side * self.cost(x)

    def expansion(self, x: Vector) -> tuple[Vector, list[Vector]]:
        """The gradient and the Hessian."""
        inner, outer = current().new_level(), current().new_level()
        value = self.cost([Dual(outer, Dual(inner, cell, {i: ONE}), {i: ONE}) for i, cell in enumerate(x)])
        every = range(self.count)
        rows = [split(split(value, outer)[1].get(i, ZERO), inner) for i in every]
        return [slope for slope, _ in rows], [[second.get(j, ZERO) for j in every] for _, second in rows]

    def walls(self) -> tuple[list[_Wall], bool]:
        """The affine constraints, and whether they are all that there are."""
        level, symbol = current().new_level(), self.term.symbol
        found, complete = [], True
        origin = self.at([Dual(level, ZERO, {i: ONE}) for i in range(self.count)])
        for term, frame, _, sampled in instances(self.term.where or t.TRUE, origin):
            if symbol not in free_symbols(term):
                continue
            if (
                sampled
                or not isinstance(term, t.Rel)
                or term.operator == "!="
                or degree(t.Add((term.left, term.right)), symbol) > 1
            ):
                complete = False
                continue
            for gap in gaps(term, frame):
                offset, slopes = split(-gap if -1 in SIGNS[term.operator] else gap, level)
                found.append(_Wall([slopes.get(i, ZERO) for i in range(self.count)], offset, term.operator == "="))
        return found, complete

    def is_convex(self, hessian: list[Vector]) -> list[Scalar] | None:
        factors = decompose(array(self.count, self.count, [cell for row in hessian for cell in row]))
        return factors and factors[1]


def optimum(term: t.Optimum, frame: Frame) -> Value:
    programme = Programme(term, frame)
    walls, complete = programme.walls()
    if complete and frame.run.setting.degree(term.body, term.symbol) <= 2:
        return programme.result(_quadratic(programme, walls))
    if current().tolerance is not None:
        raise Unsupported("an extremum cannot be located with certainty")
    return programme.result(descend(programme, walls))


def _stationary(
    gradient: Vector, hessian: list[Vector], active: Sequence[_Wall], x: Vector
) -> tuple[Vector, bool] | None:
    """The step to a quadratic's stationary point on these walls, then the multipliers; and whether it is unique."""
    rows = [[*row, *(-wall.normal[i] for wall in active), -gradient[i]] for i, row in enumerate(hessian)]
    rows += [[*wall.normal, *(ZERO for _ in active), -wall.at(x)] for wall in active]
    count = len(rows)
    if (matrix := arrays.exact(array(count, count + 1, [cell for row in rows for cell in row]))) is not None:
        current().spend(count**2 // 4 + 1)
        reduced, rank = matrix.rref()
        rows = reduced.tolist()
        pivots = [p for row in rows[:rank] if (p := next(j for j, cell in enumerate(row) if cell)) < count]
    else:
        pivots = arrays.reduce_rows(rows, count)
    if any(sign(row[-1]) for row in rows[len(pivots) :]):
        return None
    solution = [ZERO] * count
    for row, pivot in zip(rows, pivots, strict=False):
        solution[pivot] = row[-1]
    return solution, len(pivots) == count


def _quadratic(programme: Programme, walls: Sequence[_Wall]) -> Vector:
    """For a convex quadratic on a polyhedron, the Karush–Kuhn–Tucker conditions prove that a point is optimal."""
    n, origin = programme.count, [ZERO] * programme.count
    gradient, hessian = programme.expansion(origin)
    curvatures = programme.is_convex(hessian)
    if curvatures is None:
        raise Unsupported("an objective is not convex") if walls else Undefined("an extremum does not exist")
    tight, loose = [wall for wall in walls if wall.tight], [wall for wall in walls if not wall.tight]
    for count in range(min(n, len(loose)) + 1):
        for active in combinations(loose, count):
            found = _stationary(gradient, hessian, [*active, *tight], origin)
            if found is None:
                continue
            x, pushes = found[0][:n], [sign(push) for push in found[0][n : n + count]]
            if min(pushes, default=0) < 0 or any(
                sign(wall.at(x)) < 0 for wall in loose if all(wall is not a for a in active)
            ):
                continue
            unique = all(map(sign, curvatures)) or (found[1] and all(pushes))
            if programme.term.operator.startswith("arg") and not unique:
                raise Undefined("an extremum is attained at several points")
            if all(type(cell) is not Dual for cell in x) and not programme.allows(x):
                raise Undefined("an extremum is not attained")
            return x
    raise Undefined("an extremum does not exist")


def descend(programme: Programme, walls: Sequence[_Wall]) -> Vector:
    """The best of several descents. It must end inside the region, at a point where the slope vanishes."""
    current().estimated = True
    tight, ends = [wall for wall in walls if wall.tight], []
    # A dip that lies far out is likely to be near one of the formula's own numbers.
    far = [rational(c) * side for c in programme.frame.run.setting.constants if 4 < c < 1000 for side in (1, -1)]
    for start in (*_STARTS, *far[: 4 * (programme.count == 1)]):
        x = [start * fmpq(i + 3, 2 * programme.count + 1) for i in range(programme.count)]
        with suppress(Undefined, Unsure):
            if tight and (found := _stationary([ZERO] * len(x), rows_of(arrays.identity(len(x))), tight, x)):
                x = [a + b for a, b in zip(x, found[0], strict=False)]
            if programme.allows(x):
                ends.append(_descent(programme, tight, x))
    if not ends:
        raise Unsupported("an extremum could not be located")
    ends.sort(key=lambda end: end[0].mid())
    cost, best, settled = ends[0]
    if not settled:
        raise Unsupported("an extremum could not be located")
    for other, x, _ in ends[1:] if programme.term.operator.startswith("arg") else ():
        if abs(other - cost) < 1e-20 and any(abs(a - b) > 1e-9 for a, b in zip(x, best, strict=True)):
            raise Undefined("an extremum is attained at several points")
    return [widen(cell, (abs(cell) + 1) * 1e-20) for cell in best]


def _descent(programme: Programme, tight: Sequence[_Wall], x: Vector) -> tuple[arb, Vector, bool]:
    cost = ball(programme.cost(x))
    if type(cost) is not arb:
        raise Unsupported("an extremum that is found numerically cannot be differentiated")
    for _ in range(40):
        gradient, hessian = programme.expansion(x)
        shift = magnitude(array(len(x), 1, gradient)) + 1e-30
        while not all(map(sign, programme.is_convex(hessian) or [ZERO])):
            hessian = [[cell + shift * (i == j) for j, cell in enumerate(row)] for i, row in enumerate(hessian)]
            shift *= 4
        found = _stationary(gradient, hessian, tight, x)
        step = [ball(cell).mid() for cell in found[0][: len(x)]] if found else []
        if step and all(abs(cell) < 1e-24 for cell in step):
            return cost, list(map(ball, x)), True
        for halvings in range(30 if step else 0):
            trial = [(a + b / 2**halvings).mid() for a, b in zip(x, step, strict=True)]
            with suppress(Undefined):
                if programme.allows(trial) and (lower := ball(programme.cost(trial))) < cost:
                    x, cost = trial, lower
                    break
        else:
            break
    return cost, x, False
