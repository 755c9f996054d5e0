"""LaTeX files."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ...latex.limits import MAX_BYTES
from ...latex.stream import Macro
from ...latex.vocabulary import TEXT_BOXES
from .collector import Collector, first_file
from .masking import Masker
from .pieces import Block, Comment, Fault, Heading, Source
from .roots import root_of
from .scanning import DEFINER, DISPLAYS, HIDDEN, after_options, argument_end, arguments_end, environment_end

_EVENT = re.compile(r"\$\$?|\\[a-zA-Z@]+|\\.", re.DOTALL)
_GROUP = re.compile(r"\*?[\s\0]*+\{([^{}]{0,500})\}")
_BARE_NAME = re.compile(r"[ \t]+([^\s\0{}\\]{1,500})")
_INSIDE = re.compile(r"\\[a-zA-Z]+|\\.|\{|\}|\$\$?|\n[ \t]*\n", re.DOTALL)
_OPENS = re.compile(r"\s*(?:\\begin\{(\w+)\*?\}|\\\[|\$\$?|\\\()")
_ENDS = re.compile(r"(?:\\end\{(\w+)\*?\}|\\\]|\$\$?|\\\))(?:\s|\\noindent|\\ignorespaces\w*)*$")

_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_LEVELS = {r"\part": 1, r"\chapter": 1, r"\section": 2, r"\subsection": 3, r"\subsubsection": 4, r"\paragraph": 5}
_INCLUDES = frozenset({r"\input", r"\include", r"\subfile", r"\import", r"\subimport"})
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls", r"\LoadClass": ".cls"}
_NOTATIONS = {"math_commands": "dl", "mlmath": "ml"}
_FROM_THE_DISTRIBUTION = frozenset({"epsf", "glyphtounicode", "xy", "xypic", "amssym", "amssym.def", "psfig"})
_BREAKS = frozenset({r"\item", r"\par", r"\question", r"\caption"})
_UNPRINTED = re.compile(
    r"\\(?:label|(?:eq|c|C|auto|page)?ref|cite[pt]?|index|includegraphics|[vh]space|bibliography\w*|\w*color|todo)"
)


@dataclass
class _Project:
    """What holds across the files of one document."""

    collector: Collector
    folder: Path
    """Where TeX would be run: that of the main file."""
    until: str | None = None
    """When only the macros of a chapter are wanted: its real path, at which reading stops."""
    finished: bool = False
    masker: Masker = field(default_factory=Masker)
    displays: set[str] = field(default_factory=set)
    """The author's environments that wrap a display."""
    unended: defaultdict[str, list[Fault]] = field(default_factory=lambda: defaultdict(list))
    packages: set[str] = field(default_factory=set)

    def read(self, source: Source) -> None:
        _File(source, self).read()


def read_tex(source: Source, collector: Collector) -> None:
    project = _Project(collector, Path(source.file).parent)
    if root := root_of(source):
        outer = Collector(Path(root.file), collector.macros, collector.shelf)
        outer.quiet = True
        collector.shelf.get(Path(root.file))
        main = _Project(outer, Path(root.file).parent, until=os.path.realpath(source.file))
        main.read(root)
        collector.macros = outer.macros
        project = _Project(collector, main.folder, masker=main.masker, displays=main.displays)
    project.read(source)
    for faults in project.unended.values():
        collector.pieces += faults


