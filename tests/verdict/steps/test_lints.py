"""Each mistyped formula has its wrong piece between « and », and is followed by what was meant."""

import pytest

from eqverify.document.gists import discords_among, form_of
from eqverify.latex.macros import NO_MACROS
from eqverify.meaning import Scope
from eqverify.steps import Step
from eqverify.verdict.steps.lints import lints

MISTYPED = [
    ("odd-form", r"c = v_{k+1} - 2 v_k + «v_{k+1}»", r"c = v_{k+1} - 2 v_k + v_{k-1}"),
    ("odd-form", r"c = t \log g + (1 - t) («1 - \log g»)", r"c = t \log g + (1 - t) \log (1 - g)"),
    ("odd-form", r"c = \int g(u) h(u) du = 2 g(u) «du»", r"c = \int g(u) h(u) du = \int 2 g(u) du"),
    ("broken-pattern", r"u \sim N(m_u, s_«v»^2)", r"u \sim N(m_u, s_u^2)"),
    (
        "broken-pattern",
        r"r_k = \frac{«\exp(a_k b_k)»}{\sum_j a_j b_j}",
        r"r_k = \frac{\exp(a_k b_k)}{\sum_j \exp(a_j b_j)}",
    ),
    ("unused-parameter", r"u \sim p(«v»)", r"u \sim p(u \mid v)"),
    ("one-sided-index", r"c_i = \exp(«a_n»)", r"c_n = \exp(a_n)"),
    ("unused-index", r"c = «\sum_{i=1}^n» I_k", r"c = \sum_{k=1}^n I_k"),
    ("unused-index", r"c = «\sum_{y \in A}» g(x)", r"c = \sum_{x \in A} g(x)"),
    ("unused-index", r"c = «\lim_{m \to \infty}» a_n", r"c = \lim_{n \to \infty} a_n"),
    ("unused-index", r"C = «\bigcup_{i=1}^n» A_j", r"C = \bigcup_{j=1}^n A_j"),
    ("unused-index", r"C = \{u \in V : a «v» > 0\}", r"C = \{u \in V : a u > 0\}"),
    ("one-sided-index", r"c = \sum_{i=1}^n a_i b_«k»", r"c = \sum_{i=1}^n a_i b_i"),
    ("one-sided-index", r"c_k = \sum_{«k»=1}^n a_k b_k", r"c = \sum_{k=1}^n a_k b_k"),
    ("one-sided-index", r"c_m = 2 «a_n»", r"c_n = 2 a_n"),
    ("mismatched-limit", r"c = \frac{1}{«1 - n»} \sum_{i=1}^n u_i", r"c = \frac{1}{n - 1} \sum_{i=1}^n u_i"),
    ("broken-pattern", r"u_1^2 + «u_2^3» + u_3^2", r"u_1 + u_2^2 + u_3^3"),
    ("odd-form", r"u^* = «\max_u» g(u)", r"u^* = \arg\max_u g(u)"),
    ("odd-form", r"c = u^T A v + «u» A u", r"c = u^T A v + u^T A u"),
    ("odd-form", r"g(u) - «g(u)» = a + b", r"g(u) - g(v) = a + b"),
    ("unused-index", r"R_j = «\sum_{k=1}^K» a_j b_j", r"R_j = \sum_{k=1}^K a_k b_j"),
    ("unused-index", r"\sum_i a_i u_i - «\sum_i» \log u", r"\sum_i a_i u_i - \sum_i \log u_i"),
    ("unused-index", r"c = «\max_{u}» v^T a", r"c = \max_{u} u^T a"),
    ("unused-index", r"c = «\mathbb{E}_{x \sim q}» [f(z)]", r"c = \mathbb{E}_{z \sim q} [f(z)]"),
    ("unused-index", r"a_i \ge b_i, \quad «j» = 1, \dots, n", r"a_i \ge b_i, \quad i = 1, \dots, n"),
    ("mismatched-limit", r"a = \frac{1}{«n»} \sum_{i=1}^m u_i", r"a = \frac{1}{m} \sum_{i=1}^m u_i"),
    ("one-sided-index", r"r_u = \sum_{«u»} c_{u v}", r"r_u = \sum_{v} c_{u v}"),
    ("one-sided-index", r"y_j = a u_j + «\epsilon»", r"y_j = a u_j + \epsilon_j"),
    ("rebound-index", r"G(t) = \int_0^{«s»} g(s) ds", r"G(t) = \int_0^t g(s) ds"),
    ("unused-parameter", r"d(u_i, u_j) = |«u» - u_j|", r"d(u_i, u_j) = |u_i - u_j|"),
    ("unused-parameter", r"p(u) = N(«v» \mid 0, 1)", r"p(u) = N(u \mid 0, 1)"),
    ("odd-form", r"p(u \mid v) = N(u; a «u», 1)", r"p(u \mid v) = N(u; a v, 1)"),
    ("odd-form", r"r = (a «=» b)^2", r"r = (a - b)^2"),
    ("odd-form", r"r = g(a, b) / «g(a, b)»", r"r = g(a, b) / g(b, a)"),
    ("odd-form", r"q_1 = 1 - «q_1»", r"q = 1 - q"),
    ("odd-form", r"m = \sum_u u g(u) «du»", r"m = \int u g(u) du"),
    ("odd-form", r"\log a = «\log» \log (b + c + 1)", r"\log a = \log (b + c + 1)"),
    ("odd-form", r"c = «\binom{k}{n}»", r"c = \binom{n}{k}"),
    ("mixed-units", r"s^2 = «\sqrt{s_1^2 + s_2^2}»", r"s^2 = s_1^2 + s_2^2"),
    ("mixed-units", r"\sigma = «\frac{1}{n} \sum_i (u_i - \mu)^2»", r"\sigma^2 = \frac{1}{n} \sum_i (u_i - \mu)^2"),
    ("mixed-units", r"\log p(u, v) = \log p(u) + «p(v | u)»", r"\log p(u, v) = \log p(u) + \log p(v | u)"),
    ("misplaced-derivative", r"b \gets b - \eta \nabla_{«w»} L", r"b \gets b - \eta \nabla_b L"),
    (
        "misplaced-derivative",
        r"\frac{\partial L}{\partial b} = \frac{\partial L}{\partial z} \frac{\partial z}{\partial «w»}",
        r"\frac{\partial L}{\partial b} = \frac{\partial L}{\partial a} \frac{\partial \sigma}{\partial b}",
    ),
    (
        "misplaced-derivative",
        r"\frac{d L}{d b} = \frac{d L}{d z_2} \frac{d «z_1»}{d b}",
        r"\frac{d L}{d b} = \frac{d L}{d z_2} \frac{d z_2}{d b}",
    ),
    ("odd-form", r"c = «\int_\infty^\infty» g(u) du", r"c = \int_{-\infty}^\infty g(u) du"),
    ("odd-form", r"m_t = a «m_t» + g_t", r"m_t = a m_{t-1} + g_t"),
    (
        "odd-form",
        r"g = \begin{cases} 1 & u > 0 \\ 0 & «u > 0» \end{cases}",
        r"g = \begin{cases} 1 & u > 0 \\ 0 & u \le 0 \end{cases}",
    ),
    ("broken-pattern", r"a_1 u_1 + a_2 u_2 + \dots + «a_n u_m»", r"a_1 u_1 + a_2 u_2 + \dots + a_n u_n"),
    ("broken-pattern", r"g(u_1, u_2, «u_2»)", r"g(u_1, u_2, u_3)"),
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
    ("unused-parameter", r"g(z) = \max(0, «x»)", r"g(z) = \max(0, z)"),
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
]
MEANT = [
    r"\sum_{i \in C_k} u_i - \sum_{i \in C_k} m_k = 0",
    r"c = \sum_{j \in C} w_j = \sum_{j \in C_k} w_j",
    r"\operatorname{Var}(\sum_{i=1}^n U_i) = n \operatorname{Var}(U_i)",
    r"c = u = \sum_j a_j^2 + \sum_{i \neq j} a_i a_j",
    r"P = \begin{pmatrix} p(u_1 \mid u_1) & p(u_2 \mid u_1) \\ p(u_1 \mid u_2) & p(u_2 \mid u_2) \end{pmatrix}",
    r"u_4, u_5, u_5, u_6",
    r"B = \{v = g(u) : u \in A\}",
    r"p_X(x) = p_Z(z) |J|^{-1}",
    r"c = \sum_n \log \sum_{k=1}^K p(u_n, v_n)",
    r"c = \sum_i g(u_i) = \sum_{u_i \ne v_i} g(u_i)",
    r"c = \begin{pmatrix} v_0 \\ v_0 \\ 0 \end{pmatrix}",
    r"g(u) = \frac{1}{\sqrt{2 \pi} s} \exp(-\frac{(s u)^2}{2 s^2}) s",
    r"q(u) = N(u; \eta_u)",
    r"P(A_i) = P(A_j)",
    r"r = \frac{1 - g(a, b)}{g(a, b) - g(b, c)}",
    r"p \gets p - \eta \nabla_q U(q)",
    r"\sigma_{XY} = \operatorname{Cov}(X, Y)",
    r"a = \frac{p(u, v)}{q(u)} \frac{g(u, v)}{g(u, v)}",
    r"s_i = \frac{e^{z_i}}{\sum_i e^{z_i}}",
    r"L(\theta) = (y - w x)^2",
    r"F(x) = \int_0^x f(x) dx",
    r"S = \sum_{i=1}^k \sum_{j=1}^{n_i} (m_i - m)^2",
    r"\sum_{i=1}^m d_{ij} = \sum_{i=1}^m b_{ii} + \sum_{i=1}^m b_{jj}",
    r"\hat{w} = \arg\min_w L",
    r"L(w) = \sum_i (y_i - \hat{y}_i)^2",
    r"b = E[X] - E[X] = 0",
    r"\begin{pmatrix} s_{11} & s_{12} \\ s_{12} & s_{22} \end{pmatrix}",
    r"f(x) = \frac{2}{\sqrt{2 \pi}} e^{-x^2 / 2}",
    r"m = \frac{\sum_i w_i x_i}{\sum_i w_i}",
    r"m_t = m_t^- + k (y_t - m_t^-)",
    r"s = \sigma_\epsilon^2 + \sigma_\varepsilon^2",
    r"o_p(n) + o_p(n) = o_p(n)",
    r"\sum_A y_i > 0",
    r"m = \sum_{i=1}^N I(y_i = c_k)",
    r"c = s_1 - s_2 + s_3 - \cdots + (-1)^{n - 1} s_n",
    r"P(B \mid B) = 1",
    r"\int u \, dv = u v - \int v \, du",
    r"J = \frac{1}{n} \sum_x (\sigma(z) - y)",
    r"J = \frac{1}{N} \sum_{i=K+1}^D v_i",
    r"p(\gamma) = \text{Gam}(\gamma; a^\gamma, b^\gamma)",
    r"s_t = \sum_{n=1}^N p_t^n s_t^n",
    r"(S_X, S_B, \dots, S_B)",
]


