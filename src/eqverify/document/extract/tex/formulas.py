"""Finding where a formula ends, and putting its text together. Its macros are left for the parser to expand."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ....latex import vocabulary as v
from ....latex.conditions import TESTS
from ....latex.definitions import DEFINERS
from ....latex.expansion import ACTION
from ....latex.notations import HINT
from ....latex.stream import supplied
from ....latex.tokens import Token
from ..collector import LONGEST_FORMULA
from ..pieces import Source, Stretch
from ..scanning import DISPLAYS, NESTING, blanked
from .includes import input_file
from .job import Job

ENDED = "\\ended "
"""Starts the token that follows the closing code of an author's environment. No source can spell it."""

_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_NEVER_INSIDE = frozenset({r"\chapter", r"\section", r"\subsection", r"\item"})
_WIDEST_GAP = 5000
_STATES = re.compile(r"[=<>]|\\[lg]eq?\b")


@dataclass
class _Draft:
    opener: Token
    closer: str
    """A sign, or the name of an environment."""
    tokens: list[tuple[Source, Token]] = field(default_factory=list)
    comments: list[Token] = field(default_factory=list)
    length: int = 0
    level: int = 0
    nested: list[str] = field(default_factory=list)
    undecided: int = 0
    """How many conditionals are open that are left for the parser to refuse."""
    inner: int = 0
    r"""How many `\(` are open inside it."""
    first_dollar: int | None = None
    ending: list[Token] = field(default_factory=list)

    def take(self, job: Job, *tokens: Token) -> None:
        source = job.stream.source
        for token in tokens:
            self.tokens.append((source, token))
            self.length += len(token.text)


def delimited(job: Job, token: Token) -> None:
    sign = "$$" if token.text == "$" == job.stream.ahead().text else token.text
    if sign == "$$":
        job.stream.raw()
    _read(job, _Draft(token, _CLOSERS[sign]), sign, display=sign in ("$$", r"\["))


def ensured(job: Job, token: Token) -> None:
    if job.stream.follows("$"):
        return
    job.stream.push([*job.stream.argument(token), *supplied(token, ENDED)])
    _read(job, _Draft(token, ENDED), token.text, display=False)


def display(job: Job, token: Token, name: str, opening: list[Token]) -> None:
    r"""The environment `name`, whose `\begin` and name are the tokens of `opening`."""
    _read(job, _Draft(token, name), rf"\begin{{{name}}}", name != "math", opening)


def _read(job: Job, draft: _Draft, shown: str, display: bool, opening: list[Token] | None = None) -> None:
    if job.file.quiet:
        job.file.has_formulas = True
        return
    job.flush()
    home, depth = job.stream, len(job.files)
    job.enter("$")
    home.in_formula = True
    try:
        closed = _scan(job, draft, depth)
        home.in_formula = False
        while len(job.files) > depth:
            job.close()
        if not closed and draft.first_dollar is not None:  # it was a brace that was never closed
            home.restore([token for _, token in draft.tokens[draft.first_dollar + 1 :]])
            draft.tokens[draft.first_dollar :], closed = [], True
        for comment in draft.comments:
            job.comment(comment)
        if closed:
            _emit(job, draft, display, opening)
            return
        job.fault(draft.opener, "unclosed-environment", f"this {shown} is never closed")
        job.is_recovering = True
        home.restore([token for source, token in draft.tokens if source is home.source])
    finally:
        home.in_formula = False
        job.leave("$")


def _scan(job: Job, draft: _Draft, depth: int) -> bool:
    """Take the formula's tokens. Whether its end was found."""
    stream = job.stream
    while True:
        if draft.length > LONGEST_FORMULA:
            return _skip_rest(job, draft)
        token = stream.chunk()
        text = token.text
        verdict = None
        if not text:
            if len(job.files) == depth:
                return False
            job.close()
            stream = job.stream
        elif text[0] == "\\":
            verdict = _command(job, draft, token)
            stream = job.stream
        elif text == "$" and draft.closer in ("$", "$$"):
            verdict = _dollar(job, draft, token)
        elif text[0] == "%":
            draft.comments.append(token)
        else:
            draft.level += (text == "{") - (text == "}")
            draft.take(job, token)
        if verdict is not None:
            return verdict


def _skip_rest(job: Job, draft: _Draft) -> bool:
    """Pass over the rest of a formula that is too long to be read."""
    closer = draft.closer if draft.closer[0] in "$\\" else rf"\end{{{draft.closer}}}"
    if job.stream.text_until(closer) is None:
        return False
    if not job.stream.verbatim(re.compile(re.escape(closer))):
        job.stream.raw()
    return True


def _dollar(job: Job, draft: _Draft, token: Token) -> bool | None:
    if draft.closer == "$$" and job.stream.ahead().text == "$":
        job.stream.raw()
        return True
    if draft.closer == "$" and draft.level <= 0:
        return True
    if draft.closer == "$" and draft.first_dollar is None:
        draft.first_dollar = len(draft.tokens)
        # Only in a box can a dollar open more mathematics.
        if not any(_may_be_box(job, one.text) for _, one in draft.tokens):
            return True
    draft.take(job, token)
    return None


def _may_be_box(job: Job, name: str) -> bool:
    return name in v.TEXT_BOXES or (name[0] == "\\" and (name not in v.KNOWN_COMMANDS or name in job.table.defined))


