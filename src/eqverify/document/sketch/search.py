"""The search of one chain for signs that were mistyped."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ...latex import syntax as s
from ...notation.names import mention_of
from ...notation.rows import base_of
from .chain import Case, Sketch, agree, differ, vanishes
from .memory import Equations
from .worlds import TooLong, World

_SHORTEST_COPY = 2
_SHORTEST_INDEXED_COPY = 4
"""In letters and numbers. Both x_{k−1} and x_{k+1} are at home in one formula, so more than that must match."""


@dataclass(frozen=True)
class Slip:
    sign: s.Operator
    side: int
    """The side of the chain that it is in, from 0."""
    link: int
    """The link that shows it."""
    evidence: Literal["algebra", "substitution", "copy"]
    """With the opposite sign the link holds; or holds by earlier equations; or repeats a part of its other side."""
    leading: bool = False
    """Whether no term stands before the sign."""


def slips(chain: s.Chain, source: str, earlier: Equations, settled: Collection[int] = ()) -> list[Slip]:
    """At most one for each side, in order. `settled` are the links that are known to hold."""
    try:
        sketch = Sketch(chain, source, earlier)
    except (TooLong, RecursionError):
        return []
    links = [link for link in range(len(chain.relations)) if sketch.is_equation(link) and link not in settled]
    mendings = {link: _mendings(sketch, link) for link in links}
    found: dict[int, Slip] = {}
    for link, options in mendings.items():
        # A side that follows from the one before it is right, so a mistake that is carried on enters on the right.
        options = [
            one
            for one in options
            if one.side > link or not (link - 1 in settled or sketch.vouches(link - 1, link, one.sign))
        ]
        if options and link not in found:
            best = max(options, key=lambda one: _blame(one, mendings.get(one.link + 1, [])))
            found[best.side] = best
    sides = range(len(chain.sides)) if len(chain.sides) > 2 else ()
    copies = [one for side in sides for one in _miscopied(sketch, side, links, settled)]
    for _, one in sorted(copies, key=lambda pair: (pair[0], pair[1].side), reverse=True):
        if not found.keys() & {one.side - 1, one.side, one.side + 1}:
            found[one.side] = one
    firsts = [node.signs[0] for node in s.walk(chain) if isinstance(node, s.Sum)] if found else []
    return [replace(one, leading=any(one.sign is first for first in firsts)) for _, one in sorted(found.items())]


def _blame(slip: Slip, following: list[Slip]) -> tuple[bool, ...]:
    """The likeliest culprit mends the next link too. Failing that, a line is judged against the one before it."""
    return any(other.sign is slip.sign for other in following), slip.side > slip.link


def _mendings(sketch: Sketch, link: int) -> list[Slip]:
    """The signs whose change makes the link hold, in the most general case that has any."""
    if found := _cancellations(sketch, link):
        return found
    for case in sketch.cases(link):
        # A side that cancels to nothing was written to do so.
        if not agree(case.left, case.right) and case.left and case.right:
            evidence: Literal["algebra", "substitution"] = "substitution" if case.world.expanded else "algebra"
            signs = [(side, sign) for side in (link + 1, link) for sign in sketch.signs(side)]
            if found := [
                Slip(one, side, link, evidence) for side, one in signs if _mends(sketch, link, case, side, one)
            ]:
                return found
    return []


def _cancellations(sketch: Sketch, link: int) -> list[Slip]:
    """Before a side that is 0, the signs whose change makes everything cancel."""
    case = sketch.cases(link)[0]
    # Under an operator or a function, the special case itself may make things cancel.
    plain = not any(isinstance(node, s.Mark | s.Word) for node in s.walk(sketch.chain.sides[link]))
    if case.right != 0 or sketch.has_chain_rule or not plain:
        return []
    signs = [sign for sign in sketch.signs(link) if vanishes(sketch.at(link, case.world, sign), case.left)]
    return [Slip(sign, link, link, "algebra") for sign in signs]


def _mends(sketch: Sketch, link: int, case: Case, side: int, sign: s.Operator) -> bool:
    world, (own, other) = case.world, (sketch.chain.sides[k] for k in (side, link + (side == link)))
    if not agree(sketch.at(side, world, sign), case.right if side == link else case.left):
        return False
    # With one term to a sum, changing a limit or an index can make anything vanish.
    if world.size == 1 and _is_in_index(own, sign):
        return False
    # Every path of a chain rule has the same value here, so a sum over paths is a multiple of the derivative.
    if sketch.has_chain_rule and any(agree(case.right, paths * case.left) for paths in range(2, 6)):
        return False
    # What is set to 0 may be negated on the way.
    if s.Number("0") in sketch.chain.sides and agree(case.left, -case.right):
        return False
    # Sides that are alike but for that sign are more likely stating a symmetry.
    if _opposite(own, sign) == other:
        return False
    again = replace(world, seed=1, size=world.size + (world.size > 1), coins={})
    written, changed = ([sketch.at(k, again, flipped) for k in (link, link + 1)] for flipped in (None, sign))
    return differ(*written) and agree(*changed) and not sketch.vouches(link, side, sign)


def _opposite(side: s.Node, sign: s.Operator) -> s.Node:
    def change(node: s.Node) -> s.Node | None:
        if isinstance(node, s.Sum) and len(node.terms) == 1 and node.signs[0] is sign and sign.name == "-":
            return node.terms[0]
        return replace(sign, name="+" if sign.name == "-" else "-") if node is sign else None

    return s.transform(side, change)


def _is_in_index(side: s.Node, sign: s.Operator) -> bool:
    """Or in a limit."""
    scripts: list[s.Node] = []
    for node in s.walk(side):
        if isinstance(node, s.Scripts):
            mention = mention_of(node)
            limits = (node.sub, node.sup) if isinstance(base_of(node), s.Mark) else (node.sub,)
            scripts += mention.indices if mention else filter(None, limits)
    return any(part is sign for script in scripts for part in s.walk(script))


def _miscopied(sketch: Sketch, side: int, links: list[int], settled: Collection[int]) -> Iterator[tuple[int, Slip]]:
    """A step rewrites one part and copies the rest. These signs spoil a copy; each comes with its count of witnesses.

    With the opposite sign, a part of this side would be a part of its neighbour. As it is, it stands nowhere else.
    """
    beside = [other for other in (side - 1, side + 1) if min(side, other) in links and sketch.at(other, World())]
    if not beside or side in settled or side - 1 in settled or not sketch.at(side, World()):
        return
    node, own = sketch.chain.sides[side], sketch.parts(side)
    elsewhere = {part for other in range(len(sketch.chain.sides)) if other != side for part in sketch.parts(other)}
    sums = [one for one in s.walk(node) if isinstance(one, s.Sum)]
    for sign in sketch.signs(side):
        changed = sketch.parts_with(side, sign)
        gained, lost = changed.keys() - own.keys(), own.keys() - changed.keys()
        copied = [gained & sketch.parts(other).keys() for other in beside]
        if not any(copied) or any(isinstance(part, float) for part in lost & elsewhere):
            continue
        total = next(one for one in sums if any(other is sign for other in one.signs))
        twice = len(copied) == 2 and bool(copied[0] & copied[1]) and not lost & elsewhere
        shortest = _SHORTEST_INDEXED_COPY if _is_in_index(node, sign) else _SHORTEST_COPY
        long = [any(isinstance(part, float) and changed[part] >= shortest for part in parts) for parts in copied]
        # x and x⁻¹, like eˣ and e⁻ˣ, often follow one another.
        once = any(long) and len(total.terms) > 1 and sums.count(total) == 1
        if (twice or once) and not any(sketch.vouches(link, side, sign) for link in (side - 1, side)):
            witness = beside[0 if twice else long.index(True)]
            yield 1 + twice, Slip(sign, side, min(side, witness), "copy")
