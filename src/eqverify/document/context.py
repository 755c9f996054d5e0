"""What a document has stated so far, and the few statements of it that bear on one formula.

A statement is kept whether or not it holds, so no step waits for another's verdict. Each letter remembers a bounded
number of them, so the cost of a formula does not grow with the text before it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from operator import attrgetter

from ..memory import kept
from ..record import record, replace
from ..results import Source
from ..steps import Bearing, Premise
from ..verdict.steps.facts import MEANINGS, is_within
from .gists import Gist
from .passages import Passage

_REMEMBERED = 16
_MOST_DECLARATIONS = 8
_MOST_DEFINITIONS = 24
_MOST_OF_A_KIND = 7
_LONGEST_SIGN = 3
"""As in w₀ > 0."""


@record(eq=False)
class Stated:
    premise: Premise
    gist: Gist
    source: Source | None = None
    """None for what the settings say."""
    passage: Passage | None = None
    """None for a directive."""
    order: int = 0

    def has_ended(self, passage: Passage | None) -> bool:
        """What a theorem or its proof says of a plain small letter, or of a variable's law, is for that theorem."""
        own = self.passage
        if not (self.gist.is_local and own and passage):
            return False
        return own.setting in ("statement", "proof") and self.bearing(passage) == "far"

    def as_premise(self, bearing: Bearing) -> Premise:
        """One object for all the steps on which it bears in this way."""
        if bearing not in self._premises:
            self._premises[bearing] = replace(self.premise, bearing=bearing)
        return self._premises[bearing]

    @kept
    def _premises(self) -> dict[Bearing, Premise]:
        return {self.premise.bearing: self.premise}

    def bearing(self, passage: Passage) -> Bearing:
        own = self.passage
        if own is None:
            return "directive"
        assumed = own.setting == "assumption" or (own.theorem is not None and own.theorem == passage.theorem)
        return "near" if own.section == passage.section or assumed else "far"


def _filed_under(gist: Gist) -> set[str]:
    # A word is looked up by its first letter, since a formula may spell it as a run of letters.
    return {letter[0] if letter.isalpha() else letter for letter in gist.topics}


