"""Syntax as something to compute. Nothing is refused: what is not known is a generic function of its parts."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.letters import INDEX_LETTERS
from ...notation.names import Mention, is_dots, is_index, items_of, mention_of, mentions
from ...notation.records import head_of
from ...notation.rows import Row
from ...notation.survey import transposing
from .memory import Equations
from .worlds import INFINITY, Spot, TooLong, Value, World, logistic

_DEEPEST_SUBSTITUTION = 3
_MOST_SUBSTITUTIONS = 40
_MOST_READS = 20_000
_CONSTANTS = {"e": math.e, r"\pi": math.pi, "I": 1.0}
_COUNTS = frozenset("nmNMKT")
"""Greater than 1, so that n − 1 is positive."""
_ORDERS = {"<": 1, "<=": 1, ">": -1, ">=": -1}


def label_of(mention: Mention, *, primes: bool = True) -> str:
    """Bold is left out, since authors are not steady about it. So are the subscripts that are indices."""
    name = mention.name
    font = name.font if name.font in ("cal", "frak", "scr") else ""
    labels = [spell(sub) for sub in mention.below if not _counts(sub)]
    parts = name.letter.replace("varepsilon", "epsilon"), font, *name.accents, name.sub, name.sup, *labels
    return " ".join(filter(None, parts)) + "'" * (name.primes * primes)


def _counts(sub: s.Node) -> bool:
    return is_index(sub) or any(isinstance(part, s.Sum | s.Listing) for part in s.walk(sub))


def constant(number: float) -> Value:
    return lambda _: number


class Reader:
    """Reads the sides of one chain, and notes what they show about their names."""

    def __init__(self, sides: Sequence[s.Node], earlier: Equations, product: Callable[[Reader, s.Node], Value]) -> None:
        self._earlier, self._product = earlier, product
        self.sides = sides
        self.sizes: set[str] = set()
        self.counters: set[str] = set()
        self.fixed: set[str] = set()
        """Names that stand outside every mean, and so are not random."""
        self.dependents: defaultdict[str, set[str]] = defaultdict(set)
        self.numbered: set[str] = set()
        """Names whose superscript is an index."""
        self.features: set[str] = set()
        self.substitutions: dict[s.Node, None] = {}
        self.names: list[str] = []
        """Each name that has been read, in order."""
        self._averaging = False
        self._expanding: list[s.Node] = []
        self._expansions = self._reads = 0

    @cached_property
    def calls(self) -> tuple[frozenset[str], frozenset[str]]:
        """The names that are surely called somewhere in the chain, and those that stand with no bracket after them."""
        called, heads = set(), []
        for row in (Row.of(node) for side in self.sides for node in s.walk(side) if isinstance(node, s.Product)):
            for place, factor in enumerate(row.factors):
                if (mention := mention_of(factor)) and (brackets := row.brackets(place + 1)):
                    heads.append(label_of(mention, primes=False))
                    if isinstance(brackets.body, s.Listing) or (mention_of(brackets.body) and not mention.power):
                        called.add(heads[-1])
        every = [label_of(mention, primes=False) for side in self.sides for mention in mentions(side)]
        return frozenset(called), frozenset(label for label in every if every.count(label) > heads.count(label))

    @contextmanager
    def averaging(self) -> Iterator[None]:
        before, self._averaging = self._averaging, True
        yield
        self._averaging = before

    def read(self, node: s.Node) -> Value:
        self._reads += 1
        if self._reads > _MOST_READS:
            raise TooLong
        if isinstance(node, s.Product) or isinstance(getattr(node, "numerator", None), s.Product):
            return self.noted(node, self._product(self, node))
        value = self.substituted(node, self.plain(node))
        return value if isinstance(node, s.Letter | s.Number | s.Brackets) else self.noted(node, value)

    def noted(self, node: s.Node, value: Value) -> Value:
        if self._expanding:
            return value
        length = _length(node)

        def note(world: World) -> float:
            result = value(world)
            if world.parts is not None:
                world.note(_rounded(result), length)
            return result

        return note

    def substituted(self, node: s.Node, value: Value) -> Value:
        """In a world that uses the earlier equation about this node, its other side."""
        head = head_of(node)
        equation = self._earlier.about(node, head)
        if equation is None or equation.left in self._expanding or len(self._expanding) == _DEEPEST_SUBSTITUTION:
            return value
        self._expansions += 1
        if self._expansions > _MOST_SUBSTITUTIONS:
            return value
        actual = (*head.mention.indices, *(head.arguments or ())) if head and equation.parameters else ()
        start = len(self.names)
        self.substitutions[equation.left] = None
        with self.averaging():
            arguments = [self.read(one) for one in actual]
            self._expanding.append(equation.left)
            spots = [self.spot(mention) for one in equation.parameters if (mention := mention_of(one))]
            body = self.read(equation.right)
            self._expanding.pop()
        del self.names[start:]

        def chosen(world: World) -> float:
            if equation.left not in world.expanded:
                return value(world)
            return world.given({spot(world): one(world) for spot, one in zip(spots, arguments, strict=False)}, body)

        return chosen

    def plain(self, node: s.Node) -> Value:
        if mention := mention_of(node):
            return self._name(mention, node)
        match node:
            case s.Number(digits):
                return constant(float(digits))
            case s.Sum():
                return self._sum(node)
            case s.Frac(numerator, denominator):
                top, bottom = self.read(numerator), self.read(denominator)
                return lambda world: top(world) / bottom(world)
            case s.Root(body, index):
                inner, order = self.read(body), self.read(index) if index else constant(2)
                return lambda world: abs(inner(world)) ** (1 / order(world))
            case s.Binom(upper, lower):
                n, k = self.read(upper), self.read(lower)
                return lambda world: _binomial(n(world), k(world))
            case s.Postfix(operand, "!" | "%" as name):
                inner = self.read(operand)
                return (lambda world: math.gamma(inner(world) + 1)) if name == "!" else lambda w: inner(w) / 100
            case s.Scripts():
                return self.scripted(node, self._subscripted(node))
            case s.Brackets():
                return self._bracketed(node)
            case s.Matrix(rows):
                return self._linear([cell for row in rows for cell in row])
            case s.Cases(branches):
                return self._linear([row[0].parts[0] for row in branches if row and row[0].parts])
            case s.Chain((left, right), (sign,)):
                return self._event(left, sign.name, right)
            case s.Mark("infty"):
                return constant(INFINITY)
        parts = [part for part in s.children(node) if not isinstance(part, s.Operator)]
        return self.unknown(getattr(node, "name", type(node).__name__) if parts else spell(node), parts)

    def unknown(self, label: str, parts: Sequence[s.Node]) -> Value:
        values = [self.read(part) for part in parts]
        return lambda world: world.generic(label, [value(world) for value in values])

    def spot(self, mention: Mention, *, primes: bool = True) -> Callable[[World], Spot]:
        label, bare = label_of(mention, primes=primes), label_of(mention, primes=False)
        nodes = [*filter(_counts, mention.below), *(node for _, node in mention.members)]
        nodes += [mention.power] if mention.power and self._is_numbered(mention) else []
        self.counters.update(one.name.letter for node in nodes for one in mentions(node))
        if label != bare:
            self.features.add("primes")
        start = len(self.names)
        indices = [self.read(node) for node in nodes]
        del self.names[start:]

        def located(world: World) -> Spot:
            if not indices:
                return world.spot(bare if world.transposing else label, ())
            # An index is neither random nor moved by a derivative.
            outcome, shifts, world.outcome, world.shifts = world.outcome, world.shifts, None, {}
            values = tuple([index(world) for index in indices])
            world.outcome, world.shifts = outcome, shifts
            return world.spot(bare if world.transposing else label, values)

        return located

    def _is_numbered(self, mention: Mention) -> bool:
        return bool(mention.power and label_of(mention) in self.numbered and any(mentions(mention.power)))

    def _name(self, mention: Mention, node: s.Node) -> Value:
        label, spot = label_of(mention), self.spot(mention)
        self.names.append(label)
        if not self._averaging:
            self.fixed.add(label)
        known = _CONSTANTS.get(label) if label == "I" or not mention.indices else None
        known = None if label == r"\pi" and self._is_variable(mention) else known
        whole = not mention.indices
        unbarred = replace(mention, name=replace(mention.name, accents=()), below=())
        sample = label_of(unbarred) if mention.name.accents == ("bar",) and len(mention.indices) < 2 else None
        if sample:
            self.sizes.update(("n", "N"))
            self.features.add("samples")
        count = 2 * (whole and label in _COUNTS)

        def free(world: World, here: Spot, label: str) -> float:
            random = world.outcome is not None and label not in world.fixed
            return world.drawn(here, world.outcome or 0) if random else world.generic(*here)

        def value(world: World) -> float:
            here = spot(world)
            result = world.bound.get(here, known)
            if result is None:
                if whole and world.parts is None and label in self.sizes:
                    result = world.size
                elif whole and world.parts is None and self._is_counter(label):
                    result = 1 + (ord(label[-1]) + world.seed) % world.size
                elif sample and world.parts is None and here[1] in ((), (world.size,)):
                    members = [world.spot(sample, (k + 1,)) for k in range(world.size)]
                    result = sum(free(world, member, sample) for member in members) / world.size
                else:
                    result = count + free(world, here, label)
            if world.shifts:
                result += world.shifts.get(here, 0) + world.shifts.get(label, 0) * world.rate(here)
            return result

        if mention.power is None or self._is_numbered(mention):
            return value
        if isinstance(node, s.Scripts) and node.sup is mention.power:
            lowered = replace(node, sup=None) if node.sub or node.primes else node.base
            return self.raised(self.substituted(lowered, value), mention.power)
        return self.raised(value, mention.power)

    def _is_counter(self, label: str) -> bool:
        """Beside a sum, a free index must be one of the values that the sum takes."""
        return label in self.counters and label in INDEX_LETTERS and bool(self.sizes or "sums" in self.features)

    def _is_variable(self, mention: Mention) -> bool:
        """A π that is taken from 1 is a probability."""
        sums = [node for side in self.sides for node in s.walk(side) if isinstance(node, s.Sum)]
        return any(node.terms == (s.Number("1"), mention.name.base) for node in sums)

    def raised(self, base: Value, sup: s.Node) -> Value:
        if sign := transposing(sup):
            return base if sign is sup else lambda world: 1 / base(world)
        if isinstance(sup, s.Mark):
            return lambda world: world.generic(sup.name, [base(world)])
        exponent = self.read(sup)
        return lambda world: math.pow(base(world), exponent(world))

    def scripted(self, node: s.Node, core: Value) -> Value:
        """`core`, under the superscript that the node has."""
        if isinstance(node, s.Scripts) and node.sup and not self._limits(node):
            return self.raised(core, node.sup)
        return core

    def _limits(self, node: s.Scripts) -> bool:
        bar = isinstance(node.base, s.Brackets) and node.base.left in ("", "[")
        return bar and node.sub is not None and not transposing(node.sup)

    def _subscripted(self, node: s.Scripts) -> Value:
        base, sub = self.read(node.base), node.sub
        if sub is None or (isinstance(node.base, s.Brackets) and node.base.left in ("‖", "|")):
            return base
        if isinstance(sub, s.Chain) and (mention := mention_of(sub.sides[0])) and not node.sup:
            spot, point = self.spot(mention), self.read(sub.sides[-1])
            return lambda world: world.given({spot(world): point(world)}, base)
        weight = self.unknown("entry", [sub, node.sup] if node.sup and self._limits(node) else [sub])
        return lambda world: base(world) * (1 if world.size == 1 else weight(world))

    def _bracketed(self, node: s.Brackets) -> Value:
        items = items_of(node.body)
        if node.left == "⟨" and len(items) == 2:
            left, right = map(self.read, items)
            return lambda world: left(world) * right(world)
        if len(items) > 1:
            return self._linear(items)
        if node.left in "⌊⌈" and node.left:
            return self.unknown(node.left, items)
        body = self.read(node.body)
        return (lambda world: abs(body(world))) if node.left in ("|", "‖") else body

    def _linear(self, cells: Sequence[s.Node]) -> Value:
        """A matrix, a tuple or a list of cases, as a generic combination of its entries."""
        values = [self.read(cell) for cell in cells if not is_dots(cell)]
        return lambda world: sum(world.generic(f"cell {k}") * value(world) for k, value in enumerate(values))

    def _event(self, left: s.Node, sign: str, right: s.Node) -> Value:
        """A soft indicator, so that an event and its complement add up to 1."""
        a, b = self.read(left), self.read(right)
        if sign in _ORDERS:
            return lambda world: logistic(_ORDERS[sign] * (b(world) - a(world)))
        return lambda world: world.generic(sign, [a(world), b(world)])

    def _sum(self, node: s.Sum) -> Value:
        if any(sign.name not in ("", "+", "-") for sign in node.signs):
            return self.unknown(" ".join(sign.name for sign in node.signs), node.terms)
        values = [
            self._omitted(node.terms, place) if is_dots(term) else self.read(term)
            for place, term in enumerate(node.terms)
        ]
        offsets = [sign.start if sign.name and not self._expanding else -1 for sign in node.signs]
        terms = list(zip(offsets, [-1 if sign.name == "-" else 1 for sign in node.signs], values, strict=True))
        lengths = [] if self._expanding or len(terms) < 2 else [_length(term) for term in node.terms]

        def total(world: World) -> float:
            signed = [(-unit if offset == world.flipped else unit) * term(world) for offset, unit, term in terms]
            if world.parts is not None:
                for place, length in enumerate(lengths):
                    world.note((place, len(terms), _rounded(signed[place])), length)
            return sum(signed)

        return total

    def _omitted(self, terms: Sequence[s.Node], place: int) -> Value:
        """What the dots of a₁ + a₂ + ⋯ + aₙ stand for: the last term, with each value between for its n.

        Where there is no such pattern, they stand for some number that is not known.
        """
        ends = [one for last in terms[place + 1 : place + 2] for index in _indices(last) for one in mentions(index)]
        if not place or not ends or is_dots(terms[place - 1]):
            return self.unknown("dots", [])
        letter = label_of(ends[0])
        self.sizes.add(letter)
        self.features.add("dots")
        before, general = self.read(terms[place - 1]), self.read(terms[place + 1])

        def value(world: World) -> float:
            if world.parts is not None:
                return 0
            here, shown = world.spot(letter, ()), before(world)
            term = [world.given({here: k}, general) for k in range(1, max(world.size, 4))]
            last = next((k + 1 for k, one in enumerate(term) if math.isclose(one, shown)), None)
            # If more terms are written than there are, the difference takes them away again.
            return world.generic("dots") if last is None else sum(term[: world.size - 1]) - sum(term[:last])

        return value


def _binomial(n: float, k: float) -> float:
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)


def _indices(node: s.Node) -> list[s.Node]:
    return [index for one in mentions(node) for index in reversed(one.indices) if not isinstance(index, s.Number)]


def _length(node: s.Node) -> int:
    return sum(isinstance(part, s.Letter | s.Number | s.Word) for part in s.walk(node))


def _rounded(value: float) -> float:
    return float(f"{value:.10g}")
