"""Checking a catalogue's entries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..catalogue import Catalogue
from ..catalogue.plain_algebra import has_plain_side
from ..options import Options
from ..results import Result
from ..workers import Pool, Task
from .outcomes import settled

_VERIFY = "eqverify.catalogue.verify"


def prepare(pool: Pool) -> None:
    pool.prepare(_VERIFY)


def check_entries(catalogue: Catalogue, names: Sequence[str], options: Options, pool: Pool) -> Iterator[Result]:
    def task(name: str) -> Task:
        heavy = options.second_reading and has_plain_side(catalogue[name].formula.text)
        return Task(f"{_VERIFY}:verify_entry", (name, options), (catalogue,), heavy)

    for name, outcome in zip(names, pool.run([task(name) for name in names], options), strict=True):
        yield settled(catalogue[name].describe(), outcome)
