"""The standard functions: one row each for names, domain and shape.

Each back end keeps its own rule for a function. Without one it uses the row's `meaning`, and without that the claim
is undecided.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from ..record import record
from .shapes import dimensions, is_column, is_row
from .terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    And,
    Apply,
    Big,
    Div,
    Entry,
    Filled,
    MatMul,
    Mul,
    Neg,
    Over,
    Rel,
    Symbol,
    Term,
    Transpose,
    Var,
    minus,
)
from .tree import free_symbols, fresh


@record
class Function:
    name: str
    latex: str
    """The operator as it is printed; empty for one with a notation of its own, such as bars or a radical."""
    spellings: tuple[str, ...] = ()
    """The words that authors write for it, with or without a backslash, in lower case."""
    arity: int | None = 1
    """None is two or more."""
    result: Literal["entrywise", "scalar", "same", "transposed", "square", "diagonal", "flat", "kronecker"] = (
        "entrywise"
    )
    domain: Callable[..., Term] | None = None
    """The condition on the arguments that a reader should be told of."""
    meaning: Callable[..., Term] | None = None
    """The same value in terms of other functions."""


def apply(function: str, *arguments: Term) -> Apply:
    return Apply(function, arguments)


def _positive(x: Term, *_: Term) -> Term:
    return Rel(">", x, ZERO)


def _between(operator: Literal["<", "<="], low: Term, high: Term) -> Callable[[Term], Term]:
    return lambda x: And((Rel(operator, low, x), Rel(operator, x, high)))


def _nonzero(function: str) -> Callable[[Term], Term]:
    return lambda x: Rel("!=", apply(function, x), ZERO)


def _ratio(name: str, latex: str, top: str | None, bottom: str) -> Function:
    def meaning(x: Term) -> Term:
        return Div(apply(top, x) if top else ONE, apply(bottom, x))

    return Function(name, latex, (name,), domain=_nonzero(bottom), meaning=meaning)


def _total(vector: Term) -> Term:
    index = fresh(Symbol("k", domain="integer"), free_symbols(vector))
    length = dimensions(vector)[is_row(vector)]
    return Big("sum", Over(index, ONE, length), Entry(vector, (Var(index),), (1,)))


def _softmax(scores: Term) -> Term:
    powers = apply("exp", scores)
    if is_column(scores) or is_row(scores):
        return Div(powers, _total(powers))
    width = dimensions(scores)[1]
    return Div(powers, MatMul((powers, Filled("ones", (width, width)))))


_ROWS = (
    Function("exp", r"\exp", ("exp",)),
    Function("log", r"\log", ("log", "ln"), domain=_positive),
    Function("logb", "", arity=2, domain=_positive, meaning=lambda x, b: Div(apply("log", x), apply("log", b))),
    Function("sqrt", "", domain=lambda x: Rel(">=", x, ZERO)),
    Function("root", "", arity=2),  # root(x, n); an odd root of a negative number is real
    Function("abs", "", ("abs",)),
    Function("sign", r"\operatorname{sign}", ("sign", "sgn")),
    Function("floor", "", ("floor",)),
    Function("ceil", "", ("ceil",)),
    Function("mod", "", arity=2, meaning=lambda a, b: minus(a, Mul((b, apply("floor", Div(a, b)))))),
    Function("max", r"\max", ("max",), arity=None),
    Function("min", r"\min", ("min",), arity=None),
    Function("sin", r"\sin", ("sin",)),
    Function("cos", r"\cos", ("cos",)),
    _ratio("tan", r"\tan", "sin", "cos"),
    _ratio("cot", r"\cot", "cos", "sin"),
    _ratio("sec", r"\sec", None, "cos"),
    _ratio("csc", r"\csc", None, "sin"),
    Function("arcsin", r"\arcsin", ("arcsin", "asin"), domain=_between("<=", Neg(ONE), ONE)),
    Function("arccos", r"\arccos", ("arccos", "acos"), domain=_between("<=", Neg(ONE), ONE)),
    Function("arctan", r"\arctan", ("arctan", "atan")),
    Function("sinh", r"\sinh", ("sinh",), meaning=lambda x: Div(minus(apply("exp", x), apply("exp", Neg(x))), TWO)),
    Function("cosh", r"\cosh", ("cosh",), meaning=lambda x: Div(Add((apply("exp", x), apply("exp", Neg(x)))), TWO)),
    Function("tanh", r"\tanh", ("tanh",), meaning=lambda x: Div(apply("sinh", x), apply("cosh", x))),
    _ratio("coth", r"\coth", "cosh", "sinh"),
    Function("sech", r"\operatorname{sech}", ("sech",), meaning=lambda x: Div(ONE, apply("cosh", x))),
    _ratio("csch", r"\operatorname{csch}", None, "sinh"),
    Function(
        "arsinh",
        r"\operatorname{arsinh}",
        ("arsinh", "arcsinh", "asinh"),
        meaning=lambda x: apply("log", Add((x, apply("sqrt", Add((Mul((x, x)), ONE)))))),
    ),
    Function(
        "arcosh",
        r"\operatorname{arcosh}",
        ("arcosh", "arccosh", "acosh"),
        domain=lambda x: Rel(">=", x, ONE),
        meaning=lambda x: apply("log", Add((x, apply("sqrt", minus(Mul((x, x)), ONE))))),
    ),
    Function(
        "artanh",
        r"\operatorname{artanh}",
        ("artanh", "arctanh", "atanh"),
        domain=_between("<", Neg(ONE), ONE),
        meaning=lambda x: Div(apply("log", Div(Add((ONE, x)), minus(ONE, x))), TWO),
    ),
    Function("erf", r"\operatorname{erf}", ("erf",)),
    Function("erfc", r"\operatorname{erfc}", ("erfc",), meaning=lambda x: minus(ONE, apply("erf", x))),
    Function("gamma", r"\Gamma"),
    Function("polygamma", "", arity=2),  # polygamma(n, x), the derivative of order n + 1 of log Γ
    Function("factorial", "", meaning=lambda n: apply("gamma", Add((n, ONE)))),
    Function("binom", "", arity=2),  # binom(n, k); for a whole k, n(n − 1)...(n − k + 1)/k!, and 0 if k < 0
    Function("relu", r"\operatorname{ReLU}", ("relu",), meaning=lambda x: apply("max", ZERO, x)),
    Function(
        "clip",
        r"\operatorname{clip}",
        ("clip", "clamp"),
        arity=3,
        meaning=lambda x, low, high: apply("min", apply("max", x, low), high),
    ),
    Function(
        "sigmoid",
        r"\operatorname{sigmoid}",
        ("sigmoid", "expit"),
        meaning=lambda x: Div(ONE, Add((ONE, apply("exp", Neg(x))))),
    ),
    Function(
        "softplus",
        r"\operatorname{softplus}",
        ("softplus",),
        meaning=lambda x: apply("log", Add((ONE, apply("exp", x)))),
    ),
    Function(
        "logit",
        r"\operatorname{logit}",
        ("logit",),
        domain=_between("<", ZERO, ONE),
        meaning=lambda p: apply("log", Div(p, minus(ONE, p))),
    ),
    # Of a matrix, softmax is taken along each row.
    Function("softmax", r"\operatorname{softmax}", ("softmax",), result="same", meaning=_softmax),
    Function(
        "logsumexp",
        r"\operatorname{logsumexp}",
        ("logsumexp",),
        result="scalar",
        meaning=lambda x: apply("log", _total(apply("exp", x))),
    ),
    Function("trace", r"\operatorname{tr}", ("tr", "trace"), result="scalar"),
    Function("det", r"\det", ("det",), result="scalar"),
    Function("rank", r"\operatorname{rank}", ("rank",), result="scalar"),
    Function("diag", r"\operatorname{diag}", ("diag",), result="square"),  # from a vector
    Function("diagonal", r"\operatorname{diag}", result="diagonal"),  # of a square matrix
    Function("vec", r"\operatorname{vec}", ("vec",), result="flat"),  # stacks the columns
    Function("kron", "", arity=2, result="kronecker"),
    Function("expm", r"\operatorname{expm}", ("expm",), result="same"),  # the exponential of a square matrix
    Function("logm", r"\operatorname{logm}", ("logm",), result="same"),  # its inverse, on the principal branch
    Function("pinv", "", result="transposed"),
    # The Euclidean norm of a vector, and the Frobenius norm of a matrix.
    Function("norm", "", result="scalar", meaning=lambda x: apply("sqrt", apply("trace", MatMul((Transpose(x), x))))),
    Function("pnorm", "", arity=2, result="scalar"),  # pnorm(vector, p); p may be infinite
    Function("spectral", "", result="scalar"),  # the largest singular value
)

FUNCTIONS: dict[str, Function] = {row.name: row for row in _ROWS}
SPELLINGS: dict[str, Function] = {spelling: row for row in _ROWS for spelling in row.spellings}
