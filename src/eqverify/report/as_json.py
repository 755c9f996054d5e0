"""The JSON report, one result to a line."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any, TextIO

from ..errors import InputError
from ..results import STATUSES, Check, Result, Step
from .model import VERDICTS, Report

SCHEMA = 1


def _present(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names if getattr(source, name)}


def _step(step: Step) -> dict[str, Any]:
    node = {} if step.node is None else {"node": step.node}
    return {"rule": step.rule, "latex": step.latex, **_present(step, "verdict"), "relation": step.relation, **node}


def _check(check: Check) -> dict[str, Any]:
    return {
        "kind": check.kind,
        "verdict": check.verdict,
        "read_as": check.read_as,
        "code": check.code,
        "message": "; ".join(filter(None, (check.message, check.hint, check.history))),
        "assumptions": check.assumptions,
        "timed_out": check.timed_out,
        "steps": [_step(step) for step in check.steps],
        "counterexample": check.counterexample and asdict(check.counterexample),
        "suggestion": check.suggestion,
        "premises": [
            {"file": one.file, "line": one.line, **_present(one, "cell", "cell_line")} for one in check.premises
        ],
        "symbols": [asdict(use) for use in check.symbols],
        "guesses": [
            {"code": one.code, "message": one.message, "declaration": one.declaration} for one in check.guesses
        ],
        **_present(check, "title", "misprint", "line", "column", "cell", "cell_line"),
        **({"graph": asdict(check.graph)} if check.graph else {}),
    }


def _result(result: Result, command: str) -> dict[str, Any]:
    fields = {
        "id": result.id,
        "title": result.title,
        "status": result.status,
        "file": result.file,
        "line": result.line,
        "warnings": [{"code": one.code, "message": one.message, "line": one.line} for one in result.warnings],
        "checks": [_check(check) for check in result.checks],
        **_present(result, "latex", "role", "cell", "cell_line", "chapter", "uses", "notes", "supplied"),
        **_present(result, "erratum", "correction", "change", "before", "old_latex", "broken_by"),
    }
    if result.difference:
        fields["counterexample"] = asdict(result.difference)
    if command == "derive":
        fields["answer"] = result.answer
    if command == "doc":
        fields["role"] = result.role or "notation"
    return fields


def write(report: Report, stream: TextIO) -> None:
    stream.write(f'{{"schema": {SCHEMA},\n "results": [')
    try:
        for number, result in enumerate(report):
            stream.write("," * bool(number) + "\n  " + json.dumps(_result(result, report.command)))
    except (KeyboardInterrupt, SystemExit, InputError):
        _finish(report, stream, {"interrupted": True})
        raise
    _finish(report, stream, {})


def _finish(report: Report, stream: TextIO, more: dict[str, Any]) -> None:
    tally = report.tally
    summary: dict[str, Any] = {
        "statuses": {status: tally.statuses[status] for status in STATUSES},
        "verdicts": {verdict: tally.verdicts[verdict] for verdict in VERDICTS},
    }
    if report.command == "doc":
        summary |= {"formulas": tally.formulas, "read": tally.read, "not_read": tally.unread}
    if report.command == "all":
        summary |= {"not_notation": tally.mathematical, "guarded": tally.guarded}
    stream.write(f'\n ],\n "summary": {json.dumps(summary | more)}}}\n')
