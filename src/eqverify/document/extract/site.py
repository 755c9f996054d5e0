"""Macros that a site or a book sets for all its pages, in the configuration of MathJax, KaTeX, MyST or Quarto."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...errors import InputError
from ...files import read_text
from ...latex.macros import NO_MACROS, Macros
from .scanning import DEFINER, definition_end

_CONFIGURATIONS = ("_config.yml", "myst.yml", "_quarto.yml")
_FOLDERS_UP = 3
_SECTION = re.compile(r"\b(?:[Mm]acros|math)[\"']?\s*[:=]")
_HEADER = re.compile(r"\b(?:in[-_]header|before[-_]body)[ \t]*:(.{0,500}(?:\n[ \t]+(?:-|file:).{0,500}){0,20})")
_ENTRY = re.compile(
    r"""["']?\\{0,2}(?P<name>[A-Za-z]{1,40})["']?[ \t]*:\s{0,40}\[?[ \t]*
        (?:"(?P<double>(?:[^"\\\n]|\\.){1,1000})"|'(?P<single>[^'\n]{1,1000})')""",
    re.VERBOSE,
)


def folders_above(page: Path) -> list[Path]:
    """Where a page's site may keep its configuration, nearest first."""
    return list(page.resolve().parents)[: _FOLDERS_UP + 1]


def site_macros(page: Path) -> Macros:
    for folder in folders_above(page):
        for path in filter(os.path.isfile, (folder / name for name in _CONFIGURATIONS)):
            configuration = _text(path)
            return header_macros(configuration, folder).merge(configured_macros(configuration))
    return NO_MACROS


def header_macros(configuration: str, folder: Path) -> Macros:
    """From the files that a configuration or a page's front matter includes before every page."""
    macros = NO_MACROS
    for header in _HEADER.finditer(configuration):
        for name in re.findall(r"[\w./-]+\.(?:tex|html|q?md|js)\b", header[1]):
            macros = macros.merge(configured_macros(_text(folder / name)))
    return macros


def _text(path: Path) -> str:
    try:
        return read_text(path) if os.path.isfile(path) else ""
    except InputError:  # the page is checked without its macros, and each use is reported as an unknown command
        return ""


def configured_macros(text: str) -> Macros:
    r"""From entries such as `RR: "\\mathbb{R}"` under a key `macros` or `math`, and from definitions in LaTeX."""
    definitions = [text[found.start() : definition_end(text, found) or found.end()] for found in DEFINER.finditer(text)]
    section = _SECTION.search(text)
    for entry in _ENTRY.finditer(text, section.end()) if section else ():
        body = re.sub(r"\\\\(?=[a-zA-Z{}|,;! ])", r"\\", entry["double"] or entry["single"])
        if "\\" in body or "#" in body:
            count = max(re.findall(r"#([1-9])", body), default="0")
            definitions.append(rf"\newcommand{{\{entry['name']}}}[{count}]{{{body}}}")
    macros = NO_MACROS
    for definition in definitions:
        try:
            macros = macros.define(definition)
        except InputError:  # not every quoted string of a configuration is a macro
            continue
    return macros
