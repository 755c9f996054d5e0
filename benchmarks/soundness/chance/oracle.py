"""The value of an expression in random tables, by brute force in floating point. It shares no code with the engine.

A derivative is taken by a complex step, so θ is complex throughout."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from random import Random

from .trees import VARIABLES, Tree, density

Labels = dict[str, int]
Independence = tuple[str, str, str]
"""Under p, the first variable is independent of the second, given the third if there is one."""
_STEP = 1e-20


@dataclass
class World:
    random: Random
    independence: Independence | None
    numbers: dict[object, float] = field(default_factory=dict)
    marginals: dict[object, complex] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.counts = {variable: self.random.choice((2, 2, 3)) for variable in VARIABLES}

    def number(self, *key: object) -> float:
        if key not in self.numbers:
            self.numbers[key] = self.random.uniform(-1.2, 1.2)
        return self.numbers[key]

    def every(self, variables: str, labels: Labels) -> Iterator[Labels]:
        for chosen in product(*(range(self.counts[variable]) for variable in variables)):
            yield labels | dict(zip(variables, chosen, strict=True))

    def _parents(self, name: str) -> dict[str, str]:
        if self.independence is None or name != "p":
            return {variable: VARIABLES[:place] for place, variable in enumerate(VARIABLES)}
        first, second, given = self.independence
        order = given + first + second + "".join(one for one in VARIABLES if one not in given + first + second)
        return {variable: order[:place] for place, variable in enumerate(order)} | {second: given}

    def _joint(self, name: str, theta: complex, labels: Labels) -> complex:
        mass = 1 + 0j
        for variable, parents in self._parents(name).items():
            row = name, variable, *(labels[parent] for parent in parents)
            moved = theta if "theta" in name else 0
            weights = [
                cmath.exp(self.number(*row, k) + moved * self.number(*row, k, "slope"))
                for k in range(self.counts[variable])
            ]
            mass *= weights[labels[variable]] / sum(weights)
        return mass

    def marginal(self, name: str, theta: complex, variables: str, labels: Labels) -> complex:
        key = name, theta, frozenset((variable, labels[variable]) for variable in variables)
        if key not in self.marginals:
            hidden = "".join(one for one in VARIABLES if one not in variables)
            self.marginals[key] = sum(self._joint(name, theta, one) for one in self.every(hidden, labels))
        return self.marginals[key]

    def value(self, tree: Tree, theta: complex, labels: Labels) -> complex:
        def of(operand: Tree, at: Labels = labels) -> complex:
            return self.value(operand, theta, at)

        def average(weight: Tree, body: Callable[[Labels], complex]) -> complex:
            return sum(of(weight, one) * body(one) for one in self.every(weight.own, labels))

        def entropy(variables: str) -> complex:
            joint = density("p", variables)
            return -average(joint, lambda at: cmath.log(of(joint, at)))

        first, last = (*tree.operands, tree)[0], (tree, *tree.operands)[-1]
        match tree.op:
            case "number":
                return int(tree.name)
            case "value":
                return self.number(tree.name, labels[tree.name])
            case "call":
                return self.number(tree.name, *(self.number(one, labels[one]) for one in tree.own))
            case "density":
                both = self.marginal(tree.name, theta, tree.own + tree.given, labels)
                return both / self.marginal(tree.name, theta, tree.given, labels)
            case "+":
                return of(first) + of(last)
            case "-":
                return of(first) - of(last)
            case "*":
                return of(first) * of(last)
            case "/":
                return of(first) / of(last)
            case "log":
                if (inside := of(first)).real <= 1e-9:
                    raise ArithmeticError("the logarithm is undefined")
                return cmath.log(inside)
            case "exp":
                return cmath.exp(of(first))
            case "grad":
                return self.value(first, theta + _STEP * 1j, labels).imag / _STEP
            case "sum":
                return sum(of(first, one) for one in self.every(tree.own, labels))
            case "mean":
                return average(first, lambda at: of(last, at))
            case "kl":
                return average(first, lambda at: cmath.log(of(first, at) / of(last, at)))
            case "entropy":
                return entropy(tree.own + tree.given) - entropy(tree.given)
        apart = entropy(tree.own + tree.given) + entropy(tree.other + tree.given)
        return apart - entropy(tree.own + tree.other + tree.given) - entropy(tree.given)


def gaps(left: Tree, right: Tree, independence: Independence | None, random: Random, count: int) -> Iterator[float]:
    """Left minus right, relative to their size, in each of `count` worlds where both are defined."""
    for _ in range(count):
        world = World(random, independence)
        labels, theta = {one: random.randrange(world.counts[one]) for one in VARIABLES}, random.uniform(-1, 1)
        try:
            ours, theirs = (world.value(side, theta, labels).real for side in (left, right))
        except ArithmeticError:
            continue
        yield (ours - theirs) / (1 + abs(ours) + abs(theirs))
