"""Uses of definitions. A use is read from the definition's own syntax, with the parameters bound.

Parameters bind dynamically, as they do on paper: if J(θ) is written with p̂, and p̂ with θ, then J(θ̂) reaches that θ.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import dimensions, shape_of
from ...core.sizes import count, tidy_size, whole
from ...core.terms import Slot, Symbol, Term
from ...core.tree import free_symbols
from ...errors import InputError
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.chance import renumbering
from ...notation.names import (
    Known,
    Mention,
    is_index,
    is_usual_index,
    items_of,
    literal_of,
    mention_of,
    mentions,
    offset_of,
    spot,
)
from ...notation.phrases import only_declares
from ...notation.records import Definition, Head
from ...notation.stepping import fixed_members
from ...notation.survey import survey
from ...record import replace
from ..state import shapes
from ..state.context import Clash, Closure, Context, Value
from ..state.sizes import shifted
from . import recurrences
from .indices import is_bound_index, is_surely_index, may_be_index, read_index
from .opaque import opaque
from .ranges import implied_range, range_of
from .symbols import blank_symbol, declaration, is_array, origin, shape_for

_DEEPEST = 60


def matching(cx: Context, head: Head) -> list[Definition]:
    """The definitions that may give this name its value: one that is spelt alike, or else the general ones."""
    mention = head.mention
    candidates = cx.definitions(head) if mention.name in cx.scope.definitions else []
    if not candidates:
        return _equations(cx, head)
    actual = (*mention.indices, *(head.arguments or ()))
    literals = [literal_of(node) for node in actual]
    for one in reversed(candidates):
        patterns = (*one.head.mention.indices, *(one.head.arguments or ()))
        fixed = [(literal_of(pattern), literal) for pattern, literal in zip(patterns, literals, strict=True)]
        hit = one.literal() and all(ours in (None, theirs) for ours, theirs in fixed) and _fits(cx, one, head)
        if hit and not any(recurrences.is_recurrence(cx, other) for other in candidates):
            return [one]
    general = [one for one in candidates if not one.literal() and _fits(cx, one, head)]
    general = [one for one in general if mention not in fixed_members(one) or recurrences.is_recurrence(cx, one)]
    exact = [one for one in general if one.head.mention.indices == mention.indices and not one.guards]
    general = general if not exact or any(map(is_usual_index, mention.indices)) else exact
    return [*(one for one in candidates if one.literal()), *general] if general else []


def _equations(cx: Context, head: Head) -> list[Definition]:
    """A given `n = 3` fixes a size, and a derivative sees through a given `y = x²`."""
    stated = cx.run.scope.equations.get(head.mention.name)
    if not stated or head.arguments is not None:
        return []
    where = spot(head.mention)
    if not (cx.varying or where in cx.facts.written_as_size or where in cx.facts.seen_through):
        return []
    for one in stated:
        if spot(one.head.mention) != where or one in cx.expanding or head.mention.key in cx.facts.continuous:
            continue
        varied = {name for node in cx.variables for name in survey(node).letters}
        if varied & survey(one.body).letters.keys() and not one.literal():
            cx.facts.seen_through.add(where)
        if where in cx.facts.seen_through or (where in cx.facts.written_as_size and _is_size(one.body)):
            return [one]
    return []


def _is_size(node: s.Node) -> bool:
    return is_index(node) and literal_of(node) != 0


def _fits(cx: Context, definition: Definition, head: Head) -> bool:
    """Whether each subscript is the definition's own, or one that its letter may stand for."""
    names = survey(definition.body).names
    for pattern, actual in zip(definition.head.mention.below, head.mention.below, strict=True):
        if pattern == actual or literal_of(pattern) is not None:
            continue
        letter = offset_of(pattern)
        used = any(name in names for name in survey(pattern).names)
        if is_usual_index(pattern) and (is_surely_index(cx, actual) or literal_of(actual) is not None):
            continue
        if letter and is_usual_index(pattern) and used and (may_be_index(cx, actual) or _is_real(cx, actual)):
            continue
        if not used or not (head.arguments or is_surely_index(cx, actual) or literal_of(actual) is not None):
            return False
    return True


