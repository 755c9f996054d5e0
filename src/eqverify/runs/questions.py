"""The worker's side of `check` and `derive`."""

from __future__ import annotations

from dataclasses import replace

from ..catalogue import Catalogue
from ..catalogue.scopes import reader_of, scope_for
from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.terms import Over, Rel, Term
from ..core.tree import for_all, opened
from ..errors import InputError
from ..meaning import Scope, read_expression, read_links
from ..options import Options
from ..results import Check, Result, status_of
from ..verdict import check_formula, error_check
from ..verdict.assumptions import assumptions
from ..verdict.clock import Clock
from ..verdict.derivation import derivation, has_derivative
from ..workers import stage
from .claims import Claim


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


def _derived(blank: Result, term: Term, overs: tuple[Over, ...], givens: tuple[Term, ...], options: Options) -> Result:
    clock = Clock(options.timeout)
    found = derivation(term, overs, givens, None, clock)
    if found is None:
        code = clock.stopped.cause if clock.stopped else "no-derivation"
        message = (
            clock.stopped.message if clock.stopped else "no derivation was found whose every step could be checked"
        )
        check = Check("claim", "undecided", to_latex(term), code, message, timed_out=clock.timed_out)
        return _result(blank, [check], options)
    claim = Rel("=", term, found.answer)
    proved = all(step.verdict != "tested" for step in found.steps)
    check = Check(
        "claim",
        "proved" if proved else "tested",
        to_latex(claim),
        message="every step was checked" if proved else "every step was checked, some only at sample points",
        assumptions=assumptions(Problem(for_all(overs, claim), givens)),
        timed_out=clock.timed_out,
        steps=found.steps,
        term=claim if options.keep_terms else None,
    )
    blank = replace(blank, answer=to_latex(found.answer), term=found.answer if options.keep_terms else None)
    return _result(blank, [check], options)


def derive_expression(catalogue: Catalogue | None, claim: Claim, options: Options) -> list[Result]:
    try:
        scope = _scope(catalogue, claim)
        with stage():
            expression = read_expression(claim.latex, scope)
    except InputError as error:
        return [_result(claim.blank(), [error_check(error)], options)]
    result = _derived(claim.blank(), expression.term, expression.indices, expression.givens, options)
    checks = (replace(check, symbols=expression.symbols, guesses=expression.guesses) for check in result.checks)
    return [replace(result, checks=tuple(checks))]


def derive_entry(catalogue: Catalogue, name: str, options: Options) -> list[Result]:
    entry = catalogue[name]
    blank = Result(entry.id, "skipped", title=entry.title, latex=entry.latex.text, file=entry.file, line=entry.line)
    with stage():
        statements = reader_of(catalogue).printed(name).formula.statements
    results = []
    for statement in statements:
        problem = statement.links[0].readings[0].problem if statement.links else None
        if problem is not None:
            overs, claim = opened(problem.claim)
            if isinstance(claim, Rel) and has_derivative(claim.left):
                results.append(_derived(blank, claim.left, overs, problem.givens, options))
    if not results:
        message = f"entry {name} states no derivative; write one, and bring in its definitions with --uses {name}"
        raise InputError(message, "no-derivative")
    return results
