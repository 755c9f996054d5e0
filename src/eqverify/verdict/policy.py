"""The verdict policy: what a proof, a counterexample or neither adds up to."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from .. import work
from ..core.chance import Density
from ..core.printing import to_latex
from ..core.problem import Agreement, Evidence, Inconclusive, Problem, Proof, Refutation
from ..core.terms import Apply, Call, Cases, Derivative, Indicator, Rel, Symbol, Term, Var
from ..core.tree import bare, opened, unknowns, walk
from ..evaluate import search
from ..prove import prove
from ..record import record
from ..results import Counterexample, Verdict
from . import orders, rounding
from .clock import Clock

_PIECEWISE = ("abs", "sign", "max", "min", "relu", "floor", "ceil")
_WITNESSES = 3
_CROSS_CHECK = 60_000
"""In units of work."""


@record
class Decision:
    verdict: Verdict
    message: str
    code: str | None = None
    counterexample: Counterexample | None = None
    assumptions: tuple[Term, ...] = ()
    hint: str | None = None
    declarations: tuple[str, ...] = ()
    """Each would settle it."""

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "tested")


def decide(problem: Problem, clock: Clock) -> Decision:
    if rounding.applies(problem):
        rounded = clock.attempt(lambda: _rounded(problem), 0.5)
        if rounded is not None:
            return rounded
        if band := rounding.within_digits(problem.claim):
            return _rounded_chance(problem, band, clock)
        if any(isinstance(part, Rel) and part.operator == "approx" for part in walk(problem.claim)):
            return _approximate(problem, clock)
    return _exactly(problem, clock)


def _exactly(problem: Problem, clock: Clock) -> Decision:
    faults = len(clock.faults)
    evidence = clock.attempt(lambda: search(problem, quick=True), 0.3)
    # With opaque notation a counterexample refutes nothing, so no proof need be sought to cross-check it.
    if _opaque_symbols(problem) and (found := _counterexample(problem, evidence, clock)):
        return _refuted(problem, found)
    proof = clock.attempt(lambda: (_brief_proof if isinstance(evidence, Refutation) else prove)(problem), 0.4)
    # A few points are enough to cross-check a proof; without one, everything rests on the search.
    proved = proof is not None and not proof.proposed and not _has_kinks(problem.claim)
    if not (proved and isinstance(evidence, Agreement)):
        unmet = proved and isinstance(evidence, Inconclusive) and evidence.cause == "no-point"
        thorough = clock.attempt(lambda: search(problem, enough=_WITNESSES) if unmet else search(problem), 0.9)
        if isinstance(thorough, Refutation) or not isinstance(evidence, Refutation):
            evidence = thorough or (evidence if isinstance(evidence, Inconclusive) else None)
    decision = weigh(problem, evidence, proof, clock)
    if decision.holds and (order := orders.given_twice(problem)):
        return Decision("undecided", orders.objection(to_latex(order)), "opaque-notation")
    return _despite(clock.faults[faults], decision) if clock.faults[faults:] else decision


def _brief_proof(problem: Problem) -> Proof | None:
    """To cross-check a counterexample. Nearly every proof is found at once, and the rest of the search is spent on
    claims that are false."""
    with suppress(work.Spent), work.allowing(_CROSS_CHECK):
        return prove(problem)
    return None


def may_hold(problem: Problem, clock: Clock) -> bool:
    """False only if `decide` would not let it pass. Where a pass is all that counts, this spares the prover."""
    if rounding.applies(problem):
        return True
    return not _counterexample(problem, clock.attempt(lambda: search(problem, quick=True), 0.3), clock)


def _counterexample(problem: Problem, glance: Evidence | None, clock: Clock) -> Refutation | None:
    """A false inequality often holds at a few points, and takes the prover longer to give up than a full search."""
    is_open = isinstance(glance, Agreement) and is_inequality(problem)
    evidence = clock.attempt(lambda: search(problem), 0.5) if is_open else glance
    return evidence if isinstance(evidence, Refutation) else None


def is_inequality(problem: Problem) -> bool:
    claim = bare(opened(problem.claim)[1])
    return isinstance(claim, Rel) and claim.operator != "="


def _opaque_symbols(problem: Problem) -> list[Symbol]:
    return [symbol for symbol in unknowns(problem.claim, *problem.givens) if symbol.opaque and not problem.formal]


def _despite(fault: str, decision: Decision) -> Decision:
    """A proof counts only if the evaluator could check it. What the evaluator found by itself stands."""
    if decision.verdict == "refuted":
        return decision
    failure = f"eqverify failed ({fault}); please report this"
    if decision.verdict == "tested":
        return Decision("tested", f"{decision.message}; {failure}", "internal-error")
    return Decision("undecided", failure, "internal-error")


def _has_kinks(claim: Term) -> bool:
    """Derivatives are proved away from the joins of pieces, and only a full search visits those."""
    bodies = [part.body for part in walk(claim) if isinstance(part, Derivative)]
    return any(
        isinstance(part, Cases | Indicator) or (isinstance(part, Apply) and part.function in _PIECEWISE)
        for part in walk(*bodies)
    )


def _rounded(problem: Problem) -> Decision | None:
    match rounding.compare(problem.claim):
        case rounding.Rounded(True, value, _):
            return Decision("tested", f"agrees to the printed digits: the value is ${value}$", "rounded")
        case rounding.Rounded(False, _, (left, right)):
            message = "the two sides differ in the printed digits"
            return Decision("refuted", message, "false-claim", Counterexample({}, left, right))
    return None


def _rounded_chance(problem: Problem, band: Term, clock: Clock) -> Decision:
    """A probability or a mean that the givens fix is a number like any other, and may be printed to a few digits."""
    exact = _exactly(replace(problem, claim=rounding.exact(problem.claim)), clock)
    if exact.holds:
        return exact
    near = _exactly(replace(problem, claim=band), clock)
    if near.holds:
        return Decision("tested", "agrees to the printed digits", "rounded")
    return exact if near.verdict in ("refuted", exact.verdict) else near


def _approximate(problem: Problem, clock: Clock) -> Decision:
    """An approximation with no printed digits to judge it by: it passes if it is exact, and is never refuted."""
    exact = decide(replace(problem, claim=rounding.exact(problem.claim)), clock)
    if exact.holds:
        return exact
    return Decision("undecided", "an approximation with no stated accuracy cannot be checked", "approximation")


def weigh(problem: Problem, evidence: Evidence | None, proof: Proof | None, clock: Clock) -> Decision:
    if isinstance(evidence, Refutation):
        if proof is not None and not proof.proposed:
            message = "eqverify found both a proof and a counterexample, so it trusts neither; please report this"
            return Decision("undecided", message, "internal-error")
        return _refuted(problem, evidence)
    if isinstance(evidence, Inconclusive) and evidence.cause in ("no-point", "undefined"):
        return Decision("undecided", evidence.message, "no-point")
    if proof is not None and not proof.proposed and isinstance(evidence, Inconclusive) and evidence.cause == "suspect":
        message = f"eqverify found a proof, but {evidence.message}, so it trusts neither; please report this"
        return Decision("undecided", message, "internal-error")
    # A proof from hypotheses that nothing satisfies would be empty, so it needs a witness.
    witnessed = evidence is not None or not problem.givens
    if proof is not None and witnessed and (isinstance(evidence, Agreement) or not proof.proposed):
        return Decision("proved", _proved(problem, proof), assumptions=proof.assumptions)
    if isinstance(evidence, Agreement) and evidence.arithmetic and evidence.digits is not None:
        message = f"no proof was found, and {evidence.digits} equal digits do not make two numbers equal"
        return Decision("undecided", message, clock.stopped.cause if clock.stopped else "unsupported")
    if isinstance(evidence, Agreement):
        if clock.stopped and clock.timed_out:
            return Decision("tested", f"{_tested(evidence)} ({clock.stopped.message})", clock.stopped.cause)
        return Decision("tested", _tested(evidence))
    if clock.stopped is not None and (clock.timed_out or evidence is None):
        return Decision("undecided", clock.stopped.message, clock.stopped.cause)
    if evidence is None:
        return Decision("undecided", "no proof was found, and no point could be tried", "unsupported")
    code = "unsupported" if evidence.cause == "suspect" else evidence.cause
    return Decision("undecided", f"no proof was found, and {evidence.message}", code)


def _refuted(problem: Problem, refutation: Refutation) -> Decision:
    if opaque := _opaque_symbols(problem):
        parts = (part for part in walk(problem.claim) if isinstance(part, Var | Call) and part.symbol in opaque)
        shown = min(parts, key=lambda part: part.symbol.domain == "size", default=None)
        laws = (part.symbol for part in walk(problem.claim) if isinstance(part, Density) and part.symbol in opaque)
        if shown is None and (law := next(laws, None)):
            message = f"it fails for some distributions ${law.name}$, but more may be known of this one"
            return Decision("undecided", message, "opaque-notation", hint="state what is independent, or define it")
        notation = f"${to_latex(shown)}$" if shown else "some notation in the givens"
        message = f"whether this holds depends on what {notation} means"
        return Decision("undecided", message, "opaque-notation", hint="define that notation")
    point = Counterexample(dict(refutation.values), refutation.left, refutation.right)
    return Decision("refuted", "there is a counterexample" if point.values else "it is false", "false-claim", point)


def _proved(problem: Problem, proof: Proof) -> str:
    sizes = [s for s in unknowns(problem.claim) if s.domain == "size" and not s.family]
    names = sorted({f"${to_latex(Var(size))}$" for size in sizes}, key=str.lower)
    scope = "" if not names else "for all sizes" if len(names) > 4 else f"for all {', '.join(names)}"
    return ", ".join(filter(None, (scope, proof.method)))


def _tested(agreement: Agreement) -> str:
    points = "1 point" if agreement.points == 1 else f"{agreement.points} points"
    sizes = "" if agreement.sizes is None else ", with sizes from {} to {}".format(*agreement.sizes)
    digits = "exactly" if agreement.digits is None else f"to {agreement.digits} digits"
    return f"no proof was found, but it held {digits} at {points}{sizes}"
