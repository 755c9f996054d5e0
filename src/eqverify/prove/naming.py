"""Canonical names for the indices of a sum.

This is graph canonisation in small: colour each index by how it is used, refine the colours by those of its
neighbours, and where that leaves a tie, try each way of breaking it and keep the least result.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from .algebra import Atom, Monomial, Poly, term

if TYPE_CHECKING:
    from .context import Context

_MOST_ORDERS = 24
_Colours = dict[Atom, int]


def _ranked(labels: dict[Atom, Any]) -> _Colours:
    order = sorted(labels.values())
    return {index: order.index(label) for index, label in labels.items()}


def _uses(context: Context, index: Atom, monomial: Monomial, colours: _Colours) -> list[Any]:
    """How the index is used, in terms that no renaming changes."""
    uses = []
    for atom, power in monomial:
        if index in atom.indices:
            ordered = atom.kind == "entry" and not context.symmetries
            places = [place for place, arg in enumerate(atom.args) if ordered and index in arg.indices]
            company = sorted([colours.get(other, -other) for other in atom.indices if other is not index])
            uses.append((context.table.rank((atom.kind, atom.head)), abs(power), places, company))
    return sorted(uses)


def _orders(context: Context, monomial: Monomial, colours: _Colours) -> Iterator[list[Atom]]:
    while len(set(colours.values())) < len(colours):
        refined = _ranked(
            {index: (colour, _uses(context, index, monomial, colours)) for index, colour in colours.items()}
        )
        if refined == colours:
            tie = min(colour for colour in colours.values() if list(colours.values()).count(colour) > 1)
            for chosen in [index for index, colour in colours.items() if colour == tie]:
                split = _ranked({index: (colour, index is not chosen) for index, colour in colours.items()})
                yield from _orders(context, monomial, split)
            return
        colours = refined
    yield sorted(colours, key=colours.__getitem__)


def rename(context: Context, indices: list[Atom], body: Poly) -> tuple[tuple[Atom, ...], Poly]:
    """Give the indices, in this order, the first names that are not free."""
    taken = list(body.indices.union(*[index.indices for index in indices]).difference(indices))
    names: list[Atom] = []
    for index in indices:
        names.append(context.table.new_index(index.low, index.high, taken + names))
    return tuple(names), context.substitute(body, {old: new.poly for old, new in zip(indices, names, strict=True)})


def canonical(context: Context, indices: tuple[Atom, ...], monomial: Monomial) -> tuple[tuple[Atom, ...], Poly] | None:
    """The indices and the body, renamed. None if some renaming negates the body, so that the sum is 0."""
    colours = _ranked({index: [arg.key for arg in index.args] for index in indices})
    found = [
        rename(context, order, term(monomial)) for order in islice(_orders(context, monomial, colours), _MOST_ORDERS)
    ]
    names, body = min(found, key=lambda named: (len(named[1]), named[1].key))
    return None if len(found) > 1 and (names, -body) in found else (names, body)
