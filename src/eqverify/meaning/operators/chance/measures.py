"""What a mean or a divergence is taken over: x ∼ p, q(z | x), π(· | s), 𝒩(μ, σ²), or a name alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.laws import LAWS
from ....core.laws import law_of as law_of_mean
from ....core.shapes import shape_of
from ....core.terms import Term
from ....core.tree import bare, children, flat_factors, free_symbols, walk
from ....latex import syntax as s
from ....notation.chance import (
    PLACEHOLDERS,
    Arguments,
    as_source,
    call_of,
    is_usual_distribution,
    law_of,
    stem_of,
    variables_of,
)
from ....notation.names import Known, Mention, Name, is_dots, items_of, literal_of, mention_of
from ....notation.records import Head
from ....notation.rows import Row
from ....record import record
from ...names.definitions import matching
from ...state.context import Context
from ...state.facts import Signature
from .distributions import is_distribution, make_vague, notice_use, signatures
from .laws import named_law, parameters_of, read_pdf
from .variables import Unmodelled, bind, closed_over


@record
class Measure:
    """Variables that run over their values, with their weight."""

    inner: Context
    bounds: tuple[c.Bound, ...]
    weight: Term
    indices: t.Over | None = None
    """The range of the one variable, if that is an index."""

    def mean(self, body: Term) -> Term:
        if self.indices:
            return t.Big("sum", self.indices, t.Mul((self.weight, body)))
        mean = c.Mean(self.bounds, self.weight, closed_over(self.bounds, body))
        if not law_of_mean(mean) and not is_unknown_in(self.weight, self.bounds):
            raise Unmodelled  # a formula does not say over which range it is a density
        return mean


def is_unknown_in(term: Term, bounds: Sequence[c.Bound]) -> bool:
    """Whether a few values of each variable are a fair model of a sum of this term: it has a density of the variable
    that is not named, or has the variable only inside functions that are unknown."""
    parts = list(walk(term))
    densities = [part for part in parts if isinstance(part, c.Density)]
    weighted = {symbol for part in densities for one in part.outcomes for symbol in free_symbols(one.value)}
    explicit = _explicit(term)
    named = {symbol for part in flat_factors(term) if isinstance(part, c.Pdf) for symbol in free_symbols(part.point)}
    return all(one.symbol not in named and (one.symbol in weighted or one.symbol not in explicit) for one in bounds)


def _explicit(term: Term) -> set[t.Symbol]:
    term = bare(term)
    if isinstance(term, t.Var):
        return {term.symbol}
    if isinstance(term, t.Call | c.Density):
        return set()
    return {symbol for part in children(term) for symbol in _explicit(part) if symbol in free_symbols(term)}


def _is_name_of_distribution(cx: Context, node: s.Node) -> bool:
    mention = mention_of(node)
    return (
        mention is not None
        and not mention.power
        and is_distribution(cx, mention)
        and mention.key not in cx.facts.stands_alone
    )


def _uses_of(cx: Context, mention: Mention) -> list[Signature]:
    """The calls of this very name, or else those of its letter."""
    found = [one for one in signatures(cx, mention.name) if one.mention.name == mention.name]
    for definition in cx.scope.definitions.get(mention.name, ()):
        call = call_of(definition.left)
        found += [Signature(call[0], definition.head.mention, call[1])] if call and call[1] else []
    return [one for one in found if one.mention.indices == mention.indices] or found


def _stems(items: Sequence[s.Node]) -> list[str]:
    return sorted(one.stem for one in variables_of(items) or ())


def drawn_by(cx: Context, node: s.Node) -> tuple[s.Node, ...] | None:
    """The variables that a distribution is of, as far as it or its other uses show."""
    if law := named_law(cx, node):
        return (law.point,) if law.point and law.point not in PLACEHOLDERS else None
    call = call_of(node)
    mention = call and mention_of(call[0])
    if not call or not mention:
        parts = (part for part in (*s.children(node),) if not isinstance(part, s.Operator))
        if (
            isinstance(node, s.Product)
            and (found := call_of(s.Product(node.factors[-2:], node.operators[-1:])))
            and found[1]
        ):
            return found[1].own
        return next(filter(None, (drawn_by(cx, part) for part in parts)), None)
    if call[1] and not any(one in PLACEHOLDERS for one in call[1].own):
        return call[1].own
    uses = _uses_of(cx, mention)
    uses = [one for one in uses if call[1] and one.arguments.given == call[1].given] or uses
    widest = [one.arguments.own for one in uses if any(v.last for v in variables_of(one.arguments.own) or ())]
    options = widest or [one.arguments.own for one in uses]
    if len({tuple(_stems(one)) for one in options}) > 1:
        raise Unmodelled
    return options[0] if options else None


def weight_at(cx: Context, node: s.Node, drawn: Sequence[s.Node]) -> Term:
    """A distribution's density at the variables that are drawn. It may be a mixture such as (p + q)/2."""
    if law := named_law(cx, node):
        if len(drawn) != 1:
            raise Unmodelled
        return read_pdf(cx, law, law.point if law.point and law.point not in PLACEHOLDERS else drawn[0])
    call = call_of(node)
    if (mention := call and mention_of(call[0])) and call and not call[1] and (defined := matching(cx, Head(mention))):
        return weight_at(replace(cx, source=defined[-1].source), defined[-1].body, drawn)
    if mention:
        cx.facts.distribution.add(mention.name)

    def called(part: s.Node) -> s.Node | None:
        found = call_of(part)
        name = found and mention_of(found[0])
        if not found or not name:
            return _by_items(part, called) if isinstance(part, s.Product) else None
        if not (
            part is node or _is_name_of_distribution(cx, found[0]) or (found[1] and is_usual_distribution(name.name))
        ):
            return part
        arguments = _arguments(cx, name, found[1], drawn)
        if arguments is None:
            return Known(t.ONE)
        notice_use(cx, found[0], arguments)
        return Known(cx.read(arguments.called(found[0])), start=part.start, end=part.end)

    weight = cx.read(s.transform(node, called))
    if shape_of(weight):
        raise Unmodelled
    return weight


