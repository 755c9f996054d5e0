"""Derivatives: fractions, ∇ and primes.

A derivative by a name that has a value, a defined one or a parameter, is taken by a fresh symbol that stands in for the
name, and the value is put back afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import dimensions, is_column, is_matrix, is_row, shape_of
from ...core.terms import Symbol, Term
from ...core.tree import free_symbols, fresh, root_variable, substitute, walk
from ...latex import syntax as s
from ...notation.letters import FUNCTION_LETTERS
from ...notation.names import Known, Mention, Name, items_of, literal_of, mention_of, spot, unbracketed
from ...notation.records import SQUARED, Head, head_of
from ...notation.rows import Row, base_of, is_derivative, is_differential, peel
from ...notation.survey import transposing
from ...record import replace
from ..names import recurrences
from ..names.definitions import bind, expect_arguments, matching, passed
from ..names.dependence import is_dependent, notice_dependence
from ..names.lookup import holder_of
from ..names.opaque import opaque
from ..names.symbols import blank_symbol, declaration, origin
from ..state import conventions, shapes
from ..state.context import Context, Held, Members, Value
from .chance.distributions import make_vague
from .reach import is_call

Style = Literal["partial", "d", "nabla"]
_HIGHEST = 12


def _order(node: s.Node) -> int | None:
    return 1 if not isinstance(node, s.Scripts) or node.sup is None else literal_of(node.sup)


def _variables(fraction: s.Frac) -> list[s.Node] | None:
    """The variables under the bar, one for each order."""
    order = _order(Row.of(fraction.numerator).factors[0])
    groups: list[list[s.Node]] = []
    for factor in Row.of(fraction.denominator).factors:
        if is_differential(factor) and (not groups or groups[-1][1:]):
            groups.append([factor])
        else:
            groups[-1].append(factor)
    if order is None or order > _HIGHEST or any(len(group) != 2 for group in groups):
        return None
    variables = [unbracketed(group[1]) for group in groups]
    if len(variables) == order:
        return variables
    repeated: list[s.Node] = []
    for mark, variable in groups:
        times = _order(mark) or 0
        if isinstance(variable, s.Scripts) and variable.sup and (power := literal_of(variable.sup)) and times == 1:
            times, variable = power, replace(variable, sup=None) if variable.sub or variable.primes else variable.base
        repeated += [unbracketed(variable)] * min(times, _HIGHEST)
    return repeated if len(repeated) == order else None


def _style(fraction: s.Frac) -> Style:
    return "partial" if base_of(Row.of(fraction.numerator).factors[0]) == s.Mark("partial") else "d"


def read_fraction(cx: Context, fraction: s.Frac) -> Term:
    top = Row.of(fraction.numerator)
    if len(top) == 1:
        raise cx.error("this derivative has nothing to act on", fraction)
    variables = _variables(fraction)
    return _derivative(cx, top.part(1), variables, _style(fraction), fraction) if variables else opaque(cx, fraction)


def read_operator(cx: Context, operator: s.Node, operand: s.Node, whole: s.Node) -> Term:
    if isinstance(operator, s.Frac):
        variables = _variables(operator)
        return _derivative(cx, operand, variables, _style(operator), whole) if variables else opaque(cx, whole)
    term = _by_symbol(cx, operator, operand, whole)
    if base_of(operator) == s.Letter("D") and is_column(term) and not getattr(operator, "sub", None):
        return t.Transpose(term)  # Df is the Jacobian, which for one output is a row
    second = base_of(operator) == s.Mark("nabla") and _order(operator) == 2 and is_matrix(term)
    second = second and not getattr(operator, "sub", None)
    return (
        apply("trace", term) if second and not cx.facts.orders_matrices and cx.departs(conventions.LAPLACIAN) else term
    )


def _by_symbol(cx: Context, operator: s.Node, operand: s.Node, whole: s.Node) -> Term:
    """∇, ∂ or D, with any variables in its subscript."""
    order, sub = _order(operator), operator.sub if isinstance(operator, s.Scripts) else None
    nabla = base_of(operator) == s.Mark("nabla")
    if order is None or order > 2:
        return opaque(cx, whole)
    row = Row.of(operand)
    brackets, wrap = peel(row.factors[-1])
    transposed = len(row) == 2 and isinstance(last := row.factors[1], s.Scripts) and transposing(last.sup)
    if nabla and brackets and transposed and is_call(cx, row, 0):  # ∇f(x)ᵀ is the transposed gradient
        inner = replace(row, factors=(row.factors[0], brackets)).part(0)
        return cx.read(wrap(Known(read_operator(cx, operator, inner, whole), start=whole.start, end=whole.end)))
    if sub is None:
        return _gradient(cx, operand, order, whole)
    variables = [sub] if mention_of(sub) else list(Row.of(sub).factors)
    if not all(map(mention_of, variables)):
        return opaque(cx, whole)
    return _derivative(
        cx, operand, variables * order if len(variables) == 1 else variables, "nabla" if nabla else "partial", whole
    )


def _usual_arguments(cx: Context, mention: Mention) -> tuple[s.Node, ...] | None:
    for one in reversed(cx.scope.definitions.get(mention.name, ())):
        if one.head.arguments and not one.literal() and one.head.mention.key == mention.key:
            return one.head.arguments
    found = declaration(cx, mention, "depends")
    called: Head | None = cx.facts.usual_call.get(spot(mention))
    return found.sizes if found else called.arguments if called else None


def sole_variable(cx: Context, term: Term, is_coefficient: Callable[[Name], bool] = lambda _: False) -> s.Node | None:
    """The one real letter that an expression depends on, or else its x or t beside coefficients.

    A letter by itself may be any function."""
    symbols = [symbol for symbol in free_symbols(term) if symbol.domain == "real" and symbol.arguments is None]
    keys = list(map(cx.run.key_of, symbols))
    if len(keys) > 1:
        keys = [key for key in keys if not (key and is_coefficient(key[0]))]
        keys = keys if all(key and key[0].letter in ("x", "t") for key in keys) else []
    key = keys[0] if len(keys) == 1 and not isinstance(term, t.Var) else None
    return key[0].base if key and not key[1] and mention_of(key[0].base) == Mention(key[0]) else None


def _gradient(cx: Context, operand: s.Node, order: int, whole: s.Node) -> Term:
    """∇f(x), by f's own argument."""
    head = head_of(operand)
    arguments = head and (head.arguments or _usual_arguments(cx, head.mention))
    if head is None or not arguments:
        letter = sole_variable(cx, cx.read(operand))
        return _derivative(cx, operand, [letter] * order, "nabla", whole) if letter else opaque(cx, whole)
    if len(arguments) > 1 and order == 2 and arguments == _usual_arguments(cx, head.mention):
        rows = [[_derivative(cx, operand, [a, b], "partial", whole) for b in arguments] for a in arguments]
        return (
            opaque(cx, whole)
            if any(shape_of(cell) for row in rows for cell in row)
            else t.Matrix(tuple(map(tuple, rows)))
        )
    if matching(cx, Head(head.mention)) and not cx.definitions(replace(head, arguments=arguments)):
        return (
            _derivative(cx, operand, [arguments[0]] * order, "nabla", whole)
            if len(arguments) == 1
            else opaque(cx, whole)
        )
    expect_arguments(cx, replace(head, arguments=arguments))
    if head.arguments and head.mention.name.letter in FUNCTION_LETTERS:
        cx.facts.surely_called.add(head.mention.key)
    values = [cx.read(argument) for argument in arguments]
    if len(values) > 1 and (order > 1 or any(map(shape_of, values)) or set(head.separators) - {","}):
        return opaque(cx, whole)
    parts = []
    for place, value in enumerate(values):

        def call(point: Term, inner: Context, place: int = place) -> Term:
            assert head is not None and arguments is not None
            return inner.named(
                replace(head, arguments=(*arguments[:place], Known(point), *arguments[place + 1 :])), whole
            )

        parts.append(_at(cx, call, value, order, "nabla", whole))
    return parts[0] if len(parts) == 1 else t.Matrix(tuple((part,) for part in parts))


