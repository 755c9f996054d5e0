"""Matching a function's parameters to a formula's symbols, in each way that its author may have meant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from difflib import get_close_matches

from ..core import terms as t
from ..core.printing import to_latex
from ..core.sizes import whole
from ..core.terms import Symbol, Term
from ..core.tree import bare, free_symbols, substitute, unknowns
from ..errors import InputError
from ..evaluate.setting import is_endless, variable_of
from ..record import record
from ..report.wording import literal
from .equation import Equation
from .layout import Layout, Quantity, in_axis_order, is_box, ranged, spellings


@record
class Parameters:
    """What a function takes."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    open: bool = False
    """It also takes arguments that it does not name."""

    @property
    def names(self) -> frozenset[str]:
        return frozenset((*self.required, *self.optional))


@record
class Binding:
    inputs: Mapping[str, Quantity]
    output: Quantity
    givens: tuple[Term, ...] = ()
    shifts: Mapping[str | None, int] = field(default_factory=dict)
    """What is taken off an input, or off the output (None), so that it counts from 0."""
    remarks: tuple[str, ...] = ()
    """What sets it apart from the other bindings."""


def bindings(equation: Equation, parameters: Parameters) -> Iterator[Binding]:
    """Likeliest first. Raises `InputError` if a parameter matches nothing."""
    named = (*parameters.required, *parameters.optional)
    for name in equation.arguments:
        if name not in named and not parameters.open:
            message = f"`arguments` names {name}, but the function's parameters are {', '.join(named) or 'none'}"
            raise InputError(literal(message), "unknown-parameter")
    passed = {term for term in equation.arguments.values() if isinstance(term, t.Var)}
    single = [
        over
        for over in equation.indices
        if is_endless(over) or t.Var(over.symbol) in passed or not set(named).isdisjoint(spellings(over.symbol))
    ]
    running = in_axis_order([over for over in equation.indices if over not in single], equation.value, equation.left)
    if awkward := [over for over in running if not is_box(over, running)]:
        index = to_latex(t.Var(awkward[0].symbol))
        raise InputError(f"the range of ${index}$ is not an array's axis; make the index a parameter", "unsupported")

    def spread(term: Term) -> Quantity:
        return Quantity(term, tuple(over for over in running if over.symbol in free_symbols(term)))

    output, givens = spread(equation.value), (*equation.givens, *(one for over in single for one in ranged(over)))
    layout = Layout([output], givens)
    options = {name: _argument(name, spread(term), layout, givens) for name, term in equation.arguments.items()}
    options = {name: found for name in named if (found := layout.meanings(name))} | options
    if not named and not options and parameters.open:
        options = _sole_input(layout)
    if missing := [name for name in parameters.required if name not in options]:
        raise InputError(_unmatched(missing, layout), "unmatched-parameter")
    for choice in range(max(map(len, options.values()), default=1)):
        inputs = {name: found[min(choice, len(found) - 1)] for name, found in options.items()}
        told = tuple(_passing(name, one) for name, one in inputs.items() if one != options[name][0])
        for binding in _countings(Binding(inputs, output, givens, remarks=told), layout):
            yield binding
            if len(output.axes) == 2 and not all(over.symbol.name in equation.left for over in output.axes):
                first = f"with ${to_latex(t.Var(output.axes[1].symbol))}$ as the first axis"
                yield replace(binding, output=replace(output, axes=output.axes[::-1]), remarks=(*told, first))


def _passing(name: str, quantity: Quantity) -> str:
    return f"passing {name} as one array" if quantity.axes else f"passing ${to_latex(quantity.term)}$ for {name}"


