"""Checking a formula link by link, and writing down what was found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..core import chance as c
from ..core import terms as t
from ..core.printing import to_latex
from ..core.problem import Link, Problem, Reading
from ..core.tree import opened, walk
from ..errors import InputError
from ..options import Options
from ..results import Check, Excerpt, Kind
from ..workers import Stopped, stage
from .assumptions import assumptions
from .clock import Clock
from .derivation import steps_of
from .hypotheses import Hypothesis, missing_hypothesis, new_symbols
from .plots import sides_plot
from .readings import Ruling, decide_links, strangers
from .repairs import Reader, Repair, find_repair

_WORKED = (t.Named, t.Derivative, t.Big, t.Optimum, t.Integral, t.Limit, t.Expect, c.Density)


def _placed(check: Check, source: str, start: int, end: int) -> Check:
    start = min(start, len(source))
    first = source.rfind("\n", 0, start) + 1
    text = source[first:].partition("\n")[0]
    column = start - first + 1
    excerpt = Excerpt(text, column, max(min(end - start, len(text) - column + 1), 1))
    return replace(check, line=source.count("\n", 0, start) + 1, column=column, excerpt=excerpt)


def error_check(error: InputError, kind: Kind = "claim", title: str = "") -> Check:
    """Unreadable input, with its place in the LaTeX that was being read."""
    check = Check(kind, "error", code=error.code, message=error.message, title=title, column=1)
    if error.source is None:
        return check
    return _placed(check, error.source, error.start or 0, error.end or 0)


def stopped_check(stop: Stopped, kind: Kind = "claim", title: str = "") -> Check:
    return Check(kind, "undecided", code=stop.cause, message=stop.message, timed_out=True, title=title)


def check_formula(source: str, read: Reader, options: Options, *, kind: Kind = "claim", title: str = "") -> list[Check]:
    """One check for each link. A repair is offered only if the whole formula then holds."""
    try:
        with stage():
            links = read(source)
    except InputError as error:
        return [error_check(error, kind, title)]
    except Stopped as stop:
        return [stopped_check(stop, kind, title)]
    if title or kind == "property":  # it guards a formula, and is no lesson itself
        options = replace(options, steps=False)
    checks = check_links(links, options, kind=kind, source=source, read=read, whole=True)
    return [replace(check, title=title) for check in checks]


def check_problem(problem: Problem, options: Options, *, kind: Kind = "claim") -> Check:
    return check_link(Link((Reading(problem),), 0, 0, 0), options, kind=kind)


def check_link(link: Link, options: Options, *, kind: Kind = "claim") -> Check:
    return check_links([link], options, kind=kind)[0]


def check_links(
    links: Sequence[Link],
    options: Options,
    *,
    kind: Kind = "claim",
    source: str | None = None,
    read: Reader | None = None,
    whole: bool = False,
) -> list[Check]:
    """The links of one formula, all read one way. With its `source` and a way to `read` it, repairs are looked for."""
    clocks = [Clock(options.timeout) for _ in links]
    return [
        written_check(link, ruling, clock, options, kind, source, read, whole)
        for link, ruling, clock in zip(links, decide_links(links, clocks, options), clocks, strict=True)
    ]


def written_check(
    link: Link,
    ruling: Ruling,
    clock: Clock,
    options: Options,
    kind: Kind = "claim",
    source: str | None = None,
    read: Reader | None = None,
    whole: bool = False,
) -> Check:
    reading, decision = ruling.reading, ruling.decision
    problem = reading.problem
    check = Check(
        kind,
        decision.verdict,
        code=decision.code,
        message=decision.message,
        counterexample=decision.counterexample,
        says_how=True,
        hint=decision.hint,
        symbols=reading.symbols,
        guesses=reading.guesses,
    )
    if problem is not None and not (options.brief and decision.holds):
        listed = partial(assumptions, problem, decision.assumptions, refuted=decision.verdict == "refuted")
        shown = clock.attempt(lambda: (to_latex(problem.claim), listed()), floor=1)
        check = replace(check, read_as=shown[0], assumptions=shown[1]) if shown else check
        check = replace(check, term=problem.claim if options.keep_terms else None)
    if source is not None:
        check = _placed(check, source, link.right, link.end)
        check = replace(check, read_as=check.read_as or source[link.start : link.end].strip())
    if decision.verdict == "refuted" and kind != "transcription":
        names = clock.attempt(lambda: strangers(link, ruling), floor=1) if kind == "claim" and read else None
        cure = clock.attempt(lambda: missing_hypothesis(problem), 0.3) if options.repairs and problem else None
        repair = None
        if source is not None and read is not None and (names or options.repairs):
            repair = find_repair(source, link, reading, read, clock, options, whole=whole)
        if names and not (repair and _shows_slip(repair, problem)):
            check = _unexplained(check, names)
        elif options.repairs:
            check = _cured(check, problem, source, cure, repair)
    if problem is not None and check.verdict != "undecided" and kind in ("claim", "correction", "property"):
        if options.steps:
            steps, graph = steps_of(problem, clock, holds=decision.holds)
            check = replace(check, steps=steps, graph=graph)
        if options.plots and not decision.holds:
            check = replace(check, plot=clock.attempt(lambda: sides_plot(problem)))
    return replace(check, timed_out=clock.timed_out)


def _shows_slip(repair: Repair, problem: Problem | None) -> bool:
    """A slip is made in a calculation. Where nothing is worked out, some edit makes any claim about a stranger true.

    So does one name for another, and slack in an inequality."""
    if problem is None or repair.edit.kind == "symbol":
        return repair.edit.kind != "symbol"
    claim = opened(problem.claim)[1]
    return isinstance(claim, t.Rel) and claim.operator == "=" and any(isinstance(one, _WORKED) for one in walk(claim))


def _unexplained(check: Check, names: Sequence[str]) -> Check:
    listed = ", ".join(f"${name}$" for name in names)
    message = f"it is false unless some of this is notation for something: {listed}"
    hint = "define that notation, or declare that it is free"
    return replace(check, verdict="undecided", code="opaque-notation", message=message, hint=hint, counterexample=None)


def _cured(
    check: Check, problem: Problem | None, source: str | None, usual: Hypothesis | None, repair: Repair | None
) -> Check:
    cures = [str(usual)] if usual else []
    if usual:
        check = replace(check, code="needs-hypothesis")
    if source is not None and repair is not None:
        marked = _placed(check, source, repair.edit.start, repair.edit.end)
        # The finding stays on its link's line; the mark moves only within that line.
        if marked.line == check.line:
            check = marked
        check = replace(check, suggestion=repair.latex, counterexample=repair.counterexample or check.counterexample)
        cures.insert(0, f"it holds {repair.edit.words} ({repair.verdict})")
    return replace(check, hint="; or ".join(filter(None, cures)) or (new_symbols(problem) if problem else None))
