"""Sequences that step forward from their first members, as one loop that fills a list for each."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ...core import terms as t
from ...core.printing import to_latex
from ...core.sizes import count, whole
from ...core.terms import ONE, Symbol, Term
from ...core.tree import free_symbols, substitute, walk
from ...record import record
from ..layout import spellings
from .arrays import Array, Axis, unwritable
from .indexing import picked, position

if TYPE_CHECKING:
    from .emitter import Emitter, Side


@record
class Sequence:
    name: str
    first: Term
    last: Term


@dataclass
class Loop:
    index: Symbol
    name: str
    symbols: tuple[Symbol, ...]
    lines: list[str] = field(default_factory=list)

    def reaches(self, term: Term) -> bool:
        return any(symbol in free_symbols(term) for symbol in (self.index, *self.symbols))

    def lookup(self, emitter: Emitter, term: t.Var, own: tuple[Axis, ...]) -> Array | None:
        """The loop's counter, or a member of one of the lists that it fills."""
        if term.symbol == self.index:
            return Array(self.name, plain=True)
        if term.symbol not in self.symbols:
            return None
        sequence = emitter.body.sequences[term.symbol]
        place = emitter.emit(position(term.indices[0], sequence.first))
        if place.axes:
            raise unwritable("a recurrence that sums over its own members")
        return Array(f"{sequence.name}[{place.code}]", own)


def member(emitter: Emitter, term: t.Recur, rows: Side, columns: Side) -> Array:
    if emitter.loop and term.member.symbol in emitter.loop.symbols:
        return emitter.emit(term.member, rows, columns)
    if term.member.symbol not in emitter.body.sequences:
        _write(replace(emitter, running={}, loop=None, positional=False), term)
    sequence = emitter.body.sequences[term.member.symbol]
    axis = Axis(count(sequence.first, sequence.last))
    array = Array(sequence.name, (axis, *(side for side in (rows, columns) if side)))
    return picked(emitter, array, {axis: position(term.member.indices[0], sequence.first)})


def _write(emitter: Emitter, term: t.Recur) -> None:
    body, refusal = emitter.body, unwritable(f"the recurrence of ${to_latex(term.member)}$")
    steps = [rule for rule in term.rules if rule.over[0].high is None or rule.over[0].high != rule.over[0].low]
    symbols, begin = tuple(rule.symbol for rule in steps), steps[0].over[0].low if steps else None
    extents = [body.layout.array(symbol) for symbol in symbols]
    regular = all(len(rule.over) == 1 and rule.over[0].low == begin and not rule.over[0].where for rule in steps)
    if not regular or begin is None or (start := whole(begin)) is None or not all(extents):
        raise refusal
    last = next(one.axes[0].high for one in extents if one and one.term.symbol == term.member.symbol) or ONE  # type: ignore[attr-defined]
    for symbol, extent in zip(symbols, filter(None, extents), strict=True):
        first = min(whole(extent.axes[0].low or ONE) or 0, start)
        opening = ", ".join(emitter.tensor(emitter.whole(_start(term, symbol, k))[0]).code for k in range(first, start))
        body.sequences[symbol] = Sequence(body.name(spellings(symbol)), t.number(first), last)
        body.lines.append(f"{body.sequences[symbol].name} = [{opening}]")
    index = Symbol("#step", domain="integer")
    loop = Loop(index, body.name([*spellings(steps[0].over[0].symbol), "step"]), symbols)
    pending = {rule.symbol: substitute(rule.body, {rule.over[0].symbol: t.Var(index)}) for rule in steps}
    while pending:
        waiting = {t.Var(symbol, (t.Var(index),)) for symbol in pending}
        ready = next((symbol for symbol, value in pending.items() if waiting.isdisjoint(walk(value))), None)
        if ready is None:
            raise refusal
        value = replace(emitter, loop=loop).whole(pending.pop(ready))[0]
        loop.lines.append(f"{body.sequences[ready].name}.append({emitter.tensor(value).code})")
    header = f"for {loop.name} in range({start}, {emitter.size(t.Add((last, ONE)))}):"
    body.lines.append("\n    ".join([header, *loop.lines]))
    for name in (body.sequences[symbol].name for symbol in symbols):
        body.lines.append(f"{name} = {emitter.dialect.spell('stack', name)}")


def _start(term: t.Recur, symbol: Symbol, index: int) -> Term:
    """A member before the first step: what a rule of its own gives, or else an input."""
    number = t.number(index)
    for rule in term.rules:
        if rule.symbol == symbol and rule.over[0].high is not None and whole(rule.over[0].high) == index:
            return substitute(rule.body, {rule.over[0].symbol: number})
    return t.Var(symbol, (number,))
