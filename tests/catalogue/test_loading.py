"""Reading catalogue files, and refusing broken ones at the right line."""

import pickle
import subprocess
import sys

import pytest

from eqverify.catalogue import load, locate, parse
from eqverify.catalogue.loading import built_in
from eqverify.errors import InputError

A = "[[equation]]\nid = 'a'\nlatex = 'x = x'\n"
B = "[[equation]]\nid = 'b'\nlatex = 'y = y'\n"

BROKEN = [
    (A + "title = \n", 4, "bad-toml", "not valid TOML"),
    (A + "sympy = '''x\n\n", 4, "bad-toml", "not valid TOML"),
    (A + 'title = "\\sigma"\n', 4, "bad-toml", "single quotes"),
    (A + 'given = [\n"x > 0",\n"\\frac{1}{x} > 0"]\n', 6, "control-character", "\\frac"),
    (A + 'given = ["\\nabla f = 0"]\n', 4, "control-character", "\\nabla"),
    (A + "\n" + A, 6, "duplicate-id", "already used at book.toml:1"),
    (A + "\ntitel = 'x'\n", 5, "unknown-key", "nearest: title"),
    ("chapters = 'x'\n" + A, 1, "unknown-key", "'chapters'"),
    (A + "[[equation.property]]\nclaim = 'x = x'\nwhen = 1\n", 6, "unknown-key", "'when'"),
    (A + "[[equation]]\nid = 'b'\n", 4, "missing-key", "'latex'"),
    (A + "[[equation]]\nlatex = 'x'\n", 4, "missing-key", "'id'"),
    (A + "uses = 'b'\n" + B, 4, "wrong-type", "must be a list"),
    (A + "given = [\n'x > 0',\n3]\n", 6, "wrong-type", "must be a string"),
    ("[equation]\nid = 'a'\nlatex = 'x'\n", 1, "wrong-type", "[[equation]]"),
    ("[[equation]]\nid = 'a'\nlatex = ' '\n", 3, "empty-value", "'latex'"),
    (A + "role = 'lemma'\n", 4, "unknown-role", "definition"),
    ("format = 2\nnew_key = 1\n" + A, 1, "unknown-format", "format 2"),
    (A + "uses = [\n'b',\n'bb',\n]\n" + B, 6, "unknown-id", "'bb'; the nearest: b"),
    (A + "[[equation.property]]\nclaim = '\\rhs{c:2} = 1'\n", 5, "unknown-id", "'c'"),
    (A + "uses = ['b']\n" + B + "uses = ['a']\n", 8, "circular-uses", "b → a → b"),
    (A + "uses = ['a']\n", 4, "circular-uses", "a → a"),
    (A + "define = ['z = \\rhs{b}']\n" + B + "uses = ['a']\n", 8, "circular-uses", "b → a → b"),
    (A + "[equation.erratum]\nreason = 'wrong'\n", 4, "missing-key", "'correction' or 'edits'"),
    (A + "[[equation.property]]\nclaim = 'x = 1'\nrefutes = true\n", 6, "missing-key", "erratum"),
]


@pytest.mark.parametrize(("text", "line", "code", "cause"), BROKEN)
def test_a_broken_file_is_refused_with_its_line_and_cause(text, line, code, cause):
    with pytest.raises(InputError) as raised:
        parse([("book.toml", text)])
    assert (raised.value.file, raised.value.line, raised.value.code) == ("book.toml", line, code)
    assert cause in raised.value.message


def test_any_spelling_of_toml_gives_the_same_entries_each_at_its_line():
    inline = """# [[equation]] in a comment
"equation" = [
  { id = "a", latex = "x = x", property = [{ claim = '1 = 1' }] },  # it's a comment
  { 'id' = 'b', erratum.reason = "r", erratum.correction = 'y = y', latex = '''
y = 1''' },
]"""
    tables = A + "[[ equation . 'property' ]]\nclaim = '1 = 1'\n[[equation]]\nid = 'b'\nlatex = \"\"\"y = 1\"\"\"\n"
    tables += "[equation.erratum]\nreason = 'r'\ncorrection = 'y = y'"
    one, other = parse([("c.toml", inline)]), parse([("c.toml", tables)])
    assert one.entries == other.entries
    assert [(entry.line, entry.latex.line) for entry in one] == [(3, 3), (4, 5)]
    assert [(entry.line, entry.latex.line) for entry in other] == [(1, 3), (6, 8)]
    assert other["a"].properties[0].claim.line == 5


