"""One statement: which of its links are claims, and what it leaves known."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace

from ..core.problem import Link
from ..core.tree import unknowns
from ..evaluate import ratio
from ..latex import syntax as s
from ..meaning import Lint, Statement
from ..notation.names import mention_of
from ..notation.records import definable
from ..results import Role
from ..verdict.clock import Clock
from ..verdict.edits import Edit
from .context import Fact, fact_of
from .judge import judge, try_out
from .sentences import Stance
from .sketch import Slip, slips
from .slips import mended, sign_edit, warning
from .suspicion import names_notation, relation
from .trial import Outcome, Trial


@dataclass(frozen=True)
class Checked:
    role: Role
    outcomes: list[Outcome]
    warnings: list[Lint]

    @property
    def doubted(self) -> bool:
        return bool(self.warnings) or any(one.check.verdict == "refuted" for one in self.outcomes)


def check_statement(trial: Trial, statement: Statement, stance: Stance) -> Checked:
    suspects = _suspects(trial, statement) if stance != "denied" else []
    forced = statement.basis == "forced"
    tentative = not forced and (
        stance in ("posed", "denied") or (statement.basis == "unsure" and not _is_estimate(statement))
    )
    named = {side.start for side in statement.part.sides if _is_name(side)}
    outcomes: list[Outcome] = []
    for link in statement.links:
        redefining = not forced and link.start in named and statement.basis != "derivative"
        if link.start == statement.start and not forced:
            redefining |= statement.basis == "redefinition" or names_notation(link)
        edit = next((sign_edit(one) for one in suspects if link.start <= one.sign.start < link.end), None)
        if edit and outcomes and (carried := _after_repair(trial, outcomes[-1], link, edit)):
            outcomes.append(carried)
        elif not (tentative or redefining):
            outcomes.append(judge(trial, statement, link, edit))
        elif edit and not redefining and (outcome := judge(trial, statement, link, edit)).repair:
            outcomes.append(outcome)
        else:
            reportable = stance in ("plain", "asserted") and not redefining
            outcomes += filter(None, [try_out(trial, statement, link, reportable=reportable)])
    if not forced and _ends_in_zero(statement):
        outcomes = [one for one in outcomes if not _is_rescaled(trial, one)]
    outcomes = _bridged(trial, statement, outcomes)
    role = statement.role
    if not outcomes and role == "claim":
        role = "definition" if statement.basis == "redefinition" else "condition"
    return Checked(role, outcomes, [warning(one) for one in suspects if _is_open(one, statement, outcomes)])


def _suspects(trial: Trial, statement: Statement) -> list[Slip]:
    """A lone equation that is not plainly a claim may be a condition, or a new definition with the opposite sign."""
    chain = statement.part.node
    if not isinstance(chain, s.Chain) or (len(chain.sides) < 3 and statement.basis not in ("derivative", "forced")):
        return []
    if statement.basis == "forced" and statement.role != "claim":
        return []
    passing = {link.right for link in statement.links if trial.passing(link, trial.usual)}
    if statement.links and len(passing) == len(statement.links):
        return []
    settled = [place for place, side in enumerate(chain.sides[1:]) if side.start in passing]
    equations = copy(trial.context.equations)
    asides = [part.node for part in trial.usual.parse(trial.latex)[1] if part.keyword == "where"]
    for node in (*(fact.node for fact in trial.later), *asides):
        if node != chain:
            equations.learn(node)
    return Clock(trial.options.timeout).attempt(lambda: slips(chain, trial.latex, equations, settled)) or []


def _is_open(slip: Slip, statement: Statement, outcomes: list[Outcome]) -> bool:
    """Whether the engine has neither cleared the link that shows a slip, nor reported a link beside its sign."""
    right = statement.part.sides[slip.link + 1].start
    return not any(
        one.link.start <= slip.sign.start < one.link.end
        if one.check.verdict == "refuted"
        else one.holds and one.link.right == right
        for one in outcomes
    )


def _after_repair(trial: Trial, before: Outcome, link: Link, edit: Edit) -> Outcome | None:
    """One wrong sign breaks the step out of its line too, and is reported once."""
    if before.repair is None or before.repair.edit != edit:
        return None
    outcome = mended(trial, link, before.scope, edit) or mended(trial, link, trial.usual, edit)
    if outcome is None:
        return None
    message = ", ".join(filter(None, (outcome.check.message, "once the line before is repaired")))
    return replace(outcome, link=link, check=replace(outcome.check, message=message))


def _is_name(side: s.Node) -> bool:
    """In a chain, a side such as `h(x)` or `ŷ` may be naming its neighbour. `f(2)` is a value."""
    head = definable(side)
    return head is not None and all(mention_of(argument) for argument in head.arguments or ())


def _is_estimate(statement: Statement) -> bool:
    """A chain of equalities and bounds is a derivation, unless it ends in `= 0`, as a chain of conditions does."""
    node = statement.part.node
    if not isinstance(node, s.Chain) or len(node.sides) < 3:
        return False
    return s.Operator("=") in node.relations and not _ends_in_zero(statement)


def _ends_in_zero(statement: Statement) -> bool:
    node = statement.part.node
    if not isinstance(node, s.Chain):
        return False
    return (s.Number("0"), s.Operator("=")) in (
        (node.sides[0], node.relations[0]),
        (node.sides[-1], node.relations[-1]),
    )


def _is_rescaled(trial: Trial, outcome: Outcome) -> bool:
    """What is set to 0 may be multiplied by any constant on the way."""
    problem = outcome.link.readings[0].problem
    if outcome.check.verdict != "refuted" or problem is None or not unknowns(problem.claim):
        return False
    return bool(Clock(trial.options.timeout).attempt(lambda: ratio(problem)))


def _bridged(trial: Trial, statement: Statement, outcomes: list[Outcome]) -> list[Outcome]:
    """One wrong line breaks the steps into it and out of it. If A = C holds in A = B = C, only B is to blame."""
    ends = dict(statement.sides)
    for place in range(len(outcomes) - 1):
        first, second = outcomes[place : place + 2]
        false = [one.check.verdict == "refuted" or one.suspect for one in (first, second)]
        if first.holds or second.holds or not any(false) or first.link.right != second.link.start:
            continue
        if first.link.start in ends and (bridge := _without(trial, first, ends[first.link.start])):
            if first.check.verdict != "refuted":
                first = trial.check(first.link, first.scope)
                if first.check.verdict != "refuted":
                    continue
                hint = "the lines before and after this one are equal"
                outcomes[place] = replace(first, check=replace(first.check, hint=hint))
            message = ", ".join(filter(None, (bridge.check.message, "from the line before the false one")))
            outcomes[place + 1] = replace(bridge, link=second.link, check=replace(bridge.check, message=message))
    return outcomes


def _without(trial: Trial, middle: Outcome, cut: int) -> Outcome | None:
    """The step over a link's right side, if it holds."""
    latex = trial.latex[:cut] + trial.latex[middle.link.end :]
    links = [link for link in trial.readable(middle.scope, latex) if link.start == middle.link.start]
    claim = relation(links[0]) if links else None
    # A ≤ C says nothing about the B in A = B ≤ C.
    return trial.passing(links[0], middle.scope) if claim and claim.operator == "=" else None


def facts_from(statement: Statement, outcomes: list[Outcome]) -> list[Fact]:
    """A claim that was proved adds nothing, and one that was refuted must not be built on."""
    if statement.error or (statement.role in ("update", "notation") and statement.basis != "declaration"):
        return []
    if statement.role == "definition":
        return [fact_of(statement, defining=True)]
    if statement.basis == "redefinition":
        agreed = any(one.holds and one.link.start == statement.start for one in outcomes)
        return [] if agreed else [fact_of(statement, defining=True)]
    settled = outcomes and all(one.holds or one.check.verdict == "refuted" for one in outcomes)
    return [] if settled else [fact_of(statement, defining=False)]
