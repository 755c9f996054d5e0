"""Answers that come from a sweep through a computation, where one is found and every line of it holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.printing import to_latex
from ...core.terms import Term
from ...core.tree import bare, free_symbols, rewrite
from ...explain import Line, derive
from ...explain.calculus import has_open, put_in
from ...explain.gathering import whole_definition
from ...explain.ink import cost
from ...explain.sweeps import Network, sweep, through_time
from ..board import Board, Unconfirmed
from ..derivation import follow


def by_sweeps(board: Board, question: Term) -> Term | None:
    """The question's value; None, with nothing written, if no sweep gives it."""
    trial = replace(board, steps=[], assumed=[], verdicts=set())
    question = _in_arrays(trial, question)
    found = board.clock.attempt(lambda: _proposed(board, question), 0.4)
    if found is None:
        return None
    lines, network = found
    if (order := _order(question)) and not board.proves(order):
        trial = _only_where(trial, order)
    start = next(line.lead[0] if line.lead else line.term for line in reversed(lines) if line.lead or line.afresh)
    try:
        value = follow(trial, question, lines, network)
    except Unconfirmed:
        return None
    if start != question:
        return None
    board.steps += trial.steps
    board.assumed += trial.assumed
    board.verdicts |= trial.verdicts
    board.graph = trial.graph
    return value


def _in_arrays(board: Board, question: Term) -> Term:
    """The question with one formula for each array that is defined entry by entry, where that can be checked."""

    def whole(part: Term) -> Term:
        if not isinstance(part, t.Named) or not (value := whole_definition(part)):
            return part
        if not (verdict := board.verdict_on(stated := t.Rel("=", part, value))):
            return part
        board.write("its entries, all at once", to_latex(stated), verdict)
        return t.Named(part.label, value)

    return rewrite(question, whole)


def _only_where(board: Board, condition: Term) -> Board:
    """The board with a condition on the question's indices assumed."""
    board.assumed.append(condition)
    if not any(over.symbol in free_symbols(condition) for over in board.overs):
        return replace(board, givens=(*board.givens, condition))
    *outer, last = board.overs
    return replace(board, overs=(*outer, replace(last, where=t.And((last.where or t.TRUE, condition)))))


def _order(question: Term) -> Term | None:
    """For ∂hₙ/∂hₖ, that k ≤ n."""
    match question:
        case t.Named(_, t.At(t.Derivative(t.Recur(member, (t.Rule(_, (t.Over(_, t.Term() as first),)), *_))))):
            return t.Rel("<=", first, member.indices[0])
    return None


def _proposed(board: Board, question: Term) -> tuple[Sequence[Line], Network | None] | None:
    if lines := through_time(question, board.givens, board.overs, board.names):
        return [line if line.rule else replace(line, afresh=True) for line in lines], None
    held = bare(question)
    inner = held.body if isinstance(held, t.At) and isinstance(held.body, t.Derivative) else question
    if not (found := sweep(inner, board.givens, board.overs, board.names)):
        return None
    network, lines = found
    if isinstance(held, t.At) and inner != question:
        lines = _at_the_actual_point(lines, question, held)
    if has_open(question):
        direct = derive(question, board.givens, None, board.overs, names=board.names)[-1].term
        if not has_open(direct) and cost(direct) < cost(lines[-1].term):
            last = lines[-1]
            lines[-1:] = [last, Line("simplify", direct, node=last.node)] if last.lead else [replace(last, term=direct)]
    return lines, network


def _at_the_actual_point(lines: list[Line], question: Term, held: t.At) -> list[Line]:
    """A derivative by a defined name is taken by a symbol that stands in for it; the last chain has the name back."""
    start = max(place for place, line in enumerate(lines) if line.lead)
    last = [replace(line, term=put_in(replace(held, body=line.term))) for line in lines[start:]]
    return [*lines[:start], replace(last[0], lead=(question,)), *last[1:]]
