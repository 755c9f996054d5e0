"""The ways to put earlier equations into a link, likeliest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from ...latex import syntax as s
from ...memory import Replayed, kept
from ...notation.letters import INDEX_LETTERS
from ...notation.names import mention_of
from ...notation.outline import objective_of
from ...notation.rows import Row, base_of
from ...record import record
from .facts import MEANINGS, Fact
from .likeness import ZERO, grouped, labels, look, signed_terms, size, total
from .neighbours import unpowered
from .operands import has_names, operands, word_of
from .rewriting import DEEPEST, Rewriter, Rule, derivative_of, rules_of, solved_for, unknowns_of, variables_in
from .trial import Question, Route, Sides

_MOST_RULES = 5
_MOST_ROUTES = 14
_MOST_SOLVED = 3
_DEEPEST_UNFOLDING = 3
_LONGEST = 250
"""Letters and numbers in the two sides, once the premises are substituted."""


@record
class Substitutions:
    question: Question
    declared: tuple[Fact, ...]
    """What the reader is given beside the link."""
    stationary: bool
    """Whether the text has just set a derivative to zero."""

    def routes(self) -> Replayed[Route]:
        """With no equation substituted, then with those that fit: all together, each alone, and all but one.

        Each is worked out when it is asked for, since the first is often enough."""
        return Replayed(islice(self._distinct(), _MOST_ROUTES))

    def _distinct(self) -> Iterator[Route]:
        seen: set[tuple[str, ...]] = set()
        for route in self._every_route():
            if _is_small(sides := route.posed(*self.question.sides)) and (key := tuple(map(look, sides))) not in seen:
                seen.add(key)
                yield route

    def _every_route(self) -> Iterator[Route]:
        yield Route(self.declared)
        bound = set().union(*map(variables_in, self.question.sides))
        facts = [fact for fact in reversed(self.question.facts) if _may_substitute(fact)]
        facts = [fact for place, fact in enumerate(facts) if not any(_replaces(one, fact) for one in facts[:place])]
        facts.sort(key=lambda fact: fact.bearing not in ("directive", "cited", "proof"))
        rules = [rule for fact in facts for rule in rules_of(fact) if look(rule.old) not in bound]
        direct = list(islice((rule for rule in rules if self._used([rule])), _MOST_RULES))
        together = [rule for rule in rules if look(rule.old) == look(rule.fact.equalities[0][0])]  # type: ignore[union-attr]
        together += [rule for rule in direct if rule not in together and not rule.backward]
        yield from self._solutions(together)
        choices = self._choices(direct, together)
        solved = islice(self._solved(), _MOST_SOLVED)
        solving = (choice for rule in solved for choice in ((rule,), self._used([rule, *together])))
        seen: set[tuple[Rule, ...]] = {()}
        for choice in chain(islice(choices, 1), solving, choices):
            if choice not in seen:
                seen.add(choice)
                yield Route(self.declared, choice)

    def _choices(self, direct: list[Rule], together: list[Rule]) -> Iterator[tuple[Rule, ...]]:
        yield from self._unfoldings(together)
        local = self._used([rule for rule in together if rule.fact and rule.fact.bearing != "far"])
        yield self._used([rule for rule in local if rule.fact and rule.fact.kind != "value"])
        yield (every := self._used(together))
        yield local
        yield self._used([rule for rule in together if rule.fact and rule.fact.kind in MEANINGS])
        yield from ((rule,) for rule in direct)
        yield from (self._used([rule, *together]) for rule in direct)
        yield from (self._used([one for one in every if one is not rule]) for rule in every[:_MOST_RULES])
        yield self._used([rule for rule in every if rule in direct])

    def _unfoldings(self, rules: list[Rule]) -> Iterator[tuple[Rule, ...]]:
        """What only one side has is replaced, round after round. What both have is left as it is."""
        chosen: tuple[Rule, ...] = ()
        for _ in range(_DEEPEST_UNFOLDING):
            sides = Route((), chosen).posed(*self.question.sides)
            ours, theirs = (_applied(rules, [side]) for side in sides)
            shared = labels(sides[0]) & labels(sides[1])
            new = [rule for rule in rules if (rule in ours) != (rule in theirs) and rule not in chosen]
            new = [rule for rule in new if not (mention_of(rule.old) and labels(rule.old) <= shared)]
            if not new:
                return
            yield (chosen := (*chosen, *new))

    def _used(self, rules: list[Rule]) -> tuple[Rule, ...]:
        if (key := tuple(dict.fromkeys(rules))) not in self._uses:
            rewriter = Rewriter(key)
            for side in self.question.sides:
                rewriter(side)
            self._uses[key] = tuple(rule for rule in key if rule in rewriter.used)
        return self._uses[key]

    @kept
    def _uses(self) -> dict[tuple[Rule, ...], tuple[Rule, ...]]:
        return {}

    def _solved(self) -> Iterator[Rule]:
        """Equations in which nothing stands alone, each solved for a piece that the link has too."""
        ours = frozenset().union(*map(labels, self.question.sides))
        stated = (
            one
            for one in reversed(self.question.facts)
            if one.kind in ("condition", "equation") and one.bearing != "far"
        )
        for fact in dict.fromkeys((*self.question.sources, *stated)):
            for left, right in self._equations(fact):
                if fact not in self.question.sources and not any(
                    size(one) > 1 and labels(one) <= ours for one in (left, right)
                ):
                    continue
                shared = (one for one in unknowns_of(left, right) if labels(one) <= ours)
                rules = (solved_for(piece, left, right, fact) for piece in islice(shared, 6))
                yield from islice((rule for rule in rules if rule and self._used([rule])), 1)

    def _equations(self, fact: Fact, unknown: s.Node | None = None) -> Iterator[Sides]:
        """What each of its chains comes to. In `∇f = … = 0` that is its last link.

        After "setting it to zero" a derivative is 0, and so is the derivative of an objective by the `unknown`."""
        stated = fact.node.sides if isinstance(fact.node, s.Chain) else (fact.node,)
        if self.stationary and fact in self.question.sources and ZERO not in stated:
            last = objective_of(stated[-1]) or stated[-1]
            if _is_derivative(stated[0]):
                yield last, ZERO
            elif unknown:
                yield s.Brackets("", derivative_of(_varying(last, unknown), unknown), "|"), ZERO
            return
        for sides in fact.equalities:
            worked = [side for side in sides if has_names(side) and not _is_derivative(side)]
            yield (worked[-1], ZERO) if ZERO in sides and worked else (sides[0], sides[-1])

    def _solutions(self, definitions: list[Rule]) -> Iterator[Route]:
        """For `x = …`: the earlier equation with this value put in, or the derivative of the earlier objective."""
        name = mention_of(self.question.left)
        if name is None or not self.question.sources:
            return
        for fact in self.question.sources:
            unknown = _unknown(self.question.left, fact.node)
            if unknown is None:
                continue
            for left, right in self._equations(fact, unknown):
                if look(unknown) not in (look(left), look(right)):
                    route = Route(self.declared, (), (left, right, unknown), fact)
                    yield route
                    rules = tuple(
                        rule for rule in definitions if rule.fact is not fact and look(rule.old) != look(unknown)
                    )
                    yield replace(route, rules=rules)


def _applied(rules: list[Rule], sides: list[s.Node]) -> set[Rule]:
    """The rules that fit the sides as they stand."""
    rewriter = Rewriter(rules, depth=DEEPEST)
    for side in sides:
        rewriter(side)
    return rewriter.used


def _may_substitute(fact: Fact) -> bool:
    if fact.kind == "declaration" or fact.is_stale:
        return False
    return fact.bearing != "far" or fact.kind in MEANINGS or any(_is_derivative(one[0]) for one in fact.equalities)


def _replaces(later: Fact, earlier: Fact) -> bool:
    """A function that is defined again has lost its old meaning, and so has any name of another section."""
    same = later.subjects and later.subjects == earlier.subjects and later.bearing not in ("proof", "afterword")
    lefts = [look(fact.equalities[0][0]) if fact.equalities else None for fact in (later, earlier)]
    return (
        bool(same)
        and lefts[0] == lefts[1]
        and earlier.bearing != "cited"
        and (earlier.bearing == "far" or earlier.kind == "function")
    )


def _is_small(sides: Sides) -> bool:
    return sum(map(size, sides)) < _LONGEST


def _varying(objective: s.Node, unknown: s.Node) -> s.Node:
    """The objective without "+ const", and without a sum over the index that the unknown has."""
    terms = [(sign, term) for sign, term in signed_terms(objective) if not word_of(term).lower().startswith("const")]
    first = next(operands(Row.of(terms[0][1]), frozenset())) if len(terms) == 1 else None
    if first and first.kind == "sum" and first.variables and labels(first.variables[0]) < labels(unknown):
        return total([(terms[0][0], first.body)])
    return total(terms)


def _is_derivative(side: s.Node) -> bool:
    parts = list(operands(Row.of(grouped(side) if isinstance(side, s.Sum) else side), frozenset()))
    return len(parts) == 1 and parts[0].kind == "derivative"


def _unknown(solution: s.Node, equation: s.Node) -> s.Node | None:
    """The name in an equation that `w*` or `ŵ` is a value of."""
    wanted = mention_of(unpowered(solution)) if not getattr(mention_of(solution), "power", None) else None
    inner = {id(base_of(node)) for node in s.walk(equation) if isinstance(node, s.Scripts)}
    inner |= {id(node.body) for node in s.walk(equation) if isinstance(node, s.Accent)}
    names = [unpowered(node) for node in s.walk(equation) if mention_of(node) and id(node) not in inner]
    if wanted is None or wanted.name.letter in INDEX_LETTERS - {"m", "n", "t"}:
        return None
    same = [node for node in names if look(node) == look(solution)]
    alike = [
        node
        for node in names
        if (one := mention_of(node)) and one.name.letter == wanted.name.letter and not one.name.accents
        if list(map(look, one.indices)) == list(map(look, wanted.indices)) or not (one.indices or one.name.sub)
    ]
    decorated = wanted.name.accents or wanted.name.sup or wanted.name.sub
    return next(iter(same or (alike if decorated else [])), None)
