"""Checking a catalogue's entries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..catalogue import Catalogue
from ..catalogue.plain_algebra import has_plain_side
from ..options import Options
from ..results import Remark, Result
from ..workers import Pool, Task
from .outcomes import settled

_VERIFY = "eqverify.catalogue.reminders"


def prepare(pool: Pool) -> None:
    pool.prepare(_VERIFY)


def check_entries(catalogue: Catalogue, names: Sequence[str], options: Options, pool: Pool) -> Iterator[Result]:
    def task(name: str) -> Task:
        heavy = options.second_reading and has_plain_side(catalogue[name].formula.text)
        return Task(f"{_VERIFY}:verify_with_reminder", (name, options), (catalogue,), heavy)

    for name, outcome in zip(names, pool.run([task(name) for name in names], options), strict=True):
        result = settled(catalogue[name].describe(), outcome)
        # What the catalogue leaves out belongs to no entry, so it is said with the first.
        left_out = [Remark("not-read", f"left out: {error}") for error in catalogue.left_out if name == names[0]]
        yield replace(result, warnings=(*result.warnings, *left_out)) if left_out else result
