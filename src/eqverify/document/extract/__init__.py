"""Taking a LaTeX, Markdown or notebook file apart into formulas, prose, headings, comments and faults, in order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...latex.macros import NO_MACROS, Macros
from .collector import Collector
from .dialects import dialect_of
from .markdown import read_markdown
from .notebook import markdown_cells
from .pieces import Piece, Source
from .shelf import Shelf, Texts
from .site import site_macros
from .tex import read_tex


@dataclass(frozen=True)
class Document:
    pieces: tuple[Piece, ...]
    included: frozenset[Path]
    """The other files whose text is part of it, resolved."""
    texts: Texts
    """Every file that was read or looked for. While these stay as they are, so does the document."""

    @property
    def files(self) -> list[Path]:
        """Every file that was read, for its text or only for its macros."""
        return [path for path, text in self.texts.items() if text is not None]


def extract(path: str | Path, macros: Macros = NO_MACROS, unsaved: Mapping[Path, str] | None = None) -> Document:
    """The document, with `unsaved` texts in place of those files' own.

    Raises `InputError` only if the file itself cannot be read; every other trouble is a `Fault` among the pieces.
    """
    path = Path(path)
    shelf = Shelf(unsaved)
    source = Source(str(path), shelf.read(path))
    collector = Collector(path, macros, shelf)
    if path.suffix.lower() == ".tex":
        read_tex(source, collector)
    else:
        collector.macros = site_macros(path).merge(macros)
        parts = list(markdown_cells(source)) if path.suffix.lower() == ".ipynb" else [source]
        dialect = dialect_of(path, "\n".join(part.text for part in parts))
        for part in parts:
            read_markdown(part, collector, dialect)
    return Document(tuple(collector.pieces), frozenset(collector.included), shelf.texts)
