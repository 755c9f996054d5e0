"""`compare`, on functions written here."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import signal, special

import eqverify

CASES = [json.loads(line) for line in (Path(__file__).parent / "functions.jsonl").read_text("utf-8").splitlines()]
ADAM = {"latex": r"\frac{g}{\sqrt{v} + \epsilon}", "given": ["v > 0", r"0 < \epsilon < 10^{-6}"]}
SOFTMAX = r"\frac{e^{z_k}}{\sum_{j=1}^K e^{z_j}}"
HUBER = r"\begin{cases} \frac12 a^2 & \text{for } |a| \le \delta \\ \delta (|a| - \frac12 \delta) & \text{otherwise} \end{cases}"  # noqa: E501


def compare(function, latex, **context):
    return eqverify.compare(function, latex, timeout=120, **context)


def only(result):
    [check] = result.checks
    return check


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_verdict(case):
    exec(case["source"], space := {})
    context = {key: case[key] for key in ("given", "define", "arguments")}
    check = only(compare(space["f"], case["latex"], **context))
    assert check.verdict == {"holds": "tested", "refuted": "refuted"}[case["expect"]]


class TestFailures:
    def test_the_call_can_be_pasted_and_gives_the_value_shown(self):
        def step(g, v, epsilon):
            return g / np.sqrt(v + epsilon)

        check = only(compare(step, **ADAM))
        assert eval(check.call, {"step": step, "np": np}) == pytest.approx(float(check.counterexample.left), rel=1e-5)
        assert check.hint == r"the code computes this with $\epsilon$ inside the root"
        assert compare(step, check.suggestion, given=ADAM["given"]).status == "pass"

    def test_the_inputs_are_as_small_as_they_can_be(self):
        check = only(compare(lambda x: np.var(x, ddof=1), r"\frac1n \sum_{i=1}^n (x_i - \frac1n \sum_{j=1}^n x_j)^2"))
        x = eval(check.call, {"f": lambda x: x, "np": np})
        assert len(x) == 2 and set(x) <= {-1, 0, 1, 2}
        assert check.hint == "the code computes this with $n - 1$ for $n$"

    @pytest.mark.parametrize(
        ("function", "latex", "given", "words"),
        [
            (lambda g, v: g / np.sqrt(v + 1e-8), r"\frac{g}{\sqrt{v}}", "v > 0", "with $10^{-8}$ added in the root"),
            (lambda x: np.sum(x**2), r"\frac1n \sum_{i=1}^n x_i^2", (), "with a factor $n$"),
            (lambda p, q: q * np.log(q / p), r"p \log \frac{p}{q}", "p, q > 0", "with $p$ and $q$ exchanged"),
            (lambda b: np.cumprod(1 + b), r"a_t = \prod_{s=1}^t (1 - b_s)", (), "with + here"),
        ],
    )
    def test_the_edit_that_the_code_matches(self, function, latex, given, words):
        assert only(compare(function, latex, given=given)).hint == f"the code computes this {words}"

    def test_a_wrong_branch_is_found_and_words_are_not_edited(self):
        def huber(a, delta):
            return a * a / 2 if abs(a) <= 1 else delta * (abs(a) - delta / 2)

        check = only(compare(huber, HUBER, given=r"\delta > 0"))
        assert check.verdict == "refuted" and r"\text" not in (check.hint or "")

    def test_a_difference_only_at_larger_inputs(self):
        assert compare(lambda x: np.clip(x, 0, 6), r"\max(0, x)").status == "fail"

    def test_an_epsilon_that_shows_only_when_two_symbols_are_small(self):
        latex = r"w - \frac{m}{\sqrt{(v + g^2) / 2} + 10^{-8}}"
        assert (
            compare(lambda w, m, v, g: w - m * 2**0.5 / (np.sqrt(v + g * g) + 1e-8), latex, given="v > 0").status
            == "fail"
        )

    def test_a_function_that_is_right_only_for_single_entries_is_warned_of(self):
        results = [compare(function, "z_i = x_i y_i") for function in (lambda x, y: np.dot(x, y), lambda x, y: x * y)]
        assert [[warning.code for warning in one.warnings] for one in results] == [["single-numbers"], []]

    def test_nan_at_ordinary_inputs(self):
        assert only(compare(lambda x: np.sqrt(x) ** 2, "x")).counterexample.left == r"\text{NaN}"

    def test_a_wrong_shape(self):
        check = only(compare(lambda w, x: w * x, r"\mathbf{w}^T \mathbf{x}"))
        assert (check.verdict, check.code) == ("refuted", "shape-mismatch")


class TestRounding:
    @pytest.mark.parametrize("wrap", [np.float32, float], ids=["returned", "hidden"])
    def test_single_precision_passes_and_its_slips_do_not(self, wrap):
        assert compare(lambda x: wrap(np.tanh(np.float32(x)) * np.float32(x)), r"x \tanh x").status == "pass"
        assert compare(lambda x: wrap(np.tanh(np.float32(x)) * np.float32(1.01 * x)), r"x \tanh x").status == "fail"

    def test_an_approximation_is_no_rounding(self):
        def gelu(x):
            return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))

        assert compare(gelu, r"\frac{x}{2} (1 + \operatorname{erf}(x / \sqrt{2}))").status == "fail"

    def test_a_rounded_constant_is_neither_passed_nor_refuted(self):
        assert only(compare(lambda r: 3.1415927 * r * r, r"\pi r^2")).code == "slight-difference"

    def test_only_the_naive_softmax_is_warned_of_overflow(self):
        naive = compare(lambda z: np.exp(z) / np.exp(z).sum(), SOFTMAX)
        assert (naive.status, [warning.code for warning in naive.warnings]) == ("pass", ["overflow"])
        assert compare(lambda z: special.softmax(z), SOFTMAX).require().warnings == ()


@pytest.mark.parametrize(
    ("function", "latex", "context"),
    [
        (lambda A, B: A @ B, r"C_{ij} = \sum_k A_{ik} B_{kj}", {}),
        (lambda x, y: np.outer(x, y), "Z_{ij} = x_i y_j", {}),
        (lambda x: ((x[:, None] - x) ** 2).sum(-1), r"D_{ij} = \|\mathbf{x}_i - \mathbf{x}_j\|^2", {}),
        (lambda b: np.prod(1 - b), r"a_t = \prod_{s=1}^t (1 - b_s)", {}),
        (lambda r: np.cumsum(r[::-1])[::-1], r"G_t = \sum_{k=t}^T r_k", {}),
        (lambda g, b: signal.lfilter([1], [1, -b], g), "m_t", {"define": ["m_0 = 0", "m_t = b m_{t-1} + g_t"]}),
        (lambda m_prev, g, beta_1: beta_1 * m_prev + g, r"m_t = \beta_1 m_{t-1} + g_t", {}),
        (lambda theta, lr, g: theta - lr * g, r"\theta \leftarrow \theta - \eta g", {"arguments": {"lr": r"\eta"}}),
        (lambda z, y: z[y] * z.sum(), r"z_y \sum_{c=1}^C z_c", {"given": r"y \in \{1, \dots, C\}"}),
        (lambda x, scale=2: scale * x, "2x", {}),
        (np.tanh, r"\frac{e^x - e^{-x}}{e^x + e^{-x}}", {}),
        (lambda X, y: np.linalg.lstsq(X, y, rcond=None)[0], "4-4", {}),
        (
            lambda theta, X, y: 2 * X.T @ (X @ theta - y) / len(y),
            r"\nabla_{\boldsymbol\theta} \text{MSE}(\boldsymbol\theta)",
            {"uses": "4-6"},
        ),
    ],
)
def test_symbols_are_passed_as_programs_take_them(function, latex, context):
    assert only(compare(function, latex, **context).require()).verdict == "tested"


class TestBadInput:
    def test_a_parameter_that_matches_nothing(self):
        check = only(compare(lambda g, v, eps: g, **ADAM))
        assert (check.verdict, check.code) == ("error", "unmatched-parameter")
        assert "the symbols are g, v, epsilon; rename eps to epsilon" in check.message

    def test_an_exception_comes_with_its_inputs(self):
        def root(x):
            if x < 0:
                raise ValueError("negative")
            return x

        check = only(compare(root, "x"))
        assert (check.verdict, check.call) == ("error", "root(x=-1.0)") and "ValueError: negative" in check.message

    @pytest.mark.parametrize(
        ("function", "latex", "context", "verdict", "code"),
        [
            (lambda x: x, "x + y", {}, "error", "unpassed-symbol"),
            (lambda x: x, "x", {"arguments": {"z": "x"}}, "error", "unknown-parameter"),
            (lambda x: x, "x < 1", {}, "error", "no-value"),
            (lambda x: None, "x", {}, "error", "code-raises"),
            (lambda x: x + np.random.default_rng().normal(), "x", {}, "undecided", "not-deterministic"),
            (lambda x: x, "x", {"given": ["x > 1", "x < 0"]}, "undecided", "no-point"),
            (lambda x: x, "g(x)", {"given": r"g : \mathbb{R} \to \mathbb{R}"}, "undecided", "opaque-notation"),
        ],
    )
    def test_what_cannot_be_compared_says_why(self, function, latex, context, verdict, code):
        check = only(compare(function, latex, **context))
        assert (check.verdict, check.code) == (verdict, code)

    def test_text_is_not_run_in_place_of_a_function(self):
        with pytest.raises(TypeError, match="expected a function"):
            compare("lambda x: x", "x")

    def test_a_function_may_write_to_its_arguments(self):
        def doubled(x):
            x *= 2
            return x

        assert compare(doubled, r"2 \mathbf{x}").status == "pass"

    def test_without_numpy_the_extra_is_named(self):
        program = "import sys; sys.modules['numpy'] = None; import eqverify; eqverify.compare(abs, 'x')"
        assert (
            "eqverify[code]" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
        )


def test_require_raises_with_the_report():
    with pytest.raises(AssertionError, match=r"(?s)status is fail.*the code gives 2, and the equation 1"):
        compare(lambda x: 2 * x, "x").require()
    with pytest.raises(AssertionError, match="status is undecided"):
        eqverify.check("x = 5", given=["x > 1", "x < 0"]).require()
