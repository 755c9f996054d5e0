"""A document that is found again from its jottings: the same steps, with little of it read."""

import pytest

from eqverify.core import jottings
from eqverify.document import gists
from eqverify.document.finding import find_steps
from eqverify.workers import stages

FILLER = "".join(rf"Also $c_{{{k}}} < {k + 2}$. " for k in range(140))
TEXT = rf"""
$\newcommand{{\loss}}{{L}}$ Let $A$ be symmetric, and put $f(x) = x^2$. The variance is

$$V_u = \sum_i (u_i - \bar{{u}})^2$$

$$V_w = \sum_i (w_i - \bar{{u}})^2$$

{FILLER} A fragment $+$, a fault $a = \frac$, and $\beta_0 > 0$. So

$$\loss = f(a + 1) = a^2 + 2a + 1$$
"""


@pytest.fixture
def find(tmp_path, monkeypatch):
    """As a new process would, with these pages. It gives the steps, the formulas parsed, and the pages written."""

    def find(text, pages):
        parsed, written, tree_of = set(), {}, gists.tree_of
        (tmp_path / "notes.md").write_text(text)
        with monkeypatch.context() as patch:
            patch.setattr(jottings, "_known", {})
            patch.setattr(stages, "_current", stages.Schedule(notes=stages.Notes(pages.get, written.__setitem__)))
            patch.setattr(gists, "tree_of", lambda latex, macros: parsed.add(latex) or tree_of(latex, macros))
            found = find_steps(str(tmp_path / "notes.md"))
        return [(one.step, one.blank, one.sources) if hasattr(one, "step") else one for one in found], parsed, written

    return find


def test_an_unchanged_document_is_neither_parsed_nor_jotted_again(find):
    found, parsed, pages = find(TEXT, {})
    assert len(parsed) > 140
    assert any(one[0].discords for one in found if isinstance(one, tuple))
    assert find(TEXT, pages) == (found, set(), {})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2a + 1", "2a - 1"),
        ("f(x) = x^2", "g(x) = x^2"),
        ("V_u = ", "V_u = 2 "),
        ("be symmetric", "be invertible"),
        ("{L}", "{f(1)}"),
        ("The variance", "<!-- eqverify: forget f -->\nThe variance"),
    ],
)
def test_after_an_edit_only_its_neighbours_are_parsed_and_the_steps_are_as_without_jottings(find, old, new):
    before, _, pages = find(TEXT, {})
    found, parsed, _ = find(TEXT.replace(old, new), pages)
    assert repr(found) == repr(find(TEXT.replace(old, new), {})[0]) != repr(before)
    assert len(parsed) < 100
