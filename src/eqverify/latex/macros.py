"""The macros in force at some place."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..errors import InputError
from .definitions import READERS
from .expansion import ACTION, Expander
from .notations import HINT, Notation
from .stream import Macro
from .table import Table
from .tokens import reject_control_characters, tokenize
from .vocabulary import ACCENTS, FONTS, FRACTIONS

_TAKE_ONE_TOKEN = frozenset({"_", "^", r"\sqrt", *ACCENTS, *FONTS, *FRACTIONS})
_NAMED = re.compile(r"\\begin\s*\{([^{}]*)\}|(\\[a-zA-Z@]+|\\.)", re.DOTALL)
_INDIRECT = re.compile(r"\\(?:@?if(?!f$)|csname|@nameuse|value|csuse)")
"""These may spell the name of a definition in letters."""


def _spellings(environment: str, command: str) -> tuple[str, ...]:
    return (command, command.partition("@")[0]) if command else ("\\" + environment, r"\end" + environment)


class Macros:
    """A `Table` as it stood at one moment."""

    def __init__(self, defined: Mapping[str, Macro] | None = None, notations: tuple[Notation, ...] = ()) -> None:
        self._defined = dict(defined or {})
        self._notations = notations

    def table(self) -> Table:
        return Table(self._defined, self._notations)

    def own(self, name: str) -> Macro | None:
        """The author's definition, if there is one."""
        return self._defined.get(name)

    def expand(self, latex: str) -> str:
        """The same formula with no macros in it, for a typesetter that lacks them."""
        stream = Expander(tokenize(latex), self.table())
        parts: list[str] = []
        try:
            while (token := stream.raw()).text:
                if macro := stream.macro(token):
                    expansion = stream.expansion(token, macro)
                    if macro is not ACTION and parts and parts[-1] in _TAKE_ONE_TOKEN:
                        expansion = [token._replace(text="{"), *expansion, token._replace(text="}")]
                    stream.push(expansion)
                elif reader := READERS.get(token.text):
                    reader(stream, token)
                elif not token.text.startswith(HINT):
                    after_command = parts and parts[-1][0] == "\\" and parts[-1][1:].isalpha()
                    parts += [" "] * bool(after_command and token.text.isalpha()) + [token.text]
        except InputError as error:
            raise InputError(error.message, error.code, latex, error.start, error.end) from None
        return "".join(parts)

    def define(self, latex: str) -> Macros:
        r"""With every `\newcommand`, `\def`, `\let`, `\DeclareMathOperator`... in the text. The rest is passed over."""
        reject_control_characters(latex)
        stream = Expander(tokenize(latex + "\n", internals=r"\makeatletter" in latex), self.table())
        try:
            while (token := stream.raw()).text:
                if reader := READERS.get(token.text):
                    reader(stream, token)
                elif (macro := stream.macro(token)) and (macro is ACTION or not READERS.keys().isdisjoint(macro.body)):
                    stream.push(stream.expansion(token, macro))
        except InputError as error:
            raise InputError(error.message, error.code, latex, error.start, error.end) from None
        return Macros(stream.table.defined, self._notations)

    def used_by(self, latex: str) -> Macros:
        """Only the definitions that this text can reach, so that a change to any other is no change to it."""
        names = [name for found in _NAMED.findall(latex) for name in _spellings(*found)]
        kept = dict(self._characters)
        names += [str(token) for macro in kept.values() for token in macro.body]
        for name in names:
            if _INDIRECT.match(name) and name not in self._defined:
                return self
            if name not in kept and (macro := self._defined.get(name)):
                kept[name] = macro
                text = "".join(f"{token} " if len(str(token)) > 1 else str(token) for token in macro.body)
                names += [one for found in _NAMED.findall(text) for one in _spellings(*found)]
                names += [token for part in macro.parameters for token in part.default or ()]
            elif name not in kept and (macro := self._shared.get(name)):
                names += [token for token in macro.body if isinstance(token, str) and token not in names]
        chosen = tuple(sorted(kept))
        if chosen not in self._parts:
            self._parts[chosen] = Macros({name: kept[name] for name in chosen}, self._notations)
        return self._parts[chosen]

    @cached_property
    def _parts(self) -> dict[tuple[str, ...], Macros]:
        """Formulas that use the same definitions share one object, and what is worked out about it."""
        return {}

    @cached_property
    def _characters(self) -> dict[str, Macro]:
        return {name: macro for name, macro in self._defined.items() if name[0] != "\\"}

    @cached_property
    def _shared(self) -> Table:
        return Table({}, self._notations)

    def with_notation(self, name: str) -> Macros:
        """With the macros of the Deep Learning book (`dl`) or of mlmath (`ml`)."""
        if name not in ("dl", "ml"):
            raise InputError(f"there is no notation named {name!r}; the choices are 'dl' and 'ml'")
        return self.merge(Macros(notations=("dl" if name == "dl" else "ml",)))

    def merge(self, other: Macros) -> Macros:
        """Where both define a name, `other` wins."""
        kept = tuple(name for name in self._notations if name not in other._notations)
        return Macros(self._defined | other._defined, kept + other._notations)

    @cached_property
    def _hash(self) -> int:
        return hash((frozenset(self._defined), self._notations))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Macros) or (self._notations, self._defined) != (other._notations, other._defined):
            return False
        other._defined = self._defined  # so that comparing them again costs nothing
        return True

    @cached_property
    def _text(self) -> str:
        return f"Macros({dict(sorted(self._defined.items()))!r}, {self._notations!r})"

    def __repr__(self) -> str:
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return Macros, (self._defined, self._notations)


NO_MACROS = Macros()
