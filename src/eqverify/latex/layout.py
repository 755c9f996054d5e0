"""Tokens to a line of items, as TeX would set them: arguments taken, fonts applied, the invisible left out."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import cast

from ..record import record
from . import vocabulary as v
from .characters import COMBINING, as_latex
from .definitions import READERS
from .expansion import ACTION, Expander
from .items import Item, Kind, solid
from .limits import MAX_DEPTH, fault, too_deep
from .macros import Macros
from .notations import HINT
from .spans import Spans
from .syntax import Font, Hint
from .tokens import Token, tokenize

_TABLES: dict[Kind, dict[str, str]] = {
    "letter": v.LETTERS | {letter: letter for letter in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"},
    "digit": {digit: digit for digit in "0123456789"},
    "word": {command: command[1:] for command in v.FUNCTIONS},
    "mark": v.MARKS,
    "product": v.PRODUCTS,
    "sum": v.SUMS,
    "relation": v.RELATIONS,
    "connective": v.CONNECTIVES,
    "separator": v.SEPARATORS,
    "open": v.OPENERS,
    "close": v.CLOSERS,
    "bar": v.BARS,
    "postfix": {"!": "!", r"\%": "%"},
    "not": {r"\neg": "", r"\lnot": ""},
    "keyword": {r"\forall": "for all", r"\therefore": "then", r"\because": "since"},
    "&": {"&": "&"},
    "underscore": {r"\_": "_"},
}
_SIMPLE = {spelling: (kind, text) for kind, table in _TABLES.items() for spelling, text in table.items()}


@record
class Style:
    font: Font = ""
    hint: Hint = ""

    def with_font(self, font: Font) -> Style:
        if {self.font, font} in ({"bm", "sf"}, {"bsf", "sf"}, {"bf", "sf"}):
            return Style("bsf", self.hint)
        # Boldness is kept by an upright font inside it, and changes nothing about a blackboard or script letter.
        if self.font in ("bm", "bf") and font in ("rm", ""):
            return Style("bf" if font else self.font, self.hint)
        return Style(font, self.hint)


def retyped(latex: str, place: Token) -> list[Token]:
    return [Token(token.text, place.start, place.end, -1) for token in tokenize(latex)]


Handler = Callable[["Layout", Token, Style, list[Item]], None]
"""Takes the arguments of a command from the stream, and adds what it prints to the line."""


class Layout:
    def __init__(self, tokens: list[Token], macros: Macros, spans: Spans, handlers: Mapping[str, Handler]) -> None:
        self._handlers = handlers
        self._spans = spans
        self.stream = Expander(tokens, macros.table())
        self._depth = 0
        self.reached = 0
        """Where the last token that was taken ends."""
        self.lefts: list[Item] = []
        r"""Each `\left` that is still to be paired with its `\right`."""

    def line(self, style: Style, opening: Token, closing: str) -> list[Item]:
        """The items up to the token `closing`, which is taken too."""
        if self._depth > MAX_DEPTH:
            raise too_deep(opening)
        self._depth += 1
        items: list[Item] = []
        infix: tuple[Token, int] | None = None
        joined = False
        while (token := self.stream.next()).text != closing:
            text = token.text
            if text in v.FONT_SWITCHES:
                style = style.with_font(v.FONT_SWITCHES[text])
            elif text.startswith(HINT):
                style = replace(style, hint=cast(Hint, text.removeprefix(HINT)))
            elif text in (r"\over", r"\choose"):
                if infix:
                    raise fault(f"a second {text} in one group is ambiguous; add braces", token)
                infix = token, len(items)
            elif not text:
                name = opening.text if closing != r"\end" else "environment"
                raise fault(f"this {name} is never closed", opening, "unclosed-bracket")
            elif text != " ":
                self._place(token, style, items, joined)
            joined = text in _SIMPLE
        self._depth -= 1
        self.reached = token.end
        if infix is None:
            return items
        sign, at = infix
        start, end = (items[0].start, items[-1].end) if items else (sign.start, sign.end)
        return [Item("frac" if sign.text == r"\over" else "binom", sign.text, start, end, (items[:at], items[at:]))]

    def _place(self, token: Token, style: Style, items: list[Item], joined: bool = False) -> None:
        """Add what this token, with its arguments, puts on the line."""
        self.reached = token.end
        if simple := _SIMPLE.get(token.text):
            note = token.text if simple[0] in ("bar", "word") else ""
            items.append(Item(*simple, token.start, token.end, (), style.font, style.hint, note, joined))
        elif handler := self._handlers.get(token.text):
            handler(self, token, style, items)
        elif reader := READERS.get(token.text):
            reader(self.stream, token)
        elif token.text == r"\!" and items and items[-1].text == ",":
            items[-1].note = "tight"
        elif token.text not in v.INVISIBLE:
            self._character(token, style, items)

    def argument(self, command: Token, style: Style) -> list[Item]:
        """A group, a whole macro, or one token with its own arguments."""
        while macro := self.stream.macro(token := self.stream.operand()):
            expansion = self.stream.expansion(token, macro)
            if macro is not ACTION and not macro.primitive:
                return self.retaken(expansion, style, token)
            self.stream.push(expansion)
        if token.text in ("{", r"\bgroup"):
            return self.line(style, token, "}" if token.text == "{" else r"\egroup")
        if token.text in ("", "}", "&", "^", "_", "\\\\", r"\end", r"\right"):
            raise fault(f"{command.text} is missing an argument", command)
        if self._depth > MAX_DEPTH:
            raise too_deep(token)
        self._depth += 1
        items: list[Item] = []
        if token.text in v.FONT_SWITCHES:
            items = self.argument(command, style.with_font(v.FONT_SWITCHES[token.text]))
        elif token.text in v.INVISIBLE:
            items = self.argument(command, style)
        else:
            self._place(token, style, items)
        self._depth -= 1
        return items

    def retaken(self, tokens: list[Token], style: Style, place: Token) -> list[Item]:
        """Lay out tokens that were already taken from the stream."""
        end = max(place.end, tokens[-1].end) if tokens else place.end
        self.stream.push([*tokens, Token("}", end, end)])
        return self.line(style, place, "}")

    def filled(self, command: Token, style: Style, what: str) -> list[Item]:
        items = self.argument(command, style)
        if not solid(items):
            raise fault(f"{what} is empty", command._replace(end=self.reached))
        return items

    def widened(self, inner: list[Item], token: Token) -> list[Item]:
        r"""Give a lone item the span of its whole command, so that `\mathbf{x}` can be cut from the source."""
        if len(inner) == 1:
            inner[0].start, inner[0].end = min(token.start, inner[0].start), max(self.reached, inner[0].end)
        elif inner:
            self._spans.enclose(inner[0], inner[-1], token.start, self.reached)
        return inner

    def _character(self, token: Token, style: Style, items: list[Item]) -> None:
        text = token.text
        if text in COMBINING and items and items[-1].kind == "letter":
            items[-1] = Item("accent", COMBINING[text], items[-1].start, token.end, ([items[-1]],))
        elif text == "ˆ":
            self._circumflex(token, style, items)
        elif len(text) == 1 and not text.isascii() and (latex := as_latex(text)):
            tokens = retyped(latex, token)
            self.stream.push(tokens[1:])
            self._place(tokens[0], style, items)
        elif len(text) == 1 and unicodedata.category(text).startswith("L"):
            if items and items[-1].kind == "text" and items[-1].end == token.start:
                items[-1].text, items[-1].end = items[-1].text + text, token.end
            else:
                items.append(Item("text", text, token.start, token.end))
        elif text in ("}", r"\end"):
            raise fault(f"this {text} closes nothing", token, "unclosed-bracket")
        elif text == "%":
            raise fault(r"% starts a comment, which would hide the rest; write \% or \bmod", token)
        elif len(text) > 1 and text not in v.ORNAMENTS and text not in (r"\[", r"\]", r"\(", r"\)"):
            near = get_close_matches(text, sorted(v.KNOWN_COMMANDS), 1, 0.8) if 4 < len(text) < 20 else []
            advice = f"; did you mean {near[0]}?" if near else ""
            raise fault(f"unknown command {text}{advice}", token, "unknown-command")
        else:
            shown = text if text.isprintable() else f"U+{ord(text[0]):04X}"
            raise fault(f"{shown} has no meaning here", token)

    def _circumflex(self, token: Token, style: Style, items: list[Item]) -> None:
        """Text copied from a PDF has the hat beside its letter."""
        before = bool(items) and items[-1].kind == "letter" and items[-1].end == token.start
        if before == self.stream.ahead().text.isalpha():
            raise fault(r"this ˆ may be a power or a hat; write ^ or \hat", token)
        body = [items.pop()] if before else self.argument(token, style)
        items.append(Item("accent", "hat", min(token.start, body[0].start), max(token.end, body[0].end), (body,)))
