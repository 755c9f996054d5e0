"""Walking terms, and substituting in them without capturing a bound symbol."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from ..memory import remembered
from .chance import Across, Always, Bound, Density, Mean, Outcome
from .terms import (
    At,
    Big,
    Call,
    Derivative,
    Entry,
    ForAll,
    Independent,
    Integral,
    Lambda,
    Limit,
    Mul,
    Named,
    Node,
    Num,
    Optimum,
    Over,
    Recur,
    Rule,
    Stack,
    Symbol,
    Term,
    Var,
)

_N = TypeVar("_N", bound=Node)
_HOLDERS = (Over, Rule, Outcome, Bound)
"""Nodes that are no terms, but hold some."""


def children(term: Node) -> tuple[Term, ...]:
    """The terms directly inside this one, limits included. A definition's label and a symbol's shape are not."""
    found: tuple[Term, ...] | None = term.__dict__.get("_children")
    if found is None:
        found = term.__dict__["_children"] = (term.value,) if isinstance(term, Named) else _terms_in(term.parts())
    return found


def _terms_in(parts: tuple[Any, ...]) -> tuple[Term, ...]:
    found: list[Term] = []
    for part in parts:
        if isinstance(part, Term):
            found.append(part)
        elif isinstance(part, tuple):
            found += _terms_in(part)
        elif isinstance(part, _HOLDERS):
            found += children(part)
    return tuple(found)


def walk(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first, left to right."""
    if len(terms) == 1:
        return chain(terms, _below(terms[0]))
    return iter(dict.fromkeys([part for term in terms for part in (term, *_below(term))]))


@remembered
def _below(top: Term) -> tuple[Term, ...]:
    seen: dict[Term, None] = {}
    pending = list(reversed(children(top)))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen[term] = None
            pending += children(term)[::-1]
    return tuple(seen)


def map_children(term: _N, change: Callable[[Term], Term]) -> _N:
    """Rebuild a term from its changed `children`. It knows nothing of binding."""
    old = children(term)
    new = tuple([change(child) for child in old])
    if new == old:
        return term
    if isinstance(term, Named):
        return type(term)(term.label, *new)
    return type(term)(*_filled(term.parts(), iter(new)))


def _filled(parts: tuple[Any, ...], terms: Iterator[Term]) -> tuple[Any, ...]:
    """The parts with each term in them replaced by the next of `terms`."""
    found: list[Any] = []
    for part in parts:
        if isinstance(part, Term):
            part = next(terms)
        elif isinstance(part, tuple):
            part = _filled(part, terms)
        elif isinstance(part, _HOLDERS):
            part = type(part)(*_filled(part.parts(), terms))
        found.append(part)
    return tuple(found)


