"""Made-up numbers and matrices. All are rational, so that hypotheses can be met exactly."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import add, sub
from random import Random
from typing import Literal, get_args

from flint import fmpq

from ..core.terms import Symbol
from .arrays import Value, array, build, cells, each, identity, invert, matmul, pairwise, rows_of, size, transpose
from .points import Key
from .scalars import ONE, ZERO, Scalar, rational
from .setting import Setting

Style = Literal[
    "generic",
    "positive",
    "unit",
    "negative",
    "small",
    "tiny",
    "constants",
    "wide",
    "narrow",
    "ones",
    "zeros",
    "sparse",
    "far",
    "mixed",
]
"""`tiny` makes ties and zeros common, and `sparse` singular matrices; `constants` stays beside the formula's own
numbers; `mixed` gives each symbol a style of its own."""

_TINY = (0, 1, 1, -1, 2)
_SMALL = tuple(fmpq(*pair) for pair in ((1, 1), (2, 1), (3, 1), (4, 1), (1, 2), (3, 2)))
_SHARES = tuple(fmpq(*pair) for pair in ((1, 2), (1, 2), (1, 4), (3, 4), (1, 3), (2, 3)))


@dataclass
class Dice:
    random: Random
    style: Style
    setting: Setting
    largest: int
    """The size that this point aims at."""
    styles: dict[Symbol, Style] = field(default_factory=dict)

    @property
    def is_simple(self) -> bool:
        return self.style in ("tiny", "small", "ones", "zeros")

    def style_of(self, symbol: Symbol) -> Style:
        if self.style != "mixed":
            return self.style
        if symbol not in self.styles:
            self.styles[symbol] = self.random.choice(get_args(Style)[: 6 if self.setting.analytic else -3])
        return self.styles[symbol]

    def member(self, key: Key, rows: int, columns: int) -> Value:
        symbol = key.symbol
        if symbol.domain in ("size", "integer"):
            return array(rows, columns, [fmpq(self.whole(symbol)) for _ in range(rows * columns)])
        style = self.style_of(symbol)
        return array(rows, columns, [self.number(style) for _ in range(rows * columns)])

    def below(self, count: int) -> int:
        return int(self.random.random() * count)

    def whole(self, symbol: Symbol) -> int:
        """Most often one that can serve as an index."""
        style = self.style_of(symbol)
        if symbol.domain == "size" or style in ("positive", "unit", "small"):
            return 1 + self.below(self.largest)
        if style == "zeros" and self.setting.analytic:
            return 0
        if style == "constants" and self.setting.constants:
            return int(self.random.choice(self.setting.constants)) + self.below(3) - 1
        spans = {"tiny": (0, 3), "negative": (-5, 5), "wide": (5, 16), "far": (20, 10 ** (2 + self.below(4)))}
        low, count = spans.get(style, (0, 2 * self.largest + 2))
        return low + self.below(count)

    def number(self, style: Style) -> fmpq:
        side = 1 - 2 * self.below(2)
        match style:
            case "tiny":
                return fmpq(_TINY[self.below(len(_TINY))])
            case "ones" | "zeros":
                return ONE if style == "ones" else ZERO
            case "sparse":
                return fmpq((0, 0, 0, 1, 1, -1)[self.below(6)])
            case "far":
                return self.number("generic") * fmpq(10) ** self.random.choice((2, 3, 4, 6, -4, -8))
            case "small":
                return side * _SMALL[self.below(len(_SMALL))]
            case "unit":
                return fmpq(1 + self.below(46), 47)
            case "constants" if self.setting.constants:
                centre = rational(self.random.choice(self.setting.constants))
                centre = 1 / centre if self.below(5) == 0 else centre
                return side * centre + self.random.choice((ZERO, self.number("generic"), self.number("narrow")))
        denominator = (7, 11, 13)[self.below(3)]
        value = fmpq(1 + self.below(3 * denominator), denominator)
        if style == "narrow":
            return value * fmpq(side, 200)
        return value * {"positive": 1, "negative": -1, "wide": side * 25}.get(style, side)

    def between(self, low: fmpq | None, high: fmpq | None, style: Style) -> fmpq:
        """A number strictly inside an interval that has at least one end."""
        if low is not None and high is not None:
            share = self.random.choice(_SHARES) if self.is_simple else self.number("unit")
            share = {
                "wide": 1 - share / 100,
                "narrow": share / 50,
                "far": self.random.choice((share / 10**6, 1 - share / 10**6)),
            }.get(style, share)
            return low + (high - low) * share
        step = abs(self.number(style)) or ONE
        return high - step if low is None and high is not None else step + (low or ZERO)

    def matrix(self, rows: int, columns: int) -> Value:
        style: Style = "tiny" if self.style == "tiny" else "small"
        return build(rows, columns, lambda i, j: self.number(style))

    def gram(self, n: int, strict: bool) -> Value:
        """L Lᵀ for a triangular L. If it need not be definite, it is often singular."""
        if self.style in ("ones", "zeros"):
            return identity(n)
        rank = n if strict or self.below(2) else self.below(n)
        style: Style = self.style if self.is_simple else "generic"

        def cell(i: int, j: int) -> Scalar:
            return ZERO if j > i or j >= rank else self.number(style) or fmpq(int(i == j))

        lower = build(n, n, cell)
        return matmul(lower, transpose(lower))

    def orthonormal(self, rows: int, columns: int) -> Value:
        """Part of a Cayley transform (I − S)(I + S)⁻¹, times signs, since that alone only rotates."""
        n = max(rows, columns)
        half, unit = self.matrix(n, n), identity(n)
        skew = pairwise(sub, half, transpose(half))
        whole = rows_of(matmul(pairwise(sub, unit, skew), invert(pairwise(add, unit, skew))))
        signs = [1 - 2 * self.below(2) for _ in range(columns)]
        return build(rows, columns, lambda i, j: whole[i][j] * signs[j])

    def projection(self, n: int) -> Value:
        """B (CᵀB)⁻¹ Cᵀ, which is orthogonal when C is B."""
        rank = 1 + self.below(max(n - 1, 1))
        onto = self.matrix(n, rank)
        along = transpose(onto if self.below(2) else self.matrix(n, rank))
        return matmul(matmul(onto, invert(matmul(along, onto))), along)


Mould = Callable[[Dice, Sequence[Value]], list[Value]]
"""New values, shaped like the old, that have some structure which curved equations often ask for."""


def _each_orthonormal(dice: Dice, old: Sequence[Value]) -> list[Value]:
    return [dice.orthonormal(*size(value)) for value in old]


def _mutually_orthonormal(dice: Dice, old: Sequence[Value]) -> list[Value]:
    length = len(cells(old[0]))
    if any(len(cells(value)) != length for value in old):
        return list(old)
    rows = rows_of(dice.orthonormal(len(old), length))
    return [array(*size(value), row) for value, row in zip(old, rows, strict=True)]


def _on_a_sphere(dice: Dice, old: Sequence[Value]) -> list[Value]:
    """By stereographic projection."""
    plane = cells(dice.matrix(sum(len(cells(value)) for value in old), 1))[1:]
    square = sum((x * x for x in plane), ZERO)
    flat = iter([*(2 * x / (square + 1) for x in plane), (square - 1) / (square + 1)])
    return [each(lambda _: next(flat), value) for value in old]


def _projections(dice: Dice, old: Sequence[Value]) -> list[Value]:
    return [dice.projection(size(x)[0]) if size(x)[0] == size(x)[1] > 1 else _signs(dice, [x], ZERO)[0] for x in old]


def _reflections(dice: Dice, old: Sequence[Value]) -> list[Value]:
    return [
        pairwise(lambda p, i: 2 * p - i, x, identity(size(x)[0]) if size(x)[0] == size(x)[1] else ONE)
        for x in _projections(dice, old)
    ]


def _nilpotent(dice: Dice, old: Sequence[Value]) -> list[Value]:
    """P A (I − P), for a projection P."""
    if any(size(x)[0] != size(x)[1] for x in old):
        return list(old)
    pairs = zip(_projections(dice, old), old, strict=True)
    return [matmul(matmul(p, x), pairwise(sub, identity(size(x)[0]), p)) for p, x in pairs]


def _shifts(dice: Dice, old: Sequence[Value], cyclic: bool = False) -> list[Value]:
    """Matrices that send each axis to the next: Aⁿ is the first power to be 0, or I if the last axis wraps round."""

    def shift(rows: int, columns: int) -> Value:
        return build(rows, columns, lambda i, j: ONE if j == i + 1 or (cyclic and (i, j) == (rows - 1, 0)) else ZERO)

    return [shift(*size(value)) if min(size(value)) > 2 else value for value in old]


def _signs(dice: Dice, old: Sequence[Value], other: fmpq = -ONE) -> list[Value]:
    return [each(lambda _: ONE if dice.below(2) else other, value) for value in old]


MOULDS: tuple[Mould, ...] = (
    _each_orthonormal,
    _mutually_orthonormal,
    _on_a_sphere,
    _projections,
    _reflections,
    _signs,
    _shifts,
    _nilpotent,
    partial(_shifts, cyclic=True),
)
