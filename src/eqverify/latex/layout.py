"""Tokens to a line of items, as TeX would set them: arguments taken, fonts applied, the invisible left out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import cast

from . import vocabulary as v
from .characters import COMBINING, as_latex
from .definitions import READERS
from .items import Item, Kind, solid
from .limits import MAX_DEPTH, fault, too_deep
from .macros import Macros
from .notations import HINT
from .spans import Spans
from .stream import Macro, Stream
from .syntax import Font, Hint
from .textbox import read_text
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
    "keyword": {r"\forall": "for", r"\therefore": "then", r"\because": "since"},
    "&": {"&": "&"},
    "underscore": {r"\_": "_"},
}
_SIMPLE = {spelling: (kind, text) for kind, table in _TABLES.items() for spelling, text in table.items()}
_LENGTH = re.compile(r"\s*(-?)\s*([0-9]*\.?[0-9]*)\s*(em|ex|pt|mu|mm|cm|in|px)")
_EIGHTEENTHS = {"em": 18, "ex": 8, "pt": 1.8, "mu": 1, "mm": 5, "cm": 50, "in": 130, "px": 1.4}
_DEFINING = re.compile(r"\W*(\\?(text|math)\w*)?\W*(def|defn|df|Delta|triangle|vartriangle)\W*", re.IGNORECASE)
_WRAPPERS = (("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))


@dataclass(frozen=True)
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


def lay_out(source: str, macros: Macros, spans: Spans) -> list[Item]:
    return Layout(_unwrapped(tokenize(source)), macros, spans).line(Style(), Token("", 0, 0), "")


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Without surrounding dollars."""
    low, high = 0, len(tokens) - 1
    while low < high:
        if tokens[low].text == " ":
            low += 1
        elif tokens[high].text == " ":
            high -= 1
        elif (tokens[low].text, tokens[high].text) in _WRAPPERS:
            low, high = low + 1, high - 1
        else:
            break
    return tokens[low : high + 1]


def _retyped(latex: str, place: Token) -> list[Token]:
    return [Token(token.text, place.start, place.end, -1) for token in tokenize(latex)]


