"""The scope in which each entry is read: its file's declarations, the entries it uses, and its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from ..errors import InputError
from ..latex.macros import Macros
from ..latex.syntax import Chain
from ..meaning import Formula, Scope, Statement, read_formula
from ..record import record
from ..results import Role
from .model import Catalogue, Chapter, Context, Derivation, Entry, Property, Text


@record
class Version:
    """An entry's printed or corrected formula, read."""

    text: Text
    role: Role | None
    before: Scope
    formula: Formula
    after: Scope
    """With what the formula defines, and the definitions that build on it."""


@contextmanager
def placed(text: Text, file: str) -> Iterator[None]:
    """Give an error in reading `text` its place in the catalogue."""
    try:
        yield
    except InputError as error:
        if error.file is not None:
            raise
        line = text.line_at(error.start) if error.source == text.text else text.line
        raise InputError(error.message, error.code, error.source, error.start, error.end, file, line) from None


class Reader:
    """Reads each entry of a catalogue at most once."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.chapters: dict[str, Scope] = {}
        self.versions: dict[tuple[str, str], Version] = {}

    def printed(self, name: str) -> Version:
        entry = self.catalogue[name]
        return self._version(entry, entry.formula)

    def meant(self, name: str) -> Version:
        """What other entries see: the correction, if there is one."""
        entry = self.catalogue[name]
        return self._version(entry, entry.correction or entry.formula)

    def for_property(self, entry: Entry, version: Version, guard: Property | Derivation) -> Scope:
        scope = self._using(version.after, (use.text for use in guard.context.uses if use.text != entry.id))
        # The entry's own definitions win over those of the entries that the property brings in.
        scope = self._quoting(scope.merge(version.after), guard.quoting, entry)
        return _extended(
            scope.with_entry(entry.id, version.text.text, version.before, version.role), guard.context, entry.file
        )

    def for_derivation(self, entry: Entry, version: Version, derivation: Derivation) -> Scope:
        """As for a property, but without what the entry's own formula says: that is to be derived."""
        return self.for_property(entry, replace(version, after=version.before), derivation)

    def macros(self, entry: Entry) -> Macros:
        return self._chapter(entry.chapter).macros

    def using(self, names: Iterable[str]) -> Scope:
        return self._using(Scope(), names)

    def _version(self, entry: Entry, text: Text) -> Version:
        key = entry.id, text.text
        if key not in self.versions:
            self._read_foundations(entry)
            scope = self._using(Scope(), entry.uses).merge(self._chapter(entry.chapter))
            before = _extended(self._quoting(scope, entry.quoting, entry), entry.context, entry.file)
            with placed(text, entry.file):
                role, formula = _read(text.text, before, entry.role)
            after = formula.scope.with_entry(entry.id, text.text, before, role)
            after = _extended(after, Context(define=entry.then), entry.file)
            self.versions[key] = Version(text, role, before, formula, after)
        return self.versions[key]

    def _read_foundations(self, entry: Entry) -> None:
        """Deepest first, so that a long chain of `uses` needs no deep recursion."""
        pending = self._unread(entry)
        while pending:
            if deeper := self._unread(self.catalogue[pending[-1]]):
                pending += deeper
            else:
                self._needed(pending.pop())

    def _unread(self, entry: Entry) -> list[str]:
        others = map(self.catalogue.__getitem__, entry.builds_on)
        return [one.id for one in others if (one.id, (one.correction or one.formula).text) not in self.versions]

    def _needed(self, name: str) -> Version:
        try:
            version = self.meant(name)
            for statement in version.formula.statements:
                if statement.error is not None:
                    with placed(version.text, self.catalogue[name].file):
                        raise statement.error
        except InputError as error:
            if error.code == "unreadable-use":
                raise
            message = f"this needs {name}, which cannot be read: {error}"
            raise InputError(message, "unreadable-use", file=error.file, line=error.line) from None
        return version

    def _using(self, scope: Scope, names: Iterable[str]) -> Scope:
        for name in names:
            scope = scope.merge(self._needed(name).after)
        return scope

    def _quoting(self, scope: Scope, texts: Iterable[Text], entry: Entry) -> Scope:
        for name in dict.fromkeys(name for text in texts for name in text.references if name != entry.id):
            version = self._needed(name)
            scope = scope.with_entry(name, version.text.text, version.before, version.role)
        return scope

    def _chapter(self, chapter: Chapter) -> Scope:
        if chapter.file not in self.chapters:
            macros = Scope().macros
            if chapter.notation:
                with placed(chapter.notation, chapter.file):
                    macros = macros.with_notation(chapter.notation.text)
            if chapter.macros:
                with placed(chapter.macros, chapter.file):
                    macros = macros.define(chapter.macros.text)
            self.chapters[chapter.file] = _extended(Scope().with_macros(macros), chapter.context, chapter.file)
        return self.chapters[chapter.file]


def _read(latex: str, scope: Scope, role: Role | None) -> tuple[Role | None, Formula]:
    formula = read_formula(latex, scope, role, by_sides=True)
    main = [statement for statement in formula.statements if not statement.part.keyword]
    if role is None and main and all(map(_is_guessed, main)):
        return "claim", read_formula(latex, scope, "claim")
    return role, formula


def _is_guessed(statement: Statement) -> bool:
    """A document guesses that x = x + 1 is an update, and x > 0 a condition. In a catalogue both are claims."""
    node = statement.part.node
    ordered = isinstance(node, Chain) and all(sign.name in ("<", "<=", ">", ">=", "!=") for sign in node.relations)
    return statement.basis == "both-sides" or (statement.basis == "declaration" and ordered)


def _extended(scope: Scope, context: Context, file: str) -> Scope:
    for texts, add in ((context.given, Scope.given), (context.define, Scope.define)):
        for text in texts:
            with placed(text, file):
                scope = add(scope, text.text)
    return scope


@lru_cache(maxsize=4)
def reader_of(catalogue: Catalogue) -> Reader:
    return Reader(catalogue)


def scope_for(catalogue: Catalogue, ids: Iterable[str]) -> Scope:
    """The definitions and givens of these entries, and of those that they use."""
    return reader_of(catalogue).using([catalogue[name].id for name in ids])
