import io
import json

import pytest

from eqverify.options import Options
from eqverify.report import Report, write
from eqverify.results import Check, Result
from eqverify.runs.documents import check_formulas, gathered
from eqverify.runs.outcomes import unfinished
from eqverify.workers import Lost, Pool

FALSE = r"\[ (a+b)^2 = (a+b)(a+b) = a^2 - 2ab + b^2 \]"


def test_what_two_roots_share_is_reported_once(verify, tmp_path):
    for name in ("paper.tex", "preprint.tex"):
        (tmp_path / name).write_text(r"\documentclass{article}\begin{document}\input{body}\input{gone}\end{document}")
    (tmp_path / "body.tex").write_text(FALSE)
    run = verify("doc", ".", "--format", "json", "--jobs", "1")
    assert [(result["file"], result["status"]) for result in run.results] == [
        ("body.tex", "fail"),
        ("paper.tex", "error"),
        ("preprint.tex", "error"),
    ]


def test_of_two_verdicts_on_a_formula_the_failure_is_kept():
    passed, failed = (Result("a.tex:1:1", status, latex="x", file="a.tex") for status in ("pass", "fail"))
    assert list(check_formulas(gathered([passed, failed, passed]), Options(), Pool())) == [failed]


def test_the_summary_names_what_was_not_read(verify, tmp_path):
    (tmp_path / "a.tex").write_text("$1 + 1 = 2$\n\\begin{strange} x^2 = y \\end{strange}")
    (tmp_path / "b.rst").write_text(".. math:: 1 + 1 = 3")
    (tmp_path / "c.rst").write_text("No formula.")
    run = verify("doc", ".")
    assert "Not read: a.tex:2, b.rst\n" in run.out
    assert "the environment strange seems to hold mathematics" in run.out
    assert run.code == 0


def test_a_lost_document_is_no_success():
    lost = unfinished(Result("a.tex", "skipped", file="a.tex"), Lost("worker-died", "it died"))
    report = Report("doc", [lost])
    assert [report.counts_against(result) for result in report] == [True]
    assert (report.exit_code, report.tally.unread) == (3, ["a.tex"])


def test_an_interrupted_run_leaves_whole_json():
    def results():
        yield Result("first", "pass", (Check("claim", "proved"),))
        raise SystemExit(143)

    with pytest.raises(SystemExit):
        write(Report("batch", results()), stream := io.StringIO(), "json")
    written = json.loads(stream.getvalue())
    assert (len(written["results"]), written["summary"]["interrupted"]) == (1, True)


def test_sarif_places_start_from_the_repository(verify, tmp_path):
    (tmp_path / "paper/.git").mkdir(parents=True)
    (tmp_path / "paper/a.md").write_text("So $2 + 2 = 5$.")
    [run] = json.loads(verify("doc", "paper", "--format", "sarif").out)["runs"]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "a.md"
    assert 4 < place["region"]["startColumn"] < place["region"]["endColumn"] <= 14
    assert run["tool"]["driver"]["rules"][0]["help"]["text"].startswith("The statement is false.")


def test_a_batch_s_misspelt_key_is_warned_of(verify):
    line = json.dumps({"claim": "|x| = x", "givens": ["x > 0"], "topic": "signs"})
    [result] = verify("check", "--batch", "-", "--format", "json", stdin=line).results
    assert [warning["message"] for warning in result["warnings"]] == [
        'the key "givens" is ignored; did you mean "given"?'
    ]


@pytest.mark.parametrize(("passing", "code"), [(0, 3), (1, 0)])
def test_steps_lost_to_dying_workers_are_no_success_if_they_outnumber_the_rest(passing, code):
    lost = unfinished(Result("a.tex:1:1", "skipped", file="a.tex", latex="x"), Lost("worker-died", "it died"))
    report = Report("doc", [lost, *[Result("a.tex:2:1", "pass", (Check("claim", "proved"),))] * passing])
    assert (len(list(report)), report.exit_code) == (1 + passing, code)
