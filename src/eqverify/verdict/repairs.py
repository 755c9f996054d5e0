"""The search for one small edit that makes a refuted claim true."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from ..core import terms as t
from ..core.printing import to_latex
from ..core.problem import Agreement, Inconclusive, Link, Problem, Reading, Refutation
from ..core.spaces import has_variables
from ..core.tree import canonical, unknowns, walk
from ..errors import InputError
from ..evaluate import enclose, ratio, search
from ..options import Options
from ..record import record
from ..results import Counterexample, Verdict
from . import rounding
from .clock import Clock
from .density_edits import density_edits
from .edits import Edit, Side
from .readings import Ruling, decide_link, decide_links

Reader = Callable[[str], Sequence[Link]]

_MOST_EDITS = 500
_MOST_CHARACTERS = 250_000
"""Read in all, so that the search of a long formula ends as soon as that of a short one."""


@record
class Repair:
    edit: Edit
    latex: str
    verdict: Verdict
    counterexample: Counterexample | None = None
    """To the original, at a point where the repair is defined and true."""


def _fraction(value: Fraction) -> str:
    size = abs(value)
    return "-" * (value < 0) + (
        str(size) if size.denominator == 1 else rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
    )


def corrected_value(claim: t.Term) -> str | None:
    """In closed arithmetic, the number that should have been printed on the right."""
    if not isinstance(claim, t.Rel) or unknowns(claim):
        return None
    new = rounding.corrected(claim)
    if new is None and all(isinstance(part, t.Num | t.Neg | t.Div) for part in walk(claim.right)):
        bounds = enclose(claim.left) or []
        new = _fraction(bounds[0][0]) if len(bounds) == 1 and bounds[0][0] == bounds[0][1] else None
    return new if new is not None and len(new) < 40 else None


def _values(source: str, link: Link, problem: Problem, right: Side) -> Iterator[Edit]:
    if right.top and "%" not in source[link.right : link.end] and (new := corrected_value(problem.claim)):
        yield Edit(right.top[0].start, right.top[-1].last, new, f"with ${new}$ here")


def _candidates(source: str, link: Link, problem: Problem | None) -> Iterator[Edit]:
    symbols = list(unknowns(problem.claim)) if problem else []
    names = [name for symbol in symbols if not symbol.template for name in (symbol.name, symbol.entry) if name]
    sizes = [to_latex(t.Var(s)) for s in symbols if s.domain == "size" and not s.family and not s.tag][:3]
    right, left = Side(source, link.right, link.end, names), Side(source, link.start, link.right, names)
    about_chance = problem is not None and has_variables(problem.claim)
    yield from (edit for edit in left.signs() if about_chance and edit.kind == "relation")
    yield from right.signs()
    yield from density_edits(source, link.start, link.end) if about_chance else ()
    yield from right.numbers()
    if problem is not None:
        yield from _values(source, link, problem, right)
    arrays = problem is None or any(isinstance(part, t.MatMul | t.Transpose) for part in walk(problem.claim))
    for side in (right, left):
        if side is left:
            yield from left.signs()
            yield from left.numbers()
        if arrays or any(symbol.shape for symbol in symbols):
            yield from side.transposes()
        yield from side.exponents()
        yield from side.symbols(in_scripts=True)
        yield from side.factors(sizes)
        if side is right and problem is not None and symbols and (factor := ratio(problem)):
            yield from right.scaled(_fraction(factor), f"with a factor ${_fraction(factor)}$")
        yield from side.symbols(in_scripts=False)
        yield from side.orders()
        yield from side.terms()


def keeps_kinds(original: Reading, edited: Reading) -> bool:
    """Whether every symbol that remains is what it was. An edit that makes numbers of matrices mends nothing."""
    kinds = {use.latex: (use.kind, use.random) for use in original.symbols}
    return all(kinds.get(use.latex, (use.kind, use.random)) == (use.kind, use.random) for use in edited.symbols)


def _plausible(original: Reading, link: Link) -> bool:
    """A cheap screen: some reading keeps the kinds, survives a few points, and says more than x = x."""
    for reading in link.every_reading() if original.rescued else link.readings:
        if reading.problem is None or not keeps_kinds(original, reading):
            continue
        claim = reading.problem.claim
        if rounding.applies(reading.problem) and (rounded := rounding.compare(claim)):
            return rounded.agrees
        while isinstance(claim, t.ForAll):
            claim = claim.body
        if isinstance(claim, t.Rel) and canonical(claim.left) == canonical(claim.right):
            return False
        match search(reading.problem, quick=True):
            case Agreement() | Inconclusive("too-few"):
                return True
    return False


def confirmed(edit: Edit, source: str, original: Reading, edited: Ruling, clock: Clock) -> Repair | None:
    """The repair, if the edited link holds, keeps the kinds, and is defined and true at a counterexample."""
    if not edited.decision.holds or not keeps_kinds(original, edited.reading):
        return None
    repair, problem = Repair(edit, edit.applied(source), edited.decision.verdict), original.problem
    if problem is None or not unknowns(problem.claim):
        return repair
    found = clock.attempt(lambda: search(problem, repair=edited.reading.problem), 0.5)
    if not isinstance(found, Refutation):
        return None
    return replace(repair, counterexample=Counterexample(dict(found.values), found.left, found.right))


def find_repair(
    source: str, link: Link, original: Reading, read: Reader, clock: Clock, options: Options, *, whole: bool
) -> Repair | None:
    """The likeliest edit with which the link holds and, if `whole`, every other link of the formula too."""
    links = clock.attempt(lambda: read(source))
    if not links:
        return None
    place = min(range(len(links)), key=lambda number: abs(links[number].right - link.right))
    edits = islice(
        _candidates(source, link, original.problem), min(_MOST_EDITS, _MOST_CHARACTERS // max(len(source), 1))
    )
    seen = {source}

    def screen() -> tuple[Edit, Sequence[Link]] | None:
        for edit in edits:
            latex = edit.applied(source)
            if latex in seen:
                continue
            seen.add(latex)
            try:
                edited = read(latex)
            except InputError:
                continue
            if len(edited) == len(links) and _plausible(original, edited[place]):
                return edit, edited
        return None

    for _ in range(8):
        found = clock.attempt(screen, 0.8)
        if found is None:
            break
        edit, edited = found
        rulings = decide_links(edited, [clock] * len(edited), options) if whole else []
        ruling = rulings[place] if whole else decide_link(edited[place], clock, options)
        if all(one.decision.holds for one in rulings) and (repair := confirmed(edit, source, original, ruling, clock)):
            return repair
    return None
