"""The search for the premises with which a link holds.

A text leaves it to its reader to see which of its statements a step uses. The likely choices are given to the engine
one after another. The miniature picks, from the many ways to substitute earlier equations, those that are worth it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ...core.problem import Link, Refutation
from ...core.tree import unknowns
from ...latex import syntax as s
from ...memory import Replayed
from ...record import record
from ..readings import Ruling
from .abstracting import abstracted
from .consequences import as_repetition, by_estimates, by_form
from .facts import MEANINGS, Fact, letters_in
from .likeness import labels, look, looks_in, size
from .miniature import holds_in_miniature
from .operands import cores, every_operand, without_shared_terms
from .paraphrases import Motion, bounds_on_named_gradients, with_named_gradients
from .rewriting import variables_in
from .substituting import Substitutions
from .suspicion import is_untied
from .trial import Question, Route, Sides, Trial, bearing_on

_MOST_CONDITIONS = 6
_LONGEST_BOUND = 10
_LONGEST_LONE = 30
_CONSTANTS = frozenset({"e", "i", r"\pi"})
"""A text that has used these as variables may still mean the constants."""
BY_FORM = "whatever its operands are"
AS_STATED = "as the text states it elsewhere"
IN_PART = "in the only part where the two sides differ"


@record
class Support:
    link: Link
    ruling: Ruling
    route: Route
    how: str = ""


class Inquiry:
    """The ways in which one link may rest on its text."""

    def __init__(self, trial: Trial, question: Question) -> None:
        self.trial, self.question = trial, question
        self.may_hold = False
        """Whether the search for its support met premises with which it held at a few points, though too few."""
        self.meanings = tuple(
            fact
            for fact in question.facts
            if fact in question.usual or (fact.kind in MEANINGS and fact.bearing == "afterword")
        )
        self.trusted = tuple(fact for fact in self.meanings if not fact.is_stale)
        # A letter that another section has defined may mean something else here.
        self.local = tuple(f for f in self.trusted if f.bearing != "far" or f.is_descriptive)
        # A model such as y = Xβ + ε looks like a definition, so each link is also tried with its names left alone.
        self.declared = tuple(f for f in self.trusted if f.is_descriptive or f.bearing == "directive")

    @cached_property
    def conditions(self) -> list[Fact]:
        """The hypotheses that could bear on it, latest first. A value or an equation of another section does not."""
        sides = self.question.sides
        reached = bearing_on(sides, self.meanings)
        letters = frozenset().union(*map(letters_in, sides), *(fact.letters for fact in reached))
        found = [
            fact
            for fact in reversed(self.question.facts)
            if fact.kind in ("condition", "value") and fact.bearing not in ("directive", "proof")
            if fact.within(letters) or (fact.bearing == "cited" and fact.letters & letters)
            if fact.bearing != "far" or not (fact.equalities or fact.kind == "value")
        ]
        return found[:_MOST_CONDITIONS]

    @cached_property
    def substitutions(self) -> Replayed[Route]:
        return Substitutions(self.question, self.declared, stationary=self.trial.step.cue == "stationary").routes()

    @cached_property
    def sketched(self) -> list[tuple[Route, bool | None]]:
        """Each substitution, and whether the link then holds in miniature. The list ends at the second that does."""

        def look_at() -> list[tuple[Route, bool | None]]:
            found: list[tuple[Route, bool | None]] = []
            for route in self.substitutions:
                found.append((route, holds_in_miniature(route.posed(*self.question.sides))))
                if found[0][1] or sum(bool(holds) for _, holds in found) == 2:
                    break
            return found

        return (self.trial.clock.attempt(look_at, 0.5) or []) if self.question.is_equation else []

    @property
    def is_plausible(self) -> bool:
        return any(holds for _, holds in self.sketched)

    def holds_with_older_meaning(self) -> bool:
        """A text that lists several meanings for σ may use any of them in a worked example."""
        functions = [fact for fact in bearing_on(self.question.sides, self.trusted) if fact.kind == "function"]
        for place, old in enumerate(functions if not any(map(variables_in, self.question.sides)) else ()):
            later = [new for new in functions[place + 1 :] if new.subjects == old.subjects]
            facts = tuple(fact for fact in self.trusted if fact not in later)
            if later and self.trial.passing(self.trial.read(self.question, Route(facts))):
                return True
        return False

    @property
    def is_false_in_miniature(self) -> bool:
        return bool(self.sketched) and self.sketched[0][1] is False and not self.is_plausible

    @property
    def _is_unknown(self) -> bool:
        """The miniature says nothing of an inequality, or of notation that it cannot compute."""
        return not self.sketched or self.sketched[0][1] is None

    def without_laws(self, route: Route) -> Route:
        """A step with no mean in it is about values or densities, and the law of a variable only gets in its way."""
        found = (one for side in self.question.sides for one in every_operand(side, frozenset()))
        if any(one.kind in ("mean", "variance") for one in found):
            return route
        return replace(route, facts=tuple(fact for fact in route.facts if not fact.is_law))

    def support(self) -> Support | None:
        costly: set[Link] = set()
        for question, route, how in self._attempts():
            if len(costly) > self.trial.step.effort // 3 + self.is_plausible or self.trial.clock.is_low:
                break
            link = self.trial.read(question, route)
            sure = question.claimed or self.is_plausible or route.spent or _works_out_a_limit(question.sides)
            if link and not sure and not self.trial.is_computed(link):
                continue
            hopeful = self.is_plausible or (question.claimed and self._is_unknown)
            ruling = self.trial.passing(link, hopeful=hopeful and not route.hypotheses)
            if link and ruling and ruling.decision.verdict != "proved" and (route.needs_proof or is_untied(link)):
                continue
            if link and ruling and not (how and ruling.decision.code == "rounded"):
                return Support(link, ruling, route, how)
            self.may_hold |= link is not None and not how and self.trial.has_agreed(link)
            costly |= {link} if link and how != BY_FORM and self.trial.was_costly(link) else set()
        return None

    def _attempts(self) -> Iterator[tuple[Question, Route, str]]:
        """Likeliest first. Where the miniature sees no hope, the engine gets one look."""
        question = self.question
        if question.standing == "forced":
            yield question, Route(question.usual), ""
        if question.claimed and self.trial.step.display and (repeated := as_repetition(question)):
            yield *repeated, AS_STATED
        for route in (route for route, holds in self.sketched if holds):
            if route.is_general and (sides := abstracted(*route.posed(*question.sides))) and holds_in_miniature(sides):
                yield question.with_sides(*sides), replace(route, spent=True), BY_FORM
            if all(fact in self.trusted for fact in route.used) and not route.equation:
                yield question, Route(self.trusted), ""
            yield question, route, ""
            yield question, self.without_laws(route), ""
            # With a value put in, what is inside a derivative or a mean is equal at one point only.
            for sides in self.cores(route.posed(*question.sides)) if route.is_general else ():
                yield question.with_sides(*sides), replace(route, spent=True), IN_PART
            if formal := by_form(question, route):
                yield *formal, BY_FORM
        asserted = question.claimed or self.trial.step.display or self.trial.step.cue == "follows"
        if question.is_order and question.standing != "aside" and asserted:
            yield from ((*estimate, BY_FORM) for estimate in by_estimates(question, self.declared))
        yield from self._paraphrased() if question.standing != "aside" else ()
        if letters_in(question.part.node) <= _CONSTANTS:
            yield question, Route(()), ""
        if self.is_plausible or question.claimed or (question.standing in ("lone", "restated") and self._is_small):
            yield question, Route(self.trusted), ""
        if question.standing != "aside" and _works_out_a_limit(question.sides) and not self.is_plausible:
            # A limit is often worked out case by case.
            cases = [fact for fact in self.conditions if fact.bearing != "far" and size(fact.node) < _LONGEST_BOUND]
            for case in ((), *((fact,) for fact in cases[:2])):
                yield question, self.without_laws(Route((*self.local, *case))), ""
        if not (question.claimed or self.is_plausible):
            return
        yield question, self.without_laws(Route(self.local)), ""
        if not question.is_equation and self._fails_with_all():
            return
        if not self.is_false_in_miniature:
            yield question, Route(self.declared), ""
            for sides in self.cores(question.sides)[:1] if not self.is_plausible else ():
                yield question.with_sides(*sides), Route(self.trusted), IN_PART
        yield from islice(self._hypotheses(), 1 if self.is_false_in_miniature else self.trial.step.effort)

    def _paraphrased(self) -> Iterator[tuple[Question, Route, str]]:
        question, motion = self.question, Motion(self.question.part.node, self.question.facts)
        for route in self.substitutions if question.is_equation else self.substitutions.first(2):
            posed = route.posed(*question.sides)
            moved = tuple(map(motion, posed))
            left, right = map(with_named_gradients, posed if moved == posed else route.posed(*moved))
            if (left, right) == posed and not route.substitutes:
                return
            if route.is_general and question.is_equation and holds_in_miniature((left, right)):
                yield question.with_sides(left, right), replace(route, spent=True), ""
            elif route.is_general and question.is_order:
                given = tuple(bounds_on_named_gradients(self.conditions))
                for way in (route, replace(route, facts=self.local)):
                    yield question.with_sides(left, right), replace(way, spent=True, hypotheses=given), ""

    @property
    def _is_small(self) -> bool:
        """A long equation that the miniature cannot confirm is seldom an identity, and is dear to read."""
        left, right = self.question.sides
        related = not labels(right) or bool(labels(left) & labels(right)) or self.question.standing == "restated"
        related |= self.question.is_order and self.trial.step.display and len(self.substitutions.first(2)) > 1
        return related and size(left) + size(right) < _LONGEST_LONE

    def cores(self, sides: Sides) -> list[Sides]:
        if self.question.is_equation:
            found = list(cores(*sides))
            return [found[-1], *found[:1]][: len(found)] if found else []
        pair = without_shared_terms(*sides) if self.question.is_order else None
        return [pair] if pair else []

    @property
    def bounds(self) -> list[Fact]:
        """The hypotheses that only say where some names lie."""
        return [one for one in self.conditions if not one.equalities and size(one.node) < _LONGEST_BOUND]

    def _fails_with_all(self) -> bool:
        """A counterexample that meets all the hypotheses meets any choice of them."""
        facts = dict.fromkeys((*self.trusted, *self.question.sources, *self.conditions))
        link = self.trial.read(self.question, Route(tuple(facts)))
        problem = link and link.readings[0].problem
        if not (link and problem) or any(one.template for one in unknowns(problem.claim)):
            return False  # notation that is not interpreted may have been read otherwise in another choice
        return isinstance(self.trial.glance(link.readings[0]), Refutation)

    def _hypotheses(self) -> Iterator[tuple[Question, Route, str]]:
        """Conditions from different places may contradict one another, so each is also tried alone."""
        question = self.question
        values = [fact for fact in reversed(self.conditions) if fact.kind == "value"]
        others = [fact for fact in self.conditions if fact.kind != "value"]
        bounds = self.bounds
        choices = [[*others, *values], bounds, *([fact] for fact in others), values]
        choices = choices if question.is_equation else [bounds, *choices]
        for fact in question.sources if not question.is_equation else ():
            choices.insert(0, [fact, *(one for one in bounds if one is not fact)])
        for chosen in dict.fromkeys(map(tuple, choices)):
            if chosen:
                yield question, Route((*self.trusted, *chosen)), ""


def _works_out_a_limit(sides: Sides) -> bool:
    """Whether it works out a limit, of which the miniature knows nothing."""
    limits = [look(s.Word("lim")) in looks_in(side) for side in sides]
    return limits[0] and not limits[1]
