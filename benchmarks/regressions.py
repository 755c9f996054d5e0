"""Plant slips in the steps of papers that hold, and count what `--since` reports; then edits that keep the meaning.

usage: python -m benchmarks.regressions [--slips N] [--rewordings N] [--seed N] MAIN.tex...

The kinds take turns, and each edit goes to a step drawn from all the papers. An edit after which the step is still
proved, such as a sign before 0, was no slip: it is listed, and another is drawn. A slip counts only if its own
formula is reported, so the steps that rest on it are left as they were. After a rewording all are checked.
"""

from __future__ import annotations

import argparse
from collections import Counter
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from random import Random

from eqverify.document.placing import Site
from eqverify.options import Options
from eqverify.report.model import holds
from eqverify.results import Result
from eqverify.runs.documents import Formula, check_formulas, find_formulas
from eqverify.runs.regressions import since
from eqverify.workers import Pool, usual_cache

from .editing import REWORDINGS, SLIPS, Side, committed_copy, drawn, holding_sides

OPTIONS = Options(steps=False)


def covers(formula: Formula, side: Side) -> bool:
    sites = [one for one in formula if isinstance(one, Site) and Path(one.formula.source.file) == side.file]
    return any(start <= side.start <= end for start, end in (one.span(0, len(one.step.latex)) for one in sites))


def counts(main: Path, pool: Pool, old: list[Formula], only: Side | None = None) -> Counter[str]:
    new = find_formulas([main], OPTIONS, pool)
    if only and len(new) == len(old):
        new = [now if covers(was, only) else was for was, now in zip(old, new, strict=True)]
    results: list[Result] = list(check_formulas(since("HEAD", [main], new, OPTIONS, pool), OPTIONS, pool))
    checks = [check for result in results for check in result.checks]
    return Counter(
        finding=sum(check.history is not None for check in checks),
        warning=sum(warning.code == "proof-lost" for result in results for warning in result.warnings),
        holding=sum(map(holds, checks)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--slips", type=int, default=100)
    parser.add_argument("--rewordings", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("papers", nargs="+", type=Path)
    request = parser.parse_args()
    random = Random(request.seed)
    with ExitStack() as stack, Pool(usual_cache()) as pool:
        papers = [stack.enter_context(committed_copy(paper)) for paper in request.papers]
        homes = {side: paper for paper in papers for side in holding_sides(paper, OPTIONS, pool)}
        old = {paper: find_formulas([paper], OPTIONS, pool) for paper in papers}
        holding = {paper: counts(paper, pool, old[paper])["holding"] for paper in papers}
        for table, wanted in ((SLIPS, request.slips), (REWORDINGS, request.rewordings)):
            tally: Counter[str] = Counter()
            for kind in cycle(table):
                if tally.total() == wanted:
                    break
                if edit := drawn(table, kind, list(homes), random):
                    with edit.made():
                        paper = homes[edit.side]
                        found = counts(paper, pool, old[paper], edit.side if table is SLIPS else None)
                    outcome = "finding" if found["finding"] else "warning" if found["warning"] else "nothing"
                    if table is SLIPS and outcome == "nothing" and found["holding"] >= holding[paper]:
                        print(f"still holds: {edit}", flush=True)
                        continue
                    tally[outcome] += 1
                    print(f"{outcome}: {edit}", flush=True)
            print("slips:" if table is SLIPS else "rewordings:", dict(tally), flush=True)


if __name__ == "__main__":
    main()
