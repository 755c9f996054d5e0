"""What a document is taken apart into, and where each character of it came from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TypeAlias

from ...errors import InputError
from ...latex.macros import Macros

_BLOCK = 4096


@dataclass(frozen=True)
class Place:
    """All numbers count from 1."""

    file: str
    line: int
    """The line of the file, in a notebook too."""
    column: int = 1
    excerpt: str = ""
    """The text of that line (in a notebook, of the cell's line), which `column` counts in."""
    cell: int | None = None
    cell_line: int | None = None


@dataclass(frozen=True)
class Source:
    """The text of a file, or of one cell of a notebook."""

    file: str
    text: str
    cell: int | None = None
    file_lines: Sequence[int] = ()
    """For a cell, the line of the file on which each of its lines is stored."""

    @cached_property
    def _breaks(self) -> list[int]:
        """How many line breaks come before each block of the text."""
        return [0, *accumulate(self.text.count("\n", at, at + _BLOCK) for at in range(0, len(self.text), _BLOCK))]

    def place(self, offset: int) -> Place:
        block = min(offset, len(self.text)) // _BLOCK
        number = 1 + self._breaks[block] + self.text.count("\n", block * _BLOCK, offset)
        start, end = self.text.rfind("\n", 0, offset) + 1, self.text.find("\n", offset)
        end = len(self.text) if end < 0 else end
        column, excerpt = offset - start + 1, self.text[start:end]
        if self.cell is None:
            return Place(self.file, number, column, excerpt)
        return Place(self.file, self.file_lines[number - 1], column, excerpt, self.cell, number)


@dataclass(frozen=True)
class Located:
    source: Source
    start: int

    def place(self, offset: int = 0) -> Place:
        """Of this offset into the piece's text."""
        return self.source.place(self.start + offset)


@dataclass(frozen=True)
class Formula(Located):
    latex: str
    r"""Ready for the parser: without dollars, but with an environment's `\begin` and `\end`. It has the offsets of the
    file, since what is no mathematics (comments, the `>` of a quotation, Markdown's escapes) is blanked, not cut."""
    display: bool
    macros: Macros


@dataclass(frozen=True)
class Prose(Located):
    """Text between formulas, with comments, code and most markup left out. A blank line ends a paragraph or an item."""

    text: str


@dataclass(frozen=True)
class Heading(Located):
    text: str
    level: int
    """1 for `#` or a chapter, 2 for `##` or a section, and so on."""


@dataclass(frozen=True)
class Block(Located):
    """The start or the end of an environment or an admonition: `theorem`, `proof`, `exercise`, `itemize`..."""

    name: str
    opens: bool


@dataclass(frozen=True)
class Comment(Located):
    """A comment that mentions `eqverify`, without its delimiters. One inside a formula comes just before it."""

    text: str


@dataclass(frozen=True)
class Fault(Located):
    """Something that could not be taken apart. The rest of the document is not affected."""

    code: str
    """`missing-include`, `unclosed-environment`, `bad-macro` or `limit` (an include loop)."""
    message: str

    def error(self) -> InputError:
        place = self.place()
        return InputError(self.message, self.code, file=place.file, line=place.line)


Piece: TypeAlias = Formula | Prose | Heading | Block | Comment | Fault
