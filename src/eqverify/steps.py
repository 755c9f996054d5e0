"""A step of a text as a task, and what checking it finds: plain data that passes between processes.

A `Step` is one formula with the statements that it may rest on. It holds no place in any file, and no verdict of
another step. So steps can be checked in any order, and one that an edit has not touched keeps its `digest`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Literal

from .digests import digest
from .results import Check, Role

if TYPE_CHECKING:
    from .latex.macros import Macros

Kind = Literal["declaration", "function", "abbreviation", "value", "condition", "equation"]
"""A `function` is defined with arguments and an `abbreviation` without. A `value` such as `n = 10` belongs to one
example. A `condition` is assumed, and an `equation` is what an earlier step claimed, rightly or not."""

Bearing = Literal["directive", "cited", "previous", "afterword", "near", "far", "proof"]
"""How a premise bears on a step. `previous` is the display before it, and an `afterword` comes later in its sentence.
What is `near` is of the same section or theorem. `proof` is a line of the proof of the theorem that the step states."""

Stance = Literal["plain", "asserted", "posed", "denied"]
"""`asserted`: "show that". `posed`: "solve", "if", "up to a constant". `denied`: "it is a mistake to think that"."""

Cue = Literal["", "follows", "stationary", "changes"]
"""What the words before a formula say of it. `follows`: "rearranging gives". `stationary`: "setting the gradient to
zero". `changes`: "now let", "instead"."""

Remit = Literal["symmetry", "values", "sameness", "scale", "sign", "arithmetic", "unit", "reason"]
"""What a fact that is given in words is about. `values`: a name is 0 or 1, say. `scale`: a constant absorbs factors.
`arithmetic`: + and · are not those of real numbers. `reason`: the words give some reason, and it is not known which."""

FULL_EFFORT = 4
_COMMAND_END = re.compile(r"\\[a-zA-Z]+$")


@dataclass(frozen=True)
class Premise:
    latex: str
    macros: Macros
    kind: Kind
    bearing: Bearing = "near"
    part: int | None = None
    """Which statement of the formula it is. None if the LaTeX is a given, made of a directive or of words."""
    words: tuple[str, ...] = ()
    """The runs of letters that were names where it stands."""

    @cached_property
    def digest(self) -> str:
        return digest(self)


@dataclass(frozen=True)
class Ground:
    """A fact that is given in words."""

    remit: Remit
    words: str


@dataclass(frozen=True)
class Step:
    latex: str
    macros: Macros
    display: bool = True
    role: Role | None = None
    """The one that its author has set."""
    stance: Stance = "plain"
    cue: Cue = ""
    continues: bool = False
    """Whether its first side is taken from the display before, which it goes on from."""
    premises: tuple[Premise, ...] = ()
    """In the text's order."""
    discords: tuple[Doubt, ...] = ()
    """Where its form disagrees with that of the document's other formulas."""
    effort: int = FULL_EFFORT
    """Its share of the document's budget for the search for premises and slips."""
    topics: tuple[str, ...] = ()
    """The names of well-known formulas in the words round it."""
    grounds: tuple[Ground, ...] = ()
    """What those words say that it may rest on."""

    @cached_property
    def digest(self) -> str:
        """The same for two steps only if they are the same task."""
        return digest(replace(self, premises=()), [one.digest for one in self.premises])


@dataclass(frozen=True)
class Mend:
    """A stretch of a step's LaTeX that is wrong."""

    start: int
    end: int
    text: str | None
    """What belongs there, if that can be typed in its place."""
    words: str
    """The change, as it follows "it holds"."""
    verdict: str = ""
    """Of the step once it is mended."""

    def applied(self, latex: str) -> str:
        """A command's name is kept from running into a letter."""
        pieces = latex[: self.start], self.text or "", latex[self.end :]
        return reduce(lambda a, b: a + " " * bool(b[:1].isalpha() and _COMMAND_END.search(a[-40:])) + b, pieces)


@dataclass(frozen=True)
class Finding:
    """A check, with its offsets in the step's LaTeX."""

    check: Check
    start: int
    end: int
    premises: tuple[int, ...] = ()
    """Places among the step's premises."""
    mend: Mend | None = None
    directives: tuple[str, ...] = ()
    """Each would settle it, as it follows `eqverify:`."""
    mended: bool = False
    """It holds only once the wrong line before it is mended or passed over."""


@dataclass(frozen=True)
class Doubt:
    """A warning, with its offsets in the step's LaTeX."""

    code: str
    message: str
    start: int
    end: int
    premises: tuple[int, ...] = ()
    mend: Mend | None = None


@dataclass(frozen=True)
class Answer:
    """All that checking one step finds."""

    role: Role = "notation"
    reason: str = ""
    """Why it has that role."""
    findings: tuple[Finding, ...] = ()
    doubts: tuple[Doubt, ...] = ()
