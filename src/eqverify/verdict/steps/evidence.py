"""Whether an edit that mends a link shows a slip. Some work because they undo what the step was meant to do."""

from __future__ import annotations

from collections import Counter

from ...core.tree import unknowns
from ...latex import syntax as s
from ...meaning.operators.reach import is_order_of_growth
from ...notation.letters import SIZE_LETTERS
from ...notation.names import is_dots, mention_of, mentions
from ...notation.records import definable
from ...notation.survey import survey
from .likeness import BESIDE, MINUS, ONE, labels, look, looks_in, signed_terms, size
from .miniature import Miniature, agree, holds_in_miniature, is_density
from .operands import Operand, every_operand, free_letters, has_names, standing_alone, unshared_names, word_of
from .slips import Slip
from .suspicion import relation
from .trial import Question

_RANKINGS = frozenset(look(s.Word(word)) for word in ("argmax", "argmin"))
_OPERATORS = frozenset(
    map(look, (s.Mark("partial"), s.Mark("nabla"), s.Letter("d"), s.Letter("E", "bb"), s.Letter("E")))
)
_USUAL_SCALARS = frozenset(r"\alpha \beta \gamma \eta \lambda \mu \rho \sigma \tau a b c k s t".split())  # noqa: SIM905


def is_telling(question: Question, slip: Slip, case: Miniature | None = None) -> bool:
    """`case` is the one in which the edit was found."""
    if _was_meant(question, slip) or (case and not _is_fair(case, slip)):
        return False
    if question.loose and (slip.change.kind not in ("sign", "function", "index") or (case and _is_rescaled(case))):
        return False
    if question.standing != "step" and not _is_drawn(question, slip) and not _is_near_identity(question, slip):
        return False
    return slip.false is None or (_is_confirmation(question, slip) and not _may_be_said_in_words(question, slip))


def is_worth_a_warning(question: Question, slip: Slip) -> bool:
    """Where the engine does not pass the mended link, the miniature alone speaks. It reads notation loosely, so
    a name or a gradient too often works by chance, and so does a number with earlier equations to choose from."""
    change = slip.change
    if change.kind == "symbol" and _letters(change.old) != _letters(change.new):
        return False  # short of a refutation, the two names may well be related in words
    if slip.verdict:
        return True
    if not question.claimed and question.standing not in ("step", "lone"):
        return False
    if change.kind == "symbol":
        return not slip.route.substitutes
    if change.kind == "index" and not slip.route.is_general:
        return False  # an equation that was solved for a piece fits too many of them
    if change.kind in ("index", "exponent") and slip.route.substitutes:
        return _letters(change.old) == _letters(change.new) and not isinstance(change.new, s.Root)
    if change.kind == "function":
        return look(s.Mark("nabla")) not in looks_in(change.new) - looks_in(change.old)
    return change.kind in ("sign", "exponent", "index") or not (change.named or slip.route.substitutes)


def _letters(node: s.Node) -> set[str]:
    return {one.name.letter for one in mentions(node)}


def _was_meant(question: Question, slip: Slip) -> bool:
    """Whether the edit only undoes what a step may do on purpose."""
    change, (left, right) = slip.change, slip.mended.sides
    # Nobody writes a line twice, so a step that differs from its neighbour by just the edit was made for it.
    if look(left) == look(right):
        return change.kind != "sign" or bool(change.within & {"argument", "index", "mean"})
    if _gives_a_value(question):
        return True
    if not any(map(has_names, slip.route.posed(left, right) if not slip.route.equation else (left, right))):
        # Among small numbers, some edit or other always works.
        return change.kind not in ("sign", "number") or _may_have_a_new_value(question, slip)
    return _is_degenerate(question, slip) or _is_loose_there(question, slip) or _may_use_a_fact(question, slip)


def _gives_a_value(question: Question) -> bool:
    """Whether a name takes a bare number, as in the y = −1 that follows y = 1."""
    left, right = question.sides
    return question.standing == "restated" and size(left) == size(right) == 1 and not has_names(right)


