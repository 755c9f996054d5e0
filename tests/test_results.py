import pytest

from eqverify.results import Check, status_of


def checks(text):
    """`!` marks the printed form of an erratum, and `kind:` a kind other than claim."""
    for word in text.split():
        kind, _, verdict = word.lstrip("!").rpartition(":")
        yield Check(kind or "claim", verdict, misprint=word[0] == "!")


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [
        ("", "skipped"),
        ("transcription:proved", "skipped"),
        ("transcription:refuted", "fail"),
        ("proved tested", "pass"),
        ("proved second-reading:refuted", "pass"),
        ("proved undecided", "undecided"),
        ("undecided error", "error"),
        ("error refuted", "fail"),
        ("!refuted !proved correction:proved", "erratum"),
        ("!proved correction:proved", "fail"),
        ("!refuted correction:refuted", "fail"),
        ("!undecided correction:proved", "undecided"),
        ("!refuted correction:undecided", "undecided"),
    ],
)
def test_status(verdicts, status):
    assert status_of(checks(verdicts)) == status


def test_stricter_readings():
    assert status_of(checks("!refuted correction:proved"), strict=True) == "fail"
    assert status_of(checks("proved tested"), require_proof=True) == "undecided"
