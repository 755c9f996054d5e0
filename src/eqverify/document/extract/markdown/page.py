"""One page or one cell, block by block."""

from __future__ import annotations

import re
from pathlib import Path

from ....errors import InputError
from ..collector import Collector, outside
from ..pieces import Block, Fault, Formula, Heading, Label, Source
from ..scanning import seems_mathematical
from .blocks import Blocks, Leaf
from .dialects import PAUSE, Dialect
from .fences import Fence, fence_of
from .inline import BLANK_LINE, Inline
from .site import PROJECTS, folders_above, take_configured, take_script

_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?=[ \t\n]*[\w#\"'-][^\n]*:)(.*?\n)(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:.*\n)+|---\n(?:.*\n){0,20}?---\n")
_LABEL = re.compile(r"\b(?:label|name):[ \t]*(\S+)")
_OPENS_DISPLAY = re.compile(r"\$\$|\\begin\b|\\\[")
_DISPLAY = re.compile(r"\s*(?:\$\$[^$]*[=\\]|\\begin\{(?:equation|align|gather|multline|eqnarray))")
_DEEPEST = 20
_FRESH_STARTS = 20


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[0])


class Page(Inline):
    def __init__(self, source: Source, collector: Collector, dialect: Dialect) -> None:
        super().__init__(source, collector, dialect)
        self._blocks = Blocks(PAUSE.sub(_blanked, self.text) if dialect.tilde_pauses else self.text)
        self._divisions: list[str] = []
        """The name of each that is open."""
        self._depth = 0

    def read(self) -> None:
        line = 0
        if front := _FRONT_MATTER.match(self.text):
            take_configured(front[1], self.source, front.start(1), self.collector)
            self.skip(front.end())
            line = self._blocks.line_at(front.end()) + 1
        for attempt in range(_FRESH_STARTS, -1, -1):
            if self._read(self._blocks.after(line), may_stop=attempt > 0):
                break
            line = self._blocks.line_at(self.at) + 1
        self.scan(len(self.text))
        self.say("\n\n")
        self.flush(len(self.text))

    def _read(self, leaves: list[Leaf], may_stop: bool = False) -> bool:
        """False if it stopped, because a line inside a formula was taken for a fence."""
        for leaf in leaves:
            self.scan(leaf.start)
            if leaf.kind == "html":
                self._html_until = leaf.end
            if self.at > leaf.start or leaf.kind in ("text", "html"):
                if may_stop and leaf.kind == "fence" and self.at < leaf.end:
                    return False
                self.scan(leaf.end)
            elif leaf.kind == "item":
                self.say("\n\n")
            elif leaf.kind == "heading":
                self._heading(leaf)
            elif leaf.kind == "code":
                self._code(leaf)
            else:
                self._fence(leaf)
        return True

    def _heading(self, leaf: Leaf) -> None:
        # A line of `=` or `-` inside a display underlines nothing.
        if self.text.count("\n", leaf.start, leaf.end - 1) and _OPENS_DISPLAY.search(leaf.text):
            return
        self.emit(Heading(self.source, leaf.start, leaf.text, leaf.level), leaf.start)
        if re.search(r"\$|\\|<!--", leaf.text):  # the formulas of a title are formulas too
            self.scan(leaf.end)
            self.say("\n\n")
        else:
            self.skip(leaf.end)

    def _code(self, leaf: Leaf) -> None:
        self.say("\n\n")
        if _DISPLAY.match(leaf.text):
            message = "this block seems to hold mathematics, but its indentation makes it code, so it was not read"
            self.emit(Fault(self.source, leaf.start, "not-read", message), leaf.end)
        self.skip(leaf.end)

    def _fence(self, leaf: Leaf) -> None:
        fence = fence_of(leaf.info, leaf.text)
        self.say("\n\n" * (fence.kind != "math"))
        if fence.kind == "prose" and self._depth < _DEEPEST:
            self._open(fence, leaf.start, leaf.inside[0])
            self._depth += 1
            self._read(self._blocks.within(leaf.text, self._blocks.line_at(leaf.start) + 1))
            self._depth -= 1
            self.scan(leaf.inside[1])
            self.emit(Block(self.source, leaf.inside[1], fence.name, False), self.at)
        else:
            self._content(fence, leaf.start, *leaf.inside)
        if not leaf.is_closed and fence.kind == "code" and ("$" in leaf.text or seems_mathematical(leaf.text)):
            self.emit(Fault(self.source, leaf.start, "unclosed-environment", "this fence is never closed"), self.at)
        elif not leaf.info and any(map(_DISPLAY.match, leaf.text.split("\n\n"))):
            message = "this block seems to hold mathematics, but it is fenced as code, so it was not read"
            self.emit(Fault(self.source, leaf.start, "not-read", message), self.at)
        self.skip(leaf.end)

    def on_colons(self, event: re.Match[str]) -> int:
        marks, info = event["marks"], event["info"].strip()
        start = min(event.end() + 1, len(self.text))
        self.say("\n\n")
        if not info and self._divisions:
            return self.emit(Block(self.source, event.start(), self._divisions.pop(), False), start)
        fence = fence_of(info, "", colons=True)
        if fence.kind == "prose":
            self._divisions.append(fence.name)
            self._open(fence, event.start(), start)
            return self.at
        end = self.find(marks, start)
        if end < 0:
            return self.unclosed(event, f"{marks} block")
        self._content(fence, event.start(), start, max(self.text.rfind("\n", 0, end) + 1, start))
        return self.line_end(end)

    def _options(self, start: int) -> tuple[int, list[str]]:
        """Where a directive's options end, and the labels among them."""
        options = _OPTIONS.match(self.text, start)
        return (options.end(), _LABEL.findall(options[0])) if options else (start, [])

    def _open(self, fence: Fence, at: int, start: int) -> None:
        start, labels = self._options(start)
        self.emit(Block(self.source, at, fence.name, True, fence.argument), start)
        self.collector.pieces += [Label(self.source, at, label) for label in (fence.label, *labels) if label]
        self.skip(start)

    def _content(self, fence: Fence, at: int, start: int, end: int) -> None:
        """Act on a fence at `at` that holds no Markdown."""
        content = self.text[start:end]
        if fence.kind == "include":
            self.include(at, fence.argument)
        elif fence.kind == "math":
            self._mathematics(fence, at, start, end)
        elif fence.kind == "raw" and ("html" in (fence.name[1:], fence.argument) or not seems_mathematical(content)):
            take_script(content, self.collector.table)
        elif fence.kind == "raw":
            self.skip(start)
            self.scan(end)
        elif fence.kind != "code" and (seems_mathematical(content) or "math::" in content):
            message = f"this {fence.name} block seems to hold mathematics, which was not read"
            self.emit(Fault(self.source, at, "not-read", message), end)

    def _mathematics(self, fence: Fence, at: int, start: int, end: int) -> None:
        """In MyST, the formula may begin beside the name, options may come first, and a blank line parts two."""
        start, labels = self._options(start)
        if fence.argument:
            start = self.text.index(fence.argument, self.text.index("}", at))
        if "{" in self.text[at:start] and r"\begin" not in self.text[start:end]:
            while (gap := BLANK_LINE.search(self.text, start, end)) and "=" in self.text[start : gap.start()]:
                start = self.formula(start, gap.start(), gap.end(), True, labels)
        if self.text[start:end].lstrip().startswith("$$"):
            self.skip(start)
            self.scan(end)
        else:
            self.formula(start, max(start, end), end, True, labels)

    def on_include(self, event: re.Match[str]) -> int:
        self.include(event.start(), event["file"].strip("\"'"))
        return event.end()

    def include(self, at: int, name: str) -> None:
        """A name that starts with a slash starts from the project's folder."""
        self.flush(at)
        collector, shelf, here = self.collector, self.collector.shelf, Path(self.source.file)
        above = [here.parent.joinpath(*[".."] * level) for level in range(len(folders_above(here)))]
        projects = [folder for folder in above if name[:1] == "/" and shelf.first(folder / one for one in PROJECTS)]
        folders = (*projects[:1], here.parent, collector.path.parent)
        try:
            if (path := shelf.first(folder / name.lstrip("/") for folder in folders)) is None:
                raise InputError(f"the included file {name} is missing", "missing-include")
            source = collector.enter(path)
        except InputError as error:
            collector.fault(self.source, at, error.code, error.message)
            return
        before = len(collector.pieces)
        Page(source, collector, self.dialect).read()
        collector.leave()
        if collector.is_outside(path) and not collector.is_outside(here):
            has_formulas = any(isinstance(piece, Formula) for piece in collector.pieces[before:])
            collector.pieces[before:] = [Fault(self.source, at, "not-read", outside(path.name))] * has_formulas
