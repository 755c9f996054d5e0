"""Linear reasoning about inequalities, by Fourier–Motzkin elimination. Each monomial is an unknown of its own."""

from __future__ import annotations

from collections import defaultdict
from math import gcd

from .algebra import Monomial, Poly, Table
from .facts import ANY, NEGATIVE, NULL, POSITIVE

Row = tuple[Poly, bool]
"""A polynomial that is at least 0, and whether it is above 0."""

_Row = tuple[dict[int, int], int, bool]
"""The same in whole numbers, with a multiple of y added, where y is the value in question. Monomials are numbered, and
1 is 0."""
_MOST_ROWS = 80


def _combine(lower: _Row, upper: _Row, unknown: int) -> _Row:
    common = gcd(lower[0][unknown], upper[0][unknown])
    a, b = -upper[0][unknown] // common, lower[0][unknown] // common
    terms = lower[0].copy() if a == 1 else {monomial: a * factor for monomial, factor in lower[0].items()}
    for monomial, factor in upper[0].items():
        if total := terms.get(monomial, 0) + b * factor:
            terms[monomial] = total
        else:
            del terms[monomial]
    return terms, a * lower[1] + b * upper[1], lower[2] or upper[2]


def signs_given(poly: Poly, known: list[Row], table: Table) -> int:
    """The signs that `poly` can have where all the rows hold."""
    numbers: dict[Monomial, int] = {(): 0}

    def numbered(row: Poly) -> dict[int, int]:
        return {numbers.setdefault(monomial, len(numbers)): factor for monomial, factor in row.in_integers}

    asked = numbered(poly)
    rows: list[_Row] = [(asked, -1, False), ({monomial: -factor for monomial, factor in asked.items()}, 1, False)]
    rows += [(numbered(row), 0, strict) for row, strict in known]
    while True:
        table.spend(len(rows) // 8)
        bounds: defaultdict[int, tuple[list[_Row], list[_Row]]] = defaultdict(lambda: ([], []))
        for row in rows:
            for monomial, factor in row[0].items():
                bounds[monomial][factor < 0].append(row)
        bounds.pop(0, None)
        if not bounds:
            break
        unknown = min(bounds, key=lambda monomial: len(bounds[monomial][0]) * len(bounds[monomial][1]))
        lower, upper = bounds[unknown]
        rows = [row for row in rows if unknown not in row[0]]
        if len(lower) * len(upper) <= _MOST_ROWS:
            rows += [_combine(low, high, unknown) for low in lower for high in upper]
        rows = [row for row in rows[:_MOST_ROWS] if row[1] or len(row[0]) > (0 in row[0])]
        if not any(row[1] for row in rows):
            return ANY
    signs = ANY
    for terms, slope, strict in rows:
        # slope·y + offset ≥ 0
        offset = terms.get(0, 0)
        if slope and offset <= 0:
            signs &= ~(NEGATIVE if slope > 0 else POSITIVE) & ~(NULL if strict or offset < 0 else 0)
    return signs
