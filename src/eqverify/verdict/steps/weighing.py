"""The verdict on one link of a text.

It passes if it holds under any plausible choice of what the text has said. A text leaves most of its hypotheses
unsaid, so a counterexample alone shows little:

| Evidence | Report |
|---|---|
| A counterexample, and the link is closed arithmetic, or its author has called it a claim | refuted |
| A counterexample, and the link holds after one small edit | refuted |
| No counterexample, and it holds after one small edit | `probable-slip` |
| Anything else | undecided |

`evidence` and `severity` say which edits count.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from ...latex import syntax as s
from ...notation.names import is_dots
from .evidence import is_telling
from .excuses import by_habit, by_independence, excused
from .grounding import grounded
from .likeness import size, swapped
from .outcomes import Outcome, first_impression, hidden_derivative, unconfirmed
from .severity import is_worth_a_warning, refutes
from .slips import Search, Slip
from .support import Inquiry
from .suspicion import is_closed, may_be_identity, relation
from .trial import Question, Route, Trial

_MOST_TRIED = 3
_LONG = 60
_OF_DEFINITIONS = ("order", "sign", "function", "exponent")


def supported(inquiry: Inquiry) -> Outcome | None:
    """The link's pass, if it has one."""
    found = inquiry.support()
    if found is None or (inquiry.question.standing != "forced" and hidden_derivative(found.link, found.ruling)):
        return None
    return Outcome(inquiry.question, found.route, found.link, found.ruling).saying(found.how)


def weigh(trial: Trial, question: Question) -> Outcome | None:
    """None if the link does not hold and is no claim, since then it is a condition or a definition."""
    outcome = _weighed(Inquiry(trial, question))
    return outcome and grounded(trial, outcome)


def _weighed(inquiry: Inquiry) -> Outcome | None:
    question = inquiry.question
    if question.standing == "defining":
        return _unusual(Search(inquiry))
    if outcome := supported(inquiry):
        return outcome
    if question.standing == "aside":
        return None
    if question.explained or inquiry.may_hold or question.is_asymptotic:
        first = first_impression(inquiry)
        return None if not question.claimed else unconfirmed(first) if first.is_refuted else first
    if excuse := by_independence(inquiry):
        return excuse
    search = Search(inquiry)
    slip = _sketched_slip(search) or _slip_in_part(inquiry) or _slip_in_arrays(search) or search.turned()
    if slip and slip.false:
        return excused(inquiry, Outcome(question, slip.route, *slip.false, slip)) or Outcome(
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
        if tried := search.tried(slip):
            if refutes(search.inquiry, tried):
                return tried
            if is_worth_a_warning(search.inquiry, tried):
                first = first or replace(tried, false=None)
    return first


def _slip_in_part(inquiry: Inquiry) -> Slip | None:
    """Where a step is too long or too hard for the miniature, the only part in which its sides differ may not be."""
    question = inquiry.question
    if question.standing != "step" or not inquiry.sketched or inquiry.is_plausible:
        return None
    unfit = inquiry.sketched[0][1] is None or sum(map(size, question.sides)) > _LONG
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
    return next((one for one in islice(search.read(route, (link, ruling)), 1) if refutes(search.inquiry, one)), None)


def _as_it_stands(inquiry: Inquiry, search: Search) -> Outcome:
    """The verdict where the miniature has found no slip."""
    trial, question = inquiry.trial, inquiry.question
    first = first_impression(inquiry)
    if not first.is_refuted or first.link is None:
        return first
    link, claim = first.link, relation(first.link)
    certain = question.standing == "forced" or bool(claim and is_closed(claim) and _is_arithmetic(question))
    hopeful = claim is None or (may_be_identity(claim) and search.is_beyond_miniature)
    if not (certain or hopeful):
        return by_habit(inquiry, first) or unconfirmed(first)
    false = replace(first, ruling=(ruling := trial.ruling(link)))
    if not false.is_refuted:
        return false
    if excuse := excused(inquiry, false):
        return excuse
    slips = () if claim and is_closed(claim) else search.read(false.route, (link, ruling))
    for slip in islice(slips, _MOST_TRIED):
        if slip.false and (certain or refutes(inquiry, slip)):
            return Outcome(question, false.route, *slip.false, slip)
    return false if certain else unconfirmed(false)


def _is_arithmetic(question: Question) -> bool:
    """`0 = 1` and `34105 ≈ 10⁵` are meant, `π = 3/4` may give the letter a new value, and dots are guessed."""
    loose = isinstance(question.left, {"=": s.Letter, "approx": s.Number}.get(question.sign.name, ()))
    plain = not loose and not any(is_dots(node) for side in question.sides for node in s.walk(side))
    return question.standing == "step" and question.claimed and max(map(size, question.sides)) > 1 and plain
