"""Forms that nobody means, such as x − x."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.names import is_transpose, mention_of, mentions, unbracketed
from ....notation.outline import Part, letters_of
from ....notation.rows import Row, base_of, differential_at, is_derivative
from ....steps import Doubt, Mend
from ..likeness import EQUALS, ONE, ZERO, label, labels, look, signed_terms, size
from ..operands import every_operand, has_names, word_of
from .uses import doubt

_PARTIAL = s.Mark("partial")
_LOGARITHMS = ("log", "ln")


def odd_forms(part: Part) -> Iterator[Doubt]:
    sides = part.sides or (part.node,)
    for place, side in enumerate(sides):
        # A step may write x − x in order to cancel it in the next.
        final = place in (0, len(sides) - 1) or (
            isinstance(part.node, s.Chain) and part.node.relations[place].name != "="
        )
        for node in s.walk(side):
            yield from _half_derivative(node)
            yield from _relation_for_sign(node)
            yield from _upturned_binomial(node)
            yield from _complement_of_logarithm(node)
        if final and ZERO not in sides and ONE not in sides:
            yield from _cancelling(side)
    yield from _loose_differential(part)
    yield from _untransposed(part.node)
    yield from _doubled_logarithm(sides)
    if isinstance(part.node, s.Chain) and part.node.relations[0].name == "=":
        yield from _own_complement(*sides[:2])


def _half_derivative(node: s.Node) -> Iterator[Doubt]:
    if not isinstance(node, s.Frac):
        return
    top, bottom = (list(map(base_of, Row.of(one).factors)) for one in (node.numerator, node.denominator))
    has = [_PARTIAL in s.walk(one) for one in (node.numerator, node.denominator)]
    subscripted = any(isinstance(one, s.Scripts) and one.base == _PARTIAL and one.sub for one in s.walk(node))
    if has[0] != has[1] and not subscripted and _PARTIAL in (top[0], bottom[0]) and len(top if has[1] else bottom) < 3:
        bare = node.numerator if has[1] else node.denominator
        if has_names(bare) and not any(isinstance(one, s.Frac) for one in s.walk(bare)):
            message = rf"this derivative has no $\partial$ before ${spell(bare)}$"
            mend = Mend(bare.start, bare.start, r"\partial ", r"with $\partial$ here")
            yield Doubt("odd-form", message, bare.start, bare.end, mend=mend)


def _cancelling(node: s.Node) -> Iterator[Doubt]:
    inner = s.children(node)
    if isinstance(node, s.Product) and sum(isinstance(one, s.Frac) for one in inner) > 1:
        inner = tuple(one for one in inner if not isinstance(one, s.Frac))  # it is being multiplied by 1
    for child in inner:
        yield from _cancelling(child)
    match node:
        case s.Sum((s.Operator(""), s.Operator("-")), (first, second)) if look(first) == look(second):
            if has_names(first) and not (isinstance(first, s.Product) and letters_of(first.factors)):  # a hyphen
                yield doubt("odd-form", f"${spell(first)}$ is taken from itself", second)
        case s.Frac(first, second) if look(first) == look(second) and not is_derivative(node):
            if size(first) > 2 and has_names(first):
                yield doubt("odd-form", f"${spell(first)}$ is divided by itself", second)
        case s.Product(_, signs) if [sign.name for sign in signs].count("/") == 1:
            row, bar = Row.of(node), [sign.name for sign in signs].index("/") + 1
            first, second = row.part(0, bar), row.part(bar)
            if look(first) == look(second) and size(first) > 2 and has_names(first):
                yield doubt("odd-form", f"${spell(first)}$ is divided by itself", second)


def _relation_for_sign(node: s.Node) -> Iterator[Doubt]:
    """The keys of + and − are that of = and the one beside it."""
    match node:
        case s.Scripts(s.Brackets("(", body), None, s.Number("2")) | s.Root(body):
            inner = [body]
        case s.Sum(_, terms) if len(terms) > 1:
            inner = [term.body for term in terms if isinstance(term, s.Brackets) and term.left == "("]
        case _:
            return
    for one in inner:
        if isinstance(one, s.Chain) and one.relations == (EQUALS,) and all(map(has_names, one.sides)):
            yield doubt("odd-form", "an equation stands where a quantity belongs", one.relations[0])


def _upturned_binomial(node: s.Node) -> Iterator[Doubt]:
    match node:
        case s.Binom(s.Letter("i" | "j" | "k" | "x") as chosen, s.Letter("n") as count):
            yield doubt("odd-form", "this binomial coefficient looks upside down", node, s.Binom(count, chosen))


def _loose_differential(part: Part) -> Iterator[Doubt]:
    """A dx that closes no integral, and has no other differential to balance it."""
    if len(part.sides) < 2:
        return
    if any(word_of(node) in ("d", "partial", r"\delta", r"\Delta") for node in s.walk(part.sides[0])):
        return
    for side in part.sides[1:]:
        if any(word_of(node) in ("int", "iint", "iiint", "oint") for node in s.walk(side)):
            continue
        row = Row.of(side)
        closed = len(row) > 3 and differential_at(row, len(row) - 2) and row.brackets(len(row) - 3)
        if closed and labels(row.factors[-1]) <= labels(row.factors[-3]):
            yield doubt("odd-form", "this differential closes no integral", row.part(len(row) - 2))


def _doubled_logarithm(sides: tuple[s.Node, ...]) -> Iterator[Doubt]:
    """A logarithm of a logarithm, where the side before has none; outside a bound it is seldom meant."""
    found = [list(_inner_logarithms(side)) for side in sides]
    for before, ours in pairwise(found):
        if ours and not before:
            yield doubt("odd-form", "the logarithm is taken twice here", ours[0])


def _inner_logarithms(side: s.Node) -> Iterator[s.Node]:
    for node in s.walk(side):
        for first, second in pairwise(node.factors if isinstance(node, s.Product) else ()):
            if word_of(first) in _LOGARITHMS:
                row = Row.of(node)
                at = next(place for place, one in enumerate(row.factors) if one is second)
                terms = [term for _, term in signed_terms(unbracketed(second))]
                if word_of(second) in _LOGARITHMS:
                    if row.brackets(at + 1) and size(row.factors[at + 1]) > 2:
                        yield first
                elif len(terms) > 1 and all(word_of(Row.of(term).factors[0]) in _LOGARITHMS for term in terms):
                    yield first


def _own_complement(left: s.Node, right: s.Node) -> Iterator[Doubt]:
    """p = 1 − p asks where two chances are even, but p₂ = 1 − p₂ has its own number for another."""
    mention = mention_of(left)
    match right:
        case s.Sum((s.Operator(""), s.Operator("-")), (s.Number("1"), other)) if look(other) == look(left):
            if mention and any(isinstance(index, s.Number) for index in mention.indices):
                yield doubt("odd-form", f"${spell(left)}$ is said to be its own complement", other)


def _untransposed(whole: s.Node) -> Iterator[Doubt]:
    """The v A v of a formula that has uᵀ A v too."""
    rows = [node.factors for node in s.walk(whole) if isinstance(node, s.Product)]
    triples = [one for row in rows for one in zip(row, row[1:], row[2:], strict=False) if all(map(mention_of, one))]
    forms = {
        (word_of(first), look(middle))
        for first, middle, _ in triples
        if isinstance(first, s.Scripts) and is_transpose(first.sup)
    }
    for first, middle, last in triples:
        plain = not (isinstance(first, s.Scripts) and is_transpose(first.sup))
        if plain and look(first) == look(last) and (word_of(first), look(middle)) in forms:
            yield doubt("odd-form", f"this quadratic form has no transpose on ${spell(first)}$", first)


def _complement_of_logarithm(node: s.Node) -> Iterator[Doubt]:
    """The 1 − log p that closes a term, where the term before it has log p: that is log(1 − p)."""
    for before, term in pairwise(node.terms if isinstance(node, s.Sum) else ()):
        match unbracketed(Row.of(term).factors[-1]):
            case s.Sum((s.Operator(""), s.Operator("-")), (s.Number("1"), taken)) as whole if whole is not term:
                logged = [_logged(one) for one in (taken, before)]
                if word_of(Row.of(taken).factors[0]) in _LOGARITHMS and logged[0] & logged[1]:
                    yield doubt("odd-form", "the logarithm may belong round this whole difference", whole)


def _logged(node: s.Node) -> set[str]:
    """The first name under each logarithm."""
    logarithms = (one for one in every_operand(node, frozenset()) if word_of(one.head) in _LOGARITHMS)
    return {label(name) for one in logarithms for name in mentions(one.body)[:1]}
