import pickle

import pytest

from eqverify.document.finding import find_steps
from eqverify.document.placing import Site


@pytest.fixture
def steps(tmp_path):
    def steps(text, name="notes.tex"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return [one.step for one in find_steps(str(tmp_path / name)) if isinstance(one, Site)]

    return steps


def premises(step, *bearings):
    return [one.latex.strip() for one in step.premises if not bearings or one.bearing in bearings]


def test_what_bears_on_a_formula_does_not_grow_with_the_text(steps):
    found = steps("".join(f"Let $f(x) = x + {number}$ for $x > {number}$.\n\n" for number in range(100)))
    assert 0 < len(found[30].premises) == len(found[-1].premises)


def test_definitions_are_followed_and_others_left_out(steps):
    *_, last = steps("Let $g(x) = x^2$. Let $h(x) = x^3$. Let $f(x) = g(x) + 1$. It is so. Now $f'(x) = 2x$.")
    assert premises(last) == ["g(x) = x^2", "f(x) = g(x) + 1"]


def test_a_step_is_plain_data_that_an_edit_elsewhere_leaves_alone(steps):
    text = r"\newcommand{\sq}[1]{#1^2} \newcommand{\other}{%s} %s Let $f(x) = \sq{x}$. Then $$f'(x) = 2x$$"
    before, moved = steps(text % ("a", ""))[-1], steps(text % ("b", "More words.\n\n"))[-1]
    changed = steps(text.replace("^2", "^3") % ("a", ""))[-1]
    assert pickle.loads(pickle.dumps(before)) == moved
    assert before.digest == moved.digest != changed.digest


def test_a_step_has_what_it_cites_by_label_or_by_number(steps):
    text = r"\begin{equation} a + b = 1 \label{eq:one} \end{equation} \section{On} By %s, $$ac + bc = c$$"
    assert [len(premises(steps(text % way)[-1], "cited")) for way in (r"\eqref{eq:one}", "(1)", "luck")] == [1, 1, 0]


def test_a_proof_has_its_theorem_s_hypotheses_and_not_its_conclusion(steps):
    text = r"""\begin{theorem}\label{t} Suppose that $p + q = 1$. Then $$ap + aq = a.$$\end{theorem}
    \section{Appendix} \begin{proof}[Proof of \ref{t}] $$ap + aq = a (p + q) = a$$ \end{proof}"""
    *_, theorem, proof = steps(text)
    assert premises(proof) == ["p + q = 1"]
    assert premises(theorem, "proof") == ["ap + aq = a (p + q) = a"]
