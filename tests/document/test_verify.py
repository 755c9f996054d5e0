import json
from pathlib import Path

import pytest

from eqverify.document.verify import verify_document
from eqverify.options import Options

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def run(tmp_path):
    def run(text, name="notes.md", settings=None):
        if settings:
            (tmp_path / "pyproject.toml").write_text(f"[tool.eqverify]\n{settings}", encoding="utf-8")
        (tmp_path / name).write_text(text, encoding="utf-8")
        return verify_document(str(tmp_path / name), Options(timeout=60))

    return run


def checks(results):
    return [check for result in results for check in result.checks]


def verdicts(results):
    return [check.verdict for check in checks(results)]


def flagged(results):
    return [check.line for check in checks(results) if check.verdict == "refuted"]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("regression-clean.md", []),
        ("likelihood-clean.tex", []),
        ("regression-broken.md", [19, 26, 49, 59]),
        ("likelihood-broken.tex", [17, 18, 28, 34]),
    ],
)
def test_samples(name, lines):
    results = verify_document(str(SAMPLES / name), Options(timeout=60))
    assert flagged(results) == lines
    assert not {"error", "undecided"} & set(verdicts(results))


def test_one_wrong_line_is_one_finding_with_its_place_and_repair(run):
    results = run("$$\n(a+b)^2 = (a+b)(a+b) \\\\\n= a^2 - 2ab + b^2 \\\\\n= b^2 + a(a + 2b)\n$$")
    assert verdicts(results) == ["proved", "refuted", "proved"]
    false = checks(results)[1]
    assert (false.line, false.excerpt.text[false.excerpt.column - 1]) == (3, "-")
    assert "a^2 + 2ab + b^2" in false.suggestion


def test_a_line_that_no_small_edit_mends_is_found_by_its_neighbours(run):
    assert flagged(run("$$(a+b)^2 \\\\\n= 3a^2 - 7ab + 5b^2 \\\\\n= a^2 + 2ab + b^2$$")) == [2]


def test_a_lone_equation_one_edit_from_an_identity(run):
    assert flagged(run("We have $$(a-b)(a+b) = a^2 + b^2.$$")) == [1]


@pytest.mark.parametrize(
    "text",
    [
        "Solve $x^2 = x$.",
        "So $$x^2 + 3x = 2x - 7.$$",
        "A common mistake is to write $(a-b)(a+b) = a^2 + b^2$.",
        "Then $1 + 1 = 0$ modulo two.",
        "Let $f(x) = x^2$. At the minimum $$f'(x) = 2x = 0.$$",
        "Let $f(x) = x^2$. Now let $f(x) = x^3$. Then $f'(x) = 3x^2$.",
        "With equal weights, $$m = a x + b y = a (x + y).$$",
        r"Thus $$g = \mathbf{A}\mathbf{x} + \mathbf{A}^T\mathbf{x} = 2\mathbf{A}\mathbf{x}.$$",
        r"The model is $y = w x + e$. With $L(w) = (y - w x)^2$, $$\frac{dL}{dw} = -2x(y - wx).$$",
        r"So $$\frac{\partial L}{\partial w} = 2 (y - w) = 2y - 2w.$$",
        r"Then $$c = p(x, z) + p(x) = p(x, z) - p(z \mid x).$$",
        r"Take small steps, $w = w - 2 w$.",
    ],
)
def test_no_false_alarm(run, text):
    assert not flagged(run(text))


@pytest.mark.parametrize(
    "text",
    [
        "Let $p + q = 1$. Then $$m = ap + aq = a.$$",
        "Then $$m = ap + aq = a,$$ since $p + q = 1$.",
        "Then $$m = ap + aq = a.$$ Here we used $p + q = 1$.",
        r"$$g = A x + A^T x = 2 A x,$$ where $A$ is symmetric.",
        "<!-- eqverify: assume p + q = 1 -->\n$$m = ap + aq = a$$",
        "<!-- eqverify: define f(x) = x^3 -->\n$$f'(x) = 3x^2$$",
        r"$$s = \sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - n \bar{x}^2$$",
        "$$(a+b)^2$$\n\n$$= a^2 + 2ab + b^2$$",
    ],
)
def test_context_settles_a_step(run, text):
    assert verdicts(run(text)) == ["proved"]


def test_an_old_value_does_not_hide_a_slip(run):
    assert flagged(run("Take $b = 0$.\n\n# Next\n\n$$s = (a+b)^2 = a^2 - 2ab + b^2$$")) == [5]


