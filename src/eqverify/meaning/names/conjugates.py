"""Complex numbers, as pairs of real ones, and the bar or star that conjugates them."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.terms import Symbol, Term
from ...core.tree import rewrite, unfold, walk
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.letters import COMPLEX_LETTERS
from ...notation.names import Known, Mention, Name, mention_of, mentions
from ...notation.survey import survey
from ..state import conventions
from ..state.context import Context
from .symbols import is_declared

_I = t.Const("i")


def in_parts(cx: Context, symbol: Symbol, indices: tuple[Term, ...]) -> Term:
    real, imaginary = (
        t.Var(replace(symbol, name=rf"\operatorname{{{part}}} {symbol.name}", opaque=cx.prose), indices)
        for part in ("Re", "Im")
    )
    return t.Named(t.Var(symbol, indices), t.Add((real, t.Mul((_I, imaginary)))))


def _may_be_complex(cx: Context, node: s.Node) -> bool:
    def has_unit(part: s.Node) -> bool:
        found = survey(part)
        return Name("i") in found.alone and Name("i") not in cx.facts.variable

    names = [mention.name for mention in mentions(node)]
    bodies = [one.body for name in names for one in cx.scope.definitions.get(name, ())]
    return any(name.bare and name.letter in COMPLEX_LETTERS for name in names) or any(map(has_unit, (node, *bodies)))


def read_conjugate(cx: Context, node: s.Node) -> Term | None:
    """All variables are real or pairs of reals, so to conjugate is to turn the sign of i."""
    match node:
        case s.Accent("bar", body) | s.Scripts(body, None, s.Mark("*"), 0):
            pass
        case s.Scripts(s.Accent("bar", letter) as barred, sub, sup) if mention_of(letter):
            body = replace(node, base=letter, sup=None) if sub else letter
            barred = replace(barred, body=body)
            return (
                cx.read(s.Scripts(Known(found), None, sup)) if (found := read_conjugate(cx, barred)) and sup else found
            )
        case s.Scripts(letter, sub, s.Mark("*"), 0):
            body = replace(node, sup=None)
        case _:
            return None
    own = mention_of(node)
    if own and (own.name in cx.scope.definitions or is_declared(cx, own)):
        return None
    if not _may_be_complex(cx, body) or not cx.departs(conventions.CONJUGATE):
        return None
    for letter_name in map(Name, COMPLEX_LETTERS):
        for mention in (Mention(letter_name), Mention(letter_name, (s.Letter("k"),))):
            if not cx.run.declared(letter_name, "space"):
                cx.facts.complex.add(mention.key)
    value = cx.read(body)
    if _I not in walk(value):
        return value
    shown = t.Var(Symbol(rf"\overline{{{spell(body)}}}", shape_of(value)))
    return t.Named(shown, rewrite(unfold(value), lambda part: t.Neg(_I) if part == _I else part))
