"""A link as a consequence of what the text has stated, whatever the operands of both mean.

A proof by estimates puts one bound into another, or does the same to both sides. The link and the earlier statements
get the same symbols for the same operands, and the engine is left with a small problem about numbers.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product

from ...core.functions import SPELLINGS
from ...latex import syntax as s
from ...memory import kept, remembered
from ...notation.names import Known, items_of, mention_of, unbracketed
from ...notation.outline import Part
from ...notation.scope import Scope
from ...notation.survey import survey
from ...record import record, replace
from .abstracting import Abstraction
from .facts import Fact
from .likeness import EQUALITIES, EQUALS, ZERO, called, labels, look, size
from .operands import Operand, every_operand, standing_alone, word_of
from .rewriting import Rewriter, Rule
from .signs import is_nonnegative
from .trial import Question, Route, bearing_on

_TURNED = {">": "<", ">=": "<="}
_ORDERS = ("<", "<=")
_NEAREST = ("directive", "cited", "previous", "afterword", "proof", "near", "far")
_MOST_HYPOTHESES = 7
_MOST_BRIDGES = 3
_LONGEST_DETOUR = 2
_TIME = s.Letter("t")
_CONSTANTS = (s.Letter("e"), s.Letter(r"\pi"))
_LONGEST = 90

_EVIDENT = Fact("condition", ZERO, frozenset(), Part(ZERO, ""))
"""Stands for what no text need state."""

Attempt = tuple[Question, Route]


@record
class _Relation:
    """One link of a statement, with its smaller side first."""

    fact: Fact
    left: s.Node
    sign: s.Operator
    right: s.Node

    @kept
    def names(self) -> frozenset[str]:
        return _names(self.left) | _names(self.right)

    @kept
    def calls(self) -> list[Operand]:
        return _calls(self.left, self.right)

    @property
    def is_range(self) -> bool:
        return self.sign.name in _ORDERS and len(self.names) == 1

    def under(self, abstraction: Abstraction) -> _Relation:
        return replace(self, left=abstraction(self.left), right=abstraction(self.right))

    def hypothesis(self) -> Fact:
        return self.fact.as_hypothesis(self.left, self.right, self.sign)


@remembered
def _names(side: s.Node) -> frozenset[str]:
    """Of a side that has been abstracted."""
    atoms = (one for one in s.walk(side) if isinstance(one, Known | s.Letter | s.Word))
    return frozenset(
        look(one) for one in atoms if one not in _CONSTANTS and getattr(one, "text", "").lower() not in SPELLINGS
    )


def _oriented(fact: Fact, left: s.Node, sign: str, right: s.Node) -> Iterator[_Relation]:
    sign, left, right = (_TURNED[sign], right, left) if sign in _TURNED else (sign, left, right)
    for one, other in product(items_of(left), items_of(right)):
        if not any(isinstance(node, s.Blank | s.Mark | s.Chain) for node in (one, other)):
            yield _Relation(fact, one, EQUALS if sign in EQUALITIES else s.Operator(sign), other)


def _relations(fact: Fact) -> Iterator[_Relation]:
    """What each of its chains comes to, and then its links."""
    for statement in (one for one in items_of(fact.node) if isinstance(one, s.Chain)):
        sides, signs = statement.sides, [sign.name for sign in statement.relations]
        strictness = {sign for sign in signs if sign not in EQUALITIES}
        if len(signs) > 1 and (strictness <= {"<", "<="} or strictness <= {">", ">="}):
            yield from _oriented(fact, sides[0], min(strictness, key=len, default="="), sides[-1])
        for left, sign, right in zip(sides, signs, sides[1:], strict=False):
            if sign in (*_ORDERS, *_TURNED, *EQUALITIES):
                yield from _oriented(fact, left, sign, right)


def _is_same(question: Question, relation: _Relation) -> bool:
    ours = next(_oriented(relation.fact, question.left, question.sign.name, question.right), None)
    if ours is None or any(isinstance(side, s.Listing) for side in question.sides):
        return False
    pairs = [(look(unbracketed(one.left)), look(unbracketed(one.right))) for one in (ours, relation)]
    return ours.sign == relation.sign and (pairs[0] == pairs[1] or (ours.sign == EQUALS and pairs[0] == pairs[1][::-1]))


def _said_before(question: Question) -> _Relation | None:
    facts = (fact for fact in reversed(question.facts) if fact.place is not None and fact.bearing != "afterword")
    return next((one for fact in facts for one in _relations(fact) if _is_same(question, one)), None)


def is_repeated(question: Question) -> bool:
    return _said_before(question) is not None


def as_repetition(question: Question) -> Attempt | None:
    """If the text, or the proof of this theorem, has this very link."""
    said = _said_before(question)
    if said is None:
        return None
    symbol = Abstraction((), ordered=True).symbol
    given = replace(said, left=symbol(said.left), right=symbol(said.right)).hypothesis()
    return question.with_sides(*map(symbol, question.sides)), Route((), hypotheses=(given,), spent=True)


def by_form(question: Question, route: Route) -> Attempt | None:
    """An equation with the route's substitutions made, and with any equation that it solves as a hypothesis."""
    solved = [(rule.fact, rule.solved) for rule in route.rules if rule.fact and rule.solved]
    direct = replace(route, rules=tuple(rule for rule in route.rules if not rule.solved))
    sides, stated = direct.posed(*question.sides), [(fact, direct.posed(*pair)) for fact, pair in solved]
    abstraction = Abstraction(
        [*sides, *(side for _, pair in stated for side in pair)], names=True, linear=_has_arrays(question)
    )
    formal = question.with_sides(*map(abstraction, sides))
    if route.equation or abstraction.is_idle:
        return None
    given = tuple(fact.as_hypothesis(abstraction(left), abstraction(right)) for fact, (left, right) in stated)
    return formal, replace(direct, hypotheses=given, spent=True)


