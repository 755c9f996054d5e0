"""The SymPy form and the second reading, against the LaTeX."""

from dataclasses import replace

import pytest

from eqverify.catalogue import transcription
from tests.catalogue.helpers import QUIET, verified


def entry(latex, form):
    return f"[[equation]]\nid = 'a'\nlatex = '''{latex}'''\nsympy = '''{form}'''\n"


def transcribed(latex, form):
    (check,) = [check for check in verified(entry(latex, form)).checks if check.kind == "transcription"]
    return check


FORMS = [
    (r"f(x) = \frac{1}{1 + e^{-x}}", "exp(x) / (1 + exp(x))", "1 / (1 + exp(x))"),
    (r"f(x) = x^2", "Eq(f(x), x*x)", "Eq(f(-2*x), x*x)"),
    (r"(a + b)^2 = a^2 + 2ab + b^2", "Eq((a + b)**2, a**2 + 2*a*b + b**2)", "Eq((a + b)**2, a**2 + b**2)"),
    (r"2x = x + x = 3x - x", "[Eq(2*x, x + x), Eq(x + x, 3*x - x)]", "(2*x, x + x, 3*x - x, 2*x)"),
    (r"x^2 \ge 0", "0 <= x**2", "x**2 > 0"),
    (r"\hat{y} = \lambda \beta_1 + 0.1", "lamda*beta[1] + Rational(1, 10)", "lamda*beta_2 + 0.1"),
    (r"L = \sum_{i=1}^m x_j^{(i)} w_j", "w[j] * Sum(x[k, j], (k, 1, m))", "w[j] * Sum(x[k, j], (k, 0, m))"),
    (r"L = \sum_{i=1}^m \sum_{j=1}^i a_j", "Sum(a[j], (j, 1, i), (i, 1, m))", "Sum(a[i], (j, 1, i), (i, 1, m))"),
    (r"\mathbf{C} = (\mathbf{A} \mathbf{B})^T", "B.T * A.T", "A.T * B.T"),
    (r"q = \mathbf{x}^T \mathbf{A}^{-1} \mathbf{x}", "x.dot(A.inv() * x)", "x.T * A * x"),
    (r"r = \|\mathbf{x}\|_1", "x.norm(1)", "x.norm()"),
    (r"y = \max(x, 0)", "Piecewise((x, x > 0), (0, True))", "Piecewise((x, x > 1), (0, True))"),
    (r"y = \frac{d^2}{dx^2} x^4", "diff(x**4, x, 2)", "diff(x**4, x)"),
    (r"y = \sin x", "Eq(y, sin(x))", "Eq(sin(x), sin(x))"),
    (r"y = 0.12345678901234567891 x", "0.12345678901234567891*x", "0.12345678901234567892*x"),
    (r"s = \sum_{i=1}^n x_i + \|\mathbf{x}\|", "Sum(x[i], (i, 1, n)) + x.norm()", "Sum(x[i], (i, 1, x)) + x.norm(x)"),
    (r"y = \log_2 x", "log(x, 2)", "log(x)"),
]


@pytest.mark.parametrize(("latex", "right", "wrong"), FORMS)
def test_a_form_agrees_only_if_it_means_the_same(latex, right, wrong):
    assert transcribed(latex, right).verdict in ("proved", "tested")
    assert transcribed(latex, wrong).verdict == "refuted"


def test_a_side_that_is_nowhere_defined_differs_from_one_that_is():
    assert transcribed(r"y = \sqrt{-2}\, x", "sqrt(2) * x").verdict == "refuted"


def test_a_name_that_the_latex_lacks_is_pointed_out():
    assert "no z; its symbols are x, y" in transcribed("y = 2x", "2*z").hint


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("__import__('pathlib').Path(r'MARK').touch()", "never run"),
        ("open(r'MARK', 'w')", "never run"),
        ("x.__class__", "never run"),
        ("[x for x in y]", "never run"),
        ("(lambda: x)()", "never run"),
        ("exit()", "calls exit"),
        ("x^2", "**"),
        ("x +", "not an expression"),
        ("x) + (x", "not an expression"),
        ("Sum(x)", "calls Sum"),
        ("-" * 200 + "x", "limit of 100"),
        ("Eq(y)", "calls Eq"),
        ("[]", "states nothing"),
        ("...", "states nothing"),
    ],
)
def test_a_form_that_is_not_mathematics_is_an_error_and_is_never_run(form, cause, tmp_path):
    check = transcribed("y = 2x", form.replace("MARK", str(tmp_path / "ran")))
    assert (check.verdict, check.line) == ("error", 4)
    assert cause in check.message
    assert not list(tmp_path.iterdir())


def test_the_second_reading_agrees_on_decorated_symbols():
    latex = r"L = -y^{(i)} \log\left(\hat{p}_k\right) + \cfrac{\gamma (1 - d)}{\text{total}}"
    result = verified(f"[[equation]]\nid = 'a'\nlatex = '{latex}'", options=replace(QUIET, second_reading=True))
    assert [(check.kind, check.verdict) for check in result.checks] == [("second-reading", "proved")]
    assert result.status == "skipped"


def test_a_second_reading_that_disagrees_is_only_a_warning(monkeypatch):
    monkeypatch.setattr(transcription, "second_reading", lambda latex: "3*a")
    result = verified(entry("x + x = 2x", "2*x"), options=replace(QUIET, second_reading=True))
    assert (result.status, [warning.code for warning in result.warnings]) == ("pass", ["second-reading"])


def test_pasted_unicode_gives_the_clean_formulas_result():
    options = replace(QUIET, second_reading=True)
    clean = verified(entry(r"y = 2 \times \theta x^2 - \theta_0", "2*theta*x**2 - theta_0"), options=options)
    pasted = verified(entry("y = 2 × θx² − θ₀", "2*theta*x**2 − theta_0"), options=options)
    assert [(check.kind, check.verdict) for check in clean.checks] == [
        ("transcription", "proved"),
        ("second-reading", "proved"),
    ]
    assert pasted.checks == clean.checks
