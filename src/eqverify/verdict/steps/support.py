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
from ...notation.letters import INDEX_LETTERS
from ...notation.names import mention_of
from ...notation.outline import objective_of
from ...notation.rows import Row, base_of
from ...record import record
from ..readings import Ruling
from .abstracting import abstracted
from .consequences import as_repetition, by_estimates, by_form
from .facts import MEANINGS, Fact, letters_in
from .likeness import ZERO, grouped, labels, look, looks_in, signed_terms, size, total
from .miniature import holds_in_miniature
from .neighbours import unpowered
from .operands import cores, every_operand, has_names, operands, without_shared_terms, word_of
from .paraphrases import Motion, bounds_on_named_gradients, with_named_gradients
from .rewriting import DEEPEST, Rewriter, Rule, derivative_of, rules_of, solved_for, unknowns_of, variables_in
from .suspicion import is_untied
from .trial import Question, Route, Sides, Trial, bearing_on

_MOST_RULES = 5
_MOST_ROUTES = 14
_MOST_SOLVED = 3
_DEEPEST_UNFOLDING = 3
_MOST_CONDITIONS = 6
_LONGEST_BOUND = 10
_LONGEST_LONE = 30
_CONSTANTS = frozenset({"e", "i", r"\pi"})
"""A text that has used these as variables may still mean the constants."""
BY_FORM = "whatever its operands are"
AS_STATED = "as the text states it elsewhere"
IN_PART = "in the only part where the two sides differ"
_LONGEST = 250
"""Letters and numbers in the two sides, once the premises are substituted."""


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
    def substitutions(self) -> list[Route]:
        """With no equation substituted, then with those that fit: all together, each alone, and all but one."""
        question, plain = self.question, Route(self.declared)
        kept = set().union(*map(variables_in, question.sides))
        facts = [fact for fact in reversed(self.question.facts) if _may_substitute(fact)]
        facts = [fact for place, fact in enumerate(facts) if not any(_replaces(one, fact) for one in facts[:place])]
        facts.sort(key=lambda fact: fact.bearing not in ("directive", "cited", "proof"))
        rules = [rule for fact in facts for rule in rules_of(fact) if look(rule.old) not in kept]
        direct = list(islice((rule for rule in rules if self._used([rule])), _MOST_RULES))
        together = [rule for rule in rules if look(rule.old) == look(rule.fact.equalities[0][0])]  # type: ignore[union-attr]
        together += [rule for rule in direct if rule not in together and not rule.backward]
        defining = self._used([rule for rule in together if rule.fact and rule.fact.kind in MEANINGS])
        every = self._used(together)
        local = self._used([rule for rule in together if rule.fact and rule.fact.bearing != "far"])
        general = self._used([rule for rule in local if rule.fact and rule.fact.kind != "value"])
        choices = [
            *self._unfoldings(together),
            general,
            every,
            local,
            defining,
            *((rule,) for rule in direct),
            *(self._used([rule, *together]) for rule in direct),
        ]
        choices += [self._used([one for one in every if one is not rule]) for rule in every[:_MOST_RULES]]
        choices += [self._used([rule for rule in every if rule in direct])]
        solved = list(islice(self._solved(), _MOST_SOLVED))
        choices[1:1] = [choice for rule in solved for choice in ((rule,), self._used([rule, *together]))]
        routes = [
            plain,
            *self._solutions(together),
            *(replace(plain, rules=choice) for choice in dict.fromkeys(choices) if choice),
        ]
        posed = {
            tuple(map(look, sides)): route
            for route in reversed(routes)
            if _is_small(sides := route.posed(*question.sides))
        }
        return [route for route in routes if any(route is one for one in posed.values())][:_MOST_ROUTES]

    def _unfoldings(self, rules: list[Rule]) -> Iterator[tuple[Rule, ...]]:
        """What only one side has is replaced, round after round. What both have is left as it is."""
        chosen: tuple[Rule, ...] = ()
        for _ in range(_DEEPEST_UNFOLDING):
            sides = Route((), chosen).posed(*self.question.sides)
            ours, theirs = (_applied(rules, [side]) for side in sides)
            shared = labels(sides[0]) & labels(sides[1])
            new = [rule for rule in rules if (rule in ours) != (rule in theirs) and rule not in chosen]
            new = [rule for rule in new if not (mention_of(rule.old) and labels(rule.old) <= shared)]
            if not new:
                return
            yield (chosen := (*chosen, *new))

    def _used(self, rules: list[Rule]) -> tuple[Rule, ...]:
        rewriter = Rewriter(rules)
        for side in self.question.sides:
            rewriter(side)
        return tuple(dict.fromkeys(rule for rule in rules if rule in rewriter.used))

    def _solved(self) -> Iterator[Rule]:
        """Equations in which nothing stands alone, each solved for a piece that the link has too."""
        ours = frozenset().union(*map(labels, self.question.sides))
        stated = (
            one
            for one in reversed(self.question.facts)
            if one.kind in ("condition", "equation") and one.bearing != "far"
        )
        for fact in dict.fromkeys((*self.question.sources, *stated)):
            for left, right in self._equations(fact):
                if fact not in self.question.sources and not any(
                    size(one) > 1 and labels(one) <= ours for one in (left, right)
                ):
                    continue
                shared = (one for one in unknowns_of(left, right) if labels(one) <= ours)
                rules = (solved_for(piece, left, right, fact) for piece in islice(shared, 6))
                yield from islice((rule for rule in rules if rule and self._used([rule])), 1)

    def _equations(self, fact: Fact, unknown: s.Node | None = None) -> Iterator[Sides]:
        """What each of its chains comes to. In `∇f = … = 0` that is its last link.

        After "setting it to zero" a derivative is 0, and so is the derivative of an objective by the `unknown`."""
        chain = fact.node.sides if isinstance(fact.node, s.Chain) else (fact.node,)
        if self.trial.step.cue == "stationary" and fact in self.question.sources and ZERO not in chain:
            last = objective_of(chain[-1]) or chain[-1]
            if _is_derivative(chain[0]):
                yield last, ZERO
            elif unknown:
                yield s.Brackets("", derivative_of(_varying(last, unknown), unknown), "|"), ZERO
            return
        for sides in fact.equalities:
            worked = [side for side in sides if has_names(side) and not _is_derivative(side)]
            yield (worked[-1], ZERO) if ZERO in sides and worked else (sides[0], sides[-1])

    def _solutions(self, definitions: list[Rule]) -> Iterator[Route]:
        """For `x = …`: the earlier equation with this value put in, or the derivative of the earlier objective."""
        name = mention_of(self.question.left)
        if name is None or not self.question.sources:
            return
        for fact in self.question.sources:
            unknown = _unknown(self.question.left, fact.node)
            if unknown is None:
                continue
            for left, right in self._equations(fact, unknown):
                if look(unknown) not in (look(left), look(right)):
                    route = Route(self.declared, (), (left, right, unknown), fact)
                    yield route
                    rules = tuple(
                        rule for rule in definitions if rule.fact is not fact and look(rule.old) != look(unknown)
                    )
                    yield replace(route, rules=rules)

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
            sure = question.claimed or self.is_plausible or route.spent or is_analytic(question.sides)
            if link and not sure and not self.trial.is_computed(link):
                continue
            ruling = self.trial.passing(
                link, hopeful=not route.hypotheses and (self.is_plausible or (question.claimed and self._is_unknown))
            )
            if link and ruling and ruling.decision.verdict != "proved" and (route.needs_proof or is_untied(link)):
                continue
            if link and ruling and not (how and ruling.decision.code == "rounded"):
                return Support(link, ruling, route, how)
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
        if question.standing != "aside" and is_analytic(question.sides) and not self.is_plausible:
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
        for route in self.substitutions if question.is_equation else self.substitutions[:2]:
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
        related |= self.question.is_order and self.trial.step.display and len(self.substitutions) > 1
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


