"""Every plausible way to take a statement. All its pieces are read one way, so a chain has one reading."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import combinations
from typing import cast

from ..core import terms as t
from ..core.problem import Departure, Link, Mismatch, Problem, Reading
from ..core.tree import free_symbols, walk
from ..errors import InputError
from ..notation.letters import MAP_LETTERS, MATRIX_LETTERS
from .passes import Outcome, Read, Task, solve
from .state.context import Choice, Clash, Lint
from .state.conventions import CAPITAL, LONG_SUM, Mode
from .strangers import strangers, strangers_in_clash
from .symbol_table import guesses_at_kinds, says_nothing, symbols_met, symbols_of

_MOST_READINGS = 16
_MOST_FALLBACKS = 8
Choices = frozenset[Choice]
"""Where a reading takes the other way."""
Result = Read | Clash | InputError
_USUAL: Choices = frozenset()


class Readings:
    """The readings of each piece of a task."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.solve: Callable[[Choices], Outcome] = cache(partial(solve, task))

    @property
    def lints(self) -> tuple[Lint, ...]:
        return tuple(self.solve(_USUAL).context.run.lints)

    def _mode(self, choice: Choice) -> Mode:
        return (self.task.scope.prose and choice.convention.mode_in_text) or choice.convention.mode

    def _offered(self, taken: Choices, mode: Mode) -> list[Choice]:
        return [choice for choice in self.solve(taken).choices if self._mode(choice) & mode and choice not in taken]

    def _misfits(self, taken: Choices) -> frozenset[int]:
        """The pieces that have no meaning this way."""
        return frozenset(place for place, one in enumerate(self.solve(taken).results) if not isinstance(one, Read))

    def _combinations(self) -> list[Choices]:
        """Of the ambiguous choices, fewest changes first. If there are too many, the opposite of all is one."""
        found = [_USUAL]
        for taken in found:
            for choice in self._offered(taken, Mode.AMBIGUOUS):
                if (more := taken | {choice}) not in found and len(found) < _MOST_READINGS:
                    found.append(more)
        opposite = frozenset(self._offered(_USUAL, Mode.AMBIGUOUS))
        return [taken for taken in dict.fromkeys([*found, opposite]) if not self._is_idle(taken)]

    def _is_idle(self, taken: Choices) -> bool:
        """A sum is taken to run on only to bind a stray index. If that stays free, it was meant to be."""
        letters = {one for choice in taken if choice.convention is LONG_SUM for one in cast(frozenset[str], choice.key)}
        results = self.solve(taken).results if letters else ()
        return bool(results) and all(
            isinstance(result, Read) and any(index.name in letters for index in result.indices)
            for result, usual in zip(results, self.solve(_USUAL).results, strict=True)
            if _identity(result) != _identity(usual)
        )

    def _rescued(self, taken: Choices) -> Choices:
        """With each rescue that mends a clash and breaks nothing."""
        for mode in (Mode.RESCUE | Mode.RETRACTION, Mode.LAST_RESORT):
            for choice in self._offered(taken, mode):
                clashing = any(isinstance(result, Clash) for result in self.solve(taken).results)
                if clashing and self._misfits(taken | {choice}) < self._misfits(taken):
                    taken |= {choice}
        return taken

    def _last_resorts(self, taken: Choices) -> Choices:
        return frozenset(choice for choice in taken if self._mode(choice) & Mode.LAST_RESORT)

    @cached_property
    def _variants(self) -> list[Choices]:
        return list(dict.fromkeys(map(self._rescued, self._combinations())))

    @cached_property
    def _plausible(self) -> list[Choices]:
        """A reading whose shapes clash is not what the author meant, if there is one whose shapes agree."""

        def badness(taken: Choices) -> tuple[int, bool, frozenset[int]]:
            return len(self._misfits(taken)), bool(self._last_resorts(taken)), self._misfits(taken)

        best = min(map(badness, self._variants), key=lambda found: found[:2])
        return [taken for taken in self._variants if badness(taken) == best]

    def _distinct(self, place: int, variants: Iterable[Choices]) -> list[Choices]:
        found: dict[object, Choices] = {}
        for taken in variants:
            found.setdefault(_identity(self.solve(taken).results[place]), taken)
        return list(found.values())

    def _variants_of(self, place: int) -> list[Choices]:
        """Those in which a piece differs; of a piece that has no meaning, the one that is kindest to it."""
        if place not in self._misfits(self._plausible[0]):
            return self._distinct(place, self._plausible)
        faults = {taken: self.solve(taken).results[place] for taken in self._plausible}
        return [min(faults, key=lambda one: (isinstance(faults[one], InputError), getattr(faults[one], "certain", 0)))]

    def likeliest(self, place: int) -> Result:
        usual = self.solve(_USUAL).results[place]
        return usual if not self._misfits(_USUAL) else self.solve(self._variants_of(place)[0]).results[place]

    def of(self, place: int) -> tuple[Reading, ...]:
        """Raises the piece's `InputError`, if it has no reading."""
        variants = self._variants_of(place)
        if resorts := self._last_resorts(variants[0]):
            clash = self.solve(variants[0] - resorts).results[place]
            variants = [variants[0] - resorts] * (isinstance(clash, Clash) and not clash.certain) + variants
        return self._described(place, variants)

    def link(self, place: int, start: int, right: int, end: int) -> Link:
        variants = self._variants_of(place)

        def offered(mode: Mode) -> list[Choice]:
            return list(dict.fromkeys(choice for taken in variants[:2] for choice in self._offered(taken, mode)))

        rivals = offered(Mode.CHALLENGE)
        challenges: list[Departure] = [
            frozenset(choice for choice in rivals if choice.convention is convention)
            for convention in dict.fromkeys(choice.convention for choice in rivals)
        ]
        singles: list[Departure] = [frozenset({one}) for one in offered(Mode.FALLBACK) if one not in rivals]
        singles += [one for one in challenges if any(self._mode(cast(Choice, c)) & Mode.FALLBACK for c in one)]
        fallbacks = [*singles, *(first | second for first, second in combinations(singles, 2))][:_MOST_FALLBACKS]
        under = cache(partial(self._under, place))
        objection = partial(self._objection, place)
        explaining = tuple(one for one in fallbacks if all(self._mode(cast(Choice, c)) & Mode.EXPLAINING for c in one))
        return Link(
            self.of(place), start, right, end, tuple(fallbacks), tuple(challenges), under, objection, explaining
        )

    def _under(self, place: int, departure: Departure) -> tuple[Reading, ...]:
        """A convention may presuppose a reading, as Φ the distribution function does that Φ(x) is a call."""
        meeting = [taken for taken in self._variants_of(place) if not departure.isdisjoint(self.solve(taken).choices)]
        variants = [self._departed(taken, departure) for taken in meeting]
        if variants == meeting:
            return self.of(place)
        fitting = (taken for taken in variants if place not in self._misfits(taken))
        return self._described(place, self._distinct(place, fitting))

    def _objection(self, place: int, challenge: Departure) -> Reading | None:
        """The reading under a challenge whose clash is the claim's fault, and no sign that a capital is a number.

        It is so if the left side makes sense, and if the capital is a usual name for a matrix."""
        usual = self._variants_of(place)[0]
        capitals = [one for one in self.solve(usual).choices if one in challenge and one.convention is CAPITAL]
        if not capitals or place in self._misfits(usual) or self._departed(usual, challenge) != usual:
            return None
        clash = self.solve(taken := usual.union(capitals)).results[place]
        if not isinstance(clash, Clash):
            return None
        run = self.solve(taken).context.run
        usual_matrices = {key for key in run.symbols if key[0].letter in MATRIX_LETTERS | MAP_LETTERS and not key[1]}
        posed = usual_matrices if clash.left is None else set(map(run.key_of, free_symbols(clash.left)))
        return self._reading(place, taken, capitals) if any(one.key in posed for one in capitals) else None

    def _departed(self, taken: Choices, departure: Departure) -> Choices:
        """With a departure's fallbacks, and with as many of its challenges as the shapes allow."""
        wanted = [choice for choice in self.solve(taken).choices if choice in departure]
        optional = [choice for choice in wanted if self._mode(choice) & Mode.CHALLENGE]
        taken |= frozenset(wanted) - frozenset(optional)
        for group in (optional, *([choice] for choice in optional)):
            if self._misfits(taken.union(group)) <= self._misfits(taken):
                taken = taken.union(group)
        return taken

    def _described(self, place: int, variants: Sequence[Choices]) -> tuple[Reading, ...]:
        met = dict.fromkeys(choice for taken in variants for choice in self.solve(taken).choices)
        met.update(
            dict.fromkeys(
                sorted(
                    (one for taken in variants for one in taken), key=lambda one: (one.convention.code, one.subjects)
                )
            )
        )
        disputed = {choice for choice in met if len({choice in taken for taken in variants}) > 1}
        readings = []
        for taken in variants:
            told = [choice for choice in met if choice in disputed or self._matters(place, taken, choice)]
            readings.append(self._reading(place, taken, told))
        return tuple(readings)

    def _matters(self, place: int, taken: Choices, choice: Choice) -> bool:
        """Whether a departure, or a choice that is always told, bears on this piece and not only on others."""
        mode = self._mode(choice)
        if mode & Mode.RETRACTION or not (choice in taken or mode & Mode.ANNOUNCED):
            return False
        ours, other = (self.solve(one).results[place] for one in (taken, taken ^ {choice}))
        return _identity(ours) != _identity(other) and (choice in taken or isinstance(other, Read))

    def _reading(self, place: int, taken: Choices, told: Sequence[Choice]) -> Reading:
        outcome = self.solve(taken)
        result, cx = outcome.results[place], outcome.context
        distinctions = tuple(choice.guess(departed=choice in taken) for choice in told)
        if isinstance(result, InputError):
            raise result
        if isinstance(result, Clash):
            # Where another way fits this piece and not the others, it is not known which piece is at fault.
            certain = result.certain and all(place in self._misfits(other) for other in self._variants)
            names = partial(strangers_in_clash, cx, self.task.nodes)
            clash = Mismatch(str(result), certain)
            return Reading(None, clash, symbols_met(cx), distinctions, distinctions, strangers=names)
        guesses = {guess.message: guess for guess in (*guesses_at_kinds(cx, result.open, result.givens), *distinctions)}
        return Reading(
            Problem(result.term, result.givens),
            symbols=symbols_of(cx, result.open, result.givens),
            guesses=tuple(guesses.values()),
            distinctions=distinctions,
            rescued=any(choice in taken and not self._mode(choice) & Mode.AMBIGUOUS for choice in told),
            caveat=_unsummed(result),
            vacuous=says_nothing(cx, result.open),
            strangers=partial(strangers, cx, result.open, self.task.nodes),
        )


def _identity(result: Result) -> object:
    return (result.term, result.givens) if isinstance(result, Read) else str(result)


def _unsummed(result: Read) -> str:
    """Einstein's convention is not followed, since a missing Σ is a common slip. An author who meant it is told."""
    if not result.indices or not isinstance(result.open, t.Rel):
        return ""
    sides = result.open.left, result.open.right
    for index in result.indices:
        having = [side for side in sides if index in free_symbols(side)]
        for part in walk(having[0]) if len(having) == 1 else ():
            if isinstance(part, t.Mul) and sum(index in free_symbols(one) for one in part.factors) > 1:
                return rf"with no sum over the repeated index ${index.name}$ (for one, write $\sum_{{{index.name}}}$)"
    return ""