class Layout:
    def __init__(self, tokens: list[Token], macros: Macros, spans: Spans) -> None:
        self._spans = spans
        self._local: dict[str, Macro] = {}
        self.stream = Stream(tokens, lambda name: self._local.get(name) or macros.get(name))
        self._depth = 0
        self._reached = 0
        """Where the last token that was taken ends."""
        self._lefts: list[Item] = []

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
        self._reached = token.end
        if infix is None:
            return items
        sign, at = infix
        start, end = (items[0].start, items[-1].end) if items else (sign.start, sign.end)
        return [Item("frac" if sign.text == r"\over" else "binom", sign.text, start, end, (items[:at], items[at:]))]

    def _place(self, token: Token, style: Style, items: list[Item], joined: bool = False) -> None:
        """Add what this token, with its arguments, puts on the line."""
        self._reached = token.end
        if simple := _SIMPLE.get(token.text):
            note = token.text if simple[0] in ("bar", "word") else ""
            items.append(Item(*simple, token.start, token.end, (), style.font, style.hint, note, joined))
        elif handler := _HANDLERS.get(token.text):
            handler(self, token, style, items)
        elif token.text in READERS:
            name, macro = READERS[token.text](self.stream, token)
            self._local[name] = macro
        elif token.text == r"\!" and items and items[-1].text == ",":
            items[-1].note = "tight"
        elif token.text not in v.INVISIBLE:
            self._character(token, style, items)

    def argument(self, command: Token, style: Style) -> list[Item]:
        """A group, a whole macro, or one token with its own arguments."""
        self.stream.skip_spaces()
        token = self.stream.raw()
        if macro := self.stream.macro(token):
            return self._set(self.stream.expansion(token, macro), style, token)
        if token.text == "{":
            return self.line(style, token, "}")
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

    def _set(self, tokens: list[Token], style: Style, place: Token) -> list[Item]:
        """Lay out tokens that were already taken from the stream."""
        end = max(place.end, tokens[-1].end) if tokens else place.end
        self.stream.push([*tokens, Token("}", end, end)])
        return self.line(style, place, "}")

    def _filled(self, command: Token, style: Style, what: str) -> list[Item]:
        items = self.argument(command, style)
        if not solid(items):
            raise fault(f"{what} is empty", command._replace(end=self._reached))
        return items

    def _widened(self, inner: list[Item], token: Token) -> list[Item]:
        r"""Give a lone item the span of its whole command, so that `\mathbf{x}` can be cut from the source."""
        if len(inner) == 1:
            inner[0].start, inner[0].end = min(token.start, inner[0].start), max(self._reached, inner[0].end)
        elif inner:
            self._spans.enclose(inner[0], inner[-1], token.start, self._reached)
        return inner

    def _group(self, token: Token, style: Style, items: list[Item]) -> None:
        inner = self._widened(self.line(style, token, "}"), token)
        if len(inner) == 1 and inner[0].kind == "separator":
            inner[0].note = "braced"
        items += inner

    def _font(self, token: Token, style: Style, items: list[Item]) -> None:
        inner = self.argument(token, style.with_font(v.FONTS[token.text]))
        if (
            token.text == r"\mathit"
            and len(inner) > 1
            and all(item.kind == "letter" and not item.font for item in inner)
        ):
            inner = [replace(item, font="rm") for item in inner]
        items += self._widened(inner, token)

    def _text(self, token: Token, style: Style, items: list[Item]) -> None:
        self.stream.skip_spaces()
        opening = self.stream.ahead()
        tokens = self.stream.argument(token)
        end = max(token.end, tokens[-1].end + (opening.text == "{" and not tokens[-1].depth)) if tokens else token.end
        end = min(end, self.stream.end.end)
        boxed = style.with_font(v.TEXT_BOXES[token.text])
        inner: list[Item] = []
        for piece in read_text(self.stream, tokens, boxed.font):
            if isinstance(piece, Item):
                inner.append(piece)
            else:
                font, mathematics = piece
                inner += self._set(mathematics, Style(font, style.hint), token)
        self._reached = end
        items += self._widened(inner, token)

    def _operator_name(self, token: Token, style: Style, items: list[Item]) -> None:
        self.stream.accept("*")
        inner = self._filled(token, Style("rm"), "the operator's name")
        name = solid(inner)
        spelt = all(item.kind in ("letter", "digit", "word", "text", "sum", "separator") for item in name)
        text = "".join(item.text for item in name).strip()
        if spelt and len(text) > 1 and "\\" not in text:
            inner = [Item("word", text, token.start, self._reached, note=token.text)]
        items += self._widened(inner, token)

    def _scripts(self, token: Token, style: Style, items: list[Item]) -> None:
        parts: dict[str, list[Item]] = {}
        primes = 0
        start, end = token.start, token.end
        while True:
            if token.text in ("'", r"\prime") or (token.text == "^" and self.stream.accept(r"\prime")):
                primes += 1
                end = token.end if token.text != "^" else max(token.end, self.stream.ahead().start)
            elif token.text in parts:
                which = "superscript" if token.text == "^" else "subscript"
                raise fault(f"a double {which} is ambiguous; add braces", token)
            else:
                parts[token.text] = self.argument(token, style)
                end = self._reached
            following = self.stream.peek().text
            if token.text == r"\prime" or following not in ("^", "_", "'") or (following == "'" and "^" in parts):
                break
            token = self.stream.next()
        sub, sup = parts.get("_", []), parts.get("^", [])
        while sup and _is_primes(sup[0]):
            primes += len(sup.pop(0).note)
        self._reached = end
        if solid(sub) or solid(sup) or primes:
            last = sup.pop() if sup and _is_primes(sup[-1]) else None
            items.append(Item("scripts", "", start, end, (sub, sup), note="'" * primes))
            items += [replace(last, end=end)] if last else []

    def _accent(self, token: Token, style: Style, items: list[Item]) -> None:
        body = self._filled(token, style, f"the argument of {token.text}")
        items.append(Item("accent", v.ACCENTS[token.text], token.start, self._reached, (body,)))

    def _fraction(self, token: Token, style: Style, items: list[Item]) -> None:
        kind: Kind = "frac" if token.text in v.FRACTIONS else "binom"
        names = ("the numerator", "the denominator") if kind == "frac" else (f"an argument of {token.text}",) * 2
        parts = [self._filled(token, style, name) for name in names]
        items.append(Item(kind, token.text, token.start, self._reached, parts))

    def _root(self, token: Token, style: Style, items: list[Item]) -> None:
        index = self.stream.optional(token)
        degree = self._set(index, style, token) if index else []
        if self.stream.accept("("):
            body = [Item("open", "(", token.end, token.end), *self._bracketed(token, style)]
        else:
            body = self._filled(token, style, "the root")
        items.append(Item("root", "", token.start, self._reached, (body, degree)))

    def _bracketed(self, token: Token, style: Style) -> list[Item]:
        """The rest of a parenthesis that was opened."""
        tokens: list[Token] = []
        level = 1
        while level:
            tokens.append(self.stream.raw())
            if not tokens[-1].text:
                raise fault("this ( is never closed", token, "unclosed-bracket")
            level += (tokens[-1].text == "(") - (tokens[-1].text == ")")
        return self._set(tokens, style, token)

    def _derivative(self, token: Token, style: Style, items: list[Item]) -> None:
        r"""The physics package's `\dv[n]{f}{x}`, `\dv{x}` and `\pdv{f}{x}{y}`."""
        self.stream.accept("*")
        sign = _retyped(r"\partial" if token.text == r"\pdv" else r"\mathrm{d}", token)
        order = self.stream.optional(token)
        arguments = [self.stream.argument(token)]
        while self.stream.ahead().text == "{" and len(arguments) < (3 if token.text == r"\pdv" else 2):
            arguments.append(self.stream.argument(token))
        body, variables = (arguments[0], arguments[1:]) if len(arguments) > 1 else ([], arguments)
        order = _retyped("2", token) if len(variables) == 2 else order
        power = [*_retyped("^{", token), *order, *_retyped("}", token)] if order else []
        below = [part for variable in variables for part in (*sign, *variable)] + power * (len(variables) == 1)
        parts = (self._set([*sign, *power, *body], style, token), self._set(below, style, token))
        items.append(Item("frac", token.text, token.start, max(token.end, self.stream.ahead().start), parts))

    def _stacked(self, token: Token, style: Style, items: list[Item]) -> None:
        r"""`\underset`, `\overset` and `\stackrel`: a caption on a relation, or else a script."""
        caption = self.stream.argument(token)
        base = self._filled(token, style, f"the second argument of {token.text}")
        end = self._reached
        words = "".join(part.text for part in caption).strip()
        if all(item.kind in ("relation", "connective", "separator") for item in solid(base)):
            sign = solid(base)[-1]
            sign.start, sign.end, sign.note = token.start, end, words
            if sign.text == "=" and _DEFINING.fullmatch(re.sub(r"\\(tiny|scriptsize|rm|small|mbox)", "", words)):
                sign.text, sign.note = ":=", ""
            items += base
            return
        script = self._set(caption, style, token)
        parts = (script, []) if token.text == r"\underset" else ([], script)
        base[0].start = token.start
        items += [*base, Item("scripts", token.text, token.start, end, parts)] if solid(script) else base
        self._reached = end

    def _arrow(self, token: Token, style: Style, items: list[Item]) -> None:
        self.stream.optional(token)
        name = {r"\xrightarrow": "to", r"\xleftarrow": "gets", r"\xlongequal": "="}[token.text]
        note = self.stream.name(token)
        items.append(Item("relation", name, token.start, max(token.end, self.stream.ahead().start), note=note))

    def _negated(self, token: Token, style: Style, items: list[Item]) -> None:
        inner = self.argument(token, style)
        if not inner or inner[0].kind != "relation":
            raise fault(r"\not must be followed by a relation", token)
        name = {"=": "!=", "in": "notin"}.get(inner[0].text, f"not {inner[0].text}")
        items += [Item("relation", name, token.start, inner[0].end), *inner[1:]]

    def _delimiter(self, token: Token, style: Style, items: list[Item]) -> None:
        r"""What follows `\left`, `\right`, `\middle` or `\big`."""
        inner = solid(self.argument(token, Style())) if self.stream.peek().text or token.text not in v.SIZES else []
        if token.text in v.SIZES and (len(inner) != 1 or inner[0].text not in ("|", "‖", ".", "<", ">")):
            items += self._widened(inner, token)
            return
        if len(inner) != 1 or inner[0].kind not in ("open", "close", "bar", "separator", "relation", "product"):
            raise fault(f"{token.text} must be followed by a bracket", token)
        item = self._widened(inner, token)[0]
        if item.kind == "relation" and item.text in ("<", ">"):
            item.kind, item.text = ("open", "⟨") if item.text == "<" else ("close", "⟩")
        if item.kind == "bar" and (token.text == r"\middle" or token.text.endswith("m")):
            item.note = r"\mid"
        if item.text == ".":
            item.kind, item.text = "space", ""
        if token.text == r"\left":
            self._lefts.append(item)
        elif token.text == r"\right" and self._lefts:
            _pair(self._lefts.pop(), item, self.stream.peek().text in ("_", "^"))
        items.append(item)

    def _environment(self, token: Token, style: Style, items: list[Item]) -> None:
        written = self.stream.name(token)
        name = written.removesuffix("*")
        opening = token._replace(end=max(token.end, self.stream.ahead().start))
        if name not in v.MATRICES and name not in v.CASES | v.ALIGNMENTS | v.ARRAYS:
            raise fault(f"unknown environment {written}", opening, "unknown-command")
        if (
            self.stream.ahead().text == "["
            and self.stream.ahead(2).text == "]"
            and self.stream.ahead(1).text in "tbclr"
        ):
            self.stream.optional(token)
        columns = self.stream.name(token) if name in v.WITH_COLUMNS and self.stream.peek().text == "{" else ""
        body = self.line(style, opening, r"\end")
        closing = Token(r"\end", self._reached - len(r"\end"), self._reached)
        if (ended := self.stream.name(closing)) != written:
            raise fault(rf"\begin{{{written}}} is ended by \end{{{ended}}}", opening, "unclosed-bracket")
        self._reached = max(self._reached, self.stream.ahead().start)
        items.append(Item("table", name, token.start, self._reached, (body,), note=columns))

    def _row(self, token: Token, style: Style, items: list[Item]) -> None:
        if self.stream.ahead().text == "*":
            self.stream.raw()
        if _LENGTH.match(self._coming(1)) and self.stream.ahead().text == "[":
            self.stream.optional(token)
        items.append(Item("row", "", token.start, token.end))

    def _coming(self, skipped: int) -> str:
        return "".join(self.stream.ahead(count).text for count in range(skipped, skipped + 12))

    def _intertext(self, token: Token, style: Style, items: list[Item]) -> None:
        self.stream.argument(token)
        end = max(token.end, self.stream.ahead().start)
        gap = Item("row", "", token.start, token.start)
        items += [gap, Item("text", "", token.start, end, note="remark"), gap]

    def _citation(self, token: Token, style: Style, items: list[Item]) -> None:
        self.stream.argument(token)
        items.append(Item("text", "", token.start, max(token.end, self.stream.ahead().start), note="remark"))

    def _space(self, token: Token, style: Style, items: list[Item]) -> None:
        width: float = v.SPACES.get(token.text, 0)
        if token.text in (r"\hspace", r"\mspace"):
            self.stream.accept("*")
            length = _LENGTH.match(self.stream.name(token))
        elif length := None if width else _LENGTH.match(self._coming(0)):
            for _ in length[0]:
                self.stream.raw()
        if length and not length[1] and length[2].strip("."):
            width = float(length[2]) * _EIGHTEENTHS[length[3]]
        if items and items[-1].kind == "space" and items[-1].text:
            width += float(items.pop().text)
        if width:
            items.append(Item("quad" if width >= 12 else "space", str(width), token.start, token.end))

    def _hidden(self, token: Token, style: Style, items: list[Item]) -> None:
        self.stream.accept("*")
        self.stream.optional(token)
        self.stream.argument(token)

    def _transparent(self, token: Token, style: Style, items: list[Item]) -> None:
        if token.text in v.TRANSPARENT_AFTER_ARGUMENT:
            self._hidden(token, style, items)
        elif token.text in (r"\smash", r"\smashoperator", r"\bbox", r"\underbracket", r"\overbracket"):
            self.stream.optional(token)
        inner = self._widened(self.argument(token, style), token)
        items += inner
        while token.text in v.BRACES and self.stream.peek().text in ("_", "^"):
            script = self.stream.next()
            if script.text != ("_" if "under" in token.text else "^"):
                self.stream.push([script])
                break
            if self.stream.peek().text in v.TEXT_BOXES | v.FONTS:
                self.stream.next()
            self.stream.argument(script)

    def _rows(self, token: Token, style: Style, items: list[Item]) -> None:
        items += (
            self.argument(token, style) if token.text == r"\substack" else [Item("row", "", token.start, token.end)]
        )

    def _reference(self, token: Token, style: Style, items: list[Item]) -> None:
        if self.stream.peek().text != "{":
            raise fault(f"unknown command {token.text}", token, "unknown-command")
        entry = self.stream.name(token)
        self._reached = max(token.end, self.stream.ahead().start)
        parts = [self._filled(token, style, f"the argument of {token.text}")] if v.REFERENCES[token.text] else []
        items.append(Item("reference", token.text[1:], token.start, self._reached, parts, note=entry))

    def _character(self, token: Token, style: Style, items: list[Item]) -> None:
        text = token.text
        if text in COMBINING and items and items[-1].kind == "letter":
            items[-1] = Item("accent", COMBINING[text], items[-1].start, token.end, ([items[-1]],))
        elif len(text) == 1 and not text.isascii() and (latex := as_latex(text)):
            tokens = _retyped(latex, token)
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
        elif len(text) > 1 and text not in (r"\[", r"\]", r"\(", r"\)"):
            near = get_close_matches(text, sorted(v.KNOWN_COMMANDS), 1, 0.8) if 4 < len(text) < 20 else []
            advice = f"; did you mean {near[0]}?" if near else ""
            raise fault(f"unknown command {text}{advice}", token, "unknown-command")
        else:
            shown = text if text.isprintable() else f"U+{ord(text[0]):04X}"
            raise fault(f"{shown} has no meaning here", token)


