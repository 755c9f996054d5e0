"""What a telling edit is worth: a refutation, a warning, or nothing.

An edit of form, such as a sign or a square, does work that no hypothesis could. An edit of a name does the work of a
sentence such as "x is an eigenvector", and an earlier equation may have been about another case. So each of those
needs more evidence.
"""

from __future__ import annotations

from collections import Counter

from ...core import terms as t
from ...core.tree import unknowns
from ...latex import syntax as s
from ...notation.letters import SIZE_LETTERS
from ...notation.names import mentions
from .consequences import is_repeated
from .evidence import is_telling, works_out
from .likeness import look, looks_in, size
from .operands import has_names
from .slips import Slip
from .support import Inquiry
from .suspicion import may_be_identity, relation
from .trial import Question

_SHORT = 3
_USUAL_SCALARS = frozenset(r"\alpha \beta \gamma \eta \lambda \mu \rho \sigma \tau a b c k s t".split())  # noqa: SIM905


def refutes(inquiry: Inquiry, slip: Slip) -> bool:
    question = inquiry.question
    if slip.false is None or not is_telling(question, slip) or not _is_meant_to_follow(question, slip):
        return False
    claim = relation(slip.false[0])
    # Shapes that clash were often only guessed, and any edit that changes the guess would seem to mend them.
    if claim is None:
        return slip.change.kind in ("order", "transpose") and not any(map(_has_tuple, question.sides))
    change, route = slip.change, slip.route
    if not inquiry.trial.step.display and ((route.substitutes and not works_out(slip)) or change.named):
        return False  # the sentence round a formula often holds its hypotheses
    if change.is_renaming and any(fact.bearing == "far" for fact in route.used):
        return False  # another section may use its names otherwise
    if change.kind == "symbol" and route.is_general and not may_be_identity(claim):
        return False
    return not (_may_be_one(question, slip) or _rests_on_a_guess(claim, slip))


def is_worth_a_warning(question: Question, slip: Slip) -> bool:
    change, substitutes = slip.change, slip.route.substitutes
    if not any(map(has_names, question.sides)):
        return False  # arithmetic that is not false, as 0 log 0 = 0, is a convention
    if change.kind == "symbol":  # short of a refutation, two names may well be related in words
        return bool(slip.verdict) and not substitutes and change.keeps_letters
    if change.named or (substitutes and question.standing != "step" and change.kind not in ("sign", "function")):
        return False
    if change.kind == "index" and not slip.route.is_general:
        return False  # an equation that was solved for a piece fits too many of them
    if slip.verdict:
        return True
    # The miniature alone speaks. It reads notation loosely, so most edits too often work there by chance.
    if not question.claimed and question.standing not in ("step", "lone"):
        return False
    shifted = change.kind in ("index", "exponent") and change.keeps_letters and not isinstance(change.new, s.Root)
    return change.kind == "sign" or (substitutes and shifted)


def _is_meant_to_follow(question: Question, slip: Slip) -> bool:
    """An equation that is drawn from no earlier one may be the next of several that are alike, or a new model."""
    concluding = any(fact.bearing == "proof" for fact in question.facts)
    if question.standing != "step" and not concluding and is_repeated(slip.mended):
        return False  # then the edit is what the new equation is there to show
    at_hand = any(fact.bearing in ("previous", "cited") for fact in slip.route.used)
    if question.standing == "restated" and not (concluding or at_hand):
        return False
    return question.claimed or not slip.route.substitutes or works_out(slip)


def _may_be_one(question: Question, slip: Slip) -> bool:
    """Whether the factor that comes or goes may be an orthogonal matrix, or a quantity that is said to be 1."""
    change = slip.change
    if change.kind != "factor":
        return False
    before, after = (Counter(one.name for one in mentions(node)) for node in (change.old, change.new))
    moved = (before - after) + (after - before)
    other = question.sides[slip.on_left]
    arrays = any(name.bold or (name.capital and name.letter not in SIZE_LETTERS) for name in moved)
    short = max(map(size, slip.route.posed(*question.sides))) <= _SHORT  # any two monomials are a factor apart
    copied = has_names(other) and look(other) in looks_in(change.new) - looks_in(change.old)
    return arrays or copied or (short and change.named)


def _rests_on_a_guess(claim: t.Rel, slip: Slip) -> bool:
    """Whether the edit may only have changed what the reader guessed."""
    names = unknowns(claim)
    if slip.verdict != "proved" and (slip.route.substitutes or any(one.arguments is not None for one in names)):
        return True  # a few points confirm neither a choice of premises nor what a function stands for
    # In dᵀλd a plain λ may have been taken for a vector, and then putting the factors in another order mends nothing.
    return slip.change.kind == "order" and any(one.shape and one.name in _USUAL_SCALARS for one in names)


def _has_tuple(side: s.Node) -> bool:
    """Nothing says whether [1, 1] is a row or a column."""
    nodes = list(s.walk(side))
    called = {id(factor) for node in nodes if isinstance(node, s.Product) for factor in node.factors[1:]}
    return any(isinstance(n, s.Brackets) and isinstance(n.body, s.Listing) and id(n) not in called for n in nodes)
