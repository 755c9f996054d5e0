"""What would make a false link true without any edit: a habit of writing, or a usual hypothesis."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from ...errors import InputError
from ...latex.macros import NO_MACROS
from ..hypotheses import missing_hypothesis
from .facts import stated_fact
from .habits import cut_number, habit_of
from .independence import assumed_independence
from .outcomes import Outcome, first_impression, hidden_derivative
from .support import Inquiry
from .suspicion import may_be_identity, relation
from .trial import Route

_BY_HYPOTHESIS = ("transpose", "order", "inverse", "factor")
"""The edits that a matrix's symmetry, or weights that sum to 1, would do the work of."""


def excused(inquiry: Inquiry, false: Outcome) -> Outcome | None:
    """A false link as undecided, if a habit of writing or a usual hypothesis would make it true."""
    assert false.link is not None and false.ruling is not None
    trial, question, problem = inquiry.trial, inquiry.question, false.ruling.reading.problem
    if problem is None or question.standing == "forced":
        return None
    if hidden_derivative(false.link, false.ruling):
        return first_impression(inquiry)
    if excuse := by_habit(inquiry, false):
        return excuse
    if inquiry.holds_with_older_meaning():
        message = "it holds only with an earlier definition of its function"
        return false.undecided("ambiguous", message, hint="to settle it, define the function again")
    claim = relation(false.link)
    if not (claim and may_be_identity(claim) and (false.slip is None or false.slip.change.kind in _BY_HYPOTHESIS)):
        return None
    # A name that the text defines or bounds cannot be supposed to be anything else.
    known = tuple(dict.fromkeys((*false.route.facts, *inquiry.local, *inquiry.bounds)))
    bounded = None if false.route.spent else trial.read(question, replace(false.route, facts=known))
    narrowed = (bounded and bounded.readings[0].problem) or problem
    if usual := trial.clock.attempt(lambda: missing_hypothesis(narrowed), 0.3):
        return false.undecided("needs-hypothesis", str(usual), f"assume {', '.join(usual.givens)}")
    return None


def by_habit(inquiry: Inquiry, false: Outcome) -> Outcome | None:
    trial, question, problem = inquiry.trial, inquiry.question, false.ruling and false.ruling.reading.problem
    latex, start, end = trial.step.latex, question.left.start, question.right.end
    habit = cut_number(latex, start, end) or (
        trial.clock.attempt(lambda: habit_of(problem, latex[start:end])) if problem else None
    )
    return false.undecided("unconfirmed", habit.message, hint=f"to settle it, write {habit.cure}") if habit else None


def by_independence(inquiry: Inquiry) -> Outcome | None:
    trial, question = inquiry.trial, inquiry.question
    given = assumed_independence(question.sides) if question.standing == "step" and question.claimed else None
    with suppress(InputError):
        route = Route((*inquiry.declared, stated_fact(given, NO_MACROS, "condition"))) if given else None
        if route and trial.passing(trial.read(question, route)) and (first := first_impression(inquiry)).ruling:
            return first.undecided("needs-hypothesis", f"it holds if ${given}$", f"assume {given}")
    return None
