"""Checking and deriving claims that come from no document."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..options import Options
from ..results import Result
from ..workers import Pool, Task
from .outcomes import settled, unfinished

if TYPE_CHECKING:
    from ..catalogue import Catalogue

_QUESTIONS = "eqverify.runs.questions"


@dataclass(frozen=True)
class Claim:
    latex: str
    given: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    id: str = "claim"
    file: str | None = None
    line: int | None = None
    fault: InputError | None = None
    """Why a line of a batch holds no claim."""

    def blank(self) -> Result:
        return Result(self.id, "skipped", latex=self.latex, file=self.file, line=self.line, uses=self.uses)


def loader(path: str | None) -> Callable[[], Catalogue]:
    """Reads the catalogue once, and only if a claim turns out to use it."""

    @cache
    def catalogue() -> Catalogue:
        from ..catalogue import load

        return load(path)

    return catalogue


def check_claims(
    claims: Iterable[Claim], catalogue: Callable[[], Catalogue], options: Options, pool: Pool
) -> Iterator[Result]:
    under_way: deque[Claim] = deque()

    def tasks() -> Iterator[Task]:
        shared = None
        for claim in claims:
            under_way.append(claim)
            shared = catalogue() if claim.uses else shared
            yield Task(f"{_QUESTIONS}:check_claim", (claim, options), (shared,))

    for outcome in pool.run(tasks(), options):
        yield settled(under_way.popleft().blank(), outcome)


def derive(claim: Claim, catalogue: Callable[[], Catalogue], options: Options, pool: Pool) -> list[Result]:
    """One result for an expression; for an entry's id, one for each derivative that the entry states."""
    # An id has no backslash, and an expression without one has no derivative unless it has a prime or a Unicode sign.
    if not set(claim.latex) & set("\\'′∂∇ (^") and _names_entry(claim.latex, catalogue()):
        task = Task(f"{_QUESTIONS}:derive_entry", (catalogue(), catalogue()[claim.latex].id, options))
    else:
        task = Task(f"{_QUESTIONS}:derive_expression", (catalogue() if claim.uses else None, claim, options))
    [outcome] = pool.run([task], options)
    return outcome if isinstance(outcome, list) else [unfinished(claim.blank(), outcome)]


def _names_entry(name: str, catalogue: Catalogue) -> bool:
    try:
        catalogue[name]
    except InputError:
        if name[:1].isalnum() and name[1:3].strip("0123456789") in ("-", ".") and name[-1].isdigit():
            raise  # shaped like an equation number, so surely a mistyped one and not a subtraction
        return False
    return True


def _strings(record: dict[str, Any], key: str) -> tuple[str, ...]:
    value = record.get(key)
    values = [] if value is None else [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
        raise InputError(f'"{key}" must be a list of strings', "bad-batch-line")
    return tuple(values)


def _record(text: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
    except json.JSONDecodeError as error:
        advice = "; in JSON, write each backslash of LaTeX twice" if "escape" in error.msg else ""
        message = f"this line is not JSON: {error.msg.removesuffix(' at').lower()}{advice}"
        raise InputError(message, "bad-json", text, error.pos, error.pos + 1) from None
    except (RecursionError, ValueError):
        raise InputError("this line's JSON is nested too deeply, or has a number too long", "bad-json") from None
    if not isinstance(record, dict):
        raise InputError('each line must be a JSON object, as in {"claim": "1 + 1 = 2"}', "bad-batch-line")
    return record


def read_batch(lines: Iterable[str], file: str, common: Claim) -> Iterator[Claim]:
    """The claims of a JSON Lines file. `common` holds what the command line adds to each."""
    for number, text in enumerate(lines, 1):
        text = text.strip().lstrip("\ufeff")
        if not text:
            continue
        claim = replace(common, id=str(number), file=file, line=number)
        try:
            record = _record(text)
            if (name := record.get("id")) is not None:
                claim = replace(claim, id=name if isinstance(name, str) else json.dumps(name))
            if not isinstance(record.get("claim"), str):
                raise InputError('this line needs a "claim", which is a string of LaTeX', "bad-batch-line")
            yield replace(
                claim,
                latex=record["claim"],
                given=common.given + _strings(record, "given"),
                define=common.define + _strings(record, "define"),
                uses=common.uses + _strings(record, "uses"),
            )
        except InputError as error:
            yield replace(claim, fault=error)
