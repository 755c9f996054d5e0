"""The inequalities that have names, taken at the terms that occur in a claim. Each instance is a term that is ≥ 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations, product
from typing import NamedTuple

from ...core import chance as c
from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import is_matrix, shape_of
from ...core.sizes import whole
from ...core.spaces import Space, bounds_of
from ...core.terms import ONE, TWO, ZERO, Symbol, Term, minus
from ...core.tree import children, free_symbols, opened, substitute, walk
from ...core.two_points import gradient_at, inner, length, value_at
from ...record import record

JENSEN, GIBBS, SCHWARZ = "Jensen's inequality", "Gibbs' inequality", "the Cauchy–Schwarz inequality"
TRIANGLE, SHANNON = "the triangle inequality", "Shannon's inequalities"
_MOST_POINTS, _MOST_VARIABLES = 4, 4


class Instance(NamedTuple):
    name: str
    term: Term


@record
class Place:
    """The sums and means around a subterm, outermost first, with the weights that they give it."""

    layers: tuple[Term, ...] = ()
    """A binder with 0 for its body, or a factor."""

    @property
    def binders(self) -> tuple[Term, ...]:
        return tuple(layer for layer in self.layers if not isinstance(layer, t.Mul))

    def around(self, term: Term) -> Term:
        """This keeps a term from being negative, and is linear in it."""
        for layer in reversed(self.layers):
            term = t.Mul((apply("abs", layer), term)) if isinstance(layer, t.Mul) else replace(layer, body=term)  # type: ignore[type-var]
        return term

    def holds(self, other: Place) -> bool:
        return other.binders[: len(self.binders)] == self.binders


_OUTSIDE = Place()


def _occurrences(term: Term, place: Place = _OUTSIDE) -> Iterator[tuple[Term, Place]]:
    """Each subterm that is defined wherever the term is."""
    yield term, place
    match term:
        case t.Big("sum") | t.Expect() | c.Across("sum" | "integral") | c.Mean(_, c.Density() | c.Pdf()):
            yield from _occurrences(term.body, Place((*place.layers, replace(term, body=ZERO))))
        case t.Mul(factors) if place.layers:
            for at, factor in enumerate(factors):
                others = tuple(one for one in (*factors[:at], *factors[at + 1 :]) if _is_weight(one))
                yield from _occurrences(factor, Place((*place.layers, t.Mul(others))) if others else place)
        case t.At(t.Derivative(t.Call(arguments=(t.Var(symbol),)) as call), bound, value) if symbol == bound:
            yield replace(call, arguments=(value,)), place
            yield from _occurrences(value, place)
        case (
            t.Big()
            | t.Cases()
            | t.Indicator()
            | t.Integral()
            | t.Limit()
            | t.Optimum()
            | t.At()
            | t.Stack()
            | t.Recur()
        ):
            return
        case _ if not bounds_of(term) and not isinstance(term, c.Mean | c.Density):
            for part in children(term):
                yield from _occurrences(part, place)


def _is_weight(term: Term) -> bool:
    plain = all(isinstance(part, t.Var | t.Entry | t.Num | t.Div | t.Mul | t.Add | c.Density) for part in walk(term))
    return plain and not shape_of(term) and bool(free_symbols(term))


Point = tuple[Term, Place]


def _pairs(points: Sequence[Point]) -> Iterator[tuple[Term, Term, Place]]:
    """Each two points in each order, with the place of the inner one."""
    for (x, first), (y, second) in permutations(points[:_MOST_POINTS], 2):
        if x != y and shape_of(x) == shape_of(y) and (first.holds(second) or second.holds(first)):
            yield x, y, second if first.holds(second) else first


def _square(x: Term) -> Term:
    return inner(x, x)


def _half(scale: Term, x: Term) -> Term:
    return t.Mul((t.Div(scale, TWO), _square(x)))


def of_functions(gap: Term, givens: Sequence[Term], minimisers: dict[Symbol, Term]) -> Iterator[Instance]:
    """What the given qualities of unknown functions say, at the points where the claim takes them."""
    stated = [(overs, one) for overs, one in map(opened, givens) if isinstance(one, c.Regular)]
    plain = [given for given in givens if isinstance(given, t.Rel)]
    calls: dict[tuple[Symbol, tuple[Term, ...]], dict[Point, None]] = {}
    for part, place in (one for term in (gap, *plain) for one in _occurrences(term)):
        if isinstance(part, t.Call) and len(part.arguments) == 1:
            calls.setdefault((part.symbol, part.indices), {})[part.arguments[0], place] = None
    for (symbol, indices), points in calls.items():
        own = [one for overs, one in stated if _is_about(one, overs, symbol, indices)]
        if own:
            u = Symbol("u", (symbol.arguments or ((),))[0], tag=-1)
            function = t.Lambda((u,), t.Call(symbol, (t.Var(u),), indices))
            yield from _of_function(function, _qualities(own), list(points), minimisers.get(symbol))


def _is_about(stated: c.Regular, overs: Sequence[t.Over], symbol: Symbol, indices: tuple[Term, ...]) -> bool:
    assert isinstance(stated.function, t.Lambda)
    call, arguments = stated.function.body, tuple(map(t.Var, stated.function.parameters))
    if not isinstance(call, t.Call) or call.symbol != symbol or call.arguments != arguments or symbol.shape:
        return False
    every = call.indices == tuple(t.Var(over.symbol) for over in overs) and not any(map(children, overs))
    general = every and free_symbols(stated.constant or ZERO).keys().isdisjoint(over.symbol for over in overs)
    return general or (call.indices == indices and (every or not overs))


def _qualities(stated: Sequence[c.Regular]) -> dict[str, Term]:
    ordered = sorted(stated, key=lambda one: one.constant is not None)
    return {one.quality: one.constant or ZERO for one in ordered}


def _of_function(
    function: t.Lambda, qualities: dict[str, Term], points: list[Point], least: Term | None
) -> Iterator[Instance]:
    smooth, slope = qualities.get("smooth"), qualities.get("lipschitz")

    def at_pair(x: Term, y: Term) -> Iterator[tuple[str, Term]]:
        """Bounds on the gap between f(y) and the tangent at x."""
        step, change = minus(y, x), minus(gradient_at(function, y), gradient_at(function, x))
        above = minus(value_at(function, y), t.Add((value_at(function, x), inner(gradient_at(function, x), step))))
        for name, side in (("convex", above), ("concave", t.Neg(above))):
            if (strength := qualities.get(name)) is not None:
                word = name.replace("convex", "convexity").replace("concave", "concavity")
                yield word if strength == ZERO else f"strong {word}", minus(side, _half(strength, step))
                if smooth:
                    yield f"{word} and smoothness", minus(side, _half(t.Div(ONE, smooth), change))
        if smooth:
            yield "smoothness", minus(_half(smooth, step), above)
            yield "smoothness", t.Add((_half(smooth, step), above))

    for x, y, place in _pairs(points):
        found = [*at_pair(x, y)]
        # The values of the function cancel in the sum of two bounds on the same side.
        found += [(f"{a} and {b}" if a != b else a, t.Add((p, q))) for (a, p), (b, q) in product(found, at_pair(y, x))]
        for name, constant, value in (("smoothness", smooth, gradient_at), ("the Lipschitz bound", slope, value_at)):
            if constant:
                change, reach = minus(value(function, y), value(function, x)), t.Mul((constant, length(minus(y, x))))
                found += [(name, minus(reach, length(change))), (name, minus(t.Pow(reach, TWO), _square(change)))]
                found += [] if shape_of(change) else [(name, minus(reach, change))]
        yield from (Instance(name, place.around(term)) for name, term in found)
    for x, place in points:
        gradient, found = gradient_at(function, x), []
        if slope:
            found += [("the Lipschitz bound", minus(slope, length(gradient)))]
            found += [("the Lipschitz bound", minus(t.Pow(slope, TWO), _square(gradient)))]
        if least:
            excess = minus(value_at(function, x), value_at(function, least))
            found += [("minimality", excess)]
            found += [("smoothness", minus(excess, _half(t.Div(ONE, smooth), gradient)))] if smooth else []
        yield from (Instance(name, place.around(term)) for name, term in found)


def _over_tangent(part: Term) -> tuple[str, Term, Callable[[Term, Term], Term]] | None:
    """Of a convex or concave function: a name, its argument, and its distance at u from its tangent at m."""
    match part:
        case t.Apply("log", (u,)):
            return "log", u, lambda u, m: t.Add((apply("log", m), t.Div(minus(u, m), m), t.Neg(apply("log", u))))
        case t.Apply("sqrt", (u,)):
            return (
                "sqrt",
                u,
                lambda u, m: t.Div(t.Pow(minus(apply("sqrt", u), apply("sqrt", m)), TWO), apply("sqrt", m)),
            )
        case t.Apply("exp", (u,)) | t.Pow(t.Const("e"), u):
            return "exp", u, lambda u, m: minus(apply("exp", u), t.Mul((apply("exp", m), t.Add((ONE, minus(u, m))))))
        case t.Div(t.Num(), u):
            return "inverse", u, lambda u, m: t.Div(t.Pow(minus(u, m), TWO), t.Mul((apply("abs", u), t.Pow(m, TWO))))
        case t.Pow(t.Apply("norm" | "abs", (u,)) | u, power) if power == TWO:
            return "square", u, lambda u, m: _square(minus(u, m))
        case t.Pow(u, power) if (k := whole(power) or 0) > 2 and k % 2 == 0:
            rise = t.number(k - 1)
            return (
                f"power {k}",
                u,
                lambda u, m: t.Add(
                    (t.Pow(u, power), t.Mul((rise, t.Pow(m, power))), t.Neg(t.Mul((power, t.Pow(m, rise), u))))
                ),
            )
    return None


def of_standard_functions(gap: Term) -> Iterator[Instance]:
    """Jensen's inequality by tangent lines, and the inequalities of norms."""
    found = list(dict.fromkeys(_occurrences(gap)))
    curves = [(curve, place) for part, place in found if not shape_of(part) and (curve := _over_tangent(part))]
    for ((name, u, distance), place), ((other, m, _), outer) in permutations(curves, 2):
        if name == other and shape_of(u) == shape_of(m) and outer.holds(place) and not place.holds(outer):
            yield Instance(JENSEN, place.around(distance(u, m)))
    squares = [(u, place) for (name, u, _), place in curves if name == "square" and place.binders]
    for u, place in squares:
        yield Instance(SCHWARZ, minus(t.Mul((place.around(ONE), place.around(_square(u)))), _square(place.around(u))))
    for (u, place), (v, outer) in combinations(squares, 2):
        if place == outer and shape_of(u) == shape_of(v):
            spread, joint = [place.around(_square(one)) for one in (u, v)], place.around(inner(u, v))
            yield Instance(SCHWARZ, minus(t.Mul(tuple(spread)), t.Pow(joint, TWO)))
            for size in (joint, t.Neg(joint), apply("abs", joint), place.around(apply("abs", inner(u, v)))):
                yield Instance(SCHWARZ, minus(t.Mul(tuple(apply("sqrt", one) for one in spread)), size))
    norms = [(part, place) for part, place in found if isinstance(part, t.Apply) and part.function in ("norm", "abs")]
    lengths = [(part.arguments[0], place) for part, place in norms if not shape_of(part)]
    for u, place in (one for one in lengths if one[1].binders):
        yield Instance(TRIANGLE, minus(place.around(length(u)), length(place.around(u))))
    for u, v, place in (pair for pair in _pairs(lengths) if shape_of(pair[0]) and not is_matrix(pair[0])):
        for w in (v, t.Neg(v)):
            yield Instance(TRIANGLE, place.around(minus(t.Add((length(u), length(v))), length(t.Add((u, w))))))
            yield Instance(SCHWARZ, place.around(minus(t.Mul((length(u), length(v))), inner(u, w))))
        yield Instance(SCHWARZ, place.around(minus(t.Mul((length(u), length(v))), apply("abs", inner(u, v)))))


