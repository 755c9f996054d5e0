"""The pieces of a formula as they stand in a line, between layout and parsing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from .syntax import Font, Hint

Kind = Literal[
    # Operands, and what follows one.
    "letter", "digit", "number", "word", "mark", "text", "accent", "frac", "binom", "root", "reference", "table",
    "matrix", "cases", "group", "scripts", "postfix",
    # Signs, from the tightest to the loosest.
    "product", "sum", "relation", "not", "connective", "separator", "keyword",
    # Brackets that are not paired yet.
    "open", "close", "bar",
    # What joins two words into one name.
    "underscore",
    # Gaps. `quad` is any space wide enough to part two statements.
    "space", "quad", "&", "row",
]  # fmt: skip

OPERANDS = frozenset(
    {"letter", "number", "word", "mark", "text", "accent", "frac", "binom", "root", "reference", "matrix", "cases"}
    | {"group"}
)
ENDINGS = OPERANDS | {"scripts", "postfix"}
GAPS = frozenset({"space", "quad", "&", "row"})


@dataclass(slots=True)
class Item:
    kind: Kind
    text: str
    start: int
    end: int
    parts: Sequence[list[Item]] = ()
    """The lines inside: a fraction's two, a group's one, the subscript and the superscript (either may be empty)."""
    font: Font = ""
    hint: Hint = ""
    note: str = ""
    """What else its kind needs: a relation's caption, a group's closing bracket, a bar's command, a reference's id, a
    script's primes, a table's columns, or whether text is `prose`, a `label` or a `remark`."""
    joined: bool = False
    """Typed right after the item before, with no space or brace between."""


def split(items: list[Item], cuts: Callable[[Item], bool]) -> tuple[list[list[Item]], list[Item]]:
    """The runs between the items that cut, and those items."""
    runs: list[list[Item]] = [[]]
    found: list[Item] = []
    for item in items:
        if cuts(item):
            found.append(item)
            runs.append([])
        else:
            runs[-1].append(item)
    return runs, found


def solid(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.kind not in GAPS]


def trimmed(items: list[Item]) -> list[Item]:
    """Without the gaps at either end."""
    low, high = 0, len(items)
    while low < high and items[low].kind in GAPS:
        low += 1
    while low < high and items[high - 1].kind in GAPS:
        high -= 1
    return items[low:high]


def neighbour(items: Sequence[Item], at: int, step: int) -> Item | None:
    """The nearest item on one side that is no gap."""
    at += step
    while 0 <= at < len(items) and items[at].kind in GAPS:
        at += step
    return items[at] if 0 <= at < len(items) else None


def is_sign(item: Item | None, kind: Kind, *texts: str) -> bool:
    return item is not None and item.kind == kind and (not texts or item.text in texts)


def states(items: Sequence[Item]) -> bool:
    """Whether a relation stands in this line."""
    return any(item.kind == "relation" for item in items)
