"""The evidence that a link which does not hold is a slip: one small edit with which it does."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

from ...core.problem import Link
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.rows import Row
from ...notation.survey import survey
from ..edits import Edit
from ..readings import Ruling
from ..repairs import confirmed, keeps_kinds
from .likeness import MINUS, labels, look, size, total
from .miniature import Miniature, miniatures
from .neighbours import Change, Comparison
from .operands import spliced
from .support import Inquiry
from .trial import Question, Route

_MOST_ROUTES = 4
_WORK = 12_000
"""For each unit of effort: the miniature's steps, counting each name of an edited side as one."""
_READS = 8
"""For each unit of effort: the edits that the engine reads, where the miniature is blind."""
_BLIND_SPOTS = ("transpose", "order", "inverse")
"""The edits that may change nothing where every array is 1 × 1."""


@dataclass(frozen=True)
class Slip:
    change: Change
    on_left: bool
    mended: Question
    route: Route
    false: tuple[Link, Ruling] | None = None
    """The refutation of the link as it stands, if the engine finds one and passes the mended link."""
    verdict: str = ""
    """The engine's on the mended link, if it holds."""


class Search:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.question, self.trial = inquiry, inquiry.question, inquiry.trial

    @cached_property
    def _routes(self) -> list[Route]:
        """Those under which the two sides have nearly the same names, as they must if one edit is to mend them."""

        def gap(route: Route) -> int:
            left, right = route.posed(*self.question.sides)
            return (
                0 if route.equation else min(len(labels(left) ^ labels(right)), 1 + len(labels(right) - labels(left)))
            )

        failing = [route for route, holds in self.inquiry.sketched if holds is not True]
        return sorted(failing, key=gap)[:_MOST_ROUTES]

    def _edits(self, route: Route) -> list[tuple[Comparison, Change, bool]]:
        """Likeliest first: a line is judged against the one before it."""
        left, right = self.question.sides
        posed = route.posed(left, right)
        arrays = any(survey(side).linear for side in posed)
        found = []
        for on_left, side, other in ((False, right, left), (True, left, right)):
            others = [posed[on_left], other] if not route.equation else [route.equation[0], route.equation[1]]
            if not (on_left and (route.equation or size(left) < 3)):
                comparison = Comparison(side, others, arrays=arrays)
                found += [(comparison, change, on_left) for change in comparison.changes()]
        return sorted(found, key=lambda one: ("copied" in one[1].within, one[2]))

    def _slip(self, comparison: Comparison, change: Change, on_left: bool, route: Route) -> Slip:
        left, right = self.question.sides
        edited = comparison.edited(change)
        return Slip(change, on_left, self.question.with_sides(*((edited, right) if on_left else (left, edited))), route)

    def sketched(self) -> Iterator[tuple[Slip, Miniature]]:
        """The edits with which the link holds in miniature."""
        if self.inquiry.is_plausible or not self.question.is_equation:
            return
        for place, route in enumerate(self._routes):
            posed = route.posed(*self.question.sides)
            cases = [case for case in miniatures(posed) if any(map(case.values, posed))]
            budget = self.trial.step.effort * _WORK // (1 + place)
            for edit in self._edits(route) if cases else ():
                slip = self._slip(*edit, route)
                sides = route.posed(*slip.mended.sides)
                yield from ((slip, case) for case in cases if case.agrees(*sides, seeds=3))
                budget -= size(sides[not slip.on_left])
                if budget < sum(case.steps for case in cases):
                    break
            for case in cases[:1] if not route.equation else ():
                if change := _constant_factor(case, self.question.right):
                    mended = self.question.with_sides(self.question.left, change.new)
                    yield Slip(change, False, mended, route), case

    def read(self, route: Route, false: tuple[Link, Ruling]) -> Iterator[Slip]:
        """The edits with which the engine passes a link that it refutes, where the miniature could not have told."""
        plausible = self.inquiry.is_plausible or false[1].reading.clash is not None
        edits = [one for one in self._edits(route) if not plausible or one[1].kind in _BLIND_SPOTS]
        for edit in islice(edits, self.trial.step.effort * _READS):
            if self.trial.clock.timed_out:
                return
            slip = self._slip(*edit, route)
            link = self.trial.read(slip.mended, route)
            fits = link and any(one.problem and keeps_kinds(false[1].reading, one) for one in link.readings)
            if fits and (ruling := self.trial.passing(link)) and (found := self._confirmed(slip, false, ruling)):
                yield found

    def tried(self, slip: Slip) -> Slip:
        """The slip with all that the engine can add: that the mended link holds, and that the link is false."""
        verdict = ""
        for before, after, route in self._forms(slip):
            ruling = self.trial.passing(self.trial.read(after, route))
            if ruling is None:
                continue
            verdict = verdict or ruling.decision.verdict
            # Where the only doubt was whether undeclared names mean what they usually do, the edit has removed it.
            for way in (route, replace(route, literal=True)):
                link, mended = self.trial.read(before, way), self.trial.passing(self.trial.read(after, way))
                false = link and mended and self.trial.ruling(link)
                refuted = link and mended and false and false.decision.verdict == "refuted"
                if refuted and (found := self._confirmed(slip, (link, false), mended)):  # type: ignore[arg-type]
                    return found
        return replace(slip, verdict=verdict)

    def _forms(self, slip: Slip) -> Iterator[tuple[Question, Question, Route]]:
        """The link before and after the edit: whole, and then without what its sides share."""
        question, route = self.question, slip.route
        yield question, slip.mended, route
        if route.substitutes:
            yield (
                question,
                slip.mended,
                replace(route, facts=self.inquiry.trusted, rules=route.rules * bool(route.equation)),
            )
        if route.equation or any(rule.solved for rule in route.rules):
            return
        before, after = (self.inquiry.cores(route.posed(*one.sides)) for one in (question, slip.mended))
        for ours, theirs in zip(before, after, strict=False):
            if look(ours[slip.on_left]) == look(theirs[slip.on_left]):
                yield question.with_sides(*ours), question.with_sides(*theirs), replace(route, spent=True)

    def _confirmed(self, slip: Slip, false: tuple[Link, Ruling], mended: Ruling) -> Slip | None:
        link, ruling = false
        repair = confirmed(Edit(0, 0, "", slip.change.words), "", ruling.reading, mended, self.trial.clock)
        if repair is None:
            return None
        point = repair.counterexample or ruling.decision.counterexample
        ruling = replace(ruling, decision=replace(ruling.decision, counterexample=point))
        return replace(slip, false=(link, ruling), verdict=repair.verdict)


def _constant_factor(case: Miniature, right: s.Node) -> Change | None:
    """The simple fraction by which the two sides differ, if there is one."""
    ratios = set()
    for seed in range(3):
        ours, theirs = (case.values(side, seed) for side in case.sides)
        if not ours or not theirs or len(ours) != 1 or abs(theirs[0]) < 1e-7:
            return None
        ratio = Fraction(ours[0] / theirs[0]).limit_denominator(12)
        ratios.add(ratio if abs(ratio - ours[0] / theirs[0]) < 1e-6 and 0 < abs(ratio) <= 12 else None)
    if len(ratios) > 1 or not (factor := ratios.pop()) or factor == 1:
        return None
    top, bottom = (s.Number(str(abs(part))) for part in (factor.numerator, factor.denominator))
    number: s.Node = top if factor.denominator == 1 else s.Frac(top, bottom)
    new = spliced(Row.of(s.Brackets("(", right, ")")), 0, 0, number)
    words = f"with a factor ${'-' * (factor < 0)}{spell(number)}$"
    return Change("factor", right, total([(MINUS, new)]) if factor < 0 else new, words)
