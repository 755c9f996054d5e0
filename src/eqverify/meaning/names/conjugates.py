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
from ...notation.names import Known, Name, mention_of, mentions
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


def _has_unit(cx: Context, node: s.Node, unit: Name) -> bool:
    """Whether the letter stands in it, or in a definition that it uses, and is no variable."""
    bodies = [one.body for name in survey(node).names for one in cx.scope.definitions.get(name, ())]
    return unit not in cx.facts.variable and any(unit in survey(part).alone for part in (node, *bodies))


def _conjugates(cx: Context, node: s.Node) -> bool:
    """Whether a bar or a star on this is the conjugate."""
    if cx.facts.has_complex or _has_unit(cx, node, Name("i")):
        return True
    usual = any(mention.name.bare and mention.name.letter in COMPLEX_LETTERS for mention in mentions(node))
    return (usual or _has_unit(cx, node, Name("j"))) and cx.departs(conventions.CONJUGATE)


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
    if not _conjugates(cx, body):
        return None
    value = _read_complex(cx, body)
    shown = t.Var(Symbol(rf"\overline{{{spell(body)}}}", shape_of(value)))
    return t.Named(shown, _conjugate(value)) if _I in walk(value) else None


def real_or_imaginary(cx: Context, word: str, argument: s.Node) -> Term:
    """Re z or Im z."""
    value = _read_complex(cx, argument)
    twice = t.Add((value, _conjugate(value) if word == "Re" else t.Neg(_conjugate(value))))
    template = rf"\operatorname{{{word}}}(#1)"
    symbol = Symbol(template, shape_of(value), arguments=(shape_of(value),), template=template)
    return t.Named(t.Call(symbol, (value,)), t.Div(twice, t.TWO if word == "Re" else t.Mul((t.TWO, _I))))


def _read_complex(cx: Context, node: s.Node) -> Term:
    """Unless a given says what is complex, the usual letters are."""
    for name in () if cx.facts.has_complex else map(Name, COMPLEX_LETTERS):
        if not cx.run.declared(name, "space"):
            cx.facts.complex.add((name, ()))
            cx.facts.complex.add((name, ("_",)))
    return cx.read(node)


def _conjugate(value: Term) -> Term:
    return rewrite(unfold(value), lambda part: t.Neg(_I) if part == _I else part)
