"""Joint distributions as products of small positive tables, and the terms that read them.

A variable with finitely many values is known by its *label*, 0, 1... Each row of a table is proportional to weights
1 + c², where the c are ordinary unknowns, so that they are drawn, solved for and shrunk like any others. A variable
that must be smooth has a normal density instead, around a centre that its parents choose.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import field
from functools import partial, reduce
from itertools import combinations, product
from operator import add, mul
from typing import Any

from flint import arb, fmpq

from ..core import chance as c
from ..core import terms as t
from ..core.nodes import node
from ..core.terms import Symbol, Term
from ..record import record
from .arrays import Value, cells, pairwise, total
from .frames import Frame
from .ledger import TooCostly, Undefined, Unsupported
from .members import stored
from .networks import HIDDEN, Graph, Variable
from .points import Key
from .scalars import HALF, ONE, Scalar, divide, elementary, inverse, is_nought, power, standard

HIDDEN_STATES = 3
Assignment = dict[Variable, Value]


@record(eq=False)
class Domain:
    """The values of the variables of one space."""

    stem: str
    count: Term | None
    """None for a smooth variable, which takes every real value."""
    value: Callable[[Term, t.Shape], Term]
    """At a label."""
    label: Callable[[Term], Term]
    """Of a value that is no symbol."""
    width: Term = t.ONE
    """Of the cell that each value stands for, if the variable is continuous."""
    shapes: tuple[t.Shape, ...] = ()
    """Those in which its values are used, other than as outcomes. They must then differ from label to label."""


@record(eq=False)
class Network:
    family: Symbol
    graph: Graph
    domains: Mapping[str, Domain]
    weights: Symbol
    variables: list[Variable] = field(default_factory=list)
    """Those that have tables, in the order in which they were met."""

    def count(self, frame: Frame, variable: Variable) -> int | None:
        if variable == HIDDEN:
            return HIDDEN_STATES
        count = self.domains[variable.stem].count
        return None if count is None else frame.integer(count)

    def centre(self, frame: Frame, parameters: list[Scalar], variable: Variable, *place: int) -> Scalar:
        """A number of a variable's table, affine in the parameters."""
        variable = self.graph.model(variable)
        if variable not in self.variables:
            self.variables.append(variable)
        key = self.variables.index(variable), *place
        return total(stored(frame, Key(self.weights, (*key, k))) * x for k, x in enumerate((ONE, *parameters)))


@node
class Label(Term):
    """An integer, brought into the range of a domain's labels."""

    raw: Term
    count: Term


@node
class Probability(Term):
    """The density of outcomes, whose values are labels unless they are smooth. It `uses` the network's unknowns."""

    network: Network
    parameters: tuple[Term, ...]
    outcomes: tuple[c.Outcome, ...]
    uses: tuple[Term, ...]


@node
class Tuples(Term):
    """The sum of a `Lambda`'s body over all labels of the members from `first` to `last` of its one family."""

    function: Term
    first: Term
    last: Term
    outside: Term
    count: Term
    width: Term


@node
class Refused(Term):
    reason: str


def _label(term: Label, frame: Frame) -> Value:
    return fmpq(frame.integer(term.raw) % frame.integer(term.count))


def _tuples(term: Tuples, frame: Frame) -> Value:
    assert isinstance(term.function, t.Lambda)
    (symbol,), body = term.function.parameters, term.function.body
    first, last, count = map(frame.integer, (term.first, term.last, term.count))
    length, outside = max(last - first + 1, 0), frame.value(term.outside)
    if count ** min(length, 20) > frame.run.ledger.budget:
        raise TooCostly

    def member(labels: tuple[int, ...], actual: tuple[Value, ...]) -> Value:
        place = int(actual[0]) - first
        return fmpq(labels[place]) if 0 <= place < length else outside(actual)

    found = (frame.bind(symbol, partial(member, labels)).value(body) for labels in product(range(count), repeat=length))
    return pairwise(mul, reduce(partial(pairwise, add), found), power(frame.value(term.width), fmpq(length)))


def _assigned(outcome: c.Outcome, frame: Frame) -> Iterator[tuple[Variable, Value]]:
    indices, value = tuple(map(frame.integer, outcome.indices)), frame.value(outcome.value)
    if outcome.last is None:
        yield Variable(outcome.stem, outcome.name, indices), value
        return
    for index in range(indices[0], frame.integer(outcome.last) + 1):
        frame.run.ledger.spend(1)
        yield Variable(outcome.stem, outcome.name, (index,)), value((fmpq(index),))


