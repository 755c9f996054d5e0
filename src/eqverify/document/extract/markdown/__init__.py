"""Markdown and notebooks, in the dialects of GitHub, Jupyter, MyST, Quarto, bookdown, MkDocs, Jekyll and Leanpub.

`blocks` has markdown-it-py say what is code, a heading or a paragraph. `page` reads those, `inline` the text inside
them, and `fences` the directives. `site` finds macros in a site's configuration.
"""

from __future__ import annotations

from pathlib import Path

from ....latex.macros import Macros
from ..collector import Collector
from ..pieces import Document, Source
from ..shelf import Shelf, work_tree
from .dialects import dialect_of
from .notebook import markdown_cells
from .page import Page
from .site import take_site_macros


def read_markdown(path: Path, macros: Macros, shelf: Shelf) -> Document:
    source = Source(str(path), shelf.read(path))
    collector = Collector(path, macros, shelf, work_tree(path))
    take_site_macros(source, collector)
    for name, macro in macros.table().defined.items():  # the project's settings win over the site's
        collector.table.assign(name, macro)
    parts = list(markdown_cells(source)) if path.suffix.lower() == ".ipynb" else [source]
    dialect = dialect_of(path, "\n".join(part.text for part in parts), shelf)
    for part in parts:
        Page(part, collector, dialect).read()
    return Document(tuple(collector.pieces), frozenset(collector.included), shelf.texts)
