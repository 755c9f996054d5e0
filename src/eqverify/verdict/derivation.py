"""A teacher's derivation, with each of its steps checked like any other claim."""

from __future__ import annotations

from contextlib import suppress

from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.terms import Derivative, Rel, Term
from ..core.tree import opened, walk
from ..results import Step
from .board import Board, Unconfirmed
from .clock import Clock


def has_derivative(term: Term) -> bool:
    return any(isinstance(part, Derivative) for part in walk(term))


def work_out(board: Board, term: Term, goal: Term | None = None, *, most: int = 14) -> Term:
    """The term's last form. The steps to it are written, from the second line on.

    A line that cannot be confirmed is left out, and the next is checked in its place.
    """
    from ..explain import derive  # most checks show no steps, and importing takes time

    lines = board.propose(lambda: derive(term, board.givens, goal, board.overs, names=board.names, most=most))
    previous, skipped = term, False
    for line in lines[1:]:
        if line.afresh:
            board.write(line.rule, to_latex(previous := line.term))
        elif verdict := board.verdict_on(Rel("=", previous, line.term)):
            board.write(line.rule, to_latex(line.term), verdict, "=")
            previous, skipped = line.term, False
        else:
            skipped = True
    if skipped:
        raise Unconfirmed
    return previous


def shortest(board: Board, term: Term, *also: Term) -> Term:
    """The term's last form, checked, without the steps to it."""
    from ..explain import derive

    found = board.propose(lambda: derive(term, board.givens, None, board.overs, names=board.names))[-1].term
    if found != term:
        board.confirm(Rel("=", term, found), *also)
    return found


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
    board = Board(problem.givens, overs, clock)
    board.write("", to_latex(start))
    with suppress(Unconfirmed):
        work_out(board, start, goal if holds else None)
        return tuple(board.steps) if len(board.steps) > 1 else ()
    return ()
