"""An entry, a claim or a derivation as an article of the page."""

from __future__ import annotations

from collections.abc import Iterator, Set

from ...results import Check, Plot, Result
from .. import wording
from ..linear import linear
from ..model import MARKS, Report, holds, substantial, tone
from . import graphs, plots
from .marking import changed, contrasted
from .markup import anchor, evidence, formula, labelled, math, prose, text, underlined


def opening(result: Result, classes: str = "") -> str:
    """The article's tag, with what the search and the filters go by."""
    kinds = [result.status, *["warning"] * bool(result.warnings)]
    words = [result.id, result.title, result.chapter or "", result.latex, linear(result.expanded or result.latex)]
    words += [*kinds, wording.standing(result), result.role or "", *result.notes]
    words += ["errata misprint", result.erratum] if result.erratum else []
    words += [warning.message for warning in result.warnings]
    return (
        f'<article id="{anchor("eq", result.id)}" class="{classes}" data-kinds="{" ".join(kinds)}" '
        f'data-name="{text(result.id.lower())}" data-search="{text(" ".join(words).lower())}">'
    )


def _figure(plot: Plot) -> str:
    keys = "".join(f'<span class="key curve-{n}">{math(curve.label)}</span>' for n, curve in enumerate(plot.curves))
    return f"<figure>{plots.drawing(plot)}<figcaption>{keys} against {math(plot.variable)}</figcaption></figure>"


def _derivation(check: Check) -> Iterator[str]:
    yield '<div class="derivation" tabindex="0" role="group" aria-label="Derivation; step with the arrow keys">'
    if check.graph and check.graph.edges:
        yield from graphs.drawing(check.graph)
    yield "<ol>"
    for number, step in enumerate(check.steps):
        above = check.steps[number - 1].latex
        shown = f"{step.relation} {changed(above, step.latex)}" if step.relation else step.latex
        rule = prose(step.rule) + " (tested)" * (step.verdict == "tested")
        node = "" if step.node is None else f' data-node="{step.node}"'
        yield f'<li class="step"{node}>{formula(step.latex, shown)}<span class="rule">{rule}</span></li>'
    yield (
        '</ol><div class="stepper"><button type="button" data-move="-1" aria-label="Previous step">←</button>'
        '<button type="button" data-move="1" aria-label="Next step">→</button>'
        '<button type="button" data-move="0">show all</button>'
        '<span class="position" aria-live="polite"></span></div></div>'
    )


def grounds(check: Check) -> Iterator[str]:
    """How it was read, and what it assumed."""
    if check.read_as:
        yield labelled("read as", formula(check.read_as))
    if check.guesses:
        yield labelled("guessing", f'<p class="aside">{prose(wording.guessed(check))}</p>')
    if check.assumptions:
        yield labelled("assuming", f'<p class="aside">{"; ".join(map(math, check.assumptions))}</p>')


def working(check: Check) -> Iterator[str]:
    if check.plot:
        yield _figure(check.plot)
    if check.steps:
        yield from _derivation(check)


def _check(result: Result, check: Check) -> Iterator[str]:
    said = f'<b class="{tone(check)}">{MARKS[check.verdict]}</b> {prose(wording.label(check))}'
    said += f' <span class="outcome">{prose(wording.outcome(check))}</span>'
    if holds(check) and not substantial(check):
        yield f'<p class="check minor">{said}</p>'
        return
    folded = holds(check) and check.kind == "property" and not check.steps
    yield f'<details class="check"{" open" * (not folded)}><summary>{said}</summary>'
    if check.verdict == "error" and check.excerpt:
        yield underlined(check.excerpt)
    yield from grounds(check)
    yield from map(evidence, wording.evidence(check))
    if check.suggestion:
        yield labelled("repaired", formula(check.suggestion, contrasted(result.latex, check.suggestion)[1]))
    yield from working(check)
    yield "</details>"


def _pair(titles: tuple[str, str], sources: tuple[str, str], shown: tuple[str, str]) -> str:
    boxes = zip(titles, sources, contrasted(*shown), strict=True)
    return f'<div class="pair">{"".join(f"<div><h4>{a}</h4>{formula(b, c)}</div>" for a, b, c in boxes)}</div>'


def _statement(result: Result) -> Iterator[str]:
    latex, expanded = result.latex, result.expanded or result.latex
    repair = next((check.suggestion for check in result.checks if check.suggestion and check.kind == "claim"), None)
    if result.status == "error" or not latex:
        yield f"<pre>{text(latex)}</pre>" * bool(latex)
    elif result.old_latex is not None and result.old_latex != latex:
        yield _pair(("Before", "After"), (result.old_latex, latex), (result.old_latex, expanded))
    elif result.correction:
        yield _pair(("As printed", "Corrected"), (latex, result.correction), (expanded, result.correction))
    else:
        yield formula(latex, contrasted(latex, repair)[0] if repair and not result.expanded else expanded)
    yield from map(evidence, filter(None, (result.erratum, *wording.change(result))))


def article(result: Result, report: Report, present: Set[str]) -> Iterator[str]:
    badges = (
        "" if report.command == "list" else f'<span class="badge {result.status}">{wording.standing(result)}</span>'
    )
    badges += f'<span class="badge">{result.change}</span>' * bool(result.change)
    yield opening(result)
    name = f'<a href="#{anchor("eq", result.id)}">{text(result.id)}</a>'
    yield f"<header><h3>{name} {prose(result.title)}</h3>{badges}</header>"
    yield from _statement(result)
    if result.uses:
        links = [f'<a href="#{anchor("eq", u)}">{text(u)}</a>' if u in present else text(u) for u in result.uses]
        yield labelled("uses", f'<p class="uses">{", ".join(links)}</p>')
    if result.supplied and report.command == "derive":
        yield labelled("given", f'<div class="given">{"".join(map(formula, result.supplied))}</div>')
    elif result.supplied:
        supplied = "; ".join(map(math, result.supplied))
        yield f'<details class="supplied"><summary>supplied by the catalogue</summary><p>{supplied}</p></details>'
    yield from (f'<p class="aside">{prose(note)}</p>' for note in result.notes)
    yield from map(_figure, result.plots)
    for check in result.checks:
        yield from _check(result, check)
    yield from (evidence(f"Warning: {warning.message}") for warning in result.warnings)
    if result.answer:
        yield labelled("answer", formula(result.answer))
    yield "</article>"
