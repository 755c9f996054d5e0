"""Count the mistakes that are found of those that authors made and later fixed, and list every report to be read.

usage: python -m benchmarks.mistakes [--whole] CLONES CASES.jsonl...

CLONES holds each repository that a case points into, as OWNER+NAME/repo. A case with a `fix` is a mistake: it is found
if it is refuted or warned of within a line of its place, and is not after the fix. Steps do not depend on one another,
so only those at the place are checked, unless --whole asks for all of the file. Any other case is a whole paper.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tarfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from eqverify.document.placing import Site
from eqverify.options import Options
from eqverify.results import Result
from eqverify.runs.documents import Formula, check_formulas, find_formulas
from eqverify.workers import Pool, usual_cache

OPTIONS = Options(steps=False)
EVERYWHERE = (1, 10**9)
Case = dict[str, Any]


@contextmanager
def exported(clones: Path, repository: str, commit: str, path: str) -> Iterator[Path]:
    """The file as it was, and for LaTeX the repository's other sources too."""
    git = ["git", "-C", str(clones / repository.replace("/", "+") / "repo")]
    names = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", commit], encoding="utf-8").split("\0")
    sources = (".tex", ".sty", ".cls") if path.endswith(".tex") else ()
    wanted = [f":(literal){name}" for name in names if name == path or name.endswith(sources)]
    archive = subprocess.check_output([*git, "archive", commit, *wanted])
    with TemporaryDirectory() as home, tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(home, filter="data")
        yield Path(home, path)


def is_at(formula: Formula, path: Path, lines: Sequence[int]) -> bool:
    blank = formula[0].blank if isinstance(formula[0], Site) else formula[0]
    first = blank.line or 0
    last = first + blank.latex.count("\n")
    return Path(blank.file or "").name == path.name and first <= lines[1] + 1 and last >= lines[0] - 1


def reports(results: Sequence[Result], lines: Sequence[int] = EVERYWHERE) -> Iterator[tuple[str, str]]:
    for result in results:
        refuted = [("refuted", one, one.hint) for one in result.checks if one.verdict == "refuted"]
        for kind, one, words in (*refuted, *(("warned", one, one.message) for one in result.warnings)):
            if one.line and lines[0] - 1 <= one.line <= lines[1] + 1:
                latex = " ".join((result.expanded or result.latex).split())
                yield kind, f"{Path(result.file or '').name}:{one.line} [{one.code}] {words} :: {latex}"


def checked(clones: Path, case: Case, commit: str, lines: Sequence[int], pool: Pool) -> list[Result]:
    with exported(clones, case["repo"], commit, case["path"]) as path:
        formulas = [one for one in find_formulas([path], OPTIONS, pool) if is_at(one, path, lines)]
        return list(check_formulas(formulas, OPTIONS, pool))


def mistake(clones: Path, case: Case, pool: Pool, *, whole: bool) -> tuple[str, list[Result]]:
    before = checked(clones, case, case["before"], EVERYWHERE if whole else case["lines"], pool)
    found = Counter(kind for kind, _ in reports(before, case["lines"]))
    after = checked(clones, case, case["fix"], case["lines_after"], pool) if found else []
    gone = found - Counter(kind for kind, _ in reports(after, case["lines_after"]))
    outcome = min(gone, default="missed")
    print(f"{outcome}: {case['repo']} {case['path']}:{case['lines'][0]}: {case['what']}", flush=True)
    return outcome, before


def paper(clones: Path, case: Case, pool: Pool) -> list[Result]:
    with exported(clones, case["repo"], case["commit"], str(Path(case["root"], case["main"][0]))) as path:
        start = time.perf_counter()
        results = list(check_formulas(find_formulas([path], OPTIONS, pool), OPTIONS, pool))
    verdicts = Counter(check.verdict for result in results for check in result.checks)
    print(f"{case['repo']}: {case['kb']} KB in {time.perf_counter() - start:.0f} s: {dict(verdicts)}", flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("clones", type=Path)
    parser.add_argument("cases", nargs="+", type=Path)
    request = parser.parse_args()
    outcomes: Counter[str] = Counter()
    seen: set[tuple[str, str]] = set()
    with Pool(usual_cache()) as pool:
        for line in (line for path in request.cases for line in path.read_text("utf-8").splitlines()):
            if "fix" in (case := json.loads(line)):
                outcome, results = mistake(request.clones, case, pool, whole=request.whole)
                outcomes[outcome] += 1
            else:
                results = paper(request.clones, case, pool)
            for kind, text in reports(results):
                # One file may be met at several commits, where its lines have moved.
                if (key := (kind, text.partition(" ")[2])) not in seen:
                    seen.add(key)
                    print(f"    {kind} {text}", flush=True)
    print("mistakes:", dict(outcomes), "reports:", dict(Counter(kind for kind, _ in seen)))


if __name__ == "__main__":
    main()
