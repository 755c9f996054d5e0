"""The built-in catalogue: what holds, what is misprinted, and that bad edits are caught."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from eqverify.catalogue.model import Text
from eqverify.catalogue.verify import verify_entry
from tests.catalogue.helpers import QUIET, book, edited, retyped

pytestmark = pytest.mark.xdist_group("book")  # in one process, so that each entry is checked once

ERRATA = {"4-9", "4-11", "5-6", "5-13", "6-4", "A-qp-A", "C-4", "D-2", "D-product-rule", "E-2"}
ERRATA |= {"mlmath-activation-type", "mlmath-layer-shapes"}
PROVED = ["4-5", "4-6", "4-18", "4-23", "C-2", "4-4", "C-3", "3-3", "5-9", "C-example", "C-example-solution"]
PROVED += ["D-1", "D-3", "D-reverse-example", "euler"]
HISTORY = json.loads(Path(__file__).with_name("history.json").read_text(encoding="utf-8"))


@cache
def result(name):
    return verify_entry(book(), name, QUIET)


def substantial(one):
    return [check for check in one.checks if check.kind in ("claim", "property", "correction")]


def test_it_holds_every_entry_and_the_twelve_errata():
    assert len(book()) == 150
    assert {entry.id for entry in book() if entry.erratum} == ERRATA


@pytest.mark.parametrize("name", [entry.id for entry in book()])
def test_each_entry_holds_and_agrees_with_its_sympy_form(name):
    found = result(name)
    assert found.status == ("erratum" if name in ERRATA else "pass" if substantial(found) else "skipped"), found.checks
    assert sum(check.kind == "transcription" for check in found.checks) == (book()[name].sympy is not None)


@pytest.mark.parametrize("name", PROVED)
def test_the_gradients_and_identities_are_proved_link_by_link(name):
    assert {check.verdict for check in substantial(result(name))} == {"proved"}


@pytest.mark.parametrize("name", sorted(ERRATA))
def test_an_erratum_has_evidence_and_a_correction_that_holds(name):
    found = result(name)
    evidence = [check for check in found.checks if check.misprint and check.verdict == "refuted"]
    assert any(check.counterexample or check.code == "shape-mismatch" for check in evidence)
    assert found.correction not in (None, found.latex)
    assert {check.verdict for check in found.checks if check.kind == "correction"} & {"proved", "tested"}


def test_a_supplied_quotation_is_written_out():
    assert r"\left(2 - 2\alpha\right)" in result("C-example-solution").supplied[1]


def test_nearly_every_entry_is_guarded_and_most_checks_are_proofs():
    results = [result(entry.id) for entry in book() if entry.role != "notation"]
    assert sum(bool(substantial(one)) for one in results) >= 0.95 * len(results)
    held = [check.verdict for one in results for check in substantial(one) if check.verdict in ("proved", "tested")]
    assert held.count("proved") >= 0.85 * len(held)


@pytest.mark.parametrize(
    ("name", "old", "new", "failing"),
    [
        ("4-5", r"\dfrac{2}{m}", r"\dfrac{1}{m}", "4-5"),
        ("4-14", r"\exp(-t)", r"\exp(t)", "4-14"),
        ("4-14", "1 + ", "1 - ", "4-14"),
        ("4-17", r"-\dfrac", r"\dfrac", "4-18"),
        ("4-18", "- y", "+ y", "4-18"),
        ("C-2", "= -", "= ", "C-2"),
        ("4-23", "y_k^{(i)}", "y_k^{(1)}", "4-23"),
        ("5-9", "2 a_1", "3 a_1", "5-9"),
    ],
)
def test_a_wrong_edit_fails_by_the_mathematics_alone(name, old, new, failing):
    found = verify_entry(retyped(name, old, new), failing, QUIET)
    assert found.status == "fail"
    point = next(check.counterexample for check in found.checks if check.verdict == "refuted")
    assert point.left != point.right
    assert len("".join(point.values.values())) < 400


def test_the_softmax_gradient_needs_labels_that_sum_to_one():
    context = replace(book()["4-23"].context, given=())
    assert verify_entry(edited("4-23", context=context), "4-23", QUIET).status == "fail"


def test_harmless_rewrites_still_pass():
    assert verify_entry(retyped("4-5", r"\dfrac{2}{m}", r"2 \cdot \frac{1}{m}"), "4-5", QUIET).status == "pass"
    renamed = book()["4-17"].latex.text.replace("(i)", "(l)").replace("i=1", "l=1")
    assert verify_entry(edited("4-17", latex=Text(renamed)), "4-18", QUIET).status == "pass"


@pytest.mark.parametrize("edit", HISTORY, ids=lambda edit: edit["id"])
def test_the_wrong_side_of_each_real_edit_is_caught(edit):
    name = edit["entry"]
    found = verify_entry(edited(name, latex=Text(edit[edit["wrong"]])), name, replace(QUIET, strict=True))
    assert found.status == "fail"
