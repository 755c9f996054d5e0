"""Ambiguous notation has several readings; what cannot be interpreted is opaque or an error."""

import pytest

from eqverify.core import terms as t
from eqverify.core.tree import free_symbols, unknowns
from eqverify.errors import InputError


def is_opaque(reading):
    return any(symbol.opaque for symbol in unknowns(reading.problem.claim))


def test_call_or_product(readings):
    call, product = readings("f(x + y) = f(x) + f(y)")
    assert (type(call.problem.claim.left), type(product.problem.claim.left)) == (t.Call, t.Mul)
    for reading, declaration in (call, r"f \text{ is a function}"), (product, r"f \in \mathbb{R}"):
        assert [guess.declaration for guess in reading.guesses] == [declaration]
        (settled,) = readings("f(x + y) = f(x) + f(y)", [declaration])
        assert settled.problem.claim == reading.problem.claim


def test_a_letter_that_stands_alone_is_a_factor(readings):
    (reading,) = readings("a (x + y) = a x + a y")
    assert isinstance(reading.problem.claim.left, t.Mul)


@pytest.mark.parametrize(
    "claim", ["a / 2 b = 1", r"2\frac12 = 1", r"\log(1 + x)^2 = 1", r"\frac{d}{dx} (x^2) \sin x = 1"]
)
def test_ambiguous_reach(readings, claim):
    first, second = readings(claim)
    assert first.problem != second.problem
    assert first.remark != second.remark


def test_the_transposed_layout_is_a_fallback_for_partial_only(readings):
    usual, transposed = readings(r"\frac{\partial}{\partial \mathbf{x}} \mathbf{a}^T \mathbf{x} = \mathbf{a}^T")
    assert (usual.problem, transposed.rescued) == (None, True)
    assert len(readings(r"\nabla_{\mathbf{x}} \mathbf{a}^T \mathbf{x} = \mathbf{a}^T")) == 1


def test_a_stray_n_may_be_the_size(readings):
    _, sized = readings(r"\det(c \mathbf{A}) = c^n \det \mathbf{A}")
    assert sized.rescued
    assert [one.name for one in unknowns(sized.problem.claim) if one.domain == "size"] == ["n"]


@pytest.mark.parametrize(
    "claim", [r"P(a \succ b) = 1", "e^x = 1 + O(x)", r"\mathbb{E}[X ; A] = 0", r"\sum_k 1 = 2", r"\sigma'(x) = 1"]
)
def test_uninterpreted_notation_is_opaque(readings, claim):
    assert is_opaque(readings(claim)[0])


def test_an_opaque_atom_depends_on_the_index_around_it(readings):
    total = readings(r"\sum_{k=1}^n P(X = k) = 1")[0].problem.claim.left
    assert total.over.symbol in free_symbols(total.body)


def test_in_a_text_an_undefined_name_may_depend_on_anything(readings):
    claim = r"\frac{\partial}{\partial w} (a + b) = x"
    assert not is_opaque(readings(claim)[0])
    assert is_opaque(readings(claim, prose=True)[0])


@pytest.mark.parametrize(
    ("claim", "code", "place"),
    [
        (r"\frac12 + \frac14 + \dots = 1", "ellipsis", r"\dots"),
        (r"1 + 4 + \dots + n^2 = 2", "ellipsis", r"\dots"),
        (r"1 - 2 + 3 - \dots = 0", "ellipsis", r"\dots"),
        (r"\nabla_{\mathbf{X}} \mathbf{X} = 1", "unsupported", r"\nabla_{\mathbf{X}} \mathbf{X}"),
        ("x + 1", "no-claim", "x + 1"),
        (r"\rhs{nothing} = 1", "unknown-entry", r"\rhs{nothing}"),
    ],
)
def test_errors_have_a_place(readings, claim, code, place):
    with pytest.raises(InputError) as caught:
        readings(claim)
    assert (caught.value.code, claim[caught.value.start : caught.value.end]) == (code, place)


def test_unknown_words_in_a_given_are_refused(readings):
    with pytest.raises(InputError, match="not a hypothesis"):
        readings("x = x", [r"A \text{ is nilpotent}"])
