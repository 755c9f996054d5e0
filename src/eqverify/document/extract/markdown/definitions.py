"""LaTeX's definitions where they stand in a page. As in MathJax, each holds from there on."""

from __future__ import annotations

import re
from contextlib import suppress

from ....errors import InputError
from ....latex.definitions import DEFINERS
from ....latex.table import Table
from ..lexing import FileStream
from ..pieces import Source

DEFINER = re.compile("(?:" + "|".join(map(re.escape, DEFINERS)) + ")(?![a-zA-Z@])")

_LONGEST = 10_000


def define(text: str, at: int, table: Table) -> int:
    """Carry out the definition that starts at this offset, and give its end. Raises `InputError`."""
    stream = FileStream(Source("", text[at : at + _LONGEST]), table)
    command = stream.raw()
    DEFINERS[command.text](stream, command)
    return at + stream.position


def define_all(text: str, table: Table) -> None:
    """Carry out each definition in a header or a script. Not all that looks like one there is one."""
    at = 0
    while command := DEFINER.search(text, at):
        at = command.end()
        line = text[text.rfind("\n", max(command.start() - 200, 0), command.start()) + 1 : command.start()]
        if not line.lstrip().startswith("%"):
            with suppress(InputError):
                at = define(text, command.start(), table)