def _at(
    cx: Context, call: Callable[[Term, Context], Term], value: Term, order: int, style: Style, node: s.Node
) -> Term:
    """The derivative of a function by its argument, where that has this value."""
    own = isinstance(value, t.Var) and not value.indices and value.symbol.domain == "real"
    model = (
        value.symbol
        if own and isinstance(value, t.Var)
        else Symbol(r"\mathbf{u}" if shape_of(value) else "t", shape_of(value), entry="u")
    )
    taken = [*free_symbols(value), *cx.bound, *cx.run.symbols.values()]
    symbol = fresh(replace(model, random=False, opaque=False), taken)
    if model in cx.run.origins:
        cx.run.origins[symbol] = cx.run.origins[model]
    inner = replace(cx, bound=(*cx.bound, symbol), varying=(*cx.varying, t.Var(symbol)))
    term = call(t.Var(symbol), inner)
    if own and style == "nabla" and symbol not in free_symbols(term):
        _notice_entries(cx, model, term)
    for _ in range(order):
        term = _differentiated(cx, term, t.Var(symbol), style, node)
    return substitute(term, {symbol: value}) if own and not model.random else t.At(term, symbol, value)


def read_primed(
    cx: Context,
    function: Head | Callable[[Term, Context], Term],
    order: int,
    node: s.Node,
    argument: s.Node | None = None,
) -> Term:
    """f′(a). A function of numbers has its derivative taken entry by entry."""

    def call(point: Term, inner: Context) -> Term:
        if isinstance(function, Head):
            return inner.named(replace(function, arguments=(Known(point),)), node)
        return function(point, inner)

    whole = False
    if isinstance(function, Head):
        if function.arity != 1 or not function.arguments:
            return opaque(cx, node)
        argument = function.arguments[0]
        declared = declaration(cx, function.mention, "function")
        usual = [mention_of(one) for one in _usual_arguments(cx, function.mention) or () if cx.definitions(function)]
        whole = bool(declared and any(declared.inputs)) or any(one and one.name.bold for one in usual)
    assert argument is not None
    value = cx.read(argument)
    if whole or not shape_of(value):
        return _at(cx, call, value, order, "d", node)
    point = fresh(Symbol("u"), free_symbols(value))
    scalar = _at(replace(cx, bound=(*cx.bound, point)), call, t.Add((t.Var(point),)), order, "d", node)
    assert isinstance(scalar, t.At)
    return shapes.each_entry(replace(scalar, value=t.Var(point)), {point: value})


