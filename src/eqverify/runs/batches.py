"""Reading claims from JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..results import Remark
from .claims import Claim

_EATEN = re.compile(r"begin\{[\w*]+\}\\n|\\(?<=[A-Za-z0-9})]\\)(ne(?![_^])|nu)(?![A-Za-z])")
r"""Once decoded, the \ne of "a\ne 0" is a line break and a letter, which the reader of LaTeX would accept.
A line break after \begin, or before a power of e, is taken to be meant."""
_SPELLINGS = {
    "given": re.compile(r"givens?|assum(?:e|es|ptions?)|hypothes[ei]s", re.IGNORECASE),
    "define": re.compile(r"def(?:s|ine[sd]?|initions?)?", re.IGNORECASE),
    "uses": re.compile(r"us(?:e|es|ing)", re.IGNORECASE),
}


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
        if text in ("[", "{") or text.endswith("},"):
            advice = "; a batch has one whole object on each line, with no list round them and no comma between"
        elif text.startswith(("```", "#", "//")):
            advice = "; a batch has no comments, and no fence around it"
        message = f"this line is not JSON: {error.msg.removesuffix(' at').lower()}{advice}"
        raise InputError(message, "bad-json", text, error.pos, error.pos + 1) from None
    except (RecursionError, ValueError):
        raise InputError("this line's JSON is nested too deeply, or has a number too long", "bad-json") from None
    if not isinstance(record, dict):
        raise InputError('each line must be a JSON object, as in {"claim": "1 + 1 = 2"}', "bad-batch-line")
    formulas = json.dumps([record.get(key) for key in ("claim", "given", "define")])
    if eaten := next(filter(None, _EATEN.findall(formulas)), None):
        message = f"JSON turns the \\n of \\{eaten} into a control character; double each backslash of LaTeX"
        raise InputError(message, "control-character")
    return record


def _misspelt_keys(record: dict[str, Any], line: int) -> Iterator[Remark]:
    """Other keys are the user's own, but one that is nearly ours was probably meant for us."""
    for key in record:
        meant = [ours for ours, spellings in _SPELLINGS.items() if key != ours and spellings.fullmatch(key.strip())]
        if meant and record[key] and meant[0] not in record:
            yield Remark("unknown-key", f'the key "{key}" is ignored; did you mean "{meant[0]}"?', line)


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
            claim = replace(claim, warnings=tuple(_misspelt_keys(record, number)))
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
