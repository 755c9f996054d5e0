"""Densities, means and divergences, in a model where every variable has two values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....latex import syntax as s
from ....notation.names import items_of, literal_of, mention_of, mentions
from ....notation.rows import Row
from ..likeness import label, look, row_of
from ..operands import Operand, every_operand, operands, word_of
from .reader import Reader
from .world import POINTS, Locator, Unfit, Value, World, constant, logistic, unknown

_DENSITIES = frozenset({"p", "P", "q", "Pr", r"\pi"})
_ORDERS = {"<": 1, "<=": 1, ">": -1, ">=": -1}
_HIDDEN = (0.37, 0.63)
"""Given a hidden state with these weights the variables are independent, so each marginal is a short sum."""


def is_density(operand: Operand) -> bool:
    return operand.kind == "call" and word_of(operand.head) in _DENSITIES


def arguments_of(body: s.Node) -> tuple[Sequence[s.Node], Sequence[s.Node]]:
    """The arguments before a bar or a semicolon, and those after it."""
    signs = [sign.name for sign in getattr(body, "separators", ())]
    cut = next((place + 1 for place, sign in enumerate(signs) if sign in ("|", ";", "‖")), len(signs) + 1)
    return items_of(body)[:cut], items_of(body)[cut:]


def summed(variables: Sequence[Locator], body: Value) -> Value:
    if not variables:
        return body
    inner = summed(variables[1:], body)

    def value(world: World) -> Any:
        spot = variables[0](world)
        return world.given(spot, POINTS[0], inner) + world.given(spot, POINTS[1], inner)

    return value


def call(reader: Reader, operand: Operand) -> Value | None:
    """None unless it is a density or a divergence."""
    items = items_of(operand.body)
    if is_density(operand):
        return _density(reader, operand)
    if word_of(operand.head) in ("N", "Normal") and len(items) == 3:
        x, mean, variance = map(reader.read, items)
        return lambda w: math.exp(-((x(w) - mean(w)) ** 2) / (2 * (v := abs(variance(w))))) / math.sqrt(2 * math.pi * v)
    if "KL" in look(operand.head).replace(" ", "") and len(items) == 2 and (law := _law(reader, items[0])):
        first, second = (reader.read(_with_variable(item, law[0][0])) for item in items)
        variables = [reader.locator(mention) for one in law[0] if (mention := mention_of(one))]
        return summed(variables, lambda world: (p := first(world)) * math.log(abs(p / second(world))))
    return None


def _density(reader: Reader, operand: Operand) -> Value:
    """One joint law of the variables in any order, which gives the product rule, Bayes's and the marginals."""
    mention = mention_of(operand.head)
    assert mention is not None
    own, given = arguments_of(operand.body)
    locate = reader.locator(mention, "()")
    reader.note(reader.name_of(mention) + "()")
    if len(own) == 1 and isinstance(event := own[0], s.Chain) and event.relations[0].name in _ORDERS:
        # A soft indicator, so that an event and its complement add up to 1.
        a, b, sign = *map(reader.read, event.sides[:2]), _ORDERS[event.relations[0].name]
        shift = unknown("given", list(map(reader.read, given)))
        return lambda world: logistic(sign * (b(world) - a(world) + shift(world)))
    variables = [_variable(reader, one) for one in (*own, *given)]

    def value(world: World) -> float:
        family, parameters = locate(world)
        joint, margin = list(_HIDDEN), list(_HIDDEN)
        for place, (which, amount) in enumerate(variables):
            name, indices = which(world)
            x = amount(world)
            for state in (0, 1):
                key = f"{family}{state}{name.lower()}"
                at, *weights = (world.generic(key, (point, *indices, *parameters)) for point in (x, *POINTS))
                joint[state] *= at / sum(weights)
                margin[state] *= at / sum(weights) if place >= len(own) else 1
        found = sum(joint) / sum(margin)
        return found + reader.movement(world, (family, (*parameters, found))) if world.moves else found

    return reader.raised(value, mention.power if mention.power and literal_of(mention.power) else None)


