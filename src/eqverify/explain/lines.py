"""One line of a derivation, and the wording of its rule."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ..core.printing import to_latex
from ..core.terms import Over, Rel, Term
from ..record import record

_FORMULA = re.compile(r"\$[^$]*\$")
_DEFINITION = re.compile(r"definitions? of \$")


@record
class Line:
    rule: str
    """Why this equals the line above: plain text, with mathematics between dollar signs. Empty on the first line."""
    term: Term
    afresh: bool = False
    """This line starts another chain, and is not said to equal the line above."""
    lead: tuple[Term, ...] = ()
    """What is written before the term, and equals it. Such a line starts another chain too."""
    node: Term | None = None
    """The quantity that the step works on."""
    overs: tuple[Over, ...] = ()
    """The ranges of indices that are free in this line, and not in the question."""


def together(rules: Iterable[str]) -> str:
    """One reason for a line that several rules made: all their definitions, or all their formulas, or else the first
    rule that is no definition."""
    parts = list(dict.fromkeys(filter(None, rules)))
    if others := [part for part in parts if not _DEFINITION.match(part)]:
        return listed(others) if len(others) < 4 and all(map(_FORMULA.fullmatch, others)) else others[0]
    return _defining(name for part in parts for name in _FORMULA.findall(part)) if parts else ""


def equation(left: Term, right: Term) -> str:
    return f"${to_latex(Rel('=', left, right))}$"


def definition(names: Iterable[Term]) -> str:
    return _defining(f"${to_latex(name)}$" for name in names)


def _defining(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return f"definition{'s' * (len(distinct) > 1)} of {listed(distinct)}"


def listed(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
