r"""The commands that read other files: `\input`, `\include`, `\import`, `\usepackage` and their kin."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path

from ....errors import InputError
from ....latex.definitions import listed
from ....latex.notations import Notation
from ....latex.stream import supplied
from ....latex.tokens import Token
from ..lexing import INTERNALS
from ..pieces import Fault
from ..scanning import seems_mathematical
from .job import Job

_NOTATIONS: dict[str, Notation] = {"math_commands": "dl", "mlmath": "ml"}
_FROM_THE_DISTRIBUTION = re.compile(r"epsf|glyphtounicode|xy|xypic|amssym|psfig|.*\.(?:def|clo|cfg|fd|code\.tex)")
_GENERATED = (".bbl", ".aux", ".toc", ".pdf_tex", ".pdf_t", ".pstex_t", ".eps_tex", ".pgf", ".tikz")
"""Such a file is made by a program, and is often not kept."""
_KNOWN_PACKAGES = re.compile(
    r"ams(?:math|symb|thm|fonts|opn|bsy)|mathtools|physics|bm|etoolbox|x?ifthen|xparse|xargs|environ|comment|import|"
    r"subfiles|cases|natbib|fancyhdr|hyperref|cleveref|url|x?color|lineno|eso-pic|(?:sub)?caption|algorithm\w*"
)
"""A project may keep a copy of one of these. What it provides is built in, or is not about mathematics."""


def _find(job: Job, names: list[str], folders: tuple[Path, ...] = ()) -> Path | None:
    root = job.setup.folder
    listed_folders = re.findall(r"\{([^{}]+)\}", job.insight.spelt(r"\input@path"))
    places = (*folders, *job.file.folders, root, *(root / folder for folder in listed_folders))
    places += (Path(job.stream.source.file).parent, root / "..")
    return job.collector.shelf.first(folder / name for folder in dict.fromkeys(places) for name in names)


def _enter(job: Job, token: Token, path: Path, is_style: bool = False) -> bool:
    site = job.stream.source
    try:
        source = job.collector.enter(path)
    except InputError as error:
        last = job.collector.pieces[-1] if job.collector.pieces else None
        if not (isinstance(last, Fault) and last.message == error.message):
            job.fault(token, error.code, error.message)
        return False
    job.open(source, INTERNALS if is_style else job.stream.letters).quiet |= is_style
    if not job.file.quiet and job.collector.is_outside(path):
        job.hide(token, site, path.name)
    return True


def _read(job: Job, token: Token, name: str, folders: tuple[Path, ...] = ()) -> Path | None:
    """Go on in the file of this name, and give its path."""
    name = name.replace(r"\_", "_")
    if path := _find(job, [f"{name}.tex", name], folders):
        return path if _enter(job, token, path) else None
    if notation := _NOTATIONS.get(Path(name).stem):
        job.table.load(notation)
    elif not name.endswith(_GENERATED) and not _FROM_THE_DISTRIBUTION.fullmatch(name.removesuffix(".tex")):
        job.fault(token, "missing-include", f"the included file {name} is missing")
    return None


def _name(job: Job, token: Token) -> str:
    stream = job.stream
    if stream.follows("{"):
        return stream.word(token).replace('"', "").replace(r"\jobname", Path(job.files[0].stream.source.file).stem)
    stream.skip_spaces()
    tokens = []
    while (text := stream.ahead().text) not in ("", " ", "{", "}") and (text[0] != "\\" or job.followed(text)):
        tokens.append(stream.raw())
    return stream.spelt(tokens).replace('"', "")


def input_file(job: Job, token: Token, in_formula: bool = False) -> None:
    if not (name := _name(job, token)) or not _read(job, token, name):
        return
    job.stream.in_formula = in_formula
    if in_formula and job.file.quiet:
        job.file.has_formulas = True
        job.close()
        job.stream.push(supplied(token, token.text + "outside"))


def _is_left_out(job: Job, token: Token, name: str) -> bool:
    if "include" not in token.text or job.setup.only is None or name.removesuffix(".tex") in job.setup.only:
        return False
    path = _find(job, [f"{name}.tex", name])
    if path and ("$" in (text := job.collector.shelf.get(path) or "") or seems_mathematical(text)):
        job.fault(token, "not-read", rf"\includeonly leaves out {name}, so it was not read")
    return True


def _include(job: Job, token: Token) -> None:
    name = _name(job, token)
    if name and not _is_left_out(job, token, name):
        job.say(token, "\n\n")
        _read(job, token, name)


def _include_only(job: Job, token: Token) -> None:
    job.setup.only = frozenset(name.strip().removesuffix(".tex") for name in job.stream.word(token).split(","))


def _import(job: Job, token: Token) -> None:
    """The file's folder is searched first for all that it includes."""
    job.stream.skip_arguments(token, "so")
    name = _name(job, token)
    folder, file = os.path.split(name) if "file" in token.text or "alone" in token.text else (name, _name(job, token))
    if _is_left_out(job, token, os.path.join(folder, file)):
        return
    outer = job.file.folders if token.text.startswith(r"\sub") else ()
    if path := _read(job, token, os.path.join(folder, file), (*outer[:1], job.setup.folder)):
        job.file.folders = (Path(*path.parts[: len(path.parts) - len(Path(file).parts)]), *job.file.folders)


