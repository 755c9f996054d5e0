"""A product as a row of factors, and what their form alone says: brackets, differentials, big operators."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..latex import syntax as s
from ..record import record
from .names import Name, items_of, mention_of, mentions

GOALS = {"minimize": "min", "minimise": "min", "maximize": "max", "maximise": "max"}
EXTREMA = {"max": "max", "min": "min", "sup": "max", "inf": "min", "argmax": "argmax", "argmin": "argmin"}


_NO_SIGN = s.Operator("")


@record
class Row:
    """A product's factors, and the sign before each."""

    factors: tuple[s.Node, ...]
    signs: tuple[s.Operator, ...]

    @staticmethod
    def of(node: s.Node) -> Row:
        if isinstance(node, s.Product):
            return Row(node.factors, (_NO_SIGN, *node.operators))
        return Row((node,), (_NO_SIGN,))

    def __len__(self) -> int:
        return len(self.factors)

    def part(self, start: int, end: int | None = None) -> s.Node:
        factors = self.factors[start:end]
        if len(factors) == 1:
            return factors[0]
        return s.Product(factors, self.signs[start + 1 : end], start=factors[0].start, end=factors[-1].end)

    def beside(self, place: int) -> bool:
        """Whether there is a factor here with no sign before it."""
        return place < len(self.factors) and not self.signs[place].name.strip()

    def brackets(self, place: int) -> s.Brackets | None:
        return _peeled(self.factors[place]) if self.beside(place) else None


def enclosed(node: s.Sum, first: int, place: int, end: int, tail: int = 0, pair: str = "()") -> s.Sum:
    """With the brackets that an operator lacks. It stands at this place of term `first`, and they reach up to term
    `end`, less the last `tail` factors: the dx of ∫ x + 1 dx."""
    opening, closing = Row.of(node.terms[first]), Row.of(node.terms[end - 1])
    cut, blank = len(closing) - tail, s.Operator("")
    terms = (opening.part(place + 1), *node.terms[first + 1 : end - 1], closing.part(0, cut))
    start, stop = terms[0].start, terms[-1].end
    inside = s.Sum((blank, *node.signs[first + 1 : end]), terms, start=start, end=stop)
    body = s.Brackets(pair[0], inside, pair[1], start=start, end=stop)
    factors = (*opening.factors[: place + 1], body, *closing.factors[cut:])
    whole = Row(factors, (*opening.signs[: place + 2], *[blank] * tail)).part(0)
    signs = (*node.signs[: first + 1], *node.signs[end:])
    return replace(node, signs=signs, terms=(*node.terms[:first], whole, *node.terms[end:]))


def base_of(node: s.Node) -> s.Node:
    return node.base if isinstance(node, s.Scripts) else node


def peel(node: s.Node) -> tuple[s.Brackets | None, Callable[[s.Node], s.Node]]:
    """The brackets of `(x)^2`, and the way to put something else under the same scripts."""
    if isinstance(node, s.Scripts):
        inner, wrap = peel(node.base)
        return inner, lambda core: replace(node, base=wrap(core))
    if isinstance(node, s.Postfix):
        inner, wrap = peel(node.operand)
        return inner, lambda core: replace(node, operand=wrap(core))
    return _peeled(node), lambda core: core


def _peeled(node: s.Node) -> s.Brackets | None:
    while isinstance(node, (s.Scripts, s.Postfix)):
        node = node.base if isinstance(node, s.Scripts) else node.operand
    return node if isinstance(node, s.Brackets) and node.left + node.right in ("()", "[]", "{}") else None


def is_differential(node: s.Node) -> bool:
    base = base_of(node)
    if isinstance(node, s.Scripts) and (node.sub or node.primes):
        return False
    if isinstance(base, s.Letter):
        return base.name == "d" and base.font in ("", "rm") and not base.hint
    return isinstance(base, s.Mark) and base.name == "partial"


def is_derivative(node: s.Node) -> bool:
    if not isinstance(node, s.Frac) or not isinstance(node.denominator, s.Product):
        return False
    return is_differential(node.denominator.factors[0]) and is_differential(Row.of(node.numerator).factors[0])


def extremum(node: s.Node) -> str | None:
    base = base_of(node)
    return EXTREMA.get(base.text) or GOALS.get(base.text.lower()) if isinstance(base, s.Word) else None


