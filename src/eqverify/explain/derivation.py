"""A whole derivation: from the question to its shortest form, or to the form that a claim gives."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import is_column, is_matrix, shape_of
from ..core.terms import Over, Term
from ..core.tree import free_symbols, walk
from .algebra import tidy
from .arrays import unit_parts
from .bridge import CLOSED_FORMS, bridge, everywhere, form
from .calculus import differentiate, has_open
from .gathering import gathered
from .ink import cost, shown, shows
from .keys import key
from .lines import Line, together
from .polish import polished, unsigned
from .setting import Setting
from .simplify import simplify

_MOST_STEPS = 12


def derive(term: Term, givens: Sequence[Term] = (), goal: Term | None = None, overs: Sequence[Over] = ()) -> list[Line]:
    """The steps from `term` to its worked-out form, or to `goal`. `overs` are the ranges of free indices.

    The lines are proposals, for the caller to check. `goal` is taken to equal `term`. If there is no derivative and
    no way to the goal is found, the question is the only line.
    """
    setting = Setting.of([term, goal] if goal else [term], givens, tuple(overs))
    lines = _towards(term, goal, setting) if goal else _worked_out(term, setting)
    written = [line if line.term in (term, goal) else Line(line.rule, polished(line.term, setting)) for line in lines]
    return _thinned(_with_notation(written))


def _differentiated(term: Term, setting: Setting) -> list[Line]:
    lines = [Line("", term)]
    if not has_open(term):
        return lines
    if whole := _gradient_of_partials(term):
        lines.append(Line("the gradient is the vector of partial derivatives", whole))
    lines += differentiate(lines[-1].term, setting)
    return _shortened(lines, setting)


def _gradient_of_partials(term: Term) -> Term | None:
    match term:
        case t.Stack(over, t.Derivative(body, t.Entry() as variable), "down") if not shape_of(body):
            if over.symbol not in free_symbols(body) and gathered(over, variable) == variable.array:
                return t.Derivative(body, variable.array, "nabla")
    return None


def _shortened(lines: list[Line], setting: Setting) -> list[Line]:
    *before, last = lines + simplify(tidy(lines[-1].term), setting)
    return [*before, Line(last.rule, unsigned(last.term, setting) if before else last.term)]


def _worked_out(term: Term, setting: Setting) -> list[Line]:
    if has_open(term):
        return _differentiated(term, setting)
    lines = [Line("", term)]
    for rule, law in CLOSED_FORMS:
        if form(new := everywhere(law, tidy(lines[-1].term))) != form(lines[-1].term):
            lines.append(Line(rule, new))
    if len(lines) == 1 and cost(tidy(term)) < cost(term):
        lines.append(Line("simplify", tidy(term)))
    return _shortened(lines, setting)


def _towards(term: Term, goal: Term, setting: Setting) -> list[Line]:
    if term == goal:
        return [Line("", term)]
    if (whole := _gradient_of_partials(goal)) and key(whole) == key(term):
        return [Line("", term), Line("the gradient is the vector of partial derivatives", goal)]
    left, right = _differentiated(term, setting), _differentiated(goal, setting)
    if found := bridge(left, right, setting):
        return found
    if len(left) == 1:
        return left
    return [*left, Line(_leap(left[-1].term, goal), goal)]


def _leap(term: Term, goal: Term) -> str:
    """What to call a last step that was not found by rules."""
    summed = [shows(side, lambda part: isinstance(part, t.Big | t.Stack)) for side in (term, goal)]
    if summed != [True, False] or not shows(goal, lambda part: isinstance(part, t.MatMul)):
        return "simplify"
    matrices = [part for part in shown(goal) if is_matrix(part) and isinstance(part, t.Var)]
    for name in shown(term):
        if isinstance(name, t.Named) and is_column(name) and (held := [m for m in matrices if m in walk(name)]):
            return f"matrix form, as ${to_latex(held[0])}$ is made of the vectors ${to_latex(name)}$"
    return "write with matrices"


def _with_notation(lines: list[Line]) -> list[Line]:
    """Say what a basis vector is where one first appears, since the author did not write it."""
    for place, line in enumerate(lines):
        if unit := next(filter(unit_parts, shown(line.term)), None):
            rule = together((line.rule, f"${to_latex(unit)}$ is a standard basis vector"))
            return [*lines[:place], Line(rule, line.term), *lines[place + 1 :]]
    return lines


def _thinned(lines: list[Line]) -> list[Line]:
    """Merge the steps that change least into the next, until the derivation fits on a blackboard."""
    texts = [to_latex(line.term) for line in lines]
    runs = [[line for _, line in run] for _, run in groupby(zip(texts, lines, strict=True), key=itemgetter(0))]
    lines = [lines[0], *(Line(run[0].rule, run[-1].term) for run in runs[1:])]
    while len(lines) > _MOST_STEPS + 1:
        place = min(range(2, len(lines) - 1), key=lambda n: len(lines[n].rule) + len(lines[n + 1].rule))
        lines[place : place + 2] = [Line(together((lines[place].rule, lines[place + 1].rule)), lines[place + 1].term)]
    return lines