def test_rounded_intermediate_values(run):
    assert verdicts(run(r"$$\frac{1}{1+e^{-1}} = \frac{1}{1+0.36} = 0.73$$")) == ["tested", "tested"]
    assert flagged(run(r"$$\frac{1}{1+e^{-1}} = \frac{1}{1+0.46} = 0.68$$")) == [1]


@pytest.mark.parametrize(
    ("name", "comment"), [("a.md", "<!-- eqverify: role claim -->"), ("a.tex", "% eqverify: role claim")]
)
def test_undecided_names_its_directive(run, name, comment):
    (check,) = checks(run("$$m = ap + aq = a$$", name))
    assert check.verdict == "undecided"
    assert comment in check.hint


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("% eqverify: ignore\n$2+2=5$\n$2+3=6$", [3]),
        ("$2+2=5$ % eqverify: ignore\n$2+3=6$", [2]),
        ("% eqverify: ignore false-claim\n$2+2=5$", []),
        ("% eqverify: ignore unused-index\n$2+2=5$", [2]),
        ("% eqverify: off\n$2+2=5$\n% eqverify: on\n$2+3=6$", [4]),
        ("% eqverify: role claim\n$x^2 = x$", [2]),
        ("% eqverify: role condition\n$2+2=5$", []),
        ("$f(x) = x^2$.\n% eqverify: forget f\n$f'(x) = 3x$", []),
    ],
)
def test_directives(run, text, lines):
    assert flagged(run(text, "a.tex")) == lines


@pytest.mark.parametrize("directive", ["asume x > 0", "role lemma", "assume", r"assume \frac{x", "define 2"])
def test_a_bad_directive_is_reported_and_the_rest_is_checked(run, directive):
    bad, rest = run(f"\n% eqverify: {directive}\n$2+2=4$", "a.tex")
    assert (bad.status, bad.line, bad.checks[0].code, rest.status) == ("error", 2, "bad-directive", "pass")


def test_settings(run):
    settings = (
        "assume = ['p + q = 1']\nmacros = ['\\newcommand{\\s}{ap + aq}']\nroles = {'eq:a' = 'claim'}\nignore = ['eq:b']"
    )
    text = "$$m = \\s = a$$\n$$x^2 = x \\label{eq:a}$$\n$$2+2=5 \\label{eq:b}$$"
    assert [result.status for result in run(text, "a.tex", settings)] == ["pass", "fail", "skipped"]


def test_bad_input_costs_only_itself(run):
    results = run("\\input{nowhere}\n$\\nosuch{x}$\n$2+2=5$", "a.tex")
    assert [(c.line, c.code) for c in checks(results)] == [
        (1, "missing-include"),
        (2, "unknown-command"),
        (3, "false-claim"),
    ]


def test_warnings_do_not_fail(run):
    (result,) = run("\n$$s = \\sum_{i=1}^n x_j$$")
    assert "unused-index" in [warning.code for warning in result.warnings]
    assert (result.status, result.warnings[0].line) == ("skipped", 2)


def test_a_notebook_finding_has_its_cell(run):
    cells = [{"cell_type": "code", "source": ["1"]}, {"cell_type": "markdown", "source": ["So\n", "$2+2=5$"]}]
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    (check,) = checks(run(text, "a.ipynb"))
    assert (check.cell, check.cell_line) == (2, 2)
    assert "2+2=5" in text.splitlines()[check.line - 1]


def test_only_the_insides_of_a_common_wrapper_need_agree(run):
    step = r"$$c = \mathbb{E}_{z \sim q}[(z + \log q(z))^2] = \mathbb{E}_{z \sim q}[z^2 + (2z + \log q(z)) \log q(z)]$$"
    assert verdicts(run(step)) == ["proved"]


def test_a_slip_in_the_algebra_between_densities_is_a_finding(run):
    assert flagged(run(r"$$c = a (p(x \mid z) + p(z)) = a \, p(x \mid z) - a \, p(z)$$")) == [1]


def test_a_column_spelt_out_gives_its_vector_a_size(run):
    column = r"\begin{pmatrix} a_1 \\ a_2 \end{pmatrix}"
    assert verdicts(run(rf"$$s = {column}^T {column} = \mathbf{{a}}^T \mathbf{{a}}$$")) == ["proved"]


