"""Functions, sums, integrals and derivatives. Each is computed on a few points, in a way that keeps its algebra."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any

from flint import arb, arb_mat

from ....core.functions import SPELLINGS
from ....latex import syntax as s
from ....notation.letters import INDEX_LETTERS
from ....notation.names import Mention, items_of, literal_of, mention_of, mentions
from ....notation.rows import Row, base_of, extremum
from ..likeness import label, labels, look
from ..operands import Operand, operands, word_of
from . import chance
from .reader import Reader, measured
from .world import FAR, POINTS, Locator, Unfit, Value, World, constant, logistic, unknown

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "gamma")},
    "log": lambda x: math.log(abs(x)),
    "cot": lambda x: 1 / math.tan(x),
    "sec": lambda x: 1 / math.cos(x),
    "csc": lambda x: 1 / math.sin(x),
    "arctan": math.atan,
    "arcsin": math.asin,
    "arccos": math.acos,
    "sigmoid": logistic,
    "logit": lambda p: math.log(abs(p / (1 - p))),
    "softplus": lambda x: math.log1p(math.exp(x)),
    "normal cdf": NormalDist().cdf,
    "normal pdf": NormalDist().pdf,
}
_USUAL = {r"\sigma": "sigmoid", r"\Gamma": "gamma", r"\Phi": "normal cdf", r"\phi": "normal pdf"}
"""They may mean something else, but these are as good a special case as any."""
_UNCHANGED = ("tr", "trace", "det", "diag", "vec")
_STEP = 1e-4
_LONGEST_SERIES = 50
_GAUSS = [tuple(map(float, arb.legendre_p_root(6, k, weight=True))) for k in range(6)]


def operand_value(reader: Reader, operand: Operand) -> Value:
    match operand.kind:
        case "plain":
            return reader.read(operand.head)
        case "call":
            return chance.call(reader, operand) or _call(reader, operand)
        case "sum" | "prod":
            return _big(reader, operand, operand.variables or _implied(operand.body))
        case "integral":
            return _integral(reader, operand)
        case "mean" | "variance":
            return chance.statistic(reader, operand)
        case "derivative":
            return _derivative(reader, operand.variables, operand.body)
    return _extremum(reader, operand)


def _locator(reader: Reader, variable: s.Node) -> Locator:
    mention = mention_of(variable)
    return reader.locator(mention) if mention else lambda _: (look(variable), ())


def _call(reader: Reader, operand: Operand) -> Value:
    mention, word = mention_of(operand.head), word_of(operand.head)
    arguments = list(map(reader.read, items_of(operand.body)))
    if mention is None:
        return unknown(look(operand.head), arguments)
    first = arguments[0]
    if word.lower() in _UNCHANGED:
        return lambda world: _of_array(word.lower(), first(world))
    inverse = mention.power is not None and literal_of(mention.power) == -1
    name = SPELLINGS[word.lower()].name if word.lower() in SPELLINGS else _USUAL.get(word, "")
    known = _FUNCTIONS.get(name) if len(arguments) == 1 and not inverse else None
    exponent = mention.power if mention.power and literal_of(mention.power) == 2 else None
    if known and name == "log" and mention.below:
        base = reader.read(mention.below[0])
        return reader.raised(lambda world: known(first(world)) / math.log(base(world)), exponent)
    if known and not mention.name.primes and not mention.indices:
        return reader.raised(lambda world: known(first(world)), mention.power)
    primes = 0 if reader.primes_transpose else min(mention.name.primes, 3)
    unprimed = replace(mention, name=replace(mention.name, primes=0))
    suffix = "()" + (look(mention.power) if mention.power and not exponent else "")
    locate = reader.locator(unprimed, suffix)
    reader.note(reader.name_of(unprimed) + suffix)

    def value(world: World) -> float:
        family, indices = locate(world)
        lead, *rest = (argument(world) for argument in arguments)

        def at(x: float, order: int) -> Any:
            if order:
                step = _STEP * 4 ** (primes - 1)
                return (at(x + step, order - 1) - at(x - step, order - 1)) / (2 * step)
            return known(x) if known and not indices else reader.drawn(world, (family, (*indices, x, *rest)))

        found: float = at(lead, primes)
        return found + reader.movement(world, (family, (*indices, lead, *rest))) if world.moves else found

    return reader.raised(value, exponent)


def _of_array(function: str, value: Any) -> Any:
    if not isinstance(value, arb_mat):
        return value
    if function in ("diag", "vec"):
        raise Unfit
    return measured(value) if function == "det" else float(value.trace())


def _implied(body: s.Node) -> tuple[s.Node, ...]:
    """The index of a Σ that names none."""
    used = (one for mention in mentions(body) for index in mention.indices for one in mentions(index))
    return tuple(one.name.base for one in used if label(one) in INDEX_LETTERS)[:1] or (s.Letter("i"),)


def _big(reader: Reader, operand: Operand, variables: Sequence[s.Node]) -> Value:
    head = operand.head if isinstance(operand.head, s.Scripts) else s.Scripts(operand.head)
    chains = [one for one in (items_of(head.sub) if head.sub else ()) if isinstance(one, s.Chain)]
    adding = operand.kind == "sum"
    if not variables:
        body = reader.read(operand.body)
        tests = [test for one in chains if one.relations[0].name != "=" and (test := reader.test(one))]
        if not tests or reader.collapsed:
            return body
        return lambda world: body(world) if all(test(world) for test in tests) else float(not adding)
    start = next((one.sides[-1] for one in chains if one.relations[0].name == "="), None)
    places = _range(reader, variables[0], start, head.sup)
    locate, inner = _locator(reader, variables[0]), _big(reader, operand, variables[1:])

    def value(world: World) -> Any:
        spot = locate(world)
        terms = (world.given(spot, place, inner) for place in places(world))
        if not adding:
            return math.prod(terms, start=1.0)
        return _series(terms) if head.sup == s.Mark("infty") else sum(terms, next(terms, 0.0))

    return value


def _range(
    reader: Reader, variable: s.Node, start: s.Node | None, end: s.Node | None
) -> Callable[[World], Sequence[float]]:
    name, cast = look(variable), reader.cast
    finite = end is not None and end != s.Mark("infty")
    if reader.learning and end and finite:
        cast.sizes |= {label(one): None for one in mentions(end) if not one.indices}
        cast.ends.setdefault(name, end)
    if reader.collapsed:
        return lambda _: (1,)
    low, counts = reader.read(start) if start else constant(1), bool(start or end) or labels(variable) <= INDEX_LETTERS

    def places(world: World) -> Sequence[float]:
        if end and not finite:
            return range(round(low(world)), _LONGEST_SERIES)
        last = end or cast.ends.get(name) or (next(iter(cast.ends.values()), None) if counts else None)
        if last is None:
            return range(round(low(world)), 4 + world.seed % 2) if counts else POINTS
        first, top = low(world), reader.read(last)(world)
        if abs(top - first) > 30:
            raise Unfit
        # A limit such as nᵢ or |D| has no whole value here.
        return range(round(first), round(top) + 1 if top == round(top) else 4 + int(top * 97) % 2)

    return places


def _series(terms: Iterator[float]) -> float:
    """Its sum if it converges quickly, and otherwise that of its first few terms, which is as linear."""
    seen: list[float] = []
    for term in terms:
        seen.append(term)
        if len(seen) > 4 and abs(term) + abs(seen[-2]) < 1e-9 * abs(seen[0] + seen[1]):
            return sum(seen)
        if len(seen) == 12 and abs(term) + abs(seen[-2]) > 0.1 * max(map(abs, seen)):
            break
    return sum(seen[:3])


def _integral(reader: Reader, operand: Operand) -> Value:
    """Over all values it is the sum over the same points that a mean runs over."""
    head = operand.head if isinstance(operand.head, s.Scripts) else s.Scripts(operand.head)
    variables = operand.variables or ((head.sub,) if head.sub and not head.sup else ())
    everywhere = not (head.sub and head.sup) or (head.sup == s.Mark("infty") and isinstance(head.sub, s.Sum))
    value = reader.read(operand.body)
    if everywhere or not variables:
        return chance.summed([_locator(reader, one) for one in variables], value)
    assert head.sub and head.sup
    low, high = (reader.read(one.sides[-1] if isinstance(one, s.Chain) else one) for one in (head.sub, head.sup))
    locate = _locator(reader, variables[-1])

    def integral(world: World) -> Any:
        spot, a, b = locate(world), max(low(world), -FAR), high(world)
        middle, half = (a + b) / 2, (b - a) / 2
        return half * sum(weight * world.given(spot, middle + half * x, value) for x, weight in _GAUSS)

    return integral


def _derivative(reader: Reader, variables: Sequence[s.Node], body: s.Node) -> Value:
    if not variables:
        return reader.read(body)
    variable = _only_argument(body) if variables[0] == s.Blank() else variables[0]
    mention = mention_of(variable)
    if reader.learning and not (mention and label(mention) in labels(body)):
        name = reader.name_of(mention) if mention else look(variable)
        reader.cast.dependents[name].update(_differentiated(reader, body))
    locate, inner = _locator(reader, variable), _derivative(reader, variables[1:], body)

    def value(world: World) -> Any:
        spot, moves = locate(world), world.moves
        ends = []
        for step in (_STEP, -_STEP):
            world.spend()
            world.moves = (*moves, (spot, step))
            ends.append(inner(world))
        world.moves = moves
        return (ends[0] - ends[1]) * (0.5 / _STEP)

    return value


def _only_argument(body: s.Node) -> s.Node:
    """The x of ∇f(x)."""
    last = Row.of(body).factors[-1]
    return last.body if isinstance(last, s.Brackets) and mention_of(last.body) else s.Blank()


def _differentiated(reader: Reader, body: s.Node) -> list[str]:
    """What is differentiated by a name that it does not show depends on that name."""
    parts = list(operands(Row.of(body), reader.alone))
    inside: Mention | None = mention_of(parts[0].head) if len(parts) == 1 else None
    if inside and word_of(parts[0].head).lower() in SPELLINGS:
        return _differentiated(reader, parts[0].body)
    return [reader.name_of(inside) + "()" * (parts[0].kind == "call")] if inside else []


def _extremum(reader: Reader, operand: Operand) -> Value:
    """It is over a few points. An argmax sees its objective up to a shift and a positive factor."""
    kind, body = extremum(operand.head) or "", reader.read(operand.body)
    if not kind or not operand.variables:
        weight = unknown(look(base_of(operand.head)), [])
        return lambda world: weight(world) * body(world)
    locate = _locator(reader, operand.variables[0])

    def value(world: World) -> float:
        a, b, c = (world.given(locate(world), point, body) for point in (0.21, 0.47, 0.83))
        if not kind.startswith("arg"):
            return float(max(a, b, c) if kind == "max" else min(a, b, c))
        slope = (a - b) / (abs(a - b) + abs(a - c))
        return world.generic("argmax", [slope if kind == "argmax" else -slope])

    return value
