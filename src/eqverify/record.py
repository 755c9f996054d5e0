"""Immutable dataclasses that are quick to define and quick to build.

A frozen dataclass compiles six methods when it is imported, and sets each field through a call. A record compiles one,
when it is first built, and leaves it to the type checker to see that no field is assigned.
What users get to hold is frozen in earnest.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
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
    dataclass(init=False, eq=False, repr=False)(cls)

    def first(self: Any, /, *parts: Any, **named: Any) -> None:
        cls.__init__ = _constructor(cls)
        cls.__init__(self, *parts, **named)

    for name, method in {"__init__": first, "__repr__": _shown, **(_comparing(cls) if eq else {})}.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls


def _constructor(cls: type) -> Any:
    """The `__init__` that `dataclass` would write."""
    scope: dict[str, Any] = {"_MISSING": MISSING}
    placed, named, lines = ["self"], ["*"], ["pass"]
    for one in fields(cls):
        name, made = one.name, one.default_factory is not MISSING
        scope[f"_{name}"] = one.default_factory if made else one.default
        if one.init:
            default = "=_MISSING" if made else f"=_{name}" * (one.default is not MISSING)
            (named if one.kw_only else placed).append(name + default)
            lines.append(f"self.{name} = " + f"_{name}() if {name} is _MISSING else " * made + name)
        elif made:
            lines.append(f"self.{name} = _{name}()")
    lines += ["self.__post_init__()"] * hasattr(cls, "__post_init__")
    exec(f"def __init__({', '.join(placed + named * (len(named) > 1))}): {'; '.join(lines)}", scope)
    return scope["__init__"]


def _shown(self: Any) -> str:
    parts = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{type(self).__qualname__}({', '.join(parts)})"


def _comparing(cls: Any) -> dict[str, Callable[..., Any]]:
    compared = attrgetter(*[one.name for one in fields(cls) if one.compare] or ["__class__.__name__"])

    def equal(self: Any, other: Any) -> Any:
        return other.__class__ is self.__class__ and compared(self) == compared(other)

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
