"""Means, variances and covariances, with or without a subscript and a condition."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.functions import apply
from ....core.shapes import is_matrix, shape_of
from ....core.terms import TWO, Symbol, Term
from ....core.tree import bare, free_symbols
from ....latex import syntax as s
from ....notation.chance import Arguments, arguments_of, stem_of, variables_of
from ....notation.letters import INDEX_LETTERS
from ....notation.names import Known, Mention, mention_of, mentions, product, spot
from ....notation.records import SQUARED
from ....notation.rows import Row, base_of, bound_letters, peel
from ....notation.survey import survey
from ...names.opaque import opaque, shown_as
from ...state import conventions, shapes
from ...state.context import Context
from ..reach import statistic
from .densities import density
from .distributions import is_distribution, make_vague, signatures, true_distribution
from .hidden import with_hidden_dependence
from .laws import stated_after_tilde
from .measures import Measure, drawn_by, measure, over_index, stages
from .normals import conditional_of_normals
from .randomness import Averaging, averaging
from .variables import Unmodelled, bind

_BIG = (s.Mark("sum"), s.Mark("prod"))
_TEMPLATES = {"Var": r"\operatorname{Var}(#1)", "Cov": r"\operatorname{Cov}(#1, #2)"}


def read_statistic(cx: Context, row: Row) -> Term:
    kind, operator, whole = statistic(cx, row, 0) or "", row.factors[0], row.part(0)
    brackets, wrap = peel(row.factors[1]) if len(row) == 2 else (None, lambda core: core)
    squared = brackets is not None and row.factors[1] == s.Scripts(brackets, None, SQUARED)
    left_open = kind == "E" and squared and brackets and brackets.left == "(" and isinstance(brackets.body, s.Sum)
    if left_open and cx.departs(conventions.SQUARE_INSIDE_MEAN):
        brackets, wrap = peel(s.Brackets("[", row.factors[1], "]"))
    unscripted = product([operator, brackets]) if brackets else whole
    arguments = arguments_of(brackets.body) if brackets else Arguments((row.part(1),))
    scripts = operator if isinstance(operator, s.Scripts) else s.Scripts(operator)
    term = None
    if arguments and _is_plain(kind, arguments):
        with suppress(Unmodelled):
            term = _statistic(cx, kind, scripts.sub, arguments, unscripted)
    known = Known(
        term or opaque(replace(cx, averaging=cx.averaging or bool(arguments and arguments.given)), unscripted),
        start=whole.start,
        end=whole.end,
    )
    raised = s.Scripts(known, None, scripts.sup) if scripts.sup else known
    return cx.read(wrap(raised) if brackets else raised)


def _is_plain(kind: str, arguments: Arguments) -> bool:
    """Nothing is made of E[X; A]."""
    counted = len(arguments.own) in {"Cov": (1, 2), "Corr": (2,)}.get(kind, (1,))
    return counted and not arguments.parameters and not any(isinstance(one, s.Chain | s.Logic) for one in arguments.own)


def _statistic(cx: Context, kind: str, sub: s.Node | None, arguments: Arguments, whole: s.Node) -> Term:
    if sub is None and (regression := conditional_of_normals(cx, kind, arguments)):
        return shown_as(cx, whole, regression)
    values, mean = _under(cx, sub, arguments)
    if kind == "E":
        found = mean(values[0])
        return shown_as(cx, whole, found) if isinstance(found, c.Mean) and not sub else found
    if any(map(is_matrix, values)) or (kind in ("Corr", "SD") and any(map(shape_of, values))):
        raise Unmodelled
    if kind == "Corr":
        spreads = t.Mul(tuple(_covariance(cx, [value], mean) for value in values))
        return t.Div(_covariance(cx, values, mean), apply("sqrt", spreads))
    spread = _covariance(cx, values, mean)
    spread = spread if isinstance(spread, t.Named) else shown_as(cx, whole, spread)
    return apply("sqrt", bare(spread)) if kind == "SD" else spread


def _covariance(cx: Context, values: list[Term], mean: Averaging) -> Term:
    centred = [t.Add((value, t.Neg(mean(value)))) for value in values]
    if len(values) == 1 and not shape_of(values[0]):
        body: Term = t.Pow(centred[0], TWO)
    else:
        body = shapes.multiply(cx, (centred[0], shapes.transpose(centred[-1])))
    spread = mean(body)
    if not isinstance(spread, t.Expect):
        return spread
    template = _TEMPLATES["Var" if len(values) == 1 else "Cov"]
    symbol = Symbol(template, shape_of(body), arguments=tuple(map(shape_of, values)), template=template, opaque=True)
    return t.Named(t.Call(symbol, tuple(values)), spread)


def _under(cx: Context, sub: s.Node | None, arguments: Arguments) -> tuple[list[Term], Averaging]:
    """What is averaged, and the way to average it."""
    cx.facts.subscripts_of_means.add(None, sub or s.Blank())
    measures = _measures(cx, sub, arguments) if sub else _as_stated(cx, arguments)
    if not measures:
        inner = replace(cx, averaging=True)
        values = [inner.read(node) for node in arguments.own]
        return values, _unwritten(cx, sub, values, arguments.given)
    values = [measures[-1].inner.read(node) for node in arguments.own]
    values = with_hidden_dependence(cx, measures, values, arguments.own)

    def mean(body: Term) -> Term:
        for one in reversed(measures):
            body = one.mean(body)
        return body

    return values, mean


def _unwritten(cx: Context, sub: s.Node | None, values: Sequence[Term], given: Sequence[s.Node]) -> Averaging:
    """A subscript that names no variable is a history or a law that is not known. If every mean has it, it is idle."""
    if sub is None:
        return averaging(cx, values, given)
    mention = mention_of(sub)
    moving = any(spot(one) in cx.names or one.name.unbolded in cx.facts.differentiated_by for one in mentions(sub))
    others = set(cx.facts.subscripts_of_means.of(None)) - {sub}
    of_data = mention is not None and mention.name.letter == "D"  # which is what a plain E is over too
    if others <= ({s.Blank()} if of_data else set()) and not moving:
        mean = averaging(cx, values, given)
        for key in filter(None, map(cx.run.key_of, free_symbols(t.Add(tuple(values))))):
            if key in cx.facts.random and not cx.run.declared(key[0], "random"):
                cx.facts.opaque.add(key)  # what that law averages is a guess
        return mean
    if mention and mention.name.letter not in INDEX_LETTERS and mention.name.letter not in "0123456789":
        under = mention if is_distribution(cx, mention) else Mention(true_distribution(cx)[0].name, (sub,))
        make_vague(cx, under.name)
        return averaging(cx, values, given, under)
    return averaging(cx, values, (*given, s.Scripts(s.Letter("F", "cal"), sub)))


def _as_stated(cx: Context, arguments: Arguments) -> list[Measure]:
    """With the given x ∼ q, a mean of x alone is under q."""
    letters = {one.plain: one for node in arguments.own for one in mentions(node) if spot(one.plain) not in cx.names}
    stated = [
        (one, found) for one in letters if (found := stated_after_tilde(cx, one)) and one.key not in cx.facts.lawful
    ]
    stated = [(one, found) for one, found in stated if stem_of(one.name) in cx.facts.chance_variable]
    if not stated:
        return []
    others = [one for one in letters if one != stated[0][0] and cx.run.declared(one.name, "random")]
    if others or arguments.given or not stated[0][0].simple or any(one.name in cx.scope.definitions for one in letters):
        raise Unmodelled
    return [measure(cx, stated[0][1][1], [_node_of(stated[0][0], arguments.own)])]


def _node_of(mention: Mention, nodes: Sequence[s.Node]) -> s.Node:
    found = (part for node in nodes for part in s.walk(node) if mention_of(part) == mention)
    return next(found, mention.name.base)


def _measures(cx: Context, sub: s.Node, arguments: Arguments) -> list[Measure]:
    """Those that a subscript names, outermost first; none if it names no variable."""
    written = _conditioned(sub)
    found: list[Measure] = []
    for drawn, node in _in_order(stages(written.own[0])):
        if node is None and len(drawn) == 1 and (name := mention_of(drawn[0])) and is_distribution(cx, name):
            node = drawn[0]
            drawn = ()
        if node is not None and not drawn:
            drawn = drawn_by(cx, node) or ()
            if mention_of(node) and not found and _are_members_summed(drawn, arguments.own):
                return [_of_trajectory(cx, node)]
        if not drawn or (node is None and not _are_averaged(cx, drawn, arguments.own)):
            if found:
                raise Unmodelled
            return []
        name = mention_of(next(iter(drawn))) if len(drawn) == 1 else None
        if node is None and name and not written.given:
            node = stated[1] if (stated := stated_after_tilde(cx, name)) else None
        conditions = (*written.given, *arguments.given)
        if node is not None and not all(one in s.walk(node) for one in conditions):
            raise Unmodelled
        if len(drawn) == 1 and _is_index(drawn[0], arguments.own) and (counted := over_index(cx, node, drawn[0])):
            found.append(counted)
        else:
            found.append(measure(cx, node, drawn) if node is not None else _marginal(cx, drawn, conditions))
        cx = replace(found[-1].inner, drawn=(*cx.drawn, *drawn))
        found[-1] = replace(found[-1], inner=cx)
    return found


def _are_members_summed(drawn: Sequence[s.Node], nodes: Sequence[s.Node]) -> bool:
    """Whether the xₜ that a distribution is written at is no one variable, since a sum under the mean runs over t."""
    summed = {name for node in nodes for part in s.walk(node) if base_of(part) in _BIG for name in bound_letters(part)}
    return any(not summed.isdisjoint(survey(one).subscripts) for one in drawn)


def _of_trajectory(cx: Context, name: s.Node) -> Measure:
    """Over one variable of which all members are functions."""
    letter, mention = s.Letter(r"\tau"), mention_of(name)
    variables = variables_of([letter]) or []
    assert mention is not None
    make_vague(cx, mention.name)
    inner, bounds = bind(cx, variables)
    return Measure(inner, bounds, density(inner, mention, (), variables, []))


def _is_index(letter: s.Node, nodes: Sequence[s.Node]) -> bool:
    mention = mention_of(letter)
    return mention is not None and any(mention.name in survey(node).subscripts for node in nodes)


def _conditioned(sub: s.Node) -> Arguments:
    """The subscript Y | X, as one node and the condition."""
    found = arguments_of(sub)
    if not found or not found.given or found.parameters:
        return Arguments((sub,))
    return Arguments((s.Listing(found.own, (s.Operator(","),) * (len(found.own) - 1)),), found.given)


def _in_order(found: list[tuple[tuple[s.Node, ...], s.Node | None]]) -> list[tuple[tuple[s.Node, ...], s.Node | None]]:
    """q(z | x) p(x) draws x first."""

    def needs(stage: tuple[tuple[s.Node, ...], s.Node | None], other: tuple[tuple[s.Node, ...], s.Node | None]) -> bool:
        inside = other[1].factors[-1] if isinstance(other[1], s.Product) else None
        arguments = arguments_of(inside.body) if isinstance(inside, s.Brackets) else None
        drawn = other[0] or (arguments.own if arguments else ())
        return stage[1] is not None and any(part in drawn for part in s.walk(stage[1]))

    ordered, waiting = [], list(found)
    while waiting:
        ready = (one for one in waiting if not any(needs(one, other) for other in waiting if other is not one))
        ordered.append(next(ready, waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _are_averaged(cx: Context, drawn: Sequence[s.Node], nodes: Sequence[s.Node]) -> bool:
    """Whether the letters of a subscript are variables: one is a value under the mean, or stands in a density.

    The θ of E_θ names a law, and the t of Eₜ a history."""
    variables = variables_of(drawn) or []
    names = {name for node in nodes for name in survey(node).names if name not in survey(node).subscripts}
    for name in [name for name in names if name in cx.scope.definitions]:
        names.update(inner for one in cx.scope.definitions[name] for inner in survey(one.body).names)
    letters = [one.mention.name for one in variables]
    if any(name.letter == r"\theta" and stem_of(name) not in cx.facts.chance_variable for name in letters):
        return False
    if len(drawn) == 1 and _is_index(drawn[0], nodes):
        return letters[0].letter in "ij" or stated_after_tilde(cx, variables[0].mention) is not None
    return any(name in names or stem_of(name) in cx.facts.chance_variable for name in letters)


def _marginal(cx: Context, drawn: Sequence[s.Node], conditions: Sequence[s.Node]) -> Measure:
    """Under the true distribution. Inside a mean over x, that of y may as well be given x."""
    variables = variables_of(drawn)
    outer = [one for one in cx.drawn if one not in (*drawn, *conditions)]
    if outer and cx.departs(conventions.INNER_MEAN):
        conditions = (*conditions, *outer)
    given = variables_of(conditions)
    if variables is None or given is None:
        raise Unmodelled
    rivals = [
        one
        for name in cx.facts.distributions.of(None)
        for one in signatures(cx, name)
        if one.arguments.own == tuple(drawn)
    ]
    if len(rivals) == 1 and rivals[0].mention.name.letter in "pP" and not given:
        return measure(cx, rivals[0].arguments.called(rivals[0].name), drawn)
    if rivals[1:] or any(one.mention.name.letter not in "pP" for one in rivals):
        make_vague(cx, true_distribution(cx)[0].name)
    inner, bounds = bind(cx, variables)
    return Measure(inner, bounds, density(inner, *true_distribution(cx), variables, given))
