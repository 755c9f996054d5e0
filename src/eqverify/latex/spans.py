"""Spans that can be cut from the source and read again, although braces leave no node."""

from __future__ import annotations

from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple, TypedDict

from .limits import Spanned

_START, _END = attrgetter("start"), attrgetter("end")


class Span(TypedDict):
    start: int
    end: int


class _Group(NamedTuple):
    first: int
    last: int
    """Where its visible content starts and ends."""
    start: int
    end: int


class Spans:
    def __init__(self) -> None:
        self._starting: defaultdict[int, list[_Group]] = defaultdict(list)
        self._ending: defaultdict[int, list[_Group]] = defaultdict(list)

    def enclose(self, first: Spanned, last: Spanned, start: int, end: int) -> None:
        """Note that the braces, and any command, around these two items run from `start` to `end`."""
        group = _Group(first.start, last.end, start, end)
        if start < first.start < last.end <= end:
            self._starting[group.first].append(group)
            self._ending[group.last].append(group)

    def __call__(self, *parts: Spanned) -> Span:
        r"""The span of all the parts, widened over each group that they fill: `\mathbf{Ax} + b`, not `Ax} + b`."""
        low = start = min(map(_START, parts))
        high = end = max(map(_END, parts))
        for group in (*self._starting.get(low, ()), *self._ending.get(high, ())):
            if low <= group.first and group.last <= high:
                start, end = min(start, group.start), max(end, group.end)
        return {"start": start, "end": end}
