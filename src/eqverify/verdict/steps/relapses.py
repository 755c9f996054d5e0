"""A link that held before an edit, put to the test with the very premises by which it held.

The old proof shows what the link rests on. So a counterexample that meets those premises needs no other evidence,
and a proof from them shows that nothing is lost, though the search for premises no longer finds them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core.problem import Link, Problem, Reading
from ...core.terms import Symbol
from ...core.tree import children, opened, unknowns
from ...latex import syntax as s
from ...notation.chance import is_constant_word
from ...notation.records import definable
from ...options import Options
from ...steps import Finding, Step
from .answering import questions_of
from .facts import Fact
from .likeness import BOTH_SIGNS, EQUALS, labels, look, looks_in
from .outcomes import Outcome
from .support import Inquiry
from .trial import Question, Route, Trial, bearing_on
from .writing import finding_of


def relapse(
    old: Step, new: Step, was: int, now: tuple[int, int], origins: Sequence[int | None], options: Options
) -> tuple[Finding, ...]:
    """The link's refutation or proof, if it has one. Its right side began at `was`, and has become the stretch `now`.
    `origins` has the old place of each new premise."""
    before, after = Trial(old, options), Trial(new, options)
    asked = next((one for one in questions_of(before) if one.right.start == was), None)
    question = max(questions_of(after), key=lambda one: _overlap(one, *now), default=None)
    if asked is None or question is None or _overlap(question, *now) <= 0 or not _are_akin(asked, question):
        return ()
    earlier = Inquiry(before, asked)
    support = earlier.support()
    if support is None:
        return ()
    controls = _same_routes(support.route, asked, earlier, range(len(old.premises)))
    routes = _same_routes(support.route, asked, Inquiry(after, question), origins)
    for control, route in zip(controls, routes, strict=False):
        if route is None or (link := after.read(question, route)) is None:
            continue
        # A counterexample tells of the edit only if the old link, read in this same way, has none.
        held = control and before.passing(before.read(asked, control))
        if held and _keeps_notation(held.reading, link.readings[0]) and _has_one_value(question):
            link = _whatever_it_means(link)
        ruling = after.ruling(link)
        if ruling.decision.verdict == "proved" or (held and ruling.decision.verdict == "refuted"):
            return (finding_of(after, Outcome(question, route, link, ruling), after.clock),)
    if _has_same_premises(support.route, asked, question, origins) and _is_reworded(after, asked, question):
        kept = Outcome(question, Route(()), support.link, support.ruling).saying("in its earlier wording")
        return (finding_of(after, kept, after.clock),)
    return ()


def _has_same_premises(route: Route, old: Question, new: Question, origins: Sequence[int | None]) -> bool:
    places = {fact.place for fact in (*bearing_on(old.sides, route.facts), *route.used)}
    now = {(None if fact.place is None else origins[fact.place], look(fact.node)) for fact in new.facts}
    return all((fact.place, look(fact.node)) in now for fact in old.facts if fact.place in places)


def _is_reworded(trial: Trial, old: Question, new: Question) -> bool:
    """Whether each side is proved equal to what it was."""
    plain = replace(new, sign=EQUALS, standing="step", claimed=True, facts=new.usual, sources=())
    changed = (pair for pair in zip(old.sides, new.sides, strict=True) if look(pair[0]) != look(pair[1]))
    supports = (Inquiry(trial, plain.with_sides(*pair)).support() for pair in changed)
    return old.sign.name == new.sign.name and all(one and one.ruling.decision.verdict == "proved" for one in supports)


def _keeps_notation(old: Reading, new: Reading) -> bool:
    """Whether each side, and the givens, have the opaque notation that they had. Then the edit is only in the algebra
    round it. One that takes a piece of it away, or brings one in, may well use what that piece means."""

    def notation(problem: Problem) -> list[set[Symbol]]:
        groups = [*((side,) for side in children(opened(problem.claim)[1])), problem.givens]
        return [{symbol for symbol in unknowns(*group) if symbol.opaque} for group in groups]

    return old.problem is not None and new.problem is not None and notation(old.problem) == notation(new.problem)


def _has_one_value(question: Question) -> bool:
    """2 O(h) is O(h), and so it is with "const" and with ±."""
    loose = (BOTH_SIGNS & looks_in(side) or any(map(is_constant_word, s.walk(side))) for side in question.sides)
    return not (question.is_asymptotic or any(loose))


def _whatever_it_means(link: Link) -> Link:
    """The link, as a claim about all values of its opaque notation. Its old version held for all of them."""

    def freed(readings: tuple[Reading, ...]) -> tuple[Reading, ...]:
        return tuple(replace(one, problem=one.problem and replace(one.problem, formal=True)) for one in readings)

    return replace(link, readings=freed(link.readings), under=lambda departure: freed(link.under(departure)))


def _overlap(question: Question, start: int, end: int) -> int:
    return min(question.right.end, end) - max(question.right.start, start)


def _are_akin(old: Question, new: Question) -> bool:
    """A link whose left side is a new line is a new link, and may rest on anything. A new name may be being defined.
    Where a line has been taken out, one link may do the work of two, and need the premises of both."""
    lines = [len(getattr(one.part.node, "sides", ())) for one in (old, new)]
    if lines[1] < lines[0] and list(map(look, old.sides)) != list(map(look, new.sides)):
        return False
    known = labels(old.left) | labels(old.right)
    if any(definable(side) and not labels(side) <= known for side in new.sides):
        return False
    ours, theirs = labels(old.left), labels(new.left)
    return len(ours ^ theirs) <= max(2, len(ours & theirs) // 2)


def _same_routes(route: Route, asked: Question, inquiry: Inquiry, origins: Sequence[int | None]) -> list[Route | None]:
    """The route with its equations substituted, and with them as hypotheses.

    There is none if a premise that it needed is gone: then the text may say it in words, or elsewhere."""
    facts = inquiry.question.facts
    successors: dict[Fact, list[Fact]] = {
        old: [new for new in facts if new.place is not None and origins[new.place] == old.place]
        for old in asked.facts
        if old.place is not None
    }
    # The rows of the formula itself have no place among the premises, but keep their order.
    rows = [[one for one in question.facts if one.place is None] for question in (asked, inquiry.question)]
    successors |= {old: [new] for old, new in zip(*rows, strict=True)} if len(rows[0]) == len(rows[1]) else {}
    if not all(map(successors.get, (*bearing_on(asked.sides, route.facts), *route.used))):
        return []
    inherited = {new for old in route.facts for new in successors.get(old, ())}
    known = {new for news in successors.values() for new in news}
    # What another section newly declares of a letter may be about another use of it.
    added = {one for one in inquiry.trusted if one not in known and (one.kind, one.bearing) != ("declaration", "far")}
    given = tuple(one for one in facts if one in inherited or one in added)
    used = {new for old in route.used for new in successors[old]}
    ways = inquiry.trial.clock.attempt(lambda: list(inquiry.substitutions)) if used else None
    fitting = (one for one in ways or () if used <= set(one.used) and bool(one.equation) == bool(route.equation))
    least = min(fitting, key=lambda one: len(one.used), default=None)
    assumed = Route(tuple(one for one in facts if one in given or one in used), literal=route.literal)
    # An equation that was solved is no hypothesis: it may have other solutions.
    return [least and replace(least, facts=given), None if route.equation else assumed]