def inside(term: Term, opens: Callable[[Term], Term | None]) -> Term:
    """A linear combination of means, with each that `opens` has an answer for replaced by that answer."""
    match term:
        case t.Add(terms):
            return t.Add(tuple(inside(one, opens) for one in terms))
        case t.Neg(part):
            return t.Neg(inside(part, opens))
        case t.Div(top, bottom):
            return t.Div(inside(top, opens), bottom)
        case t.Mul(factors):
            changed = [(at, new) for at, one in enumerate(factors) if (new := inside(one, opens)) != one]
            return t.Mul((*factors[: changed[0][0]], changed[0][1], *factors[changed[0][0] + 1 :])) if changed else term
    return opens(term) or term


def of_densities(gap: Term, spaces: dict[str, Space]) -> Iterator[Instance]:
    """Gibbs' inequality in the form E[g] ≥ 1 − E[e^−g], for each mean's own body and for the whole claim."""
    found = list(dict.fromkeys(_occurrences(gap)))
    scales = [ONE, *(f for part, _ in found if isinstance(part, t.Mul) for f in part.factors if _is_scale(f))][:3]
    for mean, place in ((mean, place) for part, place in found for mean in _as_means(part)):
        layers = Place((*place.layers, replace(mean, body=ZERO)))

        def opens(part: Term, layers: Place = layers) -> Term | None:
            own = {bound for layer in layers.binders for bound in bounds_of(layer)}
            same = (one for one in _as_means(part) if own.issuperset(one.bounds))
            first = min(
                same,
                key=lambda one: one.weight not in [getattr(x, "weight", None) for x in layers.binders],
                default=None,
            )
            return first and inside(first.body, opens)

        if any(isinstance(part, t.Apply) and part.function == "log" for part in walk(mean.body)):
            for body, scale in ((mean.body, ONE), (t.Neg(mean.body), ONE), *product([inside(gap, opens)], scales)):
                g = t.Div(body, apply("abs", scale))
                excess = t.Mul((apply("abs", scale), t.Add((g, t.Neg(ONE), apply("exp", t.Neg(g))))))
                yield Instance(GIBBS if body is mean.body else JENSEN, layers.around(excess))
    yield from _of_averages(found)
    yield from _of_entropies([mean for part, _ in found for mean in _as_means(part)], spaces)
    lone = [part for part, place in found if isinstance(part, c.Density) and not place.binders]
    for density in lone:
        for size in range(len(density.outcomes)):
            for kept in combinations(density.outcomes, size):
                if all(spaces[one.stem].discrete for one in density.outcomes if one not in kept):
                    whole_part = replace(density, outcomes=kept) if kept else ONE
                    yield Instance("the sum rule", minus(whole_part, density))
    for mean in (part for part, place in found if isinstance(part, c.Mean) and not place.binders):
        listed = [spaces[bound.stem].listed for bound in bounds_of(mean)]
        for values in product(*listed) if isinstance(mean.weight, c.Density) and 0 < len(listed) < 5 else ():
            cell = substitute(mean.weight, {one.symbol: value for one, value in zip(mean.bounds, values, strict=True)})
            yield Instance("the sum rule", cell)