def _probability(term: Probability, frame: Frame) -> Value:
    network, assignment = term.network, Assignment()
    for variable, value in (one for outcome in term.outcomes for one in _assigned(outcome, frame)):
        count = network.count(frame, variable)
        if variable in assignment and (count is None or assignment[variable] != value):
            raise Undefined("a density names one variable twice")
        if count is not None and not 0 <= value < count:
            raise Undefined("a variable does not take that value")
        assignment[variable] = value
    home = frame.home(frozenset(s for one in (*term.parameters, *term.uses) for s in frame.run.setting.free(one)))
    key = network, term.parameters
    if key not in home.memo:
        home.memo[key] = Tables(network, home, [x for one in term.parameters for x in cells(home.value(one))])
    tables: Tables = home.memo[key]
    return tables.density(assignment)


class Tables:
    """A network at one value of its parameters."""

    def __init__(self, network: Network, frame: Frame, parameters: list[Scalar]) -> None:
        self.network, self.frame, self.parameters = network, frame, parameters
        self.rows: dict[tuple[Variable, tuple[int, ...]], list[Scalar]] = {}
        self.marginals: dict[Any, Scalar] = {}
        for domain in network.domains.values():
            _require_distinct(domain, frame)

    def row(self, variable: Variable, parents: tuple[int, ...]) -> list[Scalar]:
        """The probabilities of a variable's labels, where its parents have these."""
        if (variable, parents) not in self.rows:
            centre = partial(self.network.centre, self.frame, self.parameters, variable, *parents)
            weights = [1 + (x := centre(label)) * x for label in range(self.network.count(self.frame, variable) or 0)]
            if not weights:
                raise Undefined("a variable has no values")
            scale = inverse(total(weights))
            self.rows[variable, parents] = [weight * scale for weight in weights]
        return self.rows[variable, parents]

    def bell(self, variable: Variable, parents: tuple[int, ...], point: Value) -> Scalar:
        centre = partial(self.network.centre, self.frame, self.parameters, variable, *parents)
        gaps = [x - centre(place) for place, x in enumerate(cells(point))]
        return elementary("exp", -HALF * total(gap * gap for gap in gaps)) * power(2 * arb.pi(), -HALF * len(gaps))

    def density(self, assignment: Assignment) -> Scalar:
        domains = [self.network.domains[variable.stem] for variable in assignment]
        if any(domain.count is None for domain in domains):
            mass = self._mass(assignment)
        elif (mass := self.marginals.get(key := frozenset(assignment.items()))) is None:
            mass = self.marginals[key] = self._mass(assignment)
        widths = [self.frame.value(domain.width) for domain in domains if domain.width != t.ONE]
        return divide(mass, reduce(mul, widths)) if widths else mass

    def _mass(self, assignment: Assignment) -> Scalar:
        """Variable by variable, keeping the labels of only those that a later one depends on."""
        network, order = self.network, self.network.graph.ancestry(assignment)
        needed = {parent: place for place, one in enumerate(order) for parent in network.graph.parents(one)}
        kept: list[Variable] = []
        states: dict[tuple[int, ...], Scalar] = {(): ONE}
        for place, variable in enumerate(order):
            smooth = network.count(self.frame, variable) is None
            if smooth and variable in needed:
                raise Unsupported("a variable that is differentiated would need others to depend on it")
            parents = [kept.index(parent) for parent in network.graph.parents(variable)]
            staying = [k for k, one in enumerate((*kept, variable)) if needed.get(one, -1) > place]
            before, states = states, {}
            self.frame.run.ledger.spend(len(before))
            for labels, mass in before.items():
                chosen = tuple([labels[k] for k in parents])
                if smooth:
                    options = [(0, self.bell(variable, chosen, assignment[variable]))]
                elif variable in assignment:
                    options = [(label := int(assignment[variable]), self.row(variable, chosen)[label])]
                else:
                    options = list(enumerate(self.row(variable, chosen)))
                for label, chance in options:
                    state = tuple([(*labels, label)[k] for k in staying])
                    states[state] = states[state] + mass * chance if state in states else mass * chance
            kept = [(*kept, variable)[k] for k in staying]
        return states[()]


def _require_distinct(domain: Domain, frame: Frame) -> None:
    for shape in domain.shapes if domain.count else ():
        labels = range(frame.integer(domain.count or t.ZERO))
        values = [cells(frame.value(domain.value(t.number(label), shape))) for label in labels]
        for first, second in combinations(values, 2):
            if all(is_nought(standard(a - b)) for a, b in zip(first, second, strict=True)):
                raise Undefined("two values of a variable coincide")


def _refused(term: Refused, frame: Frame) -> Value:
    raise Unsupported(term.reason)


RULES: dict[type, Callable[[Any, Frame], Value]] = {
    Label: _label,
    Probability: _probability,
    Tuples: _tuples,
    Refused: _refused,
}
