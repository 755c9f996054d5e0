"""Input past the limits, and faults of the machine, through the real command."""

import json
import os

import pytest

resource = pytest.importorskip("resource")

UNCACHED = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
"""A cap on the size of files would cut compiled modules short too."""
CLAIMS = [
    ({"claim": "(" * 101 + "x" + ")" * 101 + " = x"}, "error", "100 deep"),
    ({"claim": "x + " * 30_000 + "x = x"}, "error", "100 KB"),
    ({"claim": "x = x" + " " * 200_000 + "+ 1"}, "error", "100 KB"),
    ({"claim": "x = 1", "given": ["x = 1" + " " * 200_000 + "+ 1"]}, "error", "100 KB"),
    ({"claim": r"\def\a{\a\a} \a = 1"}, "error", "macro loop"),
    ({"claim": "a = 1", "define": ["a = b + 1", "b = a + 1"]}, "error", "circular"),
    ({"claim": "9^{9^{9^9}} = 1"}, "undecided fail", ""),
    ({"claim": r"\sum_{k=1}^{10^{12}} \sin(k^2) = 1"}, "undecided fail", ""),
]


def capped(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def test_hard_input_ends_by_itself_within_two_gigabytes(verify):
    batch = "\n".join(json.dumps(record) for record, _, _ in CLAIMS)
    words = "check", "--batch", "-", "--format", "json", "--jobs", 1, "--timeout", 120
    run = verify(*words, stdin=batch, preexec_fn=capped(resource.RLIMIT_AS, 2 << 30))
    for result, (_, statuses, cause) in zip(run.results, CLAIMS, strict=True):
        [check] = result["checks"]
        assert result["status"] in statuses.split() and cause in check["message"] and not check["timed_out"], check


def test_a_write_that_fails_half_way_leaves_the_old_report(verify, tmp_path):
    (tmp_path / "out").write_text("old")
    run = verify(
        "list", "--format", "json", "--output", "out", preexec_fn=capped(resource.RLIMIT_FSIZE, 10_000), env=UNCACHED
    )
    assert (run.code, run.err) == (2, "error: out: cannot write the file: file too large\n")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_closed_streams(verify):
    assert verify("list", preexec_fn=lambda: os.close(1)).code == 0
    run = verify("check", "--batch", "-", preexec_fn=lambda: os.close(0))
    assert (run.code, run.err) == (2, "error: <stdin>: standard input is closed\n")
