"""From a question to its answer, and to the check that says how far the answer can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...core import terms as t
from ...core.printing import to_latex
from ...core.questions import Question, mentions_any
from ...core.terms import Term
from ...core.tree import bound_symbols, free_symbols, opened, rewrite, walk
from ...explain.calculus import has_open, is_open
from ...explain.ink import shown
from ...options import Options
from ...record import record
from ...results import Check
from ..assumptions import conditions_of, dual_units, essential
from ..board import Board, Unconfirmed
from ..clock import Clock
from ..derivation import shortest, work_out
from .optima import optimum
from .solutions import as_set, as_term, solve, values_of
from .sweeps import by_sweeps


@record
class Answer:
    check: Check
    latex: str | None = None
    term: Term | None = None
    """For several unknowns, the equations that give their values. None for a set of solutions."""
    domain: tuple[tuple[t.Over, ...], tuple[Term, ...]] = ((), ())
    """The ranges of the term's free indices, and the givens."""


@record
class _Outcome:
    statement: str
    latex: str
    term: Term | None
    claim: Term | None
    """The statement as a term, where it is one."""
    remark: str = ""


def answer(question: Question, options: Options) -> Answer:
    board = Board(question.givens, question.overs, Clock(options.timeout), question.names)
    try:
        found = {"value": _value, "solution": _solution}.get(question.goal, _optimum)(board, question)
    except Unconfirmed as failure:
        stop = board.clock.stopped
        code, message = (stop.cause, stop.message) if stop else (failure.code, failure.message)
        steps = tuple(board.steps) if len(board.steps) > 1 else ()
        read_as = to_latex(question.term) if question.goal in ("value", "solution") else ""
        check = Check("claim", "undecided", read_as, code, message, timed_out=bool(stop), steps=steps)
        return Answer(
            check, None, question.term if question.goal == "value" else None, (question.overs, question.givens)
        )
    proved = "tested" not in board.verdicts
    checked = "every step was checked" if proved else "every step was checked, some only at sample points"
    check = Check(
        "claim",
        "proved" if proved else "tested",
        found.statement,
        message="; ".join(
            filter(None, (checked if len(board.steps) > 1 else "there is nothing to work out", found.remark))
        ),
        assumptions=_assumptions(board, question, found),
        timed_out=board.clock.timed_out,
        steps=tuple(board.steps),
        term=found.claim if options.keep_terms else None,
        graph=board.graph,
    )
    return Answer(check, found.latex, found.term, (question.overs, question.givens))


def _assumptions(board: Board, question: Question, found: _Outcome) -> tuple[str, ...]:
    """The givens, and the conditions that do not follow from them or from one another."""
    needed = [*board.assumed, *conditions_of(question.term), *conditions_of(found.term or found.claim or t.TRUE)]
    needed = [_without_derivatives(board, one) for one in needed]
    needed = essential([one for one in needed if not mentions_any(one, question.unknowns)], board.givens)
    bound = set(bound_symbols(question.term, found.term or t.TRUE))
    bound |= {over.symbol for over in board.overs}
    plain = [one for one in needed if not bound & free_symbols(one).keys()]
    for one in sorted(needed, key=lambda one: -len(to_latex(one))):
        # A condition with an inverse in it does imply that the inverse exists, but does not say so.
        others = [other for other in plain if other != one and other in needed and one not in conditions_of(other)]
        if board.clock.attempt(partial(board.implies, one, others), 0.1):
            needed.remove(one)
    return tuple(dict.fromkeys(map(to_latex, (*board.givens, *dual_units(question.term), *needed))))


def _without_derivatives(board: Board, condition: Term) -> Term:
    """det(XᵀX) ≠ 0 for det(∇²J) ≠ 0."""
    if isinstance(condition, t.Rel) and has_open(condition.left):
        with suppress(Unconfirmed):
            return replace(condition, left=shortest(board, condition.left))
    return condition


def _with_optima(board: Board, term: Term) -> Term:
    """The term with each optimum in it worked out, innermost first."""
    while outer := [part for part in walk(term) if isinstance(part, t.Optimum)]:
        part = next(one for one in outer if not any(isinstance(p, t.Optimum) for p in walk(_nest(one)[-1].body)))
        nest = _nest(part)
        tests = [test for one in nest for test in _conjuncts(one.where)]
        equations = tuple(one for one in tests if isinstance(rel := opened(one)[1], t.Rel) and rel.operator == "=")
        inside = board.within([*board.givens, *(one for one in tests if one not in equations)])
        unknowns = tuple(t.Var(one.symbol) for one in nest)
        found = optimum(inside, Question(part.operator, nest[-1].body, unknowns=unknowns, constraints=equations))
        if found.term is None or found.remark:
            raise Unconfirmed
        values = {part: found.term}
        term = rewrite(term, lambda one, values=values: values.get(one, one))  # type: ignore[misc]
        if any(symbol in free_symbols(one) for symbol in bound_symbols(term) for one in board.assumed):
            raise Unconfirmed("an inner optimum exists only for some values of an outer variable", "not-solved")
    return term


