"""How large a formula may be, and the errors that say where reading stopped."""

from __future__ import annotations

from typing import Protocol

from ..errors import InputError

MAX_BYTES = 100_000
MAX_DEPTH = 100
MAX_TOKENS = 1_000_000
MAX_DIGITS = 4_000
"""Python converts no more than 4,300 digits to an integer."""


class Spanned(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def fault(message: str, place: Spanned, code: str = "unreadable") -> InputError:
    return InputError(message, code, start=place.start, end=place.end)


def too_deep(place: Spanned) -> InputError:
    return fault(f"the formula is nested more than {MAX_DEPTH} deep, which is the limit", place, "limit")
