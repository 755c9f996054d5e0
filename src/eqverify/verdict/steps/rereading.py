"""A link whose readings are recalled from an earlier run, and read in earnest only where the notes end."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from functools import cache, partial
from typing import Any

from ... import work
from ...core.problem import Departure, Link, Reading
from ...core.recall import recalled
from ...errors import InputError
from ...memory import kept

_LATE = [one.name for one in fields(Reading) if not one.compare]
"""What a reading works out only when it is asked."""
_DEPARTURES = [one.name for one in fields(Link) if "Departure" in str(one.type) and one.compare]


def recalled_link(question: object, read: Callable[[], Link]) -> Link | InputError:
    """`read` must depend on nothing but the `question`. The link stands alone: its departures suit no other."""
    return _Rereading(question, read).link()


class _Rereading:
    def __init__(self, question: object, read: Callable[[], Link]) -> None:
        self._question, self._read = question, cache(read)
        self._cost = 0.0

    @kept
    def _real(self) -> Link:
        with work.uncounted():
            return self._read()

    @kept
    def _choices(self) -> list[list[Hashable]]:
        """Notes speak of these groups by number."""
        return list(_by_membership(self._real).values())

    def link(self) -> Link | InputError:
        before = work.done()
        outline, fault = recalled(("link", self._question), self._outline)
        if outline is None:
            return InputError(*fault)
        self._cost = work.done() - before
        return replace(
            outline,
            readings=_completed(outline.readings, lambda: self._real.readings),
            **{name: tuple(map(frozenset, getattr(outline, name))) for name in _DEPARTURES},  # type: ignore[arg-type]
            under=cache(partial(self._departed, "under")),
            objection=cache(lambda challenge: next(iter(self._departed("objection", challenge)), None)),
        )

    def _outline(self) -> tuple[Link | None, Any]:
        try:
            link = self._read()
        except InputError as error:
            return None, error.args
        numbers = {choice: number for number, group in enumerate(_by_membership(link).values()) for choice in group}
        numbered: dict[str, Any] = {
            name: tuple(tuple(sorted({numbers[choice] for choice in one})) for one in getattr(link, name))
            for name in _DEPARTURES
        }
        return replace(link, **numbered), None

    def _departed(self, way: str, numbers: frozenset[int]) -> tuple[Reading, ...]:
        def real() -> tuple[Reading, ...]:
            departure: Departure = frozenset().union(*(self._choices[number] for number in numbers))
            with work.uncounted():
                found = self._real.under(departure) if way == "under" else (self._real.objection(departure),)
            return tuple(filter(None, found))

        def counted() -> tuple[Reading, ...]:
            # What it really takes depends on the departures that were read before it.
            work.spend(self._cost)
            return real()

        return _completed(recalled((way, self._question, numbers), counted), real)


def _by_membership(link: Link) -> dict[tuple[int, ...], list[Hashable]]:
    """The choices of a link, grouped by the places of the departures that hold them."""
    departures = [one for name in _DEPARTURES for one in getattr(link, name)]
    groups: dict[tuple[int, ...], list[Hashable]] = {}
    for choice in frozenset().union(*departures):
        groups.setdefault(tuple(place for place, one in enumerate(departures) if choice in one), []).append(choice)
    return dict(sorted(groups.items()))


def _completed(readings: tuple[Reading, ...], real: Callable[[], tuple[Reading, ...]]) -> tuple[Reading, ...]:
    def late(place: int, name: str) -> Any:
        return lambda: getattr(real()[place], name)()

    return tuple(replace(one, **{name: late(place, name) for name in _LATE}) for place, one in enumerate(readings))
