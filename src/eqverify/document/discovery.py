"""Which files the paths on a command line stand for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from .extract import extract
from .extract.scanning import seems_mathematical
from .extract.shelf import DISK, real
from .settings import settings_for

SUFFIXES = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")

_STYLES = (".sty", ".cls")
_FOREIGN = (".rst", ".mdx", ".rnw", ".rtex", ".ltx", ".latex", ".org", ".adoc", ".asciidoc", ".typ", ".lyx", ".jmd")
"""Documents in formats that are not read."""
_FOREIGN_FORMULA = re.compile(
    r"math::|:math:`|stem:\[|\[(?:stem|latexmath)\]|inset Formula|\$[^$\n]{1,200}=[^$\n]{1,200}\$"
)
_GENERATED = frozenset({"node_modules", "site-packages", "_build", "_site", "_book", "__pycache__"})


def find_documents(paths: Iterable[str | Path]) -> list[Path]:
    """The documents to check, each once. A LaTeX file that another of them includes is checked as part of that one,
    and a file of macros that is named stands for the documents that use it."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for document in _within(path) if path.is_dir() else _named(path):
            found.setdefault(real(document), document)
    latex = [key for key, path in found.items() if path.suffix.lower() == ".tex"]
    covered: set[Path] = set()
    for key in sorted(latex, key=lambda key: not _has_class(found[key])) if len(latex) > 1 else ():
        if key not in covered:
            with suppress(InputError):  # it is reported when the file is checked
                covered |= extract(found[key]).included - {key}
    return [path for key, path in found.items() if key not in covered]


def unread_files(paths: Iterable[str | Path]) -> list[Path]:
    """The files in these folders that seem to hold mathematics, in a format that is not read."""
    files = (file for path in map(Path, paths) if path.is_dir() for file in _files(path, _FOREIGN))
    return [
        file
        for file in dict.fromkeys(files)
        if _FOREIGN_FORMULA.search(text := _text(file)) or seems_mathematical(text)
    ]


def files_read(document: Path) -> list[Path]:
    """Every file that checking this document reads: its parts, its macros and its settings."""
    files = [document]
    with suppress(InputError):  # it is reported when the document is checked
        files += extract(document).files
    with suppress(InputError):
        files += filter(None, [settings_for(document.parent).file])
    return files


def files_sought(document: Path) -> list[Path]:
    """Those that it reads, and those that it would read if they were there."""
    files = [document, *(folder / "pyproject.toml" for folder in real(document).parents)]
    with suppress(InputError):  # it is reported when the document is checked
        files += extract(document).texts
    return files


def documents_named(paths: Iterable[str | Path]) -> list[Path]:
    """These files, and the documents in these folders. None of them is read."""
    groups = (_walk(path, SUFFIXES) if path.is_dir() else [[path]] for path in map(Path, paths))
    return [file for group in groups for files in group for file in files]


def _text(path: Path) -> str:
    try:
        return DISK.read(path)
    except InputError:
        return ""


def _has_class(path: Path) -> bool:
    return r"\documentclass" in (text := _text(path)) and "{subfiles}" not in text.partition("\n")[0]


def _named(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError("there is no such file or folder", "unreadable-file", file=str(path))
    suffix = path.suffix.lower()
    if suffix not in (*SUFFIXES, *_STYLES):
        raise InputError(
            f"a document's name must end in one of {', '.join(SUFFIXES)}", "unknown-format", file=str(path)
        )
    documents = [path] * (suffix not in _STYLES)
    if suffix in (".tex", *_STYLES):
        from .extract.tex import roots_using

        documents = roots_using(path, DISK) or documents
    return [document for document in documents if not settings_for(document.parent).excludes(document)]


def _walk(folder: Path, suffixes: tuple[str, ...]) -> Iterator[list[Path]]:
    """For each folder inside that has any, its files with these suffixes."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _GENERATED)
        if files := [Path(parent, name) for name in sorted(names) if name.lower().endswith(suffixes)]:
            yield files


def _files(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for files in _walk(folder, suffixes):
        settings = settings_for(files[0].parent)
        yield from (path for path in files if path.is_file() and not settings.excludes(path))


def _within(folder: Path) -> Iterator[Path]:
    if not any(_walk(folder, SUFFIXES)):
        raise InputError(f"the folder holds no {', '.join(SUFFIXES)} file", "no-documents", file=str(folder))
    return _files(folder, SUFFIXES)
