"""μ_X, σ_XY, F_X(x) and their kin: names that describe the random variables in their subscripts."""

from __future__ import annotations

from ...core import terms as t
from ...core.terms import Term
from ...latex import syntax as s
from ...notation.letters import DESCRIBING_LETTERS, RANDOM_CAPITALS
from ...notation.names import Mention, Name, mentions, product
from ...notation.records import Head
from ..state import conventions
from ..state.context import Context

_MEAN = s.Letter("E", "bb")
_STATISTICS: dict[tuple[str, int], s.Node] = {
    (r"\mu", 1): _MEAN,
    (r"\sigma", 1): s.Word("SD", operator=True),
    (r"\sigma", 2): s.Word("Cov", operator=True),
    (r"\rho", 2): s.Word("Corr", operator=True),
}
_LETTERS = frozenset({*(letter for letter, _ in _STATISTICS), "f", "F", "M"})


def is_summary(cx: Context, head: Head) -> bool:
    """Whether an undefined name is subscripted by random variables, so that their law settles it."""
    name, inside = head.mention.name, [one for index in head.mention.below for one in mentions(index)]
    if not inside or name in cx.scope.definitions or any(cx.run.declared(name, kind) for kind in ("name", "function")):
        return False
    if not all(one.name.letter in RANDOM_CAPITALS and not one.name.bold for one in inside):
        return False
    return (
        name.letter in DESCRIBING_LETTERS
        or head.arguments is not None
        or all(one.key in cx.facts.random for one in inside)
    )


def usual_summary(cx: Context, head: Head) -> Term | None:
    """Its value, under the convention that it is what its letter usually names."""
    mention = head.mention
    if cx.prose or mention.name.letter not in _LETTERS or not mention.name.bare or mention.members:
        return None
    variables = mention.below if is_summary(cx, head) else _understood(cx, mention)
    found = _spelt_out(mention.name.letter, variables, head.arguments) if variables else None
    if not found or not cx.departs(conventions.USUAL_SUMMARIES):
        return None
    value = cx.read(found)
    lawful = any(one.key in cx.facts.lawful for one in mentions(variables[0]))
    if mention.name.letter == r"\sigma" and not variables[1:] and not lawful:
        cx.run.implied[t.Rel(">", value, t.ZERO)] = None  # a deviation is a unit to measure by
    return value


def _understood(cx: Context, mention: Mention) -> tuple[s.Node, ...]:
    """The subscript of a μ that has none, where there is just one random variable and no given speaks of μ."""
    if mention.below or mention.name in cx.facts.in_givens or mention.name in cx.run.scope.declarations:
        return ()
    known = cx.facts.random, cx.facts.lawful
    random = tuple(s.Letter(letter) for letter in "XYZ" if any((Name(letter), ()) in marks for marks in known))
    return random if len(random) == 1 else ()


def _spelt_out(letter: str, variables: tuple[s.Node, ...], arguments: tuple[s.Node, ...] | None) -> s.Node | None:
    if any(isinstance(one, s.Listing) for one in variables):
        return None
    if arguments is None:
        found = _STATISTICS.get((letter, len(variables)))
        return found and _applied(found, *variables)
    if len(arguments) != len(variables) or any(one.name.capital for node in arguments for one in mentions(node)):
        return None
    if letter == "F":
        below = (s.Chain(pair, (s.Operator("<="),)) for pair in zip(variables, arguments, strict=True))
        return _applied(s.Letter("P"), *below)
    if letter == "M" and not variables[1:]:
        exponent = product([s.Brackets("(", one, ")") for one in (*variables, *arguments)])
        return _applied(_MEAN, _applied(s.Word("exp", operator=True), exponent))
    values = (s.Chain(pair, (s.Operator("="),)) for pair in zip(variables, arguments, strict=True))
    return _applied(s.Letter("p"), *values) if letter == "f" else None


def _applied(name: s.Node, *items: s.Node) -> s.Node:
    body = s.Listing(items, (s.Operator(","),) * (len(items) - 1)) if items[1:] else items[0]
    return product([name, s.Brackets("(", body, ")", start=items[0].start, end=items[-1].end)])
