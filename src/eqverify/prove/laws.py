"""What a stated law says of means: the first few moments, and the integral or the sum that defines any other."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from math import comb, prod

from ..core import terms as t
from ..core.functions import apply
from ..core.problem import Problem
from ..core.shapes import dimensions, shape_of
from ..core.terms import ONE, TWO, ZERO, Symbol, Term
from ..core.tree import bound_symbols, free_symbols, rewrite, substitute, unfold, walk
from .problems import conjuncts, highest_tag

_INFINITY = t.Const("infinity")
_HIGHEST_MOMENT = 4


def written_out(problem: Problem) -> Problem | None:
    """The problem with each mean over one random number written out by its law; None if it has no such mean."""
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
    if not parameters.isdisjoint(bound_symbols(claim)):
        return None
    claim = rewrite(claim, rule)
    return Problem(claim, (*problem.givens, *(part for law in used for part in _admissible(law)))) if used else None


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


def _same_mean(left: Term, right: Term) -> Term:
    return t.Rel("=", t.Expect(left), t.Expect(right) if any(s.random for s in free_symbols(right)) else right)


def moments(statement: t.Distributed) -> tuple[Term, ...]:
    """What a law says of the first few moments. Where a parameter is random, that holds only on average."""
    x, (a, *others) = statement.variable, statement.parameters
    b = others[0] if others else ONE
    if shape_of(x):
        if statement.law != "normal" or shape_of(a) != shape_of(x) or shape_of(b) != (dimensions(x)[0],) * 2:
            return ()
        second = _same_mean(t.MatMul((x, t.Transpose(x))), t.Add((b, t.MatMul((a, t.Transpose(a))))))
        return t.Rel("=", b, t.Transpose(b)), _same_mean(x, a), second

    def power(base: Term, k: int) -> Term:
        return t.Pow(base, t.number(k))

    def steps(base: Term, k: int, step: int = 1) -> Term:
        return t.Mul(tuple(t.Add((base, t.number(j * step))) for j in range(k)))

    def moment(k: int) -> Term:
        # Stirling numbers of the second kind turn factorial moments into plain ones.
        stirling = {
            j: t.number(Fraction(sum((-1) ** (j - r) * comb(j, r) * r**k for r in range(j + 1)), prod(range(1, j + 1))))
            for j in range(1, k + 1)
        }
        match statement.law:
            case "normal":
                counts = {j: t.number(comb(k, 2 * j) * prod(range(1, 2 * j, 2))) for j in range(k // 2 + 1)}
                return t.Add(tuple(t.Mul((count, power(b, j), power(a, k - 2 * j))) for j, count in counts.items()))
            case "uniform":
                return t.Div(t.Add(tuple(t.Mul((power(a, j), power(b, k - j))) for j in range(k + 1))), t.number(k + 1))
            case "bernoulli":
                return a
            case "binomial":
                return t.Add(tuple(t.Mul((count, steps(a, j, -1), power(b, j))) for j, count in stirling.items()))
            case "poisson":
                return t.Add(tuple(t.Mul((count, power(a, j))) for j, count in stirling.items()))
            case "exponential":
                return t.Div(steps(ONE, k), power(a, k))
            case "gamma":
                return t.Div(steps(a, k), power(b, k))
        return t.Div(steps(a, k), steps(t.Add((a, b)), k))

    return tuple(_same_mean(power(x, k), moment(k)) for k in range(1, _HIGHEST_MOMENT + 1))
