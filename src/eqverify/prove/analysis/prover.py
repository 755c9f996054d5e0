"""The strategy: our own closed forms, then equal insides under a common binder, and last SymPy's proposals."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.problem import Problem, Proof
from ...core.shapes import shape_of
from ...core.terms import Symbol, Term
from ...core.tree import map_children, substitute, unfold, walk
from ..algebra import GiveUp
from ..problems import conjuncts, highest_tag, infinite, instantiated, is_analytic, is_real
from ..scalars import ZERO, Fallback, Field, Scalar, generator
from .closed_forms import Binder, ClosedForms
from .expressions import Expressions
from .limits import is_smooth


def prove_analysis(problem: Problem, fallback: Fallback, proposals: bool = True) -> Proof | None:
    """Prove a relation between scalars that holds an integral, a limit or a series. `fallback` proves the rest."""
    if not all(map(is_real, walk(problem.claim, *problem.givens))):
        return None
    claim, givens, _ = instantiated(unfold(problem.claim), tuple(map(unfold, problem.givens)))
    if not isinstance(claim, t.Rel) or claim.operator == "approx":
        return None
    givens = tuple(part for given in givens for part in conjuncts(given))
    for asking in (False, True) if proposals else (False,):
        attempt = _Attempt(claim, givens, fallback, asking)
        try:
            if proof := attempt.run():
                return proof
        except (GiveUp, RecursionError):
            break
        if not attempt.forms.unknown:
            break
    return _same_binder(claim, givens, fallback)


def _same_binder(claim: t.Rel, givens: tuple[Term, ...], fallback: Fallback) -> Proof | None:
    """Both sides are one binder, over insides that are equal. This alone serves for arrays."""
    left, right = claim.left, claim.right
    if claim.operator != "=" or not (isinstance(left, Binder) and isinstance(right, Binder) and is_analytic(left)):
        return None
    variable = replace(_bound(left), tag=highest_tag(claim, *givens) + 1)
    if _emptied(left, variable) != _emptied(right, variable) or variable.shape != _bound(right).shape:
        return None
    insides = [substitute(side.body, {_bound(side): t.Var(variable)}) for side in (left, right)]
    proof = fallback(Problem(t.Rel("=", insides[0], insides[1]), givens))
    return None if proof is None or proof.assumptions else replace(proof, method="by comparing the insides")


def _bound(binder: Binder) -> Symbol:
    return binder.over.symbol if isinstance(binder, t.Big) else binder.symbol


def _emptied(binder: Binder, variable: Symbol) -> Term:
    if isinstance(binder, t.Big):
        where = binder.over.where and substitute(binder.over.where, {binder.over.symbol: t.Var(variable)})
        return replace(binder, over=replace(binder.over, symbol=variable, where=where), body=t.ZERO)
    return replace(binder, symbol=variable, body=t.ZERO)


class _Attempt:
    def __init__(self, claim: t.Rel, givens: tuple[Term, ...], fallback: Fallback, proposals: bool) -> None:
        self.claim, self.givens, self._fallback = claim, givens, fallback
        self.field = Field(self._masked, (), highest_tag(claim, *givens))
        self.forms = ClosedForms(self.field, givens, proposals)
        self.lower = Expressions(self.field, self.forms)
        self._masks: dict[Term, Term] = {}

    def _masked(self, problem: Problem) -> Proof | None:
        """An unknown monomial's integral need not converge, so the scalar prover sees only a number."""
        for binder in self.forms.unknown.values():
            if binder not in self._masks:
                self._masks[binder] = t.Var(self.field.stand_in())

        def mask(term: Term) -> Term:
            plain = t.Add | t.Neg | t.Mul | t.Div | t.Pow | t.Apply | t.Rel
            return self._masks.get(term) or (map_children(term, mask) if isinstance(term, plain) else term)

        return self._fallback(Problem(mask(problem.claim), tuple(map(mask, problem.givens))))

    def run(self) -> Proof | None:
        claim, field = self.claim, self.field
        for given in self.givens:
            self._assume(given)
        for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
            if infinite(side):
                diverges = isinstance(other, t.Limit) and self.forms.limit(self.lower, other) == infinite(side)
                return Proof("by series expansion") if diverges and claim.operator == "=" else None
            # A closed form on one side tells where the other is to be evaluated. Roots learn from a second look.
            for _ in range(0 if any(map(is_analytic, walk(side))) else 2):
                self.lower(side)
        gap = self.lower(claim.left) - self.lower(claim.right)
        if claim.operator != "=":
            proof = field.ask(t.Rel(claim.operator, field.term(gap), t.ZERO))
        else:
            proof = self._vanishes(gap) or self._pointwise(gap)
        if proof is None:
            return None
        kinds = {type(part) for part in walk(claim) if is_analytic(part)}
        method = (
            "by integration"
            if t.Integral in kinds
            else "by series expansion"
            if t.Limit in kinds
            else "by summing the series"
        )
        return Proof(method, (*self.forms.assumptions, *proof.assumptions), proof.proposed or self.forms.proposed)

    def _assume(self, given: Term) -> None:
        field = self.field
        plain = isinstance(given, t.Rel) and not any(shape_of(s) or infinite(s) for s in (given.left, given.right))
        if not any(map(is_analytic, walk(given))):
            field.facts[given] = None
            if not (isinstance(given, t.Rel) and given.operator in ("<", "<=", ">", ">=", "!=")):
                return
        if plain and isinstance(given, t.Rel) and given.operator != "approx":
            gap = self.lower(given.left) - self.lower(given.right)
            if given.operator == "=":
                field.facts[t.Rel("=", field.term(gap), t.ZERO)] = None
            elif given.operator == "!=":
                field.assume_nonzero(gap)
            else:
                field.assume_positive(gap if ">" in given.operator else -gap, "=" not in given.operator)

    def _vanishes(self, value: Scalar) -> Proof | None:
        return self.field.ask(t.Rel("=", self.field.term(value.numerator), t.ZERO)) if value else Proof("")

    def _antiderivative(self, integral: t.Integral, inside: Scalar, rest: Scalar) -> Term | None:
        """If the integral is to cancel the rest, the part of the rest that moves with its upper limit is the guess."""
        x, end = integral.symbol, integral.high
        if x.shape or infinite(integral.low) or not isinstance(end, t.Var) or end.indices:
            return None
        moving = sum((a * b for a, b in self.lower.split(rest, end.symbol) if b.atoms), ZERO)
        guess = substitute(self.field.term(-moving), {end.symbol: t.Var(x)})
        slope = t.Rel("=", t.Derivative(guess, t.Var(x)), self.field.term(inside))
        return guess if moving and is_smooth(guess, x) and self.field.shown(slope) else None

    def _pointwise(self, gap: Scalar) -> Proof | None:
        """Gather the unknown monomials under each binder again, and show that the inside is zero."""
        insides: dict[Term, Scalar] = {}
        rest = gap.numerator
        for atom, binder in self.forms.unknown.items():
            weight = Scalar(rest.top.derivative(atom.atoms[0]))
            if any(generator(place) in self.forms.unknown for place in weight.atoms):
                return None
            if weight:
                key = _emptied(binder, _bound(binder))
                insides[key] = insides.get(key, ZERO) + weight * self.lower.opaque(t.Add((binder.body,)))
                rest -= weight * atom
        for key, inside in insides.items():
            if isinstance(key, t.Integral) and (antiderivative := self._antiderivative(key, inside, rest)):
                ends = (self.lower(substitute(antiderivative, {key.symbol: end})) for end in (key.high, key.low))
                insides[key], rest = ZERO, rest + next(ends) - next(ends)
        proofs = [self._vanishes(part) for part in (rest, *insides.values())] if insides else [None]
        if not all(proof and not proof.assumptions for proof in proofs):
            return None
        return Proof("", (), any(proof and proof.proposed for proof in proofs))