def _is_primes(item: Item) -> bool:
    return item.kind == "scripts" and not any(item.parts)


def _pair(left: Item, right: Item, scripted: bool) -> None:
    r"""Use what `\left` and `\right` show about bars, which open and close with one sign."""
    if right.kind == "bar" and (left.kind == "bar" or (left.kind == "space" and scripted)):
        left.kind, right.kind = "open", "close"
    elif left.text == "{" and right.kind == "space":
        right.note = "ends cases"
    elif left.kind == "space" and right.text == "}":
        left.note = "starts cases"


_Handler = Callable[[Layout, Token, Style, list[Item]], None]
_HANDLERS: dict[str, _Handler] = {
    command: handler
    for commands, handler in (
        (("{",), Layout._group),
        (("^", "_", "'", r"\prime"), Layout._scripts),
        (v.FONTS, Layout._font),
        (v.TEXT_BOXES, Layout._text),
        ((r"\operatorname", r"\operatornamewithlimits"), Layout._operator_name),
        (v.ACCENTS, Layout._accent),
        (v.FRACTIONS | v.BINOMIALS, Layout._fraction),
        ((r"\sqrt", "√"), Layout._root),
        ((r"\dv", r"\pdv"), Layout._derivative),
        ((r"\underset", r"\overset", r"\stackrel"), Layout._stacked),
        ((r"\xrightarrow", r"\xleftarrow", r"\xlongequal"), Layout._arrow),
        ((r"\not",), Layout._negated),
        ((r"\left", r"\right", r"\middle", *v.SIZES), Layout._delimiter),
        ((r"\begin",), Layout._environment),
        (v.ROW_ENDS, Layout._row),
        ((r"\intertext", r"\shortintertext"), Layout._intertext),
        ((r"\ref", r"\eqref", r"\cref", r"\cite", r"\textcircled"), Layout._citation),
        ((*v.SPACES, r"\hspace", r"\mspace", r"\kern", r"\mkern", r"\hskip", r"\mskip"), Layout._space),
        (v.INVISIBLE_WITH_ARGUMENT, Layout._hidden),
        ((*v.TRANSPARENT, *v.TRANSPARENT_AFTER_ARGUMENT, *v.BRACES, r"\bbox"), Layout._transparent),
        ((r"\substack", r"\atop"), Layout._rows),
        (v.REFERENCES, Layout._reference),
    )
    for command in commands
}
