"""Making a failing call small enough to read: fewer entries first, and then rounder numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator
from heapq import nsmallest
from itertools import islice, product

from flint import fmpq

from ..evaluate.arrays import cells
from ..evaluate.points import Key
from ..evaluate.scalars import Scalar, ball
from .samples import Sample
from .trial import Fit, Observation, Trial

_SIMPLE = tuple(fmpq(*pair) for pair in ((1, 1), (0, 1), (-1, 1), (2, 1), (1, 2), (-2, 1), (3, 1)))
_MOST_TRIES = 250


def _rounder(x: Scalar, *, whole: bool) -> list[fmpq]:
    """The numbers to try in its place, simplest first, up to itself."""
    found = list(_SIMPLE)
    if size := abs(float(ball(x).real)):
        power, sign = math.floor(math.log10(size)), 1 if ball(x).real > 0 else -1
        unit = fmpq(10) ** power
        found += [sign * unit, sign * unit * 10]
        found += [sign * unit * fmpq(round(size * 10.0 ** (digits - power)), 10**digits) for digits in (0, 1, 2)]
    found = [number for number in dict.fromkeys(found) if number.q == 1 or not whole]
    return found[: found.index(x)] if type(x) is fmpq and x in found else found


class _Shrinker:
    def __init__(self, trial: Trial, observation: Observation) -> None:
        self.trial, self.best, self.tries = trial, observation, 0
        self.least_error = min(observation.error, 0.02) / 2

    def keeps(self, sample: Sample | None) -> bool:
        """Take a sample that fails in the same way, and no less visibly."""
        self.tries += 1
        if sample is None or (self.best.fit is not Fit.WRONG and sample.is_thin > self.best.sample.is_thin):
            return False
        found = self.trial.observe(sample)
        alike = found.fit is self.best.fit and type(found.answer.error) is type(self.best.answer.error)
        if alike and found.error >= self.least_error:
            self.best = found
        return self.best is found

    def is_spent(self) -> bool:
        return self.tries > _MOST_TRIES or self.trial.is_late()

    def _smaller_sizes(self) -> Iterator[tuple[int, ...]]:
        now = [int(self.best.sample.point.values[Key(size)]) for size in self.trial.sampler.setting.sizes]
        least = 1 if self.best.fit is Fit.WRONG else 2
        every = islice(product(*(range(min(least, size), min(size, 8) + 1) for size in now)), 2000)
        yield from nsmallest(12, every, key=lambda sizes: (sum(sizes), sizes))

    def redraw(self) -> None:
        """Givens tie numbers together, so smaller points are drawn afresh, and then brought to the old scale."""
        sampler = self.trial.sampler
        old = [abs(float(ball(x).real)) for value in self.best.sample.point.values.values() for x in cells(value)]
        ends = [end for end in (min(filter(None, old), default=1), max(old, default=1)) if not 0.01 < end < 8]
        scales = [fmpq(10) ** round(math.log10(end)) for end in ends if end]
        for sizes in self._smaller_sizes():
            for style in ("small", "tiny", "small", "generic"):
                sample = None if self.is_spent() else sampler.draw(style, sizes)
                if sample and (self.keeps(sample) or any(map(self.keeps, sampler.rescalings(sample, scales)))):
                    return

    def round_off(self) -> None:
        sampler = self.trial.sampler
        for _ in range(2):
            before = self.best
            for key, value in before.sample.point.values.items():
                for place in range(len(cells(value)) if key.symbol.domain != "size" else 0):
                    now = self.best.sample.point.get((key, place))
                    for number in _rounder(now, whole=key.symbol.domain != "real"):
                        point = self.best.sample.point.copy()
                        point.put((key, place), number)
                        if self.is_spent() or self.keeps(sampler.at(point)):
                            break
            if self.best is before:
                return


def shrunk(trial: Trial, observation: Observation) -> Observation:
    shrinker = _Shrinker(trial, observation)
    shrinker.redraw()
    shrinker.round_off()
    return shrinker.best


def is_homely(trial: Trial, observation: Observation) -> bool:
    """Whether its numbers are so near 1 that nothing can have overflowed, even where no library would say so."""
    sample, exempt = observation.sample, trial.sampler.epsilons(trial.first[0])
    data = (
        value for key, value in sample.point.values.items() if key.symbol not in exempt and key.symbol.domain != "size"
    )
    sizes = [abs(float(ball(x).real)) for value in data for x in cells(value)]
    return not observation.answer.out_of_range and all(size == 0 or 0.5 <= size <= 2 for size in sizes)
