"""What a git repository held at a revision."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import InputError
from ..files import decoded_lines, read_text
from ..record import record


def git(folder: Path, *arguments: str) -> bytes | None:
    """What the command prints; None if it fails."""
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def merge_base(folder: Path, first: str, second: str) -> str | None:
    found = git(folder, "merge-base", "--end-of-options", first, second)
    return found.decode().strip() if found else None


def blobs(folder: Path, revision: str) -> dict[str, str] | None:
    """The object of each file below the folder, by its path from there. None if there is no such revision."""
    tree = git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}")
    if tree is None:
        return None
    rows = (row.partition(b"\t") for row in (git(folder, "ls-tree", "-rz", tree.decode().strip()) or b"").split(b"\0"))
    return {os.fsdecode(name): head.split()[2].decode() for head, _, name in rows if b" blob " in head}


def text_of(folder: Path, blob: str, label: str) -> str:
    return "".join(decoded_lines(io.BufferedReader(io.BytesIO(git(folder, "cat-file", "blob", blob) or b"")), label))


@record
class Revision:
    """A repository's files as they were. What git never knew, such as generated macros, is read from the disk."""

    root: Path
    objects: Mapping[Path, str]

    def has(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) in self.objects or os.path.isfile(path)

    def read(self, path: Path) -> str:
        blob = self.objects.get(Path(os.path.realpath(path)))
        return read_text(path) if blob is None else text_of(self.root, blob, str(path))

    def names(self, folder: Path) -> Iterable[str]:
        home = Path(os.path.realpath(folder))
        return [path.name for path in self.objects if path.parent == home]


def revision_at(folder: Path, name: str) -> Revision:
    """The commit at which the present branch left the named one. Before the first commit, `HEAD` holds nothing."""
    top = git(folder, "rev-parse", "--show-toplevel")
    if top is None:
        raise InputError(f"--since needs a git repository, and {folder} is in none", "unknown-revision")
    root = Path(os.path.realpath(os.fsdecode(top.rstrip(b"\r\n"))))
    found = blobs(root, merge_base(root, name, "HEAD") or name)
    if found is None and name != "HEAD":
        message = f"{name!r} is no revision of the repository at {root}; a shallow clone may have to fetch it"
        raise InputError(message, "unknown-revision")
    return Revision(root, {root / path: blob for path, blob in (found or {}).items()})
