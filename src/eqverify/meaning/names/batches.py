"""An array of three or more axes, as a family of matrices whose indices stay within the leading axes."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.terms import ONE, Term
from ...latex import syntax as s
from ...notation.names import Mention, spot
from ...notation.records import Declaration
from ..state import shapes
from ..state.context import Context
from .indices import read_index, read_size
from .symbols import declaration, symbol_for


def _declared(cx: Context, mention: Mention) -> Declaration | None:
    plain = mention.name.unlabelled
    found = (declaration(cx, Mention(name, (), mention.members), "space") for name in (plain, *plain.arrays(2)))
    return next((one for one in found if one and len(one.sizes) > 2), None)


def part_of_batch(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    """An entry, or with fewer indices a vector or a matrix. None if the name is no such array, or has no indices."""
    if not cx.run.scope.has_batches:
        return None
    letters = mention.name.sub.split()  # Xᵦₜⱼ looks like a word
    indices = mention.below or tuple(s.Letter(one, start=node.start, end=node.end) for one in letters)
    found = _declared(cx, mention) if indices and not mention.members and spot(mention) not in cx.names else None
    if found is None or (mention.below and letters) or any(len(one) > 1 for one in letters):
        return None
    leading = len(found.sizes) - 2
    if not leading <= len(indices) <= leading + 2:
        raise cx.error(f"this array has {leading + 2} axes; give it from {leading} to {leading + 2} indices", node)
    terms = [
        None if isinstance(one, s.Mark) and place >= leading else read_index(cx, one)
        for place, one in enumerate(indices)
    ]
    picks = tuple(filter(None, terms[:leading]))
    for index, size in zip(picks, found.sizes, strict=False):
        shapes.use(cx, index, ONE, read_size(cx.outermost(found.source), size, dimension=True))
    member = Mention(found.mention.name, indices[:leading])
    matrix = t.Var(symbol_for(cx, found.mention, member.key), picks)
    rest = [*terms[leading:], None, None][:2]
    part = matrix if rest == [None, None] else shapes.entry(cx, matrix, rest)
    return replace(part, direction="down") if isinstance(part, t.Stack) else part
