"""scikit-learn and SciPy agree with their documented formulas, and with no mutant of them."""

import pytest
from scipy import special, stats
from scipy.spatial import distance
from sklearn import metrics

from tests.code.documented import Documented

LABELS = {"y_true": "y", "y_pred": r"\hat{y}"}
ROWS = (r"\mathbf{X} \in \mathbb{R}^{m \times d}", r"\mathbf{Y} \in \mathbb{R}^{n \times d}")
FUNCTIONS = {
    metrics.mean_squared_error: Documented(
        r"\frac{1}{n} \sum_{i=1}^n (y_i - \hat{y}_i)^2", ("{n}", "{2n}"), arguments=LABELS
    ),
    metrics.r2_score: Documented(
        r"1 - \frac{\sum_{i=1}^n (y_i - \hat{y}_i)^2}{\sum_{i=1}^n (y_i - \bar{y})^2}",
        (r"y_i - \bar", r"\hat{y}_i - \bar"),
        define=(r"\bar{y} = \frac{1}{n} \sum_{i=1}^n y_i",),
        arguments=LABELS,
    ),
    metrics.mean_squared_log_error: Documented(
        r"\frac{1}{n} \sum_{i=1}^n (\log(1 + y_i) - \log(1 + \hat{y}_i))^2",
        ("1 + y_i", "y_i"),
        ("y_i > 0", r"\hat{y}_i > 0"),
        arguments=LABELS,
    ),
    metrics.mean_pinball_loss: Documented(
        r"\frac{1}{n} \sum_{i=1}^n (\alpha \max(y_i - \hat{y}_i, 0) + (1 - \alpha) \max(\hat{y}_i - y_i, 0))",
        (r"(1 - \alpha)", r"\alpha"),
        (r"0 < \alpha < 1",),
        arguments=LABELS,
    ),
    metrics.pairwise.rbf_kernel: Documented(
        r"K_{ij} = \exp(-\gamma \sum_{k=1}^d (X_{ik} - Y_{jk})^2)", (r"\gamma", r"\gamma^2"), (*ROWS, r"\gamma > 0")
    ),
    special.logsumexp: Documented(r"\log \sum_{i=1}^n e^{a_i}", (r"\sum", r"\frac{1}{n} \sum")),
    special.huber: Documented(
        r"\begin{cases} \frac12 r^2 & |r| \le \delta \\ \delta (|r| - \frac12 \delta) & \text{otherwise} \end{cases}",
        (r"\le \delta", r"\le 1"),
        (r"\delta > 0",),
        arguments={"delta": r"\delta", "r": "r"},
    ),
    stats.zscore: Documented(
        r"\frac{a_i - \mu}{\sqrt{\frac{1}{n} \sum_{j=1}^n (a_j - \mu)^2}}",
        ("{n}", "{n - 1}"),
        define=(r"\mu = \frac{1}{n} \sum_{j=1}^n a_j",),
    ),
    stats.entropy: Documented(
        r"\sum_{i=1}^n p_i \log \frac{p_i}{q_i}",
        (r"p_i \log", r"q_i \log"),
        ("p_i > 0", "q_i > 0", r"\sum_i p_i = 1", r"\sum_i q_i = 1"),
        arguments={"pk": "p", "qk": "q"},
    ),
    distance.mahalanobis: Documented(
        r"\sqrt{(\mathbf{u} - \mathbf{v})^T \mathbf{V}^{-1} (\mathbf{u} - \mathbf{v})}",
        ("^{-1}", ""),
        (r"\mathbf{V} \succ 0",),
        arguments={"VI": r"\mathbf{V}^{-1}"},
    ),
}


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_the_formula_holds_and_its_mutant_does_not(function):
    assert FUNCTIONS[function].verdicts(function) == ["tested", "refuted"]
