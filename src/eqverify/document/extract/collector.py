"""What the readers of all formats share: the pieces so far, the macros in force, and the files being included."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...errors import InputError
from ...files import MAX_FILE_BYTES
from ...latex.limits import MAX_BYTES, MAX_DEPTH
from ...latex.macros import Macros
from ...latex.vocabulary import INVISIBLE
from .pieces import Fault, Formula, Piece, Prose, Source, Stretch, Tag
from .shelf import Shelf, real

LONGEST_FORMULA = MAX_BYTES + 1
"""This much of a longer formula is enough for the parser to refuse it."""

_MAX_INCLUDES = 2_000
_CONTENT = re.compile(r"\\(?:begin|end|label|tag|require)\s*\{[^{}]*\}|\\[\\,;: ]|%.*|(\\[a-zA-Z]+|[^\s{}~])")
_PARAGRAPH = re.compile(r"\n[ \t]*\n")


class Collector:
    def __init__(self, path: Path, macros: Macros, shelf: Shelf, tree: Path | None) -> None:
        self.path = path
        self.shelf = shelf
        self.tree = tree
        """The work tree. The text of a file outside it is never part of a piece."""
        self.pieces: list[Piece] = []
        self.table = macros.table()
        self.included: list[Path] = []
        self._frozen = (self.table.edition, macros)
        self._open = [real(path)]
        self._size = 0

    @property
    def macros(self) -> Macros:
        if self._frozen[0] != self.table.edition:
            self._frozen = (self.table.edition, Macros(self.table.defined, self.table.notations))
        return self._frozen[1]

    def prose(self, source: Source, start: int, text: str) -> None:
        last = self.pieces[-1] if self.pieces else None
        if text and (text.strip() or _PARAGRAPH.search(text) or isinstance(last, Formula)):
            self.pieces.append(Prose(source, start, text))

    def formula(
        self,
        source: Source,
        start: int,
        latex: str,
        display: bool,
        tags: tuple[Tag, ...] = (),
        stretches: tuple[Stretch, ...] = (),
    ) -> None:
        """One in which nothing shows is left out."""
        latex = latex[:LONGEST_FORMULA]
        if any(part[1] and part[1] not in INVISIBLE for part in _CONTENT.finditer(latex)):
            self.pieces.append(Formula(source, start, latex, display, self.macros, tags, stretches))

    def fault(self, source: Source, at: int, code: str, message: str) -> None:
        self.pieces.append(Fault(source, at, code, message))

    def is_outside(self, path: Path) -> bool:
        return self.tree is not None and not real(path).is_relative_to(self.tree)

    def enter(self, path: Path) -> Source:
        """The text of a file that is included. Raises `InputError`; if not, `leave` must follow."""
        if (key := real(path)) in self._open:
            raise InputError(f"an include loop: {path.name} is already being read", "limit")
        if len(self._open) > MAX_DEPTH or len(self.included) > _MAX_INCLUDES or self._size > MAX_FILE_BYTES:
            limits = f"{MAX_DEPTH} deep, {_MAX_INCLUDES} in all and {MAX_FILE_BYTES >> 20} MB"
            raise InputError(f"the includes pass the limits of {limits}", "limit")
        try:
            text = self.shelf.read(path)
        except InputError as error:
            raise InputError(f"{path.name}: {error.message}", "missing-include") from None
        self._size += len(text)
        self.included.append(key)
        self._open.append(key)
        return Source(os.path.normpath(path) if path.is_absolute() else os.path.relpath(path), text)

    def leave(self) -> Path:
        """The real path of the file that has ended."""
        return self._open.pop()


def outside(name: str) -> str:
    return f"{name} lies outside the repository, so only its macros were read"
