"""A product of arrays, summed over some axes, as `@`, `solve`, `outer`, `sum` and `einsum`, in a cheap order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from string import ascii_lowercase

from .arrays import Array, Axis, entrywise, ordered, reduced, union
from .dialects import Dialect


@dataclass
class Product:
    dialect: Dialect
    length: Callable[[Axis], Array]
    factors: list[Array] = field(default_factory=list)
    divisors: list[Array] = field(default_factory=list)
    """Numbers, all."""
    summed: list[Axis] = field(default_factory=list)
    negative: bool = False

    def value(self) -> Array:
        self._drop_identities()
        while self.summed:
            self._eliminate(min(self.summed, key=self._cost))
        numbers = [factor for factor in self.factors if not factor.axes and factor.code != "1"]
        arrays = [factor for factor in self.factors if factor.axes]
        for number in [number for number in numbers if number.plain]:
            if number in self.divisors:
                numbers.remove(number)
                self.divisors.remove(number)
        if self.divisors and numbers and (arrays or (len(numbers) > 1 and numbers[0].plain and not numbers[1].plain)):
            top = numbers if arrays else numbers[:1]
            numbers = [self._each("{} / {}", self._times(top), self._times(self.divisors)), *numbers[len(top) :]]
            self.divisors = []
        parts = [*numbers, *self._merged(arrays)] or [Array("1", plain=True)]
        if self.negative:
            parts[0] = self._each("-{}", parts[0])
        value = self._times(parts)
        return self._each("{} / {}", value, self._times(self.divisors)) if self.divisors else value

    def _each(self, template: str, *operands: Array) -> Array:
        return entrywise(template, operands, self.dialect)

    def _times(self, factors: Sequence[Array]) -> Array:
        return reduce(self._pair, factors)

    def _pair(self, left: Array, right: Array) -> Array:
        for unit, vector in ((left, right), (right, left)):
            if unit.role == "identity" and len(vector.axes) == 1 and vector.axes[0] in unit.axes:
                return Array(self.dialect.spell("diag", vector.code), unit.axes, role="")
        if len(left.axes) == len(right.axes) == 1 and left.axes != right.axes:
            both = (self.dialect.spell("outer", a.code, b.code) for a, b in ((left, right), (right, left)))
            return Array(next(both), left.axes + right.axes, other=next(both))
        return self._each("{} * {}", left, right)

    def _merged(self, factors: Sequence[Array]) -> list[Array]:
        """Those with the same axes multiplied together, which keeps large temporary arrays few."""
        groups: dict[frozenset[Axis], list[Array]] = {}
        for factor in factors:
            groups.setdefault(frozenset(factor.axes), []).append(factor)
        return [self._times(group) for group in groups.values()]

    def _drop_identities(self) -> None:
        """Σⱼ δᵢⱼ vⱼ is vᵢ."""
        for place in reversed(range(len(self.factors))):
            unit, others = self.factors[place], self.factors[:place] + self.factors[place + 1 :]
            gone = next((axis for axis in unit.axes if axis in self.summed), None)
            if unit.role == "identity" and gone and not any(set(unit.axes) <= set(other.axes) for other in others):
                kept = unit.axes[unit.axes[0] is gone]
                self.factors = [other.renamed({gone: kept}) for other in others]
                self.summed.remove(gone)

    def _having(self, axis: Axis) -> list[Array]:
        return [factor for factor in self.factors if axis in factor.axes]

    def _gone_with(self, axis: Axis) -> list[Axis]:
        """The summed axes that only the factors with this axis have."""
        group = union(self._having(axis))
        outside = union(factor for factor in self.factors if axis not in factor.axes)
        return [one for one in self.summed if one is axis or (one in group and one not in outside)]

    def _cost(self, axis: Axis) -> tuple[int, int, bool]:
        group = self._having(axis)
        inverts = any(factor.role == "inverse" for factor in group)
        return len(set(union(group)) - set(self._gone_with(axis))), len(union(group)), inverts

    def _eliminate(self, axis: Axis) -> None:
        group, gone = self._having(axis), self._gone_with(axis)
        self.summed = [one for one in self.summed if one not in gone]
        if not group:
            self.factors.append(self.length(axis))
            return
        place = self.factors.index(group[0])
        self.factors = [factor for factor in self.factors if axis not in factor.axes]
        self.factors.insert(place, self._contracted(group, gone))

    def _sum(self, array: Array, gone: Sequence[Axis]) -> Array:
        if len(gone) == 1 and (length := self.length(gone[0])) in self.divisors:
            self.divisors.remove(length)
            return reduced("mean", array, gone, self.dialect)
        return reduced("sum", array, gone, self.dialect) if gone else array

    def _contracted(self, group: Sequence[Array], gone: Sequence[Axis]) -> Array:
        parts = self._merged(group)
        if len(parts) == 1 and len(group) == 2 and len(parts[0].axes) == 1:
            parts = list(group)
        if len(parts) > 2:  # a weight goes into the next factor
            weight = min(parts, key=lambda part: len(part.axes))
            parts.remove(weight)
            place = next((k for k in reversed(range(len(parts))) if set(weight.axes) <= set(parts[k].axes)), None)
            parts = (
                [*parts, weight]
                if place is None
                else [*parts[:place], self._pair(weight, parts[place]), *parts[place + 1 :]]
            )
        if len(parts) == 1:
            return self._sum(parts[0], gone)
        shared = [axis for axis in parts[0].axes if axis in parts[1].axes]
        if len(parts) == 2 and len(shared) == 1 and max(len(part.axes) for part in parts) <= 2:
            product = self._matmul(parts[0], parts[1], shared[0])
            return self._sum(product, [axis for axis in gone if axis is not shared[0]])
        return self._einsum(parts, gone)

    def _matmul(self, left: Array, right: Array, inner: Axis) -> Array:
        if right.role == "inverse" or (len(left.axes) < len(right.axes) and right.axes[1] is inner):
            left, right = right, left
        rows, columns = ([axis for axis in side.axes if axis is not inner] for side in (left, right))
        first, second = ordered(left, [*rows, inner], self.dialect), ordered(right, [inner, *columns], self.dialect)
        if first.role == "inverse":
            return Array(f"{self.dialect.spell('solve')}({first.other}, {second.code})", (*rows, *columns))
        other = ""
        if rows and columns:
            flipped = (ordered(side, side.axes[::-1], self.dialect).code for side in (second, first))
            other = "({}) @ ({})".format(*flipped)
        return Array(f"({first.code}) @ ({second.code})", (*rows, *columns), other=other)

    def _einsum(self, parts: Sequence[Array], gone: Sequence[Axis]) -> Array:
        letters: dict[Axis, str] = {}
        for axis in sorted(union(parts), key=lambda axis: not axis.letter):
            wishes = (axis.letter, *"ijkl", *ascii_lowercase)
            letters[axis] = next(one for one in wishes if one in set(ascii_lowercase) - set(letters.values()))
        kept = tuple(axis for axis in union(parts) if axis not in gone)
        spelt = ["".join(letters[axis] for axis in axes) for axes in (*(part.axes for part in parts), kept)]
        operands = ", ".join(part.code for part in parts)
        return Array(f"{self.dialect.spell('einsum')}('{','.join(spelt[:-1])}->{spelt[-1]}', {operands})", kept)
