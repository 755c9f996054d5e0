"""`--format latex`: it fits a slide, compiles, and is still true when it is read back."""

import subprocess

import pytest

import eqverify
from eqverify.report.breaking import broken, width

RIDGE = r"\arg\min_{\mathbf{w}} \|\mathbf{X}\mathbf{w} - \mathbf{y}\|^2 + \lambda \|\mathbf{w}\|^2"
SLIDE = r"\documentclass[11pt]{article}\usepackage{amsmath,amssymb}\setlength{\textwidth}{108mm}\allowdisplaybreaks"


def document(body):
    return f"{SLIDE}\n\\begin{{document}}\n{body}\\end{{document}}\n"


def verdicts(run):
    return [check["verdict"] for result in run.results for check in result["checks"]]


def test_each_step_has_its_reason(verify):
    words = "derive", RIDGE, r"--given=\lambda > 0"
    steps = verify(*words, "--format=json").results[0]["checks"][0]["steps"]
    latex = verify(*words, "--format=latex").out
    assert latex.count(r"\begin{align*}") == 1
    assert latex.count(r"\tag*") == len(steps)
    assert r"\text{where} \ \lambda > 0" in latex


def test_a_property_is_not_stated_without_its_definitions(verify):
    latex = verify("eq", "6-3", "--format=latex").out
    assert "Entropy" in latex
    assert r"H_i = \log_2(n)" not in latex


def test_a_long_line_is_broken_between_terms():
    latex = " + ".join(rf"\frac{{a_{n} + b}}{{c}} x^{n}" for n in range(9))
    rows = broken(latex, 15)
    assert len(rows) > 1
    assert all(width(row) < 15.5 and row.count("{") == row.count("}") for row in rows)
    assert "".join(rows).replace("{}", "").replace(" ", "") == latex.replace(" ", "")


def test_the_steps_hold_when_read_back(verify, tmp_path):
    (tmp_path / "slide.tex").write_text(
        document(verify("derive", r"\frac{d}{dx} x \log(1 + x^2)", "--format=latex").out)
    )
    found = verdicts(verify("doc", "slide.tex", "--format=json"))
    assert "proved" in found
    assert "refuted" not in found


@pytest.mark.tex
def test_the_whole_catalogue_compiles_and_holds(verify, tmp_path):
    body = verify("eq", *eqverify.Catalogue().ids, "--format=latex", "--timeout=120").out
    (tmp_path / "all.tex").write_text(document(body))
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-1000:]
    assert b"Overfull \\hbox" not in done.stdout
    found = verdicts(verify("doc", "all.tex", "--format=json"))
    assert found.count("proved") > 50
    assert "refuted" not in found
