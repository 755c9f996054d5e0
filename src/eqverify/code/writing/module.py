"""A module with one function for each answer. Each is run against its equation before it is handed out."""

from __future__ import annotations

import ast
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ...core import terms as t
from ...core.sizes import whole
from ...core.terms import Term
from ...core.tree import free_symbols, walk
from ...errors import InputError
from ...evaluate.setting import is_counter
from ...record import record
from ...results import Result
from ..binding import Binding
from ..calling import Callee, Library
from ..comparing import ENGINE, attempt, unknown_notation
from ..equation import Equation
from ..layout import Layout, Quantity, in_axis_order, is_box, ranged, spellings
from ..sequences import as_sequences
from .arrays import unwritable
from .dialects import DIALECTS, LIKE, SOFTMAX
from .emitter import Body, Emitter
from .tidying import names_in, spelt, with_repeats_named, without_unused

_IMPORTS = {"math": "import math", "np": "import numpy as np", "torch": "import torch"}
_WIDTH = 100


@record
class _Function:
    text: str
    bindings: Sequence[Binding]
    """One for each value that it returns."""


def _size_lines(emitter: Emitter, statements: Sequence[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each size that is used and can be read off an array, with the code that does."""
    inputs, used = emitter.body.layout.inputs, names_in(statements)
    arrays = sorted((name for name in inputs if name in used), key=lambda name: len(inputs[name].lengths))
    for name, size in inputs.items():
        if name in used and isinstance(size.term, t.Var) and is_counter(size.term.symbol):
            places = ((array, *axis) for array in arrays for axis in enumerate(inputs[array].lengths))
            for array, place, length in places:
                if (excess := whole(t.Add((length, t.Neg(size.term))))) is not None:
                    code = f"{array}.shape[{place}]" if place else f"len({array})"
                    yield name, code + (f" - {excess}" if excess > 0 else f" + {-excess}" if excess else "")
                    break


def _shape(emitter: Emitter, quantity: Quantity) -> str:
    lengths = "".join(f"{emitter.size(length)}," for length in quantity.lengths)
    return ast.unparse(ast.parse(f"({lengths})")) if lengths else "int" if quantity.is_whole else "number"


def _matched(text: str, parameters: Mapping[str, Quantity]) -> str:
    """With new tensors made like the function's own."""
    reals = sorted(
        (name for name, one in parameters.items() if not one.is_whole), key=lambda name: not parameters[name].lengths
    )
    options = f"dtype={reals[0]}.dtype, device={reals[0]}.device" if reals else "dtype=torch.float64"
    text = re.sub(rf"\*\*{LIKE}\b", options, text)
    return re.sub(rf"\b{LIKE}\.dtype", f"{reals[0]}.dtype" if reals else "torch.float64", text)


def _returned(emitter: Emitter, output: Quantity) -> str:
    for over in output.axes:
        emitter = emitter.along(over)[0]
    rows, columns = emitter.fresh(output.term)
    axes = [*(one.axis for one in emitter.running.values()), *filter(None, (rows, columns))]
    return f"({emitter.tensor(emitter.full(emitter.emit(output.term, rows, columns), axes)).code})"


def _function(name: str, equation: Equation, library: str) -> _Function:
    """A free index becomes an axis of the result if it has a range, and several unknowns become a tuple."""
    indices = [over for over in equation.indices if over.symbol in free_symbols(equation.value)]
    running = in_axis_order([over for over in indices if is_box(over, indices)], equation.value)
    givens = (*equation.givens, *(one for over in indices if over not in running for one in ranged(over)))
    solved = equation.value.conditions if isinstance(equation.value, t.And) else ()
    values = [one.right for one in solved if isinstance(one, t.Rel)] or [equation.value]
    outputs = [
        Quantity(value, tuple(over for over in running if over.symbol in free_symbols(value))) for value in values
    ]
    layout = Layout(outputs, givens)
    emitter = Emitter(body := Body(layout, DIALECTS[library], set(layout.inputs)))
    returned = ", ".join([_returned(emitter, output) for output in outputs])
    statements = without_unused(ast.parse("\n".join([*body.lines, f"return {returned}"])).body)
    statements = with_repeats_named(statements, body.name)
    sizes, used = dict(_size_lines(emitter, statements)), names_in(statements)
    parameters = {one: quantity for one, quantity in layout.inputs.items() if one in used and one not in sizes}
    parameters = dict(sorted(parameters.items(), key=lambda item: 0 if item[1].lengths else 1 + item[1].is_whole))
    shapes = [f"{one}: {_shape(emitter, quantity)}" for one, quantity in parameters.items()]
    shapes.append("returns " + ", ".join(_shape(emitter, output) for output in outputs))
    summary = "; ".join(shapes) if len("; ".join(shapes)) < _WIDTH else "\n".join(["", *shapes, ""])
    lines = [f'"""{summary}"""', *(f"{size} = {code}" for size, code in sizes.items()), *map(spelt, statements)]
    text = f"def {name}({', '.join(parameters)}):\n" + "\n".join(lines)
    bindings = [Binding(parameters, output, givens) for output in outputs]
    return _Function(_matched(text.replace("\n", "\n    "), parameters), bindings)


def _module(functions: Sequence[str]) -> str:
    blocks = [SOFTMAX] * ("softmax" in names_in(map(ast.parse, functions))) + list(functions)
    used = names_in(map(ast.parse, blocks))
    imports = "\n".join(line for name, line in _IMPORTS.items() if name in used)
    return "\n\n\n".join(filter(None, (imports, *blocks))) + "\n"


def _confirmed(name: str, equation: Equation, library: Library, timeout: float) -> tuple[str, bool]:
    """The function's text, and whether it overflows where the equation does not."""
    if (notation := unknown_notation(equation)) is not None:
        raise unwritable(f"${notation}$, which is not defined")
    try:
        function = _function(name, equation, library)
        tried: Library = library if find_spec(library) else "numpy"
        space: dict[str, Any] = {}
        exec(_module([(function if tried == library else _function(name, equation, tried)).text]), space)
    except (SyntaxError, RecursionError):
        raise unwritable("a formula that is nested so deeply") from None
    if tried == "torch":
        import_module("torch")
    deadline, overflows = time.monotonic() + timeout, False
    for place, binding in enumerate(function.bindings):
        part = space[name] if len(function.bindings) == 1 else partial(_part, space[name], place)
        found = attempt(equation, binding, Callee(part), [tried], deadline)
        if not found.holds or found.outcome is None:
            raise InputError(f"the code that was written could not be confirmed: {found.check.message}", "no-code")
        overflows |= any(not one.sample.is_thin for one in found.outcome.cautions)
    return function.text, overflows


def _part(function: Callable[..., Any], place: int, /, **arguments: Any) -> Any:
    return function(**arguments)[place]


def _equation(result: Result) -> Equation:
    term: Term | None = result.term
    if term is None or result.domain is None:
        reasons = [check.message for check in result.checks if check.verdict in ("error", "undecided")]
        raise unwritable(f"a result that has no answer: {next(iter(reasons), 'only `derive` and `compare` give one')}")
    if isinstance(term, t.Rel):
        raise unwritable("an answer that is an equation, and not a value")
    equation = Equation(term, *result.domain)
    # The t of mₜ₋₁ is one step, but the i of Σⱼ Aᵢⱼ runs down a table.
    tables = [part for part in walk(term) if isinstance(part, t.Var) and len(part.indices) > 1]
    running = {symbol for table in tables for symbol in free_symbols(table)}
    single = frozenset(name for symbol in free_symbols(term) if symbol not in running for name in spellings(symbol))
    return as_sequences(equation, single) or equation


def write_module(results: Sequence[Result], library: str, timeout: float = 10.0) -> str:
    """The first function is `f`, and the others `f_2` and so on. Raises `InputError` if one cannot be written."""
    if library != "numpy" and library != "torch":
        raise ValueError(f"code can be written for 'numpy' or 'torch', not {library!r}")
    target: Library = "numpy" if library == "numpy" else "torch"
    names = ["f", *(f"f_{number}" for number in range(2, len(results) + 1))]
    with ENGINE:
        written = [_confirmed(name, _equation(one), target, timeout) for name, one in zip(names, results, strict=True)]
    how = "" if find_spec(library) else " in its NumPy form, as PyTorch is not installed"
    notes = [f"# Written by eqverify, and compared with the equation{how}."]
    notes += ["# It can overflow at large inputs."] * any(overflows for _, overflows in written)
    return "\n".join([*notes, _module([text for text, _ in written])])
