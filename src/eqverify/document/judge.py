"""Is a false link a mistake?

A text leaves most of its hypotheses unsaid, so a counterexample alone shows little. A link passes if it holds under
any plausible choice of what the text has said. It is reported only if it holds under none, and there is positive
evidence of a slip: it is closed arithmetic, one small edit makes it true, or the chain holds once its line is left out.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from ..core import terms as t
from ..core.problem import Link
from ..core.tree import free_symbols
from ..latex import syntax as s
from ..latex.spelling import spell
from ..meaning import Statement
from ..notation.letters import INDEX_LETTERS
from ..results import Check
from ..verdict import check_link
from ..verdict.clock import Clock
from ..verdict.edits import Edit
from ..verdict.hypotheses import missing_hypothesis
from ..verdict.repairs import Repair
from .context import Fact
from .conventions import long_sums
from .decimals import rounded_numbers
from .directives import written
from .habits import habit_of
from .slips import mended, repair, sign_edits
from .suspicion import (
    is_atom,
    is_closed,
    is_opaque,
    is_restatement,
    letters_of,
    may_be_identity,
    relation,
    vocabulary,
)
from .trial import Outcome, Trial, unsettled
from .wrappers import insides

_SETTLED_BY_CONTEXT = ("false-claim", "ambiguous")
_MOST_CONDITIONS = 2
"""Under which each sign of a false link is tried."""
_MOST_MEANINGS = 4
_CONSTANTS = frozenset({"e", "i", r"\pi"})
"""A text that has used these as variables may still mean the constants."""
_THROWAWAY = frozenset("abcfghuvxyz")
"""Letters that each section uses in its own way, often saying so only in words."""


def judge(whole: Trial, statement: Statement, link: Link, suspect: Edit | None = None) -> Outcome:
    """The verdict on a link that its author means as a claim. `suspect` is an edit that may well mend it."""
    first = whole.check(link, whole.usual)
    if first.holds or first.check.timed_out:
        return first
    starts = link.start, link.right
    sides = next((pair for pair in pairwise(statement.part.sides) if (pair[0].start, pair[1].start) == starts), None)
    claim = relation(link)
    if not (claim and claim.operator == "=") or whole.role == "claim":
        sides = None
    if sides and (bracketed := (long_sums(sides[0]), long_sums(sides[1]))) != sides and not _shares_index(claim):
        doubtful = replace(first, check=_unconfirmed(whole, first.check)) if first.check.verdict == "refuted" else first
        return _reworded(whole, bracketed, doubtful, "with each sum running over the terms that use its index")
    outcome = _examined(whole.narrowed(statement, link), first, suspect)
    if outcome.repair is None:
        inner = insides(*sides) if sides and outcome.check.verdict == "undecided" else None
        return _reworded(whole, inner, outcome, "in the only part where the two sides differ") if inner else outcome
    edit = outcome.repair.edit
    hint = f"it holds {edit.words} ({outcome.repair.verdict})"
    return replace(outcome, check=replace(outcome.check, suggestion=edit.applied(whole.latex), hint=hint))


def _examined(trial: Trial, first: Outcome, suspect: Edit | None) -> Outcome:
    link = first.link
    near, far = _conditions(trial, letters_of(link) or trial.letters)
    if trial.role == "claim" and first.check.verdict == "refuted":
        rescued = _rescued(trial, link, near)
        return rescued or _found(trial, first, repair(trial, link, first.scope))
    everything = [*trial.meanings, *(fact for fact in trial.later if fact.kind not in ("condition", "value"))]
    trusted = [fact for fact in everything if not _is_stale(fact, trial.context.section)]
    # A model such as y = Xβ + ε looks like a definition, so each link is also tried with its names left alone.
    lean = [fact for fact in trusted if fact.kind != "abbreviation"]
    bare = [fact for fact in trusted if fact.kind == "declaration"] if relation(link) else []
    for facts in (everything, trusted, lean, bare) if not is_opaque(link) else (everything, lean):
        found = trial.under(facts, link) if facts != trial.meanings else None
        if found and (outcome := trial.passing(*found)):
            return outcome
    credible = [found for facts in (trusted, lean) if (found := trial.under(facts, link))]
    plain = [trial.check(*one) for one in credible if not is_opaque(one[0])]
    # A reading whose shapes fit is a likelier one than a clash.
    false = sorted((one for one in plain if one.check.verdict == "refuted"), key=lambda one: not relation(one.link))
    if (false or suspect or first.check.code in _SETTLED_BY_CONTEXT) and (rescued := _rescued(trial, link, near)):
        return rescued
    conditional = [[*trial.meanings, fact] for fact in near]
    if suspect and (finding := _confirmed(trial, link, suspect, [trusted, lean, bare, everything, *conditional])):
        return finding
    if false:
        return _weighed(trial, false, conditional[:_MOST_CONDITIONS], far)
    if first.check.verdict == "refuted":
        return replace(first, check=_unconfirmed(trial, first.check))
    return replace(first, check=_with_directive(trial, first.check))


def _older(facts: list[Fact], letters: frozenset[str]) -> list[list[Fact]]:
    """A text that lists several meanings for σ may use any of them. The facts, as they were at each."""
    functions = [
        fact for fact in facts if fact.kind == "function" and {n.letter.lower() for n in fact.subjects} <= letters
    ]
    later = [[new for new in functions if new.subjects == old.subjects and new.order > old.order] for old in functions]
    return [[fact for fact in facts if fact not in dropped] for dropped in filter(None, later)][:_MOST_MEANINGS]


def _shares_index(claim: t.Rel | None) -> bool:
    """An index that is free on both sides is meant to be free."""
    shared = free_symbols(claim.left).keys() & free_symbols(claim.right).keys() if claim else ()
    return any(symbol.domain == "integer" and symbol.name in INDEX_LETTERS for symbol in shared)


def _reworded(whole: Trial, sides: tuple[s.Node, s.Node], undecided: Outcome, how: str) -> Outcome:
    """Try an equation that would justify the link. Its failure refutes nothing."""
    trial = replace(whole, latex=" = ".join(f"({spell(node)})" for node in sides), role=None, _read={})
    for inside in trial.readable(trial.usual)[:1]:
        if (outcome := trial.passing(inside, trial.usual)) and outcome.check.code != "rounded":
            message = ", ".join(filter(None, (outcome.check.message, how)))
            return replace(undecided, check=replace(outcome.check, message=message), suspect=False)
    return undecided


def _is_stale(fact: Fact, section: int) -> bool:
    throwaway = any(name.bare and name.letter in _THROWAWAY for name in fact.subjects)
    return throwaway and fact.kind != "declaration" and fact.section not in (0, section)


def _confirmed(trial: Trial, link: Link, edit: Edit, choices: list[list[Fact]]) -> Outcome | None:
    """The finding, if under some of these facts the link is false as it stands and holds with this edit.

    Where the only doubt was whether undeclared names mean what they usually do, that the edit works removes it.
    """
    for found in filter(None, (trial.under(facts, link) for facts in dict.fromkeys(map(tuple, choices)))):
        if holding := mended(trial, *found, edit):
            literal = trial.within(replace(found[1], prose=False), link) if is_opaque(found[0]) else found
            if literal and (outcome := trial.check(*literal)).check.code == "false-claim":
                return _found(trial, outcome, Repair(edit, edit.applied(trial.latex), holding.check.verdict))
    return None


def try_out(trial: Trial, statement: Statement, link: Link, *, reportable: bool) -> Outcome | None:
    """A lone equation may be a condition, so its failure means nothing, unless it is one edit from an identity."""
    claim = relation(link)
    if claim is None or (statement.basis == "unsure" and not is_closed(claim) and not _looks_general(claim)):
        return None
    if statement.basis == "redefinition" and is_restatement(claim):
        return None
    if outcome := trial.passing(link, trial.usual):
        return outcome
    if trial.letters <= _CONSTANTS and (fresh := trial.under([], link)) and (outcome := trial.passing(*fresh)):
        return outcome
    if not reportable or claim.operator != "=" or is_opaque(link):
        return None
    # In v⁰ = v the superscript may be an index, so a lone power says no more than a lone name.
    bases = [side.base if isinstance(side, t.Pow | t.MatPow) else side for side in (claim.left, claim.right)]
    # Xᵀ = [xᵢⱼ] says how X is laid out, so a transposed name is a name too.
    upright = [side.operand if isinstance(side, t.Transpose) else side for side in (claim.left, claim.right)]
    if all(map(is_atom, bases)) or any(map(is_atom, upright)):
        return None
    if vocabulary(claim.left) != vocabulary(claim.right):
        return None
    outcome = judge(trial, statement, link)
    return outcome if outcome.holds or outcome.repair else None


def _looks_general(claim: t.Rel) -> bool:
    """Could it hold for all values? Not if it only compares a name with a number, or with another name."""
    return not (is_atom(claim.left) and is_atom(claim.right))


def _conditions(trial: Trial, letters: frozenset[str]) -> tuple[list[Fact], list[Fact]]:
    """Those that surely still apply, and those that may."""
    context = trial.context
    near = [fact for fact in trial.later if fact.kind in ("condition", "value") and fact.within(letters)]
    far: list[Fact] = []
    for fact in context.conditions(letters):
        current = fact.section == context.section and (fact.kind != "value" or fact.sentence >= context.sentence - 2)
        (near if current else far).append(fact)
    return near, far


def _rescued(trial: Trial, link: Link, conditions: list[Fact]) -> Outcome | None:
    """Conditions from different places may contradict one another, so each is also tried alone."""
    values = sorted((fact for fact in conditions if fact.kind == "value"), key=lambda fact: fact.order)
    others = [fact for fact in conditions if fact.kind != "value"]
    for chosen in (*([fact] for fact in others), values, others, [*others, *values]):
        found = trial.under([*trial.meanings, *chosen], link) if chosen else None
        if found and (outcome := trial.passing(*found)):
            return outcome
    return None


def _weighed(trial: Trial, false: list[Outcome], conditional: list[list[Fact]], far: list[Fact]) -> Outcome:
    first = false[0]
    claim = relation(first.link)
    problem = next((reading.problem for reading in first.link.readings if reading.problem), None)
    doubtful = replace(first, check=_unconfirmed(trial, first.check))
    text = trial.latex[first.link.start : first.link.end]
    if problem and (habit := Clock(trial.options.timeout).attempt(lambda: habit_of(problem, text))):
        return replace(first, check=unsettled(first.check, "unconfirmed", habit.message, habit.cure))
    if claim and is_closed(claim):
        older = (trial.under(facts, first.link) for facts in _older(trial.meanings, letters_of(first.link)))
        if any(found and trial.passing(*found) for found in older):
            message = "it holds only with an earlier definition of its function"
            return replace(first, check=trial.undecided(first.check, "ambiguous", message, "define", "..."))
        return _found(trial, first, repair(trial, first.link, first.scope)) if _is_arithmetic(claim) else doubtful
    hopeful = [one for one in false if _may_be_slip(one.link)]
    if not hopeful:
        return doubtful
    if rescued := _rescued(trial, first.link, [fact for fact in far if fact.kind != "value"]):
        given = ", ".join(rescued.check.assumptions)
        message = f"it holds if ${given}$, which an earlier section says"
        return replace(first, check=trial.undecided(first.check, "needs-hypothesis", message, "assume", given))
    if problem and (usual := Clock(trial.options.timeout).attempt(lambda: missing_hypothesis(problem))):
        given = usual.partition(": ")[2]
        return replace(first, check=trial.undecided(first.check, "needs-hypothesis", usual, "assume", given))
    for one in {one.link.readings: one for one in hopeful}.values():
        if cure := repair(trial, one.link, one.scope):
            return _found(trial, one, cure)
    for edit in sign_edits(trial, first.link) if conditional else ():
        if finding := _confirmed(trial, first.link, edit, conditional):
            return finding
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


def _found(trial: Trial, false: Outcome, cure: Repair | None) -> Outcome:
    if trial.options.plots:
        false = replace(false, check=check_link(false.link, replace(trial.options, repairs=False, steps=False)))
    return replace(false, repair=cure)


def _unconfirmed(trial: Trial, check: Check) -> Check:
    point = check.counterexample
    values = ", ".join(f"${name} = {value}$" for name, value in point.values.items()) if point else ""
    failure = check.message if point is None else f"the two sides differ at {values}" if values else "the sides differ"
    message = f"{failure}, but this step may rest on something that the text says only in words"
    check = trial.undecided(check, "unconfirmed", message, "assume", "...")
    insist = written(trial.file, "role", "claim")
    return replace(check, hint=f"{check.hint} with that fact, or {insist} if it needs none")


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
