"""A teacher's derivation, with each of its steps checked like any other claim."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.densities import with_formulas
from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.terms import At, Derivative, Rel, Term
from ..core.tree import bare, opened, substitute, walk
from ..results import Graph, GraphNode, Step
from .board import Board, Unconfirmed
from .chance_steps import is_about_densities, steps_by_named_rules
from .clock import Clock
from .generalising import is_deep

if TYPE_CHECKING:
    from ..explain import Line
    from ..explain.sweeps import Network


def has_derivative(term: Term) -> bool:
    return any(isinstance(part, Derivative) for part in walk(term))


def work_out(board: Board, term: Term, goal: Term | None = None, *, most: int = 14) -> Term:
    """The term's last form. The steps to it are written, from the second line on."""
    from ..explain import derive  # most checks show no steps, and importing takes time
    from ..explain.sweeps import network_of

    lines = board.propose(lambda: derive(term, board.givens, goal, board.overs, names=board.names, most=most))
    network = board.propose(lambda: network_of(term.body)) if isinstance(term, Derivative) else None
    return follow(board, term, lines[1:], network)


def follow(board: Board, term: Term, lines: Sequence[Line], network: Network | None = None) -> Term:
    """The last of these lines, which go on from `term`. One that cannot be confirmed is left out, and the next is
    checked in its place."""
    previous, skipped = term, False
    slopes: dict[int, Term] = {}
    for line in lines:
        inner = board.within(board.givens, line.overs)
        node = network.place_of(line.node) if network else None
        if line.afresh:
            board.write(line.rule, to_latex(previous := line.term))
        elif line.lead and not skipped:
            verdicts = {inner.confirm(Rel("=", _layer_by_layer(inner, one), line.term)) for one in _distinct(line)}
            written = " = ".join(map(to_latex, (*line.lead, previous := line.term)))
            board.write(line.rule, written, max(verdicts, default=None), node=node)
        elif not line.lead and (verdict := inner.verdict_on(Rel("=", previous, line.term))):
            board.write(line.rule, to_latex(line.term), verdict, "=", node)
            previous, skipped = line.term, False
        else:
            skipped = True
        if node is not None and any(map(has_derivative, line.lead)):
            slopes[node] = line.term
    if skipped:
        raise Unconfirmed
    if network:
        board.graph = _graph(network, slopes, board)
    return previous


def _layer_by_layer(board: Board, term: Term) -> Term:
    """A derivative of deeply nested functions, worked out by checked steps: whole, it is too much for the prover."""
    if isinstance(term, At) and is_deep(term):
        return substitute(_layer_by_layer(board, term.body), {term.symbol: term.value})
    if isinstance(term, Derivative) and is_deep(term):
        return work_out(replace(board, steps=[]), term, most=100)
    return term


def _distinct(line: Line) -> list[Term]:
    """What is written before the line's term, and is not just a name for it."""
    return [one for one in dict.fromkeys(map(bare, line.lead)) if one != bare(line.term)]


def _graph(network: Network, slopes: Mapping[int, Term], board: Board) -> Graph:
    from ..explain.numbers import number_of, stated_numbers

    values = stated_numbers(board.givens)
    nodes = []
    for place, node in enumerate(network.nodes):
        parts = node.definition, number_of(node.term, values), slopes.get(place)
        nodes.append(GraphNode(to_latex(node.term), *(to_latex(part) if part else None for part in parts)))
    edges = [(source, place) for place, node in enumerate(network.nodes) for source in node.sources]
    return Graph(tuple(nodes), tuple(edges))


def shortest(board: Board, term: Term, *also: Term) -> Term:
    """The term's last form, checked, without the steps to it."""
    from ..explain import derive

    found = board.propose(lambda: derive(term, board.givens, None, board.overs, names=board.names))[-1].term
    if found != term:
        board.confirm(Rel("=", term, found), *also)
    return found


def steps_of(problem: Problem, clock: Clock, *, holds: bool) -> tuple[tuple[Step, ...], Graph | None]:
    """For a true equality, the way from one side to the other; for a false one, what its derivative really is. With
    the steps comes the computation that they pass through."""
    overs, claim = opened(problem.claim)
    if is_about_densities(claim):
        return steps_by_named_rules(Board(problem.givens, overs, clock), claim) if holds else (), None
    if not isinstance(claim, Rel) or claim.operator != "=":
        return (), None
    start, goal = (with_formulas(side, problem.givens) for side in (claim.left, claim.right))
    if has_derivative(goal) and not has_derivative(start):
        start, goal = goal, start
    if not holds and not has_derivative(start):
        return (), None
    board = Board(problem.givens, overs, clock)
    board.write("", to_latex(start))
    with suppress(Unconfirmed):
        work_out(board, start, goal if holds else None)
        if len(board.steps) > 1:
            return tuple(board.steps), board.graph
    return (), None
