"""Breaking a long formula into rows, by a rough measure of how wide TeX sets it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..record import record

_TOKEN = re.compile(r"\\begin\{[a-z*]+\}|\\end\{[a-z*]+\}|\\[A-Za-z]+\*?|\\.|\s+|.", re.DOTALL)
_RELATIONS = frozenset(("=", "<", ">", r"\le", r"\ge", r"\neq", r"\succeq", r"\preceq", r"\succ", r"\prec", r"\lor"))
_OPERATORS = frozenset(("+", "-", r"\odot", r"\otimes", r"\cdot"))
_GAPS = frozenset((r"\quad", r"\;"))
_LARGE = frozenset((r"\sum", r"\prod", r"\min", r"\max", r"\lim", r"\operatorname*"))
_WORDS = frozenset("log exp tanh sinh cosh sin cos tan det min max lim arctan".split())  # noqa: SIM905
_FONTS = re.compile(r"\\(math[a-z]+|boldsymbol|text|operatorname\*?|hat|bar|tilde|substack|vec|widehat|overline)")
_FRACTIONS = (r"\frac", r"\dfrac", r"\binom")
_SCRIPT = 0.76


@record
class Atom:
    """What cannot be broken: a symbol or a bracket with its scripts, a fraction, a matrix."""

    text: str
    head: str
    width: float
    """In ems."""
    opens: int = 0
    """1 for an opening bracket, and −1 for a closing one."""


def _argument(tokens: list[str]) -> str:
    """The next group or token, taken off the end of `tokens`."""
    while tokens and tokens[-1].isspace():
        tokens.pop()
    text = tokens.pop() if tokens else ""
    depth = int(text == "{" or text.startswith(r"\begin"))
    while depth and tokens:
        token = tokens.pop()
        depth += (token == "{" or token.startswith(r"\begin")) - (token == "}" or token.startswith(r"\end"))
        text += token
    return text


def _nucleus(tokens: list[str]) -> Atom:
    head = _argument(tokens)
    if head.startswith("{"):
        return Atom(head, "", width(head[1:-1]))
    if head.startswith(r"\begin"):
        rows = re.sub(r"^\\begin\{[a-z*]+\}|\\end\{[a-z*]+\}$", "", head).split("\\\\")
        return Atom(head, "", 2 + max(width(row) + row.count("&") for row in rows))
    if head in (r"\left", r"\right"):
        return Atom(head + _argument(tokens), head, 0.8, 1 if head == r"\left" else -1)
    if head in _FRACTIONS or head == r"\sqrt" or _FONTS.fullmatch(head):
        if head == r"\sqrt" and tokens[-1:] == ["["]:
            head += "".join(iter(tokens.pop, "]")) + "]"
        parts = [_argument(tokens) for _ in range(1 + (head in _FRACTIONS))]
        extra = 0.4 if head in _FRACTIONS else 1.0 if head.startswith(r"\sqrt") else 0.08
        return Atom(head + "".join(parts), head, extra + max(map(width, parts)))
    spaces = {r"\quad": 1.0, r"\qquad": 2.0, r"\iff": 2.9, r"\sum": 1.7, r"\prod": 1.6, r"\,": 0.2, r"\top": 0.8}
    size = 1.4 if head in _RELATIONS else 1.25 if head in _OPERATORS else 0.8 if head.isupper() else 0.56
    size = 0.5 * len(head) - 0.2 if head[1:] in _WORDS else spaces.get(head, size)
    return Atom(head, head, size, (head in ("(", "[")) - (head in (")", "]")))


def atoms(latex: str) -> Iterator[Atom]:
    tokens = _TOKEN.findall(latex.strip())[::-1]
    while tokens:
        atom, scripts, text = _nucleus(tokens), 0.0, ""
        while tokens and tokens[-1] in "^_":
            mark, script = tokens.pop(), _argument(tokens)
            text += mark + script
            scripts = max(scripts, _SCRIPT * width(script, tight=True))
        size = max(atom.width, scripts + 0.2) if atom.head in _LARGE else atom.width + scripts
        gap = " " * bool(tokens and tokens[-1].isspace())
        yield Atom(atom.text + text + gap, atom.head, size, atom.opens)


def width(latex: str, *, tight: bool = False) -> float:
    """In ems. In a script, which is `tight`, signs have no space round them."""
    signs = _RELATIONS | _OPERATORS
    return sum(0.8 if tight and atom.head in signs else atom.width for atom in atoms(latex))


def _breaks(parts: Sequence[Atom]) -> Iterator[tuple[int, float]]:
    """Each place before which a row may end, and how bad that is: worse within brackets, and worst in a product."""
    depth = 0
    for place, (before, atom) in enumerate(pairwise(parts), 1):
        depth += before.opens
        if before.opens > 0 or before.head in _RELATIONS | _OPERATORS or atom.opens < 0:
            continue
        if atom.head in _GAPS:
            yield place, 3 * depth - 1
        elif atom.head in _RELATIONS | _OPERATORS:
            yield (
                place,
                3 * depth
                + (0 if atom.head == "=" else 4 if atom.head in _RELATIONS else 2 if atom.head in "+-" else 5),
            )
        elif before.opens < 0 and (atom.opens > 0 or atom.head in (*_FRACTIONS, r"\sum", r"\nabla")):
            yield place, 3 * depth + 7


def broken(latex: str, room: float) -> list[str]:
    """The formula in rows that are at most `room` ems wide, where it can be broken so. Later rows are indented."""
    parts = list(atoms(latex))
    if sum(atom.width for atom in parts) <= room:
        return [latex]
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [0])}
    for end, penalty in (*_breaks(parts), (len(parts), 0.0)):
        options = []
        for start, (cost, cuts) in best.items():
            excess = sum(atom.width for atom in parts[start:end]) + 2 * bool(start) - room
            options.append((cost + 10 + penalty + 50 * max(excess, 0), [*cuts, end]))
        best[end] = min(options)
    cuts = best[len(parts)][1]
    return [_row(parts, start, end) for start, end in pairwise(cuts)] if len(cuts) > 2 else [latex]


def _row(parts: Sequence[Atom], start: int, end: int) -> str:
    """Brackets that stretch cannot span rows, so they get a fixed size."""
    sized = {r"\left": r"\biggl", r"\right": r"\biggr"}
    texts = [sized[one.head] + one.text[len(one.head) :] if one.head in sized else one.text for one in parts[start:end]]
    joined = not start or parts[start].head in _RELATIONS | _OPERATORS | _GAPS
    return ("" if joined else r"\times ") + "".join(texts).strip()
