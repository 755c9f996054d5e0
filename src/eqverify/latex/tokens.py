"""Source text to tokens, each with its span."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import InputError
from .characters import SUBSCRIPTS, SUPERSCRIPTS, lowered
from .vocabulary import KNOWN_COMMANDS


class Token(NamedTuple):
    text: str
    """A command with its backslash, one character, or a single space for any run of white space."""
    start: int
    end: int
    depth: int = 0
    """How many macro calls lie between the source and this token; negative if it must not be expanded."""


_OTHERS = rf"""(?P<space>\s+)
      | (?P<blank>\\\s)
      | (?P<hidden>[\u200b-\u200f\u2060-\u2064\ufeff\ufe0f\u00ad]+)
      | (?P<percent>(?<=[0-9])(?<![_^][0-9])%(?![ \t]*[\n%])|(?<=[0-9][ ])%(?=\s*\Z))
      | (?P<comment>%[^\n]*\n?[ \t]*)
      | (?P<raised>[{SUPERSCRIPTS}]+)
      | (?P<sunken>[{SUBSCRIPTS}]+)
      | (?P<caret>(?<=\S)ˆ(?=[-{{(\\0-9T*]))
      | \\?."""
_TOKEN = re.compile(rf"(?P<command>\\[A-Za-z]+) | {_OTHERS}", re.VERBOSE | re.DOTALL)
_INTERNAL = re.compile(rf"(?P<command>\\[A-Za-z@]+) | {_OTHERS}", re.VERBOSE | re.DOTALL)
_CONTROL = re.compile(r"([\x00-\x1f\x7f])([A-Za-z]*)")
_ESCAPES = {"\a": "a", "\b": "b", "\t": "t", "\n": "n", "\v": "v", "\f": "f", "\r": "r", "\x1b": "e"}


def tokenize(source: str, internals: bool = False) -> list[Token]:
    """With `internals`, the name of a command may hold `@`."""
    tokens: list[Token] = []
    for match in (_INTERNAL if internals else _TOKEN).finditer(source):
        start, end = match.span()
        match match.lastgroup:
            case None | "command":
                tokens.append(tuple.__new__(Token, (match[0], start, end, 0)))  # a third of the constructor's time
            case "space":
                tokens.append(Token(" ", start, end))
            case "blank":
                tokens.append(Token("\\ ", start, end))
            case "percent":
                tokens.append(Token(r"\%", start, end))
            case "caret":
                tokens.append(Token("^", start, end))
            case "raised" | "sunken" as kind:
                tokens += [Token("^" if kind == "raised" else "_", start, start), Token("{", start, start)]
                tokens += [Token(lowered(source[at]), at, at + 1) for at in range(start, end)]
                tokens.append(Token("}", end, end))
            case "comment" if "\n" not in source and match[0].strip("% "):
                # On a line by itself this is more often a remainder or a percentage than a comment.
                tokens.append(Token("%", start, start + 1))
    return tokens


def reject_control_characters(source: str) -> None:
    r"""Raise if an escape of a double-quoted string has eaten a command, as `"\theta"` becomes a tab and `heta`."""
    one_line = not re.search(r"\n(?![uei]\b)", source)
    for match in _CONTROL.finditer(source):
        character, rest = match.groups()
        at = match.start()
        command = f"\\{_ESCAPES.get(character, '')}{rest}"
        if character == "\r" and source.startswith("\n", at + 1):
            continue
        if character in "\t\n":
            # These are white space too. One letter after them counts only where no line would break or be indented.
            before = source[at - 1 : at]
            inside_line = before not in ("", "\n", "\t", "&") if character == "\t" else one_line and before in " {("
            if not (command in KNOWN_COMMANDS or command in (r"\tr", r"\norm")) or len(rest) < 2 - inside_line:
                continue
        if character in _ESCAPES:
            message = (
                f"a control character stands where {command} was probably typed: in a double-quoted TOML, JSON or "
                f"Python string, \\{_ESCAPES[character]} is an escape; double each backslash, or use a literal string"
            )
        else:
            message = f"the control character U+{ord(character):04X} cannot be part of a formula"
        raise InputError(message, "control-character", source, at, match.end())
