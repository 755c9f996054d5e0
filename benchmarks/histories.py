"""Replay the edits that authors really made, and list what `--since` reports of each, to be read.

usage: python -m benchmarks.histories [--edits N] [--seed N] CLONES OWNER/NAME...

CLONES holds each repository as OWNER+NAME/repo. From each, N changes to one file are drawn, among those that alter a
line of mathematics. Most such changes keep a step true, so this shows how often a finding is wrong.
"""

from __future__ import annotations

import argparse
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from eqverify.document.discovery import SUFFIXES
from eqverify.options import Options
from eqverify.results import Result
from eqverify.runs.documents import find_formulas
from eqverify.runs.regressions import since
from eqverify.workers import Pool, usual_cache

from .editing import commit_all
from .mistakes import exported

OPTIONS = Options(steps=False)
_MATHEMATICS = r"=.*\\(frac|sum|int|log|exp|left|cdot)"


def changes(git: list[str]) -> Iterator[tuple[str, str]]:
    """Each commit with each document whose mathematics it alters."""
    log = [
        "log",
        "--no-merges",
        "--no-renames",
        "--diff-filter=M",
        "-G",
        _MATHEMATICS,
        "--name-only",
        "--format=%x00%H",
    ]
    listed = subprocess.check_output([*git, *log, "--", *(f"*{one}" for one in SUFFIXES)], encoding="utf-8")
    for commit, *paths in (filter(None, record.splitlines()) for record in listed.split("\0")[1:]):
        yield from ((commit, path) for path in paths)


def replayed(clones: Path, repository: str, git: list[str], commit: str, path: str, pool: Pool) -> list[Result]:
    """The results of the steps that the change touches."""
    with exported(clones, repository, f"{commit}^", path) as file:
        commit_all(file.parents[len(Path(path).parts) - 1])
        file.write_bytes(subprocess.check_output([*git, "show", f"{commit}:{path}"]))
        formulas = since("HEAD", [file], find_formulas([file], OPTIONS, pool), OPTIONS, pool)
    return [one for formula in formulas for one in formula if isinstance(one, Result) and one.old_latex]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edits", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("clones", type=Path)
    parser.add_argument("repositories", nargs="+")
    request = parser.parse_args()
    tally: Counter[str] = Counter()
    with Pool(usual_cache()) as pool:
        for repository in request.repositories:
            git = [
                "git",
                "-c",
                "core.quotePath=false",
                "-C",
                str(request.clones / repository.replace("/", "+") / "repo"),
            ]
            every = list(changes(git))
            for commit, path in Random(request.seed).sample(every, min(request.edits, len(every))):
                tally["edits"] += 1
                for result in replayed(request.clones, repository, git, commit, path, pool):
                    said = [("finding", one) for one in result.checks if one.history]
                    said += [("warning", one) for one in result.warnings if one.code == "proof-lost"]
                    tally.update(kind for kind, _ in said)
                    for kind, one in said:
                        print(f"{kind}: {repository} {commit[:8]} {path}:{one.line} [{one.code}] {one.message}")
                    for label, latex in (("was", result.old_latex), ("now", result.latex)) if said else ():
                        print(f"    {label}", *latex.split(), flush=True)
    print(dict(tally))


if __name__ == "__main__":
    main()
