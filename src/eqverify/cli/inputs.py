"""The files that a run reads, none of which its report may replace."""

from __future__ import annotations

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import InputError


def protect_inputs(request: Namespace) -> None:
    """Raise if `--output` is a file that the run reads, under any name or through any link."""
    # The report goes to the real path, which exists even where `absent/../notes.md` does not.
    output = _status(os.path.realpath(request.output)) if request.output else None
    if output is None or not stat.S_ISREG(output.st_mode):
        return
    for source in _inputs(request):
        if (found := _status(source)) and os.path.samestat(found, output):
            message = "this run reads the file, so --output may not replace it; write the report elsewhere"
            raise InputError(message, "output-is-input", file=request.output)


def _status(file: str | Path | int) -> os.stat_result | None:
    try:
        return os.stat(file)
    except (OSError, ValueError):
        return None


def _inputs(request: Namespace) -> Iterator[str | Path | int]:
    """Paths, and the descriptor of standard input."""
    if request.command == "doc":
        from ..document.discovery import files_read, find_documents, unread_files

        yield from (*request.paths, *unread_files(request.paths))
        for document in find_documents(request.paths):
            yield from files_read(document)
        return
    from ..catalogue.loading import files_in, locate

    if request.batch == "-":
        with suppress(AttributeError, OSError, ValueError):  # it is closed, or is no file
            yield sys.stdin.fileno()
    elif request.batch:
        yield request.batch
    versions = (request.old, request.new) if request.command == "diff" else ()
    for place in (locate(request.catalogue), *map(Path, filter(None, versions))):
        yield from files_in(place)
