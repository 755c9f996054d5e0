"""What each command that takes arguments puts on the line."""

from __future__ import annotations

import re
from dataclasses import replace

from . import vocabulary as v
from .environments import bordered, environment
from .items import Item, Kind, solid
from .layout import Handler, Layout, Style, retyped
from .limits import fault
from .macros import Macros
from .spans import Spans
from .textbox import read_text
from .tokens import Token, tokenize

_LENGTH = re.compile(r"\s*(-?)\s*([0-9]*\.?[0-9]*)\s*(em|ex|pt|mu|mm|cm|in|px)")
_EIGHTEENTHS = {"em": 18, "ex": 8, "pt": 1.8, "mu": 1, "mm": 5, "cm": 50, "in": 130, "px": 1.4}
_DEFINING = re.compile(r"\W*(\\?(text|math)\w*)?\W*(def|defn|df|Delta|triangle|vartriangle)\W*", re.IGNORECASE)
_ARROW = re.compile(r"→(?=[^\W\d_])")
_VECTOR_ARROW = re.compile(rf"(?:[-+=(,|{{_]|^\s*→\w[^→=]*)\s*{_ARROW.pattern}")
"""An arrow before a letter, where no relation can stand. Then each such arrow of the formula marks a vector."""
_PARTIALS = (r"\pdv", r"\diffp")
_LONG_ARROWS: dict[str, tuple[Kind, str]] = {
    r"\xrightarrow": ("relation", "to"),
    r"\xleftarrow": ("relation", "gets"),
    r"\xmapsto": ("relation", "mapsto"),
    r"\xlongequal": ("relation", "="),
    r"\xRightarrow": ("connective", "implies"),
    r"\xLeftrightarrow": ("connective", "iff"),
}
_WRAPPERS = (("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))


def lay_out(source: str, macros: Macros, spans: Spans) -> list[Item]:
    tokens = _unwrapped(tokenize(source), macros)
    if _VECTOR_ARROW.search(source):
        tokens = [one._replace(text=r"\vec") if _ARROW.match(source, one.start) else one for one in tokens]
    return Layout(tokens, macros, spans, _HANDLERS).line(Style(), Token("", 0, 0), "")


def _unwrapped(tokens: list[Token], macros: Macros) -> list[Token]:
    """Without surrounding dollars."""
    low, high = 0, len(tokens) - 1
    while low < high:
        if tokens[low].text == " ":
            low += 1
        elif tokens[high].text == " ":
            high -= 1
        elif (tokens[low].text, tokens[high].text) in _WRAPPERS and not macros.own(tokens[low].text):
            low, high = low + 1, high - 1
        else:
            break
    return tokens[low : high + 1]


def _group(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    inner = layout.widened(layout.line(style, token, "}"), token)
    if len(inner) == 1 and inner[0].kind == "separator":
        inner[0].note = "braced"
    items += inner


def _font(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    inner = layout.argument(token, style.with_font(v.FONTS[token.text]))
    if token.text == r"\mathit" and len(inner) > 1 and all(item.kind == "letter" and not item.font for item in inner):
        inner = [replace(item, font="rm") for item in inner]
    items += layout.widened(inner, token)


def _text(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    layout.stream.skip_spaces()
    opening = layout.stream.ahead()
    tokens = layout.stream.argument(token)
    end = max(token.end, tokens[-1].end + (opening.text == "{" and not tokens[-1].depth)) if tokens else token.end
    end = min(end, layout.stream.end.end)
    boxed = style.with_font(v.TEXT_BOXES[token.text])
    inner: list[Item] = []
    for piece in read_text(layout.stream, tokens, boxed.font):
        if isinstance(piece, Item):
            inner.append(piece)
        else:
            font, mathematics = piece
            inner += layout.retaken(mathematics, Style(font, style.hint), token)
    layout.reached = end
    items += layout.widened(inner, token)


def _operator_name(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    layout.stream.accept("*")
    inner = layout.filled(token, Style("rm"), "the operator's name")
    name = solid(inner)
    spelt = all(item.kind in ("letter", "digit", "word", "text", "sum", "separator") for item in name)
    text = "".join(item.text for item in name).strip()
    if spelt and len(text) > 1 and "\\" not in text:
        inner = [Item("word", text, token.start, layout.reached, note=token.text)]
    items += layout.widened(inner, token)


def _scripts(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    parts: dict[str, list[Item]] = {}
    primes = 0
    start, end = token.start, token.end
    while True:
        if token.text in ("'", r"\prime") or (token.text == "^" and layout.stream.accept(r"\prime")):
            primes += 1
            end = token.end if token.text != "^" else max(token.end, layout.stream.ahead().start)
        elif token.text in parts:
            which = "superscript" if token.text == "^" else "subscript"
            raise fault(f"a double {which} is ambiguous; add braces", token)
        else:
            parts[token.text] = layout.argument(token, style)
            end = layout.reached
        following = layout.stream.peek().text
        if token.text == r"\prime" or following not in ("^", "_", "'") or (following == "'" and "^" in parts):
            break
        token = layout.stream.next()
    sub, sup = parts.get("_", []), parts.get("^", [])
    while sup and _is_primes(sup[0]):
        primes += len(sup.pop(0).note)
    layout.reached = end
    if solid(sub) or solid(sup) or primes:
        # The prime of X^{-1′} is the matrix's, and that of γ^{t′} is its exponent's.
        own = len(sup) > 1 and sup[-2].kind == "letter"
        last = sup.pop() if sup and _is_primes(sup[-1]) and not own else None
        items.append(Item("scripts", "", start, end, (sub, sup), note="'" * primes))
        items += [replace(last, end=end)] if last else []


def _accent(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    body = layout.filled(token, style, f"the argument of {token.text}")
    items.append(Item("accent", v.ACCENTS[token.text], token.start, layout.reached, (body,)))


def _fraction(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    kind: Kind = "frac" if token.text in v.FRACTIONS else "binom"
    names = ("the numerator", "the denominator") if kind == "frac" else (f"an argument of {token.text}",) * 2
    parts = [layout.filled(token, style, name) for name in names]
    items.append(Item(kind, token.text, token.start, layout.reached, parts))


def _root(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    index = layout.stream.optional(token)
    degree = layout.retaken(index, style, token) if index else []
    if layout.stream.accept("("):
        body = [Item("open", "(", token.end, token.end), *_bracketed(layout, token, style)]
    else:
        body = layout.filled(token, style, "the root")
    items.append(Item("root", "", token.start, layout.reached, (body, degree)))


def _bracketed(layout: Layout, token: Token, style: Style) -> list[Item]:
    """The rest of a parenthesis that was opened."""
    tokens: list[Token] = []
    level = 1
    while level:
        tokens.append(layout.stream.raw())
        if not tokens[-1].text:
            raise fault("this ( is never closed", token, "unclosed-bracket")
        level += (tokens[-1].text == "(") - (tokens[-1].text == ")")
    return layout.retaken(tokens, style, token)


def _derivative(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    r"""The physics package's `\dv[n]{f}{x}`, `\dv{x}` and `\pdv{f}{x}{y}`, and other packages' kin."""
    layout.stream.accept("*")
    sign = retyped(r"\partial" if token.text in _PARTIALS else r"\mathrm{d}", token)
    order = layout.stream.optional(token)
    arguments = [layout.stream.argument(token)]
    while layout.stream.ahead().text == "{" and len(arguments) < (3 if token.text == r"\pdv" else 2):
        arguments.append(layout.stream.argument(token))
    body, variables = (arguments[0], arguments[1:]) if len(arguments) > 1 else ([], arguments)
    if variables[0] and token.text not in (r"\dv", r"\pdv"):
        # These packages part several variables by commas, braces or nothing at all.
        names = [item for item in solid(layout.retaken(variables[0], style, token)) if item.kind != "scripts"]
        if len(names) != 1:
            raise fault(f"{token.text} is read with one variable only", token)
    order = retyped("2", token) if len(variables) == 2 else order
    power = [*retyped("^{", token), *order, *retyped("}", token)] if order else []
    below = [part for variable in variables for part in (*sign, *variable)] + power * (len(variables) == 1)
    parts = (layout.retaken([*sign, *power, *body], style, token), layout.retaken(below, style, token))
    items.append(Item("frac", token.text, token.start, max(token.end, layout.stream.ahead().start), parts))


def _stacked(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    r"""`\underset`, `\overset` and `\stackrel`: a caption on a relation, or else a script."""
    caption = layout.stream.argument(token)
    base = layout.filled(token, style, f"the second argument of {token.text}")
    end = layout.reached
    words = "".join(part.text for part in caption).strip()
    if all(item.kind in ("relation", "connective", "separator") for item in solid(base)):
        sign = solid(base)[-1]
        sign.start, sign.end, sign.note = token.start, end, words
        if sign.text == "=" and _DEFINING.fullmatch(re.sub(r"\\(tiny|scriptsize|rm|small|mbox)", "", words)):
            sign.text, sign.note = ":=", ""
        items += base
        return
    script = layout.retaken(caption, style, token)
    parts = (script, []) if token.text == r"\underset" else ([], script)
    base[0].start = token.start
    items += [*base, Item("scripts", token.text, token.start, end, parts)] if solid(script) else base
    layout.reached = end


def _arrow(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    layout.stream.optional(token)
    kind, name = _LONG_ARROWS[token.text]
    note = layout.stream.name(token)
    items.append(Item(kind, name, token.start, max(token.end, layout.stream.ahead().start), note=note))


def _negated(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    inner = layout.argument(token, style)
    if not inner or inner[0].kind != "relation":
        raise fault(r"\not must be followed by a relation", token)
    name = {"=": "!=", "in": "notin"}.get(inner[0].text, f"not {inner[0].text}")
    items += [Item("relation", name, token.start, inner[0].end), *inner[1:]]


def _delimiter(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    r"""What follows `\left`, `\right`, `\middle` or `\big`."""
    inner = solid(layout.argument(token, Style())) if layout.stream.peek().text or token.text not in v.SIZES else []
    if token.text in v.SIZES and (len(inner) != 1 or inner[0].text not in ("|", "‖", ".", "<", ">")):
        items += layout.widened(inner, token)
        return
    if len(inner) != 1 or inner[0].kind not in ("open", "close", "bar", "separator", "relation", "product"):
        raise fault(f"{token.text} must be followed by a bracket", token)
    item = layout.widened(inner, token)[0]
    if item.kind == "relation" and item.text in ("<", ">"):
        item.kind, item.text = ("open", "⟨") if item.text == "<" else ("close", "⟩")
    if item.kind == "bar" and (token.text == r"\middle" or token.text.endswith("m")):
        item.note = r"\mid"
    if item.text == ".":
        item.kind, item.text = "space", ""
    if token.text == r"\left":
        layout.lefts.append(item)
    elif token.text == r"\right" and layout.lefts:
        _pair(layout.lefts.pop(), item, layout.stream.peek().text in ("_", "^"))
    items.append(item)


def _row(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    if layout.stream.ahead().text == "*":
        layout.stream.raw()
    if _LENGTH.match(_coming(layout, 1)) and layout.stream.ahead().text == "[":
        layout.stream.optional(token)
    items.append(Item("row", "", token.start, token.end))


def _coming(layout: Layout, skipped: int) -> str:
    return "".join(layout.stream.ahead(count).text for count in range(skipped, skipped + 12))


def _intertext(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    layout.stream.argument(token)
    end = max(token.end, layout.stream.ahead().start)
    gap = Item("row", "", token.start, token.start)
    items += [gap, Item("text", "", token.start, end, note="remark"), gap]


def _rotated(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    r"""`\models` on its side is a usual way to draw the sign of independence."""
    layout.stream.optional(token)
    angle, sign = layout.stream.name(token), layout.stream.name(token)
    if angle != "90" or not re.search(r"\\(?:models|vDash)\b", sign):
        raise fault("a rotated sign cannot be read", token)
    items.append(Item("relation", "perp", token.start, max(token.end, layout.stream.ahead().start)))


def _citation(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    layout.stream.argument(token)
    items.append(Item("text", "", token.start, max(token.end, layout.stream.ahead().start), note="remark"))


def _space(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    width: float = v.SPACES.get(token.text, 0)
    if token.text in (r"\hspace", r"\mspace"):
        layout.stream.accept("*")
        length = _LENGTH.match(layout.stream.name(token))
    elif length := None if width else _LENGTH.match(_coming(layout, 0)):
        for _ in length[0]:
            layout.stream.raw()
    if length and not length[1] and length[2].strip("."):
        width = float(length[2]) * _EIGHTEENTHS[length[3]]
    if items and items[-1].kind in ("space", "quad") and items[-1].text:
        width += float(items.pop().text)
    if width:
        # A space between words joins them into one name; a thin one parts a name from its argument.
        font = style.font if width >= 6 else ""
        items.append(Item("quad" if width >= 12 else "space", str(width), token.start, token.end, font=font))


def _hidden(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    layout.stream.accept("*")
    layout.stream.optional(token)
    layout.stream.argument(token)


def _numbered(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    r"""All that follows `\eqno` is the display's number."""
    while layout.stream.ahead().text not in ("", r"\end"):
        layout.stream.raw()


def _transparent(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    if token.text in v.CLASSES and layout.stream.follows(r"\bgroup"):
        return
    if token.text in v.TRANSPARENT_AFTER_ARGUMENT:
        _hidden(layout, token, style, items)
    elif token.text in (r"\smash", r"\smashoperator", r"\bbox", r"\underbracket", r"\overbracket"):
        layout.stream.optional(token)
    inner = layout.argument(token, style)
    while token.text in v.BRACES and layout.stream.peek().text in ("_", "^"):
        script = layout.stream.next()
        if script.text != ("_" if "under" in token.text else "^"):
            layout.stream.push([script])
            break
        if layout.stream.peek().text in v.TEXT_BOXES | v.FONTS:
            layout.stream.next()
        layout.stream.argument(script)
        layout.reached = max(layout.reached, layout.stream.ahead().start)
    items += layout.widened(inner, token)


def _rows(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    items += layout.argument(token, style) if token.text == r"\substack" else [Item("row", "", token.start, token.end)]


def _reference(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    if layout.stream.peek().text != "{":
        raise fault(f"unknown command {token.text}", token, "unknown-command")
    entry = layout.stream.name(token)
    layout.reached = max(token.end, layout.stream.ahead().start)
    parts = [layout.filled(token, style, f"the argument of {token.text}")] if v.REFERENCES[token.text] else []
    items.append(Item("reference", token.text[1:], token.start, layout.reached, parts, note=entry))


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


_HANDLERS: dict[str, Handler] = {
    command: handler
    for commands, handler in (
        (("{",), _group),
        (("^", "_", "'", r"\prime"), _scripts),
        (v.FONTS, _font),
        (v.TEXT_BOXES, _text),
        ((r"\operatorname", r"\operatornamewithlimits"), _operator_name),
        (v.ACCENTS, _accent),
        (v.FRACTIONS | v.BINOMIALS, _fraction),
        ((r"\sqrt", "√"), _root),
        ((r"\dv", r"\odv", *_PARTIALS), _derivative),
        ((r"\underset", r"\overset", r"\stackrel"), _stacked),
        (_LONG_ARROWS, _arrow),
        ((r"\not",), _negated),
        ((r"\left", r"\right", r"\middle", *v.SIZES), _delimiter),
        ((r"\begin",), environment),
        ((r"\bordermatrix", r"\kbordermatrix"), bordered),
        (v.ROW_ENDS, _row),
        ((r"\intertext", r"\shortintertext"), _intertext),
        ((*v.CITATIONS, r"\textcircled"), _citation),
        ((r"\rotatebox",), _rotated),
        ((*v.SPACES, r"\hspace", r"\mspace", r"\kern", r"\mkern", r"\hskip", r"\mskip"), _space),
        (v.INVISIBLE_WITH_ARGUMENT, _hidden),
        ((r"\eqno", r"\leqno"), _numbered),
        ((*v.TRANSPARENT, *v.TRANSPARENT_AFTER_ARGUMENT, *v.BRACES, r"\bbox"), _transparent),
        ((r"\substack", r"\atop"), _rows),
        (v.REFERENCES, _reference),
    )
    for command in commands
}
