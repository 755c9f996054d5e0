"""What a document is taken apart into, and where each character of it came from."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ...errors import InputError
from ...latex.macros import Macros
from ...record import record
from .shelf import Texts

CAUTIONS = ("not-read", "unknown-condition")
"""The codes of faults that are warnings: nothing is wrong with the file, but it may not be checked as it is printed."""

_BLOCK = 4096


@record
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


@record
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


@record
class Located:
    source: Source
    start: int

    def place(self, offset: int = 0) -> Place:
        """Of this offset into the piece's text."""
        return self.source.place(self.start + offset)


class Stretch(NamedTuple):
    """Where a part of a formula's text comes from. It lasts until the next stretch."""

    at: int
    """Its offset in the formula."""
    start: int
    """Its offset in the file, or that of the macro's call that supplied it."""
    typed: bool
    """It stands in the file character for character."""


class Tag(NamedTuple):
    """How the text can refer to some rows of a display."""

    start: int
    end: int
    """Offsets into the formula."""
    number: str
    r"""As printed, without brackets: `3`, `2.1`, `4a`, or the text of a `\tag`. Empty if there is none."""
    labels: tuple[str, ...]


class Stray(NamedTuple):
    """A bracket that is out of place, and was passed over."""

    at: int
    """Its offset in the formula."""
    message: str


@record
class Formula(Located):
    latex: str
    r"""Ready for the parser: without dollars, but with the `\begin` and `\end` that were typed around it. What is no
    mathematics (comments, skipped branches, the `>` of a quotation, Markdown's escapes) is blanked, not cut."""
    display: bool
    macros: Macros
    tags: tuple[Tag, ...] = ()
    stretches: tuple[Stretch, ...] = ()
    """Empty if the text has the file's own offsets. It has not, if a macro put it together."""
    stray: Stray | None = None

    def offset(self, at: int) -> int:
        """The offset in the file of this offset into the formula."""
        if not self.stretches:
            return self.start + at
        stretch = self.stretches[max(bisect_right(self.stretches, at, key=lambda one: one.at) - 1, 0)]
        return stretch.start + (at - stretch.at) * stretch.typed

    @property
    def end(self) -> int:
        """The offset in the file at which it ends."""
        return self.offset(len(self.latex))

    def place(self, offset: int = 0) -> Place:
        return self.source.place(self.offset(offset))

    def part(self, low: int, high: int) -> Formula:
        """The formula that lies between these offsets."""
        tags = (tag for tag in self.tags if low < tag.end and tag.start < high)
        return replace(
            self,
            start=self.offset(low),
            latex=self.latex[low:high],
            tags=tuple(tag._replace(start=max(tag.start - low, 0), end=min(tag.end, high) - low) for tag in tags),
            stretches=tuple(stretch._replace(at=stretch.at - low) for stretch in self.stretches),
        )


@record
class Prose(Located):
    """Text between formulas, with comments, code and most markup left out. A blank line ends a paragraph or an item."""

    text: str


@record
class Heading(Located):
    text: str
    level: int
    """1 for `#` or a chapter, 2 for `##` or a section, and so on."""


@record
class Block(Located):
    """The start or the end of an environment or an admonition: `theorem`, `proof`, `exercise`, `itemize`..."""

    name: str
    r"""For an environment of `\newtheorem`, its printed name in small letters: `theorem`, not `thm`."""
    opens: bool
    title: str = ""
    """What stands in brackets after the opening, as typed."""


@record
class Label(Located):
    """A label outside any formula. It names the innermost open block, or else the section."""

    name: str


@record
class Citation(Located):
    r"""A reference to labels, where it stands in the prose: `\eqref`, `\ref`, `\cref`, `{eq}`, `@eq-name`..."""

    labels: tuple[str, ...]


@record
class Comment(Located):
    """A comment that mentions `eqverify`, without its delimiters. One inside a formula comes just before it."""

    text: str


@record
class Fault(Located):
    """Something that could not be taken apart. The rest of the document is not affected."""

    code: str
    """`missing-include`, `unclosed-environment`, `bad-macro`, `limit`, or one of `CAUTIONS`."""
    message: str

    def error(self) -> InputError:
        place = self.place()
        return InputError(self.message, self.code, file=place.file, line=place.line)


Piece: TypeAlias = Formula | Prose | Heading | Block | Label | Citation | Comment | Fault


@record
class Document:
    pieces: tuple[Piece, ...]
    included: frozenset[Path]
    """The other files that it includes, by real path."""
    texts: Texts
    """Every file that was read or looked for. While these stay as they are, so does the document."""

    @property
    def files(self) -> list[Path]:
        """Every file that was read, for its text or only for its macros."""
        return [path for path, text in self.texts.items() if text is not None]