def _by_items(node: s.Product, change: Callable[[s.Node], s.Node | None]) -> s.Node:
    """A product with each factor changed. A name and its brackets are one factor."""
    row, items, signs, place = Row.of(node), [], [], 0
    while place < len(row):
        end = place + 1 + bool(row.beside(place + 1) and call_of(row.part(place, place + 2)))
        items.append(s.transform(row.part(place, end), change))
        signs.append(row.signs[place])
        place = end
    return replace(node, factors=tuple(items), operators=tuple(signs[1:]))


def is_too_early(cx: Context) -> bool:
    """Whether a later call may still show what a name alone stands for. It never does in the pass after this."""
    early = not cx.facts.uses_are_known
    if early:
        cx.run.waits_for_uses = True
    return early


def _arguments(cx: Context, mention: Mention, written: Arguments | None, drawn: Sequence[s.Node]) -> Arguments | None:
    """Those that are written, with the dot filled in. A name alone is conditioned as it is elsewhere."""
    if written:
        if any(one in PLACEHOLDERS for one in written.own):
            return replace(written, own=tuple(drawn))
        if _stems(written.own) != _stems(drawn) and not set(_stems(written.own)) < set(_stems(drawn)):
            raise Unmodelled  # as in a ∼ π(s), where s is a condition
        return written
    if is_too_early(cx):
        return None
    every = [one.arguments for one in _uses_of(cx, mention)]
    uses = [one for one in every if _stems(one.own) == _stems(drawn)]
    uses = [one for one in uses if one.own == tuple(drawn)] or uses
    rests = sorted(dict.fromkeys((one.given, one.parameters) for one in uses), key=lambda rest: len(rest[0]))
    joint = any(set(_stems(drawn)) < set(_stems(one.own)) for one in every)
    if (rests[1:] and rests[0][0]) or (joint and not rests):
        make_vague(cx, mention.name)
    return Arguments(tuple(drawn), *rests[0]) if rests else Arguments(tuple(drawn))


def measure(cx: Context, node: s.Node, drawn: Sequence[s.Node]) -> Measure:
    variables = variables_of(drawn)
    if variables is None or any(one.is_set for one in variables):
        raise Unmodelled
    inner, bounds = bind(cx, variables)
    return Measure(inner, bounds, weight_at(inner, node, drawn))


def over_index(cx: Context, node: s.Node | None, letter: s.Node) -> Measure | None:
    """For a drawn letter that picks members, as the i of fᵢ does. None if its law is continuous."""
    mention, law = mention_of(letter), node and named_law(cx, node)
    if law and law.law.name == "uniform" and literal_of(law.parameters[0]) == 1:
        law = replace(law, law=LAWS["integers"])
    if mention is None or not mention.simple or (law and not law.law.counted):
        return None
    inner, index = cx.introduce(mention, t.Symbol(mention.name.latex(), domain="integer"))
    cx.run.ranges.pop(index, None)
    if law:
        parameters = parameters_of(cx, law)
        low, high = law.law.ends(*parameters)
        weight = law.law.density(t.Var(index), *parameters)
    else:
        unknown = s.Letter("P")
        weight, ends = weight_at(inner, node or unknown, [letter]), cx.facts.counted.get(stem_of(mention.name))
        if node is None:
            make_vague(cx, Name("P"))  # it is most likely uniform
        if ends is None:
            raise Unmodelled
        low, high = ends[0], cx.run.sizes.resolve(ends[1])
    cx.run.ranges[index] = low, high
    return Measure(inner, (c.Bound(index, ""),), weight, t.Over(index, low, high))


def stages(sub: s.Node) -> list[tuple[tuple[s.Node, ...], s.Node | None]]:
    """A subscript such as `x, y ∼ p, z ∼ q, q(w | z)`: each group of letters, with the distribution written for it."""
    found: list[tuple[tuple[s.Node, ...], s.Node | None]] = []
    waiting: list[s.Node] = []
    for item in _listed(sub):
        if isinstance(item, s.Chain) and [sign.name for sign in item.relations] == ["sim"]:
            letters, source = (*waiting, *_ungrouped(item.sides[0])), as_source(item.sides[1])
            copies = len(set(_stems(letters))) == 1 and mention_of(source) and not any(map(is_dots, letters))
            apart = copies or law_of(source)
            found += [((one,), source) for one in letters] if apart else [(letters, source)]
            waiting = []
        elif isinstance(item, s.Product) and isinstance(item.factors[-1], s.Brackets) and not waiting:
            pairs = [item.factors[place : place + 2] for place in range(0, len(item.factors), 2)]
            calls = all(len(pair) == 2 and isinstance(pair[1], s.Brackets) for pair in pairs)
            found += [((), s.Product(pair, (s.Operator(""),))) for pair in pairs] if calls else [((), item)]
        else:
            waiting += _ungrouped(item)
    return [*found, *([(tuple(waiting), None)] if waiting else [])]


def _listed(sub: s.Node) -> list[s.Node]:
    if isinstance(sub, s.Listing) and all(sign.name in (",", ";", "\\\\") for sign in sub.separators):
        return [one for item in sub.items for one in _listed(item)]
    return [sub]


def _ungrouped(node: s.Node) -> tuple[s.Node, ...]:
    return items_of(node.body if isinstance(node, s.Brackets) and node.left == "(" else node)
