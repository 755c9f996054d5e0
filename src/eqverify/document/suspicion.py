"""Signs, in a link's own terms, of whether its failure is a slip or only shows that the text knows more than we do."""

from __future__ import annotations

from ..core import terms as t
from ..core.problem import Link
from ..core.tree import free_symbols, unfold, unknowns, walk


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


def is_closed(claim: t.Rel) -> bool:
    return not unknowns(claim)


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
