"""Pieces that nobody writes on purpose."""

from __future__ import annotations

from collections.abc import Iterator

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.outline import Part
from ....notation.rows import Row, base_of
from ....steps import Doubt, Mend
from ..likeness import ZERO, look, size
from ..operands import has_names

_PARTIAL = s.Mark("partial")


def odd_forms(part: Part) -> Iterator[Doubt]:
    sides = part.sides or (part.node,)
    for place, side in enumerate(sides):
        # A step may write x − x in order to cancel it in the next.
        final = place == len(sides) - 1 or (isinstance(part.node, s.Chain) and part.node.relations[place].name != "=")
        for node in s.walk(side):
            yield from _half_derivative(node)
            if final and len(sides) > 1 and ZERO not in sides:
                yield from _cancelling(node)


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
    match node:
        case s.Sum((s.Operator(""), s.Operator("-")), (first, second)) if look(first) == look(second):
            if has_names(first):
                yield Doubt("odd-form", f"${spell(first)}$ is taken from itself", second.start, second.end)
        case s.Frac(first, second) if look(first) == look(second) and size(first) > 2 and has_names(first):
            if _PARTIAL not in s.walk(first) and base_of(Row.of(first).factors[0]) not in (
                s.Letter("d"),
                s.Letter("d", "rm"),
            ):
                yield Doubt("odd-form", f"${spell(first)}$ is divided by itself", second.start, second.end)
