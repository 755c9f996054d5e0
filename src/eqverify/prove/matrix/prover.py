"""The strategy: assume the givens, lower the claim, and complete the rules a little further until it vanishes."""

from __future__ import annotations

from contextlib import suppress

from ...core import terms as t
from ...core.problem import Problem, Proof
from ...core.shapes import dimensions, is_column, shape_of
from ...core.sizes import same_size, whole
from ...core.terms import Symbol, Term
from ...core.tree import children, free_symbols, rewrite, substitute, unfold, walk
from ..algebra import GiveUp
from ..problems import conjuncts, highest_tag, instantiated, is_real
from ..scalars import Fallback, Field, generator
from . import structured
from .algebra import Poly, Trace
from .completion import Completion
from .determinants import DeterminantOf
from .differentials import without_derivatives
from .lowering import Lowering, Premature

_OVERLAP_LENGTHS = (0, 0, 3, 4, 5, 7)
_MOST_SPLITS = 2
_METHOD = "by matrix algebra"


def prove_matrix(problem: Problem, fallback: Fallback) -> Proof | None:
    """Prove an equation, an inequality between scalars or a definiteness. `fallback` proves claims about scalars."""
    claim, givens = _prepared(problem.claim), tuple(map(_prepared, problem.givens))
    parts = list(walk(claim, *givens))
    if not any(shape_of(part) for part in walk(claim)) or not all(map(is_real, parts)):
        return None
    claim, givens, ranges = instantiated(claim, givens)
    literal = any(isinstance(part, t.Var) and shape_of(part) and all(map(whole, shape_of(part))) for part in parts)

    def attempt(givens: tuple[Term, ...], explicit: bool, splits: int) -> Proof | None:
        search = _Attempt(claim, givens, ranges, fallback, explicit)
        with suppress(GiveUp, Premature, RecursionError):
            if proof := search.run():
                return proof
        if not splits or (pivot := search.doubtful_pivot()) is None:
            return None
        usual = attempt((t.Rel("!=", pivot, t.ZERO), *givens), explicit, splits - 1)
        special = usual and attempt((t.Rel("=", pivot, t.ZERO), *givens), explicit, splits - 1)
        return usual and special and _together([usual, special])

    return attempt(givens, False, _MOST_SPLITS) or (attempt(givens, True, 0) if literal else None)


def _together(proofs: list[Proof]) -> Proof:
    assumptions = dict.fromkeys(condition for proof in proofs for condition in proof.assumptions)
    return Proof(_METHOD, tuple(assumptions), any(proof.proposed for proof in proofs))


def _prepared(term: Term) -> Term:
    def rule(part: Term) -> Term:
        match part:
            case t.Apply("pnorm", (vector, t.Num(2))):
                return t.Apply("norm", (vector,))
            case t.Pow(t.Const("e"), exponent):
                return t.Apply("exp", (exponent,))
        return part

    return rewrite(unfold(term), rule)


def _movable(claim: Term, givens: tuple[Term, ...]) -> list[Symbol]:
    """Real scalars that no given mentions, in which an equation is continuous and its domain open."""
    if not (isinstance(claim, t.Rel) and claim.operator == "="):
        return []
    fixed = {symbol for given in givens for symbol in free_symbols(given)}
    for part in walk(claim.left, claim.right):
        match part:
            case t.Add() | t.Neg() | t.Mul() | t.Div() | t.MatMul() | t.Transpose() | t.Inverse() | t.Matrix():
                pass
            case t.Apply("trace" | "det" | "kron" | "vec" | "exp" | "log") | t.Derivative() | t.Var(_, ()):
                pass
            case t.Pow(_, exponent) | t.MatPow(_, exponent) if whole(exponent) is not None:
                pass
            case _:
                fixed.update(free_symbols(part))
    return [s for s in free_symbols(claim) if s.domain == "real" and not s.shape and s not in fixed]


