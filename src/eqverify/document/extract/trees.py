"""What each formula of a document is by itself. It is kept for a whole book, so that after an edit only what has
changed is read again."""

from __future__ import annotations

from functools import lru_cache

from ...errors import InputError
from ...latex import syntax as s
from ...latex.macros import Macros
from ...latex.parser import parse

KEPT = 1 << 13

macros_of = lru_cache(maxsize=KEPT)(Macros.used_by)


@lru_cache(maxsize=KEPT)
def tree_of(latex: str, macros: Macros) -> s.Formula | InputError:
    try:
        return parse(latex, macros)
    except InputError as error:
        return error.with_traceback(None)


@lru_cache(maxsize=KEPT)
def expansion_of(latex: str, macros: Macros) -> str:
    """Without the author's macros; as it is, if they cannot be expanded."""
    try:
        return macros.expand(latex) if "\\" in latex else latex
    except InputError:
        return latex
