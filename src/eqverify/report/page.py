"""The HTML report: one file, with its scripts and fonts inside, that may not touch the network."""

from __future__ import annotations

import base64
import hashlib
import html
from collections.abc import Iterator
from importlib.resources import files
from typing import TextIO
from urllib.parse import quote

from ..results import STATUSES, Check, Plot, Result
from . import wording
from .linear import linear
from .model import MARKS, Report, holds, substantial, tone
from .svg import drawing
from .typeset import marked, portable


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _text(plain: str) -> str:
    return html.escape(wording.visible(plain))


def _math(latex: str) -> str:
    return f'<span class="math">{_text(portable(latex))}</span>'


def _prose(words: str) -> str:
    return "".join(_math(piece) if math else _text(piece) for piece, math in wording.pieces(words))


def _copy(latex: str) -> str:
    return f'<button class="copy" type="button" data-latex="{_text(latex)}">copy LaTeX</button>'


def _formula(latex: str, shown: str | None = None) -> str:
    return f'<div class="formula"><div class="math">{_text(portable(shown or latex))}</div>{_copy(latex)}</div>'


def _anchor(prefix: str, name: str) -> str:
    return f"{prefix}-{quote(name, safe='', errors='replace')}"


def _figure(plot: Plot) -> str:
    keys = [f'<span class="key curve-{n}">{_math(curve.label)}</span>' for n, curve in enumerate(plot.curves)]
    return f"<figure>{drawing(plot)}<figcaption>{''.join(keys)} against {_math(plot.variable)}</figcaption></figure>"


def _derivation(check: Check) -> Iterator[str]:
    yield '<div class="derivation" tabindex="0" role="group" aria-label="Derivation; step with the arrow keys"><ol>'
    for number, step in enumerate(check.steps):
        above = check.steps[number - 1].latex
        shown = f"{step.relation} {marked(above, step.latex)}" if step.relation else step.latex
        rule = _prose(step.rule) + " (tested)" * (step.verdict == "tested")
        yield f'<li class="step">{_formula(step.latex, shown)}<span class="rule">{rule}</span></li>'
    yield (
        '</ol><div class="stepper"><button type="button" data-move="-1" aria-label="Previous step">←</button>'
        '<button type="button" data-move="1" aria-label="Next step">→</button>'
        '<button type="button" data-move="0">show all</button>'
        '<span class="position" aria-live="polite"></span></div></div>'
    )


def _check(check: Check) -> Iterator[str]:
    said = f'<b class="{tone(check)}">{MARKS[check.verdict]}</b> {_prose(wording.label(check))}'
    said += f' <span class="outcome">{_prose(wording.outcome(check))}</span>'
    if holds(check) and not substantial(check):
        yield f'<p class="check minor">{said}</p>'
        return
    yield f'<details class="check"{" open" * (not holds(check) or check.kind != "property")}><summary>{said}</summary>'
    if check.verdict == "error" and check.excerpt:
        text, start = check.excerpt.text, check.excerpt.column - 1
        end = start + check.excerpt.length
        yield f"<pre>{_text(text[:start])}<mark>{_text(text[start:end] or ' ')}</mark>{_text(text[end:])}</pre>"
    if check.read_as:
        yield f'<div class="labelled"><span class="label">read as</span>{_formula(check.read_as)}</div>'
    if check.assumptions:
        conditions = "; ".join(map(_math, check.assumptions))
        yield f'<div class="labelled"><span class="label">assuming</span><p class="aside">{conditions}</p></div>'
    yield from (f'<p class="evidence">{_prose(sentence)}</p>' for sentence in wording.evidence(check))
    if check.suggestion:
        yield f'<div class="labelled"><span class="label">repaired</span>{_formula(check.suggestion)}</div>'
    if check.plot:
        yield _figure(check.plot)
    if check.steps:
        yield from _derivation(check)
    yield "</details>"


def _pair(first: str, left: str, second: str, right: str) -> str:
    return f'<div class="pair"><div><h4>{first}</h4>{left}</div><div><h4>{second}</h4>{right}</div></div>'


