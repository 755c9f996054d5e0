"""Numbers for the checker's other uses: a missing factor, the digits of a closed term, and a plot."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import isfinite
from random import Random

from flint import acb, arb, fmpq

from ..core import terms as t
from ..core.problem import Problem
from ..core.terms import Symbol, Term
from . import plans
from .arrays import cells, pairwise
from .conditions import differ, instances
from .construction import Plan, construct
from .equations import nearby
from .frames import Branch, Frame
from .inquiry import concrete
from .ledger import Failure, TooCostly, Undefined, working
from .machine import start
from .scalars import ZERO, Scalar, fraction, rational
from .searching import BUDGET, Search
from .setting import Setting


def ratio(problem: Problem) -> Fraction | None:
    """Left over right, if that is one and the same simple fraction, other than zero, at the points tried."""
    search = Search(concrete(problem)[0], quick=True)
    factor, points = None, 0
    for plan in (*plans.essential(search.setting, True), *islice(plans.further(search.setting), 6)):
        if not (point := search.point(plan)):
            continue
        try:
            with suppress(Undefined), working(search.budget):
                for term, frame, _, _ in instances(search.setting.claim, start(search.setting, point, guarded=True)):
                    if not isinstance(term, t.Rel):
                        return None
                    for a, b in cells(pairwise(lambda a, b: (a, b), frame.value(term.left), frame.value(term.right))):
                        if not {type(a), type(b)} <= {fmpq, arb}:
                            return None
                        if factor is None and differ(b, ZERO)[0]:
                            factor = nearby(a / b, 10**4)
                        if differ(a, b * (factor or ZERO))[0]:
                            return None
                points += factor is not None
        except Failure:
            return None
        if points == 3:
            break
    return fraction(factor) if factor and points else None


def root(setting: Setting) -> Frame:
    point = construct(setting, Plan(3, "positive"), Random(0))
    assert point is not None  # there are no hypotheses to meet
    return start(setting, point)


def _real(x: Scalar) -> Scalar:
    if type(x) is acb and x.imag.is_zero():
        return x.real
    if type(x) not in (fmpq, arb):
        raise Undefined("it is not a real number")
    return x


def bounds(x: Scalar) -> tuple[Fraction, Fraction]:
    centre, radius = fraction(x), fraction(x.rad()) if type(x) is arb else 0
    return centre - radius, centre + radius


def enclose(term: Term) -> list[tuple[Fraction, Fraction]] | None:
    """Certain bounds on each entry of a closed term, row by row: the tightest that can be had within the budget."""
    setting, best = Setting(term), None
    for tolerance in () if setting.unknowns else (1e-4, 1e-10):
        try:
            with working(4 * BUDGET, tolerance=tolerance) as ledger:
                found = [bounds(_real(x)) for x in cells(root(setting).value(term))]
        except Failure:
            break
        best = None if ledger.tied else found
        if not setting.analytic:
            break
    return best


def curve(term: Term, symbol: Symbol, xs: Sequence[Fraction]) -> list[float | None]:
    """A scalar term's values as one symbol runs, for a plot; None where it has none."""
    setting = Setting(term)
    heights: list[float | None] = [None] * len(xs)
    for place, x in enumerate(xs if all(other == symbol for other in setting.unknowns) else ()):
        try:
            with working(BUDGET // 8):
                height = float(arb(_real(root(setting).bind(symbol, rational(x)).value(term))))
        except (TooCostly, Branch):
            break
        except Failure:
            continue
        heights[place] = height if isfinite(height) else None
    return heights
