"""Indices with no stated end as axes: Zᵢⱼ = xᵢyⱼ is an outer product, and Σₛ₌₁ᵗ xₛ for every t is `cumsum`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..core import terms as t
from ..core.terms import Over, Symbol, Term
from ..core.tree import free_symbols, substitute, walk
from ..evaluate.setting import is_counter, is_endless
from .equation import Equation
from .layout import bounds, spellings


def _places(step: Symbol, value: Term) -> set[tuple[Symbol, int]]:
    """Each family that it indexes, and on which axis."""
    members = (part for part in walk(value) if isinstance(part, t.Var))
    return {(one.symbol, k) for one in members for k, index in enumerate(one.indices) if step in free_symbols(index)}


def _steps(equation: Equation) -> list[Symbol]:
    """The integers on which the value depends as on an index, and which have no axis yet."""
    axes = {over.symbol for over in equation.indices if not is_endless(over)}
    free = [s for s in free_symbols(equation.value) if is_counter(s) and not s.family and s not in axes]
    indices = {over.symbol for over in equation.indices}
    return [s for s in free if s in indices or s.name in equation.left or _places(s, equation.value)]


def _last(step: Symbol, steps: Sequence[Symbol], value: Term) -> Term:
    """The end of a sum that starts from it; else a new size, which the indices of one axis share."""
    for over in (part.over for part in walk(value) if isinstance(part, t.Big) and not is_endless(part.over)):
        if over.low and over.high and step in free_symbols(over.low) and set(steps).isdisjoint(free_symbols(over.high)):
            return over.high
    first = next(k for k, one in enumerate(steps) if one == step or _places(one, value) & _places(step, value))
    return t.Var(Symbol("N", domain="size", tag=first + 1))


def as_sequences(equation: Equation, parameters: frozenset[str]) -> Equation | None:
    """The equation at every value of the steps that are not parameters; None if it has none."""
    passed = {
        symbol for term in equation.arguments.values() if isinstance(term, t.Var) for symbol in free_symbols(term)
    }
    steps = [step for step in _steps(equation) if parameters.isdisjoint(spellings(step)) and step not in passed]
    if not steps:
        return None
    known, overs = bounds(equation.givens), []
    for step in steps:
        stated = known.get(step, Over(step, None, None))
        last = stated.high or _last(step, steps, equation.value)
        overs.append(Over(replace(step, domain="integer"), stated.low or t.ONE, last))
    renamed: dict[Symbol, Term] = {step: t.Var(over.symbol) for step, over in zip(steps, overs, strict=True)}
    givens = [substitute(given, renamed) for given in equation.givens]
    for over in overs:
        givens = [t.ForAll(over, given) if over.symbol in free_symbols(given) else given for given in givens]
    return replace(
        equation,
        value=substitute(equation.value, renamed),
        indices=(*(over for over in equation.indices if over.symbol not in steps), *overs),
        givens=tuple(givens),
        arguments={name: substitute(term, renamed) for name, term in equation.arguments.items()},
        steps=tuple(steps),
    )