def _of_averages(found: Sequence[Point]) -> Iterator[Instance]:
    """The logarithm of a mean is at least the mean of the logarithm, and a maximum at least any mean."""
    for part, place in found:
        if isinstance(part, t.Apply) and part.function == "log":
            for mean in (one for one in _as_means(part.arguments[0]) if _is_average(one) and _is_positive(one.body)):
                yield Instance(JENSEN, place.around(minus(part, replace(mean, body=apply("log", mean.body)))))
        elif isinstance(part, c.Across) and part.operator in ("max", "min"):
            means = (one for other, own in found if own.binders == place.binders for one in _as_means(other))
            for mean in (one for one in means if one.bounds == part.bounds and _is_average(one)):
                excess = minus(part, replace(mean, body=part.body))
                yield Instance(
                    "the extremum's bound", place.around(excess if part.operator == "max" else t.Neg(excess))
                )


def _is_average(mean: c.Mean) -> bool:
    """Whether its weights sum to 1."""
    weight, values = mean.weight, {t.Var(bound.symbol) for bound in mean.bounds}
    if not isinstance(weight, c.Density) or {one.value for one in weight.outcomes} != values:
        return False
    rest = t.Add((*weight.parameters, *(one.value for one in weight.given)))
    return free_symbols(rest).keys().isdisjoint(bound.symbol for bound in mean.bounds)


