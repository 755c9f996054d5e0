"""LaTeX made fit for the typesetters of the web, which are stricter than TeX."""

from __future__ import annotations

import re

from .structure import parse

_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_BARE_SCRIPT = re.compile(
    rf"(?<!\\)([_^])\s*(\\(?:boldsymbol|bm|math[a-z]+|text|hat|bar|tilde)\s*(?:{_GROUP}|\\[a-zA-Z]+))"
)
_QUOTATION = re.compile(r"\\(rhs|side|holds|objective|constraints|eq|after)\s*\{([^{}]*)\}")
TEXT = re.compile(r"\\text\s*\{[^{}$]*\}")
_NUMBERING = re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b|(?<!\\)%[^\n]*")
_DISPLAYS = re.compile(r"(\\(?:begin|end))\s*\{(align|split|eqnarray|flalign|gather|multline|equation)\*?\}")
_STANDARD = {"bm": r"\boldsymbol", "mathbbm": r"\mathbb", "mbox": r"\text"}


def unquoted(latex: str) -> str:
    """A catalogue's quotations of its entries, in words."""

    def words(found: re.Match[str]) -> str:
        part = {"rhs": "right side of", "holds": "statement of", "eq": "in", "after": "after"}.get(found[1])
        return rf"[\text{{{part or found[1] + ' of'} {found[2]}}}]"

    return _QUOTATION.sub(words, latex)


def portable(latex: str) -> str:
    latex = _NUMBERING.sub("", unquoted(latex)).strip()
    if delimited := re.fullmatch(r"\$\$?(.*?)\$?\$|\\[(\[](.*)\\[)\]]", latex, re.DOTALL):
        latex = delimited[1] or delimited[2] or ""
    latex = _BARE_SCRIPT.sub(r"\1{\2}", latex)
    latex = TEXT.sub(lambda text: re.sub(r"(?<!\\)([_&#])", r"\\\1", text[0]), latex)
    latex = _DISPLAYS.sub(r"\1{aligned}", latex)
    latex = re.sub(r"\\(bm|mathbbm|mbox)(?![a-zA-Z])", lambda old: _STANDARD[old[1]], latex)
    if any(atom.head in ("&", "\\\\") for atom in parse(latex).atoms):
        return rf"\begin{{aligned}} {latex} \end{{aligned}}"
    return latex
