"""Finding where things end in LaTeX text, without tokenizing it. Every search is bounded, to keep a file linear."""

from __future__ import annotations

import re
from functools import lru_cache

from ...latex.definitions import READERS
from ...latex.limits import MAX_BYTES
from ...latex.vocabulary import ALIGNMENTS

HIDDEN = "\0"
"""Stands for each character of a comment or of verbatim text. No file that is read holds it."""

DISPLAYS = ALIGNMENTS - {"subequations"}
DEFINER = re.compile("(?:" + "|".join(re.escape(name) for name in READERS) + ")(?![a-zA-Z@])")

_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_BLANK = r"[\s\0]*+"
_NAME = rf"{_BLANK}(?:\\(?:[a-zA-Z@]+|.)|\{{[^{{}}]{{1,100}}\}})"
_LET = re.compile(rf"{_NAME}{_BLANK}=?{_BLANK}(?:\\[a-zA-Z@]+|\\?\S)")
_DEF = re.compile(rf"{_BLANK}\\?[^{{}}]{{1,200}}(?=\{{)")
_NEW = re.compile(rf"{_BLANK}\*?{_NAME}")
_OPTIONAL = re.compile(rf"{_BLANK}\[(?:[^\]{{}}]|\{{[^{{}}]{{0,200}}\}}){{0,200}}\]")
_TOKEN = re.compile(rf"{_BLANK}(\\[a-zA-Z@]+|\\?[^}}])")
_ARGUMENTS = {r"\DeclarePairedDelimiter": 2, r"\DeclarePairedDelimiterX": 3}


def blanked(text: str, filler: str = " ") -> str:
    """As long as `text`, and with the same lines."""
    return "\n".join(filler * len(line) for line in text.split("\n"))


def argument_end(text: str, at: int) -> int | None:
    """The end of the braced group or single token that comes next."""
    if not (token := _TOKEN.match(text, at)):
        return None
    if token[1] != "{":
        return token.end()
    end = _group_ends(text).get(token.end())
    return end if end and end - at < MAX_BYTES else None


@lru_cache(maxsize=4)
def _group_ends(text: str) -> dict[int, int]:
    ends: dict[int, int] = {}
    opened: list[int] = []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.end())
        elif brace[0] == "}" and opened:
            ends[opened.pop()] = brace.end()
    return ends


def after_options(text: str, at: int) -> int:
    while option := _OPTIONAL.match(text, at):
        at = option.end()
    return at


def arguments_end(text: str, at: int, count: int) -> int | None:
    end: int | None = at
    for _ in range(count):
        end = None if end is None else argument_end(text, after_options(text, end))
    return end


def definition_end(text: str, command: re.Match[str]) -> int | None:
    name = command[0]
    head = (_LET if name == r"\let" else _DEF if name.endswith("def") else _NEW).match(text, command.end())
    if head is None or name == r"\let":
        return head.end() if head else None
    return arguments_end(text, head.end(), 2 if "Document" in name else _ARGUMENTS.get(name, 1))


def environment_end(text: str, at: int, name: str) -> int | None:
    """The end of the `\\end` that closes a display opened before `at`. Displays do not nest in their own kind."""
    pattern = re.compile(r"\\(begin|end)\s*\{" + re.escape(name) + r"\}")
    nests = name in ("aligned", "gathered", "split", "array", "cases") or name.endswith("matrix")
    level = 1
    for match in pattern.finditer(text, at):
        level += 1 if match[1] == "begin" else -1
        if not level:
            return match.end()
        if level > (4 if nests else 1):
            break
    return None
