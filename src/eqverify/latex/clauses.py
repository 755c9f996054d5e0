"""Dividing a formula into clauses: where one statement ends, and which rows carry on the one before."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, cast

from ..errors import InputError
from . import syntax as s
from .brackets import grouped
from .expressions import Expressions
from .items import ENDINGS, GAPS, OPERANDS, Item, is_sign, neighbour, solid, split, states, trimmed
from .limits import fault
from .prose import remark, sorted_words
from .spans import Spans
from .words import with_plain_thousands

_After = Literal["", "row", ",", "space"]
_NEARBY = 30
"""How many items a look-ahead covers, so that a long row takes linear time."""
_FOR = ("for", "for all")
_SIGNS = ("product", "sum", "relation", "connective")


@dataclass
class _Draft:
    items: list[Item] = field(default_factory=list)
    keyword: Item | None = None
    after: _After = ""
    aside: str = ""
    """`label` or `remark`."""
    _searched: int = 0

    @property
    def states(self) -> bool:
        """Whether it holds a relation. Items are only ever added, so the search goes on where it stopped."""
        while self._searched < len(self.items) and self.items[self._searched].kind != "relation":
            self._searched += 1
        return self._searched < len(self.items)

    @property
    def first(self) -> Item:
        return next(item for item in self.items if item.kind not in GAPS)

    @property
    def last(self) -> Item:
        return next(item for item in reversed(self.items) if item.kind not in GAPS)

    @property
    def is_empty(self) -> bool:
        return all(item.kind in GAPS for item in self.items)


class Clauses:
    def __init__(self, source: str, spans: Spans) -> None:
        self._span = spans
        self._source = source
        self._expressions = Expressions(source, spans, self._cases)

    def formula(self, items: list[Item]) -> s.Formula:
        rows = split(with_plain_thousands(grouped(items)), lambda item: item.kind == "row")[0]
        clauses = tuple(map(self._clause, _drafts(rows, branches=False)))
        if not clauses:
            raise InputError("the formula is empty", start=0, end=len(self._source))
        return s.Formula(clauses, start=0, end=len(self._source))

    def _cases(self, item: Item) -> s.Cases:
        rows: list[list[Item]] = []
        for row in split(with_plain_thousands(grouped(item.parts[0])), lambda part: part.kind == "row")[0]:
            if rows and solid(row) and (solid(row)[0].kind == "relation" or solid(rows[-1][-5:])[-1].kind in _SIGNS):
                rows[-1] += row
            elif solid(row):
                rows.append(row)
        branches = (tuple(map(self._clause, _drafts([row], branches=True))) for row in rows)
        if not (found := tuple(branch for branch in branches if branch)):
            raise fault("these cases are empty", item)
        return s.Cases(found, **self._span(item))

    def _clause(self, draft: _Draft) -> s.Clause:
        keyword = draft.aside or (draft.keyword.text if draft.keyword else "")
        items = trimmed(draft.items)
        whole = [draft.keyword, *items] if draft.keyword else items
        if keyword == "since":
            # A reason is a hypothesis if it is a statement, and otherwise a remark.
            try:
                if states(items) and not any(item.note == "prose" for item in items):
                    return s.Clause(self._parts(items), "if", draft.after, **self._span(*whole))
            except InputError:
                pass
            keyword, items = "remark", [remark(whole)]
        if not items and keyword != "otherwise":
            assert draft.keyword is not None
            keyword, items = "remark", [remark(whole)]
        return s.Clause(self._parts(items), cast(s.Keyword, keyword), draft.after, **self._span(*whole))

    def _parts(self, items: list[Item]) -> tuple[s.Node, ...]:
        runs, phrases = split(items, lambda item: item.kind == "text" and bool(item.note))
        parts: list[s.Node] = []
        for at, run in enumerate(runs):
            run = _without_punctuation(run) if phrases else trimmed(run)
            if run:
                parts.append(self._expressions.logic([_outer(item) for item in run]))
            for phrase in phrases[at : at + 1]:
                words = phrase.text.strip() or self._source[phrase.start : phrase.end]
                parts.append(s.Text(words if phrase.note != "prose" else words.rstrip(".,;"), **self._span(phrase)))
        return tuple(parts)


def _outer(item: Item) -> Item:
    return replace(item, kind="relation") if is_sign(item, "separator", ":", "|", "‖") else item


def _without_punctuation(items: list[Item]) -> list[Item]:
    kept = [at for at, item in enumerate(items) if item.kind not in GAPS and not is_sign(item, "separator", *",;.:")]
    return items[kept[0] : kept[-1] + 1] if kept else []


def _drafts(rows: list[list[Item]], branches: bool) -> list[_Draft]:
    drafts: list[_Draft] = []
    last: _Draft | None = None
    aligned = punctuated = columns = False
    for row in rows:
        if not solid(row):
            continue
        pieces = _pieces(sorted_words(row), branches)
        first = next((piece for piece in pieces if not piece.aside), None)
        if columns and solid(row)[0].kind == "relation":
            raise fault("chains that run side by side in columns cannot be told apart", solid(row)[0])
        columns = sum(not piece.keyword and _is_aligned(trimmed(piece.items)) for piece in pieces) > 1
        if first is not None and last is not None and _continues(last, first, aligned, punctuated):
            last.items += [Item("row", "", row[0].start, row[0].start), *_unrepeated(last.items, first.items)]
            pieces = [piece for piece in pieces if piece is not first]
        elif pieces and drafts:
            pieces[0].after = "row"
        drafts += pieces
        last = next((piece for piece in reversed(pieces) if not _is_aside(piece)), last)
        aligned = _is_aligned(row) if states(row) else aligned
        punctuated = is_sign(solid(row)[-1], "separator")
    return [draft for draft in drafts if draft.keyword or solid(draft.items)]


def _is_aligned(items: list[Item]) -> bool:
    """Whether its first relation stands at an alignment mark."""
    at = next((at for at, item in enumerate(items) if item.kind == "relation"), None)
    return at is not None and any(item.kind == "&" for item in items[max(at - 2, 0) : at + 2])


def _is_aside(draft: _Draft) -> bool:
    """It does not stand in the way of a chain that goes on in the next row."""
    if draft.aside or (draft.keyword and draft.keyword.text == "since" and not draft.states):
        return True
    return draft.keyword is None and all(item.note == "prose" for item in solid(draft.items))


def _unrepeated(before: list[Item], row: list[Item]) -> list[Item]:
    """A sign that ends one row may be repeated at the start of the next."""
    last, first = neighbour(before, len(before), -1), neighbour(row, -1, 1)
    if last and first and (last.kind, last.text) == (first.kind, first.text) and last.kind in _SIGNS:
        return [item for item in row if item is not first]
    return row


def _continues(last: _Draft, row: _Draft, aligned: bool, punctuated: bool) -> bool:
    first, final = neighbour(row.items, -1, 1), neighbour(last.items, len(last.items), -1)
    if row.keyword or first is None or first.note == "prose":
        return False
    if final is None:
        return last.keyword is not None and last.keyword.text != "otherwise"
    if final.kind in _SIGNS:
        return True
    if final.note == "prose":
        return False
    if first.kind in ("relation", "connective"):
        return (last.keyword is None and last.after in ("", "row")) or not last.states
    if first.kind == "product":
        return True
    if punctuated:
        return False
    if not row.states and not any(item.kind == "connective" or item.note == "prose" for item in row.items):
        return first.kind == "sum" or (last.states and first.kind != "text")
    # `- c = d` goes on with the row above only if it starts to the right of that row's relation.
    indented = aligned and row.items[0].kind in ("&", "quad")
    return first.kind == "sum" and (first.text == "+" or indented or not last.states)


def _pieces(row: list[Item], branches: bool) -> list[_Draft]:
    """The clauses of one row."""
    pieces = [_Draft()]
    for at, item in enumerate(row):
        current = pieces[-1]
        before = neighbour(current.items, len(current.items), -1)
        after = neighbour(row, at, 1)
        if item.kind == "text" and item.note in ("label", "remark"):
            pieces += [_Draft([item], after="space" if at else "", aside=item.note), _Draft(after="space")]
        elif item.kind == "keyword":
            if before is None and current.keyword is None:
                current.keyword = item
            elif before is None and current.keyword and current.keyword.text in ("and", "then", "where", *_FOR):
                current.keyword = replace(item, start=current.keyword.start)
            elif before is not None and before.kind == "connective":
                pieces.append(_Draft(keyword=item))
            else:
                pieces.append(_Draft(keyword=item, after="space" if row[at - 1].kind in GAPS else ""))
        elif _is_punctuation(row, at) or (is_sign(item, "separator", ":") and _quantifies(current, pieces)):
            if before is not None:
                pieces.append(_Draft(after=","))
                pieces[-1].items.append(replace(item, kind="space"))
        elif item.kind in ("quad", "&") and before and after and before.kind in ENDINGS and _starts(row, at, branches):
            pieces.append(_Draft([item], after="space"))
        else:
            current.items.append(item)
    return _regrouped([piece for piece in pieces if piece.keyword or solid(piece.items)], branches)


def _quantifies(draft: _Draft, drafts: list[_Draft]) -> bool:
    """Whether the row starts with "for all", so that its statement is yet to come."""
    return is_sign(drafts[0].keyword, "keyword", *_FOR) and (draft is drafts[0] or not drafts[0].states)


def _is_punctuation(row: list[Item], at: int) -> bool:
    item = row[at]
    if is_sign(item, "separator", ",", ";"):
        return True
    after = neighbour(row, at, 1)
    if is_sign(item, "separator", ":"):
        return after is None or (after.kind == "text" and after.note in ("prose", "remark"))
    if not is_sign(item, "separator", "."):
        return False
    if after is None or row[at + 1].kind in ("quad", "&") or after.kind == "keyword" or after.note == "remark":
        return True
    # A full stop touches what it ends and not what follows. The dot of `a . b` or `a.b` is a product.
    stop = at > 0 and row[at - 1].end == item.start and item.end < after.start
    return stop and states(row[max(at - _NEARBY, 0) : at]) and states(row[at : at + _NEARBY])


def _starts(row: list[Item], at: int, branches: bool) -> bool:
    """Whether what follows this gap could begin a statement."""
    while row[at].kind in GAPS:
        at += 1
    if row[at].kind == "sum":
        return row[at].text == "-" and at + 1 < len(row) and row[at + 1].kind not in GAPS
    return row[at].kind in OPERANDS or row[at].kind == "not" or (branches and row[at].kind == "bar")


def _regrouped(pieces: list[_Draft], branches: bool) -> list[_Draft]:
    """Undo the divisions that parted no statements."""
    found: list[_Draft] = []
    for at, piece in enumerate(pieces):
        last = found[-1] if found else None
        if last is None or piece.keyword or piece.aside or last.aside or last.is_empty:
            found.append(piece)
        elif piece.after == "space" and _same_statement(last, piece, branches and len(found) == 1):
            last.items += piece.items
        elif at == len(pieces) - 1 and _quantifies(last, found) and piece.states and not _ranges(piece):
            found.append(piece)
        elif piece.items[0].text == "," and _same_list(
            last, piece, pieces[at + 1 : at + _NEARBY], branches and len(found) == 1
        ):
            last.items += [replace(piece.items[0], kind="separator"), *piece.items[1:]]
        else:
            found.append(piece)
    return found


def _ranges(draft: _Draft) -> bool:
    """Whether it only says which values a letter takes."""
    name, *rest = solid(draft.items)
    dotted = any(is_sign(item, "mark", "dots") for item in rest)
    return name.kind == "letter" and bool(rest) and (is_sign(rest[0], "relation", "in") or dotted)


def _same_statement(last: _Draft, piece: _Draft, is_value: bool) -> bool:
    """Whether the wide gap between two pieces is only space. `is_value` says that the first is a branch's value."""
    if last.states and piece.first.note != "prose" and any(item.note == "prose" for item in piece.items):
        return False
    if "prose" in (piece.first.note, last.last.note):
        return not piece.states or piece.first.note == "prose"
    if is_value and (piece.items[0].kind == "&" or piece.states):
        return False
    if not piece.states:
        return not piece.first.kind == last.last.kind == "number"
    if last.states or last.keyword:
        # In `… = 3 + 0 \quad -2 = 1` the gap groups the terms of a sum of numbers.
        return last.states and piece.first.kind == "sum" and all(item.kind != "letter" for item in piece.items)
    prefix = last.first.kind in ("word", "text", "mark") and all(
        item.kind == "scripts" for item in solid(last.items)[1:]
    )
    return prefix or piece.items[0].kind == "&" or piece.first.kind == "sum"


