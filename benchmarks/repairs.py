"""How many false claims get a repair, and whether each repair passes when it is checked afresh."""

import json
from pathlib import Path

import eqverify

CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"


def main():
    for name in ("gradients", "errata", "models"):
        cases = map(json.loads, (CASES / f"{name}.jsonl").read_text("utf-8").splitlines())
        false = [case for case in cases if case["expect"] == "refuted"]
        offered = passing = 0
        for case in false:
            context = {"given": case["given"], "define": case["define"], "timeout": 60}
            checks = eqverify.check(case["claim"], **context).checks
            if repair := next((check.suggestion for check in checks if check.suggestion), None):
                offered += 1
                passing += eqverify.check(repair, **context).status == "pass"
            else:
                print(f"  no repair: {case['id']}")
        print(f"{name}: {len(false)} false claims, {offered} repaired, {passing} of those pass")


if __name__ == "__main__":
    main()
