"""The verdict on one link of a text.

It passes if it holds under any plausible choice of what the text has said. A text leaves most of its hypotheses
unsaid, so a counterexample alone shows little:

| Evidence | Report |
|---|---|
| A counterexample, and the link is closed arithmetic, or the text has declared every name in it | refuted |
| A counterexample, and the link holds after one small edit | refuted |
| No counterexample, and it holds after one small edit | `probable-slip` |
| Anything else | undecided |
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from ...core import terms as t
from ...core.printing import to_latex
from ...core.problem import Link
from ...errors import InputError
from ...record import record
from ..hypotheses import missing_hypothesis
from ..policy import Decision
from ..readings import Ruling
from .evidence import is_telling
from .habits import habit_of
from .likeness import size, swapped
from .slips import Search, Slip
from .support import Inquiry
from .suspicion import hidden_dependence, is_closed, may_be_identity, relation, vocabulary
from .trial import Question, Route, Trial

_MOST_TRIED = 3
_OF_DEFINITIONS = ("order", "sign", "function", "exponent")
_BY_HYPOTHESIS = ("transpose", "order", "inverse", "factor")
"""The edits that a matrix's symmetry, or weights that sum to 1, would do the work of."""


@record
class Outcome:
    question: Question
    route: Route
    link: Link | None = None
    ruling: Ruling | None = None
    """None if the link could not be read."""
    slip: Slip | None = None
    directives: tuple[str, ...] = ()
    """Each would settle it."""
    suspect: bool = False
    """It seems false as it stands, but that was not enough to report it."""
    error: InputError | None = None

    @property
    def holds(self) -> bool:
        return self.ruling is not None and self.ruling.decision.holds

    @property
    def is_refuted(self) -> bool:
        return self.ruling is not None and self.ruling.decision.verdict == "refuted"

    @property
    def has_same_names(self) -> bool:
        claim = relation(self.link) if self.link else None
        return claim is not None and vocabulary(claim.left) == vocabulary(claim.right)

    def saying(self, remark: str) -> Outcome:
        assert self.ruling is not None
        message = ", ".join(filter(None, (self.ruling.decision.message, remark)))
        return replace(self, ruling=replace(self.ruling, decision=replace(self.ruling.decision, message=message)))

    def undecided(self, code: str, message: str, *directives: str, hint: str | None = None) -> Outcome:
        assert self.ruling is not None
        ruling = replace(self.ruling, decision=Decision("undecided", message, code, hint=hint))
        return replace(self, ruling=ruling, directives=directives, slip=None)


def supported(inquiry: Inquiry) -> Outcome | None:
    """The link's pass, if it has one."""
    found = inquiry.support()
    if found is None or (inquiry.question.standing != "forced" and _hidden(found.link, found.ruling)):
        return None
    return Outcome(inquiry.question, found.route, found.link, found.ruling).saying(found.how)


def weigh(trial: Trial, question: Question) -> Outcome | None:
    """None if the link does not hold and is no claim, since then it is a condition or a definition."""
    inquiry = Inquiry(trial, question)
    if question.standing == "defining":
        return _unusual(Search(inquiry))
    if outcome := supported(inquiry):
        return outcome
    if question.standing == "aside":
        return None
    if question.explained:
        first = _first_impression(inquiry)
        return None if not question.claimed else _unconfirmed(first) if first.is_refuted else first
    search = Search(inquiry)
    slip = _sketched_slip(search) or _slip_in_part(inquiry) or _slip_in_arrays(search)
    if slip and slip.false:
        return _excused(inquiry, Outcome(question, slip.route, *slip.false, slip)) or Outcome(
            question, slip.route, *slip.false, slip
        )
    if not (question.claimed or slip or (inquiry.is_plausible and question.standing == "lone")):
        return None
    outcome = _as_it_stands(inquiry, search)
    if slip and not outcome.is_refuted:
        return replace(outcome, slip=slip, route=slip.route)
    return outcome if question.claimed or outcome.is_refuted else None


def _unusual(search: Search) -> Outcome | None:
    """A definition is never false. It may yet be one sign, logarithm or order away from the usual one."""
    trial, question, route = search.trial, search.question, Route((), literal=True)
    link = trial.read(question, route)
    if link is None or trial.first_impression(link).decision.verdict != "refuted":
        return None
    false = trial.ruling(link)
    slips = search.read(route, (link, false), _OF_DEFINITIONS) if false.decision.verdict == "refuted" else ()
    slip = next((one for one in slips if not one.on_left), None)
    return Outcome(question, route, slip=slip) if slip else None


def _sketched_slip(search: Search) -> Slip | None:
    """Of the first few edits that work in miniature, one that the engine confirms; else the likeliest."""
    question, first = search.question, None
    telling = (slip for slip, case in search.sketched() if is_telling(question, slip, case))
    for _ in range(_MOST_TRIED):
        slip = search.trial.clock.attempt(lambda: next(telling, None), 0.5)
        if slip is None:
            break
        slip = search.tried(slip)
        if slip.false and is_telling(question, slip):
            return slip
        first = first or replace(slip, false=None)
    return first


def _slip_in_part(inquiry: Inquiry) -> Slip | None:
    """Where the miniature cannot compute the whole of a step, it may yet the only part in which its sides differ."""
    question = inquiry.question
    unfit = (
        question.standing == "step"
        and question.is_equation
        and bool(inquiry.sketched)
        and inquiry.sketched[0][1] is None
    )
    for sides in inquiry.cores(question.sides)[:1] if unfit else ():
        if slip := _sketched_slip(Search(Inquiry(inquiry.trial, question.with_sides(*sides)))):
            left, right = (swapped(side, slip.change.old, slip.change.new) for side in question.sides)
            return replace(slip, mended=question.with_sides(left, right))
    return None


