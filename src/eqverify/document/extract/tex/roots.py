"""Reading a LaTeX file as part of the document that includes it, which is where its macros and switches are."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import islice
from pathlib import Path

from ....latex.macros import NO_MACROS, Macros
from ..collector import Collector
from ..pieces import Document, Source
from ..shelf import Files, Shelf, are_current, real, work_tree
from .job import Job, Setup
from .reader import read

_NAMED = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*(.*\S)|\\documentclass\[([^\]\n]+)\]\{subfiles\}", re.IGNORECASE)
_WHOLE = re.compile(r"^[^%\n]{0,200}?\\(?:documentclass|begin\{document\})", re.MULTILINE)
_PART = re.compile(r"\\documentclass(?:\[[^\]]*\])?\{(?:subfiles|standalone)\}")
_LIKELY = re.compile(r"main|thesis|book|paper|master|root|notes", re.IGNORECASE)
_PREAMBLES = ("macros.tex", "preamble.tex", "math_commands.tex", "commands.tex", "defs.tex")
_FOLDERS_UP = 3
_FILES_TRIED = 500
_ROOTS_TRIED = 8
_ROOTS_KEPT = 16

_finished: dict[tuple[str, Path, Macros, Path | None], Job] = {}
"""The latest runs over whole documents, so that a book is read once for all its chapters. None is used if stale."""


def read_tex(path: Path, macros: Macros, shelf: Shelf) -> Document:
    """Raises `InputError` if the file itself cannot be read."""
    source, key, tree = Source(str(path), shelf.read(path)), real(path), work_tree(path)
    named = _named_root(source, shelf)
    fallback = None
    for root in _likely_roots(source, shelf):
        job = _run(root, macros, shelf, tree)
        if (part := job.parts.get(key)) and not part.in_preamble:
            pieces, included = job.collector.pieces[part.pieces], job.collector.included[part.included]
            return Document(tuple(pieces), frozenset(included), shelf.texts)
        if fallback is None and not part and (named or path.stem in shelf.read(root)):
            fallback = job
    if fallback is None and not _is_whole(source.text) and (preamble := _preamble_near(path, shelf)):
        fallback = _run(preamble, macros, shelf, tree)
    if fallback is None:
        collector = _run(path, macros, shelf, tree).collector
    else:
        collector, setup = Collector(path, fallback.collector.macros, shelf, tree), deepcopy(fallback.setup)
        setup.only, setup.at_begin, setup.at_end = None, [], []
        read(source, collector, setup)
    return Document(tuple(collector.pieces), frozenset(collector.included), shelf.texts)


def roots_using(path: Path, files: Files) -> list[Path]:
    """The documents nearby that read this file before their text begins: for its macros, then."""
    shelf, key, tree = Shelf(files), real(path), work_tree(path)
    text = shelf.get(path)
    if text is None or r"\begin{document}" in text:
        return []
    found = []
    for root in _roots_near(path, shelf):
        if part := _run(root, NO_MACROS, shelf, tree).parts.get(key):
            if not part.in_preamble:
                break
            found.append(root)
    return found


def whole_document(path: Path, files: Files) -> Path | None:
    """The root file that includes this one, or else itself. None for a part of a preamble."""
    shelf, key, tree = Shelf(files), real(path), work_tree(path)
    for root in _likely_roots(Source(str(path), shelf.get(path) or ""), shelf):
        if part := _run(root, NO_MACROS, shelf, tree).parts.get(key):
            return None if part.in_preamble else real(root)
    return path


def _likely_roots(source: Source, shelf: Shelf) -> Iterable[Path]:
    if named := _named_root(source, shelf):
        return [named]
    return [] if _is_whole(source.text) else islice(_roots_near(Path(source.file), shelf), _ROOTS_TRIED)


def _run(root: Path, macros: Macros, shelf: Shelf, tree: Path | None) -> Job:
    key = (str(root), real(root), macros, tree)
    job = _finished.pop(key, None)
    if job is None or not are_current(job.collector.shelf.texts, shelf.files):
        own = Shelf(shelf.files)
        job = read(Source(str(root), own.read(root)), Collector(root, macros, own, tree), Setup(root.parent))
    _finished[key] = job
    if len(_finished) > _ROOTS_KEPT:
        del _finished[next(iter(_finished))]
    shelf.texts.update(job.collector.shelf.texts)
    return job


def _is_whole(text: str) -> bool:
    return ("documentclass" in text or "{document}" in text) and bool(_WHOLE.search(text))


def _named_root(chapter: Source, shelf: Shelf) -> Path | None:
    path = Path(chapter.file)
    named = _NAMED.search(chapter.text, 0, 2000)
    if named is None or (named[1] and _is_whole(chapter.text) and not _PART.search(chapter.text)):
        return None
    name = named[1] or named[2]
    root = shelf.first(Path(os.path.normpath(path.parent / file)) for file in (name, f"{name}.tex"))
    return root if root and real(root) != real(path) and shelf.get(root) is not None else None


def _folders_above(path: Path) -> list[Path]:
    tree = work_tree(path)
    folders = [Path(os.path.normpath(path.parent.joinpath(*[".."] * level))) for level in range(_FOLDERS_UP + 1)]
    return [folder for folder in dict.fromkeys(folders) if tree is None or real(folder).is_relative_to(tree)]


def _roots_near(path: Path, shelf: Shelf) -> Iterator[Path]:
    """The whole documents in the file's folder and those above: first those with a likely name, or that name it."""
    names = [(folder, name) for folder in _folders_above(path) for name in sorted(shelf.files.names(folder))]
    files = [
        folder / name
        for folder, name in names
        if name.lower().endswith(".tex") and (folder, name) != (path.parent, path.name)
    ]
    others = []
    for file in sorted(files, key=lambda file: not _LIKELY.search(file.stem))[:_FILES_TRIED]:
        text = shelf.get(file) or ""
        if _is_whole(text) and not _PART.search(text):
            if path.stem in text:
                yield file
            else:
                others.append(file)
    yield from others


def _preamble_near(path: Path, shelf: Shelf) -> Path | None:
    files = (folder / name for folder in _folders_above(path)[:2] for name in _PREAMBLES if name != path.name)
    return next((file for file in files if shelf.get(file) is not None), None)
