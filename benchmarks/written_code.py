"""Time the NumPy that `to_code` writes for three gradients against NumPy written by hand, at 10,000 × 100.

The two take turns, and each figure is the least of its runs. Exits 1 if they differ, or if a ratio is above 1.5.
"""

import sys
import timeit
from functools import partial

import numpy as np

import eqverify

ROWS, COLUMNS, CLASSES, ROUNDS, TARGET = 10_000, 100, 10, 200, 1.5


def linear(theta, X, y):
    return 2 / len(y) * (X.T @ (X @ theta - y))


def logistic(theta, X, y):
    return X.T @ (1 / (1 + np.exp(-(X @ theta))) - y) / len(y)


def softmax(theta, X, y):
    scores = X @ theta.T
    p = np.exp(scores - scores.max(axis=1, keepdims=True))
    p /= p.sum(axis=1, keepdims=True)
    return (p - y).T @ X / len(y)


def main():
    random = np.random.default_rng(0)
    X, theta = random.normal(size=(ROWS, COLUMNS)), random.normal(size=(CLASSES, COLUMNS)) / 10
    labels = np.eye(CLASSES)[random.integers(CLASSES, size=ROWS)]
    problems = {
        "4-6": (linear, theta[0], random.normal(size=ROWS)),
        "4-18": (logistic, theta[0], labels[:, 0].copy()),
        "4-23": (softmax, theta, labels),
    }
    good = True
    for entry, (by_hand, weights, y) in problems.items():
        exec(eqverify.derive(entry, timeout=60).to_code("numpy"), space := {})
        calls = [partial(function, theta=weights, X=X, y=y) for function in (space["f"], by_hand)]
        written, hand = np.min([[timeit.timeit(call, number=1) for call in calls] for _ in range(ROUNDS)], axis=0)
        same = np.allclose(calls[0](), calls[1](), rtol=1e-10, atol=1e-13)
        print(
            f"{entry:5} {written * 1e3:.2f} ms against {hand * 1e3:.2f}: {written / hand:.2f}" + " DIFFER" * (not same)
        )
        good &= same and written <= TARGET * hand
    return int(not good)


if __name__ == "__main__":
    sys.exit(main())
