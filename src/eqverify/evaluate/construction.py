"""Constructing a point that meets the hypotheses, since drawing until one does would rarely end.

Each number is first drawn inside its own bounds. Then whatever still fails is mended, round by round. Nothing here
has to be right: `judging` checks the finished point again.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from flint import arb, fmpq

from ..core import terms as t
from ..core.terms import Symbol, Term
from ..core.tree import bare, free_symbols
from ..record import record
from . import integers
from .arrays import Value, cells, side
from .conditions import SIGNS, Instance, Path, follow, gaps, instances, negation
from .draws import MOULDS, Dice, Style
from .equations import Goal, System, nearby
from .frames import Frame
from .ledger import Undefined, Unsure
from .limits import position
from .machine import start
from .points import Cell, Key, Point
from .scalars import ZERO, Scalar, sign
from .setting import Setting, is_counter, variable_of
from .structure import degree

_SLACK = Symbol("slack")
_ODDS = (((1, 2), (1, 2)), ((1, 3), (2, 3)), ((1, 2), (1, 4), (1, 4)), ((1, 7), (2, 7), (4, 7)))
_RARE = ((1, 1000), (999, 1000))


class Aim(NamedTuple):
    """A condition that a point should meet as well, to steer it into a rare case."""

    condition: Term
    everywhere: bool = False
    """At all its indices, rather than at one."""


@record
class Plan:
    size: int
    style: Style
    aim: Aim | None = None
    sizes: Mapping[Symbol, int] | None = None
    reach: int = 0
    """An index of a sequence that the claim is known to read."""


def construct(setting: Setting, plan: Plan, random: Random) -> Point | None:
    dice = Dice(random, plan.style, setting, plan.size)
    # Each independent variable multiplies the number of outcomes, so many of them have only two each.
    few = not setting.independent or (len(setting.random) < 3 and not any(s.family for s in setting.random))
    odds: tuple[tuple[int, int], ...] = _ODDS[dice.below(2) + 2 * (plan.size > 2 and few)]
    if plan.style in ("wide", "narrow", "far"):  # a bound on a moment may fail only where some outcome is rare
        odds = _RARE
    if any(all(twin not in group for group in setting.independent) for twin in setting.twins):
        odds = ((1, len(odds)),) * len(odds)
    span = max((plan.size + 1) // max(setting.endless_indices, 1), 1)
    point = Point(dice.member, tuple(fmpq(*pair) for pair in odds), span=span)
    if not integers.choose(setting, point, dice, plan.sizes or _sizes(setting, dice), plan.aim and plan.aim.condition):
        return None
    if setting.windowed:
        point.window = max(plan.reach, min(max((int(x) for x in point.values.values()), default=1), 12))
        point.window = max(point.window, (span + 1) * bool(setting.endless_indices))
    if not setting.givens and not plan.aim:
        return point
    builder = Builder(setting, point, dice)
    with suppress(Undefined, Unsure):
        builder.prepare(plan.aim)
        return builder.mend(3 if plan.aim else 7)
    return None


def _sizes(setting: Setting, dice: Dice) -> dict[Symbol, int]:
    """Different sizes as far as there is room, with one of them the largest."""
    count = len(setting.sizes)
    others = list(range(min(dice.largest - 1, 4), 0, -1)) or [1]
    if dice.below(3) == 0:
        others = [1 + dice.below(min(dice.largest, 5)) for _ in range(count)]
    pool = [dice.largest, *(others[k % len(others)] for k in range(count - 1))]
    dice.random.shuffle(pool)
    return dict(zip(setting.sizes, pool, strict=False))


@dataclass
class _Box:
    """What the hypotheses say of one number by itself."""

    low: fmpq | None = None
    high: fmpq | None = None
    excluded: list[fmpq] = field(default_factory=list)
    choices: list[Scalar] | None = None

    def allows(self, x: Scalar) -> bool:
        inside = not (self.low is not None and x < self.low) and not (self.high is not None and x > self.high)
        return inside and not any(x == other for other in self.excluded)


@dataclass
class Builder:
    setting: Setting
    point: Point
    dice: Dice
    boxes: dict[Cell, _Box] = field(default_factory=dict)
    shaped: set[Key] = field(default_factory=set)
    """Members with a structure that solving for their entries would spoil."""
    extra: list[tuple[Term, Path]] = field(default_factory=list)
    held: list[Goal] = field(default_factory=list)
    """Inequalities that failed, and are now solved as equations with some slack."""

    def root(self) -> Frame:
        return start(self.setting, self.point, hypothesis=True)

    def atoms(self) -> list[Instance]:
        root = self.root()
        wanted = [*((given, ()) for given in self.setting.givens), *self.extra]
        return [atom for term, path in wanted for atom in instances(term, follow(root, path), path)]

    def prepare(self, aim: Aim | None) -> None:
        """Draw each number inside its box, and each definite matrix as one."""
        if aim:
            found = [(atom.term, atom.path) for atom in instances(aim.condition, self.root())]
            self.extra += found if aim.everywhere or not found else [self.dice.random.choice(found)]
        for term, frame, _, _ in self.atoms():
            with suppress(Undefined):
                self._confine(term, frame)
        for cell, box in self.boxes.items():
            if box.low is not None and box.high is not None and box.low >= box.high and not box.allows(box.low):
                raise Undefined("the bounds contradict each other")
            if cell[0] not in self.shaped and not (cell[0].symbol in self.setting.counters and box.choices is None):
                self._redraw(cell, box)

    def _locate(self, term: Term, frame: Frame) -> list[Cell]:
        """The cells that a term is, if it is a member or an entry of one."""
        term = bare(term)
        member = variable_of(term) or (
            term if isinstance(term, t.Call) and term.symbol in self.setting.tables else None
        )
        if member is None or member.symbol in frame.bound or member.symbol in self.setting.sizes:
            return []
        value = frame.value(member)
        written = member.indices + (member.arguments if isinstance(member, t.Call) else ())
        keys: Any = [Key(member.symbol, tuple(map(frame.integer, written)))]
        if member.symbol in self.setting.random:
            keys = [key for key, read in frame.run.read.items() if key[:2] == keys[0][:2] and read is value]
        places = [position(term, frame, value)] if isinstance(term, t.Entry) else range(len(cells(value)))
        return [(key, place) for key in keys if key in self.point.values for place in places]

    def _constants(self, term: Term, frame: Frame) -> list[Scalar]:
        """The entries of a term that depends on nothing but sizes and indices."""
        if not all(is_counter(s) and (s in frame.bound or s in self.setting.counters) for s in free_symbols(term)):
            return []
        found = cells(frame.value(term))
        return found if all(type(x) in (fmpq, arb) for x in found) else []

    def _confine(self, term: Term, frame: Frame) -> None:
        match term:
            case t.Definite(matrix, strict) if isinstance(bare(matrix), t.Var) and (
                found := self._locate(matrix, frame)
            ):
                key = found[0][0]
                if strict or key not in self.shaped:
                    self.point.values[key] = self.dice.gram(side(self.point.values[key]), strict)
                    self.shaped.add(key)
            case t.OneOf(element, values):
                choices = [self._constants(value, frame) for value in values]
                for cell in self._locate(element, frame) if all(len(some) == 1 for some in choices) else ():
                    self.boxes.setdefault(cell, _Box()).choices = [some[0] for some in choices]
            case t.Rel(operator, left, right):
                for target, limit, flip in ((left, right, 1), (right, left, -1)):
                    limits = self._constants(limit, frame)
                    for k, cell in enumerate(self._locate(target, frame) if limits else ()):
                        signs = [flip * s for s in SIGNS.get(operator, (-1, 1))]
                        self._bound(self.boxes.setdefault(cell, _Box()), signs, limits[k % len(limits)])

    def _bound(self, box: _Box, signs: Sequence[int], limit: Scalar) -> None:
        if type(limit) is not fmpq:
            if signs == [0]:
                return
            limit, signs = nearby(limit, 1000), [s for s in signs if s]
        if signs == [0]:
            box.choices = [limit]
        if 0 not in signs:
            box.excluded.append(limit)
        if -1 not in signs and (box.low is None or limit > box.low):
            box.low = limit
        if 1 not in signs and (box.high is None or limit < box.high):
            box.high = limit

    def _options(self, cell: Cell) -> list[Scalar]:
        """The values to try for a cell that cannot vary continuously."""
        box = self.boxes.get(cell, _Box())
        if box.choices is not None:
            return list(filter(box.allows, box.choices))
        if cell[0].symbol.domain == "real" or cell[0].symbol in self.setting.sizes:
            return []
        first = box.low.ceil() if box.low is not None else box.high.floor() - 7 if box.high is not None else -1
        return [x for k in range(8) if box.allows(x := fmpq(first + k)) and (x > 0 or cell[0].symbol.domain != "size")]

    def _redraw(self, cell: Cell, box: _Box) -> None:
        dice, now = self.dice, self.point.get(cell)
        if box.choices is not None or cell[0].symbol.domain != "real":
            if (options := self._options(cell)) and (box.choices or not box.allows(now)):
                self.point.put(cell, dice.random.choice(options))
            return
        style = dice.style_of(cell[0].symbol)
        ends = [end for end in (box.low, box.high) if end is not None]
        closed = list(filter(box.allows, ends))
        if closed and style == "tiny" and dice.below(3) == 0:
            self.point.put(cell, dice.random.choice(closed))
        elif not box.allows(now) or (len(ends) == 2 and style in ("narrow", "far")):
            self.point.put(cell, dice.between(box.low, box.high, style) if ends else now + 1)

    def mend(self, rounds: int) -> Point | None:
        for turn in range(rounds + 1):
            atoms = self.atoms()
            failing, undefined = [], False
            for atom in atoms:
                try:
                    if not atom.frame.value(atom.term):
                        failing.append(atom)
                except Undefined:  # mending the others may bring it into its domain
                    undefined = True
            if not failing:
                return None if undefined else self.point
            if turn == rounds or not self._improve(atoms, failing, turn):
                break
        return None

    def _improve(self, atoms: Sequence[Instance], failing: Sequence[Instance], turn: int) -> bool:
        plain = [atom for atom in failing if isinstance(atom.term, t.Rel)]
        if len(plain) < len(failing):
            return all(self._unpack(atom) for atom in failing if not isinstance(atom.term, t.Rel))
        equations = [atom for atom in atoms if isinstance(atom.term, t.Rel) and atom.term.operator in ("=", "approx")]
        changed = False
        if turn < 3:
            for atom in plain:
                changed |= self._rearrange(atom) or self._balance(atom)
            for term in dict.fromkeys(atom.term for atom in plain if atom in equations) if turn == 0 else ():
                changed |= self._mould(term, equations)
        return changed or self._solve(equations, plain, turn)

    def _unpack(self, atom: Instance) -> bool:
        """Replace a compound condition that fails by something simpler that implies it."""
        choose = self.dice.random.choice
        match atom.term:
            case t.Or(parts) if parts:
                wanted = choose(parts)
            case t.Implies(premise, conclusion):
                wanted = choose((conclusion, conclusion, negation(premise)))
            case t.Iff(left, right):
                wanted = choose((t.And((left, right)), t.And((negation(left), negation(right)))))
            case t.Not(inner) if negation(inner) != atom.term:
                wanted = negation(inner)
            case t.OneOf(element, values) if values:
                wanted = t.Rel("=", element, choose(values))
            case t.Definite(matrix):
                gram = self.dice.gram(side(atom.frame.value(matrix)), True)
                self.held.append(Goal(t.Rel("=", matrix, t.ZERO), atom.path, dict(enumerate(cells(gram)))))
                return self._solve([], [], 0)
            case _:
                return False
        self.extra.append((wanted, atom.path))
        return True

    def _cells_read(self, atoms: Sequence[Instance]) -> list[Cell]:
        root = self.root()
        for atom in atoms:
            follow(root, atom.path).value(atom.term)
        found = root.run.read.items()
        return [
            (key, k) for key, value in found if key.symbol not in self.setting.sizes for k in range(len(cells(value)))
        ]

    def _miss(self, atom: Instance) -> Scalar:
        assert isinstance(atom.term, t.Rel)
        allowed = SIGNS.get(atom.term.operator, (-1, 1))
        return sum(abs(gap) + 1 for gap in gaps(atom.term, follow(self.root(), atom.path)) if sign(gap) not in allowed)

    def _rearrange(self, atom: Instance) -> bool:
        """Meet a condition on discrete values, such as Σ yₖ = 1 with yₖ ∈ {0, 1}, by changing one at a time."""
        if not any(box.choices for box in self.boxes.values()) and all(
            s.domain != "integer" for s in self.setting.unknowns
        ):
            return False
        read = self._cells_read([atom])
        if not read or not all(self._options(cell) for cell in read):
            return False
        self.dice.random.shuffle(read)
        best = self._miss(atom)
        for cell in read:
            for option in self._options(cell) if best else ():
                before = self.point.get(cell)
                self.point.put(cell, option)
                with suppress(Undefined):
                    if (miss := self._miss(atom)) < best:
                        best, before = miss, option
                self.point.put(cell, before)
        return True

    def _system(self, goals: Sequence[Goal]) -> System:
        """Prefer to solve for a symbol that stands alone, then for one that is unbounded and occurs linearly."""
        terms = list(dict.fromkeys(goal.term for goal in goals))
        alone = {
            v.symbol for term in terms if term.operator == "=" for s in (term.left, term.right) if (v := variable_of(s))
        }
        ranks: dict[Any, Any] = {}

        def rank(cell: Cell) -> tuple[Any, ...]:
            symbol = cell[0].symbol
            if symbol not in ranks:
                curved = any(degree(t.Add((term.left, term.right)), symbol) > 1 for term in terms)
                wide = bool(symbol.family) + sum(size != t.ONE for size in symbol.shape)
                ranks[symbol] = curved, symbol not in alone, 1.5 * self.dice.random.random() - wide
            if cell not in ranks:
                first, *rest = ranks[symbol]
                ranks[cell] = cell[0] in self.shaped, first, cell in self.boxes, *rest, self.dice.random.random()
            return tuple(ranks[cell])

        return System(self.setting, goals, {cell for cell, box in self.boxes.items() if box.choices}, rank)

    def _balance(self, atom: Instance) -> bool:
        """Meet a linear equation in non-negative numbers by scaling some: a simplex is draws over their sum."""
        term = atom.term
        if not (isinstance(term, t.Rel) and term.operator == "=" and self.boxes) or len(gaps(term, atom.frame)) != 1:
            return False
        system = self._system([Goal(term, atom.path, {0: ZERO})])
        ((residual, slopes),) = system.rows(self.point)
        bounded = all((box := self.boxes.get(cell)) and box.low is not None and box.low >= 0 for cell in slopes)
        if len(slopes) < 2 or not bounded or type(residual) is not fmpq or not residual:
            return False
        for direction in (1, -1):
            group = [cell for cell, slope in slopes.items() if direction * slope > 0]
            weight = sum((slopes[cell] * self.point.get(cell) for cell in group), ZERO)
            if type(weight) is fmpq and weight and (factor := 1 - residual / weight) > 0:
                scaled = self.point.copy()
                for cell in group:
                    scaled.put(cell, factor * scaled.get(cell))
                if system.is_met(scaled):
                    self.point = scaled
                    return True
        return False

    def _mould(self, term: Term, equations: Sequence[Instance]) -> bool:
        """Try the usual structures on equations that are curved in all their symbols, such as UᵀU = I."""
        assert isinstance(term, t.Rel)
        symbols = [symbol for symbol in free_symbols(term) if symbol.domain == "real"]
        curved = all(degree(t.Add((term.left, term.right)), symbol) > 1 for symbol in symbols)
        if not curved or any(s.arguments is not None or s.random for s in symbols):
            return False
        own = [atom for atom in equations if all(s in symbols for s in free_symbols(atom.term) if s.domain == "real")]
        keys = list(dict.fromkeys(key for key, _ in self._cells_read(own) if key.symbol in symbols))
        old: list[Value] = [self.point.values[key] for key in keys]
        if not old or (not any(s.shape or s.family for s in symbols) and self.dice.below(2)):
            return False  # a lone number may have roots that no structure finds
        for mould in (*MOULDS, *MOULDS[3:5]):
            with suppress(Undefined, Unsure):
                self.point.values.update(zip(keys, mould(self.dice, old), strict=True))
                root = self.root()
                if all(follow(root, atom.path).value(atom.term) for atom in own):
                    self.shaped.update(keys)
                    return True
        self.point.values.update(zip(keys, old, strict=True))
        return False

    def _slacks(self, atom: Instance, turn: int) -> Iterator[tuple[int, Scalar]]:
        assert isinstance(atom.term, t.Rel)
        signs = SIGNS.get(atom.term.operator) or (self.dice.random.choice((-1, 1)),)
        for place, gap in enumerate(gaps(atom.term, atom.frame)):
            if sign(gap) not in signs:
                slack = abs(self.dice.number(self.dice.style_of(_SLACK))) or fmpq(1)
                tight = 0 in signs and (turn > 4 or self.dice.below(5) == 0)
                yield place, ZERO if tight else slack * sum(signs) / 3 ** max(turn - 1, 0)

    def _solve(self, equations: Sequence[Instance], failing: Sequence[Instance], turn: int) -> bool:
        self.held = [goal._replace(targets={k: x / 3 for k, x in goal.targets.items()}) for goal in self.held]
        goals = []
        for atom in equations:
            assert isinstance(atom.term, t.Rel)
            goals.append(Goal(atom.term, atom.path, dict.fromkeys(range(len(gaps(atom.term, atom.frame))), ZERO)))
        for atom in failing:
            if isinstance(atom.term, t.Rel) and atom.term.operator != "=":
                self.held.insert(0, Goal(atom.term, atom.path, dict(self._slacks(atom, turn))))
        goals = self.held + goals
        solved = self._system(goals).solve_exactly(self.point) or self._system(goals).solve(
            self.point, 16 if self.held else 30
        )
        self.point = solved or self.point
        return solved is not None
