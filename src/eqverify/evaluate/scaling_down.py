"""Small copies of a problem whose declared sizes are too large to compute with, and what they say of the original.

A claim about a 60000 × 784 matrix is nearly always a claim about every m × n matrix. But not always: 1ᵀ1 = 28² and
‖x‖₁ ≤ 28‖x‖₂ need n = 784, and det(−A) = det A needs an even n. So a copy counts only for one of two reasons:

- its counterexample, padded with zeros, is one at the declared sizes (`_survives_padding`); or
- the claim is an identity with no number in it that could tell one size from another (`_is_blind_to_size`). Then the
  copies keep the sizes' order, parity and simple relations, and all of them must agree.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement
from math import prod
from typing import Any

from ..core import terms as t
from ..core.problem import Agreement, Evidence, Problem, Refutation
from ..core.shapes import shape_of
from ..core.terms import Node, Symbol, Term
from ..core.tree import bare, children, free_symbols, opened, unknowns, walk

Sizes = Mapping[int, int]
"""The small size that stands for each declared one."""

_FEW_ENTRIES = 40
"""An array of no more than this is computed as it is declared."""
_TINY = 4
"""Up to this a number is part of a formula, as in x² and ¼, and is not taken for a size."""
_MOST_SIZES = 5
_SPREAD = 16
_COUNTING = ("rank", "floor", "ceil", "mod", "factorial", "binom")
_ZERO_AT_ZERO = ("abs", "relu", "tanh", "sin", "sign", "norm", "pnorm", "spectral", "trace", "diag", "diagonal")


def at_small_sizes(
    problem: Problem, repair: Problem | None, search: Callable[[Problem, Problem | None], Evidence]
) -> Evidence | None:
    """What small copies show of the problem. None if it is small already, or if they do not speak for it."""
    declared = _declared_sizes(problem)
    if not declared:
        return None
    least = 1 + max((size for size in _dimensions(problem) if size <= _TINY), default=1)
    first = _scaled_down(declared, least)
    second = first and _scaled_down(declared, min(first.values()) + 1)
    if not first or not second:
        return None

    def tried(sizes: Sizes, everywhere: bool) -> Evidence:
        found = search(_resized(problem, sizes, everywhere), repair and _resized(repair, sizes, everywhere))
        return _labelled(found, sizes)

    if _is_blind_to_size(problem, declared):
        # The 60000 of 1/60000 may be the size, or only a number. The claim is false only if it is false both ways.
        ways = {_resized(problem, first, everywhere): everywhere for everywhere in (False, True)}.values()
        found = []
        for everywhere in ways:
            small, larger = tried(first, everywhere), tried(second, everywhere)
            if isinstance(small, Agreement) and isinstance(larger, Agreement):
                sizes = (*(small.sizes or ()), *(larger.sizes or ()))
                return replace(larger, points=small.points + larger.points, sizes=(min(sizes), max(sizes)))
            found += [small, larger]
        if all(isinstance(one, Refutation) for one in found):
            return found[-2]
    if _survives_padding(problem) and isinstance(padded := tried(first, False), Refutation):
        return padded
    return None


def _labelled(found: Evidence, sizes: Sizes) -> Evidence:
    if isinstance(found, Refutation):
        rows = ((rf"\text{{the size in place of }} {size}", str(small)) for size, small in sizes.items())
        return replace(found, values=(*rows, *found.values))
    if isinstance(found, Agreement):
        tried = (*sizes.values(), *(found.sizes or ()))
        return replace(found, sizes=(min(tried), max(tried)))
    return found


def _whole(part: object) -> int:
    return int(part.value) if isinstance(part, t.Num) and part.value.denominator == 1 else 0


def _fixed_sizes(problem: Problem) -> dict[Term, Term]:
    """The number that a given such as m = 60000 sets a size to."""
    pairs = ((bare(one.left), one.right) for one in problem.givens if isinstance(one, t.Rel) and one.operator == "=")
    return {size: value for size, value in pairs if isinstance(size, t.Var) and size.symbol.domain == "size"}


def most_entries(problem: Problem) -> int:
    """How many entries its largest unknown has, counting a general size as 1."""
    fixed = _fixed_sizes(problem)

    def entries(symbol: Symbol) -> int:
        axes = (*symbol.shape, *(over.high for over in symbol.family if over.high))
        return prod(_whole(fixed.get(axis, axis)) or 1 for axis in axes)

    return max(map(entries, unknowns(problem.claim, *problem.givens)), default=0)


def _declared_sizes(problem: Problem) -> tuple[int, ...]:
    """In rising order; none unless some unknown has many entries."""
    if most_entries(problem) <= _FEW_ENTRIES:
        return ()
    # A matrix that is written out has a size that no number states.
    matrices = (part for part in walk(problem.claim, *problem.givens) if isinstance(part, t.Matrix))
    if any(_whole(size) > _TINY for matrix in matrices for size in shape_of(matrix)):
        return ()
    return tuple(sorted(size for size in _dimensions(problem) if size > _TINY))


def _dimensions(problem: Problem) -> set[int]:
    """The numbers in shapes, in indices and in the limits of sums."""
    found: set[int] = set()

    def note(number: t.Num) -> Term:
        found.add(_whole(number))
        return number

    _with_numbers(problem, note, everywhere=False)
    return found


def _with_numbers(problem: Problem, change: Callable[[t.Num], Term], everywhere: bool) -> Problem:
    """The problem with each number changed that is a dimension, or `everywhere`."""
    done: dict[tuple[Node, bool], Node] = {}
    settings = {t.Rel("=", size, value) for size, value in _fixed_sizes(problem).items()}

    def visit(part: Any, inside: bool) -> Any:
        if isinstance(part, tuple):
            return tuple(visit(one, inside) for one in part)
        if isinstance(part, t.Num):
            return change(part) if inside else part
        if not isinstance(part, Node):
            return part
        if (part, inside) not in done:
            within = inside or isinstance(part, Symbol | t.Over | t.Filled) or part in settings
            fields = zip(part.__match_args__, part.parts(), strict=True)
            done[part, inside] = type(part)(*(visit(value, within or name == "indices") for name, value in fields))
        return done[part, inside]

    return Problem(visit(problem.claim, everywhere), visit(problem.givens, everywhere))


def _resized(problem: Problem, sizes: Sizes, everywhere: bool) -> Problem:
    def scaled(number: t.Num) -> Term:
        found = _size_in(number.value, sizes)
        return t.number(number.value * Fraction(sizes[found[0]], found[0]) ** found[1]) if found else number

    return _with_numbers(problem, scaled, everywhere)


def _is_tiny(value: Fraction) -> bool:
    return max(abs(value.numerator), value.denominator) <= _TINY


def _size_in(value: Fraction, sizes: Collection[int]) -> tuple[int, int] | None:
    """The one size, and its power, of which this number is a tiny multiple: 0.004 is 2/500."""
    if value in sizes:
        return int(value), 1
    found = [(size, power) for size in sizes for power in (1, -1) if _is_tiny(value / Fraction(size) ** power)]
    return found[0] if len(found) == 1 and not _is_tiny(value) else None


def _relations(sizes: Sequence[int]) -> Iterator[tuple[object, ...]]:
    """What a formula with tiny numbers could use of these sizes, which are named by their places."""
    yield from (("parity", place, size % 2) for place, size in enumerate(sizes))
    for (i, a), (j, b) in combinations_with_replacement(enumerate(sizes), 2):
        if b - a <= _TINY:
            yield "offset", i, j, b - a
        if b % a == 0 and b // a <= _TINY:
            yield "multiple", i, j, b // a
        yield from (("sum", i, j, k) for k, c in enumerate(sizes) if c == a + b)
        yield from (("product", i, j, k) for k, c in enumerate(sizes) if c == a * b)


@lru_cache(maxsize=64)
def _scaled_down(declared: tuple[int, ...], least: int) -> Sizes | None:
    """The smallest sizes, from `least` up, that have the order and the relations of the declared ones."""
    if len(declared) > _MOST_SIZES:
        return None
    wanted = set(_relations(declared))
    ranges = (range(least + size % 2 - least % 2, least + _SPREAD, 2) for size in declared)
    found: list[tuple[int, ...]] = [()]
    for count, choices in enumerate(ranges, 1):
        needed = wanted & set(_relations(declared[:count]))
        longer = ((*row, size) for row in found for size in choices if size >= least and row[-1:] < (size,))
        found = [row for row in longer if needed <= set(_relations(row))]
    return dict(zip(declared, min(found, key=sum), strict=True)) if found else None


def _is_blind_to_size(problem: Problem, declared: Sequence[int]) -> bool:
    relation = opened(bare(problem.claim))[1]
    if not isinstance(relation, t.Rel) or relation.operator != "=":
        return False
    for part in walk(problem.claim, *problem.givens):
        if isinstance(part, t.Num):
            if not _is_tiny(part.value) and not _size_in(part.value, declared):
                return False
        elif isinstance(part, t.Apply) and part.function in _COUNTING:
            return False
        elif isinstance(part, t.Pow | t.Mul | t.Add):
            numbers = [one for one in children(part) if _is_arithmetic(one) and _whole(one) not in declared]
            if len(numbers) > 1:
                return False  # 4³ is a large number too
    return True


def _is_arithmetic(term: Term) -> bool:
    return not shape_of(term) and not free_symbols(term) and not any(isinstance(one, t.Const) for one in walk(term))


def _survives_padding(problem: Problem) -> bool:
    """Whether rows and columns of zeros change neither side, but for adding zeros to it."""
    claim = bare(problem.claim)
    if not isinstance(claim, t.Rel) or claim.operator == "!=":
        return False
    if any(symbol.shape or symbol.family or symbol.domain == "size" for symbol in unknowns(*problem.givens)):
        return False
    if any(map(shape_of, walk(*problem.givens))):
        return False
    sides = [side.body if isinstance(side := bare(one), t.Derivative) else side for one in (claim.left, claim.right)]
    return shape_of(claim.left) == shape_of(claim.right) and all(map(_keeps_zeros, walk(*sides)))


def _keeps_zeros(part: Term) -> bool:
    match part:
        case t.Var(_, indices):
            return not indices
        case t.Num() | t.Const() | t.Named() | t.Neg() | t.Transpose() | t.MatMul() | t.Mul() | t.Filled("zeros"):
            return True
        case t.Add(terms):
            return len(set(map(shape_of, terms))) == 1
        case t.Div(_, denominator):
            return not shape_of(denominator)
        case t.Pow(base, exponent):
            return not shape_of(part) or (bool(shape_of(base)) and _whole(exponent) > 0)
        case t.Apply(function, arguments):
            return function in _ZERO_AT_ZERO or not any(map(shape_of, arguments))
    return False
