"""Variables: which one a letter in a density names, at which value, and what it takes to run over all its values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.printing import to_latex
from ....core.terms import ONE, ZERO, Symbol, Term
from ....core.tree import bare, free_symbols, fresh, reference, rewrite
from ....latex import syntax as s
from ....notation.chance import Variable, distance, stem_of, with_index
from ....notation.letters import INDEX_LETTERS, RANDOM_CAPITALS, SIZE_LETTERS
from ....notation.names import Known, Mention, Name, literal_of, mention_of, mentions, offset_of, spot
from ....notation.records import Head
from ...names.indices import may_be_index, read_index, read_size, use_members
from ...names.opaque import opaque
from ...names.symbols import symbol_for
from ...state import conventions, shapes
from ...state.context import Context, Members, Value
from ...state.sizes import gap, shifted
from ..binders import variable as real_variable
from .distributions import make_vague


class Unmodelled(Exception):
    """The notation has no sound model, and so stays opaque."""


def modelled(cx: Context, node: s.Node, read: Callable[..., Term | None], *arguments: object) -> Term | None:
    """What `read` makes of the arguments; or the node as an atom, if it has no model."""
    try:
        return read(cx, *arguments)
    except Unmodelled:
        return opaque(cx, node)


def notice(cx: Context, family: Name, variables: Sequence[Variable]) -> None:
    """Learn what the variables of one density show of each other."""
    facts = cx.facts
    if variables[1:] or any(one.last or one.is_set or one.mention.indices for one in variables):
        facts.joint.add(family)
    for place, one in enumerate(variables):
        facts.stems.add(family, one.stem)
        facts.chance_variable.add(one.stem)
        facts.variable.add(one.mention.name)
        if one.stem in facts.vague_variable:
            make_vague(cx, family)
        facts.spellings.add((family, one.stem), replace(one, value=s.Blank()))
        if one.last or any(other.stem == one.stem for other in variables[:place]):
            facts.told_apart.add(family)
        if one.last:
            facts.family.add(one.mention.key)
        if one.is_set:
            facts.has_values.add(one.stem)
            if not mention_of(one.value) and any(stem_of(v.name) in facts.chance_variable for v in mentions(one.value)):
                make_vague(cx, family)  # as in a change of variables, which ties them in a way that is not stated
            if (value := mention_of(one.value)) and stem_of(value.name) != one.stem:
                facts.value_of.learn(value.name, one.stem)
            elif (literal := literal_of(one.value)) is not None:
                facts.literal_values.add(one.stem, literal)


def is_one_variable(cx: Context, family: Name, stem: str) -> bool:
    """Whether xᵢ, y_w and x̃ are values of x and y. They cannot be if two of them stand in one density."""
    if family in cx.facts.told_apart:
        return False
    if cx.facts.lists_values:
        return True
    written = [one.mention for one in cx.facts.spellings.of((family, stem))]
    spellings = {(one.name.accents, one.name.sub, one.name.sup, one.indices) for one in written}
    apart = all(map(_is_random_capital, written)) and stem not in cx.facts.identical
    return len(spellings) > 1 and not apart and cx.departs(conventions.ONE_VARIABLE)


def _is_random_capital(mention: Mention) -> bool:
    """X₁ and X₂ are two variables, and no two values of one."""
    return mention.name.letter in RANDOM_CAPITALS and not mention.name.bold


def outcomes(cx: Context, family: Name, variables: Iterable[Variable]) -> tuple[c.Outcome, ...]:
    return tuple(found for one in variables for found in (_run(cx, one) if one.last else [_single(cx, family, one)]))


def named(cx: Context, mention: Mention, *, apart: bool = True) -> tuple[str, tuple[Term, ...]]:
    """A variable's name and indices. Unless it is told `apart` from x, an x′ is another value of x."""
    if not all(may_be_index(cx, index) for index in mention.below):
        mention = mention.frozen()
    name = mention.name if apart else replace(mention.name, primes=0)
    stem = stem_of(name)
    plain = replace(name, letter=stem, font="", base=s.Letter(stem)) if not name.bold and not name.font else name
    return plain.shown(), tuple(read_index(cx, index) for index in mention.indices)


