"""Lines in colour, and wrapped to a terminal's width."""

from __future__ import annotations

import os
from typing import TextIO

from rich.console import Console
from rich.text import Text

from .plain import Line

_STYLES = {"title": "bold", "aside": "dim", "skipped": "dim", "erratum": "magenta", "undecided": "yellow"}
_STYLES |= {"pass": "green", "proved": "green", "tested": "cyan", "fail": "red", "refuted": "red", "error": "red"}


class Painter:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._console = Console(file=stream, color_system=None if os.environ.get("NO_COLOR") else "auto")
        self.width = self._console.width

    def beside(self, line: Line, gap: int) -> None:
        self._print(
            line.indent, Text.assemble(_styled(line.text, line.style), " " * gap, _styled(line.note, line.note_style))
        )

    def wrapped(self, line: Line, room: int) -> None:
        for number, part in enumerate(_styled(line.text, line.style).wrap(self._console, max(room - 2, 8))):
            self._print(line.indent + 2 * bool(number), part)
        for part in _styled(line.note, line.note_style).wrap(self._console, max(room - 6, 8)) if line.note else ():
            self._print(line.indent + 6, part)

    def _print(self, indent: int, text: Text) -> None:
        text.rstrip()
        if self._console.color_system is None:
            self._stream.write(" " * indent * bool(text) + text.plain + "\n")
            return
        with self._console.capture() as captured:
            self._console.print(text, soft_wrap=True, end="")
        self._stream.write(" " * indent + captured.get() + "\n")


def _styled(text: str, style: str) -> Text:
    return Text(text, _STYLES.get(style, ""), end="")
