"""Claims with model-labelled verdicts, from `cases/`, through the Python API."""

import json
from pathlib import Path

import pytest

import eqverify

CASES = [
    pytest.param(case, id=f"{path.stem}/{case['id']}")
    for path in sorted((Path(__file__).parent / "cases").glob("*.jsonl"))
    for case in map(json.loads, path.read_text("utf-8").splitlines())
]
STATUSES = {
    "proved": ["pass"],
    "holds": ["pass"],
    "refuted": ["fail"],
    "refused": ["error"],
    "undecided": ["undecided"],
    "not-passed": ["fail", "undecided"],
}


@pytest.mark.parametrize("case", CASES)
def test_verdict(case):
    context = {"given": case["given"], "define": case["define"], "timeout": 120}
    result = eqverify.check(case["claim"], **context)
    assert result.status in STATUSES[case["expect"]], str(result)
    for check in result.checks:
        assert check.verdict == "proved" or case["expect"] != "proved"
        assert not check.suggestion or eqverify.check(check.suggestion, **context).status == "pass"
