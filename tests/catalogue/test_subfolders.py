import pytest

from eqverify.catalogue import load, locate, parse
from eqverify.catalogue.loading import built_in
from eqverify.errors import InputError


def entry(name, latex="1 = 1", more=""):
    return f"[[equation]]\nid = '{name}'\nlatex = '{latex}'\n{more}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    def write(files):
        for name, text in files.items():
            (tmp_path / "equations" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "equations" / name).write_text(text)

    monkeypatch.chdir(tmp_path)
    return write


def test_subfolders_follow_the_folder_itself(folder):
    folder(
        {"z.toml": entry("z", more="uses = ['b']"), "10/a.toml": entry("c"), "2/a.toml": entry("b"), ".old/a.toml": "["}
    )
    assert ([one.id for one in load()], load().left_out) == (["z", "b", "c"], ())


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (entry("a"), "duplicate-id"),
        ("[book]\ntitle = 'x'", "no-catalogue"),
        ("[[equation]]\nid =", "bad-toml"),
        (entry("b", more="uses = ['gone']"), "unknown-id"),
        ("\0", "bad-encoding"),
    ],
)
def test_a_subfolder_cannot_stop_a_catalogue_from_opening(folder, text, code):
    folder({"a.toml": entry("a"), "old/a.toml": text + "\n" * 20})
    assert ([one.id for one in load()], [error.code for error in load().left_out]) == (["a"], [code])


def test_a_catalogue_that_is_all_in_subfolders_must_be_well_formed(folder):
    folder({"one/a.toml": entry("a"), "two/a.toml": "[[equation]]\nid ="})
    with pytest.raises(InputError, match="not valid TOML"):
        load()


def test_other_toml_makes_no_catalogue(folder):
    folder({"tool/pyproject.toml": "[project]"})
    assert locate() == built_in()


def test_a_false_entry_in_a_subfolder_fails_the_run(folder, verify):
    folder({"a.toml": entry("a"), "one/b.toml": entry("a") + entry("b", "1 + 1 = 3")})
    run = verify("all", "--jobs", "1")
    assert run.code == 1
    assert "left out: equations/one/b.toml:2: the id 'a' is repeated" in run.out


@pytest.mark.parametrize("line", ["latex = 'f'(x) = 1'", "given = ['f'(0) = 1']", "latex = 'g = f''"])
def test_a_prime_in_single_quotes_gets_a_hint(line):
    with pytest.raises(InputError, match="triple quotes"):
        parse([("a.toml", f"[[equation]]\nid = 'a'\n{line}\n")])
