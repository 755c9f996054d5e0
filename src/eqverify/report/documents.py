"""A document's text report: its findings as they come, then its warnings, and on request every other formula."""

from __future__ import annotations

from collections.abc import Iterator

from ..results import Check, Remark, Result
from . import wording
from .model import MARKS, Report, holds
from .plain import Line, Writer

_WIDEST = 100


def document_lines(report: Report, writer: Writer) -> Iterator[Line]:
    """Everything but the summary."""
    later: list[Result] = []
    for result in report:
        for check in wording.troubles(result):
            if _is_finding(report, result, check):
                yield from _finding(result, check, writer)
        if result.warnings or result.status == "error" or report.everything:
            later.append(result)
    for result in later:
        for warning in result.warnings:
            yield from _warning(result, warning, writer)
    if report.everything:
        yield from (line for result in later if result.latex for line in _formula(report, result, writer))
    elif not report.strict:
        yield from _unread(later, writer)


def _is_finding(report: Report, result: Result, check: Check) -> bool:
    """A false step, a fault of a file, and under `--strict` whatever else changes the exit code."""
    return check.verdict == "refuted" or not result.latex or report.strict


def _finding(result: Result, check: Check, writer: Writer) -> Iterator[Line]:
    said = f"{wording.place(result, check)}: {writer.prose(wording.finding(check))}"
    yield Line(said + f" [{check.code}]" * bool(check.code), 0, "fail" if check.verdict == "refuted" else "")
    if check.verdict != "undecided":
        yield from writer.evidence(result, check, 2)
    elif check.hint:
        yield Line(writer.prose(check.hint), 2, "aside")
    if check.premises:
        yield Line(wording.premises(result, check.premises), 2, "aside")


def _warning(result: Result, warning: Remark, writer: Writer) -> Iterator[Line]:
    where = wording.place(result) if result.cell or not warning.line else f"{result.file}:{warning.line}"
    yield Line(f"{where}: warning: {writer.prose(warning.message)} [{warning.code}]", 0, "undecided")
    if warning.excerpt:
        yield from writer.excerpt(warning.excerpt, warning.cell_line or warning.line, 2)
    if warning.premises:
        yield Line(wording.premises(result, warning.premises), 2, "aside")


def _unread(results: list[Result], writer: Writer) -> Iterator[Line]:
    """Each cause once, where it first stands: one unknown macro may be in a hundred formulas."""
    causes: dict[str, list[tuple[Result, Check]]] = {}
    for result in results:
        for check in result.checks:
            if check.verdict == "error" and result.latex and all(one.code != check.code for one in result.warnings):
                causes.setdefault(check.message, []).append((result, check))
    for (result, check), *others in causes.values():
        more = f", and in {wording.counted(len(others), 'other place')}" * bool(others)
        yield Line(
            f"{wording.place(result, check)}: not read: {writer.prose(check.message)}{more} [{check.code}]", 0, "aside"
        )


def _formula(report: Report, result: Result, writer: Writer) -> Iterator[Line]:
    shown = " ".join(writer.math(result.expanded or result.latex).split())
    yield Line(f"{wording.place(result)}: {shown[:_WIDEST]}{'…' * (len(shown) > _WIDEST)}")
    if result.reason:
        yield Line(f"{result.role}: {result.reason}", 2, "aside")
    for check in result.checks:
        if holds(check) or not _is_finding(report, result, check):
            said = f"line {check.cell_line or check.line}: {writer.prose(wording.outcome(check))}"
            yield Line(f"{MARKS[check.verdict]} {said}" + f" [{check.code}]" * bool(check.code), 2, check.verdict)
            yield from [Line(writer.prose(check.hint), 4, "aside")] if check.hint else ()
            yield from [Line(wording.premises(result, check.premises), 4, "aside")] if check.premises else ()
