"""Checking a catalogue's entries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache

from ..catalogue import Catalogue, Entry
from ..catalogue.plain_algebra import has_plain_side
from ..options import Options
from ..results import Remark, Result
from ..workers import Memo, Pool, Task, digest
from . import ENTRIES
from .outcomes import settled


def _content(value: object) -> object:
    """What a part of a catalogue says, without where it stands."""
    if is_dataclass(value):
        return [_content(getattr(value, field.name)) for field in fields(value) if field.compare]
    return list(map(_content, value)) if isinstance(value, tuple) else value


def _layout(entry: Entry) -> object:
    """Where an entry's own texts stand, from its first line."""
    shared = (*entry.chapter.context.given, *entry.chapter.context.define)
    texts = [text for text in entry.texts if not any(text is other for other in shared)]
    return [(text.line - entry.line, text.spread) for text in texts], entry.erratum and entry.erratum.line - entry.line


def _looks_further(result: Result) -> bool:
    """A failure may name the line of another entry, or an entry that it does not use and should."""
    return any(check.verdict not in ("proved", "tested") and not check.misprint for check in result.checks) or any(
        check.verdict == "error" for check in result.checks
    )


def _moved(result: Result, entry: Entry) -> Result:
    """A result that was kept, at the place where its entry now stands."""
    lines = entry.line - (result.line or entry.line)
    checks = tuple(replace(check, line=check.line and check.line + lines) for check in result.checks)
    warnings = tuple(replace(warning, line=warning.line and warning.line + lines) for warning in result.warnings)
    return replace(result, file=entry.file, line=entry.line, checks=checks, warnings=warnings)


def check_entries(catalogue: Catalogue, names: Sequence[str], options: Options, pool: Pool) -> Iterator[Result]:
    content = cache(lambda name: digest(_content(catalogue[name])))

    def task(name: str) -> Task:
        heavy = options.second_reading and has_plain_side(catalogue[name].formula.text)
        own = digest(options.deciding, _layout(catalogue[name]), *map(content, (name, *catalogue.needs(name))))
        memo = None if options.keep_terms else Memo((own, digest(own, catalogue.digest)), _looks_further)
        return Task(f"{ENTRIES}:verify_with_reminder", (name, options), (catalogue,), heavy, memo)

    for name, outcome in zip(names, pool.run([task(name) for name in names], options), strict=True):
        result = _moved(settled(catalogue[name].describe(), outcome), catalogue[name])
        # What the catalogue leaves out belongs to no entry, so it is said with the first.
        left_out = [Remark("not-read", f"left out: {error}") for error in catalogue.left_out if name == names[0]]
        yield replace(result, warnings=(*result.warnings, *left_out)) if left_out else result
