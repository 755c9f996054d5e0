"""Agreement that says too little, because the claim is defined on too little of what the givens allow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from flint import fmpq

from ..core import terms as t
from ..core.printing import to_latex
from ..core.terms import Symbol, Term
from ..core.tree import bare, children, for_all, free_symbols, opened, walk
from . import tables
from .arrays import cells, like
from .construction import Aim
from .frames import Frame
from .judging import conclusions, examine, meets
from .ledger import Failure, Kink, Undefined, working
from .machine import start
from .points import Point
from .scalars import Infinite
from .setting import Setting
from .structure import edges

_NUDGE = 10**9
_MOST_AIMS = 3


def restricted(setting: Setting) -> frozenset[Symbol]:
    """The real symbols whose range a given narrows by an inequality."""
    bounds = (part for part in walk(*setting.givens) if isinstance(part, t.Rel) and part.operator != "=")
    return frozenset(symbol for bound in bounds for symbol in free_symbols(bound) if symbol.domain == "real")


def outward_aims(setting: Setting) -> list[Aim]:
    """Outside the domain of each root or logarithm that only one side has, within a range that the givens state."""
    overs, claim = opened(setting.claim)
    narrowed = restricted(setting)
    if not narrowed or not isinstance(claim, t.Rel):
        return []
    left, right = (() if _differentiates(side) else edges(for_all(overs, side)) for side in (claim.left, claim.right))
    lone = [edge for edge in (*left, *right) if (edge in left) != (edge in right)]
    outside = (for_all(indices, t.Rel("<", inner, bound)) for inner, bound, indices in lone)
    return [Aim(condition) for condition in outside if not narrowed.isdisjoint(free_symbols(condition))][:_MOST_AIMS]


def _differentiates(side: Term) -> bool:
    return any(isinstance(part, t.Derivative) for part in walk(side))


def _nudged(setting: Setting, point: Point) -> Iterator[Point]:
    """Points close by. An exponent stays, since a power is often meant for whole ones."""
    parts = list(walk(setting.claim))
    counts = [part.exponent for part in parts if isinstance(part, t.Pow | t.MatPow)]
    counts += [part for part in parts if isinstance(part, t.Apply) and part.function in ("binom", "factorial")]
    fixed = {symbol for count in counts for symbol in free_symbols(count)}
    random = Random(0)
    for side in (1, -1, 1, -1):
        near = point.copy()
        for key, value in point.values.items():
            if key.symbol.domain == "real" and key.symbol not in fixed:
                steps = (fmpq(side * random.randint(1, 999), _NUDGE) for _ in cells(value))
                near.values[key] = like(value, [cell + step for cell, step in zip(cells(value), steps, strict=True)])
        yield near


def is_thin(setting: Setting, held: Sequence[Point], budget: int) -> bool:
    """Whether the claim is undefined right beside every point at which it held, where the givens still hold."""
    for point in held[:4]:
        for near in _nudged(setting, point):
            failure = examine(setting, near, budget).failure
            if not isinstance(failure, Undefined) or (setting.givens and not meets(setting, near, budget)):
                return False
    return True


def one_sided_gap(setting: Setting, point: Point, budget: int) -> str:
    """Why the claim fails to cover the givens' range, if around this point just one of its sides is defined."""
    if not (narrowed := restricted(setting)) or not (culprit := _lone_failure(setting, point, budget)):
        return ""
    if narrowed.isdisjoint(free_symbols(culprit)):
        return ""
    around = [near for near in _nudged(setting, point) if meets(setting, near, budget)][:2]
    if not around or not all(_lone_failure(setting, near, budget) for near in around):
        return ""
    modelled = any(type(part) in tables.RULES for part in walk(culprit))
    shown = "the other" if modelled else f"${to_latex(culprit)}$"
    return f"on part of the range that the givens allow, one side is defined and {shown} is not"


def _lone_failure(setting: Setting, point: Point, budget: int) -> Term | None:
    """The innermost part that has no value, where one side has none and the other has."""
    with suppress(Failure), working(budget):
        for atom in conclusions(setting.claim, start(setting, point, guarded=True), ()):
            sides = (atom.term.left, atom.term.right) if isinstance(atom.term, t.Rel) else ()
            failing = [side for side in sides if not _is_defined(side, atom.frame)]
            if len(failing) == 1 and not _differentiates(failing[0]):
                return _innermost(failing[0], atom.frame)
    return None


def _is_defined(term: Term, frame: Frame) -> bool:
    try:
        return type(frame.value(term)) is not Infinite or not free_symbols(term)
    except Kink:
        return True
    except Undefined:
        return False


def _innermost(term: Term, frame: Frame) -> Term:
    plain = isinstance(bare(term), t.Add | t.Neg | t.Mul | t.Div | t.Pow | t.Apply | t.MatMul | t.Transpose)
    inner = next((part for part in children(bare(term)) if not _is_defined(part, frame)), None) if plain else None
    return _innermost(inner, frame) if inner else term