class Context:
    def __init__(self) -> None:
        self._count = count(1)
        self._meanings: defaultdict[str, list[Stated]] = defaultdict(list)
        self._others: defaultdict[str, list[Stated]] = defaultdict(list)
        self._declarations: defaultdict[str, list[Stated]] = defaultdict(list)
        self._ordered: defaultdict[str, list[Stated]] = defaultdict(list)
        """What the author's directives say. It lasts."""
        self._forgotten: dict[str, int] = {}

    def stamped(self, stated: Stated) -> Stated:
        return replace(stated, order=next(self._count))

    def learn(self, stated: Stated) -> None:
        gist = stated.gist
        lasting = gist.kind in MEANINGS and not self._is_hypothesis(stated)
        for letter in _filed_under(gist):
            if stated.passage is None:
                self._ordered[letter] = [*self._ordered[letter][-4 * _REMEMBERED :], stated]
                continue
            for table in (self._declarations, self._meanings) if lasting else (self._others,):
                table[letter] = [old for old in table[letter] if not _supersedes(stated, old)]
            table = self._others if not lasting else self._declarations if gist.is_descriptive else self._meanings
            table[letter] = [*table[letter][1 - _REMEMBERED :], stated]

    def _is_hypothesis(self, stated: Stated) -> bool:
        """In a theorem or a proof, B = Cᵀ defines nothing if it is supposed, or if B has been a variable before."""
        own, gist = stated.passage, stated.gist
        if own is None or gist.kind != "abbreviation" or own.setting not in ("statement", "proof"):
            return False
        declared = (one for letter in _filed_under(gist) for one in self._declarations.get(letter, ()))
        before = (one for one in declared if one.bearing(own) == "far")
        return own.stance == "posed" or any(gist.subjects <= one.gist.subjects for one in before)

    def forget(self, names: Iterable[str]) -> None:
        self._forgotten |= dict.fromkeys(names, next(self._count))

    def remembers(self, stated: Stated) -> bool:
        return not self._forgotten or all(self._forgotten.get(name, 0) < stated.order for name in stated.gist.names)

    def meanings(self, letters: frozenset[str], passage: Passage | None = None) -> list[Stated]:
        """The directives that these letters lead to, and the latest such declarations and definitions."""
        found: dict[Stated, None] = {}
        room = {True: _MOST_DECLARATIONS, False: _MOST_DEFINITIONS}
        seen: set[str] = set()
        waiting: dict[int, Stated] = {}

        def reach(more: frozenset[str]) -> None:
            for letter in more - seen:
                seen.add(letter)
                for table in self._ordered, self._declarations, self._meanings:
                    for one in table.get(letter, ()):
                        if one not in found and not (one.gist.is_local and one.has_ended(passage)):
                            waiting[one.order] = one

        reach(letters)
        own = set(waiting)
        while waiting:
            one = waiting.pop(max(waiting))
            describes = one.gist.is_descriptive
            free = not one.passage or (describes and one.order in own)
            if (free or room[describes] > 0) and _is_about(one.gist, seen) and self.remembers(one):
                found[one] = None
                room[describes] -= not free
                reach(one.gist.letters)
        return list(found)

    def others(self, passage: Passage, letters: frozenset[str], names: frozenset[str]) -> list[Stated]:
        """The latest hypotheses about just these letters, the latest equations with a side in just these names, and
        the section's last few statements with any of them."""
        filed = set[Stated]().union(*(self._others.get(letter, ()) for letter in letters))
        latest = [one for one in filed if _is_current(one, passage) and self.remembers(one)]
        latest.sort(key=attrgetter("order"), reverse=True)
        conditions = [one for one in latest if one.gist.kind != "equation" and is_within(one.gist.letters, letters)]
        equations = [one for one in latest if any(map(names.issuperset, one.gist.sides))]
        worded = [one for one in conditions if one.premise.part is None]
        signs = [one for one in conditions if one.gist.size <= _LONGEST_SIGN]
        recent = [one for one in latest if one.bearing(passage) != "far" and one.gist.labels & names]
        groups = conditions, worded, equations, recent
        return [*(one for group in groups for one in group[:_MOST_OF_A_KIND]), *signs[: 2 * _MOST_OF_A_KIND]]


def _is_current(stated: Stated, passage: Passage) -> bool:
    """A value belongs to one example, and an equation to one section. A range may last."""
    gist = stated.gist
    if stated.bearing(passage) == "far":
        return gist.kind == "condition" and gist.left is None
    return gist.kind != "value" or stated.passage is None or passage.number - stated.passage.number < 6


def _is_about(gist: Gist, letters: set[str]) -> bool:
    if not gist.subjects or not letters.isdisjoint(gist.topics):
        return True
    return any(one.isalpha() and letters.issuperset(one) for one in gist.topics)


def _supersedes(later: Stated, earlier: Stated) -> bool:
    """A name that is declared anew, given another value, or introduced in a later section, has lost its old one."""
    new, old = later.gist, earlier.gist
    if new.kind == old.kind and new.look == old.look:
        return True
    if not (old.subjects and old.subjects <= new.subjects and later.passage and earlier.passage):
        return False
    if new.kind == "value":
        return new.left is not None and new.left == old.left and later.passage.number > earlier.passage.number
    shaped = old.kind == "declaration" and old.is_bold  # a bold name keeps its shape
    if new.kind == old.kind == "declaration":
        vaguer = shaped and later.premise.part is None and earlier.premise.part is not None
        return later.passage.number > earlier.passage.number + 1 and not vaguer
    moved = later.passage.section != earlier.passage.section
    if moved and new.kind == old.kind == "abbreviation" and new.left and old.left:
        return new.left == old.left
    return moved and "declaration" in (new.kind, old.kind) and old.kind != "function" and not shaped
