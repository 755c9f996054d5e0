"""One statement: which of its links are claims, and what it leaves known."""

from __future__ import annotations

from dataclasses import replace

from ..latex import syntax as s
from ..meaning import Statement
from ..meaning.names import mention_of
from ..meaning.records import definable
from ..results import Role
from .context import Fact, fact_of
from .judge import judge, try_out
from .sentences import Stance
from .suspicion import names_notation, relation
from .trial import Outcome, Trial


def check_statement(trial: Trial, statement: Statement, stance: Stance) -> tuple[Role, list[Outcome]]:
    if not statement.links:
        return "condition" if statement.role == "claim" else statement.role, []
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
        if tentative or redefining:
            reportable = stance in ("plain", "asserted") and not redefining
            outcomes += filter(None, [try_out(trial, statement, link, reportable=reportable)])
        else:
            outcomes.append(judge(trial, statement, link))
    if not outcomes and statement.role == "claim":
        return "definition" if statement.basis == "redefinition" else "condition", []
    return statement.role, _bridged(trial, statement, outcomes)


def _is_name(side: s.Node) -> bool:
    """In a chain, a side such as `h(x)` or `ŷ` may be naming its neighbour. `f(2)` is a value."""
    head = definable(side)
    return head is not None and all(mention_of(argument) for argument in head.arguments or ())


def _is_estimate(statement: Statement) -> bool:
    """A chain of equalities and bounds is a derivation, unless it ends in `= 0`, as a chain of conditions does."""
    node = statement.part.node
    if not isinstance(node, s.Chain) or len(node.sides) < 3:
        return False
    ends = (node.sides[0], node.relations[0]), (node.sides[-1], node.relations[-1])
    return s.Operator("=") in node.relations and (s.Number("0"), s.Operator("=")) not in ends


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
