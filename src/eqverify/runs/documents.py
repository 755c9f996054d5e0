"""Checking documents, each in one worker, since a formula's context is everything before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..options import Options
from ..results import Result
from ..workers import Lost, Pool, Task
from .outcomes import unfinished


def check_documents(paths: Sequence[Path], options: Options, pool: Pool) -> Iterator[list[Result]]:
    """Each document's results. One that cannot be read or finished ends with a result whose id is its path."""
    tasks = (Task("eqverify.document.verify:verify_document", (str(path), options)) for path in paths)
    for path, outcome in zip(paths, pool.run(tasks, options), strict=True):
        blank = Result(str(path), "skipped", file=str(path), role="notation")
        parts = outcome.parts if isinstance(outcome, Lost) else ()
        yield outcome if isinstance(outcome, list) else [*parts, unfinished(blank, outcome)]
