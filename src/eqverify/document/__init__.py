"""Finding the wrong step in a paper, a set of notes or a notebook, with no set-up.

`extract` cuts a file into formulas and prose. `verify` walks them in order: `sentences` and `directives` say what the
author has stated, `context` remembers it, and `judge` decides whether a false link is a mistake or a condition.
`sketch` points it at suspect signs. Importing this package is cheap; the engine loads with `verify`, in a worker.
"""

from .discovery import find_documents

__all__ = ["find_documents"]
