"""What to show on a file's text. Offsets count its characters, with plain line ends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ..document.directives import written
from ..document.placing import Site
from ..options import Options
from ..record import record
from ..report import wording
from ..report.plain import Writer
from ..results import Check, Result, Source
from ..steps import Answer, Doubt, Finding, Mend
from .session import View

Severity = Literal["error", "warning", "information"]
_WRITER = Writer()
_OPENING = re.compile(r"(?:\$[$`]?|\\+[\[(]|(?:`{3,}|~{3,}|:{3,}).*\n(?:[ \t>]*:\w+:.*\n)*|\{math\}`)[\s>]*\Z")
_CLOSING = re.compile(r"\s*(?:`?\$\$?|\\+[\])]|`)")
_MARGIN = re.compile(r"[ \t>]*")
_REACH = 200
"""How far from a formula its delimiters are looked for."""


@record
class Fix:
    title: str
    start: int
    end: int
    text: str
    is_repair: bool = False


@record
class Note:
    start: int
    end: int
    severity: Severity
    code: str | None
    message: str
    fixes: tuple[Fix, ...] = ()
    premises: tuple[Source, ...] = ()


def notes_of(view: View, path: Path, options: Options) -> list[Note]:
    """Findings and warnings, and the formulas that could not be read."""
    text = view.texts[path]
    notes = [note for one in view.found.get(path, ()) for note in _unchecked(one, text)]
    for site, answer in view.answered(path):
        for finding in answer.findings:
            if finding.check.verdict in ("refuted", "error"):
                notes += (_finding(site, finding, check) for check in _placed(site, finding, options).checks)
        for doubt in answer.doubts:
            if not any(
                note.code == doubt.code and note.start == site.span(doubt.start, doubt.end)[0] for note in notes
            ):
                notes += [_doubt(site, doubt)] * (doubt.code not in site.ignored)
    return sorted(dict.fromkeys(notes), key=lambda note: note.start)


def _placed(site: Site, finding: Finding, options: Options) -> Result:
    """It has no check if the finding is ignored."""
    return site.result(Answer(findings=(finding,)), options)


def _unchecked(one: Site | Result, text: str) -> Iterator[Note]:
    """What was wrong before any step was decided. Only its line is known."""

    def on_line(number: int | None, severity: Severity, code: str | None, message: str) -> Note:
        lines = text.split("\n", number or 1)[: number or 1]
        end = len("\n".join(lines))
        return Note(end - len(lines[-1]), end, severity, code, _WRITER.prose(message))

    result = one.blank if isinstance(one, Site) else one
    yield from (on_line(check.line, "error", check.code, check.message) for check in result.checks)
    yield from (on_line(warning.line, "warning", warning.code, warning.message) for warning in result.warnings)


def _finding(site: Site, finding: Finding, check: Check) -> Note:
    piece = finding.mend or finding
    span = site.span(piece.start, piece.end)
    if check.verdict == "error":
        return Note(*span, "information", check.code, _WRITER.prose(f"not read: {check.message}"))
    message = "\n".join(map(_WRITER.prose, (wording.finding(check), *wording.evidence(check))))
    return Note(*span, "error", check.code, message, _fixes(site, finding.mend, check.code), check.premises)


def _doubt(site: Site, doubt: Doubt) -> Note:
    premises = tuple(filter(None, (site.sources[place] for place in doubt.premises)))
    fixes = _fixes(site, doubt.mend, doubt.code)
    return Note(
        *site.span(doubt.start, doubt.end), "warning", doubt.code, _WRITER.prose(doubt.message), fixes, premises
    )


def _fixes(site: Site, mend: Mend | None, code: str | None) -> tuple[Fix, ...]:
    return tuple(filter(None, (_repair(site, mend) if mend else None, _ignoring(site, code))))


def _repair(site: Site, mend: Mend) -> Fix | None:
    """None if the wrong piece was not typed where it is shown, but comes from a macro or from the display before."""
    latex, (start, end) = site.step.latex, site.span(mend.start, mend.end)
    if mend.text is None or site.formula.source.text[start:end] != latex[mend.start : mend.end]:
        return None
    mended = mend.applied(latex)
    text = mended[mend.start : len(mended) - len(latex) + mend.end]
    return Fix(f"Repair: it holds {_WRITER.prose(mend.words)}", start, end, text, is_repair=True)


def _ignoring(site: Site, code: str | None) -> Fix:
    """A directive on a line of its own above a display, or right after an inline formula. What is typeset stays."""
    formula, text = site.formula, site.formula.source.text
    comment = written(formula.source.file, "ignore", code or "")
    title = f"Ignore {code or 'this'} in this formula"
    opening = _OPENING.search(text, max(formula.start - _REACH, 0), formula.start)
    start = opening.start() if opening else formula.start
    margin = text[text.rfind("\n", 0, start) + 1 : start]
    if formula.display and _MARGIN.fullmatch(margin):
        return Fix(title, start, start, f"{comment}\n{margin}")
    closing = _CLOSING.match(text, formula.end, formula.end + _REACH) if opening else None
    end = closing.end() if closing else formula.end
    rest = text[end:].partition("\n")[0]
    if comment.startswith("%"):  # it runs to the end of the line, and takes the space that follows with it
        return Fix(title, end, end, " " * (rest[:1].isspace() or not rest) + comment + "\n" * bool(rest.strip()))
    # With another formula after it on its line, a comment is about that one.
    return Fix(title, start, start, comment) if "$" in rest else Fix(title, end, end, comment)


def hover(view: View, path: Path, offset: int, options: Options) -> Note | None:
    """The verdict, the reading and the symbols of the link at this place."""
    for site, answer in view.answered(path):
        if site.formula.start <= offset <= site.formula.end:
            begun = [one for one in answer.findings if site.span(one.start, one.end)[0] <= offset]
            finding = begun[-1] if begun else next(iter(answer.findings), None)
            checks = _placed(site, finding, options).checks if finding else ()
            lines = _described(site, checks[0]) if checks else [f"{answer.role}: {answer.reason}"]
            note = Note(site.formula.start, site.formula.end, "information", None, "")
            return replace(note, message="\n".join(map(_WRITER.prose, lines)))
    return None


def _described(site: Site, check: Check) -> Iterator[str]:
    yield wording.outcome(check)
    yield from wording.evidence(check)
    if check.read_as:
        yield f"read as ${check.read_as}$"
    for use in check.symbols:
        yield f"${use.latex}$ is a {'random ' * use.random}{use.kind}{', as declared' * use.declared}"
    if check.guesses:
        yield wording.guessed(check)
    if check.assumptions:
        yield "assuming " + "; ".join(f"${one}$" for one in check.assumptions)
    if check.premises:
        yield wording.premises(site.blank, check.premises)
