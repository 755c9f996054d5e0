"""From TOML files to a `Catalogue`, refusing any that is not well formed."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import get_args

from ..errors import InputError
from ..files import read_text
from ..results import Role
from .model import Catalogue, Chapter, Context, Derivation, Edits, Entry, Erratum, Property, Text, nearest
from .tables import Table, read_table

FORMAT = 1


def built_in() -> Path:
    """The folder of the packaged catalogue: inside the package in a wheel, beside `src` in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / "equations" if (package / "equations").is_dir() else package.parent.parent / "equations"


def locate(path: str | PathLike[str] | None = None) -> Path:
    """The file or folder that `load` reads: the one given, else `./equations` if it has any, else the built-in."""
    if path is not None:
        return Path(path)
    local = Path("equations")
    return local if local.is_dir() and files_in(local) else built_in()


def files_in(place: Path) -> list[Path]:
    """A catalogue's files, with chapter 2 before chapter 10."""
    if not place.is_dir():
        return [place]
    try:
        found = [file for file in place.iterdir() if file.suffix.lower() == ".toml" and file.name[0] != "."]
    except OSError as error:
        raise InputError(f"cannot list this folder: {error.strerror}", "unreadable-file", file=str(place)) from None
    return sorted(found, key=lambda file: (re.sub(r"\d+", lambda n: n[0].zfill(9), file.name.lower()), file.name))


def load(path: str | PathLike[str] | None = None) -> Catalogue:
    place = locate(path)
    if not place.exists():
        raise InputError("there is no such catalogue file or folder", "no-catalogue", file=str(place))
    # The built-in files are named the same wherever the package is installed.
    packaged = path is None and place.is_absolute()
    names = {file: f"equations/{file.name}" if packaged else file.as_posix() for file in files_in(place)}
    catalogue = parse((name, read_text(file)) for file, name in names.items())
    if not catalogue.entries:
        cause = "no [[equation]]" if names else "no .toml file"
        raise InputError(f"this is no catalogue: it holds {cause}", "no-catalogue", file=str(place))
    return catalogue


def parse(files: Iterable[tuple[str, str]]) -> Catalogue:
    """The catalogue that these (file name, text) pairs make up."""
    entries: dict[str, Entry] = {}
    digest = hashlib.sha256()
    for file, text in files:
        digest.update(ascii((file, text)).encode())
        top = read_table(text, file)
        chapter = _chapter(top)
        for table in top.tables("equation"):
            entry = _entry(table, chapter)
            first = entries.setdefault(entry.id, entry)
            if first is not entry:
                message = f"the id {entry.id!r} is repeated: it is already used at {first.file}:{first.line}"
                raise table.error(message, "duplicate-id", "id")
    _check_names(entries)
    _check_cycles(entries)
    return Catalogue(tuple(entries.values()), digest.hexdigest())


def _chapter(top: Table) -> Chapter:
    if (version := top.get("format", int, FORMAT)) != FORMAT:
        message = f"format {version} is unknown; this version of eqverify reads format {FORMAT}"
        raise top.error(message, "unknown-format", "format")
    top.allow("a catalogue file", "format", "chapter", "notation", "macros", "given", "define", "equation")
    title = top.words("chapter") or Path(top.file).stem
    return Chapter(title, top.file, top.text("macros"), top.text("notation"), _context(top))


def _context(table: Table) -> Context:
    return Context(table.texts("uses"), table.texts("given"), table.texts("define"))


