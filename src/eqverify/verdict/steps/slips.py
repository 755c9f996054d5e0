"""The evidence that a link which does not hold is a slip: one small edit with which it does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ...core.problem import Link, Refutation
from ...core.spaces import has_variables
from ...core.tree import unknowns
from ...latex import syntax as s
from ...notation.survey import survey
from ...record import record
from ..edits import Edit
from ..readings import Ruling
from ..repairs import confirmed, keeps_kinds
from .abstracting import abstracted
from .factors import missing_factors
from .likeness import ZERO, labels, look, looks_in, size
from .miniature import Miniature, holds_in_miniature, miniatures
from .neighbours import Change, Comparison
from .operands import has_names, unshared_names
from .support import Inquiry
from .trial import Question, Route

_MOST_ROUTES = 3
_WIDEST_GAP = 2
_WORK = 3000
"""For each unit of effort: how many names of edited sides are read. Three steps of the miniature count as one."""
_READS = 5
"""For each unit of effort: the edits that the engine reads, where the miniature is blind."""
_ANALYTIC = frozenset(map(look, (s.Mark("infty"), s.Mark("int"), s.Word("lim"), s.Word("max"), s.Word("min"))))
_OPPOSITES = {"<=": ">=", ">=": "<=", "<": ">=", ">": "<="}
_LAST_RESORTS = ("inverse", "factor", "order", "term")
_BLIND_SPOTS = ("transpose", "order", "inverse")
"""The edits that may change nothing where every array is 1 × 1."""


@record
class Slip:
    change: Change
    on_left: bool
    mended: Question
    route: Route
    false: tuple[Link, Ruling] | None = None
    """The refutation of the link as it stands, if the engine finds one and passes the mended link."""
    verdict: str = ""
    """The engine's on the mended link, if it holds."""


@record
class _Gap:
    """In one case of the miniature: the names that matter to one side only."""

    case: Miniature
    right_only: frozenset[str]
    left_only: frozenset[str]

    @property
    def width(self) -> int:
        return len(self.right_only) + len(self.left_only)

    def may_close(self, change: Change, on_left: bool, route: Route) -> bool:
        """An edit must bring in the names that its side lacks. A name that is one too many may cancel."""
        needed, spare = (self.right_only, self.left_only) if on_left else (self.left_only, self.right_only)
        if route.equation or not (needed or len(spare) > 1):
            return True
        old, new = route.posed(change.old, change.new)
        return needed <= labels(new) and (change.kind == "sign" or len(spare - (labels(old) - labels(new))) < 2)


