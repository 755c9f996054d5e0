"""Judging a claim at one point. Everything that a refutation rests on is decided here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import field, replace
from typing import Literal

from flint import arb, fmpq

from ..core import terms as t
from ..core.terms import Term
from ..core.tree import bare, walk
from ..record import record
from .arrays import Value, cells, pairwise
from .conditions import SIGNS, Instance, Path, differ, follow, instances, relation
from .frames import Frame
from .ledger import PRECISION, Failure, Undefined, Unsupported, Unsure, current, working
from .machine import start
from .optima import Programme, descend
from .points import Key, Point
from .scalars import Infinite, ball, order
from .sequences import continues
from .setting import Setting, is_infinity, is_unending

HIGH_PRECISION = 3072
_TOLERANCES = (3e-2, 3e-4, 1e-7, 1e-12)


@record
class Witness:
    """The first instance of the claim that is false."""

    place: int
    path: Path
    left: Value
    right: Value


@record
class Outcome:
    truth: Literal["true", "false", "vacuous"] | None
    failure: Failure | None = None
    """Why there is no truth."""
    witness: Witness | None = None
    tied: bool = False
    estimated: bool = False
    digits: int | None = None
    partial: str = ""
    precision: int = PRECISION
    steps: int = 0
    read: dict[Key, Value] = field(default_factory=dict)

    @property
    def is_certain(self) -> bool:
        return not (self.tied or self.estimated)


def examine(
    setting: Setting,
    point: Point,
    budget: int,
    precision: int = PRECISION,
    tolerance: float | None = None,
    only: int | None = None,
) -> Outcome:
    """The claim's truth at a point, or that of `only` one instance. Instances that are undefined are passed over."""
    try:
        with working(budget, precision, tolerance) as ledger:
            root = start(setting, point, guarded=True)
            found = _examine(setting.claim, root, only)
    except Failure as failure:
        return Outcome(None, failure, steps=min(ledger.steps, budget))
    doubts = ledger.tied, ledger.estimated, ledger.digits, ledger.partial
    return Outcome(found.truth, found.failure, found.witness, *doubts, precision, ledger.steps, root.run.read)


def _examine(claim: Term, root: Frame, only: int | None) -> Outcome:
    held, failure = claim == t.TRUE, None
    for place, atom in enumerate(conclusions(claim, root, ())):
        if only is not None and place != only:
            continue
        try:
            holds, left, right = _judge(atom.term, atom.frame, atom.path)
        except Undefined as error:
            failure = error
            continue
        if not holds:
            return Outcome("false", witness=Witness(place, atom.path, left, right))
        held = True
    return Outcome("true") if held else Outcome(None, failure) if failure else Outcome("vacuous")


def conclusions(term: Term, frame: Frame, path: Path) -> Iterator[Instance]:
    """What the claim asserts here: its instances, less the implications whose premise fails."""
    for atom in instances(term, frame, path):
        if not isinstance(atom.term, t.Implies):
            yield atom
            continue
        try:
            applies = atom.frame.value(atom.term.premise)
        except Undefined:
            continue
        if applies:
            yield from conclusions(atom.term.conclusion, atom.frame, atom.path)


def _judge(term: Term, frame: Frame, path: Path) -> tuple[bool, Value, Value]:
    """Whether a condition holds, and its two sides."""
    match term:
        case t.Rel("=", left, right):
            if current().tolerance is not None and (beaten := _beaten(left, right, frame, path)):
                return False, *beaten
            a, b = frame.value(left), frame.value(right)
            if Infinite in (type(a), type(b)) and not frame.run.setting.unknowns:
                return type(a) is type(b) and a == b, a, b  # with no unknowns, there is no other point to mean
            different, digits = differ(a, b)
            if digits is not None:
                current().agreed(digits)
            return not different, a, b
        case t.Rel(operator, left, right):
            a, b = frame.value(left), frame.value(right)
            if Infinite in (type(a), type(b)) and not (is_infinity(left) or is_infinity(right)):
                raise Undefined("it is infinite")
            if operator in SIGNS and operator != "approx" and not frame.run.point.certified:
                for x, y in cells(pairwise(lambda x, y: (x, y), a, b)):  # one certain failure outweighs any tie
                    if _apart(x, y) and order(x, y) not in SIGNS[operator]:
                        return False, a, b
            return relation(term, frame), a, b
        case t.Iff(left, right):
            return frame.value(term), frame.value(left), frame.value(right)
        case t.OneOf(element) | t.Definite(element):
            return frame.value(term), frame.value(element), None
    return frame.value(term), False, True


