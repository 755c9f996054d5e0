"""LaTeX source to its syntax tree. Every token is either in the tree, invisible on the page, or an error."""

from __future__ import annotations

import sys
from functools import lru_cache

from ..errors import InputError
from .clauses import Clauses
from .commands import lay_out
from .limits import MAX_BYTES, MAX_DEPTH
from .macros import NO_MACROS, Macros
from .spans import Spans
from .syntax import Formula
from .tokens import reject_control_characters

_FRAMES_PER_LEVEL = 40


@lru_cache(maxsize=512)
def parse(source: str, macros: Macros = NO_MACROS) -> Formula:
    """Raises `InputError` with the source and the span of the fault."""
    if len(source) > MAX_BYTES or len(source.encode(errors="replace")) > MAX_BYTES:
        raise InputError(f"the formula is longer than the limit of {MAX_BYTES // 1000} KB", "limit", source, 0, 1)
    reject_control_characters(source)
    # Python's default allows fewer frames than a formula at the nesting limit needs.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_LEVEL * MAX_DEPTH))
    spans = Spans()
    try:
        return Clauses(source, spans).formula(lay_out(source, macros, spans))
    except InputError as error:
        raise InputError(error.message, error.code, source, error.start, error.end) from None
