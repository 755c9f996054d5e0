"""Warnings of what looks mistyped, whatever it means. They need only a formula's form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....notation.outline import Part
from ....steps import Doubt, Step
from ..facts import Fact
from .binding import escaped_indices, idle_binders
from .copies import miscopies
from .densities import unnormalised_densities
from .forms import odd_forms
from .names import ignored_parameters, spellings, stray_symbols
from .patterns import broken_patterns

__all__ = ["lints", "spellings"]


def lints(step: Step, parts: Sequence[Part], premises: Sequence[Fact]) -> Iterator[Doubt]:
    if step.stance == "denied":
        return
    for part in parts:
        yield from idle_binders(part)
        yield from escaped_indices(part, parts, premises)
        yield from odd_forms(part)
        yield from miscopies(part)
        yield from unnormalised_densities(step, part)
        yield from ignored_parameters(step, part, premises)
        yield from stray_symbols(step, part)
    yield from broken_patterns(parts)
