"""PyTorch agrees with its documented formulas, and with no mutant of them. Opt in with `pytest -m torch`."""

from importlib import import_module

import pytest

import eqverify
from tests.code.documented import Documented
from tests.code.test_writing import ANSWERS, GRADIENTS, derived, loaded

pytestmark = pytest.mark.torch
PAIR = {"input": "x", "target": "y"}
MEAN = r"\mu = \frac{1}{n} \sum_{j=1}^n x_j"
FUNCTIONS = {
    "gelu": Documented(r"x \Phi(x)", (r"\Phi(x)", r"/ (1 + e^{-1.702 x})")),
    "elu": Documented(
        r"\begin{cases} x & x > 0 \\ \alpha (e^x - 1) & x \le 0 \end{cases}", (" - 1", ""), arguments={"input": "x"}
    ),
    "mish": Documented(r"x \tanh(\log(1 + e^x))", ("e^x", "e^{-x}"), arguments={"input": "x"}),
    "smooth_l1_loss": Documented(
        r"\frac{1}{n} \sum_{i=1}^n \begin{cases} 0.5 (x_i - y_i)^2 / \beta & |x_i - y_i| < \beta \\"
        r" |x_i - y_i| - 0.5 \beta & \text{otherwise} \end{cases}",
        (r" / \beta", ""),
        (r"\beta > 0",),
        arguments=PAIR,
    ),
    "binary_cross_entropy_with_logits": Documented(
        r"-\frac{1}{n} \sum_{i=1}^n (y_i \log \sigma(x_i) + (1 - y_i) \log(1 - \sigma(x_i)))",
        ("1 - y_i", "y_i"),
        (r"0 \le y_i \le 1",),
        (r"\sigma(t) = \frac{1}{1 + e^{-t}}",),
        PAIR,
    ),
    "cross_entropy": Documented(
        r"-\frac{1}{N} \sum_{n=1}^N \log \frac{\exp(x_{n, y_n})}{\sum_{c=1}^C \exp(x_{n, c})}",
        (r"\frac{1}{N}", r"\frac{1}{C}"),
        (r"y_n \in \{1, \dots, C\}",),
        arguments=PAIR,
    ),
    "normalize": Documented(
        r"\frac{X_{ij}}{\max(\sqrt{\sum_{k=1}^d X_{ik}^2}, \epsilon)}",
        (r"\max", r"\min"),
        (r"\mathbf{X} \in \mathbb{R}^{n \times d}", r"\epsilon > 0"),
        arguments={"input": r"\mathbf{X}", "eps": r"\epsilon"},
    ),
    "gaussian_nll_loss": Documented(
        r"\frac{1}{2n} \sum_{i=1}^n (\log \max(v_i, 10^{-6}) + \frac{(x_i - y_i)^2}{\max(v_i, 10^{-6})})",
        (r"\max(v_i, 10^{-6})", r"(v_i + 10^{-6})"),
        ("v_i > 0",),
        arguments=PAIR | {"var": "v"},
    ),
    "scaled_dot_product_attention": Documented(
        r"\operatorname{softmax}(\mathbf{Q} \mathbf{K}^T / \sqrt{d}) \mathbf{V}",
        (r"\sqrt{d}", "d"),
        (r"\mathbf{Q} \in \mathbb{R}^{n \times d}",),
        arguments={"query": r"\mathbf{Q}", "key": r"\mathbf{K}", "value": r"\mathbf{V}"},
    ),
    "kl_div": Documented(
        r"\frac{1}{n} \sum_{i=1}^n y_i (\log y_i - x_i)", ("- x_i", "+ x_i"), ("y_i > 0",), arguments=PAIR
    ),
}


@pytest.fixture
def torch():
    return import_module("torch")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_formula_holds_and_its_mutant_does_not(torch, name):
    assert FUNCTIONS[name].verdicts(getattr(torch.nn.functional, name)) == ["tested", "refuted"]


def test_a_float32_module_is_not_failed_for_its_precision_but_for_its_epsilon(torch):
    norm = Documented(
        r"\frac{x_i - \mu}{\sqrt{\frac{1}{n} \sum_{j=1}^n (x_j - \mu)^2 + 10^{-5}}}",
        (" + 10^{-5}}", "} + 10^{-5}"),
        ("n = 3",),
        (MEAN,),
        {"input": "x"},
    )
    assert norm.verdicts(torch.nn.LayerNorm(3, dtype=torch.float32)) == ["tested", "refuted"]


def test_autograd_against_a_derivative(torch):
    def gradient(w):
        return torch.autograd.grad(torch.logsumexp(w, 0), w)[0]

    eqverify.compare(gradient, r"\nabla_{\mathbf{w}} \log \sum_i e^{w_i}").require()


def test_the_variance_is_over_n_minus_1(torch):
    def variance(x: torch.Tensor):
        return x.var()

    [check] = eqverify.compare(variance, r"\frac{1}{n} \sum_{i=1}^n (x_i - \mu)^2", define=MEAN).checks
    assert check.hint == "the code computes this with $n - 1$ for $n$" and "torch.tensor(" in check.call


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: case["id"])
def test_written_code_computes_the_textbooks_answer(case):
    function = loaded(derived(case).to_code("torch"))
    eqverify.compare(function, case["textbook"], given=case["given"], define=case["define"], timeout=120).require()


@pytest.mark.parametrize("entry", GRADIENTS)
def test_written_code_computes_the_books_gradient(entry):
    eqverify.compare(loaded(eqverify.derive(entry).to_code("torch")), entry, timeout=120).require()
