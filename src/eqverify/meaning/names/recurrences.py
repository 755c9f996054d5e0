"""Definitions that refer back to an earlier member of their own sequence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.sizes import tidy_size, whole
from ...core.terms import Symbol, Term
from ...latex import syntax as s
from ...notation.names import Key, Mention, is_index, literal_of, mention_of, offset_of
from ...notation.records import Definition, Head
from ...notation.stepping import heads_in, is_stepping, places_of
from ...notation.survey import survey
from ..state import shapes
from ..state.context import Clash, Context, Held, Value
from ..state.sizes import gap, shifted
from .indices import read_index
from .ranges import range_of
from .symbols import blank_symbol, has_varying_sizes, symbol_for

_UNROLLED = 12
"""Members up to this one are written out, so that their shapes may differ from step to step."""


def is_recurrence(cx: Context, definition: Definition) -> bool:
    known, key = cx.run.recurrences, (definition, cx.scope)
    if key not in known:
        known[key] = bool(places_of(definition.head)) and _returns(cx, definition) and is_stepping(definition)
    return known[key]


def _returns(cx: Context, definition: Definition) -> bool:
    own = definition.head.mention
    seen: set[Definition] = set()
    pending = [definition]
    while pending:
        found = survey(pending.pop().body)
        if own.key in found.indexed if own.indices else own.name in found.names:
            return True
        new = [one for name in found.names for one in cx.scope.definitions.get(name, ()) if one not in seen]
        new = [one for one in new if not one.head.mention.indices or one.head.mention.key in found.indexed]
        seen.update(new)
        pending += new
    return False


def _stepped(definition: Definition) -> tuple[int, int]:
    """Which index the recurrence steps, and how far back it reaches."""
    used = [offset_of(place) for head in heads_in(definition.body) for place in places_of(head)]
    reaches = []
    for place in places_of(definition.head):
        own = offset_of(place)
        steps = [own[1] - found[1] for found in used if own and found and found[0] == own[0]]
        reaches.append(max([0, own[1] if own else 0, *steps]))
    return reaches.index(max(reaches)), max(1, *reaches)


def member(cx: Context, head: Head, definitions: Sequence[Definition], node: s.Node) -> Term:
    general = [one for one in definitions if not one.literal()]
    own = general[-1].head
    # In f⁽ˡ⁾(x) = σ(W f⁽ˡ⁻¹⁾(x)) the argument only rides along; in V_k(s′) it is an index too.
    calls = [one for one in heads_in(general[-1].body) if one.mention.key == own.mention.key and one.arity == own.arity]
    counted = (
        len(places_of(own))
        if not own.mention.indices or any(one.arguments != own.arguments for one in calls)
        else len(own.mention.indices)
    )
    first, reach = _stepped(general[-1])
    order = [first, *(place for place in range(counted) if place != first and is_index(places_of(own)[place]))]
    slots = (*own.mention.key[1], *own.slots)
    key: Key = (own.mention.name, tuple(slots[place] for place in order))
    indices = tuple(tidy_size(read_index(cx, places_of(head)[place])) for place in order)
    for place, (pattern, actual) in enumerate(zip(places_of(own), places_of(head), strict=True)):
        if place not in order and pattern != actual and (mention := mention_of(pattern)):
            cx = cx.binding(mention, Value(cx.read(actual)))
    starts = [literal for one in definitions if (literal := literal_of(places_of(one.head)[first])) is not None]
    low = max(max(starts) + 1, min(starts) + reach) if starts else reach
    shapes.use(cx, indices[0], t.number(min(starts, default=0)), None)
    restart = None
    if isinstance(held := cx.names.get(own.mention.key), Held):
        ahead = gap(indices[0], held.indices[0]) if indices[1:] == held.indices[1:] else None
        near = ahead is not None and ahead <= _UNROLLED
        if not near and len(indices) > 1:
            raise cx.error(
                "a derivative by a member of a recurrence needs the steps between to be counted", node, "unsupported"
            )
        if near and ahead is not None and ahead >= 0:
            return _bound(cx, general[-1], order, indices).read(general[-1].body) if ahead else held.term
        restart = None if near else held
        cx = replace(cx, names={name: value for name, value in cx.names.items() if value is not held})
    step = whole(indices[0])
    if step is not None and step <= _UNROLLED and cx.rules is None and restart is None:
        return _unrolled(cx, definitions, order, indices, low, key, node)
    symbol = symbol_for(cx, own.mention, key)
    outermost = cx.rules is None
    rules = {} if cx.rules is None else cx.rules
    if key not in rules:
        rules[key] = [_restarting(symbol, restart)] if restart else []
        try:
            rules[key] += [_rule(replace(cx, rules=rules), one, order, symbol, low) for one in definitions]
        except Clash as clash:
            clash.certain &= not has_varying_sizes(cx)
            raise
    reference = t.Var(symbol, indices)
    return t.Recur(reference, tuple(rule for group in rules.values() for rule in group)) if outermost else reference


def _restarting(symbol: Symbol, held: Held) -> t.Rule:
    """The rule by which the member that is held has its own value, from which the later ones follow."""
    return t.Rule(symbol, (t.Over(Symbol("t", domain="integer", tag=1), held.indices[0], held.indices[0]),), held.term)


def _limits(cx: Context, definition: Definition, place: int, low: int) -> tuple[Term, Term | None]:
    """The members that a general rule covers."""
    letter = offset_of(places_of(definition.head)[place])
    for guard in definition.guards:
        found = range_of(replace(cx, source=definition.source), guard)
        if letter and found and any(offset_of(subject) == (letter[0], 0) for subject in found.subjects):
            lowest = t.number(low) if found.low is None else shifted(found.low, letter[1])
            return lowest, found.high and shifted(found.high, letter[1])
    return t.number(low), None


def _bound(cx: Context, definition: Definition, order: Sequence[int], values: Sequence[Term]) -> Context:
    for place, value in zip(order, values, strict=True):
        if letter := offset_of(places_of(definition.head)[place]):
            cx = cx.binding(Mention(letter[0]), Value(shifted(value, -letter[1])))
    return replace(cx, source=definition.source, expanding=())


def _rule(cx: Context, definition: Definition, order: Sequence[int], symbol: Symbol, low: int) -> t.Rule:
    overs = []
    for place in order:
        pattern = places_of(definition.head)[place]
        letter, literal = offset_of(pattern), literal_of(pattern)
        _, index = cx.introduce(definition.head.mention, Symbol(letter[0].latex() if letter else "t", domain="integer"))
        cx = replace(cx, bound=(*cx.bound, index))
        if literal is not None:
            overs.append(t.Over(index, t.number(literal), t.number(literal)))
        else:
            overs.append(t.Over(index, *(_limits(cx, definition, place, low) if not overs else (None, None))))
    at = tuple(t.Var(over.symbol) for over in overs)
    uses = len(cx.run.uses)
    body = _bound(cx, definition, order, at).read(definition.body)
    cx.run.uses[uses:] = [use for use in cx.run.uses[uses:] if use.symbol not in cx.bound]
    return t.Rule(symbol, tuple(overs), _fitted(cx, definition, t.Var(symbol, at), body))


def _fitted(cx: Context, definition: Definition, reference: t.Var, body: Term) -> Term:
    if shape_of(body) and not shape_of(reference):
        cx.facts.array.add(definition.head.mention.key)
    if body == t.ZERO and shape_of(reference):
        return t.Filled("zeros", shape_of(reference))
    if not shapes.same_shape(cx, reference, body):
        problem = shapes.clash(cx, "a recurrence changes its shape", reference, body)
        raise Clash(str(problem), certain=False)
    return body


def _unrolled(
    cx: Context,
    definitions: Sequence[Definition],
    order: Sequence[int],
    indices: tuple[Term, ...],
    low: int,
    key: Key,
    node: s.Node,
) -> Term:
    step, written = whole(indices[0]), definitions[-1].head.mention
    assert step is not None
    memo = (key, indices, cx.scope, tuple(item for item in cx.names.items() if item[0][0] not in _letters(definitions)))
    if memo in cx.run.expansions:
        return cx.run.expansions[memo][0]
    if cx.path.count(-1) > 4 * _UNROLLED:
        raise cx.error(f"the definition of ${written.shown()}$ never reaches a first member", node, "circular")
    term: Term | None = None
    for one in definitions:
        literals = [literal_of(places_of(one.head)[place]) for place in order]
        lowest, highest = _limits(cx, one, order[0], low) if literals[0] is None else (t.number(literals[0]),) * 2
        least, most = whole(lowest), whole(highest) if highest else None
        if (least is not None and step < least) or (most is not None and step > most):
            continue
        if all(literal in (None, whole(index)) for literal, index in zip(literals, indices, strict=True)):
            body = replace(_bound(cx, one, order, indices), path=(*cx.path, -1)).read(one.body)
            if written.name.bold and body == t.ZERO:
                body = _fitted(cx, one, t.Var(symbol_for(cx, written, key), indices), body)
            term = t.Named(t.Var(blank_symbol(cx, key[0], key[1], shape_of(body), len(indices)), indices), body)
            break
    term = term or t.Var(symbol_for(cx, written, key), indices)
    cx.run.expansions[memo] = term, [], 0
    return term


def _letters(definitions: Sequence[Definition]) -> set[object]:
    return {found[0] for one in definitions for place in one.head.mention.indices if (found := offset_of(place))}