def read_at_point(cx: Context, row: Row, place: int) -> tuple[Term, int] | None:
    """∂f/∂x (3, 4)."""
    fraction = row.factors[place]
    if not isinstance(fraction, s.Frac) or not is_derivative(fraction) or len(top := Row.of(fraction.numerator)) != 2:
        return None
    mention, brackets = mention_of(top.factors[1]), row.brackets(place + 1)
    if mention is None or brackets is None or brackets.left != "(" or isinstance(brackets.body, s.Sum | s.Product):
        return None
    actual, whole = items_of(brackets.body), row.part(place, place + 2)
    usual = _usual_arguments(cx, mention)
    variables = _variables(fraction) or []
    if usual is None and not matching(cx, Head(mention)) and all(variable in actual for variable in variables):
        cx.facts.function.add(mention.key)
        cx.facts.usual_call.learn(spot(mention), Head(mention, actual, (",",) * (len(actual) - 1)))
        usual = actual
    if usual is None or len(usual) != len(actual):
        return (
            (opaque(cx, whole), place + 2)
            if len(actual) > 1 or (usual is None and not isinstance(actual[0], s.Number))
            else None
        )
    inner = cx
    for pattern, argument in zip(usual, actual, strict=True):
        inner = inner if pattern == argument else bind(inner, pattern, passed(cx, argument))
    term = Known(read_fraction(inner, fraction), start=whole.start, end=whole.end)
    return cx.read(peel(row.factors[place + 1])[1](term)), place + 2


