"""Signs, in a link's own terms, of whether its failure is a slip or only shows that the text knows more than we do."""

from __future__ import annotations

import re
from dataclasses import replace

from ...core import terms as t
from ...core.problem import Link, Problem, Reading
from ...core.tree import free_symbols, unknowns, walk


def relation(link: Link) -> t.Rel | None:
    """What the likeliest reading claims, if that is one relation."""
    claim = next((reading.problem.claim for reading in link.readings if reading.problem), None)
    while isinstance(claim, t.ForAll | t.Implies):
        claim = claim.body if isinstance(claim, t.ForAll) else claim.conclusion
    return claim if isinstance(claim, t.Rel) else None


def vocabulary(term: t.Term) -> frozenset[tuple[str, ...]]:
    """The names that a term's value depends on, sizes and indices aside."""
    symbols = [symbol for symbol in free_symbols(term) if symbol.domain not in ("size", "integer")]
    return frozenset((symbol.template or symbol.name, symbol.sub, symbol.sup) for symbol in symbols)


def letters_of(link: Link) -> frozenset[str]:
    """The letters of every name in a link, with or without its definition; as `context.letters_in` spells them."""
    claims = [reading.problem.claim for reading in link.readings if reading.problem]
    labels = [part.label for part in walk(*claims) if isinstance(part, t.Named)]
    spelt = " ".join(symbol.template or symbol.name for symbol in unknowns(*claims, *labels)).lower()
    return frozenset(re.findall(r"\\[a-z]+|[^\W\d]", spelt) + re.findall(r"[a-z]+", spelt))


def opaque_part(claim: t.Term) -> t.Term | None:
    return next((part for part in walk(claim) if isinstance(part, t.Var | t.Call) and part.symbol.opaque), None)


def without_idle_givens(link: Link) -> Link:
    """Drop the givens that would only keep the evaluator from finding a point.

    A step with no expectation in it is about values, and only a law with two of those can make a false identity true.
    A condition that was not understood is no better known than one that the text gives in words.
    """

    def idle(given: t.Term) -> bool:
        for part in walk(given):
            if isinstance(part, t.Independent) or (isinstance(part, t.Distributed) and part.law != "bernoulli"):
                return True
        return opaque_part(given) is not None

    def pruned(reading: Reading) -> Reading:
        if reading.problem is None:
            return reading
        problem = _without_other_laws(reading.problem)
        reading = reading if problem == reading.problem else replace(reading, problem=problem)
        if not any(map(idle, problem.givens)):
            return reading
        if opaque_part(problem.claim) or any(isinstance(part, t.Expect) for part in walk(problem.claim)):
            return reading
        return replace(reading, problem=replace(problem, givens=tuple(g for g in problem.givens if not idle(g))))

    return replace(link, readings=tuple(map(pruned, link.readings)))


def _without_other_laws(problem: Problem) -> Problem:
    """The law of a variable that stands nowhere else says nothing, and its parameters may be out of range."""

    def is_idle(given: t.Term) -> bool:
        laws = [part.variable for part in walk(given) if isinstance(part, t.Distributed)]
        others = unknowns(problem.claim, *(one for one in problem.givens if one is not given))
        return bool(laws) and unknowns(*laws).keys().isdisjoint(others)

    return replace(problem, givens=tuple(one for one in problem.givens if not is_idle(one)))


def is_closed(claim: t.Rel) -> bool:
    """Arithmetic. `f(x) = 3` is not, even if f is known to be constant."""
    labels = [part.label for part in walk(claim) if isinstance(part, t.Named)]
    if any(isinstance(part, t.Derivative) for part in walk(claim.right)):
        return False
    return not unknowns(claim) and all(symbol.arguments is not None for symbol in unknowns(*labels))


def may_be_identity(claim: t.Rel) -> bool:
    """Algebra can make a name cancel, but a step in which one goes and another comes has used some fact about them."""
    left, right = vocabulary(claim.left), vocabulary(claim.right)
    return claim.operator == "=" and (left <= right or right <= left)


def is_untied(link: Link) -> bool:
    """Whether it compares names that nothing relates. Then a few points at which it holds only show their scales."""
    claim, problem = relation(link), link.readings[0].problem
    if claim is None or problem is None or problem.givens or claim.operator == "=":
        return False
    left, right = vocabulary(claim.left), vocabulary(claim.right)
    return not (left <= right or right <= left)


def hidden_dependence(claim: t.Term) -> t.Derivative | None:
    """A derivative of a bare name by another. Nobody writes that for 0, so the first depends on the second."""
    for part in walk(claim):
        if isinstance(part, t.Derivative):
            body, variable = vocabulary(part.body), vocabulary(part.variable)
            if body and not variable & body:
                return part
    return None
