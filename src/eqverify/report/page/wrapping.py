"""A formula in a form that the browser can wrap, for a window in which it does not fit as it is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..structure import SIGN, Atom, Row, parse

_BREAK, _NEW_LINE = r"\allowbreak ", r"\\ "
_FACTORS = re.compile(r"\\(?:sum|prod|int|[dt]?frac|nabla|exp|log|left\b.*|begin\b.*)")
_COEFFICIENT = re.compile(r"\\[dt]?frac\s*(?:\w|\{\w{1,2}\}){2}")
_TALL = re.compile(r"\\(?:sum|prod|int|[dc]?frac|binom)")
_WORDS = re.compile(r"\\(?:text|(?:short)?intertext)\s*\{([^{}$\\]*)\}")


def _bracket(token: str, size: str) -> str:
    bracket = re.sub(r"^\\(?:left|right|middle)\s*", "", token)
    return "" if bracket == "." else f"{size}{bracket} "


def _stretched(latex: str, atom: Atom) -> Iterator[str]:
    """Brackets that stretch hold their content in one piece, so they get a fixed size."""
    inner = atom.rows[0]
    size = r"\bigg" if _TALL.search(latex[inner.start : inner.end]) else r"\big"
    yield _bracket(atom.head, size + "l")
    yield from _row(latex, inner, size)
    closing = parse(latex[inner.end : atom.end]).atoms
    yield from (
        _bracket(one.head, size + "r") + latex[inner.end + len(one.head) : atom.end] + " " for one in closing[:1]
    )


def _highlighted(opening: str, parts: Sequence[str]) -> Iterator[str]:
    """A highlight cannot be broken, so each piece gets its own."""
    for number, piece in enumerate("".join(parts).split(_BREAK)):
        yield from [_BREAK] * bool(number) + [f"{opening}{piece}}}"] * bool(piece)


def _atom(latex: str, atom: Atom, size: str) -> Iterator[str]:
    text, head = latex[atom.start : atom.end], atom.head
    inner = latex[atom.rows[0].start : atom.rows[0].end] if atom.rows else ""
    if head == "&":
        yield " "
    elif head.startswith("\\\\"):
        yield _NEW_LINE
    elif words := _WORDS.fullmatch(text):
        yield _BREAK.join(rf"\text{{{word}}}" for word in re.findall(r"\s*\S+\s*", words[1]) or [" "])
        yield _NEW_LINE * head.endswith("intertext")
    elif re.match(r"\\left\b", head) and atom.rows and r"\begin" not in inner:
        yield from _stretched(latex, atom)
    elif re.match(r"\\middle\b", head):
        yield _bracket(head, size + "m")
    elif head == r"\htmlClass" and len(atom.rows) == 1 and r"\begin" not in inner:
        yield from _highlighted(latex[atom.start : atom.rows[0].start], list(_row(latex, atom.rows[0], size)))
    elif len(atom.rows) == 1 and (head in (r"\begin{aligned}", r"\begin{gathered}") or _is_long_group(text, inner)):
        yield from _row(latex, atom.rows[0], size)
    else:
        yield text + " " + r"\nobreak " * bool(SIGN.fullmatch(head)) + _BREAK * (head in (r"\quad", r"\qquad", ","))


def _is_long_group(text: str, inner: str) -> bool:
    """Braces that only gather a sum's terms."""
    return text == f"{{{inner}}}" and len(inner) > 20 and not re.search(r"\\(?:over|atop|choose|rm|bf|color)\b", inner)


def _row(latex: str, row: Row, size: str) -> Iterator[str]:
    """A line may end before a sign or a large factor, but never after a sign or a coefficient such as ½."""
    after_sign = True
    for atom in row.atoms:
        if not after_sign and (
            SIGN.fullmatch(atom.head) or _FACTORS.fullmatch(atom.head) or atom.head == r"\htmlClass"
        ):
            yield _BREAK
        yield from _atom(latex, atom, size)
        after_sign = bool(SIGN.fullmatch(atom.head)) or atom.head in ("(", "[", r"\log", r"\exp", r"\nabla")
        after_sign |= bool(_COEFFICIENT.fullmatch(latex[atom.start : atom.end].strip()))


def wrappable(latex: str) -> str:
    """`latex` is already portable. Its rows lose their alignment."""
    return "".join(_row(latex, parse(latex), r"\big")).strip().removesuffix(_NEW_LINE.strip())
