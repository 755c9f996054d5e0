"""The ranges of indices: as written (`i = 1, ..., m`), or as the shapes imply."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from ...core import terms as t
from ...core.sizes import tidy_size
from ...core.terms import ONE, Symbol, Term
from ...latex import syntax as s
from ...notation.letters import INDEX_LETTERS
from ...notation.names import Mention, is_dots, items_of, mention_of, offset_of, spot
from ...notation.phrases import space
from ...record import record
from ..state import conventions
from ..state.context import Context, Use
from ..state.sizes import gap, shifted
from .indices import read_size, read_whole


@record
class Range:
    subjects: tuple[s.Node, ...]
    low: Term | None
    high: Term | None


def upper_limit(cx: Context, node: s.Node) -> Term | None:
    while isinstance(node, s.Sum) and len(node.terms) == 1 and node.signs[0].name == "+":
        node = node.terms[0]
    return None if node == s.Mark("infty") else read_size(cx, node)


def lower_limit(cx: Context, node: s.Node) -> Term | None:
    return None if isinstance(node, s.Sum) and node.terms == (s.Mark("infty"),) else read_whole(cx, node)


def enumerated(cx: Context, node: s.Node) -> tuple[Term | None, Term | None] | None:
    """The limits of `1, 2, ..., m`, `{0, ..., n}`, `[n]` or ℕ."""
    match node:
        case s.Brackets("{", body, "}"):
            return enumerated(cx, body)
        case s.Brackets("[", body, "]") if not isinstance(body, s.Listing):
            return ONE, upper_limit(cx, body)
        case s.Product((first, dots, last)) if is_dots(dots):
            return lower_limit(cx, first), upper_limit(cx, last)
        case s.Listing((first, last), (s.Operator(":"),)):
            return lower_limit(cx, first), upper_limit(cx, last)
        case s.Listing(items) if any(map(is_dots, items)) and not is_dots(items[0]):
            place = next(place for place, item in enumerate(items) if is_dots(item))
            firsts = [read_whole(cx, item) for item in items[:place]]
            if any(gap(after, before) != 1 for before, after in itertools.pairwise(firsts)):
                raise cx.error("only a range in steps of 1 can be written with dots", node, "unsupported")
            return firsts[0], None if is_dots(items[-1]) else upper_limit(cx, items[-1])
    found = space(node)
    if found and not found[1] and isinstance(found[0], s.Scripts) and getattr(found[0].base, "name", "") in ("N", "Z"):
        natural, mark = found[0].base == s.Letter("N", "bb"), found[0].sub
        if mark is None or mark == s.Number("0"):
            return t.ZERO if natural else None, None
        return _marked_integers(cx, mark, natural)
    return None


def _marked_integers(cx: Context, mark: s.Node, natural: bool) -> tuple[Term | None, Term | None]:
    """The limits of ℤ⁺, ℤ⁻, ℕ*, or ℤ with a bound as its subscript."""
    floor = t.ZERO if natural else None
    if isinstance(mark, s.Chain) and len(mark.relations) == 1:
        bound = read_whole(cx, mark.sides[1])
        match mark.relations[0].name:
            case ">=":
                return bound, None
            case ">":
                return tidy_size(t.Add((bound, ONE))), None
            case "<=":
                return floor, bound
            case "<":
                return floor, tidy_size(t.Add((bound, t.Neg(ONE))))
    written = cx.source[mark.start : mark.end].strip("{} ")
    if written in ("+", "++", "⁺", "₊") or (natural and written in ("*", r"\ast", "1")):
        return ONE, None
    if written in ("-", "−") and not natural:
        return None, t.Neg(ONE)
    raise cx.error("it is not clear which integers these are; state their bounds", mark, "unsupported")


def range_of(cx: Context, node: s.Node) -> Range | None:
    """The range that a condition gives its subjects. An inequality is one if they are indices."""
    if not isinstance(node, s.Chain):
        return None
    sides, signs = list(node.sides), [sign.name for sign in node.relations]
    if signs in (["in"], ["="]):
        if signs == ["="] and not isinstance(sides[1], s.Listing | s.Product):
            return None
        limits = enumerated(cx, sides[1])
        return limits and Range(items_of(sides[0]), *limits)
    if set(signs) <= {">", ">="}:
        sides, signs = sides[::-1], [sign.replace(">", "<") for sign in reversed(signs)]
        place = 1
    else:
        place = len(sides) - 2
    if not set(signs) <= {"<", "<="} or len(sides) > 3:
        return None
    subjects = items_of(sides[place])
    letters = [offset_of(subject) for subject in subjects]
    if not all(one and not one[1] and one[0].letter in INDEX_LETTERS for one in letters):
        return None
    low = lower_limit(cx, sides[0]) if place else None
    high = upper_limit(cx, sides[-1]) if place < len(sides) - 1 else None
    low = shifted(low, 1) if low and signs[0] == "<" else low
    return Range(subjects, low, shifted(high, -1) if high and signs[-1] == "<" else high)


def declared_range(cx: Context, letter: s.Node) -> tuple[Term | None, Term | None] | None:
    """The range that a given such as `k ∈ {1, ..., K}` sets for a letter."""
    for given in reversed(list(cx.run.scope.givens.values())):
        node = given.node
        if isinstance(node, s.Chain) and any(letter in items_of(side) for side in node.sides[:2]):
            enumerates = node.relations[0].name in ("in", "=") or len(node.sides) == 3
            found = range_of(cx.outermost(given.source), node) if enumerates else None
            if found and letter in found.subjects and found.low is not None and found.high is not None:
                return found.low, found.high
    return None


def taken_uses(cx: Context, symbol: Symbol, start: int) -> list[Use]:
    """Remove and return what was noted about a bound index since `start`."""
    uses = cx.run.uses[start:]
    cx.run.uses[start:] = [use for use in uses if use.symbol != symbol]
    return [use for use in dict.fromkeys(uses) if use.symbol == symbol]


def implied_range(cx: Context, symbol: Symbol, start: int, node: s.Node, letter: s.Node | None) -> tuple[Term, Term]:
    """The range of an index with no limits: that of the axes which it runs along."""
    sizes = cx.run.sizes
    uses = [use for use in taken_uses(cx, symbol, start) if use.low is not None and use.high is not None]
    axes = [(use.low, sizes.show(use.high), use.soft) for use in uses if use.low and use.high]
    axes.sort(key=lambda axis: (axis[2], not sizes.is_settled(axis[1])))
    declared = declared_range(cx, letter) if letter is not None else None
    if declared and declared[0] and declared[1] and not (axes and not axes[0][2] and sizes.is_settled(axes[0][1])):
        axes.insert(0, (declared[0], declared[1], False))
    name = mention_of(letter) if letter is not None else None
    if name and axes and axes[0][2] and _shares_range(cx, name, [use.high for use in uses]):
        cx.facts.unknown_range.add(spot(name))
        axes = []
    if not axes:
        axes = [(ONE, sizes.unknown((name and spot(name), "range")), True)]
    low, high, all_soft = axes[0]
    for other_low, other_high, soft in axes[1:]:
        steps = gap(other_low, low), gap(sizes.resolve(other_high), sizes.resolve(high))
        if steps[0] is not None and steps[1] is not None and (all_soft or not soft):
            low, high = shifted(low, max(steps[0], 0)), shifted(high, min(steps[1], 0))
        elif not sizes.unify(other_high, high, lambda _: False) and not soft:
            raise cx.error("this index runs along axes of different sizes; give it limits", node, "ambiguous-range")
    cx.run.needed.append(high)
    return low, sizes.resolve(high)


def _shares_range(cx: Context, letter: Mention, ends: Sequence[Term | None]) -> bool:
    """Σₜ aₜ₋₁ may run over all the aₜ, or over the same t as the other sums do."""
    if any(isinstance(end, t.Add) for end in ends):
        cx.facts.shifted_range.add(spot(letter))
    return spot(letter) in cx.facts.shifted_range and cx.departs(conventions.ONE_RANGE, letter.shown())