def rewrite(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply `rule` once to every subterm, children first."""
    return _rewritten(rule, {}, term)


def _rewritten(rule: Callable[[Term], Term], done: dict[Term, Term], term: Term) -> Term:
    if term not in done:
        done[term] = rule(map_children(term, partial(_rewritten, rule, done)))
    return done[term]


def unfold(term: Term) -> Term:
    """Replace every defined name by what it means."""
    return rewrite(term, lambda part: part.value if isinstance(part, Named) else part)


def bare(term: Term) -> Term:
    """What a name stands for, through any other names for the same thing."""
    while isinstance(term, Named):
        term = term.value
    return term


def opened(claim: Term) -> tuple[tuple[Over, ...], Term]:
    """A claim's quantifiers, outermost first, and what it says under them."""
    overs = []
    while isinstance(claim, ForAll):
        overs.append(claim.over)
        claim = claim.body
    return tuple(overs), claim


def for_all(overs: Sequence[Over], claim: Term) -> Term:
    """The inverse of `opened`."""
    for over in reversed(overs):
        claim = ForAll(over, claim)
    return claim


def root_variable(variable: Term) -> Var:
    """The `Var` in a derivative's variable."""
    while not isinstance(variable, Var):
        assert isinstance(variable, Entry | Named), variable
        variable = variable.array if isinstance(variable, Entry) else variable.value
    return variable


def _scope(term: Node) -> tuple[tuple[Symbol, ...], tuple[Node | None, ...], tuple[Node | None, ...]] | None:
    """For a binder: the symbols that it binds, the parts outside their reach, and the parts within it."""
    match term:
        case Big(_, over, body) | Stack(over, body, _) | ForAll(over, body):
            return (over.symbol,), (over.low, over.high), (over.where, body)
        case Optimum(_, symbol, body, where):
            return (symbol,), (), (body, where)
        case Integral(symbol, low, high, body):
            return (symbol,), (low, high), (body,)
        case Limit(symbol, outside, body, _) | At(body, symbol, outside):
            return (symbol,), (outside,), (body,)
        case Lambda(parameters, body):
            return parameters, (), (body,)
        case Rule(_, overs, body):
            limits = [part for over in overs for part in (over.low, over.high, over.where)]
            return tuple(over.symbol for over in overs), (), (*limits, body)
        case Across() | Always() | Mean():
            return tuple(one.symbol for one in term.bounds), term.bounds, (getattr(term, "weight", None), term.body)
    return None


def free_symbols(term: Node) -> dict[Symbol, None]:
    """The free symbols, as an ordered set that the caller must not change. Sizes in their shapes are left out."""
    found: dict[Symbol, None] | None = term.__dict__.get("_free")
    if found is not None:
        return found
    found = {}
    if scope := _scope(term):
        bound, outside, inside = scope
        for part in filter(None, outside):
            found.update(free_symbols(part))
        for part in filter(None, inside):
            found.update({symbol: None for symbol in free_symbols(part) if symbol not in bound})
    else:
        if isinstance(term, Var | Call | Density):
            found[term.symbol] = None
        elif isinstance(term, Independent):
            found.update(dict.fromkeys(term.symbols))
        for part in (term.member, *term.rules) if isinstance(term, Recur) else children(term):
            found.update(free_symbols(part))
    term.__dict__["_free"] = found
    return found


def bound_symbols(*terms: Term) -> dict[Symbol, None]:
    """The symbols that a binder anywhere in these terms gives values to."""
    return {symbol: None for term in terms for symbol in _bound_in(term)}


@remembered
def _bound_in(term: Term) -> tuple[Symbol, ...]:
    own = scope[0] if (scope := _scope(term)) else ()
    return tuple(dict.fromkeys([*own, *bound_symbols(*children(term))]))


@remembered
def sizes_of(symbol: Symbol) -> dict[Symbol, None]:
    """The symbols that a symbol's shape, family and arguments mention. The caller must not change them."""
    own = {over.symbol for over in symbol.family}
    parts = [*symbol.shape, *(size for shape in symbol.arguments or () for size in shape)]
    parts += [part for over in symbol.family for part in children(over)]
    return {size: None for part in parts for size in free_symbols(part) if size not in own}


def unknowns(*terms: Term) -> dict[Symbol, None]:
    """Everything that needs a value before these terms have one: free symbols, each after the sizes it mentions."""
    bound = bound_symbols(*terms)
    sizes = [size for symbol in bound for size in sizes_of(symbol) if size not in bound]
    return dict.fromkeys(chain(*map(_after_sizes, chain(*map(free_symbols, terms), sizes))))


def _after_sizes(symbol: Symbol) -> tuple[Symbol, ...]:
    return *_sizes_before(symbol), symbol


@remembered
def _sizes_before(symbol: Symbol) -> tuple[Symbol, ...]:
    return tuple(dict.fromkeys(chain(*map(_after_sizes, sizes_of(symbol)))))


def fresh(symbol: Symbol, taken: Iterable[Symbol]) -> Symbol:
    """A copy of `symbol` that is none of `taken`."""
    tags = [other.tag for other in taken if other.name == symbol.name]
    return replace(symbol, tag=max([symbol.tag, *tags]) + 1)


def general_member(symbol: Symbol) -> Var:
    """Of a family, the member at its own indices: xᵢ. Of any other symbol, the symbol."""
    return Var(symbol, tuple(Var(over.symbol) for over in symbol.family))


def reference(symbol: Symbol) -> Term:
    """The symbol as a replacement for another: a `Var`, or a `Lambda` for a family or a function."""
    if not symbol.family and symbol.arguments is None:
        return Var(symbol)
    indices = tuple(over.symbol for over in symbol.family)
    at = tuple(Var(index) for index in indices)
    if symbol.arguments is None:
        return Lambda(indices, Var(symbol, at))
    arguments = tuple(Symbol("u", shape, tag=place) for place, shape in enumerate(symbol.arguments))
    return Lambda(indices + arguments, Call(symbol, tuple(Var(argument) for argument in arguments), at))


def substitute(term: Term, values: Mapping[Symbol, Term]) -> Term:
    """Replace free symbols, all at once. A family or a function is replaced by a `Lambda`.

    A derivative is taken before the substitution, never after it. Shapes of symbols are not rewritten: to fix a
    size, state it as a hypothesis.
    """
    return _Substitution(values).visit(term)


def _renamed(value: Term) -> Symbol | None:
    """The symbol, if `value` is nothing but a `reference` to one."""
    inner = value.body if isinstance(value, Lambda) else value
    return inner.symbol if isinstance(inner, Var | Call) and value == reference(inner.symbol) else None


class _Substitution:
    def __init__(self, values: Mapping[Symbol, Term]) -> None:
        self.values = values
        self.done: dict[Term, Term] = {}

    def relevant(self, term: Node) -> dict[Symbol, Term]:
        free = free_symbols(term)
        return {symbol: value for symbol, value in self.values.items() if symbol in free}

    def visit(self, term: Term) -> Term:
        if isinstance(term, Num):
            return term
        if term not in self.done:
            live = self.relevant(term)
            shown = isinstance(term, Named) and self.relevant(term.label)
            self.done[term] = self.rebuild(term, live) if live or shown else term
        return self.done[term]

    def rebuild(self, term: Term, live: dict[Symbol, Term]) -> Term:
        match term:
            case Var(symbol) | Call(symbol) if symbol in live:
                value = live[symbol]
                if not isinstance(value, Lambda):
                    return value
                actual = term.indices + (term.arguments if isinstance(term, Call) else ())
                return substitute(value.body, dict(zip(value.parameters, map(self.visit, actual), strict=True)))
            case Named(label, value):
                # A name that does not show a replaced symbol would now stand for something else.
                shown = free_symbols(label)
                honest = all(symbol in shown for symbol in live)
                return Named(self.visit(label), self.visit(value)) if honest else self.visit(value)
            case Derivative():
                return self.derivative(term, live)
            case Independent(symbols):
                return Independent(tuple((s in live and _renamed(live[s])) or s for s in symbols))
            case Recur(member, rules):
                defined = {rule.symbol for rule in rules}
                if late := [symbol for symbol in live if symbol in defined]:
                    return self.afterwards(term, late[0], live)
                return Recur(map_children(member, self.visit), tuple(self.under(rule) for rule in rules))
        return self.under(term) if _scope(term) else map_children(term, self.visit)

    def derivative(self, term: Derivative, live: dict[Symbol, Term]) -> Term:
        symbol = root_variable(term.variable).symbol
        target = _renamed(live[symbol]) if symbol in live else symbol
        others = [free_symbols(live.get(other) or Var(other)) for other in free_symbols(term) if other != symbol]
        plain = target is not None and (target == symbol or not target.random)
        if plain and not any(target in free for free in others):
            return map_children(term, self.visit)
        return self.afterwards(term, symbol, live)

    def afterwards(self, term: Term, symbol: Symbol, live: dict[Symbol, Term]) -> Term:
        """Substitute for the other symbols now, and leave `symbol`'s value to an `At`."""
        others = {other: value for other, value in live.items() if other != symbol}
        value = live.get(symbol) or reference(symbol)
        incoming = [free for other in others.values() for free in free_symbols(other)]
        if symbol in incoming:
            new = fresh(symbol, [*incoming, *free_symbols(term)])
            term, symbol = _rename(term, symbol, new), new
        return At(substitute(term, others), symbol, value)

    def under(self, binder: _N) -> _N:
        scope = _scope(binder)
        assert scope is not None
        live = self.relevant(binder)
        incoming = [free for value in live.values() for free in free_symbols(value)]
        inner: dict[Symbol, Term] = {s: value for s, value in self.values.items() if s not in scope[0]}
        names: dict[Symbol, Symbol] = {}
        for symbol in scope[0]:
            if symbol in incoming:
                within = [free for part in filter(None, scope[2]) for free in free_symbols(part)]
                names[symbol] = fresh(symbol, [*incoming, *within, *scope[0], *names.values()])
                inner[symbol] = reference(names[symbol])
        return _rebind(binder, names, self.visit, _Substitution(inner).visit)


def _rename(term: Term, old: Symbol, new: Symbol) -> Term:
    if not isinstance(term, Recur):
        return substitute(term, {old: reference(new)})

    def rename(part: Term) -> Term:
        return _rename(part, old, new)

    rules = [
        replace(map_children(rule, rename), symbol=new if rule.symbol == old else rule.symbol) for rule in term.rules
    ]
    member = rename(term.member)
    assert isinstance(member, Var)
    return Recur(member, tuple(rules))


def _rebind(
    binder: _N, names: Mapping[Symbol, Symbol], outside: Callable[[Term], Term], inside: Callable[[Term], Term]
) -> _N:
    """Rebuild a binder with its symbols renamed, and its parts changed according to their reach."""

    def part(name: str, value: Any) -> Any:
        if isinstance(value, Symbol):
            return names.get(value, value)
        if isinstance(value, tuple):
            return tuple([part(name, item) for item in value])
        if isinstance(value, Over | Bound):
            return type(value)(*map(part, value.__match_args__, value.parts()))
        if isinstance(value, Term):
            return inside(value) if name in ("body", "where", "weight") or isinstance(binder, Rule) else outside(value)
        return value

    return type(binder)(*map(part, binder.__match_args__, binder.parts()))


def canonical(term: Term, depth: int = 0) -> Term:
    """Bound symbols renamed by their depth, so that terms which differ only in those names become equal."""
    scope = _scope(term)
    if scope is None:
        return map_children(term, lambda part: canonical(part, depth))
    names = {
        symbol: Symbol("#", symbol.shape, symbol.domain, symbol.family, symbol.arguments, tag=depth + place)
        for place, symbol in enumerate(scope[0])
    }
    values = {old: reference(new) for old, new in names.items()}
    deeper = depth + len(names)
    return _rebind(
        term, names, lambda part: canonical(part, depth), lambda part: canonical(substitute(part, values), deeper)
    )


def flat_factors(term: Term) -> list[Term]:
    """Those of products within products too."""
    term = bare(term)
    return [one for part in term.factors for one in flat_factors(part)] if isinstance(term, Mul) else [term]
