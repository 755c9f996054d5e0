"""One line of a derivation, and the wording of its rule."""

from __future__ import annotations

import re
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
    """The rules of one line, each once, and all definitions in one phrase."""
    parts = [part for rule in rules for part in re.findall(r"(?:\$[^$]*\$|[^;$])+", rule)]
    parts = list(dict.fromkeys(part.strip() for part in parts))
    defined = [part for part in parts if re.match(r"definitions? of \$", part)]
    names = [name for part in defined for name in re.findall(r"\$[^$]*\$", part)]
    return "; ".join(_defining(names) if part in defined else part for part in parts if part not in defined[1:])


def equation(left: Term, right: Term) -> str:
    return f"${to_latex(Rel('=', left, right))}$"


def definition(names: Iterable[Term]) -> str:
    return _defining(f"${to_latex(name)}$" for name in names)


def _defining(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"definitions of {', '.join(others)} and {last}" if others else f"definition of {last}"
