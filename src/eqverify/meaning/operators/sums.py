"""Terms joined by + and −, and the operators that may reach across those signs."""

from __future__ import annotations

from ...core import terms as t
from ...core.terms import Term
from ...latex import syntax as s
from ...latex.spelling import spell
from ...memory import remembered
from ...notation.names import Known, Mention, Name, is_dots, mention_of, mentions, spot
from ...notation.rows import (
    Row,
    base_of,
    bound_letters,
    closes_integral,
    enclosed,
    extremum,
    is_derivative,
    is_open_integral,
)
from ...notation.survey import survey
from ...record import replace
from ..names.opaque import opaque, read_or_opaque
from ..state import conventions, shapes
from ..state.context import Context
from .ellipses import dotted_sum, nested_sum

_SIGN = t.Var(t.Symbol(r"(\pm 1)", opaque=True))


def read_sum(cx: Context, node: s.Sum) -> Term:
    if any(sign.name in ("pm", "mp") for sign in node.signs):
        return cx.read(_with_either_sign(cx, node))
    if any(sign.name not in ("", "+", "-") for sign in node.signs):
        return opaque(cx, node)
    if any(map(is_dots, (dotted := _with_signed_dots(node)).terms)):
        return dotted_sum(cx, dotted)
    if nested := nested_sum(cx, node):
        return nested
    for first, term in enumerate(node.terms[:-1]):
        if isinstance(term, s.Product) and is_open_integral(term):
            last = next((end for end in range(first + 1, len(node.terms)) if closes_integral(node.terms[end])), None)
            if last is not None and (joined := _one_integral(node, first, last)):
                return cx.read(joined)
        if isinstance(term, s.Product) and (longer := _reaching(cx, node, first)):
            return cx.read(longer)
    addends = frozenset(one.name for one in map(mention_of, node.terms) if one and not one.power)
    inner = replace(cx, addends=addends) if addends and cx.run.departures else cx  # the usual layout is theirs
    terms = [read_or_opaque(inner, term) for term in node.terms]
    return shapes.add(
        cx, [t.Neg(term) if sign.name == "-" else term for sign, term in zip(node.signs, terms, strict=True)]
    )


def _one_integral(node: s.Sum, first: int, last: int) -> s.Node | None:
    """∫ x + 1 dx, with the brackets that it lacks."""
    opening = Row.of(node.terms[first])
    place = next(place for place, factor in enumerate(opening.factors) if base_of(factor) == s.Mark("int"))
    return enclosed(node, first, place, last + 1, tail=2) if place + 1 < len(opening) else None


def _with_either_sign(cx: Context, node: s.Sum) -> s.Sum:
    """In a text, ± is one unknown sign throughout a formula. It refutes nothing, since signs may not be coupled."""
    if not cx.prose:
        raise cx.error(r"$\pm$ stands for two statements; write them apart", node, "unsupported")
    cx.run.implied[t.OneOf(_SIGN, (t.Neg(t.ONE), t.ONE))] = None
    signs, terms = list(node.signs), list(node.terms)
    for place, (sign, term) in enumerate(zip(node.signs, node.terms, strict=True)):
        if sign.name in ("pm", "mp"):
            signs[place] = replace(sign, name="+" if sign.name == "pm" else "-")
            terms[place] = Known(t.Mul((_SIGN, read_or_opaque(cx, term))), start=term.start, end=term.end)
    return replace(node, signs=tuple(signs), terms=tuple(terms))


def _with_signed_dots(node: s.Sum) -> s.Sum:
    """a − b ⋯ − z and a + ⋯ z, with the sign that they lack beside the dots."""
    for place, term in enumerate(node.terms):
        row = Row.of(term)
        if len(row) == 1 or sum(map(is_dots, row.factors)) != 1:
            continue
        if is_dots(row.factors[-1]) and row.beside(len(row) - 1) and place + 1 < len(node.terms):
            parts, sign = (row.part(0, len(row) - 1), row.factors[-1]), node.signs[place + 1]
        elif is_dots(row.factors[0]) and row.beside(1) and place:
            parts, sign = (row.factors[0], row.part(1)), node.signs[place]
        else:
            continue
        signs = (*node.signs[: place + 1], sign, *node.signs[place + 1 :])
        return replace(node, signs=signs, terms=(*node.terms[:place], *parts, *node.terms[place + 1 :]))
    return node


def _acted_on(factor: s.Node) -> set[Name]:
    """The variables of an extremum, a limit, or an operator such as d/dx."""
    if extremum(factor) or base_of(factor) in (s.Word("lim", True), s.Mark("nabla")):
        return bound_letters(factor)
    if isinstance(factor, s.Frac) and is_derivative(factor) and len(Row.of(factor.numerator)) == 1:
        return {mention.name for mention in mentions(Row.of(factor.denominator).part(1))}
    return set()


def _reaching(cx: Context, node: s.Sum, first: int) -> s.Node | None:
    """argmin f + g is the argmin of the whole sum. So may be a min, a limit or a derivative, if g has its variable."""
    row = Row.of(node.terms[first])
    if longer := _running_on(cx, node, first):
        return longer
    letters = _acted_on(row.factors[0])
    if not letters or not row.beside(1):
        return None
    end = first + 1
    while end < len(node.terms) and not any(letters & _acted_on(part) for part in s.walk(node.terms[end])):
        end += 1
    uses = any(mention.name in letters for term in node.terms[first + 1 : end] for mention in mentions(term))
    bracketed = len(row) == 2 and isinstance(row.factors[1], s.Brackets)
    argument = (extremum(row.factors[0]) or "").startswith("arg")
    possible = end > first + 1 and (uses or argument) and not bracketed
    if not (argument and uses) and not (possible and cx.departs(conventions.LONG_REACH, spell(row.factors[0]))):
        return None
    return enclosed(node, first, 0, end, pair="[]")


def _running_on(cx: Context, node: s.Sum, first: int) -> s.Node | None:
    """Σᵢ aᵢ + bᵢ stops at the plus, unless its author left out the brackets."""
    row = Row.of(node.terms[first])
    place = next((place for place, one in enumerate(row.factors[:-1]) if base_of(one) == s.Mark("sum")), None)
    if place is None or (place and isinstance(row.factors[place - 1], s.Word)):
        return None
    letters = {name for name in bound_letters(row.factors[place]) if spot(Mention(name)) not in cx.names}
    end = first + 1
    for later in range(first + 1, len(node.terms)):
        if _has_big_operator(node.terms[later]):
            break
        end = later + 1 if letters & survey(node.terms[later]).names.keys() else end
    if end == first + 1:
        return None
    runs_on = cx.departs(conventions.LONG_SUM, at=frozenset(name.letter for name in letters))
    return enclosed(node, first, place, end, pair="[]") if runs_on else None


@remembered
def _has_big_operator(term: s.Node) -> bool:
    return any(base_of(part) in (s.Mark("sum"), s.Mark("prod")) or extremum(part) for part in s.walk(term))
