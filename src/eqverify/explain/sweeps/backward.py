"""Backpropagation: the output's derivative by each quantity, from those of the quantities that it feeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...core import terms as t
from ...core.printing import to_latex
from ...core.shapes import is_matrix, shape_of
from ...core.terms import Over, Symbol, Term
from ...core.tree import free_symbols, root_variable, substitute
from ..algebra import add, broadcast, tidy
from ..arrays import Unsupported, inner, new_index
from ..calculus import has_open, is_open, swapped
from ..derivation import derive, last_form
from ..ink import cost, shown
from ..lines import Line, definition, equation, listed
from ..numbers import number_of, stated_numbers
from ..ranges import Ranges
from ..setting import recurs
from .network import Network, Node, delta_symbol, network_of, replaced, stand_in

_LONGEST_QUOTED = 40


def sweep(
    term: Term, givens: Sequence[Term], overs: Ranges, names: Sequence[Term]
) -> tuple[Network, list[Line]] | None:
    """The lines from a question about a computation to its answer; None where one chain of equalities serves better.

    The question is a defined name whose inputs have numbers, or has derivatives of one defined scalar.
    """
    asked = [part for part in shown(term) if isinstance(part, t.Derivative) and is_open(part)]
    outputs = {part.body for part in asked} or {term}
    network = network_of(next(iter(outputs))) if len(outputs) == 1 else None
    if network is None or (asked and (shape_of(asked[0].body) or has_open(asked[0].body))):
        return None
    output = network.nodes[-1]
    assert output.definition is not None
    known = [name for name in names if name != output.term]
    known += [output.term if recurs(tidy(output.definition)) else output.definition]
    work = _Sweep(network, tuple(givens), overs, tuple(known))
    work.forwards()
    if not asked:
        return (network, work.lines) if work.lines else None
    symbols = {root_variable(part.variable).symbol for part in asked}
    between = [
        n for n, node in enumerate(network.nodes[:-1]) if node.definition and symbols & free_symbols(node.term).keys()
    ]
    if len(between) < 2 - any(is_matrix(part.variable) for part in asked):
        return None
    try:
        work.backwards(between, term, asked)
    except Unsupported:
        return None
    return network, work.lines


def paired(delta: Term, value: Term, overs: Sequence[Over]) -> Term:
    """⟨δ, value⟩, summed over a family's members. Its gradient is what flows back through the value."""
    term = inner(delta, value) if shape_of(delta) else t.Mul((delta, value))
    for over in reversed(overs):
        term = t.Big("sum", over, term)
    return term


def worked(term: Term, givens: Sequence[Term], overs: Ranges, names: Sequence[Term] | None) -> Term:
    """The term's shortest form, which has no derivative left."""
    found = last_form(term, givens, overs, names)
    if has_open(found):
        raise Unsupported
    return found


