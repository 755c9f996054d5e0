"""One claim's time, shared among the phases of its check."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from math import inf
from typing import TypeVar

from .. import work
from ..workers import Stopped, stage

_T = TypeVar("_T")


_WORK_IN_A_SECOND = 400_000
"""Well below what a machine does, so that a budget of work ends before the time does."""
_RESERVE = 0.25


class Clock:
    def __init__(self, seconds: float, *, budgeted: bool = False) -> None:
        """If `budgeted`, phases also share a count of work, and end by that: the same on every run."""
        self._left = seconds
        """Only the time of its own phases counts, so the links of a chain can take turns."""
        self._work = self._budget = seconds * _WORK_IN_A_SECOND if budgeted else inf
        self.stopped: Stopped | None = None
        """Why a phase was cut short, if one was."""
        self.faults: list[str] = []
        """The defects of the engine that phases ran into."""

    def attempt(self, phase: Callable[[], _T], share: float = 1.0, floor: float = 0.0) -> _T | None:
        """The result of one phase, given a share of the time left and at least `floor` seconds; else None.

        A defect in one back end must not cost what the other one found, so it is recorded and not raised.
        """
        left, start, budget, done = self._left, time.monotonic(), self._work, work.done()
        try:
            with stage(max(share * left, floor)), work.allowing(max(share * budget, floor * _WORK_IN_A_SECOND, 0)):
                return phase()
        except work.Spent:
            self.stopped = self.stopped or Stopped("too-costly")
        except Stopped as stop:
            self.stopped = self.stopped if self.timed_out else stop
        except Exception as error:
            if os.environ.get("EQVERIFY_DEBUG"):
                raise
            self.faults.append(f"{type(error).__name__}: {error}")
        finally:
            self._left, self._work = left - (time.monotonic() - start), budget - (work.done() - done)
        return None

    @property
    def timed_out(self) -> bool:
        """Whether another run might get further."""
        return self.stopped is not None and self.stopped.cause != "too-costly"

    @property
    def is_low(self) -> bool:
        """Whether a search should end, and leave the rest for the verdict."""
        return self.timed_out or self._work < _RESERVE * self._budget
