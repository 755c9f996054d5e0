"""Recurrences, turned into equations about new sequences, which the prover unfolds and inducts over."""

from __future__ import annotations

from dataclasses import replace

from ..core import terms as t
from ..core.problem import Problem
from ..core.shapes import shape_of
from ..core.tree import bound_symbols, for_all, free_symbols, rewrite, root_variable, substitute, walk


def _varied(terms: tuple[t.Term, ...]) -> list[t.Symbol]:
    """The symbols by which some recurrence is differentiated."""
    derivatives = [part for part in walk(*terms) if isinstance(part, t.Derivative)]
    through = [part for part in derivatives if any(isinstance(inner, t.Recur) for inner in walk(part.body))]
    return list(dict.fromkeys(root_variable(part.variable).symbol for part in through))


def _member(symbol: t.Symbol, at: tuple[t.Term, ...], parameters: tuple[t.Term, ...]) -> t.Term:
    return t.Call(symbol, parameters, at) if parameters else t.Var(symbol, at)


def _covers(rule: t.Rule, at: tuple[t.Term, ...]) -> t.Term:
    values = {over.symbol: index for over, index in zip(rule.over, at, strict=True)}
    parts: list[t.Term] = []
    for over, index in zip(rule.over, at, strict=True):
        parts += [] if over.low is None else [t.Rel(">=", index, substitute(over.low, values))]
        parts += [] if over.high is None else [t.Rel("<=", index, substitute(over.high, values))]
        parts += [] if over.where is None else [substitute(over.where, values)]
    return t.And(tuple(parts))


def _equations(
    rules: tuple[t.Rule, ...], names: dict[t.Symbol, t.Symbol], parameters: tuple[t.Term, ...]
) -> list[t.Term]:
    """Each rule where no earlier one applies. It holds for all values of the parameters, so its derivatives do."""
    places = {old: tuple(over.symbol for over in old.family) for old in names}
    values = {
        old: t.Lambda(places[old], _member(new, tuple(map(t.Var, places[old])), parameters))
        for old, new in names.items()
    }
    found = []
    for old, new in names.items():
        own = [rule for rule in rules if rule.symbol == old]
        free = tuple(t.Over(replace(over.symbol, tag=-1 - place), None, None) for place, over in enumerate(own[0].over))
        start = t.Rule(old, free, t.Var(old, tuple(t.Var(over.symbol) for over in free)))
        for place, rule in enumerate([*own, start]):
            at = tuple(t.Var(over.symbol) for over in rule.over)
            first = t.And(tuple(t.Not(_covers(earlier, at)) for earlier in own[:place]))
            member, body = _member(new, at, parameters), rule.body if rule is start else substitute(rule.body, values)
            slopes = [
                t.Rel("=", t.Derivative(member, by), t.Derivative(body, by))
                for by in parameters
                if shape_of(body) == shape_of(member)
            ]
            found.append(for_all(rule.over, t.Implies(first, t.And((t.Rel("=", member, body), *slopes)))))
    return found


def unrolled(problem: Problem) -> Problem:
    """The same problem with no `Recur` whose rules keep one meaning throughout.

    A sequence that is differentiated becomes a sequence of functions of the variables.
    """
    terms = (problem.claim, *problem.givens)
    systems = list(dict.fromkeys(part.rules for part in walk(*terms) if isinstance(part, t.Recur)))
    if not systems:
        return problem
    rebound, varied = set(bound_symbols(*terms)), _varied(terms)
    names: dict[tuple[t.Rule, ...], dict[t.Symbol, t.Symbol]] = {}
    parameters: dict[tuple[t.Rule, ...], tuple[t.Term, ...]] = {}
    for number, rules in enumerate(systems):
        free = [symbol for rule in rules for symbol in (rule.symbol, *free_symbols(rule))]
        variables = [symbol for symbol in varied if symbol in free]
        if rebound.isdisjoint(free) and not any(symbol.family or symbol.shape or symbol.random for symbol in variables):
            parameters[rules] = tuple(map(t.Var, variables))
            arguments = ((),) * len(variables) or None
            random = any(symbol.random for symbol in free)
            names[rules] = {
                old: replace(old, sup=f"{old.sup}#{number}", random=random, arguments=arguments)
                for old in (rule.symbol for rule in rules)
            }

    def plain(part: t.Term) -> t.Term:
        if isinstance(part, t.Recur) and part.rules in names and part.member.symbol in names[part.rules]:
            return _member(names[part.rules][part.member.symbol], part.member.indices, parameters[part.rules])
        return part

    stated = [equation for rules, new in names.items() for equation in _equations(rules, new, parameters[rules])]
    claim, *givens = (rewrite(part, plain) for part in (*terms, *stated))
    return Problem(claim, tuple(givens))
