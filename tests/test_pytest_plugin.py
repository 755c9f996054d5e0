import subprocess
import sys

CATALOGUE = "[[equation]]\nid = 'right'\nlatex = '1 + 1 = 2'\n[[equation]]\nid = 'wrong'\nlatex = '1 + 1 = 3'\n"


def run_pytest(folder, *words):
    (folder / "c.toml").write_text(CATALOGUE)
    (folder / "notes.md").write_text("So\n\n$$ 2 \\cdot 3 = 7 $$\n")
    (folder / "test_own.py").write_text(
        "import sys\ndef test_light():\n    assert 'eqverify.results' not in sys.modules\n"
    )
    return subprocess.run(  # the plugin of pytest-lsp fails on items that are no functions
        [sys.executable, "-m", "pytest", "-p", "no:pytest-lsp", *words],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    ).stdout


def test_unasked_it_collects_and_imports_nothing(tmp_path):
    assert " 1 passed in" in run_pytest(tmp_path)


def test_entries_and_documents_become_items(tmp_path):
    out = run_pytest(tmp_path, "--eqverify=c.toml", "--eqverify=notes.md", "-k", "not light")
    assert "2 failed, 1 passed, 1 deselected" in out
    assert "FAILED c.toml::wrong" in out
    assert "notes.md:3: this step is false" in out


def test_a_failure_can_be_run_again_by_its_id(tmp_path):
    out = run_pytest(tmp_path, "c.toml::wrong", "notes.md::notes.md")
    assert "FAILED c.toml::wrong" in out
    assert " 2 failed in" in out


def test_a_book_s_settings_are_no_catalogue(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "book/book.toml").write_text("[book]\ntitle = 'On equations'")
    (tmp_path / "book/a.md").write_text("$$ 2 \\cdot 3 = 7 $$")
    assert "FAILED book/a.md::a.md" in run_pytest(tmp_path, "--eqverify=book", "-k", "not light")
