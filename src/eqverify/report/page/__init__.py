"""The HTML report: one file, with its scripts and fonts inside, that may not touch the network.

`entries` and `papers` write its articles from the pieces in `markup`. `marking` highlights within a formula, `wrapping`
prepares it for a narrow window, and `plots` and `graphs` draw. The scripts in `assets` do the rest.
"""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import TextIO

from ...results import STATUSES, Result
from .. import wording
from ..model import Report
from . import entries, papers
from .markup import anchor, text

_SCRIPTS = ("katex.js", "commands.js", "formulas.js", "searching.js", "stepping.js")


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _overview(report: Report) -> Iterator[str]:
    used = [status for status in STATUSES if report.tally.statuses[status]]
    yield '<table class="overview"><thead><tr><th></th>'
    yield "".join(f'<th class="{status}">{status}</th>' for status in used) + "</tr></thead><tbody>"
    for name, counts in report.tally.chapters.items():
        cells = "".join(f"<td>{counts[status] or ''}</td>" for status in used)
        yield f'<tr><th><a href="#{anchor("in", name)}">{text(name)}</a></th>{cells}</tr>'
    yield "</tbody></table>"


def _navigation(results: Sequence[Result]) -> Iterator[str]:
    counts: dict[str, int] = {status: sum(result.status == status for result in results) for status in STATUSES}
    counts["warning"] = sum(bool(result.warnings) for result in results)
    yield '<nav><input id="search" type="search" placeholder="Search ( / )" aria-label="Search" autocomplete="off">'
    for kind, number in counts.items():
        button = f'<button type="button" class="{kind}" data-filter="{kind}" aria-pressed="false">'
        yield f"{button}{kind} {number}</button>" * bool(number)
    yield '<span id="shown" aria-live="polite"></span></nav>'


def _body(report: Report) -> Iterator[str]:
    results = list(report)
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.chapter or result.file or "", []).append(result)
    yield f"<h1>{report.title}</h1>"
    yield from (f'<p class="aside">{text(one)}</p>' for one in dict.fromkeys(one.source for one in results) if one)
    if len(results) > 1:
        yield from _navigation(results)
    yield '<div id="front"><ul class="summary">'
    yield "".join(f"<li>{text(line)}</li>" for line in wording.summary(report)) + "</ul>"
    if report.command == "doc":
        yield from papers.findings(results)
    if len(groups) > 1 and report.command != "list":
        yield from _overview(report)
    yield "</div>"
    present, places = {result.id for result in results}, papers.places(results)
    for name, members in groups.items():
        yield f'<section id="{anchor("in", name)}">' + f"<h2>{text(name)}</h2>" * bool(name)
        if report.command == "doc":
            yield from papers.articles(members, places)
        else:
            yield from (line for result in members for line in entries.article(result, report, present))
        yield "</section>"


def write(report: Report, stream: TextIO) -> None:
    body = "\n".join(filter(None, _body(replace(report, everything=True))))
    script = f"/*\n{_asset('KATEX-LICENSE')}*/\n" + "\n".join(map(_asset, _SCRIPTS))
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
