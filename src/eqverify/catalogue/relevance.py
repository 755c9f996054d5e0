"""Which of a file's declarations bear on one entry."""

from __future__ import annotations

from collections.abc import Iterable

from ..latex.syntax import Chain
from ..notation.names import Name
from ..notation.scope import Scope
from ..notation.survey import survey
from .model import Entry, Text
from .scopes import Version


def idle(entry: Entry, version: Version) -> set[str]:
    """The file-wide givens and definitions whose letters are neither in the entry nor in a definition it needs."""
    scope, shared = version.after, entry.chapter.context
    quoted = [latex for name in entry.builds_on if name in scope.entries for latex in scope.entries[name].latex]
    own = [version.text.text, *(text.text for text in entry.quoting), *quoted]
    pending = [name for latex in own for part in scope.parse(latex)[1] for name in survey(part.node).names]
    reached: set[Name] = set()
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += (inner for one in scope.definitions.get(name, ()) for inner in survey(one.body).names)
    letters = {name.letter for name in reached}
    return {text.text for text in (*shared.given, *shared.define) if letters.isdisjoint(_subjects(text, scope))}


def _subjects(text: Text, scope: Scope) -> Iterable[str]:
    """The letters that a statement is about: all but its indices and sizes."""
    for part in scope.parse(text.text)[1]:
        declares = isinstance(part.node, Chain) and (scope.definitions_of(part) or part.node.relations[0].name == "in")
        found = survey(part.sides[0] if declares else part.node)
        yield from (name.letter for name in found.names if name.letter.lower() in found.letters)
