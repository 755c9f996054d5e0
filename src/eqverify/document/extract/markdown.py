"""Markdown in the dialects of GitHub, Jupyter, MyST, Quarto, Jekyll and Leanpub. Code is not mathematics."""

from __future__ import annotations

import re
from pathlib import Path

from ...latex.limits import MAX_BYTES
from ...latex.vocabulary import CASES, MATRICES
from .collector import Collector, first_file
from .dialects import Dialect
from .escapes import unescaped
from .pieces import Block, Comment, Fault, Heading, Source
from .scanning import DEFINER, DISPLAYS, blanked, environment_end
from .site import configured_macros, header_macros

_MARGIN = r"^(?:[ \t>]|[-*+] |\d{1,3}[.)] ){0,40}+"
_EVENT = re.compile(
    rf"""(?P<fence>{_MARGIN}(?P<marks>`{{3,}}+(?![^\n]*`)|~{{3,}}+|:{{3,}}+)(?P<info>.*))
      | (?P<heading>^[ ]{{0,3}}(?P<hashes>\#{{1,6}})(?:[ \t]|$))
      | (?P<indented>(?:\A|(?<=\n\n))(?:[ ]{{4}}|\t)(?=[ \t]*\S))
      | (?P<remark>^[ \t]*(?:%|\[(?://|comment)\]:[ \t]*(?:\#|<>)).*)
      | (?P<item>^[ \t]*+(?:[-*+]|\d{{1,3}}[.)])[ ](?![ ]*(?:```|~~~)))
      | (?P<underlined>^(?P<title>\w[^\n$`]{{0,200}})\n(?P<rule>={{3,}}|-{{3,}})[ \t]*$)
      | (?P<hidden><!--|<(?P<tag>pre|code|script|style|samp)\b[^>]{{0,500}}>
            |\{{%-?[ ]*(?P<liquid>highlight|comment)\b[^\n%]{{0,200}}%\}})
      | (?P<include>\{{\{{<[ ]*include[ ]+(?P<file>[^\n>]{{1,500}}?)[ ]*>\}}\}})
      | (?P<markup>\]\([^\s()]{{0,2000}}\)|</?[a-zA-Z][a-zA-Z0-9]*(?:[ ][^<>$\n]{{0,2000}})?/?>|https?://[^\s$]+
            |\{{%[^\n%]{{0,500}}%\}})
      | (?P<leanpub>\{{\$\$\}})
      | (?P<code>(?P<role>\{{[\w:-]{{1,30}}\}}|:\w{{1,30}}:|\$)?(?P<ticks>`+))
      | (?P<dollar>\$\$?)
      | (?P<bracket>\\\\?[(\[])
      | (?P<environment>\\begin\s?\{{(?P<name>[a-zA-Z]+\*?)\}})
      | (?P<definition>{DEFINER.pattern})
      | (?P<escape>\\[\\$`])""",
    re.VERBOSE | re.MULTILINE,
)
_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?=[ \t\n]*[\w#\"'-][^\n]*:)(.*?\n)(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_NOT_PROSE = re.compile(r"math|code|raw|eval-rst|literalinclude|mermaid|tikz|graphviz|jupyter|doctest|index|contents")
_ADMONITIONS = re.compile(
    r"prf:|note|tip|hint|warning|important|caution|attention|danger|error|admonition|seealso|exercise|solution|dropdown|"
    r"margin|sidebar|topic|card|tab-|grid|figure|epigraph|div|proof|theorem|lemma|definition|example|toggle|only|.*table"
)
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:.*\n)+|---\n(?:.*\n){0,20}?---\n")
_INLINE_END = re.compile(r"\\.|[{}$]|\n[ \t>]*\n|\n[ \t]*(?:```|#{1,6} )", re.DOTALL)
_DISPLAY_END = re.compile(r"\\[\\$]|\$\$|\n[ \t]*(?:```|#{1,6} )")
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_BOXED = re.compile(r"\\(?:text\w*|mbox|math\w+|operatorname|label|tag|intertext)\*?\s*\{(?:[^{}]|\{[^{}]*\})*\}|%.*")
_WORDS = re.compile(r"(?<![\\\w])[a-zA-Z]{2,}[,.]? [a-zA-Z]{3,}\b(?![({_^])")
_SENTENCE = re.compile(r"(?<![\\\w])(?:[a-zA-Z]{2,}[,.]? ){3}|^[A-Z][a-z]+(?: [a-z]+)*[,:.]?$", re.MULTILINE)
_LISTED = re.compile(r"[ \t]*(?:[-*+:]|\d+[.)]|\(?[a-z]\)|!!!|\?\?\?|===|\[\^\w+\]:)\s|[ \t]*<")


