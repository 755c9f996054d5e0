"""Naming the entry that a failing one has forgotten to use."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from ..errors import InputError
from ..latex import syntax as s
from ..latex.parser import parse
from ..notation.names import mentions
from ..options import Options
from ..results import Result
from ..workers import Stopped, stage
from .model import Catalogue, Entry, Text
from .scopes import reader_of
from .verify import verify_entry

_TRIED = 3


def verify_with_reminder(catalogue: Catalogue, name: str, options: Options) -> Result:
    """The entry's result. If it would pass with one more entry in its `uses`, the first check that fails says so."""
    result, entry = verify_entry(catalogue, name, options), catalogue[name]
    failing = [
        check for check in result.checks if check.kind == "claim" and check.verdict in ("refuted", "undecided", "error")
    ]
    if not options.repairs or entry.erratum or not failing or failing[0].timed_out:
        return result
    quiet = replace(options, repairs=False, steps=False, second_reading=False, plots=False)
    others: list[Entry] = []
    with suppress(InputError, Stopped), stage():
        others += islice(_definers(catalogue, entry), _TRIED)
    for other in others:
        if verify_entry(_using(catalogue, entry, other), name, quiet).status == "pass":
            hint = f'it holds with the definition in {other.id}: add "{other.id}" to uses'
            reminded = replace(failing[0], hint=hint, suggestion=None)
            return replace(result, checks=tuple(reminded if one is failing[0] else one for one in result.checks))
    return result


def _definers(catalogue: Catalogue, entry: Entry) -> Iterator[Entry]:
    """The unused entries whose left side starts with a name that it mentions; nearest first."""
    reader = reader_of(catalogue)
    wanted = {mention.name.letter for mention in mentions(parse(entry.formula.text, reader.macros(entry)))}
    barred = {*catalogue.needs(entry.id), entry.id}
    for other in sorted(catalogue, key=lambda other: (other.file != entry.file, abs(other.line - entry.line))):
        with suppress(InputError):
            sides = [
                node.sides[0]
                for node in s.walk(parse(other.formula.text, reader.macros(other)))
                if isinstance(node, s.Chain)
            ]
            first = next(iter(mentions(sides[0])), None) if sides else None
            if (
                first
                and first.name.letter in wanted
                and other.id not in barred
                and not _builds_on(catalogue, other, entry)
            ):
                yield other


def _builds_on(catalogue: Catalogue, other: Entry, entry: Entry) -> bool:
    seen, pending = set(), [other.id]
    while pending:
        seen.add(name := pending.pop())
        pending += set(catalogue[name].builds_on) - seen
    return entry.id in seen


def _using(catalogue: Catalogue, entry: Entry, other: Entry) -> Catalogue:
    context = replace(entry.context, uses=(*entry.context.uses, Text(other.id)))
    entries = tuple(replace(entry, context=context) if one is entry else one for one in catalogue)
    return Catalogue(entries, f"{catalogue.digest} {entry.id} {other.id}")
