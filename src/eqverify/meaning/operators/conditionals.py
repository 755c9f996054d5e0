"""Probabilities in a text, tied together by the one rule that nobody writes down: p(x | y) = p(x, y) / p(y)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.functions import apply
from ...core.terms import Term
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import is_dots, mention_of, mentions, product
from ...notation.records import Head
from ...notation.rows import Row
from ..names.opaque import opaque
from ..state import conventions
from ..state.context import Context


def read_probability(cx: Context, head: Head, node: s.Node) -> Term | None:
    """A joint probability is an unknown positive function of its events in any order. What follows `;` is fixed."""
    name, arguments = head.mention.name, head.arguments or ()
    if not cx.prose or name.letter not in ("p", "P", "q", "Pr") or not isinstance(node, s.Product):
        return None
    signs = list(head.separators)
    end = signs.index(";") + 1 if ";" in signs else len(arguments)
    bar = signs.index("|") + 1 if "|" in signs else end
    if bar > end or signs.count("|") > 1 or set(signs) - {",", "|", ";"} or not _are_events(arguments[:end]):
        return None
    if bar < end or end > 1 or any(isinstance(one, s.Sum) for one in arguments):
        cx.facts.joint.add(name)
    if name not in cx.facts.joint or not cx.departs(conventions.PRODUCT_RULE):
        return None

    def joint(events: Sequence[s.Node]) -> Term:
        members = sorted({one for event in events for one in _conjuncts(event)}, key=spell)
        separators = [s.Operator(",")] * (len(members) - 1) + [s.Operator(";")] * len(arguments[end:])
        listing = s.Listing((*members, *arguments[end:]), tuple(separators))
        call = product([s.Word("log", True), Row.of(node).factors[0], s.Brackets("(", listing, ")")])
        return apply("exp", opaque(cx, call))

    value = joint(arguments[:end])
    return t.Named(opaque(cx, node), t.Div(value, joint(arguments[bar:end])) if bar < end else value)


def _are_events(arguments: Sequence[s.Node]) -> bool:
    """The p(x′ | x) of a Markov chain and p(0 | 1) tell their arguments apart by place, not by name."""
    names = [replace(one, name=replace(one.name, primes=0)) for one in map(mention_of, arguments) if one]
    unnamed = any(is_dots(one) or not any(mentions(one)) for one in arguments)
    return not unnamed and len(set(names)) == len(names)


def _conjuncts(event: s.Node) -> Iterator[s.Node]:
    if isinstance(event, s.Sum) and {sign.name for sign in event.signs} == {"", "cap"}:
        yield from event.terms
    else:
        yield event
