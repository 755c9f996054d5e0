r"""`\begin` and `\end` in running text."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from ....latex.stream import supplied, texts
from ....latex.tokens import Token
from ..pieces import Block, Comment, Fault, Formula
from ..scanning import DISPLAYS, seems_mathematical
from . import formulas
from .formulas import ENDED
from .job import Job

_VERBATIM = re.compile(
    r"(?:[BL]?[vV]erbatim|verbatimtab|spverbatim|lstlisting|minted|comment|alltt|filecontents|pycode|pyblock|pyconsole|luacode|"
    r"sagesilent|sageblock|Sinput|Soutput|Shaded|tcblisting|thebibliography|CCSXML)\*?"
)
_DRAWINGS = re.compile(r"tikzpicture|pgfpicture|pspicture|picture|axis|asy|tikzcd|forest|circuitikz")
_TYPOGRAPHIC = re.compile(
    r"tiny|scriptsize|footnotesize|small|normalsize|large|center|subequations|dgroup\*?|linenomath\*?|widetext|spacing|fleqn|"
    r"adjustbox|minipage|sloppypar|samepage"
)
"""They change how a sentence looks, and do not end it."""
_FILLS_BOX = re.compile(r"\\setbox.{0,60}\\bgroup|\\begin \{lrbox\}")
_USES_BOX = re.compile(r"\\(?:use|un[hv])?(?:box|copy)(?![a-zA-Z])")
_GOES_ON = re.compile(r"^[^%\n]{0,500}?(?:\$|\\(?:\[|begin|input|include|subfile))", re.MULTILINE)
_ARGUMENTS = {"tabular": "om", "tabular*": "mom", "tabularx": "mom", "longtable": "om", "array": "om"}
_ARGUMENTS |= {"minipage": "ooom", "adjustbox": "m", "spacing": "m", "wrapfigure": "omom", "subfigure": "om"}


def begin(job: Job, token: Token) -> None:
    stream = job.stream
    name, tokens = stream.braced()
    if name == "document":
        _begin_document(job, token)
    elif name.removesuffix("*") in DISPLAYS:
        formulas.display(job, token, name, [token, *tokens])
    elif name in job.setup.hidden or _VERBATIM.fullmatch(name) or _DRAWINGS.fullmatch(name):
        _pass_over(job, token, name)
    elif _fills_unused_box(job, name):
        stream.environment(name, token)
    elif name == "restatable":
        _restatable(job, token)
    elif name:
        _open(job, token, name)


def _fills_unused_box(job: Job, name: str) -> bool:
    """Whether the author's environment sets its text in a box that nothing prints, as is done to hide solutions."""
    if rf"\end{name}" not in job.table.defined or not _FILLS_BOX.search(job.insight.spelt("\\" + name)):
        return False
    used = any(_USES_BOX.fullmatch(str(part)) for macro in job.table.defined.values() for part in macro.body)
    return not used and not any(_USES_BOX.search(file.stream.rest) for file in job.files)


def _open(job: Job, token: Token, name: str) -> None:
    stream, macro = job.stream, job.followed("\\" + name) if rf"\end{name}" in job.table.defined else None
    job.enter(name)
    unclosed = Fault(stream.source, token.start, "unclosed-environment", rf"this \begin{{{name}}} is never closed")
    job.unended[name].append(None if job.file.quiet or any(job.table.conditions) else unclosed)
    if name == "subequations":
        job.numbering.subequations(opens=True)
    if macro is None:
        stream.skip_arguments(token, _ARGUMENTS.get(name, ""))
    title = stream.optional(token) or [] if macro is None and not _TYPOGRAPHIC.fullmatch(name) else []
    _block(job, token, name, True, "".join(texts(title)))
    until = macro.parameters[-1].until if macro and macro.parameters else ()
    if until and until[0] != r"\end" and until[0].startswith(r"\end"):  # a copy ends as its original does
        body, end = stream.environment(name, token)
        stream.push([*supplied(token, "\\" + name), *body, *supplied(end, *until, ENDED + name)])
    elif macro:
        stream.push(supplied(token, "\\" + name))
    elif any(one.text[0] in "$\\" for one in title) and "=" not in texts(title)[: (*texts(title), "$").index("$")]:
        stream.push([*title, *supplied(token, r"\par")])


def _block(job: Job, token: Token, name: str, opens: bool, title: str = "") -> None:
    if not _TYPOGRAPHIC.fullmatch(name) and not job.insight.shows_display("\\" + name):
        job.say(token, "\n\n")
        printed = job.setup.theorems.get(name, name.removesuffix("*"))
        job.add(Block(job.stream.source, token.start, printed, opens, title))


def end(job: Job, token: Token) -> None:
    name, _ = job.stream.braced()
    if name == "document":
        _end_document(job, token)
    elif job.is_inside(name) and job.followed(rf"\end{name}") and job.followed("\\" + name):
        job.stream.push(supplied(token, rf"\end{name}", ENDED + name))
    elif job.unended.get(name):
        ended(job, token._replace(text=ENDED + name))


def ended(job: Job, token: Token) -> None:
    name = token.text.removeprefix(ENDED)
    if not job.unended.get(name):
        return
    job.flush()
    _block(job, token, name, False)
    job.unended[name].pop()
    job.leave(name)
    if name == "subequations":
        job.numbering.subequations(opens=False)


