"""Every plausible way to take a statement. Where notation is ambiguous, no one way is picked in silence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import combinations

from ..core import terms as t
from ..core.problem import Problem, Reading
from ..core.tree import free_symbols, walk
from ..errors import InputError
from .operators.sums import LONG_SUM
from .passes import Outcome, Read, Task, solve
from .state.context import Choice, Clash, Lint

_MOST_READINGS = 16
_MOST_FALLBACKS = 8
Flips = frozenset[Choice]
Result = Read | Clash | InputError


class Readings:
    """The readings of each piece of a task."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.solve: Callable[[Flips], Outcome] = cache(lambda flips: solve(task, flips))

    @property
    def lints(self) -> tuple[Lint, ...]:
        return self.solve(frozenset()).lints

    def _offered(self, flips: Flips, *modes: str) -> list[Choice]:
        return [choice for choice in self.solve(flips).choices if choice.mode in modes and choice not in flips]

    @cached_property
    def variants(self) -> list[Flips]:
        """The combinations of choices, fewest changes first. If there are too many, the opposite of all is one."""
        variants: list[Flips] = [frozenset()]
        for flips in variants:
            for choice in self._offered(flips, "either"):
                if (more := flips | {choice}) not in variants and len(variants) < _MOST_READINGS:
                    variants.append(more)
        opposite = frozenset(self._offered(frozenset(), "either"))
        return variants if opposite in variants else [*variants, opposite]

    def _rescued(self, place: int, flips: Flips) -> list[tuple[Flips, Result]]:
        result = self.solve(flips).results[place]
        if isinstance(result, Clash):
            for choice in (*self._offered(flips, "rescue"), *self._offered(flips, "doubt")):
                other = self.solve(flips | {choice}).results[place]
                if isinstance(other, Read):
                    return [*[(flips, result)] * (choice.mode == "doubt"), (flips | {choice}, other)]
        return [(flips, result)]

    def _is_idle(self, place: int, flips: Flips) -> bool:
        """A sum is taken to run on only to bind a stray index. If that stays free, it was meant to be."""
        keys = [choice.key for choice in flips if isinstance(choice.key, tuple) and choice.key[0] == LONG_SUM]
        result = self.solve(flips).results[place]
        return isinstance(result, Read) and any(index.name in key[1] for key in keys for index in result.indices)

    def _plausible(self, place: int) -> list[tuple[Flips, Result]]:
        """A reading whose shapes clash is not what the author meant, if there is one whose shapes agree."""
        groups = [self._rescued(place, flips) for flips in self.variants if not self._is_idle(place, flips)]
        sound = [group for group in groups if len(group) == 1 and isinstance(group[0][1], Read)]
        clashing = [group for group in groups if isinstance(group[0][1], Clash)]
        clashing.sort(key=lambda group: (len(group) == 1, getattr(group[0][1], "certain", True)))
        return [one for group in sound or clashing[:1] or groups[:1] for one in group]

    def likeliest(self, place: int) -> Result:
        usual = self.solve(frozenset()).results[place]
        if isinstance(usual, Read):
            return usual
        results = [result for _, result in self._plausible(place)]
        return next((result for result in results if isinstance(result, Read)), results[0])

    def of(self, place: int) -> tuple[Reading, ...]:
        found: dict[object, tuple[Flips, Result]] = {}
        for flips, result in self._plausible(place):
            if isinstance(result, InputError):
                raise result
            found.setdefault(_identity(result), (flips, result))
        choices = dict.fromkeys(choice for flips, _ in found.values() for choice in self.solve(flips).choices)
        differing = [one for one in choices if len({one in flips for flips, _ in found.values()}) > 1]
        readings = []
        for flips, result in found.values():
            told = [one for one in choices if one in differing or one in flips]
            readings.append(_reading(result, told, flips, fallback=False))
        seen = set(found)
        for flips, _ in list(found.values())[:2]:
            for extra in self._fallbacks(flips):
                result = self.solve(flips | set(extra)).results[place]
                if isinstance(result, Read) and _identity(result) not in seen:
                    seen.add(_identity(result))
                    readings.append(_reading(result, extra, flips | set(extra), fallback=True))
        return tuple(readings)

    def _fallbacks(self, flips: Flips) -> Iterable[Sequence[Choice]]:
        offered = self._offered(flips, "fallback")
        return [*([choice] for choice in offered), *combinations(offered, 2)][:_MOST_FALLBACKS]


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


def _reading(result: Result, told: Sequence[Choice], flips: Flips, *, fallback: bool) -> Reading:
    remark = " and ".join(filter(None, (choice.remarks[choice in flips] for choice in told)))
    declaration = next(filter(None, (choice.declarations[choice in flips] for choice in told)), "")
    if isinstance(result, Read):
        return Reading(Problem(result.term, result.givens), "", remark, declaration, fallback, _unsummed(result))
    if isinstance(result, Clash) and result.certain:
        return Reading(None, str(result), remark, declaration)
    unknown = t.Var(t.Symbol(r"\text{(shapes that are not declared)}", opaque=True))
    return Reading(Problem(t.Rel("=", unknown, t.ZERO)), "", f"where {result}", declaration)
