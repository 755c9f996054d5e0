"""The laws of probability as rewritings, and the slips that make them false."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from .oracle import Independence
from .trees import FAMILIES, VARIABLES, Tree, density, free, grad, log, mean, number, total


def _without(variables: str, dropped: str) -> str:
    return "".join(one for one in variables if one not in dropped)


def _of_density(tree: Tree, independence: Independence | None) -> Iterator[Tree]:
    own, given = tree.own, tree.given

    def p(first: str, second: str) -> Tree:
        return density(tree.name, first, second)

    for one in given:
        rest = _without(given, one)
        yield p(one, own + rest) * p(own, rest) / p(one, rest)
        yield p(own + one, rest) / p(one, rest)
    for one in own if own[1:] else ():
        yield p(_without(own, one), one + given) * p(one, given)
    for one in _without(VARIABLES, own + given)[:2]:
        yield total(one, p(own + one, given))
        yield mean(p(one, given), p(own, one + given))
    if independence and tree.name == "p":
        for first, second in (independence[:2], independence[1::-1]):
            if own == first and set(given) == set(independence[2]):
                yield from [p(own, given + second)] * 8
            if own == first and set(given) == {second, *independence[2]}:
                yield from [p(own, independence[2])] * 8
            if own == first + second and set(given) == set(independence[2]):
                yield from [p(first, given) * p(second, given)] * 8


def _of_mean(weight: Tree, body: Tree) -> Iterator[Tree]:
    yield total(weight.own, weight * body)
    for rival in (replace(weight, name=name) for name in FAMILIES if name != weight.name):
        yield mean(rival, weight / rival * body)
    if weight.own[1:]:
        outer, inner = weight.own[0], weight.own[1:]
        yield mean(replace(weight, own=outer), mean(replace(weight, own=inner, given=outer + weight.given), body))
    if body.op in "+-":
        yield Tree(body.op, tuple(mean(weight, operand) for operand in body.operands))
    if unused := [one for one in weight.own if one not in free(body)]:
        yield mean(replace(weight, own=rest), body) if (rest := _without(weight.own, unused[0])) else body


def rewritings(tree: Tree, independence: Independence | None) -> Iterator[Tree]:
    """Trees with the same value."""
    first, last = (*tree.operands, tree)[0], (tree, *tree.operands)[-1]
    own, given = tree.own, tree.given
    match tree.op:
        case "density":
            yield from _of_density(tree, independence)
        case "mean":
            yield from _of_mean(first, last)
        case "kl":
            yield mean(first, log(first) - log(last))
            yield total(first.own, first * log(first / last))
        case "entropy":
            yield number(0) - mean(density("p", own + given), log(density("p", own, given)))
            if given:
                yield replace(tree, own=own + given, given="") - replace(tree, own=given, given="")
        case "information":
            alone = Tree("entropy", own=own, given=given)
            yield alone - replace(alone, given=tree.other + given)
            yield replace(tree, own=tree.other, other=own)
            if tree.other[1:]:
                yield replace(tree, other=tree.other[0]) + replace(
                    tree, other=tree.other[1:], given=tree.other[0] + given
                )
        case "log" if first.op in "*/" and all(operand.op == "density" for operand in first.operands):
            yield Tree("+" if first.op == "*" else "-", tuple(map(log, first.operands)))
        case "grad" if first.op == "density":
            yield from [first * grad(log(first))] * 4
        case "grad" if first.op == "mean":
            weight, body = first.operands
            yield from [mean(weight, body * grad(log(weight)) + grad(body))] * 4
        case "grad" if first.op == "sum":
            yield replace(first, operands=(grad(first.operands[0]),))


def slips(tree: Tree, random: Random, *, stays_density: bool) -> Iterator[Tree]:
    """Trees that may have another value."""
    unused = _without(VARIABLES, tree.own + tree.given + tree.other)
    if tree.op in ("density", "entropy", "information"):
        yield from (replace(tree, given=_without(tree.given, one)) for one in tree.given)
        yield from (replace(tree, given=tree.given[1:] + one) for one in unused[:1])
        yield from (replace(tree, given=tree.given + one) for one in unused[-1:])
        if tree.given and not stays_density:
            yield replace(tree, own=tree.given, given=tree.own)
    if tree.op == "density":
        yield replace(tree, name=random.choice(FAMILIES))
        yield from [log(tree)] * (not stays_density)
    if tree.op in ("kl", "/", "-"):
        yield replace(tree, operands=tree.operands[::-1])
    if tree.op in ("+", "-"):
        yield replace(tree, op="-" if tree.op == "+" else "+")
    if tree.op in ("log", "sum", "mean", "*"):
        yield tree.operands[-1]
