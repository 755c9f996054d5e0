"""Which signs a polynomial may have: term by term, by linear reasoning from the facts, and factor by factor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

from . import constants, elementary
from .algebra import Atom, Exponent, Monomial, Poly, over, term
from .factoring import factor, primitive
from .facts import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    admits,
    family,
    instances,
    multiplied,
    negated,
)
from .linear import Row, signs_given

if TYPE_CHECKING:
    from .context import Context

_MOST_ROWS = 50
_MOST_TERMS = 12
_GENERALITY = attrgetter("generality")


def may_be_empty(context: Context, indices: Iterable[Atom]) -> bool:
    return any(i.low is not None and i.high is not None and not context.nonnegative(i.high - i.low) for i in indices)


def possible(context: Context, poly: Poly) -> int:
    if (value := poly.number) is not None:
        return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL
    context.table.spend()
    # A question that comes up again while it is being answered gets the answer so far.
    context.known_signs[poly] = found = ANY
    methods = (_of_complex,) if poly.has("imaginary") else (_of_constant, _by_terms, _stated, _by_bounds, _by_factors)
    for method in methods:
        # Where the facts contradict each other, any answer is right.
        context.known_signs[poly] = found = found & method(context, poly) or found
        if found in (NEGATIVE, NULL, POSITIVE):
            break
    return found


def _of_complex(context: Context, poly: Poly) -> int:
    """A complex number has no sign, but may be known not to be 0."""
    return NONZERO if len(poly) == 1 and all(atom.kind == "imaginary" for atom in poly.atoms) else ANY


def _of_constant(context: Context, poly: Poly) -> int:
    if not constants.is_closed(poly):
        return ANY
    value = constants.ball(poly)
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ANY


def _of_power(signs: int, power: Exponent) -> int:
    if power < 0:
        signs = signs & NONZERO or signs
    return signs if power % 2 == 1 else (signs & NULL) | (POSITIVE if signs & NONZERO else 0)


def _of_monomial(context: Context, monomial: Monomial) -> int:
    found = POSITIVE
    for atom, power in monomial:
        signs = context.signs(atom.poly)
        found = found if signs == POSITIVE else multiplied(found, _of_power(signs, power))
    return found


def _by_terms(context: Context, poly: Poly) -> int:
    if poly.atom is not None:
        return _of_atom(context, poly.atom)
    some, every = 0, NULL
    for monomial, coefficient in poly:
        signs = _of_monomial(context, monomial)
        some |= signs if coefficient > 0 else negated(signs)
        every &= signs
        if some & NONZERO == NONZERO and len(poly) > 1:
            return ANY
    return (some & NONZERO) | every


def _of_atom(context: Context, atom: Atom) -> int:
    match atom.kind, atom.head:
        case ("exp" | "pi", _):
            return POSITIVE
        case "entry", head:
            return POSITIVE if getattr(head, "domain", "") == "size" else ANY
        case "call", head if head.layout and not head.derivatives:
            return POSITIVE
        case "zero", _:
            return NONNEGATIVE
        case "parity", _:
            return NONZERO
        case "inverse", _:
            return _of_power(context.signs(atom.args[0]), -1)
        case "base", _:
            return _of_power(context.signs(atom.args[0]), 2)
        case ("sign" | "reciprocal" | "max", _) | ("function", "arctan" | "erf" | "arcsin"):
            return context.signs(atom.args[0])
        case "function", "gamma":
            return POSITIVE if context.positive(atom.args[0]) else ANY
        case "log", _:
            return context.signs(atom.args[0] - 1) if context.positive(atom.args[0]) else ANY
        case "power", _:
            base = context.signs(atom.args[0])
            if base == POSITIVE:
                return POSITIVE
            return NONNEGATIVE if not base & NEGATIVE else NONZERO if not base & NULL and atom.args[1].whole else ANY
        case "product", _:  # of an empty range, it is 1
            body = context.signs(atom.args[0])
            return body | POSITIVE
        case ("sum" | "mean", _):
            body = context.signs(atom.args[0])
            return ANY if body & NONZERO == NONZERO else body | (NULL if may_be_empty(context, atom.bound) else 0)
    return ANY


def relevant(context: Context, target: Poly) -> Iterator[tuple[Poly, int]]:
    """The instances of facts that share an atom with `target`. Those that need no instantiating come first."""
    if not context.facts:
        return
    atoms = set(target.atoms)
    families = {family(atom) for atom in atoms}
    context.table.spend(len(context.facts) // 4)
    for fact in sorted(context.facts, key=_GENERALITY):
        if not fact.variables:
            if not atoms.isdisjoint(fact.poly.inside) and admits(context, fact, {}):
                yield fact.poly, fact.signs
        elif not families.isdisjoint(fact.families):
            for instance in instances(fact.variables, fact.poly, target):
                if admits(context, fact, instance):
                    yield context.substitute(fact.poly, instance), fact.signs


def _about(context: Context, atom: Atom) -> list[tuple[Poly, int]]:
    key = ("about", atom)
    if key not in context.memo:
        context.memo[key] = []
        found = [(poly, signs) for poly, signs in relevant(context, atom.poly) if poly.number is None]
        context.memo[key] = [(poly, signs) for poly, signs in found if atom in poly.atoms]
        context.memo.pop(("rows", atom), None)  # any that were asked for meanwhile lack these
    result: list[tuple[Poly, int]] = context.memo.get(key, [])
    return result


def _stated(context: Context, poly: Poly) -> int:
    """What a fact says of this very polynomial."""
    if not context.facts:
        return ANY
    content, core = primitive(poly)
    found = ANY
    for other, signs in _about(context, core.atom) if core.atom else relevant(context, core):
        if len(other) == len(core):
            scale, other = primitive(other)
            if other == core:
                found &= signs if scale * content > 0 else negated(signs)
        if found in (NEGATIVE, NULL, POSITIVE):
            break
    return found


def _rows(poly: Poly, signs: int) -> Iterator[Row]:
    """The inequalities that say as much. A whole number above 0 is at least 1."""
    for excluded in (NEGATIVE, POSITIVE):
        if not signs & excluded:
            side, strict = poly if excluded == NEGATIVE else -poly, not signs & NULL
            yield (side - 1, False) if strict and side.whole else (side, strict)


def _rows_of_monomial(context: Context, monomial: Monomial) -> list[Row]:
    key, known = (monomial, _of_monomial(context, monomial)), context.table.rows
    if key not in known:
        known[key] = list(_rows(term(monomial), key[1]))
    return [*known[key]]


def _scaled(context: Context, rows: list[Row], monomial: Monomial, signs: int) -> list[Row]:
    """The bounds among the rows, times a monomial that has these signs."""
    key, known = (monomial, signs, *rows), context.table.rows
    if key not in known:
        scale = term(monomial, -1 if signs & NEGATIVE else 1)
        known[key] = [(row * scale, strict and not signs & NULL) for row, strict in rows if len(row) > 1]
    return [*known[key]]


def _bounds(context: Context, atom: Atom) -> Iterator[Row]:
    """What an atom's nature says of its size."""
    x = atom.poly
    match atom.kind, atom.head:
        case "index", _:
            if atom.low is not None:
                yield x - atom.low, False
            if atom.high is not None:
                yield atom.high - x, False
        case "argmax", _ if not may_be_empty(context, atom.bound):
            low, high = atom.bound[0].args
            yield from ((x - low, False), (high - x, False))
        case ("sign" | "sin" | "cos" | "parity" | "zero", _):
            yield from ((x + 1, False), (1 - x, False))
        case "function", "erf":
            yield from ((x + 1, True), (1 - x, True))
        case "function", "floor":
            yield from ((atom.args[0] - x, False), (x + 1 - atom.args[0], True))
        case _ if constants.is_closed(x) and (ends := constants.bounds(x)):
            yield from ((x - ends[0], True), (-x + ends[1], True))
        case "exp", _:
            yield from _rows(x - 1, context.signs(atom.args[0]))


