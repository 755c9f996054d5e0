"""A normal density that is written out, and that one small edit would make integrate to 1."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ....latex import syntax as s
from ....notation.names import mention_of
from ....notation.outline import Part
from ....notation.rows import Row
from ....notation.scope import Scope
from ....notation.survey import survey
from ....steps import Doubt, Step
from ..likeness import ONE, label, labels, look, looks_in, size
from ..miniature import Miniature
from ..neighbours import Change, Comparison
from ..operands import every_operand, operands, word_of
from ..rewriting import Rewriter, Rule
from ..typing_out import typed_out
from .uses import doubt, usage

_PLACES = tuple(map(s.Number, ("0.25", "0.5", "0.75", "1.25")))
_LONGEST = 40


def unnormalised_densities(step: Step, part: Part) -> Iterator[Doubt]:
    for side in part.sides:
        for density, exponent in _bells(side):
            fixed = labels(Row.of(density).factors[0])
            variable = next((one.node for one in usage(exponent).uses if one.name not in fixed and not one.owner), None)
            if variable is None or (mass := _mass(density, variable)) in (1, 2):  # a half-normal has twice the height
                continue
            comparison = Comparison(density, [density], arrays=False)
            for change in (*comparison.changes(), *_rescalings(density)):
                if change.kind not in ("symbol", "index", "order") and _mass(comparison.edited(change), variable) == 1:
                    mend = typed_out(change, step.latex, Scope(step.macros, prose=True))
                    message = f"this looks like a normal density, but it integrates to 1 only {change.words}"
                    yield Doubt("probable-slip", message, mend.start, mend.end, mend=mend)
                    return
            if mass == math.inf:
                yield doubt("probable-slip", "this looks like a normal density, but it does not fall off", density)


def _bells(side: s.Node) -> Iterator[tuple[s.Node, s.Node]]:
    """Each exponential together with the one over a root of π before it, and its exponent."""
    for row in (Row.of(node) for node in s.walk(side) if isinstance(node, s.Product)):
        for place, factor in enumerate(row.factors[:-1]):
            if not isinstance(factor, s.Frac) or factor.numerator != ONE:
                continue
            one = next(operands(Row.of(row.part(place + 1)), frozenset()))
            mention, whole = mention_of(one.head), row.part(place, place + 1 + one.end)
            power = mention.power if mention and label(mention) == "e" else None
            exponent = one.body if word_of(one.head) == "exp" else power
            rooted = any(isinstance(part, s.Root) and r"\pi" in labels(part) for part in s.walk(factor))
            others = (*row.factors[:place], *row.factors[place + 1 + one.end :])
            if any(labels(other) and labels(other) <= labels(factor) for other in others):
                continue  # a change of variables has brought a factor that belongs to it
            if exponent and rooted and size(whole) < _LONGEST and _is_scalar(factor) and _is_scalar(exponent):
                yield whole, exponent


def _is_scalar(node: s.Node) -> bool:
    """Whether it is plain arithmetic on numbers."""
    arrays = survey(node).linear or survey(node).bold
    return not arrays and all(one.kind == "plain" for one in every_operand(node, frozenset()))


def _rescalings(side: s.Node) -> Iterator[Change]:
    """The square divided by a variance that the factor before it has."""
    names = [node for node in s.walk(side) if isinstance(node, s.Letter) and node.name not in ("e", r"\pi")]
    squares = [
        node for node in s.walk(side) if isinstance(node, s.Scripts) and isinstance(node.base, s.Brackets) and node.sup
    ]
    for square in squares[-1:]:
        for name in (one for one in names if look(one) not in looks_in(square)):
            for scale in (s.Scripts(name, None, s.Number("2")), name):
                yield Change("factor", square, s.Frac(square, scale), "with this square divided by the variance")


def _mass(density: s.Node, variable: s.Node) -> float | None:
    """Its integral, if its logarithm is a parabola and the integral is 1, 2 or infinite."""
    case, masses = Miniature([density]), set()
    sides = [Rewriter([Rule(variable, place)])(density) for place in _PLACES]
    for seed in (0, 1):
        heights = [(case.values(side, seed) or (0.0,))[0] for side in sides]
        if min(heights) <= 0:
            return None
        a, b, c, d = map(math.log, heights)
        bend, slope = (a - 2 * b + c) * 8, (c - a) * 2
        if abs(b + slope * 0.75 + bend * 0.75**2 - d) > 1e-6:
            return None
        if bend > -1e-6:
            return math.inf
        logarithm = b - slope**2 / (4 * bend) + math.log(math.pi / -bend) / 2
        masses.add(next((mass for mass in (1, 2) if abs(logarithm - math.log(mass)) < 1e-6), None))
    return masses.pop() if len(masses) == 1 else None
