"""When two terms are the same to a reader."""

from __future__ import annotations

from functools import lru_cache
from hashlib import blake2b
from itertools import permutations
from typing import Any

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.sizes import tidy_size
from ..core.terms import ONE, Symbol, Term
from ..core.tree import children, free_symbols, substitute

_Bound = tuple[tuple[Symbol, int], ...]


def key(term: Term) -> str:
    """Equal for terms that differ only in the order of commuting parts, or in the names of bound indices."""
    return _key(term, ())


def outline(term: Term) -> str:
    """A key that does not tell one index from another."""
    anything = t.Var(Symbol("", domain="integer"))
    return key(substitute(term, {symbol: anything for symbol in free_symbols(term) if symbol.domain == "integer"}))


def exponent_of(term: Term) -> Term | None:
    """u, if the term is eᵘ in either spelling."""
    match term:
        case t.Apply("exp", (exponent,)) | t.Pow(t.Const("e"), exponent):
            return exponent
    return None


def with_exponent(term: Term, exponent: Term) -> Term:
    """The same power, or exp, with another exponent."""
    return t.Pow(term.base, exponent) if isinstance(term, t.Pow) else t.Apply("exp", (exponent,))


@lru_cache(maxsize=1 << 11)
def _key(term: Term, bound: _Bound) -> str:
    return blake2b(repr(_description(term, bound)).encode(), digest_size=12).hexdigest()


def _inner(part: Any, bound: _Bound) -> Any:
    if isinstance(part, Term):
        free = free_symbols(part)
        return _key(part, tuple(item for item in bound if item[0] in free))
    if isinstance(part, Symbol):
        return next((place for symbol, place in bound if symbol == part), (repr(part), part.template, part.slots))
    if isinstance(part, tuple):
        return [_inner(item, bound) for item in part]
    return _inner(part.parts(), bound) if isinstance(part, t.Node) else part


def _description(term: Term, bound: _Bound) -> Any:
    if exponent := exponent_of(term):
        return "exp", _inner(exponent, bound)
    match term:
        case t.Num(value):
            return value
        case t.Var(symbol, indices) if indices:
            return "member", _inner((symbol, tuple(map(tidy_size, indices))), bound)
        case t.Add(parts) if shape_of(term):
            return "Add", sorted(_inner(tuple(map(_unbroadcast, parts)), bound))
        case t.Add(parts) | t.Mul(parts):
            return type(term).__name__, sorted(_inner(parts, bound))
        case t.Delta(left, right):
            return "delta", sorted(_inner((left, right), bound))
        case t.Derivative(body, variable):
            return "derivative", _inner((body, variable), bound)
        case t.MatMul(factors) if not shape_of(term):
            return "inner", min(_inner(factors, bound), _inner(_mirrored(factors), bound))
        case t.Apply("trace", (t.MatMul(factors),)):
            readings = [_inner(factors, bound), _inner(_mirrored(factors), bound)]
            return "trace", min(keys[turn:] + keys[:turn] for keys in readings for turn in range(len(keys)))
        case t.Big():
            return _big(term, bound)
    return type(term).__name__, _inner(term.parts(), bound)


def _unbroadcast(term: Term) -> Term:
    """μ for μ𝟏, which is the same in a sum of arrays."""
    match term:
        case t.Neg(operand):
            return t.Neg(_unbroadcast(operand))
        case t.Mul((scalar, t.Filled("ones"))) if not shape_of(scalar):
            return scalar
    return ONE if isinstance(term, t.Filled) and term.kind == "ones" else term


def _mirrored(factors: tuple[Term, ...]) -> tuple[Term, ...]:
    def turned(factor: Term) -> Term:
        match factor:
            case t.Filled(kind, (rows, columns)):
                return t.Filled(kind, (columns, rows))
        return factor.operand if isinstance(factor, t.Transpose) else t.Transpose(factor)

    return tuple(map(turned, reversed(factors)))


def _big(term: t.Big, bound: _Bound) -> Any:
    """Directly nested sums whose ranges are independent may be taken in any order."""
    overs, body = [term.over], term.body
    while len(overs) < 3 and term.operator == "sum" and isinstance(body, t.Big) and body.operator == "sum":
        limits = [symbol for part in children(body.over) for symbol in free_symbols(part)]
        if any(over.symbol in limits or over.symbol == body.over.symbol for over in overs):
            break
        overs.append(body.over)
        body = body.body
    outer = tuple(item for item in bound if all(item[0] != over.symbol for over in overs))
    first = max((place + 1 for _, place in outer), default=0)
    readings = []
    for order in permutations(overs):
        inside = outer + tuple((over.symbol, first + place) for place, over in enumerate(order))
        readings.append(repr(_inner((*order, body), inside)))
    return term.operator, min(readings)
