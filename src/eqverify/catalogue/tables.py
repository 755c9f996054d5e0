"""Typed access to a TOML file, with every complaint at its line."""

from __future__ import annotations

import re
from typing import Any

from ..errors import InputError
from ..record import record
from .model import Text, nearest
from .places import Path, Place, places, values

_KINDS = {str: "a string", list: "a list", dict: "a table", bool: "true or false", int: "a whole number"}
_QUOTING = "LaTeX belongs in single quotes: '...' or '''...'''"
_PRIME = re.compile(r"(?:^|[=\[,])\s*'(?!'')[^'\n]+'(?!\s*(?:[,\]#]|$))|(?<!')'[^']+''\s*$")
_ESCAPE = re.compile(
    r"\\\\|(\\[tfbr][A-Za-z]*|\\n(?:abla|eq?|u|ot|otin|eg|i|orm|ewcommand|olimits|onumber)(?![A-Za-z]))"
)


def read_table(text: str, file: str) -> Table:
    try:
        return Table(values(text), (), file, places(text))
    except RecursionError:
        raise InputError("this is not valid TOML: it is nested too deeply", "bad-toml", file=file, line=1) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = text.rstrip("\n").split("\n")
        line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else _unclosed(text) or len(lines)
        if "\\" in cause or "hex value" in cause:
            cause += f"; in double quotes a backslash starts an escape, so {_QUOTING}"
        elif line <= len(lines) and _PRIME.search(lines[line - 1]):
            cause += "; a prime ends a string in single quotes, so put this formula in triple quotes: '''...'''"
        elif line <= len(lines) and lines[line - 1].startswith("```"):
            cause += "; remove the fence that Markdown puts around code"
        message = f"this is not valid TOML: {cause[0].lower()}{cause[1:]}"
        raise InputError(message, "bad-toml", file=file, line=line) from None


def _unclosed(text: str) -> int | None:
    """The line of a triple quote that is never closed."""
    for quote in ("'''", '"""'):
        if text.count(quote) % 2:
            return text.count("\n", 0, text.rindex(quote)) + 1
    return None


@record
class Table:
    values: dict[str, Any]
    path: Path
    file: str
    places: dict[Path, Place]

    def line(self, *keys: str | int) -> int:
        place = self.places.get((*self.path, *keys))
        return place.line if place else 1

    def error(self, message: str, code: str, *keys: str | int) -> InputError:
        return InputError(message, code, file=self.file, line=self.line(*keys))

    def allow(self, owner: str, *keys: str, required: tuple[str, ...] = ()) -> None:
        known = (*required, *keys)
        for key in self.values:
            if key not in known:
                hint = nearest(key, known) or f"; it takes {', '.join(known)}"
                raise self.error(f"unknown key {key!r} in {owner}{hint}", "unknown-key", key)
        for key in required:
            if key not in self.values:
                raise self.error(f"{owner} has no {key!r}", "missing-key")

    def expect(self, value: Any, kind: type, *keys: str | int) -> Any:
        if type(value) is not kind:
            subject = repr(keys[0]) if len(keys) == 1 else f"each item of {keys[0]!r}"
            found = _KINDS.get(type(value), f"a {type(value).__name__}")
            raise self.error(f"{subject} must be {_KINDS[kind]}, not {found}", "wrong-type", *keys)
        return value

    def get(self, key: str, kind: type, default: Any) -> Any:
        return self.expect(self.values[key], kind, key) if key in self.values else default

    def string(self, value: Any, *keys: str | int) -> Text:
        text: str = self.expect(value, str, *keys)
        place = self.places[(*self.path, *keys)]
        if place.raw[0] == '"' and (eaten := next(filter(None, _ESCAPE.findall(place.raw)), None)):
            message = f"in double quotes, TOML turns the {eaten[:2]} of {eaten} into a control character; {_QUOTING}"
            raise self.error(message, "control-character", *keys)
        spread = "\n" in place.raw
        # TOML drops a line break that directly follows the opening quotes.
        skipped = (place.raw[3:4] == "\n") + text.count("\n", 0, len(text) - len(text.lstrip())) if spread else 0
        return Text(text.strip(), place.line + skipped, spread)

    def text(self, key: str) -> Text | None:
        return self.string(self.values[key], key) if key in self.values else None

    def filled(self, key: str) -> Text:
        text = self.string(self.values[key], key)
        if not text.text:
            raise self.error(f"{key!r} is empty", "empty-value", key)
        return text

    def words(self, key: str) -> str:
        text = self.text(key)
        return " ".join(text.text.split()) if text else ""

    def texts(self, key: str) -> tuple[Text, ...]:
        return tuple(self.string(item, key, place) for place, item in enumerate(self.get(key, list, [])))

    def inner(self, value: Any, *keys: str | int) -> Table:
        return Table(self.expect(value, dict, *keys), (*self.path, *keys), self.file, self.places)

    def tables(self, key: str) -> list[Table]:
        if isinstance(self.values.get(key), dict):
            name = ".".join(part for part in (*self.path, key) if isinstance(part, str))
            raise self.error(f"write [[{name}]] with double brackets, since there can be several", "wrong-type", key)
        return [self.inner(item, key, place) for place, item in enumerate(self.get(key, list, []))]
