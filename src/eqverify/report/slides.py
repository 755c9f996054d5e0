"""Derivations as LaTeX for a slide: one `align*` each, with a reason on every step. It needs amsmath and amssymb."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TextIO

from ..results import Check, Result, Step
from . import wording
from .breaking import broken, width
from .model import Report, holds, substantial

_ROOM = 26.5
"""The width of a 4:3 beamer slide, in ems of its 11-point type."""
_SMALL = 0.74
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "–": "--"}
_ESCAPES |= {mark: "\\" + mark for mark in "{}$&#_%"}


def write(report: Report, stream: TextIO) -> None:
    for number, result in enumerate(report):
        stream.write("\n" * bool(number) + "".join(f"{line}\n" for line in _result(result)))


def _comment(text: str) -> str:
    return "% " + wording.visible(" ".join(text.split()))


def _math(latex: str) -> str:
    """amssymb has no double-struck digits."""
    return " ".join(latex.split()).replace(r"\mathbb{1}", r"\mathbf{1}")


def _result(result: Result) -> Iterator[str]:
    yield _comment(f"{' '.join(filter(None, (result.id, result.title)))}: {wording.standing(result)}")
    checks = [check for check in result.checks if substantial(check)]
    # A property may rest on definitions of its own, so its bare statement would mislead.
    stated = [check for check in checks if holds(check) and check.kind != "property" and not check.title]
    shown = [check for check in checks if check.steps] or stated
    for check in checks:
        said = [wording.outcome(check), *wording.evidence(check)]
        if check in shown or not holds(check):
            yield _comment(f"{wording.label(check)}; {'; '.join(said)}")
        if check in shown and (steps := check.steps or _as_one_step(check)):
            yield from _display(steps, check.assumptions)


def _as_one_step(check: Check) -> tuple[Step, ...]:
    return (Step(check.verdict, check.read_as, None, ""),) if check.read_as else ()


def _display(steps: tuple[Step, ...], assumptions: tuple[str, ...]) -> Iterator[str]:
    rows: list[str] = []
    for step, following in zip(steps, (*steps[1:], None), strict=True):
        rows += _rows(wording.joined(step))
        # A full stop tells a reader, and `verify doc`, that the next row does not go on from this one.
        rows[-1] += "." * bool(following and not following.relation)
        rows[-1] += rf" \tag*{{\scriptsize {_reason(step)}}}" * bool(step.rule)
    for number, condition in enumerate(sorted(assumptions, key=len)):
        rows += _rows(rf"\text{{{'and' if number else 'where'}}} \ {condition}")
    yield r"\begin{align*}"
    yield from (rf"  {row} \\" for row in rows[:-1])
    yield f"  {rows[-1]}"
    yield r"\end{align*}"


def _rows(latex: str) -> list[str]:
    first, *others = broken(_math(latex), _ROOM)
    return [f"&{first}", *(rf"&\qquad {row}" for row in others)]


def _reason(step: Step) -> str:
    pieces = list(wording.pieces(step.rule + " (tested)" * (step.verdict == "tested")))
    text = "".join(f"${_math(piece)}$" if math else _escaped(piece) for piece, math in pieces)
    size = _SMALL * sum(width(piece) if math else 0.5 * len(piece) for piece, math in pieces)
    return rf"\text{{{text}}}" if size < _ROOM - 3 else rf"\parbox[t]{{0.9\linewidth}}{{\raggedleft {text}}}"


def _escaped(text: str) -> str:
    """Text that pdfTeX sets as it stands. It has no glyphs for most of Unicode, so such a sign shows as its number."""
    text = "".join(_ESCAPES.get(character, character) for character in wording.visible(text))
    return re.sub(r"[^\x00-\xff]", lambda found: f"[U+{ord(found[0]):04X}]", text)