class Search:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.question, self.trial = inquiry, inquiry.question, inquiry.trial

    def _settings(self) -> list[tuple[Route, list[_Gap]]]:
        """The routes under which the two sides have so nearly the same names that one edit might mend them."""
        found = []
        for route in (route for route, holds in self.inquiry.sketched if holds is not True):
            if self.question.standing == "lone" and route.substitutes:
                continue
            left, right = posed = route.posed(*self.question.sides)
            if self.question.standing != "step" and not route.substitutes and len(unshared_names(left, right)) > 1:
                continue
            cases = (case for case in miniatures(posed) if any(map(case.values, posed)))
            gaps = [_Gap(case, case.lacking(left, right), case.lacking(right, left)) for case in cases]
            if gaps := [gap for gap in gaps if gap.width <= _WIDEST_GAP or route.equation or right == ZERO]:
                found.append((route, gaps))
        return sorted(found, key=lambda one: 0 if one[0].equation else min(gap.width for gap in one[1]))[:_MOST_ROUTES]

    @property
    def is_beyond_miniature(self) -> bool:
        """Whether an edit might mend the link, and the miniature not show it."""
        posed = (side for route, _ in self.inquiry.sketched[:2] for side in route.posed(*self.question.sides))
        analytic = any(_ANALYTIC & looks_in(side) for side in posed)
        return self.question.is_equation and (analytic or not self.inquiry.is_false_in_miniature)

    @property
    def _may_be_another(self) -> bool:
        """With no word that it follows, it may be the next of several formulas that are alike."""
        return self.question.standing in ("follows", "restated") and not self.question.claimed

    def _comparisons(self, route: Route) -> Iterator[tuple[Comparison, bool]]:
        """Each side that may be edited, and whether it is the left one."""
        left, right = self.question.sides
        posed = route.posed(left, right)
        arrays = any(survey(side).linear for side in posed)
        for on_left, side, other in ((False, right, left), (True, left, right)):
            others = [posed[on_left], other] if not route.equation else [route.equation[0], route.equation[1]]
            if not (on_left and (route.equation or size(left) < 3)):
                yield Comparison(side, others, arrays=arrays), on_left

    def _edits(self, route: Route) -> list[tuple[Comparison, Change, bool]]:
        """Likeliest first: a line is judged against the one before it."""
        found = [(one, change, on_left) for one, on_left in self._comparisons(route) for change in one.changes()]
        return sorted(found, key=lambda one: (one[1].kind in _LAST_RESORTS, "copied" in one[1].within, one[2]))

    def _rescalings(self, route: Route, case: Miniature) -> Iterator[Slip]:
        left, right = self.question.sides
        for comparison, on_left in self._comparisons(route) if not route.equation else ():

            def gap(side: s.Node, seed: int, on_left: bool = on_left) -> float | None:
                posed = route.posed(*((side, right) if on_left else (left, side)))
                ours, theirs = (case.values(one, seed) or () for one in posed)
                return ours[0] - theirs[0] if len(ours) == len(theirs) == 1 else None

            for change in missing_factors(comparison, case, gap):
                slip = self._slip(comparison, change, on_left, route)
                if case.is_mended(*route.posed(*slip.mended.sides)):
                    yield slip

    def _slip(self, comparison: Comparison, change: Change, on_left: bool, route: Route) -> Slip:
        left, right = self.question.sides
        edited = comparison.edited(change)
        return Slip(change, on_left, self.question.with_sides(*((edited, right) if on_left else (left, edited))), route)

    def sketched(self) -> Iterator[tuple[Slip, Miniature]]:
        """The edits with which the link holds in miniature."""
        if self.inquiry.is_plausible or not self.question.is_equation:
            return
        for place, (route, gaps) in enumerate(self._settings()):
            budget = self.trial.step.effort * _WORK // (1 + place)
            for comparison, change, on_left in self._edits(route):
                cases = [gap.case for gap in gaps if gap.may_close(change, on_left, route)]
                if not cases or (self._may_be_another and change.is_renaming):
                    continue
                slip = self._slip(comparison, change, on_left, route)
                sides = route.posed(*slip.mended.sides)
                yield from ((slip, case) for case in cases if case.is_mended(*sides))
                budget -= size(sides[not on_left])
                if 3 * budget < sum(gap.case.steps for gap in gaps):
                    break
            yield from ((slip, gaps[0].case) for slip in self._rescalings(route, gaps[0].case))

    def read(self, route: Route, false: tuple[Link, Ruling], kinds: Sequence[str] = ()) -> Iterator[Slip]:
        """The edits with which the engine passes a link that it refutes, where the miniature could not have told."""
        plausible = self.inquiry.is_plausible or false[1].reading.clash is not None
        edits = self._edits(route)
        if kinds := kinds or _BLIND_SPOTS * plausible:
            edits = [one for kind in kinds for one in edits if one[1].kind == kind]
        for edit in islice(edits, self.trial.step.effort * _READS):
            if self.trial.clock.timed_out:
                return
            slip = self._slip(*edit, route)
            link = self.trial.read(slip.mended, route)
            fits = link and any(one.problem and keeps_kinds(false[1].reading, one) for one in link.readings)
            if (
                fits
                and (ruling := self.trial.passing(link, hopeful=False))
                and (found := self._confirmed(slip, false, ruling))
            ):
                yield found

    def turned(self) -> Slip | None:
        """An inequality whose opposite is proved. One that holds both ways has passed already."""
        question, sign = self.question, self.question.sign
        derived = question.claimed and question.standing in ("step", "forced")  # a lone one may negate another
        if sign.name not in _OPPOSITES or not derived or not all(map(has_names, question.sides)):
            return None
        new = replace(sign, name=_OPPOSITES[sign.name])
        route = Route((*self.inquiry.local, *(one for one in self.inquiry.bounds if one.bearing != "far")))
        link = self.trial.read(question, route)
        if link is None or self.trial.was_costly(link) or not self.trial.is_computed(link):
            return None  # if the opposite holds, the first few points refute this
        change = Change("relation", sign, new, "with this inequality turned round")
        slip = self.tried(Slip(change, False, replace(question, sign=new), route))
        return slip if slip and slip.false and slip.verdict == "proved" else None

    def tried(self, slip: Slip) -> Slip | None:
        """The slip with all that the engine can add: that the mended link holds, and that the link is false.

        None if the engine understands the mended link, and finds it false too."""
        verdict = ""
        for before, after, route in self._forms(slip):
            lawless = self.inquiry.without_laws(route)
            passes = (self.trial.passing(self.trial.read(after, way)) for way in (route, lawless))
            ruling = next(filter(None, passes), None)
            if ruling is None:
                continue
            verdict = verdict or ruling.decision.verdict
            # Where the only doubt was whether undeclared names mean what they usually do, the edit has removed it.
            for way in (route, replace(lawless, literal=True)):
                link, mended = self.trial.read(before, way), self.trial.passing(self.trial.read(after, way))
                false = link and mended and self.trial.ruling(link)
                refuted = link and mended and false and false.decision.verdict == "refuted"
                if refuted and (found := self._confirmed(slip, (link, false), mended)):  # type: ignore[arg-type]
                    return self._within_bounds(found, before, after, way)
        return replace(slip, verdict=verdict) if verdict or not self._is_still_false(slip) else None

    def _within_bounds(self, slip: Slip, before: Question, after: Question, route: Route) -> Slip | None:
        """With a counterexample that lies where the text says, if there is one. None if the link holds there."""
        bounded = replace(route, facts=(*route.facts, *self.inquiry.bounds))
        link = self.trial.read(before, bounded) if self.inquiry.bounds and route.is_general else None
        if link is None:
            return slip
        false, mended = self.trial.ruling(link), self.trial.passing(self.trial.read(after, bounded))
        if false.decision.holds:
            return None
        refuted = mended is not None and false.decision.verdict == "refuted"
        return (mended and refuted and self._confirmed(slip, (link, false), mended)) or slip

    def _is_still_false(self, slip: Slip) -> bool:
        link = self.trial.read(slip.mended, slip.route)
        problem = link and link.readings[0].problem
        if not (link and problem) or not isinstance(self.trial.glance(link.readings[0]), Refutation):
            return False
        # An unknown function is understood. Notation that is kept as it is written, and what is random, are not.
        foreign = any(one.template or one.random for one in unknowns(problem.claim))
        return not foreign and not has_variables(problem.claim)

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
        if not (route.is_general and question.is_equation):
            return
        before, after = (route.posed(*one.sides) for one in (question, slip.mended))
        pairs = list(zip(self.inquiry.cores(before), self.inquiry.cores(after), strict=False))
        pairs = [(ours, theirs) for ours, theirs in pairs if look(ours[slip.on_left]) == look(theirs[slip.on_left])]
        forms = ((abstracted(*ours), abstracted(*theirs)) for ours, theirs in [(before, after), *pairs[:1]])
        pairs += [(ours, theirs) for ours, theirs in forms if ours and theirs and holds_in_miniature(theirs)]
        for ours, theirs in pairs:
            yield question.with_sides(*ours), question.with_sides(*theirs), replace(route, spent=True)

    def _confirmed(self, slip: Slip, false: tuple[Link, Ruling], mended: Ruling) -> Slip | None:
        link, ruling = false
        repair = confirmed(Edit(0, 0, "", slip.change.words), "", ruling.reading, mended, self.trial.clock)
        if repair is None:
            return None
        point = repair.counterexample or ruling.decision.counterexample
        ruling = replace(ruling, decision=replace(ruling.decision, counterexample=point))
        return replace(slip, false=(link, ruling), verdict=repair.verdict)
