"""What the readers of all formats share: the pieces so far, the macros in force, and the files being included."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ...errors import InputError
from ...files import MAX_FILE_BYTES
from ...latex.limits import MAX_BYTES, MAX_DEPTH
from ...latex.macros import Macros
from ...latex.vocabulary import INVISIBLE
from .pieces import Fault, Formula, Piece, Prose, Source
from .scanning import DEFINER, HIDDEN, blanked, definition_end
from .shelf import Shelf

_MAX_INCLUDES = 2_000
_MAX_FORMULA = MAX_BYTES + 1
"""This much of a longer formula is enough for the parser to refuse it."""
_CONTENT = re.compile(r"\\(?:begin|end|label|tag|require)\s*\{[^{}]*\}|\\[\\,;: ]|(\\[a-zA-Z]+|[^\s{}%~])")
_PARAGRAPH = re.compile(r"\n[ \t]*\n")


class Collector:
    def __init__(self, path: Path, macros: Macros, shelf: Shelf) -> None:
        self.shelf = shelf
        self.pieces: list[Piece] = []
        self.macros = macros
        self.included: set[Path] = set()
        self.quiet = False
        """Only definitions are taken, as from a style file."""
        self._open = [os.path.realpath(path)]
        self._includes = self._size = 0

    def add(self, piece: Piece) -> None:
        if not self.quiet:
            self.pieces.append(piece)

    def prose(self, source: Source, start: int, text: str) -> None:
        last = self.pieces[-1] if self.pieces else None
        if text and not self.quiet and (text.strip() or _PARAGRAPH.search(text) or isinstance(last, Formula)):
            self.pieces.append(Prose(source, start, text))

    def formula(self, source: Source, start: int, latex: str, display: bool) -> None:
        """Definitions inside it hold from here on, as they do in MathJax."""
        if len(latex) > _MAX_FORMULA:
            self.add(Formula(source, start, latex[:_MAX_FORMULA].replace(HIDDEN, " "), display, self.macros))
            return
        at = 0
        kept = []
        while match := DEFINER.search(latex, at):
            end = self.define(source, start, latex, match)
            kept += [latex[at : match.start()], blanked(latex[match.start() : end])]
            at = end
        latex = "".join([*kept, latex[at:]]).replace(HIDDEN, " ")
        visible = re.sub(r"(?<!\\)%.*", "", latex) if at else latex
        if any(part[1] and part[1] not in INVISIBLE for part in _CONTENT.finditer(visible)):
            self.add(Formula(source, start, latex, display, self.macros))

    def define(self, source: Source, offset: int, text: str, command: re.Match[str]) -> int:
        """Take the definition that starts at `command` in `text`, which is at `offset` in the file. Gives its end."""
        end = definition_end(text, command)
        if end is None:
            self.add(Fault(source, offset + command.start(), "bad-macro", f"this {command[0]} is incomplete"))
            return command.end()
        definition = text[command.start() : end].replace(HIDDEN, "")
        # With `@` in a name it reaches into LaTeX's own workings, and is about appearance.
        if not re.search(r"\\[a-zA-Z]*@|\\csname", definition):
            try:
                self.macros = self.macros.define(definition)
            except InputError as error:
                self.add(Fault(source, offset + command.start(), "bad-macro", error.message))
        return end

    def include(self, source: Source, at: int, path: Path, read: Callable[[Source], None]) -> None:
        real = os.path.realpath(path)
        self._includes += 1
        if real in self._open:
            self.pieces.append(Fault(source, at, "limit", f"an include loop: {path.name} is already being read"))
        elif len(self._open) > MAX_DEPTH or self._includes > _MAX_INCLUDES or self._size > MAX_FILE_BYTES:
            limits = f"{MAX_DEPTH} deep, {_MAX_INCLUDES} in all and {MAX_FILE_BYTES >> 20} MB"
            if not any(isinstance(piece, Fault) and limits in piece.message for piece in self.pieces[-1:]):
                self.pieces.append(Fault(source, at, "limit", f"the includes pass the limits of {limits}"))
        else:
            try:
                text = self.shelf.read(path)
            except InputError as error:
                self.add(Fault(source, at, "missing-include", f"{path.name}: {error.message}"))
                return
            self._size += len(text)
            if not self.quiet:
                self.included.add(Path(real))
            self._open.append(real)
            read(Source(os.path.normpath(path), text))
            self._open.pop()


def first_file(candidates: Iterable[Path]) -> Path | None:
    return next((path for path in candidates if os.path.isfile(path)), None)
