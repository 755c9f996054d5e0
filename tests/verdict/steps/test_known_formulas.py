"""In each formula «a→b» is what was typed and what was meant. The words are the prose before it."""

import re

import pytest

from eqverify.document.finding import find_steps
from eqverify.document.placing import Site
from eqverify.latex.macros import NO_MACROS
from eqverify.meaning import Scope
from eqverify.options import Options
from eqverify.steps import Step
from eqverify.verdict.steps import answer
from eqverify.verdict.steps.lints.known import misquoted, topics_in
from eqverify.verdict.steps.lints.known.library import library

EDIT = re.compile("«(.*?)→(.*?)»")
MISQUOTED = [
    ("", r"g(u) = \frac{1}{s \sqrt{2 \pi}} e^{«→-» \frac{1}{2} (\frac{u - m}{s})^2}", "normal density", "sign"),
    ("", r"g(u) = \frac{1}{\sqrt{2 \pi} s} \exp(-\frac{(u - m)^2}{2 s«→^2»})", "normal density", "square"),
    ("a normal law", r"c = \int_0^1 \frac{1}{\sqrt{2 \pi}} e^{«→-»x^2 / 2} dx", "normal density", "sign"),
    ("", r"g(y) = (2 \pi s^2)^{-1/2} \exp(-(y - w^T u)^2 / («→2» s^2))", "normal density", "factor of 2"),
    ("", r"H(q) = «→-»\sum_k q_k \log q_k", "entropy", "sign"),
    ("", r"C = -\frac{1}{m} \sum_j [t_j \ln a_j «-→+» (1 - t_j) \ln(1 - a_j)]", "cross entropy", "sign"),
    ("the cross-entropy", r"C = «→-»\sum_j [t_j \ln a_j + (1 - t_j) \ln(1 - a_j)]", "cross entropy", "sign"),
    ("the standard deviation", r"s = «→\sqrt»{\frac{1}{m - 1} \sum_{j=1}^m (u_j - \bar{u})^2}", "sample", "is lost"),
    ("", r"P(K = j) = \binom«{j}{m}→{m}{j}» r^j (1 - r)^{m - j}", "binomial", "changed places"),
    ("", r"D_{KL}(a \| b) = \int a(u) «→\log» \frac{a(u)}{b(u)} du", "Kullback", "logarithm is lost"),
    ("Bayes's rule", r"P(H \mid D) = \frac{P(D \mid H) P(H)}{P(«H→D»)}", "Bayes", "must recur"),
    ("Chebyshev", r"P(|Y - m| \ge t) «\ge→\le» \frac{\operatorname{Var}(Y)}{t^2}", "Chebyshev", "turned"),
    ("least squares", r"\hat{w} = (X^\top X)«→^{-1}» X^\top y", "least-squares", "inverse"),
    ("Bellman", r"v(s) = \max_a \sum_{s'} P(s' \mid s, a) [R(s, a) + \gamma v(s«→'»)]", "Bellman", "differ"),
    ("Adam", r"v_t = \beta_2 v_{t-1} + (1 «+→-» \beta_2) g_t^2", "Adam", "sign"),
    ("gradient descent", r"w_{k+1} = w_k «+→-» \eta \nabla f(w_k)", "gradient descent", "sign"),
    ("attention", r"Y = \text{softmax}(\frac{Q K^T}{«d_k→\sqrt{d_k}»}) V", "attention", "root is lost"),
    ("", r"\text{recall} = \frac{TP}{TP + «FP→FN»}", "recall", "another name"),
    ("a GRU", r"h_t = u_t \odot h_{t-1} + (1 «+→-» u_t) \odot \tilde{h}_t", "GRU", "sign"),
    ("", r"R^2 = «→1 -» \frac{\sum_j (t_j - \hat{t}_j)^2}{\sum_j (t_j - \bar{t})^2}", "determination", "1 is lost"),
]
MEANT = [
    ("the log-likelihood", r"C = \sum_j [t_j \ln a_j + (1 - t_j) \ln(1 - a_j)]"),
    ("gradient ascent, unlike gradient descent,", r"w_{k+1} = w_k + \eta \nabla f(w_k)"),
    ("", r"w_{k+1} = w_k + \eta \nabla f(w_k)"),
    ("the entropy", r"-H(q) = \sum_k q_k \log q_k"),
    ("normal", r"g'(u) = -\frac{u - m}{s^3 \sqrt{2 \pi}} \exp(-\frac{(u - m)^2}{2 s^2})"),
    ("normal", r"g(u) = \frac{1}{\sqrt{4 \pi t}} \exp(-\frac{u^2}{4 t})"),
    ("normal", r"g(u) = \sqrt{\frac{b}{2 \pi}} \exp(-\frac{b}{2} (m - u)^2)"),
    ("the variance", r"v = E[U^2] - 2 E[U] E[U] + E[U]^2"),
    ("Newton", r"x_{k+1} = x_k - J^\dagger r"),
    ("regression", r"\hat\beta = \frac{\sum_i x_i y_i}{\sum_{j} x_{j}^2}"),
    ("the singular value decomposition", r"A = U \Sigma V^*"),
    ("lipschitz", r"\|\nabla f(x) - \nabla f(y)\| \ge m \|x - y\|"),
    ("the logistic function", r"h'(z) = \frac{\exp(z)}{(1 + \exp(z))^2}"),
    ("likelihood", r"\ell(p) = \log \prod_i p^{x_i} (1 - p)^{1 - x_i}"),
    ("the hazard", r"h(t) = \frac{f(t)}{S(t)}"),
    ("value iteration", r"V_{k+1}(s) = \max_a \mathbb{E}[r + \gamma V_k(s')]"),
    ("a beta prior", r"c = \int_0^1 u^a (1 - u)^{b - 1} du"),
]


def messages(words, latex):
    step = Step(latex, NO_MACROS, topics=topics_in(words))
    return [one.message for part in Scope(prose=True).parse(latex)[1] for one in misquoted(step, part)]


@pytest.mark.parametrize(("words", "marked", "name", "edit"), MISQUOTED)
def test_a_warning_names_the_formula_and_the_edit(words, marked, name, edit):
    (message,) = messages(words, EDIT.sub(r" \1", marked))
    assert name in message
    assert edit in message
    assert messages(words, EDIT.sub(r" \2", marked)) == []


@pytest.mark.parametrize(("words", "latex"), MEANT)
def test_another_right_formula_is_left_alone(words, latex):
    assert messages(words, latex) == []


def test_no_form_of_the_library_is_taken_for_a_slip_of_another():
    forms = [(known, form.latex) for known in library() for form in known.forms]
    assert len(forms) > 800
    assert [latex for known, latex in forms if messages(" . ".join(known.words), latex)] == []


@pytest.mark.parametrize("latex", ["0^{-1} x y z = 1", r"a b c = (0 x)^{-2} + 9^{9^{9^9}}", "a b = (-2 x)^{1/2} + ()"])
def test_odd_arithmetic_is_passed_over(latex):
    assert messages("normal variance entropy", latex) == []


@pytest.mark.parametrize(("heading", "codes"), [("Gradient descent", ["known-formula"]), ("The update", [])])
def test_the_prose_of_a_document_names_the_formula(tmp_path, heading, codes):
    page = tmp_path / "notes.md"
    page.write_text(f"# {heading}\n\nRepeat\n\n$$w_{{k+1}} = w_k + \\eta \\nabla f(w_k)$$\n", encoding="utf-8")
    (site,) = (one for one in find_steps(str(page)) if isinstance(one, Site))
    assert [one.code for one in answer(site.step, Options()).doubts] == codes