def _is_real(cx: Context, subscript: s.Node) -> bool:
    """Whether it is a time such as ½, or a t that is differentiated by or said to lie in an interval."""
    if isinstance(subscript, s.Number | s.Frac):
        return literal_of(subscript) is None

    def is_real(one: Mention) -> bool:
        stated = declaration(cx, one, "space") or one.name in cx.facts.scalar
        whole = declaration(cx, one, "integer") or one.key in cx.facts.size or is_bound_index(cx, subscript)
        return one.simple and bool(stated or one.key in cx.facts.continuous) and not whole and not is_array(cx, one)

    return is_usual_index(subscript) and any(map(is_real, mentions(subscript)))


def _is_index_place(cx: Context, definition: Definition, place: int, actual: s.Node) -> bool:
    mention = definition.head.mention
    pattern = mention.indices[place]
    if place < len(mention.below) and _is_real(cx, actual):
        return False
    if place >= len(mention.below) or is_usual_index(pattern) or is_bound_index(cx, actual):
        return True
    letter = offset_of(pattern)
    if letter is None or letter[0].bold or letter[0].letter.startswith("\\"):
        return False
    return is_surely_index(cx, actual) or (
        pattern != actual and literal_of(actual) is not None and not definition.head.arguments
    )


def passed(cx: Context, node: s.Node) -> Value:
    """An argument. A bare name is not thereby a number: it may be a function, or a sequence."""
    mention = mention_of(node)
    if mention is None or mention.power:
        return Value(cx.read(node))
    binding = cx.names.get(spot(mention))
    if isinstance(binding, Value):
        return replace(binding, parameter=True)
    definitions = cx.scope.definitions.get(mention.name, ())
    callable_ = declaration(cx, mention, "function") or (definitions and all(one.head.arguments for one in definitions))
    if callable_ and not declaration(cx, mention, "space"):
        return Value(None, alias=mention, caller=cx)
    term = cx.read(node) if mention.name.primes else cx.named(Head(mention), node)
    return Value(term, alias=mention, caller=cx)


def bind(cx: Context, pattern: s.Node, value: Value) -> Context:
    """Give a parameter its value. One that is written σ² or t + 1 gives σ or t one too."""
    mention = mention_of(pattern)
    if mention and mention.power and value.term is not None:
        cx = cx.binding(mention.plain, Value(apply("sqrt", value.term)))
    if mention:
        return cx.binding(mention, value)
    letter = offset_of(pattern)
    if letter and value.term is not None:
        return cx.binding(Mention(letter[0]), Value(shifted(value.term, -letter[1])))
    return cx


def expand(cx: Context, head: Head, definitions: Sequence[Definition], node: s.Node) -> Term:
    if any(recurrences.is_recurrence(cx, one) for one in definitions):
        return recurrences.member(cx, head, definitions, node)
    values = [passed(cx, argument) for argument in head.arguments or ()]
    definitions = _by_shape(definitions, values)
    main = definitions[-1]
    indices = {
        place: read_index(cx, index)
        for place, index in enumerate(head.mention.indices)
        if not main.literal() and _is_index_place(cx, main, place, index)
    }
    try:
        value = _pieces(cx, head, definitions, indices, values, node)
    except (InputError, Clash) as problem:
        if not cx.prose or getattr(problem, "code", "") == "limit":
            raise
        return opaque(cx, node)
    return t.Named(label(cx, head, indices, values, value), value)


def _by_shape(definitions: Sequence[Definition], values: Sequence[Value]) -> Sequence[Definition]:
    """Of σ(t) and σ(**u**), the one whose parameters are bold where the arguments are arrays."""
    general = [one for one in definitions if not one.literal()]
    if len(general) < 2 or any(one.guards for one in general):
        return definitions
    arrays = [value.term is not None and bool(shape_of(value.term)) for value in values]
    fitting = [one for one in general if [survey(p).linear for p in one.head.arguments or ()] == arrays]
    return [*(one for one in definitions if one.literal()), (fitting or general)[-1]]


