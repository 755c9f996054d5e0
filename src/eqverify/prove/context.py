"""A context: the facts that hold at the points under consideration, and the normal forms that they allow."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from . import elementary, equations, rebuilding, relations, signs
from .algebra import ONE, Atom, Kind, Monomial, Poly, Table, add
from .factoring import factor, primitive
from .facts import NEGATIVE, NONZERO, NULL, POSITIVE, Contradiction, Fact, Instance, Rewrite, is_piecewise, negated


class Context:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.facts: list[Fact] = []
        """Inequalities, each about a primitive polynomial."""
        self.equations: list[Fact] = []
        self.rewrites: list[Rewrite] = []
        self.symmetries: list[Fact] = []
        self.forget()

    def forget(self) -> None:
        """Drop what was worked out, since more may follow now."""
        self.known_signs: dict[Poly, int] = {}
        self.reduced: dict[Monomial, Poly | None] = {}
        self.memo: dict[Hashable, Any] = {}

    def copy(self) -> Context:
        twin = Context(self.table)
        twin.facts, twin.equations = self.facts.copy(), self.equations.copy()
        twin.rewrites, twin.symmetries = self.rewrites.copy(), self.symmetries.copy()
        return twin

    def make(
        self,
        kind: Kind,
        head: Any = None,
        args: tuple[Poly, ...] = (),
        bound: tuple[Atom, ...] = (),
        whole: bool = False,
    ) -> Poly:
        """An atom, or what the equations say that it equals."""
        atom = self.table.atom(kind, head, args, bound, whole)
        return equations.rewrite_atom(self, atom) if self.equations else atom.poly

    def reduce(self, poly: Poly) -> Poly:
        """Apply the relations among atoms, such as sign(x)² = 1 − [x = 0], and the equations between monomials."""
        changed: dict[Monomial, Poly] = {}
        for monomial in poly.terms:
            if monomial not in self.reduced:
                self.table.spend()
                step = relations.step(self, monomial)
                if step is None and self.rewrites:
                    step = equations.rewrite_monomial(self, monomial)
                self.reduced[monomial] = None if step is None else self.reduce(step)
            if (result := self.reduced.get(monomial)) is not None:
                changed[monomial] = result
        if not changed:
            return poly
        kept = Poly({monomial: value for monomial, value in poly if monomial not in changed})
        return add([kept, *[result * poly.terms[monomial] for monomial, result in changed.items()]])

    def signs(self, poly: Poly) -> int:
        """The signs that `poly` may have."""
        known = self.known_signs.get(poly)
        if known is None:
            known = signs.possible(self, poly)
        return known

    def nonnegative(self, poly: Poly) -> bool:
        return not self.signs(poly) & NEGATIVE

    def positive(self, poly: Poly) -> bool:
        return self.signs(poly) == POSITIVE

    def nonzero(self, poly: Poly) -> bool:
        return not self.signs(poly) & NULL

    def substitute(self, poly: Poly, values: Instance, safe: bool = True) -> Poly:
        """Replace indices. `safe` promises that the values are in range, so that no divisor can vanish."""
        return rebuilding.Rebuilder(self, values, safe).poly(poly)

    def rebuild(self, poly: Poly, values: Instance | None = None, safe: bool = True) -> Poly:
        """The normal form here of a polynomial from a context that knew less."""
        return rebuilding.Rebuilder(self, values or {}, safe, everything=True).poly(poly)

    def learn(self, fact: Fact) -> None:
        """Take in an inequality."""
        poly, allowed = fact.poly, fact.signs
        before = self.signs(poly)
        if not before & ~allowed or not fact.guard:
            return
        if not before & allowed and not fact.variables and fact.guard.number == 1:
            raise Contradiction
        content, factors = factor(self, poly)
        if content < 0:
            allowed, before = negated(allowed), negated(before)
        found: list[tuple[Poly, int]] = []
        core = None
        for part, power in factors:
            known = self.signs(part)
            if known == NEGATIVE and power % 2:
                allowed, before = negated(allowed), negated(before)
            elif known & NULL and not allowed & NULL:
                found.append((part, known & NONZERO))
            if known in (NEGATIVE, POSITIVE) or (power % 2 == 0 and not allowed & NULL):
                continue
            # Only the parity of a power matters to its sign.
            part = part if power % 2 else part * part
            core = part if core is None else core * part
        if core is not None and allowed & before not in (0, NONZERO) and (core := self.reduce(core)):
            found.append((core, allowed & before))
        found += [(simpler, allowed) for part, allowed in found if (simpler := elementary.monotone_core(self, part))]
        for part, allowed in found:
            content, part = primitive(part)
            if part.indices == poly.indices or not signs.may_be_empty(self, poly.indices - part.indices):
                self.facts.append(Fact(part, negated(allowed) if content < 0 else allowed, fact.guard))
        self.known_signs = {poly: known for poly, known in self.known_signs.items() if known in (NEGATIVE, POSITIVE)}
        self.memo.clear()

    def sharpened(self, fact: Fact) -> Fact:
        """An inequality as an equation, where the other facts leave it just one value."""
        allowed = fact.signs if fact.signs == NULL else self.signs(fact.poly) & fact.signs
        if allowed == NULL:
            return replace(fact, signs=NULL)
        side = 1 if allowed == POSITIVE else -1
        if allowed in (POSITIVE, NEGATIVE) and fact.poly.whole and self.nonnegative(1 - fact.poly * side):
            return replace(fact, poly=fact.poly - side, signs=NULL)
        return fact

    def assuming(self, facts: Iterable[Fact]) -> Context:
        """A context that knows these as well."""
        facts = [self.sharpened(fact) for fact in facts]
        inequalities = [fact for fact in facts if fact.signs != NULL]
        piecewise = any(
            is_piecewise(old.poly) or is_piecewise(old.guard)
            for old in self.facts + self.equations
            if not old.variables
        )
        if len(inequalities) == len(facts) and not piecewise:
            twin = self.copy()
            for fact in facts:
                twin.learn(twin.restated(fact) if twin.equations else fact)
            return twin
        # An equation, or the choice of a piece, can simplify all that was known, so all is taken in again.
        inequalities = inequalities + [fact for fact in self.facts if fact.signs != NULL]
        twin = Context(self.table)
        for fact in inequalities:
            twin.learn(fact)
        for fact in sorted(
            [*self.equations, *[fact for fact in facts if fact.signs == NULL]], key=equations.difficulty
        ):
            equations.adopt(twin, fact)
        changed = [
            (fact, new) for fact in twin.facts.copy() if fact.signs != NULL and (new := twin.restated(fact)) != fact
        ]
        for old, _ in changed:
            twin.facts.remove(old)
        twin.forget()
        for _, new in changed:
            twin.learn(new)
        return twin

    def restated(self, fact: Fact, hook: rebuilding.Hook | None = None) -> Fact:
        """The fact in this context's normal form; an empty one if that would lose an index that may have no value."""
        rebuilder = rebuilding.Rebuilder(self, {}, fact.guard == ONE, everything=True, hook=hook)
        new = Fact(rebuilder.poly(fact.poly), fact.signs, rebuilder.poly(fact.guard), fact.subject)
        kept = {index.head[0] for index in new.variables}
        if signs.may_be_empty(self, [index for index in fact.variables if index.head[0] not in kept]):
            return Fact(new.poly * 0, fact.signs | NULL)
        return new
