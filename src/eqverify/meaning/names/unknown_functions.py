"""Calls of functions that have no definition."""

from __future__ import annotations

from ...core import terms as t
from ...core.shapes import is_column, is_matrix, shape_of
from ...core.terms import Slot, Symbol, Term
from ...core.tree import free_symbols
from ...latex import syntax as s
from ...notation.chance import is_usual_distribution
from ...notation.letters import QUANTITY_LETTERS
from ...notation.names import Known, Mention, is_index, mention_of, mentions, spot
from ...notation.records import SEPARATORS, Head
from ...record import replace
from ..state import conventions, shapes
from ..state.context import Context, Value
from .indices import read_index, settled, use_members
from .opaque import opaque
from .symbols import blank_symbol, declaration, declared_shape, family_of, shape_for, symbol_for
from .usual_meanings import is_particular

_ACTIVATIONS = (r"\sigma",)


def unknown_call(cx: Context, head: Head, node: s.Node) -> Term:
    written, arguments, run = head.mention, head.arguments or (), cx.run
    declared = declaration(cx, written, "function")
    plain = all(sign in SEPARATORS for sign in head.separators)
    if not plain or any(isinstance(one, s.Chain | s.Logic | s.Blank | s.Mark) for one in arguments):
        return opaque(cx, node)
    cx.facts.function.add(written.key)
    if is_usual_distribution(written.name) and "|" not in head.separators:
        cx.facts.plain_function.add(written.name)
    if len(arguments) > 1:
        cx.facts.surely_called.add(written.key)
    if arguments and all((one := mention_of(argument)) and one.key not in cx.facts.function for argument in arguments):
        cx.facts.usual_call.learn(spot(written), head)
    if cx.facts.arity.learn(written.key, len(arguments)) != len(arguments):
        cx.facts.overloaded.add(written.key)
    # The θ of f_θ(x) is an argument, or the derivative by θ would be 0.
    parameters = tuple(sub for sub in written.below if _is_parameter(cx, sub))
    mention = settled(cx, replace(written, below=tuple(sub for sub in written.below if sub not in parameters)))
    below: list[Slot] = ["_"] * len(parameters)
    slots = (*mention.key[1], *below, *head.slots)
    doubtful = written.key in cx.facts.overloaded or _is_probability(head) or (cx.prose and not declared)
    if is_particular(cx, head) or cx.facts.depends_on.get((written.name, 0)):
        cx.facts.particular.add(written.key)
    doubtful |= written.key in cx.facts.particular
    if not parameters and _is_table(cx, head):
        key = (mention.name, slots)
        if doubtful and not declared:
            cx.facts.opaque.add(key)
        indices = tuple(read_index(cx, index) for index in (*mention.indices, *arguments))
        use_members(cx, key, indices)
        return t.Var(symbol_for(cx, written, key), indices)
    values = tuple(cx.read(argument) for argument in (*parameters, *arguments))
    if len(values) == 1 and shape_of(values[0]):
        cx.facts.axes_of_argument.learn(written.key, 1 + is_matrix(values[0]))
    if cx.prose and not declared:
        _alike(cx, written, values)
    indices = tuple(read_index(cx, index) for index in mention.indices)
    use_members(cx, mention.key, indices)
    symbol = run.functions.get(((mention.name, slots), len(values)))
    if symbol is None:
        value = shape_for(cx, written, (mention.name, slots), family_of(len(indices)))
        symbol = blank_symbol(cx, mention.name, slots, value, len(indices))
        inputs = _inputs(cx, written, values, len(parameters), bool(value))
        symbol = replace(
            symbol, arguments=inputs, opaque=bool((doubtful and not declared) or declaration(cx, written, "opaque"))
        )
        run.functions[(mention.name, slots), len(values)], run.written[symbol] = symbol, written
    run.unsure_shapes += symbol.opaque
    return _applied(cx, symbol, values, indices, node, declared=bool(declared and any(declared.inputs)))


