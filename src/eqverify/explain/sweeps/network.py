"""The graph of a computation: its defined quantities, and what each is computed from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...core import terms as t
from ...core.printing import to_latex
from ...core.shapes import is_matrix, shape_of
from ...core.terms import Over, Symbol, Term
from ...core.tree import children, free_symbols, map_children, substitute, walk
from ...record import record
from ..ranges import Ranges, entering

_MOST_NODES = 40
_TAG = 1 << 18


@record
class Node:
    """A defined quantity or an input. One node stands for all the members of a family that sums run over."""

    term: Term
    overs: Ranges = ()
    """The ranges of its indices, if it stands for a family."""
    sources: tuple[int, ...] = ()

    @property
    def definition(self) -> Term | None:
        return self.term.value if isinstance(self.term, t.Named) else None


@record
class Network:
    nodes: tuple[Node, ...]
    """Each comes after its sources, and the output is last."""
    places: dict[Term, int]
    """The node of each occurrence."""

    def place_of(self, term: Term | None) -> int | None:
        """The node of this quantity, or of another member of its family."""
        if term is None:
            return None
        if term in self.places:
            return self.places[term]
        alike = [place for place, node in enumerate(self.nodes) if _symbol(node.term) == _symbol(term)]
        return alike[0] if len(alike) == 1 else None


def label_of(term: Term) -> Term:
    return term.label if isinstance(term, t.Named) else term.array if isinstance(term, t.Entry) else term


def _symbol(term: Term) -> tuple[str, str, str] | None:
    label = label_of(term)
    return (label.symbol.name, label.symbol.sub, label.symbol.sup) if isinstance(label, t.Var | t.Call) else None


def _is_quantity(term: Term) -> bool:
    """A function such as σ is how a quantity is computed, and a row of the data is data; neither is a quantity."""
    match term:
        case t.Named(t.Var(), value):
            while isinstance(value, t.Transpose | t.Entry | t.Stack) and not isinstance(value, t.Var):
                value = value.body if isinstance(value, t.Stack) else children(value)[0]
            return value == term.value or not isinstance(value, t.Var | t.Delta)
        case t.Named(t.Call() as label, value):
            return any(symbol not in free_symbols(label) and symbol.domain == "real" for symbol in free_symbols(value))
    return isinstance(term, t.Var) and term.symbol.domain == "real"


def _inputs(term: Term, ranges: Ranges) -> Iterator[tuple[Term, Ranges]]:
    """The quantities that are directly in a term, each with the ranges of the sums round it."""
    if _is_quantity(term):
        yield term, ranges
    elif isinstance(term, t.Big | t.Stack):
        yield from _inputs(term.body, entering(term.over, ranges))
    else:
        for part in children(term):
            yield from _inputs(part, ranges)


def _indices(term: Term) -> tuple[Term, ...]:
    label = label_of(term)
    return label.indices if isinstance(label, t.Var | t.Call) else ()


def network_of(output: Term) -> Network | None:
    """None if the output is computed from its inputs directly, or there are more nodes than anyone would follow."""
    if not isinstance(output, t.Named) or any(isinstance(part, t.Recur | t.At) for part in walk(output)):
        return None
    ranges: dict[Term, Ranges] = {output: ()}
    sources: dict[Term, list[Term]] = {}
    pending: list[Term] = [output]
    while pending and len(ranges) < 8 * _MOST_NODES:
        term = pending.pop()
        found = dict(_inputs(term.value, ranges[term])) if isinstance(term, t.Named) else {}
        sources[term] = list(found)
        pending += [one for one in found if one not in ranges]
        ranges = found | ranges
    if pending:
        return None
    families: dict[object, tuple[Term, Ranges]] = {}
    for term, around in ranges.items():
        indices = _indices(term)
        overs = tuple(over for index in dict.fromkeys(indices) for over in around if t.Var(over.symbol) == index)
        if overs and len(overs) > len(families.get(_symbol(term), (term, ()))[1]):
            families[_symbol(term)] = term, overs

    written: dict[str, Term] = {}

    def model(term: Term) -> tuple[Term, Ranges]:
        alone = written.setdefault(to_latex(term), term), ()
        return families.get(_symbol(term), alone) if _indices(term) else alone

    places: dict[Term, int] = {}
    nodes: list[Node] = []
    opened: set[Term] = set()

    def place(term: Term) -> int | None:
        own, overs = model(term)
        if own not in opened:
            opened.add(own)
            inner = [place(source) for source in sources[own]]
            if None in inner:  # a family whose members are computed from one another
                return None
            nodes.append(Node(own, overs, tuple(dict.fromkeys(one for one in inner if one is not None))))
            places[own] = len(nodes) - 1
        return places.get(own)

    if place(output) is None or len(nodes) > _MOST_NODES or sum(bool(node.definition) for node in nodes) < 2:
        return None
    return Network(tuple(nodes), {term: places[model(term)[0]] for term in ranges if model(term)[0] in places})


def replaced(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """The term with its outermost parts changed. Names stay, with the change made in their arguments too."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            if (new := change(part)) is not None:
                done[part] = new
            elif isinstance(part, t.Named) and not isinstance(part.label, t.Var):
                done[part] = t.Named(visit(part.label), visit(part.value))
            else:
                done[part] = map_children(part, visit)
        return done[part]

    return visit(term)


def stand_in(label: t.Var, overs: Sequence[Over], number: int) -> Symbol:
    """A symbol that is written like a quantity, and can vary by itself."""
    if overs or not label.indices:
        return replace(label.symbol, family=tuple(overs), shape=shape_of(label), tag=_TAG + number)
    return Symbol(to_latex(label), shape_of(label), template=to_latex(label), tag=_TAG + number)


def delta_symbol(label: Term, overs: Sequence[Over]) -> Symbol:
    """The name of the output's derivative by a quantity: δ, with that quantity below it."""
    slots = {over.symbol: t.Var(Symbol(f"#{place}", domain="integer")) for place, over in enumerate(overs, 1)}
    if isinstance(label, t.Var):
        label = replace(label, indices=tuple(substitute(index, slots) for index in label.indices))
    letter = r"\boldsymbol{\Delta}" if is_matrix(label) else r"\boldsymbol{\delta}" if shape_of(label) else r"\delta"
    text = f"{letter}_{{{to_latex(label)}}}"
    return Symbol(text, shape_of(label), family=tuple(overs), template=text)
