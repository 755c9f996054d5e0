"""What a name means where it stands: a bound value, a definition, an entry of an array, a constant or a symbol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...core import terms as t
from ...core.shapes import dimensions, is_matrix, shape, shape_of
from ...core.terms import Term
from ...core.tree import walk
from ...latex import syntax as s
from ...memory import remembered
from ...notation.names import (
    Known,
    Mention,
    Name,
    is_index,
    is_usual_index,
    literal_of,
    mention_of,
    mentions,
    product,
    spot,
)
from ...notation.outline import INCREMENT
from ...notation.phrases import sizes_in
from ...notation.records import Head
from ...notation.stepping import fixed_members
from ...notation.survey import survey
from ...record import replace
from ..state import conventions, shapes
from ..state.context import Clash, Closure, Context, Members, Value
from ..state.sizes import Firmness
from .batches import part_of_batch
from .conjugates import in_parts
from .definitions import assembled, expand, expand_closure, matching
from .dependence import as_function
from .indices import is_bound_index, is_variable_letter, may_be_index, read_index, read_size, settled, use_members
from .opaque import opaque
from .sample_means import sample_mean
from .spellings import other_spelling
from .summaries import is_summary, usual_summary
from .symbols import blank_symbol, declaration, is_array, is_matrix_name, origin, symbol_for
from .unknown_functions import by_subscript, unknown_call
from .usual_meanings import imaginary_j, unit_impulse

_CONSTANTS: dict[str, Term] = {"e": t.Const("e"), r"\pi": t.Const("pi"), "i": t.Const("i")}
_BASIS = (Name("e"), Name("e", "bold"), Name("e", "vec"))
_SLICE = (s.Mark(":"), s.Mark("cdot"), s.Mark("*"), s.Mark("bullet"))


def value_of(cx: Context, head: Head, node: s.Node) -> Term:
    """The meaning of a name, or of a call of it. Any power is the caller's business."""
    mention = head.mention
    found = _bound(cx, head, node)
    if found is not None:
        return found
    if head.arguments is not None or mention.indices:
        return _unbound(cx, head, node)
    key = (mention.name, cx.scope, cx.varying)
    if key not in cx.run.letters:
        term = _unbound(cx, head, node)
        if not isinstance(term, t.Var) or term.symbol is not cx.run.symbols.get(mention.key):
            return term
        cx.run.letters[key] = term
    return cx.run.letters[key]


def _unbound(cx: Context, head: Head, node: s.Node) -> Term:
    mention = head.mention
    definitions = matching(cx, head)
    if definitions and not (all(one.literal() for one in definitions) and is_single_entry(cx, definitions[0].head)):
        return expand(cx, head, definitions, node)
    if head.arguments is None and (part := part_of_batch(cx, mention, node)) is not None:
        return part
    if partial := _as_partial(cx, head, node):
        return cx.read(partial)
    if head.arguments is None and (found := _by_its_arguments(cx, mention, node)) is not None:
        return found
    if (found := assembled(cx, head, node)) is not None or (found := _constant(cx, head, node)) is not None:
        return found
    if (found := usual_summary(cx, head)) is not None:
        return found
    if is_summary(cx, head) and mention.name not in cx.facts.in_givens:
        cx.facts.opaque.add(settled(cx, mention).key)
        cx.facts.particular.add(mention.key)
    for array, indices in arrays_of(cx, head):
        if (found := _entry(cx, array, indices, node)) is not None:
            return found
    if head.arguments is not None:
        return unknown_call(cx, head, node)
    if same := other_spelling(cx, mention):
        return value_of(cx, Head(same), node)
    return by_subscript(cx, mention, node) or sample_mean(cx, mention, node) or _member(cx, mention, node)


def is_single_entry(cx: Context, head: Head) -> bool:
    """Whether a definition such as `x_0 = 1` gives one value of something larger, and so is a hypothesis about it."""
    if not any(literal_of(index) is not None for index in head.mention.indices):
        return True
    slots = tuple(slot for slot, _ in head.mention.members)
    known = head.mention.key in cx.facts.family or (head.mention.name.letter, slots) in cx.facts.general_member
    return bool(known) or any(_has_entry(cx, array, indices) for array, indices in arrays_of(cx, head))


