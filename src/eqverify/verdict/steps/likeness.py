"""Telling when two pieces of notation look alike, and putting one piece in another's place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from operator import is_
from typing import Any

from ...core.printing import to_latex
from ...latex import syntax as s
from ...memory import remembered
from ...notation.names import Known, Mention, is_transpose, mention_of

_FONTS = {"bm": "bf", "rm": "", "sf": ""}
_SAME = {r"\varepsilon": r"\epsilon", "ln": "log"}
BESIDE, PLUS, MINUS, EQUALS = s.Operator(""), s.Operator("+"), s.Operator("-"), s.Operator("=")
EQUALITIES = ("=", ":=", "=:", "equiv")
ZERO, ONE, TWO = s.Number("0"), s.Number("1"), s.Number("2")


_FIELDS: dict[type, tuple[str, ...]] = {}


def _fields_of(node: s.Node) -> tuple[str, ...]:
    if type(node) not in _FIELDS:
        _FIELDS[type(node)] = tuple(one.name for one in fields(node) if one.compare)
    return _FIELDS[type(node)]


@remembered
def look(node: s.Node) -> str:
    """A string that two nodes share if they differ only in spacing, in dots of multiplication, in the kind of their
    grouping brackets or in the kind of their bold."""
    match node:
        case s.Letter(name, font):
            return f"{_SAME.get(name, name)}{_FONTS.get(font, font) and '~' + _FONTS.get(font, font)} "
        case s.Word(text):
            return f"'{_SAME.get(text, text)} "
        case s.Number(digits, font):
            return f"{digits}{font} "
        case Known(term):
            return f"<{to_latex(term)}>"
        case s.Operator(name):
            return "" if name in ("", " ", "cdot") else f"{name} "
        case s.Brackets(left, body, right) if left + right in ("()", "[]", "{}"):
            return f"({look(body)})"
        case s.Scripts(base, sub, sup, primes):
            above = "^T" if is_transpose(sup) else f"^<{look(sup)}>" if sup else ""
            return look(base) + (f"_<{look(sub)}>" if sub else "") + "'" * primes + above
        case s.Product(factors, operators):
            return "".join(look(a) + look(b) for a, b in zip((BESIDE, *operators), factors, strict=True))
        case s.Sum(signs, terms):
            return "".join(look(a) + look(b) for a, b in zip(signs, terms, strict=True))
    return f"{type(node).__name__}{_looks(tuple(getattr(node, name) for name in _fields_of(node)))}"


BOTH_SIGNS = frozenset(look(s.Operator(name)) for name in ("pm", "mp"))


def _looks(value: object) -> str:
    if isinstance(value, tuple):
        return f"<{','.join(map(_looks, value))}>"
    return look(value) if isinstance(value, s.Node) else str(value)


@remembered
def looks_in(node: s.Node) -> frozenset[str]:
    return frozenset({look(node)}).union(*map(looks_in, s.children(node)))


@remembered
def size(node: s.Node) -> int:
    """How many letters, words and numbers it has."""
    return isinstance(node, s.Letter | s.Number | s.Word) + sum(map(size, s.children(node)))


@remembered
def label(mention: Mention) -> str:
    """A name without its indices and its bold, about which authors are not steady."""
    name = mention.name
    font = name.font if name.font in ("cal", "frak", "scr", "bb") else ""
    parts = _SAME.get(name.letter, name.letter), font, *name.accents, name.sub, name.sup, "'" * name.primes
    return " ".join(filter(None, parts))


@remembered
def labels(node: s.Node) -> frozenset[str]:
    if mention := mention_of(node):
        return frozenset({label(mention)}).union(*map(labels, filter(None, (*mention.indices, mention.power))))
    return frozenset().union(*map(labels, s.children(node)))


def mapped(node: s.Node, change: Callable[[s.Node], s.Node]) -> s.Node:
    """The node with each child changed; the very same node if none is, so that what is known of it stays known."""
    if not s.children(node):
        return node
    old = tuple([getattr(node, name) for name in _fields_of(node)])
    new = _changed(old, change)
    if new is old:
        return node
    return _flat(type(node)(**dict(zip(_fields_of(node), new, strict=True)), start=node.start, end=node.end))


def _changed(values: tuple[Any, ...], change: Callable[[s.Node], s.Node]) -> tuple[Any, ...]:
    parts = [
        change(one) if isinstance(one, s.Node) else _changed(one, change) if isinstance(one, tuple) else one
        for one in values
    ]
    return values if all(map(is_, parts, values)) else tuple(parts)


def _flat(node: s.Node) -> s.Node:
    """As the parser would have it: with no product directly inside a product."""
    if not isinstance(node, s.Product) or not any(isinstance(factor, s.Product) for factor in node.factors):
        return node
    factors: list[s.Node] = []
    signs: list[s.Operator] = []
    for sign, factor in zip((BESIDE, *node.operators), node.factors, strict=True):
        factors += factor.factors if isinstance(factor, s.Product) else (factor,)
        signs += (sign, *factor.operators) if isinstance(factor, s.Product) else (sign,)
    return replace(node, factors=tuple(factors), operators=tuple(signs[1:]))


def with_child(node: s.Node, old: s.Node, new: s.Node) -> s.Node:
    return mapped(node, lambda child: new if child is old else child)


def swapped(root: s.Node, old: s.Node, new: s.Node) -> s.Node:
    """The tree with that one occurrence replaced."""
    return new if root is old else mapped(root, lambda child: swapped(child, old, new))


@remembered
def without_power(node: s.Scripts) -> s.Node:
    return replace(node, sup=None) if node.sub or node.primes else node.base


def grouped(node: s.Node, pair: str = "()") -> s.Node:
    """The node as one factor."""
    loose = isinstance(node, s.Sum | s.Product)
    return s.Brackets(pair[0], node, pair[1], start=node.start, end=node.end) if loose else node


def signed_terms(node: s.Node) -> list[tuple[s.Operator, s.Node]]:
    return list(zip(node.signs, node.terms, strict=True)) if isinstance(node, s.Sum) else [(BESIDE, node)]


def total(terms: Iterable[tuple[s.Operator, s.Node]]) -> s.Node:
    """These terms as a sum."""
    signs, parts = [list(column) for column in zip(*terms, strict=True)] or ([BESIDE], [ZERO])
    signs = [(BESIDE if sign.name in ("", "+") else sign) if not place else PLUS if not sign.name else sign
             for place, sign in enumerate(signs)]  # fmt: skip
    if len(parts) == 1 and not signs[0].name:
        return parts[0]
    return s.Sum(tuple(signs), tuple(parts), start=parts[0].start, end=parts[-1].end)


def difference(left: s.Node, right: s.Node) -> s.Node:
    return total([(BESIDE, grouped(left)), (MINUS, grouped(right))])


def row_of(factors: Sequence[s.Node], signs: Sequence[s.Operator]) -> s.Node:
    """These factors as a product. Each has the sign that stands before it."""
    if len(factors) < 2:
        return factors[0] if factors else ONE
    return _flat(s.Product(tuple(factors), tuple(signs[1:]), start=factors[0].start, end=factors[-1].end))


def called(head: s.Node, argument: s.Node) -> s.Node:
    return row_of([head, s.Brackets("(", argument, ")")], [BESIDE] * 2)