def found(latex):
    doubts = lints(Step(latex, NO_MACROS), Scope(prose=True).parse(latex)[1], [])
    return [(one.code, latex[one.start : one.end]) for one in doubts]


def unmarked(marked):
    return marked.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("code", "marked", "meant"), MISTYPED)
def test_a_mistyped_piece_is_marked(code, marked, meant):
    assert found(unmarked(marked))[0] == (
        code,
        marked[marked.index("«") + 1 : marked.index("»")],
    )
    assert found(meant) == []


@pytest.mark.parametrize("latex", MEANT)
def test_what_is_meant_is_left_alone(latex):
    assert found(latex) == []


@pytest.mark.parametrize(
    ("code", "before", "marked", "right"),
    [
        ("stray-symbol", ["u^*", "g(u^*)", "(u_t - u^*)"], r"g(u) \le c (u_t - «v»^*) \le c r", "u"),
        ("stray-symbol", ["g_U", "g_U(t)", "g_U(0)"], "c = 2 g_«u»(t)", "U"),
        ("stray-symbol", ["n", "n > 1", r"\sum_{i=1}^n u_i"], r"c = \sum_{i=1}^«m» u_i", "n"),
        ("stray-symbol", ["u_i", "u_j", "u_i + u_j"], "g_i = (a u_i - b) u_i + «u»", "u_i"),
        ("broken-pattern", [r"V_u = \sum_i (u_i - \bar{u})^2"], r"V_w = \sum_i (w_i - \bar{«u»})^2", "w"),
    ],
)
def test_a_formula_is_compared_with_those_round_it(code, before, marked, right):
    def last(*formulas):
        *_, doubts = discords_among([(one, NO_MACROS, form_of(one, NO_MACROS)) for one in formulas])
        return [(one.code, one.start, one.end) for one in doubts]

    start, end = marked.index("«"), marked.index("»")
    assert last(*before, unmarked(marked)) == [(code, start, end - 1)]
    assert last(*before, marked[:start] + right + marked[end + 1 :]) == last(unmarked(marked)) == []