def holder_of(cx: Context, mention: Mention) -> Mention:
    """The array that this is an entry of, or else the name itself."""
    head = Head(mention)
    if spot(mention) in cx.names or mention.key in cx.names:
        return mention
    for array, _ in _candidates(head) if not mention.name.bold else ():
        binding = cx.names.get(spot(array.mention))
        whole = binding.term if isinstance(binding, Value) else None
        if whole is not None and shape_of(whole) and (mention.below or not _is_family(cx, mention)):
            return array.mention
    if matching(cx, head) or (mention.name.bold and len(mention.below) < 2):
        return mention
    return next((array.mention for array, indices in arrays_of(cx, head) if _has_entry(cx, array, indices)), mention)


def _bound(cx: Context, head: Head, node: s.Node) -> Term | None:
    mention = head.mention
    exact = cx.names.get(spot(mention))
    if isinstance(exact, Value):
        if head.arguments is not None or exact.term is None:
            return _through(cx, exact, head, Mention(mention.name), node) if exact.alias else exact.term
        return exact.term
    match cx.names.get(mention.key):
        case Members() if not all(map(is_index, mention.indices)):
            return opaque(cx, node)
        case Members(symbol):
            # The members keep the range that their definition gives them.
            value_of(replace(cx, names={key: one for key, one in cx.names.items() if key != mention.key}), head, node)
            return t.Var(symbol, tuple(read_index(cx, index) for index in mention.indices))
        case Closure() as closure:
            return expand_closure(cx, head, closure, node)
    if not cx.names or not mention.indices or (not mention.name.bold and is_array(cx, mention)):
        return None
    for array, indices in _candidates(head):
        binding = cx.names.get(spot(array.mention))
        same = array.mention.name == mention.name
        if isinstance(binding, Value) and binding.term is not None and shape_of(binding.term):
            fits = len(indices) == 1 + is_matrix(binding.term) and not (same and mention.name.bold)
            if fits and head.arguments is None and (mention.below or not _is_family(cx, mention)):
                return _picked(cx, binding.term, array.mention.name, indices)
        elif isinstance(binding, Value) and binding.alias and same:
            running = array.mention.simple and all(is_bound_index(cx, index) for index in indices)
            if running and binding.sequence:
                return _through(cx, binding, head, mention, node)
    return None


def _is_family(cx: Context, mention: Mention) -> bool:
    """Whether x⁽ⁱ⁾ has a bold twin that is a whole vector, so that it cannot be an entry of **x**."""
    return any(_in_use(cx, Head(twin)) for twin in mention.twins)


def _through(cx: Context, binding: Value, head: Head, scripted: Mention, node: s.Node) -> Term:
    """A parameter that is called or indexed is whatever name was passed for it, called or indexed likewise."""
    assert binding.alias is not None and binding.caller is not None
    alias = replace(
        binding.alias,
        below=(*binding.alias.below, *(Known(read_index(cx, index)) for index in scripted.below)),
        members=(*binding.alias.members, *((slot, Known(read_index(cx, one))) for slot, one in scripted.members)),
    )
    arguments = head.arguments and tuple(Known(cx.read(argument)) for argument in head.arguments)
    caller = replace(binding.caller, bound=cx.bound, varying=cx.varying, source=cx.source)
    return value_of(caller, Head(alias, arguments, head.separators), node)


def _as_partial(cx: Context, head: Head, node: s.Node) -> s.Node | None:
    """f_x, where f(x, y) is defined, as the fraction that it abbreviates."""
    mention = head.mention
    if not mention.below or mention.members:
        return None
    functions = [one.head for one in cx.scope.definitions.get(mention.name, ()) if not one.head.mention.indices]
    if not any(set(mention.below) <= set(one.arguments or ()) for one in functions):
        return None
    mark, order = s.Mark("partial"), s.Number(str(len(mention.below)))
    below = product([part for letter in mention.below for part in (mark, letter)])
    fraction = s.Frac(product([s.Scripts(mark, None, order), mention.name.base]), below, start=node.start, end=node.end)
    if not mention.name.bare or head.arguments is None:
        return fraction if mention.name.bare else None
    return product([fraction, node.factors[-1]]) if isinstance(node, s.Product) else None


