"""Which points to try, and in what order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, cycle, product

from flint import fmpq

from ..core import terms as t
from ..core.terms import Term
from ..core.tree import bare, for_all, free_symbols, walk
from ..record import replace
from .arrays import cells, like
from .conditions import negation
from .construction import Aim, Plan
from .draws import Style
from .points import Point
from .setting import Setting
from .structure import PIECEWISE, edges, switches

_OPENING: tuple[tuple[int, Style], ...] = (
    (3, "generic"),
    (2, "positive"),
    (2, "tiny"),
    (1, "negative"),
    (4, "unit"),
    (2, "small"),
    (5, "generic"),
    (3, "tiny"),
    (1, "mixed"),
    (2, "wide"),
    (2, "constants"),
    (2, "narrow"),
    (2, "ones"),
    (2, "zeros"),
)
_SIZES = (2, 6, 3, 1, 2, 4, 7, 2, 3, 2, 5, 1, 9, 3, 2, 4, 12)
_STYLES: tuple[Style, ...] = ("tiny", "generic", "mixed", "constants", "small", "positive", "mixed", "wide", "unit")
EXTREME: tuple[Style, ...] = ("wide", "narrow", "constants", "far", "mixed")
_AIM_STYLES: tuple[Style, ...] = ("small", "generic", "positive", "narrow")
_TURNING_STYLES: tuple[Style, ...] = ("wide", "narrow", "constants", "wide", "narrow", "wide")
_MOST_AIMS = 18
_STRETCHES = tuple(fmpq(*pair) for pair in ((200, 1), (1, 200), (-1, 1), (0, 1), (3, 1), (1, 3)))
_MOST_STRETCHED = 4


def _logical_aims(claim: Term) -> Iterator[Term]:
    """Conditions under which a compound claim has something to say; chance alone would never meet an equation."""
    match bare(claim):
        case t.ForAll(over, body):
            yield from (t.ForAll(over, aim) for aim in _logical_aims(body))
        case t.And(parts):
            yield from (aim for part in parts for aim in _logical_aims(part))
        case t.Implies(premise, conclusion):
            yield premise
            yield from (t.And((premise, aim)) for aim in _logical_aims(conclusion))
        case t.Iff(left, right):
            yield from (left, right, negation(left), negation(right))
        case t.Or() | t.Not() | t.Rel("!=") as whole:
            yield negation(whole)


def logical_aims(setting: Setting) -> list[Aim]:
    return [Aim(aim, everywhere=True) for aim in _logical_aims(setting.claim) if free_symbols(aim)]


def branch_aims(setting: Setting) -> list[Aim]:
    """The tie at each switch of the claim, and each side of it. An inequality is its own switch."""
    equations = {(p.left, p.right) for p in walk(setting.claim) if isinstance(p, t.Rel) and p.operator == "="}
    asserted = _asserted(setting.claim)
    found = []
    for left, right, overs in switches(setting.claim):
        relation = asserted.get((left, right))
        operators: tuple[str, ...] = ("=",) if (left, right) in equations else ("=", "<", ">")
        if relation is not None:
            operators = {"<": (">", "=", ">"), "<=": (">", ">"), ">": ("<", "=", "<"), ">=": ("<", "<")}.get(
                relation, ()
            )
        for operator in operators:
            aim = for_all(overs, t.Rel(operator, left, right))  # type: ignore[arg-type]
            if any(symbol.domain != "size" or not overs for symbol in free_symbols(aim)):
                found.append(Aim(aim))
    return found[:_MOST_AIMS]


def domain_aim(setting: Setting) -> Aim | None:
    """Inside the domain of every root and logarithm, for a claim that is seldom defined."""
    conditions = [for_all(overs, t.Rel(">", left, right)) for left, right, overs in edges(setting.claim)]
    varying = tuple(condition for condition in conditions if free_symbols(condition))
    return Aim(t.And(varying), everywhere=True) if varying else None


def _asserted(claim: Term) -> dict[tuple[Term, Term], str]:
    match bare(claim):
        case t.Rel(operator, left, right):
            return {(left, right): operator}
        case t.ForAll(_, body):
            return _asserted(body)
        case t.And(parts):
            return {sides: operator for part in parts for sides, operator in _asserted(part).items()}
    return {}


def _is_bound(claim: Term) -> bool:
    return any(operator != "=" for operator in _asserted(claim).values())


def essential(setting: Setting, quick: bool) -> list[Plan]:
    """The points that are tried whatever they cost."""
    logical, styles = logical_aims(setting), cycle(_AIM_STYLES)
    if quick:
        return [*(Plan(*pair) for pair in _OPENING[:4]), *(Plan(2, "small", aim) for aim in logical[:2])]
    plans = [Plan(*pair) for pair in _OPENING[: 7 if setting.analytic else None]]
    rounds: tuple[tuple[int, Style], ...] = (
        (2, "small"),
        (3, "generic"),
        (1, "negative"),
        (2, "tiny"),
        (2, "positive"),
        (4, "generic"),
    )
    plans += [Plan(size, style, aim) for size, style in rounds for aim in logical[:6]]
    # Two analytic formulas that agree here agree far away too, but an inequality or a branch may turn out there.
    loops = any(isinstance(part, t.Big | t.Recur | t.Stack | t.MatPow) for part in walk(setting.claim, *setting.givens))
    loops = loops and len(setting.counters) > len(setting.sizes)
    if is_piecewise(setting) and not loops:
        plans += [Plan(1 + turn % 2, "far") for turn in range(3 if setting.sizes else 10)]
    if setting.analytic and setting.unknowns:
        plans += [Plan(2, style) for style in ("zeros", *_TURNING_STYLES * may_turn(setting))]
    elif _is_bound(setting.claim):
        plans += [Plan(2, "narrow")] * 5  # a square falls below its root only near 0, and only on one side
    if any(isinstance(part, t.Apply) and part.function in ("rank", "pinv") for part in walk(setting.claim)):
        plans += [Plan(2 + turn % 4 // 3, "sparse") for turn in range(60)]
    branches = [] if setting.analytic and len(switches(setting.claim)) < 2 else branch_aims(setting)
    return plans + [Plan(2, next(styles), aim) for aim in branches]


def may_turn(setting: Setting) -> bool:
    """Whether the claim has an inequality or a branch anywhere, even under an integral."""
    return any(
        isinstance(part, t.Cases | t.Indicator)
        or (isinstance(part, t.Rel) and part.operator != "=")
        or (isinstance(part, t.Apply) and part.function in (*PIECEWISE, "floor", "ceil"))
        for part in walk(setting.claim)
    )


def long(setting: Setting) -> list[Plan]:
    """Long sums and vectors, since a bound such as Σ 1/i ≤ 4 holds at every small size."""
    matrices = any(symbol.shape and t.ONE not in symbol.shape for symbol in setting.unknowns)
    grows = setting.sizes or setting.endless_indices
    if not (_is_bound(setting.claim) and grows) or matrices or setting.analytic or setting.windowed or setting.random:
        return []
    return [Plan(size, style) for size in (32, 200) for style in ("ones", "positive")]


def stretched(setting: Setting, points: Sequence[Point]) -> Iterator[Point]:
    """For a bound: each point with one real symbol made large, small, negative or zero."""
    if not _is_bound(setting.claim) or setting.analytic or setting.windowed or setting.random:
        return
    for point in points[:_MOST_STRETCHED]:
        real = dict.fromkeys(key.symbol for key in point.values if key.symbol.domain == "real")
        for factor, symbol in product(_STRETCHES, (one for one in real if one.arguments is None)):
            own = {key: value for key, value in point.values.items() if key.symbol == symbol}
            scaled = {key: like(value, [factor * cell for cell in cells(value)]) for key, value in own.items()}
            yield replace(point, values=point.values | scaled, certified=set())


def is_piecewise(setting: Setting) -> bool:
    """Whether the claim can hold in one region and fail in another, so that a few points say little."""
    return not setting.analytic and any(aim.condition != bare(setting.claim) for aim in branch_aims(setting))


def further(setting: Setting) -> Iterator[Plan]:
    """More, without end, for claims that are cheap or seldom defined."""
    aims: list[Aim | None] = [None, None, *logical_aims(setting)]
    styles = [style for style in _STYLES if not setting.analytic or style not in ("wide", "constants")]
    branches = [] if setting.analytic else branch_aims(setting)
    ties = [aim for aim in branches if any(isinstance(p, t.Rel) and p.operator == "=" for p in walk(aim.condition))]
    beyond = [int(c) + 1 for c in setting.constants if 11 < c < 200]
    for turn, size, style in zip(count(), cycle((*_SIZES, *beyond[:2])), cycle(styles)):
        yield Plan(size, style, aims[turn % len(aims)])
        if ties and turn % 2:  # a tie inside one branch shows only when the other conditions select that branch
            yield Plan(min(size, 3), "small" if turn % 3 else "generic", ties[turn // 2 % len(ties)])
        if branches:
            yield Plan(min(size, 3), "generic")


def evenly_sized(setting: Setting) -> list[Plan]:
    styles: tuple[Style, ...] = ("generic", "positive", "tiny", "unit")
    aims = (None, domain_aim(setting))
    return [Plan(2, style, aim, dict.fromkeys(setting.sizes, 2)) for aim in dict.fromkeys(aims) for style in styles]
