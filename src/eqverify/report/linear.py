"""LaTeX as one line of Unicode, for the terminal. It only lays out, and accepts anything: what it does not know, it
leaves as written."""

from __future__ import annotations

import re

from . import glyphs
from .typeset import unquoted

_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[a-zA-Z]+\*?|\\.|.", re.DOTALL)
_WORDS = {"text", "textrm", "textbf", "textit", "texttt", "mbox"}
_PLAIN = {"mathrm", "mathit", "mathsf", "mathtt", "mathop", "mathbin", "mathrel", "mathord", "boxed"}
_SILENT = re.compile(r"[bB]igg?[lrm]?|left|right|middle|(display|text|script)style|(no)?limits|nonumber|notag|rm|bf|!")
_NAMED = re.compile(r"(arc)?(sin|cos|tan|cot|sec|csc)h?|exp|log|ln|max|min|det|lim|sup|inf|arg")
_FENCES = {"pmatrix": "[]", "bmatrix": "[]", "vmatrix": "||", "matrix": "[]", "array": "[]", "cases": "{}"}
_ENCLOSED = re.compile(
    rf"(√?\((?:[^()]|\([^()]*\))*\)|‖[^‖]*‖|\|[^|]*\||√.)[{''.join(glyphs.SUPERSCRIPTS.values())}₁₂]*"
)
_GAP = "\x01"
"""After an operator's name: a space, unless a script or a bracket follows."""


def _loose(text: str, marks: str) -> bool:
    """Does one of these characters stand outside all brackets?"""
    depth = 0
    bar = ""
    for character in text.removeprefix("−"):
        if character in "‖|" and bar in ("", character):
            bar = "" if bar else character
        depth += (character in "([{⌊⌈⟨") - (character in ")]}⌋⌉⟩")
        if not depth and not bar and character in marks:
            return True
    return False


def _single(text: str) -> bool:
    letters = [c for c in text if c not in glyphs.ACCENTS.values() and c not in glyphs.SUBSCRIPTS.values()]
    return len([c for c in letters if c not in glyphs.SUPERSCRIPTS.values()]) <= 1 or text.isdecimal()


def _script(mark: str, text: str) -> str:
    table = glyphs.SUPERSCRIPTS if mark == "^" else glyphs.SUBSCRIPTS
    tight = re.sub(r" ?([-+−=×,]) ?", r"\1", text)
    if all(character in table for character in tight):
        return "".join(table[character] for character in tight)
    enclosed = tight[0] in "([" and not _loose(tight[:-1], ")]") and tight[-1] in ")]"
    return mark + (tight if enclosed or len(tight) == 1 else f"({tight})") + " " * (len(tight) == 1)


