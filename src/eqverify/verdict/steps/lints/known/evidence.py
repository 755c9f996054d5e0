"""How much it tells that a text has the shape of a known formula. The unit is about one bit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from .....memory import remembered
from .aligning import State
from .trees import Tree

ENOUGH = 14.5
"""What leaves no doubt which formula was meant."""
NAMED = 7.0
"""What it counts that the prose names the formula."""
_HEADS = {"list": 0.0, "call": 0.5, "given": 1.0, "abs": 1.0, "power": 1.5, "sum": 1.5}
"""Any other function counts 2."""
_DOUBTS = {"lost": 4.5, "term": 4, "symbol": 4, "limit": 3, "index": 2, "factor": 2, "turned": 1.5}
"""These edits more often give another right formula."""
_FIXED = {r"\pi": 5.0, "H": 5.5}
"""Fixed letters that seldom mean anything else beside the functions of their formulas."""
_MISFIT = 1.5


@remembered
def _weight(tree: Tree) -> float:
    if tree.head == "name":
        return 0.5 + sum(mark.isalpha() for mark in tree.marks) if tree.free else _FIXED.get(tree.label, 2.5)
    own = len(tree.parts) - 1.0 if tree.head == "add" else _HEADS.get(tree.head, 2.0)
    if tree.head == "mul":
        own = (abs(tree.scale) != 1 or not tree.parts) + sum(0.5 if one == -1 else one != 1 for one in tree.powers)
    return own + sum(map(_weight, tree.parts[:1] if tree.head in ("sum", "prod") else tree.parts))


def of_structure(*sides: Tree) -> float:
    """That of the operators, and of each letter that recurs."""
    letters = [one for side in sides for one in side.operands if one.free]
    keys, labels = {one.key for one in letters}, {one.label for one in letters}
    return sum(map(_weight, sides)) + 1.5 * (len(letters) - len(keys)) + len(keys) - len(labels) + 2 * (len(sides) - 1)


@lru_cache(maxsize=4096)
def of_letters(labels: frozenset[str]) -> float:
    """That of a text which has these very letters of the formula."""
    return sum(1.5 if label.startswith("\\") else 0.75 for label in labels)


def of_alignment(state: State, *, paired: bool) -> float:
    """An expression that is not `paired` with what it equals may well have other symbols."""
    same = frozenset(ours.label for ours, theirs in state.uses if theirs.stem == ours.label.lower())
    twins = len(state.uses) - len({theirs.key for _, theirs in state.uses})
    misfits = len(state.spare) + state.omitted + twins / 2
    doubt = _DOUBTS.get(state.edit.kind, 0) if state.edit else 0
    doubt *= 2 if state.edit and state.edit.lost else 1  # a factor may have gone into another
    doubt = doubt if paired or not state.edit else 1.5 * doubt + 2
    return of_letters(same) - _MISFIT * misfits - doubt


_BITS: dict[tuple[str, int], int] = {}


def operators_in(tree: Tree) -> dict[str, int]:
    counts = Counter(one.head for one in tree.nodes if one.head not in ("mul", "group", "list", "name"))
    return {**counts, r"\pi": r"\pi" in tree.letters}


def as_bits(operators: Mapping[str, int]) -> int:
    """A bit for the first logarithm, one for the second, and so on for each head."""
    return sum(1 << _BITS.setdefault((head, n), len(_BITS)) for head, count in operators.items() for n in range(count))


@remembered
def _bits(tree: Tree) -> int:
    return as_bits(operators_in(tree))


def may_be_near(size: int, operators: int, theirs: Tree) -> bool:
    """A quick test that the text has all operators of a formula but one, and is not far larger."""
    return size / 2 <= len(theirs.nodes) <= size * 4 + 4 and (operators & ~_bits(theirs)).bit_count() < 2
