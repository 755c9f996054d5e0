"""Results, with each check put on its own line of the author's file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..errors import InputError
from ..meaning import Lint
from ..options import Options
from ..results import Check, Excerpt, Remark, Result, Role, status_of
from ..verdict.clock import Clock
from .extract.pieces import CAUTIONS, Formula, Place
from .passages import Passage
from .trial import Outcome

_WIDEST = 400
"""A line may be a whole paragraph, or a whole file. Each check keeps only so much of it."""


def _excerpt(place: Place, length: int) -> Excerpt:
    cut = max(place.column - 1 - _WIDEST // 2, 0) if len(place.excerpt) > _WIDEST else 0
    text, column = place.excerpt[cut : cut + _WIDEST], place.column - cut
    return Excerpt(text, column, max(min(length, len(text) - column + 1), 1))


def _at(check: Check, place: Place, length: int = 1) -> Check:
    excerpt = _excerpt(place, length)
    return replace(
        check, line=place.line, column=place.column, cell=place.cell, cell_line=place.cell_line, excerpt=excerpt
    )


def _remark(passage: Passage, lint: Lint) -> Remark:
    place = passage.place(lint.start)
    return Remark(lint.code, lint.message, place.line, place.cell_line, _excerpt(place, lint.end - lint.start))


def _error(error: InputError) -> Check:
    return Check("claim", "error", code=error.code, message=error.message, column=1)


def _check(passage: Passage, found: Outcome | InputError) -> Check:
    if isinstance(found, InputError):
        here = found.source == passage.latex
        start, end = (found.start or 0, found.end or 0) if here else (_first(passage.formula), 0)
        return _at(_error(found), passage.place(start), end - start)
    link = found.link
    check = replace(found.check, read_as=found.check.read_as or passage.latex[link.start : link.end].strip())
    if check.suggestion:
        check = replace(check, suggestion=check.suggestion.removeprefix(passage.lead).strip())
    start, end = link.right, link.end
    # The finding stays on its link's line; the mark moves to the repair only within that line.
    if found.repair and passage.place(found.repair.edit.start).line == passage.place(start).line:
        start, end = found.repair.edit.start, found.repair.edit.end
    elif found.repair:
        there = passage.place(found.repair.edit.start)
        where = f" in line {there.cell_line or there.line}"
        check = replace(check, hint=re.sub(r" here\b|(?= \(\w+\)$)", where, check.hint or "", count=1))
    return _at(check, passage.place(start), end - start)


def _first(formula: Formula) -> int:
    return len(formula.latex) - len(formula.latex.lstrip()) if formula.latex.strip() else 0


def _result(passage: Passage, checks: Sequence[Check], options: Options | None = None) -> Result:
    formula, options = passage.formula, options or Options()
    place, latex = formula.place(_first(formula)), formula.latex.strip()
    try:
        expanded = formula.macros.expand(latex)
    except InputError:
        expanded = latex
    kept = tuple(check for check in checks if check.code not in passage.ignored)
    return Result(
        f"{place.file}:{place.line}:{place.column}",
        status_of(kept, strict=options.strict, require_proof=options.require_proof),
        kept,
        latex=latex,
        expanded=None if "".join(expanded.split()) == "".join(latex.split()) else expanded,
        file=place.file,
        line=place.line,
        cell=place.cell,
        cell_line=place.cell_line,
        role="notation",
    )


def formula_result(
    passage: Passage, found: Sequence[Outcome | InputError], lints: Iterable[Lint], role: Role, options: Options
) -> Result:
    remarks: dict[tuple[str, int | None], Remark] = {}
    if stray := passage.formula.stray:
        at = len(passage.lead) + stray.at
        lints = [Lint("unclosed-bracket", stray.message, at, at + 1), *lints]
    for remark in (_remark(passage, lint) for lint in lints):
        remarks.setdefault((remark.message, remark.line), remark)
    warnings = tuple(remark for remark in remarks.values() if remark.code not in passage.ignored)
    return replace(_result(passage, [_check(passage, one) for one in found], options), role=role, warnings=warnings)


def unreadable_result(passage: Passage, error: InputError) -> Result:
    check = _check(passage, error)
    warned = error.code == "unclosed-bracket" and error.code not in passage.ignored
    return replace(_result(passage, [check]), warnings=(Remark(error.code, error.message, check.line),) * warned)


def stopped_result(passage: Passage, clock: Clock) -> Result:
    """A formula whose reading ran out of time, or into a defect."""
    if clock.stopped:
        check = Check("claim", "undecided", code=clock.stopped.cause, message=clock.stopped.message, timed_out=True)
    else:
        message = f"eqverify failed to read this ({clock.faults[0]}); please report it"
        check = Check("claim", "error", code="internal-error", message=message)
    return _result(passage, [_at(check, passage.formula.place(_first(passage.formula)))])


def trouble_result(error: InputError, file: str, line: int | None, place: Place | None = None) -> Result:
    """A fault that belongs to no formula, and so has no role."""
    check = _at(_error(error), place) if place else replace(_error(error), line=line)
    name = file if line is None else f"{file}:{line}"
    result = Result(name, "error", (check,), file=file, line=line, cell=check.cell, cell_line=check.cell_line)
    if error.code in CAUTIONS:
        caution = Remark(error.code, error.message, line, check.cell_line)
        return replace(result, status="skipped", checks=(), warnings=(caution,))
    return result
