"""Dots: the general term is what the items on either side of them have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, Literal

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.sizes import tidy_size, whole
from ...core.terms import Symbol, Term
from ...core.tree import free_symbols, rewrite, substitute, walk
from ...latex import syntax as s
from ...notation.names import Known, is_dots, is_index, literal_of, mention_of, mentions, subscripts, unbracketed
from ...notation.rows import Row
from ...record import record
from ..names.indices import read_size, read_whole
from ..names.ranges import taken_uses
from ..names.symbols import has_varying_sizes
from ..state import shapes
from ..state.context import Clash, Context
from ..state.sizes import gap, shifted
from .reach import end_of

_UNROLLED = 12


@record
class _Hole(s.Node):
    number: int


@record
class Progression:
    """The items before the run that do not belong to it, its range, its general term, and the items after it."""

    before: Sequence[s.Node]
    over: t.Over
    body: Term
    after: Sequence[s.Node]


class _Unlike(Exception):
    pass


def _pair(left: Any, right: Any, holes: list[tuple[s.Node, s.Node]]) -> Any:
    """What two trees share, with a hole wherever they have different indices."""
    if left == right:
        return left
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        return tuple(_pair(ours, theirs, holes) for ours, theirs in zip(left, right, strict=True))
    if not isinstance(left, s.Node) or not isinstance(right, s.Node):
        raise _Unlike
    if isinstance(left, Known) or isinstance(right, Known):
        raise _Unlike
    if isinstance(left, _Hole) and is_index(right):
        holes.append((left, right))
        return left
    left, right = _aligned(left, right)
    counts = _is_count(left) and _is_count(right) and not isinstance(left, s.Brackets)
    if type(left) is type(right) and not isinstance(left, s.Letter | s.Number) and not counts:
        parts = {f.name: _pair(getattr(left, f.name), getattr(right, f.name), holes) for f in fields(left) if f.compare}
        return replace(left, **parts)
    if not (_is_count(left) and _is_count(right)):
        raise _Unlike
    holes.append((left, right))
    return _Hole(len(holes) - 1, start=left.start, end=left.end)


def _is_count(node: s.Node) -> bool:
    """An index expression with no subscripted name in it, other than a labelled size."""
    plain = not any(isinstance(part, _Hole) for part in s.walk(node))
    return plain and is_index(node) and not any(mention.indices for mention in mentions(node))


def _aligned(left: s.Node, right: s.Node) -> tuple[s.Node, s.Node]:
    """x is x¹ beside xⁿ, and a₁₁ has two indices beside a₁ₙ."""
    ours, theirs = (node if isinstance(node, s.Scripts) else s.Scripts(node) for node in (left, right))
    if (not isinstance(left, s.Scripts) and not isinstance(right, s.Scripts)) or (_is_count(left) and _is_count(right)):
        return left, right
    if bool(ours.sup) != bool(theirs.sup):
        ours, theirs = (replace(node, sup=node.sup or s.Number("1")) for node in (ours, theirs))
    if ours.sub and theirs.sub:
        names = mention_of(ours), mention_of(theirs)
        lists = [subscripts(ours.sub), subscripts(theirs.sub)]
        if names[0] and names[1] and len(names[0].below) == len(names[1].below) == len(lists[0]) == 1:
            return replace(ours, sub=names[0].below[0]), replace(theirs, sub=names[1].below[0])
        if max(map(len, lists)) == 2:
            lists = [
                [s.Number(d) for d in one[0].digits] if len(one) == 1 and isinstance(one[0], s.Number) else one
                for one in lists
            ]
            ours, theirs = (
                replace(node, sub=s.Listing(tuple(one), (s.Operator(","),) * (len(one) - 1)))
                for node, one in zip((ours, theirs), lists, strict=True)
            )
    return ours, theirs


def _values(template: s.Node, item: s.Node, count: int) -> list[s.Node] | None:
    """What is in the holes, if the item is an instance of the template."""
    pairs: list[tuple[s.Node, s.Node]] = []
    try:
        _pair(template, item, pairs)
    except _Unlike:
        return None
    found = {hole.number: node for hole, node in pairs if isinstance(hole, _Hole)}
    return [found[number] for number in range(count)] if len(pairs) == len(found) == count else None


def progression(cx: Context, items: Sequence[s.Node], dots: s.Node) -> Progression:
    """Read `a, b, ..., z` or `a, b, ...`. Nothing is guessed that the items do not bear out."""
    place = next(place for place, item in enumerate(items) if item is dots)
    before, after = list(items[:place]), list(items[place + 1 :])
    endless = not after
    failure = cx.error("the pattern that these dots continue is not clear; write the general term", dots, "ellipsis")
    if len(before) < 1 + endless or any(map(is_dots, after)):
        raise failure
    holes: list[tuple[s.Node, s.Node]] = []
    try:
        template = _pair(before[-2 if endless else -1], before[-1] if endless else after[0], holes)
    except _Unlike:
        raise failure from None
    if not holes:
        raise failure
    firsts = [read_whole(cx, first) for first, _ in holes]
    lasts = [
        read_whole(cx, last) if literal_of(first) is None or endless else read_size(cx, last) for first, last in holes
    ]
    before = before[: -1 - endless]

    def steps_to(item: s.Node, values: Sequence[Term], sign: int) -> list[int | None] | None:
        nodes = _values(template, item, len(holes))
        if not nodes:
            return None
        gaps = [gap(read_whole(cx, node), value) for node, value in zip(nodes, values, strict=True)]
        return [step and sign * step for step in gaps]

    if endless:
        steps: list[int | None] | None = [gap(last, first) for first, last in zip(firsts, lasts, strict=True)]
    else:
        steps = (before and steps_to(before[-1], firsts, -1)) or (after[1:] and steps_to(after[1], lasts, 1)) or None
        steps = steps or [_direction(last, first) for first, last in zip(firsts, lasts, strict=True)]
    strides = [step for step in steps or () if step]
    if len(strides) != len(holes):
        raise failure
    lengths = {
        _quotient(t.Add((last, t.Neg(first))), step) for first, last, step in zip(firsts, lasts, strides, strict=True)
    }
    length = lengths.pop()
    if lengths or length is None:
        raise failure
    if endless and set(strides) != {1} and not (before and steps_to(before[-1], firsts, -1) == steps):
        raise failure  # 1/2 + 1/4 + ... may go on with 1/6 or with 1/8
    while before and steps_to(before[-1], firsts, -1) == steps:
        firsts, length = (
            [shifted(first, -step) for first, step in zip(firsts, strides, strict=True)],
            shifted(length, 1),
        )
        before.pop()
    after = after[1:]
    while after and steps_to(after[0], lasts, 1) == steps:
        lasts, length = [shifted(last, step) for last, step in zip(lasts, strides, strict=True)], shifted(length, 1)
        after.pop(0)
    if endless and before and _values(template, before[-1], len(holes)):
        raise failure
    low = next((first for first, step in zip(firsts, strides, strict=True) if step == 1), t.ZERO)
    taken = {mention.name.letter for item in items for mention in mentions(item)} | {one.name for one in cx.bound}
    letter = next((letter for letter in "kijlrsq" if letter not in taken), "k")
    symbol = Symbol(letter, domain="integer", tag=len(cx.bound) + 1)
    over = t.Over(symbol, low, None if endless else tidy_size(t.Add((low, length))))
    offset = t.Add((t.Var(symbol), t.Neg(low)))
    at = [
        tidy_size(t.Add((first, t.Mul((t.number(step), offset))))) for first, step in zip(firsts, strides, strict=True)
    ]
    general = s.transform(
        template,
        lambda part: Known(at[part.number], start=part.start, end=part.end) if isinstance(part, _Hole) else None,
    )
    cx.run.ranges[symbol] = over.low, over.high
    start = len(cx.run.uses)
    body = replace(cx, bound=(*cx.bound, symbol)).read(general)
    taken_uses(cx, symbol, start)
    return Progression(before, over, body, after)


def _direction(last: Term, first: Term) -> int:
    difference = tidy_size(t.Add((last, t.Neg(first))))
    leading = difference.terms[0] if isinstance(difference, t.Add) else difference
    return -1 if isinstance(leading, t.Neg) else 1


def _quotient(term: Term, step: int) -> Term | None:
    """The term divided by a step, if that leaves whole coefficients and no power."""
    quotient = tidy_size(t.Mul((t.Num(Fraction(1, step)), term)))
    parts = list(walk(quotient))
    integral = all(part.value.denominator == 1 for part in parts if isinstance(part, t.Num))
    linear = all(sum(bool(free_symbols(f)) for f in part.factors) < 2 for part in parts if isinstance(part, t.Mul))
    return quotient if integral and linear else None


def _geometric(items: Sequence[s.Node], sign: str) -> Term | None:
    """Three or more fractions that shrink by one ratio."""
    pairs = [
        (item.numerator, item.denominator) if isinstance(item, s.Frac) else (item, s.Number("1")) for item in items
    ]
    numbers = [(literal_of(top), literal_of(bottom)) for top, bottom in pairs]
    values = [Fraction(top, bottom) for top, bottom in numbers if top and bottom]
    ratios = {after / before for before, after in pairwise(values)}
    if len(values) != len(items) or len(items) < 3 or len(ratios) != 1 or sign != "+" or not 0 < min(ratios) < 1:
        return None
    index = Symbol("k", domain="integer")
    first, ratio = (t.Div(t.number(one.numerator), t.number(one.denominator)) for one in (values[0], ratios.pop()))
    power = t.Pow(ratio, t.Var(index))
    return t.Big("sum", t.Over(index, t.ZERO, None), power if values[0] == 1 else t.Mul((first, power)))


def dotted_sum(cx: Context, node: s.Sum) -> Term:
    signs = [sign.name or "+" for sign in node.signs]
    place = next(place for place, term in enumerate(node.terms) if is_dots(term))
    near = signs[max(place - 2, 1) : place + 2]
    if len(set(near)) > 1 and (place < 3 or len(set(signs[place - 1 : place + 2])) > 1):
        raise cx.error(
            "dots between terms of changing sign cannot be read; write the general term", node.terms[place], "ellipsis"
        )
    sign = signs[place]
    items = [
        term if own == sign or is_dots(term) else s.Sum((s.Operator("-"),), (term,))
        for own, term in zip(signs, node.terms, strict=True)
    ]
    if place == len(items) - 1 and len(set(signs)) == 1 and (series := _geometric(items[:-1], sign)):
        return series
    run = progression(cx, items, node.terms[place])
    middle = Known(t.Big("sum", run.over, run.body))
    kept = (*node.signs[: len(run.before)], s.Operator(sign), *node.signs[len(signs) - len(run.after) :])
    terms = (*node.terms[: len(run.before)], middle, *node.terms[len(signs) - len(run.after) :])
    return cx.read(replace(node, signs=kept, terms=terms))


def dotted_product(cx: Context, row: Row, node: s.Node) -> Term:
    if any(sign.name not in ("", " ", "cdot", "times") for sign in row.signs):
        raise cx.error("dots can only continue a plain product", node, "ellipsis")
    items: list[s.Node] = []
    place = 0
    while place < len(row):
        stop = next((end for end in range(place, len(row)) if is_dots(row.factors[end])), len(row))
        end = place + 1 if stop == place else end_of(cx, Row(row.factors[:stop], row.signs[:stop]), place)
        items.append(unbracketed(row.part(place, end)))
        place = end
    run = progression(cx, items, next(filter(is_dots, items)))
    if shape_of(run.body):
        raise cx.error("a product of matrices cannot be written with dots; define it by a recurrence", node, "ellipsis")
    return shapes.multiply(cx, [*map(cx.read, run.before), t.Big("prod", run.over, run.body), *map(cx.read, run.after)])


def _nest(node: s.Node) -> s.Node | None:
    """The `⋯(inner)⋯` in the brackets of one of this sum's terms."""
    for factor in (factor for term in getattr(node, "terms", ()) for factor in Row.of(term).factors):
        body = factor.body if isinstance(factor, s.Brackets) else None
        if (
            isinstance(body, s.Product)
            and len(body.factors) == 3
            and is_dots(body.factors[0])
            and is_dots(body.factors[2])
        ):
            return body
    return None


