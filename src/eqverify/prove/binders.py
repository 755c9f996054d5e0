"""Normal forms of products, maxima and argmax over a range, and of expectations."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from ..core.terms import Symbol
from ..record import record
from . import elementary, naming, ranges, sums
from .algebra import ONE, ZERO, Atom, GiveUp, Monomial, Poly, add, constant, over, partition, product, term
from .factoring import apart, common_monomial, factor, primitive
from .facts import NONNEGATIVE, POSITIVE

if TYPE_CHECKING:
    from .context import Context

_LONGEST_COMPARED = 4


def product_over(context: Context, index: Atom, body: Poly) -> Poly:
    if (listed := ranges.members(*ranges.limits(index), context.table.longest)) is not None:
        return context.reduce(product(context.substitute(body, {index: value}) for value in listed))
    if (excepted := _with_exception(context, index, body)) is not None:
        return excepted
    content, factors = factor(context, body)
    parts = []
    for part, power in [(constant(content), 1), *factors]:
        if part.atom is not None and part.atom.kind == "base":
            whole = product_over(context, index, part.atom.args[0])
            parts.append(elementary.magnitude(context, whole, power, safe=True))
        else:
            parts.append(elementary.atom_power(context, _product_of_factor(context, index, part), power))
    return context.reduce(product(parts))


def _with_exception(context: Context, index: Atom, body: Poly) -> Poly | None:
    """A product whose factors follow one formula, which is never 0, at all indices but one."""
    low, high = ranges.limits(index)
    for atom in body.atoms:
        if atom.kind == "zero" and (root := ranges.root(atom.args[0], index)):
            usual, at = context.substitute(body, {atom: ZERO}, safe=False), {index: root[1]}
            if context.nonzero(usual) and context.nonnegative(root[1] - low) and context.nonnegative(high - root[1]):
                ratio = context.substitute(body, at) * elementary.invert(context, context.substitute(usual, at), True)
                return context.reduce(product_over(context, index, usual) * ratio)
    return None


def _product_of_factor(context: Context, index: Atom, body: Poly) -> Poly:
    if index not in body.indices:
        return elementary.power(context, body, ranges.count(context, index))
    if context.positive(body):
        return elementary.exp(context, sums.total(context, (index,), elementary.log(context, body)))
    if context.positive(-body):
        return _product_of_factor(context, index, -body) * _product_of_factor(context, index, -ONE)
    if (moved := ranges.shifted(context, index, body)) is not None:
        return product_over(context, *moved)
    low, high = ranges.limits(index)
    if low.integer in (2, 3) and context.nonnegative(high - low + 1):
        extra = context.substitute(body, {index: low - 1}, safe=False)
        if context.nonzero(extra):
            longer = context.table.index(index.head[0], low - 1, high)
            whole = product_over(context, longer, context.substitute(body, {index: longer.poly}, safe=False))
            return whole * elementary.invert(context, extra)
    if context.nonnegative(high - low):
        peeled = None
        if low.integer is not None and -4 < low.offset < 1:
            peeled = low, context.table.index(index.head[0], low + 1, high)
        elif high.number is None and 0 < high.offset < 4:
            peeled = high, context.table.index(index.head[0], low, high - 1)
        if peeled is not None:
            rest = product_over(context, peeled[1], context.substitute(body, {index: peeled[1].poly}))
            return context.substitute(body, {index: peeled[0]}) * rest
    names, body = naming.rename(context, [index], body)
    return context.make("product", None, (body,), names, body.whole)


def maximum_over(context: Context, index: Atom, body: Poly) -> Poly:
    """Over a range that is not empty."""
    if (listed := ranges.members(*ranges.limits(index), most=_LONGEST_COMPARED)) is not None and listed:
        values = [context.substitute(body, {index: value}) for value in listed]
        return reduce(lambda left, right: elementary.maximum(context, left, right), values)
    body = apart(context, body, lambda atom: index in atom.indices)
    varying = Poly({monomial: value for monomial, value in body if index in term(monomial).indices})
    if not varying:
        return body
    scale = tuple((a, p) for a, p in common_monomial(varying) if index not in a.indices and context.nonnegative(a.poly))
    content = abs(primitive(varying)[0])
    core = varying * term(over((), scale), 1 / content)
    if len(core) == 1 and core.terms[core.leading] > 0 and all(atom.kind == "exp" for atom in core.atoms):
        best = elementary.exp(context, maximum_over(context, index, elementary.log(context, core)))
    else:
        names, core = naming.rename(context, [index], core)
        best = context.make("max", None, (core,), names, core.whole)
    return context.reduce(body - varying + best * term(scale, content))


def argmax_over(context: Context, index: Atom, body: Poly) -> Poly:
    rival = context.table.new_index(index.low, index.high, body.indices | index.indices)
    lead = elementary.sign(context, body - context.substitute(body, {index: rival.poly}))
    return first_best(context, index, rival, lead)


def first_best(context: Context, index: Atom, rival: Atom, lead: Poly) -> Poly:
    """The first index that no rival beats, given the sign of an index's lead over a rival."""
    listed = ranges.members(*ranges.limits(index), most=_LONGEST_COMPARED)
    if not listed:
        names, lead = naming.rename(context, [index, rival], lead)
        return context.make("argmax", None, (lead,), names, whole=True)

    def wins(mine: int, theirs: int) -> Poly:
        margin = context.substitute(lead, {index: listed[mine], rival: listed[theirs]})
        return elementary.indicator(context, margin, POSITIVE if theirs < mine else NONNEGATIVE)

    places = range(len(listed))
    return context.reduce(add(listed[i] * product(wins(i, j) for j in places if j != i) for i in places))


