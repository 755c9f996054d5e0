"""Fuzz the LaTeX, document and catalogue readers: each input must be read, or refused with a place inside it.

    python -m benchmarks.fuzz_readers [--inputs 100000] [--seed 0]

Inputs are the built-in catalogue's formulas and small documents and catalogues made of them, each damaged in a few
places, and strings of random commands. Input number n of a seed is always the same, so `--start n --inputs 1` repeats
it. A crash is any exception but `InputError`, and a hang is more than five seconds of processor time.
"""

from __future__ import annotations

import argparse
import json
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random

from eqverify import catalogue
from eqverify.catalogue.loading import built_in, files_in
from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Formula
from eqverify.document.extract.salvage import salvaged
from eqverify.errors import InputError
from eqverify.latex.parser import parse
from eqverify.latex.spelling import spell
from eqverify.latex.syntax import walk
from eqverify.latex.vocabulary import KNOWN_COMMANDS
from eqverify.meaning import Scope, read_formula

HANG_SECONDS = 5


def _words(text: str) -> list[str]:
    return text.split()


_LATEX = (
    *"{}{}()[]|^_^_'&=+-*/,.:;!<>$%#~ \n\t\f0129xydeTA²ᵢθ−√ŷ\u0302\u00a0\ufeff中",
    *_words(r"""\\ \\[2pt] \{ \} \| \, \quad \left( \right) \left. \right| \frac \sum_ \over \atop \dots \prime
    \text{if} \text{for} \text{where} \text{and} \text{otherwise} \text{(by} \text{)} \text{$ \text{is} \forall \_
    \begin{cases} \end{cases} \begin{aligned} \end{aligned} \begin{bmatrix} \end{bmatrix} \begin{array}{c|c} \end{array}
    \def\a{\a} \def\b#1{#1#1} \a \b \let\c \newcommand \newcommand{\d}[2][ \DeclarePairedDelimiter \pdv \rhs{a} \eq
    \hspace{1em} {,} 1e- 1,000 log \intertext \xrightarrow \kern \abs*"""),
)
_MARKUP = (
    *_words(r"""$ $$ $$ \[ \] \( \) \\( ` ``` ~~~ ::: ```{math} ```{note} <!-- --> <pre> <script> # > - % { } \ --- &lt;
    \begin{align} \end{align} \begin{verbatim} \end{verbatim} \begin{document} \end{document} \verb| \iffalse \else \fi
    \input{part} \input{main} \input \usepackage{mlmath} \section{ \newenvironment{e}{\[}{\]} \begin{e} \end{e} \be \ee
    \def \let \newif\ifx \item \endinput eqverify: {{< >}} " [ ] ,"""),
    *("\n", "\n\n", "\n\n    ", "\r\n", "\0", "{{< include main.md >}}"),
)
_TOML = (
    *_words("""[[equation]] [[equation.property]] [equation.erratum] [ ] { } = , . " ' ''' # \\ id uses latex given
    format 1 2.5 true 1979-05-27 ["4-1"] [1] [[]] {a=1} "\\theta" id="4-1" role="x" macros notation"""),
    *("\n", "\n", "\0", '"""'),
)
_WORDS = re.compile(r"\\[A-Za-z]+|\w+|.", re.DOTALL)

_TEX = r"""\documentclass{article}
\def\be{\begin{equation}}\def\ee{\end{equation}}\newcommand{\pd}[2][x]{\frac{\partial #2}{\partial #1}}
\begin{document}\section{One}
Let $@$ hold. % eqverify: assume x > 0
\be @ \ee \iffalse $@$ \fi
\begin{theorem}\[ @ \]\end{theorem}\input{part}
\end{document}
"""
_MARKDOWN = """---
title: x
---
# One
It costs $5, and $@$ or `$x$`. <!-- eqverify: ignore -->

$$
@
$$

> $$@$$

```math
@
```
"""


class HangError(BaseException):
    """No `except Exception` in a reader may hide it."""


