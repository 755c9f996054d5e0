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

from ..results import Result
from . import wording
from .model import Report
from .plain import Writer

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def _message(*sentences: str) -> dict[str, str]:
    text = "\n".join(Writer().prose(sentence) for sentence in sentences if sentence)
    # In a SARIF message, square brackets make links and braces make placeholders.
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", wording.visible(text)))}


def _finding(result: Result, code: str, level: str, line: int | None, *sentences: str) -> dict[str, Any]:
    name = "" if result.role and not result.chapter else wording.literal(f"{result.id} {result.title}".strip())
    finding: dict[str, Any] = {"ruleId": code, "level": level, "message": _message(name, *sentences)}
    if result.file:
        path = Path(result.file)
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
        place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or result.line or 1}}
        finding["locations"] = [{"physicalLocation": place}]
    return finding


def _findings(report: Report, result: Result) -> Iterator[dict[str, Any]]:
    level = "error" if report.counts_against(result) else "warning" if result.status == "erratum" else "note"
    for check in wording.troubles(result):
        code = "erratum" if check.misprint else check.code or check.verdict
        repair = f"repaired: {wording.literal(check.suggestion)}" if check.suggestion else ""
        said = (wording.finding(check), *wording.evidence(check), repair)
        yield _finding(result, code, level, check.line, (result.erratum or "") * check.misprint, *said)
    for warning in result.warnings:
        yield _finding(result, warning.code, "warning", warning.line, warning.message)


def write(report: Report, stream: TextIO) -> None:
    findings = [finding for result in report for finding in _findings(report, result)]
    codes = sorted({finding["ruleId"] for finding in findings})
    rules = [{"id": code, "shortDescription": {"text": code.replace("-", " ")}} for code in codes]
    run = {
        "tool": {"driver": {"name": "eqverify", "version": version("eqverify"), "rules": rules}},
        "results": findings,
    }
    stream.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n")
