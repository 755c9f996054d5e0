"""Neural networks against PyTorch. Opt in with `pytest -m torch`."""

import numpy as np
import pytest

from tests.twins.values import CLASS, DATA, DESIGN, TARGET, agree, at

pytestmark = pytest.mark.torch
QUADRATIC = r"J(\mathbf{u}) = \mathbf{u}^T \mathbf{u} + u_1"


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    return torch


def plain(tensor):
    return tensor.detach().numpy().copy()


@pytest.mark.parametrize("x", [-1.5, 0.7])
def test_activations(torch, x):
    agree(at("11-2", z=x, alpha=0.8), torch.nn.functional.elu(torch.tensor(x), 0.8))
    agree(at("mlmath-relu", x=x), torch.relu(torch.tensor(x)))
    agree(at("mlmath-sigmoid", x=x), torch.sigmoid(torch.tensor(x)))


def test_a_rectified_unit(torch):
    layer = torch.nn.Linear(3, 1)
    ours = at("9-1", X=DATA[:3], w=plain(layer.weight), b=plain(layer.bias), size=3)
    agree(ours, plain(torch.relu(layer(torch.tensor(DATA[:3])))))


def test_losses(torch):
    loss, data, target = torch.nn.functional, torch.tensor(DESIGN), torch.tensor(TARGET)
    ours = at("4-22", theta=DESIGN[:3], X=DESIGN, y=np.eye(3)[:, CLASS], m=12, n=3, K=3)
    agree(ours, loss.cross_entropy(data @ data[:3].T, torch.tensor(CLASS)))
    p, q = torch.tensor([0.2, 0.8]), torch.tensor([0.7, 0.3])
    agree(at("15-1", p=plain(p), q=plain(q), N=2), loss.kl_div(q.log(), p, reduction="sum"))
    ours = at("mlmath-l2-loss", f=DATA[0, 0], theta=0, x=0, y=TARGET[0], size=1)
    agree(ours, loss.mse_loss(data[0, 1], target[0]) / 2)


def test_initialisation(torch):
    init, fans = torch.nn.init, {"n_inputs": 900, "n_outputs": 600}
    for rows, gain in (
        ((r"\sigma", "r"), 1),
        ((r"\rhs{table-11-1:6}", r"\rhs{table-11-1:5}"), init.calculate_gain("relu")),
    ):
        deviation, reach = (at("11-1", row, **fans) for row in rows)
        agree(init.xavier_normal_(torch.empty(600, 900), gain).std() / float(deviation), 1, 0.005)
        agree(init.xavier_uniform_(torch.empty(600, 900), gain).max() / float(reach), 1, 0.005)


def test_batch_normalisation(torch):
    mean, variance, scale, shift = torch.ones(3), torch.ones(3), torch.full([3], 1.5), torch.full([3], 0.2)
    twin = torch.nn.functional.batch_norm(torch.tensor(DATA), mean, variance, scale, shift, True, 1 - 0.9, 0.01)
    agree(at("11-3", r"\mathbf{z}^{(i)}", x=DATA, m_B=12, i=2, gamma=1.5, beta=0.2, epsilon=0.01, size=3), twin[1])
    agree(at("11-running-average", v_hat=1, v=DATA[:, 0].mean(), momentum=0.9), mean[0])


@pytest.mark.parametrize(
    ("name", "kind", "settings"),
    [
        ("11-4", "SGD", {"momentum": 0.8}),
        ("11-5", "SGD", {"momentum": 0.8, "nesterov": True}),
        ("11-6", "Adagrad", {"eps": 0}),
        ("11-7", "RMSprop", {"alpha": 0.8, "eps": 0}),
        ("11-8", "Adam", {"betas": (0.8, 0.9), "eps": 0}),
    ],
)
def test_three_steps_of_an_optimiser(torch, name, kind, settings):
    theta = torch.tensor(DATA[0], requires_grad=True)
    optimiser = getattr(torch.optim, kind)([theta], lr=0.1, **settings)
    state = {"theta": DATA[0], "m": np.zeros(3), "s": np.zeros(3)}
    names = {"theta": r"\boldsymbol{\theta}", "m": r"\mathbf{m}", "s": r"\mathbf{s}"}
    for step in (1, 2, 3):
        optimiser.zero_grad()
        (theta @ theta + theta[0]).backward()
        optimiser.step()
        values = state | {"eta": 0.1, "beta": 0.8, "beta_1": 0.8, "beta_2": 0.9, "epsilon": 0, "T": step, "n": 3}
        state = {
            key: at(name, rf"\left. \after{{{name}}}{{{latex}}} \right|_{{{QUADRATIC}}}", **values)
            for key, latex in names.items()
        }
        # PyTorch keeps Nesterov's look-ahead point.
        agree(state["theta"] + 0.8 * state["m"] * ("nesterov" in settings), plain(theta))


