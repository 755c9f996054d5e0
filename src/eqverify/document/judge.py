"""Is a false link a mistake?

A text leaves most of its hypotheses unsaid, so a counterexample alone shows little. A link passes if it holds under
any plausible choice of what the text has said. It is reported only if it holds under none, and there is positive
evidence of a slip: it is closed arithmetic, one small edit makes it true, or the chain holds once its line is left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..core import terms as t
from ..core.printing import to_latex
from ..core.problem import Link, Reading
from ..errors import InputError
from ..latex.macros import Macros
from ..meaning import Scope, Statement, read_formula
from ..options import Options
from ..results import Check, Role
from ..verdict import check_link
from ..verdict.clock import Clock
from ..verdict.hypotheses import missing_hypothesis
from ..verdict.repairs import Repair, find_repair
from .context import Context, Fact
from .decimals import rounded_numbers, rounding_explains
from .directives import written
from .suspicion import hidden_dependence, is_atom, is_closed, may_be_identity, relation, vocabulary


@dataclass(frozen=True)
class Outcome:
    check: Check
    link: Link
    scope: Scope
    repair: Repair | None = None
    suspect: bool = False
    """It is false as it stands, between sides that have the same names in them."""

    @property
    def holds(self) -> bool:
        return self.check.verdict in ("proved", "tested")


@dataclass
class Trial:
    """One formula, with all that may bear on it."""

    latex: str
    macros: Macros
    role: Role | None
    file: str
    letters: frozenset[str]
    context: Context
    meanings: list[Fact]
    afterwords: Callable[[], list[Fact]]
    """What the rest of the sentence says."""
    options: Options
    _read: dict[tuple[Fact, ...], tuple[Scope, Sequence[Link]]] = field(default_factory=dict)
    _checked: dict[tuple[Reading, ...], Check] = field(default_factory=dict)

    @cached_property
    def later(self) -> list[Fact]:
        return Clock(self.options.timeout).attempt(self.afterwords) or []

    @cached_property
    def usual(self) -> Scope:
        return self.scope(self.meanings)

    def scope(self, facts: Sequence[Fact]) -> Scope:
        return self.context.scope(facts, self.letters, self.macros)

    def links(self, latex: str, scope: Scope) -> list[Link]:
        return [link for statement in read_formula(latex, scope, self.role).statements for link in statement.links]

    def check(self, link: Link, scope: Scope) -> Outcome:
        if link.readings not in self._checked:
            check = check_link(link, replace(self.options, repairs=False, steps=False, plots=False))
            self._checked[link.readings] = self._qualified(check, relation(link))
        return Outcome(self._checked[link.readings], link, scope)

    def under(self, facts: Sequence[Fact], link: Link) -> Outcome | None:
        """The same link, if it is still a claim when just these facts are known."""
        key = tuple(facts)
        if key not in self._read:
            scope = self.scope(facts)
            self._read[key] = scope, Clock(self.options.timeout).attempt(lambda: self._readable(scope)) or []
        scope, links = self._read[key]
        return next((self.check(other, scope) for other in links if other.right == link.right), None)

    def _readable(self, scope: Scope) -> list[Link]:
        try:
            return self.links(self.latex, scope)
        except InputError:
            return []

    def _qualified(self, check: Check, claim: t.Rel | None) -> Check:
        if claim is None:
            return check
        if check.verdict == "refuted" and Clock(self.options.timeout).attempt(lambda: rounding_explains(claim)):
            message = "agrees, if its decimals were rounded"
            return replace(check, verdict="tested", code="rounded", message=message, counterexample=None, hint=None)
        if self.role != "claim" and (derivative := hidden_dependence(claim)):
            body, variable = to_latex(derivative.body), to_latex(derivative.variable)
            if claim.right != t.ZERO or check.verdict == "refuted":
                message = f"no formula says how ${body}$ depends on ${variable}$"
                return self.undecided(check, "unknown-dependence", message, "define", f"{body} = ...")
        return check

    def undecided(self, check: Check, code: str, message: str, verb: str, argument: str) -> Check:
        hint = f"to settle it, write {written(self.file, verb, argument)}"
        return replace(check, verdict="undecided", code=code, message=message, hint=hint, counterexample=None)


def judge(trial: Trial, link: Link) -> Outcome:
    """The verdict on a link that its author means as a claim."""
    first = trial.check(link, trial.usual)
    if first.holds or first.check.timed_out:
        return first
    failures = [first]
    for facts in _other_meanings(trial, first):
        if other := trial.under(facts, link):
            if other.holds and trial.role != "claim":
                return other
            failures.append(other)
    near, far = _conditions(trial)
    if rescued := _rescued(trial, link, near):
        return rescued[1]
    # A reading whose shapes fit is a likelier one than a clash.
    false = sorted((one for one in failures if one.check.verdict == "refuted"), key=lambda one: not relation(one.link))
    if trial.role == "claim" and first.check.verdict == "refuted":
        return _found(trial, first, _repair(trial, first))
    if not false:
        return replace(first, check=_with_directive(trial, first.check))
    return _weighed(trial, false, far)


def try_out(trial: Trial, statement: Statement, link: Link, *, reportable: bool) -> Outcome | None:
    """A lone equation may be a condition, so its failure means nothing, unless it is one edit from an identity."""
    claim = relation(link)
    if claim is None or (statement.basis == "unsure" and not is_closed(claim) and not _looks_general(claim)):
        return None
    first = trial.check(link, trial.usual)
    if first.holds:
        return first
    if not reportable or first.check.verdict != "refuted" or claim.operator != "=":
        return None
    if is_atom(claim.left) or is_atom(claim.right) or vocabulary(claim.left) != vocabulary(claim.right):
        return None
    outcome = judge(trial, link)
    return outcome if outcome.holds or outcome.repair else None


def _looks_general(claim: t.Rel) -> bool:
    """Could it hold for all values? Not if it only compares a name with a number, or with another name."""
    return not (is_atom(claim.left) and is_atom(claim.right))


def _other_meanings(trial: Trial, first: Outcome) -> Iterator[list[Fact]]:
    """A model such as y = Xβ + ε looks like a definition, and a letter may have been given a new use in words."""
    everything = [*trial.meanings, *(fact for fact in trial.later if fact.kind not in ("condition", "value"))]
    yield everything
    recent = [fact for fact in everything if fact.section in (0, trial.context.section) or fact.kind == "function"]
    yield recent
    yield [fact for fact in everything if fact.kind != "abbreviation"]
    yield [fact for fact in everything if fact.kind == "declaration"]
    if first.check.verdict != "refuted":
        yield []


def _conditions(trial: Trial) -> tuple[list[Fact], list[Fact]]:
    """Those that surely still apply, and those that may."""
    context = trial.context
    near = [fact for fact in trial.later if fact.kind in ("condition", "value")]
    far: list[Fact] = []
    for fact in context.conditions(trial.letters.union(*(fact.letters for fact in trial.meanings))):
        current = fact.section == context.section and (fact.kind != "value" or fact.sentence >= context.sentence - 2)
        (near if current else far).append(fact)
    return near, far


def _rescued(trial: Trial, link: Link, conditions: list[Fact]) -> tuple[list[Fact], Outcome] | None:
    """Conditions from different places may contradict one another, so each is also tried alone."""
    values = sorted((fact for fact in conditions if fact.kind == "value"), key=lambda fact: fact.order)
    others = [fact for fact in conditions if fact.kind != "value"]
    for chosen in (*([fact] for fact in others), values, others, [*others, *values]):
        outcome = trial.under([*trial.meanings, *chosen], link) if chosen else None
        if outcome and outcome.holds:
            return chosen, outcome
        if outcome and outcome.check.timed_out:
            break
    return None


def _weighed(trial: Trial, false: list[Outcome], far: list[Fact]) -> Outcome:
    first = false[0]
    claim = relation(first.link)
    problem = next((reading.problem for reading in first.link.readings if reading.problem), None)
    doubtful = replace(first, check=_unconfirmed(trial, first.check))
    if claim and is_closed(claim):
        return _found(trial, first, _repair(trial, first)) if _is_arithmetic(claim) else doubtful
    hopeful = [one for one in false if _may_be_slip(one.link)]
    if not hopeful:
        return doubtful
    if rescued := _rescued(trial, first.link, [fact for fact in far if fact.kind != "value"]):
        given = ", ".join(rescued[1].check.assumptions)
        message = f"it holds if ${given}$, which an earlier section says"
        return replace(first, check=trial.undecided(first.check, "needs-hypothesis", message, "assume", given))
    if problem and (usual := Clock(trial.options.timeout).attempt(lambda: missing_hypothesis(problem))):
        given = usual.partition(": ")[2]
        return replace(first, check=trial.undecided(first.check, "needs-hypothesis", usual, "assume", given))
    for one in list({one.link.readings: one for one in hopeful}.values())[:2]:
        if repair := _repair(trial, one):
            return _found(trial, one, repair)
    return replace(doubtful, suspect=bool(claim and vocabulary(claim.left) == vocabulary(claim.right)))


def _is_arithmetic(claim: t.Rel) -> bool:
    """`0 = 1` and `3 ≈ 2` are said on purpose."""
    return not (isinstance(claim.left, t.Num) and isinstance(claim.right, t.Num))


def _may_be_slip(link: Link) -> bool:
    claim = relation(link)
    if claim is None:
        return all(reading.problem is None for reading in link.readings)
    settled = any(is_atom(side) and not vocabulary(side) for side in (claim.left, claim.right))
    return may_be_identity(claim) and not settled and not rounded_numbers(claim)


def _repair(trial: Trial, false: Outcome) -> Repair | None:
    """An edit that makes a name come or go is no evidence: it stands in for a substitution that the text makes."""
    if not trial.options.repairs:
        return None
    place = [link.right for link in trial.links(trial.latex, false.scope)].index(false.link.right)
    claim = relation(false.link)

    def read(latex: str) -> list[Link]:
        links = trial.links(latex, false.scope)
        edited = relation(links[place]) if place < len(links) else None
        if claim and edited and trial.role != "claim":
            sides = (claim.left, edited.left), (claim.right, edited.right)
            if any(vocabulary(old) != vocabulary(new) for old, new in sides):
                return []
        return links

    return find_repair(trial.latex, false.link, read, Clock(trial.options.timeout), whole=False)


def _found(trial: Trial, false: Outcome, repair: Repair | None) -> Outcome:
    check = false.check
    if trial.options.plots:
        check = check_link(false.link, replace(trial.options, repairs=False, steps=False))
    if repair:
        check = replace(check, suggestion=repair.latex, hint=f"it holds {repair.edit.words} ({repair.verdict})")
    return replace(false, check=check, repair=repair)


def _unconfirmed(trial: Trial, check: Check) -> Check:
    point = check.counterexample
    values = ", ".join(f"${name} = {value}$" for name, value in point.values.items()) if point else ""
    failure = check.message if point is None else f"the two sides differ at {values}" if values else "the sides differ"
    message = f"{failure}, but this step may rest on something that the text says only in words"
    check = trial.undecided(check, "unconfirmed", message, "assume", "...")
    return replace(
        check, hint=f"{check.hint} with that fact, or {written(trial.file, 'role', 'claim')} if it needs none"
    )


def _with_directive(trial: Trial, check: Check) -> Check:
    """The engine's own advice, as the comment that would follow it."""
    if check.code == "opaque-notation":
        return trial.undecided(check, check.code, check.message, "define", "...")
    if check.code == "ambiguous" and check.hint:
        choices = [written(trial.file, "declare", choice) for choice in check.hint.split("$")[1::2]]
        return replace(check, hint=f"to settle it, write {' or '.join(choices)}")
    if check.code == "no-point":
        return trial.undecided(check, check.code, check.message, "forget", "...")
    return check
