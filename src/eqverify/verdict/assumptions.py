"""The conditions under which a claim's sides are defined, for the reader of a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeGuard

from ..core import terms as t
from ..core.chance import Density, Values
from ..core.densities import is_made_of_densities
from ..core.functions import FUNCTIONS, apply
from ..core.printing import to_latex
from ..core.printing.symbols import unused_letter, visible
from ..core.problem import Problem
from ..core.shapes import dimensions, shape_of
from ..core.sizes import whole
from ..core.terms import Term
from ..core.tree import children, for_all, free_symbols, opened, root_variable, substitute, walk
from ..record import record

_Gap = frozenset[tuple[Term, Fraction]]
"""A sum of terms with their signs, in no order: 1 − p is the gap of both p < 1 and 1 − p > 0."""


def _gap(*signed: tuple[Term, int]) -> _Gap:
    found: dict[Term, Fraction] = {}
    pending = list(signed)
    while pending:
        match pending.pop():
            case t.Add(terms), sign:
                pending += [(part, sign) for part in terms]
            case t.Neg(operand), sign:
                pending.append((operand, -sign))
            case t.Num(value), sign:
                found[t.ONE] = found.get(t.ONE, Fraction(0)) + sign * value
            case part, sign:
                found[part] = found.get(part, Fraction(0)) + sign
    return frozenset(item for item in found.items() if item[1])


@record
class _Known:
    """What some conditions show by their form alone."""

    signs: dict[_Gap, int]
    nonzero: set[_Gap]
    definite: set[Term]

    @staticmethod
    def of(conditions: Iterable[Term]) -> _Known:
        known = _Known({}, set(), set())
        pending = list(conditions)
        while pending:
            match opened(pending.pop())[1]:
                case t.And(parts):
                    pending += parts
                case t.Definite(matrix, True):
                    known.definite.add(matrix)
                case t.Rel("!=", left, right) if not shape_of(left):
                    known.nonzero.update((_gap((left, 1), (right, -1)), _gap((left, -1), (right, 1))))
                case t.Rel("<" | "<=" | ">" | ">=" as operator, left, right):
                    sign = 1 if operator[0] == ">" else -1
                    gap = _gap((left, sign), (right, -sign))
                    known.signs[gap] = max(known.signs.get(gap, 0), 1 if "=" in operator else 2)
        return known

    def sign(self, term: Term) -> int:
        """2 if the term is seen to be positive, 1 if not negative, else 0."""
        gap = _gap((term, 1))
        sign = self.signs.get(gap, 0)
        sign = sign if sign == 2 else max(sign, self._sign_by_form(term))
        return 2 if sign and gap in self.nonzero else sign

    def _sign_by_form(self, term: Term) -> int:
        match term:
            case t.Num(value):
                return 2 if value > 0 else int(value == 0)
            case t.Const("e" | "pi") | t.Apply("exp" | "cosh" | "sigmoid" | "softplus" | "softmax" | "factorial"):
                return 2
            case t.Var(symbol):
                return 2 * (symbol.domain == "size")
            case t.Apply("det", (matrix,)):
                return 2 * (matrix in self.definite)
            case t.Apply("sqrt" | "abs" | "norm", (inner,)):
                return max(1, self.sign(inner))
            case t.Named(_, inner) | t.Entry(inner) | t.Big("sum" | "prod", t.Over(_, t.ONE, t.Var(), None), inner):
                return self.sign(inner)
            case t.Add(parts):
                signs = [self.sign(part) for part in parts]
                return max(signs) if min(signs) else 0
            case t.Mul(parts):
                return min(map(self.sign, parts))
            case t.Div(top, bottom):
                return self.sign(top) if self.sign(bottom) else 0
            case t.Pow(base, exponent):
                power = whole(exponent) if isinstance(exponent, t.Num | t.Neg) else None
                if _needs_positive_base(exponent):
                    return 2
                return max(self.sign(base), int(power is not None and power % 2 == 0))
        return 0

    def shows(self, condition: Term) -> bool:
        match condition:
            case t.Rel("!=", value, t.ZERO):
                return _gap((value, 1)) in self.nonzero or self.sign(value) == 2 or self.sign(t.Neg(value)) == 2
            case t.Rel(">" | ">=" as operator, value, t.ZERO):
                return self.sign(value) > (operator == ">")
        return False

    def reduced(self, condition: Term) -> list[Term]:
        """The same condition in its simplest parts: 2πσ² ≠ 0 is σ ≠ 0."""
        match condition:
            case t.Definite(t.Mul((t.Num(value), matrix)), strict) if value > 0:
                return [t.Definite(matrix, strict)]
            case t.Rel("!=", value, t.ZERO) if not shape_of(value):
                parts = [t.Rel("!=", part, t.ZERO) for part in _vanishing_with(value)]
                parts = [t.Rel(">", value.arguments[0], t.ZERO)] if _is_root(value) else parts
            case t.Rel(">" | ">=" as operator, value, t.ZERO):
                rest = [part for part in _signed_as(value, strict=operator == ">") if self.sign(part) < 2]
                parts = [t.Rel(operator, rest[0], t.ZERO)] if len(rest) == 1 else [condition]
            case _:
                return [condition]
        return [one for part in parts for one in ([part] if part == condition else self.reduced(part))]


def _needs_positive_base(exponent: Term) -> bool:
    return any(symbol.domain not in ("integer", "size") for symbol in free_symbols(exponent))


def _is_root(term: Term) -> TypeGuard[t.Apply]:
    return isinstance(term, t.Apply) and term.function == "sqrt"


def _vanishing_with(term: Term) -> Sequence[Term]:
    """Terms of which one is 0 exactly if this is."""
    match term:
        case t.Mul(parts):
            return parts
        case t.Neg(inner) | t.Div(inner) | t.Apply("abs", (inner,)) | t.Pow(inner, t.Num()):
            return (inner,)
    return (term,)


def _signed_as(term: Term, *, strict: bool) -> Sequence[Term]:
    """Terms whose product has this one's sign."""
    if isinstance(term, t.Mul) or (strict and (isinstance(term, t.Div) or _is_root(term))):
        return children(term)
    return (term,)


