"""The equations that a text has stated, as things that a later step may substitute."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from ...latex import syntax as s
from ...notation.names import Name, mention_of, mentions
from ...notation.records import Head, definable

_REMEMBERED = 200


@dataclass(frozen=True)
class Equation:
    left: s.Node
    right: s.Node
    parameters: tuple[s.Node, ...] = ()
    """The indices and arguments of `left`, where it holds for all their values."""


def _pattern(head: Head) -> Hashable:
    return head.mention.key, head.arity


@dataclass
class Equations:
    """The latest equation for each left side."""

    _known: dict[Hashable, Equation] = field(default_factory=dict)

    def __copy__(self) -> Equations:
        return Equations(dict(self._known))

    def learn(self, chain: s.Node) -> None:
        if not isinstance(chain, s.Chain):
            return
        left, equal = chain.sides[0], 0
        while equal < len(chain.relations) and chain.relations[equal].name in ("=", ":=", "equiv"):
            equal += 1
        rights = [side for side in chain.sides[1 : equal + 1] if left not in s.walk(side)]
        # A last side with no name in it is the value in one example, or the 0 of a condition.
        right = next((side for side in reversed(rights) if any(mentions(side))), rights[-1] if rights else None)
        if right is None or not any(mentions(left)):
            return
        self._keep(left, Equation(left, right))
        head = definable(left)
        if head and not head.is_density():
            parameters = (*head.mention.indices, *(head.arguments or ()))
            if parameters and all(map(mention_of, parameters)):
                self._keep(_pattern(head), Equation(left, right, parameters))

    def forget(self, names: frozenset[Name]) -> None:
        stale = [key for key, one in self._known.items() if any(found.name in names for found in mentions(one.left))]
        for key in stale:
            del self._known[key]

    def _keep(self, key: Hashable, equation: Equation) -> None:
        self._known.pop(key, None)
        self._known[key] = equation
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]

    def about(self, node: s.Node, head: Head | None) -> Equation | None:
        return self._known.get(node) or (self._known.get(_pattern(head)) if head else None)
