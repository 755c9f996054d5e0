"""The text report: in colour on a terminal that wants it, wrapped to its width, and in ASCII where it must be."""

from __future__ import annotations

import codecs
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ..results import STATUSES, Result, Status
from . import glyphs, wording
from .model import MARKS, Report, worsened
from .plain import Line, Writer

_STYLES = {"title": "bold", "aside": "dim", "skipped": "dim", "erratum": "magenta", "undecided": "yellow"}
_STYLES |= {"pass": "green", "proved": "green", "tested": "cyan", "fail": "red", "refuted": "red", "error": "red"}
_NOTE_COLUMN = 60
_UNLIMITED = 1_000_000


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._console = Console(file=stream, color_system=None if os.environ.get("NO_COLOR") else "auto")
        # A pipe has no width, and whatever reads it is better served by whole lines.
        self._width = self._console.width if stream.isatty() or os.environ.get("COLUMNS") else _UNLIMITED
        self.writer = Writer(codecs.lookup(stream.encoding or "utf-8").name.startswith("utf"), self._width)

    @property
    def narrow(self) -> bool:
        return self._width < 88

    def _text(self, text: str, style: str = "") -> Text:
        text = wording.visible(text)
        if not self.writer.unicode:
            encoding = self._stream.encoding
            text = text.translate(glyphs.ASCII).encode(encoding, "backslashreplace").decode(encoding)
        return Text(text, _STYLES.get(style, ""), end="")

    def _print(self, indent: int, text: Text) -> None:
        text.rstrip()
        if self._console.color_system is None:
            self._stream.write(" " * indent * bool(text) + text.plain + "\n")
            return
        with self._console.capture() as captured:
            self._console.print(text, soft_wrap=True, end="")
        self._stream.write(" " * indent + captured.get() + "\n")

    def show(self, lines: Iterable[Line]) -> None:
        for line in lines:
            text, note = self._text(line.text, line.style), self._text(line.note, line.note_style)
            room = self._width - line.indent
            gap = max(min(_NOTE_COLUMN - line.indent, room - note.cell_len) - text.cell_len, 3)
            if line.fixed or text.cell_len + (gap + note.cell_len) * bool(note) <= room:
                self._print(line.indent, Text.assemble(text, " " * gap, note))
                continue
            for number, part in enumerate(text.wrap(self._console, max(room - 2, 8))):
                self._print(line.indent + 2 * bool(number), part)
            for part in note.wrap(self._console, max(room - 6, 8)) if note else ():
                self._print(line.indent + 6, part)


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
    if result.status != "pass":
        yield from writer.trouble(result)


def _lines(report: Report, terminal: Terminal) -> Iterator[Line]:
    writer = terminal.writer
    if report.command in ("all", "watch"):
        yield from _catalogue(report, terminal)
    elif report.command == "list":
        yield from _listing(report, writer)
    else:
        for number, result in enumerate(report):
            match report.command:
                case "diff":
                    yield from _change(result, writer)
                case "doc":
                    yield from writer.findings(result)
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
