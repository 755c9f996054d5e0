"""The state of one run over a LaTeX document: what TeX would know at this point of the text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ....latex.stream import Macro
from ....latex.tokens import Token
from ....record import record
from ..collector import Collector, outside
from ..lexing import LETTERS, FileStream
from ..numbering import Numbering
from ..pieces import Comment, Fault, Piece, Source
from .insight import Insight

STRAY = "\ue003"
"""Stands in the prose for a command that belongs in a formula."""
_LOOSE_EQUATION = re.compile(rf"[\^{STRAY}][^=]{{0,200}}=|=.{{0,200}}[\^{STRAY}]|\d ?[-+] ?\d+ ?= ?\d", re.DOTALL)


@dataclass
class OpenFile:
    stream: FileStream
    quiet: bool = False
    """Only its definitions are taken, as from a style file."""
    folders: tuple[Path, ...] = ()
    r"""Those that `\import` and its kin have entered, innermost first."""
    options: tuple[str, ...] = ()
    declared: dict[str, list[Token]] = field(default_factory=dict)
    """The code of each option that a style file declares."""
    is_whole: bool = False
    """It is a document of its own inside another."""
    has_formulas: bool = False
    site: Fault | None = None
    """For a file outside the work tree, what to say if it has formulas."""
    first_piece: int = 0
    first_include: int = 0
    conditions: int = 0


@dataclass
class Setup:
    """What a preamble settles, besides macros."""

    folder: Path
    """Where TeX would be run: that of the main file."""
    packages: set[str] = field(default_factory=set)
    options: tuple[str, ...] = ()
    """Of the class."""
    only: frozenset[str] | None = None
    r"""The files that `\includeonly` names."""
    theorems: dict[str, str] = field(default_factory=dict)
    """The printed name of each environment."""
    hidden: set[str] = field(default_factory=set)
    """The author's environments of verbatim text or of comments."""
    at_begin: list[Token] = field(default_factory=list)
    at_end: list[Token] = field(default_factory=list)


@record
class Part:
    """What an included file gave, with the files that it includes."""

    pieces: slice
    included: slice
    in_preamble: bool = False


