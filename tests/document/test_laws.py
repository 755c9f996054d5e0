"""Equations that stand alone: a law with a slip in it, a condition that only looks like one, and usual definitions."""

import pytest

from eqverify.document.verify import verify_document
from eqverify.options import Options


@pytest.fixture
def results(tmp_path):
    def of(text):
        (path := tmp_path / "note.md").write_text(text)
        return verify_document(str(path), Options(timeout=60))

    return of


@pytest.mark.parametrize(
    "latex",
    [
        r"\sum_{i=0}^t \beta^i = \frac{1 - \beta^t}{1 - \beta}",
        r"p(x, y) = p(x \mid y) p(x)",
        r"P(A \mid B) = P(A, B) / P(A)",
        r"\operatorname{Var}(X) = E[X^2] - E[X]",
        r"\int_{-\pi}^{\pi} \cos(t)^2 \, dt = \frac{\pi}{2}",
    ],
)
def test_a_law_that_is_one_edit_from_true_is_refuted(results, latex):
    assert [one.status for one in results(f"$${latex}$$")] == ["fail"]


@pytest.mark.parametrize(
    "latex",
    [
        r"p(x, y) = p(x) p(y)",
        r"q(z) = \frac{p(x, z)}{p(x)}",
        r"\sum_i x_i = \sum_j y_j",
        r"E[X Y] = E[X] E[Y]",
        r"H(X, Y) = H(X) + H(Y)",
        r"H(p) = -\sum_x p(x) \log_2 p(x)",
        r"H(x) = \nabla^2 f(x)",
    ],
)
def test_a_condition_or_a_definition_is_left_alone(results, latex):
    [result] = results(f"$${latex}$$")
    assert result.status != "fail" and not result.warnings


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        (r"H(p, q) = \sum_x p(x) \log q(x)", "opposite sign"),
        (r"D_{KL}(p \| q) = \sum_x p(x) \log \frac{q(x)}{p(x)}", "upside down"),
        (r"I(X; Y) = \mathbb{E}_{x, y} \left[ \frac{P(x, y)}{P(x) P(y)} \right]", r"$\log$ here"),
    ],
)
def test_a_definition_that_is_nearly_the_usual_one_is_warned_of_and_never_refuted(results, latex, words):
    [result] = results(f"$${latex}$$")
    assert not result.checks
    assert [words in warning.message for warning in result.warnings] == [True]


def test_a_function_that_the_text_defines_still_takes_an_argument_without_brackets(results):
    text = r"Let $\tanh(x) = \frac{e^x - e^{-x}}{e^x + e^{-x}}$. Then $$\frac{d}{dx} \tanh x = 1 - \tanh^2 x$$"
    assert results(text)[-1].status == "pass"


def test_bare_tildes_between_the_formulas_of_slides_are_pauses(results):
    assert [one.status for one in results("$$1 + 1 = 2$$\n~~~\n" * 7)] == ["pass"] * 7


def test_a_step_that_drops_a_condition_names_the_independence(results):
    [result] = results(r"$$c = p(a \mid b, x) p(b \mid x) = p(a \mid b) p(b \mid x)$$")
    assert [(one.code, one.message) for one in result.checks] == [
        ("needs-hypothesis", r"it holds if $a \perp x \mid b$")
    ]


@pytest.mark.parametrize(
    "text",
    [
        r"$$p(x) = \alpha p^1(x) + (1 - \alpha) p^2(x)$$",
        r"The rate stays the same: $r^t = r^{t-1}$.",
        "We take $$\\pi(x) = \\mathcal{N}(x; 0, 9)$$ Next we have $$\\pi(x) = \\mathcal{N}(x; 0, 1)$$",
        "Let $$x^* = G(z^*)$$ With a rotation, this becomes $$x^* = R \\, G(z^*)$$",
        "From $$K a = \\lambda a$$ the length is $$c = \\sum_i a_i b_i = a^T K a = 1$$",
    ],
)
def test_a_label_a_new_example_or_a_new_model_is_no_slip(results, text):
    assert not [one for one in results(text) if one.status == "fail" or one.warnings]


def test_values_that_are_put_into_a_product_stay_factors(results):
    assert results("Let $a = 4$ and $x = 3$. Then $$y = x a + a x = 2 a x = 24$$")[-1].status == "pass"


def test_a_counterexample_keeps_to_the_bounds_of_the_text(results):
    [check] = results(r"Let $10 < b < 11$. $$c = (b + 1)^2 = b^2 - 2 b + 1$$")[-1].checks
    assert check.counterexample.values["b"].startswith(r"\frac")


def test_a_pasted_dash_is_a_minus(results):
    assert [one.status for one in results("$$(a+b)^2 = (a+b)(a+b) = a^2 \N{EN DASH} 2ab + b^2$$")] == ["fail"]


def test_a_built_in_that_a_class_only_typesets_otherwise_keeps_its_meaning(results):
    macros = r"\def\cdot{\mathchar8705} \def\old#1{\ClassWarning{c}{old}\csname #1\endcsname} \def\rm{\old{rm}}"
    assert results(rf"$${macros}$$ $$2 \cdot 3 \cdot {{\rm tr}}(1) = 6$$")[-1].status != "error"


@pytest.mark.parametrize(
    "latex",
    [
        r"h = \mathcal{H}(\pi(. \vert s))",
        r"c = \frac{1}{n} \sum_{i=1}^n E[Y_i] = \frac{1}{n} \cdot n \cdot \mu",
        r"c = p(s \mid r, a, o) p(a \mid r, o) = p(s \mid r, a) p(a \mid r)",
    ],
)
def test_a_dot_for_an_argument_a_named_mean_and_a_markov_step_are_left_alone(results, latex):
    assert not [one for one in results(f"$${latex}$$") if one.status in ("fail", "error") or one.warnings]


def test_an_inequality_whose_opposite_is_proved_is_turned_round(results):
    [result] = results(r"$$c = \|u + v\|^2 + 1 \ge 2 \|u\|^2 + 2 \|v\|^2 + 1 = d$$")
    [false] = [one for one in result.checks if one.verdict == "refuted"]
    assert r"+ 1 \le 2" in false.suggestion


def test_the_rule_of_bayes_holds_of_a_variable_with_a_named_law(results):
    text = r"Let $\theta \sim \mathcal{N}(0, 1)$. $$c = p(\theta \mid x) p(x) = p(x \mid \theta) p(\theta)$$"
    assert results(text)[-1].status == "pass"


def test_the_value_at_one_state_says_nothing_of_another(results):
    text = r"So $$V(A; g) = \frac{1}{2} + g V(B; g)$$ which gives $$V(A; g) = \frac{1}{2 (1 + g)}$$"
    assert "fail" not in [one.status for one in results(text)]
