"""Sizes that nobody declared: unknowns that are bound, one equation at a time, to the most general size that fits."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from enum import IntEnum
from functools import lru_cache

from ...core.sizes import tidy_size, whole
from ...core.terms import Add, Mul, Neg, Symbol, Term, Var, number
from ...core.tree import free_symbols, substitute


class Firmness(IntEnum):
    """How unwilling an unknown size is to be 1."""

    FREE = 0
    MATRIX = 1
    VECTOR = 2


class Sizes:
    def __init__(self) -> None:
        self.unknowns: dict[Hashable, Symbol] = {}
        self.open: dict[Symbol, Firmness] = {}
        self.values: dict[Symbol, Term] = {}
        self.changes = 0
        self.unseen: set[Symbol] = set()
        """The extents that stand in no term. Binding one to a letter is no change, as nothing need be read again."""

    def unknown(self, key: Hashable, firmness: Firmness = Firmness.VECTOR) -> Term:
        """The size that `key` stands for, as far as it is known. One key gives one size in every pass."""
        if key not in self.unknowns:
            symbol = self.unknowns[key] = Symbol("?", domain="size", tag=len(self.unknowns))
            self.open[symbol] = firmness
        return self.resolve(Var(self.unknowns[key]))

    def extent(self, key: Hashable) -> Term:
        """How far a sequence runs. Whoever puts it into a term must `show` it."""
        if key not in self.unknowns:
            self.unseen.update(free_symbols(self.unknown(key)))
        return self.unknown(key)

    def show(self, size: Term) -> Term:
        self.unseen.difference_update(free_symbols(size))
        return self.resolve(size)

    def resolve(self, size: Term) -> Term:
        while not self.values.keys().isdisjoint(symbols := free_symbols(size)):
            stale = {symbol: self.values[symbol] for symbol in symbols if symbol in self.values}
            size = stale[size.symbol] if isinstance(size, Var) and not size.indices else substitute(size, stale)
        return tidy_size(size)

    def opening(self, size: Term) -> Symbol | None:
        """The unknown that a size still is, if it is one."""
        size = self.resolve(size)
        return size.symbol if isinstance(size, Var) and size.symbol in self.open else None

    def is_settled(self, size: Term) -> bool:
        return not any(symbol in self.open for symbol in free_symbols(self.resolve(size)))

    def bind(self, symbol: Symbol, value: Term) -> None:
        firmness = self.open.pop(symbol)
        if other := self.opening(value):
            self.open[other] = max(self.open[other], firmness)
        self.values[symbol] = value
        self.changes += symbol not in self.unseen or not isinstance(value, Var)

    def rename(self, symbol: Symbol, named: Symbol) -> None:
        self.open[named] = Firmness.FREE
        self.bind(symbol, Var(named))

    def unify(self, left: Term, right: Term, may_be_one: Callable[[Firmness], bool]) -> bool:
        """Make two sizes equal, if binding unknowns can."""
        left, right = self.resolve(left), self.resolve(right)
        if left == right:
            return True
        for symbol, value in self._solutions(left, right):
            literal = whole(value)
            if literal is None or literal > 1 or (literal == 1 and may_be_one(self.open[symbol])):
                self.bind(symbol, value)
                return True
        # Sizes of Kronecker products: the general way for ab to be cd is a = c and b = d.
        if isinstance(left, Mul) and isinstance(right, Mul) and len(left.factors) == len(right.factors):
            ours = [factor for factor in left.factors if factor not in right.factors]
            theirs = [factor for factor in right.factors if factor not in left.factors]
            return len(ours) == len(theirs) and all(
                self.unify(a, b, may_be_one) for a, b in zip(ours, theirs, strict=True)
            )
        return False

    def _solutions(self, left: Term, right: Term) -> Iterator[tuple[Symbol, Term]]:
        """Each unknown that the equation can be solved for, those that stand alone and are newest first."""
        difference = tidy_size(Add((left, Neg(right))))
        alone = [self.opening(left), self.opening(right)]
        symbols = [symbol for symbol in free_symbols(difference) if symbol in self.open]
        for symbol in sorted(symbols, key=lambda one: (one not in alone, one.name != "?", -one.tag)):
            for side in (difference, Neg(difference)):
                value = tidy_size(Add((Var(symbol), side)))
                terms = value.terms if isinstance(value, Add) else (value,)
                if symbol not in free_symbols(value) and not all(isinstance(term, Neg) for term in terms):
                    yield symbol, value


@lru_cache(maxsize=1024)
def gap(high: Term, low: Term) -> int | None:
    """How far one size lies above another, if that is a number."""
    return whole(Add((high, Neg(low))))


@lru_cache(maxsize=1024)
def shifted(size: Term, step: int) -> Term:
    return tidy_size(Add((size, number(step))))
