"""What holds for all the points of one problem: its unknowns, their laws, and how each is to be represented."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import inf
from typing import NamedTuple

from ..core import chance as c
from ..core import terms as t
from ..core.laws import LAWS
from ..core.shapes import shape_of
from ..core.sizes import whole
from ..core.terms import Symbol, Term
from ..core.tree import bare, for_all, free_symbols, substitute, unknowns, walk
from ..memory import remembered
from .structure import degree

_POSITIVE = {-1: t.ZERO}
_SIDES = {"<": 1, "<=": 1, ">": -1, ">=": -1}


class Law(NamedTuple):
    statement: t.Distributed
    overs: tuple[t.Over, ...]


def is_counter(symbol: Symbol) -> bool:
    return symbol.domain in ("integer", "size") and not symbol.shape and symbol.arguments is None


@remembered
def is_endless(over: t.Over) -> bool:
    return any(end is None or is_infinity(end) for end in (over.low, over.high))


def runs_on(over: t.Over) -> bool:
    """Whether it passes through infinitely many integers."""
    return is_counter(over.symbol) and is_endless(over)


def is_unending(given: Term) -> bool:
    """Whether it speaks of every member of a sequence."""
    return any(isinstance(p, t.ForAll) and runs_on(p.over) for p in walk(given))


def _lag(given: Term) -> int:
    places = [place for part in walk(given) if isinstance(part, t.Var) for place in part.indices]
    offsets = (whole(substitute(place, dict.fromkeys(free_symbols(place), t.ZERO))) for place in places)
    return max([0, *(-offset for offset in offsets if offset)])


@remembered
def is_infinity(term: Term) -> bool:
    term = bare(term)
    return is_infinity(term.operand) if isinstance(term, t.Neg) else term == t.Const("infinity")


def variable_of(term: Term) -> t.Var | None:
    """The `Var` that a term is, or is an entry of."""
    term = bare(term)
    inner = bare(term.array) if isinstance(term, t.Entry) else term
    return inner if isinstance(inner, t.Var) else None


class Setting:
    def __init__(self, claim: Term, givens: Sequence[Term] = ()) -> None:
        self.claim = claim
        self.laws: dict[Symbol, list[Law]] = {}
        self.independent: list[tuple[Symbol, ...]] = []
        self.twins: dict[Symbol, Symbol] = {}
        """Random symbols that are distributed as another is. A family may be its own twin."""
        self.ranges: dict[Symbol, dict[int, Term]] = {}
        """The constant bounds of a function's values: the lower at −1, and the upper at 1."""
        self.givens = [condition for given in givens for condition in self._conditions(given, ())]
        self.unknowns = list(unknowns(claim, *givens))
        self.random = frozenset(s for s in self.unknowns if s.random or s in self.laws)
        lone = [s for s in self.unknowns if is_counter(s) and not s.family and s not in self.random]
        self.sizes = [symbol for symbol in lone if symbol.domain == "size"]
        self.counters = self.sizes + [symbol for symbol in lone if symbol.domain != "size"]
        self.parameters = frozenset(
            symbol
            for laws in self.laws.values()
            for law in laws
            for part in law.statement.parameters
            for symbol in free_symbols(part)
        )
        parts = list(walk(claim, *givens))
        self.constants: list[Fraction] = sorted({abs(p.value) for p in parts if isinstance(p, t.Num)} - {0, 1, 2})
        calls = [part for part in parts if isinstance(part, t.Call)]
        self.tables = frozenset(
            symbol
            for symbol in self.unknowns
            if symbol not in self.ranges and _is_table([call for call in calls if call.symbol == symbol])
        )
        """Functions that are only taken at integers. Any such table of values extends to a smooth function."""
        self.windowed = frozenset(
            symbol
            for part in walk(*self.givens)
            if isinstance(part, t.ForAll) and runs_on(part.over)
            for symbol in indexed_by(part.body, part.over.symbol)
        )
        """Sequences with a hypothesis about every member."""
        self.lag = max(map(_lag, filter(is_unending, self.givens)), default=0) if self.windowed else 0
        """How far an index must run past the window, for a hypothesis about x_{t−1} to reach its last member."""
        series = [part for part in parts if isinstance(part, t.Big) and is_endless(part.over)]
        self.fading = frozenset(s for part in series for s in indexed_by(part.body, part.over.symbol)) - self.windowed
        self.horizon = max([8, *(int(c) + 2 for c in self.constants if c <= 120)])
        """The sequences that are summed to infinity are zero beyond this index, which no written limit reaches."""
        integrals = [part for part in parts if isinstance(part, t.Integral)]
        self.damped = frozenset(
            symbol
            for part in integrals
            if is_infinity(part.low) or is_infinity(part.high)
            for symbol in free_symbols(part.body)
            if symbol.arguments is not None and self.ranges.get(symbol, _POSITIVE) == _POSITIVE
        )
        self.ignores_infinity = not any(isinstance(part, t.Limit) for part in parts) and (
            any(_integrates_derivative(part, self.damped) for part in integrals) or any(map(_telescopes, series))
        )
        """Whether a term at infinity may be missing, which points that die away there cannot show."""
        self.damped |= {
            symbol
            for part in walk(claim)
            if _order(part) > 2
            for symbol in free_symbols(part)
            if symbol.arguments is not None and symbol not in self.ranges and symbol not in self.tables
        }
        """Functions that get a Gaussian factor: so that an improper integral converges, or no derivative vanishes."""
        self.endless_indices = sum(isinstance(p, t.ForAll) and is_endless(p.over) for p in walk(claim))
        self.rebinds = any(isinstance(part, t.Lambda) for part in parts)
        self.analytic = bool(series or integrals or self.laws) or any(isinstance(p, t.Optimum | c.Mean) for p in parts)
        self.is_arithmetic = not self.unknowns and not self.analytic and not self.endless_indices
        self.is_arithmetic &= not any(isinstance(part, t.Limit) for part in parts)
        """Whether the claim is about numbers that are written out."""
        self._free: dict[Term, frozenset[Symbol]] = {}

    def degree(self, term: Term, symbol: Symbol, pieces: bool = False) -> float:
        """`structure.degree`, knowing how functions are represented, and that a mean depends on its law."""
        if symbol in self.parameters and not self.random.isdisjoint(free_symbols(term)):
            return inf
        return degree(term, symbol, pieces, not (self.damped or self.rebinds or self.ranges))

    def free(self, term: Term) -> frozenset[Symbol]:
        """The symbols on which a term's value depends. A mean depends on the parameters of the laws, too."""
        symbols = self._free.get(term)
        if symbols is None:
            symbols = frozenset(free_symbols(term))
            if not symbols.isdisjoint(self.random):
                symbols |= self.parameters
            self._free[term] = symbols
        return symbols

    def _conditions(self, given: Term, overs: tuple[t.Over, ...]) -> Iterator[Term]:
        """Record what is said of chance, and yield everything else."""
        match given := bare(given):
            case t.And(parts):
                for part in parts:
                    yield from self._conditions(part, overs)
            case t.ForAll(over, body):
                yield from self._conditions(body, (*overs, over))
            case t.Independent(symbols):
                self.independent.append(symbols)
            case c.SameLaw(t.Var(left), t.Var(right)) if left.random and right.random:
                self.twins[left] = self.twins.get(right, right)
            case t.Distributed(variable) if member := variable_of(variable):
                self.laws.setdefault(member.symbol, []).append(Law(given, overs))
                for condition in _admissible(given):
                    used = [over for over in overs if over.symbol in free_symbols(condition)]
                    yield for_all(overs if used else (), condition)
            case t.Rel(operator, left, right) if operator in _SIDES and (bound := _range(left, right, overs)):
                function, limit, flip = bound
                if self.ranges.setdefault(function, {}).setdefault(flip * _SIDES[operator], limit) != limit:
                    yield for_all(overs, given)
            case _:
                yield for_all(overs, given)