def _by_its_arguments(cx: Context, mention: Mention, node: s.Node) -> Term | None:
    """A function with no arguments written has its usual ones: the f of ∂f/∂x."""
    for definition in reversed(cx.scope.definitions.get(mention.name, ())):
        usual = replace(definition.head, mention=mention)
        constant = mention.name.letter in _CONSTANTS and definition in cx.expanding  # the π of π(a) = 1/√(2π)
        if usual.arguments and not constant and not definition.literal() and matching(cx, usual):
            if declaration(cx, mention, "space") or (cx.prose and not cx.varying and not _is_cost(definition.head)):
                return None  # σ the deviation, beside σ(t) the function
            return value_of(cx, usual, node)
    if found := declaration(cx, mention, "depends"):
        return unknown_call(cx, Head(mention, found.sizes, (",",) * (len(found.sizes) - 1)), node)
    if dependent := as_function(cx, mention):
        return unknown_call(cx, dependent, node)
    declared = declaration(cx, mention, "function") or (mention.simple and mention.name in cx.facts.implicit_function)
    called: Head | None = cx.facts.usual_call.get(spot(mention)) if declared or cx.varying else None
    if called and (declared or mention.key in cx.facts.function):
        return unknown_call(cx, called, node)
    if declared and cx.varying:
        variables = tuple(Known(variable) for variable in dict.fromkeys(cx.varying))
        cx.facts.usual_call.learn(spot(mention), Head(mention, cx.variables))
        return unknown_call(cx, Head(mention, variables), node)
    return None


def _is_cost(head: Head) -> bool:
    return head.mention.name.capital or head.mention.name.word or head.mention.name.letter in ("f", r"\ell")


def _is_declared(cx: Context, mention: Mention) -> bool:
    own = cx.run.scope.declarations.get(mention.name, ())
    return any(one.mention.key == mention.key for one in own) or mention.name in cx.facts.variable


def _constant(cx: Context, head: Head, node: s.Node) -> Term | None:
    mention = head.mention
    name = mention.name
    if head.arguments is not None or mention.members or name.accents or name.primes or name.sub or name.sup:
        return None
    if mention.simple and not name.font and name.letter in _CONSTANTS:
        upright = isinstance(name.base, s.Letter) and name.base.font == "rm"
        return _CONSTANTS[name.letter] if upright or name.hint == "constant" or not _is_declared(cx, mention) else None
    if name.letter == "j" and name.bare and mention.simple and not _is_declared(cx, mention):
        return imaginary_j(cx)
    if name.letter not in ("I", "O", r"\delta"):
        return None
    if name == Name(r"\delta") and len(mention.below) == 2 and not declaration(cx, mention, "space"):
        return t.Delta(*(read_index(cx, index) for index in mention.below))
    if mention == Mention(Name("I")) and cx.facts.i_is_one and not _is_declared(cx, mention):
        return t.ONE  # in A A⁻¹ = I, with every letter a number
    if mention == Mention(Name("O", "bold")) and not _is_declared(cx, mention) and cx.departs(conventions.ZERO_MATRIX):
        return filled_constant(cx, "zeros", None, node)
    plain = (
        name == Name("I")
        and not declaration(cx, mention, "space")
        and (cx.facts.i_is_identity or is_array(cx, mention))
    )
    if not plain and (name.letter != "I" or name.font not in ("bold", "bb")):
        return None
    if len(mention.below) == 2:
        if plain and cx.prose:
            return None  # as often an indicator
        return t.Delta(*(read_index(cx, index) for index in mention.below))
    if found := declaration(cx, mention, "space"):
        return t.Filled("identity", symbol_for(cx, mention, mention.frozen().key).shape) if found.sizes else None
    return filled_constant(cx, "identity", mention.below[0] if mention.below else None, node)


