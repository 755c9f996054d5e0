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
from ...notation.names import mentions
from .consequences import is_repeated
from .evidence import is_telling, works_out
from .likeness import size
from .operands import has_names
from .slips import Slip
from .support import Inquiry
from .suspicion import relation, vocabulary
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
    if slip.on_left and any(fact.bearing not in ("previous", "cited") for fact in route.used):
        return False  # such an edit makes the line before fit the premises that were found, where another was meant
    if (change.named or change.kind == "symbol") and not _uses_no_fact(question, claim, slip):
        return False
    return not _rests_on_a_guess(claim, slip)


def is_worth_a_warning(inquiry: Inquiry, slip: Slip) -> bool:
    question, step = inquiry.question, inquiry.trial.step
    change, substitutes = slip.change, slip.route.substitutes
    if not has_names(question.right) and (question.standing == "restated" or not has_names(question.left)):
        return False  # a new value; or arithmetic that is not false, and so a convention such as 0 log 0 = 0
    if change.kind == "symbol":  # short of a refutation, two names may well be related in words
        unmarked = isinstance(change.new, s.Letter)  # ȳ and y* are y, if it is real
        return bool(slip.verdict) and not substitutes and change.keeps_letters and not unmarked
    if change.kind in ("inverse", "transpose", "order") and slip.false is None:
        return False  # without a counterexample, the shapes were only guessed
    if change.named or (substitutes and not (step.display and _survives_a_choice_of_premises(question, slip))):
        return False
    # Where the miniature alone speaks, it reads notation so loosely that most edits too often work by chance.
    asserted = question.claimed or question.standing in ("step", "lone")
    return bool(slip.verdict) or (asserted and (change.kind == "sign" or substitutes))


def _survives_a_choice_of_premises(question: Question, slip: Slip) -> bool:
    """With earlier equations to choose from, only a sign, a lost function or a count that is one off is rare enough."""
    change = slip.change
    if change.kind in ("index", "exponent"):
        shifted = change.keeps_letters and any(isinstance(one, s.Sum) for one in (change.old, change.new))
        return shifted and question.standing == "step" and slip.route.is_general
    return change.kind == "sign" or (change.kind == "function" and bool(slip.verdict))


def _is_meant_to_follow(question: Question, slip: Slip) -> bool:
    """An equation that is drawn from no earlier one may be the next of several that are alike, or a new model."""
    concluding = any(fact.bearing == "proof" for fact in question.facts)
    if question.standing != "step" and not concluding and is_repeated(slip.mended):
        return False  # then the edit is what the new equation is there to show
    at_hand = any(fact.bearing in ("previous", "cited") for fact in slip.route.used)
    if question.standing == "restated" and not (concluding or at_hand):
        return False
    return question.claimed or not slip.route.substitutes or works_out(slip)


def _uses_no_fact(question: Question, claim: t.Rel, slip: Slip) -> bool:
    """Whether the names of the two sides leave no room for a statement that would do the edit's work.

    A step that brings in a name has used what is known of it. A factor whose name is gone may have been 1, and so may
    a matrix, a norm or a call."""
    change = slip.change
    left, right = vocabulary(claim.left), vocabulary(claim.right)
    solving = question.standing != "step" and not slip.route.is_general
    if change.kind == "symbol":
        return solving or right <= left
    before, after = (Counter(one.name for one in mentions(node)) for node in (change.old, change.new))
    moved = (before - after) + (after - before)
    arrays = any(name.bold or name.capital for name in moved)
    short = max(map(size, slip.route.posed(*question.sides))) <= _SHORT  # any two monomials are a factor apart
    return len(moved) == 1 and not arrays and not short and (solving or right == left)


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
