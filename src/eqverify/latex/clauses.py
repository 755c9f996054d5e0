"""Dividing a formula into clauses: where one statement ends, and which rows carry on the one before."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, cast

from ..errors import InputError
from . import syntax as s
from .brackets import grouped
from .expressions import Expressions, span
from .items import ENDINGS, GAPS, OPERANDS, Item, is_sign, neighbour, solid, split, states, trimmed
from .limits import fault
from .prose import remark, sorted_words
from .words import with_plain_thousands

_After = Literal["", "row", ",", "space"]
_SIGNS = ("product", "sum", "relation", "connective")


@dataclass
class _Draft:
    items: list[Item] = field(default_factory=list)
    keyword: Item | None = None
    after: _After = ""
    aside: str = ""
    """`label` or `remark`."""


class Clauses:
    def __init__(self, source: str) -> None:
        self._source = source
        self._expressions = Expressions(source, self._cases)

    def formula(self, items: list[Item]) -> s.Formula:
        rows = split(with_plain_thousands(grouped(items)), lambda item: item.kind == "row")[0]
        clauses = tuple(map(self._clause, _drafts(rows, branches=False)))
        if not clauses:
            raise InputError("the formula is empty", start=0, end=len(self._source))
        return s.Formula(clauses, start=0, end=len(self._source))

    def _cases(self, item: Item) -> s.Cases:
        rows: list[list[Item]] = []
        for row in split(with_plain_thousands(grouped(item.parts[0])), lambda part: part.kind == "row")[0]:
            if rows and solid(row) and (solid(row)[0].kind == "relation" or solid(rows[-1])[-1].kind in _SIGNS):
                rows[-1] += row
            elif solid(row):
                rows.append(row)
        branches = (tuple(map(self._clause, _drafts([row], branches=True))) for row in rows)
        if not (found := tuple(branch for branch in branches if branch)):
            raise fault("these cases are empty", item)
        return s.Cases(found, **span(item))

    def _clause(self, draft: _Draft) -> s.Clause:
        keyword = draft.aside or (draft.keyword.text if draft.keyword else "")
        items = trimmed(draft.items)
        whole = [draft.keyword, *items] if draft.keyword else items
        if keyword == "since":
            # A reason is a hypothesis if it is a statement, and otherwise a remark.
            try:
                if states(items) and not any(item.note == "prose" for item in items):
                    return s.Clause(self._parts(items), "if", draft.after, **span(*whole))
            except InputError:
                pass
            keyword, items = "remark", [remark(whole)]
        if not items and keyword != "otherwise":
            assert draft.keyword is not None
            keyword, items = "remark", [remark(whole)]
        return s.Clause(self._parts(items), cast(s.Keyword, keyword), draft.after, **span(*whole))

    def _parts(self, items: list[Item]) -> tuple[s.Node, ...]:
        runs, phrases = split(items, lambda item: item.kind == "text" and bool(item.note))
        parts: list[s.Node] = []
        for at, run in enumerate(runs):
            run = _without_punctuation(run) if phrases else trimmed(run)
            if len(run) == 1 and run[0].kind in _SIGNS and not phrases and run[0].kind != "product":
                raise fault(f"nothing follows this {self._expressions.quoted(run[0])}", run[0])
            if run:
                parts.append(self._expressions.logic([_outer(item) for item in run]))
            for phrase in phrases[at : at + 1]:
                words = phrase.text.strip() or self._source[phrase.start : phrase.end]
                parts.append(s.Text(words if phrase.note != "prose" else words.rstrip(".,;"), **span(phrase)))
        return tuple(parts)


def _outer(item: Item) -> Item:
    return replace(item, kind="relation") if is_sign(item, "separator", ":", "|", "‖") else item


def _without_punctuation(items: list[Item]) -> list[Item]:
    kept = [at for at, item in enumerate(items) if item.kind not in GAPS and not is_sign(item, "separator", *",;.:")]
    return items[kept[0] : kept[-1] + 1] if kept else []


def _drafts(rows: list[list[Item]], branches: bool) -> list[_Draft]:
    drafts: list[_Draft] = []
    last: _Draft | None = None
    aligned = punctuated = False
    for row in rows:
        if not solid(row):
            continue
        pieces = _pieces(sorted_words(row), branches)
        first = next((piece for piece in pieces if not piece.aside), None)
        if first is not None and last is not None and _continues(last, first, aligned, punctuated):
            last.items += [Item("row", "", row[0].start, row[0].start), *_unrepeated(last.items, first.items)]
            pieces = [piece for piece in pieces if piece is not first]
        elif pieces and drafts:
            pieces[0].after = "row"
        drafts += pieces
        last = next((piece for piece in reversed(pieces) if not _is_aside(piece)), last)
        if states(row):
            at = next(at for at, item in enumerate(row) if item.kind == "relation")
            aligned = any(item.kind == "&" for item in row[max(at - 2, 0) : at + 2])
        punctuated = is_sign(solid(row)[-1], "separator")
    return [draft for draft in drafts if draft.keyword or solid(draft.items)]


def _is_aside(draft: _Draft) -> bool:
    """It does not stand in the way of a chain that goes on in the next row."""
    if draft.aside or (draft.keyword and draft.keyword.text == "since" and not states(draft.items)):
        return True
    return draft.keyword is None and all(item.note == "prose" for item in solid(draft.items))


def _unrepeated(before: list[Item], row: list[Item]) -> list[Item]:
    """A relation or a plus sign that ends one row may be repeated at the start of the next."""
    last, first = neighbour(before, len(before), -1), neighbour(row, -1, 1)
    if (
        last
        and first
        and (last.kind, last.text) == (first.kind, first.text)
        and last.kind in ("relation", "connective")
    ):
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
    if first.kind in ("relation", "connective"):
        return (last.keyword is None and last.after in ("", "row")) or not states(last.items)
    if first.kind == "product":
        return True
    if punctuated or final.note == "prose":
        return False
    if not states(row.items):
        return first.kind == "sum" or (states(last.items) and first.kind != "text" and first.text != "vdots")
    # `- c = d` goes on with the row above only if it starts to the right of that row's relation.
    indented = aligned and row.items[0].kind in ("&", "quad")
    return first.kind == "sum" and (first.text == "+" or indented or not states(last.items))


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
            elif before is None and current.keyword and current.keyword.text in ("and", "then", "where", "for"):
                current.keyword = replace(item, start=current.keyword.start)
            elif before is not None and before.kind == "connective":
                pieces.append(_Draft(keyword=item))
            else:
                pieces.append(_Draft(keyword=item, after="space" if row[at - 1].kind in GAPS else ""))
        elif _is_punctuation(row, at):
            if before is not None:
                pieces.append(_Draft(after=","))
                pieces[-1].items.append(Item("space", item.text, item.start, item.end, note="punctuation"))
        elif item.kind in ("quad", "&") and before and after and before.kind in ENDINGS and _starts(row, at, branches):
            pieces.append(_Draft([item], after="space"))
        else:
            current.items.append(item)
    return _regrouped([piece for piece in pieces if piece.keyword or solid(piece.items)], branches)


def _is_punctuation(row: list[Item], at: int) -> bool:
    item = row[at]
    if is_sign(item, "separator", ",", ";"):
        return True
    after = neighbour(row, at, 1)
    if is_sign(item, "separator", ":"):
        return after is None
    if not is_sign(item, "separator", "."):
        return False
    return after is None or row[at + 1].kind in ("quad", "&") or after.kind == "keyword" or after.note == "remark"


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
        if last is None or piece.keyword or piece.aside or last.aside or not solid(last.items):
            found.append(piece)
        elif piece.after == "space" and _same_statement(last, piece, branches and len(found) == 1):
            last.items += piece.items
        elif piece.items[0].text == "," and _same_list(last, piece, pieces[at + 1 :], branches and len(found) == 1):
            last.items += [replace(piece.items[0], kind="separator"), *piece.items[1:]]
        else:
            found.append(piece)
    return found


def _same_statement(last: _Draft, piece: _Draft, is_value: bool) -> bool:
    first = solid(piece.items)[0]
    if first.note == "prose" or solid(last.items)[-1].note == "prose":
        return not states(piece.items) or first.note == "prose"
    if is_value and (piece.items[0].kind == "&" or states(piece.items)):
        return False
    if not states(piece.items):
        return True
    left = solid(last.items)
    prefix = left[0].kind in ("word", "text", "mark") and all(item.kind == "scripts" for item in left[1:])
    return not states(left) and last.keyword is None and (prefix or piece.items[0].kind == "&" or first.kind == "sum")


def _same_list(last: _Draft, piece: _Draft, later: list[_Draft], is_value: bool) -> bool:
    """Whether the comma between two pieces parts the members of one side of a relation."""
    left, right = solid(last.items), solid(piece.items)
    if is_value and not states(left) and (piece.items[1].kind in GAPS or states(right)):
        return is_sign(right[1] if right[1:] else None, "relation", "in") and len(left) < 3 and not _gap(piece)
    if left[-1].note == "prose" or right[0].note == "prose" or right[0].kind in ("relation", "connective"):
        return False
    if not states(left):
        return not (last.keyword and last.keyword.text == "for" and _gap(piece))
    if states(right) or any(item.note == "prose" for item in right):
        return False
    if is_sign(left[-1], "mark", "dots") or is_sign(right[0], "mark", "dots") or right[0].kind == "number":
        return True
    # In `a = 1, u, v \in V` the names before a later relation belong to it.
    for following in later:
        if following.keyword or following.after != "," or following.aside:
            break
        if any(is_sign(item, "mark", "dots") for item in following.items) and not _gap(piece):
            return not solid(piece.items)[-1].kind == "scripts" or left[-1].kind == "scripts"
        if states(following.items):
            return False
    return not _gap(piece)


def _gap(piece: _Draft) -> bool:
    return piece.items[1].kind in ("quad", "&")
