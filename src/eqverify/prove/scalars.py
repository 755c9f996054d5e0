"""The coefficients of `matrix` and `analysis`: rational functions of atoms, and what is known of their signs.

An atom is a scalar that these provers do not look into: a symbol, a function's value, the trace of a word.
Whatever needs more than field arithmetic is put to the scalar prover, with a stand-in for each atom made of arrays.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from itertools import compress, count
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ..core import terms as t
from ..core.problem import Problem, Proof
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols
from ..memory import kept
from ..record import record
from .algebra import GiveUp

Fallback = Callable[[Problem], Proof | None]

_MOST_ATOMS = 160
_MOST_MONOMIALS = 4000
_MOST_QUESTIONS = 40
_RING: Any = fmpq_mpoly_ctx.get(("a", _MOST_ATOMS), "lex")
_UNIT: Any = _RING.constant(1)


class Scalar:
    """A quotient of polynomials in lowest terms, whose denominator is monic."""

    def __init__(self, top: Any, bottom: Any = _UNIT) -> None:
        if not bottom.is_one():
            if bottom.is_zero():
                raise GiveUp
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        if len(top) + len(bottom) > _MOST_MONOMIALS:
            raise GiveUp
        self.top, self.bottom = top, bottom

    def __add__(self, other: Scalar) -> Scalar:
        if self.bottom == other.bottom:
            return Scalar(self.top + other.top, self.bottom)
        return Scalar(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Scalar:
        return Scalar(-self.top, self.bottom)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __mul__(self, other: Scalar) -> Scalar:
        if other is ONE or self is ONE:
            return self if other is ONE else other
        return Scalar(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Scalar) -> Scalar:
        return Scalar(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, exponent: int) -> Scalar:
        result = ONE
        for _ in range(abs(exponent)):
            result = result * self
        return result if exponent >= 0 else ONE / result

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scalar) and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash(self._text)

    @kept
    def _text(self) -> str:
        return f"{self.top}/{self.bottom}"

    @kept
    def atoms(self) -> tuple[int, ...]:
        parts = [part.degrees() for part in (self.top, self.bottom) if not part.is_constant()]
        return tuple(sorted({place for degrees in parts for place in compress(count(), degrees)}))

    @property
    def number(self) -> Fraction | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return _fraction(self.top.leading_coefficient()) if self else Fraction(0)

    @property
    def numerator(self) -> Scalar:
        return Scalar(self.top)

    @property
    def denominator(self) -> Scalar:
        return Scalar(self.bottom)

    def monomials(self) -> Iterator[tuple[Fraction, dict[int, int]]]:
        """The numerator's terms: a number, and the power of each atom."""
        for powers, factor in self.top.terms():
            yield _fraction(factor), {place: int(powers[place]) for place in self.atoms if powers[place]}

    def factors(self) -> tuple[Fraction, list[tuple[Scalar, int]]]:
        """A number, and the irreducible factors with their powers, which are negative in the denominator."""
        (above, ups), (below, downs) = self.top.factor(), self.bottom.factor()
        powers = [(Scalar(p), int(k)) for p, k in ups] + [(Scalar(p), -int(k)) for p, k in downs]
        return _fraction(above / below), powers


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def constant(value: int | Fraction) -> Scalar:
    return Scalar(_RING.constant(fmpq(value.numerator, value.denominator)))


def generator(place: int) -> Scalar:
    return Scalar(_RING.gen(place))


ZERO, ONE = constant(0), constant(1)


@record
class Atom:
    key: Hashable
    term: Term
    """What the scalar prover sees."""
    indices: frozenset[Symbol]
    """The summation indices that it depends on."""
    radicand: Scalar | None
    """If the atom is a root or a power: its base, which is zero whenever the atom is."""


