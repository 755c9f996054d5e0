"""Which variables each variable's table depends on, so that stated independence holds and as little else as may be."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, permutations
from typing import NamedTuple

from ..record import record
from .ledger import Undefined

_MOST_ORDERS = 48


class Variable(NamedTuple):
    stem: str
    name: str
    indices: tuple[int, ...] = ()


class Statement(NamedTuple):
    """The left variables are independent of the right ones, given the others."""

    left: frozenset[Variable]
    right: frozenset[Variable]
    given: frozenset[Variable]

    def ways(self) -> tuple[Statement, Statement]:
        return self, Statement(self.right, self.left, self.given)


HIDDEN = Variable("", "h")
Parents = dict[Variable, tuple[Variable, ...]]


@record
class Graph:
    parents: Callable[[Variable], tuple[Variable, ...]]
    exact: bool = True
    """It has no independence that the statements do not imply."""
    model: Callable[[Variable], Variable] = lambda variable: variable
    """The variable whose table a variable shares."""

    def ancestry(self, variables: Iterable[Variable]) -> list[Variable]:
        """These and their ancestors, each after its parents."""
        found: dict[Variable, None] = {}

        def visit(variable: Variable) -> None:
            if variable not in found:
                for parent in self.parents(variable):
                    visit(parent)
                found[variable] = None

        for variable in sorted(variables, key=lambda variable: (variable.indices, variable)):
            visit(variable)
        return list(found)


def mixture() -> Graph:
    """One hidden variable ties all others together. It serves for any number of them, at little cost."""
    return Graph(lambda variable: () if variable == HIDDEN else (HIDDEN,))


def copies(stems: Sequence[str], lone: Sequence[Variable], identical: bool) -> Graph:
    """Each index has its own variables of these stems, which depend on the `lone` ones and on each other."""

    def parents(variable: Variable) -> tuple[Variable, ...]:
        if variable in lone:
            return tuple(lone[: lone.index(variable)])
        if variable.stem not in stems:
            raise Undefined("it is not stated how an indexed variable depends on the independent ones")
        return *lone, *(Variable(stem, stem, variable.indices) for stem in stems[: stems.index(variable.stem)])

    return Graph(parents, True, lambda one: Variable(one.stem, one.stem) if identical and one.stem in stems else one)


def fitted(variables: Sequence[Variable], statements: Sequence[Statement], last: Callable[[Variable], bool]) -> Graph:
    """A graph in which all the statements hold. The variables that are `last` come after the others."""
    orders = [sorted(order, key=last) for order in islice(_orders(variables), _MOST_ORDERS)]
    for exact, rule in ((True, _implied), (False, _forced)):
        for order in orders:
            parents = {one: rule(one, order[:place], statements) for place, one in enumerate(order)}
            if all(_is_separated(parents, statement) for statement in statements):
                return _graph(parents, exact)
    return _graph(dict.fromkeys(variables, ()), False)


def _graph(table: Parents, exact: bool) -> Graph:
    def parents(variable: Variable) -> tuple[Variable, ...]:
        if variable not in table:
            raise Undefined("an index is beyond those that are modelled")
        return table[variable]

    return Graph(parents, exact)


def _orders(variables: Sequence[Variable]) -> Iterator[list[Variable]]:
    """Those with no index first, then in order of time; and last of all, literally every order."""
    names = list(dict.fromkeys(one[:2] for one in variables))
    for order in islice(permutations(names), _MOST_ORDERS // 2):
        yield sorted(variables, key=lambda one: (one.indices, order.index(one[:2])))
    if len(names) < len(variables) < 6:
        yield from map(list, permutations(variables))


def _implied(variable: Variable, earlier: Sequence[Variable], statements: Sequence[Statement]) -> tuple[Variable, ...]:
    """The earlier variables, less those that the statements certainly make needless, by weak union and contraction."""
    kept, before = set(earlier), None
    while kept != before:
        before = set(kept)
        for left, right, given in (way for statement in statements for way in statement.ways()):
            if variable in left and given <= kept <= left | right | given:
                kept -= right
    return tuple(one for one in earlier if one in kept)


def _forced(variable: Variable, earlier: Sequence[Variable], statements: Sequence[Statement]) -> tuple[Variable, ...]:
    """Less all through which a statement could fail."""
    kept = set(earlier)
    for left, _, given in (way for statement in statements for way in statement.ways()):
        if variable in left:
            kept &= left | given
    return tuple(one for one in earlier if one in kept)


def _is_separated(parents: Parents, statement: Statement) -> bool:
    """d-separation: no path joins the sides in the moral graph of the ancestors, once the given are taken out."""
    ancestors = Graph(parents.__getitem__).ancestry(statement.left | statement.right | statement.given)
    families = [{one, *parents[one]} - statement.given for one in ancestors]
    reached, before = set(statement.left - statement.given), None
    while reached != before:
        before = set(reached)
        reached.update(*(family for family in families if family & reached))
    return reached.isdisjoint(statement.right - statement.given)
