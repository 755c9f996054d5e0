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
        self._deadline = time.monotonic() + seconds
        self.stopped: Stopped | None = None
        """Why a phase was cut short, if one was."""
        self.fault: str | None = None
        """The first defect of the engine that a phase ran into."""

    def attempt(self, work: Callable[[], _T], share: float = 1.0, floor: float = 0.0) -> _T | None:
        """The result of one phase, given a share of the time left and at least `floor` seconds; else None.

        A defect in one back end must not cost what the other one found, so it is recorded and not raised.
        """
        try:
            with stage(max(share * (self._deadline - time.monotonic()), floor)):
                return work()
        except Stopped as stop:
            self.stopped = self.stopped or stop
        except Exception as error:
            if os.environ.get("EQVERIFY_DEBUG"):
                raise
            self.fault = self.fault or f"{type(error).__name__}: {error}"
        return None

    @property
    def timed_out(self) -> bool:
        return self.stopped is not None