@dataclass
class Tally:
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each reader `read`, `refused`, `crashed` or `hung`."""
    failures: list[str] = field(default_factory=list)
    slowest: float = 0.0


@cache
def _chapters() -> list[str]:
    return [path.read_text(encoding="utf-8") for path in files_in(built_in())]


@cache
def _formulas() -> list[str]:
    return [found for text in _chapters() for found in re.findall(r"^(?:latex|claim) = '+([^\n]+?)'+$", text, re.M)]


def damaged(text: str, fragments: tuple[str, ...], random: Random) -> str:
    parts = _WORDS.findall(text)
    for _ in range(random.choice((1, 1, 2, 3, 8))):
        at = random.randrange(len(parts) + 1)
        run = slice(at, at + random.choice((1, 1, 2, 10)))
        match random.randrange(6):
            case 0:
                del parts[run]
            case 1:
                parts[run] = parts[run] * random.choice((2, 2, 3, 120))
            case 2:
                parts[run] = random.sample(parts[run], len(parts[run]))
            case 3:
                parts[run] = [random.choice(fragments) + " "]
            case _:
                parts.insert(at, random.choice(fragments) + random.choice(("", " ")))
    return "".join(parts)


def latex_input(random: Random) -> str:
    if random.random() < 0.7:
        return damaged(random.choice(_formulas()), _LATEX, random)
    pools = (_LATEX, _LATEX, sorted(KNOWN_COMMANDS), "xyz12=+")
    return " ".join(random.choice(random.choice(pools)) for _ in range(random.randint(1, 8)))


def document_input(random: Random) -> tuple[str, str]:
    suffix = random.choice((".tex", ".tex", ".md", ".md", ".ipynb"))
    text = re.sub("@", lambda _: random.choice(_formulas()), _TEX if suffix == ".tex" else _MARKDOWN)
    text = damaged(text, _MARKUP, random)
    if suffix == ".ipynb":
        source = text.splitlines(keepends=True) if random.random() < 0.7 else text
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": source}]}, indent=random.choice((None, 1)))
        text = damaged(text, _MARKUP, random) if random.random() < 0.3 else text
    return suffix, text


def catalogue_input(random: Random) -> str:
    head, *entries = random.choice(_chapters()).split("[[equation]]")
    text = "[[equation]]".join([head, *entries[:2]])
    return damaged(re.sub(r"(?m)^uses = .*|\\(?:eq|rhs|side|after|holds)\{", "", text), _TOML, random)


def _read_latex(random: Random, _: Path) -> None:
    source = latex_input(random)
    try:
        formula = parse(source)
        assert all(0 <= node.start <= node.end <= len(source) for node in walk(formula)), "a span is outside the source"
        spell(formula)
        read_formula(source, Scope())
    except InputError as error:
        assert error.start is None or 0 <= error.start <= len(error.source or source), "the place is outside the source"
        raise
    except BaseException as error:
        error.add_note(repr(source))
        raise


def _read_document(random: Random, folder: Path) -> None:
    suffix, text = document_input(random)
    path = folder / f"main{suffix}"
    path.write_bytes(text.encode())
    for piece in salvaged(extract(path).pieces):
        assert piece.place().line >= 1
        if isinstance(piece, Formula):
            original = piece.source.text[piece.start :][: len(piece.latex)]
            moved = not piece.stretches and original.count("\n") != piece.latex.count("\n")
            assert not moved, "a formula has moved from its lines"
            assert piece.end <= len(piece.source.text)


def _read_catalogue(random: Random, _: Path) -> None:
    catalogue.parse([("fuzz.toml", catalogue_input(random))])


_READERS: tuple[tuple[str, Callable[[Random, Path], None]], ...] = (
    *[("latex", _read_latex)] * 3,
    ("document", _read_document),
    ("catalogue", _read_catalogue),
)


@contextmanager
def _watchdog() -> Iterator[None]:
    def bark(*_: object) -> None:
        raise HangError

    if sys.platform == "win32":
        yield
        return
    previous = signal.signal(signal.SIGVTALRM, bark)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def fuzz(inputs: int, seed: int = 0, start: int = 0) -> Tally:
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        # The readers look for macros in the folders above a document, so those must be empty too.
        folder = Path(scratch, "a", "b", "c")
        folder.mkdir(parents=True)
        (folder / "part.tex").write_text(r"Then $a = b$.")
        for number in range(start, start + inputs):
            name, read = _READERS[number % len(_READERS)]
            began, outcome = time.process_time(), "read"
            try:
                with _watchdog():
                    read(Random(f"{seed}/{number}"), folder)
            except InputError:
                outcome = "refused"
            except (Exception, HangError) as error:
                outcome = "hung" if isinstance(error, HangError) else "crashed"
                tally.failures.append(f"input {number} ({name}) {outcome}\n{traceback.format_exc(limit=-2)}")
            tally.outcomes[name, outcome] += 1
            tally.slowest = max(tally.slowest, time.process_time() - began)
    return tally


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("--inputs", 100_000), ("--seed", 0), ("--start", 0)):
        options.add_argument(name, type=int, default=default)
    tally = fuzz(**vars(options.parse_args()))
    print(*tally.failures, sep="\n")
    for (name, outcome), count in sorted(tally.outcomes.items()):
        print(f"{name:10} {outcome:8} {count:7}")
    print(f"slowest input: {tally.slowest:.2f} s")
    return 1 if tally.failures else 0


if __name__ == "__main__":
    sys.exit(main())