def _apart(x: Value, y: Value) -> bool:
    with suppress(Undefined, Unsure):
        return differ(x, y)[0]
    return False


def _beaten(left: Term, right: Term, frame: Frame, path: Path) -> tuple[Value, Value] | None:
    """An extremum cannot be located with certainty, but a point that does better than the claimed one refutes it."""
    for term, other, step in ((bare(left), right, 1), (bare(right), left, -1)):
        if not isinstance(term, t.Optimum) or any(isinstance(part, t.Optimum) for part in walk(other)):
            continue
        with suppress(Undefined, Unsure, Unsupported), working(current().budget):
            rough = Programme(term, follow(start(frame.run.setting, frame.run.point), path))
            best = descend(rough, rough.walls()[0])
            current().estimated = current().tied = False
            fresh = follow(start(frame.run.setting, frame.run.point, guarded=True), path)
            programme, claimed = Programme(term, fresh), fresh.value(other)
            rival = [ball(x).mid() for x in best]
            if term.operator.startswith("arg") and len(cells(claimed)) == programme.count:
                bar = programme.cost(cells(claimed)) if programme.allows(cells(claimed)) else None
            else:
                bar = programme.side * claimed
            better = programme.allows(rival) and (bar is None or ball(programme.cost(rival)) < bar)
            if better and not (current().tied or current().estimated):
                first, second = (programme.result(best), claimed)[::step]
                return first, second
    return None


def meets(setting: Setting, point: Point, budget: int) -> bool:
    """Whether the hypotheses certainly hold at a point. This shares nothing with the way that the point was made."""
    with suppress(Failure), working(budget, tolerance=_TOLERANCES[1]) as ledger:
        # A hypothesis about all members may reach past the window; any other has to stay inside it.
        frames = [start(setting, point, hypothesis=True, guarded=guarded) for guarded in (True, False)]
        for given in setting.givens:
            endless = bool(setting.windowed) and is_unending(given)
            for atom in instances(given, frames[endless]):
                if not atom.frame.value(atom.term) or atom.sampled:
                    return False
        return not (ledger.tied or ledger.estimated) and (not setting.windowed or continues(setting, point))
    return False


def certify(setting: Setting, point: Point, found: Outcome, budget: int) -> Outcome:
    """Look harder at a point where the claim seems false. The result is certainly false only if that is proved."""
    assert found.witness is not None
    place = found.witness.place
    if not found.is_certain:  # the doubt may have come from another instance
        found = examine(setting, point, budget, found.precision, only=place)
    if found.truth == "false" and found.estimated:
        for tolerance in _TOLERANCES:
            strict = examine(setting, point, budget, tolerance=tolerance, only=place)
            if strict.truth == "false" and strict.is_certain:
                return _sharpened(strict, found)
            if strict.tied or isinstance(strict.failure, Unsupported):
                break
    elif found.truth == "false" and found.tied:
        sharper = examine(setting, point, budget, 4 * HIGH_PRECISION, only=place)
        return found if isinstance(sharper.failure, Unsure) else sharper
    return found


def _sharpened(strict: Outcome, estimate: Outcome) -> Outcome:
    """The enclosure proves the difference; the estimate, where it lies inside, has more digits to show."""
    assert strict.witness is not None and estimate.witness is not None
    wide, narrow = (cells(w.left) + cells(w.right) for w in (strict.witness, estimate.witness))
    with working(0):
        real = all(type(x) in (fmpq, arb) for x in wide + narrow)
        inside = real and all(ball(a).overlaps(ball(b)) for a, b in zip(wide, narrow, strict=True))
    return replace(strict, witness=estimate.witness) if inside else strict
