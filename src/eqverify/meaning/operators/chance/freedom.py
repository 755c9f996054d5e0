"""∝ and "+ const": equality but for a factor or a term that is free of the variable in question."""

from __future__ import annotations

from collections.abc import Sequence

from ....core import chance as c
from ....core import terms as t
from ....core.shapes import shape_of
from ....core.terms import Symbol, Term
from ....core.tree import bare, free_symbols
from ....errors import InputError
from ....latex import syntax as s
from ....latex.parser import parse
from ....notation.chance import call_of, is_constant_word, is_usual_distribution, law_of, variables_of, without_terms
from ....notation.letters import PARAMETER_LETTERS
from ....notation.names import Mention, Name, items_of, mention_of
from ....notation.rows import Row
from ...names.symbols import is_declared
from ...state import conventions, shapes
from ...state.context import Context
from .variables import Unmodelled, outcomes

_UNCLEAR = {
    freedom: t.Var(Symbol(text, template=text, opaque=True))
    for freedom, text in (("factor", r"\propto"), ("term", r"\text{const}"))
}
"""A constant that stands in a claim whose variable was guessed, so that the claim is not refuted."""


def read_up_to(cx: Context, left: s.Node, sign: s.Operator, right: s.Node) -> Term | None:
    """None if the relation allows no such freedom."""
    terms = [one for side in (left, right) for one in (side.terms if isinstance(side, s.Sum) else (side,))]
    constants = [one for one in terms if is_constant_word(one) or _is_letter_c(cx, one, left)]
    note = sign.note.strip()
    added = sign.name == "=" and (
        bool(constants) or (note.removeprefix("+") in ("", "c", "C", r"\text{const}") and bool(note))
    )
    if _in_question(left):
        cx.facts.in_question.learn(cx.source, left)
    if not added and sign.name != "propto":
        return None
    if not cx.claiming:
        raise Unmodelled
    freedom = "term" if added else "factor"
    ours, theirs = (cx.read(without_terms(side, constants) if added else side) for side in (left, right))
    relation = shapes.relate(cx, "=", ours, theirs)
    named = _named(cx, note) or _arguments(
        cx, left if _in_question(left) else cx.facts.in_question.get(cx.source), theirs
    )
    if not named:
        free = [symbol for symbol in free_symbols(relation) if symbol.domain == "real" and cx.run.key_of(symbol)]
        named = [t.Var(symbol) for symbol in free if symbol in free_symbols(ours) or len(free) == 1]
        if not named:
            raise Unmodelled
        if len(free) > 1:
            theirs = t.Named(theirs, (t.Add if added else t.Mul)((relation.right, _UNCLEAR[freedom])))
    if shape_of(ours) and not added:
        raise Unmodelled
    return c.UpTo(freedom, relation.left, theirs if isinstance(theirs, t.Named) else relation.right, tuple(named))  # type: ignore[arg-type]


def _is_letter_c(cx: Context, node: s.Node, left: s.Node) -> bool:
    """The C of log p(x) = … + C."""
    if node != s.Letter("C") or is_declared(cx, Mention(Name("C"))) or Name("C") in cx.scope.definitions:
        return False
    call = _in_question(cx.facts.in_question.get(cx.source) or left)
    return call is not None and (call[0] is None or is_usual_distribution(call[0].name))


def _in_question(side: s.Node) -> tuple[Mention | None, Sequence[s.Node], Sequence[s.Node]] | None:
    """Of a side that is one call, laws at one point, or their logarithm: its name, its argument, and the others."""
    side = side.terms[0] if isinstance(side, s.Sum) and len(side.terms) == 1 else side
    row = Row.of(side)
    if len(row) > 1 and getattr(row.factors[0], "text", "") in ("log", "ln"):
        inside = row.part(1)
        return _in_question(inside.body if isinstance(inside, s.Brackets) else inside)
    laws = [law_of(side)] if law_of(side) else [law_of(row.part(at, at + 2)) for at in range(0, len(row) - 1, 2)]
    points = {law and law.point for law in laws}
    if len(points) == 1 and (point := points.pop()) and (law_of(side) or len(row) % 2 == 0):
        return None, (point,), [one for law in laws if law for one in law.parameters]
    call = call_of(side)
    name = call and mention_of(call[0])
    if not call or not call[1] or not name or getattr(name.name.base, "operator", False):
        return None
    return name, call[1].own, (*name.below, *call[1].given, *call[1].parameters)


def _named(cx: Context, note: str) -> list[Term]:
    """The variables under the sign, as in ∝_θ."""
    if not note.startswith("_"):
        return []
    try:
        scripted = parse("x" + note, cx.scope.macros).clauses[0].parts[0]
    except InputError:
        raise Unmodelled from None
    return _values(cx, items_of(scripted.sub) if isinstance(scripted, s.Scripts) and scripted.sub else ())


def _arguments(cx: Context, side: s.Node | None, other: Term) -> list[Term]:
    """The left side's argument. A likelihood may be meant as a function of its parameters instead."""
    found = side and _in_question(side)
    if not found:
        return []
    own = _values(cx, found[1])
    parameters = [part for node in found[2] for part in s.walk(node) if _is_parameter(part)]
    if parameters and not any(map(_is_parameter, found[1])):
        absent = not any(symbol in free_symbols(other) for value in own for symbol in free_symbols(value))
        if absent or cx.departs(conventions.LIKELIHOOD):
            return _values(cx, list(dict.fromkeys(parameters)))
    return own


def _is_parameter(node: s.Node) -> bool:
    return isinstance(node, s.Letter) and node.name in PARAMETER_LETTERS


def _values(cx: Context, nodes: Sequence[s.Node]) -> list[Term]:
    values: list[Term] = []
    for one in variables_of(nodes) or ():
        value = bare(outcomes(cx, Name(""), [one])[0].value if one.last else cx.read(one.value))
        if isinstance(value, t.Lambda) and isinstance(value.body, t.Var):
            value = t.Var(value.body.symbol)
        if not isinstance(value, t.Var):
            return []
        values.append(value)
    return values