def test_constants_survive_their_use_as_variables(run):
    assert verdicts(run(r"Let $i \in \{1, \dots, n\}$ and $\pi = a b$. Then $e^{i\pi} + 1 = 0$.")) == ["proved"]


def test_a_repeated_definition_is_not_counted_as_proved(run):
    assert verdicts(run("Let $f(x) = x^2$. Recall that $f(x) = x^2$.")) == []


def test_a_sum_without_brackets_reaches_the_terms_that_use_its_index(run):
    assert verdicts(run(r"$$L = \sum_{i=1}^n (y_i - x_i)^2 = \sum_{i=1}^n y_i^2 - 2 y_i x_i + x_i^2$$")) == ["proved"]


def test_a_bound_over_a_line_does_not_blame_it(run):
    assert not flagged(run(r"$$s = a^2 b^2 + 0 = 7 a^4 b^6 + 3 a b - 5 \le a^2 b^2 + 1$$"))


def test_a_defined_name_in_a_chain_is_being_defined_again(run):
    assert not flagged(run("Let $f(x) = x^2 - x$. Plot $y = f(x) = x^2 + x$."))


def test_a_throwaway_function_does_not_outlive_its_section(run):
    text = "Let $f(x) = x^2$.\n\n# Cubes\n\nFor the negated square, $$f'(x) = -2x.$$"
    assert not flagged(run(text))
    assert flagged(run(text.replace("# Cubes", ""))) == [5]


def test_a_superscript_on_a_lone_name_may_be_an_index(run):
    assert not flagged(run("The sampler starts from $v^0 = v$."))


def test_a_vector_may_count_from_zero(run):
    gradient = r"\begin{bmatrix} 0 \\ 2 w_1 \\ \vdots \\ 2 w_D \end{bmatrix}"
    text = rf"The bias $w_0$ is free: $$\frac{{\partial}}{{\partial \mathbf{{w}}}} \sum_{{d=1}}^D w_d^2 = {gradient}$$"
    assert verdicts(run(text)) in (["proved"], ["tested"])


def test_a_scalar_after_a_transpose_is_not_out_of_order(run):
    assert not flagged(run(r"$$q = d^\top \lambda d = \lambda \lVert d \rVert_2^2$$"))


def test_a_transposed_name_may_be_given_by_its_entries(run):
    rows = r"a_{11} & \cdots & a_{1q} \\ \vdots & \ddots & \vdots \\ a_{p1} & \cdots & a_{pq}"
    assert not flagged(run(rf"The data are $$A^\top = \begin{{bmatrix}} {rows} \end{{bmatrix}}$$"))


def test_a_warning_marks_its_sign_and_gives_way_to_a_finding(run):
    (result,) = run("$$c = \\int_V (u - 1)^2 \\, dV \\\\\n= \\int_V u^2 dV + \\int_V (2 u + 1) dV$$")
    (warning,) = result.warnings
    assert (warning.line, warning.excerpt.text[warning.excerpt.column - 1 :]) == (2, "2 u + 1) dV$$")
    (result,) = run("$$c = a (g(x) + 1) \\\\\n= a \\, g(x) - a$$")
    assert (flagged([result]), result.warnings) == ([2], ())


def test_a_sign_is_found_though_the_repaired_side_repeats_the_one_before(run):
    assert flagged(run("$$(x-1)^2 = x^2-2x+1 \\\\\n= x^2-2x-1$$")) == [2]


def test_a_wrong_sign_outweighs_a_hypothesis_that_would_hide_it(run):
    text = "$$s = u_i - r (u_i u_i - 1) u_i \\\\\n= u_i + r (u_i^2 - 1) u_i$$"
    assert flagged(run(text)) == [2]


def test_a_wrong_sign_is_found_under_the_condition_that_the_step_uses(run):
    text = "Suppose that $a + b = 1$.\n\n$$s = a t^2 + b t^2 + t \\\\\n= t^2 - t$$"
    assert flagged(run(text)) == [4]


def test_a_repair_on_another_line_names_that_line(run):
    text = "$$s = \\begin{pmatrix} a & b \\\\ c & d \\end{pmatrix} \\begin{pmatrix} x \\\\ y \\end{pmatrix} \\\\\n"
    (check,) = checks(run(text + "= \\begin{pmatrix} a x + c y \\\\ b x + d y \\end{pmatrix}$$"))
    assert (check.line, check.hint) == (2, "it holds with a transpose here, in line 1 (proved)")