def _command(job: Job, draft: _Draft, token: Token) -> bool | None:
    """Act on a command inside a formula. True if it closes it, False if it shows that nothing will."""
    stream, name = job.stream, token.text
    own = job.table.defined.get(name) if token.depth >= 0 else None
    if name in (r"\begin", r"\end"):
        return _environment(job, draft, token)
    if own and not own.primitive:
        if job.insight.may_end_formula(name) and not stream.is_exhausted:
            stream.push(stream.expansion(token, own))
        else:
            draft.take(job, token)
        return None
    meant = stream.meant(token)
    if (
        draft.closer == r"\)" and (meant == r"\(" or (meant == r"\)" and draft.inner)) and draft.level > 0
    ):  # in a text box
        draft.inner += (meant == r"\(") - (meant == r"\)")
        draft.take(job, token)
        return None
    if meant == draft.closer or meant.removesuffix("*") == rf"\end{draft.closer.removesuffix('*')}":
        return True
    brief = draft.closer in _CLOSERS.values()
    if name.startswith(ENDED) or meant in _NEVER_INSIDE or (brief and _ends_paragraph(job, draft, token)):
        stream.push([token])
        return False
    if meant in DEFINERS:
        DEFINERS[meant](stream, token)
    elif meant == r"\input":
        input_file(job, token, in_formula=True)
    elif meant in (r"\else", r"\or", r"\fi") and (draft.undecided or not job.table.conditions):
        draft.undecided -= meant == r"\fi" and draft.undecided > 0
        draft.take(job, token)
    elif meant in (r"\else", r"\or", r"\fi"):
        stream.expansion(token._replace(text=meant), ACTION)
    elif meant.startswith(r"\if") and stream.opens_condition(token):
        _conditional(job, draft, token)
    elif not name.startswith(HINT):
        draft.take(job, token)
    return None


def _ends_paragraph(job: Job, draft: _Draft, token: Token) -> bool:
    return token.text == r"\par" or (token.text == draft.opener.text and draft.level <= 0)


def _conditional(job: Job, draft: _Draft, token: Token) -> None:
    conditions = job.table.conditions
    before = len(conditions)
    job.stream.expansion(token, ACTION)
    if len(conditions) > before and conditions[-1]:
        conditions.pop()
        draft.undecided += 1
        draft.take(job, *(supplied(token, r"\ifunknown") if token.text in TESTS else [token]))
    elif draft.undecided and len(conditions) > before:  # its \else and \fi are left to the parser too
        conditions.pop()
        draft.undecided += 1


def _environment(job: Job, draft: _Draft, token: Token) -> bool | None:
    name, tokens = job.stream.braced()
    if token.text == r"\begin":
        is_top = name.removesuffix("*") in DISPLAYS - NESTING and name == draft.closer
        if is_top:
            job.stream.push([token, *tokens])
            return False
        draft.nested.append(name)
    elif name in draft.nested:
        del draft.nested[len(draft.nested) - 1 - draft.nested[::-1].index(name) :]
    elif name == draft.closer:
        draft.ending = [token, *tokens]
        return True
    elif job.is_inside(name) and job.followed(rf"\end{name}"):
        job.stream.push(supplied(token, rf"\end{name}", ENDED + name))
        return None
    elif name == "document" or (job.is_inside(name) and name not in v.ENVIRONMENTS):
        job.stream.push([token, *tokens])
        return False
    draft.take(job, token, *tokens)
    return None


def _emit(job: Job, draft: _Draft, display: bool, opening: list[Token] | None) -> None:
    home, tokens = job.stream.source, draft.tokens
    name = draft.closer if opening is not None else ""
    if opening and draft.ending and not opening[0].depth and not draft.ending[0].depth:
        tokens = [*((home, token) for token in opening), *tokens, *((home, token) for token in draft.ending)]
    elif name.removesuffix("*") in v.WITH_COLUMNS | v.NUMBERED_CASES:
        around = [supplied(draft.opener, side, "{", *name, "}") for side in (r"\begin", r"\end")]
        tokens = [*((home, token) for token in around[0]), *tokens, *((home, token) for token in around[1])]
    source = max(
        (source for source, _ in tokens[:: max(len(tokens) // 9, 1)]), key=lambda one: one is not home, default=home
    )
    latex, stretches = _assembled(tokens, source, draft.opener.start if source is home else 0)
    if not latex:
        return
    if display or _STATES.search(latex):
        job.admit_doubts()
    tags = job.numbering.tags(latex, name or "displaymath") if display else ()
    is_plain = len(stretches) == 1 and stretches[0].typed
    job.collector.formula(source, stretches[0].start, latex, display, tags, () if is_plain else tuple(stretches))


def _assembled(tokens: list[tuple[Source, Token]], home: Source, call: int) -> tuple[str, list[Stretch]]:
    """The text of the tokens, with the offsets of `home` wherever they follow one another there."""
    solid = [at for at, (_, token) in enumerate(tokens) if not token.depth or token.text != " "]
    parts: list[str] = []
    stretches: list[Stretch] = []
    length, reached, last = 0, -1, ""
    for source, token in tokens[solid[0] : solid[-1] + 1] if solid else ():
        if source is home and not token.depth:
            if 0 <= reached <= token.start <= reached + _WIDEST_GAP:
                text = blanked(home.text[reached : token.start]) + home.text[token.start : token.end]
            else:
                gap = " " * (last[1:].isalpha() and last[0] == "\\")
                stretches.append(Stretch(length + len(gap), token.start, True))
                text = gap + home.text[token.start : token.end]
            reached = token.end
        else:
            if reached >= 0 or not stretches:
                stretches.append(Stretch(length, reached if reached >= 0 else call, False))
            text, reached = " " * (last[1:].isalpha() and last[0] == "\\" and token.text[0].isalpha()) + token.text, -1
        parts.append(text)
        length, last = length + len(text), token.text
    return "".join(parts), stretches
