"""A whole derivation: from the question to its shortest form, or to the form that a claim gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import is_column, is_matrix, shape_of
from ..core.terms import Over, Term
from ..core.tree import children, free_symbols, walk
from .algebra import negated, tidy
from .arrays import unit_parts
from .bridge import CLOSED_FORMS, bridge, everywhere, form
from .calculus import differentiate, has_open, swapped, term_by_term
from .gathering import gathered
from .ink import cost, shown, shows
from .keys import key
from .lines import Line, definition
from .numbers import numbers, stated_numbers
from .polish import polished, unsigned
from .rational import positive_first
from .setting import Setting
from .simplify import simplify


def derive(
    term: Term,
    givens: Sequence[Term] = (),
    goal: Term | None = None,
    overs: Sequence[Over] = (),
    *,
    names: Sequence[Term] | None = (),
    most: int = 14,
) -> list[Line]:
    """At most `most` steps from `term` to its worked-out form, or to `goal`. `overs` are the ranges of free indices.

    The lines are proposals, for the caller to check. `goal` is taken to equal `term`. If there is no derivative and
    no way to the goal is found, the question is the only line. The term's own defined names are folded back, and so
    are `names`; if that is None, none is.
    """
    setting = _setting([term, goal] if goal else [term], givens, overs, names)
    lines = _towards(term, goal, setting) if goal else _worked_out(term, setting)
    written = [
        line if line.term in (term, goal) else replace(line, term=polished(line.term, setting)) for line in lines
    ]
    return _with_notation(_thinned(written, most))


def last_form(term: Term, givens: Sequence[Term], overs: Sequence[Over], names: Sequence[Term] | None) -> Term:
    """Where `derive` ends, short of putting in numbers for letters."""
    general = [given for given in givens if not stated_numbers((given,))]
    setting = _setting([term], general, overs, names)
    return polished((_differentiated if has_open(term) else _closed)(term, setting)[-1].term, setting)


def _setting(terms: list[Term], givens: Sequence[Term], overs: Sequence[Over], names: Sequence[Term] | None) -> Setting:
    setting = Setting.of(terms, givens, tuple(overs), names or ())
    return replace(setting, names=()) if names is None else setting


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
    return [*before, replace(last, term=unsigned(last.term, setting)) if before else last]


def _worked_out(term: Term, setting: Setting) -> list[Line]:
    lines = _differentiated(term, setting) if has_open(term) else _closed(term, setting)
    return lines + numbers(lines[-1].term, setting)


def _closed(term: Term, setting: Setting) -> list[Line]:
    """The shortest form of a term that has no derivative."""
    lines = [Line("", term)]
    while points := [one for one in shown(lines[-1].term) if isinstance(one, t.Named) and isinstance(one.label, t.At)]:
        rule = definition(_evaluated_name(point) for point in points)
        lines.append(Line(rule, swapped(lines[-1].term, {point: point.value for point in points})))
    for rule, law in CLOSED_FORMS:
        if form(new := everywhere(law, tidy(lines[-1].term))) != form(lines[-1].term):
            lines.append(Line(rule, new))
    neat = min(neat := tidy(lines[-1].term), polished(neat, setting), key=cost)
    if cost(neat) < cost(lines[-1].term) + shows(lines[-1].term, _has_inner_sign):
        lines.append(Line("simplify", neat))
    if isinstance(last := lines[-1].term, t.Neg) and cost(turned := positive_first(negated(last.operand))) < cost(last):
        return [*lines, Line("multiply out", turned)]
    return _shortened(lines, setting)


def _has_inner_sign(term: Term) -> bool:
    return isinstance(term, t.Mul | t.Div | t.MatMul) and any(isinstance(part, t.Neg) for part in children(term))


def _evaluated_name(point: t.Named) -> Term:
    label = point.label
    while isinstance(label, t.At):
        label = label.body
    return label


def _towards(term: Term, goal: Term, setting: Setting) -> list[Line]:
    if term == goal:
        return [Line("", term)]
    if (whole := _gradient_of_partials(goal)) and key(whole) == key(term):
        return [Line("", term), Line("the gradient is the vector of partial derivatives", goal)]
    left, right = _differentiated(term, setting), _differentiated(goal, setting)
    for place, line in enumerate(left if has_open(goal) else ()):
        if form(term_by_term(line.term)) == form(term_by_term(goal)):
            return [*left[: place + 1], Line("linearity", goal)]
    if found := bridge(left, right, setting):
        return found
    if len(left) == 1:
        return left
    left += numbers(left[-1].term, setting)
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
            rule = f"{line.rule}, where ${to_latex(unit)}$ is a standard basis vector"
            return [*lines[:place], replace(line, rule=rule), *lines[place + 1 :]]
    return lines


def _thinned(lines: list[Line], most: int) -> list[Line]:
    """Leave out the lines that say least, until the derivation fits on a blackboard.

    Two steps of algebra become one, which simplifies. Failing that, the step with the shortest reason goes.
    """
    runs = [list(run) for _, run in groupby(lines, key=lambda line: to_latex(line.term))]
    lines = [lines[0], *(replace(run[0], term=run[-1].term) for run in runs[1:])]
    while len(lines) > most + 1:
        places = [n for n in range(1, len(lines) - 1) if not (lines[n].afresh or lines[n + 1].afresh)]
        if not places:
            break
        algebra = [
            n for n in places if not has_open(lines[n - 1].term) and "$" not in lines[n].rule + lines[n + 1].rule
        ]
        place = min(algebra or places, key=lambda n: len(lines[n].rule) + len(lines[n + 1].rule))
        rule = "simplify" if algebra else max(lines[place].rule, lines[place + 1].rule, key=len)
        lines[place : place + 2] = [replace(lines[place + 1], rule=rule)]
    return lines
