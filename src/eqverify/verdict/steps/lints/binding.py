"""An operator that never uses its variable, and an index that has got out of its sum."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....latex import syntax as s
from ....latex.spelling import spell
from ....notation.letters import INDEX_LETTERS
from ....notation.names import Mention, is_dots, is_index, items_of, mention_of, mentions, simple_name
from ....notation.outline import Part
from ....notation.records import definable
from ....notation.rows import Row
from ....steps import Doubt
from ..facts import Fact
from ..likeness import label, labels, look
from ..operands import Operand, bracketed, every_operand, operands, standing_alone, word_of

_BINDERS = ("sum", "prod", "integral", "extremum")
_RUNNING = frozenset("ijkl")
"""Letters that are nearly always bound, where n and t are as often a size and the present time."""
_WORDS = {"sum": "sum", "prod": "product", "integral": "integral"}


def _binders(side: s.Node) -> list[Operand]:
    return [one for one in every_operand(bracketed(side), standing_alone([side])) if one.kind in _BINDERS]


def _scripts(mention: Mention) -> tuple[s.Node, ...]:
    return (*mention.indices, *filter(None, [mention.power]))


def _letters(node: s.Node) -> set[str]:
    """Every letter in it, those of a subscript that was taken for a word included."""
    found = {part.name for part in s.walk(node) if isinstance(part, s.Letter)}
    return found.union(
        *(part.text for part in s.walk(node) if isinstance(part, s.Word) and not part.operator and len(part.text) < 4)
    )


def _indices_in(node: s.Node) -> set[str]:
    used = (index for one in mentions(node) for index in one.indices if is_index(index))
    return {name for index in used for name in labels(index)} & INDEX_LETTERS


def idle_binders(part: Part) -> Iterator[Doubt]:
    for side in part.sides:
        binders = _binders(side)
        general = {name for other in part.sides[:1] if other is not side for name, _ in _free_indices(bracketed(other))}
        for binder in binders:
            yield from _self_bounded(binder, binders)
            names = [one for variable in binder.variables if (one := mention_of(variable))]
            if len(names) == len(binder.variables) == 1 and _is_idle(binder, names[0], binders, general):
                what = _WORDS.get(binder.kind, word_of(binder.head))
                message = f"the {what} over ${spell(binder.variables[0])}$ never uses it"
                yield Doubt("unused-index", message, binder.head.start, binder.head.end)


def _is_idle(binder: Operand, name: Mention, binders: list[Operand], general: set[str]) -> bool:
    """Σᵢ c is n c, and a loss depends on θ without showing it. A slip has some other name in the variable's place,
    and not one of the `general` indices, for all of whose values the equation is stated."""
    body = binder.body
    if word_of(binder.head) == "lim" or label(name) in labels(body) or any(map(is_dots, s.walk(body))):
        return False
    twins = [one for one in mentions(body) if one.name.letter == name.name.letter]
    if binder.kind == "extremum":
        return (
            bool(twins)
            and all(one.name.accents or one.name.sup for one in twins)
            and name.name.bare
            and not name.indices
        )
    if binder.kind == "integral" or twins or name.name.letter in _letters(body) or name.indices:
        return False
    inner = {label(one) for other in _binders(body) for variable in other.variables for one in mentions(variable)}
    limits = labels(binder.head)
    outer = {
        label(one)
        for other in binders
        if other is not binder
        for variable in other.variables
        for one in mentions(variable)
    }
    rivals = _indices_in(body) - inner - limits - general
    # Under Σᵢ Σⱼ the body may well have only i. In a denominator, a sum of equal terms would cancel.
    nested = any(Row.of(other.body).factors[0] is binder.head for other in binders)
    return bool(rivals - outer if nested else rivals) and _is_index_like(binder)


def _is_index_like(binder: Operand) -> bool:
    name = simple_name(binder.variables[0])
    ranged = isinstance(binder.head, s.Scripts) and binder.head.sup is not None
    return name is not None and name.bare and (ranged or name.letter in INDEX_LETTERS)


def _self_bounded(binder: Operand, binders: list[Operand]) -> Iterator[Doubt]:
    head = binder.head
    if binder.kind not in ("sum", "prod") or not isinstance(head, s.Scripts) or len(binder.variables) != 1:
        return
    own, shown = look(binder.variables[0]), spell(binder.variables[0])
    ranges = [one for one in items_of(head.sub or s.Blank()) if isinstance(one, s.Chain) and len(one.sides) == 2]
    starts = [one.sides[1] for one in ranges if look(one.sides[0]) == own and one.relations[0].name in ("=", "!=")]
    if any(look(limit) == own for limit in (*starts, *filter(None, [head.sup]))):
        yield Doubt("rebound-index", f"${shown}$ is a limit of its own {_WORDS[binder.kind]}", head.start, head.end)
    following = Row.of(binder.body).factors[0]
    for other in binders:
        if other.head is following and other.kind in ("sum", "prod") and own in map(look, other.variables):
            yield Doubt("rebound-index", f"${shown}$ is bound twice in a row", other.head.start, other.head.end)


def _free_indices(node: s.Node, bound: frozenset[str] = frozenset()) -> Iterator[tuple[str, s.Node]]:
    """Each index that no operator binds, with the name that has it."""
    if mention := mention_of(node):
        used = {name for index in mention.indices if is_index(index) for name in labels(index)}
        yield from ((name, node) for name in sorted(used - bound))
        yield from _free_indices(mention.power, bound) if mention.power else ()
    elif isinstance(node, s.Product):
        for one in operands(Row.of(node), frozenset()):
            if one.kind in _BINDERS or one.kind in ("mean", "variance"):
                named = labels(one.head) if one.kind != "integral" else frozenset().union(*map(labels, one.variables))
                bare = one.kind in ("sum", "prod") and not one.variables
                yield from () if bare else _free_indices(one.body, bound | named)
            else:
                yield from _free_indices(one.head, bound)
                yield from _free_indices(one.body, bound)
    elif not (isinstance(node, s.Brackets) and node.left == "{" and not isinstance(node.body, s.Sum | s.Product)):
        for child in s.children(node):
            yield from _free_indices(child, bound)


def escaped_indices(part: Part, parts: Sequence[Part], premises: Sequence[Fact]) -> Iterator[Doubt]:
    """An index that is free on one side of an equation only, while some sum runs over it or another index is left
    without a partner."""
    chain = part.node
    if not isinstance(chain, s.Chain) or any(sign.name != "=" for sign in chain.relations[:1]):
        return
    sides = [bracketed(side) for side in chain.sides]
    free = [dict(reversed(list(_free_indices(side)))) for side in sides]
    summed = [
        {name for one in _binders(side) if one.kind != "extremum" for v in one.variables for name in labels(v)}
        for side in sides
    ]
    stated = set().union(*map(_letters, part.guards), *(_letters(one.node) for one in parts if one.keyword))
    stated |= {name for fact in premises if fact.kind == "value" for name in labels(fact.node)}
    for place, side in enumerate(sides):
        if not place or chain.relations[place - 1].name != "=":
            continue
        before = sides[:place]
        outside = set().union(*(_letters(one) - summed[at] | free[at].keys() for at, one in enumerate(before)))
        for name, where in free[place].items():
            if name not in _RUNNING or name in outside | stated or any(map(is_dots, s.walk(side))):
                continue
            orphans = (free[0].keys() & _RUNNING) - _letters(side)
            if (
                name in summed[place] | summed[place - 1]
                and (summed[place] or not free[0])
                and (place > 1 or not _is_named(chain.sides[0]))
            ):
                yield Doubt(
                    "one-sided-index", f"the index ${name}$ is free here, outside its sum", where.start, where.end
                )
            elif orphans and len(sides) == 2 and not mention_of(side):
                message = f"the index ${name}$ is free on this side only, and ${min(orphans)}$ on the other only"
                yield Doubt("one-sided-index", message, where.start, where.end)


def _is_named(left: s.Node) -> bool:
    """What is being defined may depend on an index without showing it."""
    return definable(left) is not None