def _same_list(last: _Draft, piece: _Draft, later: list[_Draft], is_value: bool) -> bool:
    """Whether the comma between two pieces parts the members of one side of a relation."""
    if is_value and not last.states and (piece.items[1].kind in GAPS or piece.states):
        return False  # a comma after a branch's value leads to its condition
    if "prose" in (last.last.note, piece.first.note) or piece.first.kind in ("relation", "connective"):
        return False
    if not last.states:
        names = not is_sign(last.keyword, "keyword", *_FOR) and last.first.kind in ("letter", "accent")
        return not _gap(piece) or (names and last.last.kind != "group")
    if piece.states or any(item.note == "prose" for item in piece.items):
        return False
    if is_sign(last.last, "mark", "dots") or is_sign(piece.first, "mark", "dots") or piece.first.kind == "number":
        return True
    # In `a = 1, u, v \in V` the names before a later relation belong to it.
    for following in later:
        if following.keyword or following.after != "," or following.aside:
            break
        if any(is_sign(item, "mark", "dots") for item in following.items) and not _gap(piece):
            return piece.last.kind != "scripts" or last.last.kind == "scripts"
        if following.states:
            return False
    return not _gap(piece)


def _gap(piece: _Draft) -> bool:
    return piece.items[1].kind in ("quad", "&")
