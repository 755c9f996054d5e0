"""Recurrences, turned into equations about new sequences, which the prover unfolds and inducts over."""

from __future__ import annotations

from dataclasses import replace

from ..core import terms as t
from ..core.problem import Problem
from ..core.tree import free_symbols, reference, rewrite, root_variable, substitute, walk


def _rebound(terms: tuple[t.Term, ...]) -> set[t.Symbol]:
    """The symbols that do not keep one value throughout."""
    found: set[t.Symbol] = set()
    for part in walk(*terms):
        match part:
            case t.Big(over=over) | t.Stack(over=over) | t.ForAll(over=over):
                found.add(over.symbol)
            case t.Optimum(symbol=symbol) | t.Integral(symbol=symbol) | t.Limit(symbol=symbol) | t.At(symbol=symbol):
                found.add(symbol)
            case t.Lambda(parameters):
                found.update(parameters)
            case t.Derivative(body, variable) if any(isinstance(inner, t.Recur) for inner in walk(body)):
                found.add(root_variable(variable).symbol)
    return found


def _covers(rule: t.Rule, at: tuple[t.Term, ...]) -> t.Term:
    values = {over.symbol: index for over, index in zip(rule.over, at, strict=True)}
    parts: list[t.Term] = []
    for over, index in zip(rule.over, at, strict=True):
        parts += [] if over.low is None else [t.Rel(">=", index, substitute(over.low, values))]
        parts += [] if over.high is None else [t.Rel("<=", index, substitute(over.high, values))]
        parts += [] if over.where is None else [substitute(over.where, values)]
    return t.And(tuple(parts))


def _closed(overs: tuple[t.Over, ...], body: t.Term) -> t.Term:
    for over in reversed(overs):
        body = t.ForAll(over, body)
    return body


def _equations(rules: tuple[t.Rule, ...], names: dict[t.Symbol, t.Symbol]) -> list[t.Term]:
    values = {old: reference(new) for old, new in names.items()}
    found = []
    for old, new in names.items():
        own = [rule for rule in rules if rule.symbol == old]
        free = tuple(t.Over(replace(over.symbol, tag=-1 - place), None, None) for place, over in enumerate(own[0].over))
        start = t.Rule(old, free, t.Var(old, tuple(t.Var(over.symbol) for over in free)))
        for place, rule in enumerate([*own, start]):
            at = tuple(t.Var(over.symbol) for over in rule.over)
            first = t.And(tuple(t.Not(_covers(earlier, at)) for earlier in own[:place]))
            body = rule.body if rule is start else substitute(rule.body, values)
            found.append(_closed(rule.over, t.Implies(first, t.Rel("=", t.Var(new, at), body))))
    return found


def unrolled(problem: Problem) -> Problem:
    """The same problem with no `Recur` whose rules keep one meaning throughout."""
    terms = (problem.claim, *problem.givens)
    systems = list(dict.fromkeys(part.rules for part in walk(*terms) if isinstance(part, t.Recur)))
    if not systems:
        return problem
    rebound = _rebound(terms)
    names: dict[tuple[t.Rule, ...], dict[t.Symbol, t.Symbol]] = {}
    for number, rules in enumerate(systems):
        free = [symbol for rule in rules for symbol in (rule.symbol, *free_symbols(rule))]
        if rebound.isdisjoint(free):
            random = any(symbol.random for symbol in free)
            names[rules] = {r.symbol: replace(r.symbol, sup=f"{r.symbol.sup}#{number}", random=random) for r in rules}

    def plain(part: t.Term) -> t.Term:
        if isinstance(part, t.Recur) and part.rules in names and part.member.symbol in names[part.rules]:
            return t.Var(names[part.rules][part.member.symbol], part.member.indices)
        return part

    stated = [equation for rules, new in names.items() for equation in _equations(rules, new)]
    claim, *givens = (rewrite(part, plain) for part in (*terms, *stated))
    return Problem(claim, tuple(givens))
