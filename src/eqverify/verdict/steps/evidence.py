"""Whether an edit that mends a link shows a slip. Some work because they undo what the step was meant to do."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from ...latex import syntax as s
from ...notation.names import is_dots, is_transpose, mention_of, mentions
from ...notation.records import definable
from ...notation.rows import Row
from ...notation.survey import survey
from .likeness import BESIDE, BOTH_SIGNS, MINUS, ONE, ZERO, labels, look, looks_in, signed_terms, size
from .miniature import Miniature, agree, holds_in_miniature, is_density
from .neighbours import Change
from .operands import Operand, every_operand, free_letters, has_names, operands, standing_alone, unshared_names, word_of
from .slips import Slip
from .trial import Question, Sides

_RANKINGS = frozenset(look(s.Word(word)) for word in ("argmax", "argmin"))
_DIFFERENTIALS = frozenset(look(s.Letter(name, font)) for name in ("d", r"\delta", r"\Delta") for font in ("", "rm"))
_OPERATORS = frozenset(
    map(look, (s.Mark("partial"), s.Mark("nabla"), s.Letter("d"), s.Letter("E", "bb"), s.Letter("E")))
)


def is_telling(question: Question, slip: Slip, case: Miniature | None = None) -> bool:
    """`case` is the one in which the edit was found."""
    if _was_meant(question, slip) or _has_operator_as_factor(question.sides) or (case and not _is_fair(case, slip)):
        return False
    if question.loose and (slip.change.kind not in ("sign", "function", "index") or (case and _is_rescaled(case))):
        return False
    return question.standing == "step" or _is_drawn(question, slip) or _is_near_identity(question, slip)


def _was_meant(question: Question, slip: Slip) -> bool:
    """Whether the edit only undoes what a step may do on purpose."""
    change, (left, right) = slip.change, slip.mended.sides
    # Nobody writes a line twice, so a step that differs from its neighbour by just the edit was made for it.
    if look(left) == look(right):
        return change.kind != "sign" or bool(change.within & {"argument", "index", "mean"})
    # Among small numbers, some edit or other always works. And a name may have been given a new value.
    renewed = slip.route.substitutes and not slip.route.equation
    if renewed and not has_names(right):
        return True
    if not any(map(has_names, slip.route.posed(left, right) if renewed else (left, right))):
        return change.kind != "sign" and (renewed or change.kind != "number")
    return _is_degenerate(question, slip) or _is_loose_there(question, slip) or _may_use_a_fact(question, slip)


def _has_operator_as_factor(sides: Sides) -> bool:
    """Whether a name that was taken for a factor acts on what follows, as in d(xy) = x dy + y dx.

    It may if it is the letter of a differential, or if a product would not need the brackets after it."""
    alone = standing_alone(sides)
    products: list[s.Node] = [node for side in sides for node in s.walk(side) if isinstance(node, s.Product)]
    products += [one.body for side in sides for one in every_operand(side, alone) if one.kind in ("sum", "integral")]
    for row in map(Row.of, products):
        for one in (one for one in operands(row, alone) if one.kind == "plain" and isinstance(one.head, s.Letter)):
            brackets = row.brackets(one.end)
            if brackets and (look(one.head) in _DIFFERENTIALS or mention_of(brackets.body)):
                return True
    return False


def _is_degenerate(question: Question, slip: Slip) -> bool:
    """Whether the mended link has a form that nobody writes. Such a form is too easily made to fit."""
    before, after = question.sides, slip.mended.sides
    bound = _bound_names(*before)
    escaped = (_free_names(*after) - _free_names(*before)) & bound
    if slip.change.kind == "symbol" and labels(slip.change.old) <= bound and labels(slip.change.new).isdisjoint(bound):
        return True  # with a constant for its variable, an integral or a mean is too easily worked out
    flaws = (_idle_binders, _lone_cancellations)
    return bool(escaped) or any(sum(map(count, after)) > sum(map(count, before)) for count in flaws)


def _lone_cancellations(side: s.Node) -> int:
    """How many parts are just x − x or x/x. A longer sum may add and subtract a term on purpose."""
    pairs = [node.terms for node in s.walk(side) if isinstance(node, s.Sum) and node.signs == (BESIDE, MINUS)]
    pairs += [(node.numerator, node.denominator) for node in s.walk(side) if isinstance(node, s.Frac)]
    return sum(look(first) == look(second) for first, second in pairs)


def _is_loose_there(question: Question, slip: Slip) -> bool:
    """Whether the notation round the edit makes it immaterial, or no slip of the pen."""
    change = slip.change
    ranked = any(_RANKINGS & looks_in(side) for side in slip.mended.sides)
    if ranked and change.kind not in ("sign", "index", "symbol"):
        return True  # any increasing function keeps the best point
    if any(map(is_dots, s.walk(change.old))) and not any(map(is_dots, s.walk(change.new))):
        return True  # the dots stand for what the author left out
    if change.kind == "sign" and BOTH_SIGNS & looks_in(change.old):
        return True
    powers = {one.power for side in question.sides for one in mentions(side) if one.name.letter != "e"}
    if powers & {ZERO, ONE}:
        return True  # beside x⁰ or p¹, what looks like a power is a label
    long = change.kind == "symbol" and size(change.old) > 2 and word_of(change.old) != word_of(change.new)
    return long and not _is_whole(question, slip)  # a long name is not mistyped for another letter


def _may_use_a_fact(question: Question, slip: Slip) -> bool:
    """Whether something that the text may know of its names would do the edit's work."""
    change, whole = slip.change, _is_whole(question, slip)
    valued = {name.letter for fact in question.facts if fact.kind == "value" for name in fact.subjects}
    if valued & change.letters_moved:
        return True  # the value that a name has just been given
    recased = look(change.old).lower() == look(change.new).lower()
    match change.kind:
        case "sign":  # that two vectors are orthogonal
            return slip.on_left and has_names(question.right) and _cancels_products(question, slip)
        case "number" | "term" | "factor" if "argument" in change.within:  # that a function has one value at two points
            return True
        case "number" | "factor" if look(ZERO) in looks_in(change.new) - looks_in(change.old):  # that a term vanishes
            return True
        case "exponent" | "factor" if _repeats_a_matrix(question, change):  # that it is a projection
            return True
        case "number":  # a value, which an equation that was solved cannot contradict
            return whole and not slip.route.is_general
        case "factor":  # that a factor is 1
            return change.named and _extent(slip) > 2 and not change.throughout
        case "symbol":  # the value of a name, that x is the value of X, or that f is the σ of an earlier formula
            renamed = whole and (question.standing != "step" or size(change.old) > 1)
            called = labels(change.old).isdisjoint(standing_alone(question.sides)) and slip.route.substitutes
            return recased or renamed or (called and not change.keeps_letters) or _may_use_a_law(question, slip)
        case "index":  # that j is the value of J, where that is given
            return recased and "argument" in change.within
        case "inverse":  # that a matrix is orthogonal
            matrices = any(one.name.bold or one.name.capital for one in mentions(change.old))
            return matrices and survey(question.part.node).linear
    return False