def _derivative(cx: Context, operand: s.Node, variables: Sequence[s.Node], style: Style, node: s.Node) -> Term:
    if not all(map(mention_of, variables)):
        return opaque(cx, node)
    cx.facts.differentiates.set()
    name, letters = mention_of(operand), [one for variable in variables if (one := mention_of(variable))]
    if name and not name.power and all(is_dependent(cx, name, letter, partial=style != "d") for letter in letters):
        if not name.simple or name.name.bold or not all(letter.simple for letter in letters):
            return _unknown_derivative(cx, operand, variables, style, node)
        for variable in variables:
            notice_dependence(cx, name.name, variable)
    cx, operand = _moved(cx, operand, variables[0], style)
    return _successive(cx, operand, variables, style, node) or opaque(cx, node)


def _unknown_derivative(cx: Context, operand: s.Node, variables: Sequence[s.Node], style: Style, node: s.Node) -> Term:
    """An atom, with the shape of the derivative if that can be told."""
    known = _successive(cx, operand, variables, style, node)
    if known is not None and any(isinstance(part, t.Named | t.Call) for part in walk(known)):
        return known  # the name has a meaning after all, as an entry of something that is defined
    return opaque(cx, node, shape=shape_of(known) if known else ())


def _moved(cx: Context, operand: s.Node, variable: s.Node, style: Style) -> tuple[Context, s.Node]:
    """∇_θ J(θ̂) is the gradient of J(θ) at θ̂, and not 0."""
    head, mention = head_of(operand), mention_of(variable)
    if head is None or not head.arguments or mention is None or not is_call(cx, Row.of(operand), 0):
        return cx, operand
    holder = holder_of(cx, mention.plain)
    usual = [one.head.arguments for one in cx.definitions(head) if not one.literal()]
    for place, argument in enumerate(head.arguments):
        actual, pattern = mention_of(argument), mention_of(usual[-1][place]) if usual and usual[-1] else None
        if holder.indices or actual == holder or variable in head.arguments:
            continue
        alike = actual is not None and actual.name.letter == holder.name.letter and pattern in (None, holder)
        if alike or (pattern == holder and style == "nabla"):
            value = passed(cx, argument)
            own = free_symbols(cx.named(Head(holder), variable))
            if value.term is not None and not own.keys() & free_symbols(value.term).keys():
                arguments = list(head.arguments)
                arguments[place] = written = (
                    holder.name.base if holder.name.bare or not holder.name.accents else variable
                )
                if mention_of(written) != holder or not isinstance(operand, s.Product):
                    continue
                brackets = operand.factors[1]
                assert isinstance(brackets, s.Brackets)
                body = (
                    replace(brackets.body, items=tuple(arguments)) if isinstance(brackets.body, s.Listing) else written
                )
                return cx.binding(holder, value), replace(
                    operand, factors=(operand.factors[0], replace(brackets, body=body))
                )
    return cx, operand


