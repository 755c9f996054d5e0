"""Where the givens put numbers for all the letters, a derivation ends with a number."""

from __future__ import annotations

from ..core import terms as t
from ..core.terms import Term
from ..core.tree import free_symbols, substitute, unfold
from .algebra import add, split, summands, tidy
from .calculus import has_open
from .ink import cost, shown
from .lines import Line, equation, together
from .setting import Setting
from .sums import spread


def stated_numbers(givens: tuple[Term, ...]) -> dict[t.Symbol, Term]:
    """The scalars that a given such as x = 3 fixes."""
    return {
        given.left.symbol: given.right
        for given in givens
        if isinstance(given, t.Rel) and given.operator == "=" and isinstance(given.left, t.Var)
        if not given.left.indices and not given.left.symbol.shape and not free_symbols(given.right)
    }


def number_of(term: Term, values: dict[t.Symbol, Term]) -> Term | None:
    """The term's value, if it has no letters but these and dual units."""
    duals = [symbol for symbol in free_symbols(term) if symbol.domain == "dual"]
    if has_open(term) or not free_symbols(term).keys() <= {*values, *duals}:
        return None
    value = tidy(substitute(unfold(term), values))
    if not duals:
        return value
    products = map(split, summands(spread(value)))
    kept = [one for one in products if not any(free_symbols(base) and times > 1 for base, times in one.powers)]
    return add(*(one.term() for one in kept))


def numbers(term: Term, setting: Setting) -> list[Line]:
    values = stated_numbers(setting.givens)
    letters = [part for part in shown(term) if isinstance(part, t.Var | t.Named)]
    letters = [one for one in letters if isinstance(one, t.Named) or one.symbol in values]
    if not letters or (value := number_of(term, values)) is None or (not values and cost(value) > cost(term)):
        return []
    return [Line(together(equation(one, number_of(one, values) or one) for one in letters), value)]
