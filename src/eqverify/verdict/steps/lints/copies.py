"""A step rewrites one part of a line and copies the rest. These are copies that went wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.outline import Part
from ....notation.rows import Row
from ....steps import Doubt
from ..likeness import look, looks_in, size
from ..operands import operands

_SHORTEST = 4
"""Letters and numbers in a piece. Both xₖ₋₁ and xₖ₊₁ are at home in one formula, so more than that must match."""


def _pieces(side: s.Node) -> dict[str, s.Node]:
    """Every node, and every function together with its argument."""
    found: dict[str, s.Node] = {}
    for node in s.walk(side):
        parts = [node]
        if isinstance(node, s.Product):
            row = Row.of(node)
            parts += [row.part(one.start, one.end) for one in operands(row, frozenset()) if one.kind == "call"]
        found |= {look(one): one for one in parts if size(one) >= _SHORTEST and look(one) not in found}
    return found


def _tokens(node: s.Node) -> list[str]:
    if isinstance(node, s.Letter | s.Number | s.Word | s.Mark | s.Operator):
        return [look(node)] if look(node) else []
    if isinstance(node, s.Scripts):
        return [
            *_tokens(node.base),
            *(_tokens(node.sub) if node.sub else ()),
            *(_tokens(node.sup) if node.sup else ()),
        ]
    opening = [node.name] if isinstance(node, s.Accent) else []
    if isinstance(node, s.Sum):
        return [
            token
            for sign, term in zip(node.signs, node.terms, strict=True)
            for token in (*_tokens(sign), *_tokens(term))
        ]
    return [*opening, *(token for child in s.children(node) for token in _tokens(child))]


def _distance(ours: Sequence[str], theirs: Sequence[str]) -> int:
    changes = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in changes if kind != "equal")


def miscopies(part: Part) -> Iterator[Doubt]:
    """A piece that the lines before and after both have, and that this one has with one symbol changed."""
    equal = isinstance(part.node, s.Chain) and all(sign.name == "=" for sign in part.node.relations)
    sides = part.sides if equal else ()
    for before, side, after in zip(sides, sides[1:], sides[2:], strict=False):
        if min(map(size, (before, side, after))) < _SHORTEST or size(side) > 150:
            continue
        above, ours, below = map(_pieces, (before, side, after))
        lost = [node for key, node in above.items() if key in below and key not in ours]
        new = [node for key, node in ours.items() if key not in above and key not in below]
        for right, wrong in sorted(((a, b) for a in lost for b in new), key=lambda pair: -size(pair[0])):
            same = type(right) is type(wrong) and size(right) == size(wrong)
            if same and look(right) not in looks_in(wrong) and _distance(_tokens(right), _tokens(wrong)) == 1:
                message = f"the lines before and after this one have ${spell(right)}$ here"
                yield Doubt("miscopied", message, wrong.start, wrong.end)
                break
