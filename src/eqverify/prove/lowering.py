"""From terms to normal forms, one entry at a time.

A claim speaks only of points where it is defined, so each divisor, logarithm and root met on the way is noted as a
fact. That is not done inside a branch, or inside a sum that may be empty, where it need not hold.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from flint import fmpq

from ..core import terms as t
from ..core.chance import Density, Mean
from ..core.shapes import dimensions, is_row, shape_of
from ..core.tree import bare, canonical, free_symbols, substitute, walk
from ..record import record, replace
from . import arrays, binders, blocks, calculus, elementary, library, marginals, ranges, sums
from .algebra import ONE, ZERO, Atom, GiveUp, Poly, add, constant, product
from .context import Context
from .differentiating import Opaque
from .facts import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Fact
from .signs import may_be_empty

RELATIONS = {"=": NULL, "!=": NONZERO, "<": NEGATIVE, "<=": NONPOSITIVE, ">": POSITIVE, ">=": NONNEGATIVE}
"""The signs that each relation allows to its left side less its right."""
_HIGHEST_MATRIX_POWER = 8


@dataclass
class Findings:
    """What is worth keeping from a lowering, besides its result."""

    summands: list[tuple[Poly, Poly]] = field(default_factory=list)
    """Sums and means with their bodies, whose signs are easier to see before they are multiplied out."""
    lemmas: list[Fact] = field(default_factory=list)
    kinks: list[t.Term] = field(default_factory=list)
    """The derivatives that were taken away from their kinks."""


def squared_distance(left: t.Term, right: t.Term) -> t.Term:
    """A scalar that is 0 exactly where two arrays are equal, and positive elsewhere."""
    gap = t.Add((left, t.Neg(right)))
    return t.Apply("trace", (t.MatMul((t.Transpose(gap), gap)),))


def _unclipped(over: t.Over) -> t.Over:
    """A limit such as max(0, i − r) is one limit and a condition. The limit kept is the one with fewest symbols."""
    limits, conditions = [], [] if over.where is None else [over.where]
    for limit, name, operator in ((over.low, "max", ">="), (over.high, "min", "<=")):
        limit = limit and bare(limit)
        if isinstance(limit, t.Apply) and limit.function == name:
            limit, *others = sorted(limit.arguments, key=lambda part: len(free_symbols(part)))
            conditions[:0] = [t.Rel(operator, t.Var(over.symbol), other) for other in others]  # type: ignore[arg-type]
        limits.append(limit)
    return t.Over(
        over.symbol,
        limits[0],
        limits[1],
        t.And(tuple(conditions)) if len(conditions) > 1 else next(iter(conditions), None),
    )


@record
class Lowering:
    context: Context
    values: dict[t.Symbol, Poly] = field(default_factory=dict)
    doubtful: tuple[Atom, ...] = ()
    """The indices in scope whose ranges may be empty."""
    guarded: bool = False
    averaged: bool = False
    findings: Findings = field(default_factory=Findings)
    memo: dict[Hashable, Poly] = field(default_factory=dict)

    def note(self, poly: Poly, signs: int, guard: Poly = ONE) -> bool:
        """Record a condition for being defined, if it must hold everywhere. Says whether it must."""
        if self.guarded or not poly.indices.issuperset(self.doubtful):
            return False
        if signs == NONZERO or not poly.has("imaginary"):
            self.context.learn(Fact(poly, signs, guard))
        return True

    def bind(self, symbol: t.Symbol, value: Poly) -> Lowering:
        return replace(self, values={**self.values, symbol: value})

    def under(self, condition: Poly) -> Lowering:
        return self if self.guarded or condition == ONE else replace(self, guarded=True)

    def taken(self, *polys: Poly) -> frozenset[Atom]:
        return frozenset(self.doubtful).union(*[poly.indices for poly in (*polys, *self.values.values())])

    def enter(self, low: Poly | None, high: Poly | None, *scope: Poly, whole: bool = True) -> tuple[Lowering, Atom]:
        """A new index, apart from those in `scope`, and the lowering for what lies under it."""
        index = self.context.table.new_index(low, high, self.taken(*scope), whole)
        return replace(self, doubtful=(*self.doubtful, index)) if may_be_empty(self.context, [index]) else self, index

    def total(self, low: Poly, high: Poly, body: Callable[[Lowering, Poly], Poly], *scope: Poly) -> Poly:
        if (listed := ranges.members(low, high, self.context.table.longest)) is not None:
            return add(body(self, value) for value in listed)
        inner, index = self.enter(low, high, *scope)
        summand = self.context.reduce(body(inner, index.poly))
        result = sums.total(self.context, (index,), summand)
        if len(result) > 1:
            self.findings.summands.append((result, summand))
        return result

    def sizes(self, term: t.Term) -> tuple[Poly, Poly]:
        rows, columns = dimensions(term)
        return self.entry(rows), self.entry(columns)

    def table(self, term: t.Term, *scope: Poly) -> Poly:
        rows, columns = self.sizes(term)
        inner, i = self.enter(ONE, rows, *scope)
        inner, j = inner.enter(ONE, columns, i.poly, *scope)
        return arrays.tabulate(self.context, i, j, inner.entry(term, i.poly, j.poly))

    def whole(self, term: t.Term) -> Poly:
        """A number or an array, as the argument of a function."""
        return self.table(term) if shape_of(term) else self.entry(term)

    def invert(self, poly: Poly) -> Poly:
        return elementary.invert(self.context, poly, safe=self.note(poly, NONZERO))

    def entry(self, term: t.Term, i: Poly = ONE, j: Poly = ONE) -> Poly:
        """The entry in row i and column j, counting from 1. A scalar is the same at every entry."""
        if isinstance(term, t.Num):
            return constant(fmpq(term.value.numerator, term.value.denominator))
        rows, columns = dimensions(term)
        i, j = ONE if rows == t.ONE else i, ONE if columns == t.ONE else j
        free = free_symbols(term)
        key = (term, i, j, self.guarded, self.averaged, *[item for item in self.values.items() if item[0] in free])
        known = self.memo.get(key)
        if known is None:
            self.context.table.spend()
            known = self.memo[key] = self.context.reduce(self._entry(term, i, j))
        return known

    def _entry(self, term: t.Term, i: Poly, j: Poly) -> Poly:
        context = self.context
        match term:
            case t.Named(_, value):
                return self.entry(value, i, j)
            case t.Var(symbol) if symbol in self.values:
                return self.values[symbol]
            case t.Var(symbol):
                head = binders.Averaged(symbol) if symbol.random and self.averaged else symbol
                return context.make(
                    "entry", head, self.position(term, i, j), whole=symbol.domain in ("integer", "size")
                )
            case t.Call(symbol, arguments):
                position = self.position(term, i, j)
                args = list(map(self.whole, arguments))
                return arrays.call(
                    context,
                    arrays.Signature(symbol, len(position), symbol.random and self.averaged),
                    (*position, *args),
                )
            case Density():
                return marginals.density(self, term)
            case t.Const("e"):
                return elementary.exp(context, ONE)
            case t.Const("pi"):
                return context.table.atom("pi").poly
            case t.Const("i"):
                return context.table.atom("imaginary").poly
            case t.Add(terms):
                return add([self.entry(part, i, j) for part in terms])
            case t.Neg(operand):
                return -self.entry(operand, i, j)
            case t.Mul(factors):
                return product([self.entry(part, i, j) for part in factors])
            case t.Div(above, below):
                return self.invert(self.entry(below, i, j)) * self.entry(above, i, j)
            case t.Pow(base, index):
                return self.power(self.entry(base, i, j), self.entry(index, i, j))
            case t.Apply():
                return library.apply(self, term, i, j)
            case t.Delta(left, right):
                return elementary.zero(context, self.entry(left) - self.entry(right))
            case t.Indicator(condition):
                return self.truth(condition)
            case t.Cases():
                return self.cases(term, i, j)
            case t.Big(_, t.Over(_, t.Term(), t.Term())):
                return self.big(term, i, j)
            case t.Derivative():
                return calculus.derivative(self, term, i, j)
            case t.At():
                return calculus.evaluated(self, term, i, j)
            case t.Expect(body):
                inside = replace(self, averaged=True).entry(body, i, j)
                self.findings.summands.append((result := binders.mean(context, inside), inside))
                return result
            case (
                t.Entry() | t.MatMul() | t.Transpose() | t.Inverse() | t.MatPow() | t.Filled() | t.Matrix() | t.Stack()
            ):
                return self.array(term, i, j)
            case t.Big() | t.Optimum() | t.Integral() | t.Limit() | t.Recur() | Mean():
                return self.opaque(term, i, j)
        raise GiveUp(f"no normal form for {type(term).__name__}")

    def position(self, term: t.Var | t.Call, i: Poly, j: Poly) -> tuple[Poly, ...]:
        """The indices that pick a member of a family, then those of an entry."""
        axes = [index for index, size in zip((i, j), term.symbol.shape, strict=False) if size != t.ONE]
        return (*[self.entry(index) for index in term.indices], *axes)

    def opaque(self, term: t.Term, i: Poly, j: Poly) -> Poly:
        """A function of the term's free scalars, of which nothing is known."""
        free = list(free_symbols(term))
        if self.averaged and any(symbol.random for symbol in free):
            raise GiveUp("a random term that is not understood")
        scalars = [s for s in free if not (s.shape or s.family or s.random) and s.arguments is None]
        slots = {symbol: t.Var(t.Symbol("?", domain=symbol.domain, tag=place)) for place, symbol in enumerate(scalars)}
        recurs = any(isinstance(part, t.Recur) for part in walk(term))
        head = Opaque(term if recurs else canonical(substitute(term, slots)), frozenset(free) - set(scalars))
        return self.context.make("opaque", head, (i, j, *[self.entry(t.Var(symbol)) for symbol in scalars]))

    def power(self, base: Poly, index: Poly) -> Poly:
        value = index.number
        if value is not None and value.q % 2 == 0:
            self.note(base, NONNEGATIVE)
        safe = self.context.signs(index) == NEGATIVE and self.note(base, NONZERO)
        return elementary.power(self.context, base, index, safe)

    def truth(self, condition: t.Term) -> Poly:
        """1 where the condition holds, and 0 elsewhere."""
        context, wary = self.context, replace(self, guarded=True)
        match condition:
            case t.Named(_, value):
                return self.truth(value)
            case t.Rel(operator, left, right) if operator in RELATIONS and not shape_of(left) and not shape_of(right):
                return elementary.indicator(context, self.entry(left) - self.entry(right), RELATIONS[operator])
            case t.Rel("=" | "!=" as operator, left, right):
                return self.truth(t.Rel(operator, squared_distance(left, right), t.ZERO))
            case t.OneOf(element, values):
                return self.truth(t.Or(tuple(t.Rel("=", element, value) for value in values)))
            case t.Not(inner):
                return 1 - self.truth(inner)
            case t.And(parts):
                return context.reduce(product([wary.truth(part) for part in parts]))
            case t.Or(parts):
                return context.reduce(1 - product([1 - wary.truth(part) for part in parts]))
            case t.Implies(premise, conclusion):
                return self.truth(t.Or((t.Not(premise), conclusion)))
            case t.Iff(left, right):
                return context.reduce(1 - (self.truth(left) - self.truth(right)) ** 2)
        raise GiveUp(f"no indicator for {type(condition).__name__}")

    def cases(self, term: t.Cases, i: Poly, j: Poly) -> Poly:
        parts, remaining = [], ONE
        for value, condition in (*term.branches, *([(term.otherwise, t.TRUE)] if term.otherwise else [])):
            chosen = remaining and self.context.reduce(remaining * self.under(remaining).truth(condition))
            if chosen:
                parts.append(chosen * self.under(chosen).entry(value, i, j))
                remaining = remaining - chosen
        if remaining and not self.guarded and remaining.indices.issuperset(self.doubtful):
            self.findings.lemmas.append(Fact(remaining, NULL))  # some branch must apply
        if not parts:
            raise GiveUp("no branch applies")
        return add(parts)

    def big(self, term: t.Big, i: Poly, j: Poly) -> Poly:
        context, over = self.context, _unclipped(term.over) if term.operator == "sum" else term.over
        assert over.low is not None and over.high is not None
        low, high = self.entry(over.low), self.entry(over.high)
        if not (low.whole and high.whole):
            low, high = -elementary.floor(context, -low), elementary.floor(context, high)

        def member(outer: Lowering, value: Poly, neutral: Poly = ZERO) -> Poly:
            inner = outer.bind(over.symbol, value)
            chosen = ONE if over.where is None else inner.truth(over.where)
            return neutral + chosen * (inner.under(chosen).entry(term.body, i, j) - neutral) if chosen else neutral

        if term.operator == "sum":
            return self.total(low, high, member, i, j)
        inner, index = self.enter(low, high, i, j)
        if term.operator == "prod":
            if (listed := ranges.members(low, high, self.context.table.longest)) is not None:
                return product([member(self, value, ONE) for value in listed])
            if over.where is not None:
                bound = inner.bind(over.symbol, index.poly)
                body = replace(bound, guarded=True).entry(term.body, i, j)
                if context.positive(body):
                    logs = bound.truth(over.where) * elementary.log(context, body)
                    return elementary.exp(context, sums.total(context, (index,), logs))
            return binders.product_over(context, index, context.reduce(member(inner, index.poly, ONE)))
        if over.where is not None or not (self.note(high - low, NONNEGATIVE) or context.nonnegative(high - low)):
            return self.opaque(term, i, j)
        side = 1 if term.operator in ("max", "argmax") else -1
        body = elementary.real(context.reduce(member(self, index.poly) * side))
        best = binders.maximum_over(context, index, body)
        if term.operator in ("max", "min"):
            return best * side
        place = binders.argmax_over(context, index, body)
        if place.atom is not None:
            self.findings.lemmas.append(Fact(best - context.substitute(body, {index: place}), NULL, subject=best.atom))
        return place

    def array(self, term: t.Term, i: Poly, j: Poly) -> Poly:
        context = self.context
        match term:
            case t.Entry(array, indices, origins):
                at = [self.entry(index) - origin + 1 for index, origin in zip(indices, origins, strict=True)]
                at = at if len(at) == 2 else [ONE, *at] if is_row(array) else [*at, ONE]
                for index, size in zip(at, self.sizes(array), strict=True):
                    if not index.indices and not size.indices and index.whole:
                        self.note(index - 1, NONNEGATIVE)
                        self.note(size - index, NONNEGATIVE)
                return self.entry(array, *at)
            case t.Transpose(operand):
                return self.entry(operand, j, i)
            case t.MatMul((first, *others)):
                rest = others[0] if len(others) == 1 else t.MatMul(tuple(others))

                def member(inner: Lowering, k: Poly) -> Poly:
                    return inner.entry(first, i, k) * inner.entry(rest, k, j)

                return add(self.total(*ends, member, i, j) for ends in blocks.stretches(self, (first, 1), (rest, 0)))
            case t.Filled(kind, _):
                return elementary.zero(context, i - j) if kind == "identity" else ONE if kind == "ones" else ZERO
            case t.Inverse(operand) if shape_of(operand):
                matrix = self.table(operand)
                self.note(arrays.determinant(context, matrix), NONZERO)
                return arrays.inverse_entry(context, matrix, i, j)
            case t.Inverse(operand):
                return self.invert(self.entry(operand))
            case t.MatPow(base, index) if not shape_of(base):
                return self.power(self.entry(base), self.entry(index))
            case t.MatPow(base, index) if (n := self.entry(index).integer) is not None and abs(
                n
            ) <= _HIGHEST_MATRIX_POWER:
                factors = (base if n > 0 else t.Inverse(base),) * abs(n)
                return (
                    self.entry(t.MatMul((t.Filled("identity", shape_of(base)), *factors)), i, j)
                    if n
                    else elementary.zero(context, i - j)
                )
            case t.Matrix(rows):
                return blocks.entry(self, rows, i, j)
            case t.Stack(over, body, direction) if over.low is not None and over.where is None:
                along = int(direction == "across")
                at = [i, j]
                block, at[along] = library.divided(self, at[along], self.sizes(body)[along])
                return self.bind(over.symbol, self.entry(over.low) + block - 1).entry(body, *at)
        return self.opaque(term, i, j)
