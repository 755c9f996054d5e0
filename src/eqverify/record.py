"""Immutable dataclasses that are quick to define and quick to build.

A frozen dataclass compiles six methods when it is imported, and sets each field through a call. A record compiles one,
and leaves it to the type checker to see that no field is assigned. What users get to hold is frozen in earnest.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

_R = TypeVar("_R")


@overload
def record(cls: type[_R], /) -> type[_R]: ...
@overload
def record(*, eq: bool) -> Callable[[type[_R]], type[_R]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: Any = None, /, *, eq: bool = True) -> Any:
    """Like `dataclass(frozen=True)`. Without `eq`, a record is equal only to itself."""
    if cls is None:
        return partial(record, eq=eq)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or else `dataclass` writes one, slowly
    dataclass(eq=False, repr=False)(cls)
    for name, method in {"__repr__": _shown, **(_comparing(cls) if eq else {})}.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls


def _shown(self: Any) -> str:
    parts = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{type(self).__qualname__}({', '.join(parts)})"


def _comparing(cls: Any) -> dict[str, Callable[..., Any]]:
    compared = attrgetter(*[one.name for one in fields(cls) if one.compare] or ["__class__.__name__"])

    def equal(self: Any, other: Any) -> Any:
        return compared(self) == compared(other) if other.__class__ is self.__class__ else NotImplemented

    return {"__eq__": equal, "__hash__": lambda self: hash(compared(self))}
