"""Time limits, as a task sees them."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..errors import InputError
from ..work import Spent

Cause = Literal["timeout", "too-costly", "out-of-memory", "worker-died"]

GREETING = b"eqverify worker\n"
"""The line after which a worker's output is its own. Python's start-up may have printed anything before."""

_CAUSES: dict[Cause, str] = {
    "timeout": "the time limit ran out; a larger --timeout may help",
    "too-costly": "it takes more work than a step of a document is given; a larger --timeout may help",
    "out-of-memory": "the check ran out of memory",
    "worker-died": "the process that was checking this was killed, or ran out of memory",
}


class Stopped(BaseException):
    """A stage did not finish. Like an interrupt, this passes through handlers of ordinary errors."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause
        self.message = _CAUSES[cause]

    def __str__(self) -> str:
        return self.message


class Notes(NamedTuple):
    """Where a task keeps what it has worked out on the way, for tasks that are much like it."""

    get: Callable[[str], str | None]
    put: Callable[[str, str], None]


@dataclass
class Schedule:
    """The stages of the running task."""

    seconds: float = 10.0
    doomed: Mapping[int, Cause] = field(default_factory=dict)
    """The stages that an earlier attempt did not survive."""
    announce: Callable[[int | None, float], None] = lambda number, seconds: None
    notes: Notes | None = None
    begun: int = 0
    open: list[tuple[int, float]] = field(default_factory=list)
    """The number and deadline of each stage under way."""
    repeatable: bool = True
    """No stage was cut short or failed, so another run would give the same result."""


_current = Schedule()


def begin(schedule: Schedule) -> None:
    global _current
    _current = schedule


def notes() -> Notes | None:
    return _current.notes


def _expired(*_: object) -> None:
    if _current.open:
        raise Stopped("timeout")


def _arm() -> None:
    number, deadline = _current.open[-1] if _current.open else (None, 0.0)
    left = max(deadline - time.monotonic(), 0.001) if _current.open else 0.0
    _current.announce(number, left)
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        if _current.open:
            signal.signal(signal.SIGALRM, _expired)
        signal.setitimer(signal.ITIMER_REAL, min(left, 1e8))


@contextmanager
def stage(seconds: float | None = None) -> Iterator[None]:
    """Run the block under a time limit, by default the one for a claim. Raises `Stopped` if it does not finish."""
    schedule = _current
    schedule.begun += 1
    if schedule.begun in schedule.doomed:
        raise Stopped(schedule.doomed[schedule.begun])
    deadline = time.monotonic() + (schedule.seconds if seconds is None else seconds)
    depth = len(schedule.open)
    try:
        schedule.open.append((schedule.begun, min([deadline, *(outer for _, outer in schedule.open)])))
        _arm()
        yield
    except (InputError, Spent):
        raise
    except BaseException as error:
        schedule.repeatable = False
        if isinstance(error, MemoryError):
            raise Stopped("out-of-memory") from None
        raise
    finally:
        del schedule.open[depth:]
        _arm()
