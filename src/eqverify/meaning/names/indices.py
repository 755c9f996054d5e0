"""Indices and sizes: which subscripts are indices, and what their letters become."""

from __future__ import annotations

from collections.abc import Sequence

from ...core import terms as t
from ...core.shapes import shape_of
from ...core.terms import Term
from ...core.tree import children
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.letters import INDEX_LETTERS, QUANTITY_LETTERS, SIZE_LETTERS
from ...notation.names import (
    Key,
    Known,
    Mention,
    Name,
    is_index,
    is_usual_index,
    literal_of,
    mention_of,
    mentions,
    simple_name,
    spot,
    unbracketed,
)
from ...notation.records import Head
from ...record import replace
from ..state.context import Context, Value
from ..state.facts import Marks
from ..state.shapes import is_fixed, span_of, use

_WHOLE_LETTERS = frozenset({*INDEX_LETTERS, *SIZE_LETTERS, "T"})


def _polynomial_symbols(term: Term) -> list[t.Symbol]:
    """The symbols of a sum of products. Those under anything else, as in ⌊r/2⌋, need not be whole."""
    if isinstance(term, t.Var):
        return [term.symbol]
    if isinstance(term, t.Add | t.Mul | t.Neg | t.Named):
        return [symbol for part in children(term) for symbol in _polynomial_symbols(part)]
    return []


def _learn(cx: Context, term: Term, *kinds: Marks[Key]) -> None:
    for symbol in _polynomial_symbols(term):
        if symbol not in cx.bound and (key := cx.run.key_of(symbol)):
            for kind in (kind for kind in kinds if kind is not cx.facts.index or not symbol.sub):
                kind.add(key)


def _plain_letters(cx: Context, node: s.Node) -> list[Key]:
    """The letters of a sum such as n + 1 that can only be read as symbols of their own."""
    if isinstance(node, s.Sum):
        return [key for term in node.terms for key in _plain_letters(cx, term)]
    mention = mention_of(node)
    if mention is None or not (mention.simple and mention.name.bare) or mention.name.word or cx.varying:
        return []
    name, scope = mention.name, cx.run.scope
    known = name in cx.scope.definitions or name in scope.equations or name in scope.declarations
    bound = spot(mention) in cx.names or mention.key in cx.names
    return [] if known or bound or name.letter not in _WHOLE_LETTERS else [mention.key]


def _scalar(cx: Context, node: s.Node, what: str, *kinds: Marks[Key]) -> Term:
    """Its symbols are of these kinds. What can be learnt before they are made spares a pass."""
    for key in _plain_letters(cx, node):
        for kind in kinds:
            kind.add(key)
    for mention in mentions(node):
        if mention.simple:
            cx.facts.variable.add(mention.name)
    term = cx.read(unbracketed(node))
    if shape_of(term):
        raise cx.error(f"{what} must be a number, not an array", node)
    _learn(cx, term, *kinds)
    return term


def read_index(cx: Context, node: s.Node) -> Term:
    term = _scalar(cx, node, "an index", cx.facts.integer, cx.facts.index)
    if (name := simple_name(node)) and cx.source == cx.run.source and spot(Mention(name)) not in cx.names:
        cx.facts.free_index.add(name)
    return term


def read_whole(cx: Context, node: s.Node, *, natural: bool = False) -> Term:
    """A lower limit, or if `natural` what stands under a factorial."""
    return _scalar(cx, node, "a limit", cx.facts.integer, *[cx.facts.natural] * natural)


def read_size(cx: Context, node: s.Node, *, dimension: bool = False) -> Term:
    """An upper limit or a dimension. Its letters are positive integers, and a given `n = 3` fixes it."""
    for mention in mentions(node):
        letters = [simple_name(index) for index in mention.below]
        loose = [name for name in letters if name and spot(Mention(name)) not in cx.names]
        if loose and (dimension or not any(name.letter in "ijklt" for name in loose)):
            cx.facts.label.add(spot(mention.plain))  # d_k is one size, not a family of them
        if spot(mention) not in cx.names:
            cx.facts.written_as_size.add(spot(mention))
    return _scalar(cx, node, "a size", cx.facts.size, *[cx.facts.dimension] * dimension)


def is_variable_letter(node: s.Node) -> bool:
    """The x of μₓ names a quantity; it picks no member, whatever value x has."""
    name = simple_name(node)
    return name is not None and name.bare and name.letter in QUANTITY_LETTERS


def is_bound_index(cx: Context, node: s.Node) -> bool:
    if isinstance(node, Known):
        return True
    bindings = [cx.names.get(spot(mention)) for mention in mentions(node)]
    if is_variable_letter(node) and isinstance(bindings[0], Value) and isinstance(bindings[0].term, t.Num):
        return not bindings[0].parameter
    terms = [binding.term for binding in bindings if isinstance(binding, Value) and binding.term is not None]
    return any(all(symbol.domain != "real" for symbol in _polynomial_symbols(term)) for term in terms)


