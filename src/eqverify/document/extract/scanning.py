"""Small facts about LaTeX text that the readers of all formats use."""

from __future__ import annotations

import re

from ...latex.vocabulary import ALIGNMENTS, NUMBERED_CASES

DISPLAYS = (ALIGNMENTS - {"subequations"}) | NUMBERED_CASES
NESTING = frozenset({"aligned", "alignedat", "gathered", "split"})
"""The displays that may stand inside one of their own kind."""

_OPERATOR = r"\\(?:frac|sum|int|partial|nabla|sqrt)(?![a-zA-Z])"
_EQUATION = re.compile(
    rf"""\$\$ | \\begin\{{(?:equation|align|gather|multline|eqnarray) | \\\[[^\]]{{0,500}}=
      | {_OPERATOR}.{{0,200}}= | =.{{0,200}}{_OPERATOR} | \^.{{0,80}}=.{{0,80}}\^""",
    re.VERBOSE,
)


def blanked(text: str) -> str:
    """As long as `text`, and with the same lines."""
    return "\n".join(" " * len(line) for line in text.split("\n")) if "\n" in text else " " * len(text)


def seems_mathematical(text: str) -> bool:
    """Whether text that is not read holds a display, or an equation that is more than a caption such as `t = 0`."""
    return bool(_EQUATION.search(text))
