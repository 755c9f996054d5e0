"""Undoing what authors type to get a formula past a Markdown or HTML processor. Every offset is kept."""

from __future__ import annotations

import re

_ENTITIES = {
    "&lt;": "<",
    "&gt;": ">",
    "&amp;": "&",
    "&nbsp;": "~",
    "&#124;": "|",
    "<br>": "",
    "<br/>": "",
    "<br />": "",
}
_ENTITY = re.compile("|".join(map(re.escape, _ENTITIES)))
_CDATA = re.compile(r"%? ?<!\[CDATA\[|%? ?\]\]>")
_BACKSLASHES = re.compile(r"\\+")
_ESCAPE = re.compile(r"\\(?:text\w*|mathrm|operatorname)\{[^{}]*\}|\\\\|\\([*^<>+]|_(?![a-zA-Z]{2}))")
_COMMENT = re.compile(r"\\.|(%[^\n]*(?=\n))")
_QUOTE = re.compile(r"(?<=\n)(?:[ \t]*>)+")


def unescaped(latex: str, quoted: bool = False) -> str:
    """`quoted` says that the formula stands in a block quotation, whose later lines start with `>`."""
    if quoted:
        latex = _QUOTE.sub(lambda match: " " * len(match[0]), latex)
    latex = _CDATA.sub(lambda match: " " * len(match[0]), latex)
    latex = _ENTITY.sub(lambda match: _ENTITIES[match[0]].ljust(len(match[0])), latex)
    runs = [len(run) for run in _BACKSLASHES.findall(latex)]
    if runs and all(run % 2 == 0 for run in runs) and re.search(r"\\\\[a-zA-Z]{3}", latex):
        return _BACKSLASHES.sub(lambda match: match[0][::2].rjust(len(match[0])), latex)
    if re.search(r"(?<!\\)\\\\[}|]|\\left\\\\\{", latex):
        latex = re.sub(r"(?<!\\)\\\\([{}|,;])", r" \\\1", latex)
    latex = re.sub(r"(?<!\\)\\\\\\(?=\s)", r"\\\\ ", latex)
    return _ESCAPE.sub(lambda match: f" {match[1]}" if match[1] else match[0], latex)


def uncommented(latex: str) -> str:
    """A percent sign hides the rest of its line. In the last line, the parser says whether it is a percentage."""
    return _COMMENT.sub(lambda match: " " * len(match[0]) if match[1] else match[0], latex) if "%" in latex else latex