def read_markdown(source: Source, collector: Collector, dialect: Dialect) -> None:
    _File(source, collector, dialect).read()


class _File:
    def __init__(self, source: Source, collector: Collector, dialect: Dialect) -> None:
        self._source = source
        self._text = source.text.replace("\u00a0", " ")
        self._collector = collector
        self._prose: list[str] = []
        self._prose_start = 0
        self._blocks: list[tuple[str, str]] = []
        """The fence and the name of each open admonition."""
        self._absent: set[str] = set()
        """Closing marks that the rest of the text is known to lack."""
        self._dialect = dialect
        self._percent_comments = dialect.percent_comments or self._text.startswith("%%latex")

    def read(self) -> None:
        at = 0
        if front := _FRONT_MATTER.match(self._text):
            headers = header_macros(front[1], Path(self._source.file).parent)
            self._collector.macros = self._collector.macros.merge(headers).merge(configured_macros(front[1]))
            at = self._prose_start = front.end()
        while event := _EVENT.search(self._text, at):
            self._prose.append(self._text[at : event.start()])
            at = getattr(self, f"_on_{event.lastgroup}")(event)
        self._prose += [self._text[at:], "\n\n"]
        self._flush(len(self._text))

    def _flush(self, resume: int) -> None:
        text = re.sub(r"\*+|(?<!\w)_+|_+(?!\w)|^[ \t]*>+", "", "".join(self._prose), flags=re.MULTILINE)
        self._collector.prose(self._source, self._prose_start, text)
        self._prose, self._prose_start = [], resume

    def _emit(self, piece: Block | Comment | Fault | Heading, resume: int) -> int:
        self._flush(resume)
        self._collector.add(piece)
        return resume

    def _literal(self, event: re.Match[str]) -> int:
        self._prose.append(event[0])
        return event.end()

    def _unclosed(self, event: re.Match[str], what: str) -> int:
        fault = Fault(self._source, event.start(), "unclosed-environment", f"this {what} is never closed")
        return self._emit(fault, event.end())

    def _find(self, closer: str, at: int) -> int:
        found = -1 if closer in self._absent else self._text.find(closer, at)
        if found < 0:
            self._absent.add(closer)
        return found

    def _line_end(self, at: int) -> int:
        end = self._text.find("\n", at)
        return len(self._text) if end < 0 else end

    def _line_before(self, at: int) -> str:
        return self._text[max(at - 200, 0) : at].rpartition("\n")[2]

    def _formula(self, start: int, end: int, resume: int, display: bool) -> int:
        self._flush(resume)
        latex = unescaped(
            self._text[start : min(end, start + 2 * MAX_BYTES)], self._line_before(start - 1).lstrip().startswith(">")
        )
        for comment in re.finditer(r"(?<!\\)%[ \t%]*(eqverify.*)", latex):
            self._collector.add(Comment(self._source, start + comment.start(), comment[1].strip()))
            latex = latex.replace(comment[0], blanked(comment[0]), 1)
        self._collector.formula(self._source, start, latex, display)
        return resume

    def _on_fence(self, event: re.Match[str]) -> int:
        marks, info = event["marks"], event["info"].strip()
        start = min(event.end() + 1, len(self._text))
        self._prose.append("\n\n")
        if not info and self._blocks and marks.startswith(self._blocks[-1][0]):
            return self._emit(Block(self._source, event.start(), self._blocks.pop()[1], False), start)
        directive = re.match(r"\{([\w:-]+)\}", info)
        name = directive[1] if directive else info
        if name == "include" and directive:
            self._include(event, info[directive.end() :].strip())
        elif (directive and _ADMONITIONS.match(name)) or (marks[0] == ":" and not _NOT_PROSE.match(name)):
            label = re.search(r"[A-Za-z]+", name.removeprefix("prf:").replace("callout-", ""))
            self._blocks.append((marks, label[0] if label else "div"))
            options = _OPTIONS.match(self._text, start)
            block = Block(self._source, event.start(), self._blocks[-1][1], True)
            return self._emit(block, options.end() if options else start)
        pattern = re.compile(rf"^[ \t>]*+{re.escape(marks)}{re.escape(marks[0])}*[ \t]*$", re.MULTILINE)
        closing = None if marks in self._absent else pattern.search(self._text, start)
        if closing is None:
            self._absent.add(marks)
            return self._unclosed(event, f"{marks} block")
        if name == "math":
            return self._math_block(event, start, closing)
        if name in ("{=latex}", "{=tex}", "{=html}") or info.startswith("{raw}"):
            self._definitions(start, closing.start())
        return closing.end()

    def _math_block(self, event: re.Match[str], start: int, closing: re.Match[str]) -> int:
        """In MyST, options may come first, and a blank line parts two equations."""
        if event["info"].strip() not in ("math", "{math}"):
            start = event.start("info") + event["info"].index("}") + 1
        options = _OPTIONS.match(self._text, start)
        start = options.end() if options else start
        end = max(start, closing.start())
        if "{" in event["info"] and r"\begin" not in self._text[start:end]:
            while (gap := _BLANK_LINE.search(self._text, start, end)) and "=" in self._text[start : gap.start()]:
                start = self._formula(start, gap.start(), gap.end(), display=True)
        return self._formula(start, end, closing.end(), display=True)

    def _definitions(self, start: int, end: int) -> None:
        text = self._text[start:end]
        self._collector.macros = self._collector.macros.merge(configured_macros(text))

    def _on_heading(self, event: re.Match[str]) -> int:
        end = self._line_end(event.end())
        title = self._text[event.end() : end].strip(" #\t")
        self._emit(Heading(self._source, event.start(), title, len(event["hashes"])), end)
        # The formulas of a title are formulas too.
        return event.end() if "$" in title else end

    def _on_underlined(self, event: re.Match[str]) -> int:
        return self._emit(Heading(self._source, event.start(), event["title"], 1 + ("-" in event["rule"])), event.end())

    def _on_indented(self, event: re.Match[str]) -> int:
        """Indented lines are code, unless they go on with an item of a list."""
        lines = self._text[max(event.start() - 5000, 0) : event.start()].split("\n")
        margins = [line for line in lines if line.strip() and not line.startswith(("    ", "\t"))]
        listed = bool(margins) and (margins[-1][0] == " " or any(map(_LISTED.match, margins[-1:])))
        paragraph = self._text[max(event.start() - 5000, 0) : event.start()].rstrip().rpartition("\n\n")[2]
        if listed or self._blocks or _LISTED.match(paragraph) or _LISTED.match(self._text, event.end()):
            return self._literal(event)
        end = re.compile(r"\n(?! {4}|\t|[ \t]*\n)|\Z").search(self._text, event.end())
        return end.start() if end else len(self._text)

    def _on_remark(self, event: re.Match[str]) -> int:
        if "eqverify" not in event[0]:
            if self._percent_comments or not event[0].lstrip().startswith("%"):
                return event.end()
            return self._text.index("%", event.start()) + 1
        text = event[0][event[0].index("eqverify") :].rstrip()
        closed = event[0].lstrip().startswith("[") and text.endswith((")", '"'))
        return self._emit(Comment(self._source, event.start(), text[:-1] if closed else text), event.end())

    def _on_item(self, event: re.Match[str]) -> int:
        self._prose.append("\n\n")
        return event.end()

    def _on_hidden(self, event: re.Match[str]) -> int:
        closer = f"</{event['tag']}>" if event["tag"] else f"end{event['liquid']}" if event["liquid"] else "-->"
        end = self._find(closer, event.end())
        if end < 0:
            return self._unclosed(event, event[0]) if closer == "-->" else event.end()
        inside, resume = self._text[event.end() : end], end + len(closer)
        if event["tag"] == "script" and "math/tex" in event[0]:
            return self._formula(event.end(), end, resume, display="display" in event[0])
        if event["tag"] == "script":
            self._definitions(event.end(), end)
        elif not event["tag"] and "eqverify" in inside.lower():
            self._emit(Comment(self._source, event.start(), inside.strip()), resume)
        return resume

    def _on_include(self, event: re.Match[str]) -> int:
        self._include(event, event["file"].strip("\"'"))
        return event.end()

    def _include(self, event: re.Match[str], name: str) -> None:
        self._flush(event.end())
        collector = self._collector
        if path := first_file([Path(self._source.file).parent / name.lstrip("/")]):
            collector.include(
                self._source, event.start(), path, lambda part: read_markdown(part, collector, self._dialect)
            )
        else:
            collector.add(Fault(self._source, event.start(), "missing-include", f"the included file {name} is missing"))

    def _on_markup(self, event: re.Match[str]) -> int:
        self._prose.append("]" * event[0].startswith("]"))
        return event.end()

    def _on_code(self, event: re.Match[str]) -> int:
        closer = re.compile(rf"(?<!`){event['ticks'][:50]}(?!`)|\n[ \t]*\n").search(
            self._text, event.end(), event.end() + 5000
        )
        if closer is None or not closer[0].strip():
            return self._literal(event)
        if event["role"] in ("{math}", ":math:"):
            return self._formula(event.end(), closer.start(), closer.end(), display=False)
        if event["role"] == "$" and self._text.startswith("$", closer.end()):
            return self._formula(event.end(), closer.start(), closer.end() + 1, display=False)
        return closer.end()

    def _on_leanpub(self, event: re.Match[str]) -> int:
        end = self._find("{/$$}", event.end())
        if end < 0:
            return self._unclosed(event, event[0])
        resume = end + len("{/$$}")
        alone = not (self._line_before(event.start()) + self._text[resume : self._line_end(resume)]).strip()
        return self._formula(event.end(), end, resume, display=alone)

    def _on_dollar(self, event: re.Match[str]) -> int:
        return self._double_dollar(event) if event[0] == "$$" else self._single_dollar(event)

    def _double_dollar(self, event: re.Match[str]) -> int:
        start = event.end()
        closer = next((sign for sign in _DISPLAY_END.finditer(self._text, start) if sign[0][0] != "\\"), None)
        if closer is None or closer[0] != "$$":
            return self._unclosed(event, "$$")
        latex = self._text[start : closer.start()]
        # With one `$$` left out, the next would seem to close it, and prose would seem to be mathematics.
        gap = _BLANK_LINE.search(latex)
        if gap and _SENTENCE.search(_BOXED.sub("", latex[gap.end() : MAX_BYTES])):
            return self._unclosed(event, "$$")
        starts_line = not self._line_before(event.start()).strip(" \t>")
        ends_line = not self._text[closer.end() : closer.end() + 80].partition("\n")[0].strip(" \t.,")
        # A line break may fall inside an inline formula, but not at its ends, and not between rows.
        laid_out = "\n" in latex and (starts_line or r"\\" in latex or latex.strip(" \t") != latex.strip())
        display = (starts_line and ends_line) or laid_out or not self._dialect.inline_doubles
        return self._formula(start, closer.start(), closer.end(), display)

    def _single_dollar(self, event: re.Match[str]) -> int:
        start, level = event.end(), 0
        for sign in _INLINE_END.finditer(self._text, start, start + 2 * MAX_BYTES):
            level += (sign[0] == "{") - (sign[0] == "}")
            if sign[0][0] == "\n":
                break
            if sign[0] == "$" and not (level > 0 and re.search(r"\\text\w*\{[^{}]*$", self._line_before(sign.start()))):
                if _is_mathematics(self._text[start : sign.start()], self._text[sign.end() : sign.end() + 1]):
                    return self._formula(start, sign.start(), sign.end(), display=False)
                break
        else:
            end = self._find("$", start)
            if end - start > MAX_BYTES and " " not in self._text[start : start + 2] and level >= 0:
                return self._formula(start, end, end + 1, display=False)
        return self._literal(event)

    def _on_bracket(self, event: re.Match[str]) -> int:
        r"""`\[` and `\(` are also how Markdown escapes a bracket, so the inside must look like mathematics."""
        closer = event[0].replace("(", ")").replace("[", "]")
        end = self._text.find(closer, event.end(), event.end() + 5000)
        latex = self._text[event.end() : max(end, 0)]
        if end < 0 or event[0] in latex.replace("\\\\[", "") or _SENTENCE.search(_BOXED.sub("", latex)):
            return self._literal(event)
        if "[" in event[0] and not re.search(r"[\\=^_<>+]|^\n", latex):
            return self._literal(event)
        return self._formula(event.end(), end, end + len(closer), display="[" in event[0])

    def _on_environment(self, event: re.Match[str]) -> int:
        name = event["name"].removesuffix("*")
        if name not in DISPLAYS and name not in MATRICES and name not in CASES:
            return event.end()
        end = environment_end(self._text, event.end(), event["name"])
        return self._formula(event.start(), end, end, display=True) if end else self._unclosed(event, event[0])

    def _on_definition(self, event: re.Match[str]) -> int:
        self._flush(event.end())
        return self._collector.define(self._source, 0, self._text, event)

    def _on_escape(self, event: re.Match[str]) -> int:
        self._prose.append(event[0][1])
        return event.end()


def _is_mathematics(inside: str, following: str) -> bool:
    """Whether the text between two dollars is a formula, rather than what stands between two prices."""
    if not inside.strip() or (following.isdigit() and not re.search(r"\\[a-zA-Z]", inside)):
        return False
    if following.isupper() and re.match(r"[A-Z_]{3}", inside) and "\\" not in inside:  # $HOME/$USER
        return False
    signs = bool(re.search(r"[\\=^_<>]", inside))
    if inside == inside.strip():
        return signs or not _WORDS.search(inside)
    price_or_variable = not signs and re.match(r"\d|[A-Z]{3}", inside)
    return not price_or_variable and not _WORDS.search(_BOXED.sub("", inside))
