"""Jupyter notebooks: their Markdown cells, and the line of the file on which each line of a cell is stored."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from ....errors import InputError
from ..pieces import Source

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,:]*")
_MAGIC = re.compile(r"%%(?:latex|markdown)\b")


def markdown_cells(notebook: Source) -> Iterator[Source]:
    text = notebook.text
    _validate(notebook)
    line, counted = 1, 0
    for number, cell in enumerate(_elements(text, _members(text, _skip(text, 0))["cells"]), 1):
        members = _members(text, cell)
        if "source" not in members:
            continue
        at = members["source"]
        parts: list[str] = []
        lines: list[int] = []
        for start in _elements(text, at) if text[at] == "[" else [at]:
            line, counted = line + text.count("\n", counted, start), start
            part = _DECODER.raw_decode(text, start)[0]
            if not isinstance(part, str):
                raise InputError(
                    f"the source of cell {number} is not text", "bad-notebook", file=notebook.file, line=line
                )
            if part:
                starts_line = not parts or parts[-1].endswith("\n")
                lines += [line] * (starts_line + part[:-1].count("\n"))
                parts.append(part)
        content = "".join(parts).replace("\r\n", "\n").replace("\0", " ")
        kind = _DECODER.raw_decode(text, members["cell_type"])[0] if "cell_type" in members else None
        if content and (kind == "markdown" or (kind == "code" and _MAGIC.match(content))):
            yield Source(notebook.file, content, number, [*lines, line])


def _validate(notebook: Source) -> None:
    try:
        data = _DECODER.decode(notebook.text)
    except json.JSONDecodeError as error:
        cause = "a backslash in JSON must be doubled" if "escape" in error.msg else error.msg.lower()
        message = f"the notebook is not valid JSON: {cause}"
        raise InputError(message, "bad-notebook", file=notebook.file, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("the notebook's JSON is past the limits", "limit", file=notebook.file) from None
    cells = data.get("cells") if isinstance(data, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise InputError(
            "this is not a notebook of format 4: it has no list of cells", "bad-notebook", file=notebook.file
        )


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _elements(text: str, at: int) -> list[int]:
    """Where each value of the array at `at` starts; for an object, its keys and values in turn."""
    starts = []
    at = _skip(text, at + 1)
    while text[at] not in "]}":
        starts.append(at)
        at = _skip(text, _DECODER.raw_decode(text, at)[1])
    return starts


def _members(text: str, at: int) -> dict[str, int]:
    starts = _elements(text, at)
    return {_DECODER.raw_decode(text, key)[0]: value for key, value in zip(starts[::2], starts[1::2], strict=True)}
