"""From conditions to facts. A condition that cannot be used is left out, which can only make a proof harder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core import terms as t
from ..core.laws import LAWS
from ..core.shapes import dimensions, shape_of
from ..core.tree import free_symbols, fresh, walk
from . import blocks, laws, marginals, ranges
from .algebra import ONE, GiveUp, Poly, Table, product
from .context import Context
from .facts import NONNEGATIVE, NULL, Fact
from .lowering import RELATIONS, Findings, Lowering, squared_distance

_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
LONGEST_LISTED = 6


def negation(condition: t.Term) -> t.Term:
    """The opposite, pushed inwards as far as it goes."""
    match condition:
        case t.Named(_, inner):
            return negation(inner)
        case t.Not(inner):
            return inner
        case t.Rel(operator, left, right) if operator in _OPPOSITES:
            if operator in ("=", "!=") or not (shape_of(left) or shape_of(right)):
                return t.Rel(_OPPOSITES[operator], left, right)  # type: ignore[arg-type]
        case t.OneOf(element, values):
            return t.And(tuple(t.Rel("!=", element, value) for value in values))
        case t.And(parts):
            return t.Or(tuple(map(negation, parts)))
        case t.Or(parts):
            return t.And(tuple(map(negation, parts)))
        case t.Implies(premise, conclusion):
            return t.And((premise, negation(conclusion)))
        case t.Iff(left, right):
            return t.Iff(left, negation(right))
    return t.Not(condition)


def entries(lowering: Lowering, *sides: t.Term) -> Iterator[tuple[Lowering, Poly, Poly]]:
    """Positions that cover arrays of one shape: one by one along a short stretch, and by an index along any other."""
    arrays = [side for side in sides if shape_of(side)]

    def along(outer: Lowering, axis: int, *scope: Poly) -> Iterator[tuple[Lowering, Poly]]:
        for low, high in blocks.stretches(outer, *[(array, axis) for array in arrays]) if arrays else [(ONE, ONE)]:
            if (listed := ranges.members(low, high, LONGEST_LISTED)) is not None:
                yield from [(outer, value) for value in listed]
            else:
                inner, index = outer.enter(low, high, *scope)
                yield inner, index.poly

    for middle, i in along(lowering, 0):
        for inner, j in along(middle, 1, i):
            yield inner, i, j


def assume(table: Table, givens: Sequence[t.Term], premises: Sequence[t.Term], findings: Findings) -> Context:
    """A context for both. Givens hold almost surely, so inside expectations too; premises hold only at the point."""
    lowering = Lowering(Context(table), findings=findings)
    stated = [(lowering, condition) for condition in (*givens, *premises)]
    table.variables = marginals.variables_of(lowering, givens)
    for given in givens:
        if any(symbol.random for symbol in free_symbols(given)):
            stated.append((replace(lowering, averaged=True), given))
        for part in given.conditions if isinstance(given, t.And) else (given,):
            table.independent += [part.symbols] if isinstance(part, t.Independent) else []
        table.has_laws |= any(isinstance(part, t.Distributed | t.Expect) for part in walk(given))
    equations: list[Fact] = []
    # Short conditions go first, since they tend to say where the long ones are defined.
    for source, condition in sorted(stated, key=lambda pair: sum(1 for _ in walk(pair[1]))):
        for fact in _facts(source, condition, ONE):
            if fact.signs == NULL:
                equations.append(fact)
            else:
                lowering.context.learn(fact)
    return lowering.context.assuming(equations) if equations else lowering.context


def _facts(lowering: Lowering, condition: t.Term, guard: Poly) -> Iterator[Fact]:
    try:
        if guard:
            yield from _read(lowering.under(guard), condition, guard)
    except GiveUp:
        lowering.context.table.spend()


def _read(lowering: Lowering, condition: t.Term, guard: Poly) -> Iterator[Fact]:
    context = lowering.context
    match condition:
        case t.Named(_, value):
            yield from _facts(lowering, value, guard)
        case t.And(parts):
            for part in parts:
                yield from _facts(lowering, part, guard)
        case t.Rel("!=", left, right) if shape_of(left) or shape_of(right):
            yield from _facts(lowering, t.Rel(">", squared_distance(left, right), t.ZERO), guard)
        case t.Rel(operator, left, right) if operator in RELATIONS:
            for inner, i, j in entries(lowering, left, right):
                first = inner.entry(left, i, j)
                yield from _fact(inner, first - inner.entry(right, i, j), RELATIONS[operator], guard, first)
        case t.OneOf(element, values) if not any(map(shape_of, values)):
            for inner, i, j in entries(lowering, element):
                x, options = inner.entry(element, i, j), [inner.entry(value) for value in values]
                yield from _fact(inner, context.reduce(product(x - option for option in options)), NULL, guard)
                if all(option.number is not None for option in options) and options:
                    numbers = [option.offset for option in options]
                    yield from _fact(inner, x - min(numbers), NONNEGATIVE, guard)
                    yield from _fact(inner, -x + max(numbers), NONNEGATIVE, guard)
        case t.Or(parts):
            wary = replace(lowering, guarded=True)
            if not parts:
                yield from _fact(lowering, ONE, NULL, guard)
            for place, part in enumerate(parts):
                others = wary.truth(t.Or(parts[:place] + parts[place + 1 :]))
                yield from _facts(wary, part, context.reduce(guard * (1 - others)))
            gaps = [t.Add((p.left, t.Neg(p.right))) for p in parts if isinstance(p, t.Rel) and p.operator == "="]
            if gaps and len(gaps) == len(parts) and not any(map(shape_of, gaps)):
                yield from _facts(wary, t.Rel("=", t.Mul(tuple(gaps)), t.ZERO), guard)
        case t.Implies(premise, conclusion):
            yield from _facts(lowering, conclusion, context.reduce(guard * lowering.truth(premise)))
        case t.Iff(left, right):
            yield from _facts(lowering, t.And((t.Implies(left, right), t.Implies(right, left))), guard)
        case t.Not(denied) if (opposite := negation(denied)) != condition:
            yield from _facts(lowering, opposite, guard)
        case t.ForAll(over, body) if not (over.symbol.shape or over.symbol.family or over.symbol.arguments is not None):
            yield from _for_all(lowering, over, body, guard)
        case t.Definite(matrix, strict):
            operator, k = ">" if strict else ">=", fresh(t.Symbol("k", domain="integer"), free_symbols(matrix))
            corner = t.Entry(matrix, (t.Var(k), t.Var(k)), (1, 1))
            diagonal = t.ForAll(t.Over(k, t.ONE, dimensions(matrix)[0]), t.Rel(operator, corner, t.ZERO))
            volume = t.Rel(operator, t.Apply("det", (matrix,)), t.ZERO)
            yield from _facts(lowering, t.And((t.Rel("=", matrix, t.Transpose(matrix)), diagonal, volume)), guard)
        case t.Distributed(_, law, parameters) if not lowering.averaged and not any(map(shape_of, parameters)):
            yield from _facts(lowering, t.And(LAWS[law].admissible(*parameters)), guard)
        case t.Distributed() if lowering.averaged:
            yield from _facts(lowering, t.And(laws.moments(condition)), guard)


def _fact(lowering: Lowering, poly: Poly, signs: int, guard: Poly, left: Poly | None = None) -> Iterator[Fact]:
    """A statement about no index of a range that may be empty says nothing."""
    if (poly.indices | guard.indices).issuperset(lowering.doubtful) and not poly.has("imaginary"):
        yield Fact(poly, signs, guard, None if left is None else left.atom)


def _for_all(lowering: Lowering, over: t.Over, body: t.Term, guard: Poly) -> Iterator[Fact]:
    whole = over.symbol.domain in ("integer", "size")
    low, high = (None if limit is None else lowering.entry(limit) for limit in (over.low, over.high))
    if over.symbol.domain == "size":
        body = t.Implies(t.Rel(">=", t.Var(over.symbol), t.ONE), body) if low is not None else body
        low = ONE if low is None else low
    body = body if over.where is None else t.Implies(over.where, body)
    if whole and any(limit is not None and not limit.whole for limit in (low, high)):
        return
    if whole and low is not None and high is not None and (listed := ranges.members(low, high, LONGEST_LISTED)):
        for value in listed:
            yield from _facts(lowering.bind(over.symbol, value), body, guard)
        return
    inner, index = lowering.enter(low, high, guard, whole=whole)
    # A statement about all reals speaks only of those where it is defined.
    inner = inner if whole and low is not None and high is not None else replace(inner, guarded=True)
    for fact in _facts(inner.bind(over.symbol, index.poly), body, guard):
        if whole or not any(atom.kind in ("reciprocal", "log", "base", "power") for atom in fact.poly.inside):
            yield fact
