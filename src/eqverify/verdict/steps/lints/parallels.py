"""A piece that was copied from another and renamed, but for one place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....latex import syntax as s
from ....latex.spelling import spell
from ....memory import remembered
from ....notation.letters import ORDERS
from ....notation.names import is_dots, is_transpose, items_of
from ....steps import Doubt
from ..likeness import look
from .uses import doubt

NEAR = 25
"""How many formulas away, inline ones included, a reader still has in mind."""
_SHORTEST = 6
_MOST_COMPARED = 4


@dataclass(frozen=True)
class Pattern:
    """A piece as its frame, and the letters and numbered subscripts that fill it."""

    node: s.Node
    frame: str
    fillers: tuple[s.Node, ...]


@remembered
def pattern_of(node: s.Node) -> Pattern:
    if isinstance(node, s.Letter | s.Number):
        return Pattern(node, "_", (node,))
    parts = [pattern_of(child) for child in s.children(node)]
    match node:
        case s.Scripts(_, sub, sup, primes):
            parts = parts[:-1] if is_transpose(sup) else parts
            own = f"S{bool(sub):d}{bool(sup):d}{primes}"
        case s.Product() | s.Sum():
            signs = node.operators if isinstance(node, s.Product) else node.signs
            parts = [one for one in parts if not isinstance(one.node, s.Operator)]
            own = type(node).__name__ + ",".join(map(look, signs))
        case s.Accent(name) | s.Postfix(_, name):
            own = name
        case s.Brackets(left):
            own = "(" if left in "([{" else left
        case _:
            own = type(node).__name__ if parts else look(node)
    return Pattern(
        node, f"{own}<{' '.join(one.frame for one in parts)}>", tuple(f for one in parts for f in one.fillers)
    )


@remembered
def _statements(tree: s.Node) -> list[Pattern]:
    chains = (pattern_of(node) for node in s.walk(tree) if isinstance(node, s.Chain))
    return [one for one in chains if len(one.fillers) >= _SHORTEST]


@remembered
def _counts(node: s.Node) -> frozenset[int]:
    """The places of the numbers that are not subscripts."""
    below = {id(one) for part in s.walk(node) if isinstance(part, s.Scripts) and part.sub for one in items_of(part.sub)}
    return frozenset(
        at for at, one in enumerate(pattern_of(node).fillers) if isinstance(one, s.Number) and id(one) not in below
    )


def _half_renamed(ours: Pattern, theirs: Pattern) -> tuple[s.Node, s.Node] | None:
    """The filler that stayed as it was while its like were changed, and what they were changed to."""
    images: defaultdict[str, list[s.Node]] = defaultdict(list)
    for at, (was, new) in enumerate(zip(theirs.fillers, ours.fillers, strict=True)):
        if at not in _counts(theirs.node):
            images[look(was)].append(new)
        elif look(was) != look(new):
            return None
    split = {old: news for old, news in images.items() if len(set(map(look, news))) > 1}
    changed = [old for old, news in images.items() if look(news[0]) != old or old in split]
    if len(split) != 1 or len(changed) > 3:
        return None
    ((old, news),) = split.items()
    kept = [one for one in news if look(one) == old]
    others = [one for one in news if look(one) != old]
    if len(kept) != 1 or len(others) < 2 or len(set(map(look, others))) > 1 or look(others[0]) in images:
        return None
    if {old.strip(), look(others[0]).strip()} <= ORDERS:
        return None  # O and o mix on purpose
    ranges = (node for node in s.walk(ours.node) if isinstance(node, s.Listing) and any(map(is_dots, node.items)))
    if any(one is kept[0] for node in ranges for one in s.walk(node.items[0])):
        return None  # the first of x₁, …, xₙ is the same in every row
    return (kept[0], others[0]) if type(kept[0]) is type(others[0]) else None


def broken_parallels(before: Sequence[s.Node], tree: s.Node) -> Iterator[Doubt]:
    """A statement that is itself a broken copy is no model for another."""
    models: dict[str, list[Pattern]] = {one.frame: [] for one in _statements(tree)}
    for place, formula in enumerate((*before, tree) if models else ()):
        for ours in (one for one in _statements(formula) if one.frame in models):
            for theirs in reversed(models[ours.frame][-_MOST_COMPARED:]):
                if found := _half_renamed(ours, theirs):
                    if place == len(before):
                        old, new = map(spell, found)
                        message = f"this is ${spell(theirs.node)}$ with ${new}$ for ${old}$, except here"
                        yield doubt("broken-pattern", message, *found)
                    break
            else:
                models[ours.frame].append(ours)
