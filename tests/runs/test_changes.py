import subprocess
import sys

import pytest

CATALOGUE = r"""
[[equation]]
id = "loss"
latex = 'L(w) = \dfrac{1}{m} \sum_{i=1}^m (w - y_i)^2'

[[equation]]
id = "slope"
latex = '\frac{d}{dw} L(w) = \dfrac{2}{m} \sum_{i=1}^m (w - y_i)'
uses = ["loss"]

[[equation]]
id = "apart"
latex = '1 + 1 = 2'
"""


@pytest.fixture
def edit(tmp_path):
    """A git checkout with the catalogue committed, and a way to edit it."""
    path = tmp_path / "equations" / "notes.toml"
    path.parent.mkdir()
    path.write_text(CATALOGUE)
    for words in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qm first"):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True)
    return lambda old, new: path.write_text(CATALOGUE.replace(old, new))


def outline(run):
    return {result["id"]: (result["change"], result["status"]) for result in run.results}


def test_a_change_of_meaning(verify, edit):
    edit(r"\dfrac{2}{m}", r"\dfrac{1}{m}")
    run = verify("diff", "HEAD", "--format", "json")
    assert outline(run) == {"loss": ("same", "skipped"), "slope": ("changed", "fail"), "apart": ("same", "pass")}
    assert run.results[1]["counterexample"]["left"] != run.results[1]["counterexample"]["right"]
    assert run.code == 1


def test_a_rewording(verify, edit):
    edit(r"\dfrac{2}{m}", r"2 \cdot \frac{1}{m}")
    run = verify("diff", "HEAD")
    assert run.code == 0
    assert run.out.splitlines()[0].split() == ["slope", "reworded"]


def test_what_an_edit_breaks(verify, edit):
    edit("(w - y_i)^2", "(w + y_i)^2")
    run = verify("diff", "HEAD")
    assert "fell from pass to fail, because of the edit to loss" in run.out
    assert run.code == 1


def test_added_and_removed_against_a_file(verify, edit, tmp_path):
    (tmp_path / "old.toml").write_text(CATALOGUE)
    edit('"apart"', '"other"')
    run = verify("diff", "old.toml", "--format", "json")
    assert (outline(run)["other"], outline(run)["apart"][0], run.code) == (("added", "pass"), "removed", 0)


def test_an_unknown_revision(verify, edit):
    run = verify("diff", "nowhere")
    assert run.code == 2
    assert "'nowhere' is neither" in run.err


def test_a_watch_outlives_a_half_typed_file(edit, tmp_path):
    command = [sys.executable, "-m", "eqverify", "all", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watch:

        def next_round():
            said = ""
            while "Watching" not in said:
                said += watch.stderr.readline() or pytest.fail(f"the watch ended: {said}")
            return said

        try:
            assert "checked 3 entries; nothing fails" in next_round()
            edit('"loss"\n', '"lo\n')
            assert "error: equations/notes.toml:3" in next_round()
            edit("(w - y_i)^2", "(w + y_i)^2")
            assert "checked 2 entries; not passing: slope" in next_round()
        finally:
            watch.terminate()


def git(folder, *commands):
    for words in commands:
        settings = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        subprocess.run(["git", *settings, *words.split()], cwd=folder, check=True, capture_output=True)


def test_a_branch_is_not_blamed_for_what_its_base_has_mended_since(verify, edit, tmp_path):
    edit("1 + 1 = 2", "1 + 1 = 3")
    git(tmp_path, "commit -qam broken", "branch topic", "checkout -qb base")
    edit("1 + 1 = 2", "1 + 1 = 2")
    git(tmp_path, "commit -qam mended", "checkout -q topic")
    assert [verify("diff", words).code for words in ("base", "base...HEAD", "base..HEAD")] == [0, 0, 1]


def test_a_revision_has_its_subfolders(verify, edit, tmp_path):
    (tmp_path / "equations/more").mkdir()
    (tmp_path / "equations/more/a.toml").write_text("[[equation]]\nid = 'deep'\nlatex = '2 = 2'")
    git(tmp_path, "add .", "commit -qm more")
    assert outline(verify("diff", "HEAD", "--format", "json"))["deep"] == ("same", "pass")


def test_a_letter_renamed_throughout_is_a_rewording(verify, edit):
    edit("w", r" \theta")
    run = verify("diff", "HEAD", "--format", "json")
    assert [result["change"] for result in run.results] == ["reworded", "reworded", "same"]
    assert run.results[0]["notes"] == [r"renamed $w$ to $\theta$"]


def test_a_letter_renamed_in_one_entry_is_a_change(verify, edit):
    edit("(w - y_i)^2", "(w - z_i)^2")
    assert outline(verify("diff", "HEAD", "--format", "json"))["loss"][0] == "changed"
