"""Terms and the records that hold them, as plain data: a digest to look them up by, and rows of JSON to keep."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from hashlib import blake2b
from typing import Any

from ..results import Guess, SymbolUse
from . import chance, problem, terms

_SIMPLE = frozenset((str, int, bool, type(None)))


def fingerprint(value: Any) -> str:
    """The same in every process for two values that are alike in all their fields, spans included."""
    kind: Any = type(value)
    if kind in _SIMPLE:
        return repr(value)
    if kind is tuple or kind is list:
        return f"({','.join([fingerprint(item) for item in value])})"
    if (names := getattr(kind, "__dataclass_fields__", None)) is not None:
        found: str | None = value.__dict__.get("_fingerprint")
        if found is None:
            spelt = kind.__name__ + fingerprint([getattr(value, name) for name in names])
            found = blake2b(spelt.encode(errors="backslashreplace"), digest_size=16).hexdigest()
            value.__dict__["_fingerprint"] = found
        return found
    if kind is dict:
        return f"dict{fingerprint(list(value.items()))}"
    if kind is frozenset:
        return f"set({','.join(sorted(map(fingerprint, value)))})"
    if kind.__repr__ is object.__repr__:
        raise TypeError(f"a {kind.__name__} has no fingerprint")
    return repr(value)


@cache
def _kinds() -> dict[str, Any]:
    """The only classes that rows can ask for. They are inert."""
    found = (*vars(terms).values(), *vars(chance).values(), *vars(problem).values(), Guess, SymbolUse)
    return {kind.__name__: kind for kind in found if isinstance(kind, type) and is_dataclass(kind)}


@cache
def _compared(kind: type) -> list[str]:
    if _kinds().get(kind.__name__) is not kind:
        raise TypeError(f"a {kind.__name__} cannot be kept")
    return [one.name for one in fields(kind) if one.compare]


def as_rows(value: Any) -> list[Any]:
    """One row for each distinct part, after those of its own parts. Fields that take no part in equality are lost."""
    rows: list[Any] = []
    places: dict[int, int] = {}

    def place(part: Any) -> int:
        if id(part) not in places:
            kind: Any = type(part)
            if kind in _SIMPLE:
                row = part
            elif kind is Fraction:
                row = ["/", part.numerator, part.denominator]
            elif kind is tuple:
                row = ["()", *map(place, part)]
            else:
                row = [kind.__name__, {name: place(getattr(part, name)) for name in _compared(kind)}]
            places[id(part)] = len(rows)
            rows.append(row)
        return places[id(part)]

    place(value)
    return rows


def from_rows(rows: list[Any]) -> Any:
    made: list[Any] = []
    for row in rows:
        if type(row) is not list:
            made.append(row)
        elif row[0] == "/":
            made.append(Fraction(row[1], row[2]))
        elif row[0] == "()":
            made.append(tuple([made[place] for place in row[1:]]))
        else:
            made.append(_kinds()[row[0]](**{name: made[place] for name, place in row[1].items()}))
    return made[-1]
