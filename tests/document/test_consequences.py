"""Steps that follow from what a text has stated, in notation that the engine does not interpret."""

import pytest

from eqverify.document.verify import verify_document
from eqverify.options import Options


@pytest.fixture
def last(tmp_path):
    """The verdicts on the last display."""

    def last(text, place=-1):
        (tmp_path / "notes.tex").write_text(text, encoding="utf-8")
        results = verify_document(str(tmp_path / "notes.tex"), Options(timeout=60))
        return [check.verdict for check in [one for one in results if one.display][place].checks]

    return last


def holds(verdicts):
    return bool(verdicts) and set(verdicts) <= {"proved", "tested"}


GROWTH = r"Let $c > 0$. We know that \[ \frac{1}{c} \ln \frac{R(s)}{R(0)} < -s. \] Hence \[ %s \]"
BOUNDS = r"We know $\|\mathbf{u}\| < K$ and $\|\mathbf{v}\| < L$. Thus \[ %s \]"
TIMED = r"For all times we have \[ \|\mathbf{g}(t)\| \le G. \] In particular, we get \[ %s \]"
RATES = r"The weights move: $\dot{\bm W} = -\bm G$. So \[ \frac{d}{dt} \mathrm{tr}({\bm W}^\top \bm W) = %s \]"
VOLUMES = r"Therefore \[ \det \frac{\partial \mathbf{y}}{\partial \mathbf{x}} = %s \]"
JACOBIAN = r"\det \frac{\partial \mathbf{%s}}{\partial \mathbf{%s}}"
NORMAL = (
    r"Here $\varphi$ and $F$ are the density and the distribution function of the standard normal law. "
    r"So \[ \frac{d}{dx} \left( x F(x) + \varphi(x) \right) = %s \]"
)


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (GROWTH, r"\ln \frac{R(s)}{R(0)} < -c s", r"\ln \frac{R(s)}{R(0)} < -2 c s"),
        (GROWTH, r"\frac{R(s)}{R(0)} < e^{-c s}", r"\frac{R(s)}{R(0)} > e^{-c s}"),
        (BOUNDS, r"\|\mathbf{u}\| \|\mathbf{v}\| \le K L", r"\|\mathbf{u}\| \|\mathbf{w}\| \le K L"),
        (BOUNDS, r"\|\mathbf{u}^\top\| + 2 \|\mathbf{v}\| < K + 2 L", r"\|\mathbf{u}\| + 2 \|\mathbf{v}\| < K + L"),
        (TIMED, r"2 \|\mathbf{g}(0)\| \le G + \|\mathbf{g}(0)\|", r"2 \|\mathbf{g}(0)\| \le G"),
        (
            RATES,
            r"2 \, \mathrm{tr}({\bm W}^\top \dot{{\bm W}})",
            r"\mathrm{tr}(\dot{{\bm W}^\top} \dot{{\bm W}})",
        ),
        (RATES, r"2 \, \mathrm{tr}(\dot{{\bm W}^\top} {\bm W})", r"0"),
        (VOLUMES, JACOBIAN % ("y", "h") + JACOBIAN % ("h", "x"), JACOBIAN % ("y", "h") + JACOBIAN % ("x", "h")),
    ],
)
def test_a_consequence_holds_and_its_false_twin_does_not(last, text, true, false):
    assert holds(last(text % true))
    assert not holds(last(text % false))


def test_words_name_the_normal_law_s_functions(last):
    assert last(NORMAL % "F(x)") == ["proved"]


def test_dividing_needs_the_sign_that_the_nearest_case_gives(last):
    text = r"If $c > 0$ all is well. Now take $c < 0$. We know that \[ c R(s) < c R(0). \] Hence \[ R(s) %s R(0) \]"
    assert holds(last(text % ">"))
    assert not holds(last(text % "<"))


def test_names_that_may_be_matrices_keep_their_order(last):
    text = r"Let $W_1$ and $W_2$ be given. So \[ \|x\| W_1^\top W_2 = \|x\| W_2 W_1^\top = \|x\| f(W) \]"
    assert "proved" not in last(text)
    declared = r"Let $W_1 \in \mathbb{R}^{n \times n}$ and $x_1 \in \mathbb{R}^n$. So \[ z = 2 W_1 x_1 = x_1 2 W_1 \]"
    assert not holds(last(declared))


