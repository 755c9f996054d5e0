"""Puts to the engine each well-known formula that is a claim, and not a definition."""

from collections import Counter

import eqverify
from eqverify.verdict.steps.lints.known.library import library


def main():
    verdicts = Counter()
    for known in library():
        for latex in known.spellings if known.given is not None else ():
            verdict = eqverify.check(latex, given=known.given, timeout=30).checks[0].verdict
            verdicts[verdict] += 1
            if verdict not in ("proved", "tested"):
                print(f"  {verdict}: {latex}")
    print(dict(verdicts))
    return 1 if verdicts["refuted"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
