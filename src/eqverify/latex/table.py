"""The definitions in force while a text is read: they change, and end with the group that made them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from .notations import Notation, common, notation
from .stream import Macro


class Table:
    """An author's definitions hide a notation's, and those hide the common packages'."""

    def __init__(self, defined: Mapping[str, Macro], notations: tuple[Notation, ...]) -> None:
        self.defined = dict(defined)
        self.notations = notations
        self.edition = 0
        """It grows with every change."""
        self.conditions: list[str] = []
        """For each open conditional: its name if it cannot be known, so that both branches are read; else nothing."""
        self.is_global = False
        r"""A `\global` waits for its assignment."""
        self._hidden: list[dict[str, Macro | None]] = []
        """For each open group, what its definitions hide."""

    def get(self, name: str) -> Macro | None:
        """`name` has its backslash."""
        return self.loaded(name) or common().get(name)

    def loaded(self, name: str) -> Macro | None:
        """The definition by the author, or by a notation that the author has loaded."""
        if macro := self.defined.get(name):
            return macro
        for chosen in reversed(self.notations):
            if macro := notation(chosen).get(name):
                return macro
        return None

    def load(self, name: Notation) -> None:
        self.notations = (*(other for other in self.notations if other != name), name)
        self.edition += 1

    def assign(self, name: str, macro: Macro | None, everywhere: bool = False) -> None:
        """Define a name until the group ends, or `everywhere`. None takes its definition away."""
        old = self.defined.get(name)
        if old and macro and old != macro and (doubt := next(filter(None, self.conditions), "")):
            # Of the two, the one that prints more is kept, so that less can go unread.
            macro = replace(max(old, macro, key=lambda one: len(one.body)), doubt=doubt)
        if everywhere or self.is_global:
            for hidden in self._hidden:
                hidden.pop(name, None)
        elif self._hidden:
            self._hidden[-1].setdefault(name, old)
        self.is_global = False
        if old != macro:
            self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        self.edition += 1
        if macro is None:
            self.defined.pop(name, None)
        else:
            self.defined[name] = macro

    def enter(self) -> None:
        self._hidden.append({})

    def leave(self) -> None:
        for name, macro in self._hidden.pop().items():
            self._set(name, macro)
