"""The macros in force at some place."""

from __future__ import annotations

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
        return isinstance(other, Macros) and (self._notations, self._defined) == (other._notations, other._defined)

    def __reduce__(self) -> tuple[Any, ...]:
        return Macros, (self._defined, self._notations)


NO_MACROS = Macros()
