"""Frames: a point, the bound symbols in force, and the values already computed there.

A value is remembered in the outermost frame that binds anything it depends on, so a softmax's denominator is summed
once, however many indices are open around it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..core import terms as t
from ..core.terms import Shape, Symbol, Term
from .arrays import Value
from .ledger import Ledger, TooCostly, Unsupported
from .points import Key, Point
from .scalars import Infinite, Scalar, floor, integer, is_whole, whole_number
from .setting import Setting

Member: TypeAlias = Callable[[tuple[Value, ...]], Value]
"""What a family or a function is bound to. It takes the indices, then the arguments."""

_CHEAP = frozenset((t.Num, t.Var, t.Entry, t.Neg, t.Delta, t.Rel))


class Branch(Exception):
    """A random symbol was read before its source of chance had an outcome."""

    def __init__(self, source: Hashable) -> None:
        self.source = source


@dataclass
class Run:
    """What all the frames of one evaluation share."""

    rules: Mapping[type, Callable[[Any, Frame], Any]]
    setting: Setting
    point: Point
    ledger: Ledger
    lift: Callable[[Key, Value], Value] | None = None
    """Applied to each member as it is read; the solver makes them vary."""
    hypothesis: bool = False
    """An endless quantifier runs over the point's whole window, as a hypothesis must."""
    guarded: bool = False
    """Refuse members of a sequence on which its hypotheses were not enforced."""
    read: dict[Key, Value] = field(default_factory=dict)
    recent: dict[Hashable, Value] = field(default_factory=dict)
    """The members that are the same at every outcome, by symbol and indices."""


class Frame:
    __slots__ = ("bound", "memo", "outcomes", "parent", "run", "symbols")

    def __init__(self, run: Run, parent: Frame | None = None, new: Mapping[Symbol, Any] | None = None) -> None:
        self.run = run
        self.parent = parent
        self.symbols = frozenset(new or ())
        self.bound: dict[Symbol, Any] = {} if parent is None else {**parent.bound, **new} if new else {**parent.bound}
        self.outcomes: dict[Hashable, Value] = parent.outcomes if parent else {}
        self.memo: dict[Hashable, Any] = {}

    def value(self, term: Term) -> Value:
        """A term's value, or a condition's truth. Raises a `Failure` if there is none."""
        run, kind = self.run, type(term)
        if kind in _CHEAP:
            return run.rules[kind](term, self)
        home = self.home(run.setting.free(term)) if self.parent else self
        found = home.memo.get(term)
        if found is None:
            run.ledger.spend(1)
            found = home.memo[term] = run.rules[kind](term, home)
        return found

    def home(self, symbols: frozenset[Symbol]) -> Frame:
        frame = self
        while frame.parent and frame.symbols.isdisjoint(symbols):
            frame = frame.parent
        return frame

    def bind(self, symbol: Symbol, value: Value | Member) -> Frame:
        return Frame(self.run, self, {symbol: value})

    def at_index(self, symbol: Symbol, index: int) -> Frame:
        frames = self.run.ledger.frames
        child: Frame | None = frames.get((self, symbol, index))
        if child is None:
            child = frames[self, symbol, index] = Frame(self.run, self, {symbol: whole_number(index)})
        return child

    def given_outcomes(self, outcomes: dict[Hashable, Value]) -> Frame:
        child = Frame(self.run, self)
        child.symbols, child.outcomes = self.run.setting.random, outcomes
        return child

    def given_outcome(self, source: Hashable, outcome: Value) -> Frame:
        return self.given_outcomes({**self.outcomes, source: outcome})

    def integer(self, term: Term) -> int:
        return integer(self.value(term))

    def size(self, shape: Shape) -> tuple[int, int]:
        """Rows and columns, counting a scalar as one by one."""
        return (self.integer(shape[0]), self.integer(shape[1])) if shape else (1, 1)

    def ends(self, over: t.Over) -> tuple[int | None, int | None]:
        """The first and the last integer of a range; None where it is unbounded."""

        low, high = over.low, over.high
        return None if low is None else self._inward(low, -1), None if high is None else self._inward(high, 1)

    def _inward(self, end: Term, side: int) -> int | None:
        value: Scalar = self.value(end)
        if is_whole(value):
            return integer(value)
        if value is None or type(value) is Infinite:
            return None
        if hasattr(value, "approach"):
            raise Unsupported("the length of a sum or a product tends to a limit")
        return integer(side * floor(side * value))

    def through(self, over: t.Over) -> Iterator[tuple[int, Frame]]:
        """Each index of a finite range, with its frame."""
        low, high = self.ends(over)
        if low is None or high is None:
            raise Unsupported("an extremum or a list has no last index")
        if high - low > self.run.ledger.budget:
            raise TooCostly
        for index in range(low, high + 1):
            self.run.ledger.spend(1)
            child = self.at_index(over.symbol, index)
            if over.where is None or child.value(over.where):
                yield index, child

    def through_all(self, overs: Sequence[t.Over]) -> Iterator[Frame]:
        if overs:
            for _, child in self.through(overs[0]):
                yield from child.through_all(overs[1:])
        else:
            yield self
