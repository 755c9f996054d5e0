"""A name that comes from nowhere, and stands just where the text around it has a familiar one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....latex import syntax as s
from ....latex.spelling import spell
from ....memory import remembered
from ....notation.letters import INDEX_LETTERS, SIZE_LETTERS
from ....notation.names import is_transpose, simple_name
from ....notation.rows import Row
from ....steps import Doubt
from ..likeness import labels, look, size
from .parallels import pattern_of
from .uses import Use, doubt, has_dots, usage

_FAMILIAR = 3
"""A name is familiar if so many formulas have it."""
_LONGEST = 12
_SMALLEST = 4
_SIZES = SIZE_LETTERS | frozenset("pST")


@dataclass(frozen=True)
class _Twin:
    """A piece that differs from one round a name only in one letter of that name."""

    piece: s.Node
    wrong: s.Node
    right: s.Node
    shared: int
    """How many letters and numbers the two have in common."""
    name: str
    """The name that it has instead."""

    @property
    def by_case(self) -> bool:
        return look(self.wrong).lower() == look(self.right).lower()


def _spelling(use: Use) -> str:
    """A name, spelt so that its uses at other indices are the same."""
    fixed = [look(one) for one in use.mention.below if (name := simple_name(one)) and name.letter not in INDEX_LETTERS]
    return " ".join([use.name, *fixed]).strip()


@remembered
def uses_by_name(tree: s.Node) -> dict[str, list[Use]]:
    found: defaultdict[str, list[Use]] = defaultdict(list)
    for use in usage(tree).uses:
        for name in dict.fromkeys((_spelling(use), use.name)):
            found[name].append(use)
    return dict(found)


@remembered
def _pieces(tree: s.Node) -> dict[str, list[s.Node]]:
    """Its small parts, and the neighbouring pairs in its products, by their frames."""
    found: defaultdict[str, list[s.Node]] = defaultdict(list)
    for node in s.walk(tree):
        row = Row.of(node)
        for piece in (node, *(row.part(at, at + 2) for at in range(len(row) - 1) if len(row) > 2)):
            if 2 <= len(pattern_of(piece).fillers) <= _LONGEST and not isinstance(piece, s.Formula | s.Clause):
                found[pattern_of(piece).frame].append(piece)
    return dict(found)


def _holds(outer: s.Node, inner: s.Node) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _twins(use: Use, tree: s.Node, others: Sequence[s.Node]) -> Iterator[_Twin]:
    for piece in (one for pieces in _pieces(tree).values() for one in pieces if _holds(one, use.node)):
        ours = pattern_of(piece)
        for there, other in ((near, one) for near in others for one in _pieces(near).get(ours.frame, ())):
            match [(a, b) for a, b in zip(ours.fillers, pattern_of(other).fillers, strict=True) if look(a) != look(b)]:
                case [(s.Letter() as wrong, s.Letter() as right)] if _holds(use.node, wrong):
                    names = (one for one in usage(there).uses if type(one.node) is type(use.node))
                    name = next((one for one in names if _holds(one.node, right)), None)
                    if name and right.font == wrong.font:
                        yield _Twin(other, wrong, right, len(ours.fillers) - 1, _spelling(name))


def _is_on_left(use: Use, tree: s.Node) -> bool:
    return any(_holds(one.sides[0], use.node) for one in s.walk(tree) if isinstance(one, s.Chain) and _is_equation(one))


def _is_equation(chain: s.Chain) -> bool:
    return chain.relations[0].name in ("=", ":=")


def _passes_through(uses: Sequence[Use], tree: s.Node) -> bool:
    """Whether a name enters a chain of steps and leaves it again."""
    return any(
        not has_dots(chain)
        and all(sign.name in ("=", "<=", ">=") for sign in chain.relations)
        and all(any(_holds(side, use.node) for side in chain.sides[1:-1]) for use in uses)
        for clause in s.children(tree)
        for chain in s.children(clause)
        if isinstance(chain, s.Chain)
    )


class _Text:
    """The formulas round one, and which of its names stand elsewhere in the document."""

    def __init__(self, near: Sequence[s.Node], common: frozenset[str]) -> None:
        self.near, self._common = near, common
        self._vocabularies = list(map(uses_by_name, near))

    def is_unique(self, name: str) -> bool:
        return name not in self._common

    def around(self, name: str) -> int:
        """How many of them have the name."""
        return sum([name in one for one in self._vocabularies])


def strangers(near: Sequence[s.Node], place: int, common: frozenset[str]) -> Iterator[Doubt]:
    if size(tree := near[place]) < _SMALLEST:
        return
    text = _Text(near, common)
    for name, uses in uses_by_name(tree).items():
        if text.around(name) > 1:
            found = _without_index(name, uses, tree, near)
        elif _spelling(uses[0]) == name and all(one.free for one in uses):
            found = _mistaken(name, uses, tree, text)
        else:
            continue
        if found:
            yield found


def _mistaken(name: str, uses: Sequence[Use], tree: s.Node, text: _Text) -> Doubt | None:
    """Texts bring in new names all the time, so being new is not enough. It must be a size, or pass through a chain, or
    have its subscript in the other case."""
    use, unique = uses[0], text.is_unique(name)
    counts = name in _SIZES and use.owner is not None and not has_dots(tree)
    if not (counts or (unique and " " in name)):
        return None
    subscripts = (one for one in usage(tree).uses if one.owner and _holds(use.node, one.node))
    if not counts and (_is_on_left(use, tree) or not all(one.free for one in subscripts)):
        return None
    passing = unique and _passes_through(uses, tree)

    def tells(twin: _Twin) -> bool:
        if counts:
            return twin.shared > 2 and (twin.by_case or twin.name not in uses_by_name(tree))
        last = look(twin.wrong).strip() in _SIZES and not text.is_unique(look(twin.wrong).strip())
        lowered = twin.by_case and twin.wrong in use.mention.below and not last and not has_dots(tree)
        return lowered or (passing and twin.shared > 1)

    familiar = (one for one in _twins(use, tree, text.near) if text.around(one.name) >= _FAMILIAR)
    twin = max(filter(tells, familiar), key=lambda one: (one.by_case, one.shared), default=None)
    if twin is None:
        return None
    where = "else" if unique else "near"
    message = f"${spell(use.node)}$ stands nowhere {where}, and the text has ${spell(twin.piece)}$"
    return doubt("stray-symbol", message, twin.wrong, twin.right)


def _without_index(name: str, uses: Sequence[Use], tree: s.Node, near: Sequence[s.Node]) -> Doubt | None:
    """A name that has a subscript at every other place, in this formula and round it."""
    bare = [one for one in uses if not one.mention.indices]
    if len(bare) != 1 or len(uses) < 3 or not (bare[0].is_variable and bare[0].free) or bare[0].owner or has_dots(tree):
        return None
    others = [use for one in near for use in uses_by_name(one).get(name, ()) if use is not bare[0]]
    lettered = all(one.mention.name == bare[0].mention.name and any(map(labels, one.mention.indices)) for one in others)
    if _is_on_left(bare[0], tree) or bare[0].mention.name.bold or is_transpose(bare[0].mention.power):
        return None  # it names the whole family
    if lettered and len(others) > _FAMILIAR + 2 and bare[0].node.start > uses[0].node.start:
        message = f"${spell(bare[0].node)}$ has a subscript everywhere else near here, as in ${spell(uses[0].node)}$"
        return doubt("stray-symbol", message, bare[0].node)
    return None
