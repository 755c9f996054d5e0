"""What a problem says of the sets in which its variables take their values."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import chance as c
from . import terms as t
from .laws import law_of
from .terms import Symbol, Term
from .tree import bare, free_symbols, walk


@dataclass(eq=False)
class Space:
    """The values of some stems. Stems share one if a symbol is the value of variables of both."""

    stem: str
    discrete: bool = False
    integrated: bool = False
    listed: tuple[Term, ...] = ()
    ends: tuple[Term, Term] | None = None
    """Of the integers that it consists of."""
    symbols: dict[Symbol, None] = field(default_factory=dict)
    """The real symbols, free or bound, that stand for its values."""
    others: dict[Term, None] = field(default_factory=dict)
    """Any other terms that do: numbers, indices and expressions."""


def outcomes_of(term: Term) -> tuple[c.Outcome, ...]:
    match term:
        case c.Density(_, _, outcomes, given):
            return *outcomes, *given
        case c.Separate(left, right, given):
            return *left, *right, *given
    return ()


def bounds_of(term: Term) -> tuple[c.Bound, ...]:
    """The variables that a term runs over, unless a named law gives their values."""
    if isinstance(term, c.Across | c.Always) or (isinstance(term, c.Mean) and not law_of(term)):
        return term.bounds
    return ()


def symbol_of(value: Term) -> Symbol | None:
    """The real symbol that a value is, or is a member of."""
    value = bare(value.body if isinstance(value, t.Lambda) else value)
    return value.symbol if isinstance(value, t.Var) and value.symbol.domain == "real" else None


def number_of(value: Term) -> Term | None:
    """A value that has no symbol in it, spelt in one way."""
    value = bare(value)
    return None if free_symbols(value) else t.number(value.value) if isinstance(value, t.Num) else value


def has_variables(*terms: Term) -> bool:
    return any(outcomes_of(part) or bounds_of(part) for part in walk(*terms))


def stems_of(term: Term) -> list[str]:
    """Those of all the variables that a term says anything of."""
    parts = list(walk(term))
    stems = [one.stem for part in parts for one in outcomes_of(part)]
    stems += [one.stem for part in parts for one in bounds_of(part)]
    stems += [part.stem for part in parts if isinstance(part, c.Values)]
    return [*stems, *(stem for part in parts if isinstance(part, c.Copies) for stem in part.stems)]


def spaces(*terms: Term) -> dict[str, Space]:
    """The space of each stem."""
    parts = list(walk(*terms))
    values = [(one.stem, one.value) for part in parts if isinstance(part, c.Density) for one in outcomes_of(part)]
    for bound in (bound for part in parts for bound in bounds_of(part)):
        values += [(bound.stem, t.Var(bound.symbol)), *([(bound.stem, bound.outside)] if bound.outside else [])]
    stems = [*(stem for stem, _ in values), *(one.stem for part in parts for one in outcomes_of(part))]
    found = {stem: Space(stem) for stem in stems}
    owners: dict[Symbol, str] = {}
    for stem, value in values:
        if symbol := symbol_of(value):
            first, second = found[owners.setdefault(symbol, stem)], found[stem]
            found = {other: first if space is second else space for other, space in found.items()}
    for stem, value in values:
        if symbol := symbol_of(value):
            found[stem].symbols[symbol] = None
        else:
            found[stem].others[number_of(value) or bare(value)] = None
    for part in parts:
        if isinstance(part, c.Across) and part.operator in ("sum", "integral"):
            for bound in part.bounds:
                found[bound.stem].discrete |= part.operator == "sum"
                found[bound.stem].integrated |= part.operator == "integral"
        elif isinstance(part, c.Values) and (space := found.get(part.stem)):
            space.discrete = True
            space.listed = space.listed or tuple(number_of(one) or one for one in part.listed)
            space.ends = space.ends or ((part.low, part.high) if part.low and part.high else None)
    return found
