"""The guess at an edited step."""

import pytest

from eqverify.document.finding import find_steps
from eqverify.editor.retyping import retyped
from eqverify.options import Options
from eqverify.verdict.steps import answer

TEXT = "Let $a > 0$. Then\n\n$$(a + 1)^2 = a^2 + 2a + 1$$\n\nand so on.\n"


@pytest.mark.parametrize(("old", "new"), [("+ 2a", "- 2a"), ("2a + 1", "2a + 1 + 0"), (" + 2a", "")])
def test_it_is_the_step_that_is_then_found(tmp_path, old, new):
    file = tmp_path / "notes.md"
    file.write_text(TEXT)
    guess = retyped(find_steps(str(file)), TEXT, TEXT.replace(old, new)).new
    file.write_text(TEXT.replace(old, new))
    assert guess == find_steps(str(file))[-1].step


@pytest.mark.parametrize(("old", "new"), [("so on", "so forth"), ("1$$\n\nand", "2$$\n\nbut"), ("", "")])
def test_there_is_none_for_an_edit_beyond_one_formula(tmp_path, old, new):
    (tmp_path / "notes.md").write_text(TEXT)
    assert retyped(find_steps(str(tmp_path / "notes.md")), TEXT, TEXT.replace(old, new)) is None


def test_the_edited_link_alone_gets_the_finding_that_the_whole_step_has(tmp_path):
    text = "$$(a + b)^2 = (a + b)(a + b) = a^2 + 2ab + b^2 = b^2 + a (a + 2b)$$"
    (tmp_path / "notes.md").write_text(text)
    edit = retyped(find_steps(str(tmp_path / "notes.md")), text, text.replace("+ 2ab", "- 2ab"))
    options = Options(timeout=60, steps=False)
    [glimpse], whole = answer(edit.new, options, edit.at).findings, answer(edit.new, options).findings
    assert (glimpse.check.verdict, glimpse, len(whole)) == ("refuted", whole[1], 3)
