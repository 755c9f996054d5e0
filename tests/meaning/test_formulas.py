"""Roles, spans and warnings."""

import pytest

from eqverify.meaning import Scope, read_formula, read_sides

SCOPE = Scope().define("J(w) = w^2")


@pytest.mark.parametrize(
    ("latex", "role", "basis", "links"),
    [
        ("a = b + 1", "definition", "new-name", 0),
        ("a := 2 b = b + b", "definition", "marked", 1),
        (r"\hat{y} = h(x) = 2 x", "definition", "new-name", 0),
        ("k = k + 1", "update", "both-sides", 0),
        (r"w \gets w - 1", "update", "marked", 0),
        (r"x \in \mathbb{R}^n", "condition", "declaration", 0),
        (r"0 < \beta < 1", "condition", "declaration", 0),
        ("x^2 + 1", "notation", "expression", 0),
        ("1 + 1 = 2", "claim", "arithmetic", 1),
        (r"\frac{dJ}{dw} = 2 w", "claim", "derivative", 1),
        (r"\frac{dJ}{dw} = 0", "claim", "unsure", 1),
        ("2 x + x = 3 x = x + 2 x", "claim", "chain", 2),
        ("J(w) = w w", "claim", "redefinition", 1),
        ("x^2 = 3 x - 2", "claim", "unsure", 1),
        ("f(x) = f(0) + x", "claim", "unsure", 1),
    ],
)
def test_roles(latex, role, basis, links):
    (statement,) = read_formula(latex, SCOPE).statements
    assert (statement.role, statement.basis, len(statement.links), statement.error) == (role, basis, links, None)


def test_links_know_where_their_right_sides_begin():
    latex = "2 x + x = 3 x = x + 2 x"
    assert [latex[link.right : link.end] for link in read_formula(latex, Scope()).links] == ["3 x", "x + 2 x"]


def test_definitions_enter_the_scope_but_constraints_do_not():
    latex = r"\underset{w}{\operatorname{minimize}} \; c w \quad \text{subject to } w \ge 1 \quad \text{where } c = 2"
    scope = read_formula(latex, Scope()).scope
    assert scope.defines("c")
    assert not scope.givens
    assert [latex[side.start : side.end] for side in read_sides(latex, Scope())] == ["c w", "w", "1", "c", "2"]


def test_a_definition_whose_shapes_clash_has_a_link_that_says_so():
    scope = Scope().given(r"\mathbf{u} \in \mathbb{R}^2").given(r"\mathbf{v} \in \mathbb{R}^3")
    (link,) = read_formula(r"\mathbf{g} = \mathbf{u} + \mathbf{v}", scope).links
    assert "cannot be added" in link.readings[0].clash.message


@pytest.mark.parametrize(
    ("latex", "codes"),
    [
        ("y_i = w x_j", ["one-sided-index"]),
        (r"s = \sum_{i=1}^n x_j", ["unused-index"]),
        (r"y_i = \sum_{j=1}^n w_{ij} x_j", []),
        (r"\sum_{i=1}^n F(x) = n F(x)", []),
        (r"A + B = U_k V_k + B", []),
    ],
)
def test_warnings(latex, codes):
    assert [warning.code for warning in read_formula(latex, Scope()).warnings] == codes
