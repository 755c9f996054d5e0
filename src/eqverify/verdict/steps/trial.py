"""One step, read and checked under different choices of what its text has said."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

from ...core.problem import Agreement, Evidence, Inconclusive, Link, Problem, Reading, Refutation
from ...core.terms import Term
from ...core.tree import unknowns, walk
from ...errors import InputError
from ...evaluate import search
from ...latex import syntax as s
from ...meaning import Scope, read_part
from ...notation.outline import Part
from ...options import Options
from ...prove import prove
from ...record import record
from ...steps import Step
from .. import rounding
from ..clock import Clock
from ..policy import is_inequality
from ..readings import Ruling, decide_link, impression
from .decimals import excused, rounded_numbers
from .facts import MEANINGS, Fact, letters_in, scope_of
from .likeness import EQUALITIES, ZERO, grouped, look
from .operands import orders_of_growth, standing_alone
from .rereading import recalled_link
from .rewriting import Rewriter, Rule
from .suspicion import opaque_part, without_idle_givens

_FEW_NAMES = 2
_REREADING = 200
"""How many terms may be read again for one choice of premises."""

Sides = tuple[s.Node, s.Node]
Standing = Literal["forced", "step", "follows", "restated", "lone", "defining", "aside"]
"""What a link is to its text.

`forced`: its author has called it a claim. `step`: a link of a derivation. `follows`: it may be drawn from an earlier
equation. `restated`: its left side has been given before. `lone`: it may as well be a condition. `defining`: it
defines notation that has a usual meaning. `aside`: nothing is claimed, though it may be true."""


@record
class Question:
    """Does one link hold?"""

    left: s.Node
    sign: s.Operator
    right: s.Node
    part: Part
    standing: Standing
    facts: tuple[Fact, ...]
    """All that it may rest on, in the text's order."""
    claimed: bool = True
    """Whether the text surely asserts it, so that it is counted even if it does not hold."""
    loose: bool = False
    """Whether it need only hold up to a factor or a constant."""
    explained: bool = False
    """Whether a slip in the line before accounts for its failure."""
    sources: tuple[Fact, ...] = ()
    """The statements that it may have been drawn from."""

    @property
    def sides(self) -> Sides:
        return self.left, self.right

    @property
    def is_equation(self) -> bool:
        return self.sign.name in EQUALITIES

    @property
    def is_order(self) -> bool:
        return self.sign.name in ("<", "<=", ">", ">=")

    @property
    def is_asymptotic(self) -> bool:
        """Whether it has an order of growth. That absorbs terms and factors, so its sides need not be equal."""
        return bool(self.orders_in(self.sides))

    def orders_in(self, nodes: Sequence[s.Node]) -> list[s.Node]:
        """The orders of growth, unless the text has another use for their letter."""
        named = {name for fact in self.facts if fact.kind in MEANINGS for name in fact.subjects}
        alone = standing_alone(nodes)
        return [order for node in nodes for name, order in orders_of_growth(node, alone) if name not in named]

    @cached_property
    def usual(self) -> tuple[Fact, ...]:
        return usual_facts(self.facts)

    def with_sides(self, left: s.Node, right: s.Node) -> Question:
        return replace(self, left=left, right=right)


