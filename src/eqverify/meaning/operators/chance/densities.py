"""p(x, y | z; θ), as a term."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ....core import chance as c
from ....core.laws import LAWS
from ....core.terms import Term
from ....latex import syntax as s
from ....notation.chance import Arguments, Variable, arguments_of, is_usual_distribution, stem_of, variables_of
from ....notation.letters import CLASS_LETTERS
from ....notation.names import Mention, Name, literal_of, mention_of
from ...names.opaque import shown_as
from ...state import conventions
from ...state.context import Context
from .distributions import family_of, is_distribution, joint, make_vague, notice_use, notice_wholes, without_variables
from .events import are_events, read_events, with_complements
from .factors import from_factors
from .laws import point_of, stated_law
from .variables import Unmodelled, notice, outcomes


def read_density(cx: Context, name: s.Node, body: s.Node, whole: s.Node) -> Term | None:
    """None if the name is no distribution here. Raises `Unmodelled` if it is one, and cannot be read."""
    mention, arguments = mention_of(name), arguments_of(body)
    if mention is None or arguments is None or not is_distribution(cx, mention.plain):
        return None
    plain, arguments = without_variables(mention.plain, arguments)
    if plain.name in cx.facts.differentiated_by or s.Letter(r"\Omega") in arguments.own:
        raise Unmodelled
    arguments = _with_numbered_values(cx, with_complements(cx, plain, arguments))
    if are_events(cx, plain, arguments):
        return read_events(cx, name, arguments, whole)
    own, given = variables_of(arguments.own), variables_of(arguments.given)
    if own is None or given is None:
        if is_usual_distribution(mention.name) and not arguments.given:
            cx.facts.plain_function.add(mention.name)
        make_vague(cx, mention.name)
        return None
    if (known := _by_law(cx, plain, own, given, arguments)) is not None:
        return known
    if mention.name in cx.scope.definitions and (derived := from_factors(cx, plain, arguments)) is not None:
        return shown_as(cx, whole, derived)
    notice_use(cx, name if plain == mention.plain else plain.name.base, arguments)
    return density(cx, plain, arguments.parameters, own, given)


def _with_numbered_values(cx: Context, arguments: Arguments) -> Arguments:
    """p(C₁) as p(C = 1), if C₁ and C₂ are classes. They are not if they stand in one density."""

    def numbered(item: s.Node) -> tuple[s.Node, str, int] | None:
        one = mention_of(item)
        number = literal_of(one.below[0]) if one and len(one.indices) == len(one.below) == 1 else None
        return (
            None
            if not one or number is None or one.name.letter not in CLASS_LETTERS
            else (one.name.base, stem_of(one.name), number)
        )

    members = list(
        filter(None, (numbered(part) for item in (*arguments.own, *arguments.given) for part in s.walk(item)))
    )
    for _, stem, number in members:
        cx.facts.numbered_members.add(stem, -1 if sum(one[1] == stem for one in members) > 1 else number)

    def valued(item: s.Node) -> s.Node:
        letter, stem, number = numbered(item) or (item, "", 0)
        numbers = cx.facts.numbered_members.of(stem)
        if len(numbers) < 2 or -1 in numbers or not cx.departs(conventions.NUMBERED_VALUES):
            return item
        cx.facts.numbered.add(stem)
        return s.Chain((letter, s.Number(str(number))), (s.Operator("="),), start=item.start, end=item.end)

    return replace(arguments, own=tuple(map(valued, arguments.own)), given=tuple(map(valued, arguments.given)))


def density(
    cx: Context, mention: Mention, parameters: Sequence[s.Node], own: Sequence[Variable], given: Sequence[Variable]
) -> c.Density:
    family = family_of(mention.name)
    notice(cx, family, [*own, *given])
    notice_wholes(cx, family, [*own, *given])
    for one in (*own, *given):
        if one.mention.key in cx.facts.lawful and family.letter in "pP":
            make_vague(cx, family)
        if (
            family.letter == "P"
            and one.stem not in cx.facts.continuous_variable
            and one.mention.name.unbolded not in cx.facts.differentiated_by
        ):
            cx.run.implied[c.Values(one.stem)] = None
    symbol, values, below = joint(cx, mention, parameters)
    ours, theirs = outcomes(cx, family, own), outcomes(cx, family, given)
    if _is_reversed_kernel(family, own, given):
        ours, theirs = (replace(ours[0], name=theirs[0].name),), (replace(theirs[0], name=ours[0].name), *theirs[1:])
    return c.Density(symbol, values, ours, theirs, below)


def _is_reversed_kernel(family: Name, own: Sequence[Variable], given: Sequence[Variable]) -> bool:
    """The q(x | x′) of a sampler is its proposal q(x′ | x) at swapped values, and no posterior."""
    if family.letter in "pP" or len(own) != 1 or not given or own[0].stem != given[0].stem:
        return False
    return own[0].mention.name.primes < given[0].mention.name.primes


def _by_law(
    cx: Context, mention: Mention, own: Sequence[Variable], given: Sequence[Variable], arguments: Arguments
) -> Term | None:
    """P(X = k) and p(x), where a given names the law of X."""
    if len(own) != 1 or given or own[0].last or family_of(mention.name).letter not in "pP" or mention.indices:
        return None
    law = stated_law(cx, own[0].mention) if mention.name.bare or mention.name.font == "bb" else None
    if law is None or arguments.parameters:
        return None
    if family_of(mention.name).letter == "P" and not LAWS[law[0]].counted:
        raise Unmodelled  # it is 0, but some authors mean the density
    return c.Pdf(law[0], point_of(cx, law[0], own[0].value), law[1])