class Field:
    """The atoms of one problem, and the facts about them."""

    def __init__(self, fallback: Fallback, movable: Iterable[Symbol], first_tag: int) -> None:
        self.atoms: list[Atom] = []
        self.facts: dict[Term, None] = {}
        self.indices: dict[Symbol, None] = {}
        self._fallback = fallback
        self._movable = {t.Var(symbol) for symbol in movable}
        self._first_tag = self._next_tag = first_tag
        self._values: dict[Hashable, Scalar] = {}
        self._nonzero: set[Scalar] = set()
        self._signs: dict[Scalar, bool] = {}
        self._answers: dict[tuple[Term, int], Proof | None] = {}

    def stand_in(self, shape: t.Shape = (), domain: t.Domain = "real") -> Symbol:
        """A symbol that is new to the problem."""
        self._next_tag += 1
        return Symbol("s", shape, domain, tag=self._next_tag)

    def atom(
        self, key: Hashable, indices: frozenset[Symbol], term: Term | None = None, radicand: Scalar | None = None
    ) -> Scalar:
        if key not in self._values:
            if len(self.atoms) == _MOST_ATOMS:
                raise GiveUp
            self._values[key] = generator(len(self.atoms))
            self.atoms.append(Atom(key, term or t.Var(self.stand_in()), indices, radicand))
        return self._values[key]

    def indices_in(self, *parts: Scalar | Term) -> frozenset[Symbol]:
        found: set[Symbol] = set()
        for part in parts if self.indices else ():
            if isinstance(part, Scalar):
                found.update(*(self.atoms[place].indices for place in part.atoms))
            else:
                found.update(symbol for symbol in free_symbols(part) if symbol in self.indices)
        return frozenset(found)

    def term(self, value: Scalar) -> Term:
        if not value.bottom.is_one():
            return t.Div(self.term(value.numerator), self.term(value.denominator))
        terms: list[Term] = []
        for factor, powers in value.monomials():
            parts = [t.number(abs(factor))] if abs(factor) != 1 or not powers else []
            bases = [(self.atoms[place].term, power) for place, power in powers.items()]
            factors = (*parts, *(base if power == 1 else t.Pow(base, t.number(power)) for base, power in bases))
            product = t.Mul(factors) if len(factors) > 1 else factors[0]
            terms.append(product if factor > 0 else t.Neg(product))
        return t.Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else t.ZERO

    def power(self, base: Scalar, exponent: Scalar) -> Scalar:
        term = t.Pow(self.term(base), self.term(exponent))
        return self.atom(term, self.indices_in(base, exponent), term, base)

    def _lone(self, value: Scalar) -> Atom | None:
        return self.atoms[value.atoms[0]] if len(value.atoms) == 1 and value == generator(value.atoms[0]) else None

    def assume_zero(self, value: Scalar) -> None:
        """Record an equation. If it gives an atom's value, later uses of that atom get the value instead."""
        if not value:
            return
        if value.number is not None:
            raise GiveUp
        self.facts[t.Rel("=", self.term(value.numerator), t.ZERO)] = None
        for place in reversed(value.atoms):
            slope = Scalar(value.top.derivative(place))
            if slope.number and self._values[self.atoms[place].key] == generator(place):
                self._values[self.atoms[place].key] = generator(place) - value.numerator / slope
                return

    def assume_nonzero(self, value: Scalar) -> None:
        if not value:
            raise GiveUp
        for factor, _ in value.factors()[1] if value.atoms else ():
            if factor not in self._nonzero:
                self._nonzero.add(factor)
                self.facts[t.Rel("!=", self.term(factor), t.ZERO)] = None

    def assume_positive(self, value: Scalar, strict: bool = True) -> None:
        if strict:
            self.assume_nonzero(value)
        if not value.atoms:
            return
        number, factors = value.factors()
        rest = constant(1 if number > 0 else -1)
        for factor, power in factors:
            if not (self.evident(factor, True) or (strict and power % 2 == 0)):
                rest = rest * factor ** (1 if strict else power)
        if rest.atoms and not self.evident(rest, strict):
            self._signs[rest] = strict
            self.facts[t.Rel(">" if strict else ">=", self.term(rest), t.ZERO)] = None

    def evident(self, value: Scalar, strict: bool) -> bool:
        """Whether it was assumed positive, or is a sum of products of things that were."""
        if self._signs.get(value, -1) >= strict:
            return True
        if not value.bottom.is_one():
            return self.evident(value.numerator, strict) and self.evident(value.denominator, False)
        somewhere = False
        for factor, powers in value.monomials():
            if factor < 0 or any(power % 2 and generator(place) not in self._signs for place, power in powers.items()):
                return False
            somewhere = somewhere or all(generator(place) in self._nonzero for place in powers)
        return somewhere or not strict

    def positive(self, value: Scalar, strict: bool = True) -> bool:
        if self.evident(value, strict):
            return True
        return bool(value.atoms) and self.shown(t.Rel(">" if strict else ">=", self.term(value), t.ZERO))

    def nonzero(self, value: Scalar, ask: bool = True) -> bool:
        """Whether it is safe to divide by this."""
        if not value.atoms:
            return bool(value)
        return all(self._safe(factor, ask) for factor, _ in value.numerator.factors()[1])

    def known_nonzero(self, value: Scalar) -> bool:
        return value in self._nonzero

    def _safe(self, factor: Scalar, ask: bool) -> bool:
        if factor in self._nonzero or self.evident(factor, True):
            return True
        # What holds off the zeros of a polynomial in movable symbols holds on them too, by continuity.
        if all(self.atoms[place].term in self._movable for place in factor.atoms):
            return True
        if (atom := self._lone(factor)) and atom.radicand is not None:
            return self.nonzero(atom.radicand, ask)
        return ask and self.shown(t.Rel("!=", self.term(factor), t.ZERO))

    def shown(self, claim: Term) -> bool:
        proof = self.ask(claim)
        return proof is not None and not proof.assumptions and not proof.proposed

    def ask(self, claim: Term) -> Proof | None:
        """The scalar prover's proof from the facts, unless it leans on conditions that no reader could make out."""
        facts = self._facts_about(claim)
        question = (claim, len(facts))
        if question not in self._answers:
            if len(self._answers) == _MOST_QUESTIONS:
                raise GiveUp
            self._answers[question] = self._fallback(Problem(claim, facts))
        proof = self._answers[question]
        if proof is None:
            return None
        extra = tuple(condition for condition in proof.assumptions if condition not in self.facts)
        if any(symbol.tag > self._first_tag for condition in extra for symbol in free_symbols(condition)):
            return None
        return Proof(proof.method, extra, proof.proposed)

    def _facts_about(self, claim: Term) -> tuple[Term, ...]:
        """The facts that a chain of shared symbols links to the claim."""
        symbols, count = set(free_symbols(claim)), -1
        linked: list[Term] = []
        while count < len(linked):
            count = len(linked)
            linked = [fact for fact in self.facts if not symbols.isdisjoint(free_symbols(fact))]
            symbols.update(*map(free_symbols, linked))
        return tuple(linked)
