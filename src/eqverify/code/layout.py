"""Which arrays a formula's symbols make, and what a program calls them."""

from __future__ import annotations

import keyword
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, count

from ..catalogue.names import names_of, plain
from ..core import sizes
from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import shape_of
from ..core.sizes import tidy_size, whole
from ..core.terms import ONE, Over, Symbol, Term
from ..core.tree import children, free_symbols, substitute, unknowns, walk
from ..evaluate.setting import is_counter, is_infinity, variable_of
from ..record import record

RESERVED = frozenset({"np", "torch", "math", "len", "range", "int", "float", "max", "min", "softmax"})
"""Names that written code needs for itself."""
_LONGEST = 12
"""An integer with a larger bound counts steps, and does not run along an array."""
Overs = tuple[Over, ...]


@record
class Quantity:
    """An array: `term` at each value of the indices in `axes`, with the term's own rows and columns last."""

    term: Term
    axes: Overs = ()

    @property
    def lengths(self) -> tuple[Term, ...]:
        """A vector has one axis, whether it is a row or a column."""
        leading = (sizes.count(over.low or ONE, over.high or ONE) for over in self.axes)
        return (*leading, *(size for size in shape_of(self.term) if size != ONE))

    @property
    def is_whole(self) -> bool:
        """Whether its entries are integers by its form."""
        return all(
            isinstance(part, t.Add | t.Neg | t.Mul | t.Entry | t.Named)
            or (isinstance(part, t.Num) and part.value.denominator == 1 and not part.places)
            or (isinstance(part, t.Var) and part.symbol.domain in ("integer", "size"))
            for part in walk(self.term)
        )


def identifier(wishes: Sequence[str], taken: Container[str]) -> str:
    """The first wish that is a free name, else one with a number. No other text of the input gets into code."""
    safe = [name for name in wishes if name.isascii() and name.isidentifier() and not name.startswith("_")] or ["x"]
    safe = [name + "_" * (keyword.iskeyword(name) or name in RESERVED) for name in safe]
    return next(name for name in chain(safe, (f"{safe[0]}_{k}" for k in count(2))) if name not in taken)


def spellings(symbol: Symbol) -> list[str]:
    return names_of(replace(symbol, entry="") if "#" in symbol.entry else symbol)


def axis_order(symbol: Symbol) -> list[int]:
    """The places of a family's indices, that of the member (written above) first."""
    return sorted(range(len(symbol.family)), key=lambda place: "^" not in "".join(symbol.slots[place : place + 1]))


def member_names(member: t.Var) -> list[str]:
    """`h_0` and `g_t`; `m_prev` for mₜ₋₁, and `m_next` for mₜ₊₁."""
    marks = []
    for index in (member.indices[place] for place in axis_order(member.symbol)):
        step = whole(substitute(index, dict.fromkeys(free_symbols(index), t.ZERO))) if free_symbols(index) else None
        marks.append({-1: "prev", 1: "next"}.get(step or 0) or plain(to_latex(index).replace("-", " minus ")))
    return ["_".join((name, *marks)) for name in spellings(member.symbol)]


def bounds(givens: Iterable[Term]) -> dict[Symbol, Over]:
    """The range that the givens allow each integer symbol. Of an array or a family, it is that of every entry."""
    found: dict[Symbol, Over] = {}
    for given in givens:
        while isinstance(given, t.ForAll):
            given = given.body
        if not isinstance(given, t.Rel) or given.operator not in ("<", "<=", ">", ">="):
            continue
        small, large = (given.left, given.right)[:: 1 if "<" in given.operator else -1]
        gap = "=" not in given.operator
        for side, subject, limit in ((-1, large, small), (1, small, large)):
            member = variable_of(subject)
            if member and member.symbol.domain == "integer" and all(s.domain == "size" for s in free_symbols(limit)):
                old = found.get(member.symbol, Over(member.symbol, None, None))
                end = tidy_size(t.Add((limit, t.number(-side * gap))))
                if side < 0 or (whole(end) or 0) <= _LONGEST:
                    found[member.symbol] = replace(old, low=end) if side < 0 else replace(old, high=end)
    return found