def _order(term: Term) -> int:
    """How many derivatives are taken in a row."""
    term = bare(term)
    return _order(term.body) + isinstance(term, t.Derivative) if isinstance(term, t.Derivative | t.At) else 0


def _integrates_derivative(integral: t.Integral, functions: frozenset[Symbol]) -> bool:
    """Whether it runs to infinity over nothing but such functions, of which one is differentiated."""
    parts = list(walk(integral.body))
    slopes = any(isinstance(part, t.Derivative) and not functions.isdisjoint(free_symbols(part)) for part in parts)
    weighted = any(
        isinstance(part, t.Apply | t.Pow | t.Div)
        and functions.isdisjoint(free_symbols(part))
        and integral.symbol in free_symbols(part)
        for part in parts
    )
    return (is_infinity(integral.low) or is_infinity(integral.high)) and slopes and not weighted


def _telescopes(series: t.Big) -> bool:
    """Whether its terms are differences of one sequence's members."""
    body = bare(series.body)
    terms = body.terms if isinstance(body, t.Add) else ()
    members = [
        {
            one.symbol: one
            for one in walk(term)
            if isinstance(one, t.Var | t.Call) and series.over.symbol in free_symbols(one)
        }
        for term in terms
    ]
    return any(
        first[symbol] != second.get(symbol, first[symbol])
        for first, second in combinations(members, 2)
        for symbol in first
    )


def _range(left: Term, right: Term, overs: Sequence[t.Over]) -> tuple[Symbol, Term, int] | None:
    """A function that is compared with a number at all real arguments, the number, and 1 if that is on the right."""
    reals = {t.Var(over.symbol) for over in overs if not is_counter(over.symbol)}
    for call, limit, flip in ((bare(left), right, 1), (bare(right), left, -1)):
        if isinstance(call, t.Call) and reals.intersection(call.arguments) and not free_symbols(limit):
            return None if shape_of(limit) or is_infinity(limit) else (call.symbol, limit, flip)
    return None


def indexed_by(term: Term, index: Symbol) -> list[Symbol]:
    """The families and functions whose member in the term depends on the index."""
    return [
        part.symbol
        for part in walk(term)
        if isinstance(part, t.Var | t.Call) and part.symbol != index and index in free_symbols(part)
    ]


def _is_table(calls: Sequence[t.Call]) -> bool:
    arguments = [argument for call in calls for argument in call.arguments]

    def is_integer(part: Term) -> bool:
        if isinstance(part, t.Var):
            return is_counter(part.symbol)
        return part.value.denominator == 1 if isinstance(part, t.Num) else isinstance(part, t.Add | t.Neg | t.Named)

    return any(map(free_symbols, arguments)) and all(map(is_integer, walk(*arguments)))


def _is_real_symbol(term: Term) -> bool:
    return isinstance(term, t.Var) and term.symbol.domain == "real"


def _admissible(law: t.Distributed) -> list[Term]:
    """What a law asks of its parameters. A number of trials that is not declared whole is kept so."""
    first = law.parameters[0]
    trials = law.law == "binomial" and _is_real_symbol(first)
    return [*LAWS[law.law].admissible(*law.parameters), *[t.OneOf(first, tuple(map(t.number, range(1, 8))))] * trials]
