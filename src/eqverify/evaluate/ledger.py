"""The ways an evaluation can fail, and the account that it keeps of its precision, its work and its doubts.

flint's working precision is global, so the rest of the account is kept beside it: `working` sets both for a block
and restores them afterwards.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from flint import ctx

from .. import work

_STEP = 10
"""In units of work."""
PRECISION = 320
"""Bits in a ball, unless a comparison needs more."""


class Failure(Exception):
    """There is no value to return."""


class Undefined(Failure):
    """The term has no value at this point."""


class Kink(Undefined):
    """A quantity that varies at this `level` sits exactly where a formula changes, so the chain rule is silent."""

    def __init__(self, level: int) -> None:
        super().__init__("there is no derivative")
        self.level = level


class Unsure(Failure):
    """The balls are too wide to tell."""


class Unsupported(Failure):
    """There is no method for this term."""


class TooCostly(Unsupported):
    def __init__(self) -> None:
        super().__init__("it takes too many steps to compute")


@dataclass
class Ledger:
    budget: int
    tolerance: float | None = None
    """If set, integrals and series must be enclosed rigorously, to about this relative width."""
    steps: int = 0
    absorbed: int = 0
    """Of the steps, those that other ledgers have reported as work."""
    level: int = 0
    """The newest infinitesimal."""
    tied: bool = False
    """Two balls that agreed to many digits were taken to be equal."""
    estimated: bool = False
    """Some ball's radius is an estimate rather than a bound."""
    digits: int | None = None
    """The fewest digits to which balls were taken to agree."""
    partial: str = ""
    """Why agreement here would not speak for every case."""
    frames: dict[Hashable, Any] = field(default_factory=dict)
    """Those of indices, by parent. Kept here, they form no cycles, and are freed as soon as the work ends."""

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.budget:
            raise TooCostly

    def absorb(self, other: Ledger) -> None:
        """Take on the doubts and the work of a part that was computed by itself."""
        self.tied, self.estimated = self.tied or other.tied, self.estimated or other.estimated
        if other.digits is not None:
            self.agreed(other.digits)
        self.absorbed += other.steps
        self.spend(other.steps)

    def new_level(self) -> int:
        self.level += 1
        return self.level

    def agreed(self, digits: int) -> None:
        self.digits = digits if self.digits is None else min(self.digits, digits)


_OPEN = [Ledger(budget=0)]


def current() -> Ledger:
    return _OPEN[-1]


@contextmanager
def working(budget: int, precision: int = PRECISION, tolerance: float | None = None) -> Iterator[Ledger]:
    before, depth, ledger = ctx.prec, len(_OPEN), Ledger(budget, tolerance)
    try:
        ctx.prec = precision
        _OPEN.append(ledger)
        yield ledger
    except RecursionError:
        raise TooCostly from None
    finally:
        while len(_OPEN) > depth:
            _OPEN.pop().frames.clear()
        ctx.prec = before
        work.spend(_STEP * (max(min(ledger.steps, budget) - ledger.absorbed, 0) + 10))
