"""Following a catalogue or some documents as their files are saved."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..catalogue import Catalogue, load, locate
from ..catalogue.loading import files_in
from ..errors import InputError
from ..results import Result
from .changes import edited

_INTERVAL = 0.15


def _state(files: Callable[[], Iterable[Path]]) -> object:
    def stamp(file: Path) -> object:
        try:
            return (found := file.stat()).st_mtime_ns, found.st_size
        except OSError:
            return None

    try:
        return [(file, stamp(file)) for file in files()]
    except (OSError, InputError):
        return None


def _await_save(files: Callable[[], Iterable[Path]], state: object) -> None:
    while _state(files) == state:
        time.sleep(_INTERVAL)
    # An editor may write a file in several goes.
    while state != (state := _state(files)):
        time.sleep(_INTERVAL / 3)


def document_saves(paths: Sequence[str]) -> Iterator[None]:
    """Now, and whenever a file changes that the documents read or look for, or a folder gains or loses a document."""
    from ..document.discovery import documents_named, files_sought, find_documents

    sought: list[Path] = []

    def files() -> list[Path]:
        return [*documents_named(paths), *sought]

    while True:
        with suppress(InputError):
            sought = [file for document in find_documents(paths) for file in files_sought(document)]
        state = _state(files)
        yield
        _await_save(files, state)


def _saves(path: str | None) -> Iterator[tuple[Catalogue, tuple[str, ...]] | InputError]:
    """Now, and after each save: the catalogue and the entries to check again, or why it cannot be loaded."""
    last: Catalogue | None = None

    def files() -> Iterable[Path]:
        return files_in(locate(path))

    while True:
        state = _state(files)
        try:
            new = load(path)
        except InputError as error:
            yield error
        else:
            yield new, new.affected_by((entry.id for entry in new) if last is None else edited(last, new))
            last = new
        _await_save(files, state)


def rounds(
    path: str | None, check: Callable[[Catalogue, Sequence[str]], Iterable[Result]], *, renumber: bool
) -> Iterator[tuple[list[Result], list[Result]] | InputError]:
    """Now, and after each save: the results that are new, and those of the whole catalogue.

    With `renumber`, an entry that did not pass is checked again if it moved, so that its findings give the right lines.
    """
    known: dict[str, Result] = {}
    for save in _saves(path):
        if isinstance(save, InputError):
            yield save
            continue
        catalogue, affected = save
        troubled = {name: result.line for name, result in known.items() if renumber and result.status != "pass"}
        stale = [e.id for e in catalogue if e.id in affected or troubled.get(e.id, e.line) != e.line]
        fresh = list(check(catalogue, stale))
        known |= {result.id: result for result in fresh}
        known = {entry.id: replace(known[entry.id], file=entry.file, line=entry.line) for entry in catalogue}
        yield fresh, list(known.values())
