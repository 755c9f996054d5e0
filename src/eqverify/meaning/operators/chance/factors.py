"""The marginals and conditionals of a distribution whose factors are defined, as by p(z) and p(x | z)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ....core import terms as t
from ....core.terms import ONE, Term
from ....latex import syntax as s
from ....notation.chance import Arguments, Variable, call_of, variables_of
from ....notation.names import Mention
from ...state.context import Context, Value
from .measures import measure
from .variables import Unmodelled


class _Factor(NamedTuple):
    call: s.Node
    source: str
    variable: Variable
    parents: list[Variable]


def _factors(cx: Context, mention: Mention, arguments: Arguments) -> dict[str, _Factor] | None:
    """Each variable's own density. None if the definitions are anything else, or one of them is being read."""
    found: dict[str, _Factor] = {}
    for one in cx.scope.definitions.get(mention.name, ()):
        written = (call_of(one.left) or (None, None))[1]
        variables = written and variables_of((*written.own, *written.given))
        if not written or not variables or len(written.own) > 1 or variables[0].stem in found or one in cx.expanding:
            return None
        if (one.head.mention, written.parameters) != (mention, arguments.parameters) or not all(
            v.mention.simple for v in variables
        ):
            return None
        found[variables[0].stem] = _Factor(one.left, one.source, variables[0], variables[1:])
    return found


def _ancestry(factors: dict[str, _Factor], stems: Sequence[str], path: tuple[str, ...] = ()) -> list[str]:
    """These and their ancestors, each after its parents."""
    found: list[str] = []
    for stem in stems:
        if stem in path:
            raise Unmodelled
        parents = [one.stem for one in factors[stem].parents] if stem in factors else []
        found += [*_ancestry(factors, parents, (*path, stem)), stem]
    return list(dict.fromkeys(found))


def _marginal(cx: Context, factors: dict[str, _Factor], variables: Sequence[Variable]) -> Term:
    """Without the density of the variables that have no factor, which cancels where they are given."""
    values = {one.stem: Value(cx.read(one.value)) for one in variables}
    needed = [factors[stem] for stem in _ancestry(factors, list(values)) if stem in factors]
    for one in (one for factor in needed for one in (factor.variable, *factor.parents) if one.stem in values):
        cx = cx.binding(one.mention, values[one.stem])
    measures = []
    for factor in (factor for factor in needed if factor.variable.stem not in values):
        measures.append(measure(replace(cx, source=factor.source), factor.call, [factor.variable.value]))
        cx = measures[-1].inner
    seen = [replace(cx, source=one.source).read(one.call) for one in needed if one.variable.stem in values]
    term = t.Mul(tuple(seen)) if seen[1:] else seen[0] if seen else ONE
    for hidden in reversed(measures):
        term = hidden.mean(term)
    return term


def from_factors(cx: Context, mention: Mention, arguments: Arguments) -> Term | None:
    """None if the definitions do not settle this density."""
    factors, own, given = _factors(cx, mention, arguments), variables_of(arguments.own), variables_of(arguments.given)
    if (
        not factors
        or not own
        or given is None
        or not all(one.mention.simple and not one.last for one in (*own, *given))
    ):
        return None
    stems = [one.stem for one in (*own, *given)]
    try:
        loose = set(_ancestry(factors, stems)) - factors.keys()
        parents = {one.stem for factor in factors.values() for one in factor.parents}
        if len(set(stems)) < len(stems) or not loose <= {one.stem for one in given} & parents:
            return None
        both = _marginal(cx, factors, [*own, *given])
        return t.Div(both, _marginal(cx, factors, given)) if given else both
    except Unmodelled:
        return None