def filled_constant(cx: Context, kind: str, size: s.Node | None, node: s.Node) -> Term:
    """An identity, zero or all-ones array, of the size written on it or else of the size that fits."""
    if size is not None:
        sizes = [read_size(cx, part, dimension=True) for part in sizes_in(size)]
        rows, columns = sizes[0], sizes[-1] if len(sizes) > 1 or kind == "identity" else t.ONE
    else:
        rows = cx.run.sizes.unknown((cx.place(node), "rows"), Firmness.FREE if kind == "zeros" else Firmness.MATRIX)
        wide = cx.run.sizes.unknown((cx.place(node), "columns"), Firmness.FREE) if kind == "zeros" else t.ONE
        columns = rows if kind == "identity" else wide
        cx.run.needed += (rows, columns)
        if length := cx.facts.filled_length.get(kind):
            cx.run.default_sizes.append((rows, read_size(cx, length, dimension=True)))
    if not shape(rows, columns):
        if size is None and kind != "zeros" and not cx.prose:
            raise Clash("an array of ones or an identity matrix is not a number")
        return t.ZERO if kind == "zeros" else t.ONE
    return t.Filled(kind, shape(rows, columns))  # type: ignore[arg-type]


def _candidates(head: Head) -> list[tuple[Head, tuple[s.Node, ...]]]:
    """Each way to take a name's last subscripts as picking an entry of an array."""
    return _ways_of_name(head.mention) if head.arguments is None else list(_ways(head))


@remembered
def _ways_of_name(mention: Mention) -> list[tuple[Head, tuple[s.Node, ...]]]:
    return list(_ways(Head(mention)))


def _ways(head: Head) -> Iterator[tuple[Head, tuple[s.Node, ...]]]:
    mention = head.mention
    below = mention.below
    if len(below) == 1 and isinstance(below[0], s.Number) and len(below[0].digits) == 2 and below[0].digits.isdigit():
        yield from _splits(head, (*(s.Number(digit) for digit in below[0].digits),), (2,))
    yield from _splits(head, below, (1, 2))
    if len(mention.members) == 1 and not below and not mention.name.bold:
        for name in mention.name.arrays(1):
            yield replace(head, mention=Mention(name)), (mention.members[0][1],)


def _splits(head: Head, below: tuple[s.Node, ...], counts: Sequence[int]) -> Iterator[tuple[Head, tuple[s.Node, ...]]]:
    mention = head.mention
    for count in (count for count in reversed(counts) if count <= len(below)):
        for name in (mention.name, *mention.name.arrays(count)):
            yield replace(head, mention=replace(mention, name=name, below=below[:-count])), below[-count:]


def _in_use(cx: Context, head: Head) -> bool:
    mention = head.mention
    if head.arguments is not None and not (cx.definitions(head) or declaration(cx, mention, "function")):
        return mention.name.bold and mention.key in cx.facts.function
    return bool(is_array(cx, mention) or matching(cx, head) or mention.key in cx.names)


def arrays_of(cx: Context, head: Head) -> Iterator[tuple[Head, tuple[s.Node, ...]]]:
    """The arrays in use of which this may be an entry."""
    mention = head.mention
    if not mention.indices or any(one.mention.key == mention.key for one in cx.run.declared(mention.name, "name")):
        return
    if spot(mention) in cx.facts.label:
        return
    whole = declaration(cx, mention, "space")
    if (whole and whole.sizes) or (not mention.name.bold and mention.key in cx.facts.array):
        return
    for array, indices in _candidates(head):
        if not _in_use(cx, array) or (not mention.below and _is_family(cx, mention)):
            continue
        if not all(index in _SLICE or may_be_index(cx, index) or _is_letter(index, indices) for index in indices):
            continue
        if any(mention.key in survey(one.body).indexed for one in cx.definitions(array)):
            continue  # the array is made of these, not they of it
        yield array, indices


