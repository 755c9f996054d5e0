"""Laying a known formula over a piece of a text, with at most one small edit.

Each alignment comes with the number by which the text is a multiple of the formula. So (a − b)² meets (b − a)², and a
minus sign may stand inside a sum or before it. A number that does not cancel is an edit.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Literal

from .....record import record
from .trees import NOTHING, UNORDERED, Factor, Span, Tree, added, multiplied, scaled

Kind = Literal["sign", "factor", "power", "lost", "term", "function", "turned", "symbol", "index", "limit"]
_MOST_STEPS = 2000
_WRAPPERS = {"log": "a logarithm", "exp": "an exponential", "transpose": "a transpose"}
_OPENED: dict[tuple[str, float], tuple[Kind, str]] = {
    ("log", 1): ("lost", "a logarithm is lost"),
    ("group", -1): ("power", "an inverse is lost"),
}
"""What may be lost round a product, whose factors then mingle with those beside it."""
_OPPOSITES = ({"max", "min"}, {"argmax", "argmin"}, {"sin", "cos"}, {"sum", "prod"}, {"log", "exp"})
_NO_QUANTITY = frozenset({"add", "mul", "log", "exp", "other", "group", "transpose", "sum", "prod"})


class Exhausted(Exception):
    """The steps that one alignment may take are spent."""


@record(eq=False)
class Edit:
    kind: Kind
    words: str
    span: Span
    outer: bool = False
    """Whether it is at the top of the piece, where the context may account for it."""
    lost: Tree | None = None
    """The factor of the known formula that the text lacks."""
    relies_on: tuple[Tree, ...] = ()
    """The pieces of the formula for which the text could make up by meaning something else, such as S for 1 − F."""


@record(eq=False)
class State:
    uses: tuple[tuple[Tree, Tree], ...] = ()
    """Each letter of the known formula that was met, and what the text has for it."""
    edit: Edit | None = None
    clashes: int = 0
    """How often the text had something else for a letter than it had at first."""
    spare: tuple[Tree, ...] = ()
    """Terms and factors at the top of the piece that the formula does not have."""
    omitted: int = 0

    @property
    def intact(self) -> bool:
        return self.edit is None and not self.clashes

    def edited(self, edit: Edit) -> State:
        return State(self.uses, edit, 0, self.spare, self.omitted)

    def with_spare(self, parts: Iterable[Tree]) -> State:
        return replace(self, spare=(*self.spare, *parts))

    def value(self, letter: Tree) -> Tree | None:
        return next((theirs for ours, theirs in self.uses if ours.key == letter.key), None)


Found = Iterator[tuple[State, float]]
_Met = tuple[float, Span, Tree]
"""The ratio of a term, its place in the text, and the term of the formula."""


def is_slip_apart(ours: Tree, theirs: Tree) -> bool:
    """Whether the two differ in just one letter, prime or index."""
    if ours.head != theirs.head or (ours.scale, ours.powers) != (theirs.scale, theirs.powers):
        return False
    if ours.head == "name":
        indices = [[index.key for index in one.parts] for one in (ours, theirs)]
        changes = (ours.label != theirs.label, ours.marks != theirs.marks, indices[0] != indices[1])
        primed = set(ours.marks) ^ set(theirs.marks) <= {"'"}
        worded = changes[0] and " " in ours.label + theirs.label  # a phrase may be put in other words
        return sum(changes) == 1 and primed and not worded and len(ours.parts) == len(theirs.parts)
    differing = [(a, b) for a, b in zip(ours.parts, theirs.parts, strict=False) if a.key != b.key]
    return len(ours.parts) == len(theirs.parts) and len(differing) == 1 and is_slip_apart(*differing[0])


def is_same(ours: Tree, theirs: Tree) -> bool:
    """Authors write X and x for one thing, and X = x for x."""
    a, b = (one.parts[1] if one.head == "=" else one for one in (ours, theirs))
    return a.key.lower() == b.key.lower()


def rescaling(ratio: float, span: Span, *, outer: bool = False) -> Edit | None:
    """The edit that leaves a piece this multiple of what it should be, if that is a small one."""
    if math.isclose(ratio, -1):
        return Edit("sign", "a sign differs", span, outer)
    small = any(math.isclose(ratio, factor) for factor in (2, 0.5))
    return Edit("factor", "a factor of 2 is lost or extra", span, outer) if small else None


class Aligner:
    """One search, with its own budget. `wide` and `optional` are letters of the formula, as in the library."""

    def __init__(self, wide: frozenset[str], optional: frozenset[str]) -> None:
        self._wide, self._optional = wide, optional
        self.steps = 0

    def exactly(self, ours: Tree, theirs: Tree, state: State) -> Iterator[State]:
        for found, ratio in self.align(ours, theirs, state):
            if math.isclose(ratio, 1):
                yield found
            elif found.intact and (edit := rescaling(ratio, theirs.span)):
                yield found.edited(edit)

    def align(self, ours: Tree, theirs: Tree, state: State, *, top: bool = False) -> Found:
        """At the `top`, the text may have more terms or factors."""
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Exhausted
        if theirs.head == "given" and ours.head != "given":
            theirs = theirs.parts[0]
        if self._is_wide(ours):
            if (value := state.value(ours)) is None:
                yield from self._bind(ours, theirs, state)
            else:
                yield from self.align(value, theirs, replace(state, uses=(*state.uses, (ours, value))))
        elif ours.head == "add" and theirs.head != "mul":
            yield from self._terms(sorted(ours.parts, key=self._turn), theirs.terms, theirs, state, (), top)
        elif "mul" in (ours.head, theirs.head) and ours.scale and theirs.scale:
            factors = sorted(ours.factors, key=lambda one: self._turn(one[0]))
            if len(factors) > len(theirs.factors) + 1 + len(self._optional):
                return
            yield from self._factors(factors, theirs.factors, theirs, state, theirs.scale / ours.scale, top)
            if ours.head == "add":
                yield from self._terms(sorted(ours.parts, key=self._turn), (theirs,), theirs, state, (), top)
        else:
            yield from self._atom(ours, theirs, state, top)
            yield from self._unwrapped(ours, theirs, state, top)

    def _is_wide(self, tree: Tree) -> bool:
        return tree.free and tree.label in self._wide

    def _turn(self, part: Tree) -> tuple[bool, int]:
        """The largest come first, since they fail soonest; and last those that take what is left."""
        return len(part.factors) == 1 and self._is_wide(part.factors[0][0]), -len(part.nodes)

    def _atom(self, ours: Tree, theirs: Tree, state: State, top: bool) -> Found:
        if ours.free:
            if theirs.head not in _NO_QUANTITY:
                yield from self._bind(ours, theirs, state)
            if theirs.head == "list" and theirs.parts:
                first = self.align(ours, theirs.parts[0], replace(state, omitted=state.omitted + 1))
                yield from (one for one in first if one[0].clashes == state.clashes)
        elif ours.head == "name":
            if theirs.head == "name" and self._is_spelt(ours, theirs):
                yield state, 1.0
            elif (
                state.intact
                and is_slip_apart(ours, theirs)
                and len(ours.label) == len(theirs.label) > 1
                and ours.label.isalpha()
            ):
                yield state.edited(Edit("symbol", "it has another name", theirs.span)), 1.0
        elif ours.head == "mul":
            yield from [(state, 1.0)] if ours.key == theirs.key else ()
        elif (ours.head, ours.label) == (theirs.head, theirs.label):
            yield from self._inside(ours, theirs, state, top)
        elif state.intact and {ours.head, theirs.head} in _OPPOSITES:
            edit = Edit("function", f"it has {ours.head} for this {theirs.head}", theirs.span, top)
            yield from self._inside(ours, theirs, state.edited(edit), top)

    @staticmethod
    def _is_spelt(ours: Tree, theirs: Tree) -> bool:
        """A fixed letter may carry more indices in the text than it has in the formula."""
        if ours.label == r"\pi" or ours.parts:
            return ours.key == theirs.key
        return ours.label == theirs.label and set(ours.marks) <= set(theirs.marks)

    def _unwrapped(self, ours: Tree, theirs: Tree, state: State, top: bool) -> Found:
        if not state.intact or ours.head == theirs.head:
            return
        if ours.head in _WRAPPERS:
            edit = Edit("lost", f"{_WRAPPERS[ours.head]} is lost", theirs.span, top)
            yield from self.align(ours.parts[0], theirs, state.edited(edit))

    def _bind(self, ours: Tree, theirs: Tree, state: State) -> Found:
        named = theirs.parts[0] if theirs.head in ("call", "power") else theirs
        if not {mark for mark in ours.marks if mark.isalpha()} <= set(named.marks):
            if not (state.intact and "bar" in ours.marks and "hat" in named.marks and not named.parts):
                return
            state = state.edited(Edit("symbol", "this has a hat for a bar", theirs.span))
        first = state.value(ours)
        clash = first is not None and not is_same(first, theirs)
        if first and clash:
            confused = is_slip_apart(first, theirs) or any(other.key == theirs.key for _, other in state.uses)
            if state.edit or state.clashes > 2 or not confused:
                return
        yield State((*state.uses, (ours, theirs)), state.edit, state.clashes + clash, state.spare, state.omitted), 1.0

    def _inside(self, ours: Tree, theirs: Tree, state: State, top: bool) -> Found:
        if ours.head in ("sum", "prod"):
            yield from self._fold(ours, theirs, state, top)
        elif ours.head in ("mean", "slope", "curvature", "transpose"):
            yield from self.align(ours.parts[0], theirs.parts[0], state, top=top and ours.head == "mean")
        elif ours.head == "call":
            # Vₖ and Vₖ₊₁ are one function at two stages.
            name, earlier = theirs.parts[0], state.value(ours.parts[0])
            name = earlier if earlier and (earlier.label, earlier.marks) == (name.label, name.marks) else name
            yield from ((found, 1.0) for found in self._each(ours.parts, (name, theirs.parts[1]), state))
        elif ours.head == "abs":
            yield from ((found, abs(ratio)) for found, ratio in self.align(ours.parts[0], theirs.parts[0], state))
        elif len(ours.parts) == len(theirs.parts) or (ours.head == "list" and len(ours.parts) < len(theirs.parts)):
            for order in permutations(theirs.parts) if ours.head in UNORDERED else [theirs.parts]:
                yield from ((found, 1.0) for found in self._each(ours.parts, order, state))
            if ours.head == "<" and state.intact:
                turned = state.edited(Edit("turned", "an inequality is turned", theirs.span))
                yield from ((found, 1.0) for found in self._each(ours.parts, theirs.parts[::-1], turned))

    def _each(self, ours: Sequence[Tree], theirs: Sequence[Tree], state: State) -> Iterator[State]:
        if not ours:
            yield state
            return
        for found in self.exactly(ours[0], theirs[0], state):
            yield from self._each(ours[1:], theirs[1:], found)

    def _fold(self, ours: Tree, theirs: Tree, state: State, top: bool) -> Found:
        variables = ours.parts[3].parts, theirs.parts[3].parts
        limits = [pair for pair in zip(ours.parts[1:3], theirs.parts[1:3], strict=True) if NOTHING not in pair]
        if len(variables[0]) == len(variables[1]) == 1 and any(
            one.key == variables[0][0].key for one in ours.parts[0].nodes
        ):
            limits.append((variables[0][0], variables[1][0]))
        for found, ratio in self.align(ours.parts[0], theirs.parts[0], state, top=top and ours.head == "sum"):
            if self._runs_alike(*variables, found.uses[len(state.uses) :]):
                yield from ((last, ratio) for last in self._limits(limits, found))

    def _limits(self, limits: Sequence[tuple[Tree, Tree]], state: State) -> Iterator[State]:
        if not limits:
            yield state
            return
        ours, theirs = limits[0]
        if not (ours.is_number and theirs.is_number):
            options = list(self.exactly(ours, theirs, state))
        elif ours.scale == theirs.scale:
            options = [state]
        else:
            options = [state.edited(Edit("limit", f"this limit is {ours.scale:g}", theirs.span))] * state.intact
        for found in options:
            yield from self._limits(limits[1:], found)

    def _runs_alike(self, ours: Sequence[Tree], theirs: Sequence[Tree], uses: Sequence[tuple[Tree, Tree]]) -> bool:
        """What has the index of the sum in the formula has it in the text, and nothing else has."""
        if len(ours) != 1 or len(theirs) != 1 or ours[0].label not in "ijk":
            return True
        index = theirs[0].label.lower()
        return all(
            (ours[0].label in letter.letters) == (index in {one.lower() for one in value.letters})
            for letter, value in uses
            if not self._is_wide(letter) and (value.head != "name" or value.parts or letter.parts)
        )

    def _factors(
        self, ours: Sequence[Factor], theirs: Sequence[Factor], whole: Tree, state: State, ratio: float, top: bool
    ) -> Found:
        if not ours:
            if top or not theirs:
                yield state.with_spare(base for base, _ in theirs) if theirs else state, ratio
            return
        (base, power), rest = ours[0], ours[1:]
        if self._is_wide(base):
            yield from self._wide_factor(ours, theirs, whole, state, ratio, top)
            return
        for place, (other, times) in enumerate(theirs):
            if base.head != other.head and not (base.free or (state.intact and _may_differ(base, other))):
                continue
            now = state
            if not math.isclose(power, times):
                if not state.intact or (base.head == other.head and len(base.terms) != len(other.terms)):
                    continue
                now = state.edited(Edit("power", _other_power(power, times), other.span, top, relies_on=(base,)))
                other = other.parts[0] if other.head == "abs" != base.head and power == 2 else other
            left = (*theirs[:place], *theirs[place + 1 :])
            for found, inner in self.align(base, other, now):
                if inner > 0 or times % 1 == 0:
                    yield from self._factors(rest, left, whole, found, ratio * inner**times, top)
        if state.intact and (lost := _OPENED.get((base.head, power))) and base.parts[0].head == "mul":
            bare = multiplied([*base.parts[0].factors, *rest], base.span)
            now = state.edited(Edit(*lost, whole.span, top))
            yield from self._factors(bare.factors, theirs, whole, now, ratio / base.parts[0].scale, False)
        if base.free and base.label in self._optional:
            yield from self._factors(rest, theirs, whole, replace(state, omitted=state.omitted + 1), ratio, top)
        elif state.intact and len(theirs) == len(rest) and whole.head == "mul" and _is_slight(base):
            edit = Edit("lost", "a factor is lost", whole.span, top, base)
            yield from self._factors(rest, theirs, whole, state.edited(edit), ratio, top)

    def _wide_factor(
        self, ours: Sequence[Factor], theirs: Sequence[Factor], whole: Tree, state: State, ratio: float, top: bool
    ) -> Found:
        (letter, power), rest = ours[0], ours[1:]
        if value := state.value(letter):
            known, now = multiplied([(value, power)], value.span), replace(state, uses=(*state.uses, (letter, value)))
            if known.head == "add" == whole.head and not rest:
                yield from ((found, ratio * inner) for found, inner in self.align(known, whole, now))
            elif known.scale:
                yield from self._factors([*known.factors, *rest], theirs, whole, now, ratio / known.scale, top)
        elif theirs and not rest:
            alone = power == 1 and len(theirs) == len(whole.factors)
            value = multiplied([(base, times / power) for base, times in theirs], whole.span, ratio if alone else 1)
            yield from ((found, 1.0 if alone else ratio) for found, _ in self._bind(letter, value, state))
        for place, (base, times) in enumerate(theirs if rest and not value else ()):
            for found, _ in self._bind(letter, multiplied([(base, times / power)], base.span), state):
                yield from self._factors(rest, (*theirs[:place], *theirs[place + 1 :]), whole, found, ratio, top)

    def _terms(
        self,
        ours: Sequence[Tree],
        theirs: Sequence[Tree],
        whole: Tree,
        state: State,
        met: tuple[_Met, ...],
        top: bool,
    ) -> Found:
        """`met` has the terms that are aligned so far."""
        if not ours:
            if met and (top or not theirs):
                yield from _common_ratio(met, state.with_spare(theirs) if theirs else state)
            return
        if len(ours) > len(theirs) + 1 + len(self._optional):
            return
        term, rest = ours[0], ours[1:]
        letter = term.factors[0][0] if len(term.factors) == 1 and term.factors[0][1] == 1 else None
        if letter and self._is_wide(letter):
            if value := state.value(letter):
                now = replace(state, uses=(*state.uses, (letter, value)))
                yield from self._terms([*scaled(value, term.scale).terms, *rest], theirs, whole, now, met, top)
                return
            if met and theirs and not rest:
                value = scaled(added(theirs, whole.span), 1 / (met[0][0] * term.scale))
                if any(one.scale > 0 for one in value.terms):
                    for found, _ in self._bind(letter, value, state):
                        yield from _common_ratio(met, found)
                return
        for place, other in enumerate(theirs):
            left = (*theirs[:place], *theirs[place + 1 :])
            for found, ratio in self.align(term, other, state) if term.is_number == other.is_number else ():
                more = (*met, (ratio, other.span, term))
                if len({round(one, 9) for one, _, _ in more}) <= 1 + found.intact:
                    yield from self._terms(rest, left, whole, found, more, top)
        if any(base.free and base.label in self._optional for base, _ in term.factors if len(term.factors) == 1):
            yield from self._terms(rest, theirs, whole, replace(state, omitted=state.omitted + 1), met, top)
        elif state.intact and len(theirs) == len(rest) and term.is_number:
            edit = Edit(
                "term",
                f"a term {abs(term.scale):g} is lost",
                whole.span,
                top,
                relies_on=tuple(one for _, _, one in met),
            )
            for found, ratio in self._terms(rest, theirs, whole, state.edited(edit), met, top):
                yield found, abs(ratio) if len(whole.terms) == 1 else ratio  # the sign of 1 − p goes with the 1


def _common_ratio(met: Sequence[_Met], state: State) -> Found:
    """That of all terms, or of all but one."""
    for usual in {round(ratio, 9): ratio for ratio, _, _ in met}.values():
        match [(ratio, span) for ratio, span, _ in met if not math.isclose(ratio, usual)]:
            case []:
                yield state, usual
            case [(ratio, span)] if state.intact and (edit := rescaling(ratio / usual, span)):
                terms = tuple(term for _, _, term in met)
                plain = len(terms) == 2 and all(len(term.nodes) < 3 for term in terms)
                yield state.edited(replace(edit, relies_on=terms) if plain else edit), usual


def _may_differ(ours: Tree, theirs: Tree) -> bool:
    """Whether one edit can account for their different heads."""
    heads = {ours.head, theirs.head}
    return ours.head == "add" or "abs" in heads or heads in _OPPOSITES or not heads.isdisjoint(_WRAPPERS)


def _is_slight(factor: Tree) -> bool:
    return (factor.parts[0] if factor.head == "power" else factor).head == "name"


def _other_power(ours: float, theirs: float) -> str:
    if ours == -theirs:
        return "this is on the other side of the fraction"
    if abs(ours) == 0.5 and theirs == 2 * ours:
        return "a square root is lost"
    return "a square is lost" if abs(ours) == 2 and theirs == ours / 2 else "a power differs"
