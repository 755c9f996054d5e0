"""The normal form of densities. A conditional is a ratio of marginals, and a marginal is a positive atom.

Stated independence factorises a marginal as it is built, and a sum over all values of one of its variables takes that
variable out. A *run* such as x_{1:t} is one piece, whose values are the members of a sequence.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, islice, permutations, product
from typing import TYPE_CHECKING, NamedTuple

from ..core import chance as c
from ..core import terms as t
from ..core.nodes import node
from ..core.terms import Symbol, Term
from ..core.tree import bare, opened
from . import arrays, binders, elementary
from .algebra import ONE, ZERO, Atom, GiveUp, Monomial, Poly, add, term
from .algebra import product as multiplied
from .facts import POSITIVE, Fact, admits
from .problems import conjuncts

if TYPE_CHECKING:
    from .context import Context
    from .lowering import Lowering

_MOST_INSTANCES = 16


@node
class Enumeration(Term):
    """A given: as `index` runs from `low` to `high`, `value` is each value of the stems once, and a sum over those
    weighs it by `weight`. With a `span` it is each run of values from one index to another instead, and `value` is the
    sequence's symbol."""

    stems: tuple[str, ...]
    index: Symbol
    low: Term
    high: Term
    value: Term
    weight: Term
    span: tuple[Term, ...] = ()


@node
class Runs(Term):
    """A given: these sequences give values to runs, and each distribution has these variables with no index."""

    sequences: tuple[Symbol, ...]
    lone: tuple[tuple[Symbol, str, str], ...]


class Piece(NamedTuple):
    """One variable at a value; or a run from `indices[0]` to `last`, and then `value` picks among sequences."""

    stem: str
    name: str
    indices: tuple[Poly, ...]
    value: tuple[Poly, ...] = ()
    last: Poly | None = None
    sequence: Symbol | None = None

    @property
    def polys(self) -> tuple[Poly, ...]:
        return *self.indices, *self.value, *([] if self.last is None else [self.last])

    @property
    def high(self) -> Poly:
        return self.indices[0] if self.last is None else self.last

    def between(self, low: Poly, high: Poly) -> Piece:
        return self if self.last is None else self._replace(indices=(low,), last=high)


class Joint(NamedTuple):
    """One distribution at some parameters."""

    symbol: Symbol
    parameters: tuple[Poly, ...]


class _Statement(NamedTuple):
    under: Symbol | None
    indices: tuple[Atom, ...]
    sides: tuple[list[Piece], ...]
    """Left, right and given."""


@dataclass
class Variables:
    at: Callable[[Context, Term, dict[Symbol, Poly]], Poly]
    """The normal form of a term in which some symbols have values."""
    runs: Runs
    enumerations: list[Enumeration] = field(default_factory=list)
    listed: dict[str, list[Poly]] = field(default_factory=dict)
    statements: list[_Statement] = field(default_factory=list)
    copies: list[c.Copies] = field(default_factory=list)


def variables_of(lowering: Lowering, givens: Sequence[Term]) -> Variables | None:
    stated = [opened(part) for given in givens for part in conjuncts(given)]
    runs = next((one for _, one in stated if isinstance(one, Runs)), None)
    if runs is None:
        return None

    def at(context: Context, term: Term, values: dict[Symbol, Poly]) -> Poly:
        return type(lowering)(context, values, guarded=True).whole(term)

    found = Variables(at, runs)
    for overs, one in stated:
        match one:
            case Enumeration():
                found.enumerations.append(one)
            case c.Values(stem, listed) if listed:
                found.listed[stem] = [lowering.entry(value) for value in listed]
            case c.Copies():
                found.copies.append(one)
            case c.Separate(left, right, given, under) if not any(over.where for over in overs):
                inner, indices = lowering, list[Atom]()
                for over in overs:
                    low, high = (None if end is None else inner.entry(end) for end in (over.low, over.high))
                    inner, index = inner.enter(low, high)
                    inner, indices = inner.bind(over.symbol, index.poly), [*indices, index]
                sides = tuple([_variable(inner, outcome) for outcome in side] for side in (left, right, given))
                found.statements.append(_Statement(under, tuple(indices), sides))
    return found


def _variable(lowering: Lowering, outcome: c.Outcome) -> Piece:
    last = None if outcome.last is None else lowering.entry(outcome.last)
    return Piece(outcome.stem, outcome.name, tuple(map(lowering.entry, outcome.indices)), (), last)