def _repeats_a_matrix(question: Question, change: Change) -> bool:
    """Whether the edit changes how often the M of xᵀ M y is a factor."""
    rows = (node.factors for side in question.sides for node in s.walk(side) if isinstance(node, s.Product))
    pairs = (pair for row in rows for pair in pairwise(row[:-1]))
    inner = {second for first, second in pairs if isinstance(first, s.Scripts) and is_transpose(first.sup)}
    old, new = (Counter(s.walk(node)) for node in (change.old, change.new))
    changed = {change.old} if change.kind == "exponent" else (old - new) + (new - old)
    return any(isinstance(name, s.Letter) and name in changed for name in inner)


def _cancels_products(question: Question, slip: Slip) -> bool:
    """Whether the mended side has uv − vu where the next line has no term in u and v."""
    before, after = ([(sign.name == "-", labels(term)) for sign, term in signed_terms(one.left)]
                     for one in (question, slip.mended))  # fmt: skip
    kept = {labels(term) for _, term in signed_terms(question.right)}
    turned = [term for term, other in zip(before, after, strict=False) if term != other]
    return any(len(names) > 1 and names not in kept and before.count((minus, names)) > 1 for minus, names in turned)


def _is_whole(question: Question, slip: Slip) -> bool:
    return slip.change.old is question.sides[not slip.on_left]


def _free_names(*sides: s.Node) -> set[str]:
    alone = standing_alone(sides)
    return {name for side in sides for name in free_letters(side, alone)}


def _bound_names(*sides: s.Node) -> set[str]:
    found = (one for side in sides for one in every_operand(side, frozenset()))
    binders = (one for one in found if one.kind in ("sum", "prod", "integral"))
    return {name for one in binders for variable in one.variables for name in labels(variable)}


