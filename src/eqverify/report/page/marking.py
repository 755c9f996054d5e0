"""Highlighting inside a formula: a given stretch of it, or what sets it apart from another."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from ..structure import Atom, Row, parse

Span = tuple[int, int]
Tone = Literal["changed", "wrong", "right"]
"""The classes that the page's script lets a formula use."""
_UNWRAPPABLE = re.compile(
    r"[&$}]|\\[][()]|\\\\.*|\\(?:middle|right|end)\b.*|\\(?:\w+style|h\w*line|\w*intertext|over|atop|choose|cr|color)"
)
_GAP = r"\,\vphantom{(}\;"


def _pieces(row: Row, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """The least stretches of whole atoms that cover a span, and whether each needs braces. A place stays a place."""
    touched = [atom for atom in row.atoms if atom.start < end and start < atom.end]
    if row.bare:
        yield row.start, row.end, True
    elif not touched:
        yield start, start, False
    elif inner := next((one for one in touched[0].rows if one.start <= start and end <= one.end), None):
        yield from _pieces(inner, start, end)
    else:
        for loose, group in groupby(touched, lambda atom: bool(_UNWRAPPABLE.fullmatch(atom.head))):
            run = list(group)
            yield from [] if loose else [(run[0].start, run[-1].end, False)]


def marked(latex: str, spans: Iterable[Span], tone: Tone) -> str:
    """With each span inside `\\htmlClass`. An empty one, where something is missing, shows as a gap."""
    row, parts, done = parse(latex), [], 0
    for start, end, braced in sorted({piece for span in spans for piece in _pieces(row, *span)}):
        if start >= done:
            text = rf"\htmlClass{{{tone}}}{{{latex[start:end] or _GAP}}}"
            parts += [latex[done:start], f"{{{text}}}" if braced else text]
            done = end
    return "".join(parts) + latex[done:]


def _spelling(latex: str, atom: Atom, *, hollow: bool = False) -> str:
    """Without its spaces, and if `hollow` without the formulas inside it."""
    ends = [atom.start, *(end for row in atom.rows if hollow for end in (row.start, row.end)), atom.end]
    return "\0".join("".join(latex[start:end].split()) for start, end in zip(ends[::2], ends[1::2], strict=True))


def _span(row: Row, first: int, last: int) -> Span:
    if first < last:
        return row.atoms[first].start, row.atoms[last - 1].end
    place = row.atoms[first - 1].end if first else row.start
    return place, place


def _differences(old: str, new: str, before: Row, after: Row) -> Iterator[tuple[Span, Span]]:
    texts = [[_spelling(latex, atom) for atom in row.atoms] for latex, row in ((old, before), (new, after))]
    changes: list[tuple[int, int, int, int]] = []
    for kind, i, j, k, n in SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        # A lone bracket or sign that happens to match does not split a change in two.
        if changes and len("".join(texts[0][changes[-1][1] : i])) < 2:
            i, _, k, _ = changes.pop()
        changes.append((i, j, k, n))
    for i, j, k, n in changes:
        ours, theirs = before.atoms[i:j], after.atoms[k:n]
        if [_spelling(old, one, hollow=True) for one in ours] != [_spelling(new, one, hollow=True) for one in theirs]:
            yield _span(before, i, j), _span(after, k, n)
            continue
        for one, other in zip(ours, theirs, strict=True):
            for rows in zip(one.rows, other.rows, strict=True):
                yield from _differences(old, new, *rows)


def contrasted(old: str, new: str) -> tuple[str, str]:
    """Both, with what is wrong marked in the first, and what takes its place in the second."""
    spans = list(_differences(old, new, parse(old), parse(new)))
    return marked(old, (span for span, _ in spans), "wrong"), marked(new, (span for _, span in spans), "right")


def changed(old: str, new: str) -> str:
    """`new`, with what a step brought in marked."""
    spans = (span for _, span in _differences(old, new, parse(old), parse(new)))
    return marked(new, (span for span in spans if span[0] < span[1]), "changed")
