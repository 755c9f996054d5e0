import pytest

import eqverify

DATA = [r"X \in \mathbb{R}^{60000 \times 784}", r"w \in \mathbb{R}^{784}", r"y \in \mathbb{R}^{60000}"]
SQUARE = [r"A \in \mathbb{R}^{100 \times 100}"]
TWO = [r"u \in \mathbb{R}^{256}", r"v \in \mathbb{R}^{512}"]


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\nabla_w \|Xw-y\|^2 = 2X^T(Xw+y)", DATA),
        (r"\nabla_w \frac{1}{60000} \|Xw-y\|^2 = \frac{1}{60000} X^T(Xw-y)", DATA),
        (r"\nabla_w 0.01 \|Xw-y\|^2 = 0.01 X^T(Xw-y)", DATA),
        (r"\nabla_w \sum_{i=1}^{60000} e^{(Xw)_i} = -X^T e^{Xw}", DATA),
        (r"X^T X (X^T X + I)^{-1} w = w", DATA),
        (r"\nabla_w \frac{1}{2 \cdot 60000} \sum_i (Xw)_i^2 = \frac{2}{60000} X^T X w", DATA),
        (r"\nabla_w 0.1 c \|w\|^2 = 0.1 c w", [*DATA, "c > 0"]),
        (r"\|Xw\| \le 10 \|w\|", DATA),
        (r"\det(2A) = 2 \det A", SQUARE),
        (r"\nabla_w \frac{1}{m} \|Xw\|^2 = \frac{1}{m} X^T X w", [r"X \in \mathbb{R}^{m \times 20}", "m = 500"]),
    ],
)
def test_a_slip_at_a_large_size_has_a_small_counterexample(claim, given):
    [check] = eqverify.check(claim, given=given).checks
    assert check.verdict == "refuted"
    assert len(str(check.counterexample)) < 800
    assert any("in place of" in name for name in check.counterexample.values)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\sum_i w_i^0 = 28^2", DATA),
        (r"\sum_i (w_i + 1) = \sum_i w_i + 784", DATA),
        (r"\sum_i (w_i + 1) = \sum_i w_i + 4^2 \cdot (4 + 3)^2", DATA),
        (r"\|w\|_1 \le 28 \|w\|_2", DATA),
        (r"\sum_i (w_i^2 + 1/i) > 4", DATA),
        (r"\sum_i (A_{ii} - 0.01 \operatorname{tr} A) = 0", SQUARE),
        (r"\det(-A) = \det A", SQUARE),
        (r"\operatorname{tr}(A + 0.01 I) = \operatorname{tr} A + 1", SQUARE),
        (r"\sum_i (v_i + 1) - \sum_i v_i = 2 \sum_j (u_j + 1) - 2 \sum_j u_j", TWO),
        (r"(4 w^T w)^4 = 256 (w^T w)^4", [r"w \in \mathbb{R}^{256}"]),
    ],
)
def test_what_needs_its_size_is_not_refuted_at_another(claim, given):
    assert eqverify.check(claim, given=given, timeout=3).status in ("pass", "undecided")


def test_a_bound_that_holds_only_at_small_sizes_does_not_pass():
    assert eqverify.check(r"\|w\|_1 \le 4 \|w\|_2", given=DATA, timeout=1).status != "pass"


def test_a_large_counterexample_shows_its_corner():
    [check] = eqverify.check(r"X_{11} + 7 = 0", given=r"X \in \mathbb{R}^{30 \times 20}").checks
    assert check.counterexample.values["X"].endswith(r"\ddots \end{pmatrix}")
