"""Which piece of a text's new version each piece of its old one has become."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from ..record import record

_TOKEN = re.compile(r"\\(?:label|tag|begin|end)\*?\s*\{[^{}]*\}|\\[a-zA-Z]+|\\.|\S", re.DOTALL)
_LAYOUT = re.compile(
    r"\\(?:label|tag|begin|end|left|right|[bB]igg?[lr]?|q?quad|nonumber|notag)\b.*|\\[\\,;:! ]|[&~{}]", re.DOTALL
)
_ALIKE = 0.6
"""The share of their tokens that two versions of one formula have in common, at least."""

Span = tuple[int, int]


@lru_cache(maxsize=4096)
def _tokens(latex: str) -> tuple[tuple[str, ...], tuple[Span, ...]]:
    """Less what only lays the formula out."""
    found = [token for token in _TOKEN.finditer(latex) if not _LAYOUT.fullmatch(token[0])]
    return tuple(token[0] for token in found), tuple(token.span() for token in found)


def wording_of(latex: str) -> tuple[str, ...]:
    return _tokens(latex)[0]


def are_alike(old: str, new: str) -> bool:
    return _likeness(wording_of(old), wording_of(new)) >= _ALIKE


def _likeness(old: Sequence[str], new: Sequence[str]) -> float:
    """A formula is also like one that holds most of it, as when a display is split or two are joined."""
    shorter = min(len(old), len(new))
    shared = sum(block.size for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks())
    return max(2 * shared / max(len(old) + len(new), 1), 0.7 * shared / shorter if shorter >= 12 else 0)


def origins(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new formula, the place of the old one that it was: in the same order, else moved, else reworded."""
    before, after = [wording_of(latex) for latex in old], [wording_of(latex) for latex in new]
    found: list[int | None] = [None] * len(new)
    for start, place, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        found[place : place + size] = range(start, start + size)
    kept = set(found)
    gone = [number for number in range(len(old)) if number not in kept]
    for place in (place for place, origin in enumerate(found) if origin is None):
        expected = next((one + 1 for one in reversed(found[:place]) if one is not None), 0)
        ours = set(after[place])
        # Comparing is slow, so only formulas with many of the same tokens are tried.
        near = sorted(
            gone, key=lambda one: (-len(ours & set(before[one])) / len(ours | {*before[one], ""}), abs(one - expected))
        )
        scores = {number: _likeness(before[number], after[place]) for number in near[:5]}
        best = max(scores, key=lambda number: scores[number], default=None)
        found[place] = best if best is not None and scores[best] >= _ALIKE else None
    return found


@record
class Rewording:
    """Two versions of one formula."""

    old: str
    new: str

    @cached_property
    def _edits(self) -> list[tuple[str, int, int, int, int]]:
        return list(SequenceMatcher(None, wording_of(self.old), wording_of(self.new), autojunk=False).get_opcodes())

    def successor(self, start: int, end: int) -> Span | None:
        """What a stretch of the old version has become; None if it was deleted."""
        old, new = _tokens(self.old)[1], _tokens(self.new)[1]
        inside = {place for place, span in enumerate(old) if start <= span[0] < end}
        places: list[int] = []
        for kind, low, high, first, last in self._edits:
            met = sorted(inside.intersection(range(low, high)))
            places += [first + place - low for place in met] if kind == "equal" else range(first, last) if met else ()
        return (new[places[0]][0], new[places[-1]][1]) if places else None

    def changes(self, start: int, end: int) -> list[Span]:
        """The edits that touch this stretch of the new version. A deletion is shown on the token after it."""
        new = _tokens(self.new)[1]
        ranges = (
            (min(first, len(new) - 1), last) for kind, _, _, first, last in self._edits if kind != "equal" and new
        )
        spans = ((new[first][0], new[max(last - 1, first)][1]) for first, last in ranges)
        return [span for span in spans if span[0] <= end and start <= span[1]]