class _Attempt:
    def __init__(
        self, claim: Term, givens: tuple[Term, ...], ranges: list[t.Over], fallback: Fallback, explicit: bool
    ) -> None:
        self.field = Field(fallback, _movable(claim, givens), highest_tag(claim, *givens))
        self.lower = Lowering(self.field, explicit, self._instantiate)
        self.algebra = self.lower.algebra
        self.completion = Completion(self.algebra)
        self.givens: list[Term] = []
        self.ranges: list[t.Over] = []
        for given in givens:
            self._add(given)
        for over in ranges:
            self._instantiate(over)
        self.claim = without_derivatives(claim, self.field.stand_in, ranges)

    def _add(self, given: Term) -> None:
        for part in conjuncts(given):
            if not any(map(shape_of, walk(part))):
                self.field.facts[part] = None
            if part not in self.givens:
                self.givens.append(
                    part if isinstance(part, t.ForAll) else without_derivatives(part, self.field.stand_in)
                )
                for over in self.ranges:
                    self._specialise(part, over)

    def _instantiate(self, over: t.Over) -> None:
        """Take note of an index that stands for any value in its range."""
        self.ranges.append(over)
        for given in list(self.givens):
            self._specialise(given, over)

    def _specialise(self, given: Term, over: t.Over) -> None:
        if isinstance(given, t.ForAll) and given.over.where is None and given.over.symbol.domain == "integer":
            limits = ((given.over.low, over.low), (given.over.high, over.high))
            if over.symbol.domain == "integer" and all(a is None or (b and same_size(a, b)) for a, b in limits):
                self._add(substitute(given.body, {given.over.symbol: t.Var(over.symbol)}))

    def run(self) -> Proof | None:
        self._substitute_givens()
        seen: list[object] = []
        for longest in _OVERLAP_LENGTHS:
            self.completion.retry()
            self.completion.complete(longest)
            state = (list(self.algebra.rules), len(self.field.facts), len(self.lower.inverses.found), len(self.givens))
            if state in seen:
                continue
            seen.append(state)
            self._assume_all()
            with suppress(Premature):
                if proof := self._decide(hard=len(seen) > 1):
                    return proof
            self._link_determinants()
        return self._decide(hard=True) or self._cleared()

    def doubtful_pivot(self) -> Term | None:
        """A coefficient in plain symbols that kept a relation from becoming a rule, since it might be zero."""
        for zero in self.completion.waiting:
            for factor, _ in zero.terms[zero.lead].numerator.factors()[1]:
                plain = all(isinstance(self.field.atoms[place].key, t.Var) for place in factor.atoms)
                if plain and not self.field.indices_in(factor) and not self.field.nonzero(factor, ask=False):
                    return self.field.term(factor)
        return None

    def _substitute_givens(self) -> None:
        """A given that says what an array is acts as a definition."""
        defined: dict[Symbol, None] = {}
        for given in self.givens:
            if isinstance(given, t.Rel) and given.operator == "=" and shape_of(given.left) == shape_of(given.right):
                for name, value in ((given.left, given.right), (given.right, given.left)):
                    if not (isinstance(name, t.Var) and shape_of(name)) or name.indices or name.symbol in defined:
                        continue
                    if name.symbol not in self._reach(value):
                        self.lower.values[name] = value
                        defined[name.symbol] = None
                        break

    def _reach(self, term: Term) -> set[Symbol]:
        found = set(free_symbols(term))
        return found.union(*(self._reach(self.lower.values[t.Var(s)]) for s in found if t.Var(s) in self.lower.values))

    def _assume_all(self) -> None:
        for given in self.givens:
            self.lower.forget()
            with suppress(Premature):
                self._assume(given)
            self.completion.orient()
        for matrix, strict in list(self.lower.definiteness.assumed.items()):
            if strict:
                self.lower.inverses.invert(self.algebra.reduce(matrix))
        self.completion.orient()
        self.lower.forget()

    def _difference(self, left: Term, right: Term) -> Poly:
        return self.lower(t.Add((left, t.Neg(right))))

    def _assume(self, given: Term) -> None:
        lower, field = self.lower, self.field
        if any(isinstance(part, t.Const) and part.name == "infinity" for part in children(given)):
            return
        match given:
            case t.Definite(matrix, strict):
                lower.definiteness.assume(lower(matrix), strict)
            case t.Rel("=", t.Apply("rank", (matrix,)), rank):
                poly, transposed = lower(matrix), lower(t.Transpose(matrix))
                for a, b in ((transposed, poly), (poly, transposed)):
                    if same_size(a.rows, rank):
                        lower.inverses.invert(self.algebra.product(a, b))
            case t.Rel("=", left, right):
                self._assume_equal(self._difference(left, right))
            case t.Rel("!=", left, right):
                zero = self._difference(left, right)
                if zero.is_scalar:
                    field.assume_nonzero(zero.value)
                elif (is_column(left) or is_column(right)) and zero not in lower.definiteness.nonzero:
                    lower.definiteness.nonzero.append(zero)
            case t.Rel(">" | ">=" | "<" | "<=" as operator, left, right) if not shape_of(left) and not shape_of(right):
                gap = self._difference(left, right).value
                field.assume_positive(gap if ">" in operator else -gap, "=" not in operator)

    def _assume_equal(self, zero: Poly) -> None:
        algebra, lower = self.algebra, self.lower
        if zero.is_scalar:
            self.field.assume_zero(zero.value)
            # A norm is a root, and it is its square that the algebra meets.
            for place in zero.value.atoms:
                atom = self.field.atoms[place]
                rest = generator(place) - zero.value
                if isinstance(atom.term, t.Apply) and atom.term.function == "sqrt" and place not in rest.atoms:
                    assert atom.radicand is not None
                    self.field.assume_zero(atom.radicand - rest * rest)
            return
        algebra.relate(zero)
        partitions = lower.inverses.partitions
        if zero.rows in partitions or zero.columns in partitions:
            sizes = (partitions.get(size, (size,)) for size in (zero.rows, zero.columns))
            for row in structured.cells(algebra, zero, *sizes):
                algebra.relations += row
        if zero.rows == zero.columns and len(zero.terms) == 2:
            (a, one), (b, other) = zero.pieces()
            # If a product of square matrices is invertible, so is each: QᵀQ = I gives QQᵀ = I.
            for first, second in ((one.times(a), other.times(-b)), (other.times(-b), one.times(a))):
                if len(lower.inverses.squares(first.lead, zero.rows)) > 1 and lower.inverses.known(second):
                    lower.inverses.invert(first)
            if self._has_determinant():
                self.field.assume_zero(lower.determinant(one.times(a)) - lower.determinant(other.times(-b)))

    def _has_determinant(self) -> bool:
        return any(isinstance(part, t.Apply) and part.function == "det" for part in walk(self.claim))

    def _link_determinants(self) -> None:
        """A matrix is invertible exactly when its determinant is not zero."""
        lower, field = self.lower, self.field
        for place, atom in enumerate(list(field.atoms)):
            if isinstance(atom.key, DeterminantOf) and field.nonzero(generator(place), ask=False):
                lower.inverses.invert(self.algebra.reduce(atom.key.matrix))
        for matrix in list(lower.inverses.found) if self._has_determinant() else ():
            field.assume_nonzero(lower.determinant(self.algebra.reduce(matrix)))

    def _decide(self, hard: bool) -> Proof | None:
        """With `hard`, the scalar prover is asked about what remains."""
        lower = self.lower
        match self.claim:
            case t.Rel("=", left, right):
                rest = self._difference(left, right)
                self.completion.orient()
                return self._vanishes(rest, hard)
            case t.Definite(matrix, strict):
                return Proof("as a sum of squares") if lower.definiteness.holds(lower(matrix), strict) else None
            case t.Rel("!=", left, right) if dimensions(left) == dimensions(right) == (t.ONE, t.ONE):
                return Proof(_METHOD) if self.field.nonzero(self._difference(left, right).value) else None
            case t.Rel(">" | ">=" | "<" | "<=" as operator, left, right) if not shape_of(left) and not shape_of(right):
                gap = self._difference(left, right).value
                self._sign_traces()
                holds = lower.definiteness.positive(gap if ">" in operator else -gap, "=" not in operator)
                return Proof("as a sum of squares") if holds else None
        raise GiveUp

    def _sign_traces(self) -> None:
        for place, atom in enumerate(list(self.field.atoms)):
            for strict in (False, True) if isinstance(atom.key, Trace) else ():
                if self.lower.definiteness.is_square(generator(place), strict):
                    self.field.assume_positive(generator(place), strict)

    def _vanishes(self, rest: Poly, hard: bool) -> Proof | None:
        algebra, partitions = self.algebra, self.lower.inverses.partitions
        pieces = [algebra.reduce(rest)]
        if pieces[0] and (rest.rows in partitions or rest.columns in partitions):
            sizes = (partitions.get(size, (size,)) for size in (rest.rows, rest.columns))
            pieces = [cell for row in structured.cells(algebra, rest, *sizes) for cell in row]
        coefficients = list(dict.fromkeys(c.numerator for piece in pieces for c in piece.terms.values()))
        if coefficients and (not hard or any(c.number for c in coefficients)):
            return None
        if coefficients:
            self._sign_traces()
        proofs = []
        for coefficient in coefficients:
            if (proof := self.field.ask(t.Rel("=", self.field.term(coefficient), t.ZERO))) is None:
                return None
            proofs.append(proof)
        return _together(proofs)

    def _cleared(self) -> Proof | None:
        """R = 0 follows from MR = 0 or RM = 0 for an invertible M, which may cancel what the rules cannot."""
        if not (isinstance(self.claim, t.Rel) and self.claim.operator == "="):
            return None
        rest = self._difference(self.claim.left, self.claim.right)
        for matrix in list(self.lower.inverses.found):
            for left, right in ((matrix, rest), (rest, matrix)):
                if left.columns == right.rows and (proof := self._vanishes(self.algebra.product(left, right), True)):
                    return proof
        return None
