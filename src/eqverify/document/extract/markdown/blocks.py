"""The blocks of a page, as CommonMark has them, with their offsets."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from ....record import record

_LONG = 1000
"""The middle of a longer line has no bearing on the blocks."""
_DEEPEST = 20
_INDENTS_ITS_TEXT = re.compile(r"[ \t>]*(?:\[\^[\w-]+\]:|:|\(?(?:[a-zA-Z]|[ivx]+|@\w*|#)[.)])[ \t]")
"""What an indented block goes on with in other dialects: a footnote, a term, a lettered item."""
_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?|===)[ \t]+[\w\"]")


def _admonition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The rule for an admonition or a tab of MkDocs or Documenter, whose blocks are indented under its first line."""
    if not _ADMONITION.match(state.src, state.bMarks[line] + state.tShift[line]):
        return False
    outer, state.blkIndent, state.line = state.blkIndent, state.sCount[line] + 4, line + 1
    state.push("admonition_open", "div", 1)
    state.md.block.tokenize(state, line + 1, end)
    state.push("admonition_close", "div", -1)
    state.blkIndent = outer
    return True


_PARSER = MarkdownIt("commonmark", {"maxNesting": 100})
_PARSER.block.ruler.before("fence", "admonition", _admonition)


@record
class Leaf:
    kind: Literal["text", "html", "item", "heading", "code", "fence"]
    start: int
    end: int
    """Both are at the start of a line."""
    text: str = ""
    """A heading's title, or the lines of code without their margin."""
    level: int = 0
    info: str = ""
    inside: tuple[int, int] = (0, 0)
    """Where the lines between a fence's marks start and end."""

    @property
    def is_closed(self) -> bool:
        return self.inside[1] < self.end


class Blocks:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._starts = [min(at, len(text)) for at in accumulate((len(line) + 1 for line in self._lines), initial=0)]

    def after(self, line: int) -> list[Leaf]:
        """The leaves of the page from this line on, counted from 0."""
        return list(self._leaves(self._lines[line:], line, 0))

    def within(self, content: str, line: int) -> list[Leaf]:
        """The leaves of a fence's own lines, the first of which is this line of the page."""
        return list(self._leaves(content.split("\n"), line, 0))

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._lines)) - 1

    def _leaves(self, lines: list[str], first: int, depth: int) -> Iterator[Leaf]:
        short = "\n".join(line if len(line) < 2 * _LONG else line[:_LONG] + line[-_LONG:] for line in lines)
        tokens: list[Token] = []
        _PARSER.block.parse(short, _PARSER, {}, tokens)
        paragraph = 0
        for token, following in pairwise([*tokens, Token("", "", 0)]):
            if not token.map:
                continue
            low, high = token.map
            start, end = self._starts[first + low], self._starts[first + high]
            if token.type == "code_block" and depth < _DEEPEST and _goes_on(lines[paragraph:low]):
                yield from self._leaves(token.content.split("\n"), first + low, depth + 1)
            elif token.type == "code_block":
                yield Leaf("code", start, end, token.content)
            elif token.type == "fence":
                count = token.content.count("\n") + (token.content[-1:] not in ("", "\n"))
                inside = self._starts[first + low + 1], self._starts[first + low + 1 + count]
                yield Leaf("fence", start, end, token.content, info=token.info.strip(), inside=inside)
            elif token.type == "heading_open":
                yield Leaf("heading", start, end, following.content, int(token.tag[1]))
            elif token.type == "list_item_open":
                yield Leaf("item", start, start)
            elif token.type == "html_block" and "markdown=" not in token.content:
                yield Leaf("html", start, end)
            elif token.type in ("paragraph_open", "html_block"):
                yield Leaf("text", start, end)
            if token.type != "inline":
                paragraph = low if token.type == "paragraph_open" else high if token.nesting == 0 else low


def _goes_on(lines: list[str]) -> bool:
    """Whether the paragraph before an indented block makes it text."""
    return any(_INDENTS_ITS_TEXT.match(line) for line in lines)
