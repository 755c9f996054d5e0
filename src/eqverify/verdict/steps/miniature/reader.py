"""Syntax as something to compute. What is not known is a generic function of its parts."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from flint import arb_mat

from ....latex import syntax as s
from ....notation.letters import INDEX_LETTERS
from ....notation.names import Mention, is_dots, is_index, items_of, mention_of, mentions
from ....notation.rows import Row, is_derivative
from ....notation.survey import transposing
from ..likeness import label, labels, look
from ..operands import Operand, bound_by, operands, standing_alone
from .world import FAR, Locator, Spot, Unfit, Value, World, constant, power, unknown

_COUNTS = frozenset("nmNMKT")
"""Greater than 1, so that n − 1 is positive."""
_PRODUCTS = ("", " ", "cdot", "times", "*", "/", "odot", "circ", "otimes", "bullet")
_TESTS: dict[str, Callable[[float, float], bool]] = {
    "=": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
}


@dataclass
class Cast:
    """What the sides of a link show about their names."""

    sizes: dict[str, None] = field(default_factory=dict)
    indices: dict[str, None] = field(default_factory=dict)
    ends: dict[str, s.Node] = field(default_factory=dict)
    """The upper limit that each index has, where one is written."""
    fixed: set[str] = field(default_factory=set)
    """The names that stand outside every mean, and so are not random."""
    dependents: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For a variable, the names that are differentiated by it and do not show it."""
    numbered: set[str] = field(default_factory=set)
    """The names whose superscript is an index."""
    has_means: bool = False


