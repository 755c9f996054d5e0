"""A document's formulas in their order, each in the colour of its verdict, with what is wrong marked in place."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ...results import Check, Mark, Remark, Result, Source
from .. import wording
from ..model import MARKS, holds
from .entries import grounds, opening, working
from .marking import marked
from .markup import anchor, evidence, formula, labelled, math, prose, text, underlined

Places = Mapping[tuple[str | None, int | None], str]
"""The id of the formula that stands on each line of each file."""
_CONTEXT = 60
"""Characters of the source that are shown on each side of an edit."""


def places(results: Sequence[Result]) -> Places:
    lines = ((one, one.line + k) for one in results if one.line for k in range(one.latex.count("\n") + 1))
    return {(one.file, line): one.id for one, line in sorted(lines, key=lambda pair: not _is_quiet(pair[0]))}


def _line(result: Result, at: Result | Check | Remark) -> str:
    """Where the wrong piece itself stands, if one is known."""
    where = (None if isinstance(at, Result) else at.mark) or (at if at.line else result)
    cell = (at.cell if isinstance(at, Check) else None) or result.cell
    return f"cell {cell}, line {where.cell_line}" if cell else f"line {where.line}" if where.line else "the file"


def _is_quiet(result: Result) -> bool:
    """Whether it is notation within a sentence, about which there is nothing to say."""
    return not (result.display or result.checks or result.warnings)


def _expanded_span(result: Result, mark: Mark) -> tuple[str, int, int] | None:
    """The formula without the author's macros, and the piece's offsets in that."""
    if mark.expanded:
        before, piece, after = mark.expanded
        return before + piece + after, len(before), len(before + piece)
    return None if result.expanded else (result.latex, mark.start, mark.end)


def _shown(result: Result) -> str:
    marks = [*(check.mark for check in result.checks), *(warning.mark for warning in result.warnings)]
    spans = [span for mark in marks if mark and (span := _expanded_span(result, mark))]
    latex = spans[0][0] if spans else result.expanded or result.latex
    return marked(latex, [(start, end) for whole, start, end in spans if whole == latex], "wrong")


def _change(old: str, new: str | None) -> str:
    """Where the new text only adds to the old at one end, nothing is struck out."""
    if new is None:
        return f"<mark>{text(old) or ' '}</mark>"
    if new.startswith(old):
        return f"{text(old)}<ins>{text(new.removeprefix(old))}</ins>"
    if new.endswith(old):
        return f"<ins>{text(new.removesuffix(old))}</ins>{text(old)}"
    return f"<del>{text(old)}</del>" + f"<ins>{text(new)}</ins>" * bool(new)


def _edit(result: Result, mark: Mark) -> Iterator[str]:
    """The author's own line with the change in it, and the formula as it would then be set."""
    latex = result.latex
    before, after = latex[: mark.start].rpartition("\n")[2].lstrip(), latex[mark.end :].partition("\n")[0]
    before, after = (
        "…" * (len(before) > _CONTEXT) + before[-_CONTEXT:],
        after[:_CONTEXT] + "…" * (len(after) > _CONTEXT),
    )
    change = _change(latex[mark.start : mark.end], mark.text)
    yield f'<pre class="edit">{text(before)}{change}{text(after)}</pre>'
    if mark.text is not None and (span := _expanded_span(result, mark)):
        (whole, start, end), new = span, f" {mark.expanded_text or mark.text} "
        shown = marked(whole[:start] + new + whole[end:], [(start + 1, start + len(new) - 1)], "right")
        repaired = formula(latex[: mark.start] + _spaced(latex, mark) + latex[mark.end :], shown)
        yield f'<details class="repaired"><summary>with this edit</summary>{repaired}</details>'


def _spaced(latex: str, mark: Mark) -> str:
    """The new text, kept from running into the name of a command."""
    new = mark.text or ""
    return (
        " " * (latex[: mark.start][-1:] + new[:1]).isalpha() + new + " " * (new[-1:] + latex[mark.end :][:1]).isalpha()
    )


