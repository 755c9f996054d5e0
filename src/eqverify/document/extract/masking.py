r"""Hiding what TeX would not typeset as text or mathematics: comments, verbatim text, drawings, `\iffalse`."""

from __future__ import annotations

import re

from .pieces import Comment, Fault, Source
from .scanning import HIDDEN, blanked

_VERBATIM = (
    "verbatim|Verbatim|BVerbatim|lstlisting|minted|comment|alltt|filecontents|tikzpicture|pgfpicture|axis|asy|"
    "pycode|sagesilent|sageblock|Sinput|Soutput|Shaded|thebibliography"
)
_EVENT = re.compile(
    rf"""%.* | \\(?:
        begin\s*\{{(?P<verbatim>(?:{_VERBATIM})\*?)\}}
      | (?P<inline>(?:verb\*?|lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w+\}})
            (?:\{{[^}}\n]{{0,500}}\}}|(?P<fence>[^a-zA-Z\s{{]).{{0,500}}?(?P=fence))
          | (?:url|href|path)\s*\{{[^{{}}\n]{{0,2000}}\}})
      | (?:lstnewenvironment|DefineVerbatimEnvironment|excludecomment)\s*\{{(?P<listing>\w+)\}}
      | begin\s*\{{(?P<environment>\w+)\}}
      | newif\s*\\if(?P<declared>[a-zA-Z@]+)
      | let\s*\\if(?P<copied>[a-zA-Z@]+)\s*=?\s*\\if(?P<value>true|false)
      | (?P<condition>if(?!f\b|thenelse|toggle|bool|strequal|defempty)[a-zA-Z@]*(?:(?<=if)\s*0(?!0))?)
      | (?P<switch>(?:else|fi|[a-zA-Z@]{{1,50}}(?:true|false))(?![a-zA-Z@]))
      | [\\%])""",
    re.VERBOSE,
)


class Masker:
    """It remembers the author's switches and verbatim environments from one file to the next."""

    def __init__(self) -> None:
        self._switches = {"true": True, "false": False, "0": False}
        self._listings: set[str] = set()

    def mask(self, source: Source) -> tuple[str, list[Comment | Fault]]:
        text = source.text
        hidden: list[tuple[int, int]] = []
        notes: list[Comment | Fault] = []
        # For each open conditional: whether its present branch is taken (None if that is unknown), and its start.
        conditions: list[tuple[bool | None, int]] = []
        unclosed: set[str] = set()
        skipped = at = 0
        while match := _EVENT.search(text, at):
            start, at = match.span()
            name = match["verbatim"] or (match["environment"] if match["environment"] in self._listings else None)
            if (comment := text[start] == "%") or match["inline"]:
                hidden.append((start, at))
                if comment and "eqverify" in match[0].lower() and not skipped:
                    notes.append(Comment(source, start, match[0].lstrip("%").strip()))
            elif name:
                end = -1 if name in unclosed else text.find(rf"\end{{{name}}}", at)
                if end < 0:
                    unclosed.add(name)
                    notes.append(Fault(source, start, "unclosed-environment", f"{match[0]} is never ended"))
                else:
                    at = end + len(rf"\end{{{name}}}")
                hidden.append((start, at))
            elif match["condition"]:
                taken = self._switches.get(match["condition"][2:].strip())
                conditions.append((taken, start))
                skipped += taken is False
                hidden += [(start, at)] * (taken is not None)
            elif match["switch"] in ("else", "fi") and conditions:
                taken, since = conditions.pop()
                if taken is not None:
                    hidden.append((start if taken else since, at))
                    skipped -= not taken
                if match["switch"] == "else":
                    conditions.append((None if taken is None else not taken, start))
                    skipped += taken is True
            elif not skipped:
                self._learn(match)
        for taken, start in conditions:
            if taken is False:
                notes.append(Fault(source, start, "unclosed-environment", r"this conditional has no \fi"))
        return _hide(text, hidden), sorted(notes, key=lambda note: note.start)

    def _learn(self, match: re.Match[str]) -> None:
        if match["listing"]:
            self._listings.add(match["listing"])
        elif name := match["declared"] or match["copied"]:
            self._switches[name] = match["value"] == "true"
        elif setting := re.fullmatch("(.+)(true|false)", match["switch"] or ""):
            self._switches.update({setting[1]: setting[2] == "true"} if setting[1] in self._switches else {})


def _hide(text: str, spans: list[tuple[int, int]]) -> str:
    parts = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], blanked(text[max(start, done) : end], HIDDEN)]
            done = end
    return "".join([*parts, text[done:]])
