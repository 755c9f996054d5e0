"""Immutable nodes that are built once: equal nodes are one object.

So comparing and hashing cost nothing however large a term is, and what is worked out about a term (its shape, its free
symbols) serves every place where it occurs. It follows that `is` cannot tell two occurrences apart; use their places.
A node's hash is its address, so a set of nodes has no fixed order: where order matters, use a dict. And parts that are
equal count as the same, as 1, True and Fraction(1) do, so each part must be given in the type that its field declares.
"""

from __future__ import annotations

from collections import deque
from dataclasses import MISSING, FrozenInstanceError, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform
from weakref import ref

_N = TypeVar("_N", bound="Node")

_recent: deque[Node] = deque(maxlen=8_000)
"""Keeps the newest nodes alive, since each pass over a formula builds much the same ones again."""


class Node:
    __match_args__: ClassVar[tuple[str, ...]] = ()

    def parts(self) -> tuple[Any, ...]:
        parts: tuple[Any, ...] = self.__dict__["_parts"]
        return parts

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.parts()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.parts()))})"

    if not TYPE_CHECKING:  # a type checker would take this as leave to set any attribute

        def __setattr__(self, name, value):
            raise FrozenInstanceError(f"cannot assign to field {name!r}")


@dataclass_transform(frozen_default=True, eq_default=False)
def node(cls: type[_N]) -> type[_N]:
    """Make a dataclass whose constructor returns the living node with the same parts, if there is one."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or else `dataclass` writes one, slowly
    names = dataclass(init=False, eq=False, repr=False)(cls).__match_args__
    defaults = {name: getattr(cls, name, MISSING) for name in names}
    usual = tuple(defaults.values())
    count, required = len(names), usual.count(MISSING)
    living: dict[tuple[Any, ...], ref[_N]] = {}

    def named(parts: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        rest = [keywords.pop(name, defaults[name]) for name in names[len(parts) :]]
        if keywords or len(parts) > count or MISSING in rest[: max(required - len(parts), 0)]:
            raise TypeError(f"{cls.__name__} takes {', '.join(names)}")
        return (*parts, *rest)

    def build(_: type[_N], *parts: Any, **keywords: Any) -> _N:
        if keywords or len(parts) != count:
            plain = not keywords and required <= len(parts) < count
            parts = parts + usual[len(parts) :] if plain else named(parts, keywords)
        if (known := living.get(parts)) and (found := known()):
            return found
        made = object.__new__(cls)
        made.__dict__.update(zip(names, parts, strict=True), _parts=parts)
        reference = ref(made, partial(living.pop, parts))
        if found := living.setdefault(parts, reference)():  # another thread may have been quicker
            _recent.append(found)
            return found
        living[parts] = reference
        return made

    cls.__new__ = staticmethod(build)  # type: ignore[assignment]
    return cls
