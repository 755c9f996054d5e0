"""LaTeX made fit for the typesetters of the web, which are stricter than TeX, and the marking of a step's change."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_BARE_SCRIPT = re.compile(
    rf"(?<!\\)([_^])\s*(\\(?:boldsymbol|bm|math[a-z]+|text|hat|bar|tilde)\s*(?:{_GROUP}|\\[a-zA-Z]+))"
)
_QUOTATION = re.compile(r"\\(rhs|side|holds|objective|constraints|eq|after)\s*\{([^{}]*)\}")
TEXT = re.compile(r"\\text\s*\{[^{}$]*\}")
_NUMBERING = re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b|(?<!\\)%[^\n]*")
_DISPLAYS = re.compile(r"(\\(?:begin|end))\s*\{(align|split|eqnarray|flalign|gather|multline|equation)\*?\}")
_TOKEN = re.compile(
    r"\\(?:left|right)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)|\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+\*?|\\?.", re.S
)


def _depth(token: str) -> int:
    return bool(re.match(r"\{|\\left\b|\\begin\{", token)) - bool(re.match(r"\}|\\right\b|\\end\{", token))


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
    if any(chunk in ("&", "\\\\") for chunk in _chunks(latex)):
        return rf"\begin{{aligned}} {latex} \end{{aligned}}"
    return latex


_STANDARD = {"bm": r"\boldsymbol", "mathbbm": r"\mathbb", "mbox": r"\text"}


def _chunks(latex: str) -> list[str]:
    """The pieces that can be wrapped one by one: each with its arguments, scripts and primes."""
    chunks: list[str] = []
    depth = 0
    attached = False
    for token in _TOKEN.findall(latex):
        argument = token == "{" and bool(chunks) and re.search(r"(\\[a-zA-Z]+\*?|[}\]])$", chunks[-1][-30:])
        index = token == "[" and chunks[-1:] == [r"\sqrt"]
        if chunks and (depth > 0 or attached or argument or index or token in ("^", "_", "'", " ", r"\limits")):
            chunks[-1] += token
        else:
            chunks.append(token)
        depth += _depth(token)
        in_index = chunks[-1].startswith(r"\sqrt[") and "]" not in chunks[-1]
        attached = in_index or token in ("^", "_") or (attached and token == " ")
    return [chunk.strip() if chunk.strip() in ("&", "\\\\") else chunk for chunk in chunks]


def marked(old: str, new: str) -> str:
    """`new`, with what differs from `old` inside `\\htmlClass{changed}`."""
    before, after = _chunks(old), _chunks(new)
    matcher = SequenceMatcher(None, [chunk.strip() for chunk in before], [chunk.strip() for chunk in after], False)
    runs: list[tuple[bool, str]] = []
    for kind, _, _, start, end in matcher.get_opcodes():
        # A lone bracket or sign that happens to match does not split a change in two.
        changed = kind != "equal" or (end - start < 3 and start > 0 and end < len(after))
        text = "".join(after[start:end])
        if runs and runs[-1][0] == changed:
            text = runs.pop()[1] + text
        runs.append((changed, text))
    return "".join(rf"\htmlClass{{changed}}{{{text}}}" if changed and text else text for changed, text in runs)
