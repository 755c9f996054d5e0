"""A catalogue as a folder, a file or a git revision has it."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from ..catalogue import Catalogue, load, locate, parse
from ..catalogue.loading import belongs, in_order
from ..errors import InputError
from .git import blobs, merge_base, text_of


def versions(old: str, new: str | None, path: str | None) -> tuple[Catalogue, Catalogue]:
    """The two catalogues to compare. A branch alone stands for the commit at which the current one left it, and
    `A..B` and `A...B` mean what they do to `git diff`. `path` is where the current catalogue is."""
    place = locate(path)
    if new is not None or os.path.exists(old):
        return _at(old, place), _at(new, place) if new else load(path)
    first, dots, second = old.partition("..." if "..." in old else "..")
    first, second = first or "HEAD", second or "HEAD"
    base = merge_base(_folder(place), first, second) if dots != ".." else None
    return _at(first, place, base), _at(second, place) if dots else load(path)


def _folder(place: Path) -> Path:
    return place if place.is_dir() else place.parent


def _at(version: str, place: Path, commit: str | None = None) -> Catalogue:
    if commit is None and os.path.exists(version):
        return load(version)
    folder = _folder(place)
    found = blobs(folder, commit or version)
    if found is None:
        message = f"{version!r} is neither a file, a folder, nor a revision of a git repository that holds {place}"
        raise InputError(message, "unknown-revision")
    files = {PurePosixPath(name): blob for name, blob in found.items()}
    digests = {name: files[name] for name in files if (belongs(name) if place.is_dir() else str(name) == place.name)}

    def file(name: PurePosixPath) -> tuple[str, str]:
        label = f"{version}:{(folder / name).as_posix()}"
        return label, text_of(folder, digests[name], label)

    names = in_order(digests)
    return parse(
        (file(name) for name in names if not name.parent.name), (file(name) for name in names if name.parent.name)
    )
