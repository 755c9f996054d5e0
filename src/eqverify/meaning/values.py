"""Reading what a function should compute: an expression, or the right side of a formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..core import terms as t
from ..core.problem import Link
from ..errors import InputError
from ..latex import syntax as s
from ..notation.outline import Part
from ..notation.scope import DEFINING, Scope
from .formulas import with_asides
from .passes import Task
from .readings import Readings
from .state.context import Context


def read_value(latex: str, scope: Scope, others: Sequence[str] = ()) -> tuple[Link, tuple[str, ...]]:
    """The readings of the right side, and the letters of the left with those written above first.

    Each reading's claim is an `And` of the value and of the `others`, which are read with it so that they agree on
    their symbols. The left side is not defined, so the mₜ₋₁ of an update is a symbol like any other.
    """
    for part in scope.parse(latex, introducing=False)[1]:
        if part.keyword == "subject to":
            raise _error("a constrained optimum cannot be computed; use the closed form that `derive` gives", part)
    scope, parts = with_asides(latex, scope)
    main = _one(parts)
    if isinstance(main.node, s.Chain) and any(sign.name not in (*DEFINING, "approx") for sign in main.node.relations):
        raise _error("this states a condition, and has no value to compute", main)
    extras = [_one(scope.parse(other, introducing=False)[1]) for other in others]
    values = [(part.source, part.sides[-1]) for part in (main, *extras)]

    def piece(cx: Context) -> t.Term:
        return t.And(tuple(replace(cx, source=source).read(node) for source, node in values))

    readings = Readings(Task(scope, latex, [node for _, node in values], [piece], main.guards))
    right = main.sides[-1]
    return readings.link(0, main.node.start, right.start, right.end), _letters(main.sides[:-1][:1])


def _one(parts: Sequence[Part]) -> Part:
    if len(parts) > 1:
        raise _error("one formula is needed here; pass the others as definitions", parts[0])
    if isinstance(parts[0].node, s.Clause | s.Logic | s.Not):
        raise _error("this states a condition, and has no value to compute", parts[0])
    return parts[0]


def _letters(nodes: Sequence[s.Node]) -> tuple[str, ...]:
    parts = [part for node in nodes for part in s.walk(node)]
    above = [inner for part in parts if isinstance(part, s.Scripts) and part.sup for inner in s.walk(part.sup)]
    in_order = sorted(parts, key=lambda part: part.start)
    return tuple(dict.fromkeys(part.name for part in (*above, *in_order) if isinstance(part, s.Letter)))


def _error(message: str, part: Part) -> InputError:
    return InputError(message, "no-value", part.source, part.node.start, part.node.end)
