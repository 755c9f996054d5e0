"""The files that extraction reads: from the disk, or as an editor holds them unsaved."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...errors import InputError
from ...files import read_text

Texts = Mapping[Path, str | None]
"""By real path. None stands for a file that is absent or unreadable."""


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


class Shelf:
    """It remembers all that was asked of it, which is all that the result can depend on."""

    def __init__(self, unsaved: Mapping[Path, str] | None = None) -> None:
        self.unsaved = {real(path): text for path, text in (unsaved or {}).items()}
        self.texts: dict[Path, str | None] = {}

    def has(self, path: Path) -> bool:
        if os.path.isfile(path) or (self.unsaved and real(path) in self.unsaved):
            return True
        self.texts[Path(os.path.abspath(path))] = None
        return False

    def first(self, candidates: Iterable[Path]) -> Path | None:
        return next(filter(self.has, candidates), None)

    def read(self, path: Path) -> str:
        """The text. Raises `InputError` if there is none."""
        key = real(path)
        if (text := self.texts.setdefault(key, None)) is None:
            text = self.unsaved[key].replace("\r\n", "\n") if key in self.unsaved else read_text(path)
            self.texts[key] = text
        return text

    def get(self, path: Path) -> str | None:
        try:
            return self.read(path) if self.has(path) else None
        except InputError:
            return None
