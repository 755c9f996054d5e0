from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

import eqverify


def test_the_public_names():
    assert dir(eqverify) == [
        "Catalogue",
        "Check",
        "Counterexample",
        "InputError",
        "Result",
        "Step",
        "check",
        "compare",
        "derive",
    ]
    assert all(getattr(eqverify, name).__name__ == name for name in dir(eqverify))


def test_a_counterexample():
    [check] = eqverify.check(r"\sqrt{x^2} = x").checks
    assert check.counterexample == eqverify.Counterexample({"x": "-1"}, "1", "-1")


def test_one_given_needs_no_list():
    assert eqverify.check(r"\sqrt{x^2} = x", given="x > 0").status == "pass"


def test_an_answer_converts_to_sympy_and_typesets():
    result = eqverify.derive(r"\frac{d}{dx} x^3")
    [x] = result.to_sympy().free_symbols
    assert sympy.expand(result.to_sympy() - 3 * x**2) == 0
    assert f"$${result.answer}$$" in result._repr_markdown_()


def test_unreadable_latex_is_a_result():
    result = eqverify.check(r"1 + \nonsense = 2")
    assert (result.status, result.checks[0].column) == ("error", 5)
    with pytest.raises(ValueError, match="nothing to convert"):
        result.to_sympy()


def test_a_catalogue(tmp_path):
    (tmp_path / "c.toml").write_text(
        "[[equation]]\nid = 'sq'\nlatex = 'f(x) = x^2'\n[[equation]]\nid = 'no'\nlatex = '1 = 2'"
    )
    catalogue = eqverify.Catalogue(tmp_path / "c.toml")
    assert [(result.id, result.status) for result in catalogue.verify()] == [("sq", "skipped"), ("no", "fail")]
    assert eqverify.check("f(3) = 9", uses="sq", catalogue=catalogue).status == "pass"
    with pytest.raises(eqverify.InputError, match="nearest: sq"):
        catalogue.verify("sqq")


def test_threads_do_not_get_each_others_answers():
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(eqverify.check, ["1 = 1", "1 = 2"] * 3)
    assert [result.status for result in results] == ["pass", "fail"] * 3


def test_a_path_serves_for_a_catalogue(tmp_path):
    (path := tmp_path / "c.toml").write_text("[[equation]]\nid = 'f'\nlatex = 'f(x) = 2x'")
    statuses = [eqverify.check("f(3) = 6", uses="f", catalogue=given).status for given in (path, str(path))]
    assert statuses == ["pass", "pass"]


def test_the_truth_of_a_result_that_did_not_pass_is_warned_of(recwarn):
    assert eqverify.check("1 = 1")
    assert not recwarn
    assert eqverify.check("1 = 2")
    assert "status is fail" in str(recwarn.pop(UserWarning).message)


def test_a_gradient_with_sums_in_it_converts_to_sympy():
    [softmax] = eqverify.Catalogue().verify("4-23")
    assert "Sum(" in str(softmax.to_sympy())
