"""Each kind of input, as people save it, gives the clean file's results and line numbers."""

import io
import json

import pytest

from eqverify.catalogue import load
from eqverify.catalogue.verify import verify_entry
from eqverify.document import find_documents
from eqverify.document.settings import settings_for
from eqverify.document.verify import verify_document
from eqverify.errors import InputError
from eqverify.files import decoded_lines, read_lines
from eqverify.options import Options
from eqverify.report import Report
from eqverify.runs.batches import read_batch
from eqverify.runs.claims import Claim
from eqverify.runs.questions import check_claim

QUIET = Options(timeout=120, steps=False, repairs=False, second_reading=False)
WAYS = {
    "clean": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip().encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "Unicode minus": lambda text: text.replace(" - ", " \u2212 ").encode(),
}
PROSE = "Café, so $3 - 1 = 2$.\n\n$$5 - 1 = 3$$\n"
NOTEBOOK = {"cells": [{"cell_type": "markdown", "source": PROSE.splitlines(keepends=True)}]}


@pytest.fixture(params=WAYS)
def save(request, tmp_path):
    def write(name, text):
        path = tmp_path / "my notes" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(WAYS[request.param](text))
        return path

    return write


def outline(results):
    return [(result.line, result.status) for result in results]


def checked(lines):
    return [check_claim(None, claim, QUIET) for claim in read_batch(lines, "batch", Claim(""))]


@pytest.mark.parametrize(
    ("name", "text", "first"),
    [("a.TEX", PROSE, 1), ("a.MD", PROSE, 1), ("a.IPYNB", json.dumps(NOTEBOOK, indent=1, ensure_ascii=False), 6)],
    ids=["tex", "md", "ipynb"],
)
def test_a_document(save, name, text, first):
    [path] = find_documents([save(name, text).parent])
    assert outline(verify_document(str(path), QUIET)) == [(first, "pass"), (first + 2, "fail")]


def test_a_catalogue(save):
    entries = "[[equation]]\nid = 'é'\nlatex = '3 - 1 = 2'\n\n[[equation]]\nid = 'b'\nlatex = '''\n5 - 1 = 3'''\n"
    catalogue = load(save("c.TOML", entries).parent)
    results = [verify_entry(catalogue, name, QUIET) for name in ("é", "b")]
    assert outline(results) == [(1, "pass"), (5, "fail")]
    assert [result.checks[0].line for result in results] == [3, 8]


def test_settings(save):
    save("pyproject.toml", "# café\n[tool.eqverify]\nmacros = ['\\def\\two{(3 - 1)}']\n")
    assert outline(verify_document(str(save("a.md", r"$\two = 2$")), QUIET)) == [(1, "pass")]


def test_a_batch_from_a_file_or_a_pipe(save):
    path = save("b.JSONL", '{"id": "é", "claim": "3 - 1 = 2"}\n\n \n{"claim": "5 - 1 = 3"}\n')
    for lines in (read_lines(path), decoded_lines(io.BufferedReader(io.BytesIO(path.read_bytes())), "<stdin>")):
        results = checked(lines)
        assert (results[0].id, outline(results)) == ("é", [(1, "pass"), (4, "fail")])


@pytest.mark.parametrize("latex", [r"\theta > 0", r"\frac12 > 0", r"\beta > 0", r"a \neq 0", r"a\ne 0", r"a\nu > 0"])
def test_latex_in_double_quotes_is_named(tmp_path, latex):
    [result] = checked([f'{{"claim": "{latex}"}}'])
    assert "control character" in result.checks[0].message
    (tmp_path / "c.toml").write_text(f'[[equation]]\nid = "a"\nlatex = "{latex}"')
    with pytest.raises(InputError, match=r"c\.toml:3: .*control character"):
        load(tmp_path / "c.toml")
    (tmp_path / "pyproject.toml").write_text(f'[tool.eqverify]\nassume = ["{latex}"]')
    with pytest.raises(InputError, match=r"pyproject\.toml:2: .*control character"):
        settings_for(tmp_path)


@pytest.mark.parametrize("latex", ["\\begin{aligned}\nu + u &= 2u\n\\end{aligned}", "e^x + e^x = 2\ne^x"])
def test_a_line_break_that_is_meant_is_no_eaten_command(latex):
    assert [result.status for result in checked([json.dumps({"claim": latex})])] == ["pass"]


def test_a_list_of_claims_is_told_from_a_batch():
    results = checked(["[", '{"claim": "1 = 1"},'])
    assert ["one whole object on each line" in result.checks[0].message for result in results] == [True, True]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"a.tex": "$1 = 1$ is a line of ordinary text\n\0"}, "bad-encoding"),
        ({"a.ipynb": ""}, "bad-notebook"),
        ({"a.ipynb": r'{"cells": [{"source": "$\mu$"}]}'}, "bad-notebook"),
        ({"a.md": "$1 = 1$", "pyproject.toml": "[tool.eqverify]\nassume = ['x > (0']"}, "bad-settings"),
    ],
)
def test_a_document_that_could_not_be_checked_at_all_does_not_succeed(tmp_path, files, code):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    report = Report("doc", verify_document(str(tmp_path / next(iter(files))), QUIET))
    assert ([result.checks[0].code for result in report], report.exit_code) == ([code], 2)


def test_a_line_break_in_a_setting_may_be_meant(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.eqverify]\ndefine = ["f(x) = x +\\ne^x"]')
    assert settings_for(tmp_path).define == ("f(x) = x +\ne^x",)
