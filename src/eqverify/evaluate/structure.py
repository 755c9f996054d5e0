"""What can be read off a term without evaluating it: its degree in a symbol, and where its formula changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import inf

from ..core import chance as c
from ..core import terms as t
from ..core.functions import FUNCTIONS
from ..core.laws import LAWS
from ..core.sizes import whole
from ..core.terms import Symbol, Term
from ..core.tree import bare, children, free_symbols, root_variable, substitute, walk

FUNCTION_DEGREE = 5
"""Of the polynomials that stand in for unknown functions."""

_LINEAR = ("trace", "diag", "diagonal", "vec")
PIECEWISE = ("abs", "max", "min", "relu", "sign")


@lru_cache(maxsize=2048)
def degree(term: Term, symbol: Symbol, pieces: bool = False, calls: bool = False) -> float:
    """A bound on the term's degree as a polynomial in the symbol's entries; infinite if it may be none.

    With `pieces`, it may be another polynomial on each side of a switch that is affine in the symbol. With `calls`,
    unknown functions count as polynomials.
    """
    if symbol not in free_symbols(term):
        return 0

    def of(part: Term | None) -> float:
        return 0 if part is None else degree(part, symbol, pieces, calls)

    def fixed(*parts: Term | None) -> bool:
        return all(part is None or symbol not in free_symbols(part) for part in parts)

    def cuts(*parts: Term) -> bool:
        return pieces and all(degree(part, symbol) <= 1 for part in parts)

    match term:
        case t.Var(_, indices) if fixed(*indices):
            return 1
        case t.Call(_, arguments, indices) if fixed(*indices):
            if fixed(*arguments):
                return 1
            return FUNCTION_DEGREE * max(map(of, arguments)) if calls and term.symbol != symbol else inf
        case t.Named() | t.Add() | t.Neg() | t.Transpose() | t.Matrix() | t.And() | t.Or() | t.Not():
            return max(map(of, children(term)))
        case t.Mul(factors) | t.MatMul(factors) | t.Apply("kron", factors):
            return sum(map(of, factors))
        case t.Div(top, bottom) if fixed(bottom):
            return of(top)
        case t.Pow(base, exponent) | t.MatPow(base, exponent) if (times := whole(exponent) or 0) > 0:
            if isinstance(norm := bare(base), t.Apply) and norm.function == "norm" and times % 2 == 0:
                base = norm.arguments[0]
            return of(base) * times
        case t.Entry(whole_array, indices) if fixed(*indices):
            return of(whole_array)
        case t.Apply(name, arguments) if name in _LINEAR or (name in PIECEWISE and cuts(*arguments)):
            return max(map(of, arguments))
        case t.Rel(_, left, right) if cuts(left, right):
            return 0
        case t.Indicator() | t.Cases():
            return max(map(of, children(term)))
        case t.Big("sum", over, body) | t.Stack(over, body) if over.high and fixed(*children(over)):
            return of(body)
        case t.Derivative(body, variable) if not pieces or root_variable(variable).symbol != symbol:
            return degree(body, symbol, False, calls)
        case t.Derivative(body):
            return of(body)
        case t.Expect(body):
            return 0 if symbol.random else of(body)
        case c.Mean((c.Bound(bound),), c.Pdf(law, _, (first, *others)), body) if fixed(*others):
            own = 0 if bound == symbol else degree(body, symbol, False, calls)
            if fixed(first) or (LAWS[law].located and degree(first, symbol, False, calls) < inf):
                return own + (0 if fixed(first) else degree(body, bound, False, calls) * of(first))
        case t.At(body, bound, value) if not isinstance(value, t.Lambda):
            inner = 0 if bound == symbol else degree(body, symbol, False, calls)
            return inner if fixed(value) else inner + degree(body, bound, False, calls) * max(of(value), 1)
        case t.Integral(bound, low, high, body) if (inner := degree(body, bound, False, calls)) < inf:
            limits = max(degree(low, symbol, False, calls), degree(high, symbol, False, calls))
            return (0 if bound == symbol else degree(body, symbol, False, calls)) + (inner + 1) * limits
    return inf


Switch = tuple[Term, Term, tuple[t.Over, ...]]
"""Two terms at whose meeting a formula changes, and the indices that they depend on."""


def switches(term: Term) -> tuple[Switch, ...]:
    return _gather(term, _own_switches)


def edges(term: Term) -> tuple[Switch, ...]:
    """Pairs of which the first should exceed the second, for a root or a logarithm in the term to be defined."""
    return _gather(term, _own_edges)


@lru_cache(maxsize=512)
def _gather(term: Term, own: Callable[[Term], Iterator[Switch]]) -> tuple[Switch, ...]:
    found = list(own(term))
    for child in children(term):
        found += _gather(child, own)
    match term:
        case t.Big(_, over) | t.Stack(over) | t.ForAll(over):
            found = [(a, b, (over, *rest) if _mention(over.symbol, a, b, rest) else rest) for a, b, rest in found]
        case t.At(_, symbol, value):
            found = [(substitute(a, {symbol: value}), substitute(b, {symbol: value}), rest) for a, b, rest in found]
        case t.Integral(symbol) | t.Limit(symbol) | t.Optimum(_, symbol):
            found = [switch for switch in found if not _mention(symbol, *switch)]
        case c.Mean(bounds):
            found = [switch for switch in found if not _mention(bounds[0].symbol, *switch)]
        case t.Lambda() | t.Recur():
            found = []
    return tuple(dict.fromkeys(found))


def _mention(symbol: Symbol, left: Term, right: Term, overs: Sequence[t.Over]) -> bool:
    parts = (left, right, *(part for over in overs for part in children(over)))
    return any(symbol in free_symbols(part) for part in parts)


def _own_switches(term: Term) -> Iterator[Switch]:
    match term:
        case t.Rel(_, left, right):
            yield left, right, ()
        case t.Apply("abs" | "sign" | "relu", (argument,)):
            yield argument, t.ZERO, ()
        case t.Apply("max" | "min", arguments):
            for place, left in enumerate(arguments):
                yield from ((left, right, ()) for right in arguments[:place])
        case t.Limit(symbol, _, body) | t.Integral(symbol, _, _, body) | t.Big("sum", t.Over(symbol, _, None), body):
            # Where a coefficient vanishes, another term may lead, or the whole may cease to converge.
            for part in walk(body):
                if isinstance(part, t.Add) and (free := free_symbols(part)) and symbol not in free:
                    yield part, t.ZERO, ()


def _own_edges(term: Term) -> Iterator[Switch]:
    match term:
        case t.Apply(name, arguments) if domain := FUNCTIONS[name].domain:
            for part in walk(domain(*arguments)):
                if isinstance(part, t.Rel) and part.operator != "!=" and {part.left, part.right} & set(arguments):
                    yield (part.left, part.right, ()) if ">" in part.operator else (part.right, part.left, ())
        case t.Pow(base, exponent) if whole(exponent) is None:
            yield base, t.ZERO, ()
