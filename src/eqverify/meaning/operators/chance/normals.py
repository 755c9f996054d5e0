"""The conditional mean and covariance of normal variables, by regression on the condition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ....core import terms as t
from ....core.affine import is_affine
from ....core.shapes import is_matrix, shape_of
from ....core.terms import Symbol, Term, minus
from ....core.tree import bare, free_symbols
from ....latex import syntax as s
from ....notation.chance import Arguments
from ....notation.names import mentions
from ...state import shapes
from ...state.context import Context
from .variables import Unmodelled


def _has_law(cx: Context, nodes: Sequence[s.Node]) -> bool:
    written = [one for node in nodes for one in mentions(node)]
    defined = [one.body for mention in written for one in cx.scope.definitions.get(mention.name, ())]
    return any(one.key in cx.facts.lawful for one in (*written, *(one for body in defined for one in mentions(body))))


def _are_jointly_normal(cx: Context, terms: Sequence[Term]) -> bool:
    """Whether they are affine in normal symbols, which are independent but for means that are affine in the others."""
    stated = [bare(given) for given in cx.run.givens]
    laws = {
        one.variable.symbol: one for one in stated if isinstance(one, t.Distributed) and isinstance(one.variable, t.Var)
    }
    random = [symbol for symbol in free_symbols(t.Add(tuple(terms))) if symbol.random]
    roots: set[Symbol] = set()
    for symbol in random:
        law = laws.get(symbol)
        if law is None or law.law != "normal" or symbol.family or _random_in(law.parameters[1]):
            return False
        parents = _random_in(law.parameters[0])
        if not is_affine(law.parameters[0], set(parents)):
            return False
        random += [parent for parent in parents if parent not in random]
        roots |= set() if parents else {symbol}
    apart = len(roots) == 1 or any(isinstance(one, t.Independent) and roots <= set(one.symbols) for one in stated)
    return apart and all(is_affine(term, set(random)) for term in terms)


def _random_in(term: Term) -> list[Symbol]:
    return [symbol for symbol in free_symbols(term) if symbol.random]


def conditional_of_normals(cx: Context, kind: str, arguments: Arguments) -> Term | None:
    """None unless there is one condition, which is no event and has a stated law."""
    condition = arguments.given[0] if len(arguments.given) == 1 else None
    valued = isinstance(condition, s.Chain) and [sign.name for sign in condition.relations] == ["="]
    if condition is None or (isinstance(condition, s.Chain | s.Logic) and not valued):
        return None
    sides = condition.sides if isinstance(condition, s.Chain) else (condition, condition)
    if not _has_law(cx, sides[:1]):
        return None
    inner = replace(cx, averaging=True)
    known, *values = (inner.read(node) for node in (sides[0], *arguments.own))
    if (
        kind not in ("E", "Var", "Cov")
        or any(map(is_matrix, (known, *values)))
        or not _are_jointly_normal(cx, [known, *values])
    ):
        raise Unmodelled

    def covariance(first: Term, second: Term) -> Term:
        ours, theirs = (minus(one, t.Expect(one)) for one in (first, second))
        return t.Expect(shapes.multiply(cx, (ours, shapes.transpose(theirs))))

    spread = covariance(known, known)
    gain = shapes.multiply(
        cx, (covariance(values[0], known), t.Inverse(spread) if shape_of(spread) else t.Div(t.ONE, spread))
    )
    if kind == "E":
        surprise = shapes.add(cx, (cx.read(sides[1]), t.Neg(t.Expect(known))))
        return t.Add((t.Expect(values[0]), shapes.multiply(cx, (gain, surprise))))
    return minus(covariance(values[0], values[-1]), shapes.multiply(cx, (gain, covariance(known, values[-1]))))