def is_analytic(sides: Sides) -> bool:
    """Whether it works out a limit, of which the miniature knows nothing."""
    limits = [look(s.Word("lim")) in looks_in(side) for side in sides]
    return limits[0] and not limits[1]


def _applied(rules: list[Rule], sides: list[s.Node]) -> set[Rule]:
    """The rules that fit the sides as they stand."""
    rewriter = Rewriter(rules, depth=DEEPEST)
    for side in sides:
        rewriter(side)
    return rewriter.used


def _may_substitute(fact: Fact) -> bool:
    if fact.kind == "declaration" or fact.is_stale:
        return False
    return fact.bearing != "far" or fact.kind in MEANINGS or any(_is_derivative(one[0]) for one in fact.equalities)


def _replaces(later: Fact, earlier: Fact) -> bool:
    """A function that is defined again has lost its old meaning, and so has any name of another section."""
    same = later.subjects and later.subjects == earlier.subjects and later.bearing not in ("proof", "afterword")
    lefts = [look(fact.equalities[0][0]) if fact.equalities else None for fact in (later, earlier)]
    return (
        bool(same)
        and lefts[0] == lefts[1]
        and earlier.bearing != "cited"
        and (earlier.bearing == "far" or earlier.kind == "function")
    )


def _is_small(sides: Sides) -> bool:
    return sum(map(size, sides)) < _LONGEST


def _varying(objective: s.Node, unknown: s.Node) -> s.Node:
    """The objective without "+ const", and without a sum over the index that the unknown has."""
    terms = [(sign, term) for sign, term in signed_terms(objective) if not word_of(term).lower().startswith("const")]
    first = next(operands(Row.of(terms[0][1]), frozenset())) if len(terms) == 1 else None
    if first and first.kind == "sum" and first.variables and labels(first.variables[0]) < labels(unknown):
        return total([(terms[0][0], first.body)])
    return total(terms)


def _is_derivative(side: s.Node) -> bool:
    parts = list(operands(Row.of(grouped(side) if isinstance(side, s.Sum) else side), frozenset()))
    return len(parts) == 1 and parts[0].kind == "derivative"


def _unknown(solution: s.Node, equation: s.Node) -> s.Node | None:
    """The name in an equation that `w*` or `ŵ` is a value of."""
    wanted = mention_of(unpowered(solution)) if not getattr(mention_of(solution), "power", None) else None
    inner = {id(base_of(node)) for node in s.walk(equation) if isinstance(node, s.Scripts)}
    inner |= {id(node.body) for node in s.walk(equation) if isinstance(node, s.Accent)}
    names = [unpowered(node) for node in s.walk(equation) if mention_of(node) and id(node) not in inner]
    if wanted is None or wanted.name.letter in INDEX_LETTERS - {"m", "n", "t"}:
        return None
    same = [node for node in names if look(node) == look(solution)]
    alike = [
        node
        for node in names
        if (one := mention_of(node)) and one.name.letter == wanted.name.letter and not one.name.accents
        if list(map(look, one.indices)) == list(map(look, wanted.indices)) or not (one.indices or one.name.sub)
    ]
    decorated = wanted.name.accents or wanted.name.sup or wanted.name.sub
    return next(iter(same or (alike if decorated else [])), None)
