"""One line of a derivation, and the wording of its rule."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..core.printing import to_latex
from ..core.terms import Rel, Term


@dataclass(frozen=True)
class Line:
    rule: str
    """Why this equals the line above: plain text, with mathematics between dollar signs. Empty on the first line."""
    term: Term


def together(rules: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(part for rule in rules for part in rule.split("; ") if part))


def equation(left: Term, right: Term) -> str:
    return f"${to_latex(Rel('=', left, right))}$"


def definition(names: Iterable[Term]) -> str:
    *others, last = dict.fromkeys(f"${to_latex(name)}$" for name in names)
    return f"definitions of {', '.join(others)} and {last}" if others else f"definition of {last}"
