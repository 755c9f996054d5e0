"""What was found of a link, as the data that leaves the worker."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.tree import walk
from ...errors import InputError
from ...results import Check
from ...steps import Doubt, Finding, Mend, Step
from ..clock import Clock
from ..links import written_check
from ..repairs import corrected_value
from .facts import Fact
from .likeness import size
from .outcomes import Outcome
from .suspicion import letters_of
from .trial import Trial, bearing_on
from .typing_out import typed_out


def error_finding(step: Step, error: InputError, start: int | None = None) -> Finding:
    """`start` is where it is shown if the fault lies in a premise."""
    first = len(step.latex) - len(step.latex.lstrip()) if start is None else start
    span = (error.start or 0, error.end or 0) if error.source == step.latex else (first, first)
    return Finding(Check("claim", "error", code=error.code, message=error.message, column=1), *span)


def finding_of(trial: Trial, outcome: Outcome, clock: Clock) -> Finding:
    step, (left, right) = trial.step, outcome.question.sides
    text = step.latex[left.start : right.end].strip()
    if outcome.link is None or outcome.ruling is None:
        if outcome.error:
            return error_finding(step, outcome.error, right.start)
        code = clock.stopped.cause if clock.stopped else "internal-error"
        message = clock.stopped.message if clock.stopped else f"eqverify failed ({clock.faults[0]}); please report this"
        return Finding(
            Check("claim", "undecided", text, code, message, timed_out=clock.timed_out), right.start, right.end
        )
    options = replace(trial.options, repairs=False, steps=False, plots=trial.options.plots and outcome.is_refuted)
    check = written_check(outcome.link, outcome.ruling, clock, options)
    mend = _mend(trial, outcome, clock) if outcome.is_refuted else None
    check = replace(check, read_as=check.read_as or text)
    return Finding(check, right.start, right.end, _premises(outcome), mend, outcome.directives, outcome.mended)


def _mend(trial: Trial, outcome: Outcome, clock: Clock) -> Mend | None:
    step, right, slip = trial.step, outcome.question.right, outcome.slip
    if slip:
        return replace(typed_out(slip.change, step.latex, trial.scope(outcome.question.usual)), verdict=slip.verdict)
    problem = outcome.ruling.reading.problem if outcome.ruling else None
    if problem is None or "%" in step.latex[right.start : right.end] or size(right) > 2:
        return None
    value = clock.attempt(lambda: corrected_value(problem.claim))
    return (
        Mend(right.start, right.end, value, f"with ${value}$ here", "tested" if "." in value else "proved")
        if value
        else None
    )


def doubt_of(trial: Trial, outcome: Outcome) -> Doubt | None:
    if outcome.slip is None or outcome.is_refuted or outcome.holds:
        return None
    mend = _mend(trial, outcome, trial.clock)
    assert mend is not None
    how = (
        "it holds"
        if mend.verdict
        else "it follows from the earlier equations"
        if outcome.route.substitutes
        else "its algebra works out"
    )
    message = f"this step could not be decided, but it looks false, and {how} {mend.words}"
    if outcome.question.standing == "defining":
        message = f"this is the usual definition only {mend.words}"
    return Doubt("probable-slip", message, mend.start, mend.end, _premises(outcome), mend)


def _premises(outcome: Outcome) -> tuple[int, ...]:
    """The statements that were substituted, and those of the others that left a trace in what was checked."""
    route, link = outcome.route, outcome.link
    problem = outcome.ruling and outcome.ruling.reading.problem
    used: list[Fact] = route.used
    if link and problem and (outcome.holds or outcome.is_refuted):
        named = any(isinstance(part, t.Named) for part in walk(problem.claim, *problem.givens))
        letters = letters_of(link)
        for fact in bearing_on(outcome.question.sides, route.facts):
            defining = fact.kind in ("function", "abbreviation")
            if any(topic.partition(" ")[0] in letters for topic in fact.topics) and (
                named if defining else fact.kind == "declaration" or problem.givens
            ):
                used.append(fact)
    return tuple(sorted({fact.place for fact in used if fact.place is not None}))