def _conditions(term: Term, smooth: bool) -> Iterator[Term]:
    match term:
        case t.Div(_, bottom):
            yield t.Rel("!=", bottom, t.ZERO)
        case t.Pow(base, exponent):
            power = whole(exponent)
            if power is not None and power < 0:
                yield t.Rel("!=", base, t.ZERO)
            elif _needs_positive_base(exponent):
                yield t.Rel(">", base, t.ZERO)
        case t.Inverse(matrix):
            yield t.Rel("!=", apply("det", matrix), t.ZERO)
        case t.Apply(name, arguments) if domain := FUNCTIONS[name].domain:
            yield domain(*arguments)
        case t.Derivative(body, variable) if smooth:
            symbol = root_variable(variable).symbol
            for part in walk(body):
                if isinstance(part, t.Apply) and symbol in free_symbols(part):
                    yield from _kinks(part)


def _kinks(term: t.Apply) -> Iterator[Term]:
    match term:
        case t.Apply("abs" | "sign" | "relu" | "sqrt", (inner,)) | t.Apply("pnorm", (inner, t.ONE)):
            yield t.Rel("!=", inner, t.ZERO)
        case t.Apply("max" | "min", (first, second)):
            yield t.Rel("!=", second, first) if isinstance(first, t.Num) else t.Rel("!=", first, second)


