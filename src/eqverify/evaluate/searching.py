"""The search for a counterexample, and what its failure is worth."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import Literal

from ..core import terms as t
from ..core.problem import Agreement, Evidence, Inconclusive, Problem, Refutation
from ..core.terms import Term
from ..core.tree import bare, unknowns
from ..record import replace
from . import coverage, plans
from .arrays import cells
from .construction import Plan, construct
from .display import refutation
from .judging import HIGH_PRECISION, Outcome, certify, examine, meets
from .ledger import Failure, TooCostly, Undefined, Unsure, working
from .members import OutsideWindow
from .points import Key, Point
from .setting import Setting, is_counter
from .shrinking import shrink

BUDGET = 120_000
"""Steps for one evaluation. A step takes a few microseconds."""
_LEISURE = 2500
"""Steps up to which a claim counts as cheap, and gets more points than it needs."""
_LONG_BUDGET = BUDGET // 12
_ESTIMATED_DIGITS = 13
_FURTHEST = 40
"""The last member of a sequence on which its hypotheses are enforced."""


def prepare(problem: Problem) -> Setting:
    """A claim for all real x is a claim about a free x."""
    claim, givens = bare(problem.claim), list(problem.givens)
    free = unknowns(claim, *givens)
    while isinstance(claim, t.ForAll) and not is_counter(claim.over.symbol) and claim.over.symbol not in free:
        (symbol, low, high, where), claim = claim.over.parts(), bare(claim.body)
        givens += [t.Rel(operator, t.Var(symbol), end) for operator, end in _ends(low, high)] + [where] * bool(where)
    return Setting(claim, givens)


def _ends(low: Term | None, high: Term | None) -> Iterator[tuple[Literal["<=", ">="], Term]]:
    if low is not None:
        yield ">=", low
    if high is not None:
        yield "<=", high


@dataclass
class Search:
    setting: Setting
    quick: bool = False
    repair: Setting | None = None
    """A claim that must be defined and true at the counterexample."""
    share: int = 1
    """How many times less effort it gets, as one of several searches."""
    enough: int = 0
    """If not 0, so many points at which the claim holds end the search."""
    random: Random = field(default_factory=lambda: Random(0))
    steps: int = 0
    reach: int = 0
    too_large: int = 1 << 30
    """The least size that cost too much."""
    points: int = 0
    """That meet the hypotheses."""
    held: list[tuple[Point, Outcome]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    obstacle: Failure | None = None
    """Why the hypotheses could not be computed."""
    suspicion: str = ""
    """Why the claim seemed false somewhere, without that being certain."""
    gap: str = ""
    """Why it does not cover the range that the givens state."""
    larger_undefined: bool = False
    """Whether it was undefined at a point with no size at 1."""
    appeals: int = 0
    """How much has been spent on such points."""
    refuting: tuple[Point, Outcome] | None = None
    settled: dict[tuple[int, ...], tuple[Point, Outcome]] = field(default_factory=dict)

    @property
    def budget(self) -> int:
        if not self.setting.unknowns:
            return 3 * BUDGET
        return BUDGET // 4 if self.quick else BUDGET

    def point(self, plan: Plan) -> Point | None:
        for _ in range(1 if plan.aim or self.obstacle else 3):
            try:
                with working(self.budget // (8 if plan.aim else 2)) as ledger:
                    point = construct(self.setting, replace(plan, reach=self.reach), self.random)
            except Failure as failure:
                point, self.obstacle = None, self.obstacle if plan.aim else failure
                if isinstance(failure, TooCostly) and not plan.aim and self.setting.sizes:
                    self.too_large = max(plan.size, 2)
            self.steps += self.share * (min(ledger.steps, ledger.budget) + 30)
            if point:
                self.obstacle = None
                return point
        return None

    def evaluate(self, plan: Plan) -> tuple[Point, Outcome] | None:
        while point := self.point(plan):
            drawn = tuple(int(point.values[Key(symbol)]) for symbol in self.setting.counters)
            if self._is_fixed(point) and (known := self.settled.get(drawn)):
                return known
            outcome = examine(self.setting, point, self.budget)
            if outcome.truth == "true" and not self.setting.endless_indices and self._is_fixed(point):
                self.settled[drawn] = point, outcome
            self.steps += self.share * outcome.steps
            if isinstance(outcome.failure, Unsure):
                outcome = examine(self.setting, point, self.budget, HIGH_PRECISION)
                self.steps += 2 * outcome.steps
            if not isinstance(outcome.failure, OutsideWindow) or outcome.failure.index > _FURTHEST:
                return point, outcome
            self.reach = max(self.reach, outcome.failure.index) + 1
        return None

    def _is_fixed(self, point: Point) -> bool:
        """Whether its integers are all there is to a point, so that it may come up again."""
        return len(point.values) == len(self.setting.counters)

    def visit(self, plan: Plan) -> Refutation | None:
        if plan.size >= self.too_large:
            if self.too_large == 1:
                return None
            plan = replace(plan, size=1 + self.random.randrange(self.too_large - 1))
        if not (found := self.evaluate(plan)):
            return None
        point, outcome = found
        self.points += 1
        if outcome.truth == "true" and outcome.digits and not (self.held or self.quick or outcome.estimated):
            # A difference may lie far below the usual precision.
            precision = HIGH_PRECISION * (16 if self.setting.is_arithmetic else 1)
            sharper = examine(self.setting, point, self.budget, precision)
            outcome = sharper if sharper.truth == "false" and sharper.is_certain else outcome
        if outcome.truth == "false":
            return self.pursue(plan, point, outcome)
        if outcome.truth == "true":
            self.held.append((point, outcome))
        elif outcome.failure:
            self.failures.append(outcome.failure)
            if isinstance(outcome.failure, Undefined):
                self.larger_undefined |= all(point.values[Key(size)] > 1 for size in self.setting.sizes)
                # Far out, an integral that converges slowly seems not to.
                trusted = not (self.setting.analytic and plan.style in plans.EXTREME)
                if trusted and not self.gap and (len(self.failures) < 12 or plan.aim):
                    self.gap = coverage.one_sided_gap(self.setting, point, self.budget)
            if isinstance(outcome.failure, TooCostly):
                self.too_large = plan.size if self.setting.sizes or self.setting.endless_indices else 1
        return None

    def pursue(self, plan: Plan, point: Point, outcome: Outcome) -> Refutation | None:
        """Turn a point where the claim seems false into a refutation, if that can be made certain."""
        setting = self.setting
        if not self._suits_repair(point):
            self.appeals += 1
            return None
        if outcome.estimated:
            self.appeals += 100 if self.quick else 4
        candidates = [] if self.quick and outcome.estimated else [(point, outcome)]
        if not self.quick and (smaller := shrink(setting, point, outcome, plan.aim, self.budget))[0] is not point:
            candidates = [smaller] * self._suits_repair(smaller[0]) + candidates
        cleared = False
        for candidate, found in candidates:
            found = certify(setting, candidate, found, 2 * BUDGET)
            cleared = found.truth == "true"
            if found.truth == "false" and found.is_certain and meets(setting, candidate, self.budget):
                self.refuting = candidate, found
                return refutation(setting, candidate, found)
        # Far out, numbers that differ can agree beyond any precision, as 1 − e⁻ˣ and 1 do.
        if not cleared and not (outcome.tied and plan.style in plans.EXTREME and not plan.aim):
            self.suspicion = "it seems false numerically, but no counterexample could be confirmed with certainty"
            if setting.windowed:
                self.suspicion += "; a hypothesis about all members of a sequence may fail beyond those that were tried"
            self.appeals += 1
        return None

    def _suits_repair(self, point: Point) -> bool:
        if self.repair is None:
            return True
        outcome = examine(self.repair, point.carried_to(self.repair.unknowns), self.budget)
        return outcome.truth == "true" or (outcome.truth is None and not isinstance(outcome.failure, Undefined))

    def schedule(self) -> Iterator[Plan]:
        setting = self.setting
        if not setting.unknowns and not setting.endless_indices:
            yield Plan(3, "generic")
            return
        yield from filter(self._affords, plans.essential(setting, self.quick))
        yield from (Plan(2, "generic", aim) for aim in coverage.outward_aims(setting))
        wanted = 2 if self.quick else 6 if setting.analytic or self.steps > 3 * _LEISURE else 10
        effort = 6 if not self.quick and plans.is_piecewise(setting) else 1
        for turn, plan in enumerate(islice(plans.further(setting), 10 if self.quick else 90 * effort)):
            enough = len(self.held) >= wanted
            if enough and (self.quick or self.steps > _LEISURE * effort or turn >= 40 * effort):
                return
            if self.steps > (5 if self.held else 1) * self.budget // 2 or (
                not self.held and turn >= (45 if self.points else 16)
            ):
                return
            if turn % 3 and not plan.aim and len(self.failures) > len(self.held):
                plan = replace(plan, aim=plans.domain_aim(setting))
            yield plan if enough or plan.size < 6 else replace(plan, size=plan.size % 3 + 1)

    def _affords(self, plan: Plan) -> bool:
        """The dearer a claim is to compute, the sooner a few points have to be enough."""
        if not self.points:
            return self.steps < _LEISURE or (plan.size < 4 and self.steps < self.budget)
        if self.steps > 2 * self.budget:
            return False
        if plan.aim:
            return self.steps < self.budget // 4 or len(self.held) < 10
        if self.quick:
            return len(self.held) < 2 or self.steps < _LEISURE // 2
        if plan.style == "sparse" or (self.setting.analytic and plan.style in ("zeros", *plans.EXTREME)):
            return self.steps < self.budget
        if plan.size > 3:
            return self.steps < self.budget // (2 * plan.size - 6)
        return len(self.held) < 7 or self.steps < 3 * _LEISURE

    def run(self) -> Evidence:
        for plan in self.schedule():
            if found := self.visit(plan):
                return found
            content = 0 < self.enough <= len(self.held) and not self.failures
            if content or self.appeals >= 10 or self._is_hopeless():
                return self.conclusion()
        return self._stretched() or self._at_length() or self._beyond_size_one() or self.conclusion()

    def _stretched(self) -> Refutation | None:
        """Points that meet many hypotheses are dear and few. Scaling one symbol of such a point is cheap."""
        budget = self.steps + self.budget // 4
        for point in plans.stretched(self.setting, [one for one, _ in self.held]) if not self.quick else ():
            outcome = examine(self.setting, point, self.budget // 8)
            self.steps += self.share * (outcome.steps + 30)
            failing = outcome.truth == "false" and outcome.is_certain and meets(self.setting, point, self.budget // 8)
            if failing and (found := self.pursue(Plan(2, "wide"), point, outcome)):
                return found
            if self.steps > budget:
                break
        return None

    def _stuck_at_one(self) -> bool:
        """Whether the claim held only with some size at 1, and was undefined elsewhere."""
        if not self.held or not any(isinstance(failure, Undefined) for failure in self.failures):
            return False
        return any(all(point.values[Key(size)] == 1 for point, _ in self.held) for size in self.setting.sizes)

    def _beyond_size_one(self) -> Refutation | None:
        """Sizes are drawn to differ, and a claim may be defined only where they do not."""
        for plan in plans.evenly_sized(self.setting):
            if self._stuck_at_one() and (found := self.visit(plan)):
                return found
        return None

    def _at_length(self) -> Refutation | None:
        """Large sizes, as far as they are cheap. One that cannot be computed takes nothing from the small ones."""
        for plan in plans.long(self.setting) if self.held and not self.quick and self.share == 1 else ():
            try:
                with working(_LONG_BUDGET):
                    point = construct(self.setting, plan, self.random)
            except Failure:
                break
            outcome = examine(self.setting, point, _LONG_BUDGET) if point else None
            if not point or not outcome or isinstance(outcome.failure, TooCostly):
                break
            if outcome.truth == "false" and outcome.is_certain and (found := self.pursue(plan, point, outcome)):
                return found
        return None

    def _is_hopeless(self) -> bool:
        unsupported = sum(not isinstance(failure, Undefined) for failure in self.failures)
        return not self.held and unsupported >= (2 if self.quick else 5)

    def _narrowness(self) -> str:
        if self._stuck_at_one() and self.larger_undefined:
            return "both sides are defined only where a size is 1"
        held = [point for point, _ in self.held]
        undefined = any(isinstance(failure, Undefined) for failure in self.failures)
        if undefined and not self.gap and coverage.is_thin(self.setting, held, self.budget):
            return "both sides are defined only on a thin part of the points"
        return self.gap

    def conclusion(self) -> Agreement | Inconclusive:
        setting = self.setting
        if not self.points:
            reason = f": {self.obstacle}" if self.obstacle else ""
            return Inconclusive("no-point", f"no point was found that meets the hypotheses{reason}")
        if self.suspicion:
            return Inconclusive("suspect", self.suspicion)
        hard = [failure for failure in self.failures if not isinstance(failure, Undefined)]
        if not self.held:
            if hard:
                return Inconclusive("unsupported", f"it could not be computed: {hard[0]}")
            if self.failures:
                return Inconclusive("undefined", f"it is undefined at every point that was tried: {self.failures[0]}")
            return Inconclusive("too-few", "it says nothing at any point that was tried")
        if narrow := self._narrowness():
            return Inconclusive("undefined", narrow)
        if partial := next((outcome.partial for _, outcome in self.held if outcome.partial), ""):
            return Inconclusive("too-few", partial)
        symbols = {symbol for group in setting.independent for symbol in group}
        if symbols and not any(symbols <= set(group) for group in setting.independent):
            return Inconclusive("too-few", "it holds if all the random variables are independent of each other")
        sizes = [int(point.values[Key(symbol)]) for point, _ in self.held for symbol in setting.sizes]
        if not self.quick:
            if setting.unknowns and len(self.held) < max(4 if setting.analytic else 6, len(hard) // 2):
                return Inconclusive(
                    "too-few", f"it held, but could be computed at only {len(self.held)} of the points tried"
                )
            if sizes and max(sizes) < 3 and hard:
                return Inconclusive("too-few", f"it held, but could be computed only up to size {max(sizes)}")
        distinct = {str([cells(value) for value in point.values.values()]) for point, _ in self.held}
        digits = min((outcome.digits for _, outcome in self.held if outcome.digits is not None), default=None)
        if setting.ignores_infinity:
            return Inconclusive("too-few", "it holds for what dies away at infinity, which nothing says")
        if digits is None and any(outcome.estimated for _, outcome in self.held):
            digits = _ESTIMATED_DIGITS  # an inequality between estimates did not hold exactly
        return Agreement(len(distinct), (min(sizes), max(sizes)) if sizes else None, digits, setting.is_arithmetic)
