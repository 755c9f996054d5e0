"""One item for each entry of a catalogue, and one for each document."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ..catalogue import load
from ..catalogue.loading import files_in
from ..document import find_documents
from ..errors import InputError
from ..options import Options
from ..report import Report
from ..report.plain import Writer, joined
from ..runs.documents import check_documents
from ..runs.entries import check_entries
from ..workers import Pool


class Equations(pytest.Item):
    def __init__(self, *, work: Callable[[], Report], line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.work, self.line = work, line

    def runtest(self) -> None:
        report = self.work()
        results = list(report)
        explain = Writer().findings if report.command == "doc" else Writer().trouble
        if failures := [result for result in results if report.counts_against(result)]:
            pytest.fail(joined(line for result in failures for line in explain(result)), pytrace=False)
        if report.tally.statuses["erratum"]:
            pytest.xfail(f"erratum: {Writer().prose(results[0].erratum or '')}")
        if not report.tally.holding:
            pytest.skip("nothing that could be checked")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name


def _is_catalogue(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() == ".toml"
    return any(
        b"equation" in file.read_bytes().replace(b"\0", b"") for file in files_in(path) if file.name != "pyproject.toml"
    )


class Source(pytest.Collector):
    def __init__(self, *, pool: Pool, options: Options, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.pool, self.options = pool, options

    def collect(self) -> Iterator[Equations]:
        try:
            yield from self._entries() if _is_catalogue(self.path) else self._documents()
        except InputError as error:
            raise self.CollectError(str(error)) from None

    def _entries(self) -> Iterator[Equations]:
        catalogue = load(os.path.relpath(self.path))

        def work(name: str) -> Report:
            return Report("eq", check_entries(catalogue, [name], self.options, self.pool), self.options.strict)

        for entry in catalogue:
            path = Path(entry.file).absolute()
            yield Equations.from_parent(self, name=entry.id, path=path, work=partial(work, entry.id), line=entry.line)

    def _documents(self) -> Iterator[Equations]:
        def work(path: Path) -> Report:
            [results] = check_documents([Path(os.path.relpath(path))], self.options, self.pool)
            return Report("doc", results, self.options.strict)

        for path in find_documents([self.path]):
            name = path.relative_to(self.path).as_posix() if self.path.is_dir() else path.name
            yield Equations.from_parent(self, name=name, path=path, work=partial(work, path), line=1)


class Collection:
    def __init__(self, paths: list[Path], *, strict: bool) -> None:
        self.paths = paths
        self.options = Options(strict=strict, steps=False, second_reading=False)
        self.pool = Pool()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Generator[None]:
        """Add the items before any other plugin selects among them."""
        for path in self.paths:
            name = Path(os.path.relpath(path, session.config.rootpath)).as_posix()
            source = Source.from_parent(
                session, name=name, nodeid=name, path=path, pool=self.pool, options=self.options
            )
            items.extend(session.genitems(source))
        return (yield)

    def pytest_unconfigure(self) -> None:
        self.pool.close()
