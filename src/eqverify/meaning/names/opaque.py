"""Notation that is not interpreted: an unknown function of the symbols in it, which may cancel but refutes nothing."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.terms import Symbol, Term
from ...errors import InputError
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import Known, is_usual_index, mention_of, mentions, offset_of, spot
from ...notation.survey import survey
from ..state.context import Context, Value
from .indices import read_index


def opaque(cx: Context, node: s.Node, *, shape: t.Shape = (), order: bool = False) -> Term:
    """The node as an atom. It depends on every bound symbol that it may mention, so that it never leaves a sum as a
    constant, and on the variable of every derivative that is being taken, so that its derivative is not 0."""
    cx.run.unsure_shapes += 1
    values: dict[Term, int] = {}
    scripts = [
        script for part in s.walk(node) if isinstance(part, s.Scripts) for script in (part.sub, part.sup) if script
    ]
    own = {name for script in scripts if isinstance(script, s.Chain) for name in survey(script.sides[0]).names}
    offsets = [offset_of(index) for one in mentions(node) for index in one.indices if is_usual_index(index)]
    indices = {found[0] for found in offsets if found} - own

    def hole(part: s.Node) -> s.Node | None:
        mention = mention_of(part)
        binding = cx.names.get(spot(mention)) if mention else None
        term = part.term if isinstance(part, Known) else binding.term if isinstance(binding, Value) else None
        if term is None and mention and mention.simple and mention.name in indices:
            term = read_index(cx, part)
        return None if term is None else s.Letter(f"#{values.setdefault(term, len(values) + 1)}")

    template = spell(s.transform(node, hole))
    names = survey(node).names
    letters = {name.letter.lower() for name in names}
    defined = any(name in cx.scope.definitions for name in names)
    hidden = list(cx.varying)
    for (name, *_), binding in cx.names.items():
        # xᵢ depends on a bound **x**, and a defined name may depend on anything.
        if isinstance(binding, Value) and binding.term is not None and (defined or name.letter.lower() in letters):
            hidden.append(binding.term)
    for term in hidden:
        values.setdefault(term, len(values) + 1)
    template = template if isinstance(node, s.Product | s.Scripts | s.Brackets) or mention_of(node) else f"({template})"
    symbol = Symbol(template, shape, opaque=True, template=template, random=cx.averaging and bool(names), order=order)
    if not values:
        return t.Var(symbol)
    return t.Call(replace(symbol, arguments=tuple(map(shape_of, values))), tuple(values))


def shown_as(cx: Context, node: s.Node, value: Term) -> Term:
    """The value, printed as it was written. Where a letter of it stands for something else, it is printed in full."""
    if any(spot(mention) in cx.names for mention in mentions(node)) or any(isinstance(p, Known) for p in s.walk(node)):
        return value
    return t.Named(t.Var(Symbol(spell(node), shape_of(value), template=spell(node))), value)


def opaque_condition(cx: Context, node: s.Node) -> Term:
    return t.Rel(">", opaque(cx, node), t.ZERO)


def read_or_opaque(cx: Context, node: s.Node) -> Term:
    """In a text, what cannot be read need not spoil the formula around it."""
    try:
        return cx.read(node)
    except InputError as error:
        if not cx.prose or error.code == "limit":
            raise
    return opaque(cx, node)
