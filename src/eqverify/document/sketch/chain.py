"""The sides of one chain, computed in each special case that could matter to a link."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from ...latex import syntax as s
from ...notation.rows import is_derivative
from ..conventions import long_sums
from .memory import Equations
from .products import read_product, variables_of
from .reach import bracketed
from .reading import Reader, label_of
from .worlds import World

_MOST_SIGNS = 40
_MOST_SUBSTITUTIONS = 6


def agree(a: float, b: float) -> bool:
    """Two zeros show nothing: the special case may have made both sides vanish."""
    return abs(a - b) <= 1e-5 * abs(a) and 1e-30 < abs(a) < math.inf


def vanishes(value: float, written: float) -> bool:
    return abs(value) <= 1e-9 * abs(written) and written != 0


def differ(a: float, b: float) -> bool:
    """A wrong sign may also leave one side undefined."""
    return abs(a - b) > 1e-3 * max(abs(a), abs(b)) or math.isnan(a) != math.isnan(b)


@dataclass(frozen=True)
class Case:
    world: World
    left: float
    right: float


class Sketch:
    def __init__(self, chain: s.Chain, source: str, earlier: Equations) -> None:
        self.chain, self._source = chain, source
        sides = [bracketed(long_sums(side)) for side in chain.sides]
        self._reader = Reader(sides, earlier, read_product)
        fractions = [node for node in s.walk(chain) if isinstance(node, s.Frac) and is_derivative(node)]
        variables = [one for node in fractions for one in variables_of(node) if one and one.power]
        self._reader.numbered.update(map(label_of, variables))
        self._values, self._substitutions, self._fixed = [], [], []
        for side in sides:
            self._reader.substitutions, self._reader.fixed = {}, set()
            self._values.append(self._reader.read(side))
            self._substitutions.append(self._reader.substitutions)
            self._fixed.append(frozenset(self._reader.fixed))
        self.signs, self.parts, self.cases = cache(self._signs), cache(self.parts_with), cache(self._cases)

    @property
    def has_chain_rule(self) -> bool:
        """Whether some name is differentiated by another, on which it is only understood to depend."""
        return any(self._reader.dependents.values())

    def is_equation(self, link: int) -> bool:
        return 0 <= link < len(self.chain.relations) and self.chain.relations[link].name == "="

    def at(self, side: int, world: World, flipped: s.Operator | None = None) -> float:
        """NaN where the side has no value."""
        try:
            return self._values[side](replace(world, flipped=flipped.start if flipped else None))
        except (ArithmeticError, ValueError):
            return math.nan

    def _signs(self, side: int) -> list[s.Operator]:
        """Those that the author typed, as opposed to a macro."""
        sums = [node for node in s.walk(self.chain.sides[side]) if isinstance(node, s.Sum)]
        signs = [sign for node in sums for sign in node.signs if sign.name in ("+", "-")]
        return [sign for sign in signs if self._source[sign.start : sign.end] in ("+", "-", "−")][:_MOST_SIGNS]

    def parts_with(self, side: int, flipped: s.Operator | None = None) -> dict[Hashable, int]:
        """The length of each part, by its value; and of each term, by its place in its sum and its value."""
        found: dict[Hashable, int] = {}
        self.at(side, World(parts=found), flipped)
        return found

    def _worlds(self, link: int) -> Iterator[World]:
        """The most general first."""
        features = self._reader.features
        lefts = list({**self._substitutions[link], **self._substitutions[link + 1]})
        choices = dict.fromkeys(map(frozenset, ([], lefts, *([left] for left in lefts[:_MOST_SUBSTITUTIONS]))))
        sizes = [4 if "dots" in features else 2, *[1] * ("samples" not in features)]
        options = [(False, True)[: 1 + (name in features)] for name in ("means", "differentials", "primes")]
        for expanded, size, (laws, differentials, primes) in product(choices, sizes, product(*options)):
            yield World(0, size, laws, differentials, primes, expanded, self._fixed[link] | self._fixed[link + 1])

    def _cases(self, link: int) -> list[Case]:
        """If the link holds in the most general case, and needs each of its signs there, no other case matters."""
        cases = (Case(world, self.at(link, world), self.at(link + 1, world)) for world in self._worlds(link))
        first = next(cases)
        general = all(self._needs(first, side, sign) for side in (link, link + 1) for sign in self.signs(side))
        return [first] if general else [first, *cases]

    def _needs(self, case: Case, side: int, sign: s.Operator) -> bool:
        return agree(case.left, case.right) and differ(case.left, self.at(side, case.world, sign))

    def vouches(self, link: int, side: int, sign: s.Operator) -> bool:
        """Whether in some case the link holds as it is written, and needs this sign."""
        return self.is_equation(link) and any(self._needs(case, side, sign) for case in self.cases(link))