class Job:
    def __init__(self, collector: Collector, setup: Setup, handled: frozenset[str], fixed: frozenset[str]) -> None:
        """`handled` are the commands that the reader knows, and `fixed` those that no definition can change."""
        self.collector, self.setup, self.table = collector, setup, collector.table
        self.insight = Insight(self.table, handled)
        self.numbering = Numbering(self.insight.spelt)
        self.files: list[OpenFile] = []
        self.parts: dict[Path, Part] = {}
        self.in_body = False
        self.unended: defaultdict[str, list[Fault | None]] = defaultdict(list)
        self.is_recovering = False
        """The paragraph holds a formula that is never closed, which has been reported."""
        self._fixed = fixed
        self._groups: list[str] = []
        self._open: Counter[str] = Counter()
        self._prose: list[str] = []
        self._prose_start = 0
        self._doubts: dict[str, Fault] = {}
        self._loose_in = -1

    @property
    def file(self) -> OpenFile:
        return self.files[-1]

    @property
    def stream(self) -> FileStream:
        return self.files[-1].stream

    def followed(self, name: str) -> Macro | None:
        """The author's macro, if it is to be expanded in running text."""
        macro = self.table.defined.get(name)
        if macro is None or name in self._fixed or macro.register or self.stream.is_exhausted:
            return None
        return macro if self.insight.can_follow(name) else None

    # Files

    def open(self, source: Source, letters: str = LETTERS) -> OpenFile:
        if self.files:
            self.flush()
        stream = FileStream(source, self.table, letters=letters)
        stream.lookup, stream.on_doubt = self.followed, self._doubt
        file = OpenFile(stream, first_piece=len(self.collector.pieces), conditions=len(self.table.conditions))
        file.first_include = len(self.collector.included)
        if self.files:
            file.quiet, file.folders, stream.made = self.file.quiet, self.file.folders, self.stream.made
        self.files.append(file)
        return file

    def close(self) -> None:
        self.flush()
        file, collector = self.files.pop(), self.collector
        del self.table.conditions[file.conditions :]
        if not self.files:
            return
        pieces, included = (
            slice(file.first_piece, len(collector.pieces)),
            slice(file.first_include, len(collector.included)),
        )
        self.parts.setdefault(collector.leave(), Part(pieces, included, file.quiet and not file.site))
        self.file.has_formulas |= file.has_formulas
        if file.site and file.has_formulas:
            self.add(file.site)

    def hide(self, token: Token, site: Source, name: str) -> None:
        """Keep the text of the file that was just opened out of the pieces."""
        self.file.quiet, self.file.site = True, Fault(site, token.start, "not-read", outside(name))

    # Groups

    def enter(self, name: str) -> None:
        self._groups.append(name)
        self._open[name] += 1
        self.table.enter()

    def leave(self, name: str) -> None:
        """End the innermost group of this name, if there is one, and all that were left open inside it."""
        while self._open[name]:
            self._open[ended := self._groups.pop()] -= 1
            self.table.leave()
            if ended == name:
                return

    def is_inside(self, name: str) -> bool:
        return self._open[name] > 0

    @property
    def environment(self) -> str:
        """The innermost that is open nearby, or nothing."""
        return next((name for name in reversed(self._groups[-20:]) if name != "{"), "")

    # Pieces

    def say(self, token: Token, text: str) -> None:
        if not self._prose:
            self._prose_start = token.start
        self._prose.append(text)

    def flush(self) -> None:
        text, self._prose = "".join(self._prose), []
        if not text or self.file.quiet:
            return
        if "=" in text and not self.is_recovering and (loose := _LOOSE_EQUATION.search(text)):
            self._report_loose(text[: loose.start()].count("\n"), arithmetic=loose[0][0].isdigit())
        self.is_recovering &= "\n\n" not in text
        self.collector.prose(self.stream.source, self._prose_start, text.replace("~", " ").replace(STRAY, ""))

    def _report_loose(self, lines_on: int, arithmetic: bool) -> None:
        name = self.environment
        opening = next(filter(None, reversed(self.unended.get(name, []))), None)
        if opening and opening.start != self._loose_in and name not in self.setup.theorems:
            self._loose_in = opening.start
            message = f"the environment {name} seems to hold mathematics, which was not read"
            self.collector.fault(opening.source, opening.start, "not-read", message)
        elif not arithmetic and not (opening and opening.start == self._loose_in):
            source, at = self.stream.source, self._prose_start
            for _ in range(lines_on):
                at = source.text.find("\n", at) + 1 or at
            self.collector.fault(source, at, "not-read", "this seems to be mathematics, but no known command opens it")

    def add(self, piece: Piece) -> None:
        self.flush()
        if not self.file.quiet:
            self.collector.pieces.append(piece)

    def fault(self, token: Token, code: str, message: str) -> None:
        self.add(Fault(self.stream.source, token.start, code, message))

    def comment(self, token: Token) -> None:
        self.add(Comment(self.stream.source, token.start, token.text.lstrip("%").strip()))

    # Conditions that cannot be known

    def _doubt(self, call: Token, condition: str) -> None:
        message = f"it cannot be known whether {condition} holds, so all that may be printed was checked"
        doubt = Fault(self.stream.source, call.start, "unknown-condition", message)
        if call.text == condition:
            self._doubts[condition] = doubt
        elif self.table.defined[call.text].parameters and any(
            self.stream.ahead(at).text in ("$", r"\[") for at in range(200)
        ):
            self.add(doubt)

    def admit_doubts(self) -> None:
        """Say which conditions a formula stands under that cannot be known. Each is said once."""
        for condition in self.table.conditions:
            if doubt := self._doubts.pop(condition, None):
                self.add(doubt)
