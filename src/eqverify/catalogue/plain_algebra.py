"""The part of LaTeX that the second parser is trusted with."""

from __future__ import annotations

import re
from collections.abc import Iterable

_GLANCE = 2_000
_GREEK = "alpha|beta|gamma|delta|zeta|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|chi|psi|omega"
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LETTER = rf"\\(?:{_GREEK}|(?:var)?(?:epsilon|phi)|ell)(?![A-Za-z])|[A-Za-z]"
_TOKEN = rf"""
    (?P<skip>\s+|\\[,;! ]|&|\\(?:q?quad|displaystyle|textstyle)(?![A-Za-z]))
  | (?P<base>\\(?:text|mathrm|hat|bar|tilde){_GROUP}|NAMES{_LETTER})'*
    (?P<marks>(?:_(?:{_GROUP}|\\text{_GROUP}|\w)|\^\{{\(\w\)\}})*)
  | \\(?P<command>[dct]?frac|sqrt|exp|log|ln|sin|cos|tanh?|times|cdot|left|right|pi)(?![A-Za-z])
  | (?P<sign>\d+(?:\.\d+)?|_2|[-+/^!|(){{}}\[\]])
"""
_BETWEEN_SIDES = r"=|\\\\|(?<!\\),\s|\\(?:q?quad|approx|gets|leftarrow|[gl]eq?)(?![A-Za-z])|\\(?:begin|end)\{\w+\}"


def plain_tokens(latex: str, words: Iterable[str] = ()) -> list[re.Match[str]] | None:
    """None if the text holds more than plain algebra. `words` are the names of several letters."""
    token = re.compile(_TOKEN.replace("NAMES", "".join(f"{word}|" for word in words)), re.VERBOSE)
    tokens = list(token.finditer(latex))
    return tokens if sum(len(one[0]) for one in tokens) == len(latex) else None


def has_plain_side(latex: str) -> bool:
    """A guess, from the text alone, at whether a formula will get a second reading."""
    pieces = re.split(_BETWEEN_SIDES, latex[:_GLANCE])
    sides = [side for side in pieces if all(side.count(left) == side.count(right) for left, right in ("{}", "()"))]
    tokens = (one for side in sides for one in plain_tokens(side) or ())
    return any(one["command"] not in (None, "left", "right") or one[0] in "+-/^|" for one in tokens)
