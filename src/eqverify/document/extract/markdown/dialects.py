"""Where the dialects of Markdown disagree, and the signs by which a page gives its dialect away."""

from __future__ import annotations

import re
from pathlib import Path

from ....record import record
from ..shelf import Shelf
from .site import folders_above

_SAMPLE = 200_000
"""So many characters of a page are enough to tell its dialect."""
_MYST = re.compile(
    r"""^[ \t]*(?:`{3,20}|:{3,20})\{(?:prf:\w+|code-(?:cell|block)|math|note|tip|hint|warning|important|admonition
            |figure|image|exercise|solution|dropdown|margin|contents|index|include|eval-rst)\}
      | \{(?:math|eq|ref|doc|numref|cite(?::\w+)?)\}`
      | ^\([\w:.-]+\)=[ \t]*$
      | ^[ \t]*format_name:[ \t]*myst""",
    re.VERBOSE | re.MULTILINE,
)
_MYST_PROJECTS = ("myst.yml", "_toc.yml")
_JEKYLL = re.compile(r"\A\s*---[ \t]*\n(?:(?!---).*\n){0,30}?(?:layout|permalink):")
PAUSE = re.compile(r"^~~~+[ \t]*$", re.MULTILINE)
_NAMED_TILDES = re.compile(r"^~~~+[ \t]*[\w{]", re.MULTILINE)
_DOLLARS = re.compile(
    r"\\\$|(?P<word>\w[,:;]?[ (]?)?\$\$[^$]{1,5000}\$\$|(?P<single>\$[^$\s\d][^$\n]{0,200}\$)(?!\$)",
)


@record
class Dialect:
    percent_comments: bool
    """A line that starts with % is a comment, as in MyST. Anywhere else it is printed."""
    inline_doubles: bool
    """`$$` inside a sentence makes no display, as in kramdown, which has no single dollars."""
    tilde_pauses: bool
    """A bare `~~~` is a pause between the parts of a slide, and opens no block of code."""


def dialect_of(page: Path, text: str, shelf: Shelf) -> Dialect:
    text = text[:_SAMPLE]
    project = any(shelf.has(folder / name) for folder in folders_above(page) for name in _MYST_PROJECTS)
    formulas = list(_DOLLARS.finditer(text))
    habit = sum(bool(found["word"]) for found in formulas) >= sum(bool(found["single"]) for found in formulas)
    jekyll = page.resolve().parent.name == "_posts" or bool(_JEKYLL.match(text))
    fenced = PAUSE.split(text)[1::2]
    pauses = sum(bool(_DOLLARS.search(one)) for one in fenced) > 2 and not _NAMED_TILDES.search(text)
    return Dialect(project or bool(_MYST.search(text)), habit or jekyll, pauses)
