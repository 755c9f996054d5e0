import pytest

from eqverify.document import find_documents
from eqverify.document.settings import settings_for
from eqverify.errors import InputError


def tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def names(root):
    return sorted(path.relative_to(root).as_posix() for path in find_documents([root]))


def test_a_folder_gives_its_documents_but_not_generated_ones(tmp_path):
    files = ["a b.MD", "c/d.ipynb", "c/e.py", "_build/f.md", ".ipynb_checkpoints/g.ipynb"]
    assert names(tree(tmp_path, dict.fromkeys(files, ""))) == ["a b.MD", "c/d.ipynb"]


def test_a_chapter_is_checked_once_as_part_of_its_book(tmp_path):
    main = "\\input{ch/one}\n% \\input{ch/draft}\n"
    tree(tmp_path, {"main.tex": main, "ch/one.tex": r"\include{ch/two}", "ch/two.tex": "", "ch/draft.tex": ""})
    assert names(tmp_path) == ["ch/draft.tex", "main.tex"]


def test_files_that_include_one_another_are_not_lost(tmp_path):
    assert names(tree(tmp_path, {"a.tex": r"\input{b}", "b.tex": r"\input{a}"})) == ["a.tex"]


def test_exclude(tmp_path):
    settings = "[tool.eqverify]\nexclude = ['drafts/', '*-old.md']"
    tree(tmp_path, {"pyproject.toml": settings, "a.md": "", "x/b-old.md": "", "drafts/c.md": ""})
    assert names(tmp_path) == ["a.md"]


@pytest.mark.parametrize(
    ("name", "code"), [("missing.md", "unreadable-file"), ("a.txt", "unknown-format"), (".", "no-documents")]
)
def test_bad_paths(tmp_path, name, code):
    with pytest.raises(InputError) as raised:
        find_documents([tree(tmp_path, {"a.txt": ""}) / name])
    assert raised.value.code == code


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("asume = []", "did you mean assume"),
        ("declare = 3", "list of strings"),
        ('assume = ["\\theta > 0"]', "single quotes"),
        ('assume = ["\\mu > 0"]', "not valid TOML"),
        ("roles = {a = 'lemma'}", "one of claim"),
        ("notation = 'xy'", "dl or ml"),
    ],
)
def test_bad_settings_name_their_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        settings_for(tree(tmp_path, {"pyproject.toml": f"[project]\n[tool.eqverify]\n{line}\n"}))
    assert raised.value.line == 3


@pytest.mark.parametrize("value", ["[" * 5000 + "]" * 5000, "1" * 5000], ids=["deep", "long"])
def test_settings_past_the_limits_of_toml(tmp_path, value):
    with pytest.raises(InputError, match="not valid TOML"):
        settings_for(tree(tmp_path, {"pyproject.toml": f"[tool.eqverify]\ndefine = {value}"}))
