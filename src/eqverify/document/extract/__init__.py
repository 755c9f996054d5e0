"""Taking a LaTeX, Markdown or notebook file apart into formulas, prose, headings, comments and faults, in order."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...files import read_text
from ...latex.macros import NO_MACROS, Macros
from .collector import Collector
from .dialects import dialect_of
from .markdown import read_markdown
from .notebook import markdown_cells
from .pieces import Piece, Source
from .site import site_macros
from .tex import read_tex


@dataclass(frozen=True)
class Document:
    pieces: tuple[Piece, ...]
    included: frozenset[Path]
    """The other files whose text is part of it, resolved."""


def extract(path: str | Path, macros: Macros = NO_MACROS) -> Document:
    """Raises `InputError` only if the file itself cannot be read; every other trouble is a `Fault` among the pieces."""
    path = Path(path)
    source = Source(str(path), read_text(path))
    collector = Collector(path, macros)
    if path.suffix.lower() == ".tex":
        read_tex(source, collector)
    else:
        collector.macros = site_macros(path).merge(macros)
        parts = list(markdown_cells(source)) if path.suffix.lower() == ".ipynb" else [source]
        dialect = dialect_of(path, "\n".join(part.text for part in parts))
        for part in parts:
            read_markdown(part, collector, dialect)
    return Document(tuple(collector.pieces), frozenset(collector.included))