def test_only_a_transpose_or_a_swap_shows_a_clash_of_shapes_to_be_a_slip(run):
    step = r"\sum_{i=1}^N \phi(x_i) = (\sum_{i=1}^N \phi_1(x_i), \cdots, \sum_{i=1}^N \phi_K(x_i))"
    assert verdicts(run(rf"Let $\phi(x) = (x, x^2)$. $$s = {step}$$")) == ["undecided"]


def test_a_symmetry_is_not_refuted(run):
    assert flagged(run("The density $g$ is even about $m$, so $$c = g(m - a) = g(m + a)$$")) == []


def test_an_example_may_use_any_of_the_meanings_that_were_listed_for_a_function(run):
    text = r"Take $s(z) = z^2$, or $s(z) = \max(0, z)$. Then $$h = s(1 + 2) = 9.$$"
    assert [(check.verdict, check.code) for check in checks(run(text))] == [("undecided", "ambiguous")]


def test_the_derivative_of_an_earlier_definition_is_wrong_for_the_later_one(run):
    text = "Let $J(w) = w^2$.\n\n# Penalty\n\nNow $J(w) = 3 w^2$, so\n$$\\frac{dJ}{dw} = 2 w$$"
    assert flagged(run(text)) == [6]


@pytest.mark.parametrize("ending", [r", \quad \text{where } u = p(a \mid b) - 1$$", r"$$ where $u = p(a \mid b) - 1$."])
def test_a_slip_is_found_with_what_the_rest_of_the_sentence_defines(run, ending):
    assert flagged(run(r"$$c = 2 \, p(a \mid b) - 2 = -2 u" + ending)) == [1]


def test_a_step_that_takes_columns_to_be_orthonormal_is_no_finding(run):
    assert flagged(run(r"$$B = (V S U^\top U S V^\top)^{-1} V S U^\top = (V S S V^\top)^{-1} V S U^\top$$")) == []


def test_a_step_that_fails_only_at_index_zero_names_the_range_that_it_needs(run):
    step = r"$$c = \int_{-\pi}^{\pi} a_k (\cos kx)^2 \, dx = a_k \pi$$"
    (check,) = checks(run(step))
    assert (check.verdict, check.code) == ("undecided", "needs-hypothesis")
    assert verdicts(run(f"{check.hint.partition('write ')[2]}\n\n{step}")) in (["proved"], ["tested"])


def test_a_repair_that_rests_on_a_guessed_function_must_be_proved(run):
    text = r"Let $f : \mathbb{R} \to \mathbb{R}$ and $F : \mathbb{R} \to \mathbb{R}$. Then $$D = "
    text += r"\lim_{h \to 0} \frac{F(f + h \eta) - F(f)}{h} = \frac{d F(f + h \eta)}{dh} \bigg|_{h=0}$$"
    assert flagged(run(text)) == []


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (r"H = \log 8 = 3", "base 2"),
        (r"\log(0.75) \approx -0.415", "base 2"),
        (r"c = \log(2^{n+1}) = n + 1", "base 2"),
        (r"\log(1000) = 3", "base 10"),
        (r"\sin(30) = 0.5", "degrees"),
        (r"\frac{30}{120} \times 100 = 25\%", "percent"),
        (r"0.1 + 0.2 = 0.30000000000000004", "rounded"),
        (r"5/6 = 0.8", "rounded"),
        (r"365/7 = 52", "rounded"),
        (r"10^6 / 3 = 333{,}000", "rounded"),
    ],
)
def test_a_common_habit_is_named_and_is_no_finding(run, step, cause):
    (check,) = checks(run(f"$${step}$$"))
    assert check.verdict == "undecided"
    assert cause in check.message


@pytest.mark.parametrize("step", [r"\ln 8 = 3", r"\log 8 = 4", "5/6 = 0.9", r"12 \cdot 12 = 140", "365/7 = 53"])
def test_no_habit_excuses_a_wrong_value(run, step):
    assert flagged(run(f"$${step}$$")) == [1]


@pytest.mark.parametrize(
    ("latex", "codes"),
    [
        (r"\sum_{i=1}^n w_i (x_i - m) = \sum_{i=1}^n w_i x_i - w_i m", []),
        (r"S = \sum_{i=1}^k \sum_{j=1}^{n_i} (m_i - m)^2", []),
        (r"S = \sum_{i=1}^n \log \sum_{j=1}^k a_j", []),
        (r"p_j - q_j = p_K - q_K", []),
        (r"S = \sum_{i=1}^n x_j", ["unused-index"]),
        (r"y_i = w x_j", ["one-sided-index"]),
    ],
)
def test_an_index_draws_a_warning_only_where_it_looks_mistyped(run, latex, codes):
    assert [warning.code for warning in run(f"$${latex}$$")[0].warnings] == codes


