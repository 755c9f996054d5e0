"""One formula, read and checked under different choices of what its text has said."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from ..core import terms as t
from ..core.printing import to_latex
from ..core.problem import Inconclusive, Link, Reading, Refutation
from ..errors import InputError
from ..evaluate import search
from ..latex.macros import Macros
from ..meaning import Formula, Scope, Statement, read_formula
from ..notation.roles import assign_roles
from ..options import Options
from ..prove import prove
from ..results import Check, Role
from ..verdict import check_link, rounding
from ..verdict.clock import Clock
from ..verdict.repairs import Repair
from .context import Context, Fact
from .decimals import rounded_numbers, rounding_explains
from .directives import written
from .suspicion import (
    hidden_dependence,
    opaque_part,
    relation,
    without_idle_givens,
)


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
    _failing: dict[tuple[Reading, ...], bool] = field(default_factory=dict)

    @cached_property
    def later(self) -> list[Fact]:
        return Clock(self.options.timeout).attempt(self.afterwords) or []

    @cached_property
    def usual(self) -> Scope:
        return self.scope(self.meanings)

    def read(self) -> Formula:
        """What claims nothing is read only for its faults, so the definitions that it uses need not be expanded."""
        scope, parts = self.usual.parse(self.latex)
        roles = assign_roles(scope, parts, self.role)[0]
        if all(one.role != "claim" and len(one.part.sides) < 3 and not one.part.keyword for one in roles):
            declared = self.scope([fact for fact in self.meanings if fact.kind == "declaration"])
            formula = read_formula(self.latex, replace(declared, words=scope.words), self.role)
            if [one.role for one in formula.statements] == [one.role for one in roles]:
                return replace(formula, statements=tuple(replace(one, links=()) for one in formula.statements))
        formula = self._formula(self.latex, self.usual)
        self._read[tuple(self.meanings)] = self.usual, formula.links
        return formula

    def _formula(self, latex: str, scope: Scope) -> Formula:
        formula = read_formula(latex, scope, self.role)
        pruned = [replace(one, links=tuple(map(without_idle_givens, one.links))) for one in formula.statements]
        return replace(formula, statements=tuple(pruned))

    def scope(self, facts: Sequence[Fact]) -> Scope:
        return self.context.scope(facts, self.letters, self.macros)

    def narrowed(self, statement: Statement, link: Link) -> Trial:
        """With the chain's other sides blanked out: quicker to read again and again, and at the same offsets."""
        before, after = link.start - statement.start, statement.end - link.end
        if before < 0 or after < 0 or not (before or after):
            return self
        parts = self.latex[: statement.start], self.latex[link.start : link.end], self.latex[statement.end :]
        latex = parts[0] + " " * before + parts[1] + " " * after + parts[2]
        narrow = replace(self, latex=latex, afterwords=lambda: self.later, _read={})
        return narrow if narrow.under(self.meanings, link) else self

    def links(self, latex: str, scope: Scope) -> list[Link]:
        return self._formula(latex, scope).links

    def check(self, link: Link, scope: Scope) -> Outcome:
        if link.readings not in self._checked:
            plain = replace(self.options, repairs=False, steps=False, plots=False)
            check = self._uninterpreted(link) or check_link(link, plain)
            self._checked[link.readings] = self._qualified(check, relation(link))
        return Outcome(self._checked[link.readings], link, scope)

    def _uninterpreted(self, link: Link) -> Check | None:
        """If it fails for some meaning of its opaque notation, no proof and no counterexample need be looked for."""
        claim = link.readings[0].problem.claim if link.readings[0].problem else None
        atom = claim and opaque_part(claim)
        if not (claim and atom and self.fails(link)):
            return None
        message = f"whether this holds depends on what ${to_latex(atom)}$ means"
        return Check("claim", "undecided", to_latex(claim), "opaque-notation", message)

    def under(self, facts: Sequence[Fact], link: Link) -> tuple[Link, Scope] | None:
        """The same link, if it is still a claim when just these facts are known."""
        key = tuple(facts)
        if key not in self._read:
            scope = self.scope(facts)
            self._read[key] = scope, self.readable(scope)
        scope, links = self._read[key]
        return next(((other, scope) for other in links if other.right == link.right), None)

    def within(self, scope: Scope, link: Link) -> tuple[Link, Scope] | None:
        return next(((other, scope) for other in self.readable(scope) if other.right == link.right), None)

    def passing(self, link: Link, scope: Scope) -> Outcome | None:
        """The link's check, if it holds. Most that are tried do not, and a few points show that cheaply."""
        if link.readings not in self._checked and self.fails(link):
            return None
        outcome = self.check(link, scope)
        return outcome if outcome.holds else None

    def fails(self, link: Link) -> bool:
        """Whether a quick look shows that no reading will pass."""

        def hopeless(reading: Reading) -> bool:
            if reading.problem is None:
                return True
            evidence = search(reading.problem, quick=True)
            if isinstance(evidence, Refutation):
                return not rounding.applies(reading.problem) and not rounded_numbers(reading.problem.claim)
            if not isinstance(evidence, Inconclusive):
                return False
            # A long search could only confirm a counterexample, and with opaque notation that would refute nothing.
            if evidence.cause == "unsupported" and opaque_part(reading.problem.claim):
                return prove(reading.problem) is None
            return evidence.cause in ("no-point", "undefined")

        if link.readings not in self._failing:
            tried = islice(link.every_reading(), len(link.readings), None)
            self._failing[link.readings] = (
                Clock(self.options.timeout).attempt(lambda: hopeless(link.readings[0]) and all(map(hopeless, tried)))
                is not False
            )
        return self._failing[link.readings]

    def readable(self, scope: Scope, latex: str | None = None) -> list[Link]:
        def read() -> list[Link]:
            try:
                return self.links(latex or self.latex, scope)
            except InputError:
                return []

        return Clock(self.options.timeout).attempt(read) or []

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
        return unsettled(check, code, message, written(self.file, verb, argument))


def unsettled(check: Check, code: str, message: str, cure: str) -> Check:
    """The check as undecided, with what to write to settle it."""
    hint = f"to settle it, write {cure}"
    return replace(check, verdict="undecided", code=code, message=message, hint=hint, counterexample=None)
