"""Following a catalogue as its files are saved."""

from __future__ import annotations

import time
from collections.abc import Iterator

from ..catalogue import Catalogue, load, locate
from ..catalogue.loading import files_in
from ..errors import InputError
from .changes import edited

_INTERVAL = 0.15


def _state(path: str | None) -> object:
    try:
        return [(file, (found := file.stat()).st_mtime_ns, found.st_size) for file in files_in(locate(path))]
    except (OSError, InputError):
        return None


def saves(path: str | None) -> Iterator[tuple[Catalogue, tuple[str, ...]] | InputError]:
    """Now, and after each save: the catalogue and the entries to check again, or why it cannot be loaded."""
    last: Catalogue | None = None
    while True:
        state = _state(path)
        try:
            new = load(path)
        except InputError as error:
            yield error
        else:
            yield new, new.affected_by((entry.id for entry in new) if last is None else edited(last, new))
            last = new
        while _state(path) == state:
            time.sleep(_INTERVAL)
        # An editor may write a file in several goes.
        while state != (state := _state(path)):
            time.sleep(_INTERVAL / 3)
