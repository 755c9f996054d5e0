"""Where in a document's structure each piece stands: its section, and the theorem that it states or proves."""

from __future__ import annotations

import re
from typing import Literal

from .extract import pieces as p

Setting = Literal["", "statement", "proof", "assumption"]

_THEOREMS = r"theorem|lemma|proposition|corollary|claim|thm|prop|lem\b|cor\b|定理|引理|推论"
_KINDS: tuple[tuple[Setting, re.Pattern[str]], ...] = (
    ("proof", re.compile("proof|证明", re.IGNORECASE)),
    ("statement", re.compile(_THEOREMS, re.IGNORECASE)),
    ("assumption", re.compile("assum|hypothes|condition", re.IGNORECASE)),
    ("", re.compile("example|exercise|problem|question|defin|remark", re.IGNORECASE)),
)
_FRESH_STARTS = re.compile(f"example|exercise|problem|question|{_THEOREMS}", re.IGNORECASE)
_RUN_IN = re.compile(rf"(?:\A|\n)[ \t>*_]*((?i:{_THEOREMS}|proof|证明))(?: [\d.]+)?(?: \([^()\n]*\))?[*_]*[.:：]")
"""A paragraph that begins **Theorem.** or *Proof:*"""


class Structure:
    """It is told each piece in order."""

    def __init__(self) -> None:
        self.section = 1
        self.setting: Setting = ""
        self.theorem: int | None = None
        self.labels: tuple[str, ...] = ()
        self._block = ""
        self._stated = 0
        self._theorems: dict[str, int] = {}
        self._just_opened = False

    def meet(self, piece: p.Piece) -> None:
        match piece:
            case p.Heading(text=text):
                self.section += 1
                self._close()
                if text.lower().startswith("proof"):
                    self._open("proof", text)
            case p.Block(name=name, opens=True):
                self._open(name, piece.title)
            case p.Block(name=name) if name == self._block:
                self._close()
            case p.Label(name=name) if self._block:
                self.labels += (name,)
                if self.setting == "statement":
                    self._theorems[name] = self._stated
            case p.Citation(labels=labels) if self._just_opened and self.setting == "proof":
                self.theorem = next((self._theorems[one] for one in labels if one in self._theorems), self.theorem)
                self._just_opened = False
            case p.Prose(text=text):
                for found in _RUN_IN.finditer(text):
                    self._open(found[1], "") if found[1][0].isupper() or not found[1].isascii() else None
                self._just_opened &= len(text) < 40
            case p.Formula():
                self._just_opened = False

    def _open(self, name: str, title: str) -> None:
        setting = next((setting for setting, pattern in _KINDS if pattern.search(name)), None)
        if setting is None:
            return
        self.section += bool(_FRESH_STARTS.search(name)) and setting != "proof"
        self._stated += setting == "statement"
        named = [self._theorems[one] for one in re.findall(r"\{([^{}]*)\}", title) if one in self._theorems]
        self.theorem = {"proof": (*named, self._stated)[0], "statement": self._stated}.get(setting)
        self.setting, self.labels, self._block, self._just_opened = setting, (), name, not named

    def _close(self) -> None:
        self.setting, self.theorem, self.labels, self._block = "", None, (), ""
