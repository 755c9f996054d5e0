"""Claims that are no plain relations, restated as relations that imply them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core import chance as c
from ...core import terms as t
from ...core.affine import is_affine
from ...core.problem import Problem
from ...core.shapes import shape_of
from ...core.sizes import whole
from ...core.terms import ZERO, Symbol, Term, minus
from ...core.tree import for_all, free_symbols, opened, rewrite, substitute, unfold, walk
from ...core.two_points import by_chords, inner, without_freedom
from ..laws import HIGHEST_MOMENT
from ..problems import conjuncts
from .means import Names

_SMOOTH = frozenset({"exp", "sin", "cos", "arctan", "sinh", "cosh", "tanh", "erf", "erfc", "sigmoid", "softplus"})
_SMOOTH |= {"logsumexp", "softmax", "trace", "diag", "diagonal", "vec"}
Restatement = tuple[Problem, str]
"""A problem, and how a proof of it proves the claim; empty if that goes without saying."""


def restatements(problem: Problem) -> Iterator[Restatement]:
    if any(isinstance(opened(part)[1], c.SameLaw) for given in problem.givens for part in conjuncts(given)):
        problem = _with_shared_moments(problem)
    overs, claim = opened(problem.claim)
    match claim:
        case c.UpTo():
            yield without_freedom(problem), ""
        case t.Distributed(subject, "normal", (mean, spread)) if _is_normal(subject, problem.givens):
            same = t.And((t.Rel("=", t.Expect(subject), mean), t.Rel("=", _spread(subject), spread)))
            yield replace(problem, claim=for_all(overs, same)), "by its mean and variance, since it is normal"
        case c.SameLaw(left, right) if _is_normal(left, problem.givens) and _is_normal(right, problem.givens):
            same = t.And(tuple(t.Rel("=", moment(left), moment(right)) for moment in (t.Expect, _spread)))
            yield replace(problem, claim=for_all(overs, same)), "by their means and variances, since both are normal"
        case c.Regular(t.Lambda((symbol,), body)):
            plain = claim.quality in ("convex", "concave") and claim.constant is None
            if plain and (needed := _curved(unfold(body), symbol, claim.quality == "convex")) is not None:
                yield replace(problem, claim=for_all(overs, t.And(needed))), "by the rules that keep convexity"
            if (bent := _by_curvature(problem, claim)) is not None:
                yield replace(problem, claim=for_all(overs, bent)), "by its derivatives along any line"
            yield by_chords(problem), ""
        case t.Distributed() | c.SameLaw():
            return
        case _:
            yield problem, ""


def _spread(x: Term) -> Term:
    centred = minus(x, t.Expect(x))
    return t.Expect(t.MatMul((centred, t.Transpose(centred))) if shape_of(x) else t.Mul((centred, centred)))


def _is_normal(term: Term, givens: tuple[Term, ...]) -> bool:
    """Whether it is affine in independent normal variables, whose laws are stated for all their members."""
    stated = [opened(part) for given in givens for part in conjuncts(given)]
    normal = {
        law.variable.symbol
        for overs, law in stated
        if isinstance(law, t.Distributed) and law.law == "normal" and isinstance(law.variable, t.Var)
        if not any(symbol.random for symbol in free_symbols(t.Add(law.parameters)))
        if law.variable.indices == tuple(t.Var(over.symbol) for over in overs)
    }
    random = {symbol for symbol in free_symbols(term) if symbol.random}
    alone = len(random) == 1 and not any(symbol.family for symbol in random)
    together = any(isinstance(one, t.Independent) and random <= set(one.symbols) for _, one in stated)
    return random <= normal and (alone or together) and is_affine(unfold(term), random)


def _with_shared_moments(problem: Problem) -> Problem:
    """Variables with one law have the same moments, and a mean of one of them alone is that of any other."""
    names, givens = Names(problem), []
    models: dict[Symbol, Term] = {}
    stated = [part for given in problem.givens for part in conjuncts(given)]
    for given in stated:
        overs, same = opened(given)
        if not isinstance(same, c.SameLaw) or not isinstance(same.left, t.Var) or not isinstance(same.right, t.Var):
            givens.append(given)
            continue
        ends = [end for over in overs for end in (over.low, over.high, over.where)]
        model = models.get(same.right.symbol) or t.Var(replace(names.new("Z", shape_of(same.left)), random=True))
        for side in (same.left, same.right) if not overs else (same.left,):
            if not any(ends) and side.indices == tuple(t.Var(over.symbol) for over in overs):
                models[side.symbol] = model
            pairs = zip(_powers(side), _powers(model), strict=True)
            givens += [for_all(overs, t.Rel("=", t.Expect(a), t.Expect(b))) for a, b in pairs]
        laws = (one for one in stated if isinstance(one, t.Distributed) and one.variable in (same.left, same.right))
        givens += [replace(one, variable=model) for one in laws]

    def rule(term: Term) -> Term:
        members = {part for part in walk(term) if isinstance(part, t.Var | t.Call) and part.symbol.random}
        if not isinstance(term, t.Expect) or len(members) != 1 or not isinstance(member := members.pop(), t.Var):
            return term
        if member.symbol not in models or not free_symbols(member).keys() <= free_symbols(term).keys():
            return term
        return rewrite(term, lambda part: models[member.symbol] if part == member else part)

    return Problem(rewrite(unfold(problem.claim), rule), tuple(givens))


def _powers(x: Term) -> list[Term]:
    if shape_of(x):
        return [x, t.MatMul((x, t.Transpose(x)))]
    return [t.Pow(x, t.number(k)) for k in range(1, HIGHEST_MOMENT + 1)]


def _curved(term: Term, x: Symbol, convex: bool) -> tuple[Term, ...] | None:
    """The conditions on coefficients under which the rules of composition show a term convex in x, or concave."""

    def all_of(parts: tuple[Term, ...], side: bool, *conditions: Term) -> tuple[Term, ...] | None:
        found = [_curved(part, x, side) for part in parts]
        return None if None in found else (*conditions, *(one for own in found for one in own or ()))

    if is_affine(term, {x}):
        return ()
    match term:
        case _ if shape_of(term):
            return None
        case t.Add(parts):
            return all_of(parts, convex)
        case t.Neg(part):
            return all_of((part,), not convex)
        case t.Div(part, scale) if x not in free_symbols(scale):
            return all_of((part,), convex, t.Rel(">=", scale, ZERO))
        case t.Mul(factors) if len(moving := tuple(one for one in factors if x in free_symbols(one))) == 1:
            return all_of(moving, convex, t.Rel(">=", t.Mul(tuple(f for f in factors if f not in moving)), ZERO))
        case t.Big("sum" | "max" | "min" as operator, over, part) if operator in ("sum", "max" if convex else "min"):
            inside = None if x in free_symbols(replace(term, body=ZERO)) else _curved(part, x, convex)
            return inside and tuple(t.ForAll(over, one) for one in inside)
        case t.Apply("max" | "relu" | "exp" | "softplus", parts) if convex:
            return all_of(parts, True)
        case t.Pow(t.Const("e"), part) if convex:
            return all_of((part,), True)
        case t.Apply("min", parts) if not convex:
            return all_of(parts, False)
        case t.Apply("norm" | "abs" | "logsumexp" | "spectral", (part,)) if convex and is_affine(part, {x}):
            return ()
        case t.Apply("pnorm", (part, order)) if convex and is_affine(part, {x}):
            return () if order == t.Const("infinity") else (t.Rel(">=", order, t.ONE),)
        case t.Pow(t.Apply("norm" | "abs" | "relu" | "pnorm") as part, power) if convex and (whole(power) or 0) > 0:
            return all_of((part,), True)
        case t.Pow(t.Apply("max", (t.Num(), _) | (_, t.Num())) as part, power) if convex and (whole(power) or 0) > 0:
            return all_of((part,), True, t.Rel(">=", part, ZERO))
        case t.Pow(part, power) if convex and is_affine(part, {x}) and (whole(power) or 0) > 0:
            return None if (whole(power) or 0) % 2 else ()
        case t.Apply("log", (part,)) if convex:
            return _log_convex(part, x)
        case t.Apply("log" | "sqrt", (part,)) if not convex:
            return all_of((part,), False)
    return None


def _log_convex(term: Term, x: Symbol) -> tuple[Term, ...] | None:
    """A sum of exponentials of convex functions has a convex logarithm."""
    match term:
        case t.Num(value) if value > 0:
            return ()
        case t.Apply("exp", (part,)) | t.Pow(t.Const("e"), part):
            return _curved(part, x, True)
        case t.Add(parts):
            found = [_log_convex(part, x) for part in parts]
            return None if None in found else tuple(one for own in found for one in own or ())
        case t.Big("sum", over, part) if x not in free_symbols(replace(term, body=ZERO)):
            inside = _log_convex(part, x)
            return inside and tuple(t.ForAll(over, one) for one in inside)
    return None


def _by_curvature(problem: Problem, claim: c.Regular) -> Term | None:
    """The quality at each point, which is enough if the function is smooth on a convex set."""
    assert isinstance(claim.function, t.Lambda)
    (symbol,), body = claim.function.parameters, unfold(claim.function.body)
    walls = [part for given in problem.givens for part in conjuncts(given) if symbol in free_symbols(part)]
    needed = _smoothness(body, symbol)
    if needed is None or not all(_is_wall(opened(wall)[1], symbol) for wall in walls):
        return None
    names = Names(problem)
    step, way = names.new("s"), t.Var(names.new("v", symbol.shape))
    slope = t.Derivative(substitute(body, {symbol: t.Add((t.Var(symbol), t.Mul((t.Var(step), way))))}), t.Var(step))
    first, second = (t.At(one, step, ZERO) for one in (slope, t.Derivative(slope, t.Var(step))))
    constant = claim.constant or ZERO
    bound = t.Mul((constant, inner(way, way)))
    below, above, signed = t.Rel("<=", second, bound), t.Rel(">=", second, t.Neg(bound)), t.Rel(">=", constant, ZERO)
    conditions: dict[str, tuple[Term, ...]] = {
        "convex": (t.Rel(">=", second, bound),),
        "concave": (t.Rel("<=", second, t.Neg(bound)),),
        "smooth": (below, above),
        "lipschitz": (signed, t.Rel("<=", t.Mul((first, first)), t.Mul((constant, bound)))),
    }
    return t.And((*needed, *conditions[claim.quality]))


def _is_wall(given: Term, symbol: Symbol) -> bool:
    """Whether it keeps the symbol in a half-space."""
    return (
        isinstance(given, t.Rel)
        and given.operator in ("<", "<=", ">", ">=")
        and (is_affine(unfold(minus(given.left, given.right)), {symbol}))
    )


def _smoothness(term: Term, x: Symbol) -> list[Term] | None:
    """The conditions under which a term is smooth in x, on all of a convex set. None if it may have a kink."""
    parts: tuple[Term, ...]
    needed: list[Term]
    match term:
        case _ if is_affine(term, {x}):
            return []
        case t.Pow(t.Apply("norm" | "abs", parts), power) if power == t.TWO:
            needed = []
        case t.Pow(t.Const("e"), part):
            parts, needed = (part,), []
        case t.Pow(part, power) if (whole(power) or 0) > 0:
            parts, needed = (part,), []
        case t.Div(_, risk) | t.Pow(risk, _):
            parts = (term.numerator, risk) if isinstance(term, t.Div) else (risk, term.parts()[1])
            needed = [t.Rel(">", risk, ZERO)] * (x in free_symbols(risk) or isinstance(term, t.Pow))
        case t.Apply("log" | "sqrt", (risk,)):
            parts, needed = (risk,), [] if is_affine(risk, {x}) else [t.Rel(">", risk, ZERO)]
        case t.Apply(name, parts) if name in _SMOOTH:
            needed = []
        case t.Add(parts) | t.Mul(parts) | t.MatMul(parts):
            needed = []
        case t.Neg(part) | t.Transpose(part) | t.Entry(part):
            parts, needed = (part,), []
        case t.Big("sum", over, part):
            inside = _smoothness(part, x)
            return inside and [t.ForAll(over, one) for one in inside]
        case _:
            return None
    found = [_smoothness(part, x) for part in parts]
    return None if None in found else [*(one for own in found for one in own or ()), *needed]
