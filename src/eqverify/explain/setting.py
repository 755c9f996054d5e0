"""What the author has said, gathered once for a derivation."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import terms as t
from ..core.terms import Term
from ..core.tree import bare, free_symbols, walk
from ..record import record
from .algebra import split
from .facts import Fact, definitions, hypotheses
from .ink import shown
from .keys import exponent_of, outline
from .ranges import Ranges, implied_ranges


@record
class Setting:
    givens: tuple[Term, ...]
    ranges: Ranges
    names: tuple[Fact, ...]
    facts: tuple[Fact, ...]
    brackets: frozenset[str]
    """The outlines of the sums that the author wrote, which keep their sign and order."""
    writes_ones: bool
    """Whether the author spells out the vector of ones."""

    @staticmethod
    def of(terms: Sequence[Term], givens: Sequence[Term], ranges: Ranges, others: Sequence[Term] = ()) -> Setting:
        """`others` are defined names that may be folded back, although the terms do not have them."""
        names = definitions(*others, *terms)
        written = [*terms, *(name.pattern for name in names)]
        asked = {bare(part.body) for part in shown(terms[0]) if isinstance(part, t.Derivative)}
        names = [name for name in names if bare(name.result) not in asked or recurs(name.pattern)]
        units = [t.Var(symbol) for term in terms for symbol in free_symbols(term) if symbol.domain == "dual"]
        duals = [t.Rel("=", t.Pow(unit, t.TWO), t.ZERO) for unit in units]
        return Setting(
            tuple(givens),
            ranges + tuple(over for term in terms for over in implied_ranges(term, givens)),
            tuple(names),
            tuple(hypotheses([*givens, *duals])),
            frozenset(outline(part) for term in written for part in shown(term) if isinstance(part, t.Add)),
            any(isinstance(part, t.Filled) and part.kind == "ones" for part in walk(*terms)),
        )


def recurs(term: Term) -> bool:
    """Whether the term reappears in its own derivative, as a quotient does. A product does so only by accident."""
    alone = len(split(term).powers) < 2 and not isinstance(term, t.MatMul)
    return alone or any(e < 0 or exponent_of(base) for base, e in split(term).powers)
