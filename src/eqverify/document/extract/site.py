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
_ENTRY = re.compile(
    r"""["']?\\{0,2}(?P<name>[A-Za-z]{1,40})["']?[ \t]*:\s{0,40}\[?[ \t]*
        (?:"(?P<double>(?:[^"\\\n]|\\.){1,1000})"|'(?P<single>[^'\n]{1,1000})')""",
    re.VERBOSE,
)


def site_macros(page: Path) -> Macros:
    for folder in list(page.resolve().parents)[: _FOLDERS_UP + 1]:
        for path in filter(os.path.isfile, (folder / name for name in _CONFIGURATIONS)):
            try:
                return configured_macros(read_text(path))
            except InputError:  # the page is checked without them, and each use is reported as an unknown command
                continue
    return NO_MACROS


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
