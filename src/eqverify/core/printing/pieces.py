"""Printed fragments that know how tightly they bind, and the brackets and scripts that go round them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from fractions import Fraction

from ...record import record


class Level(IntEnum):
    """How tightly a fragment holds together, loosest first."""

    QUANTIFIED = 0
    IMPLICATION = 1
    CONNECTIVE = 2
    RELATION = 3
    SUM = 4
    INFIX = 5
    PRODUCT = 6
    FACTOR = 7
    """May stand in a product, but takes no superscript: a fraction, or what already has one."""
    ATOM = 8


@record
class Piece:
    text: str
    level: Level = Level.ATOM
    closed: str | None = None
    """Set if `text` would swallow a factor written after it, as a sum does: the spelling that would not."""

    @property
    def safe(self) -> str:
        return self.closed or self.text

    def at(self, level: Level) -> Piece:
        """The fragment, in parentheses unless it binds at least this tightly."""
        return self if self.level >= level else Piece(enclose(self.text))


_TALL = re.compile(r"\\(?:frac|sum|prod|int|begin|left|binom)(?![A-Za-z])")
_TOKEN = re.compile(r"[A-Za-z0-9*]|\\(?:top|infty|ell|alpha|beta|gamma|theta|lambda|mu|nu|tau|phi|sigma|pi)")


def enclose(text: str, left: str = "(", right: str = ")") -> str:
    """Put delimiters round `text`. They stretch round what is tall, and round bars, which could pair wrongly."""
    if _TALL.search(text) or ("|" in left and "|" in text):
        return rf"\left{left} {text} \right{right}"
    return f"{left}{' ' * left[-1].isalpha()}{text}{' ' * right[-1].isalpha()}{right}"


def bracketed(text: str) -> str:
    """An operator's operand: square brackets, if round ones are already in use inside."""
    return enclose(text, "[", "]") if "(" in text.replace("{(", "") else enclose(text)


def opened(text: str) -> Piece:
    """An operator whose reach extends to the end of the product that it stands in."""
    return Piece(text, Level.FACTOR, enclose(text))


def script(mark: str, text: str) -> str:
    return "" if not text else f"{mark}{text}" if _TOKEN.fullmatch(text) else f"{mark}{{{text}}}"


def index_list(indices: Sequence[str]) -> str:
    """Single letters run together, as in A_{ij}; anything else needs commas."""
    return ("" if all(len(index) == 1 and index.isalpha() for index in indices) else ",").join(indices)


def numeral(value: Fraction, places: int | None) -> Piece:
    if value < 0:
        return Piece("-" + numeral(-value, places).text, Level.SUM)
    if places and (scaled := value * 10**places).denominator == 1:
        digits = _digits(int(scaled)).rjust(places + 1, "0")
        return Piece(f"{digits[:-places]}.{digits[-places:]}")
    if value.denominator == 1:
        return Piece(_digits(value.numerator))
    return Piece(rf"\frac{{{_digits(value.numerator)}}}{{{_digits(value.denominator)}}}", Level.FACTOR)


def _digits(value: int) -> str:
    """Python refuses to write more than 4,300 digits at once."""
    if value.bit_length() < 2000:
        return str(value)
    half = value.bit_length() * 3 // 20
    high, low = divmod(value, 10**half)
    return _digits(high) + _digits(low).rjust(half, "0")
