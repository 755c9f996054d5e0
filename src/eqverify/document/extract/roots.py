"""Finding the main file of a LaTeX chapter, which is where its macros are."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ...files import read_text
from .collector import first_file
from .pieces import Source

_NAMED = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*(.*\S)|\\documentclass\[([^\]\n]+)\]\{subfiles\}", re.IGNORECASE)
_CLASS = re.compile(r"^[ \t]*\\documentclass|^[ \t]*\\begin\{document\}", re.MULTILINE)
_INPUT = re.compile(r"\\(?:input|include|subfile)\b\s?\{?([^{}\n%]{1,200})")
_PREAMBLES = ("macros.tex", "preamble.tex", "math_commands.tex", "commands.tex", "defs.tex")
_FOLDERS_UP = 2
_FILES_TRIED = 50


def root_of(chapter: Source) -> Source | None:
    """The file that the chapter names as its root, a whole document nearby that includes it, or a file of macros."""
    path = Path(chapter.file)
    if named := _NAMED.search(chapter.text, 0, 2000):
        name = named[1] or named[2]
        if (found := first_file([path.parent / name, path.parent / f"{name}.tex"])) and not found.samefile(path):
            return next(_sources([found]), None)
    if _CLASS.search(chapter.text):
        return None
    folders = [Path(os.path.normpath(path.parent.joinpath(*[".."] * level))) for level in range(_FOLDERS_UP + 1)]
    # A chapter may be included through other chapters, so each file that includes a wanted one is wanted too.
    wanted = {path.stem}
    nearby: list[tuple[Source, set[str]]] = []
    for folder in folders:
        files = sorted(folder.glob("*.tex"))[:_FILES_TRIED] if os.access(folder, os.R_OK) else []
        nearby += [(source, {Path(name).stem for name in _INPUT.findall(source.text)}) for source in _sources(files)]
        while includer := next((pair for pair in nearby if pair[1] & wanted), None):
            if _CLASS.search(includer[0].text):
                return includer[0]
            wanted.add(Path(includer[0].file).stem)
            nearby.remove(includer)
    preambles = [folder / name for folder in folders[:2] for name in _PREAMBLES if name != path.name]
    return next(_sources(preambles), None)


def _sources(paths: list[Path]) -> Iterator[Source]:
    for path in filter(os.path.isfile, paths):
        try:
            yield Source(str(path), read_text(path))
        except InputError:  # a file that cannot be read is nobody's root
            continue
