"""The names that a claim describes, though they stand on both its sides: the k of k(x, y) = k(y, x).

A false rule is about any function or sequence, and says what a sum, a mean or a derivative makes of it. An equation
between a name's own values says which one is meant, so a counterexample may not choose it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from ..core import chance as c
from ..core import terms as t
from ..core.terms import Symbol, Term
from ..core.tree import children, free_symbols, walk
from ..latex import syntax as s
from ..notation.chance import variables_of
from ..notation.letters import (
    DESCRIBING_LETTERS,
    GOLDEN_LETTERS,
    INDEX_LETTERS,
    OPERATOR_LETTERS,
    RANDOM_CAPITALS,
    SIZE_LETTERS,
    STANDARDISED_LETTERS,
)
from ..notation.names import Name, mention_of, mentions
from ..notation.outline import INCREMENT
from ..notation.survey import survey
from .operators.chance.distributions import signatures
from .state.context import Context
from .state.facts import Signature

_SCRIPT_FONTS = ("cal", "bb", "scr", "frak")
_BINDERS = (t.Big, t.Stack, t.Optimum, t.Integral, t.Limit, t.Expect, c.Mean, c.Across)


def is_called(cx: Context, symbol: Symbol) -> bool:
    """Whether it is applied to something, or stands before brackets that a factor would not need."""
    return "(" in symbol.slots or cx.run.written[symbol].key in cx.facts.lone_argument


def is_decorated(cx: Context, symbol: Symbol) -> bool:
    """Whether it has an accent, a prime, a label, a script font or a Δ."""
    name = cx.run.written[symbol].name
    label = (symbol.sub and not symbol.sub.isdigit()) or symbol.sup or INCREMENT in name.letter[:-1]
    return bool(label or name.accents or name.primes or name.font in _SCRIPT_FONTS)


def may_operate(cx: Context, symbol: Symbol, nodes: Sequence[s.Node]) -> bool:
    """d, D, E, δ, Σ and a script capital may be operators, where something always follows them."""
    name = cx.run.written[symbol].name
    if not (name.letter in OPERATOR_LETTERS or name.font in _SCRIPT_FONTS) or symbol.shape or symbol.domain != "real":
        return False
    rows = [part for node in nodes for part in s.walk(node) if isinstance(part, s.Product)]
    leading = [
        mention_of(one)
        for row in rows
        for one, sign in zip(row.factors, row.operators, strict=False)
        if not sign.name.strip()
    ]
    written = [one for node in nodes for one in mentions(node)]
    return sum(one.name == name for one in filter(None, leading)) == sum(one.name == name for one in written)


def described(cx: Context, claim: t.Rel, nodes: Sequence[s.Node]) -> Iterator[Symbol]:
    symbols = [one for one in free_symbols(claim) if one in cx.run.written and one.domain == "real"]
    operands = {one for part in walk(claim) if _operates(part) for one in free_symbols(part)}
    for symbol in symbols:
        name, operand = cx.run.written[symbol].name, symbol in operands
        if is_called(cx, symbol):
            found = _is_own_equation(cx, symbol, claim) if operand else not _is_arbitrary(cx, name)
        elif symbol.random and name.letter in STANDARDISED_LETTERS:
            found = not any(one.random for one in symbols if one != symbol)
        elif symbol.family:
            found = _relates_members(cx, symbol, claim, operand=operand)
        else:
            lone = symbols == [symbol] and not operand
            found = lone and (is_decorated(cx, symbol) or name.letter in GOLDEN_LETTERS) and not _has_function(claim)
            found = found or _only_marks(cx, symbol, claim) or _may_be_mean(name, symbol, claim)
        if found or may_operate(cx, symbol, nodes) or (name.letter == "e" and symbol.shape and symbol.sub):
            yield symbol


def _operates(part: Term) -> bool:
    """The derivative of a function by itself is only another function."""
    if isinstance(part, t.Derivative):
        return not isinstance(part.body, t.Call | t.Derivative) or any(map(children, children(part.body)))
    return isinstance(part, _BINDERS)


def _is_own_equation(cx: Context, symbol: Symbol, claim: t.Rel) -> bool:
    """V(s) = Σ p V(s′) says which function the capital is."""
    sides = (getattr(side, "symbol", None) for side in (claim.left, claim.right))
    return cx.run.written[symbol].name.capital and symbol in sides and not cx.facts.differentiates


def _has_function(claim: Term) -> bool:
    return any(isinstance(part, t.Apply) and free_symbols(part) for part in walk(claim))


def _is_arbitrary(cx: Context, name: Name) -> bool:
    """f is any function, and so are the g and h beside it, and a p that is no density."""
    return name.bare and (name.letter == "p" or (name.letter in ("f", "g", "h") and Name("f") in cx.facts.mentioned))


def _relates_members(cx: Context, symbol: Symbol, claim: t.Rel, *, operand: bool) -> bool:
    """Hₙ₊₁ = Hₙ + 1/(n + 1) and σᵢⱼ = σⱼᵢ. Under a sum, only a capital names a sequence: Σ Fᵢ = Fₙ₊₂ − 1."""
    places = {part.indices for part in walk(claim) if isinstance(part, t.Var | t.Call) and part.symbol == symbol}
    free = [one for one in places if free_symbols(t.Add(one)).keys() & free_symbols(claim).keys()]
    name = cx.run.written[symbol].name
    named = name.capital and name.letter not in RANDOM_CAPITALS and not symbol.shape and len(symbol.family) == 1
    varies = any(isinstance(part, t.Derivative) for part in walk(claim))
    stated = not symbol.shape or getattr(claim.left, "symbol", None) == symbol
    return len(places) > 1 and bool(free) and not varies and (named or (stated and not operand))


def _only_marks(cx: Context, symbol: Symbol, claim: Term) -> bool:
    """The c of Aᶜ and the o of 90ᵒ stand nowhere but alone above something, and are no usual exponents."""
    name = cx.run.written[symbol].name
    if name.letter in INDEX_LETTERS | SIZE_LETTERS:
        return False
    mark = t.Var(symbol)
    holders = [part for part in walk(claim) if mark in children(part)]
    bases = [part.base for part in holders if isinstance(part, t.Pow | t.MatPow) and part.base != mark]
    capitals = all(any(one.name.isupper() for one in free_symbols(base)) for base in bases)
    return len(bases) == len(holders) > 0 and (capitals or name.letter == "o")


def _may_be_mean(name: Name, symbol: Symbol, claim: Term) -> bool:
    """μ and θ̂, in a sum over data, may be made of those."""
    if name.letter != r"\mu" and not (name.letter.startswith("\\") and "hat" in name.accents):
        return False
    return any(isinstance(part, t.Big) and symbol in free_symbols(part) for part in walk(claim))


def meant_by_givens(cx: Context, claim: Term) -> list[Symbol]:
    """The symbols that no given restricts, though one restricts a namesake that the claim lacks: y for the yᵢ."""

    def letter(symbol: Symbol) -> tuple[str, tuple[str, ...]]:
        return cx.run.written[symbol].name.letter.lower(), cx.run.written[symbol].name.accents

    own, given = (
        [one for one in free_symbols(term) if one in cx.run.written and one.domain == "real"]
        for term in (claim, t.And(tuple(cx.run.givens)))
    )
    idle = {letter(one) for one in given if one not in own}
    return [one for one in own if one not in given and letter(one) in idle]


def unused_names(cx: Context, nodes: Sequence[s.Node]) -> set[Name]:
    """Those of the givens and definitions that no name ties to the claim."""
    givens = ({*survey(one.node).names} for one in cx.run.scope.givens.values())
    defined = (one for group in cx.scope.definitions.values() for one in group)
    # Each with the names that lead to it, and the names that it leads to.
    stated = [(names, names) for names in givens]
    stated += [({one.head.mention.name}, {*survey(one.body).names}) for one in defined]
    reached = {name for node in nodes for name in survey(node).names}
    for _ in stated:
        reached.update(*(heads | names for heads, names in stated if not heads.isdisjoint(reached)))
    return {name for heads, _ in stated for name in heads - reached}


def unused_summaries(claim: Term, unused: set[Name]) -> list[str]:
    """A σ or an f that is given for a claim about chance, and is not used, describes its random variable."""
    chance = any(isinstance(part, t.Expect | c.Density) for part in walk(claim))
    return sorted(name.shown() for name in unused if chance and name.letter in {*DESCRIBING_LETTERS, "f", "F", "M"})


def doubtful_distributions(cx: Context, claim: t.Rel) -> Iterator[str]:
    """The letters whose uses may be tied to each other, or to another letter's, in a way that is not modelled."""
    families = cx.facts.distributions.of(None)
    for name in families:
        places = [_stems(use) for use in signatures(cx, name)]
        factor = name.letter == r"\pi" and any(one.letter in "pP" for one in families)  # a prior, or a policy
        factor = factor and not cx.facts.differentiates
        if factor or any(_is_renamed(cx, *pair, places) for pair in combinations(places, 2)):
            yield name.shown()
    sides = free_symbols(claim.left), free_symbols(claim.right)
    for symbol, written in cx.run.distributions.items():
        titled = symbol.sub or symbol.sup or written.name.letter in ("u", "U")  # the uniform one
        if titled and (symbol in sides[0]) != (symbol in sides[1]):
            yield written.shown()


def _stems(use: Signature) -> list[str]:
    own, given = ([one.stem for one in variables_of(part) or ()] for part in (use.arguments.own, use.arguments.given))
    return [*own, "|", *given]


def _is_renamed(cx: Context, ours: list[str], theirs: list[str], uses: list[list[str]]) -> bool:
    """Under a sum over b, π(b | s) may be π(a | s) at another value."""
    changes = [{one, other} for one, other in zip(ours, theirs, strict=False) if one != other]
    if len(ours) != len(theirs) or len(changes) != 1 or "|" in changes[0]:
        return False
    return any(stem in cx.facts.has_values for stem in changes[0]) and not any(changes[0] <= set(one) for one in uses)
