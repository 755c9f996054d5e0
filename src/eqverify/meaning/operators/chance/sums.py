"""Sums, integrals and extrema over all the values of variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.shapes import shape_of
from ....core.terms import Term
from ....core.tree import free_symbols, walk
from ....latex import syntax as s
from ....notation.chance import Variable, is_usual_distribution, stem_of, variables_of
from ....notation.letters import INDEX_LETTERS, WHOLE_SET_LETTERS
from ....notation.names import Mention, items_of, mention_of, mentions
from ....notation.phrases import space
from ....notation.rows import Row, base_of, differential_at, extremum
from ....notation.survey import survey
from ...state import conventions
from ...state.context import Context
from ..binders import without_all
from .measures import is_unknown_in
from .variables import Unmodelled, bind, closed_over

_COMPARISONS = ("<", "<=", ">", ">=", "!=")
_VALUES_OF = ("Val", "val", "Dom", "dom", "supp")
_INFINITY = s.Mark("infty")


def _is_whole_set(node: s.Node, variable: Variable) -> bool:
    """The 𝒳 of x ∈ 𝒳, or Val(X)."""
    if "".join(getattr(one, "name", None) or getattr(one, "text", "") for one in Row.of(node).factors) in _VALUES_OF:
        return True
    mention = mention_of(node)
    if mention is None or mention.indices or not mention.name.capital:
        return False
    return (
        mention.name.letter.lower() == variable.mention.name.letter.lower() or mention.name.letter in WHOLE_SET_LETTERS
    )


def _summed(cx: Context, sub: s.Node) -> list[Variable] | None:
    found: list[Variable] = []
    for item in map(without_all, items_of(sub)):
        among = (
            item.sides[1] if isinstance(item, s.Chain) and [sign.name for sign in item.relations] == ["in"] else None
        )
        own = variables_of(items_of(item.sides[0]) if among and isinstance(item, s.Chain) else [item])
        if not own or any(one.is_set or (among and not _is_whole_set(among, one)) for one in own):
            return None
        found += own
    return found


def _as_value(cx: Context, variable: Variable) -> Variable | None:
    """The variable of which a letter is the value: y for the y′ of p(y′), and for the k of p(y = k)."""
    if stem := cx.facts.value_of.get(variable.mention.name):
        return replace(
            variable, mention=Mention(replace(variable.mention.name, letter=stem, font="", base=s.Letter(stem)))
        )
    return variable if variable.last or variable.stem in cx.facts.chance_variable else None


def read_across(cx: Context, operator: s.Node, body: s.Node) -> Term | None:
    """Σ or max with nothing but variables under it. None if it runs over indices or over the reals."""
    name = extremum(operator) or getattr(base_of(operator), "name", "")
    if not isinstance(operator, s.Scripts) or operator.sub is None or name == "prod":
        return None
    if name == "sum" and (listed := _over_listed_values(cx, operator, body)):
        return listed
    if name != "sum" and any(_is_called(one, body) for one in map(mention_of, items_of(operator.sub))):
        raise Unmodelled  # an extremum over distributions
    sub, tests = _restricted(operator.sub) if name == "sum" else (operator.sub, [])
    written = None if operator.sup else _summed(cx, sub)
    for one in (one for one in written or () if _stands_beside_variables(cx, one, body)):
        cx.facts.chance_variable.add(one.stem)
    variables = [_as_value(cx, one) for one in written or ()]
    if not any(variables) or any(one.mention.name in survey(body).subscripts for one in written or ()):
        return None
    if name != "sum" and (len(variables) > 1 or not _are_summed(cx, variables[0])):
        return None
    inner, bounds = bind(cx, [one or other for one, other in zip(variables, written or (), strict=True)])
    term = closed_over(bounds, inner.read(body))
    term = t.Mul((*(t.Indicator(inner.condition(test)) for test in tests), term)) if tests else term
    return None if name != "sum" and shape_of(term) else c.Across(name, bounds, term)  # type: ignore[arg-type]


def _is_called(letter: Mention | None, body: s.Node) -> bool:
    """Whether a letter such as q is a distribution in the body."""
    if letter is None or not is_usual_distribution(letter.name):
        return False
    means = [
        part.sub
        for part in s.walk(body)
        if isinstance(part, s.Scripts) and part.sub and getattr(part.base, "name", "") == "E"
    ]
    lists = [part for part in s.walk(body) if isinstance(part, s.Listing) and s.Operator("‖") in part.separators]
    called = [one.name for one, _ in survey(body).variables if one]
    return letter.name in called or any(letter.name in survey(part).names for part in (*means, *lists))


def _restricted(sub: s.Node) -> tuple[s.Node, list[s.Node]]:
    """The letter of x > 0 or x ≠ y, and that condition."""
    compares = isinstance(sub, s.Chain) and [sign.name for sign in sub.relations] in [[one] for one in _COMPARISONS]
    if isinstance(sub, s.Chain) and compares and getattr(sub.sides[0], "name", "") not in INDEX_LETTERS:
        return sub.sides[0], [sub]
    return sub, []


def _stands_beside_variables(cx: Context, letter: Variable, body: s.Node) -> bool:
    """The a of Q(s, a) is a variable if s is."""
    name = letter.mention.name
    if name.letter in INDEX_LETTERS or name.letter.startswith("\\") or name.bold:
        return False
    lists = (items_of(part.body) for part in s.walk(body) if isinstance(part, s.Brackets) and part.left == "(")
    beside = (one for items in lists if letter.value in items for one in variables_of(items) or ())
    return any(one.stem in cx.facts.chance_variable for one in beside)


def _are_summed(cx: Context, variable: Variable | None) -> bool:
    """A maximum over a parameter, or over what is differentiated, is one over the reals."""
    if variable is None or variable.last or variable.mention.name.unbolded in cx.facts.differentiated_by:
        return False
    return not variable.mention.name.letter.startswith("\\")


def _over_listed_values(cx: Context, operator: s.Scripts, body: s.Node) -> Term | None:
    """Σᵢ p(xᵢ) f(xᵢ), where the xᵢ are all the values of x, and i numbers nothing else."""
    assert operator.sub is not None
    index = operator.sub.sides[0] if isinstance(operator.sub, s.Chain) else operator.sub
    if getattr(index, "name", "") not in INDEX_LETTERS:
        return None
    having = {one.plain for one in mentions(body) if any(index in s.walk(place) for place in one.indices)}
    member = next(iter(having), None)
    alone = sum(part == index for part in s.walk(body)) == sum(one.plain == member for one in mentions(body))
    if member is None or len(having) > 1 or member.indices != (index,) or not alone:
        return None
    stem = stem_of(member.name)
    if stem not in cx.facts.chance_variable or not cx.departs(conventions.LISTED_VALUES):
        return None
    cx.facts.lists_values.set()
    node = next(part for part in s.walk(body) if (found := mention_of(part)) and found.plain == member)
    inner, bounds = bind(cx, [Variable(member, node)])
    return c.Across("sum", bounds, inner.read(body))


def _parts_of_integral(row: Row) -> tuple[Sequence[s.Node], s.Node, Sequence[s.Node]]:
    """The signs, the integrand and the variables. Those follow the integrand or the signs, or stand under the signs."""
    first = next((place for place in range(len(row)) if not _is_sign(row.factors[place])), len(row) - 1)
    start, end = first, len(row)
    while end - 2 > first and differential_at(row, end - 2):
        end -= 2
    end = min(end + 2 * sum(map(_is_sign, row.factors[first:end])), len(row))
    while end == len(row) and start + 2 < end and differential_at(row, start):
        start += 2
    signs, letters = row.factors[:first], (*row.factors[first + 1 : start : 2], *row.factors[end + 1 :: 2])
    below = [sign.sub for sign in signs if isinstance(sign, s.Scripts) and sign.sub and not sign.sup]
    return signs, row.part(start, end), letters or below


def read_marginal_integral(cx: Context, node: s.Node) -> Term | None:
    """An integral over all values of variables, or of a named density's. None if it is an ordinary one."""
    signs, integrand, letters = _parts_of_integral(Row.of(node))
    variables = variables_of(letters)
    if not variables or len(variables) != len(letters) or not all(_is_everywhere(cx, one, variables) for one in signs):
        return None
    known = [_as_value(cx, one) for one in variables]
    if not any(known) and not any(_is_law(part) for part in s.walk(integrand)) and not _has_definitions(cx, integrand):
        return None
    for one in variables:
        cx.facts.continuous_variable.add(one.stem)
    inner, bounds = bind(cx, [one or other for one, other in zip(known, variables, strict=True)])
    term = closed_over(bounds, inner.read(integrand))
    if any(known) and is_unknown_in(term, bounds):
        return c.Across("integral", bounds, term)
    named = {symbol for part in walk(term) if isinstance(part, c.Pdf) for symbol in free_symbols(part)}
    if any(bound.first or bound.symbol not in named for bound in bounds):
        return None
    for bound in bounds:
        term = t.Integral(bound.symbol, t.Neg(t.Const("infinity")), t.Const("infinity"), term)
    return term


