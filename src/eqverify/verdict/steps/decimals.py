"""Arithmetic whose intermediate values were rounded: 1/(1 + e⁻¹) = 1/(1 + 0.36) = 0.73."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import product

from ...core import terms as t
from ...core.tree import rewrite, unknowns, walk
from ...evaluate import enclose
from ...options import Options
from ..policy import Decision
from ..readings import Ruling

_MOST_CORNERED = 6
"""Past this many decimals the box has too many corners, and the effect of each is added up instead."""


def rounded_numbers(claim: t.Term) -> list[t.Num]:
    """The decimals that may have been rounded: those with two or more significant digits."""
    return [p for p in walk(claim) if isinstance(p, t.Num) and p.places and p.value * 10**p.places >= 10]


def _ends(number: t.Num) -> tuple[Fraction, Fraction]:
    """Rounding may have gone up by half a unit of the last place, and cutting down by a whole one."""
    unit = Fraction(10) ** -(number.places or 0)
    return number.value - unit / 2, number.value + unit


def rounding_explains(claim: t.Term) -> bool:
    """Could the printed decimals stand for values at which every entry of this closed equation holds?"""
    numbers = rounded_numbers(claim)
    if not (numbers and isinstance(claim, t.Rel) and claim.operator in ("=", "approx")) or unknowns(claim):
        return False
    gap = t.Add((claim.left, t.Neg(claim.right)))

    def at(values: dict[t.Term, Fraction]) -> list[tuple[Fraction, Fraction]]:
        return enclose(rewrite(gap, lambda p: t.Num(values[p]) if p in values else p)) or []

    # The gap is continuous, so if it takes both signs on the box of possible values, it vanishes somewhere in it.
    if len(numbers) <= _MOST_CORNERED:
        corners = [at(dict(zip(numbers, ends, strict=True))) for ends in product(*map(_ends, numbers))]
        ranges = [
            (min(low for low, _ in entry), max(high for _, high in entry)) for entry in zip(*corners, strict=False)
        ]
    else:
        ranges = middle = at({})
        for number in numbers:
            moved = zip(ranges, middle, *(at({number: end}) for end in _ends(number)), strict=False)
            ranges = [(r[0] + min(a[0], b[0]) - m[0], r[1] + max(a[1], b[1]) - m[1]) for r, m, a, b in moved]
    return bool(ranges) and all(low <= 0 <= high for low, high in ranges)


def excused(ruling: Ruling, options: Options) -> Ruling:
    """The ruling, as a pass if rounding explains why it is false."""
    problem = ruling.reading.problem
    if ruling.decision.verdict != "refuted" or problem is None or not rounding_explains(problem.claim):
        return ruling
    if options.literal:
        message = "it holds only by a convention: if its decimals were rounded"
        return replace(ruling, decision=Decision("undecided", message, "convention"))
    return replace(ruling, decision=Decision("tested", "agrees, if its decimals were rounded", "rounded"))
