import pytest

from eqverify.core import terms as t
from eqverify.core.problem import Agreement, Inconclusive, Problem, Proof, Refutation
from eqverify.meaning import Scope, read_links
from eqverify.options import Options
from eqverify.verdict import check_formula, check_problem, policy
from eqverify.workers import Stopped

PROOF, PROPOSAL = Proof("by algebra"), Proof("by a table", proposed=True)
AGREES, REFUTES = Agreement(9, None, 30), Refutation((("x", "1"),), "1", "2")


def checked(latex, *givens):
    scope = Scope()
    for given in givens:
        scope = scope.given(given)
    return check_formula(latex, lambda source: read_links(source, scope), Options(timeout=60))


def giving(outcome):
    def back_end(*_, **__):
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    return back_end


@pytest.mark.parametrize(
    ("evidence", "proof", "verdict", "code"),
    [
        (AGREES, PROOF, "proved", None),
        (AGREES, PROPOSAL, "proved", None),
        (AGREES, None, "tested", None),
        (AGREES, Stopped("timeout"), "tested", "timeout"),
        (REFUTES, None, "refuted", "false-claim"),
        (REFUTES, PROPOSAL, "refuted", "false-claim"),
        (REFUTES, PROOF, "undecided", "internal-error"),
        (Inconclusive("no-point", ""), PROOF, "undecided", "no-point"),
        (Inconclusive("unsupported", ""), PROOF, "proved", None),
        (Inconclusive("unsupported", ""), PROPOSAL, "undecided", "unsupported"),
        (Inconclusive("too-few", ""), None, "undecided", "too-few"),
        (Inconclusive("suspect", ""), PROOF, "undecided", "internal-error"),
        (ZeroDivisionError(), PROOF, "undecided", "internal-error"),
        (AGREES, ZeroDivisionError(), "tested", "internal-error"),
        (Agreement(1, None, 30, arithmetic=True), None, "undecided", "unsupported"),
        (Stopped("worker-died"), PROOF, "undecided", "worker-died"),
    ],
)
def test_proof_against_evidence(monkeypatch, evidence, proof, verdict, code):
    monkeypatch.setattr(policy, "search", giving(evidence))
    monkeypatch.setattr(policy, "prove", giving(proof))
    x = t.Var(t.Symbol("x"))
    check = check_problem(Problem(t.Rel("=", x, t.ONE), (t.Rel(">", x, t.ZERO),)), Options(steps=False, repairs=False))
    assert (check.verdict, check.code) == (verdict, code)
    assert check.timed_out == (isinstance(evidence, Stopped) or isinstance(proof, Stopped))


@pytest.mark.parametrize(
    ("latex", "verdict"),
    [
        (r"\frac{1}{4} = 0.25", "proved"),
        (r"\frac{2}{3} = 0.67", "tested"),
        (r"\frac{2}{3} = 0.66", "tested"),
        (r"0.67 = \frac{2}{3}", "tested"),
        (r"-\frac{2}{3} = -0.66", "tested"),
        (r"\frac{2}{3} = 0.68", "refuted"),
        (r"\frac{2}{3} = 0.7", "refuted"),
        (r"\frac{2}{3} = 0.670", "refuted"),
        (r"\frac{2}{3} \approx 0.7", "tested"),
        (r"\frac{2}{3} \approx 67\%", "tested"),
        (r"e^{-10} \approx 4.5 \times 10^{-5}", "tested"),
        (r"e^{-10} \approx 4.5 \times 10^{-4}", "refuted"),
        (r"e^{8} \approx 3000", "tested"),
        (r"\pi \approx \frac{22}{7}", "undecided"),
        (r"\sin x \approx x", "undecided"),
    ],
)
def test_printed_digits(latex, verdict):
    assert [check.verdict for check in checked(latex)] == [verdict]


def test_readings_that_disagree_name_the_declaration():
    [check] = checked("f(x + y) = f(x) + f(y)")
    assert (check.verdict, check.code) == ("undecided", "ambiguous")
    assert "declare" in check.hint


@pytest.mark.parametrize(
    ("latex", "repaired"),
    [
        ("(a - b)^2 = a^2 + 2ab + b^2", "(a - b)^2 = a^2 - 2ab + b^2"),
        ("(a + b)^2 = a^2 + ab + b^2", "(a + b)^2 = a^2 + 2 ab + b^2"),
        (r"\frac{d}{dx} x^3 = 3 x", r"\frac{d}{dx} x^3 = 3 x^2"),
        (r"\mathbf{x}^T \mathbf{x} = \|\mathbf{x}\|", r"\mathbf{x}^T \mathbf{x} = \|\mathbf{x}\|^2"),
        ("(AB)^T = A^T B^T", "(AB)^T = B^T A^T"),
        (r"\frac{1}{3} + \frac{1}{2} \approx 0.87", r"\frac{1}{3} + \frac{1}{2} \approx 0.83"),
    ],
)
def test_repairs(latex, repaired):
    [check] = checked(latex)
    assert (check.verdict, check.suggestion) == ("refuted", repaired)


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        (r"\sqrt{x^2} = x", "$x$ is positive"),
        (r"\nabla_{\mathbf{x}} \mathbf{x}^T \mathbf{A} \mathbf{x} = 2 \mathbf{A} \mathbf{x}", "is symmetric"),
        (r"\sum_{k=1}^K y_k (a + z_k) = a + \sum_{k=1}^K y_k z_k", "sums to 1"),
    ],
)
def test_the_missing_hypothesis_is_named(latex, words):
    [check] = checked(latex)
    assert check.code == "needs-hypothesis"
    assert words in check.hint


def test_conditions_of_being_defined_are_listed():
    [check] = checked(r"\frac{x}{x} + \frac{0}{1 + e^x} = 1")
    assert (check.verdict, check.assumptions) == ("proved", (r"x \neq 0",))


def test_a_repair_does_not_empty_a_sum():
    [check] = checked(r"\sum_{i=1}^n (x_i - c) = 0")
    assert (check.verdict, check.suggestion) == ("refuted", None)


def test_a_repair_does_not_round_a_small_value_to_zero():
    [check] = checked(r"\frac{1}{37} \approx 0.3")
    assert check.verdict == "refuted" and "0.0" not in (check.suggestion or "")


def test_a_repeated_index_is_mentioned_only_where_the_claim_is_refuted():
    [false] = checked(r"\mathbf{a}^T \mathbf{b} = a_i b_i")
    [true] = checked(r"a_i b_i - b_i a_i = 0")
    assert (false.verdict, true.verdict) == ("refuted", "proved")
    assert ["repeated index" in check.message for check in (false, true)] == [True, False]


def test_a_counterexample_at_a_join_breaks_no_listed_assumption():
    slope = r"\begin{cases} 1 & \text{if } 1 \le x \le b \\ 0 & \text{otherwise} \end{cases}"
    [check] = checked(r"\frac{\partial}{\partial x} \max(1, \min(b, x)) = " + slope)
    assert (check.verdict, check.counterexample.values, check.assumptions) == ("refuted", {"b": "1", "x": "1"}, ())
