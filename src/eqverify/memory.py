"""Remembering what was worked out about an immutable object, for as long as that object lives."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import count, islice
from typing import Any, Generic, TypeVar

_S = TypeVar("_S")
_R = TypeVar("_R")
_UNKNOWN: Any = object()
_store = object.__setattr__


def remembered(function: Callable[[_S], _R]) -> Callable[[_S], _R]:
    """Keep the result on the argument itself. Equal objects do not share it, so it may depend on their spans."""
    key = sys.intern(f"{function.__module__}.{function.__qualname__}")

    @wraps(function)
    def recall(subject: _S) -> _R:
        # Asking for `__dict__` would make the object build one, and all its attributes slower to read.
        found: _R = getattr(subject, key, _UNKNOWN)
        if found is _UNKNOWN:
            _store(subject, key, found := function(subject))
        return found

    return recall


class kept(Generic[_R]):
    """Like `functools.cached_property`, which before Python 3.12 takes a lock that costs more than a small result."""

    def __init__(self, function: Callable[[Any], _R]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, subject: Any, owner: type | None = None) -> _R:
        if subject is None:
            return self  # type: ignore[return-value]
        _store(subject, self._function.__name__, found := self._function(subject))
        return found


class Replayed(Generic[_R]):
    """What an iterator gives, as often as it is asked for. Nothing is drawn from it before it is needed."""

    def __init__(self, items: Iterator[_R]) -> None:
        self._items = items
        self._drawn: list[_R] = []

    def __iter__(self) -> Iterator[_R]:
        for place in count():
            if place == len(self._drawn):
                self._drawn += islice(self._items, 1)
            if place == len(self._drawn):
                return
            yield self._drawn[place]

    def first(self, most: int) -> list[_R]:
        return list(islice(self, most))
