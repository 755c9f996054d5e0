"""Ratios, enclosures and curves."""

from fractions import Fraction

import pytest

from eqverify.core.tree import unknowns
from eqverify.evaluate import curve, enclose, ratio

from .claims import problem


@pytest.mark.parametrize(
    ("claim", "factor"),
    [
        (r"\nabla_{\mathbf{x}} \|\mathbf{x}\|^2 = \mathbf{x}", 2),
        (r"\frac{d}{dx} e^{-x/3} = e^{-x/3}", Fraction(-1, 3)),
        (r"x^2 = x", None),
        (r"\pi x = x", None),
        (r"x = 0", None),
    ],
)
def test_ratio(claim, factor):
    assert ratio(problem(claim)) == factor


def test_a_rational_matrix_is_enclosed_exactly():
    term = problem(r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}^{-1} = \mathbf{I}").claim.left
    assert enclose(term) == [(x, x) for x in (-2, 1, Fraction(3, 2), Fraction(-1, 2))]


def test_an_improper_integral_is_enclosed_to_many_digits():
    ((low, high),) = enclose(problem(r"\int_1^\infty e^{-x^2/2} \, dx = 0").claim.left)
    assert low < Fraction("0.39768974542335145") < high < low + Fraction(1, 10**8)


def test_a_curve_has_gaps_where_the_term_is_undefined():
    term = problem(r"\frac{d}{dx} |x| + \sqrt{x + 1} = 0").claim.left
    (x,) = unknowns(term)
    assert curve(term, x, [Fraction(-2), Fraction(-3, 4), Fraction(0), Fraction(3)]) == [None, -0.5, None, 3.0]
