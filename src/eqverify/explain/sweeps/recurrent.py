"""The chain rule through a recurrence hₜ = f(hₜ₋₁) that runs for any number of steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.printing import to_latex
from ...core.shapes import shape_of
from ...core.sizes import count, same_size, tidy_size
from ...core.terms import ZERO, Over, Symbol, Term
from ...core.tree import free_symbols, root_variable, substitute, walk
from ...record import record
from ..algebra import add, broadcast, tidy
from ..arrays import Unsupported, new_index
from ..lines import Line, definition, equation
from ..polish import polished
from ..ranges import Ranges
from ..setting import Setting
from .backward import paired, worked
from .network import delta_symbol, replaced

_TAG = 1 << 18


def through_time(term: Term, givens: Sequence[Term], overs: Ranges, names: Sequence[Term]) -> list[Line] | None:
    """The lines that work out a derivative by a member of a recurrence, or by one of its parameters."""
    try:
        match term:
            case t.Named(_, t.At(t.Derivative(t.Recur(member, (held, *rules)), t.Var(symbol)))):
                if held.body == t.Var(symbol) and held.over[0].low:
                    chain = _Recurrence.of(tuple(rules), givens, overs, names)
                    return chain.between(term, held.over[0].low, member.indices[0])
            case t.Derivative(t.Recur(member, (rule,)), t.Var(symbol, (first,))) if symbol == rule.symbol:
                if rule.over[0].low and same_size(_after(first, 1), rule.over[0].low):
                    return _Recurrence.of((rule,), givens, overs, names).between(term, first, member.indices[0])
            case t.Derivative(body, variable) if not shape_of(body):
                found = {part.rules for part in walk(body) if isinstance(part, t.Recur)}
                if len(found) == 1:
                    return _Recurrence.of(found.pop(), givens, overs, names).by_parameter(term, body, variable)
    except Unsupported:
        pass
    return None


def _after(index: Term, steps: int) -> Term:
    return tidy_size(t.Add((index, t.number(steps))))


@record
class _Recurrence:
    rules: tuple[t.Rule, ...]
    rule: t.Rule
    """The general one."""
    previous: t.Var
    """Stands for hₜ₋₁ in `step`."""
    step: Term
    givens: tuple[Term, ...]
    overs: Ranges
    names: tuple[Term, ...]

    @staticmethod
    def of(rules: tuple[t.Rule, ...], givens: Sequence[Term], overs: Ranges, names: Sequence[Term]) -> _Recurrence:
        general = [rule for rule in rules if rule.over[0].low != rule.over[0].high]
        if len(general) != 1 or len(general[0].over) != 1 or len({rule.symbol for rule in rules}) > 1:
            raise Unsupported
        [rule] = general
        previous = t.Var(Symbol("q", rule.symbol.shape, tag=_TAG))

        def change(part: Term) -> Term | None:
            if not isinstance(part, t.Var) or part.symbol != rule.symbol:
                return None
            if not same_size(_after(part.indices[0], 1), t.Var(rule.over[0].symbol)):
                raise Unsupported
            return previous

        return _Recurrence(rules, rule, previous, replaced(rule.body, change), tuple(givens), overs, tuple(names))

    @property
    def time(self) -> Symbol:
        return self.rule.over[0].symbol

    def member(self, index: Term) -> Term:
        return t.Recur(t.Var(self.rule.symbol, (index,)), self.rules)

    def actual(self, term: Term) -> Term:
        return substitute(term, {self.previous.symbol: self.member(_after(t.Var(self.time), -1))})

    def slope(self, body: Term, variable: Term) -> Term:
        """A derivative within one step, written with hₜ."""
        found = self.actual(worked(t.Derivative(body, variable), self.givens, self.overs, None))
        own = t.Named(t.Var(self.rule.symbol, (t.Var(self.time),)), self.actual(self.step))
        found = worked(found, self.givens, self.overs, [own, *self.names])
        return replaced(found, lambda part: self.member(t.Var(self.time)) if part == own else None)

    def at(self, term: Term, index: Term) -> Term:
        return polished(substitute(term, {self.time: index}), Setting.of([term], (), ()))

    def product(self, factor: Term, first: Term, last: Term) -> Term:
        """The product over t after `first`, up to `last`. Of matrices, the later stand to the left."""
        over = Over(self.time, _after(first, 1), last)
        if not shape_of(factor):
            return t.Big("prod", over, factor)
        symbol = Symbol("P", shape_of(factor), family=(Over(self.time, None, None),), tag=_TAG)
        step = t.MatMul((factor, t.Var(symbol, (_after(t.Var(self.time), -1),))))
        start = t.Rule(symbol, (Over(self.time, first, first),), t.Filled("identity", shape_of(factor)))
        rules = start, t.Rule(symbol, (replace(over, high=None),), step)
        return t.Named(t.Big("prod", over, factor), t.Recur(t.Var(symbol, (last,)), rules))

    def between(self, question: Term, first: Term, last: Term) -> list[Line]:
        if self.time in free_symbols(question):
            renamed = new_index(question, self.step, t.Var(self.time))
            rule = replace(self.rule, over=(replace(self.rule.over[0], symbol=renamed),))
            step = substitute(self.step, {self.time: t.Var(renamed)})
            return replace(self, rule=rule, step=step).between(question, first, last)
        slope, now = self.slope(self.step, self.previous), t.Var(self.time)
        stated = t.Named(t.Derivative(self.member(now), self.member(_after(now, -1))), slope)
        order = ", with the later steps on the left" * bool(shape_of(slope))
        lines = [
            Line("", question),
            Line(f"chain rule through each step{order}", self.product(stated, first, last)),
            Line(
                f"differentiate {equation(self.member(now), self.actual(self.step))}", self.product(slope, first, last)
            ),
        ]
        if self.time not in free_symbols(slope):
            raised = t.MatPow if shape_of(slope) else t.Pow
            lines.append(Line("every factor is the same", raised(slope, count(_after(first, 1), last))))
        return lines

    def by_parameter(self, question: Term, output: Term, variable: Term) -> list[Line]:
        """Backpropagation through time."""
        first, now = self.rule.over[0].low, t.Var(self.time)
        starts = [rule.body for rule in self.rules if rule != self.rule]
        if first is None or any(root_variable(variable).symbol in free_symbols(start) for start in starts):
            raise Unsupported
        free = Symbol("q", self.rule.symbol.shape, family=(Over(self.time, None, None),), tag=_TAG + 1)
        outer = replaced(output, lambda part: t.Var(free, part.member.indices) if isinstance(part, t.Recur) else None)
        last = _last(outer, free)
        if self.time in free_symbols(last):
            raise Unsupported
        members = {free: t.Lambda((self.time,), self.member(now))}

        def direct(by: Term, *ranges: Over) -> Term:
            found = worked(t.Derivative(outer, by), self.givens, (*self.overs, *ranges), None)
            return worked(substitute(found, members), self.givens, self.overs, self.names)

        every, before = Over(self.time, first, last), Over(self.time, first, _after(last, -1))
        summed = any(
            isinstance(part, t.Var) and part.symbol == free and part.indices != (last,) for part in walk(outer)
        )
        own = direct(t.Var(free, (now,)), every) if summed else ZERO
        final = self.at(own, last) if summed else direct(t.Var(free, (last,)))
        symbol = delta_symbol(t.Var(self.rule.symbol, (now,)), [Over(self.time, None, None)])
        flow = paired(t.Var(symbol, (now,)), self.step, ())
        earlier = add(own, tidy(self.at(self.slope(flow, self.previous), _after(now, 1))))
        rules = t.Rule(symbol, (Over(self.time, last, last),), final), t.Rule(symbol, (before,), earlier)
        deltas = {symbol: t.Lambda((self.time,), t.Recur(t.Var(symbol, (now,)), rules))}
        gradient = t.Big("sum", every, self.slope(flow, variable))
        if (apart := direct(variable)) != broadcast(ZERO, shape_of(variable)):
            gradient = t.Add((apart, gradient))  # type: ignore[assignment]
        lines = [
            Line("the derivative by the last state", final, lead=(t.Named(t.Var(symbol, (last,)), final),)),
            Line(
                f"back through one step, for ${to_latex(t.Rel('<', now, last))}$",
                whole := substitute(earlier, deltas),
                lead=(t.Named(t.Var(symbol, (now,)), whole),),
            ),
            Line("every step adds its part", substitute(gradient, deltas), lead=(question,)),
        ]
        if not summed and not self.rule.symbol.shape:
            index = new_index(question, self.step, now, t.Var(Symbol("i")), t.Var(Symbol("j")))
            closed = t.Lambda(
                (index,), t.Mul((final, self.product(self.slope(self.step, self.previous), t.Var(index), last)))
            )
            renamed = t.Big("sum", replace(every, symbol=index), self.at(self.slope(flow, variable), t.Var(index)))
            lines.append(
                Line(definition([t.Var(symbol, (now,))]), tidy(t.Add((apart, substitute(renamed, {symbol: closed})))))
            )
        return lines


def _last(output: Term, state: Symbol) -> Term:
    """The last step that the output reads."""
    limits = {part.over.symbol: part.over.high for part in walk(output) if isinstance(part, t.Big)}
    places = [part.indices[0] for part in walk(output) if isinstance(part, t.Var) and part.symbol == state]
    found = {limits.get(place.symbol, place) if isinstance(place, t.Var) else place for place in places}
    if len(found) != 1 or (last := found.pop()) is None:
        raise Unsupported
    return last