def _piece(lowering: Lowering, outcome: c.Outcome) -> Piece:
    piece, value = _variable(lowering, outcome), bare(outcome.value)
    member, own = (bare(value.body), value.parameters) if isinstance(value, t.Lambda) else (value, ())
    if isinstance(member, t.Var) and member.symbol in lowering.context.table.variables.runs.sequences:
        alike = len(piece.indices) == 1 and not own and lowering.entry(member.indices[-1]) == piece.high
        if alike or (own and member.indices[-1] == t.Var(own[0])):
            picks = tuple(map(lowering.entry, member.indices[:-1]))
            return piece._replace(value=picks, last=piece.high, sequence=member.symbol)
    if outcome.last is not None:
        raise GiveUp("the values of a run are no sequence")
    return piece._replace(value=(lowering.whole(value),))


def density(lowering: Lowering, written: c.Density) -> Poly:
    context = lowering.context
    if context.table.variables is None:
        raise GiveUp("nothing is known of the variables")
    joint = Joint(written.symbol, tuple(map(lowering.whole, written.parameters)))
    own, given = ([_piece(lowering, one) for one in side] for side in (written.outcomes, written.given))
    return marginal(context, joint, [*own, *given]) * _inverse(context, joint, given)


def _inverse(context: Context, joint: Joint, pieces: Sequence[Piece]) -> Poly:
    return elementary.invert(context, marginal(context, joint, pieces), safe=True)


def is_marginal(atom: Atom) -> bool:
    return atom.kind == "call" and bool(atom.head.layout) and not atom.head.derivatives


def _parts(head: arrays.Signature, args: Sequence[Poly]) -> tuple[Joint, list[Piece]]:
    rest = iter(args)
    count, *layout = head.layout
    joint = Joint(head.symbol, tuple(islice(rest, count)))
    pieces = [
        Piece(stem, name, tuple(islice(rest, indices)), tuple(islice(rest, values)), sequence and next(rest), sequence)
        for stem, name, indices, values, sequence in layout
    ]
    return joint, pieces


def _signature(joint: Joint, pieces: Sequence[Piece]) -> tuple[arrays.Signature, tuple[Poly, ...]]:
    layout = ((one.stem, one.name, len(one.indices), len(one.value), one.sequence) for one in pieces)
    head = arrays.Signature(joint.symbol, 0, False, (), (len(joint.parameters), *layout))
    return head, (*joint.parameters, *(poly for one in pieces for poly in one.polys))


def rebuilt(context: Context, head: arrays.Signature, args: Sequence[Poly]) -> Poly:
    return marginal(context, *_parts(head, args))


def marginal(context: Context, joint: Joint, pieces: Sequence[Piece]) -> Poly:
    pieces = _tidied(context, pieces)
    if not pieces:
        return ONE
    key = ("marginal", joint, *pieces)
    found: Poly | None = context.memo.get(key)
    if found is None:
        context.table.spend(2)
        ways = (way(context, joint, pieces) for way in (_of_copies, _factorised, _by_complement))
        found = context.memo[key] = next(filter(None, ways), None) or arrays.call(context, *_signature(joint, pieces))
    return found


def _tidied(context: Context, pieces: Sequence[Piece]) -> list[Piece]:
    """In order, without empty runs, and with runs that touch made one."""
    kept = [one for one in dict.fromkeys(pieces) if one.last is None or not context.positive(one.indices[0] - one.last)]
    for first, second in permutations(kept, 2):
        if first.sequence and (*first[:2], first.value, first.sequence) == (*second[:2], second.value, second.sequence):
            (a, b), (low, high) = (first.indices[0], first.high), (second.indices[0], second.high)
            if context.nonnegative(low - a):
                inside = context.nonnegative(b - high)
                if inside or (context.nonnegative(b + 1 - low) and context.nonnegative(high - b)):
                    others = [one for one in kept if one not in (first, second)]
                    return _tidied(context, [*others, first if inside else first.between(a, high)])
    return sorted(kept, key=lambda one: (one.stem, one.name, bool(one.sequence), [poly.key for poly in one.polys]))


def _by_complement(context: Context, joint: Joint, pieces: list[Piece]) -> Poly | None:
    """The last of a few listed values has what the others leave."""
    for piece in pieces:
        values, others = context.table.variables.listed.get(piece.stem), [one for one in pieces if one is not piece]
        if values and piece.last is None and piece.value == (values[-1],) and not _is_named_twice(piece, others):
            rivals = (marginal(context, joint, [*others, piece._replace(value=(value,))]) for value in values[:-1])
            rest = context.reduce(marginal(context, joint, others) - add(rivals))
            context.learn(Fact(rest, POSITIVE))
            return rest
    return None


def _is_named_twice(piece: Piece, others: Sequence[Piece]) -> bool:
    return any(one[:3] == piece[:3] for one in others)