def _slip_in_arrays(search: Search) -> Slip | None:
    """A step that follows from earlier equations for numbers, and not for arrays, may lack a transpose or an order."""
    trial, question = search.trial, search.question
    route = next((route for route, holds in search.inquiry.sketched if holds), None)
    link = trial.read(question, route) if route and route.substitutes else None
    if not (route and link) or trial.first_impression(link).decision.verdict != "refuted":
        return None
    if (ruling := trial.ruling(link)).decision.verdict != "refuted":
        return None
    return next((one for one in islice(search.read(route, (link, ruling)), 1) if is_telling(question, one)), None)


def _as_it_stands(inquiry: Inquiry, search: Search) -> Outcome:
    """The verdict where the miniature has found no slip."""
    trial, question = inquiry.trial, inquiry.question
    first = _first_impression(inquiry)
    if not first.is_refuted or first.link is None:
        return first
    link, claim = first.link, relation(first.link)
    certain = question.standing == "forced" or bool(claim and is_closed(claim) and _is_arithmetic(question))
    hopeful = claim is None or (may_be_identity(claim) and search.is_beyond_miniature)
    if not (certain or hopeful):
        return _by_habit(inquiry, first) or _unconfirmed(first)
    false = replace(first, ruling=(ruling := trial.ruling(link)))
    if not false.is_refuted:
        return false
    if excused := _excused(inquiry, false):
        return excused
    slips = () if claim and is_closed(claim) else search.read(false.route, (link, ruling))
    for slip in islice(slips, _MOST_TRIED):
        if slip.false and (certain or is_telling(question, slip)):
            return Outcome(question, false.route, *slip.false, slip)
    return false if certain else _unconfirmed(false)


def _is_arithmetic(question: Question) -> bool:
    """`0 = 1` and `3 ≈ 2` are said on purpose, and `x = 3` may give x a new value."""
    return question.standing == "step" and question.claimed and max(map(size, question.sides)) > 1


def _hidden(link: Link, ruling: Ruling) -> t.Derivative | None:
    """A derivative that was taken for 0 only because nothing says what it depends on."""
    claim = relation(link)
    derivative = hidden_dependence(claim) if claim else None
    return derivative if claim and (claim.right != t.ZERO or not ruling.decision.holds) else None


def _excused(inquiry: Inquiry, false: Outcome) -> Outcome | None:
    """A false link as undecided, if a habit of writing or a usual hypothesis would make it true."""
    assert false.link is not None and false.ruling is not None
    trial, question, problem = inquiry.trial, inquiry.question, false.ruling.reading.problem
    if problem is None or question.standing == "forced":
        return None
    if _hidden(false.link, false.ruling):
        return _first_impression(inquiry)
    if excused := _by_habit(inquiry, false):
        return excused
    if inquiry.holds_with_older_meaning():
        message = "it holds only with an earlier definition of its function"
        return false.undecided("ambiguous", message, hint="to settle it, define the function again")
    claim = relation(false.link)
    if not (claim and may_be_identity(claim) and (false.slip is None or false.slip.change.kind in _BY_HYPOTHESIS)):
        return None
    bounded = trial.read(question, replace(false.route, facts=(*false.route.facts, *inquiry.bounds)))
    narrowed = (
        (bounded and bounded.readings[0].problem) or problem if inquiry.bounds and not false.route.spent else problem
    )
    if usual := trial.clock.attempt(lambda: missing_hypothesis(narrowed), 0.3):
        return false.undecided("needs-hypothesis", str(usual), f"assume {', '.join(usual.givens)}")
    return None


def _by_habit(inquiry: Inquiry, false: Outcome) -> Outcome | None:
    trial, question, problem = inquiry.trial, inquiry.question, false.ruling and false.ruling.reading.problem
    text = trial.step.latex[question.left.start : question.right.end]
    habit = trial.clock.attempt(lambda: habit_of(problem, text)) if problem else None
    return false.undecided("unconfirmed", habit.message, hint=f"to settle it, write {habit.cure}") if habit else None


def _unconfirmed(false: Outcome) -> Outcome:
    assert false.ruling is not None
    decision = false.ruling.decision
    point = decision.counterexample
    values = ", ".join(f"${name} = {value}$" for name, value in point.values.items()) if point else ""
    failure = decision.message if point is None else f"the sides differ at {values}" if values else "the sides differ"
    message = f"{failure}, but this step may rest on something that the text says only in words"
    hint = "state that fact in a formula, or, if it needs none"
    return replace(false.undecided("unconfirmed", message, "role claim", hint=hint), suspect=True)


def _first_impression(inquiry: Inquiry) -> Outcome:
    trial, question = inquiry.trial, inquiry.question
    route = Route(question.usual if question.standing == "forced" else inquiry.trusted)
    link = trial.reading(question, route)
    if link is None or isinstance(link, InputError):
        return Outcome(question, route, error=link)
    outcome = Outcome(question, route, link, trial.first_impression(link))
    assert outcome.ruling is not None
    if question.standing != "forced" and (derivative := _hidden(link, outcome.ruling)):
        body, variable = to_latex(derivative.body), to_latex(derivative.variable)
        message = f"no formula says how ${body}$ depends on ${variable}$"
        return outcome.undecided("unknown-dependence", message, rf"declare {body} \text{{ depends on }} {variable}")
    decision = outcome.ruling.decision
    if decision.declarations:
        return outcome.undecided("ambiguous", decision.message, *(f"declare {one}" for one in decision.declarations))
    return outcome
