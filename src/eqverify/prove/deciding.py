"""Showing that a normal form has a given sign: directly, by cases, summand by summand, or by induction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from ..core.terms import Symbol
from ..record import record, replace
from . import binders, elementary, equations, inequalities, ranges, sums
from .algebra import ONE, Atom, GiveUp, Poly, add, over, term
from .context import Context
from .factoring import numerator
from .facts import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Contradiction, Fact, family, instances, is_piecewise
from .signs import may_be_empty

_DEEPEST_CASE = 12
_MOST_PAIRS = 3
_CONGRUENT = ("log", "base", "inverse", "sign", "zero", "call", "function")


def fix(context: Context, low: Poly | None, high: Poly | None, whole: bool = True) -> tuple[Poly, list[Fact]]:
    """A new unknown that stands for any one value in a range, and the facts that put it there."""
    symbol = Symbol("k", domain="integer" if whole else "real", tag=-context.table.fresh())
    value = context.table.atom("entry", symbol, whole=whole).poly
    gaps = [*([] if low is None else [value - low]), *([] if high is None else [high - value])]
    return value, [Fact(gap, NONNEGATIVE) for gap in gaps]


def _has_pieces(poly: Poly) -> bool:
    return any(atom.kind == "sign" for atom in poly.atoms) and not any(
        atom.kind == "sum" and is_piecewise(atom.poly) for atom in poly.atoms
    )


def _is_about_indices(fact: Fact) -> bool:
    """An equation whose guard only narrows the range of its indices, as those of a recurrence do."""
    return fact.signs == NULL and all(atom.kind in ("index", "sign", "zero") for atom in fact.guard.inside)


class Method(NamedTuple):
    """How a part of a proof went. A proof is named for its weightiest part."""

    weight: int
    words: str


BY_ALGEBRA, _BY_SUMMANDS, _BY_CASES = Method(0, "by algebra"), Method(1, "term by term"), Method(2, "by cases")


@record
class Search:
    """One node of the search for a proof, with what may still be tried below it."""

    context: Context
    methods: list[Method] = field(default_factory=list)
    """The methods that succeeded, shared by all nodes."""
    split: tuple[Poly, ...] = ()
    openings: int = 2
    inductions: int = 2
    estimates: int = 3

    def holds(self, poly: Poly, signs: int) -> bool:
        """Does `poly` have one of these signs, at all values of its indices?"""
        if self.evident(poly, signs):
            return True
        if poly.indices:
            return self.by_induction(poly, signs) or self.at_any_index(poly, signs)
        poly = poly if signs == NULL else inequalities.cleared(self.context, poly)
        settled = self.by_cases(poly, signs)
        if settled is None:
            settled = (
                self.by_congruence(poly, signs)
                or self.by_maxima(poly, signs)
                or inequalities.by_tangents(self, poly, signs)
                or self.by_summands(poly, signs)
                or (signs != NULL and inequalities.holds(self, poly, signs))
            )
        return settled or self.by_induction(poly, signs)

    def evident(self, poly: Poly, signs: int) -> bool:
        if signs != NULL:
            return not self.context.signs(poly) & ~signs
        top = numerator(self.context, poly)
        return not top or (
            len(top) < 8 and (bool(self.context.facts) or top.has("base")) and self.context.signs(top) == NULL
        )

    def given(self, facts: list[Fact], poly: Poly, signs: int) -> bool:
        """The same question where these facts hold too."""
        try:
            context = self.context.assuming(facts)
        except Contradiction:
            return True
        return replace(self, context=context).holds(context.rebuild(poly), signs)

    def at_any_index(self, poly: Poly, signs: int) -> bool:
        index = min(poly.indices, key=lambda index: (len(index.indices), index))
        value, facts = fix(self.context, index.low, index.high, index.whole)
        try:
            context = self.context.assuming(facts)
        except Contradiction:
            return True
        return replace(self, context=context, inductions=0).holds(context.substitute(poly, {index: value}), signs)

    def choices(self, poly: Poly) -> Iterator[tuple[Poly, list[Fact]]]:
        """What to split on, and the cases: the pieces of the goal first, then those of the hypotheses."""
        context = self.context
        yield from self.pieces(poly)
        for fact in (*context.facts, *context.equations):
            if not fact.variables:
                for part in filter(is_piecewise, (fact.poly, fact.guard)):
                    yield from self.pieces(context.rebuild(part))
            elif (fact.guard != ONE and not _is_about_indices(fact)) or (fact.signs != NULL and _has_pieces(fact.poly)):
                for instance in instances(fact.variables, fact.poly, poly):
                    if all(value.atom in poly.inside and not value.indices for value in instance.values()):
                        yield from self.pieces(context.rebuild(fact.guard, instance, safe=False))
                        yield from self.pieces(context.rebuild(fact.poly, instance, safe=False))

    def pieces(self, poly: Poly) -> Iterator[tuple[Poly, list[Fact]]]:
        """Signs first, from the innermost outwards; then unknowns that have only a few values."""
        context = self.context
        atoms = [atom for atom in sorted(poly.inside) if atom.args or atom.kind == "entry"]
        for atom in atoms:
            if atom.kind in ("sign", "zero", "reciprocal", "power"):
                edge = atom.args[0]
                if not edge.indices and not any(map(binders.is_random, edge.atoms)):
                    ordered = any(other.kind in ("sign", "power") and other.args[0] == edge for other in atoms)
                    cases = (POSITIVE, NEGATIVE, NULL) if ordered else (NONZERO, NULL)
                    yield edge, [Fact(edge, case) for case in cases if case & context.signs(edge)]
        for atom in atoms:
            if not atom.indices and not binders.is_random(atom) and (values := equations.finite_values(context, atom)):
                yield atom.poly, [Fact(atom.poly - value, NULL, subject=atom) for value in values]

    def by_cases(self, poly: Poly, signs: int) -> bool | None:
        """None if there is nothing to split."""
        if len(self.split) >= _DEEPEST_CASE:
            return None
        for edge, cases in self.choices(poly):
            if len(cases) > 1 and self.split.count(edge) < 2 and not edge.has("imaginary"):
                deeper = replace(self, split=(*self.split, edge))
                return self.record(_BY_CASES, all(deeper.given([case], poly, signs) for case in cases))
        return None

    def record(self, method: Method, success: bool) -> bool:
        if success:
            self.methods.append(method)
        return success

    def by_congruence(self, poly: Poly, signs: int) -> bool:
        """Two atoms of a kind are the same if their arguments can be shown equal, though they do not look it."""
        atoms = [atom for atom in sorted(poly.inside) if atom.kind in _CONGRUENT and not atom.indices]
        atoms = [atom for atom in atoms if any(part.kind == "sum" and self.awkward(part) for part in atom.inside)]
        pairs = [(a, b) for a, b in combinations(atoms, 2) if family(a) == family(b) and a not in b.inside]
        for first, second in pairs[:_MOST_PAIRS] if self.openings else ():
            scale = ONE
            if first.kind in ("log", "base", "inverse", "sign", "zero"):  # their arguments have lost a constant factor
                shared = [monomial for monomial in first.args[0].terms if monomial in second.args[0].terms]
                scale *= second.args[0].terms[shared[0]] / first.args[0].terms[shared[0]] if shared else 1
            gaps = [b - a * scale for a, b in zip(first.args, second.args, strict=True)]
            if all(replace(self, inductions=0).holds(gap, NULL) for gap in gaps):
                twin = self.context.table.atom(second.kind, second.head, tuple(arg * scale for arg in first.args))
                return self.holds(self.context.rebuild(self.context.substitute(poly, {second: twin.poly})), signs)
        return False

    def by_maxima(self, poly: Poly, signs: int) -> bool:
        """A maximum is attained at some index, and no other index does better."""
        for atom in sorted(poly.inside):
            if atom.kind == "max" and not atom.indices and not binders.is_random(atom) and atom.poly not in self.split:
                (index,), body = atom.bound, atom.args[0]
                if may_be_empty(self.context, atom.bound):
                    continue
                place, facts = fix(self.context, index.low, index.high)
                context = self.context.assuming(facts)
                best = context.substitute(body, {index: place})
                facts = [Fact(atom.poly - best, NULL, subject=atom), Fact(best - body, NONNEGATIVE)]
                deeper = replace(self, context=context, split=(*self.split, atom.poly))
                if signs == NULL:
                    return deeper.given(facts, poly, NONNEGATIVE) and deeper.given(facts, -poly, NONNEGATIVE)
                return deeper.given(facts, poly, signs)
        return False

    def awkward(self, atom: Atom) -> bool:
        """Could this sum be tied to others in a way that its normal form does not show?"""
        if any(
            part.kind in ("sign", "zero", "inverse", "reciprocal", "power") and part.indices for part in atom.inside
        ):
            return True
        return any(fact.variables for fact in self.context.equations if fact not in self.context.symmetries)

    def by_summands(self, poly: Poly, signs: int) -> bool:
        """Write all as one sum, and look at its summand; or as a double sum, and look at pairs of summands."""
        found = sorted(
            {atom for monomial in poly.terms for atom, power in monomial if atom.kind == "sum" and power > 0}
        )
        found = [atom for atom in found if signs != NULL or self.awkward(atom)]
        if not self.openings or signs == NONZERO:
            return False
        for low, high in dict.fromkeys(ranges.limits(index) for atom in found for index in atom.bound):
            if not self.context.nonnegative(high - low) and not signs & NULL:
                continue
            (first, facts), (second, more) = fix(self.context, low, high), fix(self.context, low, high)
            try:
                context = self.context.assuming(facts + more)
            except Contradiction:
                continue
            filled = self.context.nonnegative(high - low)
            deeper = replace(self, context=context, openings=self.openings - 1, inductions=0)
            even = elementary.invert(context, high - low + 1) if filled else None
            for share in (even, *_weights(context, low, high, first)):
                once = summand(context, poly, low, high, first, share)
                if once is None:
                    continue
                if any(atom.kind == "sum" and ranges.limits(atom.bound[0]) == (low, high) for atom in once.atoms):
                    twice = summand(context, once, low, high, second, even)
                    if twice is not None and first.atom and second.atom:
                        swapped = context.substitute(twice, {first.atom: second, second.atom: first})
                        if replace(deeper, openings=0).holds(twice + swapped, signs):
                            return self.record(_BY_SUMMANDS, True)
                if deeper.holds(once, signs):
                    return self.record(_BY_SUMMANDS, True)
        return False

    def by_induction(self, poly: Poly, signs: int) -> bool:
        """On a whole unknown that ends a range, or picks a member of a recurrence."""
        if not self.inductions:
            return False
        context = self.context
        recurring = {rewrite.left[0][0].head for rewrite in context.rewrites if rewrite.recursive}
        places = [atom.args[0] for atom in sorted(poly.inside) if atom.args and atom.head in recurring]
        places += [
            index.args[1] for atom in sorted(poly.inside) if atom.kind in ("sum", "product") for index in atom.bound
        ]
        places += [atom.args[-1] for atom in sorted(poly.inside) if atom.kind in ("power", "exp") and signs != NULL]
        counters = [
            atom for place in places for atom in place.atoms if atom.kind == "entry" and atom.whole and not atom.args
        ]
        goal = numerator(context, poly) if signs == NULL else poly
        for counter in list(dict.fromkeys(counters))[:2]:
            start = next((ONE * k for k in (4, 3, 2, 1, 0) if context.nonnegative(counter.poly - k)), None)
            if start is None or any(counter in index.inside for index in goal.indices):
                continue
            try:
                if self.induct(goal, signs, counter, start):
                    named = f" on ${counter.head.name}$" if counter.head.tag >= 0 else ""
                    return self.record(Method(3, f"by induction{named}"), True)
            except GiveUp:
                context.table.spend()
        return False

    def induct(self, poly: Poly, signs: int, counter: Atom, start: Poly) -> bool:
        """The claim for each s from `start` up to the counter. What is assumed of the counter is not assumed of s."""
        deeper = replace(self, inductions=self.inductions - 1, openings=0)
        if not replace(deeper, inductions=0).holds(self.context.substitute(poly, {counter: start}, safe=False), signs):
            return False
        step, facts = fix(self.context, start, counter.poly - 1)
        try:
            context = self.context.assuming(facts)
        except Contradiction:
            return True
        before, after = (context.substitute(poly, {counter: value}, safe=False) for value in (step, step + 1))
        hypothesis = Fact(before, signs, subject=_subject(context, before, step))
        return replace(deeper, context=context).given([hypothesis], after, signs)


def _subject(context: Context, poly: Poly, step: Poly) -> Atom | None:
    """What an induction hypothesis is best solved for: a sequence that no other builds on, or else a sum."""
    rules = [(family(rule.left[0][0]), rule.right) for rule in context.rewrites if rule.recursive]
    sequences = {name for name, _ in rules}
    needed = {family(atom) for name, right in rules for atom in right.atoms if family(atom) != name}
    moving = [
        atom for atom in poly.atoms if step.atom in atom.inside and atom.kind in ("entry", "call", "sum", "product")
    ]
    return max(moving, key=lambda atom: (family(atom) in sequences, family(atom) not in needed, atom), default=None)


def _weights(context: Context, low: Poly, high: Poly, at: Poly) -> Iterator[Poly]:
    """The functions that the hypotheses say sum to 1 over this range, at one index."""
    for rewrite in context.rewrites:
        atom = rewrite.pattern.atom
        if atom is None or atom.kind != "sum" or atom.indices or rewrite.fact.guard != ONE:
            continue
        if rewrite.right.number and [ranges.limits(index) for index in atom.bound] == [(low, high)]:
            yield context.rebuild(atom.args[0], {atom.bound[0]: at}) * rewrite.right**-1


def summand(context: Context, poly: Poly, low: Poly, high: Poly, at: Poly, share: Poly | None) -> Poly | None:
    """A function whose sum over the range is `poly`, at one index. Where a term has several sums over that range,
    each is opened in turn. A term with none is spread by `share`, which sums to 1."""
    parts = []
    for monomial, coefficient in poly:
        options = [
            (atom, index, power)
            for atom, power in monomial
            if atom.kind == "sum" and power > 0
            for index in atom.bound
            if ranges.limits(index) == (low, high)
        ]
        if not options:
            if share is None:
                return None
            parts.append(term(monomial, coefficient) * share)
        weight = sum(int(power) for _, _, power in options)
        for atom, index, power in options:
            others = tuple(other for other in atom.bound if other is not index)
            inner = sums.total(context, others, context.substitute(atom.args[0], {index: at}))
            parts.append(inner * term(over(monomial, ((atom, 1),)), coefficient * fmpq(int(power), weight)))
    return context.reduce(add(parts))