def _nest(optimum: t.Optimum) -> list[t.Optimum]:
    """The least over w of the least over b is the least over both."""
    inner = optimum.body
    alike = isinstance(inner, t.Optimum) and inner.operator == optimum.operator and inner.operator in ("min", "max")
    return [optimum, *(_nest(inner) if alike and isinstance(inner, t.Optimum) else ())]


def _conjuncts(condition: Term | None) -> tuple[Term, ...]:
    return condition.conditions if isinstance(condition, t.And) else (condition,) if condition else ()


def _is_unworked(part: Term) -> bool:
    """Whether this stands for a value without saying how to compute it."""
    if isinstance(part, t.Big):
        return part.over.low is None or part.over.high is None
    opaque = isinstance(part, t.Var | t.Call) and part.symbol.opaque
    return opaque or isinstance(part, t.Integral | t.Limit | t.Expect)


def _value(board: Board, question: Question) -> _Outcome:
    term = _with_optima(board, question.term)
    value = by_sweeps(board, term) if term == question.term else None
    if value is None:
        if term == question.term:
            board.write("", to_latex(term))
        elif not board.steps[-1].latex.endswith(to_latex(term)):
            board.write("put in the optimum", to_latex(term))
        value = work_out(board, term)
    differentiated = any(map(is_open, walk(question.term)))
    if value == question.term and isinstance(value, t.Big) and value.operator not in ("sum", "prod"):
        raise Unconfirmed("an optimum over whole numbers is not found by derivatives", "not-worked-out")
    for part in walk(value):
        opaque = isinstance(part, t.Var | t.Call) and part.symbol.opaque
        if is_open(part) or opaque or (not differentiated and _is_unworked(part) and part in walk(term)):
            visible = part if part in shown(value) else value
            raise Unconfirmed(f"${to_latex(visible)}$ could not be worked out", "not-worked-out")
    claim = t.Rel("=", question.term, value)
    own = {part.member.symbol for part in walk(question.term) if isinstance(part, t.Recur)}
    new = [part for part in shown(value) if isinstance(part, t.Recur) and part.member.symbol not in own]
    remark = f"${to_latex(new[0])}$ is as the steps define it" if new else ""
    return _Outcome(to_latex(claim), to_latex(value), value, claim, remark)


def _solution(board: Board, question: Question) -> _Outcome:
    assert isinstance(question.term, t.And)
    equations, unknowns = question.term.conditions, question.unknowns
    found = solve(board, dict.fromkeys(equations, ""), unknowns, conditional=len(equations) > 1)
    stated = equations[0] if len(equations) == 1 else question.term
    if found.eigenvectors:
        equation = found.eigenvectors[0]
        claim: Term = t.Implies(stated, equation)
        return _Outcome(
            to_latex(claim), to_latex(equation), equation, claim, "the solutions are 0 and the eigenvectors"
        )
    options = [t.And(tuple(t.Rel("=", *pair) for pair in point)) for point in found.points]
    claim = t.Iff(stated, _joined(t.Or, [_joined(t.And, one.conditions) for one in options]))
    texts = [values_of(unknowns, point) for point in found.points]
    if len(texts) > 1:
        return _Outcome(to_latex(claim), as_set(texts), None, claim)
    values = dict(found.points[0])
    free = " and ".join(f"${to_latex(one)}$" for one in unknowns if one not in values)
    term = as_term(unknowns, found.points[0])
    return _Outcome(to_latex(claim), texts[0], term, claim, free and f"{free} may have any value")


def _joined(kind: type[t.And | t.Or], conditions: Sequence[Term]) -> Term:
    return conditions[0] if len(conditions) == 1 else kind(tuple(conditions))


def _optimum(board: Board, question: Question) -> _Outcome:
    term = _with_optima(board, question.term)
    if any(mentions_any(one, question.unknowns) for one in board.assumed):
        raise Unconfirmed("an inner optimum exists only for some values of an outer variable", "not-solved")
    found = optimum(board, replace(question, term=term))
    statement = rf"{found.asked} : \quad {found.latex}" if found.remark else f"{found.asked} = {found.latex}"
    return _Outcome(statement, found.latex, found.term, None, found.remark)