def _of_copies(context: Context, joint: Joint, pieces: list[Piece]) -> Poly | None:
    """Given the variables with no index, each index has a factor of its own."""
    variables: Variables = context.table.variables
    for stems, identical in (copies.parts() for copies in variables.copies):
        lone = [one for one in pieces if one.stem not in stems]
        needed = {(stem, name, ()) for symbol, stem, name in variables.runs.lone if symbol == joint.symbol}
        members: dict[tuple[tuple[Poly, ...], Poly | None], list[Piece]] = {}
        for one in (one for one in pieces if one.stem in stems):
            members.setdefault((one.indices, None if one.indices[:1] == (one.last,) else one.last), []).append(one)
        if any(one.indices for one in lone) or not members or any(len(indices) > 1 for indices, _ in members):
            continue
        groups = list(members.values())
        if len(groups) == 1 and next(iter(members))[1] is None:
            plain = [_generic(context, one) for one in groups[0]] if identical else groups[0]
            return marginal(context, joint, [*lone, *plain]) if plain != groups[0] else None
        apart = all(_are_apart(context, a[0], b[0]) for a, b in combinations(groups, 2))
        if apart and {one[:3] for one in lone} == {one for one in needed if one[0] not in stems}:
            return context.reduce(
                multiplied([marginal(context, joint, lone), *(_each(context, joint, lone, one) for one in groups)])
            )
    return None


def _generic(context: Context, piece: Piece) -> Piece:
    """The variable with no index that a member is a copy of, at the member's value."""
    value = piece.value
    if piece.sequence:
        places = {over.symbol: at for over, at in zip(piece.sequence.family, (*value, piece.high), strict=True)}
        value = (context.table.variables.at(context, t.Var(piece.sequence, tuple(map(t.Var, places))), places),)
    return Piece(piece.stem, piece.stem, (), value)


def _are_apart(context: Context, first: Piece, second: Piece) -> bool:
    if not first.indices or not second.indices:
        return True
    ordered = context.positive(first.indices[0] - second.high) or context.positive(second.indices[0] - first.high)
    single = all(one.high == one.indices[0] for one in (first, second))
    return ordered or (single and context.nonzero(first.high - second.high))


def _each(context: Context, joint: Joint, lone: list[Piece], group: list[Piece]) -> Poly:
    if group[0].last is None or group[0].last == group[0].indices[0]:
        return marginal(context, joint, [*lone, *group]) * _inverse(context, joint, lone)
    taken = [
        index
        for poly in (*joint.parameters, *(p for one in (*lone, *group) for p in one.polys))
        for index in poly.indices
    ]
    index = context.table.new_index(group[0].indices[0], group[0].last, taken)
    factor = _each(context, joint, lone, [one.between(index.poly, index.poly) for one in group])
    return binders.product_over(context, index, context.reduce(factor))


def _factorised(context: Context, joint: Joint, pieces: list[Piece]) -> Poly | None:
    """p(A, B, C) = p(A, C) p(B, C) / p(C), where the pieces are parts of A and B, and all of C."""
    for statement in context.table.variables.statements:
        for left, right, given in (
            _instances(context, statement, pieces) if statement.under in (None, joint.symbol) else ()
        ):
            shared, rest = _taken(context, pieces, given)
            ours, rest = _taken(context, rest, left)
            theirs, rest = _taken(context, rest, right)
            covered = not _tidied(context, _taken(context, given, shared)[1])
            if ours and theirs and covered and not rest:
                halves = (marginal(context, joint, [*half, *shared]) for half in (ours, theirs))
                return context.reduce(multiplied(halves) * _inverse(context, joint, shared))
    return None


def _instances(context: Context, statement: _Statement, pieces: list[Piece]) -> Iterator[Sequence[list[Piece]]]:
    """The statement at the indices that make one of its variables the last of a piece. A run is shortened only until
    it ends before its letter, so that x_{1:t} and x_{1:t+1} come to the same pieces."""
    options = [
        dict.fromkeys(
            value
            for own in (one for side in statement.sides for one in side if one.indices)
            if (line := own.high.linear_in(index)) and line[0] == ONE and not line[1].indices
            for piece in pieces
            if piece[:2] == own[:2] and piece.indices
            if (value := piece.high - line[1]).offset >= 0 or all(one.last in (None, *one.indices) for one in pieces)
        )
        for index in statement.indices
    ]
    for values in islice(product(*options), _MOST_INSTANCES):
        instance = dict(zip(statement.indices, values, strict=True))
        if admits(context, Fact(ZERO, 0), instance):
            yield [[_at(context, one, instance) for one in side] for side in statement.sides]