def _restatable(job: Job, token: Token) -> None:
    """A theorem of thm-restate. It is read where it is first stated."""
    title = job.stream.optional(token)
    kind = job.stream.word(token)
    job.stream.argument(token)
    job.setup.theorems["restatable"] = job.setup.theorems.get(kind, kind)
    job.stream.push([*supplied(token, "["), *title, *supplied(token, "]")] if title else [])
    _open(job, token, "restatable")


def _pass_over(job: Job, token: Token, name: str) -> None:
    r"""Skip text that is not TeX's to read. An author's environment may have opened it, and then that one ends it."""
    outer = job.environment if token.depth and not _DRAWINGS.fullmatch(name) else ""
    ends_outer = outer and rf"\end {{{name}}}" not in job.insight.spelt("\\" + outer) and job.followed("\\" + outer)
    text = job.stream.text_until(rf"\end{{{outer if ends_outer else name}}}")
    if text is None and token.depth and job.environment:
        text = job.stream.text_until(rf"\end{{{job.environment}}}")
    if text is None:
        job.fault(token, "unclosed-environment", rf"\begin{{{name}}} is never ended")
        job.stream.close()
    elif _DRAWINGS.fullmatch(name) and any(map(seems_mathematical, re.findall(r"\$([^$]*)\$", text))):
        job.fault(token, "not-read", f"the drawing {name} seems to hold mathematics, which was not read")


def _bare_verbatim(job: Job, token: Token) -> None:
    r"""`\comment` or `\verbatim`, in the opening code of an author's environment."""
    if token.depth and job.environment:
        job.stream.text_until(rf"\end{{{job.environment}}}")


def _bare_display(job: Job, token: Token) -> None:
    if token.depth:
        formulas.display(job, token, token.text[1:], [])


def _begin_document(job: Job, token: Token) -> None:
    """Nothing before it was printed."""
    if job.in_body:
        job.file.is_whole = len(job.files) > 1
        if job.file.is_whole:
            job.enter("document")
        return
    job.flush()
    job.in_body = True
    pieces, kept = job.collector.pieces, []
    for piece in pieces:
        if isinstance(piece, Comment) or (isinstance(piece, Fault) and piece.code in ("missing-include", "limit")):
            kept.append(piece)
        elif isinstance(piece, Formula) and piece.display and not piece.stretches:
            kept.append(Fault(piece.source, piece.start, "not-read", "a display in the preamble is not read"))
    pieces[:] = kept
    job.parts = {path: replace(part, pieces=slice(0), in_preamble=True) for path, part in job.parts.items()}
    for file in job.files:
        file.first_piece = len(pieces)
    job.unended.clear()
    job.stream.push(job.setup.at_begin)


def _end_document(job: Job, token: Token) -> None:
    if any(job.table.conditions):
        return
    if job.is_inside("document"):
        job.leave("document")
        if job.file.is_whole:
            job.stream.close()
        return
    if job.setup.at_end:
        code, job.setup.at_end = job.setup.at_end, []
        job.stream.push([*code, *supplied(token, r"\end", "{", *"document", "}")])
        return
    if any(_GOES_ON.search(file.stream.rest) for file in job.files[:-1]):
        job.fault(token, "not-read", "the document ends here, so what follows in the main file was not read")
    for file in job.files:
        file.stream.close()


def _hook(job: Job, token: Token) -> None:
    code = job.stream.argument(token)
    if job.in_body:
        job.stream.push(code)
    else:
        hook = job.setup.at_end if token.text == r"\AtEndDocument" else job.setup.at_begin
        hook += [one._replace(start=0, end=0, depth=one.depth or 1) for one in code if one.text[0] != "%"]


def _new_theorem(job: Job, token: Token) -> None:
    stream = job.stream
    stream.accept("*")
    options = "".join(texts(stream.optional(token) or ()))
    name = stream.word(token)
    if token.text == r"\declaretheorem":
        options += "".join(texts(stream.optional(token) or ()))
        printed = found[1] if (found := re.search(r"\b(?:name|title)\s*=\s*([^,]+)", options)) else name
    else:
        stream.optional(token)
        printed = stream.word(token)
        stream.optional(token)
    words = re.sub(r"\\[a-zA-Z]+|[{}]", "", printed).lower().split()
    job.setup.theorems[name] = " ".join(words) or name


def _hide(job: Job, token: Token) -> None:
    job.stream.optional(token)
    name = job.stream.word(token)
    if token.text.startswith((r"\include", r"\special")):
        job.setup.hidden.discard(name)
    elif not any(job.table.conditions) or "exclude" not in token.text:
        job.setup.hidden.add(name)
    if token.text == r"\lstnewenvironment":
        job.stream.skip_arguments(token, "oomm")


_HIDING = "lstnewenvironment DefineVerbatimEnvironment newtcblisting excludecomment excludeversion"
HANDLERS: dict[str, Callable[[Job, Token], None]] = {
    r"\begin": begin,
    r"\end": end,
    **dict.fromkeys((r"\comment", r"\verbatim", r"\Verbatim"), _bare_verbatim),
    **dict.fromkeys((f"\\{name}{star}" for name in DISPLAYS for star in ("", "*")), _bare_display),
    **dict.fromkeys((r"\AtBeginDocument", r"\AtEndPreamble", r"\AfterEndPreamble", r"\AtEndDocument"), _hook),
    **dict.fromkeys((r"\newtheorem", r"\spnewtheorem", r"\declaretheorem", r"\newmdtheoremenv"), _new_theorem),
    **dict.fromkeys(("\\" + name for name in _HIDING.split()), _hide),
    **dict.fromkeys((r"\includecomment", r"\includeversion", r"\specialcomment"), _hide),
}
