"""A problem about unknown distributions, as one about tables: sums, integrals and means become sums over labels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from ..core import chance as c
from ..core import terms as t
from ..core.problem import Problem
from ..core.sizes import whole
from ..core.spaces import Space, bounds_of, has_variables, outcomes_of, spaces, symbol_of
from ..core.terms import ONE, ZERO, Symbol, Term
from ..core.tree import (
    bare,
    bound_symbols,
    children,
    for_all,
    free_symbols,
    map_children,
    opened,
    root_variable,
    substitute,
    walk,
)
from . import networks
from .domains import chooses_among_values, computes_with, domain_of, own_symbol, require_faithful
from .ledger import Unsupported
from .networks import Graph, Statement, Variable
from .tables import Domain, Label, Network, Probability, Tuples

_INFINITY = t.Const("infinity")
_STATEMENTS = (c.Separate, c.Copies, c.Values)


class Model:
    """Raises `Unsupported` if no finite model is fair to the problem. With `narrow`, the values of continuous
    variables that are computed with stand for cells so small that they are as good as points."""

    def __init__(self, problem: Problem, *, narrow: bool = False) -> None:
        conditions = [part for given in problem.givens for part in _conjuncts(given)]
        self.stated = [opened(one) for one in conditions if isinstance(opened(one)[1], _STATEMENTS)]
        givens = [one for one in conditions if not isinstance(opened(one)[1], _STATEMENTS)]
        terms = [problem.claim, *givens]
        self.free = free_symbols(t.And(tuple(terms)))
        self.parts = list(walk(*terms))
        self.densities = [part for part in self.parts if isinstance(part, c.Density)]
        if any(symbol.random for density in self.densities for symbol in free_symbols(density)):
            raise Unsupported("a density is taken at something that is random under another law")
        found = spaces(problem.claim, *problem.givens)
        self.chosen = chooses_among_values(problem.claim)
        loose = [one for one in self.chosen if all(one not in space.symbols for space in found.values())]
        if loose:
            found["argmax"] = Space(loose[0].name, discrete=True, symbols=dict.fromkeys(self.chosen))
        outcomes = {(one.stem, one.name, one.indices, one.last) for part in self.densities for one in outcomes_of(part)}
        most = 2 if len(outcomes) > 4 or any(last for *_, last in outcomes) else 3 if len(outcomes) > 2 else 5
        own = {space: domain_of(space, terms, most, narrow=narrow) for space in dict.fromkeys(found.values())}
        for space in (space for space, domain in own.items() if domain.count):
            require_faithful(space, problem.claim, givens)
        self.has_wide_cells = any(one.width != ONE and computes_with(space, terms) for space, one in own.items())
        self.domains = {stem: own[space] for stem, space in found.items()}
        self.owners = {symbol: domain for space, domain in own.items() if domain.count for symbol in space.symbols}
        self.labels = {
            symbol: replace(own_symbol(f"label {place}", (), "integer"), family=symbol.family)
            for place, symbol in enumerate(self.owners)
        }
        self.values = {symbol: self._value(symbol) for symbol in self.owners}
        self.networks = {one: self._network(one) for one in dict.fromkeys(part.symbol for part in self.densities)}
        self.problem = Problem(self.translated(problem.claim), tuple(map(self.translated, givens)))

    def _label(self, member: t.Var) -> Term:
        count = self.owners[member.symbol].count
        assert count is not None
        return Label(t.Var(self.labels[member.symbol], member.indices), count)

    def _value(self, symbol: Symbol) -> Term:
        indices = tuple(over.symbol for over in symbol.family)
        value = self.owners[symbol].value(self._label(t.Var(symbol, tuple(map(t.Var, indices)))), symbol.shape)
        return t.Lambda(indices, value) if indices else value

    # The tables

    def _network(self, family: Symbol) -> Network:
        densities = [part for part in self.densities if part.symbol == family]
        outcomes = [one for part in densities for one in outcomes_of(part)]
        stems = {one.stem for one in outcomes}
        separate = [
            (overs, one) for overs, one in self.stated if isinstance(one, c.Separate) and one.under in (None, family)
        ]
        repeated = [one for _, one in self.stated if isinstance(one, c.Copies) and stems.intersection(one.stems)]
        if repeated:
            if separate or len(repeated) > 1:
                raise Unsupported("independent copies are stated together with other independence")
            others = (one for one in outcomes if not one.indices and one.stem not in repeated[0].stems)
            lone = list(dict.fromkeys(Variable(one.stem, one.name) for one in others))
            graph = networks.copies(repeated[0].stems, lone, repeated[0].identical)
        else:
            graph = self._graph(outcomes, separate)
        weights = own_symbol(f"weights {self.densities.index(densities[0])}", indexed=True)
        return Network(family, graph, self.domains, weights)

    def _graph(self, outcomes: Sequence[c.Outcome], stated: Sequence[tuple[Sequence[t.Over], c.Separate]]) -> Graph:
        outcomes = [*outcomes, *(one for _, statement in stated for one in outcomes_of(statement))]
        running = {(one.stem, one.name) for one in outcomes if one.last or None in map(whole, one.indices)}
        horizon = 4 if len(running) < 2 else 3
        variables = [Variable(*name, (index,)) for name in sorted(running) for index in range(horizon + 1)]
        for one in (one for one in outcomes if not one.indices or (one.stem, one.name) not in running):
            variables.append(Variable(one.stem, one.name, tuple(whole(index) or 0 for index in one.indices)))
        variables = list(dict.fromkeys(variables))

        def is_smooth(variable: Variable) -> bool:
            return self.domains[variable.stem].count is None

        if not stated and (running or len(variables) > 4 or any(map(is_smooth, variables))):
            return networks.mixture()
        if any(len(one.indices) > 1 for one in outcomes) or len(variables) > 16:
            raise Unsupported("independence is stated among too many variables")
        statements = [one for overs, stating in stated for one in _instances(overs, stating, variables, horizon)]
        graph = networks.fitted(variables, statements, is_smooth)
        return replace(graph, exact=graph.exact and not any(map(is_smooth, variables)))

    def parameters(self, density: c.Density) -> tuple[Term, ...]:
        """Those that matter: parameters that never change are not needed, and a table without them is plainer."""
        moved = {root_variable(part.variable).symbol for part in self.parts if isinstance(part, t.Derivative)}
        moved |= {*bound_symbols(*self.parts[:1]), *self.owners}
        own = {part.parameters for part in self.densities if part.symbol == density.symbol}
        fixed = len(own) == 1 and moved.isdisjoint(free_symbols(t.Add(density.parameters)))
        return () if fixed else tuple(map(self.translated, density.parameters))

    def probability(self, family: Symbol, parameters: tuple[Term, ...], outcomes: Sequence[c.Outcome]) -> Term:
        """`outcomes` have labels for values."""
        network = self.networks[family]
        uses: list[Term] = [t.Var(network.weights, (ZERO,))]
        for domain in dict.fromkeys(self.domains.values()):
            uses += [domain.count or ONE, domain.width, *(domain.value(ZERO, shape) for shape in domain.shapes)]
        return Probability(network, parameters, tuple(outcomes), tuple(uses))

    # The terms

    def translated(self, term: Term) -> Term:
        if not has_variables(term):
            return substitute(term, self.values)
        match term:
            case t.Named(_, value):
                return self.translated(value)
            case c.Density(family, _, outcomes, given):
                parameters, known = self.parameters(term), [self._outcome(one) for one in given]
                joint = self.probability(family, parameters, [*map(self._outcome, outcomes), *known])
                return t.Div(joint, self.probability(family, parameters, known)) if known else joint
            case c.Mean(_, weight, body) if bounds_of(term):
                return self._across("sum", term.bounds, t.Mul((self.translated(weight), self.translated(body))))
            case c.Across(operator, bounds, body):
                return self._across("sum" if operator == "integral" else operator, bounds, self.translated(body))
            case c.Always(bounds, body):
                return self._across("all", bounds, self.translated(body))
            case t.ForAll(t.Over(symbol, None, None, None), body) if symbol in self.owners:
                return self._over("all", symbol, self.translated(body))
            case t.Optimum(operator, symbol, body) if symbol in self.chosen:
                return self._over(operator, symbol, self.translated(body))
        if not self.owners.keys().isdisjoint(bound_symbols(term).keys() - bound_symbols(*children(term)).keys()):
            raise Unsupported("the values of a variable are restricted to a range")
        return map_children(term, self.translated)

    def _outcome(self, outcome: c.Outcome) -> c.Outcome:
        domain = self.domains[outcome.stem]

        def label(value: Term) -> Term:
            value = bare(value)
            if isinstance(value, t.Lambda):
                return t.Lambda(value.parameters, label(value.body))
            if isinstance(value, t.Var) and symbol_of(value) in self.owners:
                return self._label(map_children(value, self.translated))
            return domain.label(self.translated(value))

        return replace(outcome, value=label(outcome.value), indices=tuple(map(self.translated, outcome.indices)))

    def _across(self, operator: str, bounds: Sequence[c.Bound], body: Term) -> Term:
        for bound in reversed(bounds):
            domain, symbol = self.domains[bound.stem], bound.symbol
            if bound.first and bound.last and bound.outside:
                if domain.count is None or operator != "sum":
                    raise Unsupported(f"a whole sequence of ${bound.stem}$ cannot be run through here")
                outside = self._outcome(c.Outcome(bound.stem, "", (), bound.outside)).value
                function = t.Lambda((self.labels[symbol],), body)
                body = Tuples(function, bound.first, bound.last, outside, domain.count, domain.width)
            elif symbol.domain != "real":
                raise Unsupported(f"the range of ${symbol.name}$ is not known")
            else:
                body = self._over(operator, symbol, body) if domain.count else _over_reals(operator, symbol, body)
        return body

    def _over(self, operator: str, symbol: Symbol, body: Term) -> Term:
        domain: Domain = self.owners[symbol]
        over = t.Over(self.labels[symbol], ZERO, t.Add((domain.count or ONE, t.Neg(ONE))))
        if operator == "all":
            return t.ForAll(over, body)
        found = t.Big(operator, over, body)  # type: ignore[arg-type]
        if operator == "sum":
            return found if domain.width == ONE else t.Mul((domain.width, found))
        return domain.value(found, symbol.shape) if operator.startswith("arg") else found


def _over_reals(operator: str, symbol: Symbol, body: Term) -> Term:
    if operator == "sum":
        return t.Integral(symbol, t.Neg(_INFINITY), _INFINITY, body)
    if operator == "all":
        return t.ForAll(t.Over(symbol, None, None), body)
    return t.Optimum(operator, symbol, body)  # type: ignore[arg-type]


def _conjuncts(condition: Term) -> Iterator[Term]:
    overs, body = opened(condition)
    if isinstance(body, t.And):
        for part in body.conditions:
            yield from _conjuncts(for_all(overs, part))
    else:
        yield condition


def _instances(
    overs: Sequence[t.Over], stated: c.Separate, variables: Sequence[Variable], horizon: int
) -> Iterator[Statement]:
    """A statement at each value of its indices. A size that ends a range is taken to lie beyond the horizon."""
    sizes = [symbol for symbol in free_symbols(stated) if all(symbol != over.symbol for over in overs)]
    for values in product(range(horizon + 2), repeat=len(overs) + len(sizes)):
        at = dict(zip([*(over.symbol for over in overs), *sizes], map(t.number, values), strict=True))
        lows = (whole(substitute(over.low, at)) if over.low else None for over in overs)
        if any(low is not None and value < low for low, value in zip(lows, values, strict=False)):
            continue
        sides = [
            [one for outcome in side for one in _members(outcome, at)]
            for side in (stated.left, stated.right, stated.given)
        ]
        left, right, given = (frozenset(side).intersection(variables) for side in sides)
        if len(given) == len(set(sides[2])) and not left & right and left - given and right - given:
            yield Statement(left - given, right - given, given)


def _members(outcome: c.Outcome, at: dict[Symbol, t.Num]) -> list[Variable]:
    ends = [whole(substitute(end, at)) for end in (*outcome.indices, *filter(None, [outcome.last]))]
    if None in ends:
        raise Unsupported("independence is stated at an index that cannot be followed")
    indices = [end or 0 for end in ends]
    runs = [(index,) for index in range(indices[0], indices[1] + 1)] if outcome.last else [tuple(indices)]
    return [Variable(outcome.stem, outcome.name, one) for one in runs]
