"""The evaluation bar: an expression at a point, or between two limits."""

from __future__ import annotations

from dataclasses import replace

from ...core import terms as t
from ...core.shapes import dimensions, is_column, shape_of
from ...core.terms import Term
from ...core.tree import bound_symbols, free_symbols, rewrite, substitute, walk
from ...latex import syntax as s
from ...notation.names import items_of, mention_of
from ...notation.records import Definition, Head, definable
from ..names.definitions import bind, passed
from ..names.opaque import opaque
from ..state import shapes
from ..state.context import Closure, Context, Value
from ..state.sizes import shifted


def read_evaluated(cx: Context, node: s.Scripts) -> Term:
    assert isinstance(node.base, s.Brackets) and node.sub is not None
    body, items = node.base.body, items_of(node.sub)
    pairs = [item.sides for item in items if isinstance(item, s.Chain) and [r.name for r in item.relations] == ["="]]
    if node.sup is None:
        if not pairs and len(items) == 1 and (letter := _variable(cx, body)):
            pairs = [(letter, node.sub)]
        return _at(cx, body, pairs) if len(pairs) == len(items) else opaque(cx, node)
    letter = pairs[0][0] if pairs else _variable(cx, body)
    if letter is None or len(items) > 1:
        return opaque(cx, node)
    ends = [end.sides[-1] if isinstance(end, s.Chain) else end for end in (node.sup, node.sub)]
    top, bottom = (_at_end(cx, body, letter, end) for end in ends)
    return shapes.add(cx, (top, t.Neg(bottom)))


def _variable(cx: Context, body: s.Node) -> s.Node | None:
    """The only real symbol, or else the only x, t or u."""
    keys = [key for one in free_symbols(cx.read(body)) if one.domain == "real" and (key := cx.run.key_of(one))]
    names = [name for name, slots in keys if not slots and name.bare and (len(keys) == 1 or name.letter in "xtu")]
    return names[0].base if len(names) == 1 else None


def _at_end(cx: Context, body: s.Node, letter: s.Node, end: s.Node) -> Term:
    value, mention = cx.read(end), mention_of(letter)
    if value in (t.Const("infinity"), t.Neg(t.Const("infinity"))) and mention:
        inner, symbol = cx.introduce(mention, t.Symbol(mention.name.latex()))
        return t.Limit(symbol, value, inner.read(body))
    return _at(cx, body, [(letter, end)])


def _at(cx: Context, body: s.Node, pairs: list[tuple[s.Node, ...]]) -> Term:
    inner = cx
    members: list[tuple[Term, Term]] = []
    points: dict[t.Symbol, Term] = {}
    for target, source in pairs:
        head = definable(target)
        if head is None:
            raise cx.error("only a name can be given a value here", target)
        if head.arguments is not None:
            closure = Closure(Definition(head, source, (), cx.source), cx)
            inner = replace(inner, names={**inner.names, head.mention.key: closure})
            continue
        current, value = cx.named(Head(head.mention.plain), target), passed(cx, source)
        if value.term is not None and shape_of(current) and not isinstance(current, t.Named):
            value = replace(value, term=_fitted(cx, current, value))
        if isinstance(current, t.Var) and cx.run.key_of(current.symbol) in cx.facts.dimension:
            raise cx.error("a dimension cannot be substituted; state its value as a given", target, "unsupported")
        entry = isinstance(current, t.Entry) and isinstance(current.array, t.Var) and not current.array.indices
        if value.term is not None and (entry or (isinstance(current, t.Var) and current.indices)):
            members.append((current, value.term))
        elif isinstance(current, t.Named) and isinstance(current.label, t.Var) and current.label.indices:
            closure = Closure(Definition(head, source, (), cx.source), cx)
            inner = replace(inner, names={**inner.names, head.mention.key: closure})
        elif isinstance(current, t.Entry):
            raise cx.error("this entry cannot be substituted; give the whole array a value", target, "unsupported")
        else:
            inner = bind(inner, target, value)
            points |= {current.symbol: value.term} if isinstance(current, t.Var) and value.term else {}
    term = inner.read(body)
    if any(isinstance(part, t.Named) for part in walk(term)):
        term = _with_points_shown(term, cx.read(body), points)
    values: dict[t.Symbol, Term] = {}
    for member, new in members:
        _replace_member(member, new, term, values)
    return substitute(term, values)


def _with_points_shown(term: Term, general: Term, points: dict[t.Symbol, Term]) -> Term:
    """The term with L|_{w=3} for each L whose meaning in `general` has a w: a bare L would now show something else."""
    meanings = {part.label: part for part in walk(general) if isinstance(part, t.Named)}

    def shown(part: Term) -> Term:
        if not isinstance(part, t.Named) or (label := meanings.get(part.label)) is None:
            return part
        at: Term = label
        varying = {one.name for one in bound_symbols(term) if one in free_symbols(part)}  # under a derivative
        for symbol, value in points.items():
            at = t.At(at, symbol, value) if symbol in free_symbols(label) and symbol.name not in varying else at
        return part if at == label else t.Named(at, part.value)

    return rewrite(term, shown)


def _fitted(cx: Context, current: Term, value: Value) -> Term:
    assert value.term is not None
    if value.alias and isinstance(value.term, t.Var) and not shape_of(value.term):
        cx.facts.array.add(value.alias.key)
    return shapes.relate(cx, "=", current, value.term).right


def _replace_member(member: Term, new: Term, body: Term, values: dict[t.Symbol, Term]) -> None:
    """An index that is not free in the body stands for every member; any other picks one."""
    assert isinstance(member, t.Var | t.Entry)
    whole = member.array if isinstance(member, t.Entry) else member
    assert isinstance(whole, t.Var)
    running: list[t.Symbol] = []
    tests: list[Term] = []
    for index in member.indices:
        if isinstance(index, t.Var) and index.symbol.domain == "integer" and index.symbol not in free_symbols(body):
            running.append(index.symbol)
        else:
            running.append(shapes.index_symbol(body, new, member, *map(t.Var, running)))
            tests.append(t.Rel("=", t.Var(running[-1]), index))
    old = substitute(replace(member, indices=tuple(map(t.Var, running))), values)
    value = t.Cases(((new, tests[0] if len(tests) == 1 else t.And(tuple(tests))),), old) if tests else new
    if isinstance(member, t.Var):
        values[whole.symbol] = t.Lambda(tuple(running), value)
        return
    axes = [0, 1] if len(running) == 2 else [0] if is_column(whole) else [1]
    for axis, place, first in reversed(list(zip(axes, running, member.origins, strict=True))):
        over = t.Over(place, t.number(first), shifted(dimensions(whole)[axis], first - 1))
        value = t.Stack(over, value, "across" if axis else "down")
    values[whole.symbol] = value