def _is_law(node: s.Node) -> bool:
    return isinstance(node, s.Brackets) and isinstance(node.body, s.Listing) and node.body.separators[0].name in ";|"


def _has_definitions(cx: Context, node: s.Node) -> bool:
    return any(one.head.is_density() for name in survey(node).names for one in cx.scope.definitions.get(name, ()))


def _is_sign(node: s.Node) -> bool:
    return base_of(node) in (s.Mark("int"), s.Mark("iint"), s.Mark("iiint"))


def _is_everywhere(cx: Context, sign: s.Node, variables: Sequence[Variable]) -> bool:
    if not isinstance(sign, s.Scripts) or sign.sub is None:
        return not isinstance(sign, s.Scripts)
    if sign.sup:
        if _INFINITY in s.walk(sign.sub) and _INFINITY in s.walk(sign.sup):
            return True
        stem = variables[0].stem
        fixed = len(variables) == 1 and stem in cx.facts.chance_variable and not mentions(sign.sub) + mentions(sign.sup)
        return fixed and cx.departs(conventions.ALL_VALUES, stem, at=stem)
    region = sign.sub.sides[-1] if isinstance(sign.sub, s.Chain) and sign.sub.relations[0].name == "in" else sign.sub
    reals = (found := space(region)) and found[0] == s.Scripts(s.Letter("R", "bb"))
    return bool(reals) or any(region == one.value or _is_whole_set(region, one) for one in variables)
