"""What `derive` concludes, what it declines to conclude, and how it says so."""

import pytest

import eqverify

BATCH_NORM = [
    r"\mu = \frac1m\sum_{k=1}^m x_k",
    r"v = \frac1m\sum_{k=1}^m (x_k-\mu)^2",
    r"\hat{x}_i = \frac{x_i-\mu}{\sqrt{v+\epsilon}}",
]


def derive(expression, **context):
    return eqverify.derive(expression, timeout=120, **context)


def rules(result):
    return [step.rule for step in result.checks[0].steps]


def lines(result):
    return [step.latex for step in result.checks[0].steps]


@pytest.mark.parametrize(
    ("expression", "given", "code"),
    [
        (r"\arg\min_x x^3 - 3x", [], "stationary-point"),
        (r"\arg\min_x x^3 - 3x", [r"x \ne -1"], "stationary-point"),
        (r"\min_x x + 1/x", [], "stationary-point"),
        (r"\min_{x,y} x^2 - y^2", [], "stationary-point"),
        (r"\max_x x^2", [], "stationary-point"),
        (r"\arg\min_x (x - a)^2", [r"x \ge 0"], "stationary-point"),
        (r"\min_x 2x", [], "no-solution"),
        (r"\min_x x^2 \text{ subject to } x \ge 1", [], "no-solution"),
        (r"\min_{x,y} x \text{ s.t. } x^3 = y^2", [], "no-solution"),
        (r"\arg\min_y (y - 1/3)^2", [r"y \in \{0, 1\}"], "no-solution"),
        (r"\arg\min_k (k - 1/2)^2", [r"k \in \mathbb{Z}"], "not-worked-out"),
        (r"\arg\min_w \sum_{i=1}^n \log(1 + e^{-w x_i})", [], "not-solved"),
        (r"\int_0^1 e^{x^2} dx", [], "not-worked-out"),
    ],
)
def test_no_answer_without_a_reason(expression, given, code):
    result = derive(expression, given=given)
    assert (result.status, result.answer, result.checks[0].code) == ("undecided", None, code)


@pytest.mark.parametrize("function", [r"\|\mathbf{w}\|_1", r"\mathbf{a}^T \operatorname{ReLU}(\mathbf{w})"])
def test_every_entry_of_an_array_must_avoid_a_kink(function):
    [condition] = derive(rf"\nabla_{{\mathbf{{w}}}} {function}").checks[0].assumptions
    assert condition.startswith("w_i \\ne") and "for all" in condition


def test_a_declared_integer_is_not_minimised_over_the_reals():
    assert eqverify.check(r"\min_k (k - 1/2)^2 = 0", given=r"k \in \mathbb{Z}").status != "pass"


@pytest.mark.parametrize(
    ("expression", "unknowns", "answer"),
    [
        ("x^2 = a x", "x", r"\{0, a\}"),
        (r"x y = 0, \quad x + y = 1", "x, y", r"\{(1, 0), (0, 1)\}"),
        (r"\arg\min_{x,y} x^2 + y^2 \text{ s.t. } x y = 1", (), r"\{(1, 1), (-1, -1)\}"),
        (r"\max_{x,y} x^2 + 2y^2 \text{ s.t. } x^2 + y^2 = 1", (), "2"),
        (r"\max_{x,y} x + y \text{ s.t. } x^2 + y^2 = 1", (), r"\sqrt{2}"),
        (r"x_t = a x_{t-1} + b", "x_{t-1}", r"\frac{x_t - b}{a}"),
    ],
)
def test_every_solution_is_found(expression, unknowns, answer):
    assert derive(expression, solve_for=unknowns).answer == answer


@pytest.mark.parametrize(
    ("expression", "given", "assumptions"),
    [
        (r"\min_x a x^2 + b x", [], ["a > 0"]),
        (r"\arg\min_x (x - a)^2", ["x > 0"], ["x > 0", "a > 0"]),
        (
            r"\arg\min_{\mathbf{w}} \|\mathbf{X}\mathbf{w} - \mathbf{y}\|^2",
            [],
            [r"\det(\mathbf{X}^\top \mathbf{X}) \neq 0"],
        ),
        (
            r"\frac{\partial}{\partial \mu} \frac{e^{-(x-\mu)^2/(2\sigma^2)}}{\sqrt{2\pi\sigma^2}}",
            [r"\sigma > 0"],
            [r"\sigma > 0"],
        ),
    ],
)
def test_conditions_are_stated_once(expression, given, assumptions):
    assert list(derive(expression, given=given).checks[0].assumptions) == assumptions


@pytest.mark.parametrize(("expression", "unknown"), [("2x + 1 = 5", ()), ("2x + 1 = 5", "y")])
def test_an_equation_needs_its_unknown(expression, unknown):
    result = derive(expression, solve_for=unknown)
    assert (result.status, result.checks[0].code) == ("error", "no-unknown")