def usual_facts(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """The declarations and definitions that precede a formula or stand in it, and the author's directives."""
    return tuple(
        fact
        for fact in facts
        if fact.bearing == "directive"
        or (fact.kind in MEANINGS and (fact.place is None or fact.bearing not in ("afterword", "proof")))
        or (fact.place is None and fact.bearing == "afterword")
    )


@record
class Route:
    """One way in which a link may rest on the text."""

    facts: tuple[Fact, ...]
    """Those that the reader is given."""
    rules: tuple[Rule, ...] = ()
    """Earlier equations that are substituted first."""
    equation: tuple[s.Node, s.Node, s.Node] | None = None
    """If the link gives a solution: an equation's two sides, and its unknown. Then it is that which must hold."""
    source: Fact | None = None
    """Where that equation is from."""
    spent: bool = False
    """Whether the substitutions have been made already."""
    literal: bool = False
    """Whether undeclared names mean what they usually do, as they would outside a text."""
    hypotheses: tuple[Fact, ...] = ()
    """Statements that have the same symbols for their operands as the link has."""
    needs_proof: bool = False
    """Whether points at which it holds say too little."""

    @cached_property
    def _rewriter(self) -> Rewriter:
        return Rewriter(self.rules)

    def posed(self, left: s.Node, right: s.Node) -> Sides:
        """The two expressions that must agree, if the link is to hold this way."""
        if self.spent:
            return left, right
        if self.equation:
            left, right, unknown, value = *self.equation, right
            if isinstance(left, s.Brackets) and not left.left:  # a derivative is taken before the value is put in
                point = s.Chain((unknown, grouped(self._rewriter(value))), (s.Operator("="),))
                return s.Scripts(self._rewriter(left), point), ZERO
            left, right = map(Rewriter([Rule(unknown, value)]), (left, right))
        return self._rewriter(left), self._rewriter(right)

    def for_reader(self) -> Route:
        """A solved equation is given as it stands: the engine solves it for arrays too."""
        solved = [rule.hypothesis for rule in self.rules if rule.hypothesis]
        if not solved:
            return self
        return replace(self, facts=(*self.facts, *solved), rules=tuple(one for one in self.rules if not one.solved))

    @property
    def substitutes(self) -> bool:
        return bool(self.rules or self.equation)

    @property
    def is_general(self) -> bool:
        """Whether the sides must agree for all values of their names, and not only at a solution."""
        return not (self.equation or any(rule.solved for rule in self.rules))

    @property
    def used(self) -> list[Fact]:
        return [fact for fact in (*(rule.fact for rule in self.rules), self.source, *self.hypotheses) if fact]


def bearing_on(nodes: Iterable[s.Node], facts: Sequence[Fact]) -> tuple[Fact, ...]:
    """Those of the facts that are about the names in the nodes, or about the names that those lead to."""
    letters = set().union(*map(letters_in, nodes))
    kept: set[Fact] = set()
    while new := [fact for fact in facts if fact not in kept and letters & fact.topics]:
        kept.update(new)
        letters.update(*(fact.letters for fact in new))
    return tuple(fact for fact in facts if fact in kept)


class Trial:
    """A step, the clock of the link at hand, and all that has been read and decided so far."""

    def __init__(self, step: Step, options: Options) -> None:
        self.step, self.options = step, options
        self.clock = Clock(options.timeout, budgeted=True)
        self._scopes: dict[tuple[Fact, ...], Scope] = {}
        self._links: dict[tuple[object, ...], Link | InputError | None] = {}
        self._rulings: dict[Link, Ruling] = {}
        self._glances: dict[Problem, Evidence | None] = {}
        self._unmet: dict[tuple[Term, ...], Inconclusive] = {}
        """The hypotheses for which no point was found. Looking is dear, and the links of a chain share them."""
        self._searched: set[Problem] = set()
        self._provable: dict[Problem, bool] = {}

    def scope(self, facts: tuple[Fact, ...]) -> Scope:
        if facts not in self._scopes:
            self._scopes[facts] = scope_of(facts, self.step.macros)
        return self._scopes[facts]

    def reading(self, question: Question, route: Route) -> Link | InputError | None:
        """The link as the engine is to check it, or why it cannot be read that way. None if time ran out."""
        route, whole = route.for_reader(), question.part.node
        sides = route.posed(*question.sides)
        facts = (*bearing_on([*sides, whole], route.facts), *route.hypotheses)
        key = (*map(look, sides), question.sign.name, facts, id(question.part), route.literal)
        if key not in self._links:
            chain = s.Chain(sides, (question.sign,), start=question.left.start, end=question.right.end)
            scope = replace(self.scope(facts), prose=False) if route.literal else self.scope(facts)
            self._links[key] = self.clock.attempt(lambda: _link(replace(question.part, node=chain), scope, whole))
        return self._links[key]

    def read(self, question: Question, route: Route) -> Link | None:
        found = self.reading(question, route)
        return found if isinstance(found, Link) else None

    def ruling(self, link: Link) -> Ruling:
        if link not in self._rulings:
            ruling = decide_link(link, self.clock, self.options)
            self._rulings[link] = self.clock.attempt(lambda: excused(ruling, self.options)) or ruling
        return self._rulings[link]

    def glance(self, reading: Reading) -> Evidence | None:
        """What a few points say of it."""
        problem = reading.problem
        if problem is None:
            return None
        if problem not in self._glances:
            found = self._unmet.get(problem.givens) or self.clock.attempt(lambda: search(problem, quick=True), 0.3)
            # A false inequality often holds at a few points, and the prover is slow to give it up.
            if isinstance(found, Agreement) and is_inequality(problem):
                found = self.clock.attempt(lambda: search(problem), 0.5)
                self._searched.add(problem)
            self._glances[problem] = found
            if isinstance(found, Inconclusive) and found.cause == "no-point" and problem.givens:
                self._unmet[problem.givens] = found
        return self._glances[problem]

    def was_costly(self, link: Link) -> bool:
        """Whether it took more than a few points to see that it does not pass."""
        problem = link.readings[0].problem
        return problem is not None and (problem in self._searched or _affordable(link) in self._rulings)

    def has_agreed(self, link: Link) -> bool:
        """Whether it held at a glance, and no longer search has found a counterexample."""
        problem, ruling = link.readings[0].problem, self._rulings.get(_affordable(link))
        agreed = problem is not None and isinstance(self._glances.get(problem), Agreement)
        return agreed and (ruling is None or ruling.decision.verdict != "refuted")

    def is_computed(self, link: Link) -> bool:
        """Whether a few points show that it holds, or that it does not."""
        return not isinstance(self.glance(link.readings[0]), Inconclusive)

    def first_impression(self, link: Link) -> Ruling:
        """Its ruling if that is known, and otherwise what a glance shows. That is too little to refute it."""
        reading = link.readings[0]
        # A glance does not enclose an integral. With few names in it, doing so is cheap.
        small = reading.problem is not None and len(unknowns(reading.problem.claim)) <= _FEW_NAMES
        suspect = getattr(self.glance(reading), "cause", "") == "suspect"
        if link in self._rulings or (small and suspect) or not self._is_hopeless(reading):
            return self.ruling(link if link in self._rulings or small else _affordable(link))
        return Ruling(reading, impression(reading, self.glance(reading), self.clock))

    def passing(self, link: Link | None, *, hopeful: bool = True) -> Ruling | None:
        """The link's ruling, if it holds. Most that are tried do not, and a few points show that cheaply.

        Its less usual readings and a blind search for a proof are dear, and are tried only if it is `hopeful`."""
        if link is None:
            return None
        link = link if link in self._rulings else _affordable(link)
        if link not in self._rulings and any(self._is_hopeless(one, hopeful=hopeful) for one in link.readings):
            others = (reading for reading in link.every_reading() if reading not in link.readings)
            if not hopeful or self.clock.attempt(lambda: all(map(self._is_hopeless, others)), 0.5) is not False:
                return None
        ruling = self.ruling(link)
        return ruling if ruling.decision.holds else None

    def _is_hopeless(self, reading: Reading, *, hopeful: bool = True) -> bool:
        problem, evidence = reading.problem, self.glance(reading)
        if problem is None or evidence is None:
            return True
        if isinstance(evidence, Refutation):
            return not rounding.applies(problem) and not rounded_numbers(problem.claim)
        if not isinstance(evidence, Inconclusive):
            return False
        # A long search could only confirm a counterexample, and with opaque notation that would refute nothing.
        if evidence.cause == "unsupported" and opaque_part(problem.claim):
            if not hopeful:
                return True
            if problem not in self._provable:
                self._provable[problem] = self.clock.attempt(lambda: prove(problem), 0.3) is not None
            return not self._provable[problem]
        return evidence.cause in ("no-point", "undefined", "suspect")


def _affordable(link: Link) -> Link:
    """The larger a claim is with its definitions, the fewer other readings are tried in the hope of a pass. Each would
    need its own points, so hypotheses weigh most."""
    problem = next((one.problem for one in link.readings if one.problem), None)
    weight = _weight(problem.claim) + 4 * _weight(*problem.givens) if problem else _REREADING // 4
    return replace(link, fallbacks=link.fallbacks[: _REREADING // weight])


def _weight(*terms: Term) -> int:
    return sum(1 for _ in walk(*terms))


def _link(part: Part, scope: Scope, whole: s.Node) -> Link | InputError:
    link = recalled_link((part, scope, whole), lambda: read_part(part, scope, beside=[whole])[0])
    return without_idle_givens(link) if isinstance(link, Link) else link