def _is_letter(index: s.Node, indices: Sequence[s.Node]) -> bool:
    return len(indices) == 2 and is_index(index) and not any(getattr(one, "name", "") in ("x", "h") for one in indices)


def _has_entry(cx: Context, array: Head, indices: Sequence[s.Node]) -> bool:
    first = origin(cx, array.mention.name)
    return all(
        (literal := literal_of(index)) is None or literal >= (1 if first is None else first) for index in indices
    )


def _entry(cx: Context, array: Head, indices: tuple[s.Node, ...], node: s.Node) -> Term | None:
    written = mention_of(node.factors[0] if isinstance(node, s.Product) else node)
    if written and not written.below and len(written.members) == 1 and array.mention.simple:
        cx.facts.entry_slot.learn(array.mention.name, written.members[0][0])
    if not _has_entry(cx, array, indices):
        return None  # w₀ beside a vector that counts from 1 is a number of its own
    if written and written.name.bold and len(indices) == 1:
        subjects, place = (written.shown(), array.mention.shown()), array.mention.key if cx.prose else None
        if is_matrix_name(cx, array.mention) or not cx.departs(conventions.BOLD_ENTRY, *subjects, at=place):
            return None
    defined = matching(cx, array)
    if not defined and len(indices) != 1 + is_matrix_name(cx, array.mention):
        return None
    whole = value_of(cx, array, node)
    if defined and not shape_of(whole) and _is_made_by_unknown_operator(array.mention, whole):
        return opaque(cx, node)
    if isinstance(whole, t.Named | t.Entry) and not shape_of(whole):
        return None  # taking a number for its own entry would drop the index
    if defined and (not shape_of(whole) or len(indices) != 1 + is_matrix(whole)):
        return None
    return _picked(cx, whole, array.mention.name, indices)


def _is_made_by_unknown_operator(mention: Mention, value: Term) -> bool:
    """**λ** = eig(**A**) has entries, though nothing says how many or which."""
    calls = [part for part in walk(value) if isinstance(part, t.Call | t.Var) and part.symbol.opaque]
    return bool(calls) and (mention.name.bold or any(map(shape_of, walk(value))))


def _picked(cx: Context, array: Term, name: Name, indices: Sequence[s.Node]) -> Term:
    terms = [None if index in _SLICE else read_index(cx, index) for index in indices]
    return shapes.entry(cx, array, terms, origin(cx, name))


def entry_of(cx: Context, array: Term, indices: Sequence[s.Node]) -> Term:
    """An entry of an expression."""
    if is_matrix(array) and len(indices) == 1 and len(digits := getattr(indices[0], "digits", "")) == 2:
        indices = [s.Number(digit) for digit in digits]
    return shapes.entry(cx, array, [None if index in _SLICE else read_index(cx, index) for index in indices])


def _member(cx: Context, written: Mention, node: s.Node) -> Term:
    mention = settled(cx, written)
    labels = [label for label in written.below if label not in mention.below]
    moving = [label for label in labels if not is_variable_letter(label)]
    bound = any(spot(inner) in cx.names for label in moving for inner in mentions(label))
    if bound and spot(written) not in cx.facts.label:
        return opaque(cx, node)  # x_{1:t} and the like change with what is bound
    unclear = any(not is_index(label) and not mention_of(label) for label in labels)
    others = [one for one in cx.definitions(Head(written)) if written not in fixed_members(one)]
    patterns = [index for one in others for index in one.head.mention.below]
    missed = bool(labels) and any(map(is_usual_index, patterns))
    unclear |= r"\bullet" in written.name.sub
    called = [one.head.arguments or () for one in cx.scope.definitions.get(written.name, ())]
    counted = any(len(one) == 1 and is_usual_index(one[0]) and one[0] != s.Letter("t") for one in called)
    missed |= counted and len(written.below) == 1  # a₂, beside a(n)
    missed |= _is_made_from_defined(cx, written) or _may_be_unit(cx, written)
    if unclear or missed or _is_stray(cx, written):
        cx.facts.opaque.add(mention.key)
    indices = tuple(read_index(cx, index) for index in mention.indices)
    special = _row_of_matrix(cx, mention, indices, node) or _basis_vector(cx, mention, indices)
    if (special := special or unit_impulse(cx, mention, indices)) is not None:
        return special
    symbol = symbol_for(cx, written, mention.key)
    use_members(cx, mention.key, indices)
    return in_parts(cx, symbol, indices) if written.key in cx.facts.complex else t.Var(symbol, indices)


