"""JAX functions, which are float32 unless told otherwise. Opt in with `pytest -m jax`."""

from importlib import import_module

import pytest

import eqverify
from tests.code.documented import Documented

pytestmark = pytest.mark.jax


@pytest.fixture
def jax():
    return import_module("jax")


def test_a_library_function(jax):
    softmax = Documented(r"\frac{e^{x_k}}{\sum_{j=1}^K e^{x_j}}", ("x_k", "-x_k"))
    assert softmax.verdicts(jax.nn.softmax) == ["tested", "refuted"]


def test_a_compiled_gradient(jax):
    gradient = jax.jit(jax.grad(lambda w, X, y: jax.numpy.mean((X @ w - y) ** 2)))
    formula = Documented(
        r"\nabla_{\mathbf{w}} \frac{1}{m} \|\mathbf{X}\mathbf{w} - \mathbf{y}\|^2",
        ("{m}", "{2m}"),
        (r"\mathbf{X} \in \mathbb{R}^{m \times n}",),
    )
    assert formula.verdicts(gradient) == ["tested", "refuted"]


def test_a_misplaced_epsilon_shows_in_single_precision(jax):
    def step(g, v):
        return g / jax.numpy.sqrt(v + 1e-8)

    [check] = eqverify.compare(step, r"\frac{g}{\sqrt{v} + 10^{-8}}", given="v > 0").checks
    assert check.hint == "the code computes this with $10^{-8}$ inside the root" and "jnp.array(" in check.call
