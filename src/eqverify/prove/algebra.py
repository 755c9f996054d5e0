"""Laurent polynomials over the rationals, in atoms that stand for everything that is not polynomial.

Every atom is a function that is defined everywhere, so no rewriting can leave a domain. The one exception is division:
a negative exponent, or an `inverse` atom, promises that the divisor is not zero at any point under consideration.
Where that is not known, the total `reciprocal` stands in.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import lcm
from operator import itemgetter
from typing import Any, Literal, TypeAlias

from flint import fmpq

from .. import work
from ..memory import kept

Kind = Literal[
    "index",  # a variable that ranges over args = (low, high); head = (number, is whole, has low, has high)
    "entry",  # a member or entry of the unknown `head`, at the indices `args`
    "call",  # an unknown function's value, or that of one of its partial derivatives
    "opaque",  # a term that is not understood, as a function of `args`
    "pi",
    "imaginary",
    "inverse",  # 1/P for an irreducible P that is not zero
    "reciprocal",  # 1/P, and 0 where P is 0
    "sign",
    "zero",  # 1 where P is 0, else 0
    "base",  # |P|, only ever raised to a power strictly between 0 and 1
    "exp",  # of a monomial; any rational exponent
    "log",  # log |P|, and 0 where P is 0
    "power",  # a power of a base whose sign is unknown
    "parity",  # (−1) to a whole monomial
    "sin",
    "cos",
    "function",  # the standard function `head`
    "sum",
    "product",
    "max",
    "argmax",  # binds i and j in sign(f(i) − f(j)), which is all that it depends on
    "table",  # an array, as the argument of a function
    "matrix",  # an entry of the inverse of a table
    "det",
    "mean",
]
Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple["Atom", Exponent], ...]
Scalar: TypeAlias = int | fmpq


class GiveUp(Exception):
    """This line of attack fails: the budget is spent, or a term has no normal form."""


class Atom(int):
    """An interned atom. It is an integer so that hashing and sorting cost nothing, and those integers are ordered
    first by structure, then by age: an atom follows its parts, and renaming indices hardly disturbs the order."""

    kind: Kind
    head: Any
    args: tuple[Poly, ...]
    bound: tuple[Atom, ...]
    skeleton: int
    """The same for atoms that differ only in their indices and coefficients."""
    inside: frozenset[Atom]
    """This atom and all those in its arguments, at any depth."""
    indices: frozenset[Atom]
    """The free index atoms."""
    whole: bool
    """Its value is an integer."""
    poly: Poly

    @kept
    def anchors(self) -> dict[Poly, list[tuple[Atom, fmpq, Poly]]]:
        """Of an index: where it stands in each pattern that has been matched."""
        return {}

    @property
    def low(self) -> Poly | None:
        return self.args[0] if self.head[2] else None

    @property
    def high(self) -> Poly | None:
        return self.args[1] if self.head[3] else None

    def __repr__(self) -> str:
        if self.kind == "index":
            return f"#{self.head[0]}"
        name = self.kind if self.head is None else repr(self.head)
        limits = "".join(f"[{index!r}={index.low}..{index.high}]" for index in self.bound)
        return name + limits + (f"({', '.join(map(repr, self.args))})" if self.args else "")


def rational(value: Exponent) -> fmpq:
    return fmpq(value.numerator, value.denominator)


class _Ratio(Fraction):
    """A fraction that remembers its hash, which is slow to compute and needed whenever a monomial is looked up."""

    known: int

    def __hash__(self) -> int:  # type: ignore[override]
        return self.known


@lru_cache(maxsize=256)
def _ratio(numerator: int, denominator: int) -> Exponent:
    if denominator == 1:
        return numerator
    value = _Ratio(numerator, denominator)
    value.known = hash(Fraction(numerator, denominator))
    return value


def exponent(value: fmpq | Exponent) -> Exponent:
    return value if type(value) is int else _ratio(int(value.numerator), int(value.denominator))


def times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    if left[-1][0] < right[0][0]:
        return left + right
    powers = dict(left)
    for atom, power in right:
        total = powers.get(atom, 0) + power
        if not total:
            del powers[atom]
        else:
            powers[atom] = total if type(total) is int else exponent(total)
    return tuple(sorted(powers.items()))


def raised(monomial: Monomial, power: Exponent) -> Monomial:
    return tuple([(atom, exponent(old * power)) for atom, old in monomial if power])


def over(left: Monomial, right: Monomial) -> Monomial:
    return times(left, raised(right, -1))


def partition(monomial: Monomial, chosen: Callable[[Atom], object]) -> tuple[Monomial, Monomial]:
    """The factors whose atoms are chosen, and the others."""
    first: list[tuple[Atom, Exponent]] = []
    second: list[tuple[Atom, Exponent]] = []
    for factor in monomial:
        (first if chosen(factor[0]) else second).append(factor)
    return tuple(first), tuple(second)


_NOUGHT, _UNIT = fmpq(0), fmpq(1)
_BACKWARDS = itemgetter(slice(None, None, -1))
_STEP = 30
"""In units of work."""
_MOST_PRODUCTS = 100_000
_MOST_BITS = 100_000
_HIGHEST_POWER = 64


class Poly:
    """Immutable. Its arithmetic knows no relation among atoms: `Context.reduce` applies those."""

    __slots__ = ("_atoms", "_hash", "_indices", "_inside", "_integers", "terms")
    _atoms: list[Atom] | None
    _hash: int | None
    _inside: frozenset[Atom] | None
    _indices: frozenset[Atom] | None
    _integers: list[tuple[Monomial, int]] | None

    def __init__(self, terms: dict[Monomial, fmpq]) -> None:
        self.terms = terms
        self._atoms = self._hash = self._inside = self._indices = self._integers = None

    def __hash__(self) -> int:
        if self._hash is None:
            # Other coefficients are dear to hash, and seldom all that tells two polynomials apart.
            offset = self.terms.get(())
            self._hash = hash(frozenset(self.terms)) + (0 if offset is None else hash(int(offset.p)))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.terms == other.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __iter__(self) -> Iterator[tuple[Monomial, fmpq]]:
        return iter(self.terms.items())

    def __add__(self, other: Poly | Scalar) -> Poly:
        return add((self, other if isinstance(other, Poly) else constant(other)))

    def __neg__(self) -> Poly:
        return Poly({monomial: -factor for monomial, factor in self.terms.items()})

    def __sub__(self, other: Poly | Scalar) -> Poly:
        terms = self.terms.copy()
        for monomial, factor in (other if isinstance(other, Poly) else constant(other)).terms.items():
            if monomial not in terms:
                terms[monomial] = -factor
            elif rest := terms[monomial] - factor:
                terms[monomial] = rest
            else:
                del terms[monomial]
        return Poly(terms)

    def __rsub__(self, other: Scalar) -> Poly:
        return -self + other

    def __mul__(self, other: Poly | Scalar) -> Poly:
        if not isinstance(other, Poly):
            return Poly({monomial: factor * other for monomial, factor in self.terms.items()} if other else {})
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if len(self.terms) * len(other.terms) > _MOST_PRODUCTS:
            raise GiveUp("a product is too large")
        if len(other.terms) == 1:  # distinct monomials stay distinct, so nothing is collected
            ((right, b),) = other.terms.items()
            if b is _UNIT:
                return Poly({times(left, right): a for left, a in self.terms.items()})
            return Poly({times(left, right): a * b for left, a in self.terms.items()})
        terms: dict[Monomial, fmpq] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = times(left, right)
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return Poly({monomial: factor for monomial, factor in terms.items() if factor})

    def __pow__(self, power: int) -> Poly:
        """A negative power is for a single term only."""
        if not self.can_raise(power):
            raise GiveUp("a power is too large")
        if len(self.terms) == 1:
            ((monomial, factor),) = self
            return term(raised(monomial, power), factor ** (power % 2 if abs(factor) == 1 else power))
        return product([self] * power) if self.terms or not power else ZERO

    def can_raise(self, power: int) -> bool:
        """Is the result small enough to write out?"""
        if len(self.terms) > 1:
            return 0 <= power <= _HIGHEST_POWER
        return all(abs(power) * (factor.height_bits() - 1) <= _MOST_BITS for factor in self.terms.values())

    def __repr__(self) -> str:
        def show(monomial: Monomial, factor: fmpq) -> str:
            powers = [repr(atom) + (f"^{power}" if power != 1 else "") for atom, power in monomial]
            return "·".join(powers if powers and factor == 1 else [str(factor), *powers])

        return " + ".join(show(*item) for item in self.key) or "0"

    @property
    def key(self) -> list[tuple[Monomial, fmpq]]:
        return sorted(self.terms.items())

    @property
    def offset(self) -> fmpq:
        """The constant term."""
        return self.terms.get((), _NOUGHT)

    @property
    def number(self) -> fmpq | None:
        """The value, if this is a constant."""
        terms = self.terms
        return terms.get((), _NOUGHT) if len(terms) == (() in terms) else None

    @property
    def integer(self) -> int | None:
        value = self.number
        return int(value.p) if value is not None and value.q == 1 else None

    @property
    def atom(self) -> Atom | None:
        """The atom, if this is nothing else."""
        if len(self.terms) == 1:
            for monomial, factor in self.terms.items():
                if len(monomial) == 1 and monomial[0][1] == 1 and (factor is _UNIT or factor == _UNIT):
                    return monomial[0][0]
        return None

    @property
    def atoms(self) -> list[Atom]:
        """Those at the top level, in order."""
        if self._atoms is None:
            self._atoms = sorted({atom for monomial in self.terms for atom, _ in monomial})
        return self._atoms.copy()

    @property
    def inside(self) -> frozenset[Atom]:
        if self._inside is None:
            self._inside = frozenset().union(*[atom.inside for monomial in self.terms for atom, _ in monomial])
        return self._inside

    @property
    def indices(self) -> frozenset[Atom]:
        if self._indices is None:
            self._indices = frozenset().union(*[atom.indices for monomial in self.terms for atom, _ in monomial])
        return self._indices

    @property
    def in_integers(self) -> list[tuple[Monomial, int]]:
        """The terms of a positive multiple that has whole coefficients."""
        if self._integers is None:
            scale = lcm(*[int(factor.q) for factor in self.terms.values()])
            self._integers = [(monomial, int((factor * scale).p)) for monomial, factor in self.terms.items()]
        return self._integers

    @property
    def whole(self) -> bool:
        """Evidently an integer."""
        return all(factor.q == 1 and is_whole(monomial) for monomial, factor in self.terms.items())

    @property
    def leading(self) -> Monomial:
        """In the lexicographic order."""
        return max(self.terms, key=_BACKWARDS)

    def has(self, kind: Kind) -> bool:
        return kind in [atom.kind for atom in self.inside]

    def by_power(self, atom: Atom) -> dict[Exponent, Poly]:
        """The coefficients of the powers of a top-level atom."""
        groups: dict[Exponent, dict[Monomial, fmpq]] = {}
        for monomial, factor in self.terms.items():
            for place, (other, power) in enumerate(monomial):
                if other is atom:
                    groups.setdefault(power, {})[monomial[:place] + monomial[place + 1 :]] = factor
                    break
            else:
                groups.setdefault(0, {})[monomial] = factor
        return {power: Poly(terms) for power, terms in groups.items()}

    def by_part(self, chosen: Callable[[Atom], object]) -> dict[Monomial, Poly]:
        """The coefficients of the monomials in the chosen atoms."""
        groups: dict[Monomial, dict[Monomial, fmpq]] = {}
        for monomial, factor in self.terms.items():
            part, rest = partition(monomial, chosen)
            groups.setdefault(part, {})[rest] = factor
        return {part: Poly(terms) for part, terms in groups.items()}

    def linear_in(self, atom: Atom) -> tuple[Poly, Poly] | None:
        """(a, b) such that this is a·atom + b, and the atom is nowhere inside a or b."""
        powers = self.by_power(atom)
        slope, rest = powers.pop(1, None), powers.pop(0, ZERO)
        if slope is None or powers:
            return None
        if atom.kind == "index":
            return None if atom in slope.indices or atom in rest.indices else (slope, rest)
        return None if atom in slope.inside or atom in rest.inside else (slope, rest)


def is_whole(monomial: Monomial) -> bool:
    return all(atom.whole and power > 0 for atom, power in monomial)


def term(monomial: Monomial, factor: Scalar = _UNIT) -> Poly:
    if factor is _UNIT and len(monomial) == 1 and monomial[0][1] == 1:
        return monomial[0][0].poly  # with all that has been worked out about it
    return Poly({monomial: factor if type(factor) is fmpq else fmpq(factor)} if factor else {})


def constant(value: Scalar) -> Poly:
    return _whole_number(value) if type(value) is int else term((), value)


@lru_cache(maxsize=64)
def _whole_number(value: int) -> Poly:
    return term((), _UNIT if value == 1 else value)


def add(parts: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, fmpq] = {}
    for part in parts:
        if not terms:
            terms = part.terms.copy()
            continue
        for monomial, factor in part.terms.items():
            if monomial not in terms:
                terms[monomial] = factor
            elif total := terms[monomial] + factor:
                terms[monomial] = total
            else:
                del terms[monomial]
    return Poly(terms)


def product(parts: Iterable[Poly]) -> Poly:
    result = ONE
    for part in parts:
        result = result * part
    return result


HALF = fmpq(1, 2)
ZERO, ONE = constant(0), constant(1)


class Table:
    """The atoms of one proof, and its budget of steps."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.longest = 40
        """The most terms of a sum or a product that are written out."""
        self.atoms: dict[Hashable, Atom] = {}
        self.skeletons: dict[Hashable, int] = {"index": 1}
        self.factored: dict[Poly, tuple[fmpq, list[tuple[Poly, int]]]] = {}
        self.bounded: dict[Hashable, int] = {}
        """What linear reasoning has found, by question and premises."""
        self.rows: dict[Hashable, Any] = {}
        """The inequalities that it was given, which are the same in every context."""
        self.angles: dict[Monomial, int] = {}
        """For each monomial under a sine or cosine, the denominator of the angle that the others are multiples of."""
        self.tops: dict[Poly, fmpq] = {}
        """For an upper limit without its constant term, the constant that sums are brought to, if not 0."""
        self.independent: list[tuple[Hashable, ...]] = []
        """Groups of random symbols that are mutually independent."""
        self.has_laws = False
        """Some random symbol has a stated law."""
        self.variables: Any = None
        """What is known of the variables of unknown distributions: see `marginals.Variables`."""
        self.serial = 0

    def spend(self, steps: int = 1) -> None:
        work.spend(_STEP * steps)
        self.budget -= steps
        if self.budget < 0:
            raise GiveUp("out of steps")

    def fresh(self) -> int:
        self.serial += 1
        return self.serial

    def rank(self, structure: Hashable) -> int:
        return self.skeletons.setdefault(structure, len(self.skeletons) + 1)

    def atom(
        self,
        kind: Kind,
        head: Any = None,
        args: tuple[Poly, ...] = (),
        bound: tuple[Atom, ...] = (),
        whole: bool = False,
    ) -> Atom:
        key = (kind, head, args, bound)
        atom = self.atoms.get(key)
        if atom is not None:
            return atom
        self.spend()
        outline = [frozenset([part.skeleton for monomial in arg.terms for part, _ in monomial]) for arg in args]
        skeleton = self.rank(kind if kind == "index" else (kind, head, *outline))
        atom = self.atoms[key] = Atom((skeleton << 24) + len(self.atoms))
        atom.kind, atom.head, atom.args, atom.bound = kind, head, args, bound
        atom.skeleton, atom.whole = skeleton, whole
        atom.inside = frozenset([atom]).union(*[arg.inside for arg in args], *[index.inside for index in bound])
        own = [atom] if kind == "index" else []
        atom.indices = frozenset(own).union(*[arg.indices for arg in args], *[i.indices for i in bound]) - set(bound)
        atom.poly = poly = Poly({((atom, 1),): _UNIT})
        poly._atoms, poly._inside, poly._indices = [atom], atom.inside, atom.indices
        return atom

    def index(self, number: int, low: Poly | None, high: Poly | None, whole: bool = True) -> Atom:
        head = (number, whole, low is not None, high is not None)
        return self.atom("index", head, (low or ZERO, high or ZERO), whole=whole)

    def new_index(self, low: Poly | None, high: Poly | None, taken: Iterable[Atom], whole: bool = True) -> Atom:
        """The first index whose number is not taken. Always choosing the first lets equal work be recognised."""
        numbers = {index.head[0] for index in (*taken, *(low or ZERO).indices, *(high or ZERO).indices)}
        return self.index(min(set(range(len(numbers) + 1)) - numbers), low, high, whole)
