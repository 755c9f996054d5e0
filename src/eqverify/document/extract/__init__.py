"""Taking a LaTeX, Markdown or notebook file apart into formulas, prose, headings, comments and faults, in order."""

from __future__ import annotations

from pathlib import Path

from ...latex.macros import NO_MACROS, Macros
from .pieces import Document
from .shelf import DISK, Files, Shelf


def extract(path: str | Path, macros: Macros = NO_MACROS, files: Files = DISK) -> Document:
    """The document, with the text of every file taken from `files`.

    Raises `InputError` only if the file itself cannot be read; every other trouble is a `Fault` among the pieces.
    """
    path = Path(path)
    # Each reader takes a while to import, and most runs need only one.
    if path.suffix.lower() == ".tex":
        from .tex import read_tex

        return read_tex(path, macros, Shelf(files))
    from .markdown import read_markdown

    return read_markdown(path, macros, Shelf(files))
