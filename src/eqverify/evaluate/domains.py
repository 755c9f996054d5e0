"""The values that a model gives to each space of variables, and whether such a model can speak for the claim."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.shapes import shape_of
from ..core.sizes import count
from ..core.spaces import Space, bounds_of, has_variables, number_of, outcomes_of, symbol_of
from ..core.terms import ONE, TWO, Symbol, Term
from ..core.tree import bare, children, free_symbols, opened, root_variable, walk
from .ledger import Unsupported
from .tables import Domain, Label

_SEQUENCE = (t.Over(Symbol("k", domain="integer"), None, None),)
NARROW = t.number(Fraction(1, 10**6))


def own_symbol(name: str, shape: t.Shape = (), domain: t.Domain = "real", *, indexed: bool = False) -> Symbol:
    """An unknown of the model, which no formula has."""
    return Symbol(name, shape, domain, _SEQUENCE if indexed else (), tag=-7)


def is_own(symbol: Symbol) -> bool:
    return symbol.tag == -7


def used_values(*terms: Term, through_calls: bool = True) -> list[Term]:
    """The `Var`s that stand anywhere but in an outcome; without `through_calls`, nor as a function's argument."""
    found: dict[Term, None] = {}
    pending = list(terms)
    while pending:
        term = bare(pending.pop())
        if term in found or isinstance(term, c.Separate):
            continue
        found[term] = None
        inside = list(children(term))
        plain = [one.value for one in outcomes_of(term)] + [one.outside for one in bounds_of(term) if one.outside]
        if not through_calls:
            plain += (
                term.arguments if isinstance(term, t.Call) else term.parameters if isinstance(term, c.Density) else ()
            )
        for value in filter(symbol_of, plain):
            inside.remove(value)
        pending += inside
    return [term for term in found if isinstance(term, t.Var)]


def chooses_among_values(claim: Term) -> list[Symbol]:
    """The symbols of two argmaxes that are claimed equal, if nothing is computed with them: then any set may be the
    one that they run over, and a finite one is."""
    _, claim = opened(claim)
    sides = [bare(side) for side in (claim.left, claim.right)] if isinstance(claim, t.Rel) else []
    optima = [side for side in sides if isinstance(side, t.Optimum) and side.operator.startswith("arg")]
    if len(optima) < 2 or any(one.where for one in optima):
        return []
    computed = {one.symbol for one in used_values(claim, through_calls=False) if isinstance(one, t.Var)}
    moved = {root_variable(part.variable).symbol for part in walk(claim) if isinstance(part, t.Derivative)}
    symbols = [one.symbol for one in optima]
    return symbols if (computed | moved).isdisjoint(symbols) else []


def _is_whole(term: Term) -> bool:
    return all(symbol.domain != "real" for symbol in free_symbols(term)) and not shape_of(term)


def _is_smooth(space: Space, terms: Sequence[Term], chosen: Sequence[Symbol]) -> bool:
    """Whether a density is needed at every real value: it is differentiated, say, or taken at an expression."""
    for part in walk(*terms):
        match part:
            case t.Derivative(_, variable):
                symbol = root_variable(variable).symbol
            case t.At(_, symbol) | t.Integral(symbol) | t.Limit(symbol) | t.Optimum(_, symbol):
                pass
            case c.Mean((c.Bound(symbol),)) if not bounds_of(part):
                pass
            case _:
                continue
        if symbol in space.symbols and symbol not in chosen and has_variables(part):
            return True
    return not all(map(_is_whole, space.others))


def domain_of(space: Space, terms: Sequence[Term], most: int, *, narrow: bool) -> Domain:
    """`terms` are the claim and the givens, and a variable has up to `most` values if nothing says how many."""
    stem = space.stem
    if _is_smooth(space, terms, chooses_among_values(terms[0])):
        if space.discrete:
            raise Unsupported(f"${stem}$ is discrete, and is differentiated or given a computed value")
        return Domain(stem, None, lambda value, _: value, lambda value: value)
    size: Term = TWO if most == 2 else t.Add((TWO, Label(t.Var(own_symbol("size", (), "integer")), t.number(most - 1))))
    if not space.listed and (space.ends or any(map(free_symbols, space.others))):
        low, high = space.ends or (t.ZERO, size)
        return Domain(stem, count(low, high), lambda k, _: t.Add((low, k)), lambda value: t.Add((value, t.Neg(low))))
    literals = space.listed or tuple(space.others)
    used = [one for one in used_values(*terms) if symbol_of(one) in space.symbols]
    shapes = tuple(dict.fromkeys(map(shape_of, used)))

    def value(label: Term, shape: t.Shape) -> Term:
        free = t.Var(own_symbol(f"values of {stem}", shape, indexed=True), (label,))
        if not literals or shape:
            return free if shape in shapes else label
        branches = tuple((one, t.Rel("=", label, t.number(place))) for place, one in enumerate(literals))
        beyond = free if shape in shapes else t.Add((label, *(t.Apply("abs", (one,)) for one in literals)))
        return t.Cases(branches, None if space.listed else beyond)

    def label(given: Term) -> Term:
        if (known := number_of(given) or given) not in literals:
            raise Unsupported(f"${to_latex(given)}$ is not known to be among the values of ${stem}$")
        return t.number(literals.index(known))

    size = t.number(len(literals)) if space.listed else t.Add((size, t.number(max(len(literals) - 1, 0))))
    domain = Domain(stem, size, value, label, shapes=shapes)
    relation = opened(terms[0])[1]
    equation = isinstance(relation, t.Rel) and relation.operator == "="
    if space.discrete or (equation and not space.integrated):
        return domain
    wide, thin = (t.Add((ONE, t.Pow(t.Var(own_symbol(f"{end} of {stem}")), TWO))) for end in ("width", "thinness"))
    return replace(domain, width=NARROW if narrow and computes_with(space, terms) else t.Div(wide, thin))


def computes_with(space: Space, terms: Sequence[Term]) -> bool:
    """Whether its values stand in arithmetic, so that a wide cell is not fairly represented by one of its points."""
    return any(symbol_of(one) in space.symbols for one in used_values(*terms, through_calls=False))


def require_faithful(space: Space, claim: Term, givens: Sequence[Term]) -> None:
    """Raise if a few values are no fair model: the variable is continuous and has a formula, or is compared."""
    mixed = [p for p in walk(claim, *givens) if isinstance(p, t.Expect | t.Distributed | t.Independent | c.SameLaw)]
    if any(symbol in space.symbols for part in mixed for symbol in free_symbols(part)):
        raise Unsupported(f"${space.stem}$ has both a named law and a density that is not named")
    tests = [part for part in walk(claim) if isinstance(part, t.Indicator | t.Cases)]
    if space.integrated and any(symbol in space.symbols for test in tests for symbol in free_symbols(test)):
        raise Unsupported(f"${space.stem}$ is continuous, and stands in a condition")
    for given in (part for part in walk(*givens) if isinstance(part, t.Rel) and part.operator == "="):
        densities = (part for part in walk(given) if isinstance(part, c.Density))
        own = {symbol_of(one.value) for density in densities for one in density.outcomes} & free_symbols(given).keys()
        computed = {symbol_of(one) for one in used_values(given, through_calls=False)}
        if not space.discrete and own & computed & space.symbols.keys():
            raise Unsupported(f"a given has a formula for the density of ${space.stem}$, whose range is not known")
