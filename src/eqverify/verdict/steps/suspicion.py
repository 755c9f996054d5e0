"""Signs, in a link's own terms, of whether its failure is a slip or only shows that the text knows more than we do."""

from __future__ import annotations

import re
from dataclasses import replace

from ...core import terms as t
from ...core.problem import Link, Reading
from ...core.tree import canonical, free_symbols, unfold, unknowns, walk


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


def is_opaque(link: Link) -> bool:
    return any(opaque_part(reading.problem.claim) for reading in link.readings if reading.problem)


def names_notation(link: Link) -> bool:
    """`p(y | x) = ...` and `E[X] = ...` say what their left side is, as a definition does."""
    claim = relation(link)
    if claim is None:
        return False
    left = unfold(claim.left)
    left = left.body if isinstance(left, t.Expect) else left
    return isinstance(left, t.Var | t.Call) and left.symbol.opaque and not isinstance(claim.left, t.Derivative)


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
        problem = reading.problem
        if problem is None or not any(map(idle, problem.givens)):
            return reading
        if opaque_part(problem.claim) or any(isinstance(part, t.Expect) for part in walk(problem.claim)):
            return reading
        return replace(reading, problem=replace(problem, givens=tuple(g for g in problem.givens if not idle(g))))

    return replace(link, readings=tuple(map(pruned, link.readings)))


def is_restatement(claim: t.Rel) -> bool:
    """A definition given again in the same words is no claim."""
    return isinstance(claim.left, t.Named) and canonical(unfold(claim.left)) == canonical(unfold(claim.right))


def ranges(link: Link) -> list[tuple[t.Term | None, t.Term | None]]:
    """The limits of its free indices."""
    claims = [reading.problem.claim for reading in link.readings[:1] if reading.problem]
    return [(part.over.low, part.over.high) for part in walk(*claims) if isinstance(part, t.ForAll)]


def is_closed(claim: t.Rel) -> bool:
    """Arithmetic. `f(x) = 3` is not, even if f is known to be constant."""
    labels = [part.label for part in walk(claim) if isinstance(part, t.Named)]
    if any(isinstance(part, t.Derivative) for part in walk(claim.right)):
        return False
    return not unknowns(claim) and all(symbol.arguments is not None for symbol in unknowns(*labels))


def is_atom(term: t.Term) -> bool:
    """A lone number or name: a step to one of these gives a value or a name, and a step from one substitutes it."""
    term = unfold(term)
    while isinstance(term, t.Neg):
        term = term.operand
    return isinstance(term, t.Num | t.Var | t.Entry | t.Filled | t.Call)


def may_be_identity(claim: t.Rel) -> bool:
    """Algebra can make a name cancel, but a step in which one goes and another comes has used some fact about them."""
    left, right = vocabulary(claim.left), vocabulary(claim.right)
    return claim.operator == "=" and (left <= right or right <= left)


def hidden_dependence(claim: t.Term) -> t.Derivative | None:
    """A derivative of a bare name by another. Nobody writes that for 0, so the first depends on the second."""
    for part in walk(claim):
        if isinstance(part, t.Derivative):
            body, variable = vocabulary(part.body), vocabulary(part.variable)
            if body and not variable & body:
                return part
    return None
