"""The way between two expressions in densities, by the rules that have names: Bayes, marginalising, Jensen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from ..core import chance as c
from ..core import terms as t
from ..core.functions import apply
from ..core.laws import law_of
from ..core.printing import to_latex
from ..core.terms import Term
from ..core.tree import bare, free_symbols, map_children, opened, root_variable, walk

_MOST_MOVES = 6
_TURNED = {"=": "=", "<=": ">=", ">=": "<="}
Outcomes = tuple[c.Outcome, ...]


class Move(NamedTuple):
    """A proposal, for the caller to check."""

    rule: str
    term: Term
    relation: str = "="
    """Between the line above and this one."""


def _replaced(term: Term, old: Term, new: Term) -> Term:
    """A name whose meaning changes is not kept."""
    if term == old:
        return new
    if old not in walk(term):
        return term
    changed = map_children(bare(term), lambda part: _replaced(part, old, new)) if bare(term) != old else new
    if isinstance(changed, t.Mul):
        return t.Mul(
            tuple(one for part in changed.factors for one in (part.factors if isinstance(part, t.Mul) else (part,)))
        )
    return changed


def _names(outcomes: Outcomes) -> frozenset[object]:
    return frozenset((one.name, one.indices, one.last) for one in outcomes)


def _features(term: Term) -> set[object]:
    """What must be alike on two sides before algebra can do the rest."""
    found: set[object] = set()
    for part in walk(term):
        match part:
            case c.Density(symbol, parameters, own, given):
                found.add((symbol, parameters, _names(own), _names(given)))
            case c.Across(_, bounds):
                found.update(("sum", bound.stem) for bound in bounds)
            case c.Mean(_, weight):
                found.update(("mean", one) for one in _features(weight) or [bare(weight).parts()[::2]])
            case t.Derivative(body):
                inner = bare(body)
                found.add(("derivative", type(inner), isinstance(inner, t.Apply) and inner.function))
    return found


def _splits(outcomes: Outcomes) -> Iterator[tuple[Outcomes, Outcomes]]:
    """Each non-empty part, with the rest."""
    for size in range(1, len(outcomes) + 1):
        for part in combinations(outcomes, size):
            yield part, tuple(one for one in outcomes if one not in part)


def _of_density(density: c.Density, other: Term, independences: Sequence[c.Separate]) -> Iterator[tuple[str, Term]]:
    def p(own: Outcomes, given: Outcomes) -> Term:
        return replace(density, outcomes=own, given=given)

    own, given = density.outcomes, density.given
    for stated in independences:
        for ours, theirs in ((stated.left, stated.right), (stated.right, stated.left)):
            kept = tuple(one for one in given if _names((one,)) <= _names(stated.given))
            if (
                _names(own) <= _names(ours)
                and _names(kept) == _names(stated.given)
                and _names(given) - _names(kept) <= _names(theirs)
                and kept != given
            ):
                yield f"independence, ${to_latex(stated)}$", p(own, kept)
    for part, rest in _splits(given[:4]) if len(given) < 5 else ():
        yield "Bayes' rule", t.Div(t.Mul((p(part, (*own, *rest)), p(own, rest))), p(part, rest))
    for part, rest in _splits(own) if len(own) < 5 else ():
        if rest:
            yield "the product rule", t.Mul((p(part, (*rest, *given)), p(rest, given)))
    for part, rest in _splits(given) if len(given) < 5 else ():
        yield "definition of the conditional", t.Div(p((*own, *part), rest), p(part, rest))
    for across in (part for part in walk(other) if isinstance(part, c.Across) and part.operator in ("sum", "integral")):
        if (hidden := _outcomes_of(across.bounds, across.body)) and _names(hidden).isdisjoint(_names((*own, *given))):
            yield "marginalise", replace(across, body=p((*own, *hidden), given))


def _outcomes_of(bounds: Sequence[c.Bound], term: Term) -> Outcomes:
    symbols = {bound.symbol for bound in bounds}
    outcomes = (one for part in walk(term) if isinstance(part, c.Density) for one in part.outcomes)
    return tuple(dict.fromkeys(one for one in outcomes if not symbols.isdisjoint(free_symbols(one.value))))


def _times(*factors: Term) -> Term:
    return t.Mul(tuple(one for part in factors for one in (part.factors if isinstance(part, t.Mul) else (part,))))


def _of_mean(mean: c.Mean, other: Term) -> Iterator[tuple[str, Term]]:
    if pdf := law_of(mean):
        standard = (one for one in walk(other) if isinstance(one, c.Mean) and law_of(one) and law_of(one) != pdf)
        if pdf.law == "normal" and (target := next(standard, None)) and target.bounds != mean.bounds:
            yield "reparameterise", target
        return
    operator = next((one.operator for one in walk(other) if isinstance(one, c.Across)), None)
    if operator in ("sum", "integral"):
        yield "definition of the mean", c.Across(operator, mean.bounds, _times(mean.weight, mean.body))
    for rival in (one for one in walk(other) if isinstance(one, c.Mean) and one.bounds == mean.bounds):
        if rival.weight != mean.weight and any(isinstance(part, t.Div) for part in walk(rival.body)):
            yield "importance weights", replace(rival, body=_times(t.Div(mean.weight, rival.weight), mean.body))
    inner = bare(mean.body)
    if isinstance(inner, c.Mean) and isinstance(inner.weight, c.Density) and isinstance(mean.weight, c.Density):
        given = tuple(one for one in inner.weight.given if one not in mean.weight.outcomes)
        if given != inner.weight.given and free_symbols(inner.body).keys().isdisjoint(
            one.symbol for one in mean.bounds
        ):
            yield "the tower rule", replace(inner, weight=replace(inner.weight, given=given))


def _of_derivative(derivative: t.Derivative) -> Iterator[list[Move]]:
    inner, symbol = bare(derivative.body), root_variable(derivative.variable).symbol

    def slope(term: Term) -> Term:
        return replace(derivative, body=term)

    trick = r"the log-derivative trick, $\nabla p = p \, \nabla \log p$"
    if isinstance(inner, c.Density):
        yield [Move(trick, _times(inner, slope(apply("log", inner))))]
    if not isinstance(inner, c.Mean) or law_of(inner):
        return
    own = [slope(inner.body)] * (symbol in free_symbols(inner.body))
    if symbol not in free_symbols(inner.weight):
        yield [Move("differentiate under the mean", replace(inner, body=slope(inner.body)))]
        return
    summed = [_times(inner.body, slope(inner.weight)), *(_times(inner.weight, one) for one in own)]
    scored = [_times(inner.body, slope(apply("log", inner.weight))), *own]
    total = c.Across("integral", inner.bounds, t.Add(tuple(summed)) if own else summed[0])
    yield [
        Move("differentiate under the integral", total),
        Move(trick, replace(inner, body=t.Add(tuple(scored)) if own else scored[0])),
    ]


def _options(term: Term, other: Term, independences: Sequence[c.Separate]) -> Iterator[list[Move]]:
    """The ways to rewrite one part of the term, each of one step or two."""
    for part in walk(term):
        found: list[list[Move]] = []
        if isinstance(part, c.Density) and not any(
            isinstance(one, c.Mean) and one.weight == part for one in walk(term)
        ):
            found = [[Move(*move)] for move in _of_density(part, other, independences)]
        elif isinstance(part, c.Mean):
            found = [[Move(*move)] for move in _of_mean(part, other)]
        elif isinstance(part, t.Derivative):
            found = list(_of_derivative(part))
        yield from ([move._replace(term=_replaced(term, part, move.term)) for move in moves] for moves in found)


def _distance(first: Term, second: Term) -> int:
    return len(_features(first) ^ _features(second))


def _defined(term: Term, other: Term) -> list[Move]:
    """The step that writes out entropies, divergences and defined names, unless the other side has them too."""
    names = [one for one in walk(term) if isinstance(one, t.Named) and _features(one) and one not in walk(other)]
    names = [one for one in names if not isinstance(bare(one), c.Density)]
    for name in names:
        term = _replaced(term, name, name.value)
    return [Move("by definition", term)] if names else []


def _nearer(term: Term, other: Term, independences: Sequence[c.Separate]) -> tuple[int, list[Move]]:
    """The best way to rewrite the term, looking two moves ahead, and how far that leaves it from the other."""
    best: tuple[int, list[Move]] = _distance(term, other), []
    firsts = list(_options(term, other, independences))[:60]
    for moves in firsts:
        best = min(best, (_distance(moves[-1].term, other), moves), key=lambda found: found[0])
    for moves in firsts if not best[1] else ():
        for more in _options(moves[-1].term, other, independences):
            best = min(best, (_distance(more[-1].term, other), moves + more), key=lambda found: found[0])
    return best


def _between(start: Term, goal: Term, independences: Sequence[c.Separate], last: Move) -> list[Move]:
    """From both ends, until only algebra is left. That step is `last`, whose term is replaced."""
    ends = [Move("", start), *_defined(start, goal)], [Move("", goal), *_defined(goal, start)]
    while len(ends[0]) + len(ends[1]) < _MOST_MOVES + 2:
        found = [_nearer(ends[side][-1].term, ends[1 - side][-1].term, independences) for side in (0, 1)]
        side = found[1][0] < found[0][0] and last.relation == "="
        if not found[side][1]:
            break
        ends[side].extend(found[side][1])
    ours, theirs = ends[0][-1].term, ends[1][-1].term
    if last.rule == "rearrange" and _distance(ours, theirs):
        last = last._replace(rule="the sum and product rules")
    middle = [last._replace(term=theirs)] if to_latex(ours) != to_latex(theirs) else []
    back = [Move(later.rule, earlier.term) for earlier, later in zip(ends[1], ends[1][1:], strict=False)]
    return [*ends[0][1:], *middle, *back[::-1]]


def _by_jensen(start: Term, goal: Term) -> list[Move]:
    """log p(x) as the logarithm of a mean that the goal has, and then that mean of the logarithm."""
    turned = isinstance(start, t.Neg)
    logarithm = bare(start.operand if isinstance(start, t.Neg) else start)
    mean = next((one for one in walk(goal) if isinstance(one, c.Mean)), None)
    if not isinstance(logarithm, t.Apply) or logarithm.function != "log" or mean is None:
        return []
    inside, moves = bare(logarithm.arguments[0]), []
    if isinstance(inside, c.Density):
        joint = replace(inside, outcomes=(*inside.outcomes, *_outcomes_of(mean.bounds, mean.weight)))
        moves.append(Move("marginalise", apply("log", inside := c.Across("integral", mean.bounds, joint))))
    if isinstance(inside, c.Across) and inside.bounds == mean.bounds:
        inside = replace(mean, body=t.Div(inside.body, mean.weight))
        moves.append(Move(f"multiply and divide by ${to_latex(mean.weight)}$", apply("log", inside)))
    if not isinstance(inside, c.Mean):
        return []
    moves.append(Move("Jensen's inequality", replace(inside, body=apply("log", inside.body)), ">="))
    return [Move(one.rule, t.Neg(one.term), _TURNED[one.relation]) for one in moves] if turned else moves


def moves_of(claim: Term, givens: Sequence[Term]) -> tuple[Term, list[Move]] | None:
    """Where to start, and the moves that lead to the other side. None if no way is known."""
    independences = [one for _, one in map(opened, givens) if isinstance(one, c.Separate)]
    match claim:
        case t.Rel("=", start, goal):
            return start, _between(start, goal, independences, Move("rearrange", goal))
        case c.UpTo(freedom, start, goal, variables):
            rule = f"drop the {freedom}s that are free of ${', '.join(map(to_latex, variables))}$"
            return start, _between(start, goal, independences, Move(rule, goal, freedom))
        case t.Rel("<=" | ">=" as sign, left, right):
            for start, goal, wanted in ((left, right, sign), (right, left, _TURNED[sign])):
                if (moves := _by_jensen(start, goal)) and moves[-1].relation == wanted:
                    return start, moves + _between(moves[-1].term, goal, independences, Move("rearrange", goal))
    return None
