"""Free indices stand for all their values: each is closed by a quantifier over the range that fits."""

from __future__ import annotations

from collections.abc import Sequence

from ...core import chance as c
from ...core import terms as t
from ...core.sizes import tidy_size, whole
from ...core.terms import ONE, TRUE, ZERO, Symbol, Term
from ...core.tree import for_all, free_symbols, fresh, opened, sizes_of, substitute, walk
from ...latex import syntax as s
from ...notation.names import items_of, mention_of
from ...record import replace
from . import conventions
from .context import Context, Use
from .shapes import is_fixed
from .sizes import gap, shifted


def conjuncts(term: Term) -> list[Term]:
    return [inner for part in term.conditions for inner in conjuncts(part)] if isinstance(term, t.And) else [term]


def statements_of(given: Term) -> list[Term]:
    """Its conjuncts. Independence is said of whole sequences, and so stands outside the quantifiers."""
    overs, body = opened(given)
    wholes = [part for part in conjuncts(body) if isinstance(part, t.Independent | c.Copies)]
    if not overs or not wholes:
        return conjuncts(given)
    return [*wholes, *(for_all(overs, part) for part in conjuncts(body) if part not in wholes)]


def conjunction(conditions: Sequence[Term]) -> Term:
    kept = [condition for condition in conditions if condition != TRUE]
    return kept[0] if len(kept) == 1 else t.And(tuple(kept))


def free_indices(cx: Context, *terms: Term) -> list[Symbol]:
    """A letter that is also a limit or a dimension is one size throughout, and is not among them."""
    symbols = dict.fromkeys(symbol for term in terms for symbol in free_symbols(term))
    whole_numbers = [one for one in symbols if one.domain == "integer" and not one.family and one not in cx.bound]
    keys = [(one, cx.run.key_of(one)) for one in whole_numbers]
    return [one for one, key in keys if key and key in cx.facts.index and key not in cx.facts.size]


def is_constraint(cx: Context, term: Term) -> bool:
    """Whether a condition speaks only of indices, as i ≠ j does, and so narrows their ranges."""
    parts = (part.label if isinstance(part, t.Named) else part for part in walk(term))
    indexed = any(
        isinstance(part, t.Entry | t.Call | c.Density | c.Separate) or getattr(part, "indices", ()) for part in parts
    )
    return not indexed and bool(free_indices(cx, term))


def read_guards(cx: Context, guards: Sequence[s.Node]) -> tuple[list[Term], list[Symbol]]:
    """The conditions of "for" and "if" clauses, and the letters that they say "for all" of."""
    conditions: list[Term] = []
    letters: list[Symbol] = []
    for guard in guards:
        bare = guard.body if isinstance(guard, s.Brackets) else guard
        if all(map(mention_of, items_of(bare))):
            subjects = items_of(bare)
        else:
            conditions += [one for one in conjuncts(cx.condition(guard)) if one != TRUE]
            member = isinstance(guard, s.Chain) and guard.relations[0].name == "in"
            subjects = items_of(guard.sides[0]) if member and isinstance(guard, s.Chain) else ()
        terms = [cx.read(subject) for subject in subjects if (one := mention_of(subject)) and not one.name.word]
        letters += [term.symbol for term in terms if isinstance(term, t.Var) and not term.indices]
    return conditions, letters


def close_statement(cx: Context, node: s.Node, guards: Sequence[s.Node]) -> Term:
    """A hypothesis, for all values of its indices."""
    with cx.run.uses_apart() as uses:
        term = cx.condition(node)
        conditions, letters = read_guards(cx, guards)
    suggest_sizes(cx, uses, conditions)
    if is_constraint(cx, term) and not guards:
        return term
    term, uses = _sizes_as_indices(cx, term, uses) if not guards else (term, uses)
    indices = free_indices(cx, term)
    conditions = [one for one in conditions if not (own := free_indices(cx, one)) or set(own) & set(indices)]
    vague = any(symbol.opaque for symbol in free_symbols(term))  # it may depend on a letter without showing it
    reals = [one for one in letters if one.domain == "real" and one in free_symbols(term) and not vague]
    plain = [one for one in conditions if not free_indices(cx, one)]
    ranges = [one for one in conditions if one not in plain]
    term = t.Implies(conjunction(plain), term) if plain else term
    for symbol in reversed(reals):
        term = t.ForAll(t.Over(symbol, None, None), term)
    return closed(cx, term, uses, ranges, assumed=True)


