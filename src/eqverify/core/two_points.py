"""Statements that compare an expression at two points, written out as relations: ∝, "+ const", "is convex"."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from . import chance as c
from . import terms as t
from .functions import apply
from .problem import Problem
from .shapes import shape_of
from .terms import ONE, TWO, ZERO, Symbol, Term, minus
from .tree import bound_symbols, for_all, free_symbols, fresh, opened, reference, rewrite, substitute, unfold, unknowns


def inner(left: Term, right: Term) -> Term:
    """The inner product of two numbers, vectors or matrices."""
    if not shape_of(left):
        return t.Mul((left, right))
    product = t.MatMul((t.Transpose(left), right))
    return apply("trace", product) if shape_of(product) else product


def length(term: Term) -> Term:
    return apply("norm" if shape_of(term) else "abs", term)


def value_at(function: t.Lambda, point: Term) -> Term:
    return substitute(function.body, {function.parameters[0]: point})


def gradient_at(function: t.Lambda, point: Term) -> Term:
    (symbol,) = function.parameters
    return substitute(t.Derivative(function.body, t.Var(symbol), "nabla"), {symbol: point})


def second(symbol: Symbol, taken: Iterable[Symbol]) -> Symbol:
    """The symbol with a prime, for its value at another point."""
    entry = symbol.entry and (symbol.entry if "#" in symbol.entry else symbol.entry + "'")
    return fresh(replace(symbol, name=symbol.name + "'", entry=entry), taken)


def also_at(givens: Sequence[Term], values: dict[Symbol, Term]) -> tuple[Term, ...]:
    """What the givens say of another point."""
    return tuple(substitute(given, values) for given in givens if not values.keys().isdisjoint(free_symbols(given)))


def without_freedom(problem: Problem) -> Problem:
    """A claim up to a factor or a term, as the claim that this is the same at two points."""
    overs, claim = opened(problem.claim)
    if not isinstance(claim, c.UpTo):
        return problem
    taken = unknowns(problem.claim, *problem.givens)
    variables = [one for one in claim.variables if isinstance(one, t.Var)]
    others = {one.symbol: second(one.symbol, taken) for one in variables}
    ranges = [replace(over, symbol=others[over.symbol]) for over in overs if over.symbol in others]
    everywhere = {symbol: reference(other) for symbol, other in others.items()}
    members = {one: t.Var(others[one.symbol], one.indices) for one in variables if one.indices}
    wholes = {one.symbol: everywhere[one.symbol] for one in variables if not one.indices}
    rest = (t.Div if claim.freedom == "factor" else minus)(claim.left, claim.right)
    same = t.Rel("=", rest, substitute(_with_members(rest, members), wholes))
    return Problem(for_all((*overs, *ranges), same), (*problem.givens, *also_at(problem.givens, everywhere)))


def _with_members(term: Term, members: dict[t.Var, t.Var]) -> Term:
    """With some members of families replaced. Members that are spelt differently are different, but one whose index
    a sum or a product runs over may be any."""
    running = bound_symbols(term)

    def rule(part: Term) -> Term:
        if not isinstance(part, t.Var) or not any(part.symbol == one.symbol for one in members):
            return part
        if running.keys().isdisjoint(free_symbols(t.Add(part.indices))):
            return members.get(part, part)
        branches = tuple(
            (new, t.And(tuple(t.Rel("=", a, b) for a, b in zip(part.indices, old.indices, strict=True))))
            for old, new in members.items()
            if old.symbol == part.symbol
        )
        return t.Cases(branches, part)

    return rewrite(unfold(term), rule) if members else term


def by_chords(problem: Problem) -> Problem:
    """A claim that a function has a quality, as the inequality that defines it. Givens about the symbol that is the
    function's argument say where it is meant."""
    overs, claim = opened(problem.claim)
    if not isinstance(claim, c.Regular) or not isinstance(function := claim.function, t.Lambda):
        return problem
    symbol, taken = function.parameters[0], [*unknowns(problem.claim, *problem.givens), *function.parameters]
    x, y, constant = t.Var(symbol), t.Var(second(symbol, taken)), claim.constant or ZERO
    givens = [*problem.givens, *also_at(problem.givens, {symbol: y})]
    if claim.quality in ("smooth", "lipschitz"):
        at = gradient_at if claim.quality == "smooth" else value_at
        change = minus(at(function, x), at(function, y))
        return Problem(
            for_all(overs, t.Rel("<=", length(change), t.Mul((constant, length(minus(x, y)))))), tuple(givens)
        )
    share = t.Var(fresh(Symbol(next(name for name in (r"\lambda", "t", "s", "r") if _is_new(name, taken))), taken))
    rest = minus(ONE, share)
    between = t.Add((t.Mul((share, x)), t.Mul((rest, y))))
    chord: Term = t.Add((t.Mul((share, value_at(function, x))), t.Mul((rest, value_at(function, y)))))
    if claim.constant:
        sag = t.Mul((t.Div(constant, TWO), share, rest, inner(minus(x, y), minus(x, y))))
        chord = minus(chord, sag) if claim.quality == "convex" else t.Add((chord, sag))
    givens += [t.Rel(">", share, ZERO), t.Rel("<", share, ONE), *also_at(problem.givens, {symbol: between})]
    below = t.Rel("<=" if claim.quality == "convex" else ">=", value_at(function, between), chord)
    return Problem(for_all(overs, below), tuple(givens))


def _is_new(name: str, taken: Iterable[Symbol]) -> bool:
    return name == "r" or all(symbol.name != name for symbol in taken)
