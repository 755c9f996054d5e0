"""What the reader hands to the back ends, and what they hand back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import field
from typing import Literal

from ..record import record
from ..results import Guess, SymbolUse
from .terms import Term


@record
class Problem:
    """Does `claim` hold at every real point where `givens` hold and its sides are defined?

    Free indices are closed by `ForAll`, in the claim and in each given.
    """

    claim: Term
    givens: tuple[Term, ...] = ()
    formal: bool = False
    """Whether it is claimed for all values of its opaque notation too, so that any of them may refute it."""


@record
class Mismatch:
    """Shapes that do not agree. It is `certain` unless a guess at a shape may be to blame."""

    message: str
    certain: bool = True


@record
class Reading:
    """One way to understand a statement."""

    problem: Problem | None
    clash: Mismatch | None = None
    """Why there is no problem."""
    symbols: tuple[SymbolUse, ...] = ()
    guesses: tuple[Guess, ...] = ()
    """All that it rests on."""
    distinctions: tuple[Guess, ...] = ()
    """Those of the guesses that set it apart from the usual reading, or from the others of its link."""
    rescued: bool = False
    """Whether it departs from what is written by a convention, such as the transposed layout."""
    caveat: str = ""
    """A convention that was not followed, to be mentioned if the claim is refuted."""
    vacuous: bool = False
    """Whether it says 0 = 0, only because undeclared names under derivatives were taken for constants."""
    strangers: Callable[[], tuple[str, ...]] = field(default=tuple, compare=False, repr=False)
    """The LaTeX of names that may be notation for something, and so no free symbols. Only a refutation asks."""

    @property
    def remark(self) -> str:
        return " and ".join(guess.message for guess in self.distinctions)


Departure = frozenset[Hashable]
"""Conventions that are followed together. It means the same to every link of a formula."""


@record
class Link:
    """One relation of a chain, with its readings, likeliest first, and its offsets in the formula's source."""

    readings: tuple[Reading, ...]
    start: int
    right: int
    """Where the right side begins."""
    end: int
    fallbacks: tuple[Departure, ...] = ()
    """The claim passes if it holds under one of these."""
    challenges: tuple[Departure, ...] = ()
    """It passes only if it holds under each of these that fits."""
    under: Callable[[Departure], tuple[Reading, ...]] = field(default=lambda _: (), compare=False, repr=False)
    """The readings under a departure: none if its shapes do not fit. Few are ever needed, so they are read late."""
    objection: Callable[[Departure], Reading | None] = field(default=lambda _: None, compare=False, repr=False)
    """The clash under a challenge that fits the left side, so that only the right side stands in its way."""
    explanations: tuple[Departure, ...] = ()
    """The fallbacks that give names their usual meanings."""

    def every_reading(self) -> Iterator[Reading]:
        """The usual readings, then those of the fallbacks."""
        yield from self.readings
        for departure in self.fallbacks:
            yield from (reading for reading in self.under(departure) if reading not in self.readings)


@record
class Proof:
    method: str
    """How, in a few words that follow "proved": "by induction on $t$"."""
    assumptions: tuple[Term, ...] = ()
    """Conditions of being defined that the proof relied on, beyond the plain domains of the two sides."""
    proposed: bool = False
    """A step came from a routine that is known to err, so the proof counts only if the evaluator agrees."""


@record
class Refutation:
    """A point that certainly meets the givens, where the claim is defined and certainly false. All LaTeX."""

    values: tuple[tuple[str, str], ...]
    left: str
    right: str


@record
class Agreement:
    """The claim held at every sampled point, and there were enough of them."""

    points: int
    sizes: tuple[int, int] | None
    """The smallest and the largest size tried, if the claim has sizes."""
    digits: int | None
    """The fewest digits compared; None if every comparison was exact."""
    arithmetic: bool = False
    """Whether the claim only compares numbers that are written out."""


@record
class Inconclusive:
    cause: Literal["no-point", "undefined", "unsupported", "suspect", "too-few"]
    """`no-point`: none was found that meets the givens. `undefined`: some were, but a side was undefined at each.
    `unsupported`: some were, but the claim cannot be computed. `suspect`: it seems false, by a computation that is not
    certain. `too-few`: it held, at too few points."""
    message: str


Evidence = Refutation | Agreement | Inconclusive
