"""The evaluator's way in: make a problem concrete, in several ways if need be, and search each."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..core.jumps import moves_an_event
from ..core.problem import Agreement, Evidence, Inconclusive, Problem, Refutation
from ..core.recall import recalling
from ..core.spaces import has_variables
from .exhibits import exhibit
from .judging import HIGH_PRECISION
from .ledger import Failure, Unsupported, working
from .machine import start
from .modelling import Model
from .restating import MOMENTS, compares_laws, restated
from .scaling_down import at_small_sizes, most_entries
from .searching import BUDGET, Search, prepare
from .setting import Setting
from .stand_ins import with_stand_ins
from .tables import Refused

_QUICK_ENTRIES = 1000
_PARTLY_DEPENDENT = "it held in models with more independence than is stated"


@recalling
def search(problem: Problem, *, quick: bool = False, repair: Problem | None = None, enough: int = 0) -> Evidence:
    """Look for a point that meets the givens and falsifies the claim.

    A `quick` search tries a handful of points, and neither shrinks a counterexample nor encloses an integral.
    With a `repair`, only points count at which that is defined and true. If some number of points is `enough`,
    the search ends when the claim has held at so many, and failed to compute at none.
    """
    if moves_an_event(problem.claim, *problem.givens):
        return Inconclusive("unsupported", "the slope of a probability cannot be computed without its density")
    small = at_small_sizes(problem, repair, partial(_as_declared, quick=quick, enough=enough))
    if small is None and quick and most_entries(problem) > _QUICK_ENTRIES:
        return Inconclusive("unsupported", "its arrays are too large to compute with")
    return small or _as_declared(problem, repair, quick=quick, enough=enough)


def _as_declared(problem: Problem, repair: Problem | None, *, quick: bool, enough: int) -> Evidence:
    try:
        choices = with_stand_ins(problem)
        repairs = [one.problem for one in with_stand_ins(repair)] if repair else []
    except Unsupported as failure:
        return Inconclusive("unsupported", f"it could not be computed: {failure}")
    found: list[Agreement | Inconclusive] = []
    for place, choice in enumerate(choices):
        mended = concrete(repairs[place % len(repairs)])[0] if repairs else None
        evidence = _search(choice.problem, quick, mended, min(len(choices), 3), enough)
        if isinstance(evidence, Refutation):
            return replace(evidence, values=(*choice.rows, *evidence.values))
        found.append(
            Inconclusive("too-few", choice.doubt) if choice.doubt and isinstance(evidence, Agreement) else evidence
        )
        if quick and sum(isinstance(one, Agreement) for one in found) > 2:
            break
    return found[0] if len(found) == 1 else _together(found)


def _together(found: list[Agreement | Inconclusive]) -> Evidence:
    """A stand-in that cannot meet the other givens says nothing either way."""
    agreed = [one for one in found if isinstance(one, Agreement)]
    doubts = sorted((one for one in found if isinstance(one, Inconclusive)), key=lambda one: one.cause != "suspect")
    if doubts and (doubts[0].cause == "suspect" or 2 * len(agreed) < len(found)):
        reached = next((one for one in doubts if one.cause not in ("no-point", "undefined")), None)
        return reached or (Inconclusive("too-few", "it held for too few functions") if agreed else doubts[0])
    sizes = [size for one in agreed for size in one.sizes or ()]
    digits = min((one.digits for one in agreed if one.digits is not None), default=None)
    return Agreement(sum(one.points for one in agreed), (min(sizes), max(sizes)) if sizes else None, digits)


def concrete(problem: Problem, *, narrow: bool = False) -> tuple[Setting, Model | None]:
    """What the machine can compute of a problem, and the model of its distributions if it has any."""
    problem = restated(problem)
    if not has_variables(problem.claim, *problem.givens):
        return prepare(problem), None
    try:
        model = Model(problem, narrow=narrow)
    except Unsupported as failure:
        return Setting(Refused(str(failure))), None
    return prepare(model.problem), model


def _search(problem: Problem, quick: bool, repair: Setting | None, share: int, enough: int) -> Evidence:
    setting, model = concrete(problem)
    run = Search(setting, quick, repair, share, enough)
    evidence = run.run()
    if isinstance(evidence, Agreement) and model and not all(one.graph.exact for one in model.networks.values()):
        return Inconclusive("too-few", _PARTLY_DEPENDENT)
    if not isinstance(evidence, Refutation) or run.refuting is None:
        return evidence
    if model and model.has_wide_cells and not isinstance(Search(concrete(problem, narrow=True)[0]).run(), Refutation):
        return Inconclusive("unsupported", "a table of a few values is no fair model of its continuous variables")
    point, outcome = run.refuting
    rows: list[tuple[str, str]] = []
    if model:
        with suppress(Failure), working(BUDGET, HIGH_PRECISION):
            rows += exhibit(model, start(setting, point))
    if compares_laws(problem) and outcome.witness and not outcome.witness.path:
        rows.append((r"\text{what is compared}", rf"\text{{the {MOMENTS[outcome.witness.place]}}}"))
    return replace(evidence, values=(*evidence.values, *rows))
