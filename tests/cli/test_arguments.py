import pytest

from eqverify.cli.arguments import parse


def test_latex_may_start_with_a_minus_sign():
    request = parse(["check", "--given", "-1<x", "-x=-x", "--define", "--y=1", "--format=json"])
    assert (request.latex, request.given, request.define, request.format) == ("-x=-x", ["-1<x"], ["--y=1"], "json")


@pytest.mark.parametrize(
    "words",
    [
        "check",
        "check x=x --batch f",
        "check x=x --gven y",
        "all --jobs 0",
        "all --timeout nan",
        "all --watch --format html",
        "",
    ],
)
def test_wrong_usage_exits_2(words, capsys):
    with pytest.raises(SystemExit) as stop:
        parse(words.split())
    assert stop.value.code == 2
    assert "usage:" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["all", "eq", "list", "diff", "check", "derive", "doc"])
def test_each_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit):
        parse([command, "--help"])
    assert f"examples:\n  verify {command}" in capsys.readouterr().out
