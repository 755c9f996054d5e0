r"""What stands between `\begin` and `\end` inside a formula."""

from __future__ import annotations

from . import vocabulary as v
from .items import Item, solid, split
from .layout import Layout, Style
from .limits import fault
from .stream import supplied
from .tokens import Token


def environment(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    stream = layout.stream
    written = stream.name(token)
    name = written.removesuffix("*")
    opening = token._replace(end=max(token.end, stream.ahead().start))
    if name not in v.ENVIRONMENTS:
        if not {"\\" + written, rf"\end{written}"} <= stream.table.defined.keys():
            raise fault(f"unknown environment {written}", opening, "unknown-command")
        body, end = stream.environment(written, opening)
        stream.push([*supplied(opening, "\\" + written), *body, *supplied(end, rf"\end{written}")])
        return
    if name == "empheq" or (stream.ahead(2).text == "]" and stream.ahead(1).text in "tbclr"):
        stream.optional(token)
    if name == "BMAT":
        for _ in ("columns", "rows"):
            stream.argument(token)
    if name in v.NUMBERED_CASES:
        items += layout.argument(token, style)
    if name in v.NUMBERED_CASES or (name in v.CASES and written != name):
        body, end = stream.environment(written, opening)
        stream.push([*_with_text_column(body), end, *supplied(end, "{", *written, "}")])
    start = stream.ahead().start if name in v.NUMBERED_CASES else token.start
    columns = stream.name(token) if name in v.WITH_COLUMNS and stream.peek().text == "{" else ""
    line = layout.line(style, opening, r"\end")
    closing = Token(r"\end", layout.reached - len(r"\end"), layout.reached)
    if (ended := stream.name(closing)) != written:
        raise fault(rf"\begin{{{written}}} is ended by \end{{{ended}}}", opening, "unclosed-bracket")
    layout.reached = max(layout.reached, stream.ahead().start)
    kind = "cases" if name in v.NUMBERED_CASES else name
    items.append(Item("table", kind, start, layout.reached, (line,), note=columns))


def bordered(layout: Layout, token: Token, style: Style, items: list[Item]) -> None:
    r"""The first row and the first column of a `\bordermatrix` are captions."""
    rows = split(layout.argument(token, style), lambda item: item.kind == "row")[0]
    line: list[Item] = []
    for row in filter(solid, rows[1:]):
        caption = split(row, lambda item: item.kind == "&")[0][0]
        line += [*row[len(caption) + 1 :], Item("row", "", row[-1].end, row[-1].end)]
    items.append(Item("table", "pmatrix", token.start, layout.reached, (line,)))


def _with_text_column(body: list[Token]) -> list[Token]:
    """The rows of cases whose conditions are set as text, with each condition in a text box."""
    found: list[Token] = []
    level, boxed = 0, False
    for token in body:
        level += (token.text in ("{", r"\begin")) - (token.text in ("}", r"\end"))
        if boxed and not level and token.text in v.ROW_ENDS:
            found += supplied(found[-1], "}")
            boxed = False
        found.append(token)
        if token.text == "&" and not level and not boxed:
            found += supplied(token, r"\text", "{")
            boxed = True
    return found + (supplied(found[-1], "}") if boxed else [])
