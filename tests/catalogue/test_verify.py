"""What a catalogue's author sees: statuses, errata, properties, and errors at their lines."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from eqverify.catalogue import parse
from eqverify.catalogue.comparison import compare_entry
from eqverify.catalogue.scopes import scope_for
from eqverify.meaning import read_links
from eqverify.verdict import check_link
from tests.catalogue.helpers import QUIET, book, retyped, verdicts, verified


def entry(name, latex, *lines):
    return "\n".join(["[[equation]]", f"id = '{name}'", f"latex = '''{latex}'''", *lines, ""])


def guard(claim, *lines):
    return "\n".join(["[[equation.property]]", f"claim = '''{claim}'''", *lines])


def erratum(printed, right):
    return f"[equation.erratum]\nreason = 'a slip'\nedits = [{{ printed = '{printed}', right = '{right}' }}]"


def test_a_definition_is_skipped_until_a_property_guards_it():
    assert verified(entry("a", "f(x) = x^2", "sympy = 'x**2'")).status == "skipped"
    assert verified(entry("a", "f(x) = x^2", guard("f(-x) = f(x)"))).status == "pass"
    assert verified(entry("a", "f(x) = x^3", guard("f(-x) = f(x)"))).status == "fail"


def test_uses_brings_definitions_and_givens_but_never_claims():
    base = entry("b", "f(x) = |x|", "given = ['x > 0']") + entry("c", "2 x = 3 x", "uses = ['b']")
    assert verified(base + entry("a", "f(x) - x = 0", "uses = ['c']")).status == "pass"
    assert verified(base + entry("a", "2 x = 3 x", "uses = ['c']")).status == "fail"


def test_anything_but_a_new_name_on_the_left_is_a_claim():
    assert verified(entry("a", "x = x + 1")).status == "fail"
    assert verified(entry("a", "x = x + 1", "role = 'update'")).status == "skipped"
    assert verified(entry("a", "x > 0")).status == "fail"
    assert verified(entry("a", "x^2 - 1 = x - 1 = 0")).status == "fail"


def test_two_entries_that_define_one_name_can_guard_each_other():
    text = entry("a", "J(x) = x^2", guard(r"2 J(x) = \eq{b}{J(x)}")) + entry("b", "J(x) = %s x^2")
    assert [verified(text % factor).status for factor in (2, 3)] == ["pass", "fail"]


def test_a_propertys_definitions_hold_inside_its_quotations():
    text = entry("a", "y = 2 g(x)", "given = ['g \\text{ is a function}']")
    assert verified(text + guard(r"\rhs{a} = 6 x", "define = ['g(u) = 3 u']")).status == "pass"


def test_a_files_macros_and_declarations_reach_its_entries():
    top = "macros = '\\newcommand{\\sq}[1]{#1^2}'\ngiven = ['x < 0']\n"
    result = verified(top + entry("a", r"\sqrt{\sq{x}} = -x"))
    assert (result.status, result.supplied) == ("pass", ("x < 0",))
    assert r"\sq{" not in result.expanded


SQUARE = "(x + y)^2 = x^2 + xy + y^2"


def test_an_erratum_is_refuted_beside_a_correction_that_holds():
    text = entry("a", SQUARE, erratum("xy", "2xy"))
    result = verified(text)
    assert (result.status, verdicts(result)) == ("erratum", [("claim", "refuted"), ("correction", "proved")])
    assert verified(text, options=replace(QUIET, strict=True)).status == "fail"


@pytest.mark.parametrize(
    ("latex", "right"), [(SQUARE, "3xy"), (SQUARE.replace("xy", "2xy"), "yx"), (SQUARE.replace("xy", "2yx"), "2xy")]
)
def test_an_erratum_fails_if_its_correction_is_false_or_its_printed_form_true(latex, right):
    assert verified(entry("a", latex, erratum("xy", right))).status == "fail"


def test_an_erratum_is_never_just_a_label():
    assert verified(entry("a", "f(x) = x^3", erratum("3", "2"))).status == "fail"
    text = entry("b", "f(x) = x^3", erratum("3", "2"), guard("f(-x) = f(x)", "refutes = true"))
    assert verified(text, "b").status == "erratum"
    assert verified(text + entry("a", "f(3) - 9 = 0", "uses = ['b']")).status == "pass"


def test_an_unreadable_formula_costs_only_its_entry_and_those_that_need_it():
    text = entry("b", "f(x) =\n  \\frob{x}") + entry("c", "f(1) + 1 = 2", "uses = ['b']") + entry("a", "1 + 1 = 2")
    (broken,), (user,) = verified(text, "b").checks, verified(text, "c").checks
    assert (broken.verdict, broken.line, broken.column) == ("error", 4, 3)
    assert "frob" in broken.message
    assert user.verdict == "error"
    assert "book.toml:4" in user.message
    assert verified(text).status == "pass"


@pytest.mark.parametrize("line", ["given = ['\\frob > 0']", "define = ['x + 1']", "property = [{ claim = 'x + 1' }]"])
def test_an_error_in_supplied_text_names_its_own_line(line):
    result = verified(entry("a", "x + x = 2 x", "", line))
    assert [check.line for check in result.checks if check.verdict == "error"] == [5]


def test_a_students_gradient_is_checked_against_the_books_definitions():
    claim = r"\nabla_{\boldsymbol\theta} J = \frac1m \sum_{i=1}^m (\hat{p}^{(i)} %s y^{(i)}) \mathbf{x}^{(i)}"
    links = [read_links(claim % sign, scope_for(book(), ["4.17"]))[0] for sign in "-+"]
    assert [check_link(link, QUIET).verdict for link in links] == ["proved", "refuted"]


def test_a_comparison_tells_a_rewording_from_a_change():
    assert (
        compare_entry(book(), retyped("4-5", r"\dfrac{2}{m}", r"2 \cdot \frac{1}{m}"), "4-5", QUIET).verdict == "proved"
    )
    changed = compare_entry(book(), retyped("4-5", r"\dfrac{2}{m}", r"\dfrac{1}{m}"), "4-5", QUIET)
    assert changed.verdict == "refuted"
    assert changed.counterexample.left != changed.counterexample.right


@pytest.mark.parametrize(
    ("latex", "given", "same"),
    [
        ("f(x) = c (x + x)", "c > 0", True),
        ("f(x) = 2 c x", "0 < c", True),
        ("f(x) = 2 c x", "c > 1", False),
        ("g(x) = 2 c x", "c > 0", False),
        ("f(x) = 2 c x = c x + c x", "c > 0", False),
    ],
)
def test_a_comparison_sees_names_statements_and_hypotheses(latex, given, same):
    versions = (("f(x) = 2 c x", "c > 0"), (latex, given))
    old, new = (parse([("c.toml", entry("a", text, f"given = ['{one}']"))]) for text, one in versions)
    assert (compare_entry(old, new, "a", QUIET).verdict in ("proved", "tested")) == same


def test_the_examples_in_the_manual_hold():
    manual = (Path(__file__).parents[2] / "docs/catalogue.md").read_text(encoding="utf-8")
    text = "\n".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL))
    statuses = [verified(text, entry.id).status for entry in parse([("manual.toml", text)])]
    assert statuses == ["pass", "pass", "pass", "erratum"]


def test_a_property_about_a_name_that_is_no_longer_defined_is_an_error():
    text = (
        "[[equation]]\nid = 'a'\nlatex = '\\text{cost}(x) = x^2'\n"
        "[[equation.property]]\nclaim = '\\text{loss}(2, 1) = 4'"
    )
    [check] = verified(text).checks
    assert (check.verdict, check.code) == ("error", "undefined-name")
    assert "loss" in check.message


def test_an_update_quoted_with_other_arguments_is_an_error():
    text = "[[equation]]\nid = 'a'\nlatex = 'Q(s) \\gets 2 Q(s)'\n[[equation.property]]\n"
    assert verified(text + "claim = '\\after{a}{Q(s, 1)} = 0'").status in ("error", "fail")


def test_a_definition_at_another_index_differs_from_its_sympy_form():
    text = "[[equation]]\nid = 'a'\nlatex = 'G_k = 1 - p_i^2'\nsympy = 'Eq(G[i], 1 - p[i]**2)'"
    assert verified(text).status == "fail"
    assert verified(text.replace("G_k", "G_i")).status == "skipped"
