"""Whether a fact that the text gives only in words, or that goes without saying, does the work of a slip's edit.

A step that uses w_ij = w_ji is one edit from an identity, just as a step with a mistyped index is.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from math import isclose, log10
from operator import ne

from ...core.functions import SPELLINGS
from ...evaluate import enclose
from ...latex import syntax as s
from ...latex.spelling import spell
from ...notation.names import literal_of, mention_of, mentions
from ...notation.rows import Row
from ...steps import Remit
from .likeness import ZERO, label, look, looks_in, signed_terms, size
from .miniature import holds_in_miniature
from .neighbours import Change
from .operands import Alone, every_operand, standing_alone
from .outcomes import STATE_THE_FACT, Outcome
from .rewriting import Rewriter, Rule
from .slips import Slip
from .suspicion import relation
from .trial import Question, Sides, Trial

_OF_NAMES: tuple[Remit, ...] = ("symmetry", "values", "sameness")
"""What any reason may be about, whatever its words are."""
_CONSTANTS_OF_INTEGRATION = (s.Letter("C"), s.Letter("c"), s.Letter("K"))
_BINDERS = ("sum", "integral", "extremum", "mean")
_INTEGRAL = s.Mark("int")


def grounded(trial: Trial, outcome: Outcome) -> Outcome | None:
    """A fact that does the edit's work leaves nothing to report. One that is only suspected leaves a warning.

    None if the link then is no claim."""
    question, slip = outcome.question, outcome.slip
    if question.standing in ("forced", "defining") or outcome.holds or not (slip or outcome.is_refuted):
        return outcome
    fitting = [one for one in trial.step.grounds if _does_the_work(one.remit, outcome)]
    said = next((f"“{one.words}”" for one in fitting if one.remit != "reason"), None)
    if ground := said or (slip and _tacit_ground(question, slip)):
        return _resting_on(ground, outcome) if question.claimed else None
    doubt = "the reason that the text gives" if fitting else slip and _possible_function(question, slip.change)
    return replace(_resting_on(doubt, outcome), slip=slip) if doubt else outcome


def _resting_on(ground: str, outcome: Outcome) -> Outcome:
    if not outcome.is_refuted:
        return replace(outcome, slip=None)
    message = f"it is false as it stands, but may rest on {ground}"
    return outcome.undecided("unconfirmed", message, "role claim", hint=STATE_THE_FACT)


def _does_the_work(remit: Remit, outcome: Outcome) -> bool:
    if remit in ("arithmetic", "unit"):
        return remit == "arithmetic" or _differs_by_a_power_of_ten(outcome)
    if outcome.slip is None:
        return False
    change, sides = outcome.slip.change, outcome.question.sides
    match remit:
        case "symmetry":
            return (
                change.kind in ("order", "transpose") or _takes_another_member(change) or _is_in_a_call(change, sides)
            )
        case "values":
            return change.named or _takes_another_member(change) or _changes_a_power(change, sides)
        case "sameness":
            return _takes_another_member(change)
        case "scale":
            return change.kind in ("factor", "number", "sign", "exponent")
        case "sign":
            return change.kind in ("sign", "inverse") or _changes_a_power(change, sides)
    return any(_does_the_work(one, outcome) for one in _OF_NAMES)


def _takes_another_member(change: Change) -> bool:
    """As n₁ for n₂ does."""
    names = (mention_of(change.old), mention_of(change.new)) if change.kind == "symbol" else ()
    stems = [(one.name.letter, one.name.primes) for one in names if one]
    return change.kind == "index" or "index" in change.within or (len(stems) == 2 and stems[0] == stems[1])


def _changes_a_power(change: Change, sides: Sides) -> bool:
    powers = (node.sup for side in sides for node in s.walk(side) if isinstance(node, s.Scripts))
    written = literal_of(change.old) is not None and any(change.old is power for power in powers)
    return written or change.kind in ("exponent", "inverse")


def _is_in_a_call(change: Change, sides: Sides) -> bool:
    return "argument" in change.within or _call_round(change, sides, standing_alone(sides)) is not None


def _call_round(change: Change, sides: Sides, alone: Alone) -> tuple[s.Node, s.Brackets] | None:
    """The innermost brackets round the edit that follow a name which never stands without some, and that name."""
    rows = (node.factors for side in sides for node in s.walk(side) if isinstance(node, s.Product))
    calls = [
        (head, after)
        for row in rows
        for head, after in pairwise(row)
        if (name := mention_of(head)) and label(name) not in alone and name.name.letter.lower() not in SPELLINGS
        if isinstance(after, s.Brackets) and after.left == "(" and any(change.old is node for node in s.walk(after))
    ]
    return min(calls, key=lambda call: size(call[1]), default=None)


def _unknown_call_round(question: Question, change: Change) -> tuple[s.Node, s.Brackets] | None:
    """The same, for a name of which no formula of the text shows whether it is a function or a factor."""
    alone = standing_alone([question.part.node, *(fact.node for fact in question.facts)])
    call = _call_round(change, question.sides, alone)
    defined = {name for fact in question.facts if fact.kind == "function" for name in fact.subjects}
    return None if call is None or defined.intersection(one.name for one in mentions(call[0])) else call


def _possible_function(question: Question, change: Change) -> str | None:
    call = None if "argument" in change.within else _unknown_call_round(question, change)
    if call is None or isinstance(call[1].body, s.Listing):  # with several arguments it has been read as one
        return None
    return f"what ${spell(call[0])}$ is, if that is a function"


def _differs_by_a_power_of_ten(outcome: Outcome) -> bool:
    claim = outcome.link and relation(outcome.link)
    values = [float(low) for side in (claim.left, claim.right) for low, _ in enclose(side) or ()] if claim else []
    if len(values) != 2 or values[0] * values[1] <= 0:
        return False
    return isclose(power := log10(values[0] / values[1]), round(power), abs_tol=0.01)


def _tacit_ground(question: Question, slip: Slip) -> str | None:
    if _joins_mirror_images(question, slip):
        return "a symmetry in two indices or arguments"
    if _negates_an_argument(question, slip.change):
        return "a function that is even"
    if _only_turns_a_variable_round(slip):
        return "a bound variable that runs over both signs"
    if _only_reorders_factors(slip):
        return "factors that anticommute"
    return "an arbitrary constant" if _is_about_a_constant_of_integration(question) else None


def _joins_mirror_images(question: Question, slip: Slip) -> bool:
    """Whether a side has both a_ij and a_ji, and the edit takes one for the other. Bayes' rule has p(a | b) and
    p(b | a) for another reason."""
    change = slip.change
    old, new = look(change.old), look(change.new)
    mirrored = Counter(old) == Counter(new) and "|" not in old
    inside = _takes_another_member(change) or _is_in_a_call(change, question.sides)
    return mirrored and inside and any({old, new} <= looks_in(side) for side in question.sides)


def _negates_an_argument(question: Question, change: Change) -> bool:
    call = _unknown_call_round(question, change) if change.kind == "sign" else None
    if call is None or change.old is not call[1].body:
        return False
    old, new = ([sign.name == "-" for sign, _ in signed_terms(one)] for one in (change.old, change.new))
    return len(old) == len(new) and all(map(ne, old, new))


def _only_turns_a_variable_round(slip: Slip) -> bool:
    """Nobody writes a line twice, and ∫ e^{ikx} dk is ∫ e^{−ikx} dk."""
    left, right = (look(side).replace("(", "").replace(")", "") for side in slip.mended.sides)
    return left == right and any(one.kind in _BINDERS for one in every_operand(slip.mended.left, frozenset()))


def _only_reorders_factors(slip: Slip) -> bool:
    """A line that only turns a product of names round, and changes its sign, was written to do both."""
    terms = [signed_terms(side) for side in slip.mended.sides]
    if slip.change.kind != "sign" or any(len(one) != 1 for one in terms):
        return False
    left, right = (Row.of(one[0][1]).factors for one in terms)
    return all(map(mention_of, left)) and Counter(map(look, left)) == Counter(map(look, right))


def _is_about_a_constant_of_integration(question: Question) -> bool:
    """Whether the formula has an integral with no limits, and the link holds once its C is left out."""
    nodes = list(s.walk(question.part.node))
    if nodes.count(_INTEGRAL) == sum(isinstance(node, s.Scripts) and node.base == _INTEGRAL for node in nodes):
        return False
    added = {term for _, term in signed_terms(question.right)}.intersection(_CONSTANTS_OF_INTEGRATION)
    without = (Rewriter([Rule(letter, ZERO)]) for letter in added)
    return any(holds_in_miniature((rewrite(question.left), rewrite(question.right))) for rewrite in without)