def _has_arrays(question: Question) -> bool:
    """Whether a name of the link may be an array though its font does not show it."""
    facts = bearing_on(question.sides, question.usual)
    declared = (fact.added_to(Scope()).declarations.values() for fact in facts if fact.kind == "declaration")
    plain = (one for groups in declared for group in groups for one in group if not one.mention.name.bold)
    shaped = any(one.kind in ("vector", "matrix", "square") or (one.kind == "space" and one.sizes) for one in plain)
    forms = [survey(node) for node in (question.part.node, *(fact.node for fact in facts))]
    return shaped or any(form.linear and not form.bold for form in forms)


def by_estimates(question: Question, declared: tuple[Fact, ...]) -> Iterator[Attempt]:
    """An inequality with the statements about its own operands, and then with each that leads from them to others."""
    facts = [fact for bearing in _NEAREST for fact in reversed(question.facts) if fact.bearing == bearing]
    every = [one for fact in facts if fact.kind not in ("declaration", "value") for one in _relations(fact)]
    every = [one for one in every if size(one.left) + size(one.right) < _LONGEST and not _is_same(question, one)]
    current = [one for one in every if _is_current(one)]
    current += [*_at_arguments(question, current), *_at_any_time(question, current)]
    nodes = [*question.sides, *(side for one in current for side in (one.left, one.right))]
    abstraction = Abstraction(nodes, ordered=True, names=True)
    goal = question.with_sides(*map(abstraction, question.sides))
    own = _names(goal.left) | _names(goal.right)
    known = _consistent(one.under(abstraction) for one in (*current, *_signs_by_definition(every)))
    # What comes later in the sentence may explain the step, but may not be the step's own consequence.
    known = [one for one in known if one.fact.bearing != "afterword" or not own <= one.names]
    known += (_Relation(_EVIDENT, ZERO, s.Operator("<="), symbol) for symbol in abstraction.nonnegative)
    near = (one for one in known if one.fact.bearing != "far" and not one.is_range)
    bridges = [one for one in near if one.names & own and one.names - own]
    bridges.sort(key=lambda one: -len(one.names & own) / len(one.names))
    choices = (_about(names, own, known) for names in chain([own], (_closed(own, one, known) for one in bridges)))
    for chosen in dict.fromkeys(_one_first(islice(dict.fromkeys(choices), 1 + _MOST_BRIDGES), own)):
        if chosen or not abstraction.is_idle:
            long = [one for one in chosen if not one.is_range]
            tight = len(long) > 1 or any(one.sign == EQUALS for one in long)
            yield (
                goal,
                Route(declared, hypotheses=tuple(one.hypothesis() for one in chosen), spent=True, needs_proof=tight),
            )


def _one_first(choices: Iterable[tuple[_Relation, ...]], own: frozenset[str]) -> Iterator[tuple[_Relation, ...]]:
    """The few points that meet several hypotheses at once show little, so the nearest is also tried alone."""
    for place, chosen in enumerate(choices):
        if not place and chosen:
            yield tuple(one for one in chosen if one is chosen[0] or (one.is_range and one.names <= own))
        yield chosen


def _is_current(relation: _Relation) -> bool:
    """Of another section, only a bound still holds."""
    return relation.fact.bearing != "far" or relation.sign != EQUALS


