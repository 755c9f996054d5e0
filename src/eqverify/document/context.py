"""What a document has said so far, and the few facts of it that bear on one formula.

Each letter remembers a bounded number of facts, so the cost of a formula does not grow with the text before it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal

from ..errors import InputError
from ..latex import syntax as s
from ..latex.macros import Macros
from ..meaning import Scope, Statement
from ..notation.letters import INDEX_LETTERS
from ..notation.names import Name, items_of, mention_of, mentions
from ..notation.phrases import declarations
from ..notation.records import head_of
from .sketch import Equations

FactKind = Literal["declaration", "function", "abbreviation", "value", "condition"]
"""A `function` is defined with arguments and an `abbreviation` without. A `value` such as `n = 10` belongs to one
example, so it is used like a condition: to let a step pass, and never to refute one."""

_REMEMBERED = 16
_MOST_DEFINITIONS = 32
_MOST_CONDITIONS = 6


@dataclass(frozen=True, eq=False)
class Fact:
    kind: FactKind
    add: Callable[[Scope], Scope]
    node: s.Node
    letters: frozenset[str]
    subjects: frozenset[Name]
    """The names that it declares or defines."""
    order: int = 0
    section: int = 0
    """Counted from 1. A convention, which belongs to no section, has 0."""
    sentence: int = 0

    def within(self, letters: frozenset[str]) -> bool:
        """A condition with a name of its own can be met by choosing that name, so it says little of the others."""
        telling = self.letters - INDEX_LETTERS
        return telling <= letters and bool((telling or self.letters) & letters)


def letters_in(node: s.Node) -> frozenset[str]:
    """Without case, font or accent, since xᵢⱼ is an entry of X. A word counts as its letters too: it may be joined."""
    found = {mention.name.letter.lower() for mention in mentions(node)}
    return frozenset(found.union(*(word for word in found if word.isalpha())))


def fact_of(statement: Statement, *, defining: bool) -> Fact:
    node = statement.part.node
    first = node.sides[0] if isinstance(node, s.Chain) else node.parts[0] if isinstance(node, s.Clause) else node
    letters = letters_in(node)
    if defining and isinstance(node, s.Chain):
        head = head_of(node.sides[-1] if node.relations[0].name == "=:" else first)
        if head is not None:
            numeric = not any(mentions(node.sides[-1]))
            kind: FactKind = "function" if head.arguments else "value" if numeric else "abbreviation"
            return Fact(kind, statement.added_to, node, letters, frozenset({head.mention.name}))
    bounds = isinstance(node, s.Chain) and node.relations[0].name not in ("in", ":", "sim")
    if isinstance(node, s.Chain) and node.relations[0].name == "in":  # a set that has only a name declares nothing
        bounds = not declarations(node, statement.part.source) and any(mentions(node.sides[1]))
    if statement.basis == "declaration" and not bounds:
        subjects = frozenset(found.name for item in items_of(first) if (found := mention_of(item)))
        return Fact("declaration", lambda scope: scope.assuming(statement.part), node, letters, subjects)
    return Fact("condition", lambda scope: scope.assuming(statement.part), node, letters, frozenset())


def stated_fact(latex: str, macros: Macros, kind: FactKind) -> Fact:
    """A fact from a directive, the settings or a sentence's words. Raises `InputError` if it cannot be used."""
    alone = Scope(macros)
    alone = alone.define(latex) if kind in ("function", "abbreviation") else alone.given(latex)
    node = s.Listing(tuple(part.node for part in Scope(macros).parse(latex)[1]), ())
    subjects = frozenset((*alone.declarations, *alone.definitions))
    return Fact(kind, lambda scope: scope.merge(alone), node, letters_in(node), subjects)


def _filed_under(fact: Fact) -> set[str]:
    letters = {name.letter.lower() for name in fact.subjects} or set(fact.letters)
    # A word is looked up by its first letter, since a formula may spell it as a run of letters.
    return {letter[0] if letter.isalpha() else letter for letter in letters}