def test_pca_ends_at_the_eigenvector_equation():
    question = r"\arg\max_{\mathbf{w}} \mathbf{w}^\top \mathbf{S} \mathbf{w} \text{ subject to } \|\mathbf{w}\| = 1"
    result = derive(question, given=r"\mathbf{S} = \mathbf{S}^\top")
    assert result.answer == r"\mathbf{S} \mathbf{w} = \lambda \mathbf{w}"
    assert "largest eigenvalue" in rules(result)[-1]


def test_the_normal_density_keeps_its_name():
    answer = derive(r"\frac{\partial}{\partial \mu} \mathcal{N}(x \mid \mu, \sigma^2)", given=r"\sigma > 0").answer
    assert r"\mathcal{N}" in answer
    assert r"\exp" not in answer


def test_no_sum_reuses_a_free_index():
    result = derive(r"\frac{\partial p_i}{\partial z_j}", define=r"p_i = \frac{e^{z_i}}{\sum_{j=1}^K e^{z_j}}")
    assert result.answer == r"p_i (\delta_{ij} - p_j)"
    assert not any(r"\sum_{j" in line or r"\sum_{i" in line for line in lines(result))


def test_a_point_is_written_once():
    result = derive(r"\left. \frac{\partial L}{\partial w} \right|_{w = 3}", define="L = w^2")
    assert (result.answer, lines(result)[0].count("3")) == ("6", 1)


def test_batch_norm_has_a_delta_for_each_quantity():
    result = derive(r"\frac{\partial \hat{x}_i}{\partial x_j}", define=BATCH_NORM, given=r"\epsilon > 0")
    assert [line.split(" = ")[0] for line in lines(result)[:2]] == [r"\delta_{v}", r"\delta_{\mu}"]
    assert lines(result)[2].count(r"\delta_{\mu}") == 1
    assert r"\sum" not in result.answer


@pytest.mark.parametrize(
    "weights",
    [r"\mathbf{A} = \operatorname{softmax}(\mathbf{S})", r"A_{ij} = \frac{\exp(S_{ij})}{\sum_k \exp(S_{ik})}"],
)
def test_attention_goes_back_by_whole_matrices(weights):
    layers = [r"\mathbf{S} = \mathbf{Q}\mathbf{K}^\top", weights, r"\mathbf{O} = \mathbf{A}\mathbf{V}"]
    result = derive(
        r"\frac{\partial L}{\partial \mathbf{Q}}",
        define=[*layers, r"L = \operatorname{tr}(\mathbf{G}^\top \mathbf{O})"],
    )
    assert sum(line.startswith(r"\boldsymbol{\Delta}") for line in lines(result)) == 3
    assert r"\sum" not in result.answer


def test_an_upstream_gradient_stays_general():
    layer = [r"\mathbf{y} = \mathbf{W}\mathbf{x} + \mathbf{b}", r"L = f(\mathbf{y})"]
    result = derive(r"\frac{\partial L}{\partial \mathbf{W}}", define=layer, given=r"f : \mathbb{R}^m \to \mathbb{R}")
    assert lines(result)[1].endswith(r"\boldsymbol{\delta}_{\mathbf{y}} \mathbf{x}^\top")


def test_backpropagation_through_time():
    network = [
        r"\mathbf{h}_t = \tanh(\mathbf{W} \mathbf{h}_{t-1} + \mathbf{x}_t)",
        r"L = \sum_{t=1}^T \frac12 \|\mathbf{h}_t - \mathbf{y}_t\|^2",
    ]
    result = derive(r"\frac{\partial L}{\partial \mathbf{W}}", define=network).require()
    assert result.answer.startswith(r"\sum_{t=1}^{T}")
    assert r"\boldsymbol{\delta}_{\mathbf{h}_{t+1}}" in lines(result)[1]


@pytest.mark.parametrize(
    ("entry", "line"),
    [
        ("4-4", r"\mathbf{X}^\top \mathbf{X} \boldsymbol{\theta} = \mathbf{X}^\top \mathbf{y}"),
        ("C-example-solution", r"x = \frac{3}{2}"),
        ("C-3", r"\mathbf{w} = \sum"),
        ("C-4", r"\min_{\mathbf{w}, b}"),
        ("5-6", r"\min_{\mathbf{w}, b}"),
        ("D-3", r"42 + 24 \epsilon"),
        ("D-reverse-example", "= 24"),
    ],
)
def test_the_books_own_story(verify, entry, line):
    checks = verify("eq", entry, "--format=json", "--timeout=120").results[0]["checks"]
    [derived] = [check for check in checks if "end at what the entry says" in check["message"]]
    assert derived["verdict"] == "proved"
    assert any(line in step["latex"] for step in derived["steps"])


@pytest.mark.parametrize(("gives", "status"), [(r"\rhs{best}", "pass"), ("2 a", "fail")])
def test_a_derivation_must_end_at_what_it_gives(verify, tmp_path, gives, status):
    entry = "[[equation]]\nid = 'best'\nlatex = 'b = a'\n[[equation.derivation]]\n"
    (tmp_path / "one.toml").write_text(rf"{entry}question = '\arg\min_x (x - a)^2'" + f"\ngives = ['{gives}']\n")
    assert verify("eq", "best", "--catalogue=one.toml", "--format=json").results[0]["status"] == status
