import pickle

from eqverify.core import terms as t
from eqverify.core.shapes import shape_of
from eqverify.core.sizes import count, same_size
from eqverify.core.tree import canonical, free_symbols, substitute, unknowns

X, Y, I, J = t.Symbol("x"), t.Symbol("y"), t.Symbol("i", domain="integer"), t.Symbol("j", domain="integer")  # noqa: E741
N = t.Symbol("n", domain="size")
x, y, i, j, n = map(t.Var, (X, Y, I, J, N))


def total(index, body):
    return t.Big("sum", t.Over(index, t.ONE, n), body)


def test_a_bound_index_is_not_captured():
    result = substitute(total(I, t.Mul((i, j))), {J: i})
    assert list(free_symbols(result)) == [N, I]
    assert canonical(result) == canonical(total(J, t.Mul((j, i))))


def test_a_derivative_is_taken_before_a_value_is_put_in():
    slope = t.Derivative(t.Mul((x, y)), x)
    assert substitute(slope, {X: t.TWO}) == t.At(slope, X, t.TWO)


def test_a_derivative_does_not_see_its_variable_arrive():
    result = substitute(t.Derivative(t.Mul((x, y)), x), {Y: x})
    assert canonical(result) == canonical(t.At(t.Derivative(t.Mul((y, x)), y), Y, x))


def test_a_name_is_dropped_when_it_would_mislead():
    named = t.Named(y, t.Neg(x))
    assert substitute(named, {X: t.TWO}) == t.Neg(t.TWO)


def test_sizes_come_before_the_arrays_that_need_them():
    vector = t.Symbol("v", (n, t.ONE))
    assert list(unknowns(t.Var(vector))) == [N, vector]
    assert shape_of(t.MatMul((t.Transpose(t.Var(vector)), t.Var(vector)))) == ()
    assert same_size(count(t.ZERO, t.Add((n, t.Neg(t.ONE)))), n)


def test_terms_survive_pickling():
    assert pickle.loads(pickle.dumps(total(I, x))) == total(I, x)
