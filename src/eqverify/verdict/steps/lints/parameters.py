"""A definition that ignores a parameter, and has its like instead. A loss may well just hide its own."""

from __future__ import annotations

from collections.abc import Iterator

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import DISTRIBUTION_LETTERS, VARIABLE_LETTERS
from ....notation.names import Name, is_index, mention_of, product, simple_name
from ....notation.records import Head, head_of, is_standard
from ....notation.rows import Row
from ....steps import Doubt
from ..likeness import labels, size
from .uses import Use, akin, doubt, has_dots, letters, usage

_CONSTANTS = frozenset({"e", r"\pi", "d"})
_ALL_PARAMETERS = r"\theta"
"""It often gathers parameters that have names of their own."""


def ignored_parameters(chain: s.Chain, known: set[str]) -> Iterator[Doubt]:
    """The `known` letters have a meaning already, and so stand for no parameter."""
    row, body = Row.of(chain.sides[0]), chain.sides[1]
    call = row.brackets(1) if len(row) == 2 else None
    head = call and head_of(product([row.factors[0], call]))
    if not head or not head.arguments or not all(mention_of(one) or not labels(one) for one in head.arguments):
        return
    if head.mention.name.primes or is_standard(head.mention.name) or size(body) < 3:
        return
    written = {one.lower() for side in chain.sides[1:] for one in letters(side)}
    known = known | letters(chain.sides[0]) | _CONSTANTS
    others = [use for name, use in usage(body).free.items() if name not in known and use.is_variable and not use.owner]
    for argument in head.arguments:
        name = simple_name(argument)
        if name is None:
            rivals = _unindexed(argument, chain)
        elif name.word or name.letter.lower() in written or name.letter == _ALL_PARAMETERS:
            continue
        else:
            rivals = [one for one in others if _may_stand_for(one.mention.name, name)]
            # f(w) may be written with what depends on w, as a change of variables is.
            rivals = rivals if len(head.arguments) + len(others) < 5 and not _is_density(head) else []
        if len(rivals) == 1:
            message = f"the right side never uses the parameter ${spell(argument)}$, and has ${spell(rivals[0].node)}$"
            yield doubt("unused-parameter", message, rivals[0].node, argument)


def _is_density(head: Head) -> bool:
    return head.mention.name.letter in DISTRIBUTION_LETTERS and bool(head.mention.indices or head.separators[1:])


def _may_stand_for(written: Name, meant: Name) -> bool:
    return akin(written.letter, meant.letter) or {written.letter, meant.letter} <= VARIABLE_LETTERS - {_ALL_PARAMETERS}


def _unindexed(argument: s.Node, chain: s.Chain) -> list[Use]:
    """The x that stands for a parameter xᵢ."""
    mention = mention_of(argument)
    written = frozenset().union(*map(letters, chain.sides[1:]))
    ranged = mention and not all(map(is_index, mention.indices))  # y is short for the whole of y₁:ₙ
    if not mention or ranged or has_dots(chain) or any(labels(index) <= written for index in mention.indices):
        return []
    left, right = (
        [one for one in usage(side).uses if one.free and one.is_variable and one.mention.name == mention.name]
        for side in chain.sides[:2]
    )
    return [] if left else right[:1]
