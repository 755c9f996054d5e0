"""What authors leave out or gather up, written in full: a differential, the point of a derivative, a shared index."""

from __future__ import annotations

from dataclasses import replace

from ..latex import syntax as s
from .names import is_index, is_transpose, items_of, mention_of, mentions, product, unbracketed
from .rows import Row, base_of, differential_at, is_derivative

_BESIDE, _COMMA, _DIFFERENTIAL = s.Operator(""), s.Operator(","), s.Letter("d")


def in_full(node: s.Node, source: str) -> s.Node:
    node = s.transform(node, _at_point) if "|" in source or "vert" in source else node
    node = s.transform(node, _members) if ")_" in source else node
    node = s.transform(node, _transposed_rate) if r"\dot" in source else node
    if isinstance(node, s.Chain) and r"\int" in source:
        node = replace(node, sides=tuple(map(_with_differentials, node.sides)))
    return node


def _at_point(node: s.Node) -> s.Node | None:
    """The bar of ∂/∂ε|₀ f stands after the operator, and is meant for the whole derivative."""
    row = Row.of(node)
    for place, bar in enumerate(row.factors[:-1]):
        if isinstance(bar, s.Scripts) and isinstance(bar.base, s.Brackets) and not bar.base.left:
            *before, operator = Row.of(bar.base.body).factors
            if isinstance(operator, s.Frac) and is_derivative(operator) and len(Row.of(operator.numerator)) == 1:
                body = product([operator, *Row.of(s.transform(row.part(place + 1), _at_point)).factors])
                whole = replace(bar, base=replace(bar.base, body=body), start=operator.start, end=node.end)
                signs = (*row.signs[: place + 1], *Row.of(bar.base.body).signs[1:])
                return Row((*row.factors[:place], *before, whole), signs).part(0)
    return None


def _transposed_rate(node: s.Node) -> s.Node | None:
    """A dot over xᵀ belongs over the x."""
    match node:
        case s.Accent("dot" | "ddot", s.Scripts(base, _, sup) as body) if is_transpose(sup) and mention_of(body):
            return replace(body, base=replace(node, body=base), start=node.start, end=node.end)
    return None


def _spread(item: s.Node) -> list[s.Node]:
    """(x, y)ᵢ as xᵢ and yᵢ."""
    match item:
        case s.Scripts(s.Brackets("(", s.Listing(names, commas)), s.Node() as index, None, 0) if is_index(index):
            if set(commas) == {_COMMA} and all(isinstance(name, s.Letter) for name in names):
                return [s.Scripts(name, index, start=name.start, end=name.end) for name in names]
    return [item]


def _members(node: s.Node) -> s.Node | None:
    if not isinstance(node, s.Brackets) or node.left != "(":
        return None
    groups = [_spread(item) for item in items_of(node.body)]
    if all(len(group) == 1 for group in groups):
        return None
    between = (*getattr(node.body, "separators", ()), _COMMA)
    signs = [sign for group, last in zip(groups, between, strict=True) for sign in (*[_COMMA] * (len(group) - 1), last)]
    items = tuple(item for group in groups for item in group)
    return replace(node, body=s.Listing(items, tuple(signs[:-1]), start=node.body.start, end=node.body.end))


def _with_differentials(side: s.Node) -> s.Node:
    """Only in a side that has none at all, since one may stand in a later term."""
    rows = [Row.of(one) for one in s.walk(side) if isinstance(one, s.Product)]
    if any(differential_at(row, place) for row in rows for place in range(len(row))):
        return side
    return s.transform(side, _closed)


def _closed(node: s.Node) -> s.Node | None:
    row = Row.of(node)
    signs = [place for place, one in enumerate(row.factors[:-1]) if base_of(one) == s.Mark("int")]
    sign = row.factors[signs[0]] if len(signs) == 1 else None
    variable = _variable(sign, row.part(signs[0] + 1)) if isinstance(sign, s.Scripts) and sign.sub else None
    if variable is None:
        return None
    end = (replace(one, start=node.end, end=node.end) for one in (_DIFFERENTIAL, variable))
    return Row((*row.factors, *end), (*row.signs, _BESIDE, _BESIDE)).part(0)


def _variable(sign: s.Scripts, integrand: s.Node) -> s.Node | None:
    """Any letter will do for a constant. Over the support of Z, or over 𝒵, the variable is z."""
    assert sign.sub is not None
    if sign.sup:
        return None if mentions(integrand) else s.Letter("s")
    region = Row.of(sign.sub)
    named = isinstance(region.factors[0], s.Word) and len(region) == 2
    space = unbracketed(region.factors[1]) if named else sign.sub
    letter = base_of(space)
    if not isinstance(letter, s.Letter) or not letter.name.isupper() or not mention_of(space):
        return None
    inside = (one for one in s.walk(integrand) if isinstance(one, s.Letter) and one.name == letter.name.lower())
    small = next(inside, None)
    return small and (replace(space, base=small) if isinstance(space, s.Scripts) else small)
