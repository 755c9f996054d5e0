"""From one form of an expression to another: work on both until they meet, then read one half backwards."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.terms import Term
from ..core.tree import map_children, unfold, walk
from . import laws
from .algebra import add, broadcast, mul, negated, split, summands, tidy
from .calculus import has_open, swapped
from .ink import cost, shown, shows
from .keys import key
from .lines import Line, definition, together
from .ranges import Ranges, upward
from .rational import cancel, lowest_terms
from .setting import Setting
from .simplify import simplify
from .sums import spread, sums_first

_LONGEST = 400
"""The cost beyond which a line explains nothing."""

_BACKWARDS = {
    "multiply out": "factor",
    "cancel": "write as one product",
    "split the sum": "join the sums",
    "join the sums": "split the sum",
    "take out the common factor": "multiply out",
    "common denominator": "split the fraction",
    "write out in entries": "write with matrices",
    "write out the terms": "write as a sum",
    "simplify": "rearrange",
    "simplify the argument": "rewrite the argument",
    "collect and factor": "multiply out",
    "collect like terms": "multiply out",
    "multiply out and collect": "factor",
}

CLOSED_FORMS: tuple[tuple[str, laws.Law], ...] = (
    ("geometric series", laws.geometric_series),
    ("sum of powers", laws.power_sum),
    ("the sum telescopes", laws.telescope),
    ("Sherman–Morrison formula", laws.sherman_morrison),
)


def everywhere(law: laws.Law, term: Term) -> Term:
    return upward(term, lambda part, _: law(part) or part)


@lru_cache(maxsize=1 << 8)
def form(term: Term) -> str:
    """Equal for terms that differ only in how a product is laid out, or in where its minus sign stands."""

    def oriented(part: Term, _: Ranges) -> Term:
        return t.Neg(negated(part)) if isinstance(part, t.Add) and key(negated(part)) < key(part) else part

    return key(upward(tidy(term), oriented))


@dataclass
class _Side:
    lines: list[Line]

    @property
    def term(self) -> Term:
        return self.lines[-1].term

    @property
    def tidy(self) -> Term:
        return tidy(self.term)

    def write(self, rule: str, term: Term) -> bool:
        new = cost(term) <= _LONGEST and all(form(term) != form(line.term) for line in self.lines)
        if new:
            self.lines.append(Line(rule, term))
        return new


def meeting(left: Sequence[Line], right: Sequence[Line]) -> list[Line] | None:
    """The shortest way down `left` and back up `right`, if they have a line in common."""
    places = {form(line.term): place for place, line in reversed(list(enumerate(right)))}
    pairs = [(down, places[name]) for down, line in enumerate(left) if (name := form(line.term)) in places]
    if not pairs:
        return None
    down, up = min(pairs, key=sum)
    if up and has_open(right[0].term) and key(unfold(right[0].term)) != key(unfold(right[up].term)):
        # Nobody reads differentiation backwards: each side is worked out, and they come to the same.
        return [
            *left[: down + 1],
            Line("the other side", right[0].term, afresh=True),
            *right[1:up],
            replace(right[up], term=left[down].term),
        ]
    back = [Line(_BACKWARDS.get(right[n].rule, right[n].rule), right[n - 1].term) for n in range(up, 0, -1)]
    if back:
        return [*left[: down + 1], *back]
    return (
        [*left[:down], Line(left[down].rule, right[0].term)]
        if down
        else [left[0], _restated(left[0].term, right[0].term)]
    )


def _restated(term: Term, goal: Term) -> Line:
    """The one step between two spellings of the same tidy term."""
    parts = [*shown(term), *shown(goal)]
    if any(isinstance(part, t.Transpose) and isinstance(part.operand, t.MatMul) for part in parts):
        return Line(r"$(AB)^\top = B^\top A^\top$", goal)
    if any(isinstance(part, t.Apply) and part.function == "trace" for part in parts):
        return Line("the trace is linear, and unchanged by rotation and transposition", goal)
    return Line("simplify" if cost(goal) < cost(term) else "rearrange", goal)


def bridge(left: Sequence[Line], right: Sequence[Line], setting: Setting) -> list[Line] | None:
    """Extend two derivations until they meet."""
    sides = _Side(list(left)), _Side(list(right))
    for _ in _moves(sides, setting):
        if found := meeting(sides[0].lines, sides[1].lines):
            return found
    return None


def _moves(sides: tuple[_Side, _Side], setting: Setting) -> Iterator[None]:
    """Pauses after each new line. The cheapest kind of move that changes either side goes first."""
    yield
    moves: list[Callable[[_Side, _Side], bool]] = [
        _unshared_names,
        *(_by_law(*named) for named in CLOSED_FORMS),
        _by_law("$(AB)^{-1} = B^{-1} A^{-1}$", laws.inverse_of_product),
        _by_law("the determinant is multiplicative", laws.determinants),
        _by_law("simplify the argument", _cancel_argument),
        _by_law("laws of logarithms", laws.logarithms),
        _by_law("definitions of the standard functions", laws.standard_functions),
        lambda side, other: _has_bracket_below(side.term) and _one_fraction(side, other),
        lambda side, _: not _has_bracket_below(side.term) and side.write("multiply out", everywhere(spread, side.tidy)),
        _by_law("a product distributes over a sum", laws.sum_outside),
        lambda side, other: _reorder_sums(side, other, setting),
        lambda side, _: _by_rules(side, setting),
        _by_law("laws of exponents", laws.exponents),
        _by_law("write out the terms", laws.written_out),
        _by_law("addition formulas", laws.angles),
        _by_law(r"$\sin^2 u + \cos^2 u = 1$", laws.pythagoras),
        _all_names,
        _by_law("Woodbury's identity", laws.woodbury),
        _by_law("write out in entries", laws.entries),
        _by_law("multiply out", spread),
        _one_fraction,
    ]
    for _ in range(14):
        if not any(move(side, other) for move in moves for side, other in (sides, sides[::-1])):
            return
        yield


def _unfold(side: _Side, hidden: Callable[[Term], bool]) -> bool:
    names = [part for part in shown(side.term) if isinstance(part, t.Named) and hidden(part)]
    values: dict[Term, Term] = {}
    for name in names:
        value = name.value
        while isinstance(value, t.Named) and hidden(value):
            value = value.value
        values[name] = value
    return bool(names) and side.write(definition(names), swapped(side.term, values))


def _is_alias(name: Term) -> bool:
    """Whether the name is only another spelling of an entry or a row, which says more than its value."""
    if isinstance(name, t.Named) and isinstance(name.label, t.Indicator):
        return True
    value = name.value if isinstance(name, t.Named) else name
    while isinstance(value, t.Transpose | t.Entry):
        value = value.operand if isinstance(value, t.Transpose) else value.array
    return isinstance(value, t.Stack | t.Var)


def _unshared_names(side: _Side, other: _Side) -> bool:
    theirs = {key(part) for part in shown(other.term) if isinstance(part, t.Named)}
    beneath = {key(part) for name in shown(other.term) if isinstance(name, t.Named) for part in _below(name)}
    return _unfold(side, lambda name: key(name) not in theirs | beneath and not _is_alias(name))


def _below(name: t.Named) -> Iterator[Term]:
    return (part for part in walk(name.value) if isinstance(part, t.Named))


def _all_names(side: _Side, other: _Side) -> bool:
    return _unfold(side, lambda name: not _is_alias(name))


def _has_bracket_below(term: Term) -> bool:
    return shows(term, lambda part: isinstance(part, t.Div) and shows(part.denominator, lambda p: isinstance(p, t.Add)))


def _cancel_argument(term: Term) -> Term | None:
    match term:
        case t.Apply("log", (argument,)) if shows(argument, lambda part: isinstance(part, t.Add)):
            return next((t.Apply("log", (form,)) for form in lowest_terms(argument)), None)
    return map_children(term, cancel) if isinstance(term, t.Apply) else None


def _by_law(rule: str, law: laws.Law) -> Callable[[_Side, _Side], bool]:
    def move(side: _Side, other: _Side) -> bool:
        if law is laws.entries and not any(shows(s.term, lambda p: isinstance(p, t.Entry)) for s in (side, other)):
            return False
        return side.write(rule, everywhere(law, side.tidy))

    return move


def _by_rules(side: _Side, setting: Setting) -> bool:
    """Deltas and hypotheses, but no folding: that would undo the other moves."""
    return sum(side.write(line.rule, line.term) for line in simplify(side.tidy, setting, unfolding=True)) > 0


def _reorder_sums(side: _Side, other: _Side, setting: Setting) -> bool:
    """Write double sums alike if they differ only in the order of summation, or of a symmetric matrix's indices."""
    symmetric = {fact.result: fact.rule for fact in setting.facts if fact.pattern == t.Transpose(fact.result)}

    def mirrored(part: Term) -> Term:
        if isinstance(part, t.Entry) and part.array in symmetric:
            return t.Entry(part.array, part.indices[::-1], part.origins)
        return part if isinstance(part, t.Named) else map_children(part, mirrored)

    cited: list[str] = []
    known: dict[str, Term] = {}

    def alike(part: Term) -> Term:
        product = split(part)
        unit = replace(product, coefficient=Fraction(1)).term()
        plain, mirror = key(sums_first(unit)), key(sums_first(mirrored(unit)))
        if plain not in known and mirror in known:
            cited.extend(rule for matrix, rule in symmetric.items() if matrix in shown(unit))
            plain = mirror
        return mul(t.Num(product.coefficient), known.setdefault(plain, unit))

    for part in summands(other.tidy):
        alike(part)
    del cited[:]
    result = broadcast(add(*map(alike, summands(side.tidy))), shape_of(side.term))
    return side.write(together([*cited, "exchange the sums"]), result)


def _one_fraction(side: _Side, other: _Side) -> bool:
    def reduced(part: Term) -> Term | None:
        fractional = shows(part, lambda piece: isinstance(piece, t.Div) and not isinstance(piece.denominator, t.Num))
        return next(iter(lowest_terms(part)), None) if fractional else None

    def inside(part: Term, ranges: Ranges) -> Term:
        return map_children(part, lambda p: reduced(p) or p) if isinstance(part, t.Apply | t.Big) else part

    term = upward(side.tidy, inside)
    return side.write("common denominator", reduced(term) or term)
