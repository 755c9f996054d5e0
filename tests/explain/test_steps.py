"""The steps are the ones a teacher would name, and end where a claim ends."""

from __future__ import annotations

from itertools import pairwise
from random import Random

import pytest

from eqverify.core import terms as t
from eqverify.core.printing import to_latex
from eqverify.core.problem import Agreement, Refutation
from eqverify.core.shapes import shape_of
from eqverify.core.tree import free_symbols, root_variable, walk
from eqverify.explain import derive
from eqverify.explain.lines import together
from tests.core.test_reading_back import MATRICES, SCALARS, VECTORS, Terms
from tests.explain.helpers import LOGISTIC, bridged, compare, scope_of, worked, written

LOG_LOSS = scope_of(
    [r"@w, @x_i \in RR^n"],
    [LOGISTIC, r"p_i = \sigma(@w^T @x_i)", r"J = -\frac1m \sum_{i=1}^m [y_i \log p_i + (1 - y_i) \log(1 - p_i)]"],
)


def test_the_log_loss_keeps_its_names_until_the_claim_asks_otherwise() -> None:
    lines = bridged(r"\nabla_{@w} J = \frac1m \sum_{i=1}^m (\sigma(@w^T @x_i) - y_i) @x_i", LOG_LOSS)
    assert [line.rule for line in lines[1:]] == [
        "definition of $J$",
        "linearity",
        r"chain rule, with $(\log u)' = \frac{1}{u}$",
        r"chain rule, with $\sigma' = \sigma (1 - \sigma)$",
        r"$\nabla_{\mathbf{w}} (\mathbf{w}^\top \mathbf{x}_i) = \mathbf{x}_i$",
        "cancel",
        "definition of $p_i$",
    ]
    assert to_latex(lines[-2].term) == r"\frac{1}{m} \sum_{i=1}^{m} (p_i - y_i) \mathbf{x}_i"


def test_a_hypothesis_is_cited_where_it_is_used_and_not_assumed_without_it() -> None:
    question = r"\frac{\partial}{\partial z_j} \left(-\sum_{k=1}^K y_k \log p_k\right)"
    define = [r"p_k = \frac{e^{z_k}}{\sum_{l=1}^K e^{z_l}}"]
    last = worked(question, scope_of([r"@z \in RR^K", r"\sum_{k=1}^K y_k = 1"], define))[-1]
    assert (last.rule, to_latex(last.term)) == (r"$\sum_{k=1}^{K} y_k = 1$", "p_j - y_j")
    assert r"\sum_{k=1}^{K} y_k" in to_latex(worked(question, scope_of([r"@z \in RR^K"], define))[-1].term)


def test_a_piece_that_is_one_point_is_not_differentiated_by_its_own_formula() -> None:
    scope = scope_of(define=[r"g(t) = \begin{cases} e^{2t} & t \neq 0 \\ 1 & t = 0 \end{cases}"])
    assert isinstance(worked(r"\frac{d}{dt} g(t)", scope)[-1].term, t.Derivative)


