"""Trees, boosting, projections, perceptrons and divergences against scikit-learn, SciPy and NumPy."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import decomposition, ensemble, linear_model, manifold, tree

from tests.twins.values import CLASS, DATA, LABEL, TARGET, agree, at


def impurity(labels, criterion="gini"):
    return tree.DecisionTreeClassifier(criterion=criterion).fit(np.zeros((len(labels), 1)), labels).tree_.impurity[0]


def test_impurities():
    labels, shares = [0, 1, 1, 2, 2, 2, 2, 2], [[1 / 8, 2 / 8, 5 / 8]]
    agree(at("6-1", p=shares, i=1, n=3), impurity(labels))
    agree(at("6-3", p=shares, i=1, n=3), impurity(labels, "entropy"))
    agree(at("6-entropy-example"), stats.entropy([49, 5], base=2))
    agree(at("A-gini-parent"), impurity([0, 1, 1, 1, 1]))
    agree(at("A-gini-child"), impurity([0, 1]))
    agree(at("A-gini-weighted"), np.average([impurity([0, 1]), impurity([1, 1, 1])], weights=[2, 3]))


def test_a_split():
    stump = tree.DecisionTreeClassifier(max_depth=1, random_state=0).fit(DATA, CLASS).tree_
    (m, left, right), (parent, first, second) = stump.n_node_samples, stump.impurity
    ours = at("6-2", r"\rhs{6-2:1}", m=m, m_left=left, m_right=right, G_left=first, G_right=second)
    agree(ours, parent - stump.compute_feature_importances(normalize=False).sum())


def test_the_corrected_error_of_a_node():
    root = tree.DecisionTreeRegressor(max_depth=1).fit(DATA, TARGET).tree_
    agree(at("6-4", r"\rhs{6-4:2}", y=TARGET, m_node=12), root.impurity[0])


def test_adaboost_round_by_round():
    model = ensemble.AdaBoostClassifier(n_estimators=3, learning_rate=0.7, random_state=0).fit(DATA, LABEL)
    guesses = np.array([stump.predict(DATA) for stump in model.estimators_])
    w = np.full(12, 1 / 12)
    for j in range(3):
        values = {"w": w, "y": LABEL, "y_hat": guesses, "m": 12, "j": j + 1, "eta": 0.7}
        agree(at("7-1", **values), model.estimator_errors_[j])
        agree(at("7-2", r=model.estimator_errors_, **values), model.estimator_weights_[j])
        w = np.array([at("7-3", i=i + 1, **values) for i in range(12)])
        w /= at("7-normalise", w=w, m=12)
    votes = [at("7-4", c=c + 1, alpha=model.estimator_weights_, N=3, K=2) - 1 for c in guesses.T]
    agree(votes, model.predict(DATA))


def test_principal_components():
    centred = DATA - DATA.mean(axis=0)
    agree(
        at("8-1", c=decomposition.PCA().fit(centred).components_, n=3).T, decomposition.PCA().fit(centred).components_
    )
    model = decomposition.PCA(2).fit(centred)
    values = {"X": centred, "W_d": model.components_.T, "m": 12, "n": 3, "d": 2}
    agree(at("8-2", **values), model.transform(centred))
    agree(at("8-3", **values), model.inverse_transform(model.transform(centred)))


def test_local_weights_are_the_best_that_sum_to_one():
    best = manifold._locally_linear.barycenter_kneighbors_graph(DATA, 2, reg=1e-12).toarray()
    shift = np.zeros((12, 12))
    shift[0, np.flatnonzero(best[0])] = 0.01, -0.01
    costs = [at("8-4", r"\objective{8-4}", W=best + k * shift, x=DATA, m=12, size=3) for k in (-1, 0, 1)]
    assert costs[1] < costs[0]
    agree(costs[0], costs[2])


@pytest.mark.parametrize("z", [-2, 0, 3])
def test_step_functions(z):
    agree([at("10-1", rf"\rhs{{10-1:{n}}}", z=z) for n in (1, 2)], [np.heaviside(z, 1), np.sign(z)])


def test_the_perceptron_rule():
    model = linear_model.Perceptron(eta0=0.3, fit_intercept=False, shuffle=False).partial_fit(
        DATA[:1], [1], classes=[0, 1]
    )
    before = model.coef_.T.copy()
    model.partial_fit(DATA[:1], [0])
    ours = [at("10-2", w=before, x=DATA[0], y=[0], y_hat=[1], eta=0.3, i=i, j=1) for i in (1, 2, 3)]
    agree(ours, model.coef_)


def test_divergences():
    p, q = [0.2, 0.3, 0.5], [0.6, 0.1, 0.3]
    agree(at("15-1", p=p, q=q, N=3), stats.entropy(p, q))
    agree(at("15-kl-sparsity", p=0.2, q=0.7), stats.entropy([0.2, 0.8], [0.7, 0.3]))


def test_a_boltzmann_neuron():
    ours = at("E-1", w=DATA, s=[1, 0, 1], b=TARGET, i=2, N=3, T=1.5)
    agree(ours, special.expit((DATA[1] @ [1, 0, 1] + TARGET[1]) / 1.5))
