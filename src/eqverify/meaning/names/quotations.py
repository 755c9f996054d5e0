"""Quotations of catalogue entries: each part is read from the entry's own LaTeX, with the entry's own definitions."""

from __future__ import annotations

from collections.abc import Sequence

from ...core import terms as t
from ...core.terms import Term
from ...errors import InputError
from ...latex import syntax as s
from ...memory import remembered
from ...notation.names import is_usual_index, literal_of
from ...notation.outline import Part, objective_of
from ...notation.phrases import phrase
from ...notation.records import Definition, definable, is_standard
from ...notation.roles import Judged, assign_roles, is_next_step, sides_of
from ...notation.scope import Entry, Scope
from ...record import record, replace
from ..state.closing import close_statement
from ..state.context import Closure, Context, Value

_DEEPEST = 20


@record
class Quoted:
    statements: Sequence[Judged]
    before: Scope
    """With the entry's asides, but not its main definitions."""
    after: Scope


@remembered
def quoted(entry: Entry) -> Quoted:
    scope, parts = entry.scope, []
    for latex in entry.latex:
        scope, more = scope.parse(latex)
        parts += more
    statements, after = assign_roles(scope, parts, entry.role)
    # Within its own entry, a name means what the entry says, even if it had a meaning before.
    again = [one for item in statements if item.basis == "redefinition" for one in scope.definitions_of(item.part)]
    after = after.with_definitions(one for one in again if not is_standard(one.head.mention.name))
    before = scope.with_definitions(one for item in statements if item.part.keyword for one in item.definitions)
    return Quoted(statements, before, after)


def find_entry(scope: Scope, node: s.Reference) -> tuple[Entry, int | None] | None:
    """The entry that is meant, and the number of its statement if one is picked."""
    if node.entry in scope.entries:
        return scope.entries[node.entry], None
    id, _, number = node.entry.rpartition(":")
    return (scope.entries[id], int(number)) if id in scope.entries and number.isdigit() and len(number) < 9 else None


def _within(cx: Context, own: Scope, extra: Sequence[Definition] = ()) -> Context:
    key = cx.scope, own, tuple(extra)
    if key not in cx.run.quoting_scopes:
        merged = replace(cx.scope, entries={**cx.scope.entries, **own.entries})
        cx.run.quoting_scopes[key] = merged.with_definitions(
            [*(one for group in own.definitions.values() for one in group), *extra]
        )
    return replace(cx, scope=cx.run.quoting_scopes[key])


def read_quotation(cx: Context, node: s.Reference) -> Term:
    found = find_entry(cx.scope, node) or find_entry(cx.run.scope, node)
    if found is None:
        raise cx.error(f"there is no entry {node.entry} to quote", node, "unknown-entry")
    if cx.path.count(-2) > _DEEPEST:
        raise cx.error(f"the quotations of {node.entry} are circular", node, "circular")
    entry, number = quoted(found[0]), found[1]
    if number is not None and not 1 <= number <= len(entry.statements):
        raise cx.error(f"{node.entry} does not exist: the entry has {len(entry.statements)} statements", node)
    statements = entry.statements if number is None else [entry.statements[number - 1]]
    parts = [one.part for one in statements]
    own = [one for item in statements for one in item.definitions] if number else []
    cx = replace(cx, path=(*cx.path, -2, node.start))
    inner = _within(cx, entry.after, own)
    match node.command:
        case "eq" if node.body:
            return inner.read(node.body)
        case "after" if node.body:
            return replace(_updated(_within(cx, entry.before), parts), source=cx.source).read(node.body)
        case "holds" | "constraints":
            wanted = [part for part in parts if (part.keyword == "subject to") == (node.command == "constraints")]
            conditions = [_stated(_within(cx, entry.before), part) for part in wanted if _is_statement(part, entry)]
            if not conditions:
                raise cx.error(f"{node.entry} has nothing for \\{node.command} to quote", node)
            return conditions[0] if len(conditions) == 1 else t.And(tuple(conditions))
    sides = [(side, part) for part in parts for side in sides_of(part)]
    if node.command == "objective":
        sides = [(goal, part) for part in parts if (goal := objective_of(part.node))][:1]
    elif node.command == "rhs":
        sides = [(sides_of(part)[-1], part) for part in parts if sides_of(part)][:1]
    else:
        place = literal_of(node.body) if node.body else None
        sides = sides[place - 1 : place] if place and place > 0 else []
    if not sides:
        raise cx.error(f"{node.entry} has no such part for \\{node.command} to quote", node)
    return replace(inner, source=sides[0][1].source).read(sides[0][0])


def _is_statement(part: Part, entry: Quoted) -> bool:
    if isinstance(part.node, s.Clause):
        return bool((phrase(part.node.parts, part.source) or ((), ()))[1])
    aside = any(one.part is part and one.definitions and part.keyword for one in entry.statements)
    return isinstance(part.node, s.Chain | s.Logic | s.Not) and not aside


def _stated(cx: Context, part: Part) -> Term:
    return close_statement(replace(cx, source=part.source), part.node, part.guards)


def _updated(cx: Context, parts: Sequence[Part]) -> Context:
    """The context after each update has run once, in order."""
    for part in (part for part in parts if not part.keyword):
        cx = replace(cx, source=part.source)
        node = part.node
        head = definable(node.sides[0]) if isinstance(node, s.Chain) else None
        if head is None or not isinstance(node, s.Chain):
            raise InputError("this is not an update", source=part.source, start=node.start, end=node.end)
        value = node.sides[-1]
        if node.relations[0].name in ("+=", "-="):
            value = s.Sum((s.Operator(""), s.Operator(node.relations[0].name[0])), (node.sides[0], value))
        before = cx
        for one in (head, *filter(None, map(definable, node.sides[1:-1]))):
            if is_next_step(one):
                one = replace(one, mention=replace(one.mention, name=replace(one.mention.name, sup="")))
            if one.arguments is not None or any(map(is_usual_index, one.mention.indices)):
                closure = Closure(Definition(one, value, part.guards, part.source), before)
                cx = replace(cx, names={**cx.names, one.mention.key: closure})
            else:
                cx = cx.binding(one.mention, Value(before.read(value)))
    return cx
