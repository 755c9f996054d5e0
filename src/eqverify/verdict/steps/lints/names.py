"""A name that comes from nowhere, and a parameter that its definition ignores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ....core.functions import SPELLINGS
from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import INDEX_LETTERS, VARIABLE_LETTERS
from ....notation.names import Mention, items_of, mention_of, mentions, simple_name
from ....notation.outline import Part
from ....notation.records import definable, is_standard
from ....steps import Doubt, Step
from ..facts import Fact
from ..likeness import label, labels, look, size
from ..operands import every_operand, free_letters, standing_alone, word_of

_CONSTANTS = frozenset({"e", r"\pi", "i", "d"})


def _parts(mention: Mention) -> tuple[str, str]:
    """A name's letter, and all that it is decorated with, but for its indices."""
    fixed = [look(one) for one in mention.below if (name := simple_name(one)) and name.letter not in INDEX_LETTERS]
    letter, _, rest = label(mention).partition(" ")
    return letter, " ".join([rest, *fixed]).strip()


def spellings(node: s.Node) -> list[str]:
    """Each use of a name, spelt so that its uses at other indices are the same."""
    return [" ".join(_parts(one)).strip() for one in mentions(node) if not one.name.word]


def _named(node: s.Node) -> Iterator[tuple[s.Node, Mention]]:
    if mention := mention_of(node):
        yield node, mention
        yield from _named(mention.power) if mention.power else ()
    else:
        for child in s.children(node):
            yield from _named(child)


def stray_symbols(step: Step, part: Part) -> Iterator[Doubt]:
    """A name that the document has only here, where the sides next to it have a name that is nearly the same."""
    sides = part.sides
    for place, side in enumerate(sides if step.strays and step.display else ()):
        others = [one for one in (*sides[:place][-1:], *sides[place + 1 :][:1]) if not definable(one)]
        beside = [one for other in others for one in mentions(other)]
        ours = Counter(map(_parts, mentions(side)))
        for node, mention in _named(side) if size(side) > 3 else ():
            letter, marks = _parts(mention)
            if f"{letter} {marks}".strip() not in step.strays or not marks or mention.name.word:
                continue
            twins = [one for one in beside if _parts(one)[1] == marks and _parts(one) not in ours and not one.name.word]
            if twins and " ".join(_parts(twins[0])) not in step.strays:
                message = (
                    f"${mention.plain.shown()}$ stands nowhere else; the other side has ${twins[0].plain.shown()}$"
                )
                yield Doubt("stray-symbol", message, node.start, node.end)


def ignored_parameters(step: Step, part: Part, premises: Sequence[Fact]) -> Iterator[Doubt]:
    """In h(t) = sin 2f, or in b(c) = R(s) where c stands nowhere else. A loss may well hide its parameters."""
    chain = part.node
    if not isinstance(chain, s.Chain) or chain.relations[0].name not in ("=", ":="):
        return
    head, body = definable(chain.sides[0]), chain.sides[1]
    if head is None or not head.arguments or is_standard(head.mention.name) or size(body) < 3:
        return
    written = {one.name.lower() for side in chain.sides[1:] for one in s.walk(side) if isinstance(one, s.Letter)}
    defined = {name.letter for fact in premises if fact.kind != "declaration" for name in fact.subjects}
    alone = standing_alone([body])
    free = {name: node for name, node in free_letters(body, alone).items() if name in alone}
    others = {name: node for name, node in free.items() if name not in labels(chain.sides[0]) | _CONSTANTS}
    calls = (
        one for one in every_operand(body, alone) if one.kind == "call" and word_of(one.head).lower() not in SPELLINGS
    )
    passed = any(mention_of(item) and labels(item) <= others.keys() for one in calls for item in items_of(one.body))
    for argument in head.arguments:
        name = simple_name(argument)
        if name is None or name.word or name.letter.lower() in written or not others:
            continue
        lone = len(others) == 1 and len(head.arguments) == 1 and others.keys() <= VARIABLE_LETTERS - defined | {"f"}
        plain = all(is_standard(one.name) or one.name.word or label(one) in alone for one in mentions(body))
        if (lone and plain and name.letter in VARIABLE_LETTERS and name.bare) or (
            spellings(argument)[0] in step.strays and passed
        ):
            message = f"the right side never uses the parameter ${spell(argument)}$"
            yield Doubt("unused-parameter", message, argument.start, argument.end)
