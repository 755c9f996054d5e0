"""A converted term has the same value, also where SymPy's conventions differ from ours."""

from __future__ import annotations

from typing import Any

import pytest
import sympy as sp

from eqverify.core.to_sympy import to_sympy
from eqverify.errors import InputError
from eqverify.meaning import Scope, read_expression


def converted(latex: str, *givens: str) -> Any:
    scope = Scope().define(r"\sigma(t) = \frac{1}{1 + e^{-t}}")
    for given in givens:
        scope = scope.given(given)
    return to_sympy(read_expression(latex, scope).term)


def test_definitions_are_written_out_and_derivatives_left_standing() -> None:
    slope = converted(r"\frac{d}{d\theta} \sigma(2 \theta)")
    assert isinstance(slope, sp.Derivative)
    assert slope.doit().subs(sp.Symbol("theta", real=True), 0) == sp.Rational(1, 2)


@pytest.mark.parametrize(
    ("latex", "value"),
    [
        (r"\sum_{i=5}^{2} i", 0),
        (r"\sum_{\substack{i=1 \\ i \neq 2}}^{4} i^2", 26),
        (r"\sqrt[3]{-27}", -3),
        (r"(-8)^{2/3}", 4),
        (r"0.07 \cdot 100", 7),
        (r"\int_0^2 t^3 \, dt", 4),
        (r"\log_2 8 + \operatorname{ReLU}(-1)", 3),
        (r"\det \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", -2),
    ],
)
def test_closed_terms_keep_their_value(latex: str, value: int) -> None:
    assert sp.simplify(converted(latex).doit()) == value


def test_a_limit_is_two_sided() -> None:
    assert str(converted(r"\lim_{x \to 0} \frac{|x|}{x}").args[3]) == "+-"


def test_entries_count_from_zero_in_sympy() -> None:
    total = converted(r"\sum_{i=1}^{3} i x_i + \mathbf{x}^T \mathbf{x}", r"\mathbf{x} \in \mathbb{R}^3")
    assert total.doit().subs(sp.MatrixSymbol("x", 3, 1), sp.Matrix([1, 10, 100])).doit() == 321 + 10101


def test_a_matrix_answer_is_a_matrix_expression() -> None:
    gradient = converted(r"2 \mathbf{X}^T (\mathbf{X} \mathbf{w} - 1)", r"\mathbf{X} \in \mathbb{R}^{2 \times 2}")
    values = {sp.MatrixSymbol("X", 2, 2): sp.Matrix([[1, 2], [0, 1]]), sp.MatrixSymbol("w", 2, 1): sp.Matrix([1, 1])}
    assert gradient.as_explicit().subs(values).doit() == sp.Matrix([4, 8])


def test_a_gradient_is_taken_entry_by_entry() -> None:
    gradient = converted(r"\nabla_{\mathbf{x}} (x_1^2 x_2)", r"\mathbf{x} \in \mathbb{R}^2")
    x = sp.MatrixSymbol("x", 2, 1)
    assert gradient.as_explicit().doit() == sp.Matrix([2 * x[0, 0] * x[1, 0], x[0, 0] ** 2])


def test_what_sympy_cannot_say_is_refused_by_name() -> None:
    with pytest.raises(InputError, match="argmax"):
        converted(r"\operatorname{argmax}_{k} x_k", r"\mathbf{x} \in \mathbb{R}^n")
