"""The mean of a function of one random number with a stated law, as the integral or the sum that defines it."""

from __future__ import annotations

from dataclasses import replace

from ..core import terms as t
from ..core.functions import apply
from ..core.problem import Problem
from ..core.shapes import shape_of
from ..core.terms import ONE, TWO, ZERO, Symbol, Term
from ..core.tree import free_symbols, rewrite, substitute, unfold, walk
from .problems import conjuncts, highest_tag

_INFINITY = t.Const("infinity")


def written_out(problem: Problem) -> Problem | None:
    """The problem with such means replaced, and what their laws ask of the parameters given; None if it has none."""
    laws = {
        given.variable.symbol: given
        for given in conjuncts(t.And(problem.givens))
        if isinstance(given, t.Distributed) and isinstance(given.variable, t.Var) and _is_plain(given)
    }
    if not laws:
        return None
    tag, used = highest_tag(problem.claim, *problem.givens) + 1, dict[t.Distributed, None]()

    def rule(term: Term) -> Term:
        if not isinstance(term, t.Expect) or shape_of(term) or any(isinstance(p, t.Expect) for p in walk(term.body)):
            return term
        random = [symbol for symbol in free_symbols(term) if symbol.random or symbol in laws]
        if len(random) != 1 or random[0] not in laws:
            return term
        used[laws[random[0]]] = None
        return _mean(term.body, random[0], laws[random[0]], tag)

    # Under a binder, the symbol of a parameter may stand for something else.
    parameters = {symbol for law in laws.values() for symbol in free_symbols(law)}
    claim = unfold(problem.claim)
    if any(_binds(part) in parameters for part in walk(claim)):
        return None
    claim = rewrite(claim, rule)
    return Problem(claim, (*problem.givens, *(part for law in used for part in _admissible(law)))) if used else None


def _binds(term: Term) -> Symbol | None:
    if isinstance(term, t.Big | t.Stack | t.ForAll):
        return term.over.symbol
    return term.symbol if isinstance(term, t.Integral | t.Limit | t.Optimum | t.At) else None


def _is_plain(law: t.Distributed) -> bool:
    """Of a lone number, with parameters that are not random."""
    fixed = not any(symbol.random for parameter in law.parameters for symbol in free_symbols(parameter))
    lone = isinstance(law.variable, t.Var) and not law.variable.indices
    return fixed and lone and not any(map(shape_of, (law.variable, *law.parameters)))


def _minus(left: Term, right: Term) -> Term:
    return t.Add((left, t.Neg(right)))


def _admissible(law: t.Distributed) -> list[Term]:
    a, b = law.parameters[0], law.parameters[-1]
    match law.law:
        case "normal":
            return [t.Rel(">", b, ZERO)]
        case "uniform":
            return [t.Rel("<", a, b)]
        case "bernoulli" | "binomial":
            return [t.Rel(">=", a, ZERO), t.Rel(">=", b, ZERO), t.Rel("<=", b, ONE)]
    return [t.Rel(">", parameter, ZERO) for parameter in law.parameters]


def _mean(body: Term, random: Symbol, law: t.Distributed, tag: int) -> Term:
    counted = law.law in ("bernoulli", "binomial", "poisson")
    symbol = replace(random, domain="integer" if counted else "real", random=False, tag=tag)
    x, a, b = t.Var(symbol), law.parameters[0], law.parameters[-1]

    def at(value: Term, *weights: Term) -> Term:
        return t.Mul((*weights, substitute(body, {random: value})))

    def over(divisor: Term) -> Term:
        return t.Div(ONE, divisor)

    def decay(rate: Term) -> Term:
        return apply("exp", t.Neg(rate))

    match law.law:
        case "normal":
            bell = decay(t.Div(t.Pow(_minus(x, a), TWO), t.Mul((TWO, b))))
            scale = over(apply("sqrt", t.Mul((TWO, t.Const("pi"), b))))
            return t.Integral(symbol, t.Neg(_INFINITY), _INFINITY, at(x, scale, bell))
        case "uniform":
            return t.Integral(symbol, a, b, at(x, over(_minus(b, a))))
        case "bernoulli":
            return t.Add((at(ZERO, _minus(ONE, b)), at(ONE, b)))
        case "binomial":
            odds = apply("binom", a, x), t.Pow(b, x), t.Pow(_minus(ONE, b), _minus(a, x))
            return t.Big("sum", t.Over(symbol, ZERO, a), at(x, *odds))
        case "poisson":
            return t.Big("sum", t.Over(symbol, ZERO, None), at(x, decay(a), t.Pow(a, x), over(apply("factorial", x))))
        case "exponential":
            return t.Integral(symbol, ZERO, _INFINITY, at(x, a, decay(t.Mul((a, x)))))
        case "gamma":
            density = t.Pow(b, a), over(apply("gamma", a)), t.Pow(x, _minus(a, ONE)), decay(t.Mul((b, x)))
            return t.Integral(symbol, ZERO, _INFINITY, at(x, *density))
    scale = t.Div(apply("gamma", t.Add((a, b))), t.Mul((apply("gamma", a), apply("gamma", b))))
    return t.Integral(symbol, ZERO, ONE, at(x, scale, t.Pow(x, _minus(a, ONE)), t.Pow(_minus(ONE, x), _minus(b, ONE))))
