"""Whether a definition steps from one member of its sequence to the next."""

from __future__ import annotations

from collections.abc import Iterator

from ..latex import syntax as s
from ..memory import remembered
from .names import Mention, is_index, is_usual_index, items_of, literal_of, mention_of, mentions, offset_of, simple_name
from .records import Definition, Head


def heads_in(node: s.Node) -> Iterator[Head]:
    """Each name in the node, and again with the bracket that follows it, if one does."""
    yield from map(Head, mentions(node))
    for part in s.walk(node):
        if isinstance(part, s.Product):
            for factor, after in zip(part.factors, part.factors[1:], strict=False):
                brackets = after.base if isinstance(after, s.Scripts) else after
                if (mention := mention_of(factor)) and isinstance(brackets, s.Brackets) and brackets.left == "(":
                    yield Head(mention.plain, items_of(brackets.body))


def places_of(head: Head) -> tuple[s.Node, ...]:
    return *head.mention.indices, *(head.arguments or ())


@remembered
def fixed_members(definition: Definition) -> frozenset[Mention]:
    """The x₀ and x₁ of xₜ = (1 − t) x₀ + t x₁, which are what it is made of, and not what it gives."""
    own = definition.head.mention
    members = (one.plain for one in mentions(definition.body) if one.key == own.key and one.indices)
    return frozenset(one for one in members if all(literal_of(index) is not None for index in one.indices))


def is_label(definition: Definition) -> bool:
    """Whether its subscript only names it, as in Rₚ = Σ wᵢRᵢ: the letter is no usual index, and the body lacks it."""
    own = definition.head.mention
    letter = simple_name(own.below[0]) if len(own.indices) == len(own.below) == 1 else None
    if letter is None or is_usual_index(own.below[0]):
        return False
    return all(one.name != letter for node in (definition.body, *definition.guards) for one in mentions(node))


def is_stepping(definition: Definition) -> bool:
    own = definition.head
    if definition.literal():
        return False
    if any((found := offset_of(place)) and found[1] for place in places_of(own)):
        return True
    letters = {found[0] for place in places_of(own) if (found := offset_of(place))}
    if is_label(definition):
        return False
    for head in heads_in(definition.body):
        same = head.mention.key == own.mention.key and head.arity == own.arity
        other = head.mention.indices != own.mention.indices and head.mention.plain not in fixed_members(definition)
        if same and other and any(map(is_index, own.mention.indices)):
            return True
        places = places_of(head) if same or own.mention.indices else ()
        if any((found := offset_of(place)) and found[1] and found[0] in letters for place in places):
            return True
    return False
