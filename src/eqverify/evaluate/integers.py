"""Choosing the sizes and the other lone integers, on which the shapes of everything else depend."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..core import terms as t
from ..core.terms import Symbol, Term
from ..core.tree import free_symbols, walk
from .draws import Dice
from .ledger import Undefined, Unsupported, Unsure
from .machine import start
from .points import Key, Point
from .scalars import floor, integer, whole_number
from .setting import Setting


def choose(setting: Setting, point: Point, dice: Dice, wishes: Mapping[Symbol, int], aim: Term | None) -> bool:
    """Backtrack until the hypotheses that mention nothing else hold, staying near the wished values."""
    symbols = setting.counters
    rules: dict[Symbol, list[Term]] = {symbol: [] for symbol in symbols}
    for given in (*setting.givens, *filter(None, [aim])):
        if (free := free_symbols(given)) and all(symbol in rules for symbol in free):
            rules[max(free, key=symbols.index)].append(given)
    trials = 400

    def holds(conditions: list[Term]) -> bool:
        with suppress(Undefined, Unsure):
            return all(map(start(setting, point, hypothesis=True).value, conditions))
        return False

    def named(symbol: Symbol) -> list[int]:
        """The values to which the hypotheses compare it, and their neighbours."""
        known, found = symbols[: symbols.index(symbol)], []
        for part in walk(*(rule for some in rules.values() for rule in some if symbol in free_symbols(rule))):
            sides = (
                (part.left, part.right) if isinstance(part, t.Rel) else part.values if isinstance(part, t.OneOf) else ()
            )
            for side in sides:
                if all(other in known for other in free_symbols(side)):
                    with suppress(Undefined, Unsure, Unsupported):
                        centre = integer(floor(start(setting, point).value(side)))
                        found += [centre, centre + 1, centre - 1, centre + 2 + dice.below(4)]
        return found

    def options(symbol: Symbol) -> Iterator[int]:
        wish = wishes[symbol] if symbol in wishes else dice.whole(symbol)
        yield wish
        near = [1 + dice.below(dice.largest) for _ in range(2)] * (symbol not in wishes)
        others = sorted(
            dict.fromkeys([*range(-3, 13), *named(symbol)]), key=lambda k: abs(k - wish) + dice.random.random()
        )
        yield from (k for k in dict.fromkeys(near + others) if k != wish and (k > 0 or symbol.domain != "size"))

    def extend(place: int) -> bool:
        nonlocal trials
        if place == len(symbols):
            return True
        symbol = symbols[place]
        for value in options(symbol):
            if (trials := trials - 1) < 0:
                break
            point.values[Key(symbol)] = whole_number(value)
            if (not rules[symbol] or holds(rules[symbol])) and extend(place + 1):
                return True
        return False

    return extend(0)
