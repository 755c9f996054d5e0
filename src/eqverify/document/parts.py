"""The steps of single files, each found as a part of the whole document that it belongs to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..results import Result
from .extract.shelf import Files, real
from .extract.tex import whole_document
from .finding import find_steps
from .placing import Site


def find_steps_of_parts(paths: Sequence[Path], files: Files) -> dict[Path, list[Site | Result]]:
    """By real path. A file of macros has none."""
    steps_of, home = cache(lambda root: find_steps(str(root), files)), cache(real)
    found = {}
    for path in paths:
        suffix = path.suffix.lower()
        root = whole_document(path, files) if suffix == ".tex" else None if suffix in (".sty", ".cls") else path
        steps = steps_of(root) if root else []
        found[path] = [one for one in steps if home((one.blank if isinstance(one, Site) else one).file or "") == path]
    return found
