"""Which links of a statement are put to the test, and what each is to its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...latex import syntax as s
from ...notation.names import items_of, mention_of
from ...notation.outline import Part
from ...notation.records import definable, head_of, is_standard
from ...notation.roles import Judged
from ...notation.rows import Row
from ...steps import Step
from .consequences import is_repeated
from .facts import Fact, fact_of
from .likeness import ZERO, labels, look, looks_in, size
from .miniature import is_density
from .operands import Operand, every_operand, has_names, is_notation, word_of
from .trial import Question, Standing

_CHECKABLE = ("=", "approx", "simeq", "equiv", "<", "<=", ">", ">=", "!=", "propto", "succeq", "preceq")


def questions(step: Step, statement: Judged, facts: tuple[Fact, ...]) -> Iterator[Question]:
    node = statement.part.node
    if statement.basis == "forced" and statement.role != "claim":
        return
    if isinstance(node, s.Logic) and node.connectives[0].name in ("implies", "iff") and statement.basis != "forced":
        yield from _consequences(step, statement, node, facts)
    elif isinstance(node, s.Chain) and statement.role != "condition":
        yield from _links(step, statement, node, facts)


def _consequences(step: Step, statement: Judged, node: s.Logic, facts: tuple[Fact, ...]) -> Iterator[Question]:
    """In A ⟹ B ⟹ C each equation is drawn from the one before."""
    for place, operand in enumerate(node.operands):
        if not isinstance(operand, s.Chain):
            continue
        part = replace(statement.part, node=operand)
        inner = Judged(part, "claim", "chain" if len(operand.sides) > 2 else "unsure")
        yield from _links(replace(step, cue="follows") if place else step, inner, operand, facts)
        earlier = (replace(fact, bearing="near") if fact.bearing == "previous" else fact for fact in facts)
        facts = (*earlier, replace(fact_of(part, "condition", frozenset()), bearing="previous"))


def _links(step: Step, statement: Judged, chain: s.Chain, facts: tuple[Fact, ...]) -> Iterator[Question]:
    signs = [sign.name for sign in chain.relations]
    at_zero = (ZERO, "=") in ((chain.sides[0], signs[0]), (chain.sides[-1], signs[-1]))
    for place, left, sign, right in _pairs(chain):
        if s.Blank() in (left, right):
            continue
        asked = Question(left, sign, right, statement.part, "step", facts)
        if statement.basis == "forced":
            yield replace(asked, standing="forced")
        elif sign.name not in _CHECKABLE or isinstance(left, s.Listing) or isinstance(right, s.Listing):
            continue
        elif step.stance == "denied" or (
            at_zero and ZERO in (left, right) and len(signs) > 1 and has_names(chain) and (not place or step.cue)
        ):
            yield replace(asked, standing="aside", claimed=False)
        elif _is_derived(statement, chain, place) or (step.continues and not left.start and not _is_name(left)):
            sure = step.stance != "posed" and not (at_zero and has_names(chain))
            yield replace(asked, claimed=sure, loose=not sure)
        elif question := _opening(step, statement, asked, first=not place):
            yield question


def _pairs(chain: s.Chain) -> Iterator[tuple[int, s.Node, s.Operator, s.Node]]:
    """Each link with its place. In ‖u‖, ‖v‖ ≤ c there are two at one place."""
    for place, (left, sign, right) in enumerate(zip(chain.sides, chain.relations, chain.sides[1:], strict=False)):
        several = sign.name in ("<", "<=", ">", ">=") and not any(map(mention_of, items_of(left)))
        yield from ((place, one, sign, right) for one in (items_of(left) if several else (left,)))


def _is_name(side: s.Node) -> bool:
    """In a chain, a side such as `h(x)` or `ŷ` may be naming its neighbour. `f(2)` is a value."""
    head = definable(side)
    return head is not None and all(mention_of(argument) for argument in head.arguments or ())


def _is_derived(statement: Judged, chain: s.Chain, place: int) -> bool:
    """Whether the form alone shows that the link is a step of a calculation."""
    left, sign, right = chain.sides[place], chain.relations[place].name, chain.sides[place + 1]
    if not has_names(left) and not has_names(right):
        return True
    if not place and statement.basis in ("derivative", "arithmetic"):
        return True
    if len(chain.sides) < 3 or (sign in ("=", "equiv") and (_is_name(left) or (_is_name(right) and size(right) > 1))):
        return False
    if sign != "=":  # 0 < η ≤ 1/L is a range
        return (
            all(size(side) > 2 or side is chain.sides[0] for side in chain.sides[1:-1]) and statement.part.keyword == ""
        )
    return place > 0 or not is_notation(left)


def _opening(step: Step, statement: Judged, asked: Question, *, first: bool) -> Question | None:
    """A link that may only say what a name is, or state a condition."""
    left, right = asked.sides
    naming = _is_name(left) or is_notation(left) or (_is_name(right) and look(right) not in looks_in(left))
    defining = statement.role in ("definition", "update") and first
    asked = replace(asked, claimed=False)
    earlier = [
        (fact, sides)
        for fact in asked.facts
        for sides in fact.equalities
        if fact.bearing != "afterword" and (fact.bearing != "far" or fact.kind in ("function", "abbreviation"))
    ]
    if statement.part.keyword or (statement.role == "update" and statement.basis != "marked"):
        return None
    if is_repeated(asked):  # a sentence only recalls it, but a display that is shown again must stay the same
        shown = step.display and step.cue != "changes"
        return replace(asked, standing="restated", claimed=True) if shown else None
    told = step.cue in ("follows", "stationary") and step.stance != "posed"
    sources = _sources(step, asked) if first and (step.display or step.stance != "posed") else ()
    # The words before a display lead to its first row, and the next row may be the next equation of a system.
    later_row = (
        any(fact.place is None and fact.bearing == "previous" for fact in asked.facts) and statement.part.row > 0
    )
    given = [fact for fact, sides in earlier if look(left) in map(look, sides) and has_names(left)]
    # A mean, a derivative or a density that is given in terms of others of its kind is not being named.
    kinds = [{kind for one in every_operand(side, frozenset()) if (kind := _operation(one))} for side in asked.sides]
    is_law = is_notation(left) and bool(kinds[0] & kinds[1]) and not _is_name(right)
    standing: Standing = "aside" if (naming and not is_law) or step.stance == "posed" else "lone"
    if first and asked.is_equation and _has_usual_meaning(left) and not given and step.stance != "posed":
        return replace(asked, standing="defining")
    if (given or statement.basis == "redefinition") and asked.is_equation and step.cue != "changes":
        concluding = any(fact.bearing == "proof" for fact in asked.facts)
        claimed = step.display and first and (told or concluding)
        near = any(fact.bearing != "far" for fact in given)
        standing = "restated" if claimed or (near and first and step.display and step.stance != "posed") else "aside"
        return replace(asked, standing=standing, sources=sources, claimed=claimed)
    if sources and step.cue != "changes" and (statement.role, statement.basis) != ("definition", "marked"):
        return replace(asked, standing="follows", sources=sources, claimed=told and step.display and not later_row)
    if defining or (_is_name(left) and _is_name(right)):
        return None
    return replace(asked, standing=standing, claimed=not first and not naming)


def _operation(operand: Operand) -> str:
    if is_density(operand):
        return word_of(operand.head)
    return {"mean": "mean", "variance": "mean", "derivative": "derivative"}.get(operand.kind, "")


def _has_usual_meaning(side: s.Node) -> bool:
    """An entropy, a divergence, or a standard function of plain names."""
    head = head_of(side)
    if head is None or not head.arguments or head.mention.name.primes or head.mention.name.accents:
        return False
    name = head.mention.name
    informative = name.letter in ("H", "I") or "KL" in look(Row.of(side).factors[0]).replace(" ", "")
    return informative or (is_standard(name) and all(map(mention_of, head.arguments)))


def _sources(step: Step, asked: Question) -> tuple[Fact, ...]:
    """The equations before it, or cited by it, that have most of its names."""
    ours = labels(asked.left) | labels(asked.right)

    def is_akin(fact: Fact) -> bool:
        shared = ours & labels(fact.node)
        return len(shared) >= 2 and 2 * len(shared) >= len(ours) if step.cue != "stationary" else bool(shared)

    bearings: Sequence[str] = ("previous", "cited", "near") if step.cue == "stationary" else ("previous", "cited")
    stated = (fact for fact in reversed(asked.facts) if fact.kind != "declaration" and isinstance(fact.content, Part))
    found = [fact for fact in stated if fact.bearing in bearings]
    return tuple(filter(is_akin, found))[:3]
