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
    shown = [check for check in checks if check.steps] or [check for check in checks if holds(check)]
    for check in checks:
        said = [wording.outcome(check), *wording.evidence(check)]
        if check in shown or not holds(check):
            yield _comment(f"{wording.label(check)}; {'; '.join(said)}")
        if check in shown and (steps := check.steps or _as_one_step(check)):
            yield from (_comment(f"eqverify: assume {_math(one)}") for one in check.assumptions)
            yield from _display(steps)


def _as_one_step(check: Check) -> tuple[Step, ...]:
    return (Step(check.title or check.verdict, check.read_as, check.verdict, ""),) if check.read_as else ()


def _display(steps: tuple[Step, ...]) -> Iterator[str]:
    yield r"\begin{align*}"
    for step, following in zip(steps, (*steps[1:], None), strict=True):
        first, *others = broken(_math(wording.joined(step)), _ROOM)
        rows = [f"&{first}", *(rf"&\qquad {row}" for row in others)]
        # A full stop tells a reader, and `verify doc`, that the next row does not go on from this one.
        rows[-1] += "." * bool(following and not following.relation)
        if step.rule:
            rows[-1] += rf" \tag*{{\scriptsize {_reason(step)}}}"
        yield from (rf"  {row} \\" for row in rows[:-1])
        yield f"  {rows[-1]}" + r" \\" * bool(following)
    yield r"\end{align*}"


def _reason(step: Step) -> str:
    pieces = list(wording.pieces(step.rule + " (tested)" * (step.verdict == "tested")))
    text = "".join(f"${_math(piece)}$" if math else _escaped(piece) for piece, math in pieces)
    size = _SMALL * sum(width(piece) if math else 0.5 * len(piece) for piece, math in pieces)
    return rf"\text{{{text}}}" if size < _ROOM - 3 else rf"\parbox[t]{{0.9\linewidth}}{{\raggedleft {text}}}"


def _escaped(text: str) -> str:
    """Text that pdfTeX sets as it stands. It has no glyphs for most of Unicode, so such a sign shows as its number."""
    text = "".join(_ESCAPES.get(character, character) for character in wording.visible(text))
    return re.sub(r"[^\x00-\xff]", lambda found: f"[U+{ord(found[0]):04X}]", text)