def suggest_sizes(cx: Context, uses: Sequence[Use], conditions: Sequence[Term]) -> None:
    """The range i = 1, ..., m suggests the length of a vector that i indexes, as a sum does."""
    for use in (use for use in uses if use.high and not use.soft):
        bounds = [_bound_of(condition, use.symbol) for condition in (*conditions, *cx.run.constraints)]
        cx.run.default_sizes += [
            (use.high, found[1]) for found in bounds if use.high and found and found[0] and is_fixed(found[1])
        ]


def _sizes_as_indices(cx: Context, term: Term, uses: list[Use]) -> tuple[Term, list[Use]]:
    """`a_t > 0` speaks of every t, even where some sum ends at t."""
    parts = list(walk(term))
    limits = {
        one for part in parts if isinstance(part, t.Big) and part.over.high for one in free_symbols(part.over.high)
    }
    limits |= {size for symbol in free_symbols(term) for size in sizes_of(symbol)}
    for symbol in dict.fromkeys(use.symbol for use in uses):
        key = cx.run.key_of(symbol)
        limit = key and key in cx.facts.size and key not in cx.facts.dimension and not key[0].capital
        if limit and symbol in free_symbols(term) and symbol not in limits:
            index = fresh(replace(symbol, domain="integer"), [symbol])
            own = [replace(use, symbol=index) for use in uses if use.symbol == symbol]
            term = t.ForAll(_over(cx, index, own, [], assumed=True), substitute(term, {symbol: t.Var(index)}))
    return term, uses


def closed(cx: Context, term: Term, uses: Sequence[Use], ranges: Sequence[Term], *, assumed: bool) -> Term:
    indices = free_indices(cx, term, *ranges)
    pending = list(ranges)
    for constraint in cx.run.constraints:
        own = free_indices(cx, constraint)
        if set(own) <= set(indices) or (not assumed and set(own) & set(indices)):
            pending.append(constraint)
            indices += [index for index in own if index not in indices]
    for place in reversed(range(len(indices))):
        index = indices[place]
        own_conditions = [one for one in dict.fromkeys(pending) if index in free_symbols(one)]
        pending = [one for one in pending if one not in own_conditions]
        own_uses = [use for use in uses if use.symbol == index]
        term = t.ForAll(_over(cx, index, own_uses, own_conditions, assumed=assumed), term)
    return term


def _bound_of(condition: Term, index: Symbol) -> tuple[int, Term] | None:
    """(0, a) for a ≤ i, and (1, b) for i ≤ b."""
    if not isinstance(condition, t.Rel) or condition.operator not in ("<", "<=", ">", ">="):
        return None
    small, large = (condition.left, condition.right)[:: 1 if "<" in condition.operator else -1]
    side, limit = (0, small) if large == t.Var(index) else (1, large)
    symbols = free_symbols(limit)
    fractions = any(isinstance(part, t.Num) and part.value.denominator > 1 for part in walk(limit))
    polynomial = all(isinstance(part, t.Num | t.Var | t.Add | t.Mul | t.Neg | t.Named) for part in walk(limit))
    if t.Var(index) not in (small, large) or index in symbols or fractions or not polynomial:
        return None
    if any(symbol.domain == "real" for symbol in symbols):
        return None
    return side, shifted(limit, 0 if "=" in condition.operator else 1 - 2 * side)


def _tightest(limits: Sequence[Term], sign: int) -> list[Term]:
    """The limits that no other is known to beat."""
    unique = list(dict.fromkeys(limits))
    return [one for one in unique if not any(sign * (gap(other, one) or 0) > 0 for other in unique)]