@pytest.mark.parametrize(
    "text",
    [
        "Setting it to zero, $$0 = 2 a (b - y) = a (b - y)$$",
        "Setting it to zero, $$0 = -a (b - y) = a (b - y)$$",
        "Up to a constant factor, $$g = 2 (w - t) x = (w - t) x$$",
        r"For large $n$, $$s = \frac{n-1}{n} v = v$$",
        r"For one sample, $$s = \sum_{j=1}^n w_j x_j = \boldsymbol{w}^T \boldsymbol{x_i}$$",
        "Since $P$ is a projection, $$r = (1 - P)(1 - P) y = (1 - P) y$$",
    ],
)
def test_a_step_that_the_text_takes_loosely_is_no_finding(run, text):
    results = run(text)
    assert (flagged(results), [warning for result in results for warning in result.warnings]) == ([], [])


@pytest.mark.parametrize("lead", ["Setting it to zero, $$0", "Up to a constant factor, $$g"])
def test_a_wrong_sign_is_found_even_there(run, lead):
    assert flagged(run(lead + " = 2 a (b - y) = 2 a b + 2 a y$$")) == [1]


@pytest.mark.parametrize("bar", [r"\mid", "|"])
def test_a_sign_may_name_an_outcome(run, bar):
    (result,) = run(rf"$$c = P(+ {bar} D) (1 + P(D {bar} -)) = P(+ {bar} D) + P(D {bar} -) P(+ {bar} D)$$")
    assert (verdicts([result]), result.warnings) == (["proved"], ())


def test_a_list_may_be_a_row_or_a_column(run):
    text = r"Let $\mathbb{1}=[1, 1]^\top$ be a vector of ones. Its transpose is $\mathbb{1}^\top=[1, 1]$."
    assert flagged(run(text)) == []


def test_a_brace_may_only_gather_rows(run):
    (result,) = run(r"$\Big\lbrace \begin{eqnarray*} 1 + 1 &=& 2 \\ 2 + 2 &=& 4 \end{eqnarray*}$")
    assert (verdicts([result]), result.warnings) == (["proved", "proved"], ())


def test_leanpub_mathematics_is_read(run):
    results = run("Let {$$}a = 2 b{/$$} here.\n\n{$$}c = a + a = 5 b{/$$}\n")
    assert (len(results), flagged(results)) == (2, [3])


@pytest.mark.parametrize("value", ["e = 1", "e=5", r"\pi = 0.5"])
def test_a_letter_that_also_names_a_constant_may_be_given_a_value(run, value):
    assert not checks(run(f"We start at ${value}$."))


@pytest.mark.parametrize(("words", "role"), [("", "claim"), ("Now let us consider a heavy ball.", "condition")])
def test_a_line_of_another_case_is_not_drawn_from_the_line_before(run, words, role):
    text = f"We have\n\n$$u + v = a (b + c)$$\n\n{words} This gives\n$$u v = a b^3 + c$$\n"
    assert run(text)[-1].role == role


def test_a_momentum_moves_along_the_slope_in_the_position(run):
    [result] = run(r"$$p_i^{(n + 1)} = p_i^{(n)} - \epsilon \frac{\partial U}{\partial q_i}(q^{(n)})$$")
    assert not result.warnings


def test_an_escaped_underscore_names_the_same_file(run, tmp_path):
    (tmp_path / "my_macros.tex").write_text(r"\newcommand{\two}{2}", encoding="utf-8")
    assert verdicts(run(r"\input{my\_macros} $1 + 1 = \two$", "main.tex")) == ["proved"]


@pytest.mark.parametrize(
    "text",
    [
        r"Put $R = n^{-1/2}$. Then $$q = O(m \cdot R) = O(n \cdot n^{-1/2}) = O(n^{1/2}).$$",
        r"It solves $$\frac{1}{N}\sum_{n=1}^{N} w_n g_n(\theta) = 0.$$ For a plain fit, then we take $w_n \equiv 1$.",
    ],
)
def test_an_order_of_growth_and_a_chosen_value_are_no_slips(run, text):
    assert not flagged(run(text))
