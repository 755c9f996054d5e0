"""The links of one chain together. A wrong line breaks the steps into it and out of it, and is reported once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..clock import Clock
from .operands import unshared_names
from .outcomes import Outcome, with_orders_apart
from .support import Inquiry
from .trial import Question, Trial
from .weighing import supported, weigh


def weigh_chain(trial: Trial, questions: Sequence[Question]) -> list[tuple[Outcome, Clock]]:
    """Each link that is counted, with the clock that it has run on."""
    found: list[tuple[Outcome, Clock]] = []
    for question in questions:
        trial.clock = Clock(trial.options.timeout, budgeted=True)
        before = found[-1][0] if found and found[-1][0].question.right is question.left else None
        outcome = _after_repair(trial, before, question) if before else None
        outcome = outcome or weigh(trial, question)
        if before and outcome and (bridge := _bridge(trial, before, outcome)):
            found[-1], outcome = (_blamed(trial, before), found[-1][1]), bridge
        if outcome:
            found.append((with_orders_apart(outcome) if outcome.holds else outcome, trial.clock))
    return found


def _after_repair(trial: Trial, before: Outcome, question: Question) -> Outcome | None:
    """The step out of a wrong line, if it holds from the mended one."""
    if before.slip is None or before.slip.on_left:
        return None
    inquiry = Inquiry(trial, question.with_sides(before.slip.mended.right, question.right))
    if outcome := supported(inquiry):
        return replace(outcome, question=question, mended=True).saying("once the line before is repaired")
    return weigh(trial, replace(question, explained=True)) if inquiry.is_plausible else None


def _bridge(trial: Trial, first: Outcome, second: Outcome) -> Outcome | None:
    """If A = C holds in A = B = C, and A = B is false, only B is to blame."""
    if first.holds or second.holds or not (first.suspect or first.is_refuted):
        return None
    if not (first.question.is_equation and second.question.is_equation and first.question.standing == "step"):
        return None
    if unshared_names(*first.question.sides):  # the middle line may use what is known of its other names
        return None
    inquiry = Inquiry(trial, second.question.with_sides(first.question.left, second.question.right))
    outcome = supported(inquiry) if inquiry.is_plausible and first.has_same_names else None
    bridged = outcome and replace(outcome, question=second.question, mended=True)
    return bridged and bridged.saying("from the line before the false one")


def _blamed(trial: Trial, outcome: Outcome) -> Outcome:
    ruling = trial.ruling(outcome.link) if outcome.link and not outcome.is_refuted else None
    if ruling is None or ruling.decision.verdict != "refuted":
        return outcome
    decision = replace(ruling.decision, hint="the lines before and after this one are equal")
    return replace(outcome, ruling=replace(ruling, decision=decision), directives=(), slip=None)