def _entry(table: Table, chapter: Chapter) -> Entry:
    owner = f"entry {table.values['id']}" if "id" in table.values else "this entry"
    optional = ("title", "sympy", "role", "uses", "given", "define", "then", "gaps", "notes", "property", "erratum")
    table.allow(owner, *optional, "derivation", required=("id", "latex"))
    role = table.get("role", str, None)
    if role is not None and role not in get_args(Role):
        raise table.error(f"unknown role {role!r}; it is one of {', '.join(get_args(Role))}", "unknown-role", "role")
    erratum = _erratum(table.inner(table.values["erratum"], "erratum"), owner) if "erratum" in table.values else None
    return Entry(
        id=table.filled("id").text,
        latex=table.filled("latex"),
        chapter=chapter,
        line=table.line(),
        title=table.words("title"),
        sympy=_form(table.filled("sympy")) if "sympy" in table.values else None,
        role=role,
        context=_context(table),
        then=table.texts("then"),
        gaps=_edits(table, "gaps", owner),
        properties=tuple(_property(inner, owner, erratum) for inner in table.tables("property")),
        erratum=erratum,
        notes=tuple(" ".join(note.text.split()) for note in table.texts("notes")),
        derivations=tuple(_derivation(inner, owner) for inner in table.tables("derivation")),
    )


def _form(sympy: Text) -> Text:
    return replace(sympy, text=sympy.text.replace("\N{MINUS SIGN}", "-"))


def _property(table: Table, owner: str, erratum: Erratum | None) -> Property:
    table.allow(f"a property of {owner}", "title", "uses", "given", "define", "refutes", required=("claim",))
    refutes = table.get("refutes", bool, False)
    if refutes and erratum is None:
        raise table.error(f"'refutes' is for errata, and {owner} has no [equation.erratum]", "missing-key", "refutes")
    return Property(table.filled("claim"), table.words("title"), _context(table), refutes)


def _derivation(table: Table, owner: str) -> Derivation:
    table.allow(f"a derivation of {owner}", "title", "for", "uses", "given", "define", required=("question", "gives"))
    if not (gives := table.texts("gives")):
        raise table.error("'gives' is empty", "empty-value", "gives")
    return Derivation(table.filled("question"), gives, table.texts("for"), table.words("title"), _context(table))


def _erratum(table: Table, owner: str) -> Erratum:
    table.allow(f"the erratum of {owner}", "correction", "edits", required=("reason",))
    if ("correction" in table.values) == bool(table.values.get("edits")):
        raise table.error(f"the erratum of {owner} needs either 'correction' or 'edits'", "missing-key")
    if "correction" in table.values:
        return Erratum(table.words("reason"), table.filled("correction"), line=table.line("correction"))
    return Erratum(table.words("reason"), edits=_edits(table, "edits", owner), line=table.line("edits"))


def _edits(table: Table, key: str, owner: str) -> Edits:
    edits = []
    for edit in table.tables(key):
        edit.allow(f"an edit of {owner}", required=("printed", "right"))
        edits.append((edit.filled("printed").text, edit.string(edit.values["right"], "right").text))
    return tuple(edits)


def _mentions(uses: Iterable[Text], formulas: Iterable[Text]) -> Iterator[tuple[str, int]]:
    yield from ((use.text, use.line) for use in uses)
    yield from ((name, formula.line) for formula in formulas for name in formula.references)


def _check_names(entries: dict[str, Entry]) -> None:
    for entry in entries.values():
        owners: list[Entry | Property | Derivation] = [entry, *entry.guards]
        for owner in owners:
            for name, line in _mentions(owner.context.uses, owner.quoting):
                if name not in entries:
                    message = f"entry {entry.id} uses the unknown id {name!r}{nearest(name, entries)}"
                    raise InputError(message, "unknown-id", file=entry.file, line=line)


def _check_cycles(entries: dict[str, Entry]) -> None:
    done: set[str] = set()
    for start in entries:
        trail = {start: iter(entries[start].builds_on)}
        while trail:
            entry = entries[next(reversed(trail))]
            name = next((other for other in trail[entry.id] if other not in done), None)
            if name is None:
                done.add(trail.popitem()[0])
            elif name in trail:
                loop = " → ".join([entry.id, *list(trail)[list(trail).index(name) :]])
                line = next(line for other, line in _mentions(entry.context.uses, entry.quoting) if other == name)
                raise InputError(f"'uses' is circular: {loop}", "circular-uses", file=entry.file, line=line)
            else:
                trail[name] = iter(entries[name].builds_on)
