"""Code for arrays whose axes have names, so that broadcasting and transposing follow from which axes two share.

Every piece of code is put in brackets before it is used. `tidying` removes those that are not needed.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from ...core.terms import Term
from ...errors import InputError
from ...record import record
from .dialects import Dialect


@record(eq=False)
class Axis:
    length: Term
    letter: str = ""
    """The author's index, for `einsum`."""


Axes = tuple[Axis, ...]


@record
class Array:
    """It is the same all along any axis that it lacks."""

    code: str
    axes: Axes = ()
    plain: bool = False
    """A Python number, on which PyTorch's functions do not act."""
    role: Literal["", "identity", "inverse"] = ""
    """What a product can use. Of an inverse, `other` is the matrix itself."""
    other: str = ""
    """Otherwise, where it is not just `.T`, the code of its transpose."""

    def renamed(self, names: Mapping[Axis, Axis]) -> Array:
        return replace(self, axes=tuple(names.get(axis, axis) for axis in self.axes))


def unwritable(what: str) -> InputError:
    return InputError(f"no code can be written for {what}", "no-code")


def union(arrays: Iterable[Array]) -> Axes:
    """All their axes, in the order of the array that has most."""
    ranked = sorted(arrays, key=lambda array: -len(array.axes))
    return tuple(dict.fromkeys(axis for array in ranked for axis in array.axes))


def ordered(array: Array, axes: Sequence[Axis], dialect: Dialect) -> Array:
    """With the axes that it has in this order."""
    wanted = tuple(axis for axis in axes if axis in array.axes)
    if wanted == array.axes:
        return array
    if array.role == "identity":
        return replace(array, axes=wanted)
    if array.role == "inverse" and len(wanted) == 2:
        return Array(f"({array.code}).T", wanted, role="inverse", other=f"({array.other}).T")
    if len(wanted) == 2:
        return Array(array.other or f"({array.code}).T", wanted, other=array.code)
    return Array(dialect.spell("permute", array.code, ", ".join(str(array.axes.index(one)) for one in wanted)), wanted)


def aligned(array: Array, axes: Sequence[Axis], dialect: Dialect) -> str:
    """Code that broadcasts against an array with these axes."""
    code = ordered(array, axes, dialect).code
    slots = [":" if axis in array.axes else "None" for axis in axes]
    slots = slots[slots.index(":") :] if array.axes else []
    return f"({code})[{', '.join(slots)}]" if "None" in slots else code


def entrywise(template: str, operands: Sequence[Array], dialect: Dialect, *, keeps_plain: bool = True) -> Array:
    axes = union(operands)
    code = template.format(*(f"({aligned(operand, axes, dialect)})" for operand in operands))
    return Array(code, axes, keeps_plain and all(operand.plain for operand in operands))


def reduced(name: str, array: Array, gone: Sequence[Axis], dialect: Dialect) -> Array:
    """A sum, a mean, a product or an extremum along some axes."""
    kept = tuple(axis for axis in array.axes if axis not in gone)
    places = tuple(place for place, axis in enumerate(array.axes) if axis in gone)
    along = f", {dialect.axis}={places[0] if len(places) == 1 else places}" if kept else ""
    return Array(f"{dialect.spell(name)}({array.code}{along})", kept)