def _idle_binders(side: s.Node) -> int:
    binders = (one for one in every_operand(side, frozenset()) if one.kind in ("sum", "prod", "extremum"))
    return sum(bool(one.variables) and not labels(one.variables[0]) & labels(one.body) for one in binders)


def _may_use_a_law(question: Question, slip: Slip) -> bool:
    """A step may give a mean the name of its value, or condition on less, by what the text has said of some law."""
    before, after = (list(every_operand(side, frozenset())) for side in slip.route.posed(*question.sides))
    means = [sum(map(_is_mean, found)) for found in (before, after)]
    conditioned = "argument" in slip.change.within and any(map(is_density, after)) and question.standing == "step"
    return (means[1] < means[0] and question.standing != "lone") or conditioned


def _is_mean(operand: Operand) -> bool:
    weighted = operand.kind in ("sum", "integral") and any(map(is_density, every_operand(operand.body, frozenset())))
    return weighted or operand.kind in ("mean", "variance")


def _is_drawn(question: Question, slip: Slip) -> bool:
    """Whether an equation that stands alone, once mended, is just what the text has led up to."""
    used, (left, right) = slip.route.used, slip.mended.sides
    concluding = any(fact.bearing == "proof" for fact in question.facts)
    if question.standing == "restated":
        near = (fact for fact in used if fact.bearing != "far" or concluding)
        led = any(look(question.left) in map(look, sides) for fact in near for sides in fact.equalities)
    else:
        led = question.standing == "follows" and any(fact in question.sources for fact in used)
    if not led or look(left) in looks_in(right) or holds_in_miniature((left, right)):
        return False
    # With no word that it follows, it may be the next of several formulas that are alike.
    alike = slip.change.is_renaming
    # A name that is given again with a name that it never had is being changed. A theorem must agree with its proof.
    earlier = labels(slip.route.posed(left, right)[0])
    new_names = (labels(slip.change.old) - labels(slip.change.new) - earlier) and not slip.on_left
    extended = question.standing == "restated" and new_names and not concluding
    return (question.claimed or not alike) and not extended


def _is_near_identity(question: Question, slip: Slip) -> bool:
    """Whether an equation that may be a condition is too like an identity for that."""
    change = slip.change
    if slip.route.substitutes or change.named or change.kind == "term" or question.standing == "restated":
        return False
    if change.kind == "index" and "argument" in change.within:
        return False  # a recurrence relates the values at two times
    if change.kind in ("symbol", "index"):  # a name or an index that only this side has is what the equation is about
        return works_out(slip) and (change.keeps_letters or labels(change.old) <= labels(question.left))
    compound = all(size(side) > 2 and not definable(side) for side in question.sides)
    return (compound and not unshared_names(*question.sides)) or works_out(slip)


def works_out(slip: Slip) -> bool:
    """Whether the mended equation works out a sum, an integral, a derivative or a probability.

    Two sides that are alike say only that two names have the same role, and so does the name of a function."""
    sides = slip.mended.sides
    alone = standing_alone(sides)
    worked = [[one for one in every_operand(side, alone) if _is_operator(one)] for side in sides]
    renamed = slip.change.kind == "symbol" and any(label not in alone for label in labels(slip.change.new))
    return len(worked[0]) != len(worked[1]) and min(map(size, sides)) > 1 and not renamed and not slip.on_left


def _is_operator(operand: Operand) -> bool:
    name = mention_of(operand.head) if operand.kind == "call" else None
    return bool(name and name.name.primes) or is_density(operand) or operand.kind not in ("plain", "call")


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
    if case.collapsed and (
        "index" in change.within or change.kind == "symbol" or (change.named and size(change.new) < size(change.old))
    ):
        return False
    # Every path of a chain rule has the same value here, so a sum over paths is a multiple of the derivative.
    left, right = ((case.values(side) or (1.0,))[0] for side in case.sides)
    summed = any(agree((paths * left,), (right,)) for paths in range(2, 6))
    if case.has_chain_rule and (summed or change.kind in ("factor", "term", "number")):
        return False
    if slip.route.equation:
        return True
    # A side that is the same number for all values has lost its meaning here, unless it is written as a number.
    posed = slip.route.posed(*slip.mended.sides)
    flat = [
        side for side in (*posed, *case.sides) if has_names(side) and agree(case.values(side), case.values(side, 1))
    ]
    if any(_OPERATORS & looks_in(side) and agree(case.values(side), (0.0,)) for side in flat):
        return False
    return not flat or (not all(map(has_names, posed)) and change.kind in ("sign", "number", "index"))
