"""A normal density that is written out, and that one small edit would make integrate to 1."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ....latex import syntax as s
from ....notation.names import mention_of, mentions
from ....notation.outline import Part
from ....notation.records import head_of
from ....notation.scope import Scope
from ....notation.survey import survey
from ....steps import Doubt, Step
from ..likeness import label, labels, look, looks_in, size
from ..miniature import Miniature
from ..neighbours import Change, Comparison
from ..operands import every_operand, word_of
from ..rewriting import Rewriter, Rule
from ..typing_out import typed_out

_HEADS = frozenset({"p", "P", "f", "q", "N", "Pr", r"\phi", r"\varphi"})
_PLACES = tuple(map(s.Number, ("0.25", "0.5", "0.75", "1.25")))
_LONGEST = 40


def unnormalised_densities(step: Step, part: Part) -> Iterator[Doubt]:
    chain = part.node
    head = head_of(chain.sides[0]) if isinstance(chain, s.Chain) else None
    if not (isinstance(chain, s.Chain) and head and head.arguments and head.mention.name.letter in _HEADS):
        return
    variable = head.arguments[0].sides[-1] if isinstance(head.arguments[0], s.Chain) else head.arguments[0]
    for sign, side in zip(chain.relations, chain.sides[1:], strict=True):
        if sign.name not in ("=", ":=") or not mention_of(variable) or not _looks_normal(side, variable):
            continue
        if _mass(side, variable) in (1, 2):  # a half-normal has twice the height
            return
        comparison = Comparison(side, [chain.sides[0], side], arrays=False)
        for change in (*comparison.changes(), *_rescalings(side)):
            edited = comparison.edited(change)
            if change.kind not in ("symbol", "index", "order") and _mass(edited, variable) == 1:
                mend = typed_out(change, step.latex, Scope(step.macros, prose=True))
                message = f"this looks like a normal density, but it integrates to 1 only {change.words}"
                yield Doubt("probable-slip", message, mend.start, mend.end, mend=mend)
                return


def _looks_normal(side: s.Node, variable: s.Node) -> bool:
    """One exponential of the variable, and a factor with π, in one dimension."""
    parts = list(every_operand(side, frozenset()))
    powers = [one.body for one in parts if word_of(one.head) == "exp"]
    powers += [one.power for one in mentions(side) if label(one) == "e" and one.power]
    plain = all(one.kind == "plain" or word_of(one.head) == "exp" for one in parts) and not survey(side).linear
    if not (plain and len(powers) == 1 and isinstance(side, s.Product | s.Frac) and size(side) < _LONGEST):
        return False
    uses = [sum(look(node) == look(variable) for node in s.walk(one)) for one in (side, powers[0])]
    return r"\pi" in labels(side) and uses[0] == uses[1] == 1 and not survey(side).bold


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


def _mass(density: s.Node, variable: s.Node) -> int | None:
    """Its integral, if its logarithm is a parabola that opens downwards and the integral is a whole number."""
    case, masses = Miniature([density]), set()
    sides = [Rewriter([Rule(variable, place)])(density) for place in _PLACES]
    for seed in (0, 1):
        heights = [(case.values(side, seed) or (0.0,))[0] for side in sides]
        if min(heights) <= 0:
            return None
        a, b, c, d = map(math.log, heights)
        bend, slope = (a - 2 * b + c) * 8, (c - a) * 2
        if bend > -1e-6 or abs(b + slope * 0.75 + bend * 0.75**2 - d) > 1e-6:
            return None
        logarithm = b - slope**2 / (4 * bend) + math.log(math.pi / -bend) / 2
        masses.add(next((mass for mass in (1, 2) if abs(logarithm - math.log(mass)) < 1e-6), None))
    return masses.pop() if len(masses) == 1 else None
