"""The engine's work, counted in steps. Unlike time, the count is the same on every machine and under any load.

A unit is about a microsecond. Each part of the engine reports its own steps at what they usually cost.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

_done: float = 0
_limit: float = inf
_cancelled = False


class Spent(BaseException):
    """The work that was allowed is done. Like an interrupt, this passes through handlers of ordinary errors."""


class Cancelled(BaseException):
    """Nobody waits for the result any more."""


def cancel(cancelled: bool = True) -> None:
    """From another thread. The work ends at its next step, where unlike at a signal nothing is half done."""
    global _cancelled
    _cancelled = cancelled


def spend(units: float) -> None:
    global _done
    if _cancelled:
        raise Cancelled
    _done += units
    if _done > _limit:
        _done = _limit
        raise Spent


def done() -> float:
    return _done


def left() -> float:
    return _limit - _done


@contextmanager
def allowing(units: float) -> Iterator[None]:
    """Raise `Spent` in the block once it has done more than this, or more than a block around it allows."""
    global _limit
    outer, _limit = _limit, min(_limit, _done + (units if units == inf else int(units)))
    try:
        yield
    finally:
        _limit = outer


@contextmanager
def uncounted() -> Iterator[None]:
    global _done, _limit
    before, _limit = (_done, _limit), inf
    try:
        yield
    finally:
        _done, _limit = before
