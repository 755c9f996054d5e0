"""LaTeX, read as TeX reads it: macros expanded, groups and switches kept, and each include entered where it stands.

`reader` is the loop, `job` its state, and `text`, `environments`, `includes` and
`formulas` its commands. `insight` says which macros can be followed. `roots` reads a chapter as part of its book.
"""

from .roots import read_tex, roots_using, whole_document

__all__ = ["read_tex", "roots_using", "whole_document"]