def _common_stem(cx: Context, family: Name) -> str | None:
    """That of the one variable, if p(x) and p(y) are one function, which they may be if p is never a joint density."""
    stems = cx.facts.stems.of(family)
    if len(stems) < 2 or family in cx.facts.joint:
        return None
    capitals = all(_is_random_capital(one.mention) for stem in stems for one in cx.facts.spellings.of((family, stem)))
    return stems[0] if not capitals and cx.departs(conventions.ONE_LAW, family.shown(), at=family) else None


def _single(cx: Context, family: Name, variable: Variable) -> c.Outcome:
    stem, mention = variable.stem, variable.mention
    if common := _common_stem(cx, family):
        return c.Outcome(common, common, (), cx.read(variable.value))
    if is_one_variable(cx, family, stem):
        name, indices = stem, tuple[Term, ...]()
    else:
        name, indices = named(cx, mention, apart=family in cx.facts.told_apart)
    value = cx.read(variable.value)
    spelling = replace(mention.name, sub="").shown() if variable.is_set or isinstance(value, t.Num) else ""
    _notice_range(cx, stem, value)
    return c.Outcome(stem, name, indices, value, None, spelling and (spelling if indices else mention.shown()))


def _notice_range(cx: Context, stem: str, value: Term) -> None:
    """State the values that the variable takes, as far as the sums over them show."""
    facts, implied = cx.facts, cx.run.implied
    symbol = value.symbol if isinstance(value, t.Var) and not value.indices else None
    if symbol in cx.bound and symbol and symbol.domain == "integer":
        limits = cx.run.ranges.get(symbol)
        if limits is None:
            facts.counted.learn(stem, (ONE, cx.run.sizes.unknown((stem, "values"))))
        elif limits[0] and limits[1] and shapes.is_fixed(limits[1]) and not facts.counted.get(stem):
            whole = cx.departs(conventions.ALL_VALUES, stem, at=stem, lasting=True)
            if whole:
                facts.counted.learn(stem, (limits[0], limits[1]))
    if ends := facts.counted.get(stem):
        low, high = ends[0], cx.run.sizes.resolve(ends[1])
        implied[c.Values(stem, (), low, high)] = None
        cx.run.needed.append(high)
        if symbol and (key := cx.run.key_of(symbol)) and key[0].letter in INDEX_LETTERS:
            facts.integer.add(key)
            facts.index.add(key)
        shapes.use(cx, value, low, high)
        return
    literals = sorted(facts.literal_values.of(stem))
    if isinstance(value, t.Num) and symbol is None and value.value.denominator == 1:
        facts.literal_values.add(stem, int(value.value))
    if not literals[1:] or (stem in facts.listed and stem not in facts.numbered):
        return
    if stem in facts.numbered or cx.departs(conventions.WRITTEN_VALUES, stem, at=stem):
        implied[c.Values(stem, tuple(t.Neg(t.number(-one)) if one < 0 else t.number(one) for one in literals))] = None


def span(cx: Context, variable: Variable) -> tuple[Term, Term]:
    """The first and last index of a run. Its letters are such that it is not cut off: x₁:ₜ₋₁ may only be empty."""
    assert variable.last is not None
    key, first = variable.mention.key, variable.mention.indices[0]
    cx.facts.family.add(key)
    if literal_of(first) == 0:
        cx.facts.counts_from_zero.add((key, 0))
    start = ZERO if (key, 0) in cx.facts.counts_from_zero else ONE
    low = start if first == s.Blank() else read_index(cx, first)
    letter = offset_of(variable.last)
    is_size = (
        letter and (letter[0].capital or letter[0].letter in SIZE_LETTERS) and spot(Mention(letter[0])) not in cx.names
    )
    high = read_size(cx, variable.last) if is_size else read_index(cx, variable.last)
    if (letter and literal_of(first) is not None) or first == s.Blank():
        shapes.use(cx, shifted(high, -min(letter[1], 0) if letter else 0), low, None)
    elif (opening := offset_of(first)) and distance(first, variable.last) is None:
        shapes.use(cx, shifted(low, -max(opening[1], 0)), None, high)
    return low, high