def nested_sum(cx: Context, node: s.Sum) -> Term | None:
    """A σ(⋯(A σ(x) + b)⋯) + b: one layer, applied again and again."""
    dots = _nest(node)
    if not isinstance(dots, s.Product):
        return None
    inner = unbracketed(dots.factors[1])
    cores = [
        part.body for part in s.walk(inner) if isinstance(part, s.Brackets) and isinstance(part.body, s.Sum | s.Product)
    ]
    cores = [core for core in cores if not is_index(core)]
    if not cores:
        raise cx.error("the layer that these dots repeat is not clear", dots, "ellipsis")
    core = cx.read(cores[0])
    state = Symbol(r"\mathbf{h}", shape_of(core), tag=len(cx.bound) + 1)
    layers = [
        s.transform(layer, lambda part: Known(t.Var(state)) if part is cores[0] or part is dots else None)
        for layer in (inner, node)
    ]
    try:
        run = progression(
            replace(cx, bound=(*cx.bound, state)), [layers[0], dots.factors[0], layers[1]], dots.factors[0]
        )
    except Clash as clash:
        clash.certain &= not has_varying_sizes(cx)
        raise
    if not shapes.same_shape(cx, core, run.body) or run.over.low is None or run.over.high is None:
        raise cx.error("layers of different sizes cannot be written with dots; use a recurrence", dots, "ellipsis")
    index, low, high = run.over.symbol, whole(run.over.low), whole(run.over.high)
    if low is not None and high is not None and high - low < _UNROLLED:
        for step in range(low, high + 1):
            core = rewrite(substitute(run.body, {state: core, index: t.number(step)}), _tidied)
        return core
    states, first = replace(state, family=(t.Over(index, None, None),)), shifted(run.over.low, -1)
    layer = substitute(run.body, {state: t.Var(states, (shifted(t.Var(index), -1),))})
    rules = t.Rule(states, (t.Over(index, first, first),), core), t.Rule(states, (replace(run.over, high=None),), layer)
    return t.Recur(t.Var(states, (run.over.high,)), rules)


def _tidied(term: Term) -> Term:
    return replace(term, indices=tuple(map(tidy_size, term.indices))) if isinstance(term, t.Var) else term


def dotted_items(cx: Context, items: Sequence[s.Node], direction: Literal["down", "across"]) -> list[Term]:
    """The blocks of a vector that is written with dots, once or several times."""
    places = [place for place, item in enumerate(items) if is_dots(item)]
    if not places:
        return list(map(cx.read, items))
    cut = places[0] + 2 if len(places) > 1 else len(items)
    run = progression(cx, items[:cut], items[places[0]])
    if run.over.high is None:
        raise cx.error("a vector needs a last entry after its dots", items[places[0]], "ellipsis")
    stack = t.Stack(run.over, run.body, direction)
    return [*map(cx.read, run.before), stack, *map(cx.read, run.after), *dotted_items(cx, items[cut:], direction)]