def extreme(index: Term, overs: Sequence[Over], *, highest: bool) -> Term | None:
    """The largest or the least value of an index as the others run; None if it has none, or is not linear in them."""
    member = variable_of(index)
    if member is not None and not (is_counter(member.symbol) and not member.indices):
        own = next((over for over in overs if over.symbol == member.symbol), None)
        return None if own is None else own.high if highest else own.low
    for over in reversed(overs):
        if over.symbol in free_symbols(index):
            slope = whole(t.Add((substitute(index, {over.symbol: t.Add((t.Var(over.symbol), ONE))}), t.Neg(index))))
            end = None if slope is None else over.high if (slope > 0) == highest else over.low
            if end is None or is_infinity(end):
                return None
            index = substitute(index, {over.symbol: end})
    return tidy_size(index) if all(is_counter(s) and not s.family for s in free_symbols(index)) else None


def _largest(ends: Iterable[Term | None]) -> Term | None:
    """A size counts as larger than any number."""
    known = list(dict.fromkeys(filter(None, ends)))
    known = [end for end in known if free_symbols(end)] or known
    known = [end for end in known if all((whole(t.Add((other, t.Neg(end)))) or 0) <= 0 for other in known)]
    return None if not known else known[0] if len(known) == 1 else t.Apply("max", tuple(known))


class Layout:
    """The inputs of some quantities, which together make one formula."""

    def __init__(self, quantities: Sequence[Quantity], givens: Sequence[Term]) -> None:
        axes = {over.symbol for quantity in quantities for over in quantity.axes}
        ends = [end for quantity in quantities for over in quantity.axes for end in children(over)]
        self.unknowns = [s for s in unknowns(*(one.term for one in quantities), *ends) if s not in axes]
        self.rules: dict[Symbol, tuple[t.Rule, ...]] = {}
        """Of each sequence that a recurrence defines."""
        self.uses: dict[tuple[Term, Overs], None] = {}
        """Each subterm, with the ranges that are open around it."""
        # An integer with no upper bound is the last of its own range.
        self._ranges = tuple(
            replace(over, high=t.Var(symbol)) if over.high is None and not symbol.family else over
            for symbol, over in bounds(givens).items()
            if symbol not in axes
        )
        for quantity in quantities:
            self._visit(quantity.term, quantity.axes)

    def _visit(self, term: Term, overs: Overs) -> None:
        if (term, overs) in self.uses:
            return
        self.uses[term, overs] = None
        if isinstance(term, t.Recur):
            last = extreme(term.member.indices[0], (*self._ranges, *overs), highest=True)
            self._visit(term.member, overs)
            for rule in term.rules:
                self.rules[rule.symbol] = term.rules
                self._visit(rule.body, (*overs, *(replace(over, high=over.high or last) for over in rule.over)))
            return
        for part in children(term):
            inside = isinstance(term, t.Big | t.Stack) and part not in (term.over.low, term.over.high)
            self._visit(part, (*overs, term.over) if inside else overs)  # type: ignore[attr-defined]

    def _members(self, symbol: Symbol) -> list[tuple[t.Var, Overs]]:
        return [(term, overs) for term, overs in self.uses if isinstance(term, t.Var) and term.symbol == symbol]

    def array(self, symbol: Symbol) -> Quantity | None:
        """A whole family, as far as the formula reaches in it. It starts at member 1, unless an earlier one is used."""
        axes = {}
        for place in axis_order(symbol):
            used = [(member.indices[place], (*self._ranges, *overs)) for member, overs in self._members(symbol)]
            lows = (extreme(index, overs, highest=False) for index, overs in used)
            first = min([1, *(k for low in lows if low and (k := whole(low)) is not None)])
            declared = symbol.family[place]
            last = declared.high or _largest(extreme(index, overs, highest=True) for index, overs in used)
            if last is None or any(declared.symbol in free_symbols(size) for size in symbol.shape):
                return None
            axes[place] = Over(Symbol("#", domain="integer", tag=place), declared.low or t.number(first), last)
        indices = tuple(t.Var(axes[place].symbol) for place in sorted(axes))
        return Quantity(t.Var(symbol, indices), tuple(axes.values()))

    def _single_members(self, symbol: Symbol) -> list[t.Var]:
        """Those that no sum runs over, if all are such."""
        members = self._members(symbol)
        runs = any(over.symbol in free_symbols(member) for member, overs in members for over in overs)
        return [] if runs else list(dict.fromkeys(member for member, _ in members))

    def starts(self, symbol: Symbol) -> list[t.Var]:
        """The first members of a recurrent sequence, which no rule gives."""
        array = self.array(symbol)
        first = whole(array.axes[0].low or ONE) if array and len(array.axes) == 1 else None
        lows = [whole(rule.over[0].low or ONE) for rule in self.rules[symbol] if rule.symbol == symbol]
        if first is None or None in lows:
            return []
        return [t.Var(symbol, (t.number(k),)) for k in range(first, min(k for k in lows if k is not None))]

    def _forms(self, symbol: Symbol) -> Iterator[tuple[list[str], Quantity, bool]]:
        """Each way to pass a symbol or a part of it: the names, the array, and whether this is the usual way."""
        names = spellings(symbol)
        if symbol in self.rules:
            yield from ((member_names(start), Quantity(start), True) for start in self.starts(symbol))
        elif not symbol.family:
            yield names, Quantity(t.Var(symbol)), True
        else:
            array, members = self.array(symbol), self._single_members(symbol)
            stepped = array is None or any(s.domain != "size" for size in array.lengths for s in free_symbols(size))
            lone = len(members) == 1 and not any(map(free_symbols, members[0].indices))
            if lone:
                yield member_names(members[0]) + names, Quantity(members[0]), True
                members = []
            if array and lone:
                yield names, array, False
            elif array:
                yield names, array, not (stepped and members)
            if (
                array and stepped and not (members or lone) and len(array.axes) == 1
            ):  # the input of a recurrence's last step
                members, stepped = [t.Var(symbol, (array.axes[0].high or ONE,))], False
            for member in members:
                yield names * (len(members) == 1) + member_names(member), Quantity(member), stepped

    @cached_property
    def _passable(self) -> list[Symbol]:
        return [symbol for symbol in self.unknowns if symbol.arguments is None]

    @cached_property
    def inputs(self) -> dict[str, Quantity]:
        """All that the formula depends on, each under a name of its own. A plain x has the name before a bold one."""
        forms = [form for symbol in self._passable for form in self._forms(symbol) if form[2]]
        names: dict[Quantity, str] = {}
        for wishes, quantity, _ in sorted(forms, key=lambda form: bool(shape_of(form[1].term))):
            names[quantity] = identifier(wishes, names.values())
        return {names[quantity]: quantity for _, quantity, _ in forms}

    @cached_property
    def defined(self) -> list[tuple[list[str], Quantity]]:
        """The defined names, which a function may take ready-made."""
        found = []
        for term, overs in self.uses:
            if isinstance(term, t.Named) and isinstance(label := term.label, t.Var):
                written = [s for place in axis_order(label.symbol) for s in free_symbols(label.indices[place])]
                running = {over.symbol: over for over in overs if over.symbol in free_symbols(term)}
                if all(s in self.unknowns or s in running for s in free_symbols(term)):
                    axes = tuple(running[s] for s in dict.fromkeys((*written, *running)) if s in running)
                    if all(is_box(over, axes) for over in axes):
                        found.append((spellings(label.symbol), Quantity(term, axes)))
        return found

    def meanings(self, name: str) -> list[Quantity]:
        """What a parameter of this name may be, likeliest first."""
        forms = [form[:2] for symbol in self._passable for form in self._forms(symbol)]
        wanted = {name, name.removesuffix("_").replace("lambda", "lamda")}
        found = [quantity for names, quantity in forms if wanted & set(names)]
        found += [quantity for names, quantity in self.defined if wanted & set(names)][:1]
        return list(dict.fromkeys([*filter(None, [self.inputs.get(name)]), *found]))


