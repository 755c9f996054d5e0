import pytest

from eqverify.report.linear import linear
from eqverify.report.typeset import portable


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{\partial J}{\partial \theta_j}", "∂J/∂θⱼ"),
        (r"-\frac{1}{m} \sum_{i=1}^{m} (\hat{p}^{(i)} - y^{(i)}) x_j^{(i)}", "−1/m Σᵢ₌₁ᵐ (p̂⁽ⁱ⁾ − y⁽ⁱ⁾)xⱼ⁽ⁱ⁾"),
        (r"\frac{a + b}{2c}", "(a + b)/(2c)"),
        (r"\frac{1}{(a+b)(c+d)}", "1/((a + b)(c + d))"),
        (r"\frac{1}{(a+b)c}", "1/((a + b)c)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\frac{\log x}{2}", "(log x)/2"),
        (r"\mathbf{X}^\top \boldsymbol{\theta}", "𝐗ᵀ𝛉"),
        (r"e^{-\lambda t} y", "e^(−λt)y"),
        (r"\sqrt[3]{x + 1}", "³√(x + 1)"),
        (r"\sin^2 x + \log(y)", "sin² x + log(y)"),
        (r"\begin{pmatrix} 1 & -2 \\ 3 & 4 \end{pmatrix}", "[1, −2; 3, 4]"),
        (r"x \in \mathbb{R}^n \unknown", r"x ∈ ℝⁿ\unknown"),
        (r"\frac{", "/"),
    ],
)
def test_linear(latex, text):
    assert linear(latex) == text


@pytest.mark.parametrize(
    ("latex", "fit"),
    [
        (r"\nabla_\boldsymbol{\theta} J", r"\nabla_{\boldsymbol{\theta}} J"),
        (r"$\text{a_b} \label{x}$", r"\text{a\_b} "),
        (r"a &= b \\ &= c", r"\begin{aligned} a &= b \\ &= c \end{aligned}"),
    ],
)
def test_portable(latex, fit):
    assert portable(latex) == fit
