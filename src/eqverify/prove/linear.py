"""Linear reasoning about inequalities, by Fourier–Motzkin elimination. Each monomial is an unknown of its own."""

from __future__ import annotations

from flint import fmpq

from .algebra import Monomial, Poly, Table
from .facts import ANY, NEGATIVE, NULL, POSITIVE

Row = tuple[Poly, bool]
"""A polynomial that is at least 0, and whether it is above 0."""

_Row = tuple[dict[int, fmpq], fmpq, bool]
"""The same with a multiple of y added, where y is the value in question. Monomials are numbered, and 1 is 0."""
_MOST_ROWS = 80


def _combine(lower: _Row, upper: _Row, unknown: int) -> _Row:
    scale = -lower[0][unknown] / upper[0][unknown]
    terms = lower[0].copy()
    for monomial, factor in upper[0].items():
        if total := terms.get(monomial, 0) + scale * factor:
            terms[monomial] = total
        else:
            del terms[monomial]
    return terms, lower[1] + scale * upper[1], lower[2] or upper[2]


def signs_given(poly: Poly, known: list[Row], table: Table) -> int:
    """The signs that `poly` can have where all the rows hold."""
    numbers: dict[Monomial, int] = {(): 0}

    def numbered(row: Poly) -> dict[int, fmpq]:
        return {numbers.setdefault(monomial, len(numbers)): factor for monomial, factor in row}

    rows: list[_Row] = [(numbered(poly), fmpq(-1), False), (numbered(-poly), fmpq(1), False)]
    rows += [(numbered(row), fmpq(0), strict) for row, strict in known]
    while True:
        table.spend(len(rows) // 8)
        counts: dict[int, list[int]] = {}
        for terms, _, _ in rows:
            for monomial, factor in terms.items():
                if monomial:
                    counts.setdefault(monomial, [0, 0])[factor > 0] += 1
        if not counts:
            break
        unknown = min(counts, key=lambda monomial: counts[monomial][0] * counts[monomial][1])
        lower = [row for row in rows if unknown in row[0] and row[0][unknown] > 0]
        upper = [row for row in rows if unknown in row[0] and row[0][unknown] < 0]
        rows = [row for row in rows if unknown not in row[0]]
        if len(lower) * len(upper) <= _MOST_ROWS:
            rows += [_combine(low, high, unknown) for low in lower for high in upper]
        rows = [row for row in rows[:_MOST_ROWS] if row[1] or len(row[0]) > (0 in row[0])]
        if not any(row[1] for row in rows):
            return ANY
    signs = ANY
    for terms, slope, strict in rows:
        # slope·y + offset ≥ 0
        offset = terms.get(0, fmpq(0))
        if slope and offset <= 0:
            signs &= ~(NEGATIVE if slope > 0 else POSITIVE) & ~(NULL if strict or offset < 0 else 0)
    return signs
