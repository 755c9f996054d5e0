"""True facts that are costly to use, and so are held back until two sides have failed to cancel."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from . import elementary, sums
from .algebra import ONE, ZERO, Poly, raised, term
from .arrays import cell, determinant, inverse_entry, table_of
from .binders import mean
from .context import Context
from .facts import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact, is_piecewise
from .lowering import Findings
from .signs import may_be_empty

_MOST_SQUARES = 4


def helpful(context: Context, findings: Findings, gaps: list[Poly], signs: int) -> list[Fact]:
    """Those that may help to show that the gaps have one of these signs."""
    found = [*findings.lemmas, *_members_of_maxima(context)]
    found += [fact for gap in gaps for fact in _inverse_equations(context, gap)]
    if signs != NULL or any(map(is_piecewise, gaps)):
        found += _signs_of_sums(context, findings)
    if signs != NULL:
        found += [fact for gap in gaps for fact in _cauchy_schwarz(context, gap)]
    vanishing = [fact.poly for fact in context.equations if len(fact.poly) == 1]
    stated = [fact.poly for fact in context.equations]
    found += _members_of_sums(context, vanishing if signs == NULL else gaps + stated)
    return list(dict.fromkeys(found))


def _signs_of_sums(context: Context, findings: Findings) -> Iterator[Fact]:
    for total, body in dict.fromkeys(findings.summands):
        if (known := context.signs(body)) & NONZERO != NONZERO:
            vanishing = may_be_empty(context, body.indices - total.indices) or body.indices <= total.indices
            yield Fact(total, known | (NULL if vanishing else 0))


def _members_of_sums(context: Context, polys: list[Poly]) -> Iterator[Fact]:
    """A sum of terms that are not negative is at least any one of them."""
    for atom in dict.fromkeys(atom for poly in polys for atom in sorted(poly.inside)):
        if atom.kind == "sum" and len(atom.bound) == 1 and context.nonnegative(atom.args[0]):
            yield Fact(context.rebuild(atom.poly) - atom.args[0], NONNEGATIVE)


def _members_of_maxima(context: Context) -> Iterator[Fact]:
    """What bounds a maximum from above bounds each member."""
    for fact in context.facts:
        for atom in fact.poly.atoms if not fact.variables and fact.guard == ONE else ():
            if atom.kind == "max" and (line := fact.poly.linear_in(atom)) and (slope := line[0].number):
                below, above = (NEGATIVE, POSITIVE) if slope > 0 else (POSITIVE, NEGATIVE)
                if not fact.signs & above:
                    yield Fact(line[1] + atom.args[0] * slope, fact.signs | below)


def _cauchy_schwarz(context: Context, poly: Poly) -> list[Fact]:
    """E[ab]² ≤ E[a²]·E[b²], for the means of squares in `poly`, and with b = 1; and the same about their means."""
    squares = [atom.args[0].leading for atom in poly.atoms if atom.kind == "mean"]
    roots = [term(raised(square, Fraction(1, 2))) for square in squares if all(power % 2 == 0 for _, power in square)]
    centred = [root - mean(context, root) for root in roots] if len(roots) == 2 else []
    return [
        Fact(context.reduce(mean(context, a * a) * mean(context, b * b) - mean(context, a * b) ** 2), NONNEGATIVE)
        for a, b in (*combinations([ONE, *roots[:_MOST_SQUARES]], 2), *combinations(centred, 2))
    ]


def _inverse_equations(context: Context, poly: Poly) -> list[Fact]:
    """M M⁻¹ = M⁻¹ M = I, for each inverse in `poly` that is known to exist."""
    facts = []
    for matrix in dict.fromkeys(atom.args[0] for atom in sorted(poly.inside) if atom.kind == "matrix"):
        if matrix.indices or not context.nonzero(determinant(context, matrix)):
            continue
        table = table_of(matrix)
        i, j = table.bound
        k = context.table.new_index(i.low, i.high, table.bound)
        for body in (
            cell(context, table, i.poly, k.poly) * inverse_entry(context, matrix, k.poly, j.poly),
            inverse_entry(context, matrix, i.poly, k.poly) * cell(context, table, k.poly, j.poly),
        ):
            if (gap := sums.total(context, (k,), body) - elementary.zero(context, i.poly - j.poly)) != ZERO:
                facts.append(Fact(gap, NULL))
    return facts