def test_properties_may_guard_each_other_and_count_as_dependence():
    guard = "[[equation.property]]\nclaim = '\\rhs{%s} = 1'\n"
    text = A + guard % "b" + B + "uses = ['c']\n" + guard % "a" + A.replace("'a'", "'c'") + A.replace("'a'", "'d'")
    catalogue = parse([("c.toml", text)])
    assert catalogue.needs("a") == ("b", "c")
    assert catalogue.affected_by(["c"]) == ("a", "b", "c")
    assert catalogue.affected_by(["d"]) == ("d",)


def test_a_long_chain_of_uses_is_no_cycle():
    text = "".join(f"[[equation]]\nid = 'e{n}'\nlatex = 'x'\nuses = ['e{n + 1}']\n" for n in range(1500))
    assert len(parse([("c.toml", text + "[[equation]]\nid = 'e1500'\nlatex = 'x'")]).needs("e0")) == 1500


def test_an_id_may_be_typed_loosely_and_an_unknown_one_names_the_nearest():
    catalogue = load(built_in())
    assert catalogue["4.18"].id == "4-18"
    assert catalogue["c-2"].id == "C-2"
    with pytest.raises(InputError, match="nearest: euler"):
        catalogue["eular"]


def test_edits_make_the_correction_only_while_they_fit():
    erratum = "[equation.erratum]\nreason = 'r'\nedits = [{ printed = '%s', right = '2x' }]"
    assert parse([("c.toml", A + erratum % "x =")])["a"].correction.text == "2x x"
    assert parse([("c.toml", A + erratum % "x")])["a"].correction is None


def test_the_default_is_a_local_folder_with_a_catalogue_else_the_built_in_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "equations").mkdir()
    assert locate() == built_in()
    assert load()["euler"].file == "equations/glossary.toml"
    (tmp_path / "equations/ch10.toml").write_text(A)
    (tmp_path / "equations/ch2.TOML").write_bytes(B.replace("\n", "\r\n").encode("utf-16"))
    assert [(entry.id, entry.file) for entry in load()] == [("b", "equations/ch2.TOML"), ("a", "equations/ch10.toml")]


@pytest.mark.parametrize("name", ["missing", ".", "empty.toml"])
def test_a_path_without_entries_is_no_catalogue(tmp_path, name):
    (tmp_path / "empty.toml").write_text("format = 1")
    with pytest.raises(InputError) as raised:
        load(tmp_path / name)
    assert raised.value.code == "no-catalogue"


def test_a_worker_recognises_a_catalogue_but_not_an_edited_one():
    catalogue = parse([("c.toml", A)])
    assert pickle.loads(pickle.dumps(catalogue)) == catalogue != parse([("c.toml", "\n" + A)])


def test_loading_does_not_import_the_engine():
    script = "import sys, eqverify.catalogue as c; c.load(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "eqverify.catalogue.loading" in modules
    assert not {"sympy", "flint", "eqverify.core.terms", "eqverify.latex.parser"} & set(modules)


@pytest.mark.parametrize("quote", ["'", '"', "'''", '"""'])
def test_a_huge_string_opens_whole_and_moves_no_line(quote):
    note = "x+" * 200_000
    text = f"[[equation]]\nid = 'a'\nlatex = {quote}{note}{quote}\n[[equation]]\nid = 'b'\nlatex = 'y'"
    catalogue = parse([("book.toml", text)])
    assert (catalogue["a"].latex.text, catalogue["b"].latex.line) == (note, 6)
