"""The Markdown report, for GitHub; and one result for a notebook, which marks mathematics differently."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from ..record import record
from ..results import STATUSES, Check, Result
from . import wording
from .model import MARKS, Report, holds, substantial
from .typeset import TEXT, portable

_SAFE = {"<": r"\lt ", ">": r"\gt ", "`": r"\backprime ", "|": r"\vert ", r"\|": r"\Vert "}
_UNSAFE = re.compile(r"\\\\|\\\||[<>`|]")


def text(plain: str) -> str:
    """Text that no Markdown reader takes for markup."""
    escaped = re.sub(r"([\\`*_\[\]|~#$])", r"\\\1", " ".join(wording.visible(plain).split("\n")))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _inert(latex: str) -> str:
    """LaTeX on one line, without the characters that Markdown or HTML would act on."""
    latex = " ".join(wording.visible(portable(latex)).split())
    latex = TEXT.sub(lambda words: re.sub(r"[<>`|]", r"}\g<0>\\text{", words[0]), latex)
    # GitHub refuses \operatorname.
    latex = re.sub(r"\\operatorname\*?\s*\{([^{}]*)\}", r"\\mathop{\\mathrm{\1}}", latex)
    return _UNSAFE.sub(lambda found: _SAFE.get(found[0], found[0]), latex)


def _code(source: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}text\n{wording.visible(source)}\n{fence}"


@record
class Markdown:
    github: bool = True

    def inline(self, latex: str) -> str:
        return f"$`{_inert(latex)}`$" if self.github else f"${_inert(latex).replace('$', '')}$"

    def display(self, latex: str) -> str:
        return f"```math\n{_inert(latex)}\n```" if self.github else f"${self.inline(latex)}$"

    def prose(self, words: str) -> str:
        return "".join(self.inline(piece) if math else text(piece) for piece, math in wording.pieces(words))

    def steps(self, check: Check) -> str:
        rows = [
            "| " + self.inline(r"\displaystyle " + wording.joined(step)) + f" | {self.prose(step.rule)} |"
            for step in check.steps
        ]
        return "\n".join(["| Step | Rule |", "|:--|:--|", *rows])

    def check(self, check: Check) -> Iterator[str]:
        lines = [f"- {MARKS[check.verdict]} {self.prose(wording.label(check))}; {self.prose(wording.outcome(check))}"]
        if substantial(check) or not holds(check):
            if check.read_as:
                lines.append(f"  - read as {self.inline(check.read_as)}")
            if check.guesses:
                lines.append(f"  - {self.prose(wording.guessed(check))}")
            if check.assumptions:
                lines.append("  - assuming " + "; ".join(map(self.inline, check.assumptions)))
            lines += [f"  - {self.prose(sentence)}" for sentence in wording.evidence(check)]
            if check.suggestion:
                lines.append(f"  - {'as coded' if check.call else 'repaired'}: {self.inline(check.suggestion)}")
        yield "\n".join(lines)
        if check.call:
            yield _code(check.call)
        if check.verdict == "error" and check.excerpt:
            yield _code(f"{check.excerpt.text}\n{' ' * (check.excerpt.column - 1)}^")
        if check.steps:
            yield self.steps(check)

    def body(self, result: Result) -> Iterator[str]:
        if result.old_latex not in (None, result.latex):
            yield from ("Before:", self.display(result.old_latex or ""), "After:")
        if result.latex:
            yield _code(result.latex) if result.status == "error" else self.display(result.expanded or result.latex)
        yield from map(self.prose, wording.change(result))
        if result.erratum:
            yield f"**Erratum.** {self.prose(result.erratum)}"
        if result.correction:
            yield from ("Corrected:", self.display(result.correction))
        if result.uses:
            yield f"Uses {text(', '.join(result.uses))}."
        if result.supplied:
            yield "Supplied: " + "; ".join(map(self.inline, result.supplied))
        yield from (f"*Note.* {self.prose(note)}" for note in result.notes)
        for check in result.checks:
            yield from self.check(check)
        yield from (f"*Warning.* {self.prose(warning.message)}" for warning in result.warnings)
        if result.answer:
            yield from ("Answer:", self.display(result.answer))

    def sections(self, results: Iterable[Result], command: str) -> Iterator[str]:
        chapter = None
        for result in results:
            if result.chapter not in (None, chapter):
                yield f"## {text(chapter := result.chapter or '')}"
            name = wording.place(result) if command == "doc" else result.id
            title = f"{text(name)} {self.prose(result.title)}".rstrip()
            status = "" if command == "list" else f": {MARKS[result.status]} {wording.standing(result)}"
            yield f"{'###' if chapter else '##'} {title}{status}" + f" ({result.change})" * bool(result.change)
            yield from self.body(result)


def _overview(report: Report) -> str:
    rows = ["| Chapter | " + " | ".join(STATUSES) + " |", "|:--|" + "--:|" * len(STATUSES)]
    for name, counts in report.tally.chapters.items():
        rows.append(f"| {text(name)} | " + " | ".join(str(counts[status] or "") for status in STATUSES) + " |")
    return "\n".join(rows)


def write(report: Report, stream: TextIO, title: str = "") -> None:
    results = report.worth_showing()
    blocks = [f"# {text(title or report.title)}", "\n".join(f"- {line}" for line in wording.summary(report))]
    if report.command == "all":
        blocks.append(_overview(report))
    blocks += Markdown().sections(results, report.command)
    stream.write("\n\n".join(filter(None, blocks)) + "\n")


def for_notebook(result: Result) -> str:
    notebook = Markdown(github=False)
    name = f" {text(result.id)} {notebook.prose(result.title)}" if result.chapter else ""
    return "\n\n".join([f"**{MARKS[result.status]} {wording.standing(result)}**{name}", *notebook.body(result)])
