"""Conditions, in three-valued logic: true, false, or a `Failure` that says why neither is known."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from operator import sub
from typing import NamedTuple, TypeAlias

from flint import acb, arb, fmpq

from ..core import terms as t
from ..core.shapes import shape_of
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols
from ..memory import remembered
from . import chance
from .arrays import Value, array, cells, decompose, pairwise, transpose
from .frames import Branch, Frame
from .ledger import Failure, Undefined, Unsupported, Unsure, current
from .scalars import ZERO, Dual, Extension, Infinite, Scalar, closeness, is_whole, order, sign
from .setting import indexed_by, is_counter, is_endless

Path: TypeAlias = tuple[tuple[Hashable, Value], ...]
"""The way from the root to a frame: values of quantified symbols, and outcomes of sources of chance."""

SIGNS = {"=": (0,), "approx": (0,), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_REALS = tuple(fmpq(*pair) for pair in ((0, 1), (1, 1), (-1, 1), (2, 7), (-7, 3), (17, 5), (-3, 11)))


def _components(x: Scalar) -> list[Scalar]:
    """The real numbers that must all vanish: a formal dual part counts, as does an imaginary one."""
    if type(x) is Dual and x.level < 0:
        return [part for inner in (x.value, *x.slopes.values()) for part in _components(inner)]
    return [x.real, x.imag] if type(x) is acb else [x]


def differ(left: Value, right: Value) -> tuple[bool, int | None]:
    """Whether two values certainly differ; if not, the digits to which they agree, or None if exactly."""
    close = []
    for a, b in cells(pairwise(lambda a, b: (a, b), left, right)):
        if Infinite in (type(a), type(b)):
            if type(a) is not type(b):
                raise Undefined("it is infinite")
            if a != b:
                return True, None
            continue
        for part in _components(ZERO if a is b else a - b):
            if part.sign() if isinstance(part, Extension) else part > ZERO or part < ZERO:
                return True, None
            if type(part) is arb and not part.is_zero():
                close.append((part, *(x for x in (a, b) if not isinstance(x, Extension))))
    return False, min((closeness(*operands) for operands in close), default=None)


def equal(left: Value, right: Value) -> bool:
    if type(left) is fmpq and type(right) is fmpq:
        return bool(left == right)
    if Infinite in (type(left), type(right)):
        return bool(type(left) is type(right) and left == right)
    different, digits = differ(left, right)
    if digits is not None:
        current().tied = True
        current().agreed(digits)
    return not different


def equation(term: t.Rel, frame: Frame) -> Hashable | None:
    """A name for this instance of `left = right`, unless a bound symbol in it is more than an index."""
    bound = [(symbol, frame.bound[symbol]) for symbol in free_symbols(term) if symbol in frame.bound]
    if not all(is_whole(value) for _, value in bound) or any(type(x) is not int for x in frame.outcomes.values()):
        return None
    return term.left, term.right, tuple(bound), tuple(frame.outcomes.items())


def relation(term: t.Rel, frame: Frame) -> bool:
    left, right = frame.value(term.left), frame.value(term.right)
    if term.operator == "approx":
        raise Unsupported("an approximation is neither true nor false")
    if term.left == term.right or (frame.run.point.certified and equation(term, frame) in frame.run.point.certified):
        return term.operator in ("=", "<=", ">=")
    if term.operator in ("=", "!="):
        return equal(left, right) == (term.operator == "=")
    if type(left) is fmpq and type(right) is fmpq:
        return (left > right) - (left < right) in SIGNS[term.operator]
    return all(found in SIGNS[term.operator] for found in cells(pairwise(order, left, right)))


def settle(tests: Iterable[Callable[[], bool]], decisive: bool) -> bool:
    """`and` or `or`: one `decisive` answer settles it, whatever becomes of the others."""
    failure: Failure | None = None
    for test in tests:
        try:
            if test() == decisive:
                return decisive
        except (Undefined, Unsure) as error:
            if type(error) is not Undefined and isinstance(error, Undefined):
                raise  # a kink is for the derivative to resolve
            failure = failure or error
    if failure:
        raise failure
    return not decisive


def one_of(term: t.OneOf, frame: Frame) -> bool:
    element, values = frame.value(term.element), [frame.value(value) for value in term.values]
    parts = [element] if any(len(cells(value)) > 1 for value in values) else cells(element)
    return all(settle((partial(equal, part, value) for value in values), True) for part in parts)


def definite(term: t.Definite, frame: Frame) -> bool:
    matrix = frame.value(term.matrix)
    factors = decompose(matrix) if equal(matrix, transpose(matrix)) else None
    return factors is not None and (not term.strict or all(map(sign, factors[1])))


def for_all(term: t.ForAll, frame: Frame) -> bool:
    holds = settle((partial(inner.value, term.body) for _, inner in spread(term.over, frame)), False)
    if holds and not is_exhaustive(term.over):
        frame.run.ledger.tied = True
    return holds


def is_exhaustive(over: t.Over) -> bool:
    return is_counter(over.symbol) and not is_endless(over)


def spread(over: t.Over, frame: Frame) -> Iterator[tuple[Value, Frame]]:
    """The values of a quantified symbol: all of a finite range, and a sample of any other."""
    symbol = over.symbol
    if is_counter(symbol):
        low, high = frame.ends(over)
        window = frame.run.point.window
        if low is None:
            low = min(int(symbol.domain == "size"), window if high is None else high)
        if high is None:
            high = max(window + frame.run.setting.lag, low + 1) if frame.run.hypothesis else low + frame.run.point.span
        frame.run.ledger.spend(2 * max(high - low + 1, 0))
        frames = ((index, frame.at_index(symbol, index)) for index in range(low, high + 1))
    else:
        rows, columns = frame.size(symbol.shape)
        ends = [None if end is None else frame.value(end) for end in (over.low, over.high)]
        samples = [
            array(rows, columns, [_REALS[(k + i * (k + 1)) % len(_REALS)] for i in range(rows * columns)])
            for k in range(len(_REALS))
        ]
        frames = (
            (x, frame.bind(symbol, x))
            for x in samples
            if not any(
                end is not None and side in cells(pairwise(order, x, end))
                for end, side in zip(ends, (-1, 1), strict=True)
            )
        )
    for value, inner in frames:
        if over.where is None or inner.value(over.where):
            yield value, inner


def negation(term: Term) -> Term:
    """The opposite condition, with the negation moved inwards where that is plain."""
    match term:
        case t.Rel(operator, left, right) if operator in ("=", "!=") or (
            operator != "approx" and not shape_of(t.Add((left, right)))
        ):
            return t.Rel(_OPPOSITE[operator], left, right)  # type: ignore[arg-type]
        case t.Not(inner):
            return inner
        case t.And(parts):
            return t.Or(tuple(map(negation, parts)))
        case t.Or(parts):
            return t.And(tuple(map(negation, parts)))
    return t.Not(term)


class Instance(NamedTuple):
    """A condition with no quantifier left in front, and where it is to be evaluated."""

    term: Term
    frame: Frame
    path: Path
    sampled: bool = False
    """It stands for infinitely many, which the others from its quantifier do not cover."""


def instances(term: Term, frame: Frame, path: Path = (), sampled: bool = False) -> Iterator[Instance]:
    """The conditions whose conjunction this one is. One about random symbols must hold at every outcome."""
    match term:
        case t.Named(_, inner):
            yield from instances(inner, frame, path, sampled)
        case t.And(parts):
            for part in parts:
                yield from instances(part, frame, path, sampled)
        case t.ForAll(over, body):
            covered = _is_covered(term)
            if frame.run.hypothesis and not is_counter(over.symbol):
                # Samples never establish a hypothesis about all reals, least of all when none lies in its range.
                yield Instance(t.TRUE, frame, path, True)
            for value, inner_frame in spread(over, frame):
                yield from instances(body, inner_frame, (*path, (over.symbol, value)), sampled or not covered)
        case _:
            source = _missing_source(term, frame)
            if source is None:
                yield Instance(term, frame, path, sampled)
                return
            outcomes, complete = chance.typical(frame, source)
            for outcome in outcomes:
                inner_frame = frame.given_outcome(source, outcome)
                yield from instances(term, inner_frame, (*path, (source, outcome)), sampled or not complete)


@remembered
def _is_covered(term: t.ForAll) -> bool:
    """A hypothesis about each member of a sequence extends from those that are used to all the others."""
    over = term.over
    return is_exhaustive(over) or (is_counter(over.symbol) and bool(indexed_by(term.body, over.symbol)))


def _missing_source(term: Term, frame: Frame) -> Hashable | None:
    setting = frame.run.setting
    if not setting.random or setting.random.isdisjoint(setting.free(term)):
        return None
    source = None
    while True:
        try:
            if source is None:
                # Comparing the sides would record a tie that the verdict may not rest on.
                for part in (term.left, term.right) if isinstance(term, t.Rel) else (term,):
                    frame.value(part)
            else:
                chance.typical(frame, source)
            return source
        except Branch as branch:
            source = branch.source
        except Failure:
            return source


def follow(frame: Frame, path: Path) -> Frame:
    for step, value in path:
        if not isinstance(step, Symbol):
            frame = frame.given_outcome(step, value)
        else:
            frame = frame.at_index(step, value) if type(value) is int else frame.bind(step, value)
    return frame


def gaps(term: t.Rel, frame: Frame) -> list[Scalar]:
    """Left minus right, entry by entry."""
    return cells(pairwise(sub, frame.value(term.left), frame.value(term.right)))
