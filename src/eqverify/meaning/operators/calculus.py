"""Integrals and limits."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.terms import Term
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.chance import stem_of
from ...notation.names import mention_of, product
from ...notation.phrases import space
from ...notation.rows import Row, base_of, closes_integral, end_of_integral, integrand_and_variable
from ...notation.survey import survey
from ..names.opaque import opaque
from ..state.context import Context
from .binders import variable
from .derivatives import read_operator

_INFINITY = t.Const("infinity")


def read_integral(cx: Context, node: s.Node) -> Term:
    row = Row.of(node)
    sign, found = row.factors[0], integrand_and_variable(row)
    mention = found and mention_of(found[1])
    if found is None or mention is None or mention.power or base_of(sign) != s.Mark("int"):
        return opaque(cx, node)
    integrand, letter = found
    if closes_integral(integrand):
        return opaque(cx, node)
    sub, sup = (sign.sub, sign.sup) if isinstance(sign, s.Scripts) else (None, None)
    if isinstance(sub, s.Chain) and len(sub.sides) == 2 and sub.sides[0] == letter:
        sub = sub.sides[1] if sub.relations[0].name in ("=", "in") else sub
    inner, symbol = cx.introduce(mention, variable(cx, mention, None if sup else sub))
    low, high = _limits(cx, sub, sup, letter)
    return t.Integral(symbol, low, high, inner.read(integrand))


def antiderivative(cx: Context, integral: s.Node, other: s.Node) -> tuple[Term, Term] | None:
    """∫ f dx = F says that f = dF/dx. With no x on its other side, the integral is over all x."""
    row = Row.of(integral)
    found = (
        integrand_and_variable(row)
        if row.factors[0] == s.Mark("int") and end_of_integral(row, 0) in (None, len(row))
        else None
    )
    letter = found and mention_of(found[1])
    if not found or not letter or not letter.simple or letter.name.bold or letter.name not in survey(other).names:
        return None
    constant = isinstance(other, s.Sum) and other.terms[-1] in (s.Letter("C"), s.Letter("c"))
    if s.Mark("int") in (*s.walk(other), *s.walk(found[0])) or (cx.prose and not constant):
        return None
    if any(stem == stem_of(letter.name) for _, stem in survey(found[0]).variables) and not constant:
        return None  # a density is integrated over all its values
    mark = s.Letter("d")
    operator = s.Frac(mark, product([mark, found[1]]))
    return cx.read(found[0]), read_operator(cx, operator, other, other)


def _limits(cx: Context, sub: s.Node | None, sup: s.Node | None, letter: s.Node) -> tuple[Term, Term]:
    if sub and sup:
        low, high = cx.read(sub), cx.read(sup)
        if shape_of(low) or shape_of(high):
            raise cx.error("the limits of an integral must be numbers", sub)
        return low, high
    match space(sub) if sub else None:
        case (s.Scripts(s.Letter("R"), None), _):
            return t.Neg(_INFINITY), _INFINITY
        case (s.Scripts(s.Letter("R"), s.Mark("+")), _):
            return t.ZERO, _INFINITY
        case (s.Brackets("(" | "[", s.Listing((low_end, high_end))), _):
            return cx.read(low_end), cx.read(high_end)
    # Over a region that is not known, an integral is still linear: its limits are unknown numbers.
    if sub:
        least, greatest = (s.Product((s.Word(word, True), sub), (s.Operator(""),)) for word in ("inf", "sup"))
        return opaque(cx, least), opaque(cx, greatest)
    # The whole range of a variable does not move with a parameter, though d/dx ∫ f dx has an upper limit x.
    fixed = cx if letter in cx.variables else cx.outermost(cx.source)
    name = "".join(char if char.isalnum() else " " for char in spell(letter)).split()
    low, high = (opaque(fixed, s.Word(" ".join((end, "limit of", *name)))) for end in ("lower", "upper"))
    return low, high


def read_limit(cx: Context, operator: s.Node, body: s.Node, whole: s.Node) -> Term:
    sub = operator.sub if isinstance(operator, s.Scripts) else None
    if not isinstance(sub, s.Chain) or [sign.name for sign in sub.relations] != ["to"]:
        return opaque(cx, whole)
    letter, target = sub.sides
    mention = mention_of(letter)
    if mention is None or mention.power:
        return opaque(cx, whole)
    side = "both"
    if isinstance(target, s.Scripts) and (mark := target.sup or target.sub) in (s.Mark("+"), s.Mark("-")):
        side = "above" if mark == s.Mark("+") else "below"
        target = replace(target, sup=None) if target.sup and target.sub else target.base
    goal = cx.read(target)
    counts = goal == _INFINITY and _counts(mention.name.letter, body)
    symbol = t.Symbol(mention.name.latex(), domain="integer") if counts else variable(cx, mention)
    inner, symbol = cx.introduce(mention, symbol)
    term = inner.read(body)
    if shape_of(t.Var(symbol)) or shape_of(goal):
        return opaque(cx, whole)
    return t.Limit(symbol, goal, term, side)  # type: ignore[arg-type]


def _counts(letter: str, body: s.Node) -> bool:
    """Whether a letter that tends to infinity runs through the integers: it does if it is an index or a limit."""
    for part in s.walk(body):
        if isinstance(part, s.Scripts):
            scripts = (part.sub, part.sup) if base_of(part) in (s.Mark("sum"), s.Mark("prod")) else (part.sub,)
            if any(s.Letter(letter) in s.walk(script) for script in scripts if script) and base_of(part) != s.Mark(
                "int"
            ):
                return True
    return letter in ("n", "N", "m", "k")
