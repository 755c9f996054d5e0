"""A model in a counterexample: the values of its variables, and its probabilities as a small table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.spaces import outcomes_of, symbol_of
from ..core.terms import ONE, Term
from ..core.tree import free_symbols, substitute, walk
from .arrays import array, cells
from .display import show
from .frames import Frame
from .ledger import Failure
from .modelling import Model
from .networks import HIDDEN, Variable
from .tables import Network, Tables

_LARGEST = 16
Row = tuple[str, str]


def exhibit(model: Model, frame: Frame) -> Iterator[Row]:
    point = frame.run.point
    for symbol, label in model.labels.items():
        for key in sorted((key for key in point.values if key.symbol == label), key=lambda key: key.indices):
            member = t.Var(symbol, tuple(map(t.number, key.indices)))
            if symbol in model.free:
                yield to_latex(member), show(frame.value(substitute(member, model.values)), exactly=True)
    for family, network in model.networks.items():
        densities = {one.parameters: one for one in model.densities if one.symbol == family}
        for density in densities.values():
            if all(
                symbol in model.free and symbol.domain == "real" for symbol in free_symbols(t.Add(density.parameters))
            ):
                with suppress(Failure):
                    yield from _table(model, network, density, frame)
    for domain in dict.fromkeys(model.domains.values()):
        if domain.width != ONE and (width := frame.value(domain.width)) != 1:
            yield rf"\text{{the width of the cell around each value of }} {domain.stem}", show(width, exactly=True)


def _name(model: Model, variable: Variable) -> str:
    """As the author writes it: X for the x of H(X)."""
    own = (one for density in model.densities for one in outcomes_of(density) if one.name == variable.name)
    letters = (one.spelling or getattr(symbol_of(one.value), "name", "") for one in own)
    name = next((letter for letter in letters if letter.lower() == variable.name), variable.name)
    return name + (f"_{{{','.join(map(str, variable.indices))}}}" if variable.indices else "")


def _values(network: Network, variable: Variable, frame: Frame) -> list[str]:
    count = network.count(frame, variable) or 0
    if variable == HIDDEN:
        return list(map(str, range(count)))
    domain = network.domains[variable.stem]
    shape = domain.shapes[0] if domain.shapes else ()
    return [show(frame.value(domain.value(t.number(label), shape)), exactly=True) for label in range(count)]


def _table(model: Model, network: Network, density: c.Density, frame: Frame) -> Iterator[Row]:
    """The joint probabilities, or where those are many or some variable is smooth, the factors that make them up."""
    shown = to_latex(c.Density(density.symbol, density.parameters, (), (), len(density.parameters)))
    parameters = model.parameters(density)
    variables = sorted(set(network.variables) - {HIDDEN})
    values = [_values(network, one, frame) for one in variables]
    if not all(values) or prod(map(len, values)) > _LARGEST:
        tables = Tables(network, frame, [x for one in parameters for x in cells(frame.value(one))])
        yield from _factors(model, tables, shown)
        return
    moved = [
        part.variable
        for part in model.parts
        if isinstance(part, t.Derivative) and part.variable in parameters and density in walk(part)
    ]
    widths = t.Mul(tuple(network.domains[one.stem].width for one in variables))
    for labels in product(*(range(len(own)) for own in values)):
        outcomes = [
            c.Outcome(one.stem, one.name, tuple(map(t.number, one.indices)), t.number(label))
            for one, label in zip(variables, labels, strict=True)
        ]
        mass: Term = t.Mul((widths, model.probability(network.family, parameters, outcomes)))
        inside = ", ".join(
            f"{_name(model, one)} = {own[k]}" for one, own, k in zip(variables, values, labels, strict=True)
        )
        yield f"{shown}({inside})", show(frame.value(mass), exactly=True)
        for variable in moved[:1]:
            slope = frame.value(t.Derivative(mass, variable))
            yield rf"\nabla_{{{to_latex(variable)}}} {shown}({inside})", show(slope, exactly=True)


def _factors(model: Model, tables: Tables, shown: str) -> Iterator[Row]:
    """Each variable's table has a row for each value of its parents, in order."""
    network, frame = tables.network, tables.frame
    for variable in network.graph.ancestry(list(network.variables)):
        parents: Sequence[Variable] = network.graph.parents(variable)
        chosen = list(product(*(range(network.count(frame, one) or 0) for one in parents)))
        name = _name(model, variable) + (r" \mid " + ", ".join(_name(model, one) for one in parents) if parents else "")
        if values := _values(network, variable, frame):
            rows = [tables.row(variable, labels) for labels in chosen]
            table = array(len(rows), len(values), [x for row in rows for x in row])
            yield rf"{shown}({name}) \text{{ at }} {', '.join(values)}", show(table, exactly=True)
        else:
            centres = [network.centre(frame, tables.parameters, variable, *labels, 0) for labels in chosen]
            means = show(array(len(centres), 1, centres), exactly=True)
            yield f"{shown}({name})", rf"\text{{normal with variance 1, and first entry around }} {means}"
