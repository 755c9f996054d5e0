"""A catalogue as a folder, a file or a git revision has it."""

from __future__ import annotations

import io
import os
import subprocess
from pathlib import Path, PurePosixPath

from ..catalogue import Catalogue, load, locate, parse
from ..catalogue.loading import belongs, in_order
from ..errors import InputError
from ..files import decoded_lines


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def versions(old: str, new: str | None, path: str | None) -> tuple[Catalogue, Catalogue]:
    """The two catalogues to compare. A branch alone stands for the commit at which the current one left it, and
    `A..B` and `A...B` mean what they do to `git diff`. `path` is where the current catalogue is."""
    place = locate(path)
    if new is not None or os.path.exists(old):
        return _at(old, place), _at(new, place) if new else load(path)
    first, dots, second = old.partition("..." if "..." in old else "..")
    first, second = first or "HEAD", second or "HEAD"
    base = _git(_folder(place), "merge-base", "--end-of-options", first, second) if dots != ".." else None
    return _at(first, place, base.decode().strip() if base else None), _at(second, place) if dots else load(path)


def _folder(place: Path) -> Path:
    return place if place.is_dir() else place.parent


def _at(version: str, place: Path, commit: str | None = None) -> Catalogue:
    if commit is None and os.path.exists(version):
        return load(version)
    folder = _folder(place)
    tree = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{commit or version}^{{tree}}")
    if tree is None:
        message = f"{version!r} is neither a file, a folder, nor a revision of a git repository that holds {place}"
        raise InputError(message, "unknown-revision")
    digests = {}
    for row in filter(None, (_git(folder, "ls-tree", "-rz", tree.decode().strip()) or b"").split(b"\0")):
        details, _, raw_name = row.partition(b"\t")
        _, kind, digest = details.decode().split()
        name = PurePosixPath(os.fsdecode(raw_name))
        if kind == "blob" and (belongs(name) if place.is_dir() else str(name) == place.name):
            digests[name] = digest

    def file(name: PurePosixPath) -> tuple[str, str]:
        label = f"{version}:{(folder / name).as_posix()}"
        content = io.BufferedReader(io.BytesIO(_git(folder, "cat-file", "blob", digests[name]) or b""))
        return label, "".join(decoded_lines(content, label))

    names = in_order(digests)
    return parse(
        (file(name) for name in names if not name.parent.name), (file(name) for name in names if name.parent.name)
    )
