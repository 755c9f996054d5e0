"""The worker's side of `check` and `derive`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..catalogue import Catalogue
from ..catalogue.model import Derivation, Entry
from ..catalogue.scopes import reader_of, scope_for
from ..core.problem import Reading
from ..core.questions import Question
from ..core.terms import Rel
from ..core.tree import opened
from ..errors import InputError
from ..meaning import Expression, Scope, read_links, read_question
from ..options import Options
from ..results import Check, Result, status_of
from ..verdict import check_formula, error_check
from ..verdict.derivation import has_derivative
from ..workers import stage
from .claims import Claim

if TYPE_CHECKING:
    from ..verdict.answers import Answer


def _scope(catalogue: Catalogue | None, claim: Claim) -> Scope:
    if claim.fault is not None:
        raise claim.fault
    with stage():
        scope = scope_for(catalogue, claim.uses) if catalogue is not None and claim.uses else Scope()
        for latex in claim.given:
            scope = scope.given(latex)
        for latex in claim.define:
            scope = scope.define(latex)
    return scope


def _result(blank: Result, checks: list[Check], options: Options) -> Result:
    status = status_of(checks, require_proof=options.require_proof)
    return replace(
        blank, status=status, checks=tuple(replace(check, line=blank.line or check.line) for check in checks)
    )


def check_claim(catalogue: Catalogue | None, claim: Claim, options: Options) -> Result:
    try:
        scope = _scope(catalogue, claim)
    except InputError as error:
        return _result(claim.blank(), [error_check(error)], options)
    return _result(claim.blank(), check_formula(claim.latex, lambda latex: read_links(latex, scope), options), options)


def _derived(blank: Result, question: Question, read: Expression | Reading, options: Options) -> Result:
    from ..verdict.answers import answer  # a check needs none of it, and importing takes time

    found = answer(question, options)
    return _answered(
        blank, replace(found, check=replace(found.check, symbols=read.symbols, guesses=read.guesses)), options
    )


def _answered(blank: Result, found: Answer, options: Options) -> Result:
    blank = replace(blank, answer=found.latex)
    if options.keep_terms:
        blank = replace(blank, term=found.term, domain=found.domain)
    return _result(blank, [found.check], options)


def derive_expression(catalogue: Catalogue | None, claim: Claim, options: Options) -> list[Result]:
    blank = replace(claim.blank(), supplied=(*claim.given, *claim.define))
    try:
        scope = _scope(catalogue, claim)
        with stage():
            question, expression = read_question(claim.latex, claim.unknowns, scope)
    except InputError as error:
        return [_result(claim.blank(), [error_check(error)], options)]
    return [_derived(blank, question, expression, options)]


def _arrived_at(catalogue: Catalogue, entry: Entry, derivation: Derivation, blank: Result, options: Options) -> Result:
    from ..catalogue.derivations import derived

    reader = reader_of(catalogue)
    found = derived(derivation, reader.for_derivation(entry, reader.meant(entry.id), derivation), options)
    return _answered(blank, found, options)


def derive_entry(catalogue: Catalogue, name: str, options: Options) -> list[Result]:
    entry = catalogue[name]
    blank = Result(entry.id, "skipped", title=entry.title, latex=entry.latex.text, file=entry.file, line=entry.line)
    blank = replace(blank, uses=entry.uses, supplied=entry.describe().supplied, source=entry.chapter.source)
    with stage():
        statements = reader_of(catalogue).printed(name).formula.statements
    results = []
    for statement in statements:
        reading = statement.links[0].readings[0] if statement.links else None
        if reading is not None and (problem := reading.problem) is not None:
            overs, claim = opened(problem.claim)
            if isinstance(claim, Rel) and has_derivative(claim.left):
                results.append(_derived(blank, Question("value", claim.left, problem.givens, overs), reading, options))
    results = results or [_arrived_at(catalogue, entry, one, blank, options) for one in entry.derivations]
    if not results:
        message = f"entry {name} states no derivative; write one, and bring in its definitions with --uses {name}"
        raise InputError(message, "no-derivative")
    return results