def _is_positive(term: Term) -> bool:
    match term:
        case t.Mul() | t.Div():
            return all(map(_is_positive, children(term)))
        case t.Apply("exp") | t.Pow(t.Const("e")) | c.Density():
            return True
    return False


def _is_scale(term: Term) -> bool:
    return isinstance(term, t.Var) and not shape_of(term) and not term.indices


def _as_means(term: Term) -> list[c.Mean]:
    """A mean; or a sum over variables, as a mean under each density that is a factor of its body."""
    if isinstance(term, c.Mean) and bounds_of(term):
        return [term] if isinstance(term.weight, c.Density) else []
    if not isinstance(term, c.Across) or term.operator not in ("sum", "integral") or not isinstance(term.body, t.Mul):
        return []
    weights = (one for one in term.body.factors if isinstance(one, c.Density))
    return [c.Mean(term.bounds, weight, t.Div(term.body, weight)) for weight in weights]


def _of_entropies(means: Sequence[c.Mean], spaces: dict[str, Space]) -> Iterator[Instance]:
    """Shannon's elemental inequalities, among the variables that one distribution's means run over."""
    variables: dict[c.Density, dict[c.Outcome, c.Bound]] = {}
    for mean in means:
        assert isinstance(mean.weight, c.Density)
        own = {t.Var(bound.symbol): bound for bound in mean.bounds}
        found = {one: own[one.value] for one in mean.weight.outcomes if one.value in own}
        variables.setdefault(replace(mean.weight, outcomes=(), given=()), {}).update(found)
    for joint, own_variables in variables.items():
        if len(own_variables) > _MOST_VARIABLES or len(set(own_variables.values())) < len(own_variables):
            continue

        def entropy(
            *chosen: c.Outcome, joint: c.Density = joint, bounds: dict[c.Outcome, c.Bound] = own_variables
        ) -> Term:
            density = replace(joint, outcomes=chosen)
            return (
                t.Neg(c.Mean(tuple(bounds[one] for one in chosen), density, apply("log", density))) if chosen else ZERO
            )

        for a in own_variables:
            rest = [one for one in own_variables if one != a]
            if spaces[a.stem].discrete:
                yield Instance(SHANNON, minus(entropy(a, *rest), entropy(*rest)))
        for a, b in combinations(own_variables, 2):
            rest = [one for one in own_variables if one not in (a, b)]
            for given in (given for size in range(len(rest) + 1) for given in combinations(rest, size)):
                shared = t.Add((entropy(a, b, *given), entropy(*given)))
                yield Instance(SHANNON, minus(t.Add((entropy(a, *given), entropy(b, *given))), shared))