def _pieces(
    cx: Context,
    head: Head,
    definitions: Sequence[Definition],
    indices: dict[int, Term],
    values: list[Value],
    node: s.Node,
) -> Term:
    """The value; by cases, if single members are defined apart or the definitions have conditions."""
    actual = [*(indices.get(place) for place in range(len(head.mention.indices))), *(value.term for value in values)]
    branches: list[tuple[Term, list[Term]]] = []
    for one in definitions:
        tests: list[Term] = []
        for pattern, term in zip((*one.head.mention.indices, *(one.head.arguments or ())), actual, strict=True):
            if (literal := literal_of(pattern)) is not None and term is not None and len(definitions) > 1:
                tests.append(t.FALSE if whole(term) not in (None, literal) else t.Rel("=", term, t.number(literal)))
        if t.FALSE in tests:
            continue
        inner = _entered(cx, head, one, indices, values, node)
        uses = len(cx.run.uses)
        value = _body(inner, one, values)
        tests += _guards(inner, one, alone=len(definitions) == 1)
        if len(definitions) > 1:
            cx.run.uses[uses:] = [use for use in cx.run.uses[uses:] if use.soft and use.high]
        branches.append((value, tests))
    if len(branches) == 1 and not branches[0][1]:
        return branches[0][0]
    shapes.conform(cx, [value for value, _ in branches], "the cases of a definition differ in shape")
    cases = tuple((value, tests[0] if len(tests) == 1 else t.And(tuple(tests))) for value, tests in branches if tests)
    return t.Cases(cases, next((value for value, tests in branches if not tests), None))


def _guards(cx: Context, definition: Definition, *, alone: bool) -> list[Term]:
    tests = []
    parameters = {
        name
        for node in (*definition.head.mention.indices, *(definition.head.arguments or ()))
        for name in survey(node).names
    }
    for guard in definition.guards:
        if not isinstance(guard, s.Chain | s.Logic | s.Clause) or only_declares(guard):
            continue
        if alone and (found := range_of(cx, guard)):
            for subject in found.subjects:
                shapes.use(cx, read_index(cx, subject), found.low, found.high)
        elif alone and not parameters & survey(guard).names.keys():
            cx.run.implied[cx.condition(guard)] = None
        else:
            tests.append(cx.condition(guard))
    return tests


def _entered(
    cx: Context, head: Head, definition: Definition, indices: dict[int, Term], values: list[Value], node: s.Node
) -> Context:
    if len(cx.expanding) > _DEEPEST:
        raise cx.error(f"definitions are nested deeper than the limit of {_DEEPEST}", node, "limit")
    if definition in cx.expanding:
        cycle = [active.head.mention.shown() for active in cx.expanding[cx.expanding.index(definition) :]]
        chain = " → ".join(f"${name}$" for name in (*cycle, cycle[0]))
        raise cx.error(f"the definitions are circular: {chain}", node, "circular")
    inner = cx
    for pattern in (*definition.head.mention.below, *(definition.head.arguments or ())):
        if mention := mention_of(pattern):
            cx.facts.parameter.add(mention.key)
    for place, (pattern, actual) in enumerate(zip(definition.head.mention.indices, head.mention.indices, strict=True)):
        if place in indices:
            inner = bind(inner, pattern, Value(indices[place]))
        elif pattern != actual:
            inner = bind(inner, pattern, passed(cx, actual))
    for pattern, actual, value in zip(definition.head.arguments or (), head.arguments or (), values, strict=True):
        _expect(cx, definition, pattern, value)
        if pattern != actual or not mention_of(pattern):
            inner = bind(inner, pattern, replace(value, sequence=not _stands_alone(pattern, definition.body)))
    if cx.names_variables(definition.head):
        for letter, (index, step) in (renumbering(definition.head.arguments or (), head.arguments or ()) or {}).items():
            inner = inner.binding(Mention(letter), Value(shifted(read_index(cx, index), -step)))
    expanding = (*cx.expanding, definition)
    return replace(inner, source=definition.source, expanding=expanding, path=(*cx.path, node.start))


def _stands_alone(pattern: s.Node, body: s.Node) -> bool:
    """Whether a parameter is used as a value, other than to be passed on."""
    own = mention_of(pattern)
    brackets = [part for part in s.walk(body) if isinstance(part, s.Brackets) and part.left == "("]
    passed_on = sum(mention_of(item) == own for part in brackets for item in items_of(part.body))
    return sum(mention.plain == own for mention in mentions(body)) > passed_on


def expect_arguments(cx: Context, head: Head) -> None:
    """Learn what a call's definition says of its arguments, where the call itself is not read."""
    for definition in matching(cx, head)[-1:]:
        for pattern, argument in zip(definition.head.arguments or (), head.arguments or (), strict=False):
            _expect(cx, definition, pattern, passed(cx, argument))


