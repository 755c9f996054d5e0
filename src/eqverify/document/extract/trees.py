"""What each formula of a document is by itself. After an edit, only what has changed is read again."""

from __future__ import annotations

from functools import lru_cache

from ...core.jottings import jotted
from ...errors import InputError
from ...latex import syntax as s
from ...latex.macros import Macros
from ...latex.parser import parse
from ...record import record

KEPT = 1 << 13

macros_of = lru_cache(maxsize=KEPT)(Macros.used_by)


@record
class Flaw:
    """Why a formula cannot be read."""

    code: str
    start: int | None


@lru_cache(maxsize=KEPT)
def tree_of(latex: str, macros: Macros) -> s.Formula | InputError:
    try:
        return parse(latex, macros)
    except InputError as error:
        return error.with_traceback(None)


def flaw_of(latex: str, macros: Macros) -> Flaw | None:
    def flaw() -> Flaw | None:
        tree = tree_of(latex, macros)
        return Flaw(tree.code, tree.start) if isinstance(tree, InputError) else None

    return jotted(("flaw", latex, macros), flaw)


def expansion_of(latex: str, macros: Macros) -> str | None:
    """Without the author's macros. None if that changes nothing but spaces, or if they cannot be expanded."""

    def expansion() -> str | None:
        try:
            expanded = macros.expand(latex)
        except InputError:
            return None
        return None if squeezed(expanded) == squeezed(latex) else expanded

    return jotted(("expansion", latex, macros), expansion) if "\\" in latex else None


def squeezed(latex: str) -> str:
    return "".join(latex.split())
