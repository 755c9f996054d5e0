"""The lines of a derivation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.terms import Term


@dataclass(frozen=True)
class Line:
    rule: str
    """Plain text, with mathematics between dollar signs; empty on the first line."""
    term: Term


def derive(term: Term, givens: Sequence[Term] = (), goal: Term | None = None) -> list[Line]:
    return [Line("", term), *([Line("simplify", goal)] if goal else [])]
