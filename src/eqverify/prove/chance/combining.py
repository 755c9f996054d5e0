"""Showing that a polynomial is not negative, as a combination of others that are not, plus squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from flint import fmpq

from .. import elementary
from ..algebra import Atom, GiveUp, Monomial, Poly, term
from ..context import Context
from ..deciding import Search
from ..facts import NEGATIVE, NONNEGATIVE, POSITIVE

Known = tuple[str, Poly]
"""The name of an inequality, and what it shows not to be negative."""
_DEEPEST = 4
_MOST_NODES, _MOST_REMAINDERS = 300, 40
_REMAINDER_STEPS = 4000


def combination(context: Context, gap: Poly, known: Sequence[Known]) -> list[str] | None:
    """The names of the inequalities that add up to the gap, but for something that is plainly not negative."""
    monomials = dict.fromkeys(monomial for _, poly in [("", gap), *known] for monomial in poly.terms)
    slack = [("", one) for m in monomials for one in (term(m), term(m, -1)) if context.nonnegative(one)]
    columns = [*known, *slack]
    if (weights := _non_negative_solution([poly for _, poly in columns], gap)) is not None:
        return [columns[place][0] for place in weights]
    search = _Elimination(context, known)
    return next((found for depth in range(1, _DEEPEST + 1) if (found := search.reduce(gap, depth)) is not None), None)


def _non_negative_solution(columns: Sequence[Poly], target: Poly) -> list[int] | None:
    """The columns that have a positive weight in some sum that is the target: the simplex method, with Bland's rule."""
    monomials = list(dict.fromkeys(monomial for poly in (target, *columns) for monomial in poly.terms))
    if len(monomials) * len(columns) > 40_000:
        return None
    rows = [[poly.terms.get(monomial, fmpq(0)) for poly in (*columns, target)] for monomial in monomials]
    rows = [[-cell for cell in row] if row[-1] < 0 else row for row in rows]
    basis = [len(columns) + place for place in range(len(rows))]
    cost = [sum(cells, fmpq(0)) for cells in zip(*rows, strict=True)]
    while cost and cost[-1] > 0:
        entering = next((place for place, gain in enumerate(cost[:-1]) if gain > 0), None)
        if entering is None:
            return None
        bounded = [
            (row[-1] / row[entering], basis[place], place) for place, row in enumerate(rows) if row[entering] > 0
        ]
        leaving = min(bounded)[2]
        pivot = [cell / rows[leaving][entering] for cell in rows[leaving]]
        *rows, cost = (
            [a - row[entering] * b for a, b in zip(row, pivot, strict=True)] if row[entering] else row
            for row in (*rows, cost)
        )
        rows[leaving], basis[leaving] = pivot, entering
    return sorted(place for place, row in zip(basis, rows, strict=True) if place < len(columns) and row[-1])


def _is_heavy(atom: Atom) -> bool:
    """Whether it is more than a coefficient."""
    return any(part.kind in ("sum", "mean", "call", "max") for part in atom.inside)


def _is_stubborn(monomial: Monomial) -> bool:
    """Whether no square could take it in: it is a function's value, or a norm."""
    return any(
        (atom.kind == "call" and not atom.head.derivatives)
        or atom.kind in ("base", "sign", "log")
        or (atom.kind in ("sum", "mean") and any(map(_is_stubborn, atom.args[0].terms)))
        for atom, _ in monomial
    )


@dataclass
class _Elimination:
    """Cancels one monomial at a time with a multiple of a known inequality. The multiples may hold symbols."""

    context: Context
    known: Sequence[Known]
    nodes: int = 0
    searches: int = 0
    tried: dict[Poly, bool] = field(default_factory=dict)
    signs: dict[Poly, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.parts = [(name, poly, poly.by_part(_is_heavy)) for name, poly in self.known]

    def reduce(self, gap: Poly, depth: int) -> list[str] | None:
        parts = gap.by_part(_is_heavy)
        stubborn = [
            one for one, scale in parts.items() if _is_stubborn(one) and not self.context.nonnegative(term(one) * scale)
        ]
        if not stubborn and self._is_plain(gap, parts):
            return []
        self.nodes += bool(depth)
        if not depth or self.nodes > _MOST_NODES or len(stubborn) > 2 * depth + 1:
            return None
        stubborn.sort(key=lambda one: not self.context.nonnegative(parts[one]))
        for name, rest in self._steps(gap, parts, stubborn[:2]):
            if (found := self.reduce(rest, depth - 1)) is not None:
                return [name, *found]
        return None

    def _steps(self, gap: Poly, parts: dict[Monomial, Poly], stubborn: list[Monomial]) -> Iterator[Known]:
        options: dict[Poly, str] = {}
        for name, poly, own in self.parts:
            if not stubborn and any(_is_stubborn(one) and one not in parts for one in own):
                continue
            for pivot in (one for one in stubborn or parts if one and one in own and self.context.nonzero(own[one])):
                share = self.context.reduce(parts[pivot] * elementary.invert(self.context, own[pivot], safe=True))
                if self._is_share(share):
                    options.setdefault(self.context.reduce(gap - share * poly), name)
        yield from ((options[rest], rest) for rest in sorted(options, key=lambda rest: len(rest.by_part(_is_heavy))))

    def _is_share(self, share: Poly) -> bool:
        if share not in self.signs:
            signs = self.context.signs(share)
            self.signs[share] = not signs & NEGATIVE or (
                bool(signs & POSITIVE) and len(share) > 1 and self._holds(share)
            )
        return self.signs[share]

    def _is_plain(self, gap: Poly, parts: dict[Monomial, Poly]) -> bool:
        if gap not in self.tried:
            # Where a square has a negative coefficient, nothing else can make up for it.
            hopeless = any(
                one and self.context.nonnegative(term(one)) and self.context.positive(-scale)
                for one, scale in parts.items()
            )
            affordable = self.searches < _MOST_REMAINDERS
            self.tried[gap] = self.context.nonnegative(gap) or (not hopeless and affordable and self._holds(gap))
        return self.tried[gap]

    def _holds(self, poly: Poly) -> bool:
        table = self.context.table
        self.searches += 1
        spare = max(table.budget - _REMAINDER_STEPS, 0)
        table.budget -= spare
        try:
            return Search(self.context, inductions=0).holds(poly, NONNEGATIVE)
        except GiveUp:
            return False
        finally:
            table.budget += spare
