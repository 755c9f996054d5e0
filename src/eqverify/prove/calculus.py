"""Lowering derivatives. They vary a symbol freely, so they are taken apart from any equation that ties it down."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..core import terms as t
from ..core.shapes import is_matrix, is_row, shape_of
from ..core.tree import free_symbols, reference, root_variable, substitute, walk
from . import library
from .algebra import ONE, Atom, GiveUp, Poly
from .context import Context
from .differentiating import Opaque, differentiate
from .facts import NULL, Fact, is_piecewise
from .rebuilding import Hook, Rebuilder

if TYPE_CHECKING:
    from .lowering import Lowering


def _holds_nearby(fact: Fact) -> bool:
    if all(atom.whole and atom.kind in ("entry", "index") for atom in fact.poly.inside | fact.guard.inside):
        return True
    return not fact.signs & NULL and not is_piecewise(fact.poly) and fact.guard == ONE


def _nearby(lowering: Lowering) -> Lowering:
    """A lowering that knows only what holds in a whole neighbourhood of each point."""
    outer = lowering.context
    key = ("nearby", len(outer.facts))
    if key not in outer.memo:
        context = Context(outer.table)
        context.facts = [fact for fact in outer.facts if _holds_nearby(fact)]
        outer.memo[key] = context, {}
    context, memo = outer.memo[key]
    return replace(lowering, context=context, memo=memo)


def _bring_back(lowering: Lowering, inner: Context, known: int, value: Poly, hook: Hook | None = None) -> Poly:
    """Carry a result over from a nearby context, with the facts that it learnt after its first `known`."""
    context = lowering.context
    rebuild = bool(hook or context.equations) or any(not _holds_nearby(fact) for fact in context.facts)
    for fact in inner.facts[known:]:
        context.learn(context.restated(fact, hook) if rebuild else fact)
    return Rebuilder(context, {}, safe=True, everything=True, hook=hook).poly(value) if rebuild else value


def _renamed(lowering: Lowering, symbol: t.Symbol) -> t.Symbol:
    return replace(symbol, domain="real", random=False, tag=-lowering.context.table.fresh())


def _variable(lowering: Lowering, variable: t.Term, i: Poly, j: Poly) -> tuple[Poly, ...]:
    """The indices of the entry that is varied."""
    match variable:
        case t.Named(_, value):
            return _variable(lowering, value, i, j)
        case t.Entry(array, indices, origins):
            at = [lowering.entry(index) - origin + 1 for index, origin in zip(indices, origins, strict=True)]
            lowering.entry(variable)  # notes that the indices are in range
            return _variable(lowering, array, *(at if len(at) == 2 else [ONE, *at] if is_row(array) else [*at, ONE]))
    assert isinstance(variable, t.Var)
    return lowering.position(variable, i, j)


def derivative(lowering: Lowering, term: t.Derivative, i: Poly, j: Poly) -> Poly:
    symbol = root_variable(term.variable).symbol
    if symbol in lowering.values or symbol.domain != "real" or symbol.random:
        new = _renamed(lowering, symbol)
        return evaluated(lowering, t.At(substitute(term, {symbol: reference(new)}), new, reference(symbol)), i, j)
    if any(isinstance(part, t.Expect) for part in walk(term.body)) and lowering.context.table.has_laws:
        raise GiveUp("the law of a random symbol may depend on the variable")
    of, by = (i, j), (i, j)
    if shape_of(term.body) and shape_of(term.variable):
        of = library.divided(lowering, i, lowering.sizes(term.body)[0])[::-1] if is_matrix(term.body) else (i, i)
        by = (
            library.divided(lowering, j, lowering.sizes(term.variable)[0])[::-1] if is_matrix(term.variable) else (j, j)
        )
    inner = _nearby(lowering)
    known = len(inner.context.facts)
    at = _variable(inner, term.variable, *by)
    body = inner.entry(term.body, *of)
    result, kinks = differentiate(inner.context, body, symbol, at)
    if [kink for kink in kinks if inner.note(kink.poly, kink.signs, kink.guard)]:
        lowering.findings.kinks.append(term)
    return _bring_back(lowering, inner.context, known, result)


def evaluated(lowering: Lowering, term: t.At, i: Poly, j: Poly) -> Poly:
    symbol, value = term.symbol, term.value
    if any(free.random for free in (symbol, *free_symbols(value))) and any(
        isinstance(p, t.Expect) for p in walk(term.body)
    ):
        raise GiveUp("a random value would be drawn inside an expectation")
    plain = substitute(term.body, {symbol: value})
    if not any(isinstance(part, t.At) for part in walk(plain)):
        return lowering.entry(plain, i, j)
    if symbol.arguments is not None or any(isinstance(part, t.Recur) for part in walk(term.body)):
        return lowering.opaque(term, i, j)
    if symbol.shape and not isinstance(value, t.Lambda):
        lowering.table(value)  # notes that the whole value is defined
    new = _renamed(lowering, symbol)
    inner = replace(_nearby(lowering), memo={})
    inner = replace(inner, context=inner.context.copy())
    known = len(inner.context.facts)
    body = inner.entry(substitute(term.body, {symbol: reference(new)}), i, j)
    wary = replace(lowering, guarded=True) if symbol.family or symbol.shape else lowering

    def put(atom: Atom, args: tuple[Poly, ...]) -> Poly | None:
        if isinstance(atom.head, Opaque) and new in atom.head.symbols:
            raise GiveUp("cannot substitute into a term that is not understood")
        if atom.head != new:
            return None
        bound, member = wary, value
        if isinstance(value, t.Lambda):
            member = value.body
            for parameter, index in zip(value.parameters, args, strict=False):
                bound = bound.bind(parameter, index)
        axes = iter(args[len(symbol.family) :])
        return bound.entry(member, *[ONE if size == t.ONE else next(axes) for size in symbol.shape])

    scope = [index for free, poly in lowering.values.items() if free in free_symbols(value) for index in poly.indices]
    if any(fact.variables for fact in inner.context.facts[known:]) and scope:
        del inner.context.facts[known:]  # their indices could be confused with those of the value
    return _bring_back(lowering, inner.context, known, body, Hook(put, frozenset(scope)))
