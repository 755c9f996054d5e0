"""The usual hypotheses that authors forget to state, and the search for one that rescues a false claim."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.problem import Agreement, Inconclusive, Problem, Refutation
from ..core.shapes import dimensions, is_column, shape_of
from ..core.spaces import has_variables, outcomes_of
from ..core.tree import for_all, free_symbols, general_member, opened, unknowns, walk
from ..evaluate import search

_MOST_INDEPENDENCES = 6
_Hypothesis = tuple[str, tuple[t.Term, ...]]


def _symmetric(symbol: t.Symbol) -> t.Term:
    return for_all(symbol.family, t.Rel("=", general_member(symbol), t.Transpose(general_member(symbol))))


def _positive(symbol: t.Symbol) -> t.Term:
    member = general_member(symbol)
    return for_all(symbol.family, t.Rel(">", member, t.Filled("zeros", symbol.shape) if symbol.shape else t.ZERO))


def _sums_to_one(symbol: t.Symbol, claim: t.Term) -> Iterator[t.Term]:
    member = general_member(symbol)
    if is_column(member):
        index = t.Symbol("k", domain="integer", tag=1)
        total = t.Big("sum", t.Over(index, t.ONE, dimensions(member)[0]), t.Entry(member, (t.Var(index),), (1,)))
        yield for_all(symbol.family, t.Rel("=", total, t.ONE))
    elif not symbol.shape and symbol.family:
        for low, high in _ranges(claim):
            for over in symbol.family:
                total = t.Big("sum", t.Over(over.symbol, low, high), member)
                yield for_all(tuple(other for other in symbol.family if other != over), t.Rel("=", total, t.ONE))


def _ranges(claim: t.Term) -> list[tuple[t.Term, t.Term]]:
    """A sequence has no length of its own, so take the ranges that the claim sums over."""
    overs = [part.over for part in walk(claim) if isinstance(part, t.Big) and isinstance(part.over.low, t.Num)]
    sized = [(o.low, o.high) for o in overs if o.low and isinstance(o.high, t.Var) and o.high.symbol.domain == "size"]
    return list(dict.fromkeys(sized))


def _variable(outcome: c.Outcome) -> c.Outcome:
    return replace(outcome, value=t.TRUE, spelling=outcome.spelling or outcome.name)


def unstated_independence(claim: t.Term) -> Iterator[c.Separate]:
    """What would let a density of the claim be conditioned on more variables, as a Markov property does."""
    found: dict[c.Separate, None] = {}
    densities = [part for part in walk(claim) if isinstance(part, c.Density)]
    for density in sorted(densities, key=lambda one: -len(one.given)):
        own, given = (tuple(map(_variable, side)) for side in (density.outcomes, density.given))
        kin = (one for other in densities if other.symbol == density.symbol for one in outcomes_of(other))
        others = {one.parts()[:3]: _variable(one) for one in kin}
        rest = tuple(one for name, one in others.items() if all(name != known.parts()[:3] for known in (*own, *given)))
        for part in [*((one,) for one in rest), rest] if rest else ():
            if c.Separate(part, own, given) not in found:
                found[c.Separate(own, part, given)] = None
    return islice(found, _MOST_INDEPENDENCES)


def _usual(problem: Problem) -> Iterator[_Hypothesis]:
    """Weakest first."""
    claim = problem.claim
    if has_variables(claim):
        for stated in unstated_independence(claim):
            yield "these are independent", (stated,)
        return
    # A stated law already says which values a symbol takes, and a search for others is long and vain.
    laws = [part for part in walk(*problem.givens) if isinstance(part, t.Distributed)]
    lawful = unknowns(*(law.variable for law in laws))
    real = [s for s in unknowns(claim) if s.domain == "real" and s.arguments is None and not s.opaque][:8]
    square = [s for s in real if s.shape and s.shape[0] == s.shape[-1]]

    def name(*symbols: t.Symbol) -> str:
        return " and ".join(f"${to_latex(general_member(symbol))}$" for symbol in symbols)

    for symbol in square:
        yield f"{name(symbol)} is symmetric", (_symmetric(symbol),)
    for symbol in real:
        yield f"{name(symbol)} is positive", (_positive(symbol),)
        for total in () if symbol in lawful else _sums_to_one(symbol, claim):
            yield f"{name(symbol)} sums to 1", (total,)
    for symbol in square:
        member = general_member(symbol)
        yield f"{name(symbol)} is positive definite", (for_all(symbol.family, t.Definite(member)),)
        identity = t.Rel("=", t.MatMul((t.Transpose(member), member)), t.Filled("identity", shape_of(member)))
        yield f"{name(symbol)} is orthogonal", (for_all(symbol.family, identity),)
    for first, second in combinations([s for s in square if not s.family], 2):
        if first.shape == second.shape:
            a, b = t.Var(first), t.Var(second)
            yield f"{name(first, second)} commute", (t.Rel("=", t.MatMul((a, b)), t.MatMul((b, a))),)
    if len(square) > 1:
        yield f"{name(*square)} are symmetric", tuple(map(_symmetric, square))
    if len(real) > 1:
        yield f"{name(*real)} are positive", tuple(map(_positive, real))
    for symbol in real:
        if symbol.family and not symbol.shape and symbol not in lawful:
            for words, values in (("0 or 1", (t.ZERO, t.ONE)), ("−1 or 1", (t.Neg(t.ONE), t.ONE))):
                yield f"{name(symbol)} is {words}", (for_all(symbol.family, t.OneOf(general_member(symbol), values)),)
    random = tuple(symbol for symbol in real if symbol.random)
    if len(random) > 1 or any(symbol.family for symbol in random):
        yield f"{name(*random)} are independent", (t.Independent(random),)


def _narrowed(problem: Problem) -> Iterator[tuple[_Hypothesis, Problem]]:
    """Each hypothesis, and the problem under it. A sequence has a member at 0, which a claim is often not meant for."""
    claim = problem.claim
    if isinstance(claim, t.ForAll) and claim.over.low == t.ZERO:
        index = t.Var(claim.over.symbol)
        later = replace(claim, over=replace(claim.over, low=t.ONE))
        yield (f"${to_latex(index)}$ counts from 1", (t.Rel(">=", index, t.ONE),)), replace(problem, claim=later)
    for words, conditions in _usual(problem):
        yield (words, conditions), replace(problem, givens=(*problem.givens, *conditions))


class Hypothesis(NamedTuple):
    words: str
    givens: tuple[str, ...]

    def __str__(self) -> str:
        return f"it holds if {self.words}: " + ", ".join(f"${given}$" for given in self.givens)


def missing_hypothesis(problem: Problem) -> Hypothesis | None:
    """The first usual hypothesis under which the claim holds at every sampled point."""
    for (words, conditions), stronger in _narrowed(problem):
        match search(stronger, quick=True):
            case Refutation() | Inconclusive("suspect" | "unsupported"):
                continue
        evidence = search(stronger)
        # A hypothesis that leaves room for only one term to a sum is no cure.
        if isinstance(evidence, Agreement) and evidence.sizes != (1, 1):
            return Hypothesis(words, tuple(map(to_latex, conditions)))
    return None


def new_symbols(problem: Problem) -> str | None:
    """A hint that the right side has a symbol which nothing else mentions, as an answer in other notation has."""
    claim = opened(problem.claim)[1]
    if not isinstance(claim, t.Rel) or has_variables(claim):
        return None
    known = unknowns(claim.left, *problem.givens)
    new = [
        one for one in free_symbols(claim.right) if one not in known and one.domain == "real" and one.arguments is None
    ]
    if not new or not known:
        return None
    names = " and ".join(f"${to_latex(general_member(symbol))}$" for symbol in new)
    return f"{names} {'is' if len(new) == 1 else 'are'} new on the right side; define what stands for something else"
