"""A whole derivation: from the question to its shortest form, or to the form that a claim gives."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.terms import Over, Term
from .algebra import tidy
from .bridge import CLOSED_FORMS, bridge, everywhere, form
from .calculus import differentiate, has_open
from .keys import cost, key, shows
from .lines import Line, together
from .simplify import Setting, polished, simplify

_MOST_STEPS = 12


def derive(term: Term, givens: Sequence[Term] = (), goal: Term | None = None, overs: Sequence[Over] = ()) -> list[Line]:
    """The steps from `term` to its worked-out form, or to `goal`. `overs` are the ranges of free indices.

    The lines are proposals, for the caller to check. `goal` is taken to equal `term`. If there is no derivative and
    no way to the goal is found, the question is the only line.
    """
    setting = Setting.of([term, goal] if goal else [term], givens, tuple(overs))
    lines = _towards(term, goal, setting) if goal else _worked_out(term, setting)
    kept = {term, goal}
    written = [line if line.term in kept else Line(line.rule, polished(line.term, setting)) for line in lines]
    return _thinned(written)


def _differentiated(term: Term, setting: Setting) -> list[Line]:
    lines = [Line("", term)]
    if has_open(term):
        lines += differentiate(term, setting)
        lines += simplify(tidy(lines[-1].term), setting)
    return lines


def _worked_out(term: Term, setting: Setting) -> list[Line]:
    if has_open(term):
        return _differentiated(term, setting)
    lines = [Line("", term)]
    for rule, law in CLOSED_FORMS:
        if form(new := everywhere(law, tidy(lines[-1].term))) != form(lines[-1].term):
            lines.append(Line(rule, new))
    if len(lines) == 1 and cost(tidy(term)) < cost(term):
        lines.append(Line("simplify", tidy(term)))
    return lines + simplify(tidy(lines[-1].term), setting)


def _towards(term: Term, goal: Term, setting: Setting) -> list[Line]:
    if key(term) == key(goal):
        return [Line("", term)]
    if isinstance(term, t.Derivative) and isinstance(goal, t.Stack) and isinstance(goal.body, t.Derivative):
        return [Line("", term), Line("the gradient is the vector of partial derivatives", goal)]
    left, right = _differentiated(term, setting), _differentiated(goal, setting)
    if found := bridge(left, right, setting):
        return found
    if len(left) == 1:
        return left
    summed = [shows(side, lambda part: isinstance(part, t.Big | t.Stack)) for side in (left[-1].term, goal)]
    return [*left, Line("write with matrices" if shape_of(goal) and summed == [True, False] else "rearrange", goal)]


def _thinned(lines: list[Line]) -> list[Line]:
    """Merge the steps that change least into the next, until the derivation fits on a blackboard."""
    lines = [line for place, line in enumerate(lines) if not place or line.term != lines[place - 1].term]
    while len(lines) > _MOST_STEPS + 1:
        place = min(range(2, len(lines) - 1), key=lambda n: len(lines[n].rule) + len(lines[n + 1].rule))
        lines[place : place + 2] = [Line(together((lines[place].rule, lines[place + 1].rule)), lines[place + 1].term)]
    return lines