def _over(cx: Context, index: Symbol, uses: Sequence[Use], conditions: Sequence[Term], *, assumed: bool) -> t.Over:
    sizes = cx.run.sizes
    limits: tuple[list[Term], list[Term]] = [], []
    where = []
    for condition in conditions:
        if found := _bound_of(condition, index):
            limits[found[0]].append(found[1])
        else:
            where.append(condition)
    for use in (use for use in uses if not use.soft):
        for side, limit in enumerate((use.low, use.high)):
            limits[side].extend([sizes.resolve(limit)] if limit else [])
    if not assumed:
        # A sequence runs as far as the sums over it do; with no such sum, from 0 on.
        extents = [use for use in uses if use.soft and use.high and _is_real_extent(cx, use.high)]
        floors = [use.low for use in extents or uses if use.low and (use.high is None or extents)]
        if not limits[0]:
            limits[0].extend(floors or [ONE])
        if not limits[1]:
            limits[1].extend([sizes.resolve(use.high) for use in extents if use.high][:1] if extents else [])
        if not any(_bound_of(one, index) for one in conditions) and all((whole(low) or 0) < 0 for low in limits[0]):
            limits[0].append(ZERO)
    lows, highs = _tightest(limits[0], 1), _tightest(limits[1], -1)
    where += [t.Rel("<=", low, t.Var(index)) for low in lows[1:]] + [
        t.Rel("<=", t.Var(index), high) for high in highs[1:]
    ]
    return t.Over(index, lows[0] if lows else None, highs[0] if highs else None, conjunction(where) if where else None)


def _is_real_extent(cx: Context, size: Term) -> bool:
    return all(symbol.name != "?" for symbol in free_symbols(cx.run.sizes.resolve(size)))


def with_free_arguments(cx: Context, claim: Term, givens: Sequence[Term]) -> list[Term]:
    """The given p(x) ≥ 0 is about every x, if nothing else speaks of a particular one. If only the claim does, and
    has p at other points too, it may be either."""
    called = [_arguments(given) for given in givens]
    particular = {
        one for given, own in zip(givens, called, strict=True) for one in free_symbols(given) if one not in own
    }
    result = []
    for given, own in zip(givens, called, strict=True):
        for symbol in (symbol for symbol in own if symbol not in particular):
            if symbol not in free_symbols(claim) or _is_general(cx, claim, given):
                given = t.ForAll(t.Over(symbol, None, None), given)
        result.append(given)
    return result


def _is_general(cx: Context, claim: Term, given: Term) -> bool:
    stated = {part for part in walk(given) if isinstance(part, t.Call)}
    functions = {call.symbol for call in stated}
    elsewhere = any(
        isinstance(part, t.Call) and part.symbol in functions and part not in stated for part in walk(claim)
    )
    estimated = any(isinstance(part, t.Expect | c.Mean) for part in walk(given))  # E[g] = ∇f(x) is about one x
    return elsewhere and not estimated and not cx.prose and cx.departs(conventions.EVERY_ARGUMENT)


def _arguments(term: Term) -> list[Symbol]:
    """The customary variables that unknown functions are applied to."""
    calls = [part for part in walk(term) if isinstance(part, t.Call)]
    if any(symbol.opaque for symbol in free_symbols(term)):
        return []
    symbols = [one.symbol for call in calls for one in call.arguments if isinstance(one, t.Var) and not one.indices]
    usual = [one for one in symbols if (one.entry or one.name) in ("x", "y", "z", "t", "u") and not one.sub + one.sup]
    return [
        one for one in dict.fromkeys(usual) if one in free_symbols(term) and one.domain == "real" and not one.random
    ]


def size_bounds(cx: Context, uses: Sequence[Use]) -> list[Term]:
    """An index that is not closed, because it is a limit too, must still stay inside the arrays that it indexes."""
    bounds: list[Term] = []
    for use in (use for use in uses if not use.soft and cx.run.key_of(use.symbol) in cx.facts.size):
        index, least = t.Var(use.symbol), 1 if use.symbol.domain == "size" else None
        if use.low is not None and (least is None or (whole(use.low) or 0) > least):
            bounds.append(t.Rel("<=", use.low, index))
        if use.high is not None and gap(high := cx.run.sizes.resolve(use.high), index) is None:
            bounds.append(t.Rel("<=", index, tidy_size(high)))
    return bounds
