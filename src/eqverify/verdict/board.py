"""Where a derivation is written down: nothing goes on it that has not been checked like any other claim."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ..core.problem import Problem
from ..core.terms import Named, Over, Term
from ..core.tree import children, for_all, free_symbols
from ..prove import prove
from ..results import Graph, Step, Verdict
from .assumptions import domain
from .clock import Clock
from .generalising import generalised
from .policy import decide

_T = TypeVar("_T")


class Unconfirmed(Exception):
    """The derivation cannot be finished."""

    def __init__(
        self, message: str = "no derivation was found whose every step could be checked", code: str = "no-derivation"
    ) -> None:
        super().__init__(message)
        self.message, self.code = message, code


@dataclass
class Board:
    givens: tuple[Term, ...]
    overs: tuple[Over, ...]
    clock: Clock
    names: tuple[Named, ...] = ()
    """Definitions that an answer may use, although the question does not."""
    steps: list[Step] = field(default_factory=list)
    assumed: list[Term] = field(default_factory=list)
    """The conditions that steps have needed, beyond the givens."""
    verdicts: set[Verdict] = field(default_factory=set)
    graph: Graph | None = None

    def within(self, givens: Sequence[Term], overs: Sequence[Over] = ()) -> Board:
        """The same board, for steps that have these givens instead, and these free indices too."""
        return replace(self, givens=tuple(dict.fromkeys(givens)), overs=tuple(dict.fromkeys((*self.overs, *overs))))

    def closed(self, condition: Term) -> Term:
        """The condition, for all values of its free indices."""
        needed = set(free_symbols(condition))
        overs: list[Over] = []
        for over in reversed(self.overs):
            if over.symbol in needed:
                overs.insert(0, over)
                needed.update(symbol for limit in children(over) for symbol in free_symbols(limit))
        return for_all(overs, condition)

    def propose(self, work: Callable[[], _T]) -> _T:
        found = self.clock.attempt(lambda: (work(),), 0.5)
        if found is None:
            raise Unconfirmed
        return found[0]

    def verdict_on(self, claim: Term, *also: Term) -> Verdict | None:
        """`proved` or `tested` if the claim holds under the givens and `also`; else None."""
        problem = Problem(self.closed(claim), (*self.givens, *map(self.closed, also)))
        if (general := generalised(problem)) and decide(general, self.clock).verdict == "proved":
            return "proved"
        decision = decide(problem, self.clock)
        if decision.verdict == "undecided" and not self.clock.timed_out and (inside := domain(claim)):
            # A step is about the points where both its sides are defined, and the answer lists those conditions.
            decision = decide(replace(problem, givens=(*problem.givens, *map(self.closed, inside))), self.clock)
        return decision.verdict if decision.holds else None

    def confirm(self, claim: Term, *also: Term) -> Verdict:
        if (verdict := self.verdict_on(claim, *also)) is None:
            raise Unconfirmed
        self.verdicts.add(verdict)
        return verdict

    def implies(self, claim: Term, also: Sequence[Term]) -> bool:
        """Whether the prover, unchecked, finds that the claim follows."""
        return prove(Problem(self.closed(claim), (*self.givens, *map(self.closed, also)))) is not None

    def proves(self, claim: Term, *also: Term) -> bool:
        """Whether the claim is proved. Many that are asked here are false, so no counterexample is looked for."""
        found = self.clock.attempt(lambda: self.implies(claim, also), 0.2)
        return bool(found) and self.verdict_on(claim, *also) == "proved"

    def write(
        self, rule: str, latex: str, verdict: Verdict | None = None, relation: str = "", node: int | None = None
    ) -> None:
        self.steps.append(Step(rule, latex, verdict, relation, node))
        self.verdicts.update(filter(None, [verdict]))
