"""The derivation of a claim about densities and means, each step checked like any other claim."""

from __future__ import annotations

from dataclasses import replace

from ..core import chance as c
from ..core.printing import to_latex
from ..core.terms import Rel, Term
from ..core.tree import walk
from ..results import Step
from .board import Board, Unconfirmed

_SIGNS = {"=": "=", "<=": r"\le", ">=": r"\ge", "factor": r"\propto", "term": r"\overset{c}{=}"}


def is_about_densities(claim: Term) -> bool:
    return any(isinstance(part, c.Density | c.Mean) for part in walk(claim))


def steps_by_named_rules(board: Board, claim: Term) -> tuple[Step, ...]:
    """For a claim that holds. There are none if no way is known, or a step cannot be confirmed."""
    from ..explain.chance import moves_of  # most checks show no steps, and importing takes time

    try:
        previous, moves = board.propose(lambda: moves_of(claim, board.givens) or (claim, []))
        board.write("", to_latex(previous))
        for rule, term, relation in moves:
            if isinstance(claim, c.UpTo) and relation == claim.freedom:
                verdict = board.confirm(replace(claim, left=previous, right=term))
            else:
                verdict = board.confirm(Rel(relation, previous, term))  # type: ignore[arg-type]
            board.write(rule, to_latex(previous := term), verdict, _SIGNS[relation])
    except Unconfirmed:
        return ()
    return tuple(board.steps) if moves else ()
