"""One claim's time, shared among the phases of its check."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TypeVar

from ..workers import Stopped, stage

_T = TypeVar("_T")


class Clock:
    def __init__(self, seconds: float) -> None:
        self._left = seconds
        """Only the time of its own phases counts, so the links of a chain can take turns."""
        self.stopped: Stopped | None = None
        """Why a phase was cut short, if one was."""
        self.faults: list[str] = []
        """The defects of the engine that phases ran into."""

    def attempt(self, work: Callable[[], _T], share: float = 1.0, floor: float = 0.0) -> _T | None:
        """The result of one phase, given a share of the time left and at least `floor` seconds; else None.

        A defect in one back end must not cost what the other one found, so it is recorded and not raised.
        """
        left, start = self._left, time.monotonic()
        try:
            with stage(max(share * left, floor)):
                return work()
        except Stopped as stop:
            self.stopped = self.stopped or stop
        except Exception as error:
            if os.environ.get("EQVERIFY_DEBUG"):
                raise
            self.faults.append(f"{type(error).__name__}: {error}")
        finally:
            self._left = left - (time.monotonic() - start)
        return None

    @property
    def timed_out(self) -> bool:
        return self.stopped is not None
