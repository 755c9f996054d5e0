"""Warnings of what looks mistyped, whatever it means. They need only a formula's form, and that of the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from ....latex import syntax as s
from ....memory import remembered
from ....notation.outline import Part
from ....steps import Doubt, Step
from ..facts import Fact
from .balance import unbalanced_sides
from .binding import misused_binders
from .copies import miscopies
from .derivatives import misplaced_derivatives
from .forms import odd_forms
from .known import misquoted, topics_in
from .laws import misused_laws
from .parallels import NEAR, broken_parallels
from .patterns import broken_patterns
from .repeats import repeats
from .strangers import strangers, uses_by_name
from .units import mixed_units

__all__ = ["NEAR", "discords", "lints", "topics_in", "vocabulary"]

_MOST_NODES = 1500
_BLANK = s.Blank()


def lints(step: Step, parts: Sequence[Part], premises: Sequence[Fact]) -> Iterator[Doubt]:
    if step.stance == "denied":
        return
    for part in parts:
        yield from list(misquoted(step, part)) or mixed_units(part)  # both may see one lost root
        yield from misused_binders(part, parts)
        yield from misused_laws(part)
        yield from unbalanced_sides(part, parts, premises)
        yield from odd_forms(part)
        yield from repeats(part)
        yield from misplaced_derivatives(part)
        yield from miscopies(part)
    yield from broken_patterns(parts)
    yield from step.discords


def discords(near: Sequence[s.Node], place: int, common: frozenset[str]) -> tuple[Doubt, ...]:
    """Where the formula at this place disagrees with those `near` it, up to `NEAR` on each side.

    `common` is the part of its vocabulary that other formulas of the document have too."""
    near = [tree if _is_modest(tree) else _BLANK for tree in near]
    return (*broken_parallels(near[:place], near[place]), *strangers(near, place, common))


def vocabulary(tree: s.Node) -> frozenset[str]:
    return frozenset(uses_by_name(tree) if _is_modest(tree) else ())


@remembered
def _is_modest(tree: s.Node) -> bool:
    """No clock runs while a document is read, so a huge formula is left out of the comparison."""
    return next(islice(s.walk(tree), _MOST_NODES, None), None) is None
