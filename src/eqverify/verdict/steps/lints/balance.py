"""The two sides of an equation speak of the same variables. These do not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import INDEX_LETTERS, SIZE_LETTERS
from ....notation.names import mention_of, simple_name
from ....notation.outline import Part
from ....notation.records import definable
from ....notation.rows import Row
from ....steps import Doubt
from ..facts import Fact
from ..likeness import labels, signed_terms, size
from ..operands import word_of
from .parallels import pattern_of
from .parameters import ignored_parameters
from .uses import Binder, Use, akin, doubt, has_dots, letters, usage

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
    yield from _value_for_place(left, right)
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
            rivals = [one.name for one in left if akin(name, one.name) and name.lower() != one.name.lower()]
            running = name in _RUNNING & _own_indices(named) and binder.counts and _leads(binder, side)
            if running or (rivals and theirs.free[name].is_variable):
                message = f"the other side depends on ${name}$, but this {binder.noun} runs over it"
                yield doubt("one-sided-index", message, binder.variables[0])


def _own_indices(named: s.Node) -> set[str]:
    mention = mention_of(named)
    return {name.letter for name in map(simple_name, mention.indices if mention else ()) if name}


def _leads(binder: Binder, side: s.Node) -> bool:
    """Whether the side begins with this operator, or with a factor and then this operator."""
    return any(one.start == binder.head.start for one in Row.of(signed_terms(side)[0][1]).factors[:2])


def _open_ended(named: s.Node, side: s.Node) -> Iterator[Doubt]:
    """F(x) as an integral over y that ends at y."""
    lost = [use for name, use in usage(named).free.items() if use.is_variable and name not in letters(side)]
    for binder in usage(side).binders if len(lost) == 1 else ():
        if binder.kind == "integral" and binder.top and binder.variables == (binder.top,) and simple_name(binder.top):
            message = f"the integral ends at its own variable, and the other side depends on ${spell(lost[0].node)}$"
            yield doubt("rebound-index", message, binder.top, lost[0].node)


def _indices(side: s.Node, among: frozenset[str] = _RUNNING) -> dict[str, Use]:
    return {use.name: use for use in reversed(usage(side).uses) if use.free and use.is_index and use.name in among}


def _escaped(chain: s.Chain, stated: set[str]) -> Iterator[Doubt]:
    """A free index that nothing before it has. Its context may fix it, so some other sign is needed too."""
    sides, known = chain.sides, set(stated)
    known |= {name for side in sides for one in usage(side).binders if one.top for name in labels(one.top)}
    for place, (before, side) in enumerate(pairwise(sides), 1):
        known |= letters(before) - _summed(before) | usage(before).free.keys()
        # P(Aᵢ) = P(Aⱼ) compares two members.
        compared = pattern_of(side).frame == pattern_of(before).frame
        if chain.relations[place - 1].name != "=" or has_dots(side) or compared:
            continue
        orphans = (_indices(sides[0]).keys() | _own_indices(sides[0]) & INDEX_LETTERS) - letters(side)
        unpaired = orphans and place == 1 and not mention_of(side)
        for name, use in _indices(side, INDEX_LETTERS).items():
            if name in known or not use.owner or name in _in_limits(side) or _is_a_given_value(use, side):
                continue
            # What is being defined may depend on an index without showing it.
            worked = name in _RUNNING and (place > 1 or not definable(sides[0]))
            if worked and name in _summed(side):
                yield doubt("one-sided-index", f"the index ${name}$ is free here, outside its sum", use.owner)
            elif unpaired and (name in _RUNNING or _is_member(use, before, side)):
                message = f"the index ${name}$ is free on this side only, and ${min(orphans)}$ on the other only"
                yield doubt("one-sided-index", message, use.owner)
            elif name in _RUNNING and not has_dots(before) and (usual := _usual_index(use, before, side)):
                message = f"the index ${name}$ comes from nowhere; is it ${spell(usual)}$?"
                yield doubt("one-sided-index", message, use.node, usual)


def _in_limits(side: s.Node) -> set[str]:
    """The k of a sum over Cₖ, and the j of one over i ≠ j, are given by the context or bound there."""
    subscripts = (one.head.sub for one in usage(side).binders if isinstance(one.head, s.Scripts))
    ranges = [(one, one.relations[0].name) for one in subscripts if isinstance(one, s.Chain)]
    return set().union(*(letters(one if sign == "sim" else one.sides[-1]) for one, sign in ranges if sign != "="))


def _is_a_given_value(use: Use, side: s.Node) -> bool:
    """The cₖ of the event yᵢ = cₖ."""
    return any(one.sides[-1] is use.owner for one in s.walk(side) if isinstance(one, s.Chain))


def _is_member(use: Use, named: s.Node, side: s.Node) -> bool:
    """Whether this n or t is the only free index of its side, as the other side is a name with one index."""
    own = _own_indices(named)
    sized = own & SIZE_LETTERS and not any(akin(use.name, one) for one in own)
    return len(own) == 1 and not sized and len(_indices(side, INDEX_LETTERS)) == 1


def _summed(side: s.Node) -> set[str]:
    return {name for one in usage(side).binders if one.counts for name in one.names}


def _usual_index(use: Use, before: s.Node, side: s.Node) -> s.Node | None:
    """That of the sum round it, if its name lacks that; or the one that its name had a step before."""
    assert use.owner
    if sum(one.name == use.name for one in usage(side).uses) > 1:
        return None
    for binder in reversed(use.under):
        if binder.counts and len(binder.variables) == 1 and binder.names <= INDEX_LETTERS - letters(use.owner):
            return binder.variables[0] if binder.names <= letters(binder.body) else None  # else the sum is at fault
    earlier = (one for one in usage(before).uses if one.owner and word_of(one.owner) == word_of(use.owner))
    return next((one.node for one in earlier if one.free and one.name in INDEX_LETTERS - letters(use.owner)), None)


def _shared_noise(left: s.Node, right: s.Node) -> Iterator[Doubt]:
    """In yᵢ = a + b xᵢ + εᵢ each observation has its own input and its own error."""
    sign, last = signed_terms(right)[-1]
    observed = isinstance(left, s.Scripts) and word_of(left) in ("y", "Y") and _indices(left)
    if not observed or sign.name != "+" or word_of(last) not in _NOISE or not observed.keys() <= _indices(right).keys():
        return
    for use in usage(right).uses:
        if use.name in ("x", *_NOISE) and use.is_variable and not use.mention.name.bold:
            yield doubt("one-sided-index", f"${spell(left)}$ has an index, and ${spell(use.node)}$ has none", use.node)


def _value_for_place(left: s.Node, right: s.Node) -> Iterator[Doubt]:
    """w* = min over w is the least value, and not the place where it is taken."""
    best = mention_of(left)
    if not best or not (best.name.sup or "hat" in best.name.accents):
        return
    for binder in usage(right).binders[:1]:
        names = {one.name.letter for one in map(mention_of, binder.variables) if one}
        leading = binder.head.start == right.start
        if leading and binder.noun in ("min", "max") and names == {best.name.letter} and not mention_of(binder.body):
            message = rf"this is the {binder.noun}imum itself; ${spell(left)}$ is the $\arg\{binder.noun}$"
            yield doubt("odd-form", message, binder.head)
