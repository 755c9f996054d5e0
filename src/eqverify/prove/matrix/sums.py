"""Sums over an index: whatever does not depend on it moves out, and what is left becomes a letter."""

from __future__ import annotations

from ...core import terms as t
from ...core.sizes import tidy_size
from ...core.terms import Symbol, Term
from ...record import record
from ..scalars import ONE, Scalar, constant, generator
from .algebra import Algebra, Poly, Trace, Word, identity, scalar
from .structured import Run, ones, run


@record
class Summed:
    index: Symbol
    body: Poly


def total(algebra: Algebra, index: Symbol, count: Term, body: Poly) -> Poly:
    """The sum of `body` over the `count` values of `index`."""
    field = algebra.field
    result = Poly(body.rows, body.columns, {})
    for coefficient, word in body.pieces():
        number, factors = (ONE / coefficient.denominator).factors()
        outside, inside = constant(number), ONE
        for factor, power in factors:
            if index in field.indices_in(factor):
                inside = inside * factor**power
            else:
                outside = outside * factor**power
        for number, powers in coefficient.monomials():
            fixed, moving = outside * constant(number), inside
            for place, power in powers.items():
                if index in field.atoms[place].indices:
                    moving = moving * generator(place) ** power
                else:
                    fixed = fixed * generator(place) ** power
            result += _monomial(algebra, index, count, moving, word).times(fixed)
    return result


def _moving(algebra: Algebra, index: Symbol, word: Word) -> list[int]:
    return [place for place, letter in enumerate(word) if index in algebra.letters[letter].indices]


def _monomial(algebra: Algebra, index: Symbol, count: Term, weight: Scalar, word: Poly) -> Poly:
    letters = word.lead
    loops = [
        (generator(place), key.word)
        for place in weight.numerator.atoms
        if isinstance(key := algebra.field.atoms[place].key, Trace)
    ]
    # Opening an inner product into the word lets its fixed vectors out: Σ (xᵢᵀw) xᵢ = (Σ xᵢxᵢᵀ) w.
    for atom, loop in loops:
        if not _moving(algebra, index, letters):
            if (opened := _opened(algebra, index, count, weight / atom, loop, loops)) is not None:
                return word.times(opened)
        elif (cuts := algebra.cuts(letters, t.ONE)) and algebra.cuts(loop, t.ONE):
            for turn in (loop, algebra.flip(loop)):
                joined = letters[: cuts[0]] + turn + letters[cuts[0] :]
                if _moving(algebra, index, joined)[-1] - _moving(algebra, index, joined)[0] == 1:
                    return _around(algebra, index, count, weight / atom, joined)
    if _moving(algebra, index, letters):
        return _around(algebra, index, count, weight, letters)
    return word.times(algebra.size(count) if weight == ONE else _summed(algebra, index, count, scalar(weight)).value)


def _opened(
    algebra: Algebra, index: Symbol, count: Term, weight: Scalar, loop: Word, loops: list[tuple[Scalar, Word]]
) -> Scalar | None:
    """Σ weight · tr(loop), as the trace of a fixed word times a sum, if the loop has a fixed stretch."""
    options: list[tuple[Scalar, Word]] = []
    for atom, other in loops:
        if algebra.cuts(loop, t.ONE) and algebra.cuts(other, t.ONE) and atom.atoms[0] in weight.numerator.atoms:
            options += [(weight / atom, loop + other), (weight / atom, loop + algebra.flip(other))]
    options = [(rest, word) for rest, word in options if len(_moving(algebra, index, word)) == 2] or [(weight, loop)]
    turns = [(rest, word[k:] + word[:k]) for rest, word in options for k in _moving(algebra, index, word)]
    rest, word = min(turns, key=lambda turn: _moving(algebra, index, turn[1])[-1])
    if _moving(algebra, index, word)[-1] == len(word) - 1:
        return None
    return algebra.trace(_around(algebra, index, count, rest, word))


def _around(algebra: Algebra, index: Symbol, count: Term, weight: Scalar, word: Word) -> Poly:
    moving = _moving(algebra, index, word)
    before, after = word[: moving[0]], word[moving[-1] + 1 :]
    middle = _summed(algebra, index, count, algebra.word(*word[moving[0] : moving[-1] + 1]).times(weight))
    return algebra.product(
        *([algebra.word(*before)] if before else []), middle, *([algebra.word(*after)] if after else [])
    )


def _summed(algebra: Algebra, index: Symbol, count: Term, body: Poly) -> Poly:
    if (
        count in (body.rows, body.columns)
        and algebra.known(Run(count, offset := tidy_size(t.Add((t.Var(index), t.Neg(t.ONE)))), t.ONE)) is not None
    ):
        # As many distinct unit vectors as there are rows are all of them.
        column = run(algebra, count, offset)
        row, full = algebra.transpose(column), ones(algebra, count)
        sums = {column: full, row: algebra.transpose(full), algebra.product(column, row): identity(count)}
        if body in sums:
            return sums[body]
    meaning = Summed(index, body)
    if body.is_scalar:
        return scalar(algebra.field.atom(meaning, algebra.indices_in(body) - {index}))
    if (letter := algebra.known(meaning)) is None:
        transposed = algebra.transpose(body)
        if (twin := algebra.known(Summed(index, transposed))) is not None:
            return algebra.transpose(algebra.word(twin))
        letter = algebra.letter(meaning, body.rows, body.columns, body, bound=index)
        if transposed == body:
            algebra.flipped[letter] = letter
    return algebra.word(letter)