def _variable(reader: Reader, item: s.Node) -> tuple[Locator, Value]:
    """Which variable an argument is, and its value. In `Y = 1` the number picks one of the two."""
    named, amount = item.sides if isinstance(item, s.Chain) and len(item.sides) == 2 else (item, item)
    number = literal_of(amount)
    value = constant(POINTS[number == 1]) if number in (-1, 0, 1) else reader.read(amount)
    mention = mention_of(named)
    if mention is None:
        return lambda _: ("", ()), value
    return reader.locator(replace(mention, name=replace(mention.name, primes=0))), value


def _with_variable(law: s.Node, variable: s.Node) -> s.Node:
    return s.transform(law, lambda node: variable if node == s.Mark("cdot") else None)


def _law(reader: Reader, sub: s.Node) -> tuple[Sequence[s.Node], s.Node] | None:
    """The variables and the density that the subscript of a mean names: `x ~ p`, `q(z | x)` or a bare `q`."""
    drawn: Sequence[s.Node] = ()
    if isinstance(sub, s.Chain) and sub.relations[0].name == "sim":
        left, sub = sub.sides[0], sub.sides[-1]
        drawn = items_of(left.body if isinstance(left, s.Brackets) else left)
    parts = list(operands(Row.of(sub), frozenset()))
    if len(parts) != 1 or word_of(parts[0].head) not in _DENSITIES:
        return None
    if parts[0].kind == "plain":
        calls = (one for side in reader.sides for one in every_operand(side, reader.alone) if is_density(one))
        same = next((one.body for one in calls if look(one.head) == look(sub)), None)
        if same is None and not drawn:
            return None
        body = same or s.Listing(tuple(drawn), (s.Operator(","),) * (len(drawn) - 1))
        sub = row_of([sub, s.Brackets("(", body, ")")], [s.Operator("")] * 2)
    own = drawn or arguments_of(parts[0].body if parts[0].kind == "call" else body)[0]
    own = [s.Letter(r"\iota") if one == s.Mark("cdot") else one for one in own]
    return (own, _with_variable(sub, own[0])) if all(map(mention_of, own)) else None


def statistic(reader: Reader, operand: Operand) -> Value:
    """A mean, a variance or a covariance. A condition only changes the weights of the outcomes."""
    if isinstance(operand.head, s.Scripts) and operand.head.primes:
        raise Unfit  # a mean under some other law
    own, given = arguments_of(operand.body)
    sub = operand.head.sub if isinstance(operand.head, s.Scripts) else None
    if law := _law(reader, sub) if sub else None:
        weight = reader.read(law[1])
        variables = [reader.locator(mention) for one in law[0] if (mention := mention_of(one))]
        first, last = reader.read(own[0]), reader.read(own[-1])

        def mean(body: Value) -> Value:
            return summed(variables, lambda world: body(world) * weight(world))
    else:
        with reader.averaging():
            first, last = reader.read(own[0]), reader.read(own[-1])
        condition = " ".join(label(one) for node in given for one in mentions(node))

        def mean(body: Value) -> Value:
            return lambda world: _averaged(world, body, None if reader.independent else condition)

    if operand.kind == "mean":
        return reader.raised(mean(first), operand.head.sup if isinstance(operand.head, s.Scripts) else None)
    both, ours, theirs = mean(lambda world: first(world) * last(world)), mean(first), mean(last)
    return lambda world: both(world) - ours(world) * theirs(world)


def _averaged(world: World, body: Value, condition: str | None) -> Any:
    weights = [1.0] * 8 if condition is None else [world.generic(f"{k} given {condition}") for k in range(3)]
    before, terms = world.outcome, []
    for world.outcome, weight in enumerate(weights):
        world.spend()
        terms.append(body(world) * (weight / sum(weights)))
    world.outcome = before
    return sum(terms[1:], terms[0])
