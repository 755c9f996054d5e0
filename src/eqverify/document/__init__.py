"""Finding the steps of a paper, a set of notes or a notebook, with no set-up.

`extract` cuts a file into formulas and prose. `finding` walks them in order: `sentences` and `directives` say what the
author has stated, `context` remembers it, and each formula becomes a `Step` with its premises. `verdict/steps` decides
it, and `placing` puts the answer on the author's lines. Importing this package is cheap.
"""

from .discovery import find_documents

__all__ = ["find_documents"]