@record
class Averaged:
    """A random symbol inside an expectation, where what is assumed of its value outside does not reach."""

    symbol: Symbol


def _is_random_call(atom: Atom) -> bool:
    return atom.kind == "call" and bool(atom.head.averaged)


def is_random(atom: Atom) -> bool:
    if atom.kind == "mean":
        return False
    return (
        isinstance(atom.head, Averaged)
        or _is_random_call(atom)
        or any(is_random(part) for arg in atom.args for part in arg.atoms)
    )


def mean(context: Context, body: Poly) -> Poly:
    parts = apart(context, body, is_random).by_part(is_random)
    return context.reduce(add(_mean_of_monomial(context, monomial) * scale for monomial, scale in parts.items()))


def _mean_of_monomial(context: Context, monomial: Monomial) -> Poly:
    if not monomial:
        return ONE
    for atom, power in monomial:
        if atom.kind == "sum" and power > 0:
            opened = sums.open_sum(context, atom, term(monomial).indices)
            if opened is None or any(is_random(index) for index in atom.bound):
                raise GiveUp("a sum of random length")
            inner = mean(context, context.reduce(opened[1] * term(over(monomial, ((atom, 1),)))))
            return sums.total(context, opened[0], inner)
    separate = _factorised(context, monomial)
    return context.make("mean", None, (term(monomial),)) if separate is None else separate


def _factorised(context: Context, monomial: Monomial) -> Poly | None:
    """The mean of a product of independent factors is the product of their means."""
    if not context.table.independent or any(
        atom.bound or atom.kind == "mean" or _is_random_call(atom) for atom in term(monomial).inside
    ):
        return None
    draws = [atom for atom in sorted(term(monomial).inside) if isinstance(atom.head, Averaged)]
    symbols = {atom.head.symbol for atom in draws}
    if len(draws) < 2 or not any(symbols <= set(group) for group in context.table.independent):
        return None
    first = draws[0]
    members = len(first.head.symbol.family)
    own = [atom for atom in draws if atom.head == first.head]
    if len(own) == len(draws):
        if len(draws) > 2 or members != len(first.args) or not members:
            return None
        own = [first]
    part, rest = partition(monomial, lambda atom: not atom.inside.isdisjoint(own))
    if not rest or any(atom in term(part).inside for atom in draws if atom not in own):
        return None
    separate = mean(context, term(part)) * mean(context, term(rest))
    if len(symbols) > 1:
        return separate
    # Two members of one family are independent unless they are the same member.
    same = product(elementary.zero(context, a - b) for a, b in zip(first.args, draws[1].args, strict=True))
    joint = mean(context, context.substitute(term(monomial), {draws[1]: first.poly}, safe=False))
    return context.reduce(same * joint + (1 - same) * separate)
