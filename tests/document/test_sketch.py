"""Each case is a true chain. The sign between « and » is turned, and must be the one that is blamed."""

import re

import pytest

from eqverify.document.sketch import Equations, slips
from eqverify.meaning import Scope

ALGEBRA = [
    r"c = p(a \mid b) (q(a) + 1) = p(a \mid b) q(a) «+» p(a \mid b)",
    r"c = \log p(z \mid x) = \log p(x, z) «-» \log p(x)",
    r"c = \log p(z \mid x) + \log p(x) = \log p(x \mid z) «+» \log p(z)",
    r"c = E[(X - m)^2] = E[X^2] «-» 2 m E[X] + m^2",
    r"c = \mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) «+» 2 \mathrm{Cov}(X, Y)",
    r"c = \mathrm{Var}(X - Y) = \mathrm{Var}(X) «+» \mathrm{Var}(Y)",
    r"c = \sum_{\text{all } w} (2 g(w) - b) P(w) = 2 \sum_{\text{all } w} g(w) P(w) «-» b \sum_{\text{all } w} P(w)",
    r"c = \sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 «-» n \bar{x}^2",
    r"c = \sum_i (y_i - x_i^T b)^2 = (y «-» X b)^T (y - X b)",
    r"c = \sum_i (a_i - b_i)^2 = \sum_i a_i^2 «-» 2 a_i b_i + b_i^2",
    r"c = \sum_{k=1}^n k u_k = 1 u_1 + 2 u_2 «+» \dots + n u_n",
    r"c = \int q(z) (u(z) - 1) \, dz = \int q(z) u(z) «-» q(z) \, dz",
    r"c = \frac{\partial}{\partial w} (t - o)^2 = «-»2 (t - o) \frac{\partial o}{\partial w}",
    r"c = \frac{\partial}{\partial o_j^k} (t_j^k - o_j^k)^2 = 2 (o_j^k «-» t_j^k)",
    r"c = \nabla_w \log (1 - \pi(a \mid s)) = \frac{«-»\nabla_w \pi(a \mid s)}{1 - \pi(a \mid s)}",
    r"c = d(A^{-1} B) = A^{-1} \, dB «-» A^{-1} \, dA \, A^{-1} B",
    r"c = (u - V b)'(u - V b) = u'u «-» 2 b'V'u + b'V'V b",
    r"c = \arg\max_w 2 g(w) - 2 h(w) = \arg\min_w h(w) «-» g(w)",
    r"c = P(Z > a + b) = 1 «-» P(Z \le b + a)",
    r"c = 2 g(a) b «-» b \, g(a) \cdot 2 = 0",
    r"c = \log \mathcal{N}(x; m, v) = -\frac{1}{2} \log (2 \pi v) - \frac{(x «-» m)^2}{2 v}",
    r"c = \frac{k}{n} r^{k-1} (1 - \frac{1}{n})^k = k r^{k «-» 1} \frac{(n - 1)^k}{n^{k+1}}",
    r"c = \begin{pmatrix} g(a) (1 - b) \\ b \end{pmatrix} = \begin{pmatrix} g(a) «-» b \, g(a) \\ b \end{pmatrix}",
]
QUIET = [
    r"c = L(w) = L(-w)",
    r"c = P(Z < -a) = P(Z > a)",
    r"\sum_{i=1}^n u_i = p + p + \cdots + p = n p",
    r"c = E[(U + W)^2] = E[U^2] + E[W^2]",
    r"c = \int_{-1}^0 g(w) dw + \int_0^1 g(w) dw = \int_{-1}^0 g(w) dw - \int_{-1}^0 g(w) dw = 0",
    r"c = \mathcal{N}(m, t^{-1}) = h(m, t)",
    r"c = u_{k-1} = u_{k+1} = u_{k+2}",
    r"c = (1 - s u^2) u \le (1 + s u^2) u",
    r"c = \frac{\partial f}{\partial y} = \frac{\partial f}{\partial a} \frac{\partial a}{\partial y}"
    r" + \frac{\partial f}{\partial b} \frac{\partial b}{\partial y}"
    r" + \frac{\partial f}{\partial u} \frac{\partial u}{\partial y}",
    r"c = \frac{1}{x - x} + 1 = 10^{10^{10^{10}}} - 1",
    r"c = " + r"\sum_i \sum_j \sum_k " * 8 + "(a_{ijk} - 1) = b - 1",
]


def chain(latex):
    return Scope(prose=True).parse(latex)[1][0].node


def found(latex, *earlier):
    equations = Equations()
    for equation in earlier:
        equations.learn(chain(equation))
    return [(slip.sign.start, slip.evidence) for slip in slips(chain(latex), latex, equations)]


def turned(marked, *earlier):
    """The evidence against the marked sign once it is turned. As it stands, there must be none against any."""
    assert found(re.sub("[«»]", "", marked), *earlier) == []
    ((offset, evidence),) = found(re.sub("«(.)»", lambda sign: "+-"[sign[1] == "+"], marked), *earlier)
    assert offset == marked.index("«")
    return evidence


@pytest.mark.parametrize("marked", ALGEBRA)
def test_a_sign_that_spoils_the_algebra(marked):
    assert turned(marked) == "algebra"


@pytest.mark.parametrize("latex", QUIET)
def test_a_step_that_rests_on_words_or_has_no_value_is_left_alone(latex):
    assert found(latex) == []


@pytest.mark.parametrize(
    ("marked", "earlier"),
    [
        (r"c = 3 E[X] - 1 = 3 m^2 «-» 1", "E[X] = m^2"),
        (r"c = g(2 a) b = (4 a^2 «-» 1) b", "g(t) = t^2 - 1"),
        (r"c = \sum_j r_j^2 = \sum_j (y_j «-» m)^2", "r_i = y_i - m"),
    ],
)
def test_an_earlier_equation_is_substituted(marked, earlier):
    assert turned(marked, earlier) == "substitution"


@pytest.mark.parametrize(
    "marked",
    [r"c = K \, o (1 - o) = M \, o (1 «-» o)", r"c = K \, S^{-1} v = M \, S^{«-»1} v = R \, S^{-1} v"],
)
def test_a_part_that_is_only_copied_is_compared_though_the_rest_is_not_understood(marked):
    assert turned(marked) == "copy"


def test_a_wrong_line_is_blamed_and_not_its_neighbours():
    assert turned(r"c = g(a) (b - 1) = g(a) b «-» g(a) = b \, g(a) - g(a) \cdot 1") == "algebra"


def test_a_mistake_that_is_carried_on_is_blamed_where_it_enters():
    latex = r"c = (g(a) - b) h(a) = g(a) h(a) + b \, h(a) = h(a) (b + g(a))"
    assert found(latex) == [(latex.index("+"), "algebra")]
