import json
import os
import signal
import subprocess
import sys

import pytest

VERIFY = [sys.executable, "-m", "eqverify"]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["-x + x = 0"], 0),
        (["1 = 2"], 1),
        (["1 = (2"], 2),
        (["x = 5", "--given", "x > 1", "--given", "x < 0"], 3),
        ([r"\ln 2 \approx 0.693", "--require", "proved"], 3),
    ],
)
def test_exit_codes(verify, words, code):
    assert verify("check", *words).code == code


def test_a_caret_marks_unreadable_input(verify):
    assert "│ 1 + \\nonsense = 2\n    │     ^^^^^^^^^\n" in verify("check", r"1 + \nonsense = 2").out


def test_a_bad_line_costs_that_line_alone(verify):
    lines = [
        '{"id": "a", "claim": "1 = 1", "other": 0}',
        "",
        "{not json",
        '{"claim": 3}',
        r'{"claim": "\frac12 = 0.5"}',
    ]
    run = verify("check", "--batch", "-", "--format", "json", stdin="\n".join([*lines, '{"claim": "1 = 2"}']))
    outline = [(result["id"], result["line"], result["status"]) for result in run.results]
    assert outline == [("a", 1, "pass"), ("3", 3, "error"), ("4", 4, "error"), ("5", 5, "error"), ("6", 6, "fail")]
    assert "double" in run.results[3]["checks"][0]["message"]
    assert run.code == 2


def test_json_is_the_same_for_any_jobs_and_hash_seed(verify):
    claims = ["(a + b + c)^2 = a^2 + b^2 + c^2", "(AB)^T = A^T B^T", r"\sum_{i=1}^n (x_i + y) = n y + \sum_{j=1}^n x_j"]
    batch = "\n".join(json.dumps({"claim": claim}) for claim in claims)
    runs = [
        verify(
            "check",
            "--batch",
            "-",
            "--format",
            "json",
            "--jobs",
            n,
            stdin=batch,
            env=os.environ | {"PYTHONHASHSEED": n},
        )
        for n in "12"
    ]
    assert [result["status"] for result in runs[0].results] == ["fail", "fail", "pass"]
    assert runs[0].out == runs[1].out


def test_a_students_gradient_against_the_book(verify):
    claim = r"\frac{\partial}{\partial \theta_j} J(\boldsymbol{\theta})"
    claim += r" = -\frac1m \sum_{i=1}^m (y^{(i)} - \hat{p}^{(i)}) x_j^{(i)}"
    assert verify("check", claim, "--uses", "4-17", "--require", "proved").code == 0


def test_an_entrys_id_serves_derive(verify):
    [result] = verify("derive", "4.5", "--format", "json").results
    assert verify("check", rf"\rhs{{4-5}} = {result['answer']}", "--uses", "4-5").code == 0
    assert r"\partial" not in result["answer"]


def test_an_unknown_id_gets_the_nearest(verify):
    run = verify("eq", "4-188")
    assert (run.code, run.out) == (2, "")
    assert "nearest: 4-18" in run.err


def test_output_is_left_whole_when_the_run_fails(verify, tmp_path):
    (tmp_path / "out").write_text("old")
    assert verify("check", "--batch", "missing", "--output", "out").code == 2
    assert (tmp_path / "out").read_text() == "old"


def test_a_closed_pipe_is_silent():
    process = subprocess.Popen([*VERIFY, "list"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_an_interrupt_leaves_no_process(tmp_path):
    (tmp_path / "many").write_text('{"claim": "1 = 1"}\n' * 100_000)
    command = [*VERIFY, "check", "--batch", tmp_path / "many"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_an_include_loop_is_refused_and_the_rest_is_checked(verify, tmp_path):
    (tmp_path / "loop.tex").write_text("\\input{loop}\n$1 + 1 = 2$\n")
    run = verify("doc", "loop.tex", "--format", "json")
    assert ([result["status"] for result in run.results], run.code) == (["error", "pass"], 2)
