"""Definitions, recurrences, and derivatives that see through them."""

import pytest

from eqverify.core import terms as t
from eqverify.core.tree import canonical, free_symbols, unfold, walk
from eqverify.errors import InputError
from eqverify.meaning import Scope, read_links


def sides(reading):
    claim = reading.problem.claim
    while isinstance(claim, t.ForAll):
        claim = claim.body
    return canonical(unfold(claim.left)), canonical(unfold(claim.right))


@pytest.mark.parametrize(
    ("claim", "define"),
    [
        ("f(a) = (2 a) + 1", ["f(x) = g + 1", "g = 2 x"]),
        (r"p_l = \frac{z_l}{\sum_{m=1}^K z_m}", [r"p_k = \frac{z_k}{\sum_{l=1}^K z_l}"]),
        ("y_{t+1} = x_t", ["y_{s+1} = x_s"]),
        ("s_y = b", ["s_x = a", "s_y = b"]),
        ("h_2(u) = 2 u", [r"h_\gamma(x) = \gamma x"]),
        ("F_3 = (1 + 0) + 1", ["F_0 = 0", "F_1 = 1", "F_n = F_{n-1} + F_{n-2}"]),
        (r"\sigma^2 = v + w", [r"\sigma^2 = v + w"]),
        (r"f(\mathbf{z}) = \mathbf{z} \odot (1 - \mathbf{z})", ["f(t) = t (1 - t)"]),
        (r"S(q) = \sum_{i=1}^n q_i", [r"S(p) = \sum_{i=1}^n p_i"]),
        (r"f(3) = 3 - \mu_x", [r"f(x) = x - \mu_x"]),
        ("a = 2", ["a = 1", "a = 2"]),
        (r"K(c) = \sum_{i=1}^n (c - x_i)", [r"K(x) = \sum_{i=1}^n (x - x_i)"]),
        ("p_y = 2 z_y", ["p_k = 2 z_k"]),
        (r"f_x = \frac{\partial f}{\partial x}", ["f(x, y) = x y"]),
        (r"y' = \frac{dy}{dx}", ["y = x^2"]),
        (r"\Delta w = 2 x", [r"\Delta w = 2 x"]),
        ("a^l_j = 2 z^{(l)}_j", ["a^l_k = 2 z^l_k"]),
        (r"h(\mathbf{u}) = \theta^T \mathbf{u}", [r"h(x) = \theta^T x"]),
    ],
)
def test_uses(readings, claim, define):
    left, right = sides(readings(claim, define=define)[0])
    assert left == right


def test_a_vector_is_assembled_from_its_entries(readings):
    left, _ = sides(readings(r"\mathbf{p} = \mathbf{z}", define=["p_k = 2 z_k"])[0])
    assert isinstance(left, t.Stack)


def test_a_defined_entry_is_a_hypothesis_about_its_vector(readings):
    (given,) = readings(r"\mathbf{x}^T \mathbf{x} \ge 1", define=["x_1 = 1"])[0].problem.givens
    assert (given.left.indices, given.right) == ((t.ONE,), t.ONE)


def test_a_recurrence_starts_after_its_first_member(readings):
    claim = readings("a_n = 2^{n-1}", define=["a_1 = 1", "a_{n+1} = 2 a_n"])[0].problem.claim
    assert claim.over.low == t.ONE
    assert [(rule.over[0].low, rule.over[0].high) for rule in claim.body.left.rules] == [(t.ONE, t.ONE), (t.TWO, None)]


def test_a_derivative_by_a_defined_name_holds_it_as_the_variable(readings):
    left, _ = sides(readings(r"\frac{\partial L}{\partial z} = 2 z", define=["z = w x", "L = z^2"])[0])
    assert isinstance(left, t.At)
    assert list(free_symbols(left.body)) == [left.symbol]


def test_a_gradient_at_a_point_is_not_zero(readings):
    claim = r"\nabla_{\mathbf{w}} J(\hat{\mathbf{w}}) = \mathbf{0}"
    left = readings(claim, define=[r"J(\mathbf{w}) = \|\mathbf{w}\|^2"])[0].problem.claim.left
    derivative = next(part for part in walk(left) if isinstance(part, t.Derivative))
    assert derivative.variable.symbol in free_symbols(derivative.body)


def test_a_derivative_sees_through_a_given_equation(readings):
    left, _ = sides(readings(r"\frac{dy}{dx} = 2x", ["y = x^2"])[0])
    assert isinstance(left.body, t.Pow)


def test_the_derivative_of_an_inverse_function_is_not_taken_for_zero(readings):
    left, _ = sides(readings(r"\frac{dx}{dy} = \frac{1}{y}", define=["y = e^x"])[0])
    assert any(symbol.opaque for symbol in free_symbols(left))


def test_circular_definitions_are_named(readings):
    with pytest.raises(InputError, match=r"circular: \$a\$ → \$b\$ → \$a\$"):
        readings("a = 1", define=["a = b + 1", "b = a"])


def test_definitions_that_double_at_each_level_are_read_once_each(readings):
    define = [f"a_{{{level}}} = a_{{{level - 1}}} + a_{{{level - 1}}}" for level in range(1, 31)]
    assert len(list(walk(readings("a_{30} = 1", define=define)[0].problem.claim))) < 100


def test_each_quotation_has_its_own_definitions():
    scope = Scope().with_entry("one", "J(x) = x", Scope()).with_entry("two", "J(x) = 2 x", Scope())
    left, right = sides(read_links(r"\eq{one}{J(a)} + \eq{two}{J(a)} = a + 2 a", scope)[0].readings[0])
    assert left == right


def test_updates_run_in_order():
    scope = Scope().with_entry("step", (r"m \gets 2 m", r"w \gets w + m"), Scope())
    left, right = sides(read_links(r"\after{step}{w} = w + 2 m", scope)[0].readings[0])
    assert left == right