@dataclass
class _Sweep:
    network: Network
    givens: tuple[Term, ...]
    overs: Ranges
    names: tuple[Term, ...]
    lines: list[Line] = field(default_factory=list)
    free: dict[int, Symbol] = field(default_factory=dict)
    """For each quantity between the variable and the output, a symbol that can vary by itself."""
    deltas: dict[int, Symbol] = field(default_factory=dict)
    actual: dict[Symbol, Term] = field(default_factory=dict)
    """What each of those symbols, and each δ, stands for."""
    unfolded: dict[Symbol, Term] = field(default_factory=dict)
    """The same, with each δ written in the author's own names."""

    def number(self, term: Term) -> Term | None:
        return number_of(term, stated_numbers(self.givens))

    def forwards(self) -> None:
        if self.number(self.network.nodes[-1].term) is None:
            return
        for node in self.network.nodes:
            if node.definition and (value := self.number(node.term)):
                lead = (node.term,) if to_latex(node.definition) == to_latex(value) else (node.term, node.definition)
                self.lines.append(Line("forward pass", value, lead=lead, node=node.term))

    def freed(self, term: Term, places: Sequence[int]) -> Term:
        def change(part: Term) -> Term | None:
            if (place := self.network.places.get(part)) not in places or place is None:
                return None
            assert isinstance(part, t.Named) and isinstance(part.label, t.Var)
            return t.Var(self.free[place], part.label.indices if self.network.nodes[place].overs else ())

        return replaced(term, change)

    def backwards(self, between: Sequence[int], question: Term, asked: Sequence[t.Derivative]) -> None:
        nodes = self.network.nodes
        for place in between:
            node = nodes[place]
            label = node.term.label if isinstance(node.term, t.Named) else node.term
            if not isinstance(label, t.Var) or (node.overs and len(node.overs) != len(label.indices)):
                raise Unsupported
            self.free[place] = stand_in(label, node.overs, place)
            self.actual[self.free[place]] = self.unfolded[self.free[place]] = _member(node.overs, node.term)
        for place in reversed(between):
            self.delta(place)
        results: dict[Term, Term] = {}
        for part in asked:
            users = [
                n
                for n in (*between, len(nodes) - 1)
                if root_variable(part.variable).symbol in free_symbols(self.flow(n))
            ]
            results[part] = self.write(
                users, part.variable, (part,), self.overs, root_variable(part.variable), last=True
            )[1]
        if question not in asked:
            self.lines.append(Line("put these in", whole := swapped(question, results), lead=(question,)))
            self.lines += derive(whole, self.givens, None, self.overs, names=self.names, most=2)[1:]

    def flow(self, place: int) -> Term:
        """The output's dependence on this node's own sources, to first order."""
        node = self.network.nodes[place]
        assert node.definition is not None
        value = self.freed(node.definition, list(self.free))
        if place not in self.deltas:
            return value
        return paired(t.Var(self.deltas[place], tuple(t.Var(over.symbol) for over in node.overs)), value, node.overs)

    def delta(self, place: int) -> None:
        node, output = self.network.nodes[place], self.network.nodes[-1].term
        overs = _apart(node, output, self.overs)
        at = {old.symbol: t.Var(new.symbol) for old, new in zip(node.overs, overs, strict=True)}
        own, variable = substitute(node.term, at), t.Var(self.free[place], tuple(at.values()))
        assert isinstance(own, t.Named)
        slope = t.At(t.Derivative(self.freed(output, [place]), variable), variable.symbol, self.actual[variable.symbol])
        users = [n for n, other in enumerate(self.network.nodes) if place in other.sources]
        symbol = delta_symbol(own.label, overs)
        label, stated = t.Var(symbol, variable.indices), t.Named(t.Derivative(output, own), slope)
        local, full = self.write(users, variable, (t.Named(label, stated), stated), (*self.overs, *overs), own, overs)
        self.deltas[place] = symbol
        self.actual[symbol], self.unfolded[symbol] = _member(overs, t.Named(label, local)), _member(overs, full)

    def write(
        self,
        users: Sequence[int],
        variable: Term,
        lead: tuple[Term, ...],
        ranges: Ranges,
        subject: Term,
        overs: Ranges = (),
        *,
        last: bool = False,
    ) -> tuple[Term, Term]:
        """The derivative by `variable` through these nodes: in terms of their δ's, and with those written out."""
        if not users:
            raise Unsupported
        parts = [worked(t.Derivative(self.flow(user), variable), self.givens, ranges, None) for user in reversed(users)]
        flowing = broadcast(add(*map(tidy, parts)), shape_of(variable))
        # The δ's stay symbols until the end, or whatever happens to equal one would be given its name.
        quantities = {symbol: self.actual[symbol] for symbol in self.free.values()}
        local = substitute(worked(substitute(flowing, quantities), self.givens, ranges, self.names), self.actual)
        full = worked(substitute(flowing, self.unfolded), self.givens, ranges, self.names)
        through = [self.network.nodes[user].term for user in reversed(users)]
        self.lines.append(Line(_through(through), local, lead=lead, node=subject, overs=overs))
        deltas = [part for part in shown(local) if isinstance(part, t.Named) and _is_delta(part, self.deltas)]
        if (number := self.number(local)) is not None:
            if to_latex(number) != to_latex(local):
                self.lines[-1] = replace(self.lines[-1], term=number, lead=(*lead, local))
            return local, number
        if deltas and (last or cost(full) <= cost(local)):
            cited = {part.label.symbol: part for part in reversed(deltas) if isinstance(part.label, t.Var)}
            self.lines.append(Line(definition(reversed(cited.values())), full, node=subject, overs=overs))
        return local, full


def _is_delta(name: t.Named, deltas: dict[int, Symbol]) -> bool:
    return isinstance(name.label, t.Var) and name.label.symbol in deltas.values()


def _through(names: Sequence[Term]) -> str:
    match names:
        case [t.Named(_, value) as name] if cost(value) < _LONGEST_QUOTED:
            return f"back through {equation(name, value)}"
    return "back through " + listed([f"${to_latex(name)}$" for name in names])


def _member(overs: Ranges, term: Term) -> Term:
    return t.Lambda(tuple(over.symbol for over in overs), term) if overs else term


def _apart(node: Node, output: Term, taken: Ranges) -> Ranges:
    """The node's ranges, with indices that neither a sum nor the question uses."""
    overs: list[Over] = []
    for over in node.overs:
        used = [t.Var(other.symbol) for other in (*overs, *taken)]
        overs.append(replace(over, symbol=new_index(output, *used)))
    return tuple(overs)