def by_subscript(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    """ε_θ as a function of θ, where a derivative is taken by θ."""
    inner = [one for sub in mention.below for one in mentions(sub) if one.name.unbolded in cx.facts.differentiated_by]
    if not inner or mention.name.letter in (one.name.letter for one in inner) or declaration(cx, mention, "name"):
        return None
    if spot(mention) in cx.facts.label or declaration(cx, mention, "constant"):
        return None
    may_be_label = all(one.name.letter in QUANTITY_LETTERS for one in inner)
    if may_be_label and cx.departs(conventions.SUBSCRIPT_LABEL, mention.shown()):
        return None
    # Beside f itself, fₓ may be its derivative; and a plain θ may be the bold one.
    whole = Mention(mention.name)
    used = mention.name in cx.scope.definitions or whole.key in cx.facts.function or whole.key in cx.facts.stands_alone
    if used and not mention.name.bold:
        cx.facts.particular.add(mention.key)
    if not all(one.key in cx.facts.continuous or one.name.bold for one in inner):
        return opaque(cx, node)
    return unknown_call(cx, Head(mention, ()), node)


def _alike(cx: Context, function: Mention, values: tuple[Term, ...]) -> None:
    """If φ(x) has a vector in it, so has φ(x′), whichever comes first."""
    for place, value in enumerate(values):
        slot = function.key, len(values), place
        key = cx.run.key_of(value.symbol) if isinstance(value, t.Var) and value.symbol.domain == "real" else None
        if is_column(value):
            cx.facts.array_input.add(slot)
        elif key and not key[0].capital and not cx.run.declared(key[0], "space") and slot in cx.facts.array_input:
            cx.facts.array.add(key)


def _is_parameter(cx: Context, sub: s.Node) -> bool:
    mention = mention_of(sub)
    if mention is None or isinstance(sub, Known):
        return False
    binding = cx.names.get(spot(mention))
    if isinstance(binding, Value) and isinstance(binding.term, t.Var):
        return binding.term.symbol.domain == "real"
    return mention.name.bold or not is_index(sub) or mention.key in cx.facts.continuous


def _is_probability(head: Head) -> bool:
    """p(x | y) is a function like any other, but rules that nobody wrote down tie it to p(x, y) and p(y)."""
    name = head.mention.name
    return "|" in head.separators or name.word or name.font == "bb"


def _is_table(cx: Context, head: Head) -> bool:
    """A function that is summed over its argument, as a probability mass function is, is a family."""
    key, arguments = head.mention.key, head.arguments or ()
    declared = declaration(cx, head.mention, "function")
    if (declared and any(shape is not None for shape in declared.inputs)) or not all(map(is_index, arguments)):
        cx.facts.smooth.add(key)
    for argument in arguments:
        binding = cx.names.get(spot(mention)) if (mention := mention_of(argument)) else None
        term = argument.term if isinstance(argument, Known) else binding.term if isinstance(binding, Value) else None
        if isinstance(term, t.Var) and term.symbol in cx.bound and term.symbol.domain == "integer":
            if term.symbol not in cx.run.ranges:
                cx.facts.summed_over.add(key)
        elif (term is not None and any(one.domain == "real" for one in free_symbols(term))) or (
            mention and mention.key in cx.facts.continuous
        ):
            cx.facts.smooth.add(key)
    return key in cx.facts.summed_over and key not in cx.facts.smooth


def _inputs(cx: Context, written: Mention, values: tuple[Term, ...], skipped: int, array: bool) -> tuple[t.Shape, ...]:
    inputs = [shape_of(value) for value in values]
    declared = declaration(cx, written, "function")
    if declared and len(declared.inputs) == len(values) - skipped:
        for place, sizes in enumerate(declared.inputs, skipped):
            inputs[place] = inputs[place] if sizes is None else declared_shape(cx, declared, sizes)
    elif len(values) == 1 and inputs[0] and not array:
        usual = written.name.letter in _ACTIVATIONS
        convention = conventions.WHOLE_ACTIVATION if usual else conventions.ENTRYWISE_FUNCTION
        if usual != cx.departs(convention, written.shown(), at=written.key):
            return ((),)
    return tuple(inputs)


def _applied(
    cx: Context, symbol: Symbol, values: tuple[Term, ...], indices: tuple[Term, ...], node: s.Node, *, declared: bool
) -> Term:
    inputs = symbol.arguments or ()
    arrays = {
        Symbol("u", tag=-1 - place): value
        for place, (wanted, value) in enumerate(zip(inputs, values, strict=True))
        if shape_of(value) and not wanted
    }
    if arrays and not symbol.shape and not any(inputs):
        shapes.conform(cx, list(arrays.values()), "a function of numbers acts entry by entry")
        slots = iter(arrays)
        scalar = t.Call(symbol, tuple(t.Var(next(slots)) if shape_of(value) else value for value in values), indices)
        return t.Named(
            t.Call(replace(symbol, shape=shape_of(next(iter(arrays.values())))), values, indices),
            shapes.each_entry(scalar, arrays),
        )
    for wanted, value in zip(inputs, values, strict=True):
        if wanted and isinstance(value, t.Var) and not shape_of(value) and (key := cx.run.key_of(value.symbol)):
            cx.facts.array.add(key)
        if not shapes.same_shape(cx, t.Filled("zeros", wanted), value):
            if declared and wanted and shape_of(value):
                parameter = t.Var(Symbol(r"\text{its argument}", wanted))
                raise shapes.clash(cx, f"${symbol.name}$ cannot be applied here", parameter, value)
            return opaque(cx, node)
    return t.Call(symbol, values, indices)
