"""From TOML files to a `Catalogue`, refusing any that is not well formed."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import filterfalse
from os import PathLike
from pathlib import Path, PurePath
from typing import TypeVar, get_args

from ..errors import InputError
from ..files import read_text
from ..results import Role
from .model import Catalogue, Chapter, Context, Derivation, Edits, Entry, Erratum, Property, Text, nearest
from .tables import Table, read_table

FORMAT = 1

_EQUATION = re.compile(r"""^[ \t]*(?:\[+[ \t]*["']?equations?\b|["']?equation["']?[ \t]*=)""", re.MULTILINE)
_Name = TypeVar("_Name", bound=PurePath)


def built_in() -> Path:
    """The folder of the packaged catalogue: inside the package in a wheel, beside `src` in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / "equations" if (package / "equations").is_dir() else package.parent.parent / "equations"


def locate(path: str | PathLike[str] | None = None) -> Path:
    """The file or folder that `load` reads: the one given, else `./equations` if it has any, else the built-in."""
    if path is not None:
        return Path(path)
    local = Path("equations")
    files = files_in(local) if local.is_dir() else []
    return local if any(file.parent == local or holds_equations(file) for file in files) else built_in()


def belongs(name: PurePath) -> bool:
    """Whether the file at this path from a catalogue's folder is read."""
    return name.suffix.lower() == ".toml" and not any(map(_is_passed_over, name.parts))


def _is_passed_over(name: str) -> bool:
    return name[0] == "." or name in ("node_modules", "site-packages")


def in_order(names: Iterable[_Name]) -> list[_Name]:
    """A folder's files before those of its subfolders, and chapter 2 before chapter 10."""

    def rank(name: PurePath) -> list[str]:
        return [re.sub(r"\d+", lambda n: n[0].zfill(9), part.lower()) for part in name.parts]

    return sorted(names, key=lambda name: (len(name.parts) > 1, rank(name), name.parts))


def files_in(place: Path) -> list[Path]:
    """A catalogue's files, in order."""
    if not place.is_dir():
        return [place]

    def refuse(error: OSError) -> None:
        if Path(error.filename) == place:
            raise InputError(f"cannot list this folder: {error.strerror}", "unreadable-file", file=str(place))

    names: list[Path] = []
    for parent, folders, files in os.walk(place, onerror=refuse):
        folders[:] = filterfalse(_is_passed_over, folders)
        names += (Path(parent, file).relative_to(place) for file in files)
    return [place / name for name in in_order(filter(belongs, names))]


def holds_equations(file: Path) -> bool:
    """Whether this TOML file is meant for a catalogue, well formed or not."""
    try:
        return bool(_EQUATION.search(read_text(file)))
    except InputError:
        return False


def load(path: str | PathLike[str] | None = None) -> Catalogue:
    place = locate(path)
    if not place.exists():
        raise InputError("there is no such catalogue file or folder", "no-catalogue", file=str(place))
    # The built-in files are named the same wherever the package is installed.
    packaged = path is None and place.is_absolute()
    names = {file: f"equations/{file.name}" if packaged else file.as_posix() for file in files_in(place)}
    nested = {file: names.pop(file) for file in list(names) if place not in (file, file.parent)}
    catalogue = parse(
        ((name, read_text(file)) for file, name in names.items()),
        ((name, _text(file)) for file, name in nested.items()),
    )
    if not catalogue.entries:
        cause = "no [[equation]]" if names or nested else "no .toml file"
        raise InputError(f"this is no catalogue: it holds {cause}", "no-catalogue", file=str(place))
    return catalogue


def _text(file: Path) -> str | InputError:
    try:
        return read_text(file)
    except InputError as error:
        return error


def parse(files: Iterable[tuple[str, str]], nested: Iterable[tuple[str, str | InputError]] = ()) -> Catalogue:
    """The catalogue that these (file name, text) pairs make up.

    The `nested` ones are from subfolders, where people also keep old copies and other TOML. They cannot stop a
    catalogue that stands without them from opening: what is wrong there is left out, with a warning."""
    entries: dict[str, Entry] = {}
    digest = hashlib.sha256()
    for file, text in files:
        digest.update(ascii((file, text)).encode())
        for repeat in _add(entries, file, text):
            raise repeat
    own, left_out = dict(entries), []
    for file, content in nested:
        digest.update(ascii((file, content)).encode())
        try:
            if isinstance(content, InputError):
                raise content
            if _EQUATION.search(content):
                left_out += _add(entries, file, content)
            else:
                left_out.append(InputError("it holds no [[equation]]", "no-catalogue", file=file))
        except InputError as error:
            if not own:
                raise
            left_out.append(error)
    while error_at := _first_fault(entries):
        if not own or error_at[0] in own:
            raise error_at[1]
        del entries[error_at[0]]
        left_out.append(error_at[1])
    return Catalogue(tuple(entries.values()), digest.hexdigest(), tuple(left_out))


def _add(entries: dict[str, Entry], file: str, text: str) -> list[InputError]:
    """Add a file's entries, all or none; and give an error for each whose id is taken."""
    top = read_table(text, file)
    chapter = _chapter(top)
    repeats = []
    for table, entry in [(table, _entry(table, chapter)) for table in top.tables("equation")]:
        if (first := entries.setdefault(entry.id, entry)) is not entry:
            message = f"the id {entry.id!r} is repeated: it is already used at {first.file}:{first.line}"
            repeats.append(table.error(message, "duplicate-id", "id"))
    return repeats


def _first_fault(entries: dict[str, Entry]) -> tuple[str, InputError] | None:
    """An entry that names an unknown id or is part of a circle, and the error."""
    return _unknown_name(entries) or _circle(entries)


def _chapter(top: Table) -> Chapter:
    if (version := top.get("format", int, FORMAT)) != FORMAT:
        message = f"format {version} is unknown; this version of eqverify reads format {FORMAT}"
        raise top.error(message, "unknown-format", "format")
    top.allow("a catalogue file", "format", "chapter", "source", "notation", "macros", "given", "define", "equation")
    title = top.words("chapter") or Path(top.file).stem
    return Chapter(title, top.file, top.text("macros"), top.text("notation"), _context(top), top.words("source"))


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


def _unknown_name(entries: dict[str, Entry]) -> tuple[str, InputError] | None:
    for entry in entries.values():
        owners: list[Entry | Property | Derivation] = [entry, *entry.guards]
        for owner in owners:
            for name, line in _mentions(owner.context.uses, owner.quoting):
                if name not in entries:
                    message = f"entry {entry.id} uses the unknown id {name!r}{nearest(name, entries)}"
                    return entry.id, InputError(message, "unknown-id", file=entry.file, line=line)
    return None


def _circle(entries: dict[str, Entry]) -> tuple[str, InputError] | None:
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
                return entry.id, InputError(f"'uses' is circular: {loop}", "circular-uses", file=entry.file, line=line)
            else:
                trail[name] = iter(entries[name].builds_on)
    return None