@pytest.mark.parametrize(
    ("claim", "given", "define", "rule"),
    [
        (r"(a + b)^2 - (a - b)^2 = 4ab", [], [], "multiply out"),
        (r"\frac{2}{\frac1p + \frac1r} = 2 \frac{pr}{p + r}", [], [], "common denominator"),
        (r"\log\frac{\sigma(t)}{1 - \sigma(t)} = t", [], [LOGISTIC], "laws of logarithms"),
        (r"\cos 2x = 1 - 2\sin^2 x", [], [], "addition formulas"),
        (r"(@A @B)^T = @B^T @A^T", [], [], r"$(AB)^\top = B^\top A^\top$"),
        (r"(@A @B)^{-1} = @B^{-1} @A^{-1}", [r"@A, @B \in RR^{n \times n}"], [], "$(AB)^{-1} = B^{-1} A^{-1}$"),
        (r"\det(@A^T @A) = (\det @A)^2", [r"@A \in RR^{n \times n}"], [], "the determinant is multiplicative"),
        (r"\sum_{i=1}^n (2i - 1) = n^2", [], [], "sum of powers"),
        (r"\sum_{i=1}^n (x_{i+1} - x_i) = x_{n+1} - x_1", [], [], "the sum telescopes"),
        (r"\frac{e^{z_i+c}}{\sum_{j=1}^K e^{z_j+c}} = \frac{e^{z_i}}{\sum_{j=1}^K e^{z_j}}", [], [], "exponents"),
        (r"\operatorname{Var}(X) = \mathbb{E}[X^2] - \mathbb{E}[X]^2", [], [], "multiply out"),
        (
            r"\sum_{i=1}^n (x_i - \mu)^2 = \sum_{i=1}^n x_i^2 - n \mu^2",
            [],
            [r"\mu = \frac1n \sum_{i=1}^n x_i"],
            r"$\sum_{i=1}^{n} x_i = n \mu$",
        ),
        (
            r"\sum_{i=1}^n d_i x_i^2 - @x^T @A @x = \frac12 \sum_{i=1}^n \sum_{j=1}^n A_{ij} (x_i - x_j)^2",
            [r"@x \in RR^n", "@A = @A^T"],
            [r"d_i = \sum_{j=1}^n A_{ij}"],
            r"$\mathbf{A}$ is symmetric",
        ),
        (
            r"\frac{\partial L}{\partial \mu_k} = \sum_{i=1}^n r_{ik} (x_i - \mu_k)",
            [r"\boldsymbol{\mu} \in RR^K"],
            [
                r"N_{ik} = \exp(-\frac12 (x_i - \mu_k)^2)",
                r"r_{ik} = \frac{w_k N_{ik}}{\sum_{j=1}^K w_j N_{ij}}",
                r"L = \sum_{i=1}^n \log \sum_{k=1}^K w_k N_{ik}",
            ],
            "definition of $r_{ik}$",
        ),
    ],
)
def test_the_way_to_a_claims_right_side_names_its_key_rule(
    claim: str, given: list[str], define: list[str], rule: str
) -> None:
    assert any(rule in line.rule for line in bridged(claim, scope_of(given, define)))


def test_a_line_has_one_reason() -> None:
    assert together(["definition of $a$", "definition of $f(x; y)$"]) == "definitions of $a$ and $f(x; y)$"
    assert together(["$a = 1$", "$b = 2$", "$a = 1$"]) == "$a = 1$ and $b = 2$"
    assert together(["definition of $a$", "product rule", "$b = 2$"]) == "product rule"


def test_no_step_in_the_derivative_of_a_random_term_is_false() -> None:
    confirmed = 0
    for seed in range(200):
        random = Random(seed)
        variable, body = random.choice([SCALARS[0], VECTORS[0], MATRICES[0]]), Terms(random).scalar(3)
        slow = any(isinstance(part, t.Limit | t.Optimum | t.Integral) for part in walk(body))
        if slow or root_variable(variable).symbol not in free_symbols(body):
            continue
        for above, line in pairwise(derive(t.Derivative(body, variable))):
            assert shape_of(line.term) == shape_of(variable)
            evidence = compare(above.term, line.term, (), ())
            assert not isinstance(evidence, Refutation), f"seed {seed}: {to_latex(line.term)}"
            confirmed += isinstance(evidence, Agreement)
    assert confirmed > 50


def test_a_gradient_by_a_matrix_is_read_off_the_differential() -> None:
    _, line = worked(r"\nabla_{@W} \|@W @x - @y\|^2", scope_of())
    assert written(r"2 (@W @x - @y)^\top (d@W) @x = 2 \operatorname{tr}(@x (@W @x - @y)^\top d@W)") in line.rule
    assert to_latex(line.term) == written(r"2 (@W @x - @y) @x^\top")
