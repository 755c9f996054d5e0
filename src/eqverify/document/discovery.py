"""Which files the paths on a command line stand for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..files import read_text
from .extract import extract
from .settings import settings_for

SUFFIXES = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")

_GENERATED = frozenset({"node_modules", "site-packages", "_build", "_site", "_book", "__pycache__"})
_INPUT = re.compile(r"\\(?:input|include|subfile)\s*\{([^{}\n]{1,500})\}")
_INERT = re.compile(r"(?<!\\)%.*|\\iffalse\b(?s:.*?)(?:\\fi\b|\Z)")


def find_documents(paths: Iterable[str | Path]) -> list[Path]:
    """The documents to check, each once. A LaTeX file that another of them includes is checked as part of that one."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for document in _within(path) if path.is_dir() else _named(path):
            found.setdefault(document.resolve(), document)
    includes = {path: _included(path) for path in found if path.suffix.lower() == ".tex"}
    parts = {part for path in includes for part in includes[path]}
    covered: set[Path] = set()
    # Files that nothing includes come first. Those left over include one another, and one of them stands for the rest.
    for root in sorted(includes, key=lambda path: path in parts):
        if root in covered:
            del found[root]
            continue
        pending = [root]
        while pending:
            if (part := pending.pop()) not in covered:
                covered.add(part)
                pending.extend(_included(part, root.parent) if part != root else includes[root])
    return list(found.values())


def files_read(document: Path) -> list[Path]:
    """Every file that checking this document reads: its parts, its macros and its settings."""
    files = [document]
    with suppress(InputError):  # it is reported when the document is checked
        files += extract(document).files
    with suppress(InputError):
        files += filter(None, [settings_for(document.parent).file])
    return files


def _named(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError("there is no such file or folder", "unreadable-file", file=str(path))
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"a document's name must end in one of {', '.join(SUFFIXES)}", "unknown-format", file=str(path)
        )
    return [] if settings_for(path.parent).excludes(path) else [path]


def _within(folder: Path) -> Iterator[Path]:
    seen = False
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _GENERATED)
        documents = [Path(parent, name) for name in sorted(names) if name.lower().endswith(SUFFIXES)]
        if documents:
            seen, settings = True, settings_for(Path(parent))
            yield from (path for path in documents if path.is_file() and not settings.excludes(path))
    if not seen:
        raise InputError(f"the folder holds no {', '.join(SUFFIXES)} file", "no-documents", file=str(folder))


def _included(path: Path, root: Path | None = None) -> list[Path]:
    try:
        text = read_text(path)
    except InputError:  # it is reported when the file is checked
        return []
    text = text if _INPUT.search(text) else ""
    names = [name.strip() for name in _INPUT.findall(_INERT.sub("", text))]
    places = [(root or path.parent) / file for name in names for file in (f"{name}.tex", name)]
    return [place.resolve() for place in places if os.path.isfile(place)]
