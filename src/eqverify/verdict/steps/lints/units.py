"""Quantities of different kinds that are added or said to be equal: a chance and the logarithm of one, or a variance
and a standard deviation."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import SIZE_LETTERS
from ....notation.names import literal_of, mention_of, unbracketed
from ....notation.outline import Part, letters_of
from ....notation.rows import Row
from ....steps import Doubt
from ..likeness import labels, signed_terms
from ..operands import Operand, bracketed, operands, word_of
from .uses import doubt

_CHANCES = frozenset({"p", "q", "P", "Pr"})
_SPREADS = {"var": 2, "cov": 2, "sd": 1, "se": 1, "std": 1}
_COUNTS = SIZE_LETTERS | frozenset("kpT")


def mixed_units(part: Part) -> Iterator[Doubt]:
    chain = part.node
    if not isinstance(chain, s.Chain) or any(sign.name not in ("=", ":=", "approx") for sign in chain.relations):
        return
    sides = [bracketed(side) for side in chain.sides]
    sums = (node.terms for side in sides for node in s.walk(side) if isinstance(node, s.Sum) and node is not side)
    for terms in ([term for side in sides for _, term in signed_terms(side)], *sums):
        kinds = {_is_logarithm(term): term for term in reversed(terms)}
        if True in kinds and False in kinds:
            yield doubt("mixed-units", "this is a probability, and another term is a log-probability", kinds[False])
    if (degree := _spread(chain.sides[0])) is not None:
        for side in chain.sides[1:]:
            if {degree, _degree(side)} == {1, 2}:
                lost = "a square or a root is lost or extra"
                yield doubt("mixed-units", f"this is not in the units of ${spell(chain.sides[0])}$: {lost}", side)
                return


def _is_logarithm(node: s.Node) -> bool | None:
    """Whether it is made of logarithms of chances, or of chances; None if of neither."""
    node = unbracketed(node)
    if isinstance(node, s.Sum):
        kinds = {_is_logarithm(term) for term in node.terms}
        return kinds.pop() if len(kinds) == 1 else None
    found: list[bool | None] = []
    for one in operands(Row.of(node), frozenset()):
        if one.kind in ("sum", "prod", "integral", "mean"):
            found.append(_is_logarithm(one.body))
        elif one.kind == "call" and word_of(one.head) in ("log", "ln"):
            found.append(True if _is_logarithm(one.body) is False else None)
        elif one.kind == "call" and word_of(one.head) in _CHANCES and not labels(one.body) & {"log"}:
            found.append(False)
        elif not isinstance(one.head, s.Frac) or not labels(one.head) <= _COUNTS:
            found.append(None)
    return None if None in found or not found else any(found)


def _spread(node: s.Node) -> Fraction | None:
    """The power of the data's unit that a measure of spread has: 1 for σ or SE(b), and 2 for σ² or Var(X)."""
    row = Row.of(node)
    if mention := mention_of(node):
        power = literal_of(mention.power) if mention.power else 1
        named = mention.name.letter == r"\sigma" or (mention.name.letter == "s" and power == 2)
        single = len(mention.indices) < 2 and len(mention.name.sub) < 2 and not mention.name.bold  # σᵢⱼ is a covariance
        own = _SPREADS.get(mention.name.letter.lower(), 1 if named and single else None)
        return Fraction(own * power) if own and power else None
    if len(row) > 1 and isinstance(row.factors[-1], s.Brackets):
        word = letters_of(row.factors[:-1]) or (word_of(row.factors[0]) if len(row) == 2 else "")
        return Fraction(_SPREADS[word.lower()]) if word.lower() in _SPREADS else None
    return None


def _degree(node: s.Node) -> Fraction | None:
    """The same for anything made of spreads, counts and deviations from a mean."""
    node = unbracketed(node)
    if (own := _spread(node)) is not None:
        return own
    match node:
        case s.Number():
            return Fraction(0)
        case s.Sum(_, (_, centre)) if node.signs[1].name == "-" and _is_centre(centre):
            return Fraction(1)
        case s.Sum(_, terms):
            degrees = set(map(_degree, terms))
            return degrees.pop() if len(degrees) == 1 else None
        case s.Frac(top, bottom):
            above, below = _degree(top), _degree(bottom)
            return above if below == 0 else None
        case s.Root(body, None):
            return inner / 2 if (inner := _degree(body)) is not None else None
        case s.Scripts(s.Brackets("(" | "[", body), None, s.Node() as power) if times := literal_of(power):
            return inner * times if (inner := _degree(body)) is not None else None
        case s.Product():
            return _product_degree(list(operands(Row.of(node), frozenset())), Row.of(node))
    mention = mention_of(node)
    return Fraction(0) if mention and mention.name.letter in _COUNTS else None


def _product_degree(factors: list[Operand], row: Row) -> Fraction | None:
    total = Fraction(0)
    for one in factors:
        inner = one.body if one.kind in ("sum", "mean") and not one.closing else row.part(one.start, one.end)
        degree = _degree(inner) if one.kind in ("sum", "mean", "plain") and not one.closing else _spread(inner)
        if degree is None or (one.divides and degree):
            return None
        total += degree
    return total


def _is_centre(node: s.Node) -> bool:
    mention = mention_of(node)
    return bool(mention and not mention.power and (mention.name.letter == r"\mu" or "bar" in mention.name.accents))