def bound_letters(node: s.Node) -> set[Name]:
    """The letters that a big operator may bind."""
    sub = node.sub if isinstance(node, s.Scripts) else None
    first = items_of(sub)[0] if sub else None
    sides = first.sides[:2] if isinstance(first, s.Chain) and first.relations[0].name in ("<", "<=") else None
    nodes = sides or ((first.sides[0],) if isinstance(first, s.Chain) else items_of(sub) if sub else ())
    return {mention.name for part in nodes for mention in mentions(part)}


def sum_reach(node: s.Sum, first: int, is_bound: Callable[[Name], bool] = lambda _: False) -> tuple[int, int] | None:
    """For Σᵢ aᵢ + bᵢ: the place of the Σ in term `first`, and the end of the later terms that have its index."""
    row = Row.of(node.terms[first])
    place = next((place for place, one in enumerate(row.factors[:-1]) if base_of(one) == s.Mark("sum")), None)
    if place is None or (place and isinstance(row.factors[place - 1], s.Word)):
        return None
    letters = {name for name in bound_letters(row.factors[place]) if not is_bound(name)}
    end = first + 1
    for later, term in enumerate(node.terms[first + 1 :], first + 1):
        if any(base_of(part) in (s.Mark("sum"), s.Mark("prod")) or extremum(part) for part in s.walk(term)):
            break
        end = later + 1 if any(mention.name in letters for mention in mentions(term)) else end
    return (place, end) if end > first + 1 else None


def differential_at(row: Row, place: int) -> bool:
    """Whether `dx` stands here."""
    factor = row.factors[place]
    return is_differential(factor) and row.beside(place + 1) and mention_of(row.factors[place + 1]) is not None


def end_of_integral(row: Row, place: int) -> int | None:
    """Just after the differential that closes the integral; None if it has none, or has it first."""
    depth = 0
    for end in range(place, len(row)):
        base = base_of(row.factors[end])
        depth += {"int": 1, "oint": 1, "iint": 2, "iiint": 3}.get(base.name, 0) if isinstance(base, s.Mark) else 0
        if differential_at(row, end):
            depth -= 1
            more = end + 2 < len(row) and differential_at(row, end + 2)
            if end == place + 1 and row.beside(end + 2) and not more:
                return None
            if depth <= 0 and not (
                more and place == 0 and not any(isinstance(base_of(f), s.Mark) for f in row.factors[1:end])
            ):
                return end + 2
    return None


def is_open_integral(node: s.Node) -> bool:
    """Whether a term begins an integral whose differential comes in a later term."""
    row = Row.of(node)
    for place, factor in enumerate(row.factors):
        if base_of(factor) == s.Mark("int") and end_of_integral(row, place) is None:
            return integrand_and_variable(Row.of(row.part(place))) is None
    return False


def with_differentials(row: Row) -> Row:
    """In ∫ −f dx the sign takes in all that follows it, but the differential belongs to the integral."""
    last = row.factors[-1]
    if not isinstance(last, s.Sum) or len(last.terms) != 1 or s.Mark("int") not in map(base_of, row.factors):
        return row
    inner = Row.of(last.terms[0])
    end = len(inner)
    while end > 2 and differential_at(inner, end - 2):
        end -= 2
    if s.Mark("int") in map(base_of, inner.factors):
        return row
    signed = replace(last, terms=(inner.part(0, end),))
    return Row((*row.factors[:-1], signed, *inner.factors[end:]), (*row.signs, *inner.signs[end:]))


def closes_integral(node: s.Node) -> bool:
    row = Row.of(node)
    signs = any(base_of(factor) == s.Mark("int") for factor in row.factors)
    return len(row) > 2 and differential_at(row, len(row) - 2) and not signs


def integrand_and_variable(row: Row) -> tuple[s.Node, s.Node] | None:
    """The integrand and the variable: the differential comes last, first, or in a numerator."""
    if len(row) >= 3 and differential_at(row, len(row) - 2):
        return row.part(1, len(row) - 2) if len(row) > 3 else s.Number("1"), row.factors[-1]
    if len(row) > 3 and differential_at(row, 1):
        return row.part(3), row.factors[2]
    last = row.factors[-1]
    if isinstance(last, s.Frac) and len(top := Row.of(last.numerator)) >= 2 and differential_at(top, len(top) - 2):
        bare = replace(last, numerator=top.part(0, len(top) - 2) if len(top) > 2 else s.Number("1"))
        return replace(row, factors=(*row.factors[:-1], bare)).part(1), top.factors[-1]
    return None
