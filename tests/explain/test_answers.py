"""The answers are the textbook's, in its notation, and every line on the way equals the one above."""

from __future__ import annotations

import pytest

from eqverify.core.printing import to_latex
from tests.explain.helpers import LOGISTIC, scope_of, worked, written

# name: (question, givens, definitions, answer)
CASES: dict[str, tuple[str, list[str], list[str], str]] = {
    "poisson": (
        r"\nabla_{@w} L(@w)",
        [r"@w \in RR^n", r"@x_i \in RR^n", r"y_i \in RR"],
        [r"L(@w) = \sum_{i=1}^{m} \left( e^{@w^\top @x_i} - y_i @w^\top @x_i \right)"],
        r"\sum_{i=1}^{m} (e^{@w^\top @x_i} - y_i) @x_i",
    ),
    "e-as-an-exponent": (r"\frac{d}{dx} (e^{e} x \cdot e^{e})", [], [], r"e^{2 e}"),
    "ridge": (
        r"\nabla_{@w} \left( \|@X@w - @y\|_2^2 + \lambda \|@w\|_2^2 \right)",
        [r"@w \in RR^n", r"@X \in RR^{m \times n}", r"@y \in RR^m"],
        [],
        r"2 @X^\top (@X @w - @y) + 2 \lambda @w",
    ),
    "softmax-jacobian": (
        r"\frac{\partial p_i}{\partial z_j}",
        [r"@z \in RR^K"],
        [r"p_k = \frac{e^{z_k}}{\sum_{l=1}^{K} e^{z_l}}"],
        r"p_i (\delta_{ij} - p_j)",
    ),
    "temperature": (
        r"\frac{\partial}{\partial z_j} \left( -\sum_{k=1}^K q_k \log p_k \right)",
        [r"@z \in RR^K", r"@q \in RR^K", r"\sum_{k=1}^K q_k = 1", r"\tau > 0"],
        [r"p_k = \frac{\exp(z_k/\tau)}{\sum_{l=1}^K \exp(z_l/\tau)}"],
        r"\frac{p_j - q_j}{\tau}",
    ),
    "logistic-hessian": (
        r"\nabla_{@w}^2 L",
        [r"@w \in RR^n", r"@x_i \in RR^n", r"y_i \in RR"],
        [
            LOGISTIC,
            r"s_i = \sigma(@w^T @x_i)",
            r"L = -\sum_{i=1}^m \left[ y_i \ln s_i + (1 - y_i) \ln(1 - s_i) \right]",
        ],
        r"\sum_{i=1}^{m} s_i (1 - s_i) @x_i @x_i^\top",
    ),
    "variance-gradient": (
        r"\frac{\partial v}{\partial x_j}",
        [r"@x \in RR^n"],
        [r"\mu = \frac{1}{n} \sum_{i=1}^n x_i", r"v = \frac{1}{n} \sum_{i=1}^n (x_i - \mu)^2"],
        r"\frac{2}{n} (x_j - \mu)",
    ),
    "layer-norm-jacobian": (
        r"\frac{\partial u_i}{\partial x_j}",
        [r"@x \in RR^n", r"\epsilon > 0"],
        [
            r"\mu = \frac{1}{n} \sum_{i=1}^n x_i",
            r"v = \frac{1}{n} \sum_{i=1}^n (x_i - \mu)^2",
            r"u_i = \frac{x_i - \mu}{\sqrt{v + \epsilon}}",
        ],
        r"\frac{1}{\sqrt{v + \epsilon}} \left( \delta_{ij} - \frac{1}{n} - \frac{u_j u_i}{n} \right)",
    ),
    "matrix-factorisation": (
        r"\nabla_{@U} \|@X - @U@V^T\|_F^2",
        [r"@X \in RR^{m \times n}", r"@U \in RR^{m \times r}", r"@V \in RR^{n \times r}"],
        [],
        r"-2 (@X - @U @V^\top) @V",
    ),
    "cosine-similarity": (
        r"\nabla_{@x} s",
        [r"@x \in RR^n", r"@w \in RR^n"],
        [r"s = \frac{@w^T @x}{\|@w\| \, \|@x\|}"],
        r"\frac{@w}{\|@w\| \, \|@x\|} - \frac{s}{\|@x\|^2} @x",
    ),
    "rayleigh-quotient": (
        r"\nabla_{@x} R",
        [r"@x \in RR^n", r"@A \in RR^{n \times n}", "@A = @A^T"],
        [r"R = \frac{@x^T @A @x}{@x^T @x}"],
        r"\frac{2}{@x^\top @x} (@A @x - R @x)",
    ),
    "trace-of-inverse": (
        r"\nabla_{@A} \operatorname{tr}(@A^{-1} @B)",
        [r"@A \in RR^{n \times n}", r"@B \in RR^{n \times n}"],
        [],
        r"-(@A^{-1} @B @A^{-1})^\top",
    ),
    "sherman-morrison": (
        "(@A + @u@v^T)^{-1}",
        [r"@A \in RR^{n \times n}", r"@u, @v \in RR^n"],
        [],
        r"@A^{-1} - \frac{@A^{-1} @u @v^\top @A^{-1}}{1 + @v^\top @A^{-1} @u}",
    ),
    "negative-sampling": (
        r"\nabla_{@v} J",
        [r"@v, @u \in RR^n", r"@z_k \in RR^n"],
        [LOGISTIC, r"J = -\log \sigma(@u^T @v) - \sum_{k=1}^K \log \sigma(-@z_k^T @v)"],
        r"(\sigma(@u^\top @v) - 1) @u + \sum_{k=1}^{K} \sigma(@z_k^\top @v) @z_k",
    ),
    "moving-average-weights": (r"(1 - \beta) \sum_{i=1}^{t} \beta^{t-i}", [r"0 < \beta < 1"], [], r"1 - \beta^t"),
    "sigmoid": (r"\frac{d}{dt} \sigma(t)", [], [LOGISTIC], r"\sigma(t) (1 - \sigma(t))"),
    "quotient": (r"\frac{d}{dx} \frac{x}{1+x^2}", [], [], r"\frac{1 - x^2}{(1 + x^2)^2}"),
    "gaussian-mean": (
        r"\frac{\partial L}{\partial \mu}",
        [r"\sigma>0"],
        [
            r"L = \sum_{i=1}^n \log\left(\frac{1}{\sqrt{2\pi\sigma^2}} "
            r"\exp\left(-\frac{(x_i-\mu)^2}{2\sigma^2}\right)\right)"
        ],
        r"\frac{1}{\sigma^2} \sum_{i=1}^{n} (x_i - \mu)",
    ),
    "multivariate-mean": (
        r"\nabla_{@m} L",
        [r"@S \succ 0", r"@x,@m \in RR^n"],
        [r"L = -\frac12 (@x-@m)^T @S^{-1} (@x-@m) - \frac12 \log\det @S"],
        "@S^{-1} (@x - @m)",
    ),
    "logdet": (r"\nabla_{@X} \log\det(@X^T @X)", [r"@X \in RR^{m\times n}"], [], r"2 @X (@X^\top @X)^{-1}"),
    "attention": (
        r"\nabla_{@q} o",
        [r"@q,@k_i \in RR^d"],
        [
            r"s_i = \frac{@q^T @k_i}{\sqrt{d}}",
            r"a_i = \frac{e^{s_i}}{\sum_{j=1}^n e^{s_j}}",
            r"o = \sum_{i=1}^n a_i v_i",
        ],
        r"\frac{1}{\sqrt{d}} \sum_{i=1}^{n} v_i a_i \left( @k_i - \sum_{j=1}^{n} a_j @k_j \right)",
    ),
    "attention-queries": (
        r"\nabla_{@Q} \operatorname{tr}(@G^T @A @V)",
        [r"@Q,@K \in RR^{n\times d}", r"@V,@G \in RR^{n \times p}"],
        [r"@A = \operatorname{softmax}(@Q @K^T/\sqrt{d})"],
        r"\frac{1}{\sqrt{d}} ((@G @V^\top - ((@G @V^\top) \odot @A) \mathbf{1} \mathbf{1}^\top) \odot @A) @K",
    ),
    "batchnorm": (
        r"\frac{\partial L}{\partial x_j}",
        [r"@x \in RR^n", r"\epsilon>0"],
        [
            r"\mu = \frac1n\sum_{i=1}^n x_i",
            r"v = \frac1n\sum_{i=1}^n (x_i-\mu)^2",
            r"\hat{x}_i = \frac{x_i-\mu}{\sqrt{v+\epsilon}}",
            r"L = \sum_{i=1}^n g_i \cdot (\gamma \hat{x}_i + \beta)",
        ],
        r"\frac{\gamma}{\sqrt{v + \epsilon}} "
        r"\left( g_j - \frac{1}{n} \sum_{i=1}^{n} g_i"
        r" - \frac{\hat{x}_j}{n} \sum_{i=1}^{n} g_i \hat{x}_i \right)",
    ),
    "layer-W": (
        r"\nabla_{@W} L",
        [r"@W \in RR^{m\times n}"],
        [LOGISTIC, "@z = @W @x + @b", r"@a = \sigma(@z)", r"L = \frac12\|@a-@y\|^2"],
        r"((@a - @y) \odot @a \odot (1 - @a)) @x^\top",
    ),
    "unknown-activation": (
        r"\frac{\partial L}{\partial @W^{[1]}}",
        [r"g: RR \to RR"],
        [
            "@z^{[1]}=@W^{[1]}@x+@b^{[1]}",
            "@a^{[1]}=g(@z^{[1]})",
            "@z^{[2]}=@W^{[2]}@a^{[1]}",
            r"L=\frac12\|@z^{[2]}-@y\|^2",
        ],
        r"(((@W^{[2]})^\top (@z^{[2]} - @y)) \odot g'(@z^{[1]})) @x^\top",
    ),
    "softmax-vec": (
        r"\nabla_{@z} L",
        [r"@z,@y \in RR^K", r"\sum_{k=1}^K y_k = 1"],
        [r"@p = \operatorname{softmax}(@z)", r"L = -\sum_{k=1}^K y_k \log p_k"],
        "@p - @y",
    ),
    "softmax-W": (
        r"\nabla_{@W} L",
        [r"\mathbf{1}^T @y = 1"],
        [r"@p=\operatorname{softmax}(@W@x)", r"L=-@y^T\log @p"],
        r"(@p - @y) @x^\top",
    ),
    "logistic-mat": (
        r"\nabla_{@w} L",
        [r"@X \in RR^{m\times n}"],
        [LOGISTIC, r"@p = \sigma(@X @w)", r"L = -@y^T \log @p - (1-@y)^T \log(1-@p)"],
        r"@X^\top (@p - @y)",
    ),
    "hinge": (
        r"\nabla_{@w} \left(\frac12\|@w\|^2 + C\sum_{i=1}^m \max(0, 1-y_i @w^T @x_i)\right)",
        [],
        [],
        r"@w - C \sum_{i=1}^{m} \mathbb{1}[1 - y_i @w^\top @x_i > 0] y_i @x_i",
    ),
    "unknown-functions": (
        r"\frac{d}{dx} f(g(x)^2)",
        [r"f : RR \to RR", r"g: RR \to RR"],
        [],
        "2 f'(g(x)^2) g(x) g'(x)",
    ),
    "bernoulli": (
        r"\frac{d}{dp}\log\prod_{i=1}^n p^{x_i}(1-p)^{1-x_i}",
        ["0<p<1"],
        [],
        r"\sum_{i=1}^{n} \left( \frac{x_i}{p} - \frac{1 - x_i}{1 - p} \right)",
    ),
    "focal": (
        r"\frac{\partial L}{\partial z}",
        [],
        [LOGISTIC, r"p=\sigma(z)", r"L = -(1-p)^\gamma \log p"],
        r"\gamma (1 - p)^\gamma p \log p - (1 - p)^{1 + \gamma}",
    ),
    "at-a-point": ("g'(2) + g''(1)", [], ["g(t)=t^3-2t"], "16"),
    "huber": (
        r"\frac{d}{dr} h(r)",
        [],
        [r"h(r)=\begin{cases} \frac12 r^2 & |r| \le 1 \\ |r|-\frac12 & \text{otherwise}\end{cases}"],
        r"\begin{cases} r & \text{if } |r| \le 1 \\ \operatorname{sign}(r) & \text{otherwise} \end{cases}",
    ),
    "kmeans": (
        r"\nabla_{@m_k} J",
        [r"k \in \{1,\dots,K\}"],
        [r"J=\sum_{i=1}^n\sum_{k=1}^K r_{ik}\|@x_i-@m_k\|^2"],
        r"-2 \sum_{i=1}^{n} r_{ik} (@x_i - @m_k)",
    ),
    "two-variables": (
        r"\nabla_{@x}(x_1^2+3x_1x_2)",
        [r"@x\in RR^2"],
        [],
        r"\begin{pmatrix} 2 x_1 + 3 x_2 \\ 3 x_1 \end{pmatrix}",
    ),
    "unpenalised-bias": (
        r"\frac{\partial}{\partial \theta_j}\sum_{i=1}^n\theta_i^2",
        [r"\boldsymbol{\theta}\in RR^{n+1}", r"\boldsymbol{\theta}\text{ counts from 0}"],
        [],
        r"2 \theta_j \mathbb{1}[1 \le j]",
    ),
    "by-a-defined-name": (
        r"\frac{\partial L}{\partial z}",
        [],
        [LOGISTIC, "z=@w^T@x+b", r"a=\sigma(z)", r"L=-y\log a-(1-y)\log(1-a)"],
        "a - y",
    ),
    "by-a-defined-family": (
        r"\frac{\partial E}{\partial a_j}",
        [r"j \in \{1,\dots,H\}"],
        [LOGISTIC, r"a_j=\sum_{k=1}^n w_{jk}x_k", r"h_j=\sigma(a_j)", r"o=\sum_{j=1}^H v_j h_j", r"E=\frac12(o-t)^2"],
        "(o - t) v_j h_j (1 - h_j)",
    ),
    "integral": (r"\frac{d}{dx}\int_0^{x^2} e^{-t^2}\,dt", [], [], "2 x e^{-x^4}"),
    "weight-decay": (r"\nabla_{@W} \sum_{i=1}^m \sum_{j=1}^n W_{ij}^2", [r"@W \in RR^{m \times n}"], [], "2 @W"),
    "least-squares-in-indices": (
        r"\nabla_{@x} \sum_{i=1}^m \left(\sum_{j=1}^n A_{ij} x_j - b_i\right)^2",
        [r"@x \in RR^n", r"@A \in RR^{m \times n}", r"@b \in RR^m"],
        [],
        r"2 @A^\top (@A @x - @b)",
    ),
    "independent-components": (
        r"\nabla_{@W} \left(\log|\det @W| + \sum_{i=1}^n \log \sigma((@W @x)_i)\right)",
        [r"@W \in RR^{n \times n}"],
        [LOGISTIC],
        r"@W^{-\top} + (1 - \sigma(@W @x)) @x^\top",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_the_textbooks(name: str) -> None:
    question, given, define, answer = CASES[name]
    assert to_latex(worked(question, scope_of(given, define))[-1].term) == written(answer)
