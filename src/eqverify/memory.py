"""Remembering what was worked out about an immutable object, for as long as that object lives."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar

_S = TypeVar("_S")
_R = TypeVar("_R")


def remembered(function: Callable[[_S], _R]) -> Callable[[_S], _R]:
    """Keep the result on the argument itself. Equal objects do not share it, so it may depend on their spans."""
    key = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def recall(subject: _S) -> _R:
        memory: dict[str, _R] = subject.__dict__
        if key not in memory:
            memory[key] = function(subject)
        return memory[key]

    return recall


class kept(Generic[_R]):
    """Like `functools.cached_property`, which before Python 3.12 takes a lock that costs more than a small result."""

    def __init__(self, function: Callable[[Any], _R]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, subject: Any, owner: type | None = None) -> _R:
        if subject is None:
            return self  # type: ignore[return-value]
        found = subject.__dict__[self._function.__name__] = self._function(subject)
        return found
