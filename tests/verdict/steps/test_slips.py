"""The search for the edit that a step lacks. The engine is not asked, so these test the miniature and the evidence."""

import re

import pytest

from eqverify.latex.macros import NO_MACROS
from eqverify.options import Options
from eqverify.steps import Premise, Step
from eqverify.verdict.steps.answering import questions_of
from eqverify.verdict.steps.evidence import is_telling
from eqverify.verdict.steps.relapses import relapse
from eqverify.verdict.steps.slips import Search
from eqverify.verdict.steps.support import Inquiry
from eqverify.verdict.steps.trial import Trial
from eqverify.verdict.steps.typing_out import typed_out

SIGNS = [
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
OTHERS = [
    r"c = \log \frac{p(a, b)}{p(a) p(b)} = \log p(b \mid a) - «|\log» p(b)",
    r"c = \sum_{i=1}^m x_i = \sum_{i=1}^{m-1} x_i + x_«i|m»",
    r"c = k \cdot \frac{a}{k} = «k|a»",
    r"c = (a + b)^2 - b^2 = a«|^{2}» + 2 a b",
    r"c = \sum_{t=1}^\infty g^t r_t = g \sum_{t=«1|0»}^\infty g^t r_{t+1}",
    r"c = \frac{\nabla_w p(x; w)}{p(x; w)} = «|\nabla_{w}» \log p(x; w)",
    r"c = \frac{1}{2} \sum_i (2 a_i + 4 b_i) = \sum_i (a_i + «4|2» b_i)",
]


def repairs(latex):
    """The formula after each edit that shows a slip, likeliest first."""
    trial = Trial(Step(latex, NO_MACROS), Options(timeout=60))
    for question in questions_of(trial):
        for slip, case in Search(Inquiry(trial, question)).sketched():
            if is_telling(question, slip, case):
                yield "".join(typed_out(slip.change, latex, trial.scope(())).applied(latex).split())


@pytest.mark.parametrize("marked", SIGNS)
def test_a_turned_sign_is_turned_back(marked):
    true = re.sub("[«»]", "", marked)
    false = re.sub("«(.)»", lambda sign: "+-"[sign[1] == "+"], marked)
    assert not list(repairs(true))
    assert re.sub(r"\s|(?<=[={])\s*\+", "", true) in repairs(false)


@pytest.mark.parametrize("marked", OTHERS)
def test_other_slips_are_mended_in_the_author_s_text(marked):
    false, true = (re.sub(r"«(.*)\|(.*)»", lambda edit: edit[side], marked) for side in (1, 2))  # noqa: B023
    assert not list(repairs(true))
    assert next(repairs(false)) == "".join(true.split())


@pytest.mark.parametrize("latex", QUIET)
def test_a_step_that_rests_on_words_or_has_no_value_is_left_alone(latex):
    assert not list(repairs(latex))


@pytest.mark.parametrize(("right", "verdict"), [("2 + 2 a", "proved"), ("2 + 3 a", "refuted")])
def test_an_edited_link_is_tried_with_the_premises_of_its_old_proof(right, verdict):
    opening = "c = 2 s = "
    premises = (Premise("s = a + 1", NO_MACROS, "abbreviation", "previous"),)
    old, new = (Step(opening + side, NO_MACROS, premises=premises) for side in ("2 a + 2", right))
    (finding,) = relapse(old, new, len(opening), (len(opening), len(new.latex)), [0], Options())
    assert (finding.check.verdict, finding.premises) == (verdict, (0,))
