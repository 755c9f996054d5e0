"""What is reported of a step that one small edit would mend."""

import pytest

from eqverify.document.verify import verify_document
from eqverify.options import Options

RIGHT = {
    "an eigenvector": r"So \[ c = \mathbf{A} \mathbf{x} + 2 \mathbf{x} = \lambda \mathbf{x} + 2 \mathbf{x} \]",
    "a name that comes in": r"So \[ z = y + e^{(k)} = y + R^k e^{(0)} \]",
    "a unit vector": r"So \[ c = -\|g\|_2 \|h\|_2 + 1 = -\|g\|_2 + 1 \]",
    "an orthogonal matrix": r"Then \[ c = \|\mathbf{A} \mathbf{x} - \mathbf{b}\| + 1 "
    r"= \|\mathbf{Q} (\mathbf{A} \mathbf{x} - \mathbf{b})\| + 1 \]",
    "orthogonal vectors": r"Then \[ c = \langle v, v \rangle + \langle v, w \rangle + \langle w, v \rangle "
    r"+ \langle w, w \rangle = \|v\|^2 + \|w\|^2 \]",
    "another name for a function": r"Let \[ z = w x + b \] \[ a = \sigma(z) \] Then \[ y = u a = u f(w x + b) \]",
    "a mean of 0": r"So \[ v = E[u^2] + (E[u])^2 = E[u^2] + 0^2 \]",
    "an operator": r"So \[ c = M (q - a) - a = M q - 2 a \]",
    "a given value": r"So \[ P(X_J = k \mid J = j) = \frac{P(J = j, X_j = k)}{P(J = j)} \]",
    "a negation": r"We have \[ x \le g(y) \iff f(x) \le y \] Thus \[ x > g(y) \iff f(x) > y \]",
    "a martingale": r"Thus \[ \mathbb{E}_t [u'(c_{t+1})] = u'(c_t) \]",
    "an order of magnitude": r"So \[ t = 60 \cdot 60 = 3600 \approx 10^{5} \]",
    "a projection": r"So \[ c = X' X - X' \pi X = X' X - (\pi X)' \pi X \]",
    "a remainder": r"So \[ 100 \ \% \ 30 = 10 \]",
    "equal values": r"For a fair die \[ P(1) = P(2) = P(3) = \frac{1}{6} \]",
    "a differential": r"So \[ c = d(A^n) = d(A^{n-1} A) = A^{n-1} dA + d(A^{n-1}) A \]",
    "a variation": r"So \[ \delta[\log u] = \frac{\delta[u]}{u} = v \]",
    "a mean": r"So \[ m = \int \theta \, p(\theta \mid \mu, s) \, d\theta = \mu \]",
    "a posterior": r"Then \[ P(y \mid x) = \int P(y \mid x, w) P(w \mid \mathcal{D}) \, dw \]",
    "the next case": r"Thus \[ \lambda = -\log x_1 - 1 \] and thus \[ \lambda = -\log x_2 - 1 \]",
    "a new value": r"We set \[ y = +1 \] Thus \[ y = -1 \]",
    "a new size": r"Here $n = 412$. In the table, \[ \sqrt{u / n} = \sqrt{90 / 75} \] With \[ v = 30 + 18 = 48 \] "
    r"we get \[ \sqrt{v / n} = \sqrt{48 / 75} = 0.8 \]",
    "a letter with a new value": r"That gives a fraction \[ \pi = 3 / 12 = 0.25 \]",
    "dots": r"So \[ p = \frac{1}{2} + \cdots + \frac{1}{1024} \approx 0.999 \]",
    "a decimal comma": r"So \[ p = 0,5 = \frac{1}{2} \]",
    "odds": r"The odds are \[ 1:3 \approx \frac{0.25}{1 - 0.25} \]",
    "a percentage": r"The rate is \[ 6.5 \times 0.2 + 10 \times 0.8 = 9.3\% \]",
    "the sign of 0": r"We take $\operatorname{sgn}(0) = 1$.",
    "a limit": r"We take $0 \log 0 = 0$.",
    "two orders of growth": r"So \[ c = x + O(h^2) + O(h^2) = x + O(h^2) \]",
    "an absorbed term": r"So \[ c = x + h + h^2 + \mathcal{O}(h^2) = x + h + \mathcal{O}(h^2) \]",
    "a little order": r"So \[ c = 2 (a + o(h^2)) = 2 a + o(h^2) \]",
    "a lower order": r"So \[ c = 2 (a + \Omega(n \log n)) = 2 a + \Omega(n \log n) \]",
    "an order in probability": r"So \[ c = a + 2 o_P(1) = a + o_P(1) \]",
}
WRONG = {
    "a sign": r"So \[ c = (a - b)^2 = a^2 + 2 a b + b^2 \]",
    "a symbol that the line before has": r"So \[ c = k \cdot \frac{a}{k} = k \]",
    "an index": r"So \[ y = \sum_{j=1}^k b_j x_j + u = u + \sum_{j=1}^k b_k x_k \]",
    "a factor among the same names": r"So \[ c = \frac{a}{b} + a b = \frac{a + a b}{b} \]",
    "a defined Ω": r"Let $\Omega(w) = w^2$. So \[ c = (a - b)^2 + \Omega(w) = a^2 + 2 a b + b^2 + \Omega(w) \]",
    "a Θ that is a factor": r"So \[ c = \Theta (u + v) = \Theta u - \Theta v \]",
    "a lone law": r"Recall \[ P(A \mid B) = P(A, B) / P(A) \]",
}


@pytest.fixture
def last(tmp_path):
    def last(text):
        (tmp_path / "notes.tex").write_text(text, encoding="utf-8")
        return verify_document(str(tmp_path / "notes.tex"), Options(timeout=60))[-1]

    return last


@pytest.mark.parametrize("case", RIGHT)
def test_what_a_plain_statement_would_make_right_is_read_and_not_reported(last, case):
    result = last(RIGHT[case])
    assert result.role != "notation"
    assert {check.verdict for check in result.checks} <= {"proved", "tested", "undecided"}
    assert result.warnings == ()


@pytest.mark.parametrize("case", WRONG)
def test_what_no_statement_would_make_right_is_refuted(last, case):
    assert last(WRONG[case]).checks[-1].verdict == "refuted"


def test_an_earlier_equation_refutes_a_display_and_not_a_formula_in_a_sentence(last):
    text = r"Let \[ s = a - b \] Then %s"
    assert last(text % r"\[ c = s + 2 b = a - b \cdot 1 - 2 b \]").status == "fail"
    assert [check.verdict for check in last(text % r"$c = s + 2 b = a - b \cdot 1 - 2 b$").checks] == ["undecided"]


@pytest.mark.parametrize(("latex", "codes"), [("g = f(x", ["unclosed-bracket"]), ("g = f_{|A}", [])])
def test_only_a_bracket_is_said_to_lack_its_partner(last, latex, codes):
    result = last(rf"\[ {latex} \]")
    assert result.status == "error"
    assert [one.code for one in result.warnings] == codes