class Reader:
    """Reads the sides of one link, and then any edit of them. If it is `collapsed`, each sum has one term, and xᵢ,
    **x** and X are one number. If it is `independent`, so are all random variables."""

    def __init__(
        self,
        sides: Sequence[s.Node],
        operand: Callable[[Reader, Operand], Value],
        *,
        collapsed: bool = False,
        independent: bool = False,
    ) -> None:
        self.sides, self.collapsed, self.independent = sides, collapsed, independent
        self.alone, self.cast, self.learning = standing_alone(sides), Cast(), True
        self._operand, self._averaging = operand, False
        self._read: dict[int, tuple[s.Node, Value]] = {}
        nodes = [node for side in sides for node in s.walk(side)]
        ranges = (
            node.sub for node in nodes if isinstance(node, s.Scripts) and isinstance(node.base, s.Mark) and node.sup
        )
        self._counters = INDEX_LETTERS.union(*(labels(one) for sub in ranges for one in bound_by(sub)))
        self.primes_transpose = any(isinstance(n, s.Scripts) and n.primes and not mention_of(n) for n in nodes)
        for node in nodes:
            if isinstance(node, s.Frac) and is_derivative(node):
                raised = (one for one in mentions(node.denominator) if one.power and labels(one.power))
                self.cast.numbered.update(map(label, raised))

    @contextmanager
    def averaging(self) -> Iterator[None]:
        before, self._averaging = self._averaging, True
        self.cast.has_means = True
        yield
        self._averaging = before

    def read(self, node: s.Node) -> Value:
        if id(node) not in self._read:
            self._read[id(node)] = node, self._expression(node)
        return self._read[id(node)][1]

    def _expression(self, node: s.Node) -> Value:
        if mention := mention_of(node):
            return self.raised(self._name(mention), None if self._is_numbered(mention) else mention.power)
        match node:
            case s.Number(digits):
                return constant(float(digits))
            case s.Sum(signs) if all(sign.name in ("", "+", "-") for sign in signs):
                return self._sum(node)
            case s.Product():
                return self._product(Row.of(node))
            case s.Frac(numerator, denominator):
                if is_derivative(node) and len(Row.of(numerator)) > 1:
                    return self._product(Row.of(node))
                top, bottom = self.read(numerator), self.read(denominator)
                return lambda world: top(world) * (1 / bottom(world))
            case s.Root(body, index):
                inner, order = self.read(body), self.read(index) if index else constant(2)
                return lambda world: abs(inner(world)) ** (1 / order(world))
            case s.Binom(upper, lower):
                n, k = self.read(upper), self.read(lower)
                return lambda world: _binomial(n(world), k(world))
            case s.Postfix(operand, "!" | "%" as name):
                inner = self.read(operand)
                return (lambda world: math.gamma(inner(world) + 1)) if name == "!" else lambda w: inner(w) / 100
            case s.Scripts(s.Brackets("" | "[", body), s.Node() as low, high) if bar := self._bar(body, low, high):
                return bar
            case s.Scripts(base):
                return self.scripted(node, self.read(base))
            case s.Brackets():
                return self._enclosed(node)
            case s.Matrix(rows, bracket) if len({len(row) for row in rows}) == 1 and rows[0]:
                cells = [[self.read(cell) for cell in row] for row in rows]
                measure = measured if bracket == "|" else _plain
                return lambda world: measure(arb_mat([[float(cell(world)) for cell in row] for row in cells]))
            case s.Mark("infty"):
                return constant(FAR)
        if is_dots(node) or isinstance(node, s.Matrix):
            raise Unfit
        parts = [part for part in s.children(node) if not isinstance(part, s.Operator)]
        marks = [part.name for part in s.children(node) if isinstance(part, s.Operator)]
        return unknown(f"{type(node).__name__}{marks}" if parts else look(node), list(map(self.read, parts)))

    def _is_numbered(self, mention: Mention) -> bool:
        return bool(mention.power and label(mention) in self.cast.numbered and labels(mention.power))

    def name_of(self, mention: Mention) -> str:
        name = label(mention).removesuffix(" '") if self.primes_transpose else label(mention)
        if self.collapsed:
            return name.lower() + "".join(look(one) for one in mention.indices if not labels(one))
        return name

    def locator(self, mention: Mention, suffix: str = "") -> Locator:
        """The name with the values of its indices, which are not random. A parameter there moves with a derivative."""
        name = self.name_of(mention) + suffix
        nodes = [*mention.indices, *([mention.power] if mention.power and self._is_numbered(mention) else [])]
        if self.learning:
            counting = (letter for one in nodes if is_index(one) for letter in sorted(labels(one) & self._counters))
            self.cast.indices |= dict.fromkeys(counting)
        nodes = [one for one in nodes if not is_index(one)] if self.collapsed else nodes
        if not nodes:
            spot: Spot = name, ()
            return lambda _: spot
        indices = list(map(self.read, nodes))

        def located(world: World) -> Spot:
            outcome, world.outcome = world.outcome, None
            values = tuple([index(world) for index in indices])
            world.outcome = outcome
            return name, values

        return located

    def _name(self, mention: Mention) -> Value:
        plain, locate = label(mention), self.locator(mention)
        if mention.name.word and mention.name.letter.lower().startswith("const"):
            raise Unfit
        if plain == r"\delta" and len(mention.indices) == 2:
            first, second = map(self.read, mention.indices)
            return lambda world: float(first(world) == second(world))
        if plain == "I" or (plain == "e" and mention.power and not mention.indices and not transposing(mention.power)):
            return constant(1.0 if plain == "I" else math.e)
        self.note(self.name_of(mention))
        lone = not mention.indices
        usual = math.pi if lone and plain == r"\pi" else None
        offset = 2 * (lone and plain in _COUNTS)

        def value(world: World) -> float:
            spot = locate(world)
            found = world.bound.get(spot)
            if found is None:
                found = (lone and world.whole.get(plain)) or usual or offset + self.drawn(world, spot)
            return found + self.movement(world, spot) if world.moves else found

        return value

    def note(self, name: str) -> None:
        if self.learning and not self._averaging:
            self.cast.fixed.add(name)

    def drawn(self, world: World, spot: Spot) -> float:
        if world.altered and spot[0].removesuffix("()") == world.altered:
            return world.generic(f"altered {world.outcome}", spot[1])
        if world.outcome is None or spot[0] in self.cast.fixed:
            return world.generic(*spot)
        return world.tossed(spot) if self.independent else world.generic(f"{world.outcome} {spot[0]}", spot[1])

    def movement(self, world: World, spot: Spot) -> float:
        """∂y/∂x is the ratio of the rates at which the two move with some parameter, so the chain rule holds."""
        moved = along = 0.0
        for variable, step in world.moves:
            if variable == spot:
                moved += step
            elif spot[0] in self.cast.dependents.get(variable[0], ()):
                along += step / world.generic(f"d {variable[0]}", variable[1])
        return (
            moved + along * (world.generic(f"d {spot[0]}", spot[1]) + along * world.generic(f"dd {spot[0]}", spot[1]))
            if along
            else moved
        )

    def raised(self, base: Value, sup: s.Node | None) -> Value:
        if sup is None:
            return base
        if (sign := transposing(sup)) and not (sup == s.Letter("T") and "T" in self.cast.sizes):
            turned: Value = lambda world: _transposed(base(world))  # noqa: E731
            return turned if sign is sup else lambda world: power(turned(world), -1)
        if isinstance(sup, s.Mark):
            return unknown(sup.name, [base])
        exponent = self.read(sup)
        return lambda world: power(base(world), exponent(world))

    def scripted(self, node: s.Node | None, core: Value) -> Value:
        """`core`, under the scripts that the node has."""
        if not isinstance(node, s.Scripts):
            return core
        is_norm = isinstance(node.base, s.Brackets) and node.base.left in ("‖", "|", "⟨")
        if node.sub and not is_norm and not self.collapsed:
            core = unknown("entry", [core, self.read(node.sub)])
        return self.raised(self.raised(core, s.Mark("top") if node.primes else None), node.sup)

    def _bar(self, body: s.Node, low: s.Node, high: s.Node | None) -> Value | None:
        """f|ₓ₌ₐ, and [F]ₐᵇ if F has one name that the limits lack."""
        named = low.sides[0] if isinstance(low, s.Chain) else None
        free = [one for one in mentions(body) if one.simple and label(one) in "xtuyz" and label(one) not in labels(low)]
        variable = mention_of(named) if named else free[0] if free and high else None
        if variable is None or transposing(high):
            return None
        locate, inner = self.locator(variable), self.read(body)
        ends = [self.read(one.sides[-1] if isinstance(one, s.Chain) else one) for one in (high, low) if one]

        def value(world: World) -> Any:
            first, *rest = (world.given(locate(world), end(world), inner) for end in ends)
            return first - rest[0] if rest else first

        return value

    def test(self, node: s.Node) -> Value | None:
        """1 where a comparison of indices holds, and otherwise 0."""
        if not isinstance(node, s.Chain) or any(sign.name not in _TESTS for sign in node.relations):
            return None
        sides = list(map(self.read, node.sides))
        tests = [(_TESTS[sign.name], a, b) for sign, a, b in zip(node.relations, sides, sides[1:], strict=False)]
        return lambda world: float(all(test(a(world), b(world)) for test, a, b in tests))

    def _enclosed(self, node: s.Brackets) -> Value:
        items = items_of(node.body)
        if node.left == "⟨" and len(items) == 2:
            left, right = map(self.read, items)
            return lambda world: _plain(_transposed(left(world)) * right(world))
        body = self.read(node.body)
        if node.left in ("|", "‖"):
            return lambda world: measured(body(world))
        return body if node.left in ("(", "[", "{") else unknown(node.left, [body])

    def _sum(self, node: s.Sum) -> Value:
        terms = [
            (-1.0 if sign.name == "-" else 1.0, self._omitted(node.terms, at) if is_dots(term) else self.read(term))
            for at, (sign, term) in enumerate(zip(node.signs, node.terms, strict=True))
        ]
        (lead, first), *rest = terms

        def value(world: World) -> Any:
            total = first(world) * lead
            for unit, term in rest:
                total = total + term(world) * unit
            return total

        return value

    def _omitted(self, terms: Sequence[s.Node], place: int) -> Value:
        """What the dots of a₁ + a₂ + ⋯ + aₙ stand for: the last term, with each value between for its n."""
        last = [mention for term in terms[place + 1 : place + 2] for mention in mentions(term)]
        scripts = (index for one in last for index in (*reversed(one.indices), one.power) if index)
        letter = next((min(labels(index)) for index in scripts if labels(index) and not transposing(index)), None)
        if not place or letter is None or self.collapsed:
            raise Unfit
        if self.learning:
            self.cast.sizes[letter] = None
        before, general = self.read(terms[place - 1]), self.read(terms[place + 1])

        def value(world: World) -> float:
            size, shown = world.whole.get(letter, 0), before(world)
            members = [world.given((letter, ()), k, general) for k in range(1, 6)]
            written = next((k for k, one in enumerate(members, 1) if math.isclose(one, shown)), None)
            if written is None or not size:
                raise Unfit
            # If more terms are written than there are, the difference takes them away again.
            return float(sum(members[: size - 1]) - sum(members[:written]))

        return value

    def _product(self, row: Row) -> Value:
        if any(sign.name not in _PRODUCTS for sign in row.signs):
            raise Unfit
        factors = [
            (one.divides, self.scripted(one.closing, self._operand(self, one))) for one in operands(row, self.alone)
        ]
        if len(factors) == 1:
            return factors[0][1]

        def value(world: World) -> Any:
            total: Any = 1.0
            for divides, factor in factors:
                total = total * (1 / factor(world) if divides else factor(world))
            return total if type(total) is float else _plain(total)

        return value


def _plain(value: Any) -> Any:
    single = isinstance(value, arb_mat) and value.nrows() == value.ncols() == 1
    return float(value[0, 0]) if single else value


def _transposed(value: Any) -> Any:
    return value.transpose() if isinstance(value, arb_mat) else value


def measured(value: Any) -> float:
    """A modulus, a determinant, or the length of a vector."""
    if not isinstance(value, arb_mat):
        return float(abs(value))
    return float(value.det()) if value.nrows() == value.ncols() else math.hypot(*map(float, value.entries()))


def _binomial(n: float, k: float) -> float:
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)
