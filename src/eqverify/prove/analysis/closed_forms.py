"""Working out one integral, limit or series: split it into pieces and monomials, and try the rules on each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.sizes import whole
from ...core.terms import Symbol, Term
from ...core.tree import free_symbols, substitute, walk
from ..algebra import GiveUp
from ..problems import infinite, is_analytic, never_empty
from ..scalars import ZERO, Field, Scalar, constant, generator
from .expressions import Expressions, Function, Region
from .integrals import End, Integration, integrand, sign_between
from .limits import Expansion, is_smooth
from .proposals import propose
from .series import series

Binder = t.Integral | t.Limit | t.Big

_COMMON_OFFSET = 3


def _kinks(term: Term) -> Iterator[Term]:
    """The terms whose change of sign changes the formula."""
    for part in walk(term):
        match part:
            case t.Rel(_, a, b) | t.Apply("max" | "min", (a, b)):
                yield t.Add((a, t.Neg(b)))
            case t.Apply("abs" | "sign" | "relu", (a,)):
                yield a


class ClosedForms:
    def __init__(self, field: Field, givens: tuple[Term, ...], proposals: bool) -> None:
        self.field = field
        self.unknown: dict[Scalar, Binder] = {}
        """The atoms that stand for monomials with no closed form."""
        self.assumptions: list[Term] = []
        self.proposed = False
        self._proposals = proposals
        self._constrained = {symbol for given in givens for symbol in free_symbols(given)}
        self._pinned = {symbol for given in givens if not _is_open(given) for symbol in free_symbols(given)}
        self._variables: dict[tuple[int, t.Shape, t.Domain], Symbol] = {}

    def __call__(self, outer: Expressions, term: Term) -> Scalar | None:
        match term:
            case t.Integral():
                return self._integral(outer, term)
            case t.Limit():
                value = self.limit(outer, term)
                return value if isinstance(value, Scalar) else self._unknown_limit(outer, term)
            case t.Big(_, t.Over(index, low, _, None), body) if low and not infinite(low) and is_analytic(term):
                return self._series(outer, index, low, body)
            case t.Big("sum", t.Over(index, low, high, None), body) if (
                low and high and any(map(is_analytic, walk(body)))
            ):
                return self._finite_sum(outer, index, low, high, body)
            case t.At(body, symbol, value) if any(map(is_analytic, walk(body))) and symbol not in self._constrained:
                inner = outer.within(Region(symbol, lambda _: None))
                return outer.opaque(t.At(self._settled(inner(body)), symbol, value))
            case t.Derivative(body, t.Var(symbol, ())) if any(map(is_analytic, walk(body))):
                return self._derivative(outer, term, symbol)
        return None

    def _variable(self, outer: Expressions, shape: t.Shape = (), domain: t.Domain = "real") -> Symbol:
        """Binders at one depth share a variable, so that equal monomials under them are equal atoms."""
        key = (len(outer.regions), shape, domain)
        if key not in self._variables:
            self._variables[key] = self.field.stand_in(shape, domain)
        return self._variables[key]

    def _require(self, outer: Expressions, value: Scalar) -> bool:
        """A condition of convergence holds, or is put on a symbol of which nothing else is said."""
        if (sign := outer.sign(value)) is not None:
            return sign == 1
        symbols = free_symbols(self.field.term(value))
        if len(symbols) != 1 or symbols.keys() & {*self._constrained, *(region.symbol for region in outer.regions)}:
            return False
        (symbol,) = symbols
        line = outer.linear(value, symbol)
        if line is None or not line[0].number or symbol.domain != "real":
            return False
        self.field.assume_positive(value)
        bound = self.field.term(-line[1] / line[0])
        self.assumptions.append(t.Rel(">" if line[0].number > 0 else "<", t.Var(symbol), bound))
        self.proposed = True
        return True

    def _fall_back(self, outer: Expressions, term: Binder) -> Scalar:
        if self._proposals and (answer := propose(term, lambda s: outer.sign(outer(t.Var(s))) == 1)) is not None:
            self.proposed = True
            return outer(answer)
        atom = outer.opaque(term)
        self.unknown[atom] = term
        return atom

    def _settled(self, value: Scalar) -> Term:
        term = self.field.term(value)
        if any(map(is_analytic, walk(term))):
            raise GiveUp
        return term

    def _finite_sum(self, outer: Expressions, index: Symbol, low: Term, high: Term, body: Term) -> Scalar | None:
        """The index stands for any value in its range, so the range must have one."""
        if not never_empty(low, high):
            return None
        k = self.field.stand_in(domain="integer")
        self.field.facts[t.And((t.Rel("<=", low, t.Var(k)), t.Rel("<=", t.Var(k), high)))] = None
        inside = self.field.term(outer(substitute(body, {index: t.Var(k)})))
        return None if any(map(is_analytic, walk(inside))) else outer.opaque(t.Big("sum", t.Over(k, low, high), inside))

    def _derivative(self, outer: Expressions, term: t.Derivative, symbol: Symbol) -> Scalar | None:
        match term.body:
            case t.Integral(x, low, high, body) if x != symbol and not x.shape:
                proper, moves = not (infinite(low) or infinite(high)), symbol in free_symbols(body)
                if (proper or not moves) and all(is_smooth(p, s) for p in (body, low, high) for s in (x, symbol)):
                    # Leibniz's rule.
                    above, below = (
                        ZERO if infinite(end) else outer(t.Mul((substitute(body, {x: end}), replace(term, body=end))))
                        for end in (high, low)
                    )
                    inside = outer(t.Integral(x, low, high, replace(term, body=body))) if moves else ZERO
                    return above - below + inside
        # A closed form may be differentiated only if it holds all around the point.
        if symbol in self._pinned:
            return None
        return outer.opaque(replace(term, body=self._settled(outer(term.body))))

    def _integral(self, outer: Expressions, term: t.Integral) -> Scalar:
        x = self._variable(outer, term.symbol.shape)
        body = substitute(term.body, {term.symbol: t.Var(x)})
        low, high = (infinite(end) or outer(end) for end in (term.low, term.high))
        if low == high:
            return ZERO
        finite = isinstance(low, Scalar) and isinstance(high, Scalar)
        if outer.sign(outer(term.high) - outer(term.low)) == -1 if finite else low == 1 or high == -1:
            return (
                outer.opaque(term) if x.shape else -self._integral(outer, replace(term, low=term.high, high=term.low))
            )
        ends = [low, high] if x.shape else self._ends(outer, x, low, high, body)
        return sum((self._piece(outer, x, a, b, body) for a, b in pairwise(ends)), ZERO)

    def _ends(self, outer: Expressions, x: Symbol, low: End, high: End, body: Term) -> list[End]:
        """The limits, and between them in order the points where the integrand changes its formula."""
        ends = [low, high]
        # A kink may lie in a branch that is never taken, so nothing is to be learnt from its being defined.
        anywhere = replace(outer.within(Region(x, lambda _: None)), learns=False)
        for kink in _kinks(body):
            if shape_of(kink) or not is_smooth(kink, x) or x not in free_symbols(kink):
                continue
            line = anywhere.linear(anywhere(kink), x)
            if line and line[0] and self.field.nonzero((point := -line[1] / line[0]).denominator):
                signs = [outer.sign(end - point) if isinstance(end, Scalar) else end for end in ends]
                ends[1:] = [
                    new
                    for end, pair in zip(ends[1:], pairwise(signs), strict=True)
                    for new in ((point, end) if pair == (-1, 1) else (end,))
                ]
        return ends

    def _piece(self, outer: Expressions, x: Symbol, low: End, high: End, body: Term) -> Scalar:
        inner = outer.within(Region(x, (lambda _: None) if x.shape else partial(sign_between, outer, x, low, high)))
        rules = Integration(outer, x, low, high, partial(self._require, outer))
        limits = [self.field.term(end) if isinstance(end, Scalar) else _infinity(end) for end in (low, high)]
        total = ZERO
        for fixed, moving in inner.split(inner(body), x):
            parsed = None if x.shape else integrand(inner, x, moving)
            value = rules.of(parsed) if parsed else None
            total += fixed * (self._other(outer, x, limits[0], limits[1], moving) if value is None else value)
        return total

    def _transformed(self, outer: Expressions, x: Symbol, low: Term, high: Term, monomial: Scalar) -> Scalar | None:
        """Go inside a finite sum, as for a mixture; or put x = eᵘ, as for a log-normal density."""
        for place in monomial.numerator.atoms:
            rest = monomial / generator(place)
            match self.field.atoms[place].term:
                case t.Big("sum", t.Over(index, start, stop, None), body) if start and stop and place not in rest.atoms:
                    others = self.field.term(rest)
                    if index not in free_symbols(t.Add((others, low, high))):
                        return self._finite_sum(
                            outer, index, start, stop, t.Integral(x, low, high, t.Mul((body, others)))
                        )
                case t.Apply("exp", (power,)) if t.Apply("log", (t.Var(x),)) in walk(power):
                    if low == t.ZERO and infinite(high) == 1:
                        growth = t.Apply("exp", (t.Var(x),))
                        body = t.Mul((substitute(self.field.term(monomial), {x: growth}), growth))
                        return outer(t.Integral(x, _infinity(-1), high, body))
        return None

    def _other(self, outer: Expressions, x: Symbol, low: Term, high: Term, monomial: Scalar) -> Scalar:
        """The integral of a monomial that is in none of the families."""
        if not x.shape and (value := self._transformed(outer, x, low, high, monomial)) is not None:
            return value
        term = self.field.term(monomial)
        unknown = any(isinstance(part, t.Call) for part in walk(term))
        if x.shape or infinite(low) or infinite(high) or not (unknown and is_smooth(term, x)):
            return self._fall_back(outer, t.Integral(x, low, high, term))
        if isinstance(term, t.Derivative) and term.variable == t.Var(x):
            return outer(substitute(term.body, {x: high})) - outer(substitute(term.body, {x: low}))
        # Measured from one origin, integrals over neighbouring intervals add up.
        above, below = (
            ZERO if end == t.ZERO else self._fall_back(outer, t.Integral(x, t.ZERO, end, term)) for end in (high, low)
        )
        return above - below

    def _series(self, outer: Expressions, index: Symbol, low: Term, body: Term) -> Scalar:
        k = self._variable(outer, domain="integer")
        inner = outer.within(Region(k, lambda _: None))
        # Series over an unknown sequence are comparable once their first terms are peeled off up to a common member.
        members = (
            at for part in walk(body) if isinstance(part, t.Var) for at in part.indices if index in free_symbols(at)
        )
        first = substitute(next(members, t.number(_COMMON_OFFSET)), {index: low})
        offset = whole(substitute(first, dict.fromkeys(free_symbols(first), t.ZERO)))
        peeled = _COMMON_OFFSET - offset if offset is not None and abs(offset) < _COMMON_OFFSET else 0
        total = sum((outer(substitute(body, {index: t.Add((low, t.number(n)))})) for n in range(peeled)), ZERO)
        for fixed, moving in inner.split(inner(substitute(body, {index: t.Add((t.Var(k), low, t.number(peeled)))})), k):
            value = series(outer, k, fixed, moving, partial(self._require, outer))
            total += self._unknown_series(outer, k, fixed, moving) if value is None else value
        return total

    def _unknown_series(self, outer: Expressions, k: Symbol, weight: Scalar, monomial: Scalar) -> Scalar:
        for place in monomial.numerator.atoms:
            match outer.function_of(generator(place)):
                case Function("pow", (base, exponent)) if not outer.moves(base, k):
                    shift = (exponent - outer(t.Var(k))).number
                    if shift is not None and shift > 0 and shift.denominator == 1:
                        weight = weight * outer.power(base, constant(shift))
                        monomial = monomial / generator(place) * outer.power(base, outer(t.Var(k)))
        return weight * self._fall_back(outer, t.Big("sum", t.Over(k, t.ZERO, None), self.field.term(monomial)))

    def limit(self, outer: Expressions, term: t.Limit) -> Scalar | int | None:
        """The limit, or the sign of an infinite one. A whole variable follows a real one."""
        if term.symbol.shape or (term.symbol.domain != "real" and not infinite(term.target)):
            return None
        for depth, power in ((3, 1), (6, 1), (4, 2)):
            h = self.field.stand_in()
            step = t.Var(h) if power == 1 else t.Pow(t.Var(h), t.number(power))
            if direction := infinite(term.target):
                points: list[Term] = [t.Div(t.number(direction), step)]
            else:
                moves: dict[str, list[Term]] = {"above": [step], "below": [t.Neg(step)], "both": [step, t.Neg(step)]}
                points = [t.Add((term.target, move)) for move in moves[term.side]]
            expansion = Expansion(outer, h, depth)
            inner = outer.within(Region(h, expansion.sign))
            try:
                values = [expansion.limit(inner(substitute(term.body, {term.symbol: p}))) for p in points]
            except GiveUp:
                continue
            return values[0] if self._same(values[0], values[-1]) else None
        return None

    def _same(self, a: Scalar | int, b: Scalar | int) -> bool:
        if a == b or not (isinstance(a, Scalar) and isinstance(b, Scalar)):
            return a == b
        return self.field.shown(t.Rel("=", self.field.term(a), self.field.term(b)))

    def _unknown_limit(self, outer: Expressions, term: t.Limit) -> Scalar:
        x = self._variable(outer, term.symbol.shape, term.symbol.domain)
        inner = outer.within(Region(x, lambda _: None))
        body = inner(substitute(term.body, {term.symbol: t.Var(x)}))
        if self._proposals:
            return self._fall_back(outer, replace(term, symbol=x, body=self.field.term(body)))
        total = ZERO
        for fixed, moving in inner.split(body, x):
            part = replace(term, symbol=x, body=self.field.term(moving))
            total += fixed * (self._fall_back(outer, part) if moving.atoms else moving)
        return total


def _infinity(sign: int) -> Term:
    return t.Const("infinity") if sign > 0 else t.Neg(t.Const("infinity"))


def _is_open(given: Term) -> bool:
    if isinstance(given, t.And):
        return all(map(_is_open, given.conditions))
    return isinstance(given, t.Rel) and given.operator in ("<", ">", "!=")
