"""Checking documents. A worker finds each one's steps, and then all the steps are decided side by side."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from ..document.discovery import unread_files
from ..document.extract.shelf import DISK, Files
from ..document.placing import Site
from ..options import Options
from ..results import Remark, Result
from ..steps import Answer, Finding, Step
from ..workers import Memo, Pool, Task, digest
from . import DECIDING, FINDING
from .outcomes import unfinished

Formula = Sequence[Site | Result]
"""One formula or fault of a file, as each document that includes the file has it."""

_TELLING = ("fail", "pass", "undecided", "skipped", "error")
"""Of two results for one formula, the one whose status comes first says more."""


def find_formulas(paths: Sequence[Path], options: Options, pool: Pool, files: Files = DISK) -> list[Formula]:
    """In order, and each once. A document that cannot be read at all gives a single result, whose id is its path."""
    tasks = (Task(f"{FINDING}:find_steps", (str(path), files), notes=True) for path in paths)
    found: list[Site | Result] = []
    for path, outcome in zip(paths, pool.run(tasks, options), strict=True):
        blank = Result(str(path), "skipped", file=str(path), role="notation")
        found += outcome if isinstance(outcome, list) else [unfinished(blank, outcome)]
    return gathered(found)


def gathered(found: Iterable[Site | Result]) -> list[Formula]:
    real = cache(os.path.realpath)
    groups: dict[object, list[Site | Result]] = {}
    for one in found:
        result = one.blank if isinstance(one, Site) else one
        place = (result.id.removeprefix(result.file or ""), result.cell, result.cell_line)
        said = result.latex or (*(one.message for one in result.checks), *(one.message for one in result.warnings))
        group = groups.setdefault((real(result.file or ""), place, said), [])
        if not (isinstance(one, Site) and any(isinstance(other, Site) and other.step == one.step for other in group)):
            group.append(one)
    return list(groups.values())


def answers(
    steps: Iterable[Step], options: Options, pool: Pool, until: Callable[[], bool] | None = None
) -> Generator[Answer, None, None]:
    """One for each step, in order, as soon as it is there."""
    deciding = options.deciding
    tasks = (
        Task(f"{DECIDING}:answer", (step, options), memo=Memo((digest(deciding, step.digest),)), notes=True)
        for step in steps
    )
    for outcome in pool.run(tasks, options, until):
        if not isinstance(outcome, Answer):
            [check] = unfinished(Result("", "skipped"), outcome).checks
            outcome = Answer("claim", findings=(Finding(check, 0, 0),))
        yield outcome


def check_formulas(formulas: Sequence[Formula], options: Options, pool: Pool) -> Iterator[Result]:
    """A result for each, in order, as soon as it is there."""
    steps = (one.step for formula in formulas for one in formula if isinstance(one, Site))
    with closing(answers(steps, options, pool)) as found:
        for formula in formulas:
            results = [one if isinstance(one, Result) else one.result(next(found), options) for one in formula]
            yield min(results, key=lambda one: _TELLING.index(one.status))


def check_documents(paths: Sequence[Path], options: Options, pool: Pool) -> Iterator[Result]:
    return check_formulas(find_formulas(paths, options, pool), options, pool)


def unread_results(paths: Sequence[str | Path]) -> list[Result]:
    """A warning for each file in these folders that seems to hold mathematics, and is of a kind that is not read."""
    message = "this file seems to hold mathematics, but {} files are not read"
    return [
        Result(str(file), "skipped", file=str(file), warnings=(Remark("not-read", message.format(file.suffix)),))
        for file in unread_files(paths)
    ]
