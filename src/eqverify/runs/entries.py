"""Checking a catalogue's entries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..catalogue import Catalogue
from ..options import Options
from ..results import Result
from ..workers import Pool, Task
from .outcomes import settled


def check_entries(catalogue: Catalogue, names: Sequence[str], options: Options, pool: Pool) -> Iterator[Result]:
    tasks = (Task("eqverify.catalogue.verify:verify_entry", (name, options), (catalogue,)) for name in names)
    for name, outcome in zip(names, pool.run(tasks, options), strict=True):
        yield settled(catalogue[name].describe(), outcome)
