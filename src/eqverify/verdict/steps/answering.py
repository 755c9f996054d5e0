"""Checking one step: a pure function of the step and the options."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...errors import InputError
from ...latex import syntax as s
from ...latex.parser import parse
from ...meaning import Scope, read_part
from ...notation.roles import Judged, assign_roles
from ...options import Options
from ...results import Check, Role
from ...steps import Answer, Doubt, Finding, Step
from ..clock import Clock
from ..links import check_links
from .chains import weigh_chain
from .facts import Fact, fact_of, facts_of, kind_of, role_of
from .implied import implied_facts
from .lints import lints
from .questions import questions
from .trial import Question, Trial, usual_facts
from .writing import doubt_of, error_finding, finding_of

_BRACKET = re.compile(r"[()\[\]{}]|\\\||\\[lr](?:angle|brace|brack|Vert|ceil|floor)")


def answer(step: Step, options: Options, at: int | None = None) -> Answer:
    """It raises nothing for bad input. With `at`, only the first link that reaches this offset is checked."""
    trial = Trial(step, options)
    found = trial.clock.attempt(lambda: _outlined(trial))
    if found is None:
        return Answer(findings=(_stopped(step, trial.clock),))
    if isinstance(found, InputError):
        return Answer(findings=(error_finding(step, found),), doubts=tuple(_unpaired_brackets(step, found)))
    premises, statements, scope = found
    findings: list[Finding] = []
    doubts: list[Doubt] = []
    roles: list[tuple[Role, str]] = []
    chains = list(_asked(step, *found))
    if at is not None:
        first = next((one for asked in chains for one in asked if at <= one.right.end), None)
        chains = [[one for one in asked if one is first] for asked in chains]
    for statement, asked in zip(statements, chains, strict=True):
        outcomes = weigh_chain(trial, asked)
        counted = (one for one in outcomes if one[0].question.standing != "defining")
        ours = [*(finding_of(trial, *one) for one in counted), *_whole_claims(trial, statement, scope)]
        findings += ours
        doubts += filter(None, (doubt_of(trial, outcome) for outcome, _ in outcomes))
        roles.append(role_of(statement.role, statement.basis, checked=bool(ours)))
    parts = [statement.part for statement in statements]
    noted = (clock := Clock(options.timeout)).attempt(lambda: list(lints(step, parts, premises))) or []
    noted += [Doubt("internal-error", f"eqverify failed ({fault}); please report this", 0, 0) for fault in clock.faults]
    role, reason = min(roles, key=_weight, default=("notation", ""))
    return Answer(role, reason, tuple(findings), _distinct([*doubts, *noted], findings))


def _unpaired_brackets(step: Step, error: InputError) -> Iterator[Doubt]:
    """Those that the author typed. A lone bar has many meanings, and a macro may have been expanded wrongly."""
    start, end = error.start or 0, error.end or 0
    if error.code == "unclosed-bracket" and _BRACKET.search(step.latex, start, end):
        yield Doubt(error.code, error.message, start, end)


def questions_of(trial: Trial) -> list[Question]:
    """Every link of the step that is put to the test; none if it cannot be read."""
    found = trial.clock.attempt(lambda: _outlined(trial))
    return [one for asked in _asked(trial.step, *found) for one in asked] if isinstance(found, tuple) else []


def _asked(step: Step, premises: list[Fact], statements: list[Judged], scope: Scope) -> Iterator[list[Question]]:
    own = [(kind := kind_of(one)) and fact_of(one.part, kind, scope.words) for one in statements]
    for place, statement in enumerate(statements):
        yield list(questions(step, statement, _facts_for(place, own, premises, statements)))


def _weight(role: tuple[Role, str]) -> int:
    """A formula of several statements takes the first of these roles that one of them has."""
    return ("claim", "definition", "update", "condition", "notation").index(role[0])


def _outlined(trial: Trial) -> tuple[list[Fact], list[Judged], Scope] | InputError:
    """The premises, the statements with their roles, and the scope after them."""
    step = trial.step
    try:
        premises = implied_facts(parse(step.latex, step.macros), step.macros, list(facts_of(step.premises)))
        return premises, *assign_roles(*trial.scope(usual_facts(premises)).parse(step.latex), step.role)
    except InputError as error:
        return error


def _facts_for(
    place: int, own: Sequence[Fact | None], premises: list[Fact], statements: list[Judged]
) -> tuple[Fact, ...]:
    """The step's premises, the rows above a statement, and the asides and new names below it."""
    above = [fact for fact in own[:place] if fact]
    below = [
        replace(fact, bearing="afterword")
        for fact, statement in zip(own[place + 1 :], statements[place + 1 :], strict=True)
        if fact and (statement.part.keyword == "where" or statement.role == "condition" or _names_anew(fact, statement))
    ]
    if above:
        above[-1] = replace(above[-1], bearing="previous")
    return (*premises, *above, *below)


def _names_anew(fact: Fact, statement: Judged) -> bool:
    return fact.kind == "declaration" or (fact.kind == "abbreviation" and statement.basis == "new-name")


def _whole_claims(trial: Trial, statement: Judged, scope: Scope) -> Iterator[Finding]:
    """An implication that its author has called a claim is checked as it stands."""
    if (statement.role, statement.basis) != ("claim", "forced") or not isinstance(statement.part.node, s.Logic | s.Not):
        return
    try:
        links = read_part(statement.part, scope)
    except InputError as error:
        yield error_finding(trial.step, error)
        return
    for link, check in zip(links, check_links(links, replace(trial.options, steps=False)), strict=True):
        yield Finding(check, link.right, link.end)


def _distinct(doubts: list[Doubt], findings: list[Finding]) -> tuple[Doubt, ...]:
    """One for each side of a link, and none where the engine has refuted it."""
    taken = [(one.start, one.end) for one in findings if one.check.verdict == "refuted"]
    taken += [(one.mend.start, one.mend.end) for one in findings if one.mend]
    kept: list[Doubt] = []
    for doubt in doubts:
        if not any(start <= doubt.end and doubt.start <= end for start, end in taken):
            kept.append(doubt)
            sides = [(one.start, one.end) for one in findings if one.start <= doubt.start < one.end]
            taken += sides or [(doubt.start, doubt.end)]
    return tuple(kept)


def _stopped(step: Step, clock: Clock) -> Finding:
    """A formula whose reading ran out of time, or into a defect."""
    if clock.stopped:
        check = Check("claim", "undecided", code=clock.stopped.cause, message=clock.stopped.message, timed_out=True)
    else:
        message = f"eqverify failed to read this ({clock.faults[0]}); please report it"
        check = Check("claim", "error", code="internal-error", message=message)
    start = len(step.latex) - len(step.latex.lstrip())
    return Finding(check, start, start)
