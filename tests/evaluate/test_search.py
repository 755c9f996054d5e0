"""The search: its verdicts on pairs of claims, its counterexamples, and its reasons for giving up."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

from eqverify.core import terms as t
from eqverify.core.problem import Agreement, Inconclusive, Problem, Refutation
from eqverify.evaluate import search
from eqverify.evaluate.searching import Search, prepare

from .claims import evidence, problem


def pairs():
    for line in (Path(__file__).parent / "pairs.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            left, true, false, context = [*map(str.strip, re.split(r" \|(?= |$)", line)), "", ""][:4]
            for right, verdict in ((true, Agreement), (false, Refutation)):
                if right:
                    yield pytest.param(f"{left} {right}", context, verdict, id=f"{left} {right}"[:70])


@pytest.mark.parametrize(("claim", "context", "verdict"), list(pairs()))
def test_verdict(claim, context, verdict):
    assert isinstance(evidence(claim, context), verdict)


@pytest.mark.parametrize(
    ("claim", "context", "values", "left", "right"),
    [
        (r"\sqrt{x^2} = x", "", {"x": "-1"}, "1", "-1"),
        (r"|x + 500| = x + 500", "", {"x": "-501"}, "1", "-1"),
        (r"1 + \binom{n}{2} + \binom{n}{4} = 2^{n-1}", r"n \in \mathbb{N} ; n \ge 1", {"n": "6"}, "31", "32"),
        (r"\sum_{i=0}^{n} c = n c", "", {"n": "1", "c": "1"}, "2", "1"),
        (r"q^2 = q", "0 < q < 1", {"q": r"\frac{1}{2}"}, r"\frac{1}{4}", r"\frac{1}{2}"),
        (r"e^x = 1 + x", "", {"x": "1"}, r"2.71828\ldots", "2"),
        (r"f(2 x) = 2 f(x)", r"f : \mathbb{R} \to \mathbb{R}", {"f(u)": "1", "x": "0"}, "1", "2"),
        (r"x^3 = 2", "x^2 = 2 ; x > 0", {"x": r"1.41421\ldots"}, r"2.82842\ldots", "2"),
    ],
)
def test_a_counterexample_is_the_simplest(claim, context, values, left, right):
    found = evidence(claim, context)
    assert (dict(found.values), found.left, found.right) == (values, left, right)


def test_sides_are_shown_to_enough_digits_to_differ():
    found = evidence(r"e^{\pi \sqrt{163}} = 262537412640768744")
    assert found.left.startswith("262537412640768743.99999999999925")


def test_a_free_index_is_part_of_the_counterexample():
    values = dict(evidence(r"A_{ij} = A_{ji}", r"\mathbf{A} \in \mathbb{R}^{n \times n}").values)
    assert (values["n"], {values["i"], values["j"]}) == ("2", {"1", "2"})


def test_agreement_says_what_was_tried():
    exact = evidence(r"\operatorname{tr}(\mathbf{A} \mathbf{B}) = \operatorname{tr}(\mathbf{B} \mathbf{A})")
    assert exact.digits is None and exact.points >= 10 and exact.sizes[0] == 1 and exact.sizes[1] >= 5
    assert evidence(r"\sin 2x = 2 \sin x \cos x").digits >= 48
    assert evidence(r"\int_0^2 t^3 \, dt = 4") == Agreement(points=1, sizes=None, digits=None)


@pytest.mark.parametrize(
    ("claim", "context", "cause"),
    [
        ("x = 5", "x > 1 ; x < 0", "no-point"),
        ("x = 5", "x^2 = -1", "no-point"),
        (r"\log(-x^2) = 1", "", "undefined"),
        (r"\sum_{k=0}^\infty x^k = \frac{1}{1 - x}", "x > 1", "undefined"),
        (r"\lim_{x \to 0} \frac{|x|}{x} = 1", "", "undefined"),
        (r"\sum_{k=1}^{10^{12}} k = 1", "", "unsupported"),
        (r"9^{9^{9^9}} = 1", "", "unsupported"),
        # False, but only an estimate says so.
        (r"\int_0^1 \int_0^1 e^{x + y} \, dx \, dy = 3", "", "suspect"),
        # True only if X and Y are uncorrelated.
        (r"\mathbb{E}[X Y] = 0", r"X \sim \mathcal{N}(0, 1) ; Y \sim \mathcal{N}(0, 1)", "too-few"),
        (
            r"\mathbb{E}[X Z] = 0",
            r"X \sim \mathcal{N}(0, 1) ; Y \sim \mathcal{N}(X, 1) ; Z \sim \mathcal{N}(0, 1)",
            "too-few",
        ),
    ],
)
def test_the_reason_for_giving_up(claim, context, cause):
    found = evidence(claim, context)
    assert isinstance(found, Inconclusive) and found.cause == cause


def test_a_hypothesis_that_was_only_sampled_refutes_nothing():
    c, n = t.Var(t.Symbol("c")), t.Symbol("n", domain="integer")
    below_every_reciprocal = t.ForAll(t.Over(n, t.ONE, None), t.Rel("<", c, t.Div(t.ONE, t.Var(n))))
    found = search(Problem(t.Rel("<=", c, t.ZERO), (below_every_reciprocal,)))
    assert not isinstance(found, Refutation)


def test_a_claim_for_all_reals_is_searched_like_a_free_one():
    x = t.Symbol("x")
    claim = t.ForAll(t.Over(x, t.ZERO, None), t.Rel("<", t.Var(x), t.number(Fraction(1000))))
    assert search(Problem(claim)).values == (("x", "1000"),)


def test_a_quick_search_tries_few_points_and_still_refutes():
    assert evidence(r"(a + b)^2 = a^2 + 2 a b + b^2", quick=True).points <= 4
    assert isinstance(evidence(r"(a + b)^2 = a^2 + b^2", quick=True), Refutation)


def test_a_search_does_not_depend_on_earlier_ones():
    claim, context = r"\mathbf{x}^T \mathbf{A} \mathbf{y} = \mathbf{x}^T \mathbf{y}", r"\mathbf{A} \succ 0"
    first = evidence(claim, context)
    evidence(r"\int_0^1 e^x \, dx = e")
    assert evidence(claim, context) == first


@pytest.mark.parametrize(
    "context",
    [
        r"x_{t+1} \ge x_t + c ; x_t \le 1000",
        r"x_{t+1}^2 \le x_t^2 - c",
        r"x_t^2 \le 1 - c t",
        r"x_{t+1} \le x_t - c - y_t^2 ; x_t \ge 0",
        r"x_{t+1} := x_t - c ; x_t > 0",
    ],
)
def test_a_sequence_that_cannot_be_continued_refutes_nothing(context):
    assert not isinstance(evidence(r"c \le 0", context, quick=True), Refutation)


@pytest.mark.parametrize(
    ("claim", "context"),
    [
        (r"\lim_{x \to \infty} (x - \lfloor x \rfloor) = 0", ""),
        (r"\frac{d}{da} \int_0^1 \mathbb{1}(x^2 < a) \, dx = 0", "0 < a < 1"),
        (r"\min_x (x^2 - 200 e^{-(x - 12)^2}) \ge -1", ""),
    ],
)
def test_an_estimate_is_not_taken_in(claim, context):
    assert not isinstance(evidence(claim, context, quick=True), Agreement)


def test_a_kept_integral_costs_what_it_first_did():
    searches = [Search(prepare(problem(r"\int_0^a e^{-3x} \, dx \le a")), quick=True) for _ in range(2)]
    assert searches[0].run() == searches[1].run()
    assert searches[0].steps == searches[1].steps
