"""Values, derivatives and enclosures, against an oracle that shares no code with the evaluator."""

from fractions import Fraction
from random import Random

import mpmath
import pytest

from eqverify.core import terms as t
from eqverify.core.functions import FUNCTIONS, apply
from eqverify.core.terms import ONE, ZERO, number
from eqverify.evaluate import enclose
from eqverify.evaluate.ledger import working
from eqverify.evaluate.measuring import bounds, root
from eqverify.evaluate.setting import Setting

mp = mpmath.mp.clone()
mp.dps = 40
x, k = t.Symbol("x"), t.Symbol("k", domain="integer")
X, K, INFINITY = t.Var(x), t.Var(k), t.Const("infinity")

SAME_NAME = "exp log sqrt sin cos tan cot sec csc sinh cosh tanh coth sech csch erf erfc gamma factorial sigmoid"
ORACLES = {
    **{name: getattr(mp, name) for name in SAME_NAME.split()},
    **{"arc" + name: getattr(mp, "a" + name) for name in ("sin", "cos", "tan")},
    **{"ar" + name: getattr(mp, "a" + name) for name in ("sinh", "cosh", "tanh")},
    "abs": abs,
    "sign": mp.sign,
    "floor": mp.floor,
    "ceil": mp.ceil,
    "relu": lambda u: max(u, 0),
    "softplus": lambda u: mp.log(1 + mp.exp(u)),
    "logit": lambda u: mp.log(u / (1 - u)),
}


def real(value):
    return mp.mpf(value.numerator) / value.denominator


def assert_encloses(term, expected, width):
    ((low, high),) = enclose(term)
    slack = mp.mpf(10) ** -15 * (1 + abs(expected))
    assert real(low) - slack <= expected <= real(high) + slack
    assert real(high - low) <= width * (1 + abs(expected))


def test_every_function_of_one_number_has_an_oracle():
    assert set(ORACLES) == {f.name for f in FUNCTIONS.values() if f.arity == 1 and f.result == "entrywise"}


@pytest.mark.parametrize("name", ORACLES)
def test_value_and_two_derivatives(name):
    at = Fraction(17, 10) if name == "arcosh" else Fraction(3, 10)
    term = apply(name, X)
    for order in range(3):
        assert_encloses(t.At(term, x, number(at)), mp.diff(ORACLES[name], real(at), order), 1e-60)
        term = t.Derivative(term, X)


def smooth(random, depth):
    """A function that is smooth on the whole line, as a term and in Python."""
    if depth == 0:
        c = Fraction(random.randint(-4, 4), 2)
        return t.Add((X, number(c))), lambda u: u + real(c)
    (a, f), (b, g) = smooth(random, depth - 1), smooth(random, random.randrange(depth))
    raised = t.Add((ONE, t.Mul((a, a))))
    name = random.choice(("sin", "cos", "arctan", "tanh", "erf"))
    return random.choice(
        (
            (t.Add((a, b)), lambda u: f(u) + g(u)),
            (t.Mul((a, b)), lambda u: f(u) * g(u)),
            (t.Div(b, raised), lambda u: g(u) / (1 + f(u) ** 2)),
            (apply("log", raised), lambda u: mp.log(1 + f(u) ** 2)),
            (apply("sqrt", raised), lambda u: mp.sqrt(1 + f(u) ** 2)),
            (apply(name, a), lambda u: ORACLES[name](f(u))),
        )
    )


def rough(term, tolerance=1e-3):
    """One rigorous pass, without the refinement that `enclose` adds."""
    with working(10**6, tolerance=tolerance):
        return [real(end) for end in bounds(root(Setting(term)).value(term))]


@pytest.mark.parametrize("seed", range(12))
def test_an_integral_lies_in_its_enclosure(seed):
    body, f = smooth(Random(seed), 2)
    weight, w, high, ends = (
        (ONE, lambda u: 1, number(2), [0, 1, 2]),
        (apply("exp", t.Neg(X)), lambda u: mp.exp(-u), INFINITY, [0, 1, 2, 4, 8, 16, 32, 64]),
        (t.Div(apply("log", X), apply("sqrt", X)), lambda u: mp.log(u) / mp.sqrt(u), ONE, [0, 1]),
    )[seed % 3]
    low, high = rough(t.Integral(x, ZERO, high, t.Mul((weight, body))))
    with mp.workdps(20):
        expected = mp.quad(lambda u: w(u) * f(u), ends)
    assert low - 1e-7 <= expected <= high + 1e-7
    assert high - low < 0.05 * (1 + abs(expected))


@pytest.mark.parametrize("seed", range(12))
def test_a_removable_gap_has_a_limit(seed):
    body, f = smooth(Random(seed), 3)
    step = t.Add((X, number(Fraction(-1, 3))))
    quotient = t.Div(t.Add((t.Mul((step, body)), t.Mul((step, step)))), step)
    assert_encloses(t.Limit(x, number(Fraction(1, 3)), quotient), f(mp.mpf(1) / 3), 1e-60)


@pytest.mark.parametrize(
    ("body", "expected", "width"),
    [
        (t.Pow(K, number(-2)), mp.zeta(2), 1e-3),
        (t.Div(apply("log", K), t.Pow(K, number(3))), -mp.zeta(3, derivative=1), 1e-3),
        (t.Div(t.Pow(number(-20), K), apply("factorial", K)), mp.exp(-20) - 1, 1e-6),
        (t.Mul((t.Pow(K, number(9)), t.Pow(number(Fraction(9, 10)), K))), mp.polylog(-9, mp.mpf(9) / 10), 1e-6),
        (t.Div(apply("sin", K), t.Pow(number(2), K)), 2 * mp.sin(1) / (5 - 4 * mp.cos(1)), 1e-10),
    ],
)
def test_a_series_lies_in_its_enclosure(body, expected, width):
    assert_encloses(t.Big("sum", t.Over(k, ONE, None), body), expected, width)


@pytest.mark.parametrize(
    "term",
    [
        t.Big("sum", t.Over(k, ONE, None), t.Div(ONE, K)),
        t.Big("sum", t.Over(k, ONE, None), t.Pow(number(-1), K)),
        t.Integral(x, number(-1), ONE, t.Pow(X, number(-2))),
        t.Integral(x, ZERO, INFINITY, apply("sin", X)),
        t.Limit(x, ZERO, apply("sin", t.Div(ONE, X))),
        t.Limit(x, ZERO, t.Div(apply("abs", X), X)),
        t.At(t.Derivative(apply("abs", X), X), x, ZERO),
        t.At(t.Derivative(apply("floor", X), X), x, ONE),
        t.At(t.Derivative(apply("sqrt", X), X), x, ZERO),
        t.At(t.Div(X, X), x, ZERO),
        apply("tan", t.Div(t.Const("pi"), number(2))),
        t.Pow(number(-8), number(Fraction(1, 2))),
        X,
    ],
    ids=repr,
)
def test_what_has_no_value_is_not_enclosed(term):
    assert enclose(term) is None
