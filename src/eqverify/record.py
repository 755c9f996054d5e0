"""Immutable dataclasses that are quick to define and quick to build.

A frozen dataclass compiles six methods when it is imported, and sets each field through a call. A record compiles one,
and leaves it to the type checker to see that no field is assigned. What users get to hold is frozen in earnest.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform, overload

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


_layouts: dict[type, tuple[dict[str, int], Callable[[Any], Any], tuple[str, ...]]] = {}


def _layout(cls: type) -> tuple[dict[str, int], Callable[[Any], Any], tuple[str, ...]]:
    """The place of each argument of a constructor, a way to get them all, and those that need their names."""
    placed = [one.name for one in fields(cls) if one.init and not one.kw_only]
    named = tuple(one.name for one in fields(cls) if one.kw_only)
    values = attrgetter(*placed) if len(placed) > 1 else lambda value: [getattr(value, name) for name in placed]
    return _layouts.setdefault(cls, ({name: place for place, name in enumerate(placed)}, values, named))


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(value, /, **changes):
        """`dataclasses.replace`, in a third of the time."""
        cls = type(value)
        places, values, named = _layouts.get(cls) or _layout(cls)
        parts = list(values(value))
        keywords = {name: changes.pop(name, getattr(value, name)) for name in named} if named else None
        for name, new in changes.items():
            parts[places[name]] = new
        return cls(*parts, **keywords) if keywords else cls(*parts)
