"""Random symbols.

Those without a law live on a small finite sample space, with one source of chance for each independent member and
one more that all the others share. Those with a law are averaged by it: exactly, through its moments, where the
body is a polynomial, and otherwise by a sum or an integral.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from operator import add
from typing import NamedTuple

from ..core import chance as c
from ..core import terms as t
from ..core.laws import law_of
from ..core.terms import Symbol, Term
from ..core.tree import bare, free_symbols
from .arrays import Value, build
from .distributions import Parts, average, parts
from .frames import Branch, Frame
from .integrals import cuts, weighted
from .ledger import Unsupported
from .points import Key
from .scalars import Scalar
from .setting import Setting, variable_of

SHARED = "shared"


class Source(NamedTuple):
    """A member that has its own source of chance."""

    symbol: Symbol
    indices: tuple[int, ...]
    entry: tuple[int, ...] | None = None
    """For a member with a law: which entry, or () for the whole."""


def place(frame: Frame, symbol: Symbol, indices: tuple[int, ...]) -> Key:
    """Where the value of a member without a law is kept. One that is distributed as another has that one's values:
    at outcomes of its own if it is independent, and otherwise at the next of some equally likely outcomes."""
    setting, own = frame.run.setting, _outcome(frame, symbol, indices)
    if symbol not in setting.twins:
        return Key(symbol, indices, own)
    model, independent = setting.twins[symbol], {s for group in setting.independent for s in group}
    if (model in independent) != (symbol in independent):
        raise Unsupported("only one of two variables with the same law is independent of the others")
    if symbol not in independent:
        frame.run.ledger.partial = "it holds for the few couplings of equally distributed variables that were tried"
        shift = sum(indices) + (symbol != model)
        own = ((own[0] + shift) % len(frame.run.point.odds), *own[1:])
    return Key(model, (1,) * len(model.family), own)


def _outcome(frame: Frame, symbol: Symbol, indices: tuple[int, ...]) -> tuple[int, ...]:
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


def _independent_parts(frame: Frame, source: Source) -> Parts:
    """A member with a law, as a function of independent numbers."""
    found = _law(frame, source)
    if found is None:
        raise Unsupported("only some entries of a random array have a law")
    statement, inner = found
    values = [inner.value(parameter) for parameter in statement.parameters]
    return parts(inner, statement.law, values, *((1, 1) if source.entry else inner.size(source.symbol.shape)))


def typical(frame: Frame, source: Hashable) -> tuple[list[Value], bool]:
    """Outcomes of a source, and whether they are all that it has."""
    if not isinstance(source, Source) or source.entry is None:
        return list(range(len(frame.run.point.odds))), True
    laws, assemble = _independent_parts(frame, source)
    options = [law.typical() for law in laws]
    picks = [
        [some[(k + i) % len(some)] for i, some in enumerate(options)] for k in range(len(options[0]) if options else 1)
    ]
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
    symbol = source.symbol

    def at(*xs: Scalar) -> Frame:
        return frame.given_outcome(source, assemble(xs))

    degree = frame.run.setting.degree(body, symbol)
    return average(laws, lambda xs: _mean(body, at(*xs)), degree, partial(cuts, body, symbol, at))


def mean(term: c.Mean, frame: Frame) -> Value:
    """A mean under a named law. Any other has become a sum by now."""
    pdf, symbol = law_of(term), term.bounds[0].symbol
    if pdf is None:
        raise Unsupported("a mean is taken under a distribution that has no model")
    laws, assemble = parts(frame, pdf.law, [frame.value(one) for one in pdf.parameters], *frame.size(symbol.shape))

    def at(*xs: Scalar) -> Frame:
        return frame.bind(symbol, assemble(xs))

    degree = frame.run.setting.degree(term.body, symbol)
    return average(laws, lambda xs: at(*xs).value(term.body), degree, partial(cuts, term.body, symbol, at))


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
