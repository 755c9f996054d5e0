"""Sums, integrals and means over the values of variables, as weighted sums over a list of any length.

What is proved of every such sum holds of series and integrals too, wherever they converge, since those are limits of
such sums. The weights are 1 only for a variable that is known to be discrete.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...core import chance as c
from ...core import terms as t
from ...core.densities import spelt_out
from ...core.problem import Problem
from ...core.sizes import whole
from ...core.spaces import Space, bounds_of, has_variables, outcomes_of, spaces, symbol_of
from ...core.terms import ONE, ZERO, Symbol, Term
from ...core.tree import (
    bound_symbols,
    for_all,
    free_symbols,
    opened,
    rewrite,
    root_variable,
    substitute,
    unfold,
    walk,
)
from ..algebra import GiveUp
from ..marginals import Enumeration, Runs
from ..problems import conjuncts
from .means import Names, without_named_means


def without_chance(problem: Problem) -> Problem:
    """The same claim in terms that have a normal form, or a claim that implies it. Raises `GiveUp` if there is none."""
    if not any(
        isinstance(part, c.Pdf | c.Density | c.Across | c.Mean) for part in walk(problem.claim, *problem.givens)
    ):
        return problem
    problem = without_named_means(Problem(unfold(problem.claim), tuple(map(unfold, problem.givens))))
    givens = tuple(spelt_out(given, problem.givens) for given in problem.givens)
    problem = Problem(spelt_out(problem.claim, problem.givens), givens)
    return _Listing(problem).problem() if has_variables(problem.claim, *givens) else problem


class _Listing:
    def __init__(self, problem: Problem) -> None:
        self.claim, self.givens = problem.claim, problem.givens
        self.spaces = spaces(problem.claim, *problem.givens)
        self.parts = list(walk(problem.claim, *problem.givens))
        self.names = Names(problem)
        self.enumerations: dict[object, Enumeration] = {}
        self.sizes: dict[object, tuple[Term, Symbol]] = {}
        self.known: dict[Term, None] = {}
        self.moving = {root_variable(p.variable).symbol for p in self.parts if isinstance(p, t.Derivative)}

    def problem(self) -> Problem:
        for space in (space for space in self.spaces.values() if space.ends):
            self._listed(c.Bound(Symbol(space.stem), space.stem))  # a sum over these integers is one over all values
        claim = rewrite(self.claim, self._summed)
        givens = [rewrite(one, self._summed) for given in self.givens for one in self._instances(given)]
        densities = [part for part in walk(claim, *givens) if isinstance(part, c.Density)]
        outcomes = [(part.symbol, one) for part in densities for one in outcomes_of(part)]
        sequences = dict.fromkeys(filter(None, (symbol_of(one.value) for _, one in outcomes if one.last)))
        rebound = {part.symbol for part in walk(claim, *givens) if isinstance(part, t.At)}
        if not sequences.keys().isdisjoint(self.moving | rebound):
            raise GiveUp("a member of a run is differentiated")
        lone = dict.fromkeys((symbol, one.stem, one.name) for symbol, one in outcomes if not one.indices)
        families = {part.symbol for part in densities}
        own = [one for one in families if one.name in ("p", "P") or len(families) == 1]
        stated = [new for given in givens for new in _under(given, sorted(own, key=repr))]
        extra = (*self.enumerations.values(), *self.known, *self._free_values(), Runs(tuple(sequences), tuple(lone)))
        return Problem(claim, (*stated, *extra))

    def _members(self, space: Space) -> Iterator[tuple[tuple[t.Over, ...], t.Var]]:
        """The free symbols that are values in a space, with the indices of those that are families."""
        for symbol in (symbol for symbol in space.symbols if symbol in free_symbols(self.claim)):
            overs = tuple(replace(over, symbol=self.names.index()) for over in symbol.family)
            yield overs, t.Var(symbol, tuple(t.Var(over.symbol) for over in overs))

    def _free_values(self) -> Iterator[Term]:
        for stem, space in self.spaces.items():
            if space.listed:
                yield c.Values(stem, space.listed)
                yield from (for_all(overs, t.OneOf(one, space.listed)) for overs, one in self._members(space))

    def _instances(self, given: Term) -> Iterator[Term]:
        """What holds at all values holds at those that are listed, and at those that the claim names."""
        overs, stated = opened(given)
        if isinstance(stated, t.And):
            yield from (one for part in conjuncts(stated) for one in self._instances(for_all(overs, part)))
        elif isinstance(stated, c.Always):
            options = [list(self._options(bound)) for bound in stated.bounds]
            for chosen in product(*options):
                values = {bound.symbol: value for bound, (_, value) in zip(stated.bounds, chosen, strict=True)}
                ranges = [over for own, _ in chosen for over in own]
                yield for_all((*overs, *ranges), substitute(stated.body, values))
        elif not isinstance(stated, c.Values):
            yield given

    def _options(self, bound: c.Bound) -> Iterator[tuple[tuple[t.Over, ...], Term]]:
        space = self.spaces[bound.stem]
        yield from (((), value) for value in space.listed)
        yield from (one for one in self._members(space) if one[1].symbol.shape == bound.symbol.shape)
        if not space.listed:
            over, value, _ = self._listed(bound)
            yield (over,), value

    def _listed(self, bound: c.Bound) -> tuple[t.Over, Term, Term]:
        """A new index, the value that it picks, and that value's weight."""
        space, shape = self.spaces[bound.stem], bound.symbol.shape
        span = (bound.first, bound.last) if bound.first and bound.last else ()
        place = space, span, bound.outside
        if (place, shape) not in self.enumerations:
            stems, index = tuple(stem for stem, own in self.spaces.items() if own is space), self.names.index()
            if space.ends and not span:
                found = Enumeration(stems, index, *space.ends, t.Var(index), ONE)
            else:
                weight: Term
                if place not in self.sizes:
                    self.sizes[place] = t.Var(self.names.new("n", domain="size")), self.names.new("w", axes=1)
                (size, weights), values = self.sizes[place], self.names.new("v", shape, axes=1 + bool(span))
                weight = ONE if space.discrete else t.Var(weights, (t.Var(index),))
                self.known[t.ForAll(t.Over(index, ONE, size), t.Rel(">", weight, ZERO))] = None
                found = Enumeration(stems, index, ONE, size, t.Var(values, (t.Var(index),)), weight, span)
            self.enumerations[place, shape] = found
        found, index = self.enumerations[place, shape], self.names.index()
        value, weight = (substitute(one, {found.index: t.Var(index)}) for one in (found.value, found.weight))
        return t.Over(index, found.low, found.high), value, weight

    def _summed(self, term: Term) -> Term:
        if isinstance(term, c.Always) or not bounds_of(term):
            return term
        assert isinstance(term, c.Mean | c.Across)
        body = t.Mul((term.weight, term.body)) if isinstance(term, c.Mean) else term.body
        operator = "sum" if isinstance(term, c.Mean) or term.operator == "integral" else term.operator
        for bound in reversed(term.bounds):
            body = self._over(operator, bound, body)
        return body

    def _over(self, operator: str, bound: c.Bound, body: Term) -> Term:
        listed = self.spaces[bound.stem].listed
        if listed and not bound.outside:
            if operator.startswith("arg"):
                raise GiveUp("an argmax over listed values")
            values = tuple(substitute(body, {bound.symbol: value}) for value in listed)
            return t.Add(values) if operator == "sum" else t.Apply(operator, values * 2)
        over, value, weight = self._listed(bound)
        body = self._with_run(bound, value, body) if bound.outside else substitute(body, {bound.symbol: value})
        if operator == "sum":
            return t.Big("sum", over, t.Mul((weight, body)))
        found = t.Big(operator, over, body)  # type: ignore[arg-type]
        return substitute(value, {over.symbol: found}) if operator.startswith("arg") else found

    def _with_run(self, bound: c.Bound, value: Term, body: Term) -> Term:
        """The listed sequences have members at every index. Those outside the run are the free ones, but that is
        used only where it is plain."""
        assert isinstance(value, t.Var) and bound.first and bound.last and isinstance(bound.outside, t.Lambda)
        fixed = t.Add((bound.first, bound.last, bound.outside))
        if (
            not free_symbols(fixed)
            .keys()
            .isdisjoint(bound_symbols(self.claim).keys() - _indices(self.claim) | self.moving)
        ):
            raise GiveUp("a run lies within another sum")
        first, last, outside = bound.first, bound.last, bound.outside

        def rule(part: Term) -> Term:
            if not isinstance(part, t.Var) or part.symbol != bound.symbol:
                return part
            gaps = (whole(t.Add((a, t.Neg(b)))) for a, b in ((first, part.indices[0]), (part.indices[0], last)))
            if any(gap is not None and gap > 0 for gap in gaps):
                return substitute(outside.body, {outside.parameters[0]: part.indices[0]})
            return t.Var(value.symbol, (*value.indices, *part.indices))

        return rewrite(body, rule)


def _indices(claim: Term) -> set[Symbol]:
    return {over.symbol for over in opened(claim)[0]}


def _under(given: Term, families: list[Symbol]) -> Iterator[Term]:
    """Independence that names no distribution is that of the true ones. Of a q nothing is known."""
    overs, stated = opened(given)
    if isinstance(stated, c.Separate) and stated.under is None:
        yield from (for_all(overs, replace(stated, under=family)) for family in families)
    else:
        yield given
