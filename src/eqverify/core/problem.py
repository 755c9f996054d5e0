"""What the reader hands to the back ends, and what they hand back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .terms import Term


@dataclass(frozen=True)
class Problem:
    """Does `claim` hold at every real point where `givens` hold and its sides are defined?

    Free indices are closed by `ForAll`, in the claim and in each given.
    """

    claim: Term
    givens: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Reading:
    """One way to understand a statement."""

    problem: Problem | None
    """None if the shapes cannot agree."""
    clash: str = ""
    """Then, which shapes."""
    remark: str = ""
    """What sets this reading apart, as in "with $f$ read as a function"."""
    declaration: str = ""
    """The given that would select it."""
    fallback: bool = False
    """A convention, such as the transposed layout: if the claim holds this way it passes, and says so."""
    caveat: str = ""
    """A convention that was not followed, to be mentioned if the claim is refuted."""


@dataclass(frozen=True)
class Link:
    """One relation of a chain, with its readings, likeliest first, and its offsets in the formula's source."""

    readings: tuple[Reading, ...]
    start: int
    right: int
    """Where the right side begins."""
    end: int


@dataclass(frozen=True)
class Proof:
    method: str
    """How, in a few words that follow "proved": "by induction on $t$"."""
    assumptions: tuple[Term, ...] = ()
    """Conditions of being defined that the proof relied on, beyond the plain domains of the two sides."""
    proposed: bool = False
    """A step came from a routine that is known to err, so the proof counts only if the evaluator agrees."""


@dataclass(frozen=True)
class Refutation:
    """A point that certainly meets the givens, where the claim is defined and certainly false. All LaTeX."""

    values: tuple[tuple[str, str], ...]
    left: str
    right: str


@dataclass(frozen=True)
class Agreement:
    """The claim held at every sampled point, and there were enough of them."""

    points: int
    sizes: tuple[int, int] | None
    """The smallest and the largest size tried, if the claim has sizes."""
    digits: int | None
    """The fewest digits compared; None if every comparison was exact."""


@dataclass(frozen=True)
class Inconclusive:
    cause: Literal["no-point", "undefined", "unsupported", "too-few"]
    """`no-point`: none was found that meets the givens. `undefined`: some were, but a side was undefined at each.
    `unsupported`: some were, but the claim cannot be computed. `too-few`: it held, at too few points."""
    message: str


Evidence = Refutation | Agreement | Inconclusive
