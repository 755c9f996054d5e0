"""Progress, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

_T = TypeVar("_T")


def tracked(items: Iterable[_T], total: int, what: str) -> Iterator[_T]:
    """The items, once they are all there. Meanwhile a terminal shows a bar, and a log a line for each quarter."""
    if total < 2:
        yield from items
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        with Progress(
            f"checking {what}", BarColumn(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
        ) as bar:
            done = list(bar.track(items, total))
        yield from done
    else:
        done = []
        for item in items:
            done.append(item)
            if len(done) * 4 // total > (len(done) - 1) * 4 // total and (total > 8 or len(done) == total):
                print(f"checked {len(done)} of {total} {what}", file=sys.stderr, flush=True)
        yield from done
