"""How a symbol is written with its indices and arguments, and which letter a bound symbol gets."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import chain, count

from ..terms import Named, Slot, Symbol, Term
from ..tree import children, free_symbols
from .pieces import Level, Piece, enclose, index_list, script

_SEPARATORS = {"(": ", ", ";": "; ", "|": r" \mid ", "‖": r" \,\|\, "}


def spell(
    symbol: Symbol,
    base: str,
    indices: Sequence[str] = (),
    arguments: Sequence[str] = (),
    *,
    entry: Sequence[str] = (),
    primes: int = 0,
) -> Piece:
    """`base` with the symbol's scripts, each index and argument in its slot, and an entry's indices below."""
    values = [*indices, *arguments]
    if symbol.template:
        text = re.sub(r"#(\d)", lambda found: _placed(values, found), symbol.template)
        return Piece(text, Level.ATOM if text.endswith((")", "]")) else Level.FACTOR)
    usual: list[Slot] = ["_"] * len(indices)
    usual += ["("] * len(arguments)
    placed = list(zip([*symbol.slots, *usual[len(symbol.slots) :]], values, strict=False))

    def within(slot: Slot, left: str = "", right: str = "") -> str:
        found = [value for place, value in placed if place == slot]
        return "" if not found else left + ",".join(found) + right if left else index_list(found)

    below = [symbol.sub, within("_"), within("_()", "(", ")"), index_list(entry)]
    above = ",".join(filter(None, [symbol.sup, within("^")])) + within("^()", "(", ")") + within("^[]", "[", "]")
    lower = script("_", ",".join(filter(None, below)))
    primed = base.endswith("'")
    if primed and lower and above:
        base = f"{{{base}}}"
    text = base + lower + script("^", above)
    if primes:
        text = (f"{{{text}}}" if above else text) + "'" * primes
    listed = [(_SEPARATORS[slot], value) for slot, value in placed if slot in _SEPARATORS]
    if listed:
        return Piece(text + enclose(listed[0][1] + "".join(before + value for before, value in listed[1:])))
    return Piece(text, Level.FACTOR if above or primed else Level.ATOM)


def _placed(values: Sequence[str], found: re.Match[str]) -> str:
    place = int(found[1]) - 1
    if not 0 <= place < len(values):
        return r"\cdot "
    before = found.string[: found.start()]
    if before.endswith(("_", "^")):
        return script(before[-1], values[place])[1:]
    return " " * before[-1:].isalpha() + values[place] + " " * found.string[found.end() :][:1].isalpha()


def visible(term: Term) -> list[Symbol]:
    """The free symbols, and those that appear only in the labels of defined names."""
    found = dict(free_symbols(term))
    pending, seen = [term], {term}
    while pending:
        part = pending.pop()
        if isinstance(part, Named):
            found.update(free_symbols(part.label))
        else:
            new = [child for child in children(part) if child not in seen]
            seen.update(new)
            pending += new
    return list(found)


def unused_letter(symbol: Symbol, taken: Collection[str]) -> str:
    """A letter of the kind that suits a bound symbol, and is not `taken`."""
    if symbol.shape:
        letters = [rf"\mathbf{{{letter}}}" for letter in "uvzwsr"]
    else:
        letters = list("ijklrspqab" if symbol.domain in ("integer", "size") else "tsuvzwrq")
    candidates = chain(letters, (letters[0] + "'" * primes for primes in count(1)))
    return next(letter for letter in candidates if letter not in taken)