def _expect(cx: Context, definition: Definition, pattern: s.Node, value: Value) -> None:
    """Learn that an undeclared argument is an array, and of which size, if its parameter is one."""
    mention = mention_of(pattern)
    if mention is None or value.term is None:
        return
    if isinstance(value.term, t.Filled) and mention.name.bold and not mention.name.capital:
        shapes.agree(cx, dimensions(value.term)[1], t.ONE)
    body = survey(definition.body)
    promoted = [found.key for found, by_t in (*body.arrays, *body.neighbours) if not (by_t and cx.facts.t_is_number)]
    letter = value.alias if isinstance(value.term, t.Var) and not shape_of(value.term) else None
    if letter and (mention.name.bold or mention.key in promoted) and not declaration(cx, letter, "space"):
        cx.facts.array.add(letter.key)
    if shape_of(value.term) and (found := declaration(cx, mention, "space")) and found.sizes and not mention.indices:
        wanted = shape_for(cx, mention, mention.key, ())
        cx.run.default_sizes += zip(dimensions(value.term), wanted, strict=False)


def _body(cx: Context, definition: Definition, values: list[Value]) -> Term:
    """A function of numbers acts on arrays entry by entry."""
    patterns = [mention_of(pattern) for pattern in definition.head.arguments or ()]
    arrays = [
        (mention, value.term)
        for mention, value in zip(patterns, values, strict=True)
        if mention and value.term is not None and shape_of(value.term)
    ]
    if not arrays or any(mention.name.bold or mention.name.capital for mention, _ in arrays):
        return read_body(cx, definition)
    if _is_linear(cx, definition, [mention for mention, _ in arrays], set()):
        return read_body(cx, definition)
    shapes.conform(cx, [term for _, term in arrays], "a function of numbers acts entry by entry")
    replacements: dict[Symbol, Term] = {}
    for mention, term in arrays:
        taken = replace(cx, bound=(*cx.bound, *free_symbols(term)))
        inner, symbol = taken.introduce(mention, Symbol(mention.name.latex(), tag=1))
        cx = replace(cx, names=inner.names, bound=(*cx.bound, symbol))
        replacements[symbol] = term
    scalar = read_body(cx, definition)
    if shape_of(scalar):
        raise Clash(f"${definition.head.mention.shown()}$ takes a number, and is given an array", certain=False)
    return shapes.each_entry(scalar, replacements)


def _is_linear(cx: Context, definition: Definition, parameters: list[Mention], seen: set[Definition]) -> bool:
    """Whether a definition, or one that it uses, is written in terms of arrays."""
    seen.add(definition)
    found = survey(definition.body)
    own = {mention.name for mention in parameters}
    if found.linear or found.references or any(name in own for name, _ in found.indexed):
        return True
    if any(
        is_array(cx, Mention(name)) or name.letter in ("softmax", "diag") for name in found.names if name not in own
    ):
        return True
    used = [one for name in found.names for one in cx.scope.definitions.get(name, ()) if one not in seen]
    return any(_is_linear(cx, one, [m for p in one.head.arguments or () if (m := mention_of(p))], seen) for one in used)


def read_body(cx: Context, definition: Definition) -> Term:
    """The right side, read once for each set of bindings."""
    run = cx.run
    key = (definition, cx.scope, tuple(cx.names.items()), cx.bound, cx.varying, cx.averaging, cx.drawn, id(cx.rules))
    if key in run.expansions:
        term, uses, unsure = run.expansions[key]
        run.uses += uses
        run.unsure_shapes += unsure
        return term
    before, unsure = len(run.uses), run.unsure_shapes
    term = cx.read(definition.body)
    head = definition.head
    if (found := declaration(cx, head.mention, "space")) and not head.arguments and (found.sizes or not shape_of(term)):
        wanted = shape_for(cx, head.mention, head.mention.key, ()) if not head.mention.indices else shape_of(term)
        if term == t.ZERO and wanted:
            term = t.Filled("zeros", wanted)
        if not shapes.same_shape(cx, t.Filled("zeros", wanted), term) and shape_of(term):
            declared = t.Var(blank_symbol(cx, head.mention.name, (), wanted, 0))
            raise shapes.clash(cx, "a definition does not have its declared shape", declared, term)
    if head.mention.power:
        term = apply("sqrt", term)
    if cx.rules is None:
        run.expansions[key] = term, list(dict.fromkeys(run.uses[before:])), run.unsure_shapes - unsure
    return term


