"""Where each key and value of a TOML file stands, which `tomllib` does not tell; and the values."""

from __future__ import annotations

import json
import re
import tomllib
from typing import Any, NamedTuple

Path = tuple[str | int, ...]

_LONG = 300_000
_TOKEN = re.compile(
    r"""\#[^\n]*
      | '''(?:[^']++|'(?!''))*+'{3,5} | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+"{3,5}
      | '[^'\n]*+' | "(?:[^"\\\n]++|\\.)*+"
      | [\[\]{}=,.\n] | [^\s\[\]{}=,.\#'"]+""",
    re.VERBOSE | re.DOTALL,
)


class Place(NamedTuple):
    line: int
    raw: str = ""
    """For a string, its text in the file, quotes included."""


def places(text: str) -> dict[Path, Place]:
    """The place of every table, value and array item in `text`, which must be valid TOML."""
    return _Scanner(text).scan()


def values(text: str) -> dict[str, Any]:
    """What `tomllib.loads` gives. It takes seconds over a string of many megabytes, so those are decoded apart."""
    long: dict[str, str] = {}

    def lift(token: re.Match[str]) -> str:
        value = _decoded(token[0]) if token.end() - token.start() > _LONG else None
        if value is None:
            return token[0]
        marker = f"\ue000{len(long)}" + "\n" * token[0].count("\n")
        long[marker] = value
        return f"'''{marker}'''"

    def restore(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: restore(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(restore, value))
        return long.get(value, value) if isinstance(value, str) else value

    found: dict[str, Any] = tomllib.loads(_TOKEN.sub(lift, text) if len(text) > _LONG else text)
    return restore(found) if long else found


def _decoded(token: str) -> str | None:
    """A string in double quotes, if JSON has its escapes too. Those in single quotes are quick as they are."""
    body = f'"{token[3:-3].removeprefix(chr(10))}"' if token.startswith('"""') else token
    try:
        return str(json.loads(body, strict=False)) if token[0] == '"' else None
    except ValueError:
        return None


class _Scanner:
    def __init__(self, text: str) -> None:
        self.tokens: list[tuple[str, int]] = []
        line = 1
        for token in _TOKEN.findall(text + "\n"):
            if token[0] != "#":
                self.tokens.append((token, line))
            line += token.count("\n")
        self.tokens.reverse()
        self.found: dict[Path, Place] = {}
        self.lengths: dict[Path, int] = {}

    def peek(self) -> str:
        return self.tokens[-1][0]

    def skip(self, *tokens: str) -> None:
        while self.tokens and self.tokens[-1][0] in tokens:
            self.tokens.pop()

    def scan(self) -> dict[Path, Place]:
        table: Path = ()
        self.skip("\n")
        while self.tokens:
            if self.peek() == "[":
                table = self.header()
            else:
                self.pair(table)
            self.skip("\n")
        return self.found

    def header(self) -> Path:
        line = self.tokens.pop()[1]
        appends = self.peek() == "["
        self.skip("[")
        path = self.key(())
        self.skip("]")
        if appends:
            self.lengths[path] = self.lengths.get(path, 0) + 1
            path = (*path, self.lengths[path] - 1)
        self.found[path] = Place(line)
        return path

    def key(self, path: Path) -> Path:
        while True:
            token, line = self.tokens.pop()
            path = (*path, next(iter(tomllib.loads(f"{token} = 0"))) if token[0] in "'\"" else token)
            if path not in self.found:
                self.found[path] = Place(line)
            if self.peek() != ".":
                return path
            self.tokens.pop()
            if path in self.lengths:
                path = (*path, self.lengths[path] - 1)

    def pair(self, table: Path) -> None:
        path = self.key(table)
        self.skip("=")
        self.value(path)

    def value(self, path: Path) -> None:
        token, line = self.tokens.pop()
        self.found[path] = Place(line, token)
        if token not in ("[", "{"):
            while self.peek() not in ("\n", ",", "]", "}"):
                self.tokens.pop()
            return
        count = 0
        self.skip("\n")
        while self.peek() not in ("]", "}"):
            if token == "[":
                self.value((*path, count))
            else:
                self.pair(path)
            count += 1
            self.skip("\n", ",")
        self.tokens.pop()
