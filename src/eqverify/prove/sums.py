"""The normal form of a finite sum.

A sum is linear, so each atom holds one monomial, with no factor that is free of its indices. Sums inside it are drawn
out into further indices, so the order of summation leaves no trace. `ranges` deals with one index at a time, and
`naming` settles the names of those that remain.
"""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from . import elementary, marginals, naming, ranges
from .algebra import ZERO, Atom, Monomial, Poly, add, over, partition, product, term
from .factoring import apart
from .facts import NONNEGATIVE

if TYPE_CHECKING:
    from .context import Context


def total(context: Context, indices: tuple[Atom, ...], body: Poly) -> Poly:
    """The sum over indices whose ranges do not mention one another."""
    if not indices or not body:
        return body
    bound = frozenset(indices)

    def depends(atom: Atom) -> bool:
        return not bound.isdisjoint(atom.indices)

    parts = []
    for monomial, coefficient in apart(context, context.reduce(body), depends).by_part(depends).items():
        key = ("sum", indices, monomial)
        known: Poly | None = context.memo.get(key)
        if known is None:
            context.table.spend(2)
            known = context.memo[key] = _of_monomial(context, indices, monomial)
        parts.append(known * coefficient)
    return context.reduce(add(parts))


def _involving(monomial: Monomial, indices: tuple[Atom, ...]) -> tuple[Monomial, Monomial]:
    return partition(monomial, lambda atom: not atom.indices.isdisjoint(indices))


def _without(indices: tuple[Atom, ...], removed: tuple[Atom, ...]) -> tuple[Atom, ...]:
    return tuple([index for index in indices if index not in removed])


def _linked(indices: tuple[Atom, ...], monomial: Monomial) -> tuple[Atom, ...]:
    """The indices that a chain of factors joins to the first."""
    reached = {indices[0]}
    for _ in indices[1:]:
        reached.update(*[atom.indices.intersection(indices) for atom, _ in monomial if reached & atom.indices])
    return tuple([index for index in indices if index in reached])


def _of_monomial(context: Context, indices: tuple[Atom, ...], monomial: Monomial) -> Poly:
    linked = _linked(indices, monomial)
    if len(linked) < len(indices):
        part, rest = _involving(monomial, linked)
        return total(context, linked, term(part)) * total(context, _without(indices, linked), term(rest))
    for index in indices:
        part, rest = _involving(monomial, (index,))
        others = _without(indices, (index,))
        if context.table.variables and (inner := marginals.summed_out(context, index, part)) is not None:
            return total(context, others, inner * term(rest))
        if (inner := ranges.simplify(context, index, part, others)) is not None:
            return total(context, others, inner * term(rest))
    if (split := elementary.split_indicators(context, monomial)) is not None:
        return total(context, indices, split)
    for atom, power in monomial:
        if atom.kind == "sum" and power > 0 and (opened := open_sum(context, atom, term(monomial).indices, indices)):
            return total(context, indices + opened[0], opened[1] * term(over(monomial, ((atom, 1),))))
    if len(indices) > 1 and (inner := _inner_first(context, indices, monomial)) is not None:
        return inner
    return _close(context, indices, monomial)


def open_sum(
    context: Context, atom: Atom, taken: frozenset[Atom], outer: tuple[Atom, ...] = ()
) -> tuple[tuple[Atom, ...], Poly] | None:
    """A sum's indices, under new names, and its body. A limit that depends on an `outer` index becomes a condition."""
    indices: list[Atom] = []
    conditions = []
    for old in atom.bound:
        low, high = ranges.limits(old)
        lowest, highest = ranges.extreme(low, outer, -1), ranges.extreme(high, outer, 1)
        if lowest is None or highest is None:
            return None
        indices.append(context.table.new_index(lowest, highest, [*taken, *outer, *indices]))
        new = indices[-1].poly
        gaps = [gap for gap, moved in ((new - low, lowest != low), (high - new, highest != high)) if moved]
        conditions += [elementary.indicator(context, gap, NONNEGATIVE) for gap in gaps]
    names = {old: new.poly for old, new in zip(atom.bound, indices, strict=True)}
    return tuple(indices), context.substitute(atom.args[0], names, safe=not conditions) * product(conditions)


def _inner_first(context: Context, indices: tuple[Atom, ...], monomial: Monomial) -> Poly | None:
    """Do some of the sums first, if a hypothesis gives their value or they cancel against a denominator."""
    below = [atom for atom, power in monomial if power < 0 and atom.kind == "sum"]
    divisors = [atom.args[0] for atom, _ in monomial if atom.kind == "inverse"]
    below += [atom for divisor in divisors for atom in divisor.atoms if atom.kind == "sum"]
    ruled = [rewrite.left[0][0] for rewrite in context.rewrites if rewrite.left[0][0].kind == "sum"]
    outlines = {(len(atom.bound), len(atom.args[0].leading)) for atom in below + ruled}
    for size in sorted({size for size, _ in outlines if size < len(indices)}):
        for inner in combinations(indices, size):
            part, rest = _involving(monomial, inner)
            if (size, len(part)) not in outlines:
                continue
            value, others = _close(context, inner, part), _without(indices, inner)
            if value != _close(context, inner, part, plain=True):
                return total(context, others, value * term(rest))
            if len(value) == 1 and any(atom in below for atom in value.atoms):
                body = value * term(rest)
                divided = apart(context, body, lambda atom, others=others: not atom.indices.isdisjoint(others))  # type: ignore[misc]
                if not any(atom in value.atoms and power > 0 for m in divided.terms for atom, power in m):
                    return total(context, others, divided)
    return None


def _close(context: Context, indices: tuple[Atom, ...], monomial: Monomial, plain: bool = False) -> Poly:
    """The atom for a sum that cannot be simplified. Unless `plain`, the hypotheses may still rewrite it."""
    named = naming.canonical(context, indices, monomial)
    if named is None:
        return ZERO
    names, body = named
    parts = []
    for part, coefficient in body.by_part(lambda atom: not atom.indices.isdisjoint(names)).items():
        args = (term(part),)
        atom = context.table.atom("sum", None, args, names, args[0].whole)
        parts.append(coefficient * (atom.poly if plain else context.make("sum", None, args, names, atom.whole)))
    return add(parts)
