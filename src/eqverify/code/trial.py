"""One function against one formula, point by point. Here rounding is told from error.

A difference is measured against the formula's scale at the point: its value, its usual value, and what rounding can
do to it. Within the last quarter of the function's bits it is rounding. So it is if the function's own output jitters
by as much when the inputs move a little, as it does when it computes with fewer bits than it returns.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain, islice, tee
from typing import Literal

import numpy as np
from flint import fmpq

from ..record import record
from .calling import DOUBLE, SINGLE, Answer, Callee, Library
from .samples import Array, Sample, Sampler

_ENOUGH = 6
_GROSS = 1e-3
"""A relative difference that no working function has."""
_NOISIEST = 2.0**-6
_LARGE = (fmpq(4), fmpq(20))
_HUGE = (fmpq(100), fmpq(1000))
_TINY = tuple(fmpq(1, 10**power) for power in (4, 8, 12))


class Fit(Enum):
    AGREES = auto()
    UNCLEAR = auto()
    """Rounding could explain the difference, but it is too large to speak for the function."""
    SLIGHT = auto()
    """More than double precision explains, and less than single would."""
    WRONG = auto()
    NOT_FINITE = auto()
    SHAPE = auto()
    RAISES = auto()


@record(eq=False)
class Observation:
    sample: Sample
    answer: Answer
    fit: Fit
    error: float = math.inf
    """The largest difference, relative to the largest entry and the usual value."""


@record
class Outcome:
    kind: Literal["holds", "fails", "slight", "raises", "unstable", "too-few"]
    witness: Observation | None = None
    cautions: tuple[Observation, ...] = ()
    """Points that are too large or too thin to decide the verdict."""


def tolerance(bits: int) -> float:
    return 2.0 ** (bits // 4 - bits)


def _largest(array: Array) -> float:
    return float(np.abs(array).max())


@dataclass
class Trial:
    sampler: Sampler
    callee: Callee
    libraries: Sequence[Library]
    deadline: float
    seen: list[Observation] = field(default_factory=list)
    """At ordinary points."""
    noise: float = 0.0
    """The largest relative error that was shown to be the function's own rounding."""
    timed_out: bool = False

    def __post_init__(self) -> None:
        self._ordinary, ahead = tee(self._in_time(self.sampler.ordinary()))
        self.first = list(islice(ahead, 3))
        self.convention = self.callee.convention([sample.arguments for sample in self.first], self.libraries)
        self._usual = float(np.median([size for one in self.first if (size := _largest(one.expected))] or [1.0]))
        self._sensitivities: dict[tuple[Sample, int], float | None] = {}

    def is_late(self) -> bool:
        self.timed_out = self.timed_out or time.monotonic() > self.deadline
        return self.timed_out

    def _in_time(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        for sample in samples:
            if self.is_late():
                return
            yield sample

    def call(self, sample: Sample) -> Answer:
        return self.callee.call(sample.arguments, self.convention)

    def observe(self, sample: Sample) -> Observation:
        answer = self.call(sample)
        values, expected = answer.values, sample.expected
        if values is None:
            return Observation(sample, answer, Fit.NOT_FINITE if answer.out_of_range else Fit.RAISES)
        if values.shape != expected.shape and not (sample.is_thin and values.size == expected.size):
            return Observation(sample, answer, Fit.SHAPE)
        if not np.isfinite(values).all():
            return Observation(sample, answer, Fit.NOT_FINITE)
        difference = _largest(values.reshape(expected.shape) - expected)
        error = difference / (_largest(expected) + self._usual)
        return Observation(sample, answer, self._fit(sample, answer, difference, error), error)

    def scale(self, sample: Sample, bits: int) -> float | None:
        """What a difference is measured against; None where rounding may choose another branch."""
        if (sample, bits) not in self._sensitivities:
            self._sensitivities[sample, bits] = self.sampler.sensitivity(sample, bits)
        sensitivity = self._sensitivities[sample, bits]
        return None if sensitivity is None else sensitivity + _largest(sample.expected) + self._usual

    def _fit(self, sample: Sample, answer: Answer, difference: float, error: float) -> Fit:
        bits = answer.bits
        if error <= tolerance(bits):
            return Fit.AGREES
        excused = Fit.AGREES if error <= max(_GROSS, 4 * tolerance(bits)) else Fit.UNCLEAR
        scale = self.scale(sample, bits)
        if scale is None:
            return Fit.UNCLEAR
        if difference <= tolerance(bits) * scale or error <= 8 * self.noise:
            return excused
        if error < _NOISIEST and self._jitter(sample, error) >= difference:
            self.noise = max(self.noise, error) if sample in self.first else self.noise
            return excused
        if bits == DOUBLE and difference <= tolerance(SINGLE) * scale:
            return excused if self.noise > 2.0**-30 else Fit.SLIGHT
        if answer.out_of_range or (bits == DOUBLE and self.noise and self.scale(sample, SINGLE) is None):
            return Fit.UNCLEAR
        if not sample.certain:
            centre, radius = self.sampler.enclosure(sample) or (sample.expected, math.inf)
            assert answer.values is not None
            if _largest(answer.values.reshape(centre.shape) - centre) <= 2 * radius + tolerance(SINGLE) * scale:
                return Fit.UNCLEAR
        return Fit.WRONG

    def _jitter(self, sample: Sample, error: float) -> float:
        """The rounding noise in the function's output: along a short line, fifth differences leave nothing else.

        Their median passes over a kink or a jump. Whole numbers stay as they are, since they may be labels.
        """
        random = np.random.default_rng(0)
        directions = {
            name: array * random.uniform(0.5, 1, array.shape) * random.choice((-1, 1), array.shape)
            for name, array in sample.arguments.items()
            if np.any(array != np.round(array))
        }
        noise = 0.0
        for step in dict.fromkeys((2.0**-21, min(max(4 * error, 2.0**-21), 2.0**-7))) if directions else ():
            line = []
            for place in range(-10, 10):
                moved = {name: np.asarray(sample.arguments[name] + place * step * d) for name, d in directions.items()}
                values = self.callee.call(sample.arguments | moved, self.convention).values
                if values is None or values.size != sample.expected.size or not np.isfinite(values).all():
                    return noise
                line.append(values.ravel())
            noise = max(noise, float(np.median(np.abs(np.diff(line, 5, axis=0)).max(axis=1))))
        return noise

    def more(self) -> Iterator[Observation]:
        """Observations at the ordinary points that are left, which include those at the scale of the formula's ε."""
        for sample in self._ordinary:
            self.seen.append(self.observe(sample))
            yield self.seen[-1]
        if self.seen:
            scales = self.sampler.small_scales(self.first[0]) if self.seen[0].answer.bits >= SINGLE else []
            for observation in self._rescaled(scales, 1):
                self.seen.append(observation)
                yield observation

    def _rescaled(self, factors: Sequence[fmpq], bases: int, *, pairs: bool = False) -> Iterator[Observation]:
        for factor in factors:
            for sample in self.first[:bases]:
                yield from map(self.observe, self._in_time(self.sampler.rescalings(sample, [factor], pairs=pairs)))

    def run(self) -> Outcome:
        for observation in self.more():
            if observation.fit in (Fit.WRONG, Fit.SHAPE):
                return self._failure(observation)
        agreeing = [one for one in self.seen if one.fit is Fit.AGREES]
        slight = [one for one in self.seen if one.fit is Fit.SLIGHT]
        broken = [one for one in self.seen if one.fit in (Fit.RAISES, Fit.NOT_FINITE)]
        if stout := [one for one in broken if one.fit is Fit.RAISES and not one.sample.is_thin]:
            return Outcome("raises", stout[0])
        # A small ε in the code is a slight difference on ordinary data, and a gross one on data as small as itself.
        # It may take two symbols to make a term that small, as in Adam's √(βv + (1 − β)g²).
        for observation in chain(self._rescaled(_TINY, 2), self._rescaled(_TINY[-1:], 1, pairs=True)) if slight else ():
            if observation.fit is Fit.WRONG:
                return self._failure(observation)
        large = list(self._rescaled(_LARGE, 2)) if agreeing or slight else []
        huge = list(self._rescaled(_HUGE, 2)) if agreeing or slight else []
        gross = [one for one in (*large, *huge) if one.fit is Fit.WRONG and one.error > _GROSS]
        overflowing = [one for one in (*large, *huge) if one.fit in (Fit.NOT_FINITE, Fit.RAISES)]
        if gross and gross[0] in large and not overflowing:
            return self._failure(gross[0])
        cautions = (*broken, *overflowing, *gross)
        if slight and not slight[0].answer.single_by_default:
            return Outcome("slight", max(slight, key=lambda one: one.error), cautions)
        good = len(agreeing) + len(slight)
        if good < _ENOUGH or 3 * good < 2 * len(self.seen):
            return Outcome("too-few", next((one for one in self.seen if one.fit is not Fit.AGREES), None), cautions)
        return Outcome("holds", cautions=cautions)

    def _failure(self, observation: Observation) -> Outcome:
        first, again = observation.answer.values, self.call(observation.sample).values
        steady = first is not None and again is not None and np.array_equal(first, again, equal_nan=True)
        return Outcome("fails" if steady or observation.fit is Fit.SHAPE else "unstable", observation)
