"""What a stated law says of means: the first few moments, and the mean under that law of any other function."""

from __future__ import annotations

from dataclasses import replace

from ..core import chance as c
from ..core import terms as t
from ..core.laws import LAWS
from ..core.problem import Problem
from ..core.shapes import dimensions, shape_of
from ..core.terms import Term
from ..core.tree import bound_symbols, free_symbols, rewrite, substitute, unfold, walk
from .problems import conjuncts, highest_tag

HIGHEST_MOMENT = 4


def written_out(problem: Problem) -> Problem | None:
    """The problem with each mean over one random number as a `Mean` under its law; None if it has no such mean."""
    laws = {
        given.variable.symbol: given
        for given in conjuncts(t.And(problem.givens))
        if isinstance(given, t.Distributed) and isinstance(given.variable, t.Var) and _is_plain(given)
    }
    if not laws:
        return None
    tag, used = highest_tag(problem.claim, *problem.givens) + 1, dict[t.Distributed, None]()

    def rule(term: Term) -> Term:
        if not isinstance(term, t.Expect) or shape_of(term) or any(isinstance(p, t.Expect) for p in walk(term.body)):
            return term
        random = [symbol for symbol in free_symbols(term) if symbol.random or symbol in laws]
        if len(random) != 1 or random[0] not in laws:
            return term
        used[laws[random[0]]] = None
        law, x = laws[random[0]], replace(random[0], random=False, tag=tag)
        weight = c.Pdf(law.law, t.Var(x), law.parameters)
        return c.Mean((c.Bound(x, ""),), weight, substitute(term.body, {random[0]: t.Var(x)}))

    # Under a binder, the symbol of a parameter may stand for something else.
    parameters = {symbol for law in laws.values() for symbol in free_symbols(law)}
    claim = unfold(problem.claim)
    if not parameters.isdisjoint(bound_symbols(claim)):
        return None
    claim = rewrite(claim, rule)
    needed = (part for law in used for part in LAWS[law.law].admissible(*law.parameters))
    return Problem(claim, (*problem.givens, *needed)) if used else None


def _is_plain(law: t.Distributed) -> bool:
    """Of a lone number, with parameters that are not random."""
    fixed = not any(symbol.random for parameter in law.parameters for symbol in free_symbols(parameter))
    lone = isinstance(law.variable, t.Var) and not law.variable.indices
    return (
        fixed
        and lone
        and not shape_of(law.variable)
        and (law.law == "categorical" or not any(map(shape_of, law.parameters)))
    )


def _same_mean(left: Term, right: Term) -> Term:
    return t.Rel("=", t.Expect(left), t.Expect(right) if any(s.random for s in free_symbols(right)) else right)


def moments(statement: t.Distributed) -> tuple[Term, ...]:
    """What a law says of the first few moments. Where a parameter is random, that holds only on average."""
    x, law, parameters = statement.variable, LAWS[statement.law], statement.parameters
    if not shape_of(x):
        orders = range(1, HIGHEST_MOMENT + 1) if law.moment and not any(map(shape_of, parameters)) else ()
        return tuple(_same_mean(t.Pow(x, t.number(k)), law.moment(k, *parameters)) for k in orders if law.moment)
    fitting = (shape_of(x), (dimensions(x)[0],) * 2)
    if law.vector_moments is None or any(shape_of(one) != size for one, size in zip(parameters, fitting, strict=False)):
        return ()
    first, second = law.vector_moments(*parameters)
    symmetric = [t.Rel("=", spread, t.Transpose(spread)) for spread in parameters[1:]]
    return *symmetric, _same_mean(x, first), _same_mean(t.MatMul((x, t.Transpose(x))), second)
