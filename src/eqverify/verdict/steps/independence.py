"""A step that only drops or adds what a density is conditioned on uses an independence. That is no mistake."""

from __future__ import annotations

from ...latex import syntax as s
from ...latex.spelling import spell
from .likeness import look
from .miniature import arguments_of, is_density
from .operands import every_operand, standing_alone
from .trial import Sides

_Density = tuple[s.Node, dict[str, s.Node], dict[str, s.Node]]
"""Its name, its own variables and its conditions, the last two by their looks."""


def assumed_independence(sides: Sides) -> str | None:
    """As a given, if the sides have the same densities but for the conditions of one."""
    ours, theirs = (_densities(side, sides) for side in sides)
    lost, new = ([found[key] for key in found if key not in other] for found, other in ((ours, theirs), (theirs, ours)))
    if len(lost) != 1 or len(new) != 1:
        return None
    (name, own, fewer), (other_name, other_own, more) = sorted((*lost, *new), key=lambda one: len(one[2]))
    if look(name) != look(other_name) or own.keys() != other_own.keys() or not fewer.keys() < more.keys():
        return None
    dropped = [node for key, node in more.items() if key not in fewer]
    variables, apart, given = (", ".join(map(spell, nodes)) for nodes in (own.values(), dropped, fewer.values()))
    return rf"{variables} \perp {apart}" + rf" \mid {given}" * bool(given)


def _densities(side: s.Node, sides: Sides) -> dict[str, _Density]:
    found = {}
    for one in filter(is_density, every_operand(side, standing_alone(sides))):
        own, given = ({look(node): node for node in nodes} for nodes in arguments_of(one.body))
        found[look(one.head) + look(one.body)] = one.head, own, given
    return found