def _signs_by_definition(relations: Sequence[_Relation]) -> Iterator[_Relation]:
    """A name that is defined as a sum of squares and norms, say, is not negative."""
    known = {look(one.right) for one in relations if one.sign != EQUALS and isinstance(one.left, s.Number)}
    defining = [one for one in reversed(relations) if one.sign == EQUALS and one.fact.kind == "abbreviation"]
    for one in defining:
        if (
            mention_of(one.left)
            and look(one.left) not in known
            and not one.fact.is_stale
            and is_nonnegative(one.right, known)
        ):
            known.add(look(one.left))
            yield _Relation(one.fact, ZERO, s.Operator("<="), one.left)


def _consistent(relations: Iterable[_Relation]) -> list[_Relation]:
    """Of the statements that compare the same two sides, as the cases of a proof do, the nearest.

    Where other sections have taken a name for positive and for negative, it is positive."""
    found: dict[frozenset[str], _Relation] = {}
    for one in sorted(relations, key=lambda one: one.fact.bearing == "far" and one.right == ZERO):
        found.setdefault(frozenset(map(look, (one.left, one.right))), one)
    return [one for sides, one in found.items() if len(sides) == 2 and one.names]


def _closed(own: frozenset[str], bridge: _Relation, known: Sequence[_Relation]) -> frozenset[str]:
    """The names of a statement, and of the nearest ones that say more of those that it brings in."""
    chosen = [bridge]
    for _ in range(_LONGEST_DETOUR):
        names = own.union(*(one.names for one in chosen))
        within = [one for one in known if one.names <= names and not one.is_range]
        loose = {name for name in names - own if sum(name in one.names for one in within) < 2}
        onward = [one for one in known if one.names & loose and len(one.names - names) in (1, 2)]
        chosen += sorted(onward, key=lambda one: len(one.names - names))[:1]
    return own.union(*(one.names for one in chosen))


def _at_arguments(question: Question, relations: Sequence[_Relation]) -> Iterator[_Relation]:
    """A bound on x, or on x(t), holds of the x(0) that the link has."""
    bounds = [one for one in relations if one.sign != EQUALS and not any(map(_binds, (one.left, one.right)))]
    for call in _calls(*question.sides):
        general, special = called(call.head, _TIME), called(call.head, call.body)
        for one in bounds if size(call.body) <= 2 and not isinstance(call.body, s.Listing) else ():
            at = [other.body for other in one.calls if other.head == call.head]
            rules = [Rule(general, special), Rule(_TIME, call.body)] if at else [Rule(call.head, special)]
            left, right = (unbracketed(Rewriter(rules)(side)) for side in (one.left, one.right))
            if at in ([], [_TIME]) and (left, right) != (one.left, one.right):
                yield replace(one, left=left, right=right)


def _at_any_time(question: Question, relations: Sequence[_Relation]) -> Iterator[_Relation]:
    """A bound on x(t) holds of the x that the link has."""
    ours = standing_alone(question.sides)
    for one in relations:
        timed = [call.head for call in one.calls if call.body == _TIME]
        rules = [Rule(called(head, _TIME), head) for head in timed]
        if one.sign != EQUALS and timed and all(labels(head) <= ours for head in timed):
            yield replace(one, left=Rewriter(rules)(one.left), right=Rewriter(rules)(one.right))


def _calls(*sides: s.Node) -> list[Operand]:
    found = (one for side in sides for one in every_operand(side, frozenset()) if one.kind == "call")
    own = (one for one in found if mention_of(one.head) and word_of(one.head).lower() not in SPELLINGS)
    return list({(look(one.head), look(one.body)): one for one in own}.values())


def _binds(side: s.Node) -> bool:
    return any(one.kind in ("derivative", "integral", "extremum") for one in every_operand(side, frozenset()))


def _about(names: frozenset[str], own: frozenset[str], known: Sequence[_Relation]) -> tuple[_Relation, ...]:
    """The statements in just these names. One with a name that stands nowhere else is met by choosing that name."""
    within = [one for one in known if one.names <= names]
    useful = [
        one for one in within if all(sum(name in other.names for other in within) > 1 for name in one.names - own)
    ]
    # Rearranged forms of one statement have the same names, and the nearest of them is enough.
    distinct = {one.names: one for one in reversed(useful) if not one.is_range}
    long = [one for one in useful if distinct.get(one.names) is one][:_MOST_HYPOTHESES]
    used = own.union(*(one.names for one in long))
    return (*long, *(one for one in useful if one.is_range and one.names <= used))
