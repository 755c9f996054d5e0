"""Where the givens put numbers for all the letters, a derivation ends with a number."""

from __future__ import annotations

from ..core import terms as t
from ..core.terms import Term
from ..core.tree import free_symbols, substitute, unfold
from .algebra import tidy
from .calculus import has_open
from .ink import shown
from .lines import Line, equation, together
from .setting import Setting


def stated_numbers(givens: tuple[Term, ...]) -> dict[t.Symbol, Term]:
    """The scalars that a given such as x = 3 fixes."""
    return {
        given.left.symbol: given.right
        for given in givens
        if isinstance(given, t.Rel) and given.operator == "=" and isinstance(given.left, t.Var)
        if not given.left.indices and not given.left.symbol.shape and not free_symbols(given.right)
    }


def number_of(term: Term, values: dict[t.Symbol, Term]) -> Term | None:
    """The term's value, if it has no letters but these."""
    if has_open(term) or not free_symbols(term).keys() <= values.keys():
        return None
    return tidy(substitute(unfold(term), values))


def numbers(term: Term, setting: Setting) -> list[Line]:
    values = stated_numbers(setting.givens)
    letters = [part for part in shown(term) if isinstance(part, t.Var | t.Named)]
    if not letters or (value := number_of(term, values)) is None:
        return []
    return [Line(together(equation(one, number_of(one, values) or one) for one in letters), value)]
