"""What a phrase says of a function: "f is convex", "f is L-smooth", "∇f is L-Lipschitz"."""

from __future__ import annotations

from dataclasses import replace

from ...core import chance as c
from ...core import terms as t
from ...core.shapes import shape, shape_of
from ...core.terms import Symbol, Term
from ...core.tree import fresh
from ...latex import syntax as s
from ...notation.names import Known, Mention, mention_of
from ...notation.records import Head, Quality, head_of
from ...notation.rows import Row
from ..names.symbols import declaration, declared_shape
from ..state import conventions, shapes
from ..state.context import Context
from .derivatives import sole_variable


def read_quality(cx: Context, node: Quality) -> Term | None:
    """None if it is not said of a function of one argument, whose values are numbers."""
    subject, quality, row = node.subject, node.word, Row.of(node.subject)
    if quality == "lipschitz" and row.factors[0] == s.Mark("nabla") and len(row) > 1:
        subject, quality = row.part(1), "smooth"
    function = _function(cx, subject, node.variable)
    if function is None or shape_of(function.body):
        return None
    constant = node.constant and cx.read(node.constant)
    if quality.startswith("strictly"):
        if cx.claiming:
            return None
        quality = quality.removeprefix("strictly ")
        if head := head_of(subject):
            cx.facts.particular.add(head.mention.key)  # the strictness is not stated
    if not cx.claiming and quality != "concave":
        _notice_stars(cx, function, subject)
    stated = c.Regular(function, quality, constant)  # type: ignore[arg-type]
    if constant and (cx.claiming or quality in ("convex", "concave")):
        cx.run.implied[t.Rel(">=", constant, t.ZERO)] = None
    return stated


def _notice_stars(cx: Context, function: t.Lambda, node: s.Node) -> None:
    """Unless a given says what they are, x* may be where f is least, and f* that value."""
    call, (point,) = function.body, function.parameters
    if not isinstance(call, t.Call) or call.indices:
        return
    own = cx.run.written[call.symbol].name
    for name in cx.facts.starred.of(None):
        if name in cx.facts.in_givens or name in cx.scope.definitions:
            continue
        if cx.departs(conventions.MINIMISER, own.shown(), at=own):
            least, value = replace(name, sup="") == own, cx.named(Head(Mention(name)), node)
            best = t.Optimum("min" if least else "argmin", point, call)
            if isinstance(value, t.Var) and shapes.same_shape(cx, value, best):
                cx.run.implied[t.Rel("=", value, best)] = None


def _function(cx: Context, subject: s.Node, variable: s.Node | None) -> t.Lambda | None:
    mention, head = mention_of(subject), head_of(subject)
    defined = (
        [one.head for one in cx.scope.definitions.get(head.mention.name, ()) if one.head.arguments] if head else []
    )
    if mention and defined and mention.key == defined[-1].mention.key:
        usual = replace(defined[-1], mention=mention)
        letter = variable or (usual.arguments[0] if usual.arguments and usual.arity == 1 else None)
        return _in_letter(cx, cx.named(usual, subject), letter)
    unknown = head is not None and head.mention.name not in cx.scope.definitions and (head.arity or 1) == 1
    if head and unknown and not head.mention.power and not getattr(head.mention.name.base, "operator", False):
        return _unknown(cx, head.mention, subject)
    body = cx.read(subject)
    own = head.arguments[0] if head and head.arguments and head.arity == 1 else None
    return _in_letter(cx, body, variable or own or sole_variable(cx, body))


def _in_letter(cx: Context, body: Term, letter: s.Node | None) -> t.Lambda | None:
    point = letter and cx.read(letter)
    return t.Lambda((point.symbol,), body) if isinstance(point, t.Var) and not point.indices else None


def _unknown(cx: Context, mention: Mention, node: s.Node) -> t.Lambda:
    """Its argument has the shape that is declared, or else that of the values at which it is taken."""
    cx.facts.surely_called.add(mention.key)
    declared, axes = declaration(cx, mention, "function"), cx.facts.axes_of_argument.get(mention.key) or 0
    if declared and declared.inputs and declared.inputs[0] is not None:
        size = declared_shape(cx, declared, declared.inputs[0])
    else:
        sizes = [cx.run.sizes.unknown((mention.key, "argument", axis)) for axis in range(axes)]
        size = shape(*sizes) if sizes else ()
    name = (r"\mathbf{U}" if axes > 1 else r"\mathbf{u}") if size else "u"
    point = fresh(Symbol(name, size, entry="u" if size else ""), cx.bound)
    cx.run.variables += [point] if size else []
    inner = replace(cx, bound=(*cx.bound, point))
    return t.Lambda((point,), inner.named(Head(mention, (Known(t.Var(point)),)), node))
