"""A derivative that is taken by another variable than its place calls for."""

from __future__ import annotations

from collections.abc import Iterator

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.names import Mention, mention_of, mentions, unbracketed
from ....notation.outline import Part
from ....notation.rows import Row, is_derivative
from ....steps import Doubt
from ..likeness import label, look, signed_terms
from ..operands import operands, word_of
from .uses import doubt, letters


def misplaced_derivatives(part: Part) -> Iterator[Doubt]:
    if isinstance(part.node, s.Chain) and part.node.relations[0].name in ("=", ":=", "gets"):
        yield from _chain_rule(*part.sides[:2])
        yield from _descent(*part.sides[:2])


def _quotient(node: s.Node) -> tuple[s.Node, s.Node] | None:
    """The y and the x of ∂y/∂x."""
    if not isinstance(node, s.Frac) or not is_derivative(node):
        return None
    top, bottom = Row.of(node.numerator), Row.of(node.denominator)
    return (top.part(1), bottom.part(1)) if len(top) > 1 and len(bottom) == 2 and mention_of(bottom.part(1)) else None


def _same(ours: s.Node, theirs: s.Node) -> bool:
    one, other = mention_of(ours), mention_of(theirs)
    if one is None or other is None:
        return look(ours) == look(theirs)
    return label(one) == label(other) and [*map(look, one.indices)] == [*map(look, other.indices)]


def _chain_rule(left: s.Node, right: s.Node) -> Iterator[Doubt]:
    """In ∂z/∂x = ∂z/∂y ∂y/∂x all but z and x cancel."""
    whole = _quotient(left)
    for _, term in signed_terms(right) if whole else ():
        found = [_quotient(unbracketed(one)) for one in Row.of(term).factors if word_of(one) != "sum"]
        links = [one for one in found if one]
        if whole is None or len(links) < max(len(found), 2):
            continue
        tops = [top for top, _ in links if not any(_same(top, bottom) for _, bottom in links)]
        bottoms = [bottom for _, bottom in links if not any(_same(top, bottom) for top, _ in links)]
        if len(bottoms) == 1 and not _same(bottoms[0], whole[1]):
            message = f"this chain rule ends at ${spell(bottoms[0])}$, and should end at ${spell(whole[1])}$"
            yield doubt("misplaced-derivative", message, bottoms[0], whole[1])
        tops = [one for one in tops if not _same(one, whole[0])]
        bottoms = [one for one in bottoms if not _same(one, whole[1])]
        if len(tops) == len(bottoms) == 1 and _is_sibling(mention_of(tops[0]), mention_of(bottoms[0])):
            message = f"in this chain rule ${spell(tops[0])}$ does not cancel against ${spell(bottoms[0])}$"
            yield doubt("misplaced-derivative", message, tops[0], bottoms[0])


def _is_sibling(one: Mention | None, other: Mention | None) -> bool:
    """Two letters may name one thing, as a and σ do. Two members of a family do not."""
    return bool(one and other and label(one) == label(other) and len(one.indices) == len(other.indices))


def _descent(left: s.Node, right: s.Node) -> Iterator[Doubt]:
    """In w ← w − η ∂L/∂w the three are one parameter."""
    terms = [term for _, term in signed_terms(right)]
    slopes = [one for one in operands(Row.of(terms[-1]), frozenset()) if one.kind == "derivative"]
    if len(terms) != 2 or len(slopes) != 1 or len(slopes[0].variables) != 1:
        return
    places = (left, terms[0], slopes[0].variables[0])
    names = [_parameter(one) for one in map(mention_of, places) if one]
    if len(names) < 3 or len(set(names)) != 2 or len({bool(numbers) for _, numbers in names}) > 1:
        return
    odd = next(at for at, name in enumerate(names) if names.count(name) == 1)
    # A momentum moves along the slope in the position, and θ may gather all the parameters.
    uses = sum(_parameter(one)[0] == names[2][0] for one in mentions(terms[-1]))
    coupled = names[0][0] != names[2][0] and (uses > 1 or names[2][0] in {*letters(slopes[0].body), r"\theta"})
    if odd and not (odd == 2 and coupled):
        message = f"this step of descent is about ${spell(places[odd - 1])}$, but has ${spell(places[odd])}$ here"
        yield doubt("misplaced-derivative", message, places[odd])


def _parameter(mention: Mention) -> tuple[str, tuple[str, ...]]:
    """Its letter and its numbered subscripts, without the count of steps."""
    return mention.name.letter.lower(), tuple(one.digits for one in mention.below if isinstance(one, s.Number))
