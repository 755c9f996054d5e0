"""Each mistyped formula has its wrong piece between « and », and is followed by what was meant."""

import pytest

from eqverify.latex.macros import NO_MACROS
from eqverify.meaning import Scope
from eqverify.steps import Step
from eqverify.verdict.steps.lints import lints

MISTYPED = [
    ("unused-index", r"s_i = \frac{e^{z_i}}{«\sum_i» e^{z_j}}", r"s_i = \frac{e^{z_i}}{\sum_j e^{z_j}}"),
    ("unused-index", r"c \le «\sup_{h}» L(\hat{h})", r"c \le \sup_{h} L(h)"),
    ("rebound-index", r"N = «\sum_{i=i}^g» n_i", r"N = \sum_{i=1}^g n_i"),
    ("rebound-index", r"c = \sum_{x_2} «\sum_{x_2}» p(x_2, x_3)", r"c = \sum_{x_2} \sum_{x_3} p(x_2, x_3)"),
    ("one-sided-index", r"y_i = w «x_j»", r"y_i = w x_i"),
    (
        "one-sided-index",
        r"\sum_{i=1}^m x_i = \sum_{i=1}^{m-1} x_i + \sum_{k=1}^1 «y_i» z_k",
        r"\sum_{i=1}^m x_i = \sum_{i=1}^{m-1} x_i + \sum_{k=1}^1 y_m z_k",
    ),
    ("odd-form", r"\|x - «x»\|^2 \le c", r"\|x - y\|^2 \le c"),
    ("odd-form", r"g = \frac{\partial L}{«w»}", r"g = \frac{\partial L}{\partial w}"),
    ("unused-parameter", r"g(«z») = \max(0, x)", r"g(z) = \max(0, z)"),
    ("broken-pattern", r"w_1 x_1 + «w_2 x_1» + \dots + w_n x_n", r"w_1 x_1 + w_2 x_2 + \dots + w_n x_n"),
    ("broken-pattern", r"b_1 x_1 + b_2 x_2 + \dots + «b_p»", r"b_0 + b_1 x_1 + b_2 x_2 + \dots + b_p x_p"),
    (
        "broken-pattern",
        r"\begin{pmatrix} a_{11} & a_{12} & a_{13} \\ a_{21} & a_{22} & «a_{22}» \end{pmatrix}",
        r"\begin{pmatrix} a_{11} & a_{12} & a_{13} \\ a_{21} & a_{22} & a_{23} \end{pmatrix}",
    ),
    (
        "broken-pattern",
        r"r_k = \frac{«w_k N(m_k, s_k^2)»}{\sum_j w_j N(m_j, s_j)}",
        r"r_k = \frac{w_k N(m_k, s_k^2)}{\sum_j w_j N(m_j, s_j^2)}",
    ),
    (
        "miscopied",
        r"K g(a + b c) = M «g(a - b c)» = R g(a + b c)",
        r"K g(a + b c) = M g(a + b c) = R g(a + b c)",
    ),
    (
        "probable-slip",
        r"p(x) = \frac{1}{\sqrt{2 \pi} s} \exp(-\frac{(x - m)^2}{2 «s»})",
        r"p(x) = \frac{1}{\sqrt{2 \pi} s} \exp(-\frac{(x - m)^2}{2 s^2})",
    ),
]
MEANT = [
    r"S = \sum_{i=1}^k \sum_{j=1}^{n_i} (m_i - m)^2",
    r"\sum_{i=1}^m d_{ij} = \sum_{i=1}^m b_{ii} + \sum_{i=1}^m b_{jj}",
    r"\hat{w} = \arg\min_w L",
    r"L(w) = \sum_i (y_i - \hat{y}_i)^2",
    r"b = E[X] - E[X] = 0",
    r"\begin{pmatrix} s_{11} & s_{12} \\ s_{12} & s_{22} \end{pmatrix}",
    r"f(x) = \frac{2}{\sqrt{2 \pi}} e^{-x^2 / 2}",
    r"m = \frac{\sum_i w_i x_i}{\sum_i w_i}",
]


def found(latex, strays=()):
    doubts = lints(Step(latex, NO_MACROS, strays=strays), Scope(prose=True).parse(latex)[1], [])
    return [(one.code, latex[one.start : one.end]) for one in doubts]


@pytest.mark.parametrize(("code", "marked", "meant"), MISTYPED)
def test_a_mistyped_piece_is_marked(code, marked, meant):
    assert found(marked.replace("«", "").replace("»", ""))[0] == (
        code,
        marked[marked.index("«") + 1 : marked.index("»")],
    )
    assert found(meant) == []


@pytest.mark.parametrize("latex", MEANT)
def test_what_is_meant_is_left_alone(latex):
    assert found(latex) == []


def test_a_name_is_stray_only_if_the_document_has_it_nowhere_else():
    latex = r"f(x) - f(x^*) \le g (x - s^*) + c"
    assert (found(latex, ("s *",)), found(latex)) == ([("stray-symbol", "s^*")], [])
