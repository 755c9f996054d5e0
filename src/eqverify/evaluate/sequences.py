"""Hypotheses about every member of a sequence. They are enforced on a window, and must be shown to go on holding.

Otherwise x_{t+1} ≤ x_t − c and x_t ≥ 0, which hold for a while whatever c is, would refute c ≤ 0.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.sizes import whole
from ..core.terms import Symbol, Term
from ..core.tree import bare, children, free_symbols, opened, walk
from .arrays import Value, build, size
from .conditions import instances
from .ledger import Undefined, Unsure, current, working
from .machine import start
from .points import Key, Point
from .scalars import ZERO
from .setting import Setting, is_unending, runs_on


def continues(setting: Setting, point: Point) -> bool:
    """Whether the members at a point, which meet the hypotheses so far, can be followed by others that meet them.

    They can where a hypothesis treats each member alike and by itself, or can be solved for the newest member of a
    sequence that nothing else restricts. Any others have to be met by letting the sequences settle at constants.
    """
    endless = [given for given in setting.givens if is_unending(given)]
    binding = [
        given
        for given in endless
        if not _is_solvable(given, {s for other in endless if other != given for s in free_symbols(other)})
    ]
    if all(_is_pointwise(given, index) for given in binding for index in _indices(given)):
        return True
    shifts = [shift for given in binding for index in _indices(given) for shift in _shifts(given, index)]
    if None in shifts or any(s.random or s.arguments is not None for s in setting.windowed):
        return False
    reach = max((abs(shift or 0) for shift in shifts), default=0)
    return any(_settles(setting, point, binding, reach, tail) for tail in _tails(setting, point))


def _indices(given: Term) -> list[Symbol]:
    return [part.over.symbol for part in walk(given) if isinstance(part, t.ForAll) and runs_on(part.over)]


def _shift(place: Term, index: Symbol) -> int | None:
    return whole(t.Add((place, t.Neg(t.Var(index)))))


def _shifts(term: Term, index: Symbol) -> Iterator[int | None]:
    """For each member t + k of an unknown sequence that the term reads, k; and None for any other use of t."""
    if term == t.Var(index) or (isinstance(term, t.Recur) and index in free_symbols(term)):
        yield None
    elif isinstance(term, t.Var | t.Call):
        for place in children(term):
            if index in free_symbols(place):
                yield from _shifts(place, index) if (shift := _shift(place, index)) is None else (shift,)
    elif isinstance(term, t.ForAll) or index in free_symbols(term):
        for part in children(term):
            yield from _shifts(part, index)


def _is_pointwise(given: Term, index: Symbol) -> bool:
    return len(shifts := set(_shifts(given, index))) < 2 and None not in shifts


def _summands(term: Term) -> Iterator[Term]:
    match term := bare(term):
        case t.Add(parts):
            for part in parts:
                yield from _summands(part)
        case t.Neg(part):
            yield from _summands(part)
        case _:
            yield term


def _is_solvable(given: Term, restricted: Collection[Symbol]) -> bool:
    """Whether a member stands by itself in the relation, and all the others of its sequence there come earlier."""
    overs, relation = opened(given)
    if not isinstance(relation := bare(relation), t.Rel) or len(indices := _indices(given)) != 1:
        return False
    (index,), summands = indices, [*_summands(relation.left), *_summands(relation.right)]
    for place, member in enumerate(summands):
        if not isinstance(member, t.Var) or member.symbol in restricted or member.symbol.domain != "real":
            continue
        if len(member.indices) != len(overs) or (not member.symbol.shape and any(map(shape_of, summands))):
            continue
        axis = next((k for k, at in enumerate(member.indices) if _shift(at, index) is not None), None)
        others = list(walk(*summands[:place], *summands[place + 1 :]))
        if axis is None or any(isinstance(p, t.Recur) and member.symbol in free_symbols(p) for p in others):
            continue
        kin = [part.indices[axis] for part in others if isinstance(part, t.Var) and part.symbol == member.symbol]
        gaps = [whole(t.Add((member.indices[axis], t.Neg(at)))) for at in kin if at not in (t.ZERO, t.ONE)]
        if all(gap is not None and gap > 0 for gap in gaps):
            return True
    return False


def _tails(setting: Setting, point: Point) -> Iterator[dict[Symbol, Value]]:
    """Where the sequences may settle: at their last members, at zero, or at another unknown, such as an optimum."""
    ordered = sorted((key for key in point.values if key.symbol in setting.windowed), key=lambda key: key.indices)
    last = {key.symbol: point.values[key] for key in ordered}
    yield last
    yield {}
    for key, value in point.values.items():
        if not key.indices and key.symbol.domain == "real" and key.symbol.arguments is None:
            yield {symbol: value for symbol in last if symbol.domain == "real" and symbol.shape == key.symbol.shape}


def _settles(setting: Setting, point: Point, givens: Sequence[Term], reach: int, tail: dict[Symbol, Value]) -> bool:
    """Once every member that a hypothesis reads lies in the tail, all its later instances are the same."""

    def draw(key: Key, rows: int, columns: int) -> Value:
        if key.symbol not in setting.windowed:
            return point.draw(key, rows, columns)
        if key.symbol in tail and size(tail[key.symbol]) == (rows, columns):
            return tail[key.symbol]
        return build(rows, columns, lambda i, j: ZERO + (key.symbol.domain == "size"))

    top = max((index for key in point.values for index in key.indices), default=0)
    longer = replace(point.copy(), draw=draw, window=max(top, point.window) + reach + 1)
    with suppress(Undefined, Unsure), working(current().budget, tolerance=current().tolerance) as ledger:
        root = start(setting, longer, hypothesis=True)
        holds = all(atom.frame.value(atom.term) for given in givens for atom in instances(given, root))
        return holds and not (ledger.tied or ledger.estimated)
    return False
