"""Claims about probability and inequalities, from the LaTeX to the verdict."""

from fractions import Fraction
from functools import partial, reduce
from pathlib import Path

import pytest

from eqverify.meaning import Scope, read_links
from eqverify.options import Options
from eqverify.verdict import check_formula

LINES = (Path(__file__).parent / "claims.txt").read_text("utf-8").splitlines()
VERDICTS = {"proved": ["proved"], "holds": ["proved", "tested"], "refuted": ["refuted"], "undecided": ["undecided"]}


def check(claim, given=(), define=(), prose=False, **options):
    scope = reduce(Scope.define, define, reduce(Scope.given, given, Scope(prose=prose)))
    chosen = Options(**{"timeout": 120, "steps": False, "repairs": False} | options)
    return check_formula(claim, partial(read_links, scope=scope), chosen)[-1]


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_verdict(line):
    expected, claim, *context = (part.strip() for part in line.split("::"))
    found = check(claim, *([one for one in part.split(" ;; ") if one] for part in context))
    assert found.verdict in VERDICTS[expected], found.message
    assert found.code != "internal-error"


def test_a_text_may_have_assumed_more_so_its_densities_refute_nothing():
    assert check(r"p(x, y) = p(x) p(y)", prose=True).verdict == "undecided"
    assert check(r"p(x, y) = p(x) p(y \mid x)", prose=True).verdict == "proved"


def test_a_distribution_is_listed_among_the_symbols():
    kinds = {use.latex: use.kind for use in check(r"\sum_x p_\theta(x) = 1").symbols}
    assert kinds == {r"\theta": "number", r"p_{\theta}": "distribution"}


def test_a_guess_at_the_values_is_told_and_is_no_literal_pass():
    claim = r"P(y = 0 \mid x) = 1 - P(y = 1 \mid x)"
    assert "written-values" in [guess.code for guess in check(claim).guesses]
    assert check(claim, literal=True).verdict == "undecided"
    assert check(claim, [r"y \in \{0, 1\}"], literal=True).verdict == "proved"


def test_a_counterexample_is_a_table_of_probabilities():
    values = check(r"p(x \mid y) = p(y \mid x)").counterexample.values
    cells = [value for name, value in values.items() if name.startswith("p(")]
    assert sum(Fraction(value.replace(r"\frac{", "").replace("}{", "/").rstrip("}")) for value in cells) == 1


def test_a_counterexample_names_its_function():
    found = check(r"f(y) \le f(x) + f'(x) (y - x)", [r"f \text{ is convex}"])
    assert "f(u)" in found.counterexample.values


@pytest.mark.parametrize(
    ("claim", "repaired"),
    [
        (r"\log p(x, y) = \log p(x) + p(y | x)", r"\log p(x, y) = \log p(x) + \log p(y | x)"),
        (r"p(x, y) = p(x) p(x | y)", r"p(x, y) = p(x) p(y | x)"),
        (r"p(x, y | z) = p(x | z) p(y | z)", r"p(x, y | z) = p(x | z) p(y | z, x)"),
        (r"D_{KL}(q \| p) = H(p, q) - H(p)", r"D_{KL}(p \| q) = H(p, q) - H(p)"),
        (r"H(X | Y) \ge H(X)", r"H(X | Y) \le H(X)"),
    ],
)
def test_repair(claim, repaired):
    assert check(claim, repairs=True).suggestion == repaired


def test_an_unstated_independence_is_named():
    assert r"z \perp x \mid y" in check(r"p(z \mid x, y) = p(z \mid y)", repairs=True).hint


@pytest.mark.parametrize(
    ("claim", "rule"),
    [
        (r"p(z \mid x) = \frac{p(x \mid z) p(z)}{p(x)}", "Bayes"),
        (r"p(z \mid x) \propto p(x \mid z) p(z)", "free of $z$"),
        (r"p(x) = \sum_z p(x \mid z) p(z)", "marginalise"),
        (r"\log p(x) \ge \mathbb{E}_{q(z)}[\log p(x, z) - \log q(z)]", "Jensen"),
        (r"\mathbb{E}[\mathbb{E}[X \mid Y]] = \mathbb{E}[X]", "tower"),
        (
            r"\nabla_\theta \mathbb{E}_{p_\theta(x)}[x] = \mathbb{E}_{p_\theta(x)}[x \nabla_\theta \log p_\theta(x)]",
            "log-derivative",
        ),
    ],
)
def test_a_derivation_names_its_rule(claim, rule):
    steps = check(claim, steps=True).steps
    assert any(rule in step.rule for step in steps)
    assert {step.verdict for step in steps[1:]} == {"proved"}


def test_an_array_of_three_axes_needs_indices():
    given = [r"X \in \mathbb{R}^{B \times T \times d}"]
    assert check(r"\|X_b\|_F^2 = \sum_{t, j} X_{btj}^2", given).verdict == "proved"
    assert check(r"\sum_b X_{b,t,j} = B X_{1,t,j}", given).verdict == "refuted"
    assert check(r"X + X = 2X", given).verdict == "error"
