"""A catalogue as plain data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import field, replace
from functools import cached_property

from ..errors import InputError
from ..record import record
from ..results import Result, Role

_REFERENCE = re.compile(r"\\(?:eq|side|rhs|holds|objective|constraints|after)\s*\{\s*([^{}]*?)\s*(?::\s*\d+\s*)?\}")


@record
class Text:
    """A string from a catalogue, and the line of the file on which it begins."""

    text: str
    line: int = field(default=1, compare=False)
    spread: bool = field(default=False, compare=False)
    """Its line breaks are line breaks of the file, not escapes."""

    def line_at(self, offset: int | None) -> int:
        return self.line + (self.text.count("\n", 0, offset) if self.spread and offset else 0)

    @property
    def references(self) -> tuple[str, ...]:
        """The entries that this LaTeX quotes, as in `\\rhs{id}`."""
        return tuple(dict.fromkeys(_REFERENCE.findall(self.text)))


@record
class Context:
    """What a formula takes for granted."""

    uses: tuple[Text, ...] = ()
    given: tuple[Text, ...] = ()
    define: tuple[Text, ...] = ()


@record
class Property:
    """A consequence of an entry that breaks if the entry is mistyped."""

    claim: Text
    title: str = ""
    context: Context = Context()
    refutes: bool = False
    """It is false of the printed form of an erratum, and true of the correction."""

    @property
    def quoting(self) -> tuple[Text, ...]:
        return (*self.context.given, *self.context.define, self.claim)


@record
class Derivation:
    """How an entry is arrived at: a question as `derive` takes it, whose answer is what the entry says."""

    question: Text
    gives: tuple[Text, ...]
    """The value of the question, or of each unknown in turn."""
    unknowns: tuple[Text, ...] = ()
    title: str = ""
    context: Context = Context()

    @property
    def quoting(self) -> tuple[Text, ...]:
        return (*self.context.given, *self.context.define, self.question, *self.gives)


Edits = tuple[tuple[str, str], ...]
"""(printed, right) pieces of LaTeX."""


def _edited(text: str, edits: Edits) -> str | None:
    """None if a printed piece does not occur exactly once."""
    for printed, right in edits:
        if text.count(printed) != 1:
            return None
        text = text.replace(printed, right)
    return text


@record
class Erratum:
    reason: str
    correction: Text | None = None
    edits: Edits = ()
    """The correction in pieces, so that the rest of the formula is not copied."""
    line: int = field(default=1, compare=False)


@record
class Chapter:
    """One file, and what it declares for all its entries."""

    title: str
    file: str = field(compare=False)
    macros: Text | None = None
    notation: Text | None = None
    context: Context = Context()
    source: str = field(default="", compare=False)
    """The book or paper that its formulas come from."""


@record
class Entry:
    """Entries are equal if they say the same, wherever they stand."""

    id: str
    latex: Text
    chapter: Chapter
    line: int = field(default=1, compare=False)
    title: str = ""
    sympy: Text | None = None
    role: Role | None = None
    context: Context = Context()
    then: tuple[Text, ...] = ()
    """Definitions that build on the formula."""
    gaps: Edits = ()
    """What completes a formula that the source prints in fragments."""
    properties: tuple[Property, ...] = ()
    erratum: Erratum | None = None
    notes: tuple[str, ...] = ()
    derivations: tuple[Derivation, ...] = ()

    @property
    def guards(self) -> tuple[Property | Derivation, ...]:
        return (*self.properties, *self.derivations)

    @property
    def file(self) -> str:
        return self.chapter.file

    @property
    def uses(self) -> tuple[str, ...]:
        return tuple(use.text for use in self.context.uses)

    @property
    def quoting(self) -> tuple[Text, ...]:
        return (*self.context.given, *self.context.define, *self.then)

    @property
    def texts(self) -> list[Text]:
        """Everything that is read for this entry."""
        shared = self.chapter.context
        guards = (text for guard in self.guards for text in guard.quoting)
        own = (self.formula, self.correction, self.sympy, *self.quoting, *guards, *shared.given, *shared.define)
        return [text for text in own if text]

    @property
    def builds_on(self) -> tuple[str, ...]:
        """The other entries that must be read before this one: those it uses, and those its definitions quote."""
        quoted = [name for text in self.quoting for name in text.references if name != self.id]
        return tuple(dict.fromkeys([*self.uses, *quoted]))

    @property
    def guarded_by(self) -> tuple[str, ...]:
        """The other entries that its properties and derivations name."""
        used = [use.text for guard in self.guards for use in guard.context.uses]
        quoted = [name for guard in self.guards for text in guard.quoting for name in text.references]
        return tuple(name for name in dict.fromkeys([*used, *quoted]) if name != self.id)

    @property
    def formula(self) -> Text:
        """The printed formula as it is read: with its gaps filled, if it still has them."""
        return replace(self.latex, text=_edited(self.latex.text, self.gaps) or self.latex.text)

    @property
    def correction(self) -> Text | None:
        """The corrected formula of an erratum; None if it is none, or if its edits no longer fit the printed form."""
        if self.erratum is None:
            return None
        if self.erratum.correction:
            return self.erratum.correction
        text = _edited(self.formula.text, self.erratum.edits)
        return Text(text, self.erratum.line) if text else None

    def describe(self) -> Result:
        """The entry as a result with nothing checked."""
        shared, own = self.chapter.context, self.context
        supplied = (*shared.given, *shared.define, *own.given, *own.define, *self.then)
        supplied += (self.formula,) if self.gaps else ()
        return Result(
            self.id,
            "skipped",
            title=self.title,
            latex=self.latex.text,
            file=self.file,
            line=self.line,
            chapter=self.chapter.title,
            source=self.chapter.source,
            uses=self.uses,
            notes=self.notes,
            supplied=tuple(text.text for text in supplied),
            erratum=self.erratum.reason if self.erratum else None,
            correction=self.correction.text if self.correction else None,
        )


@record(eq=False)
class Catalogue:
    """Entries in the order of their files. Ids are unique, every id that is named exists, and `uses` has no cycle."""

    entries: tuple[Entry, ...]
    digest: str
    """Of the files' names and texts. It lets a worker recognise a catalogue that it has read before."""
    left_out: tuple[InputError, ...] = ()
    """What is wrong with each file or entry of a subfolder that is no part of it."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Catalogue) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, name: object) -> bool:
        return name in self._by_id

    def __getitem__(self, name: str) -> Entry:
        """The entry with this id, where `4.18` and `c-2` also serve. An unknown id names the nearest ones."""
        if name in self._by_id:
            return self._by_id[name]
        alike = [entry for entry in self if _loosely(entry.id) == _loosely(name)]
        if len(alike) == 1:
            return alike[0]
        raise InputError(f"no entry has the id {name!r}{nearest(name, self._by_id)}", "unknown-id")

    @cached_property
    def _by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self}

    def needs(self, name: str) -> tuple[str, ...]:
        """Every other entry whose text can change this entry's result."""
        entry = self[name]
        found = dict.fromkeys((entry.id, *entry.guarded_by))
        pending = list(found)
        while pending:
            new = [other for other in self[pending.pop()].builds_on if other not in found]
            found.update(dict.fromkeys(new))
            pending += new
        return tuple(found)[1:]

    def affected_by(self, names: Iterable[str]) -> tuple[str, ...]:
        """These entries, and all whose results depend on them, in the catalogue's order."""
        changed = set(names)
        return tuple(entry.id for entry in self if not changed.isdisjoint((entry.id, *self.needs(entry.id))))


def _loosely(name: str) -> str:
    return re.sub(r"[._\s–]", "-", name.strip().lower())


def nearest(name: str, known: Iterable[str]) -> str:
    """A clause that offers the known names most like this one, or nothing."""
    from difflib import get_close_matches  # only on the way to an error, and slow to import

    loose = {_loosely(other): other for other in known}
    close = get_close_matches(_loosely(name), loose, n=3, cutoff=0.5)
    close += [other for other in loose if _loosely(name) in other and other not in close]
    return f"; the nearest: {', '.join(loose[other] for other in close[:5])}" if close else ""
