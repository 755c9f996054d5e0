"""The text inside a block: formulas between their many delimiters, and the prose around them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate

from ....errors import InputError
from ....latex.limits import MAX_BYTES
from ....latex.vocabulary import ENVIRONMENTS
from ..collector import LONGEST_FORMULA, Collector
from ..numbering import Numbering
from ..pieces import Citation, Comment, Fault, Piece, Source, Tag
from ..scanning import DISPLAYS, NESTING, blanked, seems_mathematical
from .definitions import DEFINER, define
from .dialects import Dialect
from .escapes import uncommented, unescaped
from .site import take_script

_CITED = r"\\(?:eq|c)?ref\{(?P<cited>[^{}]{1,200})\}"
_EVENT = re.compile(
    rf"""(?P<colons>^[ \t>]{{0,40}}+(?P<marks>:{{3,}}+)(?P<info>.*))
      | (?P<remark>^[ \t]*+(?:%|\[(?://|comment)\]:[ \t]*(?:\#|<>)).*)
      | (?=[<{{\]h:$`\\@])(?:
        (?P<hidden><!--|<(?P<tag>pre|code|script|style|samp)\b[^>]{{0,500}}>
            |\{{%-?[ ]*(?P<liquid>highlight|comment)\b[^\n%]{{0,200}}%\}})
      | (?P<include>\{{\{{<[ ]*include[ ]+(?P<file>[^\n>]{{1,500}}?)[ ]*>\}}\}})
      | (?P<tagged>\{{\$\$\}}|(?:\{{%-?|\{{\{{<)[ ]*(?:math|m|katex|latex)\b[^\n%>]{{0,50}}(?:%\}}|>\}}\}})
            |<d-math\b[^>]{{0,50}}>)
      | (?P<target>\]\((?:<[^<>\\\n]{{0,2000}}>|(?!<)[^\s()]{{0,2000}})\))
      | (?P<markup></?[a-zA-Z][a-zA-Z0-9]*(?:[ ][^<>$\n]{{0,2000}})?/?>|https?://[^\s$]+
            |\{{%[^\n%]{{0,500}}%\}})
      | (?P<code>(?P<role>\{{[\w:-]{{1,30}}\}}|:\w{{1,30}}:|\$)?(?P<ticks>`+))
      | (?P<dollar>\$\$?)
      | (?P<bracket>\\\\?[(\[])
      | (?P<environment>\\begin\s?\{{(?P<name>[a-zA-Z]+\*?)\}})
      | (?P<citation>{_CITED}|(?<!\w)@(?P<crossed>(?:eq|thm|lem|cor|prp|def)-[\w-]+)|\\@ref\((?P<bookdown>[\w:/-]+)\))
      | (?P<definition>{DEFINER.pattern})
      | (?P<escape>\\[\\$`]))""",
    re.VERBOSE | re.MULTILINE,
)
_CLOSING_TAG = re.compile(
    r"\{/\$\$\}|\{%-? *(?:end(?:math|katex|latex)|em) *-?%\}|\{\{< */(?:math|katex|latex) *>\}\}|</d-math>"
)
_DELIMITED = re.compile(r"\s*(?:\$|\\\\?[(\[])")
_REFERRING = ("eq", "ref", "numref", "eqref", "prf:ref")
_TRAILING_LABEL = re.compile(
    r"[ \t]*(?:\{#([\w:.-]+)[^{}\n]*\}|\(([\w:.-]+)\)(?=[ \t]*(?:\n|\Z)))|\s*:eqlabel:`([^`\n]+)`"
)
_BOOKDOWN_LABEL = re.compile(r"\(\\?#(eq:[\w:/-]+)\)")
_ONLY_CITED = re.compile(rf"[\s(]*{_CITED}[\s)]*")
_MARKS = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)|^(?:[ \t]*(?:>|[-+] |\d{1,3}[.)] ))+", re.MULTILINE)
_AFTER_WORD = re.compile(r"[\s.,;:)/]")
_BEFORE_WORD = re.compile(r"[\s(]\$[^\s.,;:)]")
_DIFFERENTIAL = re.compile(r"\bd[a-zA-Z]\b")
_INLINE_END = re.compile(r"\\.|[{}$]|\n[ \t>]*\n|\n[ \t]*(?:```|#{1,6} )", re.DOTALL)
_DISPLAY_END = re.compile(r"\\[\\$]|\$\$|\n[ \t]*(?:```|#{1,6} )")
BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_BOXED = re.compile(r"\\(?:text\w*|mbox|math\w+|operatorname|label|tag|intertext)\*?\s*\{(?:[^{}]|\{[^{}]*\})*\}|%.*")
_WORDS = re.compile(r"(?<![\\\w])[a-zA-Z]{2,}[,.]? [a-zA-Z]{3,}\b(?![({_^])")
_SENTENCE = re.compile(r"(?<![\\\w])(?:[a-zA-Z]{2,}[,.]? ){3}|^[A-Z][a-z]+(?: [a-z]+)*[,:.]?$", re.MULTILINE)


class Inline:
    """Each kind of `_EVENT` has a method `on_KIND`, which gives the offset at which to go on."""

    def __init__(self, source: Source, collector: Collector, dialect: Dialect) -> None:
        self.source, self.collector, self.dialect = source, collector, dialect
        self.text = source.text.replace("\u00a0", " ")
        self.at = 0
        self._stop = 0
        """The end of the block that is being read. Only a display or a comment can outlast it."""
        self._html_until = 0
        """The end of the latest block of HTML, in which a backtick starts no code."""
        self._prose: list[str] = []
        self._prose_start = 0
        self._loose: int | None = None
        """Where the prose so far first seems to be mathematics."""
        self._is_recovering = False
        self._absent: set[str] = set()
        """Closing marks that the rest of the text is known to lack."""
        self._percent_comments = dialect.percent_comments or self.text.startswith("%%latex")

    def scan(self, stop: int) -> None:
        """Read on to this offset, or past it."""
        self._stop = stop
        while self.at < stop:
            event = _EVENT.search(self.text, self.at, stop)
            words = self.text[self.at : event.start() if event else stop]
            if "\\" in words and self._loose is None and not self._is_recovering and seems_mathematical(words):
                self._loose = self.at + words.index("\\")
            self.say(words)
            self.at = getattr(self, f"on_{event.lastgroup}")(event) if event else stop
        self._is_recovering &= not self.text[stop - 2 : stop].isspace()

    def skip(self, to: int) -> None:
        self.at = max(self.at, to)
        self._prose_start = self._prose_start if self._prose else self.at

    def say(self, words: str) -> None:
        self._prose += [words] * bool(words)

    def flush(self, resume: int) -> None:
        if self._loose is not None:
            message = "this seems to be mathematics, but it stands between no known delimiters, so it was not read"
            self.collector.fault(self.source, self._loose, "not-read", message)
        self.collector.prose(self.source, self._prose_start, _MARKS.sub("", "".join(self._prose)))
        self._prose, self._prose_start, self._loose = [], resume, None

    def emit(self, piece: Piece, resume: int) -> int:
        self.flush(resume)
        self.collector.pieces.append(piece)
        return resume

    def _literal(self, event: re.Match[str]) -> int:
        self.say(event[0])
        return event.end()

    def unclosed(self, event: re.Match[str], what: str) -> int:
        self._is_recovering = True
        fault = Fault(self.source, event.start(), "unclosed-environment", f"this {what} is never closed")
        return self.emit(fault, event.end())

    def find(self, closer: str, at: int) -> int:
        found = -1 if closer in self._absent else self.text.find(closer, at)
        if found < 0:
            self._absent.add(closer)
        return found

    def line_end(self, at: int) -> int:
        end = self.text.find("\n", at)
        return len(self.text) if end < 0 else end

    def _line_before(self, at: int) -> str:
        return self.text[max(at - 200, 0) : at].rpartition("\n")[2]

    def _near(self, event: re.Match[str]) -> int:
        return min(self._stop, event.end() + 5000)

    def formula(self, start: int, end: int, resume: int, display: bool, labels: Sequence[str] = ()) -> int:
        self.flush(resume)
        quoted = self._line_before(start - 1).lstrip().startswith(">")
        latex = unescaped(self.text[start : min(end, start + LONGEST_FORMULA)], quoted)
        if cited := _ONLY_CITED.fullmatch(latex):
            return self.emit(Citation(self.source, start, (cited["cited"],)), resume)
        for comment in re.finditer(r"(?<!\\)%[ \t%]*(eqverify.*)", latex):
            self.collector.pieces.append(Comment(self.source, start + comment.start(), comment[1].strip()))
            latex = latex.replace(comment[0], blanked(comment[0]), 1)
        latex = uncommented(latex)
        while len(latex) < LONGEST_FORMULA and (command := DEFINER.search(latex)):
            after = self._define(latex, command, start)
            latex = latex[: command.start()] + blanked(latex[command.start() : after]) + latex[after:]
        tags = [Tag(0, len(latex), "", tuple(labels))] * bool(labels)
        for label in _BOOKDOWN_LABEL.finditer(latex):
            tags.append(Tag(tags[-1].end if tags else 0, label.end(), "", (label[1],)))
        latex = _BOOKDOWN_LABEL.sub(lambda label: blanked(label[0]), latex)
        tags += Numbering().tags(latex) if display else ()
        self.collector.formula(self.source, start, latex, display, tuple(tags))
        return resume

    def _define(self, text: str, command: re.Match[str], offset: int) -> int:
        """Carry out a definition in a text that is at `offset` in the file, and give its end."""
        try:
            return define(text, command.start(), self.collector.table)
        except InputError as error:
            self.collector.fault(self.source, offset + command.start(), "bad-macro", error.message)
            return command.end()

    def on_remark(self, event: re.Match[str]) -> int:
        if "eqverify" not in event[0]:
            if self._percent_comments or not event[0].lstrip().startswith("%"):
                return event.end()
            return self.text.index("%", event.start()) + 1
        text = event[0][event[0].index("eqverify") :].rstrip()
        closed = event[0].lstrip().startswith("[") and text.endswith((")", '"'))
        return self.emit(Comment(self.source, event.start(), text[:-1] if closed else text), event.end())

    def on_hidden(self, event: re.Match[str]) -> int:
        closer = f"</{event['tag']}>" if event["tag"] else f"end{event['liquid']}" if event["liquid"] else "-->"
        end = self.find(closer, event.end())
        if end < 0:
            return self.unclosed(event, event[0]) if closer == "-->" else event.end()
        inside, resume = self.text[event.end() : end], end + len(closer)
        if event["tag"] == "script" and "math/tex" in event[0]:
            return self.formula(event.end(), end, resume, display="display" in event[0])
        if event["tag"] == "script":
            take_script(inside, self.collector.table)
        elif not event["tag"] and "eqverify" in inside.lower():
            self.emit(Comment(self.source, event.start(), inside.strip()), resume)
        return resume

    def on_markup(self, event: re.Match[str]) -> int:
        return event.end()

    def on_target(self, event: re.Match[str]) -> int:
        """It is a link's only if a bracket is open."""
        brackets = re.findall(r"\\.|[\[\]]", self.text[max(event.start() - 1000, 0) : event.start()])
        is_link = max(accumulate((sign == "[") - (sign == "]") for sign in reversed(brackets)), default=0) > 0
        self.say("]")
        return event.end() if is_link else event.start() + 1

    def on_code(self, event: re.Match[str]) -> int:
        closer = re.compile(rf"(?<!`){event['ticks'][:50]}(?!`)").search(self.text, event.end(), self._near(event))
        if closer is None or (event.start() < self._html_until and not event["role"]):
            return self._literal(event)
        role, inside = (event["role"] or "").strip("{}:"), self.text[event.end() : closer.start()]
        if role == "math":
            return self.formula(event.end(), closer.start(), closer.end(), display=False)
        if role == "$" and self.text.startswith("$", closer.end()):
            return self.formula(event.end(), closer.start(), closer.end() + 1, display=False)
        if role in _REFERRING:
            label = inside.rpartition("<")[2].removesuffix(">")
            return self.emit(Citation(self.source, event.start(), (label,)), closer.end())
        return closer.end()

    def on_citation(self, event: re.Match[str]) -> int:
        label = event["cited"] or event["crossed"] or event["bookdown"]
        return self.emit(Citation(self.source, event.start(), (label,)), event.end())

    def on_tagged(self, event: re.Match[str]) -> int:
        """A formula between two tags of Leanpub, Liquid, Hugo or Distill. The tags may only guard its delimiters."""
        closer = _CLOSING_TAG.search(self.text, event.end(), event.end() + 2 * MAX_BYTES)
        if closer is None:
            return event.end() if "<" in event[0] else self.unclosed(event, event[0])
        if _DELIMITED.match(self.text, event.end()):
            return event.end()
        alone = not (self._line_before(event.start()) + self.text[closer.end() : self.line_end(closer.end())]).strip()
        return self.formula(
            event.end(), closer.start(), closer.end(), alone or bool(re.search("display|block", event[0]))
        )

    def on_dollar(self, event: re.Match[str]) -> int:
        return self._double_dollar(event) if event[0] == "$$" else self._single_dollar(event)

    def _double_dollar(self, event: re.Match[str]) -> int:
        start = event.end()
        closer = next((sign for sign in _DISPLAY_END.finditer(self.text, start) if sign[0][0] != "\\"), None)
        if closer is None or closer[0] != "$$":
            return self.unclosed(event, "$$")
        latex = self.text[start : closer.start()]
        # With one `$$` left out, the next would seem to close it, and prose would seem to be mathematics.
        gap = BLANK_LINE.search(latex)
        if gap and _is_sentence(latex[gap.end() : MAX_BYTES]):
            return self.unclosed(event, "$$")
        starts_line = not self._line_before(event.start()).strip(" \t>")
        ends_line = not self.text[closer.end() : closer.end() + 80].partition("\n")[0].strip(" \t.,")
        # A line break may fall inside an inline formula, but not at its ends, and not between rows.
        laid_out = "\n" in latex and (starts_line or r"\\" in latex or latex.strip(" \t") != latex.strip())
        display = (starts_line and ends_line) or laid_out or not self.dialect.inline_doubles
        label = _TRAILING_LABEL.match(self.text, closer.end()) if display else None
        labels = [name for name in label.groups() if name] if label else []
        return self.formula(start, closer.start(), (label or closer).end(), display, labels)

    def _single_dollar(self, event: re.Match[str]) -> int:
        start, level = event.end(), 0
        for sign in _INLINE_END.finditer(self.text, start, min(self._stop + 2000, start + 2 * MAX_BYTES)):
            level += (sign[0] == "{") - (sign[0] == "}")
            if sign[0][0] == "\n":
                break
            if sign[0] == "$" and not (level > 0 and re.search(r"\\text\w*\{[^{}]*$", self._line_before(sign.start()))):
                inside, following = self.text[start : sign.start()], self.text[sign.end() : sign.end() + 1]
                crosses = sign.start() > self._stop and r"\begin" not in inside
                if (
                    _is_mathematics(inside, following)
                    and not crosses
                    and not self._is_stray(event.start(), sign.start())
                ):
                    return self.formula(start, sign.start(), sign.end(), display=False)
                break
        else:
            end = self.find("$", start)
            if end - start > MAX_BYTES and " " not in self.text[start : start + 2] and level >= 0:
                return self.formula(start, end, end + 1, display=False)
        return self._literal(event)

    def _is_stray(self, opener: int, closer: int) -> bool:
        """Whether the first dollar is a currency's sign, since it looks like an end and the second like a start."""
        if not _AFTER_WORD.match(self.text, opener + 1) or not _BEFORE_WORD.match(self.text, closer - 1):
            return False
        rest = re.findall(r"\\.|\$", self.text[opener : min(self._stop, opener + 5000)])
        return self.text[opener - 1 : opener].isdigit() or rest.count("$") % 2 == 1

    def on_bracket(self, event: re.Match[str]) -> int:
        r"""`\[` and `\(` are also how Markdown escapes a bracket, so the inside must look like mathematics."""
        closer = event[0].replace("(", ")").replace("[", "]")
        end = self.text.find(closer, event.end(), event.end() + 5000)
        latex = self.text[event.end() : max(end, 0)]
        if end < 0 or event[0] in latex.replace("\\\\[", "") or _is_sentence(latex):
            return self._literal(event)
        if "[" in event[0] and not re.search(r"[\\=^_<>+]|^\n", latex):
            return self._literal(event)
        return self.formula(event.end(), end, end + len(closer), display="[" in event[0])

    def on_environment(self, event: re.Match[str]) -> int:
        written, name = event["name"], event["name"].removesuffix("*")
        if (
            name not in ENVIRONMENTS - {"subequations", "tabular"}
            and rf"\end{name}" not in self.collector.table.defined
        ):
            return event.end()
        level = 1
        for sign in re.compile(rf"\\(begin|end)\s*\{{{re.escape(written)}\}}").finditer(self.text, event.end()):
            level += 1 if sign[1] == "begin" else -1
            if not level:
                return self.formula(event.start(), sign.end(), sign.end(), display=True)
            if level > (1 if name in DISPLAYS - NESTING else 4):
                break
        return self.unclosed(event, event[0])

    def on_definition(self, event: re.Match[str]) -> int:
        self.flush(event.end())
        return self._define(self.text, event, 0)

    def on_escape(self, event: re.Match[str]) -> int:
        self.say(event[0][1])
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


def _is_sentence(latex: str) -> bool:
    return bool(_SENTENCE.search(_DIFFERENTIAL.sub("", _BOXED.sub("", latex))))
