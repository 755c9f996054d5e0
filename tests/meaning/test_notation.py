"""Each short form is read as the very term of a form that leaves nothing to interpret."""

import pytest

from eqverify.core import terms as t
from eqverify.core.tree import canonical, free_symbols, unfold

VECTOR = [r"\mathbf{x} \in \mathbb{R}^n"]
MATRIX = [r"\mathbf{A} \in \mathbb{R}^{m \times n}"]
SQUARE = [r"\mathbf{A} \in \mathbb{R}^{n \times n}"]

SAME = [
    (r"\sin u \cos v", r"\sin(u) \cdot \cos(v)", []),
    (r"\log 2\pi", r"\log(2 \pi)", []),
    (r"\sin^2 x", r"(\sin(x))^2", []),
    (r"\tanh(z)^2", r"(\tanh(z))^2", []),
    (r"\sin^{-1} x", r"\arcsin(x)", []),
    (r"\log (2 a)^{-n}", r"\log((2 a)^{-n})", []),
    (r"\sum_{i=1}^n x_i + c", r"\left(\sum_{k=1}^n x_k\right) + c", []),
    (r"\prod_{i=1}^n a_i \prod_{j=1}^n b_j", r"(\prod_{i=1}^n a_i) (\prod_{j=1}^n b_j)", []),
    (r"\sum_i x_i", r"\sum_{i=1}^n x_i", VECTOR),
    (r"\sum_i x_i", r"\sum_{i=0}^{n-1} x_i", [*VECTOR, r"\mathbf{x} \text{ counts from 0}"]),
    (r"\sum_{i,j} a_{ij}", r"\sum_{i=1}^m \sum_{j=1}^n A_{ij}", MATRIX),
    (r"\Sigma_{i=1}^n x_i", r"\sum_{i=1}^n x_i", []),
    (r"\sum_{1 \le i < j \le n} x_j", r"\sum_{i=1}^n \sum_{j=i+1}^n x_j", []),
    (r"\max_i x_i", r"\max_{1 \le k \le n} x_k", VECTOR),
    (r"x_1 y_1 + x_2 y_2 + \dots + x_n y_n", r"\sum_{k=1}^n x_k y_k", []),
    (r"x^{(1)} + \dots + x^{(m)}", r"\sum_{k=1}^m x^{(k)}", []),
    (r"1 + x + x^2 + \dots + x^n", r"1 + \sum_{k=1}^n x^k", []),
    (r"1 + 3 + \dots + (2n - 1)", r"\sum_{k=0}^{n-1} (2k + 1)", []),
    (r"1 + \frac12 + \frac14 + \dots", r"\sum_{k=0}^\infty (\frac12)^k", []),
    (r"(f \circ g)(x)", r"f(g(x))", [r"f, g : \mathbb{R} \to \mathbb{R}"]),
    (r"1 \cdot 2 \cdots n", r"\prod_{k=1}^n k", []),
    (r"\mathbf{x} \cdot \mathbf{x}", r"\mathbf{x}^\top \mathbf{x}", []),
    (r"\langle \mathbf{x}, \mathbf{y} \rangle", r"\mathbf{x}^T \mathbf{y}", []),
    (r"|\mathbf{A}|", r"\det(\mathbf{A})", SQUARE),
    (r"\mathbf{A}^{-T}", r"(\mathbf{A}^{-1})^\top", SQUARE),
    (r"\mathbf{A} \mathbf{x}^T \mathbf{x}", r"\mathbf{A} (\mathbf{x}^T \mathbf{x})", SQUARE),
    (r"\mathbf{A} + I", r"\mathbf{A} + \mathbf{I}_n", SQUARE),
    (r"\mathbf{A} \otimes \mathbf{A}", r"\mathbf{A} \odot \mathbf{A}", [r"\otimes \text{ is entrywise}"]),
    (r"\int_0^1 x + 1 \, dx", r"\int_0^1 (u + 1) \, du", []),
    (r"\int_0^1 -p \log p \, dp", r"\int_0^1 (-p \log(p)) \, dp", []),
    (r"\int_1^2 \frac{dx}{x}", r"\int_1^2 \frac{1}{x} \, dx", []),
    (r"\left[ x^2 \right]_a^b", r"b^2 - a^2", []),
    (r"\left. a r \right|_{r = 2}", r"a \cdot 2", []),
    (r"\operatorname{Var}(X)", r"\mathbb{E}[(X - \mathbb{E}[X])^2]", []),
    (r"H(\mathbf{p})", r"-\sum_k p_k \log p_k", VECTOR),
    (r"D_{\mathrm{KL}}(\mathbf{p} \| \mathbf{q})", r"\sum_k p_k \log \frac{p_k}{q_k}", []),
]


@pytest.mark.parametrize(("short", "long", "given"), SAME)
def test_short_forms(readings, short, long, given):
    claim = readings(f"{short} = {long}", given)[0].problem.claim
    assert canonical(unfold(claim.left)) == canonical(unfold(claim.right))


def test_i_is_imaginary_only_where_it_is_no_index(readings):
    assert readings("i = 0")[0].problem.claim.left == t.Const("i")
    assert isinstance(readings("i = x_i")[0].problem.claim.body.left, t.Var)


def test_a_given_makes_pi_a_variable(readings):
    assert isinstance(readings(r"\pi = 1", [r"0 < \pi < 1"])[0].problem.claim.left, t.Var)


def test_t_is_a_power_where_it_is_a_number(readings):
    assert isinstance(readings(r"\beta^T = T")[0].problem.claim.left, t.Pow)
    assert isinstance(readings(r"b^T = b^T")[0].problem.claim.left, t.Transpose)


def test_percent_keeps_its_printed_places(readings):
    number = readings(r"1 \approx 0.98\%")[0].problem.claim.right
    assert (float(number.value), number.places) == (0.0098, 4)


def test_what_is_random(readings):
    from_left = readings(r"\mathbb{E}[a X + b] = a \mathbb{E}[X] + b")[0].problem.claim.left
    assert {symbol.name: symbol.random for symbol in free_symbols(from_left)} == {"a": False, "X": True, "b": False}


def test_an_indefinite_integral_is_checked_by_differentiating(readings):
    claim = readings(r"\int \cos x \, dx = \sin x + C")[0].problem.claim
    assert (claim.left.function, type(claim.right)) == ("cos", t.Derivative)
