"""Sums, products and extrema, with the ranges that are written under them or that the shapes imply."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import shape, shape_of
from ...core.terms import ONE, ZERO, Symbol, Term
from ...core.tree import free_symbols
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.letters import INDEX_LETTERS
from ...notation.names import (
    Known,
    Mention,
    Name,
    is_dots,
    is_usual_index,
    items_of,
    mention_of,
    mentions,
    product,
    simple_name,
    spot,
    subscripts,
)
from ...notation.phrases import space
from ...notation.records import Head
from ...notation.rows import base_of, bound_letters, extremum
from ...notation.survey import survey
from ...record import record, replace
from ..names.definitions import matching
from ..names.opaque import opaque
from ..names.ranges import declared_range, enumerated, implied_range, lower_limit, taken_uses, upper_limit
from ..names.symbols import blank_symbol, declaration, family_of, is_array, origin, shape_for
from ..state import shapes
from ..state.closing import conjunction
from ..state.context import Context, Lint, Value
from ..state.sizes import shifted


@record
class _Index:
    """One bound letter. With no `limits`, the shapes decide."""

    letter: s.Node
    limits: Callable[[Context], tuple[Term | None, Term | None]] | None = None
    conditions: tuple[s.Node, ...] = ()
    among: s.Node | None = None
    """A set that it runs over."""
    low: s.Node | None = None
    high: s.Node | None = None


def read_big(cx: Context, operator: s.Node, body: s.Node, whole: s.Node) -> Term:
    name = extremum(operator) or getattr(base_of(operator), "name", "")
    sub, sup = (operator.sub, operator.sup) if isinstance(operator, s.Scripts) else (None, None)
    indices = _indices(cx, sub, sup) if sub else _unwritten(cx, body, sup)
    if indices is None:
        return opaque(cx, whole)
    if not indices:
        term = cx.read(body)
        return shapes.total(term, name) if shape_of(term) and name in ("sum", "prod") else opaque(cx, whole)
    if name.startswith("arg") and len(indices) > 1:
        return opaque(cx, whole)
    return _nested(cx, name, indices, body, operator)


def _unwritten(cx: Context, body: s.Node, sup: s.Node | None) -> list[_Index] | None:
    """With nothing under it, a sum runs over the one index of its body that is free."""
    letters = {
        inner.name: s.Letter(inner.name.letter)
        for mention in mentions(body)
        for index in mention.indices
        for inner in mentions(index)
        if inner.simple and inner.name.letter in INDEX_LETTERS and spot(inner) not in cx.names
    }
    return None if len(letters) > 1 else [_Index(letter, high=sup) for letter in letters.values()]


def _is_letter(node: s.Node) -> bool:
    mention = mention_of(node)
    return mention is not None and not mention.power


def _indices(cx: Context, sub: s.Node, sup: s.Node | None) -> list[_Index] | None:
    found: list[_Index] = []
    waiting: list[s.Node] = []
    for worded, conditional in _items(sub):
        item = without_all(worded)
        if not isinstance(item, s.Chain | s.Logic | s.Not):
            letters = subscripts(item) if not isinstance(item, s.Brackets) else list(items_of(item.body))
            if not all(map(_is_letter, letters)) or conditional:
                return None
            waiting += letters
            continue
        taken = {index.letter for index in found}
        new = None if conditional else _ranged(cx, item, waiting, taken, sup)
        if new is None:
            found += [_Index(letter, high=sup) for letter in waiting]
            if not found:
                return None
            found[-1] = replace(found[-1], conditions=(*found[-1].conditions, *_exclusions(item)))
        else:
            found += new
        waiting = []
    return found + [_Index(letter, high=sup) for letter in waiting]


def without_all(item: s.Node) -> s.Node:
    """A sum over "all x" is a sum over x."""
    match item:
        case s.Product((s.Word("all" | "for all" | "every" | "each") | s.Mark("forall"), *rest)):
            return product(rest)
        case s.Chain((first, *others)) if isinstance(first, s.Product):
            return replace(item, sides=(without_all(first), *others))
    return item


def _items(sub: s.Node) -> list[tuple[s.Node, bool]]:
    """What is under the operator, and whether each item comes after a "such that". `k = 1, ..., n` is one item."""
    if not isinstance(sub, s.Listing):
        return [(sub, False)]
    result: list[tuple[s.Node, bool]] = []
    conditional = False
    for item, sign in zip(sub.items, ("", *(sign.name for sign in sub.separators)), strict=True):
        last = result[-1][0] if result else None
        ranged = isinstance(last, s.Chain) and last.relations[-1].name == "=" and not isinstance(item, s.Chain)
        if ranged and isinstance(last, s.Chain) and (sign == ":" or any(map(is_dots, sub.items))):
            items = (*items_of(last.sides[-1]), item)
            values = s.Listing(items, (s.Operator(sign),) * (len(items) - 1))
            result[-1] = replace(last, sides=(*last.sides[:-1], values)), result[-1][1]
            continue
        if sign == "," and isinstance(last, s.Chain) and (longer := _also_excluding(last, item)):
            result[-1] = longer, result[-1][1]
            continue
        conditional |= sign in (":", "|")
        result += [(inner, conditional or after) for inner, after in _items(item)]
    return result


def _also_excluding(chain: s.Chain, item: s.Node) -> s.Chain | None:
    """`k ≠ i` with one more value on its right, if that is what the item after it is."""
    if [sign.name for sign in chain.relations] != ["!="] or isinstance(item, s.Chain) or item in chain.sides:
        return None
    index, excluded = chain.sides
    values = (*items_of(excluded), item)
    listed = s.Listing(values, (s.Operator(","),) * (len(values) - 1), start=excluded.start, end=item.end)
    return replace(chain, sides=(index, listed), end=item.end)


def _exclusions(item: s.Node) -> tuple[s.Node, ...]:
    """`k ≠ i, j` as `k ≠ i` and `k ≠ j`; any other condition as it is."""
    match item:
        case s.Chain((index, s.Listing(values)), (s.Operator("!="),)):
            return tuple(replace(item, sides=(index, value)) for value in values)
    return (item,)


def _ranged(
    cx: Context, item: s.Node, waiting: list[s.Node], taken: set[s.Node], sup: s.Node | None
) -> list[_Index] | None:
    """The indices that a relation under the operator introduces; None if it only restricts earlier ones."""
    if not isinstance(item, s.Chain):
        return None
    sides, signs = item.sides, [sign.name for sign in item.relations]
    first = list(items_of(sides[0].body)) if isinstance(sides[0], s.Brackets) else list(items_of(sides[0]))
    own = all(map(_is_letter, first)) and not taken & set(first) and not set(first) & set(waiting)
    if taken and (not own or any(getattr(mention_of(one), "indices", ()) for one in first)):
        return None
    # In "j = 1, i ≠ j" an i that has a value outside the sum does not run.
    if taken & set(sides[1:]) and not waiting and all(_stands_outside(cx, one) for one in first):
        return None
    letters = [*waiting, *first]
    if own and signs in (["="], ["in"]) and (signs == ["in"] or isinstance(sides[1], s.Listing | s.Product)):
        if (named := mention_of(sides[1])) and (sets := matching(cx, Head(named))):
            sides = (sides[0], sets[-1].body)
        if _enumerates(sides[1]):
            return [_Index(one, lambda inner: enumerated(inner, sides[1]) or (None, None)) for one in letters]
        if signs == ["in"]:
            return [_Index(one, among=sides[1]) for one in letters] if len(first) == 1 else None
    if own and signs == ["="]:
        return [_Index(one, low=sides[1], high=sup) for one in letters]
    if own and len(signs) == 1 and signs[0] in ("!=", "<", "<=", ">", ">=", "notin"):
        counting = getattr(first[0], "name", "") in INDEX_LETTERS
        numeric = not list(mentions(sides[1]))
        if signs[0] in (">", ">=") and numeric and not sup and counting:
            strict = signs[0] == ">"
            return [_Index(one, lambda inner: (shifted(inner.read(sides[1]), strict), None)) for one in letters]
        other = sides[1]
        name = simple_name(other)
        if name and name.letter in ("i", "j", "k", "l") and other not in taken and not _stands_outside(cx, other):
            letters.append(other)  # in a sum over i ≠ j both run
        indices = [_Index(one, high=sup) for one in letters]
        return [*indices[:-1], replace(indices[-1], conditions=_exclusions(item))]
    middle = [one for side in sides[1:-1] for one in items_of(side)]
    if middle and set(signs) <= {"<", "<="} and all(map(_is_letter, middle)):
        if len(middle) == 1 and getattr(middle[0], "name", "") not in (*INDEX_LETTERS, *"abcdrs"):
            return [_Index(middle[0], conditions=(item,))]
        return _increasing(sides, signs)
    return None


def _stands_outside(cx: Context, letter: s.Node) -> bool:
    name = simple_name(letter)
    return name is not None and (spot(Mention(name)) in cx.names or name in cx.facts.free_index)


def _enumerates(node: s.Node) -> bool:
    inner = node.body if isinstance(node, s.Brackets) and node.left == "{" else node
    if isinstance(inner, s.Listing) and [sign.name for sign in inner.separators] == [":"]:
        return not isinstance(inner.items[1], s.Chain)
    if any(map(is_dots, inner.factors if isinstance(inner, s.Product) else items_of(inner))):
        return True
    found = space(node)
    whole = found and not found[1] and isinstance(found[0], s.Scripts) and getattr(found[0].base, "name", "") in "NZ"
    return bool(whole) or (isinstance(node, s.Brackets) and node.left == "[" and not isinstance(node.body, s.Listing))


def _increasing(sides: Sequence[s.Node], signs: Sequence[str]) -> list[_Index]:
    """1 ≤ i < j ≤ n: each letter runs from the one before it to the end."""

    def limits(place: int) -> Callable[[Context], tuple[Term | None, Term | None]]:
        def read(cx: Context) -> tuple[Term | None, Term | None]:
            low, high = lower_limit(cx, items_of(sides[place - 1])[-1]), upper_limit(cx, sides[-1])
            return low and shifted(low, signs[place - 1] == "<"), high and shifted(high, -(signs[-1] == "<"))

        return read

    return [_Index(one, limits(place)) for place in range(1, len(sides) - 1) for one in items_of(sides[place])]


def _nested(cx: Context, operator: str, indices: Sequence[_Index], body: s.Node, node: s.Node) -> Term:
    if not indices:
        return cx.read(body)
    index, rest = indices[0], indices[1:]
    mention = mention_of(index.letter)
    assert mention is not None
    if operator not in ("sum", "prod") and _is_continuous(cx, index, mention):
        return _optimum(cx, operator, index, mention, lambda inner: _nested(inner, operator, rest, body, node))
    among = index.among
    if (
        isinstance(among, s.Brackets)
        and among.left == "{"
        and not any(isinstance(i, s.Chain) for i in items_of(among.body))
    ):
        return _listed(cx, operator, index, mention, lambda inner: _nested(inner, operator, rest, body, node))
    if mention.name.bold:
        points = _points(cx, operator, index, mention, lambda inner: _nested(inner, operator, rest, body, node))
        return points or opaque(cx, s.Product((node, body), (s.Operator(""),), start=node.start, end=body.end))
    low = lower_limit(cx, index.low) if index.low else None
    high = upper_limit(cx, index.high) if index.high else None
    explicit = index.limits is not None or (index.low is not None and index.high is not None)
    if index.limits:
        low, high = index.limits(cx)
    name = mention.frozen().name
    inner, symbol = cx.introduce(mention, replace(blank_symbol(cx, name, (), (), 0), domain="integer"))
    cx.run.ranges.pop(symbol, None)
    if explicit or high is not None:
        cx.run.ranges[symbol] = (low if explicit else ONE, high)
    start = len(cx.run.uses)
    term = _nested(inner, operator, rest, body, node)
    tests = [inner.condition(condition) for condition in index.conditions]
    tests += [membership(inner, t.Var(symbol), among)] if among else []
    if explicit:
        taken_uses(cx, symbol, start)
    elif high is not None:
        low = next((use.low for use in taken_uses(cx, symbol, start) if use.high), ONE)
    else:
        axes = any(use.symbol == symbol and use.high for use in cx.run.uses[start:])
        if not axes and not declared_range(cx, index.letter):
            if operator not in ("sum", "prod"):
                cx.facts.real_extremum.add(cx.place(index.letter))
            cx.facts.unknown_range.add(spot(mention))
        first, high = implied_range(cx, symbol, start, node, index.letter)
        low = low or first
    where = conjunction(tests) if tests else None
    if operator == "sum" and symbol not in free_symbols(term) and not tests and not cx.path and list(mentions(body)):
        message = f"the sum over ${spell(index.letter)}$ never uses its index"
        # A sum over the nᵢ members of group i may well have a body that is the same for all of them.
        grouped = index.high is not None and any(one.indices for one in mentions(index.high))
        if _lacks_index(cx, body) and mention.name not in survey(body).names and not grouped:
            cx.run.lints[Lint("unused-index", message, node.start, body.end)] = None
    if operator.startswith("arg") and shape_of(term):
        raise shapes.clash(cx, "only numbers can be compared", term)
    return t.Big(operator, t.Over(symbol, low, high, where), term)  # type: ignore[arg-type]


def _lacks_index(cx: Context, body: s.Node) -> bool:
    """Summing a constant is an ordinary step. It is suspect with another free index, or a bare x beside an xᵢ."""
    inner = {name for node in s.walk(body) if isinstance(base_of(node), s.Mark) for name in bound_letters(node)}
    indices = [index for one in mentions(body) for index in one.indices if is_usual_index(index)]
    if any(not inner & set(survey(index).names) for index in indices):
        return True
    arguments = {mention_of(part.body) for part in s.walk(body) if isinstance(part, s.Brackets)}
    bare = [one.name for one in mentions(body) if not one.indices and one not in arguments]
    return any(
        (name, ("_",)) in cx.facts.family or (name.letter, ("^()",)) in cx.facts.general_member
        for name in (Name("x"), Name("y"))
        if name in bare
    )


def _points(
    cx: Context, operator: str, index: _Index, mention: Mention, read: Callable[[Context], Term]
) -> Term | None:
    """Over the arrays of a set that is not known. They can be numbered, and the sum is still linear."""
    where = [node for node in (index.among, *index.conditions, index.low, index.high) if node]
    moving = any(spot(one) in cx.names for node in where for one in mentions(node)) or mention.indices
    if operator not in ("sum", "prod") or moving or index.limits or spot(mention) in cx.names:
        return None
    label = ", ".join(map(spell, where))
    members = replace(variable(cx, mention, index.among), family=family_of(1), slots=("^()",), sub=label, opaque=True)
    cx.run.variables.append(members)
    count = Symbol("N", domain="size", sub=", ".join(filter(None, (mention.shown(), label))), opaque=True)
    place = Symbol("r", domain="integer", tag=len(cx.bound) + 1)
    inner = replace(cx, bound=(*cx.bound, place)).binding(mention, Value(t.Var(members, (t.Var(place),)), False))
    return t.Big("sum" if operator == "sum" else "prod", t.Over(place, ONE, t.Var(count)), read(inner))


def _is_continuous(cx: Context, index: _Index, mention: Mention) -> bool:
    """max over x is over the reals, unless x turns out to be an index."""
    if index.low or index.high or index.limits:
        return False
    if index.among is not None:
        found = space(index.among)
        return mention.name.bold or bool(found and getattr(found[0], "left", "") != "{")
    if declaration(cx, mention, "integer") and not mention.name.bold:
        return False
    return bool(
        mention.name.bold
        or declaration(cx, mention, "space")
        or mention.name.letter.startswith("\\")
        or mention.indices
        or is_array(cx, mention)
        or cx.place(index.letter) in cx.facts.real_extremum
    )


def _optimum(cx: Context, operator: str, index: _Index, mention: Mention, read: Callable[[Context], Term]) -> Term:
    inner, symbol = cx.introduce(mention, variable(cx, mention, index.among))
    term = read(inner)
    conditions = list(index.conditions)
    if index.among is not None:
        conditions.append(s.Chain((index.letter, index.among), (s.Operator("in"),)))
    tests = [test for condition in conditions if (test := inner.condition(condition)) != t.TRUE]
    if shape_of(term):
        raise shapes.clash(cx, "only numbers can be compared", term)
    return t.Optimum(operator, symbol, term, conjunction(tests) if tests else None)  # type: ignore[arg-type]


def variable(cx: Context, mention: Mention, among: s.Node | None = None) -> Symbol:
    """A real variable to bind, with the shape that its name has."""
    cx.facts.continuous.add(mention.key)
    frozen = mention.frozen()
    found = space(among) if among else None
    if found and found[1]:
        sizes = [upper_limit(cx, size) or ONE for size in found[1][:2]]
        value = shape(*sizes)
    else:
        value = shape_for(cx, mention, frozen.key, ())
    name = frozen.name if not frozen.members else replace(frozen.name, sup=f"({spell(frozen.members[0][1])})")
    symbol = blank_symbol(cx, name, (), value, 0)
    if value and (first := origin(cx, mention.name)) is not None:
        cx.run.origins[symbol] = first
    return symbol


def _listed(cx: Context, operator: str, index: _Index, mention: Mention, read: Callable[[Context], Term]) -> Term:
    """Over a few values, written out."""
    assert isinstance(index.among, s.Brackets)
    values = [cx.read(item) for item in items_of(index.among.body)]
    if index.conditions or operator.startswith("arg"):
        symbol = variable(cx, mention)
        inner, symbol = cx.introduce(mention, symbol)
        tests = (t.OneOf(t.Var(symbol), tuple(values)), *map(inner.condition, index.conditions))
        if operator in ("sum", "prod"):
            raise cx.error("a sum over listed values cannot have a condition too", index.among, "unsupported")
        return t.Optimum(operator, symbol, read(inner), t.And(tests))  # type: ignore[arg-type]
    terms = shapes.conform(
        cx, [read(cx.binding(mention, Value(value, parameter=False))) for value in values], "these differ in shape"
    )
    if len(terms) == 1:
        return terms[0]
    return (
        t.Add(tuple(terms))
        if operator == "sum"
        else t.Mul(tuple(terms))
        if operator == "prod"
        else apply(operator, *terms)
    )


def membership(cx: Context, index: Term, among: s.Node) -> Term:
    """That an index lies in an unknown set: any choice of signs for a family picks any subset."""
    if isinstance(among, s.Sum) and [sign.name for sign in among.signs] == ["", "setminus"]:
        whole, without = (cx.condition(s.Chain((Known(index), part), (s.Operator("in"),))) for part in among.terms)
        return t.And((whole, t.Not(without)))
    mention = mention_of(among)
    bound = any(spot(one) in cx.names for one in mentions(among))
    defined = mention is not None and matching(cx, Head(mention))
    if mention is None or bound or defined or cx.prose:
        return t.Rel(">", opaque(cx, s.Brackets("[", s.Chain((Known(index), among), (s.Operator("in"),)), "]")), ZERO)
    cx.facts.index_set.add(spot(mention))
    size = cx.run.sizes.unknown((spot(mention), "universe"))
    shapes.use(cx, index, ONE, size, soft=True)
    template = rf"\mathbb{{1}}[#1 \in {spell(among)}]"
    symbol = Symbol(template, family=family_of(1), template=template)
    return t.Rel(">", t.Var(symbol, (index,)), ZERO)
