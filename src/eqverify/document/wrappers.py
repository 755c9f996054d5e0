"""Two sides that differ only inside a common wrapper, such as an integral or an expectation, are equal if the insides
are. The wrapper need not be understood, and the converse does not hold."""

from __future__ import annotations

from dataclasses import replace

from ..latex import syntax as s
from ..notation.rows import base_of

_BINDERS = ("sum", "prod", "int", "max", "min", "argmax", "argmin", "sup", "inf")


def insides(left: s.Node, right: s.Node) -> tuple[s.Node, s.Node] | None:
    """The innermost expressions that hold all the difference between two sides, if they are wrapped at all."""
    found = None
    while pair := _inward(left, right):
        wrapped = isinstance(left, s.Brackets | s.Listing) or _bodies(left, right) is not None
        left, right = pair
        if wrapped and not any(isinstance(node, s.Listing | s.Chain | s.Logic | s.Blank) for node in pair):
            found = pair
    return found


def _inward(left: s.Node, right: s.Node) -> tuple[s.Node, s.Node] | None:
    if bodies := _bodies(left, right):
        return bodies
    match left, right:
        case s.Brackets(), s.Brackets() if (left.left, left.right) == (right.left, right.right):
            return left.body, right.body
        case s.Scripts(), s.Scripts() if replace(left, base=right.base) == right:
            return left.base, right.base
        case (s.Sum(), s.Sum()) | (s.Product(), s.Product()) | (s.Frac(), s.Frac()) | (s.Listing(), s.Listing()):
            ours, theirs = list(s.children(left)), list(s.children(right))
            differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
            return differing[0] if len(ours) == len(theirs) and len(differing) == 1 else None
    return None


def _bodies(left: s.Node, right: s.Node) -> tuple[s.Node, s.Node] | None:
    """What follows the same big operator, without the differential that ends an integral."""
    if not (isinstance(left, s.Product) and isinstance(right, s.Product) and left.factors[0] == right.factors[0]):
        return None
    operator = base_of(left.factors[0])
    name = operator.name if isinstance(operator, s.Mark) else operator.text if isinstance(operator, s.Word) else ""
    if name not in _BINDERS or not (isinstance(operator, s.Mark) or isinstance(left.factors[0], s.Scripts)):
        return None
    tail = 2 * (name == "int")
    if min(len(left.factors), len(right.factors)) < 2 + tail:
        return None
    if tail and (left.factors[-2:] != right.factors[-2:] or getattr(left.factors[-2], "name", "") != "d"):
        return None
    return _middle(left, tail), _middle(right, tail)


def _middle(product: s.Product, tail: int) -> s.Node:
    factors = product.factors[1 : len(product.factors) - tail]
    return s.Product(factors, product.operators[1 : len(factors)]) if factors[1:] else factors[0]
