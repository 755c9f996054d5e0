"""Repairs are spelt as an author would write them."""

import pytest

from eqverify.verdict.edits import Side


@pytest.mark.parametrize(
    ("source", "wanted", "unwanted"),
    [
        (r"\frac{1}{n-1}", r"\frac{1}{n}", r"\frac{1}{n-0}"),
        (r"2\lambda w", r"\lambda w", r"1\lambda w"),
        (r"\beta^2 x", r"\beta x", r"\beta^1 x"),
        (r"\sum_{i=1}^{2} x_i", r"\sum_{i=1}^{1} x_i", r"\sum_{i=1} x_i"),
    ],
)
def test_no_term_0_and_no_factor_1(source, wanted, unwanted):
    edited = [edit.applied(source) for edit in Side(source, 0, len(source)).numbers()]
    assert wanted in edited
    assert unwanted not in edited


def test_the_name_of_a_norm_is_no_symbol():
    source = r"\nabla_V \|W\|_F^2"
    edited = [edit.applied(source) for edit in Side(source, 0, len(source)).symbols(in_scripts=True)]
    assert r"\nabla_W \|W\|_F^2" in edited
    assert r"\nabla_F \|W\|_F^2" not in edited
