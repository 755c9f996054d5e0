"""The functions of one variable that an entry defines, for the reports that draw them."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.printing import to_latex
from ..core.terms import ONE, ZERO, Add, Call, Cases, Mul, Named, Symbol, Term, Var
from ..core.tree import rewrite, substitute, unknowns, walk
from ..results import Plot
from ..verdict import function_plot
from .sides import Sides


def plots_of(sides: Sides) -> tuple[Plot, ...]:
    defined = [term for term, side in zip(sides.terms, sides.sides, strict=True) if not side.relation]
    plots = [plot for term in defined if isinstance(term, Named) for plot in (_whole(term), *_branches(term.value))]
    return tuple(filter(None, plots))


def _whole(term: Named) -> Plot | None:
    """Against its last argument. One parameter, such as a slope that is written as a subscript, is drawn at 1."""
    variable = term.label.arguments[-1] if isinstance(term.label, Call) and term.label.arguments else None
    others = [symbol for symbol in unknowns(term) if Var(symbol) != variable]
    plain = all(not symbol.shape and not symbol.family and symbol.arguments is None for symbol in others)
    if not isinstance(variable, Var) or len(others) > 1 or not plain:
        return None
    label = to_latex(term) + "".join(rf",\ {to_latex(Var(symbol))} = 1" for symbol in others)
    return function_plot(substitute(term, dict.fromkeys(others, ONE)), variable.symbol, label)


def _branches(value: Term) -> Iterator[Plot | None]:
    """Each case of a function of one defined quantity, such as a loss of a probability, against that quantity."""
    values = [branch for branch, _ in value.branches] if isinstance(value, Cases) else []
    quantity = next((part for part in walk(*values) if isinstance(part, Named)), None)
    if quantity is None:
        return
    symbol = Symbol(to_latex(quantity.label))
    curves = [rewrite(branch, lambda part: Var(symbol) if part == quantity else part) for branch in values]
    for curve in curves:
        # Terms are inert, so adding zero times every case keeps the curve to where all of them are defined.
        yield function_plot(Add((curve, Mul((ZERO, *curves)))), symbol, f"({to_latex(curve)})")
