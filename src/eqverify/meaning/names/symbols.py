"""The symbol that a name with no definition stands for: its shape, its domain and its family."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from ...core import terms as t
from ...core.shapes import shape
from ...core.terms import Shape, Slot, Symbol
from ...core.tree import sizes_of
from ...latex import syntax as s
from ...notation.chance import stem_of
from ...notation.names import Key, Mention, Name, is_usual_index, literal_of, offset_of
from ...notation.records import Declaration
from ...record import replace
from ..state import conventions
from ..state.context import Clash, Context, Value
from ..state.sizes import Firmness, shifted
from .indices import is_variable_letter, read_size


def declaration(cx: Context, mention: Mention, *kinds: str) -> Declaration | None:
    """The latest declaration of this very spelling, or else of the family that it may belong to."""
    declared = cx.run.scope.declarations.get(mention.name)
    if not declared:
        return None
    own = [one for one in reversed(declared) if one.kind in kinds and one.mention.key == mention.key]
    if not own:
        return None
    if own[0].mention.indices == mention.indices:
        return own[0]
    exact = (one for one in own if one.mention.indices == mention.indices)
    general = (one for one in own if _is_general(cx, one.mention))
    return next(exact, None) or next(general, None)


def _is_general(cx: Context, mention: Mention) -> bool:
    if any(map(is_usual_index, mention.indices)) or any(literal_of(index) is None for _, index in mention.members):
        return True
    slots = tuple(slot for slot, _ in mention.members)
    return bool(mention.key in cx.facts.family or (mention.name.letter, slots) in cx.facts.general_member)


def is_declared(cx: Context, mention: Mention) -> bool:
    """Whether a given says what kind of thing a name is."""
    kinds = "space", "integer", "dual", "vector", "matrix", "square", "function", "depends"
    return bool(declaration(cx, mention, *kinds)) or mention.name in cx.facts.scalar


def is_array(cx: Context, mention: Mention) -> bool:
    """Whether a name is known to be a vector or a matrix, by its use or a declaration."""
    if mention.name not in cx.run.scope.declarations:
        return mention.key in cx.facts.array
    if found := declaration(cx, mention, "space", "function"):
        return bool(found.sizes) or (found.kind == "function" and mention.name.bold)
    return bool(declaration(cx, mention, "vector", "matrix", "square") or mention.key in cx.facts.array)


def is_matrix_name(cx: Context, mention: Mention) -> bool:
    if (found := declaration(cx, mention, "space", "function")) and found.sizes:
        return len(found.sizes) > 1 and s.Number("1") not in found.sizes
    if found := declaration(cx, mention, "vector", "matrix", "square"):
        return found.kind != "vector"
    physical = mention.name.font == "vec" or (mention.name.bold and cx.facts.has_cross_product)
    if physical and mention.name.capital and cx.departs(conventions.CAPITAL_VECTOR):
        return False
    return mention.name.hint.endswith("matrix") or mention.name.capital or mention.key in cx.facts.matrix


def origin(cx: Context, name: Name) -> int | None:
    """The index of an array's first entry, if that is declared."""
    found = cx.run.declared(name, "origin") or cx.run.declared(name.unbolded, "origin")
    return found[-1].value if found else None


@lru_cache(maxsize=16)
def family_of(count: int) -> tuple[t.Over, ...]:
    letters = [*"ijkl", *(f"i_{place}" for place in range(5, count + 1))][:count]
    return tuple(t.Over(Symbol(letter, domain="integer"), None, None) for letter in letters)


def declared_shape(cx: Context, found: Declaration, sizes: Sequence[s.Node], family: Sequence[t.Over] = ()) -> Shape:
    if len(sizes) == len(family) + 2 and not found.mention.indices:
        sizes = sizes[-2:]
    if len(sizes) > 2:
        message = "an array of more than two axes is read only by its entries or its matrices; give it indices"
        raise cx.outermost(found.source).error(message, sizes[2], "unsupported")
    inner = replace(cx.outermost(found.source), bound=tuple(over.symbol for over in family))
    for pattern, over in zip(found.mention.indices, family, strict=False):
        if letter := offset_of(pattern):
            inner = inner.binding(Mention(letter[0]), Value(shifted(t.Var(over.symbol), -letter[1]), parameter=False))
    if found in cx.run.being_sized:
        raise inner.error("this size depends on the array that has it", sizes[0], "circular")
    cx.run.being_sized.add(found)
    try:
        lengths = [read_size(inner, size, dimension=True) for size in sizes]
    finally:
        cx.run.being_sized.remove(found)
    return shape(*lengths) if lengths else ()


def shape_for(cx: Context, written: Mention, key: Key, family: Sequence[t.Over]) -> Shape:
    """The declared shape, or the most general one that the name's form allows."""
    found = declaration(cx, written, "space", "function")
    if found and (found.sizes or not (found.kind == "function" and written.name.bold)):
        with cx.run.uses_apart():
            return declared_shape(cx, found, found.sizes, family)
    if not written.name.bold and (not is_array(cx, written) or key in cx.facts.size):
        return ()
    if not is_matrix_name(cx, written) or _is_observation(cx, written):
        return shape(cx.run.sizes.unknown((key, "rows")))
    rows = cx.run.sizes.unknown((key, "rows"), Firmness.MATRIX)
    if declaration(cx, written, "square"):
        return _not_a_number(cx, written, shape(rows, rows))
    firmness = Firmness.FREE if written.name.hint.endswith("vector") else Firmness.MATRIX
    return _not_a_number(cx, written, shape(rows, cx.run.sizes.unknown((key, "columns"), firmness)))


