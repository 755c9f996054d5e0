"""Progress, on standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_T = TypeVar("_T")
_PATIENCE = 3.0
"""Seconds before a log hears of the progress of items that are passed on as they come."""


def tracked(items: Iterable[_T], total: int, what: str, urgent: Callable[[_T], bool] | None = None) -> Iterator[_T]:
    """The items, in order. Meanwhile a terminal shows a bar, and a log a line for each quarter.

    They are held back while the bar shows: until they are all there, or until one is `urgent`."""
    held: list[_T] = []
    display = _Bar(total, what) if sys.stderr.isatty() else _Log(total, what, _PATIENCE if urgent else 0)
    try:
        for done, item in enumerate(items, 1):
            held.append(item)
            if urgent and urgent(item):
                display.hide()
                yield from held
                held.clear()
            if total > 1:
                display.show(done)
    finally:
        display.hide()
    yield from held


class _Bar:
    def __init__(self, total: int, what: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        columns = f"checking {what}", BarColumn(), MofNCompleteColumn()
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
        self._task = self._bar.add_task("", total=total)

    def show(self, done: int) -> None:
        self._bar.update(self._task, completed=done)
        self._bar.start()

    def hide(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


class _Log:
    def __init__(self, total: int, what: str, patience: float) -> None:
        self._total, self._what, self._start = total, what, time.monotonic() + patience

    def show(self, done: int) -> None:
        quarter = done * 4 // self._total > (done - 1) * 4 // self._total
        if quarter and (self._total > 8 or done == self._total) and time.monotonic() >= self._start:
            print(f"checked {done} of {self._total} {self._what}", file=sys.stderr, flush=True)

    def hide(self) -> None:
        """Its lines stay."""
