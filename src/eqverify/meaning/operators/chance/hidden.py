"""Names under a mean that depend on its variables without showing it, as the rₜ of a trajectory τ do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.terms import Symbol, Term
from ....core.tree import free_symbols, substitute, walk
from ....latex import syntax as s
from ....notation.chance import stem_of
from ....notation.letters import FIXED_LETTERS
from ....notation.names import Mention, mention_of, mentions
from ...names.symbols import is_declared
from ...state.context import Context
from .measures import Measure
from .variables import Unmodelled


def with_hidden_dependence(
    cx: Context, measures: Sequence[Measure], values: Sequence[Term], nodes: Sequence[s.Node]
) -> list[Term]:
    """The values, with each such name as an unknown function of the variables, which refutes nothing."""
    bounds, body = [bound for one in measures for bound in one.bounds], t.Add(tuple(values))
    symbols, fixed = free_symbols(body), free_symbols(t.Add(tuple(one.weight for one in measures)))
    keys = {
        symbol: key
        for symbol in symbols
        if symbol.domain == "real" and symbol not in fixed and (key := cx.run.key_of(symbol))
        if key[0].unbolded not in cx.facts.differentiated_by and not cx.run.declared(key[0], "constant")
    }
    hidden = [
        symbol
        for symbol, key in keys.items()
        if symbol.family and any(_holds_members(bound, symbol, stem_of(key[0]), body) for bound in bounds)
    ]
    if not hidden and not any(bound.symbol in symbols for bound in bounds):
        lone = [one for node in nodes for one in _outside_calls(node) if not is_declared(cx, one)]
        unexplained = {
            one.key
            for one in lone
            if one.name.letter not in FIXED_LETTERS and stem_of(one.name) not in cx.facts.chance_variable
        }
        hidden = [symbol for symbol, key in keys.items() if key in unexplained]
    if hidden and any(bound.first for bound in bounds):
        raise Unmodelled
    functions = {symbol: _as_function(symbol, [bound.symbol for bound in bounds]) for symbol in hidden}
    return [substitute(value, functions) for value in values]


def _holds_members(bound: c.Bound, sequence: Symbol, stem: str, body: Term) -> bool:
    """Whether a variable is a trajectory, the x whose tokens are the xₜ, or the x₀ that the xₜ are made from."""
    if r"\tau" in bound.stem:
        return True
    if bound.stem != stem or bound.first or bound.symbol.sub not in ("", "0"):
        return False
    in_density = any(isinstance(part, c.Density) and sequence in free_symbols(part) for part in walk(body))
    return in_density != (bound.symbol.sub == "0")


def _as_function(symbol: Symbol, variables: Sequence[Symbol]) -> Term:
    function = replace(symbol, arguments=tuple(one.shape for one in variables), opaque=True, random=False)
    indices = tuple(replace(over.symbol, tag=-1) for over in symbol.family)
    call = t.Call(function, tuple(map(t.Var, variables)), tuple(map(t.Var, indices)))
    return t.Lambda(indices, call) if indices else call


def _outside_calls(node: s.Node) -> list[Mention]:
    def emptied(part: s.Node) -> s.Node | None:
        if not isinstance(part, s.Product):
            return None
        called = [
            isinstance(b, s.Brackets) and bool(mention_of(a))
            for a, b in zip((s.Blank(), *part.factors), part.factors, strict=False)
        ]
        return replace(
            part,
            factors=tuple(
                s.Blank() if own else s.transform(one, emptied) for one, own in zip(part.factors, called, strict=True)
            ),
        )

    return list(mentions(s.transform(node, emptied)))
