"""Run the trials, and print the counts. Exits 1 if any verdict is wrong."""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator

from eqverify import workers
from eqverify.options import Options

from .identities import Claim
from .trial import FAMILIES, Outcome


def _show(what: str, seed: int, claim: Claim) -> None:
    """As a line that `verify check --batch` reads."""
    print(json.dumps({"id": f"seed {seed}, {what}", "claim": claim.latex, "given": claim.givens}), flush=True)


def _table(title: str, family: str, counts: Counter[tuple[str, str]]) -> None:
    kinds = sorted({kind for _, kind in counts})
    print(f"\n{title:<26}" + "".join(f"{kind:>15}" for kind in kinds))
    for topic in (*FAMILIES[family], "all"):
        print(f"  {topic:<24}" + "".join(f"{counts[topic, kind]:>15}" for kind in kinds))


def _outcomes(seeds: range, family: str, jobs: int | None) -> Iterator[object]:
    tasks = (workers.Task("benchmarks.soundness.trial:trial", (seed, family)) for seed in seeds)
    with workers.Pool() as pool:
        yield from pool.run(tasks, Options(jobs=jobs))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soundness", description=__doc__)
    parser.add_argument("--pairs", type=int, default=10_000, help="how many true identities, each with a mutant")
    parser.add_argument("--family", choices=FAMILIES, default="algebra", help="what the claims are about")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, help="worker processes")
    parser.add_argument("--misses", action="store_true", help="also list true claims not proved, false not refuted")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.pairs)
    counts: dict[str, Counter[tuple[str, str]]] = {"true": Counter(), "false": Counter(), "prover": Counter()}
    faults = 0
    for seed, outcome in zip(seeds, _outcomes(seeds, arguments.family, arguments.jobs), strict=True):
        if (done := seed - seeds.start) % 500 == 499:
            print(f"{done + 1} of {len(seeds)} pairs", file=sys.stderr, flush=True)
        if not isinstance(outcome, Outcome):
            print(f"seed {seed} was lost: {outcome}", flush=True)
            faults += 1
            continue
        for name, counter in counts.items():
            counter.update((topic, getattr(outcome, name)) for topic in (outcome.pair.topic, "all"))
        for what, claim in outcome.faults:
            _show(f"WRONG: {what}", seed, claim)
            faults += 1
        if arguments.misses and outcome.true != "proved":
            _show(f"true, {outcome.true}", seed, outcome.pair.true)
        if arguments.misses and outcome.false != "refuted":
            _show(f"false, {outcome.false}", seed, outcome.pair.false)
    _table("True identities", arguments.family, counts["true"])
    _table("False mutants", arguments.family, counts["false"])
    _table("The prover, on the mutants", arguments.family, counts["prover"])
    print(f"\n{faults} wrong in {len(seeds)} pairs")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
