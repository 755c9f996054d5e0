"""Checking one step: a pure function of the step and the options."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...errors import InputError
from ...latex.parser import parse
from ...meaning import Formula, Statement, read_formula
from ...notation.roles import Judged
from ...options import Options
from ...results import Check, Role
from ...steps import Answer, Doubt, Finding, Step
from ..clock import Clock
from .chains import weigh_chain
from .facts import Fact, fact_of, facts_of, kind_of, role_of
from .implied import implied_facts
from .lints import lints
from .questions import questions
from .trial import Question, Trial, usual_facts
from .writing import doubt_of, error_finding, finding_of


def answer(step: Step, options: Options) -> Answer:
    """It raises nothing for bad input."""
    trial = Trial(step, options)
    found = trial.clock.attempt(lambda: _read(trial))
    if found is None:
        return Answer(findings=(_stopped(step, trial.clock),))
    if isinstance(found, InputError):
        warned = Doubt(found.code, found.message, found.start or 0, found.end or 0)
        return Answer(findings=(error_finding(step, found),), doubts=(warned,) * (found.code == "unclosed-bracket"))
    premises, formula = found
    own = [_stated(statement) for statement in formula.statements]
    findings: list[Finding] = []
    doubts: list[Doubt] = []
    roles: list[tuple[Role, str]] = []
    sound: list[tuple[int, int]] = []
    for place, statement in enumerate(formula.statements):
        outcomes = weigh_chain(trial, list(questions(step, statement, _facts_for(place, own, premises, formula))))
        ours = [finding_of(trial, outcome, clock) for outcome, clock in outcomes]
        findings += ours or _faults(trial, statement)
        doubts += filter(None, (doubt_of(trial, outcome) for outcome, _ in outcomes))
        sound += [(one.start, one.end) for one in ours if one.check.verdict in ("proved", "tested", "refuted")]
        roles.append(role_of(statement.role, statement.basis, checked=bool(ours)))
    parts = [statement.part for statement in formula.statements]
    doubts += [Doubt(one.code, one.message, one.start, one.end) for one in formula.warnings]
    doubts += Clock(options.timeout).attempt(lambda: list(lints(step, parts, premises))) or []
    return Answer(*min(roles, key=_weight, default=("notation", "")), tuple(findings), _distinct(doubts, sound))


def questions_of(trial: Trial) -> list[Question]:
    """Those of all its statements; none if it cannot be read."""
    found = trial.clock.attempt(lambda: _read(trial))
    if found is None or isinstance(found, InputError):
        return []
    premises, formula = found
    own = [_stated(statement) for statement in formula.statements]
    return [
        question
        for place, statement in enumerate(formula.statements)
        for question in questions(trial.step, statement, _facts_for(place, own, premises, formula))
    ]


def _weight(role: tuple[Role, str]) -> int:
    """A formula of several statements takes the first of these roles that one of them has."""
    return ("claim", "definition", "update", "condition", "notation").index(role[0])


def _read(trial: Trial) -> tuple[list[Fact], Formula] | InputError:
    step = trial.step
    try:
        premises = implied_facts(parse(step.latex, step.macros), step.macros, list(facts_of(step.premises)))
        return premises, read_formula(step.latex, trial.scope(usual_facts(premises)), step.role)
    except InputError as error:
        return error


def _stated(statement: Statement) -> Fact | None:
    kind = kind_of(Judged(statement.part, statement.role, statement.basis))
    return kind and fact_of(statement.part, kind, statement.words)


def _facts_for(place: int, own: list[Fact | None], premises: list[Fact], formula: Formula) -> tuple[Fact, ...]:
    """The step's premises, the rows above a statement, and the asides and definitions below it."""
    above = [fact for fact in own[:place] if fact]
    below = [
        replace(fact, bearing="afterword")
        for fact, statement in zip(own[place + 1 :], formula.statements[place + 1 :], strict=True)
        if fact and (statement.part.keyword == "where" or fact.kind == "declaration")
    ]
    if above:
        above[-1] = replace(above[-1], bearing="previous")
    return (*premises, *above, *below)


def _faults(trial: Trial, statement: Statement) -> Iterator[Finding]:
    """What is wrong with a definition that has no link to check: it cannot be read, or its shapes clash."""
    if statement.error and statement.role != "claim":
        yield error_finding(trial.step, statement.error)


def _distinct(doubts: list[Doubt], settled: list[tuple[int, int]]) -> tuple[Doubt, ...]:
    """One for each place, and none where the engine has had its say."""
    kept: list[Doubt] = []
    for doubt in doubts:
        if not any(one.start < doubt.end and doubt.start < one.end for one in kept):
            kept.append(doubt)
    return tuple(one for one in kept if not any(start <= one.start < end for start, end in settled))


def _stopped(step: Step, clock: Clock) -> Finding:
    """A formula whose reading ran out of time, or into a defect."""
    if clock.stopped:
        check = Check("claim", "undecided", code=clock.stopped.cause, message=clock.stopped.message, timed_out=True)
    else:
        message = f"eqverify failed to read this ({clock.faults[0]}); please report it"
        check = Check("claim", "error", code="internal-error", message=message)
    start = len(step.latex) - len(step.latex.lstrip())
    return Finding(check, start, start)
