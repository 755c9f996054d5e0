"""One item for each entry of a catalogue, and one for each document."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import pytest

from ..catalogue import load
from ..catalogue.loading import files_in, holds_equations
from ..document.discovery import SUFFIXES, find_documents
from ..errors import InputError
from ..options import Options
from ..report import Report
from ..report.documents import document_lines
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
        if failures := [result for result in results if report.counts_against(result)]:
            lines = (line for result in failures for line in Writer().trouble(result))
            found = document_lines(Report("doc", failures, report.strict), Writer())
            pytest.fail(joined(found if report.command == "doc" else lines), pytrace=False)
        if report.tally.statuses["erratum"]:
            pytest.xfail(f"erratum: {Writer().prose(results[0].erratum or '')}")
        if not report.tally.holding:
            pytest.skip("nothing that could be checked")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name


def _is_catalogue(path: Path) -> bool:
    """A folder of documents may have TOML files of other kinds, or a catalogue in a subfolder."""
    if not path.is_dir():
        return path.suffix.lower() == ".toml"
    files = list(filter(holds_equations, files_in(path)))
    has_documents = any(file.suffix.lower() in SUFFIXES for file in path.rglob("*"))
    return any(file.parent == path for file in files) or (bool(files) and not has_documents)


class Source(pytest.File):
    """A document, or one file of a catalogue."""

    def __init__(self, *, items: Callable[[Source], Iterator[Equations]], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.items = items

    def collect(self) -> Iterator[Equations]:
        try:
            yield from self.items(self)
        except InputError as error:
            raise self.CollectError(str(error)) from None


class Collection:
    def __init__(self, paths: list[Path], named: list[Path], known: list[Path], *, strict: bool) -> None:
        """All of `paths` is checked, unless it holds a file that is `named` in a test's id. `known` are the paths
        among which such a file's catalogue is looked for."""
        self.named = [path.resolve() for path in named]
        self.paths = [path for path in paths if not any(one.is_relative_to(path.resolve()) for one in self.named)]
        self.known = known
        self.options = Options(strict=strict, steps=False, second_reading=False)
        self.pool = Pool()
        self._load = cache(lambda place: load(os.path.relpath(place)))

    def _entries(self, place: Path, source: Source) -> Iterator[Equations]:
        catalogue = self._load(place)

        def work(name: str) -> Report:
            return Report("eq", check_entries(catalogue, [name], self.options, self.pool), self.options.strict)

        for entry in catalogue:
            if Path(entry.file).resolve() == source.path.resolve():
                yield Equations.from_parent(source, name=entry.id, work=partial(work, entry.id), line=entry.line)

    def _document(self, source: Source) -> Iterator[Equations]:
        def work() -> Report:
            results = check_documents([Path(os.path.relpath(source.path))], self.options, self.pool)
            return Report("doc", results, self.options.strict)

        yield Equations.from_parent(source, name=source.path.name, work=work, line=1)

    def _files(self, place: Path) -> list[tuple[Path, Callable[[Source], Iterator[Equations]]]]:
        try:
            if not _is_catalogue(place):
                return [(path, self._document) for path in find_documents([place])]
            files = dict.fromkeys(Path(os.path.abspath(entry.file)) for entry in self._load(place))
            return [(path, partial(self._entries, place)) for path in files]
        except InputError as error:
            return [(place, partial(_refuse, error))]

    def _catalogue_of(self, file: Path) -> Path:
        around = [path for path in self.known if file.resolve().is_relative_to(path.resolve())]
        around += [folder for folder in file.parents if folder.name == "equations"]
        for place in (*around, file):
            with suppress(InputError):
                self._load(place)
                return place
        return file.parent

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Source | None:
        """Only a file that a test's id names, so that a failure can be run again."""
        if file_path.resolve() not in self.named:
            return None
        is_toml = file_path.suffix.lower() == ".toml"
        items = partial(self._entries, self._catalogue_of(file_path)) if is_toml else self._document
        return Source.from_parent(parent, path=file_path, items=items)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Generator[None]:
        """Add the items before any other plugin selects among them."""
        for path, collect in (file for place in self.paths for file in self._files(place)):
            name = Path(os.path.relpath(path, session.config.rootpath)).as_posix()
            items.extend(session.genitems(Source.from_parent(session, nodeid=name, path=path, items=collect)))
        yield

    def pytest_unconfigure(self) -> None:
        self.pool.close()


def _refuse(error: InputError, source: Source) -> Iterator[Equations]:
    raise error
