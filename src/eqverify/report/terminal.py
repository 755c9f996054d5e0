"""The text report: in colour on a terminal that wants it, wrapped to its width, and in ASCII where it must be."""

from __future__ import annotations

import codecs
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TextIO

from rich.cells import cell_len

from ..results import STATUSES, Result, Status
from . import glyphs, wording
from .documents import document_lines
from .model import MARKS, Report, worsened
from .plain import Line, Writer

_TERMINAL_SETTINGS = ("COLUMNS", "FORCE_COLOR", "TTY_COMPATIBLE")
_NOTE_COLUMN = 60
_UNLIMITED = 1_000_000


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._painter = None
        self._width = _UNLIMITED
        if stream.isatty() or any(map(os.environ.get, _TERMINAL_SETTINGS)):
            from .painting import Painter  # slow to import, and a pipe needs neither colour nor wrapping

            self._painter = Painter(stream)
            # A pipe has no width, and whatever reads it is better served by whole lines.
            self._width = self._painter.width if stream.isatty() or os.environ.get("COLUMNS") else _UNLIMITED
        self.writer = Writer(codecs.lookup(stream.encoding or "utf-8").name.startswith("utf"), self._width)

    @property
    def narrow(self) -> bool:
        return self._width < 88

    def _printable(self, text: str) -> str:
        text = wording.visible(text)
        if self.writer.unicode:
            return text
        encoding = self._stream.encoding
        return text.translate(glyphs.ASCII).encode(encoding, "backslashreplace").decode(encoding)

    def show(self, lines: Iterable[Line]) -> None:
        for line in lines:
            text, note = self._printable(line.text), self._printable(line.note)
            room, wide, aside = self._width - line.indent, cell_len(text), cell_len(note)
            gap = max(min(_NOTE_COLUMN - line.indent, room - aside) - wide, 3)
            if self._painter is None:
                self._stream.write((" " * line.indent + text + " " * gap + note).rstrip() + "\n")
            elif line.fixed or wide + (gap + aside) * bool(note) <= room:
                self._painter.beside(replace(line, text=text, note=note), gap)
            else:
                self._painter.wrapped(replace(line, text=text, note=note), room)
            self._stream.flush()


def _table(chapters: dict[str, Counter[Status]], narrow: bool) -> Iterator[Line]:
    if narrow:
        for name, counts in chapters.items():
            yield Line(f"{name}: " + ", ".join(f"{counts[s]} {s}" for s in STATUSES if counts[s]))
        return
    wide = max(map(cell_len, ["Chapter", *chapters]))
    yield Line("Chapter".ljust(wide) + "".join(f"  {status}" for status in STATUSES), style="title", fixed=True)
    yield Line("─" * (wide + sum(len(status) + 2 for status in STATUSES)), style="aside", fixed=True)
    for name, counts in chapters.items():
        cells = "".join(f"  {counts[status] or '.':>{len(status)}}" for status in STATUSES)
        broken = counts["fail"] or counts["error"]
        yield Line(name + " " * (wide - cell_len(name)) + cells, style="fail" if broken else "", fixed=True)


def _catalogue(report: Report, terminal: Terminal) -> Iterator[Line]:
    results, writer = list(report), terminal.writer
    yield from (writer.heading(result) for result in results)
    for result in sorted(results, key=lambda result: STATUSES.index(result.status)):
        if result.status not in ("pass", "skipped") or result.warnings:
            yield from (Line(), writer.heading(result), *writer.trouble(result))
    if report.command == "all":
        yield from (Line(), *_table(report.tally.chapters, terminal.narrow))


def _listing(report: Report, writer: Writer) -> Iterator[Line]:
    results = list(report)
    wide = min(max((len(result.id) for result in results), default=0), 24)
    chapter = None
    for result in results:
        if result.chapter != chapter:
            yield Line(chapter := result.chapter or "", style="title")
        yield Line(f"{result.id:{wide}}  {writer.prose(result.title)}{' (erratum)' * bool(result.erratum)}", 2)


def _change(result: Result, writer: Writer) -> Iterator[Line]:
    if result.change == "same" and result.before in (None, result.status) and not result.warnings:
        return
    word = "broken" if result.change == "same" and worsened(result) else result.change or ""
    yield replace(writer.heading(result), note=word, note_style="fail" if worsened(result) else "tested")
    if result.old_latex is not None and result.old_latex != result.latex:
        yield Line(f"old  {writer.math(result.old_latex)}", 2, "aside")
        yield Line(f"new  {writer.math(result.latex)}", 2)
    yield from (Line(writer.prose(sentence), 2) for sentence in wording.change(result))
    yield from writer.trouble(result) if worsened(result) else writer.remarks(result)
    yield Line()


def _claim_of_batch(result: Result, writer: Writer) -> Iterator[Line]:
    yield Line(f"{MARKS[result.status]} {wording.standing(result):9} {result.id}", 0, result.status)
    if result.status != "pass" or result.warnings:
        yield from writer.trouble(result)


def _lines(report: Report, terminal: Terminal) -> Iterator[Line]:
    writer = terminal.writer
    if report.command in ("all", "watch"):
        yield from _catalogue(report, terminal)
    elif report.command == "doc":
        yield from document_lines(report, writer)
    elif report.command == "list":
        yield from _listing(report, writer)
    else:
        for number, result in enumerate(report):
            match report.command:
                case "diff":
                    yield from _change(result, writer)
                case "batch":
                    yield from _claim_of_batch(result, writer)
                case _:
                    yield from [Line()] * bool(number)
                    yield from writer.derivation(result)
    if summary := wording.summary(report):
        yield from [Line()] * (report.command != "diff")
        yield from map(Line, summary)


def write(report: Report, stream: TextIO) -> None:
    terminal = Terminal(stream)
    terminal.show(_lines(report, terminal))