class Context:
    def __init__(self) -> None:
        self.section = 0
        self.sentence = 0
        self.equations = Equations()
        self._count = 0
        self._meanings: defaultdict[str, list[Fact]] = defaultdict(list)
        self._conditions: defaultdict[str, list[Fact]] = defaultdict(list)
        self._ordered: defaultdict[str, list[Fact]] = defaultdict(list)
        """What the author's directives say. It lasts, and comes after anything that was inferred."""

    def __copy__(self) -> Context:
        twin = Context()
        twin.__dict__.update({name: copy(value) for name, value in self.__dict__.items()})
        return twin

    def _stamped(self, fact: Fact) -> Fact:
        self._count += 1
        return replace(fact, order=self._count, section=self.section, sentence=self.sentence)

    def order(self, fact: Fact) -> None:
        fact = self._stamped(fact)
        for node in items_of(fact.node):
            self.equations.learn(node)
        for letter in _filed_under(fact):
            self._ordered[letter] = [*self._ordered[letter][-4 * _REMEMBERED :], fact]

    def learn(self, fact: Fact) -> None:
        fact = self._stamped(fact)
        table = self._conditions if fact.kind in ("value", "condition") else self._meanings
        for letter in _filed_under(fact):
            if fact.kind != "value":
                self._meanings[letter] = [old for old in self._meanings[letter] if not _supersedes(fact, old)]
            table[letter] = [*table[letter][1 - _REMEMBERED :], fact]

    def forget(self, names: frozenset[Name]) -> None:
        self.equations.forget(names)
        for table in (self._meanings, self._conditions, self._ordered):
            for letter, facts in table.items():
                table[letter] = [
                    fact for fact in facts if not names & (fact.subjects or {m.name for m in mentions(fact.node)})
                ]

    def meanings(self, letters: Iterable[str]) -> list[Fact]:
        """The declarations and definitions that these letters lead to, nearest first, given in the text's order."""
        found: dict[Fact, None] = {}
        seen = sorted(letters)
        for letter in seen:
            for fact in reversed(self._meanings.get(letter, ())):
                if fact not in found and len(found) < _MOST_DEFINITIONS and _is_about(fact, seen):
                    found[fact] = None
                    seen.extend(sorted(fact.letters.difference(seen)))
        return sorted(found, key=lambda fact: fact.order)

    def conditions(self, letters: frozenset[str]) -> list[Fact]:
        """The latest conditions that could bear on a step in these letters."""
        found = {fact: None for letter in sorted(letters) for fact in self._conditions.get(letter, ())}
        return sorted((fact for fact in found if fact.within(letters)), key=lambda fact: -fact.order)[:_MOST_CONDITIONS]

    def scope(self, facts: Iterable[Fact], letters: frozenset[str], macros: Macros) -> Scope:
        facts = list(facts)
        seen = sorted(letters.union(*(fact.letters for fact in facts)))
        ordered: dict[Fact, None] = {}
        for letter in seen:
            for fact in self._ordered.get(letter, ()):
                ordered[fact] = None
                seen.extend(sorted(fact.letters.difference(seen)))
        settled = {(name, fact.kind == "declaration") for fact in ordered for name in fact.subjects}
        inferred = [f for f in facts if not any((name, f.kind == "declaration") in settled for name in f.subjects)]
        scope = Scope(prose=True)
        for fact in (*inferred, *sorted(ordered, key=lambda fact: fact.order)):
            with suppress(InputError):  # it was reported where it stands
                scope = fact.add(scope)
        return scope.with_macros(macros)


def _is_about(fact: Fact, letters: list[str]) -> bool:
    words = [name.letter.lower() for name in fact.subjects]
    return not words or any(word in letters or (word.isalpha() and set(word) <= set(letters)) for word in words)


def _supersedes(new: Fact, old: Fact) -> bool:
    """A name that is declared anew, or introduced anew in a later section, has lost its old meaning."""
    if not old.subjects or not old.subjects <= new.subjects:
        return False
    if new.kind == old.kind == "declaration":
        return new.sentence > old.sentence + 1
    return new.section != old.section and "declaration" in (new.kind, old.kind) and old.kind != "function"