def _successive(
    cx: Context, operand: s.Node, variables: Sequence[s.Node], style: Style, node: s.Node, first: bool = True
) -> Term | None:
    """The derivative by the first variable of that by the others; None if it cannot be told what is held fixed."""
    if not variables:
        return _operand(cx, operand)
    written = (
        variables[0]
        if len(variables) == 1 or not transposing(getattr(mention_of(variables[-1]), "power", None))
        else variables[-1]
    )
    rest = list(variables[1:] if written is variables[0] else variables[:-1])
    mention = mention_of(written)
    assert mention is not None
    across = bool(transposing(mention.power))
    if mention.power and not across and mention.power != SQUARED:
        return None
    held = _held(cx, mention.plain if across else mention, written)
    if held is None:
        return None
    inner, variable, restore = held
    inner = replace(inner, varying=(*inner.varying, variable), variables=(*inner.variables, written))
    body = _successive(inner, operand, rest, style, node, False)
    symbol = root_variable(variable).symbol
    if style == "nabla" and body is not None and symbol not in free_symbols(body):
        _notice_entries(cx, symbol, body)
    if (
        body is None
        or symbol.domain != "real"
        or (symbol not in free_symbols(body) and _is_suspect(cx, body, symbol, restore))
    ):
        return None
    if any(isinstance(part, t.Expect) for part in walk(body)) and symbol.name in cx.facts.law_parameter:
        return None  # the variable may move the law that the mean is taken over
    _notice_start(cx, variable, body)
    for other in free_symbols(body) if symbol not in free_symbols(body) else ():
        if other in cx.run.distributions:
            make_vague(cx, cx.run.distributions[other].name)  # it may have the variable as a parameter
    term = _differentiated(cx, body, variable, style, node)
    if across and not shape_of(body):
        term = shapes.transpose(term)
    elif first and shape_of(term) and not rest and not cx.path:
        gradient = not shape_of(body)
        layout = conventions.GRADIENT_LAYOUT if gradient else conventions.JACOBIAN_LAYOUT
        if (style != "nabla" or not gradient) and mention.name not in cx.addends and cx.departs(layout):
            term = t.Transpose(term)
    if restore is None:
        return term
    binding = cx.names.get(spot(holder_of(cx, mention.plain)))
    if binding is None and (isinstance(restore, t.Named | t.Lambda) or mention.power):
        return t.Named(term, t.At(term, symbol, restore))
    return substitute(term, {symbol: restore})


def _notice_start(cx: Context, variable: Term, body: Term) -> None:
    """In a derivative by xₜ, the x₀ that a sequence starts from is held fixed, and so t is not 0."""
    member = root_variable(variable)
    timed = len(member.indices) == 1 and [symbol.name for symbol in free_symbols(member.indices[0])] == ["t"]
    if timed and t.Var(member.symbol, (t.ZERO,)) in walk(body):
        shapes.use(cx, member.indices[0], t.ONE, None)


def _notice_entries(cx: Context, variable: Symbol, body: Term) -> None:
    """The w of a gradient by w of Σ wᵢ² is the vector of the wᵢ."""
    key = cx.run.key_of(variable)
    if key and not key[1] and not variable.shape and not cx.run.declared(key[0], "space"):
        keys = [found for symbol in free_symbols(body) if (found := cx.run.key_of(symbol))]
        numbered = any(name.sub.isdigit() and name.unlabelled == key[0] for name, _ in keys)
        if numbered or (key[0], ("_",) * (1 + key[0].capital)) in keys:
            cx.facts.array.add(key)


def _operand(cx: Context, operand: s.Node) -> Term:
    """The f of ∂f/∂x is not a number that stands alone."""
    mention = mention_of(operand)
    plain = mention is not None and not mention.power and not mention.name.primes
    return cx.named(Head(mention), operand) if plain and mention else cx.read(operand)


def _is_suspect(cx: Context, body: Term, variable: Symbol, restore: Term | None) -> bool:
    """Whether a derivative that comes out as 0 may only do so because a dependence was never written down."""
    if restore is not None and free_symbols(restore).keys() & free_symbols(body).keys():
        return isinstance(restore, t.Named | t.Lambda)
    keys, own = [key for symbol in free_symbols(body) if (key := cx.run.key_of(symbol))], cx.run.key_of(variable)
    if own and own[0] not in cx.run.scope.declarations and (own[0], () if own[1] else ("_",)) in keys:
        return True  # wᵢ may be an entry of w
    functions = (
        name for name, _ in keys if name.letter in ("f", "g") or (name.letter == "y" and "hat" in name.accents)
    )
    unexplained = any(name not in cx.run.scope.declarations and not name.bold for name in functions)
    return unexplained or (cx.prose and bool(free_symbols(body)))


