"""The factor that a term lacks, worked out and not guessed.

Where a side is linear in one of its terms, its values with the term as it is and with the term doubled show by what the
term must be multiplied. That is a slip only if it is a simple fraction, perhaps times a power of one name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product

from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import mentions
from ...notation.rows import Row
from ...notation.survey import survey
from .likeness import BESIDE, MINUS, ONE, TWO, grouped, labels, look, row_of, total
from .miniature import Miniature
from .neighbours import Change, Comparison
from .operands import spliced, standing_alone

_SEEDS = range(3)
_LARGEST = 12

Gap = Callable[[s.Node, int], float | None]
"""By how much the sides differ at a seed, with this in place of the edited one."""


def missing_factors(comparison: Comparison, case: Miniature, gap: Gap) -> Iterator[Change]:
    names = _plain_names(case.sides)
    for term in comparison.terms():
        doubled = comparison.edited(_scaled(term, Fraction(2), ONE, 1))
        needed: list[float] = []
        for seed in _SEEDS:
            now, then = gap(comparison.side, seed), gap(doubled, seed)
            if now is None or then is None or abs(then - now) < 1e-7:
                break
            needed.append(1 - now / (then - now))
        else:
            yield from _recognised(term, needed, names, case)


def _plain_names(sides: Sequence[s.Node]) -> list[s.Node]:
    """Beside a transpose a capital is a matrix, and one that goes may have met its inverse."""
    arrays = any(survey(side).linear for side in sides)
    found = (one for side in sides for one in mentions(side) if not (arrays and one.name.capital))
    bare = (one.name.base for one in found if one.name.bare and not one.indices)
    alone = standing_alone(sides)
    return list({look(one): one for one in bare if isinstance(one, s.Letter) and labels(one) <= alone}.values())


def _recognised(term: s.Node, needed: list[float], names: list[s.Node], case: Miniature) -> Iterator[Change]:
    for name, power in ((ONE, 1), *product(names, (1, -1, 2, -2))):
        ratios = [one / ((case.values(name, seed) or (1,))[0] or 1) ** power for seed, one in enumerate(needed)]
        factor = Fraction(ratios[0]).limit_denominator(_LARGEST)
        if 0 < abs(factor) <= _LARGEST and all(abs(factor - one) < 1e-5 for one in ratios):
            if abs(factor) != 1 or name != ONE:
                yield _scaled(term, factor, name, power)
            return


def _scaled(term: s.Node, factor: Fraction, name: s.Node, power: int) -> Change:
    above: list[s.Node] = [s.Number(str(abs(factor.numerator)))] * (abs(factor.numerator) != 1)
    below: list[s.Node] = [s.Number(str(factor.denominator))] * (factor.denominator != 1)
    (above if power > 0 else below).extend([name if abs(power) == 1 else s.Scripts(name, None, TWO)] * (name != ONE))
    top, bottom = (row_of(part, [BESIDE] * len(part)) for part in (above, below))
    number = s.Frac(top, bottom) if below else top
    number = grouped(total([(MINUS, number)])) if factor < 0 else number
    row = Row.of(grouped(term) if isinstance(term, s.Sum) else term)
    new = spliced(row, 0, 0, number)
    if isinstance(row.factors[0], s.Number):
        new = row_of([number, *row.factors], [BESIDE, s.Operator("cdot"), *row.signs[1:]])
    return Change("factor", term, new, f"with a factor ${spell(number)}$ here", named=name != ONE)
