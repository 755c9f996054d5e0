"""Random symbols.

Those without a law live on a small finite sample space, with one source of chance for each independent member and
one more that all the others share. Those with a law are averaged by it: exactly, through its moments, where the
body is a polynomial, and otherwise by a sum or an integral.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce
from operator import add, mul
from typing import NamedTuple

from flint import fmpq

from ..core import terms as t
from ..core.terms import Symbol, Term
from ..core.tree import bare, free_symbols
from .arrays import Array, Value, array, build, cells, decompose, each, identity, matmul, pairwise, size, total
from .distributions import Distribution, distribution
from .frames import Branch, Frame
from .integrals import cuts, integrate, interpolation, nodes, weighted
from .ledger import Undefined, Unsupported
from .scalars import ZERO, Infinite, Scalar, integer, is_nought
from .series import add_up
from .setting import Setting, variable_of

SHARED = "shared"


class Source(NamedTuple):
    """A member that has its own source of chance."""

    symbol: Symbol
    indices: tuple[int, ...]
    entry: tuple[int, ...] | None = None
    """For a member with a law: which entry, or () for the whole."""


def outcome(frame: Frame, symbol: Symbol, indices: tuple[int, ...]) -> tuple[int, ...]:
    """The outcomes on which a member without a law depends."""
    setting = frame.run.setting
    free = [s for group in setting.independent for s in group if s not in setting.laws]
    if symbol in free:
        sources: list[Hashable] = [Source(symbol, indices)]
    else:
        sources = [SHARED, *(Source(other, ()) for other in dict.fromkeys(free) if not other.family)]
    return tuple(_decided(frame, source) for source in sources)


def _decided(frame: Frame, source: Hashable) -> Value:
    if source not in frame.outcomes:
        raise Branch(source)
    return frame.outcomes[source]


def lawful(frame: Frame, symbol: Symbol, indices: tuple[int, ...]) -> Value | None:
    """The member's value at this frame's outcomes; None if no law speaks of it."""
    laws = frame.run.setting.laws.get(symbol, ())
    if not laws or _law(frame, Source(symbol, indices, ())):
        return _decided(frame, Source(symbol, indices, ())) if laws else None
    variable = bare(laws[0].statement.variable)
    if not isinstance(variable, t.Entry):
        return None
    rows, columns = frame.size(symbol.shape)

    def entry(i: int, j: int) -> Scalar:
        place = (i, j) if len(variable.indices) == 2 else (i + j,)
        return _decided(frame, Source(symbol, indices, tuple(map(add, place, variable.origins))))

    return build(rows, columns, entry)


def _law(frame: Frame, source: Source) -> tuple[t.Distributed, Frame] | None:
    """The statement that covers a source, and the frame in which its indices are bound."""
    for statement, overs in frame.run.setting.laws[source.symbol]:
        written_as, variable = bare(statement.variable), variable_of(statement.variable)
        entry = written_as.indices if isinstance(written_as, t.Entry) else ()
        assert variable is not None and source.entry is not None
        if len(entry) != len(source.entry):
            continue
        pairs, inner = list(zip(variable.indices + entry, source.indices + source.entry, strict=True)), frame
        for over in overs:
            index = next((index for written, index in pairs if written == t.Var(over.symbol)), None)
            if index is not None:
                low, high = inner.ends(over)
                if (low is not None and index < low) or (high is not None and index > high):
                    break
                inner = inner.at_index(over.symbol, index)
                if over.where is not None and not inner.value(over.where):
                    break
        else:
            if all(inner.integer(written) == index for written, index in pairs):
                return statement, inner
    return None


def _independent_parts(frame: Frame, source: Source) -> tuple[list[Distribution], Callable[[Sequence[Scalar]], Value]]:
    """A member with a law, as a function of independent numbers."""
    found = _law(frame, source)
    if found is None:
        raise Unsupported("only some entries of a random array have a law")
    statement, inner = found
    first, last = inner.value(statement.parameters[0]), inner.value(statement.parameters[-1])
    rows, columns = (1, 1) if source.entry else inner.size(source.symbol.shape)
    count = rows * columns

    def spread(parameter: Value) -> list[Scalar]:
        return parameter.cells if type(parameter) is Array else [parameter] * count

    if statement.law != "normal":
        laws = [distribution(statement.law, a, b) for a, b in zip(spread(first), spread(last), strict=True)]
        return laws, lambda xs: array(rows, columns, list(xs))
    factors = decompose(last) if size(last) == (count, count) else (identity(count), spread(last))
    if factors is None:
        raise Undefined("a covariance matrix is not positive definite")

    def assemble(xs: Sequence[Scalar]) -> Value:
        return pairwise(add, first, array(rows, columns, cells(matmul(factors[0], array(count, 1, list(xs))))))

    return [distribution("normal", ZERO, variance) for variance in factors[1]], assemble


def typical(frame: Frame, source: Hashable) -> tuple[list[Value], bool]:
    """Outcomes of a source, and whether they are all that it has."""
    if not isinstance(source, Source) or source.entry is None:
        return list(range(len(frame.run.point.odds))), True
    laws, assemble = _independent_parts(frame, source)
    options = [law.typical() for law in laws]
    picks = [[some[(k + i) % len(some)] for i, some in enumerate(options)] for k in range(len(options[0]))]
    return [assemble(pick) for pick in picks], len(laws) == 1 and laws[0].moment is None and laws[0].high < 5


def expectation(term: t.Expect, frame: Frame) -> Value:
    # A mean does not depend on the outcomes around it.
    setting, home = frame.run.setting, frame
    while home.parent and (home.symbols is setting.random or home.symbols.isdisjoint(setting.free(term))):
        home = home.parent
    if term not in home.memo:
        home.memo[term] = _mean(term.body, home.given_outcomes({}))
    return home.memo[term]


def _mean(body: Term, frame: Frame) -> Value:
    try:
        return frame.value(body)
    except Branch as branch:
        source = branch.source
    while isinstance(source, Source) and source.entry is not None:
        try:
            laws, assemble = _independent_parts(frame, source)
            break
        except Branch as branch:  # a parameter is itself random
            source = branch.source
    _note_dependence(frame, source)
    if not isinstance(source, Source) or source.entry is None:
        return weighted(
            frame.run.point.odds,
            (_mean(body, frame.given_outcome(source, k)) for k in range(len(frame.run.point.odds))),
        )
    setting, symbol = frame.run.setting, source.symbol
    highest = setting.degree(body, symbol)

    def over(chosen: tuple[Scalar, ...]) -> Value:
        if len(chosen) == len(laws):
            return _mean(body, frame.given_outcome(source, assemble(chosen)))
        law = laws[len(chosen)]
        if law.moment is not None and highest < 12:
            moments = [law.moment(k) for k in range(int(highest) + 1)]
            weights = [total(map(mul, row, moments)) for row in interpolation(len(moments))]
            return weighted(weights, (over((*chosen, node)) for node in nodes(len(moments))))

        def part(x: Scalar) -> Value:
            return each(partial(mul, law.density(x)), over((*chosen, x)))

        if law.counted and type(law.high) is Infinite:
            return add_up(part, 0)
        if law.counted:
            possible = (k for k in map(fmpq, range(integer(law.high) + 1)) if not is_nought(law.density(k)))
            return reduce(partial(pairwise, add), map(part, possible))
        kinks = cuts(body, symbol, lambda x: frame.given_outcome(source, assemble([x]))) if len(laws) == 1 else []
        return integrate(part, law.low, law.high, kinks)

    return over(())


def _ancestors(setting: Setting, symbol: Symbol) -> list[Symbol]:
    """The symbols on which a symbol's law depends, directly or through their own laws."""
    found = [symbol]
    for known in found:
        parts = (part for law in setting.laws.get(known, ()) for part in law.statement.parameters)
        found += [other for other in free_symbols(t.Add(tuple(parts))) if other not in found[1:]]
    return found[1:]


def _note_dependence(frame: Frame, source: Hashable) -> None:
    """Two sources are sampled independently. Unless the hypotheses say that they are, that covers only some cases."""
    setting = frame.run.setting
    for other in frame.outcomes:
        pair = [s for s in (source, other) if isinstance(s, Source)]
        symbols = {s.symbol for s in pair}
        if len(pair) == 1:
            stated = pair[0].entry is None and not pair[0].indices
        else:
            grouped = any(symbols <= set(group) for group in setting.independent)
            stated = grouped or any(not symbols.isdisjoint(_ancestors(setting, symbol)) for symbol in symbols)
        if not stated:
            frame.run.ledger.partial = "it holds if the random variables are independent, which is not stated"