class _Layout:
    def __init__(self, latex: str) -> None:
        self.tokens: list[str] = _TOKEN.findall(latex)[::-1]

    def run(self, *stops: str) -> str:
        parts: list[str] = []
        while self.tokens and not self.tokens[-1].startswith(stops):
            token = self.tokens.pop()
            if token in ("^", "_") and parts:
                gap = _GAP * parts[-1].endswith(_GAP)
                base = parts.pop().rstrip(_GAP + " ")
                base = f"({base.strip()})" if _loose(base.strip(), "/") and not gap else base
                parts.append(base + _script(token, self.argument()) + gap)
            elif token in ("+", "-", "−"):
                unary = not parts or parts[-1].rstrip()[-1:] in "([{,;=<>≤≥≈←→·×&"
                sign = "+" if token == "+" else "−"
                parts.append(sign if unary else f" {sign} ")
            elif text := self.token(token):
                parts.append(text)
        return "".join(parts)

    def argument(self) -> str:
        while self.tokens and self.tokens[-1].isspace():
            self.tokens.pop()
        return self.token(self.tokens.pop()).strip(" " + _GAP) if self.tokens else ""

    def until(self, stop: str) -> str:
        text = self.run(stop)
        del self.tokens[-1:]
        return text

    def verbatim(self) -> str:
        """The next braced group, as text."""
        parts: list[str] = []
        depth = 0
        while self.tokens:
            token = self.tokens.pop()
            depth += (token == "{") - (token == "}")
            parts += [] if token in "{}$" else [token[1:] if len(token) == 2 else token]
            if not depth and not token.isspace():
                break
        return "".join(parts)

    def token(self, token: str) -> str:
        if token == "{":
            return self.until("}")
        if token.startswith("\\begin"):
            return self.environment(token.partition("{")[2][:-1])
        if token.startswith("\\") and len(token) > 1:
            return self.command(token[1:].removesuffix("*") or "*")
        if token in "=<>":
            return f" {token} "
        return "" if token.isspace() or token == "$" else {",": ", ", "'": "′", "&": " ", "~": " "}.get(token, token)

    def environment(self, name: str) -> str:
        if name == "array":
            self.verbatim()
        rows: list[list[str]] = [[]]
        while self.tokens:
            rows[-1].append(self.run("&", "\\\\", "\\end").strip(" ,"))
            stop = self.tokens.pop() if self.tokens else "\\end"
            if stop.startswith("\\end"):
                break
            rows += [[]] if stop == "\\\\" else []
        lines = [(", " if name.endswith(("matrix", "array")) else " ").join(row) for row in rows if any(row)]
        fences = _FENCES.get(name, "")
        return fences[:1] + re.sub(r"; +(?==)", " ", "; ".join(lines)) + fences[1:]

    def command(self, name: str) -> str:
        if name in ("frac", "dfrac", "tfrac", "cfrac"):
            top, bottom = self.argument(), self.argument()
            top = f"({top})" if _loose(top, "+−/" + _GAP) else top
            simple = _single(bottom.removeprefix("∂").removeprefix("d" * top.startswith("d")))
            closed = _ENCLOSED.fullmatch(bottom)
            return f" {top}/{bottom if simple or closed else f'({bottom})'} "
        if name == "sqrt":
            degree = _script("^", self.tokens.pop()[1:] + self.until("]")) if self.tokens[-1:] == ["["] else ""
            inside = self.argument()
            return degree + (f"√{inside} " if len(inside) == 1 or inside.isdecimal() else f"√({inside})")
        if name in ("binom", "dbinom", "tbinom"):
            return f"C({self.argument()}, {self.argument()})"
        if name in ("underset", "overset", "stackrel"):
            note, base = self.argument(), self.argument()
            return f" {base}{_script('_' if name == 'underset' else '^', note)} "
        if name in glyphs.FONTS:
            return "".join(glyphs.styled(character, glyphs.FONTS[name]) for character in self.argument())
        if name in glyphs.ACCENTS:
            base = self.argument()
            return base[:1] + glyphs.ACCENTS[name] + base[1:]
        if name in _WORDS:
            return self.verbatim()
        if name in ("label", "tag"):
            return self.verbatim()[:0]
        if name in _PLAIN or name == "substack":
            return self.argument()
        if name == "operatorname" or name in glyphs.OPERATORS or _NAMED.fullmatch(name):
            return f" {self.argument() if name == 'operatorname' else glyphs.OPERATORS.get(name, name)}{_GAP}"
        if _SILENT.fullmatch(name):
            if name in ("left", "right") and self.tokens[-1:] == ["."]:
                self.tokens.pop()
            return ""
        if name in glyphs.RELATIONS:
            return f" {glyphs.RELATIONS[name]} "
        if name in ("\\", "atop"):
            return "; "
        if name in (",", ";", ":", " ", "quad", "qquad"):
            return " "
        return glyphs.SYMBOLS.get(name) or (f"\\{name} " if name.isalpha() else name)


def linear(latex: str) -> str:
    try:
        text = _Layout(unquoted(latex).replace(_GAP, "")).run()
    except RecursionError:
        return latex
    text = re.sub(f"(?<=[a-zA-Z]){_GAP}(?=[(\\[])", "", text).replace(_GAP, " ")
    text = re.sub(r"(?<=[(\[⌊⌈]) +| +(?=[)\],;⌋⌉])", "", re.sub(" +", " ", text))
    return re.sub(r"(^|[=(\[,] ?)− ", r"\1−", text.strip()).replace(": =", " :=")
