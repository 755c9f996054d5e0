r"""The inside of `\text{...}`: prose, with mathematics between dollars."""

from __future__ import annotations

from . import vocabulary as v
from .expansion import Expander
from .items import Item
from .limits import fault
from .syntax import Font
from .tokens import Token

Mathematics = tuple[Font, list[Token]]

_END = "\\end of box"
_ESCAPED = {"\\" + sign: sign for sign in "_%&#${}"}
_SILENT = v.ORNAMENTS | frozenset(
    {"{", "}", *v.INVISIBLE, *v.TEXT_BOXES, *v.FONT_SWITCHES, *v.FONTS, *(f"\\{a}" for a in "'`\"^~")}
)


def read_text(stream: Expander, tokens: list[Token], font: Font) -> list[Item | Mathematics]:
    """Runs of prose as items, and the tokens that must be laid out as mathematics, in order."""
    pieces: list[Item | Mathematics] = []
    run: list[Token] = []
    stream.push([*tokens, Token(_END, stream.end.start, stream.end.end)])
    stream.in_formula = False
    while (token := stream.next()).text not in (_END, ""):
        text = token.text
        if text in ("$", r"\(", r"\ensuremath"):
            inside = stream.argument(token) if text == r"\ensuremath" else _until(stream, token)
            pieces += [*_prose(run, font), ("bm" if font == "bm" else "", inside)]
            run = []
        elif text in v.LETTERS:
            pieces += [*_prose(run, font), (font, [token])]
            run = []
        elif text in v.CITATIONS or text in v.INVISIBLE_WITH_ARGUMENT or text in (r"\textcolor", r"\hspace"):
            stream.accept("*")
            stream.optional(token)
            stream.argument(token)
        elif text in v.SPACES or text in v.ROW_ENDS:
            run.append(token._replace(text=" "))
        elif text in v.TEXT_BOXES or text in v.FONT_SWITCHES or text in v.FONTS:
            chosen = (v.TEXT_BOXES | v.FONT_SWITCHES | v.FONTS)[text]
            font = chosen if chosen in ("bf", "bm") else font
        elif text.startswith("\\") and text not in (*_ESCAPED, *_SILENT, *v.KNOWN_COMMANDS):
            raise fault(f"unknown command {text}", token, "unknown-command")
        elif text not in _SILENT:
            run.append(token)
    stream.in_formula = True
    return pieces + _prose(run, font)


def _until(stream: Expander, opening: Token) -> list[Token]:
    tokens = stream.until(("$" if opening.text == "$" else r"\)",), opening)
    if any(token.text == _END for token in tokens):
        raise fault(f"this {opening.text} is never closed", opening, "unclosed-bracket")
    return tokens


def _prose(run: list[Token], font: Font) -> list[Item | Mathematics]:
    if not run:
        return []
    text = "".join(_ESCAPED.get(token.text, token.text) for token in run)
    core = text.strip()
    start, end = run[0].start, run[-1].end
    if not core:
        return [Item("quad" if len(text) > 1 else "space", "6", start, end)]
    one_letter = len(core) == 1 and core.isalpha() and (core == text or core not in "aAI")
    bold_letters = font in ("bf", "bm") and len(text) == 2 and text.isalpha() and text not in ("if", "or")
    one_sign = not any(sign.isalpha() for sign in core) and set(core) <= set("0123456789.,;:+-=<>/|%! ⫫×−·≤≥≈")
    if one_letter or bold_letters or one_sign:
        return [(font if not one_sign or font != "rm" else "", run)]
    return [Item("text", text, start, end)]
