"""Notation whose meaning a text leaves to custom, put in terms that can be computed: rates, and named gradients."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ...latex import syntax as s
from ...memory import remembered
from ...notation.names import Name, mention_of, mentions
from ...notation.rows import Row, is_derivative
from .facts import Fact
from .likeness import BESIDE, PLUS, ZERO, look, mapped, row_of, size, total
from .operands import operands, spliced
from .rewriting import derivative_of, evaluated

_TIME, _INSTANT, _NABLA = s.Letter("t"), s.Letter(r"\varsigma"), s.Mark("nabla")
_LONGEST_BOUND = 5


class Motion:
    """A name that has a dot somewhere moves with t. The rate of an expression is then its slope along x + ς ẋ."""

    def __init__(self, formula: s.Node, facts: Sequence[Fact]) -> None:
        self._formula, self._facts = formula, [fact for fact in facts if fact.bearing != "afterword"]

    @cached_property
    def _moving(self) -> set[Name]:
        found = (one.name for node in (self._formula, *(fact.node for fact in self._facts)) for one in mentions(node))
        return {replace(name, accents=()) for name in found if name.accents == ("dot",)}

    def _definition(self, name: s.Node) -> s.Node | None:
        """What the section has just said that a name is, unless it has said what its rate is too."""
        said = [sides for fact in self._facts if fact.bearing in ("near", "previous") for sides in fact.equalities]
        if any(look(sides[0]) == look(s.Accent("dot", name)) for sides in said):
            return None
        return next((sides[-1] for sides in reversed(said) if look(sides[0]) == look(name)), None)

    def __call__(self, node: s.Node) -> s.Node:
        if not _has_rate_or_gradient(node):
            return node
        if isinstance(node, s.Accent) and node.name == "dot":
            body = self._definition(node.body) if mention_of(node.body) else node.body
            return (body and self._rate(body)) or node
        if not isinstance(node, s.Product) and not is_derivative(node):
            return mapped(node, self)
        row = Row.of(node)
        for one in operands(row, frozenset()):
            if one.kind == "derivative" and one.variables == (_TIME,) and (rate := self._rate(one.body)):
                return self(spliced(row, one.start, one.end, rate))
        return mapped(node, self)

    def _rate(self, body: s.Node) -> s.Node | None:
        names = [one.name for one in mentions(body)]
        if (
            self._moving.isdisjoint(names)
            or any("dot" in name.accents for name in names)
            or any(map(is_derivative, s.walk(body)))
        ):
            return None
        return s.Brackets("[", evaluated(derivative_of(self._moved(body), _INSTANT), _INSTANT, ZERO), "]")

    def _moved(self, node: s.Node) -> s.Node:
        name = mention_of(node)
        if name is None or (name.power is not None and isinstance(node, s.Scripts) and not node.sub):
            return mapped(node, self._moved)
        if name.power is not None and isinstance(node, s.Scripts):
            return s.Scripts(self._moved(replace(node, sup=None)), None, node.sup)
        if node != _TIME and name.name not in self._moving:
            return node
        step = _INSTANT if node == _TIME else row_of([_INSTANT, s.Accent("dot", node)], [BESIDE] * 2)
        return s.Brackets("[", total([(BESIDE, node), (PLUS, step)]), "]")


@remembered
def _has_rate_or_gradient(node: s.Node) -> bool:
    if isinstance(node, s.Mark | s.Accent) and node.name in ("nabla", "partial", "dot"):
        return True
    return is_derivative(node) or any(map(_has_rate_or_gradient, s.children(node)))


@remembered
def with_named_gradients(node: s.Node) -> s.Node:
    """A ∇ with no variable, before a name that has an index and no argument, is part of that name: ∇ℓᵢ."""
    if not _has_rate_or_gradient(node):
        return node
    row = Row.of(node)
    for place, (factor, after) in enumerate(zip(row.factors, row.factors[1:], strict=False)):
        name = mention_of(after)
        if (
            factor != _NABLA
            or not row.beside(place + 1)
            or not isinstance(after, s.Scripts)
            or not (name and name.below)
        ):
            continue
        brackets = row.brackets(place + 2)
        inner = brackets and mention_of(brackets.body)
        called = brackets is not None and (
            isinstance(brackets.body, s.Listing) or bool(inner and not inner.name.capital)
        )
        if isinstance(after.base, s.Letter) and not name.name.bold and not called:
            named = replace(after, base=s.Letter(rf"\nabla {after.base.name}"))
            closed = s.Brackets("[", named, "]") if brackets else named
            return with_named_gradients(spliced(row, place, place + 2, closed))
    return mapped(node, with_named_gradients)


def bounds_on_named_gradients(facts: Iterable[Fact]) -> Iterator[Fact]:
    for fact in facts:
        named = with_named_gradients(fact.node)
        short = named is not fact.node and size(named) <= _LONGEST_BOUND and not fact.equalities
        if short and isinstance(named, s.Chain) and len(named.sides) == 2:
            yield fact.as_hypothesis(named.sides[0], named.sides[1], named.relations[0])
