"""Formulas that are one small edit from a well-known one. Nothing in a text contradicts them, but a reader knows.

`formulas/` is the library, and `library` reads it. `forms` brings a formula and a known one into the same kind of
`trees`, `aligning` lays one over the other, and `judging` decides whether a near miss is worth a warning.
"""

from .judging import misquoted
from .library import topics_in

__all__ = ["misquoted", "topics_in"]
