"""In a text, notation is read more freely: true steps are proved, and the same steps with a slip in them are not."""

import pytest

from eqverify.meaning import Scope, read_formula
from eqverify.prove import prove

ROWS = r"\mathbf{H} \in \mathbb{R}^{n \times d}, \mathbf{b} \in \mathbb{R}^{1 \times d}"


def is_proved(link):
    groups = link.readings, *map(link.under, link.fallbacks)
    return any(group and all(one.problem and prove(one.problem) for one in group) for group in groups)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"(Y - X\beta)'(Y - X\beta) = Y'Y ± \beta'X'X\beta - 2\beta'X'Y", []),
        (r"(X'X)^{-1} X'(X\beta + e) = \beta ± (X'X)^{-1} X'e", []),
        (r"(Y_i + X_i'\beta)^2 = Y_i^2 ± 2 Y_i X_i'\beta + \beta' X_i X_i' \beta", []),
        (
            r"\sum_{j=1}^b (\bar y_{i\bullet} + \bar y_{\bullet\bullet}) = b \bar y_{i\cdot} ± b \bar y_{\cdot\cdot}",
            [],
        ),
        (r"\frac{\partial}{\partial y_j^k} \sum_{j=1}^l (y_j^k + t_j)^2 = 2 y_j^k ± 2 t_j", []),
        (r"\sum_{\text{all } x} (x + b) p(x) = \sum_{\text{all } x} x p(x) ± b \sum_{\text{all } x} p(x)", []),
        (r"\sum_{\mathbf{z}} (q(\mathbf{z}) + c) = \sum_{\mathbf{z}} q(\mathbf{z}) ± c \sum_{\mathbf{z}} 1", []),
        (r"(\mathbf{H} + \mathbf{b}) \mathbf{W} = \mathbf{H} \mathbf{W} ± \mathbf{b} \mathbf{W}", [ROWS]),
        (r"E[(Y + c)^2 \mid Z] = Var(Y \mid Z) + (E[Y \mid Z] ± c)^2", []),
        (r"E_{z \sim q}[f(z) + 1] + E_{x \sim p}[x] = E_{z \sim q}[f(z)] ± 1 + E_{x \sim p}[x]", []),
        (r"\log p(z, x; \theta) = \log p(z; \theta) ± \log p(x \mid z; \theta)", []),
        (r"P(A \cap B) + P(B) = P(B) ± P(B \mid A) P(A)", []),
        (r"\mathbb{E}[u v + v w] = \mathbb{E}[u v] ± \mathbb{E}[w v]", []),
        (r"\log |\Sigma^{-1}| ± \log |\Sigma| = 0", []),
        (r"x_1 + x_2 \cdots + x_n = 0 ± \sum_{i=1}^n x_i", []),
        (r"\sigma(t) = \frac{1}{1 ± e^{-t}}", []),
        (r"\frac{2b \pm 2\sqrt{c}}{2} = 0 ± (b \pm \sqrt{c})", []),
        (r"2 (Q^\pi(s, a) + V^\pi(s)) = 2 Q_\pi(s, a) ± 2 V_\pi(s)", []),
        (r"\begin{pmatrix} n \\ 2 \end{pmatrix} + n = \frac{n (n ± 1)}{2}", []),
    ],
)
def test_a_step_is_proved_with_its_own_sign_only(link, claim, given):
    assert is_proved(link(claim.replace("±", "+"), given, prose=True))
    assert not is_proved(link(claim.replace("±", "-"), given, prose=True))


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\sum_{i=1}^n y_{i\bullet} = \sum_{i=1}^n y_{\bullet i}", []),
        (r"p(x \mid y) = p(y \mid x)", []),
        (r"p(x, y) = p(x) p(y)", []),
        (r"p(x, y; \theta) = p(x \mid y; \phi) p(y; \theta)", []),
        (r"q(x' \mid x) q(x) = q(x \mid x') q(x')", []),
        (r"\sum_x \sum_y x p(x \mid y) = \sum_x \sum_y x p(y \mid x)", []),
        (r"\sum_x \sum_y x p(x, y) = \sum_x \sum_y y p(x, y)", []),
        (r"\mathbb{E}[u v] = u v", []),
        (r"|z|^2 = z^2", [r"z \in \mathbb{C}"]),
    ],
)
def test_the_freer_readings_prove_nothing_false(link, claim, given):
    assert not is_proved(link(claim, given, prose=True))


def test_primes_go_on_transposing_once_a_formula_shows_that_they_do():
    claim = "(A + B)' = A' + B'"
    shown = read_formula("Q = X'X", Scope(prose=True)).scope
    assert is_proved(read_formula(claim, shown).links[0])
    assert not is_proved(read_formula(claim, Scope(prose=True)).links[0])


def test_a_given_about_a_defined_sequence_is_kept(readings):
    (reading,) = readings(r"c \le 0", ["a_t > 0"], ["a_t = 1 - c t"])
    assert len(reading.problem.givens) == 1