def _held(cx: Context, mention: Mention, node: s.Node) -> tuple[Context, Term, Term | None] | None:
    """A context in which the name is a free variable; that variable; and the value that it stands in for."""
    plain = mention.plain
    cx.facts.differentiated_by.add(plain.name.unbolded)
    if plain.simple:
        cx.facts.variable.add(plain.name)
        cx.facts.continuous.add(plain.key)
    current = cx.named(Head(plain), node)
    if mention.power:
        binding = cx.names.get(spot(mention))
        if isinstance(binding, Value) and not binding.parameter and binding.term is not None:
            return cx, binding.term, None
        symbol = replace(blank_symbol(cx, plain.frozen().name, (), shape_of(current), 0), sup="2")
        inner, symbol = cx.introduce(mention, symbol)
        return inner.binding(plain, Value(apply("sqrt", t.Var(symbol)))), t.Var(symbol), cx.read(node)
    holder = holder_of(cx, plain)
    binding = cx.names.get(spot(holder))
    root = current.array if isinstance(current, t.Entry) else current
    if isinstance(root, t.Var) and not (isinstance(binding, Value) and binding.parameter):
        return cx, current, None
    value = cx.named(Head(holder), node)
    general = [one for one in matching(cx, Head(holder)) if not one.literal()] if binding is None else []
    if any(recurrences.is_recurrence(cx, one) for one in general):
        shown = value.label if isinstance(value, t.Named) else value.member if isinstance(value, t.Recur) else value
        if not isinstance(shown, t.Var) or holder != plain:
            return None
        symbol = fresh(Symbol(f"{{{holder.shown()}}}", shape_of(value)), cx.bound)
        names = {**cx.names, holder.key: Held(shown.indices, t.Var(symbol))}
        return replace(cx, names=names, bound=(*cx.bound, symbol)), t.Var(symbol), t.Named(shown, value)
    if general and isinstance(value, t.Named) and isinstance(value.label, t.Var) and value.label.indices:
        return _held_family(cx, plain, holder, value.label, node)
    name = holder.frozen().name
    name = replace(name, sup=holder.shown().partition("^")[2][1:-1]) if holder.members else name
    inner, symbol = cx.introduce(holder, replace(blank_symbol(cx, name, (), shape_of(value), 0), tag=1))
    if shape_of(value):
        first = origin(cx, holder.name)
        cx.run.origins[symbol] = shapes.origin_of(cx, value, dimensions(value)[0]) if first is None else first
    variable = inner.named(Head(plain), node)
    root = variable.array if isinstance(variable, t.Entry) else variable
    return (inner, variable, value) if isinstance(root, t.Var) else None


def _held_family(
    cx: Context, mention: Mention, holder: Mention, label: t.Var, node: s.Node
) -> tuple[Context, Term, Term] | None:
    if len(label.indices) != len(holder.indices):
        return None
    symbol = fresh(label.symbol, cx.bound)
    indices = tuple(fresh(over.symbol, [*cx.bound, *free_symbols(label)]) for over in symbol.family)
    at = [Known(t.Var(index)) for index in indices]
    members = tuple((slot, index) for (slot, _), index in zip(holder.members, at[len(holder.below) :], strict=True))
    generic = replace(holder, below=tuple(at[: len(holder.below)]), members=members)
    value = t.Lambda(indices, replace(cx, bound=(*cx.bound, *indices)).named(Head(generic), node))
    inner = replace(cx, names={**cx.names, holder.key: Members(symbol)}, bound=(*cx.bound, symbol))
    variable = inner.named(Head(mention), node)
    return (inner, variable, value) if isinstance(getattr(variable, "array", variable), t.Var) else None


def _differentiated(cx: Context, body: Term, variable: Term, style: Style, node: s.Node) -> Term:
    if not (shape_of(body) and shape_of(variable)):
        return t.Derivative(body, variable, style)
    if is_matrix(body) or is_matrix(variable):
        message = "this derivative has more than two axes; take it of one entry, or by one entry"
        raise cx.error(message, node, "unsupported")
    if is_row(body) and not is_row(variable):
        return t.Transpose(t.Derivative(t.Transpose(body), variable, style))
    return t.Derivative(body, variable, style)
