"""Where the texts of files come from. Extraction reads nothing but through a `Files`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

from ...errors import InputError
from ...files import read_text
from ...record import record

Texts = Mapping[Path, str | None]
"""By real path. None stands for a file that is absent or unreadable."""


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


class Files(Protocol):
    """The disk, an editor's buffers, or a revision of a repository."""

    def has(self, path: Path) -> bool: ...

    def read(self, path: Path) -> str:
        """The text, with plain line ends. Raises `InputError` if there is none."""

    def names(self, folder: Path) -> Iterable[str]:
        """Of what the folder holds; none if it cannot be listed."""


class Disk:
    def has(self, path: Path) -> bool:
        return os.path.isfile(path)

    def read(self, path: Path) -> str:
        return read_text(path)

    def names(self, folder: Path) -> Iterable[str]:
        try:
            return os.listdir(folder)
        except OSError:
            return ()


DISK = Disk()


@record
class Unsaved:
    """Texts, by real path, that stand in for those of other files."""

    texts: Mapping[Path, str]
    saved: Files = DISK

    def has(self, path: Path) -> bool:
        return real(path) in self.texts or self.saved.has(path)

    def read(self, path: Path) -> str:
        text = self.texts.get(real(path))
        return self.saved.read(path) if text is None else text.replace("\r\n", "\n").replace("\r", "\n")

    def names(self, folder: Path) -> Iterable[str]:
        return {*self.saved.names(folder), *(path.name for path in self.texts if path.parent == real(folder))}


class Shelf:
    """It remembers each file that was asked for, since a document stays the same while they do."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.texts: dict[Path, str | None] = {}

    def has(self, path: Path) -> bool:
        if self.files.has(path):
            return True
        self.texts[Path(os.path.abspath(path))] = None
        return False

    def first(self, candidates: Iterable[Path]) -> Path | None:
        return next(filter(self.has, candidates), None)

    def read(self, path: Path) -> str:
        """The text. Raises `InputError` if there is none."""
        key = real(path)
        if (text := self.texts.setdefault(key, None)) is None:
            text = self.texts[key] = self.files.read(path)
        return text

    def get(self, path: Path) -> str | None:
        try:
            return self.read(path) if self.has(path) else None
        except InputError:
            return None


def are_current(texts: Texts, files: Files) -> bool:
    """Whether every one of these files is as it was."""

    def now(path: Path) -> str | None:
        try:
            return files.read(path) if files.has(path) else None
        except InputError:
            return None

    return all(now(path) == text for path, text in texts.items())


def work_tree(path: Path) -> Path | None:
    """The root of the git work tree that holds this file."""
    return next((folder for folder in real(path.parent).joinpath("_").parents if (folder / ".git").exists()), None)