def _at(context: Context, piece: Piece, instance: dict[Atom, Poly]) -> Piece:
    last = None if piece.last is None else context.substitute(piece.last, instance)
    return piece._replace(indices=tuple(context.substitute(index, instance) for index in piece.indices), last=last)


def _taken(context: Context, pieces: Sequence[Piece], spans: Sequence[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The parts of the pieces that certainly lie in the spans, and the other parts."""
    inside: list[Piece] = []
    rest = list(pieces)
    for span in spans:
        before, rest = rest, []
        for piece in before:
            low, high = _overlap(context, piece, span) or (None, None)
            if piece[:3] == span[:3] and piece.last is None and span.last is None:
                inside.append(piece)
            elif low is None or high is None:
                rest.append(piece)
            else:
                inside.append(piece.between(low, high))
                ends = [] if piece.last is None else [(piece.indices[0], low - 1), (high + 1, piece.last)]
                rest += [piece.between(a, b) for a, b in ends if not context.positive(a - b)]
    return inside, rest


def _overlap(context: Context, piece: Piece, span: Piece) -> tuple[Poly, Poly] | None:
    if piece[:2] != span[:2] or len(piece.indices) != 1 or len(span.indices) != 1:
        return None
    (a, b), (low, high) = (piece.indices[0], piece.high), (span.indices[0], span.high)
    start = a if context.nonnegative(a - low) else low if context.nonnegative(low - a) else None
    end = b if context.nonnegative(high - b) else high if context.nonnegative(b - high) else None
    if start is None or end is None:
        return None
    # An overlap that is empty at some indices only is a run like any other.
    sometimes = context.nonnegative(end - start + 1) and not context.positive(start - end) and piece.last is not None
    return (start, end) if (start, end) == (a, b) or context.nonnegative(end - start) or sometimes else None


def summed_out(context: Context, index: Atom, monomial: Monomial) -> Poly | None:
    """The sum over `index`, if that runs over the values of one variable, and the monomial is a marginal's."""
    atoms = [atom for atom, _ in monomial if atom.kind == "call" and atom.head.layout]
    parts = [_parts(atom.head, atom.args) for atom in atoms]
    pieces = list(dict.fromkeys(piece for _, own in parts for piece in own))
    running = [piece for piece in pieces if any(index in poly.indices for poly in piece.polys)]
    if len({joint for joint, _ in parts}) != 1 or len(running) != 1:
        return None
    joint, piece, others = parts[0][0], running[0], [piece for piece in pieces if piece not in running]
    weight = _weight(context, index, piece)
    if weight is None or _is_named_twice(piece, others) or any(index in one.indices for one in joint.parameters):
        return None
    body = term(monomial) * weight**-1
    if atoms[0].head.derivatives:
        return _derivative_without(context, atoms[0], piece) if body == atoms[0].poly else None
    whole = marginal(context, joint, pieces)
    ratio = body * whole**-1 if len(whole) == 1 else None
    return None if ratio is None or index in ratio.indices else ratio * marginal(context, joint, others)


def _weight(context: Context, index: Atom, piece: Piece) -> Poly | None:
    """What a sum over all the piece's values weighs each by, if that is what the index runs over."""
    variables: Variables = context.table.variables
    if index.low is None or index.high is None or any(index in poly.indices for poly in piece.indices):
        return None
    for one in (one for one in variables.enumerations if piece.stem in one.stems):
        low, high, *span = (variables.at(context, end, {}) for end in (one.low, one.high, *one.span))
        place = index.poly - index.low + low
        if span:
            alike = isinstance(one.value, t.Var) and piece.sequence == one.value.symbol
            alike = alike and piece.value == (place,) and [*piece.indices, piece.last] == span
        else:
            alike = piece.last is None and piece.value == (variables.at(context, one.value, {one.index: place}),)
        if alike and index.high - index.low == high - low:
            return variables.at(context, one.weight, {one.index: place})
    return None


def _derivative_without(context: Context, atom: Atom, piece: Piece) -> Poly | None:
    """The sum of a marginal's derivatives by its other arguments is the derivative of the sum."""
    joint, pieces = _parts(atom.head, atom.args)
    start = len(_signature(joint, pieces[: pieces.index(piece)])[1])
    end, places = start + len(piece.polys), atom.head.derivatives
    if any(start <= place < end for place in places):
        return None
    pieces.remove(piece)
    if not pieces:
        return ZERO
    head = replace(_signature(joint, pieces)[0], derivatives=tuple(k if k < start else k - end + start for k in places))
    return arrays.call(context, head, atom.args[:start] + atom.args[end:])
