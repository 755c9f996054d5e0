"""Whether an edit that mends a link shows a slip. Some work because they undo what the step was meant to do."""

from __future__ import annotations

from ...core.tree import unknowns
from ...latex import syntax as s
from .likeness import ZERO, labels, look, size
from .miniature import Miniature
from .slips import Slip
from .suspicion import relation
from .trial import Question

_USUAL_SCALARS = frozenset(r"\alpha \beta \gamma \eta \lambda \mu \rho \sigma \tau a b c k s t".split())  # noqa: SIM905


def is_telling(question: Question, slip: Slip, case: Miniature | None = None) -> bool:
    """`case` is the one in which the edit was found."""
    change, (left, right) = slip.change, slip.mended.sides
    whole = change.old is question.sides[not slip.on_left]
    # Nobody writes a line twice, so a step that differs from its neighbour by just the edit was made on purpose.
    if look(left) == look(right) and (change.kind != "sign" or change.within & {"argument", "index", "mean"}):
        return False
    if question.loose and (change.kind not in ("sign", "function", "index") or (case and _is_rescaled(case))):
        return False
    if case and not _is_fair(case, slip):
        return False
    if change.kind == "term" and change.named:
        return False  # the step may know that the term vanishes
    if change.kind == "factor" and change.named and size(change.new) + size(change.old) and _extent(slip) > 2:
        return False  # or that the factor is 1
    if change.kind == "symbol" and whole and question.standing != "step":
        return False
    if change.kind == "symbol" and look(change.new) == look(question.left):
        return False
    lone = question.standing == "lone" or (
        question.standing in ("follows", "restated") and not slip.route.substitutes and case is not None
    )
    if lone and (change.named or change.kind in ("symbol", "index", "term")):
        return False
    if lone and (labels(question.left) != labels(question.right) or min(map(size, question.sides)) < 2):
        return False
    return slip.false is None or _is_confirmation(question, slip)


def _extent(slip: Slip) -> int:
    return abs(size(slip.change.new) - size(slip.change.old))


def _is_rescaled(case: Miniature) -> bool:
    values = [[case.values(side, seed) for side in case.sides] for seed in (0, 1)]
    (a, b), (c, d) = ([(one or (0.0,))[0] for one in pair] for pair in values)
    return abs(a * d - b * c) < 1e-6 * abs(a * d)


def _is_fair(case: Miniature, slip: Slip) -> bool:
    """Whether the special case itself is not what lets the edit work."""
    change = slip.change
    # With one term to a sum, changing a limit or an index can make anything vanish.
    if case.collapsed and ("index" in change.within or change.kind == "symbol"):
        return False
    # Every path of a chain rule has the same value here, so a sum over paths is a multiple of the derivative.
    if case.has_chain_rule and change.kind in ("factor", "term", "number"):
        return False
    posed = slip.route.posed(*slip.mended.sides)
    vanishes = all(abs(value) < 1e-7 for value in case.values(posed[0]) or ())
    return (
        not vanishes
        or bool(slip.route.equation)
        or (ZERO in posed and change.kind == "sign" and not case.cast.has_means)
    )


def _is_confirmation(question: Question, slip: Slip) -> bool:
    """Whether the engine's refutation rests on no guess that the edit merely changes."""
    assert slip.false is not None
    claim, kind = relation(slip.false[0]), slip.change.kind
    # Shapes that clash were often only guessed, and any edit that changes the guess would seem to mend them.
    if claim is None:
        return kind in ("order", "transpose") and not any(map(_has_tuple, question.sides))
    if slip.verdict != "proved" and any(one.arguments is not None for one in unknowns(claim)):
        return False  # what a function that is only named stands for was guessed, and a few points prove no guess
    # In dᵀλd a plain λ may have been taken for a vector, and then putting the factors in another order mends nothing.
    return not (kind == "order" and any(one.shape and one.name in _USUAL_SCALARS for one in unknowns(claim)))


def _has_tuple(side: s.Node) -> bool:
    """Nothing says whether [1, 1] is a row or a column."""
    nodes = list(s.walk(side))
    called = {id(factor) for node in nodes if isinstance(node, s.Product) for factor in node.factors[1:]}
    return any(isinstance(n, s.Brackets) and isinstance(n.body, s.Listing) and id(n) not in called for n in nodes)