def _premises(result: Result, sources: Sequence[Source], known: Places) -> Iterator[str]:
    links = []
    for source in sources:
        name = f"cell {source.cell}, line {source.cell_line}" if source.cell else f"line {source.line}"
        name = text(name if source.file == result.file else f"{source.file}, {name}")
        target = known.get((source.file, source.line))
        links.append(f'<a href="#{anchor("eq", target)}">{name}</a>' if target else name)
    yield from [labelled("using", f'<p class="uses aside">{"; ".join(links)}</p>')] * bool(links)


def _check(result: Result, check: Check, known: Places) -> Iterator[str]:
    refuted = check.verdict == "refuted"
    words = wording.outcome(check) if holds(check) else wording.finding(check)
    said = f'<b class="{check.verdict}">{MARKS[check.verdict]} {_line(result, check)}</b> {prose(words)}'
    yield f'<details class="check{" minor" * (not refuted)}"{" open" * refuted}><summary>{said}</summary>'
    yield from grounds(check)
    yield from map(evidence, wording.evidence(check))
    if check.mark:
        yield from _edit(result, check.mark)
    elif check.excerpt and check.verdict in ("refuted", "error"):
        yield underlined(check.excerpt)
    yield from _premises(result, check.premises, known)
    yield from working(check)
    yield "</details>"


def _warning(result: Result, warning: Remark, known: Places) -> Iterator[str]:
    yield f'<div class="check"><b class="warning">! {_line(result, warning)}</b> {prose(warning.message)}'
    if warning.mark:
        yield from _edit(result, warning.mark)
    elif warning.excerpt:
        yield underlined(warning.excerpt)
    yield from _premises(result, warning.premises, known)
    yield "</div>"


def _article(result: Result, known: Places) -> Iterator[str]:
    colour = "warning" if result.warnings and result.status != "fail" else result.status
    standing = {"skipped": result.role or "skipped", "error": "not read", "fail": "false"}.get(result.status)
    yield opening(result, f"passage is-{colour}")
    wrong = [check for check in result.checks if check.verdict == "refuted"]
    leads: list[Check | Remark | Result] = [*wrong, *result.warnings, *result.checks, result]
    line = _line(result, leads[0])
    yield f'<header><a href="#{anchor("eq", result.id)}">{line}</a>'
    yield f'<span class="aside">{prose(result.reason) * (not result.checks)}</span>'
    yield '<span class="badge warning">warning</span>' * bool(result.warnings)
    yield f'<span class="badge {result.status}">{standing or wording.standing(result)}</span></header>'
    yield formula(result.latex, _shown(result)) if result.latex else ""
    for check in result.checks:
        yield from _check(result, check, known)
    for warning in result.warnings:
        yield from _warning(result, warning, known)
    yield "</article>"


def articles(results: Sequence[Result], known: Places) -> Iterator[str]:
    """The notation of the sentences between two displays shares a line."""
    for quiet, run in groupby(results, _is_quiet):
        yield '<div class="notation">' * quiet
        for result in run:
            if quiet:
                title = text(", ".join(filter(None, (_line(result, result), result.role, result.reason))))
                yield f'{opening(result)}<span title="{title}">{math(result.expanded or result.latex)}</span></article>'
            else:
                yield from _article(result, known)
        yield "</div>" * quiet


def findings(results: Sequence[Result]) -> Iterator[str]:
    """What the author should look at, as links: the false steps, and then the warnings."""
    found: list[tuple[Result, Check | Remark, str, str]] = [
        (result, check, "fail", wording.finding(check))
        for result in results
        for check in result.checks
        if check.verdict == "refuted" or not result.latex
    ]
    found += [(result, one, "warning", one.message) for result in results for one in result.warnings]
    yield '<ul class="findings">' * bool(found)
    for result, at, colour, words in found:
        name = text(f"{result.file}, {_line(result, at)}")
        yield f'<li><a class="{colour}" href="#{anchor("eq", result.id)}">{name}</a>: {prose(words)}</li>'
    yield "</ul>" * bool(found)
