"""Comparing a formula's LaTeX, as we read it, with another statement of it: the SymPy form, or a second reading."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..core.printing import to_latex
from ..core.problem import Problem
from ..core.shapes import shape_of
from ..core.terms import ZERO, Filled, Rel, Term
from ..errors import InputError
from ..meaning import Side
from ..options import Options
from ..record import record
from ..results import Check, Kind
from ..verdict import check_problem
from ..workers import stage
from . import sympy_syntax
from .algebra import Incomparable, Mismatch, size_of
from .names import head
from .outline import same_outline
from .second_reading import lettered, second_reading, suits
from .sides import Sides
from .sympy_form import Builder
from .sympy_syntax import Written

_SIGNS = {"!=": r"\ne", "<=": r"\le", ">=": r"\ge"}
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@record
class _Pair:
    number: int
    ours: Term
    theirs: Term
    hint: str | None


def transcription(sides: Sides, source: str, options: Options) -> Check:
    """Does the SymPy form `source` say what the LaTeX says, side for side?"""
    try:
        with stage():
            matched = _matched(sides.sides, sympy_syntax.sides(sympy_syntax.parse(source)))
            pairs = [_pair(sides, number, source, node, {}) for number, node in matched if not _skipped(node)]
            if not pairs:
                raise InputError("the SymPy form states nothing", "bad-sympy", source, 0)
            doubtful = [pair for pair in pairs if not same_outline(pair.ours, pair.theirs)]
    except Mismatch as mismatch:
        return Check("transcription", "refuted", code="transcription-mismatch", message=str(mismatch))
    except Incomparable as reason:
        return Check("transcription", "undecided", code="incomparable", message=str(reason))
    return _compared(sides, pairs, doubtful, "transcription", "the SymPy form", options)


def second_opinion(sides: Sides, options: Options) -> Check | None:
    """Does the other parser read the scalar sides as we do? None if there is none that it can read."""
    pairs = []
    with stage():
        for number, term in enumerate(sides.terms):
            swapped = lettered(sides.text(number), sides.vocabulary(number)) if term and suits(term) else None
            if swapped and (source := second_reading(swapped[0])):
                try:
                    pair = _pair(sides, number, source, sympy_syntax.parse(source), swapped[1])
                except (InputError, Mismatch, Incomparable):
                    continue
                # A name that we cannot place means that the swap went wrong, not the reading.
                pairs += [] if pair.hint else [pair]
        doubtful = [pair for pair in pairs if not same_outline(pair.ours, pair.theirs)]
    return (
        _compared(sides, pairs, doubtful, "second-reading", "the second parser's reading", options) if pairs else None
    )


def _skipped(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def _matched(sides: Sequence[Side], written: Sequence[Written]) -> list[tuple[int, ast.expr]]:
    """Each side of the SymPy form, with the number of the LaTeX's side that it restates."""
    if not written:
        return []
    if len(written) == 1 and sides:
        return [(sum(side.statement == sides[0].statement for side in sides) - 1, written[0].node)]
    if len(written) == 2 == len(sides) and _REVERSED.get(written[1].relation or "", "") == sides[1].relation:
        return [(0, written[1].node), (1, written[0].node)]
    if len(written) == 2 < len(sides) and set(map(_relation, sides[1:])) == {written[1].relation}:
        return [(0, written[0].node), (len(sides) - 1, written[1].node)]
    matched: list[tuple[int, ast.expr]] = []
    for one in written:
        number = matched[-1][0] + 1 if matched else 0
        # A chain may be written link by link, with each inner side twice.
        if one.relation is None and 0 < number < len(sides) and sides[number].relation is not None:
            matched.append((number - 1, one.node))
            continue
        if number < len(sides) and one.relation != _relation(sides[number]):
            ours, theirs = (_sign(relation) for relation in (_relation(sides[number]), one.relation))
            raise Mismatch(f"before side {number + 1} the LaTeX has {ours}, and the SymPy form {theirs}")
        matched.append((number, one.node))
    if (count := matched[-1][0] + 1) != len(sides):
        raise Mismatch(f"the number of sides is {len(sides)} in the LaTeX, and {count} in the SymPy form")
    return matched


def _relation(side: Side) -> str | None:
    """SymPy has `Eq` for every way of giving a value."""
    return side.relation if side.relation in (None, *sympy_syntax.RELATIONS.values()) else "="


def _sign(relation: str | None) -> str:
    return f"${_SIGNS.get(relation, relation)}$" if relation else "a new statement"


def _pair(sides: Sides, number: int, source: str, node: ast.expr, aliases: Mapping[str, str]) -> _Pair:
    ours, error, vocabulary = sides.terms[number], sides.sides[number].error, sides.vocabulary(number)
    if ours is None:
        assert error is not None
        raise Mismatch(f"the LaTeX's shapes do not fit: {error.message}") if error.code == "shape" else error
    builder = Builder(source, vocabulary, aliases)
    theirs = builder.term(node)
    if theirs == ZERO and shape_of(ours):
        theirs = Filled("zeros", shape_of(ours))
    if shape_of(theirs) != shape_of(ours):
        raise Mismatch(f"side {number + 1} is {size_of(ours)} in the LaTeX, and {size_of(theirs)} in the SymPy form")
    # A name equals its own definition whatever it is called, so here values are not enough.
    if sides.is_defined(number) and head(ours) and _written_indices(ours) != _written_indices(theirs):
        raise Mismatch(f"the LaTeX defines ${to_latex(ours)}$, where the SymPy form has ${to_latex(theirs)}$")
    strangers = ", ".join(dict.fromkeys(builder.strangers))
    hint = f"the LaTeX has no {strangers}; its symbols are {', '.join(vocabulary.known())}" if strangers else None
    return _Pair(number, ours, theirs, hint)


def _written_indices(term: Term) -> list[str] | None:
    """Those of a name; None if the term is no name."""
    name = head(term)
    return None if name is None else sorted(map(to_latex, name.indices))


def _compared(
    sides: Sides, pairs: list[_Pair], doubtful: list[_Pair], kind: Kind, other: str, options: Options
) -> Check:
    """One check for all sides: that of the first side which differs, or else the weakest."""
    shown = to_latex(Rel("=", pairs[-1].ours, pairs[-1].theirs))
    weakest = Check(kind, "proved", shown, message=f"the LaTeX and {other} agree")
    for pair in doubtful:
        check = _asked(sides.equality(pair.number, pair.ours, pair.theirs), kind, options)
        place, code = f"side {pair.number + 1} of the LaTeX", f"{kind}-mismatch"
        if check.verdict == "refuted":
            return replace(check, code=code, message=f"{place} (left) differs from {other} (right)", hint=pair.hint)
        if check.verdict == "undecided" and pair.hint:
            return Check(kind, "refuted", check.read_as, code, f"{place} lacks a symbol of {other}", hint=pair.hint)
        if (
            check.code == "no-point"
            and _asked(sides.equality(pair.number, pair.theirs, pair.theirs), kind, options).verdict == "proved"
        ):
            return Check(kind, "refuted", check.read_as, code, f"{place} is undefined where {other} has a value")
        if check.code == "opaque-notation" and kind == "transcription":
            message = f"{place} has notation that cannot be interpreted: {check.message}"
            return Check(kind, "error", check.read_as, check.code, message, hint=check.hint, column=1)
        if check.verdict != "proved" and weakest.verdict != "undecided":
            weakest = check
    return weakest


def _asked(problem: Problem, kind: Kind, options: Options) -> Check:
    return check_problem(problem, replace(options, repairs=False, steps=False, plots=False), kind=kind)
