"""The formula that a function should compute, in each way that it can be read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field
from functools import cached_property

from ..core import terms as t
from ..core.problem import Link, Reading
from ..core.terms import Over, Symbol, Term
from ..core.tree import opened
from ..errors import InputError
from ..meaning import Scope
from ..meaning.values import read_value
from ..record import record


@record
class Equation:
    value: Term
    indices: tuple[Over, ...] = ()
    """The free indices."""
    givens: tuple[Term, ...] = ()
    arguments: Mapping[str, Term] = field(default_factory=dict)
    """What the user said that these parameters are."""
    left: tuple[str, ...] = ()
    """The letters of the left side, in the order of the axes that they would index."""
    reading: Reading = field(default=Reading(None))
    steps: tuple[Symbol, ...] = ()
    """The integers that were made into axes, where the formula speaks of one value of each."""


@record
class Source:
    """The user's LaTeX. `base` holds what the catalogue's entries bring in."""

    latex: str
    base: Scope
    given: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    arguments: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _value(self) -> tuple[Link, tuple[str, ...]]:
        scope = self.base
        for latex in self.given:
            scope = scope.given(latex)
        for latex in self.define:
            scope = scope.define(latex)
        return read_value(self.latex, scope, tuple(self.arguments.values()))

    @property
    def link(self) -> Link:
        return self._value[0]

    def equations(self, readings: Iterable[Reading] | None = None) -> Iterator[Equation]:
        """By default, the usual readings and then those of the conventions. Raises `InputError` if none fits."""
        fitted = False
        for reading in self.link.every_reading() if readings is None else readings:
            if reading.problem is not None:
                indices, parts = opened(reading.problem.claim)
                assert isinstance(parts, t.And)
                value, *others = parts.conditions
                arguments = dict(zip(self.arguments, others, strict=True))
                fitted = True
                yield Equation(value, indices, reading.problem.givens, arguments, self._value[1], reading)
        if not fitted and readings is None and (clash := self.link.readings[0].clash):
            raise InputError(clash.message, "shape", self.latex, self.link.right, self.link.end)
