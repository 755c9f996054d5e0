"""What has been found of one link, and what a first look at it shows."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.printing import to_latex
from ...core.problem import Link
from ...errors import InputError
from ...latex.spelling import spell
from ...record import record
from .. import orders
from ..policy import Decision
from ..readings import Ruling
from .slips import Slip
from .support import Inquiry
from .suspicion import hidden_dependence, is_untied, relation, vocabulary
from .trial import Question, Route, Trial

STATE_THE_FACT = "state that fact in a formula, or, if it needs none"
_OBSTRUCTED = ("opaque-notation", "no-point", "unknown-shapes")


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
    mended: bool = False
    """It holds only from another line than the one before it, which is wrong."""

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


def hidden_derivative(link: Link, ruling: Ruling) -> t.Derivative | None:
    """A derivative that was taken for 0 only because nothing says what it depends on."""
    claim = relation(link)
    derivative = hidden_dependence(claim) if claim else None
    return derivative if claim and (claim.right != t.ZERO or not ruling.decision.holds) else None


def unconfirmed(false: Outcome) -> Outcome:
    assert false.ruling is not None
    decision = false.ruling.decision
    point = decision.counterexample
    values = ", ".join(f"${name} = {value}$" for name, value in point.values.items()) if point else ""
    failure = decision.message if point is None else f"the sides differ at {values}" if values else "the sides differ"
    message = f"{failure}, but this step may rest on something that the text says only in words"
    return replace(false.undecided("unconfirmed", message, "role claim", hint=STATE_THE_FACT), suspect=True)


def with_orders_apart(passed: Outcome) -> Outcome:
    """Once premises are substituted, or operands stand as numbers, the engine cannot tell where an O(h) is from."""
    question, places = passed.question, {fact.place for fact in passed.route.used}
    stated = (fact.node for fact in question.facts if fact.place in places)
    order = orders.repeated(map(spell, question.orders_in([question.left, *stated])))
    return passed.undecided("opaque-notation", orders.objection(order)) if order else passed


def first_impression(inquiry: Inquiry) -> Outcome:
    """With all the definitions; but where only those of other sections keep it from being computed, without them."""
    question = inquiry.question
    if question.standing == "forced":
        return _impression(inquiry.trial, question, Route(question.usual))
    whole = _impression(inquiry.trial, question, Route(inquiry.trusted))
    if whole.ruling and whole.ruling.decision.code in _OBSTRUCTED and inquiry.local != inquiry.trusted:
        local = _impression(inquiry.trial, question, Route(inquiry.local))
        return local if local.ruling and not local.holds else whole
    return whole


def _impression(trial: Trial, question: Question, route: Route) -> Outcome:
    link = trial.reading(question, route)
    if link is None or isinstance(link, InputError):
        return Outcome(question, route, error=link)
    outcome = Outcome(question, route, link, trial.first_impression(link))
    assert outcome.ruling is not None
    if question.standing != "forced" and (derivative := hidden_derivative(link, outcome.ruling)):
        body, variable = to_latex(derivative.body), to_latex(derivative.variable)
        message = f"no formula says how ${body}$ depends on ${variable}$"
        return outcome.undecided("unknown-dependence", message, rf"declare {body} \text{{ depends on }} {variable}")
    decision = outcome.ruling.decision
    if decision.verdict == "tested" and question.standing != "forced" and is_untied(link):
        return outcome.undecided("too-few", "it held where it was tried, but nothing relates the names of its sides")
    if decision.declarations:
        return outcome.undecided("ambiguous", decision.message, *(f"declare {one}" for one in decision.declarations))
    return outcome