def test_a_theorem_is_held_to_the_end_of_its_proof(last):
    text = r"\begin{lemma} Then \[ R(T) \le %s \] \end{lemma} \begin{proof} So \[ R(T) \le 3 \sqrt{T} \] \end{proof}"
    assert last(text % r"3 \sqrt{T}", 0) == ["proved"]
    assert not holds(last(text % r"2 \sqrt{T}", 0))


def test_a_proof_does_not_rest_on_what_its_theorem_says_exists(last):
    lemma = r"\begin{lemma} There is a $C$ such that \[ R(T) \le C T \] and \[ S(T) \le C \] \end{lemma}"
    assert not holds(last(lemma + r"\begin{proof} So \[ R(T) \le C T \] \end{proof}"))


def test_a_display_that_another_section_shows_again_must_be_the_same(last):
    text = r"\[ \mathcal{D}(P \| Q) + R = \inf_S \mathcal{D}(S \| Q) \] \section{Proofs} Recall \[ %s \]"
    assert last(text % r"\mathcal{D}(P \| Q) + R = \inf_S \mathcal{D}(S \| Q)") == ["proved"]
    assert not holds(last(text % r"\mathcal{D}(P \| Q) + R = \inf_S \mathcal{D}(Q \| S)"))


@pytest.mark.parametrize("values", [r"$k \in \{2, 3\}$", "$k = 2, 3$"])
def test_the_values_of_an_experiment_end_with_its_section(last, values):
    text = rf"We try {values}. \section{{Theory}} So \[ z = k^2 - 5 k + 6 + y = y \cdot 1 \]"
    assert not holds(last(text))


def test_a_lemma_keeps_its_letters_to_itself(last):
    text = r"\begin{lemma} Let $q = 2 r$. \end{lemma} \section{Later} So \[ z = q + y + y = 2 r + 2 y \]"
    assert not holds(last(text))


def test_a_proof_s_condition_on_a_variable_defines_nothing(last):
    text = r"Let $\bm b \in \mathbb{R}^n$. \begin{lemma} It is so. \end{lemma} \begin{proof} Here $\bm b = \bm c$."
    assert last(text + r"\end{proof} \section{Later} So \[ z = \|\bm b - \bm c\| + y = y \cdot 1 \]") == ["undecided"]


def test_only_what_one_side_has_is_unfolded(last):
    text = r"Let $s = \lambda / 2$. \section{Next} Let $d = s + 1$ and $e_1 = d^2$. So \[ \frac{e_1}{d} = s + 1 \]"
    assert holds(last(text))


def test_a_gap_in_a_sum_of_numbers_does_not_end_it(last):
    text = r"So \[ \det \begin{pmatrix} 2 & 1 \\ 3 & 4 \end{pmatrix} = 8 + 0 \quad -3 - 0 = 5 \]"
    assert last(text) == ["proved", "proved"]


def test_a_number_set_off_by_several_spaces_is_the_display_s(last):
    assert last(r"So \[ c = 2 (a + 1) = 2 a + 2 ~~~ (7) \]") == ["proved"]


def test_a_raised_rule_is_not_seen(last):
    assert last(r"So \[ c = 2 (a + 1) = \rule[.5ex]{2ex}{1pt} 2 a + 2 \]") == ["proved"]


def test_sums_of_money_are_arithmetic(last):
    assert last(r"So \[ 30 \times \$200 = \$6000 \]") == ["proved"]
    assert last(r"So \[ 30 \times \$200 = \$600 \]") == ["refuted"]


def test_a_script_set_in_smaller_type_is_the_same_script(last):
    text = r"So \[ (u_{_1} + v)^{^2} = u_1^2 %s 2 u_1 v + v^2 \]"
    assert last(text % "+") == ["proved"]
    assert last(text % "-") == ["refuted"]


def test_a_lost_prime_is_no_other_name_of_the_function(last):
    text = r"We have \[ 0 = g'(u) - h g''(u) \] Dividing by $g''(u)$ gives \[ h = \frac{g'(u)}{g%s(u)} + 0 \]"
    assert holds(last(text % "''"))
    assert last(text % "'") == ["refuted"]


def test_an_interval_may_have_a_semicolon(last):
    assert holds(last(r"Let $x \in (0; 1]$. So \[ c = x^2 + 1 \le x + 1 \]"))


def test_an_order_with_a_subscript_is_not_the_usual_one(last):
    assert last(r"So \[ [0, 1] \succeq_s [\tfrac12, \tfrac12] \succeq_s [1, 0] \]") == ["error", "error"]