def _is_degenerate(question: Question, slip: Slip) -> bool:
    """Whether the mended link has a form that nobody writes. Such a form is too easily made to fit."""
    before, after = question.sides, slip.mended.sides
    escaped = (_free_names(*after) - _free_names(*before)) & _bound_names(*before)
    flaws = (_idle_binders, _lone_cancellations)
    return bool(escaped) or any(sum(map(count, after)) > sum(map(count, before)) for count in flaws)


def _lone_cancellations(side: s.Node) -> int:
    """How many sums are just x − x. A longer one may add and subtract a term on purpose."""
    pairs = (node for node in s.walk(side) if isinstance(node, s.Sum) and len(node.terms) == 2)
    return sum(one.signs == (BESIDE, MINUS) and look(one.terms[0]) == look(one.terms[1]) for one in pairs)


def _is_loose_there(question: Question, slip: Slip) -> bool:
    """Whether the notation round the edit makes it immaterial, or no slip of the pen."""
    change = slip.change
    ranked = any(_RANKINGS & looks_in(side) for side in slip.mended.sides)
    if ranked and change.kind not in ("sign", "index", "symbol"):
        return True  # any increasing function keeps the best point
    if any(map(is_dots, s.walk(change.old))) and not any(map(is_dots, s.walk(change.new))):
        return True  # the dots stand for what the author left out
    calls = (mention_of(one.head) for side in question.sides for one in every_operand(side, frozenset()))
    if "argument" in change.within and any(one and is_order_of_growth(one) for one in calls):
        return True  # O(·) absorbs constants, and sizes that grow together
    labelled = any(one.power == ONE for side in question.sides for one in mentions(side))
    if labelled and change.kind in ("exponent", "number"):
        return True  # beside p¹, the 2 of p² is a label
    long = change.kind == "symbol" and size(change.old) > 2 and word_of(change.old) != word_of(change.new)
    return long and not _is_whole(question, slip)  # a long name is not mistyped for another letter


def _may_use_a_fact(question: Question, slip: Slip) -> bool:
    """Whether something that the text may know of its names would do the edit's work."""
    change, whole = slip.change, _is_whole(question, slip)
    valued = {name.letter for fact in question.facts if fact.kind == "value" for name in fact.subjects}
    if valued & (_letters(change.old) ^ _letters(change.new)):
        return True  # the value that a name has just been given
    match change.kind:
        case "sign":  # that two vectors are orthogonal
            return slip.on_left and has_names(question.right) and _cancels_products(question, slip)
        case "number":  # a value, which an equation that was solved cannot contradict
            return whole and not slip.route.is_general
        case "factor":  # that a factor is 1
            return change.named and not whole and _extent(slip) > 2
        case "symbol":  # the value of a name, that x is the value of X, or that f is the σ of an earlier formula
            recased = look(change.old).lower() == look(change.new).lower()
            renamed = whole and (question.standing != "step" or size(change.old) > 1)
            called = labels(change.old).isdisjoint(standing_alone(question.sides)) and slip.route.substitutes
            aliased = called and _letters(change.old) != _letters(change.new)
            return recased or renamed or aliased or _may_use_a_law(question, slip)
        case "inverse":  # that a matrix is orthogonal
            matrices = any(one.name.bold or one.name.capital for one in mentions(change.old))
            return matrices and survey(question.part.node).linear
    return False


def _cancels_products(question: Question, slip: Slip) -> bool:
    """Whether the mended side has uv − vu where the next line has no term in u and v."""
    before, after = ([(sign.name == "-", labels(term)) for sign, term in signed_terms(one.left)]
                     for one in (question, slip.mended))  # fmt: skip
    kept = {labels(term) for _, term in signed_terms(question.right)}
    turned = [term for term, other in zip(before, after, strict=False) if term != other]
    return any(len(names) > 1 and names not in kept and before.count((minus, names)) > 1 for minus, names in turned)