def _argument(name: str, quantity: Quantity, layout: Layout, givens: Sequence[Term]) -> list[Quantity]:
    """What an entry of `arguments` may be. A plain y in it is all of the formula's yᵢ."""
    known = {*layout.unknowns, *unknowns(*givens), *(over.symbol for over in quantity.axes)}
    strangers = [symbol for symbol in free_symbols(quantity.term) if symbol not in known and symbol.domain != "size"]
    for symbol in strangers:
        meanings = [] if symbol.family or symbol.arguments else layout.meanings(spellings(symbol)[0])
        if meanings and quantity.term == t.Var(symbol):
            return meanings
        if not meanings or len(meanings[0].axes) != (len(quantity.axes) or len(meanings[0].axes)):
            message = f"the argument {literal(name)} has ${to_latex(t.Var(Symbol(symbol.name, sub=symbol.sub)))}$"
            raise InputError(f"{message}, which the equation lacks; {_listed(layout)}", "unmatched-parameter")
        axes = quantity.axes or meanings[0].axes
        renamed = {old.symbol: t.Var(new.symbol) for old, new in zip(meanings[0].axes, axes, strict=True)}
        quantity = Quantity(substitute(quantity.term, {symbol: substitute(meanings[0].term, renamed)}), axes)
    return [quantity]


def _sole_input(layout: Layout) -> dict[str, list[Quantity]]:
    data = {name: [one] for name, one in layout.inputs.items() if not (one.is_whole and not one.lengths)}
    if len(data) != 1:
        message = "the function does not name its parameters; give them in order in `arguments`, or wrap it in a lambda"
        raise InputError(message, "unmatched-parameter")
    return data


def _names(layout: Layout) -> list[str]:
    return list(dict.fromkeys([*layout.inputs, *(names[0] for names, _ in layout.defined if names)]))


def _listed(layout: Layout) -> str:
    return f"the symbols are {', '.join(_names(layout))}" if _names(layout) else "the equation has no symbols"


def _unmatched(missing: Sequence[str], layout: Layout) -> str:
    names = {name.lower(): name for name in _names(layout)}
    near = get_close_matches(missing[0].lower(), names, 1, 0.55)
    subject = (
        f"the parameter {missing[0]} matches" if len(missing) == 1 else f"the parameters {', '.join(missing)} match"
    )
    cure = f"rename {missing[0]}{f' to {names[near[0]]}' if near else ''}, or give its LaTeX in `arguments`"
    return f"{subject} no symbol; {_listed(layout)}; {cure}"


def _countings(binding: Binding, layout: Layout) -> list[Binding]:
    """A label or a position counts from 0 in most programs, and from 1 in most formulas."""
    origins = _positions(layout)
    shifts: dict[str | None, int] = {
        name: origins[member.symbol]
        for name, quantity in binding.inputs.items()
        if (member := variable_of(quantity.term)) and member.symbol.domain == "integer" and origins.get(member.symbol)
    }
    value = bare(binding.output.term)
    if isinstance(value, t.Big) and value.operator.startswith("arg") and (first := whole(value.over.low or t.ZERO)):
        shifts[None] = first
    if not shifts:
        return [binding]
    remark = f"counting {', '.join(name or 'the result' for name in shifts)} from 0"
    return [replace(binding, shifts=shifts, remarks=(*binding.remarks, remark)), binding]


def _positions(layout: Layout) -> dict[Symbol, int]:
    """The symbols that index an array or are compared with an index, each with the first value of that axis."""
    found: dict[Symbol, int] = {}
    for term, overs in layout.uses:
        pairs: list[tuple[Term, int | None]] = []
        match term:
            case t.Entry(_, indices, origins):
                pairs += zip(indices, origins, strict=True)
            case t.Var(symbol, indices) if (
                indices and (array := layout.array(symbol)) and isinstance(array.term, t.Var)
            ):
                lows = {t.Var(over.symbol): over.low for over in array.axes if not _is_own(over, indices)}
                pairs += (
                    (index, whole(low))
                    for index, axis in zip(indices, array.term.indices, strict=True)
                    if isinstance(axis, t.Var) and (low := lows.get(axis))
                )
            case t.Delta(left, right) | t.Rel("=" | "!=", left, right):
                for over in overs:
                    first = whole(over.low) if over.low else None
                    pairs += (
                        (one, first) for one, other in ((left, right), (right, left)) if other == t.Var(over.symbol)
                    )
        found |= {member.symbol: first for index, first in pairs if first and (member := variable_of(index))}
    return found


def _is_own(axis: t.Over, indices: Sequence[Term]) -> bool:
    """Whether the axis just ends at the index, as a sequence does at the present step."""
    return axis.high is not None and any(s in free_symbols(axis.high) for index in indices for s in free_symbols(index))
