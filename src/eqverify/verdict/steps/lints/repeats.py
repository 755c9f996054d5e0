"""Two places that should differ and do not: the limits of an integral, two cases, a state and the one before it."""

from __future__ import annotations

from collections.abc import Iterator

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import ORDERS
from ....notation.names import Mention, is_transpose, mention_of, mentions, offset_of
from ....notation.outline import Part
from ....steps import Doubt
from ..likeness import TWO, ZERO, label, look, signed_terms, size
from .uses import doubt, has_dots, usage


def repeats(part: Part) -> Iterator[Doubt]:
    for node in s.walk(part.node):
        yield from _in_pair(node, part)
    if len(part.sides) == 2:
        yield from (found for side in part.sides for found in _term_twice(side))
    if isinstance(part.node, s.Chain) and part.node.relations[0].name in ("=", ":="):
        yield from _own_predecessor(*part.sides[:2])


def _in_pair(node: s.Node, part: Part) -> Iterator[Doubt]:
    match node:
        case s.Scripts(s.Mark("int" | "sum"), s.Node() as low, s.Node() as high) if _claims_a_value(part):
            start = low.sides[-1] if isinstance(low, s.Chain) else low
            if look(start) == look(high) and (node.base == s.Mark("int") or high == s.Mark("infty")):
                yield doubt("odd-form", f"both limits are ${spell(high)}$", node)
        case s.Cases(rows) if not any(_is_statement(row[0]) for row in rows if row):
            conditions = [row[1:] for row in rows if row[1:] and _is_statement(row[-1])]
            for place, condition in enumerate(conditions):
                if condition in conditions[:place]:
                    yield doubt("odd-form", "an earlier case has the same condition", condition[0])


def _claims_a_value(part: Part) -> bool:
    """An empty range is meant where it is only shown, or is said to give 0."""
    return len(part.sides) > 1 and ZERO not in part.sides


def _is_statement(cell: s.Clause) -> bool:
    return any(isinstance(one, s.Chain) for one in cell.parts)


def _own_predecessor(left: s.Node, right: s.Node) -> Iterator[Doubt]:
    """hₜ = f(hₜ, xₜ) has lost a step."""
    state = mention_of(left)
    if not state or state.power or not any(found[0].letter == "t" for found in map(offset_of, state.indices) if found):
        return
    own = [use for use in usage(right).uses if use.name == label(state)]
    if own and all(look(use.node) == look(left) and use.free and not _is_marked(use.mention) for use in own):
        yield doubt("odd-form", f"${spell(left)}$ is given in terms of itself", own[0].node)


def _is_marked(mention: Mention) -> bool:
    """xₜ⁻ and xₜⁿ are other states than xₜ."""
    return mention.power not in (None, TWO) and not is_transpose(mention.power)


def _term_twice(side: s.Node) -> Iterator[Doubt]:
    """A step on the way may have a + a, but a result would have 2a."""
    for node in s.walk(side):
        if not isinstance(node, s.Sum) or has_dots(node):
            continue
        terms = [(sign.name == "-", spell(term), term) for sign, term in signed_terms(node)]
        seen: set[tuple[bool, str]] = set()
        for negative, key, term in terms:
            if (negative, key) in seen and size(term) > 2 and _is_indexed(term):
                yield doubt("odd-form", f"this sum has ${spell(term)}$ twice", term)
            seen.add((negative, key))


def _is_indexed(term: s.Node) -> bool:
    """But oₚ(1) + oₚ(1) are two terms."""
    return any(one.indices and one.name.letter not in ORDERS for one in mentions(term))
