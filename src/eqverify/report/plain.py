"""Results as lines of text with an indent and a style. The terminal paints them; the other formats quote them."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator

from ..record import record
from ..results import Check, Excerpt, Result
from . import wording
from .linear import linear
from .model import MARKS, holds, substantial, tone

_EXCERPT_WIDTH = 110


@record
class Line:
    text: str = ""
    indent: int = 0
    style: str = ""
    """A status, a verdict, "title" or "aside"."""
    note: str = ""
    """Set to the right of the text, if there is room."""
    note_style: str = "aside"
    fixed: bool = False
    """Columns matter, so it must not be wrapped."""


@record
class Writer:
    unicode: bool = True
    """Without it, formulas stay LaTeX."""
    width: int = _EXCERPT_WIDTH

    def math(self, latex: str) -> str:
        return linear(latex) if self.unicode else " ".join(latex.split())

    def prose(self, text: str) -> str:
        return "".join(self.math(piece) if math else piece for piece, math in wording.pieces(text))

    def heading(self, result: Result) -> Line:
        name = f"{result.id}  {self.prose(result.title)}".rstrip()
        reason = ": it claims nothing" if result.status == "skipped" else ""
        note = f"{MARKS[result.status]} {wording.standing(result)}{reason}"
        return Line(name, 0, "title", note, result.status)

    def excerpt(self, excerpt: Excerpt, line: int | None, indent: int) -> Iterator[Line]:
        gutter = f"{line} " if line else ""
        room = max(min(self.width, _EXCERPT_WIDTH) - indent - len(gutter) - 4, 16)
        text, start = excerpt.text.replace("\t", " "), excerpt.column - 1
        cut = max(min(start - room // 2, len(text) - room), 0)
        before = "…" * bool(cut) + text[cut:start]
        shown = before + text[start : cut + room] + "…" * (len(text) > cut + room)
        widths = [0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in before]
        gap = sum(widths) + len(wording.visible(before)) - len(before) + 2 * (bool(cut) and not self.unicode)
        carets = "^" * max(min(excerpt.length, cut + room - start), 1)
        yield Line(f"{gutter}│ {shown}", indent, fixed=True)
        yield Line(f"{' ' * len(gutter)}│ {' ' * gap}{carets}", indent, "fail", fixed=True)

    def evidence(self, result: Result, check: Check, indent: int) -> Iterator[Line]:
        if check.excerpt and (check.verdict == "error" or check.suggestion or (result.role and not result.chapter)):
            number = check.cell_line or check.line
            yield from self.excerpt(check.excerpt, number if result.file and not result.chapter else None, indent)
        if check.call:
            yield Line(check.call, indent, fixed=True)
        yield from (Line(self.prose(sentence), indent) for sentence in wording.evidence(check))

    def steps(self, check: Check, indent: int) -> Iterator[Line]:
        for step in check.steps:
            rule = self.prose(step.rule) + " (tested)" * (step.verdict == "tested")
            yield Line(f"{self.math(step.relation).strip()} {self.math(step.latex)}".lstrip(), indent, note=rule)

    def assuming(self, check: Check) -> Iterator[Line]:
        if check.guesses:
            yield Line(self.prose(wording.guessed(check)), 4, "aside")
        if check.assumptions:
            yield Line(f"assuming {';  '.join(map(self.math, check.assumptions))}", 4, "aside")

    def check(self, result: Result, check: Check, *, steps: bool = True) -> Iterator[Line]:
        plain = check.kind == "claim" and not check.title and not check.misprint
        said = wording.outcome(check) if plain else f"{wording.label(check)}; {wording.outcome(check)}"
        yield Line(f"{MARKS[check.verdict]} {self.prose(said)}", 2, tone(check))
        if not substantial(check) and holds(check):
            return
        if not holds(check) and result.file and check.line:
            yield Line(wording.place(result, check), 4, "aside")
        if check.read_as:
            yield Line(f"read as  {self.math(check.read_as)}", 4)
        yield from self.assuming(check)
        yield from self.evidence(result, check, 4)
        if check.suggestion:
            yield Line(
                f"{'as coded' if check.call else 'repaired'} {' '.join(check.suggestion.split())}", 4, fixed=True
            )
        if steps and check.steps:
            yield Line()
            if check.verdict == "refuted":
                yield Line("Worked out:", 4, "aside")
            yield from self.steps(check, 4)
            yield Line()

    def remarks(self, result: Result) -> Iterator[Line]:
        for warning in result.warnings:
            yield Line(f"warning: {self.prose(warning.message)} [{warning.code}]", 2, "undecided")

    def erratum(self, result: Result) -> Iterator[Line]:
        if result.erratum:
            yield Line(f"erratum: {self.prose(result.erratum)}", 2, "erratum")
        if result.correction:
            yield Line(f"corrected: {self.math(result.correction)}", 2)

    def entry(self, result: Result) -> Iterator[Line]:
        """Everything that is known of one result."""
        if result.chapter is not None:
            yield self.heading(result)
            yield Line(self.math(result.expanded or result.latex), 2)
            if result.uses:
                yield Line(f"uses {', '.join(result.uses)}", 2, "aside")
            if result.supplied:
                yield Line(f"supplied: {';  '.join(map(self.math, result.supplied))}", 2, "aside")
            yield from self.erratum(result)
            yield from (Line(f"note: {self.prose(note)}", 2, "aside") for note in result.notes)
            yield Line()
        for check in result.checks:
            yield from self.check(result, check)
        yield from self.remarks(result)

    def derivation(self, result: Result) -> Iterator[Line]:
        if result.answer is None:
            yield from self.entry(result)
            return
        for check in result.checks:
            yield from self.steps(check, 2)
            yield Line()
            yield Line(f"{MARKS[check.verdict]} {self.prose(wording.outcome(check))}", 2, check.verdict)
            yield from self.assuming(check)
        yield Line(f"LaTeX: {result.answer}", 2, fixed=True)

    def trouble(self, result: Result) -> Iterator[Line]:
        """Why a result did not pass."""
        yield from self.erratum(result)
        for check in wording.troubles(result):
            yield from self.check(result, check, steps=False)
        yield from self.remarks(result)


def joined(lines: Iterable[Line]) -> str:
    texts = [" " * line.indent + line.text + f"    {line.note}" * bool(line.note) for line in lines]
    return wording.visible("\n".join(texts).rstrip())


def describe(result: Result) -> str:
    return joined(Writer().derivation(result))