def _statement(result: Result) -> Iterator[str]:
    printed = _formula(result.latex, result.expanded)
    if result.status == "error" or not result.latex:
        yield f"<pre>{_text(result.latex)}</pre>" * bool(result.latex)
    elif result.old_latex not in (None, result.latex):
        yield _pair("Before", _formula(result.old_latex or ""), "After", printed)
    elif result.correction:
        yield _pair("As printed", printed, "Corrected", _formula(result.correction))
    else:
        yield printed
    if result.erratum:
        yield f'<p class="evidence">{_prose(result.erratum)}</p>'
    yield from (f'<p class="evidence">{_prose(sentence)}</p>' for sentence in wording.change(result))


def _article(result: Result, report: Report, present: set[str]) -> Iterator[str]:
    anchor, status = _anchor("eq", result.id), result.status
    words = " ".join([result.id, result.title, result.chapter or "", result.latex, linear(result.latex), *result.notes])
    name = wording.place(result) if report.command == "doc" else result.id
    badges = "" if report.command == "list" else f'<span class="badge {status}">{wording.standing(result)}</span>'
    badges += f'<span class="badge">{result.change}</span>' * bool(result.change)
    yield f'<article id="{anchor}" data-status="{status}" data-search="{_text(words.lower())}">'
    yield f'<header><h3><a href="#{anchor}">{_text(name)}</a> {_prose(result.title)}</h3>{badges}</header>'
    yield from _statement(result)
    if result.uses:
        links = [f'<a href="#{_anchor("eq", u)}">{_text(u)}</a>' if u in present else _text(u) for u in result.uses]
        yield f'<div class="labelled"><span class="label">uses</span><p class="uses">{", ".join(links)}</p></div>'
    if result.supplied:
        supplied = "; ".join(map(_math, result.supplied))
        yield f'<details class="supplied"><summary>supplied by the catalogue</summary><p>{supplied}</p></details>'
    yield from (f'<p class="aside">{_prose(note)}</p>' for note in result.notes)
    yield from map(_figure, result.plots)
    for check in result.checks:
        yield from _check(check)
    yield from (f'<p class="evidence">Warning: {_prose(warning.message)}</p>' for warning in result.warnings)
    if result.answer:
        yield f'<div class="labelled"><span class="label">answer</span>{_formula(result.answer)}</div>'
    yield "</article>"


def _overview(report: Report) -> Iterator[str]:
    used = [status for status in STATUSES if report.tally.statuses[status]]
    yield '<table class="overview"><thead><tr><th></th>'
    yield "".join(f'<th class="{status}">{status}</th>' for status in used) + "</tr></thead><tbody>"
    for name, counts in report.tally.chapters.items():
        cells = "".join(f"<td>{counts[status] or ''}</td>" for status in used)
        yield f'<tr><th><a href="#{_anchor("in", name)}">{_text(name)}</a></th>{cells}</tr>'
    yield "</tbody></table>"


def _body(report: Report) -> Iterator[str]:
    results = report.worth_showing()
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.chapter or result.file or "", []).append(result)
    yield f"<h1>{report.title}</h1>"
    yield '<ul class="summary">' + "".join(f"<li>{_text(line)}</li>" for line in wording.summary(report)) + "</ul>"
    if len(groups) > 1 and report.command != "list":
        yield from _overview(report)
    if len(results) > 1:
        yield '<nav><input id="search" type="search" placeholder="Search ( / )" aria-label="Search">'
        for status in STATUSES:
            if number := sum(result.status == status for result in results):
                yield f'<button type="button" class="{status}" data-filter="{status}" aria-pressed="false">'
                yield f"{status} {number}</button>"
        yield '<span id="shown" aria-live="polite"></span></nav>'
    present = {result.id for result in results}
    for name, members in groups.items():
        yield f'<section id="{_anchor("in", name)}">' + f"<h2>{_text(name)}</h2>" * bool(name)
        for result in members:
            yield from _article(result, report, present)
        yield "</section>"


def write(report: Report, stream: TextIO) -> None:
    body = "\n".join(_body(report))
    script = f"/*\n{_asset('KATEX-LICENSE')}*/\n{_asset('katex.js')}\n{_asset('report.js')}"
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; font-src data:; img-src data:"
    )
    page = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">\n'
        f"<title>{report.title} | eqverify</title>\n<style>{_asset('katex.css')}\n{_asset('report.css')}</style>\n"
        f"</head><body><main>\n{body}\n</main><footer>Checked by eqverify. Typeset with KaTeX.</footer>\n"
        f"<script>{script}</script></body></html>\n"
    )
    # The assets are ASCII, so the page survives any console's encoding.
    stream.write(page.encode("ascii", "xmlcharrefreplace").decode("ascii"))
