"""Progress, on standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TypeVar

from ..workers import Pool

_T = TypeVar("_T")
_Display = Callable[[float, bool], None]
"""Shows how many items are done, and is told whether that counts parts of slow ones."""
_PATIENCE = 3.0
"""Seconds before the progress within an item is shown."""


def tracked(items: Iterable[_T], total: int, what: str, pool: Pool | None = None) -> Iterator[_T]:
    """The items, once they are all there. Meanwhile a terminal shows a bar, and a log a line for each quarter.

    If each item is a task of `pool`, a long one shows its own progress."""
    done: list[_T] = []
    shares: dict[int, float] = {}
    started = time.monotonic()
    with ExitStack() as stack:
        show = _bar(total, what, stack) if sys.stderr.isatty() else _log(total, what)

        def advance(number: int, share: float) -> None:
            shares[number] = share
            if time.monotonic() - started > _PATIENCE:
                show(len(done) + sum(shares.values()), True)

        if pool:
            stack.callback(setattr, pool, "on_progress", pool.on_progress)
            pool.on_progress = advance
        for item in items:
            shares.pop(len(done), None)
            done.append(item)
            if total > 1:
                show(len(done), False)
    yield from done


def _bar(total: int, what: str, stack: ExitStack) -> _Display:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    bar = Progress(f"checking {what}", BarColumn(), TaskProgressColumn(), console=Console(stderr=True), transient=True)
    task = bar.add_task("", total=total)
    stack.callback(lambda: bar.stop() if bar.live.is_started else None)

    def show(done: float, is_slow: bool) -> None:
        bar.update(task, completed=max(done, bar.tasks[0].completed))
        bar.start()

    return show


def _log(total: int, what: str) -> _Display:
    quarters = 0

    def show(done: float, is_slow: bool) -> None:
        nonlocal quarters
        reached = min(int(done * 4 / total), 3 if is_slow else 4)
        if reached > quarters and (is_slow or total > 8 or done == total):
            quarters = reached
            amount = f"{done / total:.0%} of the" if is_slow else f"{done} of {total}"
            print(f"checked {amount} {what}", file=sys.stderr, flush=True)

    return show
