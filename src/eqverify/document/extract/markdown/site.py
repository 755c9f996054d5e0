"""Macros that a site or a book sets for all its pages, in the configuration of MathJax, KaTeX, MyST or Quarto."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....errors import InputError
from ....latex.stream import template
from ....latex.table import Table
from ..collector import Collector
from ..pieces import Source
from ..shelf import real
from .definitions import define_all

PROJECTS = ("_config.yml", "myst.yml", "_quarto.yml", "_quarto.yaml", "_output.yml")
_FOLDERS_UP = 3
_RELEVANT = re.compile(r"[Mm]acros|math|header|before[-_]body|\\")
_MACROS = ("macros", "Macros", "math")
_HEADER = re.compile(r"(?:include-)?(?:in[-_]header|before[-_]body)")
_NAME = re.compile(r"\\?([A-Za-z]+)")
_SECTION = re.compile(r"\b[Mm]acros[\"']?\s*[:=]")
_ENTRY = re.compile(
    r"""["']?\\{0,2}(?P<name>[A-Za-z]{1,40})["']?[ \t]*:\s{0,40}\[?[ \t]*
        (?:"(?P<double>(?:[^"\\\n]|\\.){1,1000})"|'(?P<single>[^'\n]{1,1000})')""",
    re.VERBOSE,
)


def folders_above(page: Path) -> list[Path]:
    """Where a page's site may keep its configuration, nearest first."""
    return list(real(page).parents)[: _FOLDERS_UP + 1]


def take_site_macros(page: Source, collector: Collector) -> None:
    for folder in folders_above(Path(page.file)):
        texts = {folder / name: text for name in PROJECTS if (text := collector.shelf.get(folder / name)) is not None}
        for path, text in texts.items():
            take_configured(text, Source(os.path.relpath(path), text), 0, collector)
        if texts:
            return


def take_configured(text: str, source: Source, start: int, collector: Collector) -> None:
    """The macros of a YAML text, which is at `start` in its file, and of the files that it includes before a page."""
    if not _RELEVANT.search(text):
        return
    import yaml  # slow to import, and most pages have no need of it

    try:
        tree = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        if (
            "\\" in text
            and re.search("macros|math:|newcommand", text, re.I)
            and not collector.is_outside(Path(source.file))
        ):
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "it cannot be read"
            message = f"this is not valid YAML, so its macros are not read: {problem}; LaTeX belongs in 'single quotes'"
            collector.fault(source, start + (mark.index if mark else 0), "bad-macro", message)
        return
    for keys, value in _strings(tree, (), set()):
        if any(map(_HEADER.fullmatch, keys)) and "text" not in keys and "\\" not in value and "\n" not in value:
            take_script(collector.shelf.get(Path(source.file).parent / value) or "", collector.table)
        elif name := _macro_name(keys):
            _assign(collector.table, name, value)
        else:
            take_script(value, collector.table)


def _strings(node: object, keys: tuple[str, ...], seen: set[int]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string with the keys that lead to it. What an alias repeats comes once."""
    if isinstance(node, str):
        yield keys, node
    elif isinstance(node, dict | list) and id(node) not in seen:
        seen.add(id(node))
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _strings(value, (*keys, str(key)), seen)


def _macro_name(keys: tuple[str, ...]) -> str | None:
    """A body stands under its name: alone, first in a list with its number of arguments, or under `macro`."""
    *_, section, name = ("", "", *(keys[:-1] if keys[-1:] in (("0",), ("macro",)) else keys))
    found = _NAME.fullmatch(name)
    return found[1] if found and section in _MACROS and (section != "math" or name[0] == "\\") else None


def _assign(table: Table, name: str, body: str) -> None:
    with suppress(InputError):
        table.assign("\\" + name, template(body, int(max(re.findall(r"#([1-9])", body), default="0"))))


def take_script(text: str, table: Table) -> None:
    r"""The macros of LaTeX or HTML: definitions, and entries such as `RR: "\\mathbb{R}"` in JavaScript."""
    define_all(text, table)
    section = _SECTION.search(text)
    for entry in _ENTRY.finditer(text, section.end()) if section else ():
        body = re.sub(r"\\\\(?=[a-zA-Z{}|,;! ])", r"\\", entry["double"] or entry["single"])
        if "\\" in body or "#" in body:
            _assign(table, entry["name"], body)