def test_max_norm(torch):
    agree(at("11-max-norm", w=TARGET, r=0.5, size=12), torch.renorm(torch.tensor(TARGET[None]), 2, 0, 0.5), 1e-6)


def test_convolution(torch):
    layer, image = torch.nn.Conv2d(2, 2, (2, 3), stride=(2, 1)), torch.rand(2, 6, 5)
    kernel, pixels = plain(layer.weight), plain(image)
    values = {
        "x": lambda i, j, k: pixels[k, i, j],
        "w": lambda u, v, c, k: kernel[k, c, u, v],
        "b": plain(layer.bias).item,
    }
    ours = at("13-1", r"\rhs{13-1:1}", i=1, j=2, k=1, s_h=2, s_w=1, f_h=2, f_w=3, f_n_prime=2, **values)
    agree(ours, plain(layer(image))[1, 1, 2])


def test_local_response_normalisation(torch):
    twin = torch.nn.functional.local_response_norm(torch.tensor(TARGET)[None, :, None], 5, 0.1 * 5, 0.75, 2)
    agree(
        [at("13-2", r"\rhs{13-2:1}", a=TARGET.item, i=i, h=2, k=2, alpha=0.1, beta=0.75, f_n=12) for i in range(12)],
        twin,
    )


def gates(cell, letters):
    """A cell's weights, by the book's names."""
    values = {"x": lambda t: DATA[0], "h": lambda t: DATA[1], "c": lambda t: DATA[2], "t": 1, "size": 3}
    for place, letter in enumerate(letters):
        rows = slice(3 * place, 3 * place + 3)
        values |= {f"W_x{letter}": plain(cell.weight_ih)[rows].T, f"W_h{letter}": plain(cell.weight_hh)[rows].T}
        values |= {f"b_{letter}": plain(cell.bias_ih + cell.bias_hh)[rows]} if cell.bias else {}
    return values


def test_a_recurrent_layer(torch):
    cell, batch = torch.nn.RNNCell(3, 3), torch.tensor(DATA)
    values = {"W_x": plain(cell.weight_ih).T, "W_y": plain(cell.weight_hh).T, "b": plain(cell.bias_ih + cell.bias_hh)}
    values |= {"x": lambda t: DATA[0], "y": lambda t: DATA[6], "X": lambda t: DATA[:3], "Y": lambda t: DATA[6:9]}
    twin = plain(cell(batch[:3], batch[6:9]))
    for side, expected in ((r"\rhs{14-1}", twin[0]), (r"\side{14-2}{2}", twin)):
        latex = rf"\left. {side} \right|_{{\phi(u) = \tanh u}}"
        agree(at("14-1" if "14-1" in side else "14-2", latex, t=1, size=3, **values), expected)


def test_an_lstm_cell(torch):
    cell, (x, h, c) = torch.nn.LSTMCell(3, 3), torch.tensor(DATA[:3])
    agree(at("14-3", r"\after{14-3}{\mathbf{y}_{(t)}}", **gates(cell, "ifgo")), plain(cell(x, (h, c))[0]))


def test_a_gru_cell(torch):
    cell, (x, h) = torch.nn.GRUCell(3, 3, bias=False), torch.tensor(DATA[:2])
    cell.weight_hh.data[6:] *= torch.eye(3)  # PyTorch resets after this product, and the book before it
    values = gates(cell, "rzg")
    agree(
        at("14-4", r"\after{14-4}{\mathbf{h}_{(t)}}", **values | {"W_xz": -values["W_xz"], "W_hz": -values["W_hz"]}),
        plain(cell(x, h)),
    )