def label(cx: Context, head: Head, indices: dict[int, Term], values: Sequence[Value], value: Term) -> Term:
    """How a use is shown."""
    mention, name = head.mention, head.mention.name
    slots: list[Slot] = []
    for place, (slot, index) in enumerate(zip(mention.key[1], mention.indices, strict=True)):
        if place in indices:
            slots.append(slot)
        elif slot == "_":
            name = name.labelled(spell(index))
        else:
            indices = {**indices, place: cx.read(index)}
            slots.append(slot)
    at = tuple(term for _, term in sorted(indices.items()))
    if head.arguments is None:
        return t.Var(blank_symbol(cx, name, tuple(slots), shape_of(value), len(at)), at)

    arguments = tuple(one.term or t.Var(Symbol(one.alias.shown() if one.alias else "")) for one in values)
    symbol = blank_symbol(cx, name, (*slots, *head.slots), shape_of(value), len(at))
    return t.Call(replace(symbol, arguments=tuple(map(shape_of, arguments))), arguments, at)


def expand_closure(cx: Context, head: Head, closure: Closure, node: s.Node) -> Term:
    """A member of a family after an update."""
    if len(head.arguments or ()) != len(closure.definition.head.arguments or ()):
        raise cx.error("this has a different number of arguments from the left side of its update", node)
    indices = {place: read_index(cx, index) for place, index in enumerate(head.mention.indices)}
    values = [passed(cx, argument) for argument in head.arguments or ()]
    where = replace(closure.context, bound=cx.bound, varying=cx.varying)
    known = replace(head, arguments=head.arguments and tuple(Known(value.term or t.ZERO) for value in values))
    return _pieces(where, known, [closure.definition], indices, values, node)


def assembled(cx: Context, head: Head, node: s.Node) -> Term | None:
    """An array whose entries are defined: **p**, from p_k."""
    mention = head.mention
    if mention.below or not (mention.name.bold or is_array(cx, mention)):
        return None
    letters = (mention.name.letter, mention.name.letter.lower())
    if not any(name.letter in letters for name in cx.scope.definitions):
        return None
    plain = replace(mention.name, font="", base=s.Letter(mention.name.letter))
    lower = replace(plain, letter=plain.letter.lower(), base=s.Letter(plain.letter.lower()))
    for name in dict.fromkeys((plain, lower)):
        for one in reversed(cx.scope.definitions.get(name, ())):
            written = one.head.mention
            axes = len(written.indices) - len(mention.members)
            below = written.below or (axes == 1 and not mention.members)
            if one.literal() or one.head.arity != head.arity or not below or axes != 1 + mention.name.capital:
                continue
            general = written.key[1][axes:] == mention.key[1] and all(map(offset_of, written.indices[:axes]))
            if general and (mention.name not in survey(one.body).names or mention.name == name):
                return _stacked(cx, head, one.head, axes, node)
    return None


def _stacked(cx: Context, head: Head, pattern: Head, axes: int, node: s.Node) -> Term:
    mention = head.mention
    declared = declaration(cx, mention, "space")
    sizes = shape_for(cx, mention, mention.key, ()) if declared and not mention.indices else ()
    inner, symbols = cx, []
    for index in pattern.mention.indices[:axes]:
        letter = offset_of(index)
        assert letter is not None
        _, symbol = inner.introduce(Mention(letter[0]), Symbol(letter[0].latex(), domain="integer"))
        inner = replace(inner, bound=(*inner.bound, symbol))
        symbols.append(symbol)
    at = tuple(Known(t.Var(symbol)) for symbol in symbols)
    if pattern.mention.below:
        written = replace(pattern.mention, below=at, members=mention.members)
    else:
        written = replace(pattern.mention, members=((pattern.mention.members[0][0], at[0]),))
    start = len(cx.run.uses)
    body = inner.named(replace(head, mention=written), node)
    if shape_of(body):
        raise Clash(f"the entries of ${mention.shown()}$ are not numbers", certain=False)
    for axis, symbol in reversed(list(enumerate(symbols))):
        low, high = implied_range(cx, symbol, start, node, pattern.mention.indices[axis])
        if sizes:
            first = origin(cx, mention.name)
            cx.run.default_sizes.append((count(low, high), sizes[axis]))
            low = t.number(1 if first is None else first)
            high = tidy_size(t.Add((sizes[axis], low, t.Neg(t.ONE))))
        body = t.Stack(t.Over(symbol, low, high), body, "across" if axis else "down")
    indices = {place: read_index(cx, index) for place, index in enumerate(mention.indices)}
    return t.Named(label(cx, head, indices, [passed(cx, one) for one in head.arguments or ()], body), body)
