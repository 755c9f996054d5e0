"""Sums, integrals, means and derivatives. Each is computed on a few points, in a way that keeps its algebra."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence

from ...latex import syntax as s
from ...notation.letters import INDEX_LETTERS
from ...notation.names import Mention, items_of, mention_of, mentions, subscripts
from .reading import Reader, constant, label_of
from .worlds import INFINITY, Spot, Value, World

_STEP = 3e-5
_GAUSS = ((0.5 - math.sqrt(1 / 12), 0.5), (0.5 + math.sqrt(1 / 12), 0.5))
_TESTS = {"!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _interpreted(name: str, value: Value, body: Value) -> Value:
    """While parts are collected, the body is computed once, with its variables left free."""
    return lambda world: value(world) if world.parts is None else world.generic(name, [body(world)])


def _bound(item: s.Node) -> list[Mention]:
    """The names that one item under an operator introduces."""
    if isinstance(item, s.Chain):
        item = item.sides[len(item.sides) == 3]
    named = [mention_of(one) for one in ([item] if mention_of(item) else subscripts(item))]
    return [one for one in named if one and not one.name.word] or [*mentions(item)][-1:]


def big(reader: Reader, name: str, sub: s.Node | None, sup: s.Node | None, node: s.Node) -> Value:
    """A sum or a product. Every limit that is a letter has the world's size."""
    items = items_of(sub) if sub else ()
    names = list({label_of(one): one for item in items for one in _bound(item)}.values())
    if not names:
        indices = [one for mention in mentions(node) for index in mention.indices for one in mentions(index)]
        names = [one for one in indices if one.name.letter in INDEX_LETTERS][:1]
    relations = [item for item in items if isinstance(item, s.Chain) and len(item.sides) == 2]
    start = next((item.sides[1] for item in relations if item.relations[0].name == "="), None)
    tests = [
        (_TESTS[sign], reader.read(item.sides[0]), reader.read(item.sides[1]))
        for item in relations
        if (sign := item.relations[0].name) in _TESTS
    ]
    bounded = sup is not None and sup != s.Mark("infty")
    reader.sizes.update(label_of(one) for one in (mentions(sup) if sup else ()) if not one.indices)
    reader.features.add("sums")
    low, high = reader.read(start) if start else constant(1), reader.read(sup) if sup and bounded else None
    spots, body = [reader.spot(one) for one in names], reader.read(node)
    whole = start is not None or bounded or all(one.name.letter in INDEX_LETTERS for one in names)

    def terms(world: World) -> Iterator[float]:
        first, last = low(world), high(world) if high else world.size
        exact = first == round(first) and last == round(last) and last - first < 12
        points: Sequence[float] = range(round(first), round(last) + 1) if exact else range(1, world.size + 1)
        points = points if whole else [world.generic("point", [k]) for k in points]
        here = [spot(world) for spot in spots]
        for values in itertools.product(points, repeat=len(here)):
            bound = dict(zip(here, values, strict=True))
            if all(test(world.given(bound, a), world.given(bound, b)) for test, a, b in tests if whole):
                yield world.given(bound, body)

    return _interpreted(name, lambda world: sum(terms(world)) if name == "sum" else math.prod(terms(world)), body)


def integral(reader: Reader, sign: s.Node, variables: Sequence[Mention], body: Value) -> Value:
    """Gauss's rule on two points."""
    limits = (sign.sub, sign.sup) if isinstance(sign, s.Scripts) else (None, None)
    written = [reader.read(limit) for limit in limits if limit]
    low, high = written if len(written) == 2 else (constant(-INFINITY), constant(INFINITY))
    spots = [reader.spot(one) for one in variables]

    def value(world: World) -> float:
        start, width, here = low(world), high(world) - low(world), [spot(world) for spot in spots]
        return width * sum(weight * world.given(dict.fromkeys(here, start + width * x), body) for x, weight in _GAUSS)

    return _interpreted("int", value, body)


def extremum(reader: Reader, name: str, sub: s.Node | None, node: s.Node) -> Value:
    """A maximum or a limit is over one point. An argmax sees its objective only up to a shift and a positive factor."""
    body = reader.read(node)
    if not name.startswith("arg") or sub is None:
        return body
    spots = [reader.spot(one) for item in items_of(sub) for one in _bound(item)]

    def value(world: World) -> float:
        here = [spot(world) for spot in spots]
        a, b, c = (world.given({one: world.generic(one[0], [k]) for one in here}, body) for k in range(3))
        return world.generic("argmax", [(1 if name == "argmax" else -1) * (a - b) / (abs(a - b) + abs(a - c))])

    return _interpreted(name, value, body)


def mean(reader: Reader, kind: str, nodes: Sequence[s.Node], conditions: Sequence[s.Node]) -> Value:
    """E, Var, Cov or SD. A condition only changes the weights of the outcomes."""
    reader.features.add("means")
    with reader.averaging():
        values, given = [reader.read(node) for node in nodes], [reader.read(node) for node in conditions]

    def value(world: World) -> float:
        outer, world.outcome = world.outcome, None
        outcomes = range(8 if world.independent else 3)
        events = [one(world) for one in given]
        weights = [1 if world.independent and not events else world.generic(f"{k}", events) for k in outcomes]
        world.spend(len(weights))
        draws = []
        for world.outcome in outcomes:
            draws.append([one(world) for one in values])
        world.outcome = outer

        def average(quantity: Callable[[list[float]], float]) -> float:
            return sum(weight * quantity(draw) for weight, draw in zip(weights, draws, strict=True)) / sum(weights)

        first, last = average(lambda draw: draw[0]), average(lambda draw: draw[-1])
        if kind == "E":
            return first
        spread = average(lambda draw: (draw[0] - first) * (draw[-1] - last))
        return math.sqrt(abs(spread)) if kind == "SD" else spread

    return _interpreted(kind, value, lambda world: sum(one(world) for one in values))


def derivative(reader: Reader, variables: Sequence[Mention | None], operand: s.Node) -> Value:
    """By central differences. What is differentiated by a name that it does not show depends on that name."""
    start = len(reader.names)
    value = reader.read(operand)
    shown = reader.names[start:]
    for variable in variables:
        label = label_of(variable) if variable else ""
        if label not in shown:
            called = [name for name in shown if name.endswith("()")]
            reader.dependents[label].update(called[:1] or (shown if len(shown) == 1 else ()))
        value = _differenced(reader, label, reader.spot(variable) if variable else lambda _: ("", ()), value)
    return value


def _differenced(reader: Reader, label: str, spot: Callable[[World], Spot], body: Value) -> Value:
    def value(world: World) -> float:
        here, before, total = spot(world), world.shifts, 0.0
        speeds: dict[Spot | str, float] = dict.fromkeys(sorted(reader.dependents[label]), 1 / world.rate(here))
        speeds[here] = 1
        world.spend(2)
        for step in (_STEP, -_STEP):
            world.shifts = {**before, **{key: before.get(key, 0) + step * speed for key, speed in speeds.items()}}
            total += body(world) / step
        world.shifts = before
        return total / 2

    return _interpreted(f"d {label}", value, body)