def _if_file_exists(job: Job, token: Token) -> None:
    stream = job.stream
    name = _name(job, token)
    yes, no = stream.argument(token), stream.argument(token)
    found = _find(job, [f"{name}.tex", name]) is not None
    if found and token.text == r"\InputIfFileExists":
        yes += [token._replace(text=r"\input", depth=-1), *supplied(token, "{", *name, "}")]
    may_be_installed = not found and name.endswith((".sty", ".cls", ".def", ".cfg"))
    stream.push(stream.choose(token, None if may_be_installed else found, yes, no))


def _options(job: Job, tokens: list[Token] | None) -> tuple[str, ...]:
    return tuple(job.stream.spelt(option) for option in listed(tokens or []))


def _packages(job: Job, token: Token) -> None:
    stream = job.stream
    options = _options(job, stream.optional(token))
    first, *others = [name.strip() for name in stream.word(token).split(",")]
    stream.optional(token)
    if others:
        given = ("[", *",".join(options), "]") * bool(options)
        stream.push([token._replace(depth=-1), *supplied(token, *given, "{", *",".join(others), "}")])
    _load(job, token, first, ".cls" if "Class" in token.text else ".sty", options)


def _load(job: Job, token: Token, name: str, suffix: str, options: tuple[str, ...]) -> None:
    if not name or name + suffix in job.setup.packages:
        return
    job.setup.packages.add(name + suffix)
    if _KNOWN_PACKAGES.fullmatch(Path(name).name):
        return
    if path := _find(job, [name + suffix]):
        if _enter(job, token, path, is_style=True):
            job.file.options = options + job.setup.options
    elif notation := _NOTATIONS.get(Path(name).name):
        job.table.load(notation)


def _document_class(job: Job, token: Token) -> None:
    """The preamble of a document inside another is passed over, as the packages subfiles and standalone do."""
    options = _options(job, job.stream.optional(token))
    name = job.stream.word(token)
    if job.in_body:
        job.file.is_whole = job.stream.text_until(r"\begin{document}") is not None
    elif name != "subfiles":
        job.setup.options = options
        _load(job, token, name, ".cls", ())


def _if_loaded(job: Job, token: Token) -> None:
    """What is not loaded by name may still be loaded by a package or a class that is not read."""
    stream, is_class = job.stream, "class" in token.text.lower()
    loaded = stream.word(token) + (".cls" if is_class else ".sty") in job.setup.packages
    yes, no = stream.argument(token), stream.argument(token)
    stream.push(stream.choose(token, loaded or (False if is_class else None), yes, no))


def _declare_option(job: Job, token: Token) -> None:
    name = "*" if job.stream.accept("*") else job.stream.word(token)
    job.file.declared[name] = job.stream.argument(token)


def _run_options(job: Job, token: Token) -> None:
    chosen = _options(job, job.stream.argument(token)) if token.text == r"\ExecuteOptions" else job.file.options
    job.stream.push([one for name, code in job.file.declared.items() if name in chosen for one in code])


def _end_input(job: Job, token: Token) -> None:
    if not any(job.table.conditions[job.file.conditions :]):
        job.stream.end_with_line()


_IMPORTS = "import subimport inputfrom subinputfrom includefrom subincludefrom subfile subfileinclude includestandalone"
HANDLERS: dict[str, Callable[[Job, Token], None]] = {
    **dict.fromkeys((r"\input", r"\@input", r"\@@input"), input_file),
    r"\include": _include,
    r"\includeonly": _include_only,
    **dict.fromkeys(("\\" + name for name in _IMPORTS.split()), _import),
    **dict.fromkeys((r"\IfFileExists", r"\InputIfFileExists"), _if_file_exists),
    **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\LoadClass", r"\LoadClassWithOptions"), _packages),
    r"\documentclass": _document_class,
    **dict.fromkeys((r"\@ifpackageloaded", r"\@ifclassloaded", r"\IfPackageLoadedTF", r"\IfClassLoadedTF"), _if_loaded),
    r"\DeclareOption": _declare_option,
    **dict.fromkeys((r"\ProcessOptions", r"\ExecuteOptions"), _run_options),
    r"\endinput": _end_input,
}
