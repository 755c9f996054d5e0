"""Chapter 5 and its appendices against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import optimize
from sklearn import metrics, svm
from sklearn.metrics import pairwise

from tests.twins.values import DATA, LABEL, agree, at

A, B = DATA[:2, :2]
SIGN = np.where(DATA[:, 0] + DATA[:, 1] > 0, 1, -1)


def fitted(points, signs, **settings):
    """A solution, by the names that the catalogue gives its parts."""
    model = svm.SVC(**{"kernel": "linear", "C": 1e6, "tol": 1e-9} | settings).fit(points, signs)
    alpha = np.zeros(len(signs))
    alpha[model.support_] = abs(model.dual_coef_[0])
    values = {"x": points, "t": signs, "m": len(signs), "size": points.shape[1], "alpha": alpha, "alpha_hat": alpha}
    values |= dict.fromkeys(("b", "b_hat"), model.intercept_[0])
    return model, values | (dict.fromkeys(("w", "w_hat"), model.coef_[0]) if model.kernel == "linear" else {})


@pytest.mark.parametrize(
    ("latex", "twin"),
    [
        (r"\rhs{5-10:1}", pairwise.linear_kernel([A], [B])),
        (r"\rhs{5-10:2}", pairwise.polynomial_kernel([A], [B], degree=3, gamma=0.4, coef0=0.2)),
        (r"\rhs{5-10:3}", pairwise.rbf_kernel([A], [B], gamma=0.4)),
        (r"\rhs{5-10:4}", pairwise.sigmoid_kernel([A], [B], gamma=0.4, coef0=0.2)),
        (r"\rhs{5-1}", pairwise.rbf_kernel([A], [B], gamma=0.4)),
    ],
)
def test_kernels(latex, twin):
    agree(at("5-10", latex, a=A, b=B, x=A, ell=B, gamma=0.4, r=0.2, d=3, size=2), twin)


def test_the_kernel_trick():
    twin = pairwise.polynomial_kernel([A], [B], degree=2, gamma=1, coef0=0)
    agree(at("5-9", r"\side{5-9}{1}", a=A, b=B), twin)
    agree(at("5-kernel-text", x=[A, B], i=1, j=2, size=2), twin)


def test_the_hard_margin():
    model, values = fitted(DATA, SIGN)
    agree([at("5-2", **values | {"x": x}) for x in DATA], model.predict(DATA) > 0)
    agree(at("5-7", r"\rhs{5-7:1}", **values), values["w"], 1e-4)
    agree(at("C-3", r"\rhs{C-3:1}", **values), values["w"], 1e-4)
    agree(at("C-3", r"\side{C-3:2}{1}", **values), 0, 1e-4)
    for name in ("5-7", "C-5"):
        agree(at(name, rf"\rhs{{{name}:2}}" if name == "5-7" else None, **values), values["b"], 1e-4)
    agree(at("C-bias-single", k=model.support_[0] + 1, **values), values["b"], 1e-4)
    # At the optimum the dual's value is the primal's, negated.
    agree(at("5-6", r"\objective{5-6}", **values), -at("5-3", r"\objective{5-3}", **values), 1e-4)


@pytest.mark.parametrize(("scale", "feasible"), [(1.001, 1), (0.999, 0)])
def test_the_margin_constraints_are_tight_at_the_librarys_optimum(scale, feasible):
    values = fitted(DATA, SIGN)[1]
    values |= {"w": values["w"] * scale, "b": values["b"] * scale}
    agree(at("5-3", r"\mathbb{1}[\constraints{5-3}]", **values), feasible)


def test_the_soft_margin():
    signs = 2 * LABEL - 1
    model, values = fitted(DATA, signs, C=0.5)
    scores = model.decision_function(DATA)
    cost = values["w"] @ values["w"] / 2 + 0.5 * 12 * metrics.hinge_loss(signs, scores)
    agree(at("5-13", C=0.5, **values), cost)
    agree(at("5-4", r"\objective{5-4}", C=0.5, zeta=np.maximum(0, 1 - signs * scores), **values), cost)
    agree(at("5-6", r"\objective{5-6}", **values), -cost, 1e-4)


def test_a_kernel_machine():
    model, values = fitted(DATA[:, :2], SIGN, kernel="poly", degree=2, gamma=1, coef0=1)
    kernel = r"K(\mathbf{a}, \mathbf{b}) = (\mathbf{a}^T \mathbf{b} + 1)^2"
    agree(
        at("5-11", rf"\left. \rhs{{5-11}} \right|_{{{kernel}}}", n=4, **values),
        model.decision_function(DATA[3:4, :2]),
        1e-4,
    )
    agree(at("5-12", rf"\left. \rhs{{5-12}} \right|_{{{kernel}}}", **values), values["b"], 1e-3)


def test_the_quadratic_programs():
    signs = 2 * LABEL - 1
    values = fitted(DATA, signs, C=0.5)[1]
    rows = at("A-qp-A", n=3, **values)
    program = {"H": np.diag([0, 1, 1, 1] + [0] * 12), "f": np.r_[np.zeros(4), np.full(12, 0.5)]}
    bounds = optimize.LinearConstraint(rows, ub=np.r_[-np.ones(12), np.zeros(12)])
    best = optimize.minimize(
        lambda p: p @ program["H"] @ p / 2 + program["f"] @ p, np.zeros(16), constraints=bounds, tol=1e-12
    )
    agree(best.x[1:4], values["w"], 1e-3)
    agree(at("5-5", r"\objective{5-5}", p=best.x, size=16, **program), best.fun)