class _File:
    def __init__(self, source: Source, project: _Project) -> None:
        self._source = source
        self._project = project
        self._collector = project.collector
        self._text, notes = project.masker.mask(source)
        self._notes: list[Comment | Fault] = notes[::-1]
        self._prose: list[str] = []
        self._prose_start = self._done = 0
        self._preamble = r"\begin{document}" in self._text
        self._was_quiet = self._collector.quiet

    def read(self) -> None:
        self._collector.quiet = self._was_quiet or self._preamble
        while not self._project.finished and (event := _EVENT.search(self._text, self._done)):
            self._advance(event.start())
            self._done = self._handle(event)
        if not self._project.finished:
            self._advance(len(self._text))
        self._flush()
        self._collector.quiet = self._was_quiet

    def _advance(self, end: int) -> None:
        """Take the text up to `end` as prose, with the comments among it in their places."""
        while self._notes and self._notes[-1].start < end:
            start = max(self._done, self._notes[-1].start)
            self._prose.append(self._text[self._done : start])
            self._done = start
            self._flush(start + 1)
        self._prose.append(self._text[self._done : end])
        self._done = end

    def _flush(self, notes_before: int = 0) -> None:
        text = re.sub(r"(?<![ \t])[ \t]*\0+\n?|[{}]", lambda match: " " * (HIDDEN in match[0]), "".join(self._prose))
        self._collector.prose(self._source, self._prose_start, text.replace("~", " "))
        self._prose, self._prose_start = [], self._done
        while self._notes and self._notes[-1].start < notes_before:
            note = self._notes.pop()
            if not self._was_quiet or (isinstance(note, Comment) and self._project.until is None):
                self._collector.pieces.append(note)

    def _handle(self, event: re.Match[str]) -> int:
        """Act on a command or a dollar, and give the offset at which to go on."""
        name, at = event[0], event.end()
        if name in _CLOSERS:
            return self._delimited(event, at, _CLOSERS[name], display=name in ("$$", r"\["))
        if command := DEFINER.match(self._text, event.start()):
            self._flush()
            return self._collector.define(self._source, 0, self._text, command)
        if name in (r"\newenvironment", r"\renewenvironment"):
            return self._new_environment(at)
        if name == r"\endinput" and self._text[event.start() - 1 : event.start()] in ("", "\n"):
            self._notes.clear()
            return len(self._text)
        group = _GROUP.match(self._text, after_options(self._text, at))
        if name in (r"\begin", r"\end") and group:
            return self._environment(event, group)
        if name in _INCLUDES or name in _PACKAGES:
            return self._include(event, group or _BARE_NAME.match(self._text, at))
        if name in _LEVELS:
            return self._heading(event)
        if _UNPRINTED.fullmatch(name) and group:
            return group.end()
        if macro := self._collector.macros.own(name):
            return self._call(event, macro)
        self._prose.append("\n\n" if name in _BREAKS else "" if name[1:].isalpha() else name[1:].strip("\\,;!") or " ")
        return at

    def _formula(self, start: int, end: int, after: int, display: bool) -> int:
        self._flush(after)
        self._collector.formula(self._source, start, self._text[start:end], display)
        self._prose_start = after
        return after

    def _unclosed(self, event: re.Match[str], what: str) -> None:
        self._flush()
        self._collector.add(Fault(self._source, event.start(), "unclosed-environment", f"this {what} is never closed"))

    def _delimited(self, event: re.Match[str], start: int, closer: str, display: bool) -> int:
        """Mathematics up to a closing sign, or to a macro that stands for one. Neither outlasts its paragraph."""
        level = 0
        boxed = False
        stop = len(self._text)
        for sign in _INSIDE.finditer(self._text, start):
            text = sign[0]
            if sign.start() - start > MAX_BYTES:
                end = self._text.find(closer, sign.start())
                return self._formula(start, sign.start(), end + len(closer) if end > 0 else stop, display)
            level += (text == "{") - (text == "}")
            if closer == "$" and text[0] == "$" and level <= 0:
                return self._formula(start, sign.start(), sign.start() + 1, display)
            if text == closer != "$" or (display and text[1:].isalpha() and self._closes(text)):
                if event[0] not in _CLOSERS and closer.isalpha():
                    return self._formula(event.start(), sign.end(), sign.end(), display)
                return self._formula(start, sign.start(), sign.end(), display)
            boxed = boxed or text in TEXT_BOXES
            if closer == "$" and text[0] == "$" and not boxed:
                # Only in a text box can a dollar open more mathematics; here a brace was left unclosed.
                return self._formula(start, sign.start(), sign.start() + 1, display)
            if text[0] == "\n" or (text == event[0] != "$"):
                stop = sign.start()
                break
        self._unclosed(event, event[0])
        return stop

    def _closes(self, name: str) -> bool:
        macro = self._collector.macros.own(name)
        ending = _ENDS.search(_spelt(macro)) if macro else None
        return bool(macro and ending and (ending[1] or "align") in DISPLAYS and not self._opened(macro))

    def _opened(self, macro: Macro) -> str | None:
        """The display that a macro's body opens: an environment's name, or a sign."""
        opening = _OPENS.match(_spelt(macro))
        if opening is None or (opening[1] or "align") not in DISPLAYS:
            return None
        if opening[0].strip() == "$$" and _spelt(macro).strip() == "$$":
            return None
        return opening[1] or opening[0].strip()

    def _call(self, event: re.Match[str], macro: Macro) -> int:
        """An author's macro in running text: it may open a display, wrap one, or swallow its argument."""
        at = event.end()
        body = _spelt(macro).strip()
        required = sum(parameter.default is None and not parameter.star for parameter in macro.parameters)
        opened = "$$" if body == "$$" else self._opened(macro)
        if opened and (body == "$$" or not _ENDS.search(body[1:])):
            return self._delimited(event, at, _CLOSERS.get(opened, opened), display=True)
        if opened and macro.parameters and (until := macro.parameters[-1].until):
            return self._delimited(event, at, until[0], display=True)
        end = arguments_end(self._text, at, required) if required else at
        if end is None:
            return at
        if opened and required and opened.isalpha():
            return self._formula(event.start(), end, end, display=True)
        if opened and required == 1 and re.fullmatch(r"\W+#1\s*(\$+|\\\W)", body):
            return self._formula(at, end, end, display=opened in ("$$", r"\["))
        if block := re.match(r"\\(begin|end)\{(\w+)\}(?!.*\\end\{\2\})", body):
            self._block(event, block[2], block[1] == "begin")
        return end if required and "#" not in body else at

    def _new_environment(self, at: int) -> int:
        name = _GROUP.match(self._text, at)
        if name is None:
            return at
        start = after_options(self._text, name.end())
        middle = argument_end(self._text, start)
        if middle and any(
            (found[1] or "align") in DISPLAYS and "$" not in found[0] and r"\end" not in self._text[start:middle]
            for found in _OPENS.finditer(self._text, start, middle)
        ):
            self._project.displays.add(name[1])
        return arguments_end(self._text, start, 2) or name.end()

    def _environment(self, event: re.Match[str], group: re.Match[str]) -> int:
        written = group[1].strip()
        name, opens = written.removesuffix("*"), event[0] == r"\begin"
        if name == "document":
            self._flush()
            self._collector.quiet = self._was_quiet
            if not opens:
                self._notes.clear()
            return group.end() if opens else len(self._text)
        if name not in DISPLAYS and written not in self._project.displays:
            self._block(event, name, opens)
        elif opens and (end := environment_end(self._text, group.end(), written)):
            if name in DISPLAYS:
                return self._formula(event.start(), end, end, display=name != "math")
            return self._formula(after_options(self._text, group.end()), self._text.rfind("\\", 0, end), end, True)
        elif opens:
            self._unclosed(event, rf"\begin{{{written}}}")
        return group.end()

    def _block(self, event: re.Match[str], name: str, opens: bool) -> None:
        self._prose.append("\n\n")
        self._flush()
        self._collector.add(Block(self._source, event.start(), name, opens))
        unended = self._project.unended[name]
        if opens and not self._collector.quiet:
            message = rf"this \begin{{{name}}} is never closed"
            unended.append(Fault(self._source, event.start(), "unclosed-environment", message))
        elif unended and not opens:
            unended.pop()

    def _heading(self, event: re.Match[str]) -> int:
        start = after_options(self._text, event.end() + self._text.startswith("*", event.end()))
        end = argument_end(self._text, start)
        if end is None or not self._text[start:end].lstrip().startswith("{"):
            return start
        self._flush()
        title = re.sub(r"\\label\{[^{}]*\}|[\0{}]", "", self._text[start:end])
        self._collector.add(Heading(self._source, event.start(), " ".join(title.split()), _LEVELS[event[0]]))
        # The formulas of a title are formulas too.
        return start if "$" in title else end

    def _include(self, event: re.Match[str], group: re.Match[str] | None) -> int:
        if group is None:
            return event.end()
        self._flush()
        name, end = group[1].strip().strip('"'), group.end()
        if event[0] in (r"\import", r"\subimport") and (second := _GROUP.match(self._text, end)):
            name, end = os.path.join(name, second[1].strip()), second.end()
        if event[0] not in _PACKAGES:
            self._input(event.start(), name, ".tex", required=True)
            return end
        quiet, self._collector.quiet = self._collector.quiet, True
        for package in map(str.strip, name.replace(HIDDEN, "").split(",")):
            if package not in self._project.packages:
                self._project.packages.add(package)
                self._input(event.start(), package, _PACKAGES[event[0]], required=False)
        self._collector.quiet = quiet
        return end

    def _input(self, at: int, name: str, suffix: str, required: bool) -> None:
        project, collector = self._project, self._collector
        names = [name + suffix, name] if required else [name + suffix]
        folders = (project.folder, Path(self._source.file).parent, project.folder / "..")
        path = first_file(folder / file for folder in folders for file in names)
        if path is not None and os.path.realpath(path) == project.until:
            project.finished = True
        elif path is not None:
            collector.include(self._source, at, path, project.read)
        elif notation := _NOTATIONS.get(Path(name).stem):
            collector.macros = collector.macros.with_notation(notation)
        elif required and not self._was_quiet and name not in _FROM_THE_DISTRIBUTION:
            collector.pieces.append(Fault(self._source, at, "missing-include", f"the included file {name} is missing"))


def _spelt(macro: Macro) -> str:
    return "".join(part if isinstance(part, str) else f"#{part + 1}" for part in macro.body[:200])
