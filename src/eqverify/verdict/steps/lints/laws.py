"""Probabilities and laws that are at odds with their own variables."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.laws import SPELLINGS
from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import DATA_LETTERS, DISTRIBUTION_LETTERS
from ....notation.names import mention_of, simple_name
from ....notation.outline import Part
from ....notation.records import Head, head_of
from ....notation.rows import Row
from ....steps import Doubt
from ..likeness import ONE, look
from ..neighbours import unpowered
from .uses import Use, akin, doubt, letters, usage


def misused_laws(part: Part) -> Iterator[Doubt]:
    table = any(isinstance(node, s.Matrix) for node in s.walk(part.node))  # a chain may stay in its state
    for node in s.walk(part.node):
        yield from _drawn_from_another(node)
        yield from _borrowed_parameter(node)
        row = Row.of(node)
        for head in filter(None, (head_of(row.part(at, at + 2)) for at in range(len(row) - 1))):
            yield from () if table or ONE in part.sides else _on_itself(head)
    chain = part.node
    if isinstance(chain, s.Chain) and chain.relations[0].name in ("=", ":="):
        left, right = map(head_of, chain.sides[:2])
        if left and right and left.mention.name.letter in DISTRIBUTION_LETTERS and _is_law(right):
            yield from _of_another(left, right)


def _is_law(head: Head) -> bool:
    return head.mention.name.letter.lower() in SPELLINGS or head.mention.name.letter == "N"


def _is_counted(head: Head) -> bool:
    """The number of trials of such a law may be written as a sum that has its variable."""
    law = SPELLINGS.get(head.mention.name.letter.lower())
    return law is not None and law.counted


def _split(head: Head) -> tuple[tuple[s.Node, ...], tuple[s.Node, ...]]:
    """The variables, and what is given."""
    bar = next((at + 1 for at, sign in enumerate(head.separators) if sign in ("|", ";")), 0)
    return ((head.arguments or ())[:bar], (head.arguments or ())[bar:])


def _operands(node: s.Node) -> list[Use]:
    """A script, as in N(x; ηₓ), only says whose parameter it is."""
    return [use for use in usage(unpowered(node)).uses if use.owner is None]


def _on_itself(head: Head) -> Iterator[Doubt]:
    variables, given = _split(head)
    for one in given if head.mention.name.letter in DISTRIBUTION_LETTERS and head.mention.indices else ():
        if mention_of(one) == head.mention:
            yield doubt("odd-form", f"${spell(one)}$ is conditioned on itself", one)
    for variable in (one for one in variables if (name := mention_of(one)) and not name.name.word):
        if _is_law(head) and len(variables) == 1 and not _is_counted(head):
            again = [use.node for one in given for use in _operands(one) if look(use.node) == look(variable)]
        else:
            again = [one for one in given if look(one) == look(variable)]
        if again and (_is_law(head) or head.mention.name.letter in DISTRIBUTION_LETTERS):
            yield doubt("odd-form", f"${spell(variable)}$ is both the variable of this law and given in it", again[0])


def _of_another(density: Head, law: Head) -> Iterator[Doubt]:
    ours, theirs = _split(density)[0] or density.arguments or (), _split(law)[0]
    if not (len(ours) == len(theirs) == 1 and simple_name(ours[0]) and simple_name(theirs[0])):
        return
    written = {name.lower() for one in law.arguments or () for name in letters(one)}
    if not any(name in DATA_LETTERS or name.lower() in written for name in letters(ours[0])):
        message = f"the density of ${spell(ours[0])}$ is given as one of ${spell(theirs[0])}$"
        yield doubt("unused-parameter", message, theirs[0], ours[0])


def _drawn_from_another(node: s.Node) -> Iterator[Doubt]:
    """x ∼ p(z)"""
    match node:
        case s.Chain((drawn, right), (s.Operator("sim"),)) if (name := simple_name(drawn)) and (law := head_of(right)):
            variables = _split(law)[0] or law.arguments or ()
            other = simple_name(variables[0]) if len(variables) == 1 else None
            if not other or law.mention.name.letter not in ("p", "q") or name.letter.lower() == other.letter.lower():
                return
            if akin(name.letter, other.letter) and name.letter not in letters(right):
                message = f"${spell(drawn)}$ is drawn from the law of ${spell(variables[0])}$"
                yield doubt("unused-parameter", message, variables[0], drawn)


def _borrowed_parameter(node: s.Node) -> Iterator[Doubt]:
    """In x ∼ N(μₓ, σᵧ²) one parameter is that of another variable."""
    match node:
        case s.Chain((s.Letter(own), right), (s.Operator("sim"),)) if (law := head_of(right)) and _is_law(law):
            named = (one.below for one in map(mention_of, law.arguments or ()) if one and len(one.below) == 1)
            match [below for (below,) in named if isinstance(below, s.Letter)]:
                case [first, second] if [first.name.lower(), second.name.lower()].count(own.lower()) == 1:
                    ours, other = (first, second) if first.name.lower() == own.lower() else (second, first)
                    if akin(own.lower(), other.name.lower()):
                        message = f"the law of ${own}$ has a parameter of ${other.name}$"
                        yield doubt("broken-pattern", message, other, ours)
