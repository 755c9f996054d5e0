"""Conditions about chance: a law after ∼, equality in distribution, independence, copies and Markov chains."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product

from ....core import chance as c
from ....core import terms as t
from ....core.shapes import shape_of
from ....core.spaces import outcomes_of, spaces
from ....core.terms import ONE, TRUE, Symbol, Term
from ....core.tree import bare, for_all, free_symbols, general_member, opened, walk
from ....latex import syntax as s
from ....notation.chance import Variable, call_of, is_usual_distribution, stem_of, variables_of, with_index
from ....notation.names import is_usual_index, items_of, literal_of, mention_of
from ....notation.records import listed
from ...names.symbols import is_random
from ...state import conventions
from ...state.closing import conjunction
from ...state.context import Context
from ...state.sizes import shifted
from .densities import density
from .distributions import true_distribution
from .laws import distributed, named_law
from .variables import Unmodelled, named, running, span, stem_of_symbol


def is_iid(sign: s.Operator) -> bool:
    note = "".join(filter(str.isalpha, sign.note.lower()))
    return "iid" in note or "ind" in note


def drawn_from(cx: Context, subject: s.Node, source: s.Node) -> Term:
    """X ∼ 𝒩(0, 1); or x ∼ q, which only says which distribution a mean of x is under."""
    mention, call = mention_of(subject), call_of(source)
    if law := named_law(cx, source):
        if law.point and law.point != subject:
            raise Unmodelled
        if mention and not cx.claiming:
            cx.facts.lawful.add(mention.key)
        return distributed(cx, subject, law)
    name = call and mention_of(call[0])
    if cx.claiming or not mention or not mention.simple or not name or not is_usual_distribution(name.name):
        raise Unmodelled
    cx.facts.chance_variable.add(stem_of(mention.name))
    return TRUE


def same_law(cx: Context, left: s.Node, right: s.Node) -> Term:
    for side in (left, right):
        if mention := mention_of(side):
            cx.facts.random.add(mention.key)
    sides = cx.read(left), cx.read(right)
    plain = all(isinstance(side, t.Var) for side in sides)
    if not (cx.claiming or plain) or not all(any(symbol.random for symbol in free_symbols(side)) for side in sides):
        raise Unmodelled
    return c.SameLaw(*sides)


def _unvalued(cx: Context, items: Sequence[s.Node]) -> tuple[c.Outcome, ...]:
    variables = variables_of(items)
    if variables is None or any(one.is_set or one.mention.name in cx.scope.definitions for one in variables):
        raise Unmodelled
    return tuple(_outcome(cx, one) for one in variables)


def _outcome(cx: Context, variable: Variable) -> c.Outcome:
    cx.facts.chance_variable.add(variable.stem)
    if variable.mention.key in cx.facts.lawful:
        cx.facts.opaque.add(variable.mention.key)  # its law is kept apart from the joint distribution
    spelling = variable.mention.name.shown()
    if not variable.last:
        return c.Outcome(variable.stem, *named(cx, variable.mention), TRUE, None, spelling)
    low, high = span(cx, variable)
    return c.Outcome(
        variable.stem, named(cx, with_index(variable.mention, s.Number("1")))[0], (low,), TRUE, high, spelling
    )


def separate(cx: Context, left: s.Node, right: s.Node, given: s.Node | None = None) -> Term:
    """X ⊥ Y | Z. As a claim, it says that the joint density is the product."""
    sides = [items_of(side) if side else () for side in (left, right, given)]
    if not cx.claiming:
        return c.Separate(_unvalued(cx, sides[0]), _unvalued(cx, sides[1]), _unvalued(cx, sides[2]))
    ours, theirs, known = (variables_of(side) for side in sides)
    if not ours or not theirs or known is None:
        raise Unmodelled
    both, first, second = (density(cx, *true_distribution(cx), own, known) for own in ([*ours, *theirs], ours, theirs))
    return t.Rel("=", both, t.Mul((first, second)))


def are_variables(cx: Context, subjects: Sequence[s.Node]) -> bool:
    """Whether independence of these is said of a joint distribution, and not of random symbols."""
    found = variables_of(subjects) or []
    return cx.claiming or any(
        one.stem in cx.facts.chance_variable and one.mention.key not in cx.facts.lawful for one in found
    )


def independent(cx: Context, subjects: Sequence[s.Node], *, identical: bool) -> Term:
    """The subjects are mutually independent, and so are all the members of those that are sequences."""
    if are_variables(cx, subjects):
        return _independent_variables(cx, subjects, identical=identical)
    several = listed(s.Listing(tuple(subjects), ()))
    with cx.run.uses_apart():
        terms = [cx.read(subject) for subject in several]
    members = [
        member for term in terms if isinstance(member := term.array if isinstance(term, t.Entry) else term, t.Var)
    ]
    for key in filter(None, (cx.run.key_of(member.symbol) for member in members)):
        cx.facts.random.add(key)
        if any(isinstance(term, t.Entry) for term in terms):
            cx.facts.opaque.add(key)  # only part of what is said can be stated
    if len(members) < len(terms):
        raise Unmodelled
    symbols = tuple(dict.fromkeys(member.symbol for member in members))
    lawless = [symbol for symbol in symbols if cx.run.key_of(symbol) not in cx.facts.lawful] * identical
    return conjunction([t.Independent(symbols), *(_as_first(symbol, lawless[0]) for symbol in lawless)])


def _as_first(symbol: Symbol, first: Symbol) -> Term:
    if symbol == first and not symbol.family:
        return TRUE
    return for_all(symbol.family, c.SameLaw(general_member(symbol), t.Var(first, (ONE,) * len(first.family))))


def _independent_variables(cx: Context, subjects: Sequence[s.Node], *, identical: bool) -> Term:
    variables = variables_of(subjects)
    if not variables:
        raise Unmodelled
    for one in variables * identical:
        cx.facts.identical.add(one.stem)
    sequences = [one for one in variables if one.last or any(map(is_usual_index, one.mention.indices))]
    grouped = len(subjects) == 1 or len(variables) == 1
    if sequences == variables and grouped and not cx.claiming:
        for one in variables:
            cx.facts.chance_variable.add(one.stem)
        return c.Copies(tuple(dict.fromkeys(one.stem for one in variables)), identical)
    if sequences or identical or len(subjects) < 2:
        raise Unmodelled
    commas = s.Operator(",")
    rests = (s.Listing(tuple(subjects[:place]), (commas,) * (place - 1)) for place in range(1, len(subjects)))
    return conjunction([separate(cx, rest, last) for rest, last in zip(rests, subjects[1:], strict=True)])


def markov_chain(cx: Context, subjects: Sequence[s.Node]) -> Term:
    """Each is independent of the earlier ones, given the one just before it."""
    variables = variables_of(subjects) or []
    if len(variables) == 1 and len(variables[0].mention.indices) == 1 and not cx.claiming:
        mention = variables[0].mention
        first = literal_of(mention.indices[0]) if variables[0].last else None
        step, own = (
            Symbol("t", domain="integer", tag=-1),
            _outcome(cx, Variable(with_index(mention, s.Number("1")), s.Blank(), None)),
        )
        low, now = t.number(0 if first is None else first), t.Var(step)
        past = replace(own, indices=(low,), last=shifted(now, -2))
        stated = c.Separate((replace(own, indices=(now,)),), (past,), (replace(own, indices=(shifted(now, -1),)),))
        return t.ForAll(t.Over(step, shifted(low, 1), None), stated)
    if len(subjects) < 3 or len(variables) < len(subjects) or any(one.last for one in variables):
        raise Unmodelled
    earlier = [
        s.Listing(tuple(subjects[:place]), (s.Operator(","),) * (place - 1)) for place in range(1, len(subjects) - 1)
    ]
    return conjunction(
        [separate(cx, rest, last, middle) for rest, (middle, last) in zip(earlier, pairwise(subjects[1:]), strict=True)]
    )


def of_kind(cx: Context, subjects: Sequence[s.Node], *, discrete: bool) -> Term:
    stems = [stem_of(one.name) for one in map(mention_of, subjects) if one]
    for stem in stems * (not discrete):
        cx.facts.continuous_variable.add(stem)
    return conjunction([c.Values(stem) for stem in stems if discrete and stem in cx.facts.chance_variable])


def notice_order(cx: Context, relation: t.Rel) -> None:
    """p(x) ≤ 1 is true of probabilities, and false of densities."""
    if not cx.claiming or relation.operator not in ("<", "<=", ">", ">="):
        return
    stems = [
        stem for stem, space in spaces(relation).items() if not space.discrete and c.Values(stem) not in cx.run.implied
    ]
    stems = [stem for stem in stems if stem not in cx.facts.continuous_variable]
    # The kind of a variable that is only conditioned on changes nothing, and a second search might be less lucky.
    measured = {one.stem for part in walk(relation) if isinstance(part, c.Density) for one in part.outcomes}
    if measured.intersection(stems) and cx.departs(conventions.DISCRETE):
        cx.run.implied.update(dict.fromkeys(map(c.Values, stems)))


def with_values(cx: Context, subject: s.Node, test: Term, limits: tuple[Term | None, Term | None] | None) -> Term:
    """A given such as y ∈ {0, 1}; of a variable, it says which values that takes."""
    mention = mention_of(subject)
    stem = mention and stem_of(mention.name)
    if cx.claiming or cx.averaging or not stem or stem not in cx.facts.chance_variable:
        return test
    if isinstance(test, t.OneOf):
        cx.facts.listed.add(stem)
        return c.Values(stem, test.values)
    if limits and limits[0] and limits[1]:
        cx.facts.counted.learn(stem, (limits[0], limits[1]))
    elif limits:
        cx.facts.vague_variable.add(stem)  # a table of its values would not keep to the limit
    return test


def at_all_values(cx: Context, given: Term) -> Term:
    """A given about a distribution, or about a variable that is random, speaks of all the values of its variables.

    One that equates a probability with a number speaks of one value."""
    overs, stated = opened(given)
    if isinstance(stated, c.Separate | c.Copies | c.Values | c.Regular | t.Distributed | t.Independent | c.SameLaw):
        return given
    if independence := _as_independence(cx, stated):
        return for_all(overs, independence)
    if isinstance(stated, t.Rel) and not any(isinstance(part, c.Density) for part in walk(stated)):
        tied = {
            stem
            for one in free_symbols(stated)
            if (stem := stem_of_symbol(cx, one)) and stem in cx.facts.chance_variable
        }
        for stem in tied if len(tied) > 1 and stated.operator == "=" else ():
            cx.facts.vague_variable.add(stem)  # no positive joint density keeps variables equal
    match stated:
        case t.Rel("=", left, right) if isinstance(bare(left), c.Density) and not free_symbols(right):
            for one in (one for one in outcomes_of(bare(left)) if one.spelling and free_symbols(one.value)):
                cx.facts.vague_variable.add(one.stem)  # P(X = k) = 1/6 may be meant of every k
            return given
    free, parts = free_symbols(given), list(walk(stated))
    values = [one.value for part in parts if isinstance(part, c.Density) for one in (*part.outcomes, *part.given)]
    values += [one for part in parts if isinstance(part, t.Call) for one in part.arguments]
    values += [
        part
        for part in parts
        if isinstance(part, t.Var)
        and (key := cx.run.key_of(part.symbol))
        and is_random(cx, cx.run.written[part.symbol], key)
    ]
    members = [
        one
        for one in dict.fromkeys(values)
        if isinstance(one, t.Var) and one.symbol in free and one.symbol.domain == "real" and not one.symbol.random
        if stem_of_symbol(cx, one.symbol) in cx.facts.chance_variable
    ]
    if not members:
        return given
    try:
        bounds, body = running(cx, members, stated)
    except Unmodelled:
        for member in members:
            cx.facts.vague_variable.add(stem_of_symbol(cx, member.symbol) or "")
        return given
    cx.run.generalised[given] = None
    return for_all(overs, c.Always(bounds, body))


def at_plain_values(cx: Context, claim: Term, givens: Sequence[Term]) -> Iterator[Term]:
    """What is given of all values of a variable, said of an x that is in no density, and so not among them."""
    named = [one for one in free_symbols(claim) if stem_of_symbol(cx, one) in cx.facts.chance_variable]
    tied = {symbol for space in spaces(claim).values() for symbol in space.symbols} if named else set()
    plain = [one for one in named if one not in tied and one.arguments is None and not one.random]
    yield from (given for given in cx.run.generalised if any(one in plain for one in free_symbols(given)))
    for symbol, given in product(plain, givens):
        values = opened(given)[1]
        listed = values.listed if isinstance(values, c.Values) and values.stem == stem_of_symbol(cx, symbol) else ()
        if listed and all(shape_of(one) == symbol.shape for one in listed):
            yield for_all(symbol.family, t.OneOf(general_member(symbol), listed))


def _as_independence(cx: Context, stated: Term) -> Term | None:
    """p(x | y, z) = p(x | z) and p(x, y | z) = p(x | z) p(y | z) say that x ⊥ y | z."""
    if not isinstance(stated, t.Rel) or stated.operator != "=":
        return None
    for one, other in ((stated.left, stated.right), (stated.right, stated.left)):
        full, rest = bare(one), bare(other)
        parts = [bare(part) for part in rest.factors] if isinstance(rest, t.Mul) else [rest]
        factors = [part for part in parts if isinstance(part, c.Density)]
        if (
            not isinstance(full, c.Density)
            or len(factors) != len(parts)
            or any(part.parts()[:2] != full.parts()[:2] for part in factors)
        ):
            continue
        first, last = factors[0], factors[-1]
        if len(factors) == 1 and set(first.outcomes) == set(full.outcomes) and set(first.given) < set(full.given):
            sides = full.outcomes, tuple(one for one in full.given if one not in first.given), first.given
        elif (
            len(factors) == 2
            and set(first.given) == set(last.given) == set(full.given)
            and {*first.outcomes, *last.outcomes} == set(full.outcomes)
        ):
            sides = first.outcomes, last.outcomes, full.given
        else:
            continue
        events = all(one.stem in cx.facts.event for side in sides[:2] for one in side) and len(sides[0] + sides[1]) == 2
        if all(free_symbols(one.value) for side in sides[2 * events :] for one in side):
            left, right, known = (tuple(map(_without_value, side)) for side in sides)
            return c.Separate(left, right, known, full.symbol)
    return None


def _without_value(outcome: c.Outcome) -> c.Outcome:
    return replace(outcome, value=TRUE, spelling=outcome.spelling or outcome.name)
