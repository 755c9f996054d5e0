"""A catalogue as a folder, a file or a git revision has it."""

from __future__ import annotations

import io
import os
import subprocess
from pathlib import Path, PurePosixPath

from ..catalogue import Catalogue, load, locate, parse
from ..errors import InputError
from ..files import decoded_lines


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def catalogue_at(version: str, path: str | None) -> Catalogue:
    """`path` is where the current catalogue is, and so where to look in a revision."""
    if os.path.exists(version):
        return load(version)
    place = locate(path)
    folder = place if place.is_dir() else place.parent
    tree = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{version}^{{tree}}")
    if tree is None:
        message = f"{version!r} is neither a file, a folder, nor a revision of a git repository that holds {place}"
        raise InputError(message, "unknown-revision")
    listing = _git(folder, "ls-tree", "-z", tree.decode().strip()) or b""
    files = []
    for row in filter(None, listing.split(b"\0")):
        details, _, raw_name = row.partition(b"\t")
        _, kind, digest = details.decode().split()
        name = os.fsdecode(raw_name)
        wanted = (
            PurePosixPath(name).suffix.lower() == ".toml" and name[0] != "." if place.is_dir() else name == place.name
        )
        if kind == "blob" and wanted:
            label = f"{version}:{(folder / name).as_posix()}"
            content = io.BufferedReader(io.BytesIO(_git(folder, "cat-file", "blob", digest) or b""))
            files.append((label, "".join(decoded_lines(content, label))))
    return parse(files)
