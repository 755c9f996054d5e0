import os

import pytest

FILES = {
    "a.md": "$1 + 1 = 2$",
    "main.tex": r"\usepackage{mine} \input{part}",
    "mine.sty": r"\def\a{1}",
    "part.tex": "$1 + 1 = 2$",
    "pyproject.toml": "[tool.eqverify]",
    "claims.jsonl": '{"claim": "1 = 1"}',
    "equations/a.toml": "[[equation]]\nid = 'a'\nlatex = '1 = 1'",
    "old.toml": "[[equation]]\nid = 'a'\nlatex = '2 = 2'",
}


@pytest.fixture(autouse=True)
def project(tmp_path):
    (tmp_path / "equations").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "soft").symlink_to("a.md")
    os.link(tmp_path / "a.md", tmp_path / "hard")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("doc a.md", "equations/../a.md"),
        ("doc a.md", "absent/../a.md"),
        ("doc a.md", "a.md/"),
        ("doc a.md", "soft"),
        ("doc .", "hard"),
        ("doc a.md", "pyproject.toml"),
        ("doc main.tex", "part.tex"),
        ("doc main.tex", "mine.sty"),
        ("check --batch claims.jsonl", "claims.jsonl"),
        ("all", "equations/a.toml"),
        ("diff old.toml", "old.toml"),
    ],
)
def test_an_input_is_never_overwritten(verify, tmp_path, command, output):
    run = verify(*command.split(), "--output", output)
    assert (run.code, "this run reads the file" in run.err) == (2, True)
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES


def test_another_file_is_replaced(verify, tmp_path):
    assert verify("doc", "a.md", "--output", "old.toml").code == 0
    assert "1 proved" in (tmp_path / "old.toml").read_text()


def test_a_dash_is_standard_output(verify, tmp_path):
    assert verify("list", "--output", "-").out.endswith("1 entry\n")
    assert not (tmp_path / "-").exists()
