"""`Result.to_code` and `--format numpy`. What is written is compared with a formula that it was not written from."""

import ast
import json
from pathlib import Path

import numpy as np
import pytest

import eqverify
from eqverify.code.writing import dialects

ANSWERS = [json.loads(line) for line in (Path(__file__).parent / "answers.jsonl").read_text("utf-8").splitlines()]
GRADIENTS = ["4-5", "4-6", "4-18", "4-23"]


def derived(case):
    context = {"given": case["given"], "define": case["define"], "solve_for": case.get("for", ()), "timeout": 120}
    return eqverify.derive(case["expression"], **context)


def loaded(module):
    exec(module, space := {})
    return space["f"]


def body(expression, **context):
    """The statements of `f`, less its docstring."""
    function = ast.parse(eqverify.derive(expression, timeout=120, **context).to_code()).body[-1]
    return [ast.unparse(statement) for statement in function.body[1:]]


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: case["id"])
def test_the_code_computes_the_textbooks_answer(case):
    function = loaded(derived(case).to_code())
    eqverify.compare(function, case["textbook"], given=case["given"], define=case["define"], timeout=120).require()


@pytest.mark.parametrize("entry", GRADIENTS)
def test_the_code_computes_the_books_gradient_without_a_loop(entry):
    module = eqverify.derive(entry, timeout=120).to_code()
    eqverify.compare(loaded(module), entry, timeout=120).require()
    assert not any(isinstance(node, ast.For | ast.comprehension) for node in ast.walk(ast.parse(module)))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (r"\mathbf{A}^{-1} \mathbf{b}", "np.linalg.solve(A, b)"),
        (r"\frac{1}{n} \sum_{i=1}^n x_i", "np.mean(x)"),
        (r"\log \sum_{i=1}^n e^{x_i}", "np.logaddexp.reduce(x, axis=-1)"),
        (r"\log(1 + e^x)", "np.logaddexp(0, x)"),
        (r"\log \det \mathbf{A}", "np.linalg.slogdet(A)[1]"),
        (r"\operatorname{tr}(\mathbf{A} \mathbf{B})", "np.sum(A * B.T)"),
        (r"\sum_{j=1}^n \sum_{k=1}^d A_{ijk} B_{jkl}", "np.einsum('ijk,jkl->il', A, B)"),
    ],
)
def test_it_is_what_a_person_would_write(expression, expected):
    assert body(expression) == [f"return {expected}"]


def test_definitions_become_local_variables():
    define = [r"\mu = \frac{1}{n} \sum_{j=1}^n x_j", r"v = \frac{1}{n} \sum_{j=1}^n (x_j - \mu)^2"]
    lines = ["mu = np.mean(x)", "v = np.mean((x - mu) ** 2)", "return (x - mu) / np.sqrt(v)"]
    assert body(r"\frac{x_i - \mu}{\sqrt{v}}", define=define) == lines


def test_cases_and_written_out_matrices():
    latex = r"\begin{pmatrix} a & 1 \\ 0 & b \end{pmatrix} \begin{cases} a & a > b \\ 2 & \text{otherwise} \end{cases}"
    function = loaded(eqverify.derive(latex).to_code())
    assert np.array_equal(function(a=3.0, b=1.0), [[9, 3], [0, 3]])
    assert np.array_equal(function(a=1.0, b=3.0), [[2, 2], [0, 6]])


def test_names_reach_the_code_only_as_free_identifiers():
    [line] = body(r"\text{import} \cdot \text{np} \cdot \text{os.system} \cdot \exp(\lambda)")
    assert line == "return import_ * np_ * os_system * np.exp(lamda)"


def test_code_that_disagrees_is_not_handed_out(monkeypatch):
    monkeypatch.setitem(dialects._TABLE, "cos", ("np.sin({})", None))
    with pytest.raises(eqverify.InputError, match="could not be confirmed"):
        eqverify.derive(r"\frac{d}{dx} \sin x").to_code()


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (lambda: eqverify.derive(r"\frac{d}{dx} g(x)", given=r"g : \mathbb{R} \to \mathbb{R}"), "not defined"),
        (lambda: eqverify.derive(r"\frac{x}{"), "never closed"),
        (lambda: eqverify.check("x = x"), "no answer"),
    ],
)
def test_what_cannot_be_written_says_why(result, words):
    with pytest.raises(eqverify.InputError, match=words):
        result().to_code()


def test_the_command_prints_the_same_module(verify):
    for library in ("numpy", "torch"):
        run = verify("derive", r"\frac{d}{dx} \tanh x", "--format", library)
        assert (run.code, run.out) == (0, eqverify.derive(r"\frac{d}{dx} \tanh x").to_code(library))


def test_the_command_writes_nothing_without_an_answer(verify, tmp_path):
    run = verify("derive", r"\frac{x}{", "--format", "numpy", "--output", "f.py")
    assert (run.code, run.out, (tmp_path / "f.py").exists()) == (2, "", False) and "never closed" in run.err
