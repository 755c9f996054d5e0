"""What an edit makes of the step that it falls in, before the document has been read again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress, count
from operator import ne

from ..document.placing import Site
from ..record import record
from ..results import Result
from ..steps import Step


@record
class Retyping:
    old: Step
    new: Step
    at: int
    """Where in the step the edit begins."""


def first_difference(old: str, new: str) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def retyped(found: Iterable[Site | Result], old: str, new: str) -> Retyping | None:
    """Only a guess: the edit may also change the step's macros and premises. `found` is of the old text."""
    if old == new:
        return None
    start = first_difference(old, new)
    shared = first_difference(old[start:][::-1], new[start:][::-1])
    gone, typed = old[start : len(old) - shared], new[start : len(new) - shared]
    for site in (one for one in found if isinstance(one, Site) and one.formula.start <= start <= one.formula.end):
        formula, latex = site.formula, site.step.latex
        for at in (at for at in range(len(formula.latex) + 1) if formula.offset(at) == start):
            if formula.latex.startswith(gone, at):
                at += len(latex) - len(formula.latex)
                return Retyping(site.step, replace(site.step, latex=latex[:at] + typed + latex[at + len(gone) :]), at)
    return None