def is_box(over: Over, others: Sequence[Over] = ()) -> bool:
    """Whether an index runs between two ends that the others do not move, so that it can be an array's axis."""
    if over.low is None or over.high is None or over.where is not None or is_infinity(over.high):
        return False
    return not any(other.symbol in free_symbols(end) for other in others for end in (over.low, over.high))


def ranged(over: Over) -> list[Term]:
    """The conditions that keep a single value of an index within its range."""
    index = t.Var(over.symbol)
    conditions = [t.Rel("<=", over.low or ONE, index), over.high and t.Rel("<=", index, over.high), over.where]
    return [condition for condition in conditions if condition]


def in_axis_order(overs: Sequence[Over], term: Term, left: Sequence[str] = ()) -> Overs:
    """Free indices as the left side has them; failing that, a member's first, and then by the alphabet."""
    members = {
        symbol
        for part in walk(term)
        if isinstance(shown := part.label if isinstance(part, t.Named) else part, t.Var)
        for index, slot in zip(shown.indices, shown.symbol.slots, strict=False)
        for symbol in free_symbols(index)
        if "^" in slot
    }

    def rank(over: Over) -> tuple[int, bool, str]:
        name = over.symbol.name
        return left.index(name) if name in left else len(left), over.symbol not in members, name

    return tuple(sorted(overs, key=rank))
