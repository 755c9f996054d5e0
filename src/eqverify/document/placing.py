"""Results, with each check put on its own line of the author's file."""

from __future__ import annotations

import re
from contextlib import suppress

from ..errors import InputError
from ..options import Options
from ..record import record, replace
from ..results import Check, Excerpt, Mark, Remark, Result, Source, status_of
from ..steps import Answer, Doubt, Finding, Mend, Step
from .directives import written
from .extract.pieces import CAUTIONS, Formula, Place
from .extract.trees import expansion_of, squeezed
from .passages import Passage

_OPENING, _CLOSING = "\ue005", "\ue006"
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


def _error(error: InputError) -> Check:
    return Check("claim", "error", code=error.code, message=error.message, column=1)


@record
class Site:
    """A step, and where it stands."""

    step: Step
    blank: Result
    """Its result, before anything is checked."""
    formula: Formula
    sources: tuple[Source | None, ...]
    """Of each premise. The settings have none."""
    ignored: frozenset[str]

    def result(self, answer: Answer, options: Options | None = None) -> Result:
        options = options or Options()
        checks = tuple(self._check(one) for one in answer.findings if one.check.code not in self.ignored)
        warnings = tuple(self._remark(one) for one in answer.doubts if one.code not in self.ignored)
        status = status_of(checks, strict=options.strict, require_proof=options.require_proof)
        return replace(
            self.blank,
            status=status,
            checks=checks,
            warnings=self.blank.warnings + warnings,
            role=answer.role,
            reason=answer.reason,
        )

    def _offset(self, at: int) -> int:
        """In the formula, of an offset in the step, which may begin with a side of the display before."""
        return max(at - len(self.step.latex) + len(self.formula.latex), 0)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """In the text of the file, of a stretch of the step."""
        low, high = self._offset(start), self._offset(end)
        first = self.formula.offset(low)
        return first, max(self.formula.offset(high - 1) + 1 if high > low else first, first)

    def source(self, at: int) -> Source:
        """The line on which this offset of the step stands."""
        place = self._place(at)
        return Source(place.file, place.line, place.cell, place.cell_line)

    def _place(self, at: int) -> Place:
        return self.formula.place(self._offset(at))

    def _premises(self, places: tuple[int, ...]) -> tuple[Source, ...]:
        return tuple(dict.fromkeys(filter(None, (self.sources[place] for place in places))))

    def _mark(self, start: int, end: int, text: str | None) -> Mark:
        place, latex, indent = self._place(start), self.blank.latex, _first(self.formula)
        low, high = (min(max(self._offset(at) - indent, 0), len(latex)) for at in (start, end))
        mark = Mark(place.line, place.cell_line, low, high, text)
        with suppress(InputError, ValueError):
            expand = self.step.macros.expand
            marked = expand(latex[:low] + _OPENING + latex[low:high] + _CLOSING + latex[high:])
            before, piece, after = re.split(f"[{_OPENING}{_CLOSING}]", marked)
            # Where the piece is the bare argument of a macro, the signs round it have changed what that expands to.
            if squeezed(before + piece + after) == squeezed(self.blank.expanded or latex):
                mark = replace(mark, expanded=(before, piece, after), expanded_text=text and expand(text))
        return mark

    def _check(self, finding: Finding) -> Check:
        check, mend, place = finding.check, finding.mend, self._place(finding.start)
        check = replace(check, premises=self._premises(finding.premises))
        if finding.directives:
            comments = " or ".join(written(place.file, *one.split(" ", 1)) for one in finding.directives)
            check = replace(check, hint=f"to settle it, {f'{check.hint}, ' if check.hint else ''}write {comments}")
        if mend is None:
            mark = self._mark(finding.start, finding.end, None) if check.verdict == "refuted" else None
            return _at(replace(check, mark=mark), place, finding.end - finding.start)
        mark, there = self._mark(mend.start, mend.end, mend.text), self._place(mend.start)
        words = mend.words if there.line == place.line else f"{mend.words}, in line {there.cell_line or there.line}"
        check = replace(check, mark=mark, hint=f"it holds {words} ({mend.verdict})", suggestion=self._repaired(mend))
        # The finding stays on its link's line; its excerpt moves to the repair only within that line.
        return (
            _at(check, there, mend.end - mend.start)
            if there.line == place.line
            else _at(check, place, finding.end - finding.start)
        )

    def _repaired(self, mend: Mend) -> str | None:
        lead = len(self.step.latex) - len(self.formula.latex)
        return mend.applied(self.step.latex)[lead:].strip() if mend.text is not None and mend.start >= lead else None

    def _remark(self, doubt: Doubt) -> Remark:
        place = self._place(doubt.start)
        mark = self._mark(doubt.start, doubt.end, doubt.mend.text if doubt.mend else None)
        excerpt = _excerpt(place, doubt.end - doubt.start)
        return Remark(
            doubt.code, doubt.message, place.line, place.cell_line, excerpt, self._premises(doubt.premises), mark
        )


def _first(formula: Formula) -> int:
    return len(formula.latex) - len(formula.latex.lstrip()) if formula.latex.strip() else 0


def site_of(passage: Passage, step: Step, sources: tuple[Source | None, ...]) -> Site:
    formula = passage.formula
    place, latex = formula.place(_first(formula)), formula.latex.strip()
    blank = Result(
        f"{place.file}:{place.line}:{place.column}",
        "skipped",
        latex=latex,
        expanded=expansion_of(latex, step.macros),
        file=place.file,
        line=place.line,
        cell=place.cell,
        cell_line=place.cell_line,
        warnings=tuple(
            Remark("unclosed-bracket", one.message, (at := formula.place(one.at)).line, at.cell_line, _excerpt(at, 1))
            for one in filter(None, [formula.stray])
            if "unclosed-bracket" not in passage.ignored and not passage.skipped
        ),
        role="notation",
        display=formula.display,
    )
    return Site(step, blank, replace(formula, macros=step.macros), sources, frozenset(passage.ignored))


def trouble_result(error: InputError, file: str, line: int | None, place: Place | None = None) -> Result:
    """A fault that belongs to no formula, and so has no role."""
    check = _at(_error(error), place) if place else replace(_error(error), line=line)
    name = file if line is None else f"{file}:{line}"
    result = Result(name, "error", (check,), file=file, line=line, cell=check.cell, cell_line=check.cell_line)
    if error.code in CAUTIONS:
        caution = Remark(error.code, error.message, line, check.cell_line)
        return replace(result, status="skipped", checks=(), warnings=(caution,))
    return result
