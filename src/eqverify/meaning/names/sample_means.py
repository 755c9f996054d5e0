"""The x̄ that nothing defines, beside the xᵢ."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.sizes import count
from ...core.terms import Symbol, Term
from ...latex import syntax as s
from ...notation.names import Known, Mention
from ...notation.records import Head
from ..state import conventions
from ..state.context import Context
from .opaque import opaque
from .ranges import implied_range
from .symbols import blank_symbol, declaration


def sample_mean(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    """The mean of all members, unless a given speaks of the barred name or this reading takes it for its own."""
    name = mention.name
    if name.accents != ("bar",) or mention.indices or name in cx.facts.in_givens or declaration(cx, mention, "name"):
        return None
    index = Symbol("i", domain="integer", tag=len(cx.bound) + 1)
    unbarred, at = replace(name, accents=()), Known(t.Var(index))
    spellings = Mention(unbarred, (at,)), Mention(unbarred, (), (("^()", at),))
    member = next((one for one in spellings if one.key in cx.facts.has_members), None)
    convention = conventions.MEAN_IN_TEXT if cx.prose else conventions.SAMPLE_MEAN
    if member is None:
        return None
    if cx.departs(convention, mention.shown(), at=name) != cx.prose:
        moves = cx.varying and not cx.prose and unbarred.unbolded in cx.facts.differentiated_by
        return opaque(cx, node) if moves else None
    start = len(cx.run.uses)
    value = replace(cx, bound=(*cx.bound, index)).named(Head(member), node)
    low, high = implied_range(cx, index, start, node, None)
    mean = t.Div(t.Big("sum", t.Over(index, low, high), value), count(low, high))
    return t.Named(t.Var(blank_symbol(cx, name, (), shape_of(value), 0)), mean)
