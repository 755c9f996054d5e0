"""One pass over a LaTeX document, in the order in which TeX reads it."""

from __future__ import annotations

from dataclasses import replace

from ....errors import InputError
from ....latex import vocabulary as v
from ....latex.definitions import READERS
from ....latex.notations import HINT
from ....latex.tokens import Token
from ..collector import Collector
from ..pieces import Source
from . import environments, formulas, includes, text
from .job import STRAY, Job, Setup

_HANDLERS: dict[str, text.Handler] = {
    **includes.HANDLERS,
    **environments.HANDLERS,
    **text.HANDLERS,
    **dict.fromkeys((r"\(", r"\["), formulas.delimited),
    r"\ensuremath": formulas.ensured,
}
_IN_PROSE = {
    **dict.fromkeys((name for name in (*v.LETTERS, *v.FRACTIONS, *v.BIG_OPERATORS, *v.FUNCTIONS)), STRAY),
    **dict.fromkeys((r"\partial", r"\nabla", r"\sqrt", r"\cdot", r"\mathbf", r"\mathbb"), STRAY),
    **dict.fromkeys((r"\le", r"\leq", r"\ge", r"\geq"), "="),
    **dict.fromkeys((r"\\", r"\,", r"\;", r"\!", "\\ ", r"\quad", r"\xspace"), " "),
    **dict.fromkeys((r"\^", r"\=", r"\'", r"\`", r"\"", r"\~", r"\@", r"\-", r"\/", r"\]", r"\)"), ""),
}
"""What a command leaves in the prose. Any other word leaves nothing, and any other sign itself."""


def read(source: Source, collector: Collector, setup: Setup) -> Job:
    job = Job(collector, setup, frozenset(_HANDLERS), text.FIXED)
    job.open(source)
    while job.files:
        token = job.stream.chunk()
        conditions = len(job.table.conditions)
        try:
            _act(job, token)
        except InputError as error:
            _recover(job, token, error, conditions)
    collector.pieces += [fault for faults in job.unended.values() for fault in faults if fault]
    return job


def _act(job: Job, token: Token) -> None:
    sign = token.text[:1]
    if sign == "\\":
        _command(job, token)
    elif sign == "{":
        job.enter(sign)
    elif sign == "}":
        job.leave("{")
    elif sign == "$":
        formulas.delimited(job, token)
    elif sign == "%":
        job.comment(token)
    elif sign:
        job.say(token, token.text)
    else:
        job.close()


def _command(job: Job, token: Token) -> None:
    stream, name = job.stream, token.text
    own = job.table.defined.get(name) if token.depth >= 0 else None
    if name in (r"\else", r"\or", r"\fi") and not job.table.conditions:
        return
    if macro := stream.macro(token):
        stream.push(stream.expansion(token, macro))
    elif own and own.register:
        text.assign_register(job, token)
    elif handler := _HANDLERS.get(name):
        handler(job, token)
    elif reader := READERS.get(name):
        reader(stream, token)
    elif name.startswith(formulas.ENDED):
        environments.ended(job, token)
    elif own:
        _doubt_switches(job, name)
    elif name.startswith(r"\if") and name != r"\iff":
        _unknown_choice(job, token)
    elif not name.startswith(HINT):
        job.say(token, _IN_PROSE.get(name, "" if len(name) > 2 or name[1:].isalpha() else name[1:]))


def _doubt_switches(job: Job, name: str) -> None:
    """A macro that cannot be followed may have turned any switch that it mentions."""
    for other in job.insight.reach(name):
        switch = rf"\if{other[1:].removesuffix('true').removesuffix('false')}"
        if other.endswith(("true", "false")) and (macro := job.table.defined.get(switch)):
            job.table.assign(switch, replace(macro, doubt=switch))


def _unknown_choice(job: Job, token: Token) -> None:
    """A package's conditional whose test and branches are arguments."""
    groups: list[Token] = []
    while job.stream.follows("{"):
        groups += job.stream.argument(token)
    job.stream.push(job.stream.choose(token, None, groups, []))


def _recover(job: Job, token: Token, error: InputError, conditions: int) -> None:
    was_in_doubt = any(job.table.conditions)
    del job.table.conditions[conditions:]
    code = error.code if error.code in ("unclosed-environment", "too-large") else "bad-macro"
    if error.code == "limit":
        job.insight.looping.add(token.text)
        job.stream.abandon_macros()
        # With both branches of its test read, any recursion is a loop.
        while was_in_doubt and len(job.table.conditions) > job.file.conditions:
            job.table.conditions.pop()
    if not (error.code == "limit" and was_in_doubt):
        job.fault(token, code, error.message)
