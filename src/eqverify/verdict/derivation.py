"""A teacher's derivation, with each of its steps checked like any other claim."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.terms import Derivative, Over, Rel, Term
from ..core.tree import for_all, opened, walk
from ..explain import derive
from ..results import Step
from .clock import Clock
from .policy import decide


@dataclass(frozen=True)
class Derivation:
    steps: tuple[Step, ...]
    answer: Term


def has_derivative(term: Term) -> bool:
    return any(isinstance(part, Derivative) for part in walk(term))


def derivation(
    term: Term, overs: tuple[Over, ...], givens: tuple[Term, ...], goal: Term | None, clock: Clock
) -> Derivation | None:
    """The steps from `term`. A line that cannot be confirmed is left out, and the next is checked in its place."""
    lines = clock.attempt(lambda: derive(term, givens, goal, overs), 0.5)
    if not lines:
        return None
    steps = [Step(lines[0].rule, to_latex(lines[0].term), relation="")]
    previous = lines[0].term
    rules: list[str] = []
    for line in lines[1:]:
        rules.append(line.rule)
        problem = Problem(for_all(overs, Rel("=", previous, line.term)), givens)
        decision = decide(problem, clock)
        if decision.holds:
            steps.append(Step("; ".join(dict.fromkeys(rules)), to_latex(line.term), decision.verdict))
            previous, rules = line.term, []
    return None if rules else Derivation(tuple(steps), previous)


def steps_of(problem: Problem, clock: Clock, *, holds: bool) -> tuple[Step, ...]:
    """For a true equality, the way from one side to the other; for a false one, what its derivative really is."""
    overs, claim = opened(problem.claim)
    if not isinstance(claim, Rel) or claim.operator != "=":
        return ()
    start, goal = claim.left, claim.right
    if has_derivative(goal) and not has_derivative(start):
        start, goal = goal, start
    if not holds and not has_derivative(start):
        return ()
    found = derivation(start, overs, problem.givens, goal if holds else None, clock)
    return found.steps if found and len(found.steps) > 1 else ()
