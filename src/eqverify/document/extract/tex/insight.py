"""What can be told of an author's macro without calling it."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from ....latex.definitions import DEFINERS, is_internal
from ....latex.table import Table
from ....latex.vocabulary import ENVIRONMENTS
from ..scanning import DISPLAYS

_LONGEST = 2000
_UNTRACEABLE = frozenset({r"\futurelet", r"\afterassignment", r"\catcode", r"\loop", r"\scantokens"})
_DELIMITER = re.compile(r"\\(begin|end) ?\{?([a-zA-Z]+)|\\[\[\]()]|\\.|\$\$?")
_PAIRS = {r"\]": r"\[", r"\)": r"\("}


class Insight:
    def __init__(self, table: Table, handled: frozenset[str]) -> None:
        self._table = table
        self._handled = handled
        self._edition = table.edition
        self._reach: dict[str, frozenset[str]] = {}
        self._spelt: dict[str, str] = {}
        self._followed: dict[str, bool] = {}
        self._ends: dict[str, bool] = {}
        self.looping: set[str] = set()

    def _refresh(self) -> None:
        if self._edition != self._table.edition:
            self._edition, self._reach, self._spelt, self._followed, self._ends = self._table.edition, {}, {}, {}, {}

    def reach(self, name: str) -> frozenset[str]:
        """Every command that a call may lead to."""
        self._refresh()
        if name not in self._reach:
            found, pending = {name}, [name]
            while pending:
                macro = self._table.defined.get(pending.pop())
                new = {part for part in macro.body if isinstance(part, str) and part[0] == "\\"} if macro else set()
                pending += new - found if macro and not macro.primitive else ()
                found |= new
            self._reach[name] = frozenset(found)
        return self._reach[name]

    def can_follow(self, name: str) -> bool:
        """Whether expanding it shows what it prints. Not if it works on LaTeX's insides, or stores text there."""
        self._refresh()
        if name not in self._followed:
            defined, macro = self._table.defined, self._table.defined[name]
            stores = macro.parameters and any(one in DEFINERS and "@" in str(to) for one, to in pairwise(macro.body))
            self._followed[name] = not stores and not any(
                other in _UNTRACEABLE or (other not in defined and other not in self._handled and is_internal(other))
                for other in self.reach(name)
            )
        return self._followed[name] and name not in self.looping

    def spelt(self, name: str, depth: int = 0) -> str:
        """The start of its body, with that of each macro in it written out; nothing if it is no macro."""
        if (macro := self._table.defined.get(name)) is None:
            return ""
        self._refresh()
        if name not in self._spelt:
            self._spelt[name] = name
            parts = (part if isinstance(part, str) else "#" for part in macro.body[:_LONGEST])
            inner = not macro.primitive and depth < 20
            words = ((inner and part[0] == "\\" and self.spelt(part, depth + 1)) or part for part in parts)
            self._spelt[name] = "".join(word + " " * word[1:].isalpha() for word in words)[:_LONGEST]
        return self._spelt[name]

    def _balance(self, name: str) -> tuple[Counter[str], bool]:
        """What its body leaves open, and whether it closes something that it did not open."""
        opened: Counter[str] = Counter()
        closes = False
        for sign in _DELIMITER.finditer(self.spelt(name)):
            kind = sign[2] or _PAIRS.get(sign[0], sign[0])
            if kind in ENVIRONMENTS and kind not in DISPLAYS:
                continue
            if sign[0][0] == "$":
                opened[kind] ^= 1
            elif sign[1] == "end" or sign[0] in _PAIRS:
                closes |= not opened[kind]
                opened[kind] -= bool(opened[kind])
            elif sign[1] or sign[0] in _PAIRS.values():
                opened[kind] += 1
        return +opened, closes

    def may_end_formula(self, name: str) -> bool:
        """Whether a formula's extent or text depends on expanding it."""
        self._refresh()
        if name not in self._ends:
            opened, closes = self._balance(name)
            ends = closes or "$" in opened or "$$" in opened or r"\input" in self.reach(name)
            self._ends[name] = ends and self.can_follow(name)
        return self._ends[name]

    def shows_display(self, name: str) -> bool:
        """Whether its body starts a display."""
        signs = _DELIMITER.finditer(self.spelt(name))
        return any(sign[0] in ("$$", r"\[") or (sign[1] == "begin" and sign[2] in DISPLAYS) for sign in signs)
