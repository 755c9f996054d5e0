"""The two sides of an equation speak of the same variables. These do not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.names import mention_of, simple_name
from ....notation.outline import Part
from ....notation.records import definable
from ....steps import Doubt
from ..facts import Fact
from ..likeness import labels, signed_terms, size
from ..operands import word_of
from .parameters import ignored_parameters
from .uses import Use, akin, doubt, has_dots, letters, usage

_RUNNING = frozenset("ijkl")
"""Letters that are nearly always bound, where n and t are as often a size and the present time."""
_NOISE = (r"\epsilon", r"\varepsilon")
_LONGEST_NAME = 8


def unbalanced_sides(part: Part, parts: Sequence[Part], premises: Sequence[Fact]) -> Iterator[Doubt]:
    chain = part.node
    if not isinstance(chain, s.Chain) or chain.relations[0].name not in ("=", ":=") or chain.sides[0] == s.Blank():
        return
    asides = [one.node for one in parts if one.keyword and one is not part]
    stated = set().union(*map(letters, (*part.guards, *asides)))
    stated |= {name for fact in premises if fact.kind == "value" for name in labels(fact.node)}
    left, right = chain.sides[:2]
    for side in chain.sides[1:]:
        yield from _captured(left, side)
        yield from _open_ended(left, side)
    yield from _captured(right, left)
    yield from _escaped(chain, stated)
    yield from _shared_noise(left, right)
    defined = {name.letter for fact in premises if fact.kind != "declaration" for name in fact.subjects}
    yield from ignored_parameters(chain, stated | defined)


def _captured(named: s.Node, side: s.Node) -> Iterator[Doubt]:
    """In nₓ = Σₓ μₓᵧ the sum takes away the variable that the other side is about, and leaves another."""
    ours, theirs = usage(side), usage(named)
    if theirs.binders or size(named) > _LONGEST_NAME:
        return
    for binder in ours.binders:
        if binder.kind in ("other", "mean") or binder.noun.startswith(("arg", "lim")) or len(binder.variables) != 1:
            continue
        left = [one for one in ours.inside(binder) if one.free and one.is_variable and one.name not in letters(named)]
        for name in binder.names & theirs.free.keys() - ours.free.keys():
            rivals = [one.name for one in left if akin(name, one.name)]
            if rivals and theirs.free[name].is_variable:
                message = f"the other side depends on ${name}$, but this {binder.noun} runs over it"
                yield doubt("one-sided-index", f"{message} and leaves ${rivals[0]}$", binder.variables[0])


def _open_ended(named: s.Node, side: s.Node) -> Iterator[Doubt]:
    """F(x) as an integral over y that ends at y."""
    lost = [use for name, use in usage(named).free.items() if use.is_variable and name not in letters(side)]
    for binder in usage(side).binders if len(lost) == 1 else ():
        if binder.kind == "integral" and binder.top and binder.variables == (binder.top,) and simple_name(binder.top):
            message = f"the integral ends at its own variable, and the other side depends on ${spell(lost[0].node)}$"
            yield doubt("rebound-index", message, binder.top, lost[0].node)


def _indices(side: s.Node) -> dict[str, Use]:
    return {use.name: use for use in reversed(usage(side).uses) if use.free and use.is_index and use.name in _RUNNING}


def _escaped(chain: s.Chain, stated: set[str]) -> Iterator[Doubt]:
    """An index that is free on one side only, while some sum runs over it or another index has no partner."""
    sides = chain.sides
    free = [_indices(side) for side in sides]
    summed = [{name for one in usage(side).binders if one.counts for name in one.names} for side in sides]
    outside = set(stated)
    for place, (before, side) in enumerate(pairwise(sides), 1):
        outside |= letters(before) - summed[place - 1] | usage(before).free.keys()
        orphans = free[0].keys() - letters(side)
        for name, use in free[place].items():
            if chain.relations[place - 1].name != "=" or has_dots(side) or name in outside or not use.owner:
                continue
            if name in summed[place] | summed[place - 1] and (summed[place] or not free[0]):
                # What is being defined may depend on an index without showing it.
                if place > 1 or not definable(sides[0]):
                    yield doubt("one-sided-index", f"the index ${name}$ is free here, outside its sum", use.owner)
            elif orphans and len(sides) == 2 and not mention_of(side):
                message = f"the index ${name}$ is free on this side only, and ${min(orphans)}$ on the other only"
                yield doubt("one-sided-index", message, use.owner)


def _shared_noise(left: s.Node, right: s.Node) -> Iterator[Doubt]:
    """In yᵢ = a + b xᵢ + εᵢ each observation has its own input and its own error."""
    sign, last = signed_terms(right)[-1]
    observed = isinstance(left, s.Scripts) and word_of(left) in ("y", "Y") and _indices(left)
    if not observed or sign.name != "+" or word_of(last) not in _NOISE or not observed.keys() <= _indices(right).keys():
        return
    for use in usage(right).uses:
        if use.name in ("x", *_NOISE) and use.is_variable and not use.mention.name.bold:
            yield doubt("one-sided-index", f"${spell(left)}$ has an index, and ${spell(use.node)}$ has none", use.node)
