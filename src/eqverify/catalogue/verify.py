"""Checking one entry: its claims, its properties, its erratum, and how its LaTeX was read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

from ..core.problem import Link
from ..errors import InputError
from ..meaning import read_formula, read_links
from ..options import Options
from ..record import record, replace
from ..results import Check, Kind, Remark, Result, status_of
from ..verdict import check_formula, error_check, stopped_check
from ..verdict.readings import NEEDS_DECLARATION
from ..workers import Stopped, stage
from . import sympy_syntax
from .model import Catalogue, Derivation, Entry, Property, Text
from .plots import plots_of
from .relevance import idle
from .scopes import Reader, Version, reader_of
from .sides import Sides
from .transcription import second_opinion, transcription

_T = TypeVar("_T")


def verify_entry(catalogue: Catalogue, name: str, options: Options) -> Result:
    """A task for a worker."""
    entry = catalogue[name]
    # A test is at fault where a proof is required, and so is a misprint that holds.
    brief = options.brief and not (options.require_proof or entry.erratum)
    result = _Run(reader_of(catalogue), entry, replace(options, lenient=not options.literal, brief=brief)).result()
    status = status_of(result.checks, strict=options.strict, require_proof=options.require_proof)
    return replace(result, status=status)


@record
class _Run:
    reader: Reader
    entry: Entry
    options: Options

    def result(self) -> Result:
        entry = self.entry
        versions = self.staged(lambda: (self.reader.printed(entry.id), self.reader.meant(entry.id)), "claim")
        if isinstance(versions, Check):
            return replace(entry.describe(), checks=(versions,))
        printed, meant = versions
        # An entry that says how it is derived shows that, and no steps for its links one by one.
        run = replace(self, options=replace(self.options, steps=False)) if entry.derivations else self
        checks = list(run.erratum(printed, meant) if entry.erratum else run.sound(printed, "claim", "property"))
        checks += [self.derived(meant, one) for one in entry.derivations if self.options.steps]
        # A printed form whose shapes clash has no terms to compare.
        clashes = any(check.misprint and check.code == "shape-mismatch" for check in checks)
        stated = meant if clashes else printed
        sides = cache(lambda: Sides(stated))
        unreadable = any(statement.error for statement in stated.formula.statements)
        checks += self.transcribed(None if unreadable else sides)
        second = [] if unreadable else self.reread(sides, stated.text)
        warnings = [
            Remark(lint.code, lint.message, printed.text.line_at(lint.start))
            for lint in printed.formula.warnings
            if lint.code != "one-sided-index"
        ]
        warnings += [Remark("second-reading", one.message, one.line) for one in second if one.verdict == "refuted"]
        warnings += [
            Remark(NEEDS_DECLARATION, one.hint or "", one.line) for one in checks if one.code == NEEDS_DECLARATION
        ]
        roles = [statement.role for statement in printed.formula.statements]
        result = replace(entry.describe(), checks=(*checks, *second), warnings=tuple(warnings))
        result = replace(result, role=entry.role or (roles[0] if roles else None))
        with suppress(InputError, Stopped), stage():
            unused = set() if self.options.brief else idle(entry, printed)
            result = replace(result, supplied=tuple(self.unquoted(one) for one in result.supplied if one not in unused))
            result = replace(result, checks=tuple(self.spelt_out(check) for check in result.checks))
            expand = printed.before.macros.expand
            if entry.chapter.macros or entry.chapter.notation:
                result = replace(result, expanded=expand(result.latex), supplied=tuple(map(expand, result.supplied)))
                result = replace(result, correction=result.correction and expand(result.correction))
            if self.options.plots:
                result = replace(result, plots=plots_of(sides()))
        return result

    def spelt_out(self, check: Check) -> Check:
        """Where shapes clash there is no term to print, so a check shows its source, less macros and `\\rhs`."""
        if check.code != "shape-mismatch":
            return check
        latex = self.unquoted(check.read_as, misprint=check.misprint)
        return replace(check, read_as=self.reader.printed(self.entry.id).before.macros.expand(latex))

    def unquoted(self, latex: str, *, misprint: bool = False) -> str:
        """With each `\\rhs` written out."""

        def right_side(quotation: re.Match[str]) -> str:
            name, number = quotation.groups()
            version = (self.reader.printed if misprint and name == self.entry.id else self.reader.meant)(name)
            parts = version.before.parse(version.text.text)[1]
            parts = parts[int(number) - 1 : int(number)] if number else parts
            if len(parts) != 1:
                return quotation[0]
            last = parts[0].sides[-1]
            side = version.before.macros.expand(parts[0].source[last.start : last.end])
            alone = not quotation.start() and latex[quotation.end() :].lstrip().startswith("=")
            return side if alone else rf"\left({side}\right)"

        return re.sub(r"\\rhs\s*\{([^{}:]*)(?::(\d+))?\}", right_side, latex)

    def staged(self, work: Callable[[], _T], kind: Kind, title: str = "") -> _T | Check:
        """What `work` gives, or the check that says why it gave nothing."""
        try:
            with stage():
                return work()
        except InputError as error:
            return self.failure(error, kind, title)
        except Stopped as stop:
            return stopped_check(stop, kind, title)

    def failure(self, error: InputError, kind: Kind, title: str = "") -> Check:
        check = error_check(error, kind, title)
        if error.code == "unreadable-use":
            return replace(check, line=self.entry.line)
        # Definitions are read when they are used, so the fault may lie in another entry's text.
        owners = (self.entry, *map(self.reader.catalogue.__getitem__, self.reader.catalogue.needs(self.entry.id)))
        found = ((owner, text) for owner in owners for text in owner.texts if text.text == error.source)
        owner, text = next(found, (self.entry, Text("", error.line or self.entry.latex.line)))
        line = text.line_at(error.start)
        if owner is self.entry:
            return replace(check, line=line)
        return replace(check, line=self.entry.line, message=f"in {owner.id} ({owner.file}:{line}): {error.message}")

    def checked(self, text: Text, read: Callable[[str], Sequence[Link]], kind: Kind, title: str = "") -> list[Check]:
        links = self.staged(lambda: read(text.text), kind, title)
        if isinstance(links, Check):
            return [links]
        checks = check_formula(
            text.text,
            lambda edited: links if edited == text.text else read(edited),
            self.options,
            kind=kind,
            title=title,
        )
        return [replace(check, line=text.line + ((check.line or 1) - 1) * text.spread) for check in checks]

    def claims(self, version: Version, kind: Kind) -> list[Check]:
        def read(latex: str) -> Sequence[Link]:
            if latex == version.text.text:
                return version.formula.links
            return read_formula(latex, version.before, version.role).links

        faults = [statement.error for statement in version.formula.statements if statement.error]
        return [*(self.failure(fault, kind) for fault in faults), *self.checked(version.text, read, kind)]

    def guarded(self, version: Version, guard: Property, kind: Kind) -> list[Check]:
        scope = cache(lambda: self.reader.for_property(self.entry, version, guard))

        def read(latex: str) -> Sequence[Link]:
            if links := read_links(latex, scope()):
                return links
            raise InputError("a property must claim something, and this has no relation", "no-claim", latex, 0)

        # If a property fails, the entry is the suspect: an edit to the property would be no repair.
        run = replace(self, options=replace(self.options, repairs=False))
        return [_unguarding(check) for check in run.checked(guard.claim, read, kind, guard.title)]

    def derived(self, version: Version, derivation: Derivation) -> Check:
        from .derivations import derived  # only a run that shows steps needs it, and importing takes time

        try:
            scope = self.reader.for_derivation(self.entry, version, derivation)
            return replace(derived(derivation, scope, self.options).check, kind="property")
        except InputError as error:
            return self.failure(error, "property", derivation.title)
        except Stopped as stop:
            return stopped_check(stop, "property", derivation.title)

    def sound(self, version: Version, claim: Kind, guarded: Kind) -> Iterator[Check]:
        """Everything that must hold of a formula."""
        yield from self.claims(version, claim)
        if not any(statement.error for statement in version.formula.statements):
            for guard in self.entry.properties:
                yield from self.guarded(version, guard, guarded)

    def erratum(self, printed: Version, meant: Version) -> Iterator[Check]:
        entry = self.entry
        assert entry.erratum is not None
        run = replace(self, options=replace(self.options, repairs=False))
        against = run.claims(printed, "claim")
        against += [
            check for guard in entry.properties if guard.refutes for check in run.guarded(printed, guard, "property")
        ]
        yield from (replace(check, misprint=True) for check in against)
        if entry.correction is None:
            message = "the erratum's edits no longer fit: each printed piece must occur in the formula exactly once"
            yield Check("correction", "undecided", code="stale-correction", message=message, line=entry.erratum.line)
        checks = list(self.sound(meant, "correction", "correction"))
        yield from checks
        if all(check.verdict in ("proved", "tested") for check in against):
            message = "the entry is recorded as an erratum, but nothing refutes its printed form"
            hint = "remove the erratum, or add a property with refutes = true"
            yield Check("correction", "refuted", code="no-erratum", message=message, hint=hint, line=entry.erratum.line)
        elif not checks:
            message = "the correction claims nothing, and no property guards it"
            yield Check(
                "correction", "undecided", code="unguarded-correction", message=message, line=entry.erratum.line
            )

    def transcribed(self, sides: Callable[[], Sides] | None) -> list[Check]:
        form = self.entry.sympy
        if form is None:
            return []
        read = self.staged(lambda: (sympy_syntax.parse(form.text), sides and sides()), "transcription")
        if isinstance(read, Check):
            return [read]
        try:
            return [] if read[1] is None else [replace(transcription(read[1], form.text, self.options), line=form.line)]
        except InputError as error:
            return [self.failure(error, "transcription")]
        except Stopped as stop:
            return [stopped_check(stop, "transcription")]

    def reread(self, sides: Callable[[], Sides], text: Text) -> list[Check]:
        read = self.staged(sides, "second-reading") if self.options.second_reading else None
        try:
            check = second_opinion(read, self.options) if isinstance(read, Sides) else None
        except Stopped as stop:
            check = stopped_check(stop, "second-reading")
        return [replace(check, line=text.line)] if check else []


def _unguarding(check: Check) -> Check:
    """A property about notation that nothing defines guards nothing, which is a fault of the catalogue."""
    if check.code != "opaque-notation":
        return check
    message = f"{check.message}, and neither the entry nor what it uses defines that"
    return replace(check, verdict="error", code="undefined-name", message=message, hint=None, excerpt=None)
