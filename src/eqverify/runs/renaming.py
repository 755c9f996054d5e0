"""Telling an edit that only gives a letter another name."""

from __future__ import annotations

import re

from ..catalogue import Catalogue, Entry
from ..latex.vocabulary import LETTERS

_TOKEN = re.compile(r"\\(?:text\w*|mathrm|mathbb|operatorname|begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|\\?\S")
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm)(?![A-Za-z])")
_BRACED = re.compile(r"\{\s*(\\[A-Za-z]+|[A-Za-z])\s*\}")
_MEAN_SOMETHING = frozenset({*"deiEITPpqH", r"\pi", r"\delta", r"\Gamma"})


def _tokens(entry: Entry) -> list[str]:
    latex = " ; ".join(text.text for text in entry.texts if text is not entry.sympy)
    return _TOKEN.findall(_BRACED.sub(r" \1 ", _BOLD.sub(r"\\bold", latex)))


def _are_alike(old: str, new: str) -> bool:
    """Whether one letter can stand for the other: a capital may be a matrix, and some letters have a meaning."""
    letters = all((name in LETTERS or (len(name) == 1 and name.isalpha())) for name in (old, new))
    return (
        letters and not {old, new} & _MEAN_SOMETHING and old.lstrip("\\")[0].isupper() == new.lstrip("\\")[0].isupper()
    )


def renaming(old: Catalogue, new: Catalogue, name: str) -> dict[str, str]:
    """The new name of each letter, if that is all that the edit did to the entry, and it did the same to the entries
    that it needs and that need it. A letter that stood only once was replaced, not renamed."""
    before, after = _tokens(old[name]), _tokens(new[name])
    pairs = {pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]}
    names = dict(sorted(pairs))
    if len(before) != len(after) or not len(pairs) == len(names) == len(set(names.values())):
        return {}
    if old[name].role != new[name].role or not all(_are_alike(*pair) for pair in pairs):
        return {}
    related = [other for other in {*new.needs(name), *new.affected_by([name])} if other in old]
    versions = [(_tokens(old[other]), _tokens(new[other])) for other in related]
    for first, second in pairs:
        if sum(was.count(first) for was, _ in versions) < 2:
            return {}
        if any(first in now or second in was or (first in was and second not in now) for was, now in versions):
            return {}
    return names