def is_surely_index(cx: Context, node: s.Node) -> bool:
    if not is_index(node) and not is_bound_index(cx, node):
        return False
    if literal_of(node) is not None:
        return False
    mention = mention_of(node)
    if mention is None or is_bound_index(cx, node):
        return True
    if mention.indices:
        return any(is_bound_index(cx, index) or is_usual_index(index) for index in mention.indices)
    key = mention.key
    if key in cx.facts.continuous or key in cx.facts.array or spot(mention) in cx.names:
        return False
    usual = mention.name.letter in INDEX_LETTERS
    return usual or bool(cx.run.declared(mention.name, "integer")) or key in cx.facts.index


def may_be_index(cx: Context, node: s.Node) -> bool:
    """Whether a subscript is an index if the name that it stands on is known to take one."""
    if literal_of(node) is not None or is_surely_index(cx, node):
        return True
    mention = mention_of(node)
    if mention is None or not is_index(node):
        return False
    if mention.key in cx.facts.size or mention.key in cx.facts.integer:
        return True
    taken = mention.key in cx.facts.stands_alone or mention.key in cx.facts.array or mention.key in cx.facts.continuous
    label = mention.name.letter == "y" and Name("y", "bold") not in cx.facts.mentioned  # the y of p_y is a class
    return not taken and (label or mention.name.letter not in QUANTITY_LETTERS) and spot(mention) not in cx.names


def settled(cx: Context, mention: Mention) -> Mention:
    """The mention with the scripts that are no indices moved into its name."""
    return _numbered(cx, mention, _settled_below(cx, mention))


def _numbered(cx: Context, written: Mention, mention: Mention) -> Mention:
    """W⁽¹⁾ and W⁽²⁾ are two names, each with a shape of its own, unless there is a W⁽ˡ⁾."""
    if not written.members:
        return mention
    slots = tuple(slot for slot, _ in written.members)
    if any(literal_of(index) is None for _, index in written.members):
        cx.facts.general_member.add((written.name.letter, slots))
        return mention
    known = [one.mention for one in cx.run.scope.declarations.get(written.name, ())]
    known += [one.head.mention for one in cx.definitions(Head(written))]
    general = any(literal_of(index) is None for one in known for _, index in one.members)
    if general or len(slots) > 1 or mention.name.sup or (written.name.letter, slots) in cx.facts.general_member:
        return mention
    text = ("[%s]" if slots == ("^[]",) else "(%s)") % spell(written.members[0][1])
    name = mention.name.labelled(text) if slots == ("_()",) else replace(mention.name, sup=text)
    return replace(mention, name=name, members=())


def _settled_below(cx: Context, mention: Mention) -> Mention:
    below, run = mention.below, cx.run
    if not below:
        return mention
    own = [one for one in run.scope.declarations.get(mention.name, ()) if one.mention.key == mention.key]
    if spot(mention) in cx.facts.label or any(one.kind == "name" and one.mention.below == below for one in own):
        return mention.frozen()
    fitting = [may_be_index(cx, node) for node in below]
    if all(fitting):
        if any(is_surely_index(cx, node) for node in below):
            cx.facts.family.add(mention.key)
            return mention
        general = any(any(map(is_usual_index, one.mention.below)) for one in own if one.kind != "name")
        special = any(one.mention.below == below for one in own) and not all(literal_of(n) is not None for n in below)
        return mention if (general or mention.key in cx.facts.family) and not special else mention.frozen()
    if not any(is_bound_index(cx, node) for node in below):
        return mention.frozen()
    name = mention.name
    places = any(isinstance(node, s.Mark) for node in below)  # yᵢ• is not y•ᵢ
    for node, fits in zip(below, fitting, strict=True):
        name = name.labelled(spell(node)) if not fits else name.labelled(r"\circ") if places else name
    return replace(mention, name=name, below=tuple(node for node, fits in zip(below, fitting, strict=True) if fits))


def use_members(cx: Context, key: Key, indices: Sequence[Term]) -> None:
    """A sequence has no size, but the sums over it suggest one: that of an index which nothing else limits."""
    for axis, index in enumerate(indices):
        last = cx.run.sizes.extent((key, "extent", axis))
        span = span_of(cx, index)
        if span and span[0] == t.ZERO:
            cx.facts.counts_from_zero.add((key, axis))
        if span and span[1] is not None and is_fixed(span[1]):
            cx.run.default_sizes.append((last, span[1]))
        use(cx, index, t.ZERO if (key, axis) in cx.facts.counts_from_zero else t.ONE, last, soft=True)
        use(cx, index, t.ZERO, None, soft=True)