def rows_about(context: Context, atom: Atom) -> list[Row]:
    key = ("rows", atom)
    if key not in context.memo:
        stated = [row for poly, signs in _about(context, atom) for row in _rows(poly, signs)]
        context.memo[key] = [*_bounds(context, atom), *stated]
    result: list[Row] = context.memo[key]
    return result


def _by_bounds(context: Context, poly: Poly) -> int:
    """Take each monomial for an unknown, and reason linearly from what is known of them."""
    if len(poly) > _MOST_TERMS:
        return ANY
    context.table.spend(len(poly))
    if (lone := poly.atom) is not None and not rows_about(context, lone):
        return ANY
    rows: dict[Row, None] = {}
    pending, seen = list(poly.terms), {(), *poly.terms}
    if lone is None and len(poly.atoms) > 1:
        rows.update(dict.fromkeys(row for fact in relevant(context, poly) for row in _rows(*fact)))
    for place, monomial in enumerate(pending):
        found = _rows_of_monomial(context, monomial) if monomial else []
        for atom, power in monomial:
            about = rows_about(context, atom)
            found += about
            if monomial != ((atom, 1),) and place < len(poly):
                # A bound on one factor bounds the product, if the sign of the rest is known.
                rest = over(monomial, ((atom, 1),)) if power > 0 else monomial
                if power >= 1 or power < 0:
                    signs = _of_monomial(context, rest)
                    if signs & NONZERO != NONZERO:
                        found += _scaled(context, about, rest, signs)
        if not found and monomial and place < len(poly) and not any(monomial in row.terms for row, _ in rows):
            return ANY
        for row in found:
            if len(rows) < _MOST_ROWS:
                rows[row] = None
                if not seen.issuperset(row[0].terms):
                    pending += [other for other in row[0].terms if other not in seen]
                    seen.update(row[0].terms)
    if not any(len(row) > 1 for row, _ in rows):
        return ANY  # no more than the signs of the terms
    key = (poly, *rows)
    if (known := context.table.bounded.get(key)) is None:
        context.table.spend(len(rows))
        known = context.table.bounded[key] = signs_given(poly, list(rows), context.table)
    return known


def _by_factors(context: Context, poly: Poly) -> int:
    if poly.atom is not None:
        return ANY
    content, factors = factor(context, poly)
    if len(factors) == 1 and factors[0][1] == 1 and len(factors[0][0]) == len(poly) and factors[0][0] * content == poly:
        if content != 1:
            found = context.signs(factors[0][0])
            return found if content > 0 else negated(found)
        core = elementary.monotone_core(context, poly)
        return ANY if core is None else context.signs(core)
    found = POSITIVE if content > 0 else NEGATIVE if content < 0 else NULL
    for part, power in factors:
        found = multiplied(found, _of_power(context.signs(part), power))
    return found