def _is_made_from_defined(cx: Context, mention: Mention) -> bool:
    """Beside a definition of f, an f* or a Δf is some operation's result, though nothing says which."""
    name = mention.name
    if not (name.sup or INCREMENT in name.letter):
        return False
    if name in cx.facts.in_givens or name in cx.run.scope.declarations:
        return False
    starred = replace(name, sup="") if name.sup in ("*", r"\ast", r"\star") else name
    plain = replace(starred, letter=name.letter.removeprefix(f"{INCREMENT} "))
    return plain != name and plain in cx.scope.definitions


def _may_be_unit(cx: Context, mention: Mention) -> bool:
    """Id may be the identity, and **i** and ĵ the unit vectors."""
    name = mention.name
    if isinstance(name.base, s.Word):
        return name.letter in ("Id", "id")
    if name in cx.facts.in_givens or name in cx.run.scope.declarations:
        return False
    return name.letter in ("i", "j") and mention.simple and (name.bold or name.accents == ("hat",))


def _is_stray(cx: Context, mention: Mention) -> bool:
    """A plain Aᵢ beside a matrix A may be its row or its column."""
    if len(mention.below) != 1 or mention.name.bold or not is_usual_index(mention.below[0]):
        return False
    whole = replace(mention, below=())
    return is_array(cx, whole) and not is_array(cx, mention)


def _basis_vector(cx: Context, mention: Mention, indices: tuple[Term, ...]) -> Term | None:
    """By another convention, **e**ᵢ has a 1 in place i and zeros elsewhere."""
    if mention.name not in _BASIS or mention.key[1] != ("_",) or not (mention.name.bold or is_array(cx, mention)):
        return None
    if not cx.departs(conventions.BASIS_VECTOR):
        return None
    symbol = symbol_for(cx, mention, mention.key)
    length, place = dimensions(t.Var(symbol, indices))[0], shapes.index_symbol(*indices)
    shapes.use_axis(cx, indices[0], length)
    return t.Named(t.Var(symbol, indices), t.Stack(t.Over(place, t.ONE, length), t.Delta(t.Var(place), indices[0])))


def _row_of_matrix(cx: Context, mention: Mention, indices: tuple[Term, ...], node: s.Node) -> Term | None:
    """By a common convention, the vectors xᵢ are the rows or the columns of X."""
    name = mention.name
    if len(indices) != 1 or name.word or not (name.bold or is_array(cx, mention)):
        return None
    twins = [name] if name.capital else name.unbolded.arrays(2)[2:]
    matrix = next((Mention(twin) for twin in twins if (twin, ()) in cx.facts.array), None)
    if matrix is None or cx.definitions(Head(matrix)):
        return None
    for axis, convention in enumerate((conventions.ROW_OF_MATRIX, conventions.COLUMN_OF_MATRIX)):
        if cx.departs(convention, mention.shown(), matrix.shown(), at=mention.key):
            whole = value_of(cx, Head(matrix), node)
            if is_matrix(whole):
                line = shapes.entry(cx, whole, (None, indices[0]) if axis else (indices[0], None))
                vector = replace(line, direction="down") if isinstance(line, t.Stack) else line
                declared = declaration(cx, mention, "space")
                own = declared and t.Var(symbol_for(cx, mention, mention.key), indices)
                if own and not shapes.same_shape(cx, own, line) and not shapes.same_shape(cx, own, vector):
                    continue
                return t.Named(t.Var(blank_symbol(cx, *mention.key, shape_of(vector), 1), indices), vector)
    return None
