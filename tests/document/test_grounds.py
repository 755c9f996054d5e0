"""Steps that are one edit from an identity, and rest on a fact that the text gives in words or leaves unsaid."""

import pytest

from eqverify.document.grounds import grounds_in
from eqverify.document.verify import verify_document
from eqverify.options import Options

IN_WORDS = {
    "The weights are tied, which gives": r"g = a_1 x + a_2 x + b = 2 a_1 x + b",
    "For a binary target,": r"e = (t q)^2 + 1 = t^2 q^2 + 1 = t q^2 + 1",
    "With classes coded as $+1$ or $-1$,": r"m = \frac{1}{t} - w x = t - w x",
    "By symmetry,": r"u = f(a, b) + 1 = f(b, a) + 2 - 1",
    "For an involution,": r"z = R^{-1} y + b = R y + b",
    "We absorb the 2 into the rate:": r"d = 2 r (t - w x) x = r (t - w x) x",
    "For odd $k$,": r"v = (-1)^k z^k + 1 = -z^k + 1",
    "In GF(2),": r"s = u - v + 1 = u + v + 1",
    "In percent,": r"q = \frac{3}{12} = 25",
}
UNSAID = [
    r"H = g_{xx} g_{yy} - g_{xy} g_{yx} = g_{xx} g_{yy} - g_{xy}^2",
    r"d = k(a, a) - k(a, b) - k(b, a) = k(a, a) - 2 k(a, b)",
    r"\int 3 x^2 \, dx = 3 (x^3 / 3 + C) = x^3 + C",
    r"m = u \times v = -v \times u",
    r"p = \frac{1}{n} \sum_i \delta(t - t_i) = \frac{1}{n} \sum_i \delta(t_i - t)",
    r"v = c(-1) + c(0) + c(1) = c(0) + 2 c(1)",
    r"D = \int e^{i k x} \, dk = \int e^{-i k x} \, dk",
    r"z^1 = z^0 - a g = -a g",
]
BALANCED = r"$$ N = n_1 + n_2 - 1 = 2 n_1 - 1 $$"


@pytest.fixture
def report(tmp_path):
    def run(text):
        (tmp_path / "notes.md").write_text(text, encoding="utf-8")
        results = verify_document(str(tmp_path / "notes.md"), Options(timeout=60))
        verdicts = {check.verdict for result in results for check in result.checks}
        assert verdicts
        return "refuted" if "refuted" in verdicts else "warned" if any(one.warnings for one in results) else "silent"

    return run


@pytest.mark.parametrize(("words", "latex"), IN_WORDS.items())
def test_it_is_the_words_that_excuse_the_step(report, words, latex):
    assert report(f"{words} $$ {latex} $$") == "silent"
    assert report(f"We have $$ {latex} $$") == "refuted"


@pytest.mark.parametrize("latex", UNSAID)
def test_some_facts_need_no_words(report, latex):
    assert report(f"We have $$ {latex} $$") == "silent"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (f"The groups are of equal size. Then {BALANCED}", "silent"),
        (f"Let $n_1$ and $n_2$ be equal. Then {BALANCED}", "silent"),
        (f"We have {BALANCED} for groups of equal size.", "silent"),
        (f"We have {BALANCED} Here we used that the design is balanced.", "silent"),
        (r"We have $$ N = n_1 + n_2 - 1 = 2 n_1 - 1 \quad \text{(equal sizes)} $$", "silent"),
        (f"Because of how they were recruited, {BALANCED}", "warned"),
        (f"The groups are of equal size. That was the plan. We have {BALANCED}", "refuted"),
    ],
)
def test_the_words_may_stand_beside_the_step(report, text, outcome):
    assert report(text) == outcome


@pytest.mark.parametrize(
    "text",
    [
        r"Since the groups are of equal size, $$ v = (a - b)^2 = a^2 + 2 a b + b^2 $$",
        r"In percent, $$ q = \frac{3}{12} = 35 $$",
        r"We have $$ \int 2 (x - 1) \, dx = (x - 1)^2 + C = x^2 + 2 x + 1 + C $$",
        r"We have $$ v = 2 (x^2 + C) = 2 x^2 + C $$",
    ],
)
def test_a_fact_excuses_only_the_edits_whose_work_it_does(report, text):
    assert report(text) == "refuted"


def test_only_whole_words_count():
    assert grounds_in(r"An orbit of $\equal$ tiedye, or commonplace") == ()
    assert [one.remit for one in grounds_in("矩阵A是对称的")] == ["symmetry"]


def test_a_name_that_may_be_a_function_gives_only_a_warning(report):
    text = r"$$ c = r(2 w x) = r(w x) $$"
    assert report(f"We have {text}") == "warned"
    assert report(f"Let $r > 0$. We have {text}") == "refuted"
