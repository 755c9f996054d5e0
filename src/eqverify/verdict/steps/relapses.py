"""A link that held before an edit, put to the test with the very premises by which it held.

The old proof shows what the link rests on. So a counterexample that meets those premises needs no other evidence,
and a proof from them shows that nothing is lost, though the search for premises no longer finds them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...options import Options
from ...steps import Finding, Step
from .answering import questions_of
from .facts import Fact
from .likeness import labels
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
    support = Inquiry(before, asked).support()
    if support is None:
        return ()
    for route in _same_routes(support.route, asked, Inquiry(after, question), origins):
        link = after.read(question, route)
        if link and (ruling := after.ruling(link)).decision.verdict in ("refuted", "proved"):
            return (finding_of(after, Outcome(question, route, link, ruling), after.clock),)
    return ()


def _overlap(question: Question, start: int, end: int) -> int:
    return min(question.right.end, end) - max(question.right.start, start)


def _are_akin(old: Question, new: Question) -> bool:
    """A link whose left side is a new line is a new link, and may rest on anything."""
    ours, theirs = labels(old.left), labels(new.left)
    return len(ours ^ theirs) <= max(2, len(ours & theirs) // 2)


def _same_routes(route: Route, asked: Question, inquiry: Inquiry, origins: Sequence[int | None]) -> Iterator[Route]:
    """None if a premise that it needed is gone: then the text may say it in words, or elsewhere."""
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
        return
    inherited = {new for old in route.facts for new in successors.get(old, ())}
    known = {new for news in successors.values() for new in news}
    given = tuple(one for one in facts if one in inherited or (one in inquiry.trusted and one not in known))
    used = {new for old in route.used for new in successors[old]}
    if used:
        substitutions = inquiry.trial.clock.attempt(lambda: list(inquiry.substitutions)) or []
        fitting = [one for one in substitutions if used <= set(one.used) and bool(one.equation) == bool(route.equation)]
        yield from (replace(one, facts=given) for one in sorted(fitting, key=lambda one: len(one.used))[:1])
    # An equation that was solved is no hypothesis: it may have other solutions.
    if not route.equation:
        yield Route(tuple(one for one in facts if one in given or one in used), literal=route.literal)