def _members(cx: Context, mention: Mention) -> t.Lambda:
    index = fresh(Symbol("k", domain="integer"), cx.bound)
    with cx.run.uses_apart():
        member = replace(cx, bound=(*cx.bound, index)).named(Head(with_index(mention, Known(t.Var(index)))), s.Blank())
    if not isinstance(member, t.Var):
        raise Unmodelled
    return t.Lambda((index,), member)


def _run(cx: Context, variable: Variable) -> list[c.Outcome]:
    """A member at either end that a sum has bound is a variable beside the rest."""
    assert variable.last is not None
    (low, high), mention = span(cx, variable), variable.mention
    name = named(cx, with_index(mention, s.Number("1")))[0]
    found = []
    for place, binding in cx.names.items():
        if len(place) == 4 and isinstance(binding, Value) and (own := Mention(*place)).key == mention.key:
            index = read_index(cx, own.indices[0])
            before, after = gap(low, index), gap(index, high)
            if binding.term is None or not (0 in (before, after) or (before or 0) > 0 or (after or 0) > 0):
                raise Unmodelled
            if 0 in (before, after):
                found.append(c.Outcome(variable.stem, name, (index,), binding.term))
                low, high = (low, shifted(high, -1)) if after == 0 else (shifted(low, 1), high)
    return [c.Outcome(variable.stem, name, (low,), _members(cx, mention), high), *found]


def bind(cx: Context, variables: Iterable[Variable]) -> tuple[Context, tuple[c.Bound, ...]]:
    """A context in which these variables run over all their values."""
    bounds = []
    for one in variables:
        mention = one.mention if one.last else mention_of(one.value)
        if mention is None or mention.power:
            raise Unmodelled
        if one.last:
            cx, bound = _bind_run(cx, one)
        else:
            cx.facts.has_values.add(one.stem)
            cx.facts.variable.add(mention.name)
            cx, symbol = cx.introduce(mention, real_variable(cx, mention))
            bound = c.Bound(symbol, one.stem)
        bounds.append(bound)
    return cx, tuple(bounds)


def _bind_run(cx: Context, variable: Variable) -> tuple[Context, c.Bound]:
    (low, high), key = span(cx, variable), variable.mention.key
    outside = _members(cx, variable.mention)
    own = symbol_for(cx, with_index(variable.mention, s.Letter("k")), key)
    if key in cx.names or outside.body != t.Var(own, (t.Var(outside.parameters[0]),)):
        raise Unmodelled
    symbol = fresh(own, [own, *cx.bound])
    use_members(cx, key, (low,))
    inner = replace(cx, names={**cx.names, key: Members(symbol)}, bound=(*cx.bound, symbol))
    return inner, c.Bound(symbol, variable.stem, low, high, reference(own))


def closed_over(bounds: Sequence[c.Bound], body: Term) -> Term:
    """The body, unless notation in it that was not interpreted may hide a member of a run that is bound."""
    hidden = any(one.opaque and one.template for one in free_symbols(body))
    if hidden and any(bound.first for bound in bounds):
        raise Unmodelled
    return body


def stem_of_symbol(cx: Context, symbol: Symbol) -> str | None:
    key = cx.run.key_of(symbol)
    return stem_of(key[0]) if key and symbol.domain != "size" else None


def running(cx: Context, members: Sequence[t.Var], term: Term) -> tuple[tuple[c.Bound, ...], Term]:
    """Bounds for free symbols and members that were read already, and the term with the bound symbols for them."""
    symbols: dict[Term, Symbol] = {}
    for member in members:
        plain = member.symbol
        if member.indices or plain.domain != "real":
            label = ",".join(map(to_latex, member.indices))
            sub = ",".join(filter(None, (plain.sub, label)))
            plain = fresh(replace(plain, family=(), slots=(), sub=sub, domain="real"), [*cx.bound, *symbols.values()])
        symbols[member] = plain
    bounds = tuple(c.Bound(symbols[one], stem_of_symbol(cx, one.symbol) or "") for one in members)
    changed = rewrite(term, lambda part: t.Var(symbols[part]) if part in symbols else part)
    if any(one.indices and one.symbol in free_symbols(changed) for one in map(bare, members) if isinstance(one, t.Var)):
        raise Unmodelled
    return bounds, changed
