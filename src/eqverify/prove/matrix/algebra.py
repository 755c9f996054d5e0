"""Polynomials in letters that do not commute, kept in normal form under rewrite rules.

A letter is an array, and a word is a product of letters; the empty word is the identity. Where a word passes twice
through size 1, the stretch between is a scalar such as xᵀAy, and moves into the coefficient.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property

from ...core import terms as t
from ...core.terms import Symbol, Term
from ...record import record
from ..algebra import GiveUp
from ..scalars import ONE, ZERO, Field, Scalar, constant

Word = tuple[int, ...]
Terms = dict[Word, Scalar]

_MOST_STEPS = 40_000
_LONGEST_WORD = 40
_LARGEST_ORBIT = 120


@record(eq=False)
class Poly:
    rows: Term
    columns: Term
    terms: Terms

    @cached_property
    def _key(self) -> Hashable:
        return self.rows, self.columns, frozenset(self.terms.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly) -> Poly:
        if (self.rows, self.columns) != (other.rows, other.columns):
            raise GiveUp
        return Poly(self.rows, self.columns, collect([*self.terms.items(), *other.terms.items()]))

    def __sub__(self, other: Poly) -> Poly:
        return self + other.times(-ONE)

    def times(self, factor: Scalar) -> Poly:
        return Poly(self.rows, self.columns, {word: c * factor for word, c in self.terms.items()} if factor else {})

    def pieces(self) -> Iterator[tuple[Scalar, Poly]]:
        """Each coefficient, with its word as a polynomial."""
        for word, c in self.terms.items():
            yield c, Poly(self.rows, self.columns, {word: ONE})

    @property
    def is_scalar(self) -> bool:
        return self.rows == t.ONE and self.columns == t.ONE

    @property
    def value(self) -> Scalar:
        """Of a one by one array."""
        if not self.is_scalar:
            raise GiveUp
        return self.terms.get((), ZERO)

    @property
    def lead(self) -> Word:
        return max(self.terms, key=order)


def collect(pairs: Iterable[tuple[Word, Scalar]]) -> Terms:
    total: Terms = {}
    for word, c in pairs:
        total[word] = total[word] + c if word in total else c
    return {word: c for word, c in total.items() if c}


def identity(size: Term) -> Poly:
    return Poly(size, size, {(): ONE})


def scalar(value: Scalar) -> Poly:
    return identity(t.ONE).times(value)


def _weight(word: Word) -> tuple[int, list[int]]:
    """The part of the order that neither rotation nor transposition changes."""
    return len(word), sorted([letter >> 1 for letter in word], reverse=True)


def order(word: Word) -> tuple[tuple[int, list[int]], Word]:
    """A well-order that multiplication preserves, so that rewriting to smaller words ends."""
    return _weight(word), word


@record
class Letter:
    """Letters come in pairs: an array has an even number, and its transpose the next."""

    meaning: Hashable
    rows: Term
    columns: Term
    indices: frozenset[Symbol]


class Algebra:
    """`fuse` multiplies two neighbours whose product has a simpler form, and `own_trace` knows a letter's trace."""

    def __init__(
        self,
        field: Field,
        fuse: Callable[[Algebra, int, int], Poly | None],
        own_trace: Callable[[Algebra, int], Scalar | None],
    ) -> None:
        self.field = field
        self.letters: list[Letter] = []
        self.flipped: list[int] = []
        self.rules: dict[Word, Poly] = {}
        self.relations: list[Poly] = []
        """Known to be zero, and not yet made into rules."""
        self._fuse, self._own_trace = fuse, own_trace
        self._numbers: dict[Hashable, int] = {}
        self._fused: dict[Word, Poly | None] = {}
        self._normal: dict[Word, Terms] = {}
        self._traces: dict[Word, Scalar] = {}
        self._lengths: list[int] = []
        self._steps = 0

    def known(self, meaning: Hashable) -> int | None:
        return self._numbers.get(meaning)

    def letter(
        self, meaning: Hashable, rows: Term, columns: Term, *parts: Poly | Term, bound: Symbol | None = None
    ) -> int:
        """The letter with this meaning. `parts` are all that its value depends on."""
        if meaning not in self._numbers:
            number = self._numbers[meaning] = len(self.letters)
            indices = self.indices_in(rows, columns, *parts) - {bound}
            self.letters += [Letter(meaning, rows, columns, indices), Letter(meaning, columns, rows, indices)]
            self.flipped += [number + 1, number]
        return self._numbers[meaning]

    def indices_in(self, *parts: Poly | Term) -> frozenset[Symbol]:
        found = self.field.indices_in(*(part for part in parts if isinstance(part, Term)))
        for part in parts if self.field.indices else ():
            if isinstance(part, Poly):
                found |= self.field.indices_in(part.rows, part.columns, *part.terms.values())
                found = found.union(*(self.letters[letter].indices for word in part.terms for letter in word))
        return found

    def forget(self) -> None:
        """Drop the normal forms found so far, since more is known now."""
        self._normal, self._traces, self._fused = {}, {}, {}
        self._lengths = sorted({len(lead) for lead in self.rules})

    def relate(self, zero: Poly) -> None:
        if zero:
            self.relations += [zero, self.transpose(zero)]

    def size(self, term: Term) -> Scalar:
        match term:
            case t.Num(number):
                return constant(number)
            case t.Neg(operand):
                return -self.size(operand)
            case t.Add(parts):
                return sum(map(self.size, parts), ZERO)
            case t.Mul((first, *rest)):
                return self.size(first) * (self.size(t.Mul(tuple(rest))) if rest else ONE)
        value = self.field.atom(term, self.field.indices_in(term), term)
        if isinstance(term, t.Var) and term.symbol.domain == "size":
            self.field.assume_positive(value)
        return value

    def word(self, *letters: int) -> Poly:
        return Poly(self.letters[letters[0]].rows, self.letters[letters[-1]].columns, self._normal_form(letters))

    def reduce(self, poly: Poly) -> Poly:
        return Poly(poly.rows, poly.columns, self._combine(poly.terms.items()))

    def product(self, left: Poly, *others: Poly) -> Poly:
        for right in others:
            if left.is_scalar or right.is_scalar:
                left = right.times(left.value) if left.is_scalar else left.times(right.value)
            elif left.columns != right.rows:
                raise GiveUp
            else:
                pairs = [(u + v, a * b) for u, a in left.terms.items() for v, b in right.terms.items()]
                left = Poly(left.rows, right.columns, self._combine(pairs))
        return left

    def flip(self, word: Word) -> Word:
        return tuple([self.flipped[letter] for letter in reversed(word)])

    def transpose(self, poly: Poly) -> Poly:
        return Poly(poly.columns, poly.rows, self._combine((self.flip(word), c) for word, c in poly.terms.items()))

    def cuts(self, word: Word, size: Term) -> list[int]:
        """The places, ends included, where the word passes through this size."""
        start = [0] if word and self.letters[word[0]].rows == size else []
        return start + [place + 1 for place, letter in enumerate(word) if self.letters[letter].columns == size]

    def _combine(self, pairs: Iterable[tuple[Word, Scalar]]) -> Terms:
        return collect([(new, c * d) for word, c in pairs for new, d in self._normal_form(word).items()])

    def _normal_form(self, word: Word) -> Terms:
        if word not in self._normal:
            self._steps += 1
            if self._steps > _MOST_STEPS or len(word) > _LONGEST_WORD:
                raise GiveUp
            cuts = self.cuts(word, t.ONE)
            if len(cuts) > 1:
                rest = word[: cuts[0]] + word[cuts[1] :]
                result = self._combine([(rest, self._trace(word[cuts[0] : cuts[1]]))])
            else:
                step = self._rewrite(word)
                result = {word: ONE} if step is None else self._combine(step)
            self._normal[word] = result
        return self._normal[word]

    def _rewrite(self, word: Word) -> list[tuple[Word, Scalar]] | None:
        """The result of one step, if any applies."""
        for start in range(len(word) - 1):
            pair = word[start : start + 2]
            if pair not in self._fused:
                self._fused[pair] = self._fuse(self, *pair)
            if (fused := self._fused[pair]) is not None:
                return [(word[:start] + new + word[start + 2 :], c) for new, c in fused.terms.items()]
        for length in self._lengths:
            for start in range(len(word) - length + 1):
                if (rule := self.rules.get(word[start : start + length])) is not None:
                    return [(word[:start] + new + word[start + length :], c) for new, c in rule.terms.items()]
        return None

    def trace(self, poly: Poly) -> Scalar:
        return self._traces_of(poly.terms.items(), poly.rows)

    def _traces_of(self, pairs: Iterable[tuple[Word, Scalar]], size: Term) -> Scalar:
        return sum((c * (self._trace(word) if word else self.size(size)) for word, c in pairs), ZERO)

    def _trace(self, word: Word) -> Scalar:
        if word not in self._traces:
            cuts = self.cuts(word, t.ONE)
            if cuts and cuts != [0, len(word)]:
                value = self._normal_form(word[cuts[0] :] + word[: cuts[0]]).get((), ZERO)
            else:
                own = self._own_trace(self, word[0]) if len(word) == 1 else None
                value = self._cyclic(word, rotate=not cuts) if own is None else own
            self._traces[word] = value
        return self._traces[word]

    def _cyclic(self, word: Word, rotate: bool) -> Scalar:
        """Search the words with the same trace, up to sign, for one that gets lighter. If none does, name the least."""
        signs, queue, weight = {word: ONE}, [word], _weight(word)
        for current in queue:
            self._steps += 1
            same = [(self.flip(current), ONE)] + ([(current[1:] + current[:1], ONE)] if rotate else [])
            if (step := self._rewrite(current)) is not None:
                if all(_weight(new) < weight for new, _ in step):
                    return signs[current] * self._traces_of(step, self.letters[current[0]].rows)
                if len(step) == 1 and step[0][1].number in (1, -1):
                    same += step
            for new, sign in same:
                if new not in signs and len(signs) < _LARGEST_ORBIT:
                    signs[new] = signs[current] * sign
                    queue.append(new)
                elif new in signs and signs[new] != signs[current] * sign:
                    return ZERO
        least = min(signs, key=order)
        indices = frozenset[Symbol]().union(*(self.letters[letter].indices for letter in least))
        return signs[least] * self.field.atom(Trace(least), indices)


@record
class Trace:
    """The key of an atom: a word's trace, or its value if it is one by one."""

    word: Word
