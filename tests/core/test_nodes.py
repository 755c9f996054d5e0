import gc
import pickle
import weakref
from dataclasses import FrozenInstanceError, replace

import pytest

from eqverify.core import nodes
from eqverify.core import terms as t

X = t.Var(t.Symbol("x"))


def test_equal_nodes_are_one_object_however_they_are_built():
    square = t.Pow(X, t.number(2))
    assert t.Pow(exponent=t.TWO, base=t.Var(t.Symbol("x", (), "real"), ())) is square
    assert replace(t.Pow(X, t.ONE), exponent=t.TWO) is square
    assert pickle.loads(pickle.dumps(square)) is square


def test_nodes_differ_by_kind_and_by_every_part():
    assert len({t.Neg(X), t.Transpose(X), t.Symbol("x"), t.Symbol("x", tag=1), t.Num(t.ONE.value, 1), t.ONE}) == 6


def test_a_node_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        X.indices = (t.ONE,)


@pytest.mark.parametrize(
    ("parts", "keywords"), [((X,), {}), ((X, X, X), {}), ((X, X), {"base": X}), ((X, X), {"power": X})]
)
def test_wrong_parts_are_refused(parts, keywords):
    with pytest.raises(TypeError, match="Pow takes base, exponent"):
        t.Pow(*parts, **keywords)


def test_a_node_that_nothing_holds_is_freed_with_its_parts():
    symbol = weakref.ref(t.Neg(t.Var(t.Symbol("passing"))).operand.symbol)
    nodes._recent.clear()
    gc.collect()
    assert symbol() is None
