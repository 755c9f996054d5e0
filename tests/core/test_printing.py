"""What is printed is what a textbook would print, with a bracket wherever it could be read another way."""

from __future__ import annotations

from fractions import Fraction

import pytest

from eqverify.core import terms as t
from eqverify.core.printing import to_latex
from eqverify.core.terms import ONE, TWO, Over, Symbol, Term, Var
from eqverify.meaning import Scope, read_links


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{\partial^2}{\partial x \, \partial y} (x y) = 1",
        r"\nabla_{\mathbf{w}}^2 \|\mathbf{X} \mathbf{w}\|^2 = 2 \mathbf{X}^\top \mathbf{X}",
        r"(\mathbf{w}^\top \mathbf{x}) \mathbf{x} = \mathbf{A}^{-\top} \mathbf{x}",
        r"\left( \sum_{i=1}^{n} x_i \right) y = \log(x_1) y + y \log x_1",
        r"\sin^2 x = (\log x)^2",
        r"\text{precision} \cdot \text{recall} = 2 \cdot \frac{1}{2}",
        r"\mathbf{A} \otimes \mathbf{B} = (\mathbf{C} \mathbf{D}) \odot \mathbf{E}",
        r"\det\left( \begin{pmatrix} a & b \\ c & 1 \end{pmatrix} \right) = a - b c",
        r"\mathbb{E}[X^2] \ge \mathbb{E}[X]^2",
        r"x > 1 \land y \neq 0 \implies x y^2 > 0",
        r"\sum_{k=0}^{\infty} \frac{x^k}{k!} = e^x",
        r"\log 2 \approx 0.690",
    ],
)
def test_usual_notation_is_printed_as_it_was_written(latex: str) -> None:
    problem = read_links(latex, Scope())[0].readings[0].problem
    assert problem is not None
    assert to_latex(problem.claim) == latex


INDEX, SIZE = Symbol("i", domain="integer"), Var(Symbol("n", domain="size"))
OTHER = Symbol("i", domain="integer", tag=1)
A, B = Var(Symbol("a")), Var(Symbol("b"))


@pytest.mark.parametrize(
    ("term", "latex"),
    [
        (t.Big("sum", Over(OTHER, ONE, SIZE), t.Mul((Var(OTHER), Var(INDEX)))), r"\sum_{j=1}^{n} j i"),
        (t.Mul((t.Const("e"), Var(Symbol("e")))), r"\mathrm{e} e"),
        (t.Add((A, t.Neg(t.Add((B, t.Neg(ONE)))))), "a - (b - 1)"),
        (t.Pow(t.Neg(A), TWO), "(-a)^2"),
        (t.Pow(t.Pow(A, B), TWO), "(a^b)^2"),
        (t.Mul((A, t.Add((B, ONE)))), r"a \cdot (b + 1)"),  # else a would read as a function
        (t.Mul((A, t.Add((A, ONE)))), "a (a + 1)"),
        (t.Named(A, t.Add((B, ONE))), "a"),
        (t.Num(Fraction(-1, 200), 4), "-0.0050"),
        (t.Num(Fraction(10**5000)), "1" + "0" * 5000),
        (t.Entry(Var(Symbol(r"\mathbf{y}", (SIZE, ONE), entry="y^{(#1)}")), (Var(INDEX),), (1,)), "y^{(i)}"),
        (
            t.Stack(Over(INDEX, ONE, SIZE), t.Pow(A, Var(INDEX))),
            r"\begin{pmatrix} a^1 \\ a^2 \\ \vdots \\ a^n \end{pmatrix}",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_nothing_is_ambiguous(term: Term, latex: str) -> None:
    assert to_latex(term) == latex
