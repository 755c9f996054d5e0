"""Edits to the steps of a paper that hold: slips, and edits that keep the meaning."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from eqverify.document.placing import Site
from eqverify.options import Options
from eqverify.report.model import holds
from eqverify.runs.documents import answers, find_formulas
from eqverify.workers import Pool

_SCRIPT = r"(?<=[_^])(\{?)"
SLIPS = {
    "sign": [(r"\+", "-"), (r"(?<![{^])-", "+")],
    "number": [(r"(?<![_^\d{])\d(?!\d)|(?<=frac\{)\d(?=\})", lambda digit: str(int(digit[0]) + 1))],
    "exponent": [(r"\^(2|\{2\})", ""), (r"\^(2|\{2\})", "^3"), (r"\^\{-1\}", "")],
    "index": [(rf"{_SCRIPT}{old}(?![a-zA-Z])", rf"\g<1>{new}") for old, new in ("ij", "ji", "kj", "ts", "nm")],
    "transpose": [(r"\^(T|\\top|\{T\}|\{\\top\})(?![a-zA-Z])", " ")],
    "function": [(r"\\(log|ln|exp|sqrt)(?![a-zA-Z])", " ")],
    "factor": [(r"^", "2 "), (r"\\frac\{1\}\{\w\}", " ")],
    "term": [(r"(?<=\S)\s*[-+][^-+{}()\[\]|&]*$", "")],
    "symbol": [(rf"(?<![a-zA-Z\\_^]){old}(?![a-zA-Z])", new) for old, new in ("xy", "yx", "AB", "BA", "nm", "pq", "wx")]
    + [(rf"\\{old}(?![a-zA-Z])", rf"\\{new}") for old, new in (("alpha", "beta"), ("mu", "sigma"), ("sigma", "mu"))],
}
REWORDINGS = {
    "brackets": [(r"(?s)\A[^&]*\Z", lambda side: rf"\left( {side[0]} \right)")],
    "commuted": [(r"\A([^-+(\[|&]*[^-+(\[|&^_{]) \+ (?![^{]*\})([^-+()\[\]|&]+)\Z", r"\2 + \1")],
    "spelling": [(r"\\frac", r"\\dfrac"), (r"\^T(?![a-zA-Z])", r"^{\\top}"), (r"\^\\top", "^{T}"), (r"\^2", "^{2}")],
    "layout": [(r"(?<=\s)[-+](?=\s)", lambda sign: f"\n\\, {sign[0]} \\,\n")],
    "line repeated": [(r"(?s)\A[^&]*\Z", lambda side: f"{side[0]} = {side[0]}")],
    "times one": [(r"\A(?![-+])", r"1 \\cdot ")],
}


@dataclass(frozen=True)
class Side:
    """The right side of a link that holds, where it is typed."""

    file: Path
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Edit:
    kind: str
    side: Side
    new: str

    @property
    def text(self) -> str:
        return self.side.text[: self.side.start] + self.new + self.side.text[self.side.end :]

    @property
    def line(self) -> int:
        return self.side.text.count("\n", 0, self.side.start) + 1

    def __str__(self) -> str:
        old = self.side.text[self.side.start : self.side.end]
        return " ".join(f"{self.side.file.name}:{self.line} {self.kind}: {old[:150]}  →  {self.new[:150]}".split())

    @contextmanager
    def made(self) -> Iterator[None]:
        saved = self.side.file.read_bytes()
        self.side.file.write_text(self.text, "utf-8")
        try:
            yield
        finally:
            self.side.file.write_bytes(saved)


def commit_all(folder: Path) -> None:
    for words in ("init", "add -f .", "-c user.name=benchmark -c user.email=benchmark@example.org commit -m paper"):
        subprocess.run(["git", "-C", folder, *words.split()], check=True, capture_output=True)


@contextmanager
def committed_copy(main: Path) -> Iterator[Path]:
    """The main file of a copy of its folder, in a repository of its own."""
    with TemporaryDirectory() as home:
        shutil.copytree(main.parent, home, ignore=shutil.ignore_patterns(".git", "*.pdf", "*.png"), dirs_exist_ok=True)
        commit_all(Path(home))
        yield Path(home, main.name)


def holding_sides(main: Path, options: Options, pool: Pool) -> list[Side]:
    sites = [one for formula in find_formulas([main], options, pool) for one in formula if isinstance(one, Site)]
    sides = []
    for site, answer in zip(sites, answers([site.step for site in sites], options, pool), strict=True):
        for finding in (one for one in answer.findings if holds(one.check)):
            source, (start, end) = site.formula.source, site.span(finding.start, finding.end)
            if source.text[start:end] == site.step.latex[finding.start : finding.end]:
                sides.append(Side(Path(source.file), source.text, start, end))
    return sides


def drawn(table: dict[str, list], kind: str, sides: list[Side], random: Random) -> Edit | None:
    """An edit of this kind to one of the sides that have room for it."""
    for side in random.sample(sides, len(sides)):
        latex = side.text[side.start : side.end]
        places = [(found, new) for old, new in table[kind] for found in re.finditer(old, latex)]
        if places:
            found, new = random.choice(places)
            typed = new(found) if callable(new) else found.expand(new)
            edited = latex[: found.start()] + typed + latex[found.end() :]
            if edited.count("{") == edited.count("}"):
                return Edit(kind, side, edited)
    return None
