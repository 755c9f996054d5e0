"""The strategy for an inequality that does not follow by algebra: compare under the mean, or combine known ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ...core import chance as c
from ...core import terms as t
from ...core.minimisers import with_minimisers
from ...core.problem import Problem, Proof
from ...core.shapes import shape_of
from ...core.spaces import spaces
from ...core.terms import ZERO, Term, minus
from ...core.tree import children, free_symbols, substitute, unfold, walk
from .. import hypotheses
from ..algebra import GiveUp, Poly, Table, add
from ..context import Context
from ..facts import NEGATIVE, NULL, POSITIVE, Contradiction
from ..lowering import Findings, Lowering
from ..problems import instantiated, is_real
from ..signs import relevant
from . import instances
from .combining import Known, combination
from .means import Names
from .variables import without_chance

Prover = Callable[[Problem], Proof | None]
_STEPS = 120_000
_MOST_INSTANCES = 250


def by_known_inequalities(problem: Problem, plainly: Prover) -> Proof | None:
    claim, givens, _ = instantiated(unfold(problem.claim), tuple(map(unfold, problem.givens)))
    if isinstance(claim, t.Implies) and not any(symbol.random for symbol in free_symbols(claim.premise)):
        givens, claim = (*givens, claim.premise), claim.conclusion
    if not isinstance(claim, t.Rel) or claim.operator not in ("<=", ">=") or shape_of(claim.left):
        return None
    if not all(map(is_real, walk(claim, *givens))):
        return None
    gap = minus(claim.left, claim.right) if claim.operator == ">=" else minus(claim.right, claim.left)
    problem, minimisers = with_minimisers(Problem(gap, (*givens, *_of_constants(givens))))
    gap, givens = problem.claim, problem.givens
    found = [
        *instances.of_functions(gap, givens, minimisers),
        *instances.of_densities(gap, spaces(gap, *givens)),
        *instances.of_standard_functions(gap),
    ]
    related = any(isinstance(part, t.Expect | t.Call | c.Mean) for part in walk(*givens))
    with suppress(GiveUp, Contradiction, RecursionError):
        if (found or related) and (names := _combined(problem, found[:_MOST_INSTANCES])) is not None:
            named = list(dict.fromkeys(part for name in names for part in name.split(" and ") if part))
            return Proof("by " + (" and ".join(filter(None, (", ".join(named[:-1]), *named[-1:]))) or "the givens"))
    return _under_the_mean(problem, plainly)


def _of_constants(givens: Sequence[Term]) -> Iterator[Term]:
    """A Lipschitz constant is not negative. It is positive if a step size is bounded by its inverse."""
    bounding = (one for one in givens if isinstance(one, c.Regular) and one.quality in ("smooth", "lipschitz"))
    divisors = [
        part.denominator
        for one in givens
        if isinstance(one, t.Rel)
        for part in children(one)
        if isinstance(part, t.Div)
    ]
    for constant in filter(None, (one.constant for one in bounding)):
        divides = any(constant == one or (isinstance(one, t.Mul) and constant in one.factors) for one in divisors)
        yield t.Rel(">" if divides else ">=", constant, ZERO)


def _combined(problem: Problem, found: list[instances.Instance]) -> list[str] | None:
    """`problem` has a gap for its claim."""
    plain = without_chance(replace(problem, claim=t.Add((problem.claim, *(one.term for one in found)))))
    gap, *terms = children(plain.claim)
    context = hypotheses.assume(Table(_STEPS), plain.givens, (), findings := Findings())
    Lowering(context, findings=findings).entry(gap)  # learns what its being defined says
    context.forget()
    lowering = Lowering(context, guarded=True)
    target = lowering.entry(gap)
    known: dict[Poly, str] = {}
    for one, term in zip(found, terms, strict=True):
        try:
            known.setdefault(lowering.entry(term), one.name)
        except GiveUp:
            context.table.spend()
    stated = list(_stated(context, add([target, *(_spread(poly) for poly in known)])))
    return combination(context, target, [*((name, poly) for poly, name in known.items() if poly), *stated])


def _spread(poly: Poly) -> Poly:
    """Something that has all of a polynomial's atoms, and is unlikely to cancel."""
    return add(atom.poly * 1009 for atom in poly.atoms)


def _stated(context: Context, target: Poly) -> Iterator[Known]:
    for poly, signs in dict.fromkeys(relevant(context, target)):
        if signs & (POSITIVE | NEGATIVE) in (POSITIVE, NEGATIVE) and signs != NULL:
            yield "", poly if signs & POSITIVE else -poly


def _under_the_mean(problem: Problem, plainly: Prover) -> Proof | None:
    """A mean is not negative if its body never is. That gives the inequalities of Markov, Chebyshev and Chernoff."""
    gap = problem.claim
    means = [part for part in walk(gap) if isinstance(part, t.Expect | c.Mean)]
    if not means or _is_random(gap):
        return None
    first, names = means[0], Names(problem)
    values: dict[t.Symbol, Term] = {}
    if isinstance(first, c.Mean):
        if not isinstance(first.weight, c.Density) or [one.value for one in first.weight.outcomes] != [
            t.Var(bound.symbol) for bound in first.bounds
        ]:
            return None
        values = {one.symbol: t.Var(names.new(one.symbol.name, one.symbol.shape)) for one in first.bounds}

    def opens(part: Term) -> Term | None:
        same = isinstance(part, t.Expect | c.Mean) and replace(part, body=ZERO) == replace(first, body=ZERO)
        return substitute(part.body, values) if same else None  # type: ignore[attr-defined]

    if instances.inside(gap, lambda part: ZERO if isinstance(part, c.Mean) and not opens(part) else None) != gap:
        return None  # a mean under another weight would be left over
    body = instances.inside(gap, opens)
    proof = plainly(replace(problem, claim=t.Rel(">=", body, ZERO))) if body != gap else None
    if proof is None or proof.assumptions:
        return None
    tails = any(isinstance(part, t.Indicator) for part in walk(gap))
    return replace(proof, method="by Markov's inequality" if tails else "by comparing the sides under the mean")


def _is_random(term: Term) -> bool:
    """Whether it has a random symbol outside every mean."""
    if isinstance(term, t.Var | t.Call) and term.symbol.random:
        return True
    return not isinstance(term, t.Expect) and any(map(_is_random, children(term)))
