"""Chapters 1 to 4 against scikit-learn, SciPy and NumPy."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import linear_model, metrics, preprocessing

from tests.twins.values import CLASS, DATA, DESIGN, LABEL, TARGET, agree, at

DATASET = {"X": DESIGN, "y": TARGET, "m": 12, "n": 3}


def weights(model):
    return np.r_[model.intercept_, np.ravel(model.coef_)]


def test_a_line():
    model = linear_model.LinearRegression().fit(DATA[:, :1], TARGET)
    theta = weights(model)
    agree(at("1-1", theta_0=theta[0], theta_1=theta[1], GDP_per_capita=2.5), model.predict([[2.5]]))


@pytest.mark.parametrize(
    ("name", "twin"), [("2-1", metrics.root_mean_squared_error), ("2-2", metrics.mean_absolute_error)]
)
def test_errors(name, twin):
    ours = at(name, rf"\left. \rhs{{{name}}} \right|_{{h(\mathbf{{u}}) = u_1}}", x=DATA, y=TARGET, m=12, size=3)
    agree(ours, twin(TARGET, DATA[:, 0]))


def test_norm():
    agree(at("2-lk-norm", v=TARGET, n=11, k=3), np.linalg.norm(TARGET, 3))


@pytest.mark.parametrize(
    ("name", "twin"), [("3-1", metrics.precision_score), ("3-2", metrics.recall_score), ("3-3", metrics.f1_score)]
)
def test_scores(name, twin):
    truth, guess = [1] * 3 + [0] * 2 + [1] * 4 + [0], [1] * 5 + [0] * 5
    agree(at(name, TP=3, FP=2, FN=4), twin(truth, guess))


def test_linear_regression():
    model = linear_model.LinearRegression().fit(DATA, TARGET)
    agree(at("4-4", **DATASET), weights(model))
    for name in ("4-1", "4-2"):
        agree(at(name, theta=weights(model), x=DESIGN[0], n=3), model.predict(DATA[:1]))
    agree(at("4-3", theta=weights(model), **DATASET), metrics.mean_squared_error(TARGET, model.predict(DATA)))


def test_polynomial_features():
    agree(at("4-poly-count", n=3, d=4), preprocessing.PolynomialFeatures(4).fit(DATA).n_output_features_)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("4-8", linear_model.Ridge(alpha=12 * 0.1 / 2)),
        ("4-10", linear_model.Lasso(alpha=0.1 / 2, tol=1e-12)),
        ("4-12", linear_model.ElasticNet(alpha=0.1 / 2, l1_ratio=0.3, tol=1e-12)),
    ],
)
def test_the_library_minimises_the_penalised_cost(name, model):
    gradient = rf"\nabla_{{\boldsymbol{{\theta}}}} \rhs{{{name}}}"
    agree(at(name, gradient, theta=weights(model.fit(DATA, TARGET)), alpha=0.1, r=0.3, **DATASET), np.zeros(4), 1e-6)


def test_the_corrected_ridge_solution():
    agree(at("4-9", alpha=0.1, **DATASET), weights(linear_model.Ridge(alpha=12 * 0.1 / 2).fit(DATA, TARGET)))


def test_logistic_regression():
    model = linear_model.LogisticRegression().fit(DATA, LABEL)
    theta, chances = weights(model), model.predict_proba(DATA)
    agree(at("4-14", t=0.7), special.expit(0.7))
    agree([at("4-13", theta=theta, x=x, n=3) for x in DESIGN], chances[:, 1])
    agree([at("4-15", theta=theta, x=x, n=3) for x in DESIGN], model.predict(DATA))
    loss = metrics.log_loss(LABEL, chances)
    agree(np.mean([at("4-16", theta=theta, x=x, y=y, n=3) for x, y in zip(DESIGN, LABEL, strict=True)]), loss)
    agree(at("4-17", theta=theta, **DATASET | {"y": LABEL}), loss)


def test_softmax_regression():
    theta = DESIGN[:3] / 2
    chances = special.softmax(DESIGN @ theta.T, axis=1)
    agree(at("4-20", theta=theta, x=DESIGN[5], n=3, K=3, k=2), chances[5, 1])
    agree(at("4-22", theta=theta, K=3, **DATASET | {"y": np.eye(3)[:, CLASS]}), metrics.log_loss(CLASS, chances))


def test_cross_entropy():
    latex = r"\left. \rhs{4-cross-entropy} \right|_{p(x) = x / 6, q(x) = x^2 / 14}"
    p, q = [1, 2, 3], [1, 4, 9]
    agree(at("4-cross-entropy", latex, N=3), stats.entropy(p) + stats.entropy(p, q))
