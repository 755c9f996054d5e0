"""Points that meet the givens, and the formula's value at each, as arrays of floats."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, count, cycle, islice, permutations
from typing import Any, TypeAlias

import numpy as np
from flint import acb, arb, fmpq

from ..core import terms as t
from ..core.terms import Symbol, Term
from ..core.tree import bare, children, for_all, free_symbols, walk
from ..evaluate import enclose, plans
from ..evaluate.arrays import Value, cells, each
from ..evaluate.construction import Aim, Plan
from ..evaluate.draws import Style
from ..evaluate.frames import Frame
from ..evaluate.judging import meets
from ..evaluate.ledger import Failure, TooCostly, Undefined, Unsupported, current, working
from ..evaluate.machine import start
from ..evaluate.members import OutsideWindow
from ..evaluate.points import Key, Point
from ..evaluate.scalars import Scalar, ball
from ..evaluate.searching import BUDGET, Search
from ..evaluate.setting import Setting, variable_of
from ..record import record
from .binding import Binding
from .layout import Quantity

Array: TypeAlias = np.ndarray[Any, Any]

_STYLES: tuple[Style, ...] = (
    *("generic", "positive", "generic", "unit", "negative", "generic", "positive", "generic"),
    *("small", "tiny", "constants", "narrow", "ones", "tiny", "generic", "zeros"),
)
"""Those with ties and whole numbers come last, since only other numbers show how a function rounds."""
_SMALL = 1e-2
_FURTHEST = 40


@record(eq=False)
class Sample:
    point: Point
    arguments: dict[str, Array]
    expected: Array
    certain: bool
    """If not, `expected` rests on an estimate, or on two numbers that were taken to be equal."""
    unpassed: tuple[Key, ...]
    """What the value was computed from, and the arguments were not."""

    @property
    def is_thin(self) -> bool:
        """Whether an axis has length 1, which many functions refuse or squeeze away."""
        return any(1 in array.shape for array in (*self.arguments.values(), self.expected))


def _number(x: Scalar) -> float | complex:
    if type(x) not in (fmpq, arb, acb):
        raise Undefined("it is not a finite number")
    return complex(x) if type(x) is acb and not x.imag.is_zero() else float(ball(x).real)


def _radius(x: Scalar) -> float:
    return 0.0 if type(x) is fmpq else float(ball(x).rad())


def _cells(quantity: Quantity, frame: Frame) -> tuple[list[Scalar], list[int]]:
    shape = [frame.integer(length) for length in quantity.lengths]
    flat = [cell for inner in frame.through_all(quantity.axes) for cell in cells(inner.value(quantity.term))]
    if not flat or len(flat) != math.prod(shape):
        raise Undefined("an array is empty")
    return flat, shape


def _array(quantity: Quantity, frame: Frame) -> Array:
    flat, shape = _cells(quantity, frame)
    array = np.reshape([_number(x) for x in flat], shape)
    if not np.isfinite(array).all():
        raise Undefined("it is too large for a float")
    if not current().estimated and max(map(_radius, flat)) > 2.0**-70 * (np.abs(array).max() or 1):
        raise Undefined("it could not be computed precisely enough")
    return array


class Sampler:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        quantities = (binding.output, *binding.inputs.values())
        self.setting = Setting(t.And(tuple(for_all(one.axes, one.term) for one in quantities)), binding.givens)
        self._search = Search(self.setting)
        self._arrays = {
            member.symbol for one in binding.inputs.values() if one.axes and (member := variable_of(one.term))
        }
        passed = {member.symbol for one in binding.inputs.values() if (member := variable_of(one.term))}
        self._arrays |= passed & {part.member.symbol for part in walk(binding.output.term) if isinstance(part, t.Recur)}
        self._widest = 5
        self.failures: list[Failure] = []

    def at(self, point: Point) -> Sample | None:
        """None unless the point meets the givens, and the formula is defined there."""
        try:
            return self._at(point)
        except Failure:
            return None

    def _at(self, point: Point) -> Sample | None:
        binding = self.binding
        with working(BUDGET) as ledger:
            passing, frame = (start(self.setting, point, guarded=True) for _ in range(2))
            expected = _array(binding.output, frame) - binding.shifts.get(None, 0)
            arguments = {
                name: _array(one, passing) - binding.shifts.get(name, 0) for name, one in binding.inputs.items()
            }
        unpassed = tuple(key for key in frame.run.read if key not in passing.run.read)
        if any(key.symbol in self._arrays for key in unpassed):
            raise Undefined("an index is out of range")
        for name, quantity in binding.inputs.items():
            if quantity.is_whole and np.abs(arguments[name]).max() < 2.0**53:
                arguments[name] = arguments[name].astype(np.int64)
        if not meets(self.setting, point, BUDGET):
            return None
        return Sample(point, arguments, np.asarray(expected), not (ledger.tied or ledger.estimated), unpassed)

    def value(self, quantity: Quantity, point: Point) -> Array | None:
        """Another formula's value at a point, whatever the givens say."""
        with suppress(Failure), working(BUDGET):
            return np.asarray(_array(quantity, start(self.setting, point.copy())) - self.binding.shifts.get(None, 0))
        return None

    def draw(self, style: Style, sizes: Sequence[int], aim: Aim | None = None) -> Sample | None:
        wishes = dict(zip(self.setting.sizes, sizes, strict=False))
        while point := self._search.point(Plan(max([3, *wishes.values()]), style, aim, wishes or None)):
            try:
                return self._at(point)
            except OutsideWindow as outside:
                if not self._search.reach <= outside.index <= _FURTHEST:
                    break
                self._search.reach = outside.index + 1
            except Failure as failure:
                self.failures.append(failure)
                self._widest = 2 if isinstance(failure, TooCostly) else self._widest
                break
        return None

    def _sizes(self, turn: int) -> list[int]:
        """All different as far as there is room, so that no size can stand in for another; and in changing order."""
        number = len(self.setting.sizes)
        pool = [2 + (place + turn // 2 % 3) % self._widest for place in range(number)]
        orders = list(islice(permutations(pool), 24))
        return list(orders[-1 - turn // 2 * 5 % len(orders)] if turn % 2 else orders[turn // 2 * 7 % len(orders)])

    def ordinary(self) -> Iterator[Sample]:
        """Numbers near 1, then each branch of the formula and the ties between them, and sizes of 1 and of 7."""
        found, domain = 0, plans.domain_aim(self.setting)
        for turn, style in zip(count(), cycle(_STYLES)):
            hopeless = not found and sum(isinstance(one, Unsupported) for one in self.failures) > 3
            if hopeless or (turn >= len(_STYLES) and found >= 12) or turn >= 4 * len(_STYLES):
                break
            sizes = self._sizes(turn)
            if sample := self.draw(style, sizes) or (self.draw(style, sizes, domain) if domain else None):
                found += 1
                yield sample
        if not found:
            return
        aimed = (
            self.draw(style, self._sizes(turn), aim)
            for turn, aim in enumerate(plans.branch_aims(self.setting))
            for style in ("generic", "small")
        )
        yield from filter(None, aimed)
        for place in range(min(len(self.setting.sizes), 4)):
            for size in (7, 1)[self._widest < 5 :]:
                sizes = [size if other == place else usual for other, usual in enumerate(self._sizes(place))]
                yield from filter(None, [self.draw("generic", sizes)])

    def scaled(self, sample: Sample, factor: fmpq, symbols: Iterable[Symbol]) -> Sample | None:
        """With these symbols multiplied, except those that the givens hold back. None if all are held."""
        point = sample.point
        for symbol in symbols:
            changed = point.copy()
            changed.certified.clear()
            changed.values |= {k: each(lambda x: x * factor, v) for k, v in point.values.items() if k.symbol == symbol}
            point = changed if meets(self.setting, changed, BUDGET) else point
        return None if point is sample.point else self.at(point)

    def rescalings(self, sample: Sample, factors: Iterable[fmpq], *, pairs: bool = False) -> Iterator[Sample]:
        """All the data at another scale, and then each symbol by itself; or else each pair. An ε stays as it is."""
        symbols = [s for s in self.setting.unknowns if s.domain == "real" and s not in self.epsilons(sample)]
        groups = [symbols, *([symbol] for symbol in symbols[:5] if len(symbols) > 1)]
        groups = list(map(list, combinations(symbols[:9], 2))) if pairs else groups
        for factor in factors:
            with working(BUDGET * 8):
                found = [self.scaled(sample, factor, group) for group in groups]
            yield from filter(None, found)

    def epsilons(self, sample: Sample) -> dict[Symbol, float]:
        """The symbols that only the givens can have made so small, with their values."""
        lone = ((key.symbol, value) for key, value in sample.point.values.items() if not key.indices)
        return {s: abs(float(x)) for s, x in lone if type(x) is fmpq and 0 < abs(x) < fmpq(1, 100)}

    def small_scales(self, sample: Sample) -> list[fmpq]:
        """The powers of ten at which data is as small as the formula's ε, or its square is."""
        numbers = [float(abs(low)) for part in _constants(self.binding.output.term) for low, _ in enclose(part) or ()]
        smallest = sorted(
            {round(-math.log10(x)) for x in (*numbers, *self.epsilons(sample).values()) if 0 < x < _SMALL}
        )
        return [fmpq(1, 10**power) for power in sorted({k for whole in smallest[-2:] for k in (whole // 2, whole)})]

    def sensitivity(self, sample: Sample, bits: int) -> float | None:
        """How many units in the last place of 1 rounding can move the value; None if it can change a branch.

        The formula is computed in balls of this precision, so the bound takes in its conditioning and every
        cancellation that is written in it. At a tie, the inputs are taken as exact.
        """
        if self.setting.analytic:
            return 0.0
        for blur in (2.0**-bits, 0.0):
            try:
                with working(BUDGET, bits) as ledger:
                    flat, _ = _cells(self.binding.output, start(self.setting, sample.point, lift=_blurring(blur)))
                    radius = max(map(_radius, flat))
            except Unsupported:
                return 0.0
            except Failure:
                continue
            if not ledger.tied and math.isfinite(radius):
                return radius * 2.0**bits
        return None

    def enclosure(self, sample: Sample) -> tuple[Array, float] | None:
        """For a value that was only estimated: a centre and a radius that are certain."""
        for tolerance in (1e-7, 3e-4):
            with suppress(Failure), working(2 * BUDGET, tolerance=tolerance) as ledger:
                flat, shape = _cells(self.binding.output, start(self.setting, sample.point))
                if not (ledger.tied or ledger.estimated):
                    return np.reshape([_number(x) for x in flat], shape), max(map(_radius, flat))
        return None

    def unpassed(self, sample: Sample) -> list[Symbol]:
        """The symbols on which the value depends at this point, and which the function cannot know."""
        fixed = {
            member.symbol
            for given in self.setting.givens
            if isinstance(given, t.Rel) and given.operator == "="
            for side, other in ((given.left, given.right), (given.right, given.left))
            if isinstance(member := bare(side), t.Var)
            and not any(key.symbol in free_symbols(other) for key in sample.unpassed)
        }
        found = []
        for key in (key for key in sample.unpassed if key.symbol not in fixed):
            moved = sample.point.copy()
            with working(BUDGET):
                moved.values[key] = each(_stepping(key.symbol), moved.values[key])
            value = self.value(self.binding.output, moved)
            if value is None or not np.array_equal(value, sample.expected):
                found.append(key.symbol)
        return list(dict.fromkeys(found))


def _stepping(symbol: Symbol) -> Callable[[Scalar], Scalar]:
    steps = count(7)
    return lambda x: x + (fmpq(1, next(steps)) if symbol.domain == "real" else 1)


def _blurring(share: float) -> Callable[[Key, Value], Value]:
    def blurred(x: Scalar) -> Scalar:
        return ball(x) * arb(1, share) if type(x) in (fmpq, arb) else x

    return lambda key, value: each(blurred, value) if key.symbol.domain == "real" else value


def _constants(term: Term) -> list[Term]:
    """The largest subterms that have no symbols."""
    found, seen, pending = [], set(), [term]
    while pending:
        part = pending.pop()
        if not free_symbols(part) and isinstance(part, t.Num | t.Pow | t.Mul | t.Div):
            found.append(part)
        elif part not in seen:
            seen.add(part)
            pending += children(part)
    return list(dict.fromkeys(found))