def _is_observation(cx: Context, written: Mention) -> bool:
    """In statistics the Xᵢ of Xᵢᵀβ is one observation, a column."""
    sampled = (
        written.name.letter in ("X", "Y", "Z") and len(written.indices) == 1 and is_usual_index(written.indices[0])
    )
    regression = cx.prose or any(Name(r"\beta", font) in cx.facts.mentioned for font in ("", "bold"))
    possible = sampled and regression and not declaration(cx, written, "matrix", "square")
    return possible and cx.departs(conventions.OBSERVATION)


def _not_a_number(cx: Context, written: Mention, value: Shape) -> Shape:
    """An undeclared matrix may turn out to be a row or a column. As a number it would commute with everything."""
    if not value:
        raise Clash(f"${written.shown()}$ is an array, and stands where a number is needed", certain=not cx.prose)
    return value


def blank_symbol(cx: Context, name: Name, slots: tuple[Slot, ...], value: Shape, members: int) -> Symbol:
    """A symbol that is spelt as the name first was."""
    first = cx.run.spellings.setdefault(name.unlabelled, name.unlabelled)
    entry = first.written[1] if value and not first.word else ""
    if entry and not slots and (slot := cx.facts.entry_slot.get(name)):
        entry += "^{[#1]}" if slot == "^[]" else slot[0] + "{(#1)}"
    return Symbol(first.written[0], value, "real", family_of(members), None, slots, name.sub, name.sup, entry)


def has_varying_sizes(cx: Context) -> bool:
    """Whether some family's members differ in size. A recurrence over them can only be read step by step."""
    return any(size.family for symbol in cx.run.symbols.values() for size in sizes_of(symbol))


def symbol_for(cx: Context, written: Mention, key: Key) -> Symbol:
    """`written` is the name as it stands; `key` has those of its subscripts that are no indices in the name."""
    run = cx.run
    if key in run.symbols:
        return run.symbols[key]
    name, slots = key
    if name.bold:
        cx.facts.array.add(written.key)
    family = family_of(len(slots))
    symbol = blank_symbol(cx, name, slots, shape_for(cx, _representative(cx, written, slots), key, family), len(slots))
    # A variable is random only in that means run over its values.
    random = is_random(cx, written, key) and (key in cx.facts.lawful or stem_of(name) not in cx.facts.chance_variable)
    domain = _domain(cx, written, key)
    opaque = (
        bool(declaration(cx, written, "opaque") or key in cx.facts.opaque)
        or _is_rate(cx, written)
        or (cx.prose and (random or _is_doubtful(cx, written, symbol)))
    )
    if domain != "real" or random or opaque:
        symbol = replace(symbol, domain=domain, random=random, opaque=opaque)
    run.symbols[key], run.keys[symbol], run.written[symbol] = symbol, key, written
    if symbol.shape:
        first = origin(cx, written.name)
        run.origins[symbol] = 1 if first is None else first
    return symbol


def is_random(cx: Context, written: Mention, key: Key) -> bool:
    if declaration(cx, written, "random") or key[0].hint.startswith("random"):
        return True
    return not declaration(cx, written, "constant") and key in cx.facts.random


def _representative(cx: Context, written: Mention, slots: tuple[Slot, ...]) -> Mention:
    """All members of a family have the shape that is declared for the general one."""
    general = [
        one.mention
        for one in cx.run.scope.declarations.get(written.name, ())
        if one.kind == "space" and one.mention.key == written.key and any(map(is_usual_index, one.mention.indices))
    ]
    return general[-1] if general and len(slots) == len(written.indices) and slots else written


def _domain(cx: Context, written: Mention, key: Key) -> t.Domain:
    if declaration(cx, written, "dual"):
        return "dual"
    whole = declaration(cx, written, "integer")
    if key in cx.facts.dimension or (key in cx.facts.size and not whole):
        return "size"
    return "integer" if whole or key in cx.facts.integer else "real"


def _is_rate(cx: Context, written: Mention) -> bool:
    """y′ and ẏ beside a derivative by another letter, and ẏ or yₓ beside a definition of y, may be derivatives."""
    name = written.name
    dotted = name.accents in (("dot",), ("ddot",))
    if dotted or (len(written.below) == 1 and is_variable_letter(written.below[0])):
        definitions = cx.scope.definitions.get(replace(name, accents=()) if dotted else name, ())
        if any(dotted or written.below[0] in s.walk(one.body) for one in definitions if not one.head.mention.indices):
            return True
    if not (name.primes or {"dot", "ddot"} & set(name.accents)) or declaration(cx, written, "space"):
        return False
    base = replace(name, primes=0, accents=()), written.key[1]
    return bool(cx.facts.differentiates) and base not in cx.facts.continuous and written.key not in cx.facts.continuous


def _is_doubtful(cx: Context, written: Mention, symbol: Symbol) -> bool:
    """Names that a text usually ties to others without a formula: y′, ẋ, a plain w beside a bold one."""
    name = written.name
    if declaration(cx, written, "space"):
        return False
    if name.primes or {"dot", "ddot"} & set(name.accents) or name.font in ("cal", "bb", "scr", "frak"):
        return True
    if not name.bold and not symbol.shape:
        return any((twin, written.key[1]) in cx.facts.array for twin in name.arrays(1))
    return bool(written.indices) and any((twin, ()) in cx.facts.array for twin in name.unbolded.arrays(2))
