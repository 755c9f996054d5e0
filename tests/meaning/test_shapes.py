"""Sizes that are inferred, shapes that clash, and the ranges of free indices."""

import pytest

from eqverify.core import terms as t
from eqverify.core.printing import to_latex
from eqverify.core.tree import free_symbols
from eqverify.errors import InputError


def shapes(reading):
    return {one.name: tuple(map(to_latex, one.shape)) for one in free_symbols(reading.problem.claim) if one.shape}


def ranges(reading):
    term, found = reading.problem.claim, {}
    while isinstance(term, t.ForAll):
        over = term.over
        found[over.symbol.name] = tuple(part and to_latex(part) for part in (over.low, over.high, over.where))
        term = term.body
    return found


def test_sizes_are_as_general_as_the_formula_allows(readings):
    assert shapes(readings("(AB)^T = B^T A^T")[0]) == {"A": ("n", "m"), "B": ("m", "p")}
    assert shapes(readings("(AB)^T = A^T B^T")[0]) == {"A": ("n", "n"), "B": ("n", "n")}


def test_a_coefficient_under_a_transpose_stays_a_number(readings):
    assert set(shapes(readings(r"(c A)^T = c A^T")[0])) == {"A"}


def test_an_entry_under_a_determinant_stays_an_entry(readings):
    found = readings(r"\det(A_{11} \mathbf{A}) = 1", [r"\mathbf{A} \in \mathbb{R}^{n \times n}"])
    assert shapes(found[0]) == {r"\mathbf{A}": ("n", "n")}


def test_a_sum_gives_a_vector_its_length(readings):
    assert shapes(readings(r"\sum_{i=1}^K x_i^2 = \|\mathbf{x}\|^2")[0]) == {r"\mathbf{x}": ("K", "1")}


def test_a_given_fixes_a_size(readings):
    found = readings(r"\mathbf{x} = \mathbf{x}", [r"\mathbf{x} \in \mathbb{R}^n", "n = 3"])
    assert shapes(found[0]) == {r"\mathbf{x}": ("3", "1")}


def test_blocks_size_their_zeros_and_identities(readings):
    given = [r"V \in \mathbb{R}^{k \times n}"]
    block = readings(r"\begin{pmatrix} I & 0 \\ V & I \end{pmatrix} = \mathbf{M}", given)[0].problem.claim.left
    assert [(cell.kind, *map(to_latex, cell.shape)) for cell in block.rows[0]] == [
        ("identity", "n", "n"),
        ("zeros", "n", "k"),
    ]


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\mathbf{x} \mathbf{x}^T = \mathbf{x}^T \mathbf{x}", []),
        (r"\mathbf{x} = 1", []),
        (r"\mathbf{A} \mathbf{A} = \mathbf{A}", [r"\mathbf{A} \in \mathbb{R}^{m \times n}"]),
        (r"\mathbf{A} + \mathbf{b} = \mathbf{A}", [r"\mathbf{A} \in \mathbb{R}^{3 \times 2}"]),
    ],
)
def test_clashes(readings, claim, given):
    (reading,) = readings(claim, given)
    assert reading.problem is None
    assert r"\times" in reading.clash.message


def test_broadcasting_can_be_declared(readings):
    given = [r"\mathbf{A} \in \mathbb{R}^{3 \times 2}", r"\mathbf{b} \text{ is broadcast}"]
    assert shapes(readings(r"\mathbf{A} + \mathbf{b} = \mathbf{A}", given)[0])[r"\mathbf{b}"] == ("2", "1")


def test_a_given_that_clashes_is_an_error_and_refutes_nothing(readings):
    with pytest.raises(InputError, match="in a given"):
        readings("x = x", [r"\mathbf{v} = 1"])


def test_free_indices_take_their_ranges_from_the_shapes(readings):
    given = [r"\mathbf{A} \in \mathbb{R}^{m \times n}", r"i \ne j"]
    assert ranges(readings("A_{ij} = A_{i,j+1}", given)[0]) == {"i": ("1", "m", None), "j": ("1", "n - 1", r"i \neq j")}


def test_a_sequence_runs_as_far_as_its_sums(readings):
    assert ranges(readings(r"p_j \le \sum_{k=1}^K p_k")[0]) == {"j": ("1", "K", None)}
    assert ranges(readings("x_t = x_{t-1}")[0]) == {"t": ("1", None, None)}


def test_only_relevant_givens_are_kept(readings):
    givens = readings("x = y", ["y > z", "z > 0", "w > 0"])[0].problem.givens
    assert list(map(to_latex, givens)) == ["y > z", "z > 0"]


@pytest.mark.parametrize("given", ["p(x) > 0", r"\forall x \in \mathbb{R} : p(x) > 0", r"p(x) > 0 \text{ for all } x"])
def test_a_given_about_a_function_is_about_every_argument(readings, given):
    (hypothesis,) = readings("p(1) > 0", [r"p : \mathbb{R} \to \mathbb{R}", given])[0].problem.givens
    assert isinstance(hypothesis, t.ForAll)


def test_a_dotted_given_covers_only_its_range(readings):
    (hypothesis,) = readings("x_1 > 0", [r"x_1, \dots, x_n > 0"])[0].problem.givens
    assert (to_latex(hypothesis.over.low), to_latex(hypothesis.over.high)) == ("1", "n")


def test_numbered_layers_have_shapes_of_their_own(readings):
    given = [r"\mathbf{x} \in \mathbb{R}^3", r"\mathbf{y} \in \mathbb{R}^2"]
    claim = readings(r"\mathbf{W}^{[2]} \mathbf{W}^{[1]} \mathbf{x} = \mathbf{y}", given)[0].problem.claim
    assert [tuple(map(to_latex, factor.symbol.shape)) for factor in claim.left.factors[:2]] == [("2", "n"), ("n", "3")]


def test_a_defined_family_keeps_its_range_when_it_is_the_variable(readings):
    define = [r"p_k = z_k / \sum_j z_j", r"L = \sum_k y_k p_k"]
    claim = readings(r"\frac{\partial L}{\partial p_k} = y_k", define=define)[0].problem.claim
    assert [one.name for one in free_symbols(claim) if one.domain == "size"] == ["n"]


@pytest.mark.parametrize(
    ("claim", "arrays"),
    [
        (r"\operatorname{vec}(AXB) = (B^T \otimes A) \operatorname{vec}(X)", "AXB"),
        (r"\nabla_W \|Wx - y\|^2 = 2 (Wx - y) x^T", "Wxy"),
        (r"\|c x\| = |c| \|x\|", "x"),
    ],
)
def test_plain_letters_are_arrays_where_only_arrays_make_sense(readings, claim, arrays):
    assert set(shapes(readings(claim)[0])) == set(arrays)
