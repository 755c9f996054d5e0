"""Printing any term and reading it back gives the same term."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from eqverify.core import terms as t
from eqverify.core.functions import FUNCTIONS, apply
from eqverify.core.printing import to_latex
from eqverify.core.shapes import shape_of
from eqverify.core.terms import ONE, TWO, ZERO, Over, Symbol, Term, number
from eqverify.core.tree import canonical, rewrite
from eqverify.meaning import Scope, read_expression

GIVENS = (
    r"a, b, \lambda \in \mathbb{R}",
    r"\mathbf{u}, \boldsymbol{\theta} \in \mathbb{R}^n",
    r"\mathbf{A}, \mathbf{B} \in \mathbb{R}^{n \times n}",
    r"\mathbf{x}^{(i)} \in \mathbb{R}^n",
    r"g : \mathbb{R} \to \mathbb{R}",
)
SCOPE = Scope().define(r"\sigma(t) = \frac{1}{1 + e^{-t}}")
for given in GIVENS:
    SCOPE = SCOPE.given(given)


def read(latex: str) -> Term:
    return read_expression(latex, SCOPE).term


SCALARS = [read(name) for name in ("a", "b", r"\lambda")]
VECTORS = [read(name) for name in (r"\mathbf{u}", r"\boldsymbol{\theta}")]
MATRICES = [read(name) for name in (r"\mathbf{A}", r"\mathbf{B}")]
SIZE = shape_of(VECTORS[0])[0]
MEMBER, UNKNOWN = read(r"\mathbf{x}^{(i)}"), read("g(a)")
ENTRYWISE = [name for name, row in FUNCTIONS.items() if row.result == "entrywise" and row.arity == 1]
OF_ARRAYS = [name for name in ENTRYWISE if name != "factorial"]  # the reader builds no factorial of an array


class Terms:
    """Random well-shaped terms. Bound indices all share one letter, so the printer has to tell them apart."""

    def __init__(self, random: Random, indices: tuple[Term, ...] = ()) -> None:
        self.random, self.indices = random, indices

    def pick(self, *makers: Callable[[], Term]) -> Term:
        return self.random.choice(makers)()

    def index(self) -> Term:
        return self.random.choice(self.indices or (ONE, TWO))

    def bound(self, make: Callable[[Over, Terms], Term], filtered: bool = False) -> Term:
        index = Symbol("i", domain="integer", tag=len(self.indices))
        where = t.Rel("!=", t.Var(index), self.index()) if filtered else None
        return make(Over(index, ONE, SIZE, where), Terms(self.random, (*self.indices, t.Var(index))))

    def condition(self, depth: int) -> Term:
        def compare() -> Term:
            return t.Rel(self.random.choice(["=", "!=", "<", "<=", ">", ">="]), self.scalar(depth), self.scalar(0))

        return self.pick(compare, compare, lambda: t.And((compare(), compare())), lambda: t.Or((compare(), compare())))

    def scalar(self, depth: int) -> Term:
        choose = self.random.choice
        if depth <= 0:
            return self.pick(
                lambda: choose(SCALARS),
                lambda: choose(SCALARS),
                lambda: choose([ONE, TWO, number(12), t.Num(Fraction(1, 4), 2), t.Const("pi"), t.Const("e")]),
                lambda: t.Entry(choose(VECTORS), (self.index(),), (1,)),
                lambda: t.Entry(choose(MATRICES), (self.index(), self.index()), (1, 1)),
                lambda: t.Entry(replace(MEMBER, indices=(self.index(),)), (self.index(),), (1,)),
                lambda: t.Delta(self.index(), self.index()) if self.indices else choose(SCALARS),
            )
        s, v, m = (self.below(make, depth) for make in (self.scalar, self.vector, self.matrix))
        point = Symbol("t")
        return self.pick(
            *self.arithmetic(s, s),
            lambda: t.Mul((s(), s(), s())),
            lambda: t.Pow(s(), s()),
            lambda: t.Pow(s(), TWO),
            lambda: apply(choose(ENTRYWISE), s()),
            lambda: apply(choose(["log", "sin", "exp", "abs"]), s()),
            lambda: apply(choose(["max", "min", "mod", "logb"]), s(), s()),
            lambda: apply("root", s(), number(3)),
            lambda: apply("binom", SIZE, self.index()),
            lambda: replace(UNKNOWN, arguments=(s(),)),
            lambda: t.Indicator(self.condition(depth - 1)),
            lambda: t.Cases(((s(), self.condition(0)),), s()),
            lambda: t.MatMul((t.Transpose(v()), v())),
            lambda: t.MatMul((t.Transpose(v()), m(), v())),
            lambda: apply(choose(["trace", "det", "norm", "spectral", "rank"]), m()),
            lambda: apply(choose(["norm", "logsumexp"]), v()),
            lambda: apply("pnorm", v(), choose([ONE, t.Const("infinity")])),
            lambda: t.Entry(t.MatMul((m(), v())), (self.index(),), (1,)),
            lambda: self.bound(lambda over, inner: t.Big("sum", over, inner.scalar(depth - 1))),
            lambda: self.bound(lambda over, inner: t.Big("sum", over, inner.scalar(depth - 1)), filtered=True),
            lambda: self.bound(lambda over, inner: t.Big(choose(["prod", "max", "argmin"]), over, inner.scalar(1))),
            lambda: t.Derivative(t.Mul((SCALARS[0], s())), SCALARS[0], choose(["partial", "d"])),
            lambda: t.Integral(point, ZERO, s(), t.Mul((t.Var(point), s()))),
            lambda: t.Limit(point, ZERO, t.Add((t.Var(point), s())), choose(["both", "above", "below"])),
            lambda: t.Optimum(choose(["min", "argmax"]), point, t.Add((t.Var(point), s()))),
        )

    def below(self, make: Callable[[int], Term], depth: int) -> Callable[[], Term]:
        return lambda: make(self.random.randrange(depth))

    def arithmetic(self, same: Callable[[], Term], scalar: Callable[[], Term]) -> list[Callable[[], Term]]:
        return [
            lambda: t.Add((same(), same())),
            lambda: t.Add((same(), t.Neg(same()), same())),
            lambda: t.Neg(same()),
            lambda: t.Mul((scalar(), same())),
            lambda: t.Mul((same(), same())),
            lambda: t.Div(same(), scalar()),
        ]

    def vector(self, depth: int) -> Term:
        if depth <= 0:
            return self.random.choice([*VECTORS, replace(MEMBER, indices=(self.index(),))])
        s, v, m = (self.below(make, depth) for make in (self.scalar, self.vector, self.matrix))
        return self.pick(
            *self.arithmetic(v, s),
            lambda: t.MatMul((m(), v())),
            lambda: t.Div(v(), v()),
            lambda: t.Pow(v(), TWO),
            lambda: t.Add((ONE, t.Neg(v()))),
            lambda: apply(self.random.choice(["softmax", "tanh", "log"]), v()),
            lambda: apply("diagonal", m()),
            lambda: apply(self.random.choice(OF_ARRAYS), v()),
            lambda: apply("abs", v()),
            lambda: apply(self.random.choice(["max", "min"]), v(), self.pick(v, s)),
            lambda: t.Pow(s(), v()),
            lambda: t.Cases(((v(), self.condition(0)),), v()),
            lambda: t.MatMul((m(), t.Filled("ones", (SIZE, ONE)))),
            lambda: self.bound(lambda over, inner: t.Big("sum", over, inner.vector(depth - 1))),
            lambda: t.Derivative(t.MatMul((t.Transpose(VECTORS[0]), v())), VECTORS[0], "nabla"),
        )

    def matrix(self, depth: int) -> Term:
        if depth <= 0:
            return self.random.choice(MATRICES)
        s, v, m = (self.below(make, depth) for make in (self.scalar, self.vector, self.matrix))
        return self.pick(
            *self.arithmetic(m, s),
            lambda: t.MatMul((m(), m())),
            lambda: t.MatMul((v(), t.Transpose(v()))),
            lambda: t.Transpose(m()),
            lambda: t.Inverse(m()),
            lambda: t.Transpose(t.Inverse(m())),
            lambda: t.MatPow(m(), TWO),
            lambda: t.Pow(m(), TWO),
            lambda: t.Div(m(), m()),
            lambda: t.Add((m(), t.Filled("identity", (SIZE, SIZE)))),
            lambda: apply("diag", v()),
            lambda: apply(self.random.choice(OF_ARRAYS), m()),
            lambda: self.bound(lambda over, inner: t.Big("sum", over, inner.matrix(depth - 1))),
            lambda: apply("pinv", m()),
            lambda: t.Derivative(t.Add((VECTORS[0], v())), VECTORS[0]),
        )


def _flat(term: Term) -> Term:
    """Brackets within a product or a sum, and where a product's scalars stand, are not part of its meaning."""
    match term:
        case t.Add(terms):
            return t.Add(tuple(p for part in terms for p in (part.terms if isinstance(part, t.Add) else [part])))
        case t.Mul(factors):
            flat = [f for part in factors for f in (part.factors if isinstance(part, t.Mul) else [part])]
            return t.Mul(tuple(sorted(flat, key=lambda factor: bool(shape_of(factor)))))
        case t.MatMul(factors):
            return t.MatMul(tuple(f for p in factors for f in (p.factors if isinstance(p, t.MatMul) else [p])))
        case t.Named(_, value):
            return value
        case t.Var(symbol, ()) if symbol.name in ("a", "b", r"\lambda", "n"):
            return t.Var(Symbol(symbol.name))  # under a factorial, the reader takes a letter for a whole number
    return term


def normal(term: Term) -> Term:
    return canonical(rewrite(term, _flat))


def sample(seed: int) -> Term:
    terms = Terms(Random(seed))
    return (terms.scalar, terms.scalar, terms.vector, terms.matrix)[seed % 4](1 + seed // 4 % 4)


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_a_printed_term_reads_back_as_itself(first: int) -> None:
    for seed in range(first, first + 100):
        term = sample(seed)
        assert normal(read(to_latex(term))) == normal(term), f"seed {seed}: {to_latex(term)}"


@pytest.mark.parametrize("inside", [SCALARS[0], VECTORS[0], MATRICES[0]], ids=["scalar", "vector", "matrix"])
@pytest.mark.parametrize("outer", ["abs", "norm"])
def test_an_absolute_value_is_not_read_as_a_norm(outer: str, inside: Term) -> None:
    term = apply(outer if shape_of(inside) else "abs", apply("abs", inside))
    assert normal(read(to_latex(term))) == normal(term)
