"""The SARIF 2.1.0 report, which code hosts show on the lines of a pull request."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from ..results import Excerpt, Result
from . import wording
from .codes import explained
from .model import Report
from .plain import Writer

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_WHOLE_LINE = 200
"""An excerpt that is shorter than this was not cut from a longer line."""


def _message(*sentences: str) -> dict[str, str]:
    text = "\n".join(Writer().prose(sentence) for sentence in sentences if sentence)
    # In a SARIF message, square brackets make links and braces make placeholders.
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", wording.visible(text)))}


def _uri(file: str) -> str:
    """From the root of the repository, where a code host looks for it; failing that, from the working folder."""
    path, here = Path(os.path.abspath(file)), Path.cwd()
    root = next((folder for folder in path.parents if (folder / ".git").exists()), here)
    return quote(os.fsencode(path.relative_to(root).as_posix())) if path.is_relative_to(root) else path.as_uri()


def _region(result: Result, line: int | None, column: int | None, excerpt: Excerpt | None) -> dict[str, int]:
    """A notebook's columns count in a cell's line, and a catalogue's in a string, so neither is the file's."""
    region = {"startLine": line or result.line or 1}
    if column and excerpt and result.cell is None and result.chapter is None:
        region |= {"startColumn": column, "endColumn": column + excerpt.length}
    return region


def _finding(result: Result, code: str, level: str, region: dict[str, int], *sentences: str) -> dict[str, Any]:
    name = "" if result.role and not result.chapter else wording.literal(f"{result.id} {result.title}".strip())
    finding: dict[str, Any] = {"ruleId": code, "level": level, "message": _message(name, *sentences)}
    if result.file:
        place = {"artifactLocation": {"uri": _uri(result.file)}, "region": region}
        finding["locations"] = [{"physicalLocation": place}]
    return finding


def _findings(report: Report, result: Result) -> Iterator[dict[str, Any]]:
    level = "error" if report.counts_against(result) else "warning" if result.status == "erratum" else "note"
    for check in wording.troubles(result):
        code = "erratum" if check.misprint else check.code or check.verdict
        repair = f"repaired: {wording.literal(check.suggestion)}" if check.suggestion else ""
        said = (wording.finding(check), *wording.evidence(check), repair)
        region = _region(result, check.line, check.column if report.command == "doc" else None, check.excerpt)
        yield _finding(result, code, level, region, (result.erratum or "") * check.misprint, *said)
    for warning in result.warnings:
        excerpt = warning.excerpt
        column = excerpt.column if excerpt and len(excerpt.text) < _WHOLE_LINE else None
        yield _finding(result, warning.code, "warning", _region(result, warning.line, column, excerpt), warning.message)


def _rule(code: str) -> dict[str, Any]:
    meaning, cure = explained(code)
    texts = {"shortDescription": code.replace("-", " "), "fullDescription": meaning, "help": f"{meaning} {cure}"}
    return {"id": code, **{key: {"text": text} for key, text in texts.items()}}


def write(report: Report, stream: TextIO) -> None:
    findings = [finding for result in report for finding in _findings(report, result)]
    rules = [_rule(code) for code in sorted({finding["ruleId"] for finding in findings})]
    run = {
        "tool": {"driver": {"name": "eqverify", "version": version("eqverify"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": findings,
    }
    stream.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n")
