"""What a verdict says of its guesses, and what a guess may and may not decide."""

import pytest

import eqverify


def only(claim, **context):
    [check] = eqverify.check(claim, timeout=60, **context).checks
    return check


def test_the_json_has_each_symbols_kind_and_each_guess(verify):
    run = verify("check", r"(Ax)^T y = x^T A^T y", "--given", r"y \in \mathbb{R}^m", "--format", "json")
    [check] = run.results[0]["checks"]
    kinds = {use["latex"]: (use["kind"], use["declared"], use["random"]) for use in check["symbols"]}
    assert kinds["A"] == ("matrix", False, False)
    assert kinds["y"] == ("vector", True, False)
    assert r"A \text{ is a matrix}" in [guess["declaration"] for guess in check["guesses"]]


def test_a_pass_that_needs_a_capital_to_be_a_number_is_undecided():
    claim = r"AB\mathbf{x} = BA\mathbf{x}"
    assert (only(claim).verdict, only(claim).code) == ("undecided", "ambiguous")
    assert only(claim, given=r"A, B \in \mathbb{R}").verdict == "proved"
    assert only(claim, given=r"A, B \in \mathbb{R}^{n \times n}").verdict == "refuted"


def test_in_a_catalogue_it_stays_a_pass_with_a_warning(tmp_path):
    path = tmp_path / "old.toml"
    path.write_text("[[equation]]\nid = 'swap'\nlatex = 'AB\\mathbf{x} = BA\\mathbf{x}'\nrole = 'claim'\n")
    [result] = eqverify.Catalogue(path).verify(timeout=60)
    assert result.status == "pass"
    assert [warning.code for warning in result.warnings] == ["needs-declaration"]


def test_a_chain_has_one_reading():
    chain = r"\mathbf{A} = \frac{\partial \mathbf{A} \mathbf{x}}{\partial \mathbf{x}} = \mathbf{A}^T"
    assert eqverify.check(chain, timeout=60).status == "fail"


def test_a_declaration_beats_a_convention():
    claim = r"\det(\mathbf{A}^t) = \det \mathbf{A}"
    assert only(claim).verdict == "proved"
    assert only(claim, given=r"t \in \mathbb{N}").verdict == "refuted"


def test_a_claim_that_says_nothing_by_a_guess_is_undecided():
    claim = r"\frac{\partial k}{\partial \theta} = 2 \frac{\partial k}{\partial \theta}"
    assert only(claim).verdict == "undecided"
    assert only(claim, given=r"k \text{ is constant}").verdict == "proved"


def test_literal_allows_no_rescue(verify):
    claim = r"\frac{\partial \mathbf{a}^T \mathbf{x}}{\partial \mathbf{x}} = \mathbf{a}^T"
    assert [guess.code for guess in only(claim).guesses] == ["gradient-layout"]
    assert (only(claim, literal=True).verdict, only(claim, literal=True).code) == ("undecided", "convention")
    assert verify("check", claim, "--literal").code == 3
    assert only(r"(x + 1)^2 = x^2 + 2x + 1", literal=True).verdict == "proved"


def test_a_repair_does_not_turn_matrices_into_numbers():
    check = only(r"(I + AB)^{-1} = (I + BA)^{-1}")
    declared = r"A, B \in \mathbb{R}^{n \times n}"
    assert check.verdict == "refuted"
    assert not check.suggestion or only(check.suggestion, given=declared).verdict == "proved"


def test_an_answer_in_another_font_passes_with_a_remark():
    check = only(r"\nabla_{\mathbf{w}} \mathbf{w}^T \mathbf{w} = 2w")
    assert check.verdict == "proved"
    assert "other-font" in [guess.code for guess in check.guesses]


def test_an_answer_with_a_new_symbol_is_told_so():
    check = only(r"\frac{d}{dw} (w x - y)^2 = 2 r x")
    assert check.verdict == "refuted"
    assert "$r$ is new" in check.hint


@pytest.mark.parametrize("command", [("derive", r"\nabla_x x^T A x"), ("check", r"\nabla_x x^T A x = (A + A^T) x")])
def test_the_text_says_what_was_guessed_and_how_to_declare_otherwise(verify, command):
    [line] = [line for line in verify(*command).out.splitlines() if "for a matrix" in line]
    assert "declare" in line