def _may_have_a_new_value(question: Question, slip: Slip) -> bool:
    """Whether the edit puts a name's last stated value for a number that other formulas use too, as from a table."""
    old, new = slip.change.old, slip.change.new
    stated = any(look(new) in map(look, sides) for fact in slip.route.used for sides in fact.equalities)
    steady = any(fact.kind != "value" and look(old) in looks_in(fact.node) for fact in question.facts)
    return stated and steady and isinstance(old, s.Number) and len(old.digits) > 1


def _is_whole(question: Question, slip: Slip) -> bool:
    return slip.change.old is question.sides[not slip.on_left]


def _free_names(*sides: s.Node) -> set[str]:
    alone = standing_alone(sides)
    return {name for side in sides for name in free_letters(side, alone)}


def _bound_names(*sides: s.Node) -> set[str]:
    sums = (one for side in sides for one in every_operand(side, frozenset()) if one.kind in ("sum", "prod"))
    return {name for one in sums for variable in one.variables for name in labels(variable)}


def _idle_binders(side: s.Node) -> int:
    binders = (one for one in every_operand(side, frozenset()) if one.kind in ("sum", "prod", "extremum"))
    return sum(bool(one.variables) and not labels(one.variables[0]) & labels(one.body) for one in binders)


def _may_use_a_law(question: Question, slip: Slip) -> bool:
    """A step may give a mean the name of its value, or condition on less, by what the text has said of some law."""
    before, after = (list(every_operand(side, frozenset())) for side in slip.route.posed(*question.sides))
    means = [sum(one.kind in ("mean", "variance") for one in found) for found in (before, after)]
    conditioned = "argument" in slip.change.within and any(map(is_density, after)) and question.standing == "step"
    return (means[1] < means[0] and question.standing != "lone") or conditioned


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
    # One that is given again with another number for an argument belongs to the next example.
    varied = question.standing == "restated" and slip.change.kind == "number" and "argument" in slip.change.within
    return (question.claimed or not alike) and not extended and not varied


def _is_near_identity(question: Question, slip: Slip) -> bool:
    """Whether an equation that may be a condition is too like an identity for that."""
    change = slip.change
    if slip.route.substitutes or change.named or change.kind == "term" or question.standing == "restated":
        return False
    if change.kind in ("symbol", "index"):
        return _is_law(slip)
    compound = all(size(side) > 2 and not definable(side) for side in question.sides)
    return (compound and not unshared_names(*question.sides)) or _is_law(slip)


def _is_law(slip: Slip) -> bool:
    """Whether the mended equation works out a sum, an integral, a derivative or a probability.

    Two sides that are alike say only that two names have the same role, and so does the name of a function."""
    sides = slip.mended.sides
    alone = standing_alone(sides)
    worked = [[one for one in every_operand(side, alone) if _is_operator(one)] for side in sides]
    renamed = slip.change.kind == "symbol" and any(label not in alone for label in labels(slip.change.new))
    return len(worked[0]) != len(worked[1]) and min(map(size, sides)) > 1 and not renamed and not slip.on_left


def _is_operator(operand: Operand) -> bool:
    return is_density(operand) or operand.kind not in ("plain", "call")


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


def _may_be_said_in_words(question: Question, slip: Slip) -> bool:
    """Whether the edit amounts to a plain statement about names: Q is orthogonal, ȳ is y, d² is 4."""
    change = slip.change
    if change.kind == "factor":
        before, after = (Counter(one.name for one in mentions(node)) for node in (change.old, change.new))
        arrays = (
            name.bold or (name.capital and name.letter not in SIZE_LETTERS)
            for name in (before - after) + (after - before)
        )
        other = question.sides[slip.on_left]
        return any(arrays) or (has_names(other) and look(other) in looks_in(change.new) - looks_in(change.old))
    marked = (one.name for node in (change.old, change.new) for one in mentions(node))
    return change.kind == "symbol" and any(name.accents or name.sub or name.sup for name in marked)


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
