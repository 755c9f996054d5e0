"""Using an earlier equation by putting one of its sides in place of the other, whatever their notation means."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from operator import is_

from ...latex import syntax as s
from ...memory import kept, remembered
from ...notation.letters import FUNCTION_LETTERS
from ...notation.names import is_index, is_usual_index, mention_of, mentions, simple_name, spot, unbracketed
from ...notation.records import Head, definable, head_of
from ...notation.rows import Row, base_of, is_derivative, peel
from ...notation.survey import transposing
from ...record import record, replace
from .facts import Fact
from .likeness import (
    BESIDE,
    EQUALS,
    ONE,
    ZERO,
    difference,
    grouped,
    labels,
    look,
    looks_in,
    mapped,
    row_of,
    signed_terms,
    without_power,
)
from .miniature import Miniature
from .neighbours import unpowered
from .operands import Alone, bound_by, free_letters, has_names, operands, standing_alone

DEEPEST = 4
_SPARE_INDICES = (r"\iota", r"\varsigma", r"\upsilon")


@record(eq=False)
class Rule:
    old: s.Node
    new: s.Node
    fact: Fact | None = None
    solved: tuple[s.Node, s.Node] | None = None
    """The equation that was solved for `old`, if that did not stand alone in it."""
    backward: bool = False
    """Whether it goes from the end of a chain to its beginning."""

    @kept
    def hypothesis(self) -> Fact | None:
        return self.fact.as_hypothesis(*self.solved) if self.fact and self.solved else None

    @kept
    def length(self) -> int:
        """In factors."""
        return len(Row.of(self.old))

    @kept
    def keys(self) -> frozenset[str]:
        """A node that it fits has one of these."""
        return _keys(self.old) if self.head else frozenset({look(self.old)})

    @kept
    def head(self) -> Head | None:
        """If the rule holds at other indices and arguments too. The arguments of a density say which density it is."""
        head = definable(self.old)
        if head is None or (head.is_density() and head.arguments) or self.solved:
            return None
        places = (*filter(self._runs, head.mention.indices), *(head.arguments or ()))
        free = all(simple_name(place) for place in places) and any(
            labels(place) <= labels(self.new) for place in places
        )
        return head if free else None

    def instance(self, node: s.Node) -> s.Node | None:
        """What the rule makes of this very node."""
        if look(node) == look(self.old):
            return self.new
        ours, theirs = self.head, head_of(node) if self.head else None
        if ours and theirs and theirs.mention.name.primes and theirs.arguments and ours.arity == theirs.arity == 1:
            name = theirs.mention.name
            if replace(name, primes=0) == ours.mention.name and not theirs.mention.indices and ours.arguments:
                return _slope(self.new, ours.arguments[0], name.primes, theirs.arguments[0])
        if not (ours and theirs) or (ours.mention.key, ours.slots) != (theirs.mention.key, theirs.slots):
            return None
        if ours.mention.power != theirs.mention.power:
            return None
        formal, actual = ((*one.mention.indices, *(one.arguments or ())) for one in (ours, theirs))
        fixed = zip(ours.mention.indices, theirs.mention.indices, strict=True)
        if len(formal) != len(actual) or any(look(a) != look(b) for a, b in fixed if not self._runs(a)):
            return None
        # An argument that the other side never uses is one particular value, as the state A of V(A, γ) = 1/γ is.
        arguments = zip(ours.arguments or (), theirs.arguments or (), strict=False)
        if any(look(a) != look(b) and not labels(a) <= labels(self.new) for a, b in arguments):
            return None
        return _filled(self.new, {look(a): b for a, b in zip(formal, actual, strict=True) if look(a) != look(b)})

    def _runs(self, index: s.Node) -> bool:
        """The i of xᵢ stands for any index, and so does a c that the other side has as one. The θ of r_θ does not."""
        used = any(look(index) == look(one) for mention in mentions(self.new) for one in mention.indices)
        return simple_name(index) is not None and (is_usual_index(index) or (used and is_index(index)))


@remembered
def _keys(node: s.Node) -> frozenset[str]:
    """Its look, and the letter of its name if it is a name or a call."""
    head = head_of(node)
    return frozenset({look(node), head.mention.name.letter} if head else {look(node)})


def _slope(body: s.Node, variable: s.Node, order: int, point: s.Node) -> s.Node:
    """f′(a), for the f that has this body."""
    for _ in range(order):
        body = derivative_of(body, variable)
    return body if look(point) == look(variable) else evaluated(body, variable, point)


def derivative_of(body: s.Node, variable: s.Node) -> s.Node:
    operator = s.Frac(s.Mark("partial"), row_of([s.Mark("partial"), variable], [BESIDE] * 2))
    return row_of([operator, s.Brackets("[", body, "]")], [BESIDE] * 2)


def evaluated(body: s.Node, variable: s.Node, point: s.Node) -> s.Node:
    return s.Scripts(s.Brackets("", body, "|"), s.Chain((variable, grouped(point)), (EQUALS,)))


def _as_factor(value: s.Node) -> s.Node:
    """A number is bracketed too, or 2x would become 23, or two and a half."""
    numeric = isinstance(value, s.Number | s.Frac) and not has_names(value) and not getattr(value, "font", "")
    return s.Brackets("[", value, "]", start=value.start, end=value.end) if numeric else grouped(value, "[]")


def _filled(body: s.Node, values: Mapping[str, s.Node]) -> s.Node:
    """The body at these values of its parameters. An index that it binds gives way to a value of the same name."""
    taken = {look(node) for value in values.values() for node in s.walk(value)}
    clashing = sorted(variables_in(body, derivatives=False) & (taken - values.keys()))
    renamed = {**values, **{name: s.Letter(spare) for name, spare in zip(clashing, _SPARE_INDICES, strict=False)}}

    def visit(node: s.Node, *, index: bool) -> s.Node:
        if (value := renamed.get(look(node))) is not None:
            return value if index else _as_factor(value)
        whole = isinstance(node, s.Scripts) and mention_of(node) is not None
        return mapped(node, lambda part: visit(part, index=whole and part is getattr(node, "sub", None)))

    return visit(body, index=False)


def variables_in(node: s.Node, *, derivatives: bool = True) -> set[str]:
    """The looks of the names that some operator binds, or differentiates by."""
    found: list[s.Node] = []
    for part in s.walk(node):
        if isinstance(part, s.Scripts) and base_of(part) in (s.Mark("sum"), s.Mark("prod")):
            found += bound_by(part.sub)
        elif derivatives and isinstance(part, s.Scripts) and isinstance(part.base, s.Mark) and part.sub:
            found.append(part.sub)
        elif derivatives and isinstance(part, s.Frac) and is_derivative(part):
            found += Row.of(part.denominator).factors
    return set(map(look, found))


class Rewriter:
    """Applies rules, the first that fits at each place. A part that it has met before costs nothing."""

    def __init__(self, rules: Sequence[Rule], used: set[Rule] | None = None, depth: int = 0) -> None:
        self._rules, self._depth = rules, depth
        self.used: set[Rule] = set() if used is None else used
        self._lengths = sorted({rule.length for rule in rules} - {1}, reverse=True)
        self._wanted = frozenset().union(*[labels(rule.old) for rule in rules])
        self._keys = frozenset().union(*[rule.keys for rule in rules])
        self._done: dict[int, tuple[s.Node, s.Node]] = {}
        self._results: dict[str, s.Node | None] = {}

    def __call__(self, node: s.Node) -> s.Node:
        if not self._wanted or self._wanted.isdisjoint(labels(node)):
            return node
        if id(node) not in self._done:
            self._done[id(node)] = node, self._changed(node)
        return self._done[id(node)][1]

    def _result(self, node: s.Node) -> s.Node | None:
        if self._keys.isdisjoint(keys := _keys(node)):
            return None
        if (key := look(node)) not in self._results:
            self._results[key] = None
            for rule in self._rules:
                if not keys.isdisjoint(rule.keys) and (new := rule.instance(node)) is not None:
                    self.used.add(rule)
                    others = [other for other in self._rules if other is not rule and self._depth < DEEPEST]
                    self._results[key] = _as_factor(Rewriter(others, self.used, self._depth + 1)(new))
                    break
        return self._results[key]

    def _changed(self, node: s.Node) -> s.Node:
        if isinstance(node, s.Product):
            return self._in_row(node)
        if (new := self._result(node)) is not None:
            return new
        if isinstance(node, s.Frac) and is_derivative(node):
            return replace(node, numerator=self(node.numerator))
        if isinstance(node, s.Scripts) and (mention := mention_of(node)):
            if mention.power is None or mention.power is not node.sup:
                return node
            new = self._result(without_power(node))
            power = mention.power if transposing(mention.power) else self(mention.power)
            if new is None:
                return node if power is node.sup else replace(node, sup=power)
            return s.Scripts(new if isinstance(new, s.Brackets) else s.Brackets("[", new, "]"), None, power)
        if isinstance(node, s.Accent) or isinstance(base_of(node), s.Mark):
            return node
        return mapped(node, self)

    def _in_row(self, node: s.Node) -> s.Node:
        row, runs = Row.of(node), _runs_in(node)
        for start in range(len(row)):
            for length in self._lengths:
                if (end := start + length) > len(row):
                    continue
                if (start, end) not in runs:
                    bare = (*row.factors[: end - 1], peel(row.factors[end - 1])[0] or row.factors[end - 1])
                    runs[start, end] = Row(bare, row.signs).part(start, end)
                if new := self._result(runs[start, end]):
                    rest = [self._in_row(row.part(end))] if end < len(row) else []
                    before = [self._in_row(row.part(0, start))] if start else []
                    signs = [row.signs[0]] * bool(start) + [row.signs[start], *row.signs[end:][:1]]
                    brackets, wrap = peel(last := row.factors[end - 1])
                    if brackets and brackets is not last:
                        new = wrap(new if isinstance(new, s.Brackets) else s.Brackets("[", new, "]"))
                    return row_of((*before, new, *rest), signs)
        factors = [one if called else self(one) for one, called in zip(row.factors, _calls_in(node), strict=True)]
        return node if all(map(is_, factors, row.factors)) and _is_flat(row) else row_of(factors, row.signs)


@remembered
def _runs_in(row: s.Node) -> dict[tuple[int, int], s.Node]:
    """The stretches of it that rules have been tried on, each without the scripts of its last brackets."""
    return {}


def _is_flat(row: Row) -> bool:
    return s.Product not in map(type, row.factors)


@remembered
def _calls_in(node: s.Node) -> list[bool]:
    """For each factor, whether it is called."""
    row = Row.of(node)
    return [_is_called(row, place) for place in range(len(row))]


def _is_called(row: Row, place: int) -> bool:
    brackets, name = row.brackets(place + 1), mention_of(row.factors[place])
    if not (brackets and name and brackets.left == "("):
        return False
    inner = mention_of(brackets.body)
    if inner and all(one.name.bold and one.name.capital for one in (name, inner)):
        return False
    return isinstance(brackets.body, s.Listing) or bool(inner) or name.name.letter in FUNCTION_LETTERS


def rules_of(fact: Fact) -> Iterator[Rule]:
    """Each side that has a name in it, to the last side of its chain; and a first side to the second as well."""
    for sides in fact.equalities:
        # A last side with no name in it is the value in one example, or the 0 of a condition.
        last = next((side for side in reversed(sides[1:]) if has_names(side)), sides[-1])
        pairs = [(side, last) for side in sides if side is not last]
        pairs += [(sides[0], side) for side in (sides[1], sides[-1]) if side is not last]
        pairs += [(last, sides[0])] * (definable(last) is not None)
        for old, new in pairs:
            if has_names(old) and not isinstance(old, s.Sum) and not _recurs(old, new):
                yield Rule(old, new, fact, backward=new is sides[0])
                # A function that is named without its arguments has the ones that it was defined with.
                if fact.kind == "function" and old is sides[0] and len(row := Row.of(old)) == 2:
                    head = row.factors[0]
                    yield from [Rule(head, new, fact)] * (not getattr(base_of(head), "operator", False))


def _recurs(old: s.Node, new: s.Node) -> bool:
    """The σ of σ₀ is not σ."""
    name = mention_of(old)
    if name is None or name.power:
        return look(old) in looks_in(new)
    return any(spot(one.plain) == spot(name) for one in mentions(new))


def unknowns_of(left: s.Node, right: s.Node) -> list[s.Node]:
    """What an equation might be solved for: its operands, and then the plain names inside them."""
    alone = standing_alone((left, right))
    pieces = [piece for side in (left, right) for piece in _pieces_of(side, alone)]
    free = (node for side in (left, right) for name, node in free_letters(side, alone).items() if name in alone)
    names = [unpowered(node) for node in free if not any(map(labels, getattr(mention_of(node), "indices", ())))]
    return list({look(one): one for one in (*pieces, *names)}.values())


def _pieces_of(node: s.Node, alone: Alone) -> Iterator[s.Node]:
    """The operands that the node is computed from by arithmetic alone."""
    node = unbracketed(node)
    if isinstance(node, s.Sum):
        for _, term in signed_terms(node):
            yield from _pieces_of(term, alone)
    elif isinstance(node, s.Frac) and not is_derivative(node):
        yield from _pieces_of(node.numerator, alone)
    elif isinstance(node, s.Product):
        row = Row.of(node)
        for one in operands(row, alone):
            yield from _pieces_of(one.head, alone) if one.kind == "plain" else [row.part(one.start, one.end)]
    elif has_names(node):
        yield node


def solved_for(piece: s.Node, left: s.Node, right: s.Node, fact: Fact) -> Rule | None:
    """The equation as a rule for one of its pieces, if it is linear in that."""
    gap, trials = difference(left, right), (ZERO, ONE, s.Number("3"))
    at = [Rewriter([Rule(piece, number)])(gap) for number in trials]
    case = Miniature([gap])
    values = [found[0] for node in at if (found := case.values(node)) and len(found) == 1]
    if len(values) < len(at) or case.is_counter(" ".join(labels(piece))):
        return None
    slope = values[1] - values[0]
    if abs(slope) < 1e-9 or abs(values[2] - values[0] - 3 * slope) > 1e-6 * abs(slope):
        return None
    return Rule(piece, s.Frac(at[0], difference(at[0], at[1])), fact, (left, right))
