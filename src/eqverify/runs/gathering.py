"""The results of several documents as one run's."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from ..document.discovery import unread_files
from ..results import Remark, Result

_TELLING = ("fail", "pass", "undecided", "skipped", "error")
"""Of two results for one formula, the one whose status comes first says more."""


def gathered(documents: Iterable[Sequence[Result]], paths: Sequence[str | Path] = ()) -> Iterator[Result]:
    """Each formula once, however often it is included; then a warning for each file of `paths` that was not read."""
    real = cache(os.path.realpath)
    found: dict[object, Result] = {}
    for results in documents:
        for result in results:
            place = (result.id.removeprefix(result.file or ""), result.cell, result.cell_line)
            said = result.latex or (*(one.message for one in result.checks), *(one.message for one in result.warnings))
            first = found.setdefault(key := (real(result.file or ""), place, said), result)
            if _TELLING.index(result.status) < _TELLING.index(first.status):
                found[key] = result
    yield from found.values()
    for file in unread_files(paths):
        message = f"this file seems to hold mathematics, but {file.suffix} files are not read"
        yield Result(str(file), "skipped", file=str(file), warnings=(Remark("not-read", message),))
