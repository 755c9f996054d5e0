"""Whether an edited entry still means what it did."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..errors import InputError
from ..meaning import Scope, read_links
from ..options import Options
from ..results import Check
from ..verdict import check_formula, stopped_check
from ..workers import Stopped, stage
from .model import Catalogue, Entry
from .scopes import Version, reader_of
from .sides import Sides


def compare_entry(old: Catalogue, new: Catalogue, name: str, options: Options) -> Check:
    """A task for a worker. A counterexample has the old form's value on the left, and the new one's on the right."""
    before, after = old[name], new[name]
    try:
        with stage():
            first, second = reader_of(old).printed(name), reader_of(new).printed(name)
            questions = [*_same_formula(first, second), *_same_givens(before, after, second)]
            if before.correction and after.correction:
                questions += _same_formula(reader_of(old).meant(name), reader_of(new).meant(name))
    except InputError as error:
        return Check("claim", "undecided", code=error.code, message=error.message)
    except Stopped as stop:
        return stopped_check(stop)
    weakest = Check("claim", "proved", message="every side means what it did")
    for question in questions:
        check = question if isinstance(question, Check) else _asked(*question, options)
        if check.verdict == "refuted":
            return check
        if check.verdict != "proved" and weakest.verdict in ("proved", "tested"):
            weakest = check
    return weakest


_Question = Check | tuple[str, Scope]
"""A difference that is plain already, or a claim that holds if there is none."""


def _differs(message: str) -> Check:
    return Check("claim", "refuted", code="changed", message=message)


def _asked(claim: str, scope: Scope, options: Options) -> Check:
    quiet = replace(options, repairs=False, steps=False)
    return check_formula(claim, lambda latex: read_links(latex, scope), quiet)[0]


def _same_formula(old: Version, new: Version) -> Iterator[_Question]:
    scope = new.before.with_entry("old", old.text.text, old.before, old.role)
    scope = scope.with_entry("new", new.text.text, new.before, new.role)
    outlines = [[(one.role, one.name) for one in version.formula.statements] for version in (old, new)]
    were, are = Sides(old).sides, Sides(new).sides
    if outlines[0] != outlines[1] or len(were) != len(are):
        yield _differs("it no longer has the same statements, or defines the same names")
        return
    for number, (was, now) in enumerate(zip(were, are, strict=True), 1):
        texts = ["".join(version.text.text[one.start : one.end].split()) for version, one in ((old, was), (new, now))]
        if was.relation != now.relation:
            yield _differs(f"the relation before side {number} is another")
        elif was.expression is None or now.expression is None:
            yield from [] if texts[0] == texts[1] else [_differs(f"side {number} is written differently")]
        elif was.expression != now.expression:
            yield rf"\side{{old}}{{{number}}} = \side{{new}}{{{number}}}", scope
    if _clauses(old) != _clauses(new):
        yield _differs("its side conditions are written differently")


def _clauses(version: Version) -> list[object]:
    return [statement.part.guards for statement in version.formula.statements]


def _same_givens(old: Entry, new: Entry, version: Version) -> Iterator[_Question]:
    were, are = ([text.text for text in (*one.chapter.context.given, *one.context.given)] for one in (old, new))
    lost, gained = [one for one in were if one not in are], [one for one in are if one not in were]
    if lost and gained:
        joined = (r" \land ".join(rf"\left({given}\right)" for given in givens) for givens in (lost, gained))
        yield r" \iff ".join(joined), version.before.without_conditions()
    elif lost or gained:
        yield _differs(f"it has {'lost' if lost else 'gained'} the given ${(lost or gained)[0]}$")
