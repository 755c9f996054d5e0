"""Ways of writing that make a step false to the letter, and that no reader would call a mistake."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from ...core import terms as t
from ...core.functions import apply
from ...core.problem import Agreement, Problem
from ...core.tree import rewrite, unknowns
from ...evaluate import enclose, search
from ...record import record
from .decimals import rounding_explains

_ANGLES = ("sin", "cos", "tan", "cot", "sec", "csc")
_BARE_LOG = re.compile(r"log(?![a-z]|\}?\s*_)")
_REMAINDER = re.compile(r"\\%(?:\s|\\[ ,;:]|~)*\d")
_JOINT = re.compile(r"(?<=\d)(?:,|\s*:\s*)(?=\d)")
_DOUBLE_PRECISION = Fraction(1, 10**14)


@record
class Habit:
    message: str
    cure: str
    """What to write instead."""


def habit_of(problem: Problem, latex: str) -> Habit | None:
    """The habit that would make this false claim true. `latex` is its text."""
    for habit, claim in _readings(problem.claim, latex):
        if claim != problem.claim and _holds(replace(problem, claim=claim)):
            return habit
    if _REMAINDER.search(latex):
        return Habit("a percent sign between two numbers may be a remainder", r"$\bmod$")
    if _is_rounded(problem.claim):
        return Habit("it holds only once the value is rounded", r"$\approx$")
    return None


def cut_number(latex: str, start: int, end: int) -> Habit | None:
    """If the claim at these offsets begins or ends inside what may be one number, as 0,25 and 1:4 are."""
    if any(start == joint.end() or end == joint.start() for joint in _JOINT.finditer(latex)):
        return Habit("a comma or a colon between digits may be part of one number", "it with a point, or as a fraction")
    return None


def _readings(claim: t.Term, latex: str) -> Iterator[tuple[Habit, t.Term]]:
    def each(names: tuple[str, ...], change: Callable[[t.Apply], t.Term]) -> t.Term:
        return rewrite(claim, lambda p: change(p) if isinstance(p, t.Apply) and p.function in names else p)

    def to_base(base: int) -> t.Term:
        return each(("log",), lambda part: t.Div(part, apply("log", t.number(base))))

    for base in (2, 10) if _BARE_LOG.search(latex) else ():
        yield Habit(f"it holds with logarithms to base {base}", rf"$\log_{{{base}}}$"), to_base(base)
    if unknowns(claim):
        return
    for value in (t.ONE, t.Neg(t.ONE)):
        signed = each(("sign",), lambda part: value if part.arguments == (t.ZERO,) else part)  # noqa: B023
        yield Habit("it holds if the sign of 0 is defined to be 1 or −1", "that as a definition"), signed
    degree = t.Div(t.Const("pi"), t.number(180))
    turned = each(_ANGLES, lambda part: apply(part.function, t.Mul((part.arguments[0], degree))))
    yield Habit("it holds with angles in degrees", r"them as in $30^\circ$"), turned
    if isinstance(claim, t.Rel) and latex.count("%") == 1:
        scaled = replace(claim, right=t.Mul((claim.right, t.number(100))))
        yield Habit("it holds if the percent sign is only a unit", r"the sign on both sides"), scaled


def _holds(problem: Problem) -> bool:
    return rounding_explains(problem.claim) or isinstance(search(problem, quick=True), Agreement)


def _is_rounded(claim: t.Term) -> bool:
    """5/6 = 0.8 and 365/7 = 52 are rounded, and 0.1 + 0.2 = 0.30000000000000004 is what a computer prints."""
    if not isinstance(claim, t.Rel) or claim.operator not in ("=", "approx") or unknowns(claim):
        return False
    number = claim.right.operand if isinstance(claim.right, t.Neg) else claim.right
    if not isinstance(number, t.Num) or not number.value or len(bounds := enclose(claim.left) or []) != 1:
        return False
    value = bounds[0][0] if number is claim.right else -bounds[0][0]
    error, digits = abs(value - number.value), str(number.value).rstrip("0")
    if number.places:
        return error <= max(Fraction(1, 2 * 10**number.places), _DOUBLE_PRECISION * number.value)
    # A whole result needs no rounding, so 2 + 2 = 5 and 12 · 12 = 140 are mistakes.
    unit = 10 ** (len(str(number.value)) - len(digits)) if len(digits) > 1 else 1
    return value.denominator > 1 and 2 * error <= unit
