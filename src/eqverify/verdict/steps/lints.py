"""Warnings of what looks mistyped, whatever it means. They need only a formula's form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...latex import syntax as s
from ...notation.outline import Part
from ...steps import Doubt, Step
from .facts import Fact


def spellings(tree: s.Node) -> list[str]:
    return []


def lints(step: Step, parts: Sequence[Part], premises: Sequence[Fact]) -> Iterator[Doubt]:
    yield from ()
