import html
import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from eqverify.report import Report, write
from tests.report.samples import HOSTILE, MIXED, hostile, rendered


@pytest.mark.parametrize("text", HOSTILE)
class TestTextStaysText:
    def test_terminal(self, text):
        assert rendered([hostile(text)], "text").startswith(f"{text}  {text}")

    def test_json(self, text):
        assert json.loads(rendered([hostile(text)], "json"))["results"][0]["title"] == text

    def test_junit(self, text):
        case = ElementTree.fromstring(rendered([hostile(text)], "junit")).find("testsuite/testcase")
        assert case.get("name") == f"{text} {text}"
        assert text in case.find("failure").text

    def test_sarif(self, text):
        message = json.loads(rendered([hostile(text)], "sarif"))["runs"][0]["results"][0]["message"]["text"]
        assert text in re.sub(r"\\([\[\]])", r"\1", message)

    def test_markdown(self, text):
        page = MarkdownIt("commonmark").enable("table").render(rendered([hostile(text)], "markdown", "all"))
        assert f"<h3>{html.escape(text)} {html.escape(text)}: ✗ fail</h3>" in page
        assert "<img" not in page
        assert "</script" not in page
        assert f"{html.escape(text)}</td>\n</tr>" in page

    def test_html(self, text):
        page = rendered([hostile(text)], "html")
        assert f"</a> {html.escape(text)}</h3>" in page
        assert "<img onerror" not in page
        assert page.count("</script>") == 1


def test_control_characters_reach_neither_a_terminal_nor_xml():
    results = [hostile("\x1b[31m\x00")]
    assert "\x1b" not in rendered(results, "text")
    assert (
        ElementTree.fromstring(rendered(results, "junit")).find("testsuite/testcase").get("classname")
        == r"\x1b[31m\x00"
    )


def test_json_has_every_field_of_the_contract():
    check = json.loads(rendered(MIXED, "json"))["results"][1]["checks"][0]
    assert check == {
        "kind": "claim",
        "verdict": "refuted",
        "read_as": r"\sqrt{x^2} = x",
        "code": "false-claim",
        "message": "there is a counterexample; it holds if $x$ is positive",
        "assumptions": [],
        "timed_out": False,
        "steps": [],
        "counterexample": {"values": {"x": "-1"}, "left": "1", "right": "-1"},
        "suggestion": None,
        "symbols": [],
        "guesses": [],
        "premises": [],
        "line": 7,
    }


def test_a_finding_reads_like_a_compilers():
    assert rendered(MIXED[1:2], "text", "doc").splitlines()[:5] == [
        "my notes.md:7: this step is false [false-claim]",
        r"  7 │ \sqrt{x^2} = x",
        "    │              ^",
        "  at x = −1: the left side is 1, and the right side is −1",
        "  it holds if x is positive",
    ]


def test_sarif_points_at_the_links_line():
    first = json.loads(rendered(MIXED, "sarif", "doc"))["runs"][0]["results"][0]
    assert (first["ruleId"], first["level"]) == ("false-claim", "error")
    place = {"artifactLocation": {"uri": "my%20notes.md"}, "region": {"startLine": 7}}
    assert first["locations"] == [{"physicalLocation": place}]


@pytest.mark.parametrize(("strict", "failures", "skipped"), [(False, "1", "1"), (True, "2", "0")])
def test_junit_fails_where_the_exit_code_does(strict, failures, skipped):
    suite = ElementTree.fromstring(rendered(MIXED, "junit", "doc", strict=strict))[0]
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == ("3", failures, skipped)


@pytest.mark.parametrize(
    ("command", "statuses", "code"),
    [
        ("all", "pass erratum skipped", 0),
        ("all", "pass undecided", 3),
        ("all", "fail undecided", 1),
        ("all", "fail error", 2),
        ("doc", "undecided error", 0),
        ("doc", "fail error", 1),
    ],
)
def test_exit_codes(command, statuses, code):
    report = Report(command, [replace(MIXED[0], status=status) for status in statuses.split()])
    list(report)
    assert report.exit_code == code


def test_a_summary_never_praises_what_was_not_checked():
    assert "Nothing was decided" in rendered(MIXED[2:], "text", "doc")


def test_a_console_without_unicode_gets_latex():
    stream = io.TextIOWrapper(io.BytesIO(), "ascii")
    write(Report("check", MIXED[1:2]), stream, "text")
    stream.seek(0)
    assert stream.read().splitlines()[:3] == [
        "  x refuted: there is a counterexample",
        "    my notes.md:7",
        r"    read as  \sqrt{x^2} = x",
    ]


def test_a_narrow_window(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert max(map(len, rendered(MIXED, "text", "all").splitlines())) <= 40


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("setting", "coloured"), [("", True), ("1", False)])
def test_no_color(monkeypatch, setting, coloured):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", setting)
    screen = Screen()
    write(Report("check", MIXED), screen, "text")
    assert ("\x1b[" in screen.getvalue()) == coloured
