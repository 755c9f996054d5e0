"""A definition that ignores a parameter, and has its like instead. A loss may well just hide its own."""

from __future__ import annotations

from collections.abc import Iterator

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import VARIABLE_LETTERS
from ....notation.names import Name, mention_of, product, simple_name
from ....notation.records import head_of, is_standard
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
    explicit = 0 < sum(labels(one) <= letters(body) for one in head.arguments) == len(head.arguments) - 1
    for argument in head.arguments:
        name = simple_name(argument)
        if name is None:
            rivals = _unindexed(argument, chain)
        elif name.word or name.letter.lower() in written or name.letter == _ALL_PARAMETERS:
            continue
        else:
            rivals = [one for one in others if _may_stand_for(one.mention.name, name)]
            rivals = rivals or [one for one in others if explicit and _is_greek(name) and _is_greek(one.mention.name)]
        if len(rivals) == 1:
            message = f"the right side never uses the parameter ${spell(argument)}$, and has ${spell(rivals[0].node)}$"
            yield doubt("unused-parameter", message, rivals[0].node, argument)


def _may_stand_for(written: Name, meant: Name) -> bool:
    return akin(written.letter, meant.letter) or {written.letter, meant.letter} <= VARIABLE_LETTERS


def _is_greek(name: Name) -> bool:
    return name.letter.startswith("\\") and name.bare and not name.capital


def _unindexed(argument: s.Node, chain: s.Chain) -> list[Use]:
    """The x that stands for a parameter xᵢ."""
    mention = mention_of(argument)
    written = frozenset().union(*map(letters, chain.sides[1:]))
    if not mention or has_dots(chain) or any(labels(index) <= written for index in mention.indices):
        return []
    left, right = (
        [one for one in usage(side).uses if one.free and one.is_variable and one.mention.name == mention.name]
        for side in chain.sides[:2]
    )
    return [] if left else right[:1]
