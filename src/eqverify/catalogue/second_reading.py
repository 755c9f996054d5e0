"""A second opinion on the scalar sides, from a parser that shares no code with ours.

latex2sympy2-extended reads plain algebra well and decorated symbols badly. So each symbol of the source text is
swapped for a plain letter, and a side with anything else that it is known to misread is left alone.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.terms import Term
from ..latex.characters import SUBSCRIPTS, SUPERSCRIPTS, as_latex, lowered
from .names import Vocabulary, head, plain, visible
from .plain_algebra import plain_tokens

_LETTERS = "abcfghjklmnpqrstuvwxyz"
"""Not d, e or i, which that parser takes for a differential and two constants."""
_PASTED = re.compile(rf"(?P<raised>[{SUPERSCRIPTS}]+)|(?P<sunken>[{SUBSCRIPTS}]+)|[^\x00-\x7f]")
_SPELLING = {"dfrac": r"\frac", "cfrac": r"\frac", "tfrac": r"\frac", "log": r"\ln", "times": r"\cdot"}
_SCALAR = t.Num | t.Const | t.Var | t.Named | t.Entry | t.Add | t.Neg | t.Mul | t.Div | t.Pow | t.Apply


def suits(term: Term) -> bool:
    """Whether a side is scalar algebra, and more than one symbol or number."""
    if head(term) or isinstance(term, t.Num | t.Entry):
        return False
    parts = list(visible(term))
    arrays = {part.array for part in parts if isinstance(part, t.Entry) and head(part.array)}
    calls = any(isinstance(head(part), t.Call) for part in parts)
    return not calls and all(isinstance(part, _SCALAR) and (part in arrays or not shape_of(part)) for part in parts)


def _typed(pasted: re.Match[str]) -> str:
    """Unicode as LaTeX. A letter after a command would run into its name."""
    if pasted.lastgroup:
        return f"{'^' if pasted['raised'] else '_'}{{{lowered(pasted[0])}}}"
    latex = as_latex(pasted[0]) or pasted[0]
    return latex + " " * (latex[0] == "\\" and pasted.string[pasted.end() : pasted.end() + 1].isalpha())


def lettered(latex: str, vocabulary: Vocabulary) -> tuple[str, dict[str, str]] | None:
    """The side in plain letters, and the name that each stands for. None if it holds more than plain algebra."""
    words = [name for name in vocabulary.known() if name.isalpha() and name.isupper() and len(name) > 1]
    tokens = plain_tokens(_PASTED.sub(_typed, latex), reversed(words))
    if tokens is None:
        return None
    letters: dict[str, str] = {}
    pieces: list[str] = []
    for found in tokens:
        if found["base"]:
            upper = re.findall(r"\^\{\((\w)\)\}", found["marks"])
            lower = re.sub(r"\^\{\(\w\)\}", "", found[0][len(found["base"]) :])
            if re.search(r"[-+]", lower):
                return None
            name = "_".join(filter(None, (plain(found["base"]), *upper, plain(lower))))
            name = name if name in vocabulary.uses else {"e": "E", "i": "I"}.get(name, name)
            if name not in letters and len(letters) == len(_LETTERS):
                return None
            piece = letters.setdefault(name, _LETTERS[len(letters) % len(_LETTERS)])
        elif found["command"]:
            piece = _SPELLING.get(found["command"], found[0])
        else:
            piece = {"[": "(", "]": ")"}.get(found["sign"], found["sign"]) if "\\sqrt[" not in latex else found["sign"]
        if piece in (None, r"\left", r"\right"):
            continue
        if piece == "_2":
            pieces[-1:] = [r"\log_2" if pieces[-1:] == [r"\ln"] else "".join(pieces[-1:]) + piece]
            continue
        # After a letter, a bracket would be taken for a call; here it multiplies.
        if piece == "(" and pieces and (pieces[-1] in letters.values() or pieces[-1][-1] == ")"):
            pieces.append(r"\cdot")
        pieces.append(piece)
    return " ".join(pieces), {letter: name for name, letter in letters.items()}


@lru_cache(maxsize=256)
def second_reading(latex: str) -> str | None:
    """The other parser's reading, as a SymPy form; None if it has none."""
    from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy  # slow to import

    settings = ConversionConfig(lowercase_symbols=False, interpret_as_mixed_fractions=False)
    try:
        # After a relation, its grammar need not scan the whole side to rule out a set, which halves its work.
        return str(latex2sympy(f"0 < {latex}", normalization_config=None, conversion_config=settings).rhs)
    except Exception:  # it reports a failure to parse as a bare Exception
        return None