def essential(conditions: Iterable[Term], givens: Sequence[Term] = ()) -> list[Term]:
    """The conditions in their simplest parts, without those that the givens or the others show by their form."""
    stated = _Known.of(givens)
    parts = dict.fromkeys(part for one in dict.fromkeys(conditions) for part in stated.reduced(one))
    kept = [part for part in parts if free_symbols(part) and part not in givens and not stated.shows(part)]
    for place, part in enumerate(kept):
        if isinstance(part, t.Rel) and part.operator == ">=" and replace(part, operator="!=") in kept:
            kept[place] = replace(part, operator=">")
    kept = list(dict.fromkeys(kept))
    for part in sorted(kept, key=lambda one: -sum(1 for _ in walk(one))) if len(kept) > 1 else ():
        if _Known.of([*givens, *(other for other in kept if other != part)]).shows(part):
            kept.remove(part)
    return kept


def conditions_of(term: Term, *, smooth: bool = True) -> list[Term]:
    """What the parts of the term need, to be defined and, if `smooth`, to have their derivatives."""
    return [_entry_by_entry(condition) for part in walk(term) for condition in _conditions(part, smooth)]


def _entry_by_entry(condition: Term) -> Term:
    """An array that is divided by, or has a kink at 0, needs every entry to differ: 𝐳 ≠ 0 would say that one does."""
    if not isinstance(condition, t.Rel) or condition.operator != "!=" or not shape_of(condition.left):
        return condition
    sizes = [size for size in dimensions(condition.left) if size != t.ONE]
    taken = {symbol.name for symbol in visible(condition)}
    overs = []
    for size in sizes:
        index = t.Symbol(unused_letter(t.Symbol("", domain="integer"), taken), domain="integer")
        taken.add(index.name)
        overs.append(t.Over(index, t.ONE, size))
    place = tuple(t.Var(over.symbol) for over in overs)
    left, right = (t.Entry(side, place, (1,) * len(place)) if shape_of(side) else side for side in children(condition))
    return for_all(overs, t.Rel("!=", left, right))


def domain(term: Term) -> list[Term]:
    """Conditions that hold wherever the term is defined, each for all values of the indices that bind it."""
    seen: dict[Term, list[Term]] = {}

    def needed(part: Term) -> list[Term]:
        if part not in seen:
            match part:
                case t.Big(_, over, body) | t.Stack(over, body):
                    inside = essential(needed(body))
                    found = [t.ForAll(over, one) if over.symbol in free_symbols(one) else one for one in inside]
                case t.At(body, symbol, value):
                    found = [substitute(one, {symbol: value}) for one in needed(body)]
                case t.Cases() | t.Integral() | t.Limit() | t.Optimum() | t.Recur() | t.Lambda():
                    found = []
                case _:
                    found = [*_conditions(part, False), *(one for child in children(part) for one in needed(child))]
            seen[part] = list(dict.fromkeys(found))
        return seen[part]

    return essential(needed(term))


def assumptions(problem: Problem, relied_on: tuple[Term, ...] = (), *, refuted: bool = False) -> tuple[str, ...]:
    """The givens, then the conditions of being defined that neither go without saying nor follow from the rest.

    A counterexample may lie where pieces join, if the derivative exists there all the same. So those are not excluded.
    """
    needed = essential([*conditions_of(problem.claim, smooth=not refuted), *relied_on], problem.givens)
    stated = [given for given in problem.givens if not (isinstance(given, Values) and given.of_events)]
    positive, others = _of_densities(needed)
    return tuple(dict.fromkeys(map(to_latex, (*stated, *dual_units(problem.claim), *positive, *others))))


def _of_densities(conditions: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    """That distributions are positive, said once for each; and the conditions which that does not settle."""
    settled = [
        one for one in conditions if isinstance(one, t.Rel) and is_made_of_densities(one.left) and one.right == t.ZERO
    ]
    densities = [part for part in walk(*settled) if isinstance(part, Density)]
    names = [replace(part, outcomes=(), given=(), parameters=part.parameters[: part.below]) for part in densities]
    return [t.Rel(">", name, t.ZERO) for name in names], [one for one in conditions if one not in settled]


def dual_units(term: Term) -> list[Term]:
    """That ε² = 0, for each dual unit."""
    return [t.Rel("=", t.Pow(t.Var(one), t.TWO), t.ZERO) for one in free_symbols(term) if one.domain == "dual"]
